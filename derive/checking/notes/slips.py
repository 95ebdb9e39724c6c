"""Positive evidence that a step which fails is a slip, and not a definition or the work of an unknown premise."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from derive.checking.notes import cues
from derive.checking.notes.dependence import MOMENTS, kinds
from derive.checking.notes.inquiry import Inquiry
from derive.checking.notes.misses import EDIT_KINDS, Miss
from derive.checking.notes.names import is_derivative, named
from derive.checking.notes.unfolding import atoms, is_name
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Apply, Derivative, Symbol
from derive.expressions.walk import subterms

# Edits that no unwritten premise is likely to explain. The others drop, add or replace a whole quantity.
_PLAIN = frozenset({"sign", "transpose", "number", "index", "limit", "inverse", "power", "order"})


def find_slip(inquiry: Inquiry, misses: list[Miss]) -> Miss | None:
    step, passage = inquiry.step, inquiry.passage
    if cues.denies(step, passage) or step.left.doubtful or step.right.doubtful or step.clause.guarded:
        return None
    misses = [miss for miss in misses if not any(fact.slip for fact in miss.facts)]
    for miss in misses:
        role = _role(inquiry, miss)
        allowed = _telling_edits(inquiry, miss, role)
        variants = [miss.generously(inquiry), *filter(None, [miss.centred])] if allowed else []
        if any(variant.holds for variant in variants[1:]):
            return None
        for variant, kinds_ in zip(variants, (allowed, allowed & {"sign", "number"}), strict=False):
            for slip in islice(variant.repairs(kinds_), 3):
                if _is_convincing(slip, role):
                    return replace(slip, sense=miss.sense)
    return next((miss for miss in misses[:1] if _is_closed(inquiry, miss)), None)


def _role(inquiry: Inquiry, miss: Miss) -> str:
    """What the step claims to be: a "link" of a chain, a name's "value", a "move" between equations, or an "identity"."""
    step, passage, state = inquiry.step, inquiry.passage, miss.state
    if not inquiry.is_head:
        return "link"
    if state.constraints:
        source = state.support.constraints[-1].source
        is_near = source.passage and passage.display - source.passage.display <= 3
        is_defined = any(rule.pattern == miss.written[0] and is_name(rule.pattern) for rule in miss.attempt.rules)
        if source.passage is not passage and (is_defined or cues.specialises(step, passage)):
            return ""
        return "move" if is_near and not step.clause.aside else ""
    if step.relation == "defines":
        return ""
    if any(map(is_name, miss.written)) or named(inquiry.tree.parts[0]):
        return "value" if state.support.moves else ""
    if is_derivative(inquiry.tree.parts[0]) or state.support.moves or step.after:
        return "link"
    return "" if cues.imposes(step, passage) else "identity"


def _telling_edits(inquiry: Inquiry, miss: Miss, role: str) -> frozenset[str]:
    """The kinds of edit that would show this step to be a slip."""
    step, passage = inquiry.step, inquiry.passage
    is_special = cues.specialises(step, passage)
    if not role or (is_special and role in ("identity", "value")):
        return frozenset()
    if role == "value" and (cues.introduces(step, passage) or step.formula.inline):
        return frozenset()
    functions = [{part.args[0] if part.args else part for part in _unknowns(side)} for side in miss.sides]
    if role != "move" and functions[0] != functions[1]:
        return frozenset()
    may_vanish = cues.drops_terms(step, passage) or any(kinds(side) & set(MOMENTS) for side in miss.sides)
    return _PLAIN if is_special or may_vanish or role in ("identity", "value") else EDIT_KINDS


def _is_convincing(slip: Miss, role: str) -> bool:
    assert slip.edit and slip.repaired
    left, right = slip.repaired.args
    if build.is_zero(slip.edit.node):
        return False
    if slip.edit.kind == "transpose" and any(type(part) is Derivative for part in (slip.edit.old, slip.edit.new)):
        return False  # two layouts side by side
    if slip.state.constraints and slip.attempt.trials.free.might_equal(
        *map(slip.sense.prepared, map(slip.state.support.unfold, (left, right)))
    ):
        return False
    return left != right or not (is_name(left) or role == "identity")


def _unknowns(node: Node) -> list[Node]:
    """The parts of which more may be known than the document says: densities, integrals and other functions."""
    parts = subterms(node)
    return [part for part in parts if type(part) is Apply or (type(part) is Symbol and "opaque" in part.properties)]


def _is_closed(inquiry: Inquiry, miss: Miss) -> bool:
    """Whether a link's sides are over the same unknowns, of which the document says nothing more."""
    step, state = inquiry.step, miss.state
    if inquiry.is_head or state.unmatched or state.imposed or inquiry.slack or step.formula.inline:
        return False
    if cues.specialises(step, inquiry.passage) or cues.drops_terms(step, inquiry.passage):
        return False
    if miss.attempt.reading.liberties - {"hint"} or any(_unknowns(s) or kinds(s) & set(MOMENTS) for s in miss.sides):
        return False
    return not any(atoms(c.node) <= atoms(miss.sides[0]) and not c.source.slip for c in miss.attempt.constraints)
