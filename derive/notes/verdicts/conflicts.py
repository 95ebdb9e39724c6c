"""A step passed its test, but did that test stand for what the document says? Each function names a way it did not."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.algebra.domains import is_affine
from derive.diagnosis.assumptions import with_properties
from derive.engine.region import Region
from derive.engine.sheet import Sheet
from derive.engine.solve.isolate import isolate
from derive.engine.solve.roots import NoRootError
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has, is_piecewise, node_count
from derive.expressions.shapes import describe
from derive.expressions.walk import ordered_symbols, subterms
from derive.kernel.problem import Problem
from derive.notes.context.facts import Fact
from derive.notes.decide.claim import Claim
from derive.notes.decide.interpretations import Confirmation
from derive.notes.parse.mentions import is_zero, named, stem_of
from derive.notes.verdicts import provisos

_BOTH_WAYS = re.compile(r"\\(iff|L(ongl)?eftrightarrow)\b")
_USUAL = {"e": ("e",), r"\pi": ("pi",), r"\sigma": ("sigmoid",)}
_ANY_REAL = re.compile(r"\b(any|all|every) real\b")
_CONDITION = re.compile(r"(?:\\mid|\\vert|\|)([^\])]*)")
_IN_GENERAL = re.compile(r"\b(in general|otherwise)\W*$", re.IGNORECASE)
_AT_OPTIMUM = re.compile(r"zero|\b0\b|optim|m(in|ax)im|stationar|vanish|solv|\bset|first.order|critical", re.IGNORECASE)
_SHORT = 40  # nodes of an equation that is worth solving


def conflict(claim: Claim, found: Confirmation) -> str | None:
    """What the step holds only under, where the document does not allow that."""
    return next((said for check in _CHECKS for said in check(claim, found)), None)


def _stems(*nodes: Node) -> set[str]:
    return {stem_of(symbol) for symbol in ordered_symbols(*nodes)}


def _other_shape(claim: Claim, found: Confirmation) -> Iterator[str]:
    reading, section, present = found.interpretation.reading, claim.passage.section, _stems(*found.state.sides)
    for symbol in claim.knowledge.forced_square(reading, section):
        yield from [f"${symbol}$ is square"] * (stem_of(symbol) in present)
    for symbol in ordered_symbols(*found.state.sides):
        stated = claim.knowledge.stated_shape(symbol, section)
        numbers = {dim for dim in stated or () if isinstance(dim, int)} - {1}
        if stated and not symbol.places and not numbers <= {*symbol.shape}:
            yield f"${symbol}$ is not {describe(stated)}"


def _unused_definition(claim: Claim, found: Confirmation) -> Iterator[str]:
    """The test drew a name freely, though a derivative or independence would look through it."""
    parts = [part for side in found.state.sides for part in subterms(side)]
    derivatives = [part for part in parts if type(part) is n.Derivative and part.arg.args]
    is_independent = found.criterion.oracle.independent
    if not (derivatives or is_independent):
        return
    for fact in claim.relevant.definitions:
        name = fact.left
        if not _is_definition(fact, claim) or any(used.left.key == name.key for used in found.facts):
            continue
        for part in () if _is_model(fact, claim) or name.text in fact.right.stems else derivatives:
            worked, variables = found.criterion.prepared(part), _stems(part.variable)
            is_fixed = type(worked) is n.Derivative and name.text in _stems(part.arg) - variables
            is_function = any(type(p) is n.Apply and name.text in _stems(p.arg) for p in subterms(worked))
            if is_fixed and not is_function and variables & fact.right.stems:
                yield f"${name.written}$ is held fixed, though it is defined by ${part.variable}$"
        drawn = found.interpretation.tester.drawn(found.state, found.criterion) if is_independent else set()
        if name.text in drawn and drawn & fact.right.stems:
            yield f"${name.written}$ is uncorrelated with what defines it"


def _superseded(claim: Claim, found: Confirmation) -> Iterator[str]:
    """The test took a name's usual or earlier meaning, and this section has since given it another."""
    parts = {part.data for side in found.state.sides for part in subterms(side) if type(part) in (n.Constant, n.Call)}
    usual = {letter for letter, data in _USUAL.items() if data in parts}
    for fact in claim.relevant.definitions if found.facts or usual else ():
        is_given = fact.step and not fact.step.before and fact.is_new and fact.role != "ahead" and not fact.slip
        if not is_given or fact in found.facts or not fact.passage or fact.passage.section != claim.passage.section:
            continue
        name = named(fact.left)
        is_usual = any(part.text in ("e", "exp") for part in fact.right.walk()) or not fact.right.stems
        earlier = (old for old in found.facts if old.left.key == fact.left.key and old.order < fact.order)
        is_replaced = any(not old.step or old.right.stems < fact.right.stems for old in earlier)  # not a special case
        if name and (is_replaced or (name.key in usual and not is_usual)):
            yield f"${name.written}$ does not have the meaning that line {fact.premise.line} gives it"


