"""Positive evidence that a step which fails is a slip, and not a definition or the work of an unknown premise."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto
from itertools import islice

from derive.checking.notes import cues, doubts
from derive.checking.notes.dependence import MOMENTS, kinds, stem_of
from derive.checking.notes.facts import Fact
from derive.checking.notes.inquiry import Inquiry
from derive.checking.notes.mending import is_measure
from derive.checking.notes.misses import Miss
from derive.checking.notes.names import has_moments, is_derivative, named
from derive.checking.notes.unfolding import atoms, is_index, is_name
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Apply, Call, Derivative, Symbol
from derive.expressions.walk import subterms
from derive.latex.write import latex

# Edits that no unwritten premise is likely to explain; those that a parallel statement may; and the rest.
_PLAIN = frozenset({"sign", "transpose", "number", "inverse", "power", "order"})
_PLACES = frozenset({"index", "limit"})
_WHOLE = frozenset({"symbol", "factor", "term", "function"})


class Role(Enum):
    LINK = auto()  # of a chain
    MOVE = auto()  # from one equation to the next
    VALUE = auto()  # of a name that has one already
    IDENTITY = auto()  # that stands by itself


def find_slip(inquiry: Inquiry, misses: list[Miss]) -> Miss | None:
    """The miss that shows the step to be wrong: with an edit that mends it, or else with nothing left to know."""
    step, passage = inquiry.step, inquiry.passage
    if cues.denies(step, passage) or step.left.doubtful or step.right.doubtful or step.clause.guarded:
        return None
    misses = [miss for miss in misses if all(_is_current(inquiry, fact) for fact in miss.facts)]
    found = None
    for miss in misses:
        role = _role(inquiry, miss)
        if role and (allowed := _telling_edits(inquiry, miss, role)):
            if miss.centred and miss.centred.holds:
                return None
            if found := _mended(inquiry, miss, role, allowed):
                break
    found = found or next((miss for miss in misses[:1] if _is_closed(inquiry, miss)), None)
    return None if not found or doubts.holds_at_some_sizes(inquiry, found) else found


def _mended(inquiry: Inquiry, miss: Miss, role: Role, allowed: frozenset[str]) -> Miss | None:
    for variant, wanted in ((miss.generously(inquiry), allowed), (miss.centred, allowed & {"sign", "number"})):
        for slip in islice(variant.repairs(wanted), 4) if variant else ():
            if _is_convincing(inquiry, slip, role):
                return replace(slip, sense=miss.sense)
    return None


def _is_current(inquiry: Inquiry, fact: Fact) -> bool:
    """Whether a fact surely speaks of this step's symbols, and is sound."""
    if fact.slip or (fact.step and (fact.step.left.doubtful or fact.step.right.doubtful)):
        return False
    if fact.role == "ahead":
        return bool(fact.passage and fact.passage.display <= inquiry.passage.display + 1)
    return not inquiry.context.facts.is_superseded(fact, inquiry.passage.section)


def _role(inquiry: Inquiry, miss: Miss) -> Role | None:
    step, passage, state = inquiry.step, inquiry.passage, miss.state
    left = inquiry.tree.parts[0]
    if not inquiry.is_head:
        return Role.LINK
    if state.constraints:
        source = state.support.constraints[-1].source
        is_near = source.passage and passage.display - source.passage.display <= 3
        is_defined = any(rule.pattern == miss.written[0] and is_name(rule.pattern) for rule in miss.attempt.rules)
        if source.passage is not passage and (is_defined or cues.specialises(step, passage)):
            return None
        return Role.MOVE if is_near and not step.clause.aside else None
    if step.relation == "defines":
        return None
    if is_name(miss.written[0]) or (named(left) and not has_moments(left)):
        return Role.VALUE if state.support.moves else None
    if is_derivative(left) or step.after:
        return Role.LINK
    if state.support.moves:
        return Role.VALUE
    return None if cues.imposes(step, passage) or is_name(miss.written[1]) else Role.IDENTITY


