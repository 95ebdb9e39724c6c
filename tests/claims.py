"""The claims with known verdicts in `cases/`."""

import json
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).parent / "cases"
ALLOWED = {"not-holds": {"wrong", "undecided"}, "not-wrong": {"holds", "undecided"}}


class Claim(NamedTuple):
    expected: str
    step: str
    let: list
    given: list

    def allows(self, verdict):
        return verdict in ALLOWED.get(self.expected, {self.expected})


def tricky():
    for line in (CASES / "claims.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            expected, step, let, given = (*line.split(" :: "), "", "")[:4]
            yield Claim(expected, step, *([item.strip() for item in part.split(";") if item] for part in (let, given)))


def scored():
    for name in ("steps", "slips", "reported", "probability-claims"):
        for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines():
            case = json.loads(line)
            expected = {True: "holds", False: "wrong", "error": "error"}[case["truth"]]
            yield Claim(expected, case["step"], case["let"], case["given"])
