"""Each job beside its peer. Every input is timed once, after a warm-up on another, so no cache has seen it."""

import json
import logging
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from typing import Any

import math_verify
from sympy.core.cache import clear_cache

import derive
from bench.timing import DERIVE, OLS, duration, in_turns, process, processor_time
from derive.latex.scope import Scope

COLUMNS = ("Job", "derive", "Peer", "Peer's time", "Speed-up", "Target")
CASES = Path(__file__).parent.parent / "tests/cases"
PEER_SAMPLE = 120  # how many of the notes' steps Math-Verify is given


def rows(folder: Path, notes: Path | None) -> Iterator[tuple[str, ...]]:
    logging.disable(logging.WARNING)  # Math-Verify logs each formula that it cannot parse
    derive.diff(r"\log(q^T Q q)", wrt="q")
    derive.verify("(q + r)^2 = q^2 + 2qr + r^2")
    by_math_verify("(q + r)^2", "q^2 + 2qr + r^2")
    yield _gradients()
    yield _verdicts()
    if notes:
        yield _notes(notes)
    sympy, pdf, help = in_turns(
        [[sys.executable, "-c", "import sympy"], [*DERIVE, *OLS, "-o", "x.pdf"], [*DERIVE, "--help"]], folder
    )
    yield row("`derive minimize … -o x.pdf`, whole process", pdf, "`import sympy`", sympy, 1 / 1.5)
    yield row("`derive --help`", help, "`import sympy`", sympy, 3)
    yield _variants(folder)


def row(job: str, ours: float, peer: str, theirs: float, target: float) -> tuple[str, ...]:
    met = "met" if theirs >= target * ours else "**missed**"
    return job, duration(ours), peer, duration(theirs), f"{theirs / ours:.2f}×", f"{target:.2g}×, {met}"


def _cases(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (CASES / name).read_text(encoding="utf-8").splitlines()]


def _gradients() -> tuple[str, ...]:
    ours, theirs = [], []
    for case in (case for case in _cases("problems.jsonl") if case["task"] == "diff"):
        try:
            f, x = map(derive.to_sympy, Scope(let=case["let"]).read_all([case["expr"]], [case["wrt"]]))
            clear_cache()
            peer = processor_time(f.diff, x)
        except Exception:  # SymPy cannot hold it, or cannot differentiate it
            continue
        theirs.append(peer)
        clear_cache()
        ours.append(processor_time(derive.diff, case["expr"], wrt=case["wrt"], let=case["let"]))
    job = f"A derivative from LaTeX with checked steps, median of {len(ours)}"
    return row(job, median(ours), "SymPy's `.diff`", median(theirs), 4)


def by_math_verify(left: str, right: str) -> None:
    math_verify.verify(math_verify.parse(f"${left}$"), math_verify.parse(f"${right}$"))


def _verdicts() -> tuple[str, ...]:
    ours, theirs = [], []
    for case in _cases("steps.jsonl"):
        sides = re.split(r"\\implies" if r"\implies" in case["step"] else " = ", case["step"])
        if len(sides) == 2:
            theirs.append(processor_time(by_math_verify, *sides))
            clear_cache()
            ours.append(processor_time(derive.verify, case["step"], let=case["let"], given=case["given"]))
    return row(f"`verify`, to the verdict, median of {len(ours)}", median(ours), "Math-Verify", median(theirs), 20)


def _notes(notes: Path) -> tuple[str, ...]:
    reports: list[Any] = []
    seconds = processor_time(lambda: reports.append(derive.check(notes)))
    pairs = []
    for file in reports[0].files:
        sources = {part.source.cell: part.source for part in file.document.parts}
        for step in file.findings:
            source = sources[step.cell]
            sign = source.line_starts[step.line - 1] + step.column - 1
            if source.text[sign] == "=" and step.span[0] < sign:
                sides = source.text[step.span[0] : sign], source.text[sign + 1 : step.span[1]]
                pairs.append([re.sub(r"&|\\\\|\s+", " ", side) for side in sides])
    theirs = mean(processor_time(by_math_verify, *pair) for pair in pairs[:: max(1, len(pairs) // PEER_SAMPLE)])
    steps = len(reports[0].steps)
    return row(f"`check` on one core, mean of {steps} steps", seconds / steps, "Math-Verify", theirs, 4)


def _variants(folder: Path) -> tuple[str, ...]:
    source = subprocess.run([*DERIVE, "example", "ols", "--source"], capture_output=True, check=True).stdout
    (folder / "ols.md").write_bytes(source)
    process([*DERIVE, "build", "ols.md", "--student", "-o", "ols.tex"], folder)
    (ours,) = in_turns([[*DERIVE, "build", "ols.md", "--variants", "30", "--seed", "7", "-o", "v.pdf"]], folder, 1)
    theirs = sum(in_turns([["pdflatex", "-interaction=batchmode", "ols.tex"]] * 30, folder, 1))
    return row("30 variants with their keys as PDF, whole process", ours, "30 runs of pdflatex", theirs, 4)
