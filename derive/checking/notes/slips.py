"""Positive evidence that a step which fails is a slip, and not a definition or the work of an unknown premise."""

from __future__ import annotations

import re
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
from derive.checking.notes.unfolding import atoms, is_density, is_index, is_name
from derive.checking.repairs import known_mistake
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Apply, Call, Derivative, Differential, Equation, Symbol
from derive.expressions.walk import subterms
from derive.latex.syntax import Tree, equation
from derive.latex.write import latex

# Edits that no unwritten premise is likely to explain; those that a parallel statement may; and the rest.
_PLAIN = frozenset({"sign", "transpose", "number", "inverse", "power", "order"})
_PLACES = frozenset({"index", "limit"})
_WHOLE = frozenset({"symbol", "factor", "term", "function"})


_ARITHMETIC = ("add", "neg", "mul", "times", "frac", "pow", "transpose", "number", "group")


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
    misses = [miss for miss in misses if not any(Differential in kinds(side) for side in miss.sides)]
    misses = [miss for miss in misses if all(_is_current(inquiry, fact) for fact in miss.facts)]
    found = None
    for miss in misses:
        role = _role(inquiry, miss)
        if role and (allowed := _telling_edits(inquiry, miss, role)):
            is_excused = miss.centred and miss.centred.holds
            if found := _mended(inquiry, miss, role, allowed & _PLAIN | allowed & _PLACES if is_excused else allowed):
                break
            if role is Role.MOVE and "term" in allowed and not is_excused and miss.lacks_a_part():
                found = miss
                break
    found = found or next((miss for miss in misses if _is_closed(inquiry, miss)), None)
    found = found or (misses[0] if misses and is_detour(inquiry) else None)
    if not found or doubts.holds_at_some_sizes(inquiry, found):
        return None
    if (not found.edit or found.edit.kind in ("term", "factor")) and doubts.holds_up_to_constant(inquiry, found):
        return None
    return None if doubts.holds_with_structure(inquiry, found) else found


def _mended(inquiry: Inquiry, miss: Miss, role: Role, allowed: frozenset[str]) -> Miss | None:
    centred = miss.centred if miss.centred and not miss.centred.holds else None
    for variant, wanted in ((miss.generously(inquiry), allowed), (centred, allowed & {"sign", "number"})):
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
        return Role.VALUE if any(fact.passage is not passage for fact in miss.facts) else None
    return None if cues.imposes(step, passage) or is_name(miss.written[1]) else Role.IDENTITY


def _telling_edits(inquiry: Inquiry, miss: Miss, role: Role) -> frozenset[str]:
    """The kinds of edit that would show this step to be a slip."""
    step, passage = inquiry.step, inquiry.passage
    is_special, drops = cues.specialises(step, passage), cues.drops_terms(step, passage)
    is_special &= passage.block != "statement"
    left, right = ({part.args[0] if part.args else part for part in _unknowns(side)} for side in miss.sides)
    if (
        role is not Role.MOVE
        and left != right
        and (role is not Role.LINK or not inquiry.step.before or not _only_lacks(miss))
    ):
        return frozenset()
    if role is Role.IDENTITY:
        return _PLAIN - {"number"} if is_special else _PLAIN | {"index"}
    if role is Role.VALUE and step.formula.inline and not step.after:
        return frozenset()
    if role is Role.VALUE and not _is_result(inquiry, miss):
        # A name may be given a new meaning, but hardly at the start of a calculation.
        if not step.after and cues.introduces(step, passage):
            return frozenset()
        if is_special:
            return _PLAIN - {"number"} | {"index"}
        if not step.after:
            return (_PLAIN | _PLACES | {"symbol"}) - ({"number"} if drops else set())
    is_next_row = role is not Role.MOVE or miss.state.support.constraints[-1].source.passage is passage
    if not is_next_row:
        return _PLAIN if is_special or drops or not cues.derives(step, passage) else _PLAIN | _PLACES | _WHOLE
    is_averaged = any(is_measure(symbol.name) for side in miss.sides for symbol in side.symbols)
    if is_special or drops or is_averaged:
        return _PLAIN | _PLACES | (set() if is_special else {"symbol"})
    return _PLAIN | _PLACES | _WHOLE


def _only_lacks(miss: Miss) -> bool:
    """Whether the right side lacks only plain functions of the left, and no density, integral or derivative."""
    left, right = map(_unknowns, miss.sides)
    symbols = {symbol for part in left for symbol in (part.args[0] if part.args else part).symbols}
    return set(right) <= set(left) and not any(
        "opaque" in s.properties or is_measure(s.name) or is_density(s) for s in symbols
    )


