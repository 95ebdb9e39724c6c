"""Whether a statement holds at one point."""

from __future__ import annotations

from copy import copy

from flint import arb

from derive import limits
from derive.expressions import nodes
from derive.expressions.build import is_zero
from derive.expressions.node import Node
from derive.expressions.nodes import Comparison, Distributed, Either, Equation, HasProperty, Proportion, System
from derive.latex.distributions import support
from derive.oracle.evaluate import values
from derive.oracle.evaluate.derivatives import has_gradient
from derive.oracle.evaluate.values import Value
from derive.oracle.failures import (
    Divergent,
    Imprecise,
    Mismatch,
    OneSided,
    Singular,
    Undecidable,
    Undefined,
    Unmet,
    Unsettled,
    Unusable,
)
from derive.oracle.sample.comparisons import fails
from derive.oracle.sample.plans import degree
from derive.oracle.sample.points import Point

AGREEMENT = 96  # bits to which equal values agree, beyond the smallest term that could hide in them


def confirm(claim: Node, lenient: bool, point: Point) -> None:
    """Returns if the claim holds, and raises `Mismatch` if it certainly does not."""
    if type(claim) is Equation:
        agree(point, *_sides(point, claim, lenient))
    elif type(claim) is System:
        for part in claim.args:
            confirm(part, lenient, point)
    elif type(claim) is Proportion:
        agree(point, *_cross_multiplied(point, claim))
    elif type(claim) is Distributed and not claim.variable.scalar:
        confirm(by_moments(point, claim), lenient, point)
    elif type(claim) is Distributed:
        agree(point, *below_a_value(point, claim)[1:])
    elif type(claim) is Either:
        _confirm_any(claim, lenient, point)
    elif not isinstance(claim, Comparison | HasProperty):
        raise Undecidable(f"${claim}$ is not a statement that can be tested")
    elif fails(claim, point):
        raise Mismatch


def _confirm_any(alternatives: Node, lenient: bool, point: Point) -> None:
    failures = []
    for part in alternatives.args:
        try:
            return confirm(part, lenient, point)
        except Mismatch:
            pass
        except Unusable as failure:
            failures.append(copy(failure))
    raise failures.pop() if failures else Mismatch


def by_moments(point: Point, claim: nodes.Distributed) -> Node:
    """An affine function of normal variables is normal, so its mean and covariance say all."""
    premises, x = point.premises, claim.variable
    randoms = frozenset(s for s in premises.reach(x.symbols) if "random" in s.properties) - {*premises.definitions}
    laws = [law.distribution for s in randoms for law in premises.named.get(s, ())]
    are_normal = all(
        law.name in ("normal", "multivariate normal")
        and randoms.isdisjoint(premises.reach(law.args[-1].symbols))
        and degree(law.args[0], randoms, premises) <= 1
        for law in (*laws, claim.distribution)
    )
    if (
        claim.given
        or claim.independent
        or len(laws) != len(randoms)
        or not are_normal
        or degree(x, randoms, premises) > 1
    ):
        raise Undecidable(f"${claim}$ is tested only for a scalar, or an affine function of normal vectors")
    return System(*map(Equation, (nodes.Expectation(x), nodes.Variance(x)), claim.distribution.args))


def below_a_value(point: Point, claim: nodes.Distributed) -> list[Value]:
    """Some value, the chance that the variable is at most that, and that chance under the distribution."""
    if not claim.variable.scalar or claim.independent:
        raise Undecidable(f"${claim}$ is tested only for one scalar")
    sign = ["positive"] * is_zero(support(claim.distribution)[0])
    x, level = nodes.Symbol(r"\square_x"), nodes.Symbol(r"\square_t", properties=sign)
    frame = point.root.having(level, point.model.in_support((level, ()), claim.distribution, level.name) + 2.0**-9)
    own: Node = nodes.Probability(Comparison(r"\le", claim.variable, level))
    named = nodes.Average(nodes.Indicator(Comparison(r"\le", x, level)), nodes.Density(x, claim.distribution))
    found = [frame.value(nodes.Conditional(own, *claim.given) if claim.given else own), frame.value(named)]
    point.model.left_a_support = False
    if all(map(values.vanishes, found)):  # below their supports, any two laws agree
        raise Unmet
    return [frame.value(level), *found]


def _cross_multiplied(point: Point, proportion: Node) -> list[Value]:
    """Each side here, times the other where the variables have other values."""
    left, right, *variables = proportion.args
    there = point.root
    for symbol in variables:
        there = there.having(symbol, point.another(point.root.key(symbol)))
    here = point.root
    if values.vanishes(here.value(left)) != values.vanishes(here.value(right)):
        raise Unmet if point.style.name == "small" else Mismatch
    if all(values.vanishes(here.value(symbol) - there.value(symbol)) for symbol in variables):
        raise Unmet
    scale = values.inverse(values.magnitude(here.value(left)) * values.magnitude(there.value(right)))
    pairs = ((here.value(left), there.value(right)), (there.value(left), here.value(right)))
    return [a * values.transpose(b) * scale for a, b in pairs]


def _sides(point: Point, equation: Node, lenient: bool) -> list[Value]:
    found, failures = [], []
    by_pairing = has_gradient(equation)
    for side in equation.args:
        try:
            found.append(point.paired(side) if by_pairing else point.root.value(side))
        except (Undefined, Singular) as failure:
            failures.append((side, type(failure)))
        except Divergent:
            if equation.symbols:  # at other values, it may well converge
                raise
            failures.append((side, Undefined))
    if len(failures) == 1 and not lenient:
        side, cause = failures[0]
        raise Mismatch(side) if cause is Undefined else OneSided(side)
    if failures:
        raise failures[0][1]
    return found


def agree(point: Point, left: Value, right: Value) -> None:
    if point.is_rough:
        _agree_roughly(left, right)
        if point.is_blind:
            raise Unsettled
        return
    is_sharp, tolerance = point.spread <= limits.ORACLE_PRECISION, arb((1, -AGREEMENT - int(point.spread)))
    for gap in values.entries(left - right):
        if gap.is_finite() and not gap.contains(values.ZERO):
            raise Mismatch
        is_sharp = is_sharp and gap.is_finite() and gap.rad() < tolerance
    if not is_sharp:
        raise Imprecise
    return


def _agree_roughly(left: Value, right: Value) -> None:
    """Where radii are estimates, only a gap far beyond them is a mismatch."""
    size, is_sharp = max(values.magnitude(left), values.magnitude(right)), True
    for gap in values.entries(left - right):
        if abs(gap) > size * 2.0**-24 + gap.rad() * 64:
            raise Mismatch
        is_sharp = is_sharp and gap.contains(values.ZERO) and gap.rad() < (size + 1) * 2.0**-18
    if not is_sharp:
        raise Unsettled
