"""Positive evidence that a step which fails is a slip, and not a definition or the work of an unknown premise."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from derive.checking.edits import LIKELY, UNLIKELY, Edit, Kinds, edits
from derive.checking.notes import cues
from derive.checking.notes.attempts import Attempt
from derive.checking.notes.dependence import MOMENTS, kinds
from derive.checking.notes.inquiry import Inquiry
from derive.checking.notes.names import is_derivative, named
from derive.checking.notes.search import State
from derive.checking.notes.senses import Rearranged, Sense
from derive.checking.notes.unfolding import atoms, is_name, is_opaque
from derive.errors import ShapeError
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Apply, Derivative, Equation, Member, Number, Symbol
from derive.expressions.walk import subterms

_STATES = 3  # ways to unfold a step in which a repair is sought
_EDITS = 500  # that are tried on a step, in each of those ways
_PLAIN = ("sign", "transpose", "number", "index", "limit", "inverse", "power", "order")


@dataclass(frozen=True)
class Slip:
    """A step as it fails under some premises, and the edit of one side that makes it hold under them."""

    attempt: Attempt
    state: State
    sense: Sense
    edit: Edit | None = None
    side: int = 1

    @property
    def repaired(self) -> Node | None:
        if not self.edit:
            return None
        return Equation(*(self.edit.node if k == self.side else side for k, side in enumerate(self.written)))

    @property
    def written(self) -> tuple[Node, Node]:
        return self.attempt.left, self.attempt.right


def near_misses(inquiry: Inquiry) -> list[Slip]:
    """The failures in which nearly every unknown has a partner, those with the fewest premises first."""
    attempts = [a for a in inquiry.attempts if a.nodes][:1] or inquiry.attempts[:1]
    misses = [
        (len(state.unmatched), len(state.support.facts) - state.background, k, attempt, state)
        for attempt in attempts
        for k, state in enumerate(attempt.trials.refuted)
        if _could_hold(inquiry, state)
    ]
    misses.sort(key=lambda miss: (miss[0] + miss[1], miss[2]))
    return [Slip(a, state, sense) for *_, a, state in misses[:_STATES] for sense in _senses(a, state)]


def _senses(attempt: Attempt, state: State) -> list[Sense]:
    return [s for s in attempt.trials.senses(state) if not isinstance(s, Rearranged) or s.thorough][:3]


def _could_hold(inquiry: Inquiry, state: State) -> bool:
    left, right = map(atoms, state.sides)
    if len(state.imposed) > state.background:
        return inquiry.is_head and len(state.unmatched) <= 2 and len(state.imposed) == state.background + 1
    has_derivative = any(Derivative in kinds(side) for side in state.sides) or inquiry.slack
    unmatched = right - left if has_derivative else left ^ right
    return len(unmatched) <= 2 and bool(left & right or not left | right)


def repairs(miss: Slip, sides: tuple[int, ...], tiers: tuple[Kinds, ...] = (LIKELY, UNLIKELY)) -> Iterator[Slip]:
    """Each single edit that makes the step hold under the same premises."""
    attempt, state, sense = miss.attempt, miss.state, miss.sense
    sources = [*miss.written, *(attempt.nodes[fact] for fact in state.support.facts)]
    sources += [rule.pattern for rule in attempt.rules if rule.source.role == "ahead"]
    candidates = ((k, edit) for tier in tiers for k in sides for edit in edits(miss.written[k], sources, tier))
    for side, edit in islice(candidates, _EDITS):
        try:
            edited = state.support.unfold(edit.node)
            pair = (edited, state.sides[1]) if side == 0 else (state.sides[0], edited)
            if sense.decide(*pair, sifting=True).status == "equal":
                yield Slip(attempt, state, sense, edit, side)
        except ShapeError:
            continue


def edit_kind(slip: Slip) -> str:
    """The edit's kind, with a factor that is only a number told apart as "number"."""
    assert slip.edit
    if slip.edit.kind in ("factor", "symbol") and _letters(slip.edit.node) == _letters(slip.written[slip.side]):
        return "number"
    return slip.edit.kind