def _telling_edits(inquiry: Inquiry, miss: Miss, role: Role) -> frozenset[str]:
    """The kinds of edit that would show this step to be a slip."""
    step, passage = inquiry.step, inquiry.passage
    is_special, drops = cues.specialises(step, passage), cues.drops_terms(step, passage)
    left, right = ({part.args[0] if part.args else part for part in _unknowns(side)} for side in miss.sides)
    if role is not Role.MOVE and left != right:
        return frozenset()
    if role is Role.IDENTITY:
        return frozenset() if is_special else _PLAIN
    if role is Role.VALUE:
        # A name may be given a new meaning, but hardly at the start of a calculation.
        if not step.after and (is_special or cues.introduces(step, passage) or step.formula.inline):
            return frozenset()
        return _PLAIN | _PLACES if step.after and not is_special else _PLAIN - ({"number"} if drops or is_special else set())
    is_next_row = role is Role.LINK or miss.state.support.constraints[-1].source.passage is passage
    if not is_next_row:
        return _PLAIN
    is_averaged = any(kinds(side) & set(MOMENTS) or any(is_measure(s.name) for s in side.symbols) for side in miss.sides)
    if is_special or drops or is_averaged:
        return _PLAIN | _PLACES | (set() if is_special else {"symbol"})
    return _PLAIN | _PLACES | _WHOLE


def _is_convincing(inquiry: Inquiry, slip: Miss, role: Role) -> bool:
    edit, repaired = slip.edit, slip.repaired
    assert edit and repaired
    left, right = repaired.args
    if build.is_zero(edit.node) or latex(edit.old) == latex(edit.new):
        return False
    if left == right and (is_name(left) or role is Role.IDENTITY):
        return False
    if edit.kind == "transpose" and Derivative in (type(edit.old), type(edit.new)):
        return False  # two layouts side by side
    if edit.kind == "function" and Call not in kinds(edit.old) | kinds(edit.new):
        return False
    if edit.kind == "limit" and not _is_written(inquiry, edit.new.symbols):
        return False
    if edit.kind in _WHOLE and not _is_loose(inquiry, slip):
        return False
    unfolded = (slip.sense.prepared(slip.state.support.unfold(side)) for side in (left, right))
    return not (slip.state.constraints and slip.attempt.trials.free.might_equal(*unfolded))


def _is_written(inquiry: Inquiry, symbols: frozenset[Symbol]) -> bool:
    written = {part.text for part in inquiry.tree.walk() if part.plain}
    return all(symbol.name in written for symbol in symbols if "size" in symbol.properties)


def _is_loose(inquiry: Inquiry, slip: Miss) -> bool:
    """Whether nothing says that the quantities which an edit drops or exchanges are 0, 1 or one and the same."""
    assert slip.edit
    before, after = slip.written[slip.side], slip.edit.node
    changed = slip.edit.old.symbols ^ slip.edit.new.symbols
    spellings = {stem_of(symbol).replace("mathbf", "").replace("boldsymbol", "").strip("\\{}") for symbol in changed}
    if slip.edit.kind == "symbol":
        is_new = any(not inquiry.knowledge.has_met(symbol) for symbol in before.symbols - after.symbols if atoms(symbol))
        is_restyled = len(spellings) == 1 and len({stem_of(symbol) for symbol in changed}) > 1
        return not is_restyled and not (is_new and slip.stray)
    defined = slip.attempt.trials.defined
    return not any(atom[0] in defined or str(atom[0]).startswith((r"\hat", r"\bar")) for atom in slip.stray)


def _unknowns(node: Node) -> list[Node]:
    """The parts of which more may be known than the document says: densities, integrals and other functions."""
    return [
        part
        for part in subterms(node)
        if type(part) is Apply or (type(part) is Symbol and ("opaque" in part.properties or is_measure(part.name)))
    ]


def _is_closed(inquiry: Inquiry, miss: Miss) -> bool:
    """Whether a link's sides are over the same unknowns, of which the document says nothing more."""
    step, state, (left, right) = inquiry.step, miss.state, miss.sides
    if inquiry.is_head or state.unmatched or state.imposed or inquiry.slack or step.formula.inline:
        return False
    if cues.specialises(step, inquiry.passage) or cues.drops_terms(step, inquiry.passage):
        return False
    if miss.attempt.reading.liberties - {"hint", "scalar"} or any(is_index(s) for s in left.symbols ^ right.symbols):
        return False
    if any(_unknowns(side) or kinds(side) & set(MOMENTS) for side in (left, right)):
        return False
    if any(atoms(c.node) <= atoms(left) and not c.source.slip for c in miss.attempt.constraints):
        return False
    return not doubts.holds_for_scalars(inquiry)
