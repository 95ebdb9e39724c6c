"""Means under a named distribution, from its density alone."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import pairwise, product
from math import inf, prod
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpz_poly

from derive import limits
from derive.expressions import nodes
from derive.expressions.distributions import STATED
from derive.expressions.node import Node, memoised
from derive.latex.distributions import density, parameter_conditions, parameters_of, support
from derive.oracle.evaluate import values
from derive.oracle.evaluate.analysis import Place, end_at, gaps_of, integrate, marks_of, summed
from derive.oracle.evaluate.breakpoints import Gap
from derive.oracle.evaluate.frames import Frame
from derive.oracle.evaluate.values import ZERO, Value, entries, inverse
from derive.oracle.failures import (
    Divergent,
    Singular,
    TooWide,
    Undecidable,
    Undefined,
    Unmet,
    Unsettled,
    UnsuitableSizes,
)

Function = Callable[[Frame], Value]
_HERMITE_SIZES = (2, 3, 5, 8, 12, 18)
_MOST_POINTS = 1_800


class Integrand(NamedTuple):
    f: Function
    degree: float  # as a polynomial in the variable, or infinity
    about: Sequence[Node] = ()  # the nodes that it is made of
    gaps: Callable[[Place], list[tuple[Gap, bool]]] | None = None  # where it is not smooth, if `about` does not show


class Densities:
    """Keeps the rules that it has made for polynomials."""

    def __init__(self) -> None:
        self._rules: dict[object, list[tuple[Value, Value]]] = {}

    def mean(
        self, frame: Frame, distribution: nodes.Distribution, x: Node, place: Place, integrand: Integrand
    ) -> Value:
        """`place` gives the frame in which x has a value."""
        if not all(map(frame.satisfies, _conditions(distribution))):
            raise Unmet
        family, is_polynomial = distribution.family, integrand.degree <= limits.DERIVATIVE_ORDER
        if distribution.name == "multivariate normal" or (distribution.name == "normal" and is_polynomial):
            if not is_polynomial and any(mark.is_sharp for mark in marks_of(frame, integrand.about, x)):
                raise Undecidable("a mean that goes by cases in a normal vector cannot be evaluated")
            return _normal_mean(frame, distribution, place, integrand)
        if distribution.name == STATED and not values.vanishes(self._rule(frame, distribution, 0)[0][1] - 1):
            raise Unmet  # the formula is no density at these values
        if distribution.name == "Dirichlet":
            return self._by_sticks(frame, entries(frame.value(distribution.args[0])), [], place, integrand)
        if is_polynomial and not family.is_vector and not (family.is_discrete and family.support[1] != r"\infty"):
            rule = self._rule(frame, distribution, int(integrand.degree))
            return reduce(operator.add, [integrand.f(place(value)) * weight for value, weight in rule])
        return over_support(frame, distribution, x, place, integrand, density(distribution, x))

    def _rule(self, frame: Frame, distribution: nodes.Distribution, degree: int) -> list[tuple[Value, Value]]:
        """Weights at 0, 1, ..., degree that have the density's own moments."""
        parameters = [frame.value(part) for part in parameters_of(distribution)]
        is_plain = all(type(value) is arb for value in parameters)
        name = (
            (
                distribution if distribution.name == STATED else distribution.name,
                *(value.mid().man_exp() for value in parameters),
            )
            if is_plain
            else None
        )
        if not is_plain or len(self._rules.get(name, ())) <= degree:
            x, size = nodes.Symbol(r"\square"), degree + 1

            def powers(inner: Frame) -> Value:
                return values.matrix(size, 1, [values.whole_power(inner.value(x), k) for k in range(size)])

            place, formula = partial(frame.having, x), density(distribution, x)
            moments = over_support(frame, distribution, x, place, Integrand(powers, inf), formula)
            weights = arb_mat([[j**k for j in range(size)] for k in range(size)]).inv() * moments
            self._rules[name] = list(zip(map(arb, range(size)), entries(weights), strict=True))
        return self._rules[name]

    def _by_sticks(
        self, frame: Frame, shapes: list[Value], parts: list[Value], place: Place, integrand: Integrand
    ) -> Value:
        """Each entry of a Dirichlet vector takes a beta share of what the earlier ones leave."""
        rest = 1 - sum(parts, ZERO)
        if len(shapes) == 1:
            return integrand.f(place(values.matrix(len(parts) + 1, 1, [*parts, rest])))
        if len(shapes) > 2 and integrand.degree == inf:
            raise UnsuitableSizes
        x, a, b = (nodes.Symbol(rf"\square_{k}") for k in range(3))
        inner = frame.binding({a: shapes[0], b: sum(shapes[1:], ZERO)})

        def later(at: Frame) -> Value:
            return self._by_sticks(frame, shapes[1:], [*parts, at.value(x) * rest], place, integrand)

        share = nodes.Distribution("beta", a, b)
        return self.mean(inner, share, x, partial(inner.having, x), Integrand(later, integrand.degree))


