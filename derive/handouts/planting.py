"""Find the mistake: a known one is planted, confirmed false, and carried through the lines after it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

from derive.checking.claims import judge
from derive.engine import requests
from derive.engine.record import Step
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import add
from derive.expressions.node import Node
from derive.handouts.steps import Shown, continues
from derive.handouts.working import Working
from derive.oracle.oracle import Oracle
from derive.rules.mistakes import Mistake, plant

_ENOUGH = 6  # mistakes for the variants to choose among


@dataclass(frozen=True)
class Planted:
    at: int  # the step that goes wrong
    mistake: Mistake
    steps: tuple[Step, ...]  # the wrong step, and those that follow rightly from it


def plantings(working: Working) -> list[Planted]:
    """Those that lead on to further lines, if any do."""
    found: list[Planted] = []
    for planted in _plantings(working):
        found.append(planted)
        if sum(len(each.steps) > 1 for each in found) == _ENOUGH:
            break
    return [planted for planted in found if len(planted.steps) > 1] or found


def _plantings(working: Working) -> Iterator[Planted]:
    steps = working.steps
    oracle = Oracle(working.derivation.premises)
    end = max((k for k, step in enumerate(steps) if step.is_result), default=len(steps))
    for k, step in enumerate(steps[: end + 1]):
        for line, mistake in plant(step.before, step.expr) if step.before is not None else ():
            line = _unbracketed(line)
            claim = n.Equation(step.before, line) if continues(step) else n.Implies(step.before, line)
            if judge(claim, oracle=oracle).verdict == "wrong":
                wrong = replace(step, expr=line, substeps=(), is_result=False)
                later = () if k == end else _carried(line, working, oracle)
                if later is not None:
                    yield Planted(k, mistake, (wrong, *later))


def _unbracketed(line: Node) -> Node:
    """A sum left in brackets within a sum would point at the mistake."""
    args = [_unbracketed(arg) for arg in line.args]
    return add(*args) if type(line) is n.Add else line.rebuild(args)


def _carried(line: Node, working: Working, oracle: Oracle) -> tuple[Step, ...] | None:
    """The engine's own steps from the wrong line to a result, or None if it can take none."""
    derivation = working.derivation
    options: dict[str, object] = {"given": list(derivation.premises)}
    verb = "expand" if derivation.verb == "expand" else "simplify"
    if isinstance(line, n.Equation) and derivation.unknowns:
        verb, options["wrt"] = "solve", list(derivation.unknowns)
    try:
        steps = requests.run(verb, line, working.scope.copy(), **options).steps
    except DeriveError:
        return None
    if steps[0].expr != line:
        return None
    end = max((k for k, step in enumerate(steps) if step.is_result), default=len(steps))
    return tuple(
        replace(s, heading=None, note=None, label=None, cites=None, is_result=False) for s in steps[1 : end + 1]
    )


def flawed(notes: Sequence[Shown], planted: Planted) -> list[Shown]:
    """The lines that a student sees, lettered and without colour."""
    wrong = replace(notes[planted.at], step=planted.steps[0], boxed=False, number=None, remark="")
    lines = [*notes[: planted.at], wrong, *(Shown(step, reason=step.reason) for step in planted.steps[1:])]
    letters = (ascii_lowercase[k % 26] * (1 + k // 26) for k in range(len(lines)))
    cited = {shown.step.cites for shown in lines}
    return [
        replace(
            shown,
            marks={},
            opens=False,
            boxed=False,
            number=shown.number
            if shown.step.label and shown.step.label in cited and k < planted.at
            else next(letters)
            if shown.step.before is not None
            else None,
        )
        for k, shown in enumerate(lines)
    ]
