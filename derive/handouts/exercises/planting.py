"""Find the mistake: a known one is planted, confirmed false, and carried through the lines after it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from string import ascii_lowercase

from derive.diagnosis.judgement import judge
from derive.engine import requests
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import add, mul
from derive.expressions.node import Node
from derive.expressions.relations import Sign
from derive.expressions.walk import positions, replace_at, substitute, subterms, transform
from derive.handouts.blocks.working import Working
from derive.handouts.source.directives import MODEL_VERBS
from derive.kernel.record import Step
from derive.latex.printing.write import latex
from derive.oracle.decide import Oracle
from derive.pages.from_derivation import Shown, continues, shown_steps
from derive.pages.page import Prose
from derive.rules.mistakes import plant

_ENOUGH = 6  # mistakes for the variants to choose among


@dataclass(frozen=True)
class Planted:
    at: int  # the step that goes wrong
    lesson: str
    steps: tuple[Step, ...]  # the wrong step, and those that follow rightly from it


def plantings(working: Working) -> list[Planted]:
    """Mistakes of the catalogue or else lost signs or parts, and those that lead on to further lines if any do."""
    found: list[Planted] = []
    for slips in (_known, _lost_signs):
        for planted in _plantings(working, slips):
            found.append(planted)
            if sum(len(each.steps) > 1 for each in found) == _ENOUGH:
                break
        if leading := [planted for planted in found if len(planted.steps) > 1]:
            return leading
    return found or list(islice(_plantings(working, _lost_parts), _ENOUGH))


def _known(before: Node, after: Node) -> Iterator[tuple[Node, str]]:
    return ((line, mistake.description) for line, mistake in plant(before, after))


def _lost_signs(before: Node, after: Node) -> Iterator[tuple[Node, str]]:
    """The first minus sign of a term that the step has just written."""
    written = set(subterms(before))
    new = ((path, part) for path, part in positions(after) if type(part) is n.Neg and part not in written)
    for path, part in islice(new, 1):
        yield replace_at(after, path, part.args[0]), f"the minus sign of ${latex(part)}$ is lost"


def _lost_parts(before: Node, after: Node) -> Iterator[tuple[Node, str]]:
    """The last term or factor of a sum or a product that the step has just written."""
    written = set(subterms(before))
    new = ((path, part) for path, part in positions(after) if type(part) in (n.Add, n.Mul) and part not in written)
    for path, part in islice(new, 2):
        *kept, lost = part.args
        rest, noun = (add(*kept), "term") if type(part) is n.Add else (mul(*kept), "factor")
        if rest.shape == part.shape:
            yield replace_at(after, path, rest), f"the {noun} ${latex(lost)}$ is lost"


def _plantings(working: Working, slips: Callable[[Node, Node], Iterator[tuple[Node, str]]]) -> Iterator[Planted]:
    """A mistake is false even where the provisos hold."""
    steps, derivation = _up_to_result(working.steps), working.derivation
    provisos = (_as_observed(condition.statement, working) for condition in derivation.conditions)
    oracle, start = Oracle([*_facts(working), *provisos]), None
    for k, step in enumerate(steps):
        if step.before is None or step.sign != "=":
            start = step.expr
            continue
        if step.sign is not Sign.EQUAL:  # a slip there may leave the line true
            continue
        for planted, lesson in slips(step.before, step.expr):
            line = _unbracketed(planted)
            claim = n.Equation(step.before, line) if continues(step) else n.Implies(step.before, line)
            if judge(_as_observed(claim, working), oracle=oracle).verdict == "wrong":
                later = () if step.is_result else _carried(line, working, start == working.derivation.subject)
                if later is not None:
                    yield Planted(k, lesson, (replace(step, expr=line, substeps=(), is_result=False), *later))


def _as_observed(node: Node, working: Working) -> Node:
    """In a model's likelihood the data are fixed numbers."""
    return substitute(node, working.model.retyped) if working.model else node


def _facts(working: Working) -> list[Node]:
    return [
        _as_observed(fact, working) for fact in (working.model.facts if working.model else working.derivation.premises)
    ]


def _up_to_result(steps: Sequence[Step]) -> Sequence[Step]:
    return steps[: max((k + 1 for k, step in enumerate(steps) if step.is_result), default=len(steps))]


def _unbracketed(line: Node) -> Node:
    """A sum left in brackets within a sum would point at the mistake."""
    return transform(line, lambda part: add(*map(_unbracketed, part.args)) if type(part) is n.Add else None)


def _carried(line: Node, working: Working, is_subject: bool) -> tuple[Step, ...] | None:
    """The engine's own steps from the wrong line to a result, or None if it can take none."""
    derivation = working.derivation
    verb = derivation.verb if is_subject and derivation.verb in requests.VERBS.keys() - MODEL_VERBS else "simplify"
    if isinstance(line, n.Equation) and derivation.unknowns:
        verb = "solve"
    line = _as_observed(line, working)
    try:
        carried = requests.run(
            verb,
            line,
            working.scope.copy(),
            wrt=None if verb == "simplify" else [_as_observed(x, working) for x in derivation.unknowns],
            given=_facts(working),
            subject_to=derivation.constraints if verb == derivation.verb else None,
        )
    except DeriveError:
        return None
    first, *rest = _up_to_result(carried.steps)
    return tuple(replace(step, label=None, cites=None) for step in (rest if first.expr == line else [first, *rest]))


def flawed(notes: Sequence[Shown], planted: Planted) -> list[Shown]:
    """The lines that a student sees: without colour, and lettered where they claim to follow from another."""
    wrong = replace(notes[planted.at], step=planted.steps[0], remark="")
    lines = [*notes[: planted.at], wrong, *shown_steps(planted.steps[1:], {})]
    letters = (ascii_lowercase[k % 26] * (1 + k // 26) for k in count())
    return [
        replace(
            shown,
            marks={},
            opens=False,
            boxed=False,
            reason=_uncited(shown),
            number=None if shown.step.before is None else next(letters),
        )
        for shown in lines
    ]


def _uncited(shown: Shown) -> Prose:
    """The reason, without the words that lead up to an equation's number."""
    reason = shown.step.reason
    return re.sub(r",? (by|from|into|in)$", "", reason) if shown.step.cites or shown.reason == reason else shown.reason
