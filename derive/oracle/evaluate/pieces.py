"""The values of what goes by cases."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb

from derive.expressions import nodes
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import subterms
from derive.latex.distributions import density_parts
from derive.oracle.evaluate import values
from derive.oracle.evaluate.frames import Frame
from derive.oracle.evaluate.values import ONE, ZERO, Dual, Value, entries, plain
from derive.oracle.failures import (
    Undefined,
    Unmet,
    UnsuitableSizes,
)


def _holds(frame: Frame, statement: Node) -> bool:
    """A derivative is not claimed where its case is about to change."""
    for part in subterms(statement) if frame.level else ():
        if type(part) is nodes.Comparison and part.args[0].scalar:
            _refuse_a_kink(frame.value(part.args[0]) - frame.value(part.args[1]))
    return frame.satisfies(statement)


def _refuse_a_kink(gap: Value) -> None:
    if type(gap) is Dual and values.vanishes(gap) and any(ball != 0 for ball in values.balls(gap)):
        raise UnsuitableSizes


def indicator(frame: Frame, node: nodes.Indicator) -> Value:
    statement = node.args[0]
    if node.scalar:
        return ONE if _holds(frame, statement) else ZERO
    gaps = entries(frame.value(statement.args[0]) - frame.value(statement.args[1]))
    for gap in gaps:
        _refuse_a_kink(gap)
    return frame.shaped(node, [arb((gap > 0) - (gap < 0) in statement.sign.gaps) for gap in map(plain, gaps)])


def cases(frame: Frame, node: nodes.Cases) -> Value:
    for value, condition in node.branches:
        if condition is None or _holds(frame, condition):
            return frame.value(value)
    raise Unmet if has(node, nodes.Equation) else Undefined  # cases that list values speak only of those


def _extreme(scalars: Sequence[Value], sign: int) -> Value:
    best = scalars[0]
    for scalar in scalars[1:]:
        _refuse_a_kink(scalar - best)
        best = scalar if plain(scalar - best) * sign > 0 else best
    return best


def extremum(frame: Frame, node: nodes.Extremum) -> Value:
    columns = zip(*(entries(frame.value(arg)) for arg in node.args), strict=True)
    return frame.shaped(node, [_extreme(column, 1 if node.name == "max" else -1) for column in columns])


def largest_or_smallest(frame: Frame, node: nodes.Counted) -> Value:
    columns = list(zip(*(entries(inner.value(node.arg)) for inner in frame.terms(node)), strict=True))
    if not columns:
        raise UnsuitableSizes
    return frame.shaped(node, [_extreme(column, 1 if type(node) is nodes.Largest else -1) for column in columns])


def density_at(frame: Frame, node: nodes.Density) -> Value:
    """A formula for a density speaks of its support, unless it has cases or is integrated."""
    domain, inside, formula = density_parts(node)
    if not frame.satisfies(domain):
        raise Unmet
    if frame.satisfies(inside):
        return frame.value(formula)
    if frame.point.sees_outside_supports:
        return ZERO
    raise Unmet
