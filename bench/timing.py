"""Clocks for a call and for a whole process."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from subprocess import DEVNULL
from typing import NamedTuple

DERIVE = [sys.executable, "-m", "derive"]
OLS = ["minimize", "e^T e", "--wrt", r"\hat\beta", "--given", r"e = y - X\hat\beta", "--let", "X: n x p"]


class Usage(NamedTuple):
    seconds: float  # by the wall clock
    processor: float
    megabytes: float  # the peak
    code: int


def processor_time(call: Callable[..., object], *args: object, **kwargs: object) -> float:
    start = time.process_time()
    call(*args, **kwargs)
    return time.process_time() - start


def process(command: Sequence[str], folder: Path) -> Usage:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, child.returncode)


def in_turns(commands: Sequence[Sequence[str]], folder: Path, rounds: int = 7) -> list[float]:
    """The median seconds of each command. They take turns, so that a busy spell slows them alike."""
    runs = [[process(command, folder) for command in commands] for _ in range(rounds)]
    assert all(usage.code == 0 for run in runs for usage in run), f"one of these failed: {commands}"
    return [median(usage.seconds for usage in usages) for usages in zip(*runs, strict=True)]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.3 else f"{seconds * 1000:.3g} ms"