def _letters(node: Node) -> list[Node]:
    return [part for part in subterms(node) if not part.args and type(part) is not Number]


def _unknowns(node: Node) -> set[Node]:
    """The parts of which more may be known than the document says: densities, integrals and other functions."""
    return {
        part
        for part in subterms(node)
        if type(part) is Apply
        or (type(part) is Symbol and is_opaque(part) and "#" not in part.name and part.name not in "pPq")
    }


def find_slip(inquiry: Inquiry) -> Slip | None:
    step, passage = inquiry.step, inquiry.passage
    if cues.denies(step, passage) or step.left.doubtful or step.right.doubtful or step.clause.guarded:
        return None
    misses = [miss for miss in near_misses(inquiry) if not any(fact.slip for fact in miss.state.support.facts)]
    for miss in misses:
        if role := _role(inquiry, miss):
            for slip in islice(repairs(miss, (1, 0)), 3):
                if _is_convincing(inquiry, slip, role):
                    return slip
    return next((miss for miss in misses[:1] if _is_closed(inquiry, miss)), None)


def _role(inquiry: Inquiry, miss: Slip) -> str:
    """What the step claims to be: a "link" of a chain, a name's "value", a "move" between equations, or nothing."""
    step, passage, state = inquiry.step, inquiry.passage, miss.state
    if not inquiry.is_head:
        return "link"
    if len(state.imposed) > state.background:
        source = state.support.constraints[-1].source
        near = source.passage and passage.display - source.passage.display <= 3
        return "move" if near and not step.clause.aside else ""
    if step.relation == "defines":
        return ""
    if any(is_name(side) for side in miss.written) or named(inquiry.tree.parts[0]):
        return "value" if state.support.moves else ""
    if is_derivative(inquiry.tree.parts[0]) or state.support.moves or step.after:
        return "link"
    return "" if cues.imposes(step, passage) else "identity"


def _is_convincing(inquiry: Inquiry, slip: Slip, role: str) -> bool:
    step, passage, kind = inquiry.step, inquiry.passage, edit_kind(slip)
    assert slip.edit and slip.repaired
    left, right = slip.repaired.args
    if build.is_zero(slip.edit.node) or (left == right and is_name(left)):
        return False
    if (
        _unknowns(slip.sense.prepared(slip.state.sides[0])) != _unknowns(slip.sense.prepared(slip.state.sides[1]))
        and role != "move"
    ):
        if kind not in ("sign", "number") or left == right:
            return False
    special = cues.specialises(step, passage)
    if role == "link":
        return kind in _PLAIN or (not special and not _may_vanish(inquiry, slip))
    if role == "identity":
        return kind in _PLAIN and not special and left != right
    if role == "move":
        return kind in _PLAIN or (not special and not _may_vanish(inquiry, slip))
    if special or cues.introduces(step, passage) or step.formula.inline:
        return False
    return kind in _PLAIN


def _may_vanish(inquiry: Inquiry, slip: Slip) -> bool:
    """Whether what the edit adds, drops or replaces may be 0, 1 or the same for a reason that is not written."""
    assert slip.edit
    if cues.drops_terms(inquiry.step, inquiry.passage):
        return True
    return any(not kinds(side).isdisjoint(MOMENTS) for side in slip.state.sides)


def _is_closed(inquiry: Inquiry, miss: Slip) -> bool:
    """Whether a link's sides are over the same unknowns, of which the document says nothing more."""
    step, state = inquiry.step, miss.state
    if inquiry.is_head or state.unmatched or state.imposed or inquiry.slack or step.formula.inline:
        return False
    if cues.specialises(step, inquiry.passage) or cues.drops_terms(step, inquiry.passage):
        return False
    sides = [miss.sense.prepared(side) for side in state.sides]
    if any(_unknowns(side) or not kinds(side).isdisjoint(MOMENTS) for side in sides):
        return False
    return not any(atoms(c.node) <= atoms(sides[0]) and not c.source.slip for c in miss.attempt.constraints)
