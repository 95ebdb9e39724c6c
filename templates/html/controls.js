// The page reads without this script, which adds stepping through it and opening a step into its sub-steps.
const nav = document.querySelector("nav");
const toggle = nav.querySelector("button");
const parts = [...document.querySelectorAll("main > :not(header, .lines), main > .lines > .line")];
let shown = null; // how many parts are revealed, while presenting

function reveal(count) {
  shown = count === null ? null : Math.max(0, Math.min(parts.length, count));
  document.body.classList.toggle("presenting", shown !== null);
  toggle.setAttribute("aria-pressed", shown !== null);
  parts.forEach((part, k) => part.classList.toggle("waiting", shown !== null && k >= shown));
  if (shown !== null) (parts[shown - 1] ?? document.querySelector("header")).scrollIntoView({ block: "center" });
}

nav.hidden = false;
toggle.addEventListener("click", () => {
  reveal(shown === null ? 1 : null);
  toggle.blur();
});
document.querySelector("main").addEventListener("click", (event) => {
  if (shown !== null && !event.target.closest("a, button")) reveal(shown + 1);
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || (event.key === " " && event.target.closest("button"))) return;
  const move = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 }[event.key];
  if (event.key === "p") reveal(shown === null ? 1 : null);
  else if (shown === null && event.key === "ArrowRight") reveal(1);
  else if (shown !== null && event.key === "Escape") reveal(null);
  else if (shown !== null && move) reveal(shown + move);
  else return;
  event.preventDefault();
});

for (const opener of document.querySelectorAll(".opener")) {
  const substeps = opener.closest(".line").querySelector(".substeps");
  opener.hidden = false;
  opener.addEventListener("click", () => {
    substeps.hidden = !substeps.hidden;
    opener.setAttribute("aria-expanded", !substeps.hidden);
  });
}