_conditions = memoised(parameter_conditions)


def over_support(
    frame: Frame, distribution: nodes.Distribution, x: Node, place: Place, integrand: Integrand, weight: Node
) -> Value:
    """The sum or integral of the weight times the integrand."""
    start, end = (end_at(frame, limit) for limit in support(distribution))
    last: list[Value] = []

    def term(value: Value) -> Value:
        inner = place(value)
        try:
            share = inner.value(weight)
        except TooWide:  # a weight too small to write does not matter where the integrand is 0
            if values.magnitude(found := integrand.f(inner)) == 0:
                return found
            raise
        try:
            last[:] = [integrand.f(inner) * share]
        except Unsettled:  # far out, an inner mean need not be found
            if not last or not values.magnitude(share) < 2.0**-160:
                raise
            return last[0] * 0
        return last[0]

    def gaps() -> list[tuple[Gap, bool]]:
        own = integrand.gaps(place) if integrand.gaps else gaps_of(marks_of(frame, integrand.about, x), place)
        return gaps_of(marks_of(frame, [weight], x), place) + own

    if not distribution.family.is_discrete:
        return integrate(frame, term, start, end, gaps())
    first, final = (None if limit is None else values.whole(limit) for limit in (start, end))
    if first is not None and end is None:
        return summed(frame, lambda k: term(arb(k)), first, gaps())
    if first is None or final is None:
        raise UnsuitableSizes
    size = frame.point.extent(x.shape)[0]
    frame.point.spend((final + 1) ** max(1, size - 1))
    options = map(arb, range(first, final + 1)) if x.scalar else (arb_mat(size, 1, c) for c in counts(final, size))
    return reduce(operator.add, map(term, options))


def counts(total: int, size: int) -> Iterator[list[int]]:
    """The ways to share out a total."""
    return ([*first, total - sum(first)] for first in product(range(total + 1), repeat=size - 1) if sum(first) <= total)


@cache
def _hermite(size: int, precision: int) -> list[tuple[Value, Value]]:
    """The points and weights that are exact for a standard normal, up to degree 2 size - 1."""
    earlier, last = fmpz_poly([1]), fmpz_poly([0, 1])
    for k in range(1, size):
        earlier, last = last, last * fmpz_poly([0, 1]) - earlier * k
    points = [root.real for root, _ in last.complex_roots()]
    return [(x, arb(size).fac() / (size * earlier(x)) ** 2) for x in points]


def _normal_mean(frame: Frame, distribution: nodes.Distribution, place: Place, integrand: Integrand) -> Value:
    mean, factor = frame.value(distribution.args[0]), values.cholesky(frame.value(distribution.args[1]))
    length = values.extent(mean)[0]

    def estimate(size: int) -> Value:
        if size**length > _MOST_POINTS:
            raise UnsuitableSizes
        terms = []
        for chosen in product(_hermite(size, ctx.prec), repeat=length):
            value = mean + factor * values.like(mean, [x for x, _ in chosen])
            terms.append(integrand.f(place(value)) * prod(weight for _, weight in chosen))
        return reduce(operator.add, terms)

    if integrand.degree < inf:
        return estimate(int(integrand.degree) // 2 + 1)
    with frame.point.roaming():
        for earlier, later in pairwise(map(estimate, _HERMITE_SIZES)):
            if (change := values.magnitude(later - earlier)) < 2.0**-24 * (values.magnitude(later) + 2.0**-60):
                return values.widened(later, values.mapped(lambda _: change, later))
    raise UnsuitableSizes


def gaussian_integral(f: Callable[[Value], Value], length: int) -> Value | None:
    """Over all vectors, if the logarithm of f proves to be a quadratic. Its coefficients come from a few values."""

    def height(*steps: tuple[int, float]) -> Value:
        place = arb_mat(length, 1, [sum(by for axis, by in steps if axis == k) for k in range(length)])
        return values.call("log", f(place))

    try:
        centre, axes = height(), [height((k, 1)) for k in range(length)]
        pairs = [axes[j] + axes[k] - centre - height((j, 1), (k, 1)) for j in range(length) for k in range(length)]
        precision = values.matrix(length, length, pairs)
        slope = values.matrix(length, 1, [axes[k] - centre + pairs[k * (length + 1)] * 0.5 for k in range(length)])
        probe = arb_mat(length, 1, [-1.375 + 0.5 * k for k in range(length)])
        expected = centre + values.entry(values.transpose(probe) * (slope - precision * probe * 0.5))
        if not values.vanishes(expected - values.call("log", f(probe))):
            return None
    except (Undefined, Singular):
        return None
    try:
        volume = (2 * arb.pi()).sqrt() ** length * inverse(values.determinant(values.cholesky(precision)))
    except Unmet:
        raise Divergent from None
    return (
        values.call("exp", centre + values.entry(values.transpose(slope) * inverse(precision) * slope) * 0.5) * volume
    )
