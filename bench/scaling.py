"""Each job at its usual size and at ten times that. Times are the processor's, less those of the job at size 1."""

import sys
from collections.abc import Iterator
from pathlib import Path

from bench.timing import DERIVE, duration, process

COLUMNS = ("Job", "A tenth", "Full size", "Growth", "Peak memory")


def _terms(count: int, folder: Path) -> list[str]:
    return [*DERIVE, "minimize", " + ".join(rf"\|y_{{{k}}} - X_{{{k}}} w\|^2" for k in range(count)), "--wrt", "w"]


def _factors(count: int, folder: Path) -> list[str]:
    return [
        *DERIVE,
        "diff",
        r"\operatorname{tr}(" + " ".join(f"A_{{{k}}} X" for k in range(max(1, count // 2))) + ")",
        "--wrt",
        "X",
    ]


def _steps(count: int, folder: Path) -> list[str]:
    """No strategy takes so many steps, so these are steered from Python."""
    script = f"""import derive
d = derive.start("X^T X w = X^T y")
for k in range({count}):
    d = d.then(f"X^T X w + {{k + 2}} w = X^T y + {{k + 2}} w")
d.save("steps.pdf")"""
    return [sys.executable, "-c", script]


def _notes(sections: range) -> str:
    """Five steps a section, of which one rests on a definition and all have numbers of their own."""
    return "".join(
        rf"""## Part {k}

Let $X$ be an $n \times p$ matrix, and write $r = y - {k + 2} X w$. Then

$$\begin{{aligned}}
r^T r &= (y - {k + 2} X w)^T (y - {k + 2} X w) \\
&= y^T y - {k + 2} y^T X w - {k + 2} w^T X^T y + {(k + 2) ** 2} w^T X^T X w \\
&= y^T y - {2 * (k + 2)} w^T X^T y + {(k + 2) ** 2} w^T X^T X w \\
&= \|y\|^2 - {2 * (k + 2)} w^T X^T y + {(k + 2) ** 2} \|X w\|^2
\end{{aligned}}$$

"""
        for k in sections
    )


def _document(count: int, folder: Path) -> list[str]:
    (folder / "long.md").write_text(_notes(range(max(1, count // 5))))
    return [*DERIVE, "check", "long.md"]


def _files(count: int, folder: Path) -> list[str]:
    (folder / str(count)).mkdir()
    for k in range(count):
        (folder / str(count) / f"{k}.md").write_text(_notes(range(4 * k, 4 * k + 4)))
    return [*DERIVE, "check", str(count), "--jobs", "1"]


JOBS = {
    "Minimise an objective of 50 terms": (_terms, 50),
    "Differentiate a product of 20 factors": (_factors, 20),
    "A derivation of 200 steps, as PDF": (_steps, 200),
    "Check one document of 5,000 steps": (_document, 5000),
    "Check a folder of 600 files": (_files, 600),
}


def rows(folder: Path) -> Iterator[tuple[str, ...]]:
    for job, (command, size) in JOBS.items():
        least, usual, large = (process(command(count, folder), folder) for count in (1, size // 10, size))
        before, after = (max(usage.processor - least.processor, 0) for usage in (usual, large))
        growth = f"{after / before:.1f}×" if before > 0.05 else "too quick to tell"
        failed = f"**exit {large.code}**" if large.code else ""
        yield job, duration(before), failed or duration(after), growth, f"{large.megabytes:.0f} MB"
