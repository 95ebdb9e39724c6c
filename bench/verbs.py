"""Every verb and format, as a whole process and as a call in a process that is already running."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path

from bench.timing import DERIVE, OLS, duration, in_turns, processor_time
from derive.cli.program import run

COLUMNS = ("Job", "Command line", "In a running process")
JOBS = {
    "expand": ["expand", "(y - Xw)^T (y - Xw)"],
    "simplify": ["simplify", "(X^T X)^{-1} X^T (X w + r)", "--let", "X: n x p"],
    "diff": ["diff", r"\log\det(X^T X)", "--wrt", "X"],
    "hessian": ["hessian", r"\sum_{i=1}^n \log(1 + \exp(w^T x_i))", "--wrt", "w"],
    "minimize": OLS,
    "maximize": ["maximize", r"n \log X - X \sum_{i=1}^n y_i", "--wrt", "X", "--let", "X: scalar, positive"],
    "solve": ["solve", r"X^T X w + \lambda w = X^T y", "--wrt", "w"],
    "complete-square": ["complete-square", "w^T X w - 2 b^T w", "--wrt", "w", "--let", "X: n x n, positive definite"],
    "verify, with its proof": ["verify", "(X + Y)^T w = X^T w + Y^T w"],
    **{f"minimize to .{suffix}": [*OLS, "-o", f"x.{suffix}"] for suffix in ("json", "py", "md", "tex", "html", "pdf")},
    "check": ["check", "x.md"],
    "check to .html": ["check", "x.md", "-o", "report.html"],
    "rules": ["rules"],
    **{f"example to .{suffix}": ["example", "ols", "-o", f"e.{suffix}"] for suffix in ("md", "tex", "html", "pdf")},
}


def rows(folder: Path) -> Iterator[tuple[str, ...]]:
    for job, arguments in JOBS.items():
        (whole,) = in_turns([[*DERIVE, *arguments]], folder, rounds=3)
        with (
            contextlib.chdir(folder),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            run(arguments)
            warm = processor_time(run, [argument.replace("X", "Z") for argument in arguments])
        yield job, duration(whole), duration(warm)