def _variable_held_constant(claim: Claim, found: Confirmation) -> Iterator[str]:
    """What stands outside a moment, or on one side only, is taken for a constant. A letter such as X is none."""
    sides = map(found.criterion.prepared, found.state.sides)
    inside = ordered_symbols(*(part for side in sides for part in subterms(side) if isinstance(part, n.Moment)))
    has_random_array = any("random" in x.properties and not x.scalar for x in inside)  # beside which X is a matrix
    given = "".join(_CONDITION.findall(claim.step.formula.text))
    for x in inside if "one law" in found.interpretation.reading.liberties else ():
        if (x.scalar or not has_random_array) and x.name in set("UVWXYZ") - {*given} and "random" not in x.properties:
            yield f"${x}$ is constant"


def _idle_mean(claim: Claim, found: Confirmation) -> Iterator[str]:
    """E(x - E x)^2 is a variance. Read as the square of a mean, it is zero and could hide a lost term."""
    if "bracket" in found.interpretation.reading.choices.values():
        parts = (part for side in found.state.sides for part in subterms(side) if type(part) is n.Pow)
        means = (part.arg for part in parts if type(part.arg) is n.Expectation and has(part.arg.arg, n.Expectation))
        yield from (f"the power after ${mean}$ stands outside the mean" for mean in means)


def _is_definition(fact: Fact, claim: Claim) -> bool:
    is_here = not fact.passage or fact.passage.section == claim.passage.section
    is_new = fact.left.kind == "name" and (fact.is_new or not fact.step)
    return is_here and is_new and not fact.slip


def _is_model(fact: Fact, claim: Claim) -> bool:
    """As y = Xb + e is, whose y is data: it ends in a name that the step does not have."""
    last = fact.right.parts[-1] if fact.right.kind == "add" else None
    return bool(last and last.kind == "name" and last.text not in claim.tree.stems)


def _other_sign(claim: Claim, found: Confirmation) -> Iterator[str]:
    """The test passed over the points where a side has no value, and the words have just chosen those."""
    pieces = (part for side in found.state.sides for part in subterms(side) if is_piecewise(part))
    for x in ordered_symbols(*pieces):
        is_any = _ANY_REAL.search(claim.passage.before[-60:]) and "positive" not in x.properties
        if x.scalar and (is_any or claim.knowledge.negative_at.get(x.name) == claim.passage.display):
            criteria = found.interpretation.tester.criteria(found.state, {x: with_properties(x, ["negative"])})
            if not any(criterion.decide(*found.state.sides).status == "equal" for criterion in criteria):
                yield f"${x}$ is not negative"


def _other_root(claim: Claim, found: Confirmation) -> Iterator[str]:
    """The step gives a name one value, and the equation that it follows from allows it another."""
    x, equations = found.interpretation.left, [found.interpretation.nodes[fact] for fact in found.facts]
    if len(equations) != 1:
        return
    equation = equations[0]
    if type(x) is not n.Symbol and _BOTH_WAYS.search(claim.step.clause.lead):  # the value comes first
        x, equation = equation.args[0], found.interpretation.reading.nodes[0]
    if type(x) is not n.Symbol or not x.scalar:
        return
    is_plain = not has(equation, n.Derivative, n.Moment, n.Apply, n.Distributed) and node_count(equation) <= _SHORT
    if is_plain and x in equation.symbols and not is_affine(equation, [x]):
        sheet = Sheet(region=Region.of(Problem("solve", equation, (x,))).defined_on(equation))
        sheet.state(equation)
        with suppress(DeriveError, NoRootError):
            if len(roots := isolate(sheet, x) or ()) > 1:
                yield f"the other solutions are ruled out: ${x}$ may be " + " or ".join(f"${root}$" for root in roots)


def _cancelled_singular(claim: Claim, found: Confirmation) -> Iterator[str]:
    """A matrix at a random point is invertible."""
    for symbol in ordered_symbols(*found.state.constraints):
        if claim.knowledge.is_singular(symbol) and stem_of(symbol) not in _stems(*found.state.sides):
            yield f"${symbol}$ is invertible"


def _special_case(claim: Claim, found: Confirmation) -> Iterator[str]:
    """The test used what holds only at an optimum or in a special case, and nothing puts the step there."""
    if _IN_GENERAL.search(claim.passage.lead) and (found.criterion.oracle.independent or any(provisos.needed(found))):
        yield "what was said of a special case is true in general"
    is_placed = any(named(side) or is_zero(side) for side in claim.tree.parts) or claim.context.optima(claim.tree)
    is_said = claim.step.clause.follows or _AT_OPTIMUM.search(claim.passage.before)
    if any(fact.role == "stationary" for fact in found.facts) and not (is_placed or is_said):
        yield "an earlier derivative is zero here"


_CHECKS = (
    _other_shape, _unused_definition, _superseded, _variable_held_constant, _other_sign, _other_root,
    _cancelled_singular, _special_case, _idle_mean,
)  # fmt: skip