def _is_result(inquiry: Inquiry, miss: Miss) -> bool:
    """Whether the step restates what was derived, or is what a theorem claims and its proof has derived."""
    step, passage = inquiry.step, inquiry.passage
    source = miss.state.support.moves[0].rule.source
    if source.is_new or not source.step or not source.passage or source.passage.section != passage.section:
        return False
    return passage.block == "statement" or not (cues.specialises(step, passage) or cues.introduces(step, passage))


def _is_convincing(inquiry: Inquiry, slip: Miss, role: Role) -> bool:
    edit, repaired = slip.edit, slip.repaired
    assert edit and repaired
    left, right = repaired.args
    if build.is_zero(edit.node) or latex(edit.old) == latex(edit.new):
        return False
    if left == right and (is_name(left) or role is Role.IDENTITY):
        return False
    if role is Role.VALUE and not inquiry.step.after and not _is_result(inquiry, slip):
        is_copy = len(slip.facts) > 1 or slip.state.support.unfold(left) == slip.state.support.unfold(right)
        if (edit.kind == "power" and not is_copy) or (
            edit.kind == "symbol" and cues.substitutes(inquiry.step, inquiry.passage)
        ):
            return False
    if (
        edit.kind == "symbol"
        and cues.substitutes(inquiry.step, inquiry.passage)
        and slip.stray
        and slip.side == 1
        and not slip.stray.isdisjoint(atoms(slip.sides[0]))
        and not slip.stray.isdisjoint(atoms(slip.sides[1]))
    ):
        return False  # one symbol has given way to another everywhere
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
    spellings = {re.sub(r"\\(mathbf|boldsymbol|vec)|\W", "", stem_of(symbol)) for symbol in changed}
    if "I" in spellings:
        return False
    if slip.edit.kind == "symbol":
        is_new = any(
            not inquiry.knowledge.has_met(symbol) for symbol in before.symbols - after.symbols if atoms(symbol)
        )
        is_restyled = len(spellings) == 1 and len({stem_of(symbol) for symbol in changed}) > 1
        return not is_restyled and not (is_new and slip.stray)
    defined = slip.attempt.trials.defined
    return not any(atom[0] not in defined and str(atom[0]).startswith((r"\hat", r"\bar")) for atom in slip.stray)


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
    role = _role(inquiry, miss)
    is_claim = role is Role.LINK or (role is Role.VALUE and _is_result(inquiry, miss))
    if not is_claim and not (role is Role.IDENTITY and _is_known_mistake(miss)):
        return False
    if miss.stray or state.constraints or inquiry.slack or step.formula.inline:
        return False
    is_special = cues.specialises(step, inquiry.passage) and inquiry.passage.block != "statement"
    if is_special or cues.drops_terms(step, inquiry.passage):
        return False
    if miss.attempt.reading.liberties - {"hint", "scalar"} or any(is_index(s) for s in left.symbols ^ right.symbols):
        return False
    if any(_unknowns(side) or kinds(side) & set(MOMENTS) for side in (left, right)):
        return False
    if any(atoms(c.node) <= atoms(left) and not c.source.slip for c in miss.attempt.constraints):
        return False
    return role is Role.IDENTITY or not doubts.holds_for_scalars(inquiry)


def is_detour(inquiry: Inquiry) -> bool:
    """Whether the sides before and after the right side are equal, while it equals neither and holds nothing new."""
    after = inquiry.step.after
    if not after or after.relation != "equal" or not after.tree or after.right.doubtful or inquiry.slack:
        return False
    (left, middle), right = inquiry.tree.parts, after.tree.parts[1]
    around = {_construct(part) for side in (left, right) for part in side.walk()}
    if any(_construct(part) not in around for part in middle.walk() if part.kind not in _ARITHMETIC):
        return False
    if cues.drops_terms(inquiry.step, inquiry.passage) or not right.stems or named(left):
        return False
    return bool(inquiry.about(equation(left, right)).success) and not inquiry.about(after.tree).success


def _construct(tree: Tree) -> str:
    return tree.key if tree.kind in ("name", "opaque") else tree.kind + tree.text


def _is_known_mistake(miss: Miss) -> bool:
    return not miss.stray and known_mistake(Equation(*miss.sides), miss.sense.oracle) is not None
