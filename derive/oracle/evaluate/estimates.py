"""Integrals, series and limits of functions on balls. Their radii are careful estimates, and no proofs."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce
from itertools import count, pairwise
from math import comb

from flint import arb, ctx

from derive import limits
from derive.oracle.evaluate import values
from derive.oracle.evaluate.values import ONE, ZERO, Value, entries, inverse, plain
from derive.oracle.failures import (
    Divergent,
    Singular,
    TooWide,
    Unsettled,
    Unusable,
)

Function = Callable[[Value], Value]
_AGREED = 2.0**-22  # two estimates that are this close have an error of about its square
_NEGLIGIBLE = 2.0**-48
_OFFSET = 0.0371  # of the grid, which then meets no special number
_FARTHEST = 160  # the logarithm of the least distance from an end, and of the greatest
_LEVIN_ORDERS = (24, 32)
_GAUSS_POINTS = 16  # in one period of a wave


# Integrals


@cache
def _abscissa(t: float, is_finite: bool, precision: int) -> tuple[Value, Value, Value]:
    """A point of (0, 1) or of the half line, the slope of that map in u = c sinh t, and du/dt."""
    scale = arb.pi() / (1 if is_finite else 2)
    u = scale * arb(t).sinh()
    if abs(u) > _FARTHEST:
        raise Unsettled
    grown = u.exp()
    place = (grown / (1 + grown) if is_finite else grown).mid()
    return place, place * (1 - place) if is_finite else place, scale * arb(t).cosh()


def integral(f: Function, start: Value, end: Value | None, direction: int = 1) -> Value:
    """By the double exponential rule, of an f that is smooth inside. With no end, over the half line that way."""
    length = arb(direction) if end is None else end - start

    def term(t: float) -> tuple[Value, Value]:
        place, slope, speed = _abscissa(t + _OFFSET, end is not None, ctx.prec)
        return f(start + length * place) * slope, speed

    value, speed = term(0)
    terms = [value * speed]
    first, last = (_reach(term, terms, sign) for sign in (-1, 1))
    total, mass = reduce(operator.add, terms), reduce(operator.add, [values.mapped(abs, each) for each in terms])
    for level in range(1, limits.QUADRATURE_LEVELS):
        step, earlier = 2.0 ** -(level + 1), total * 2
        for k in range(round(first / step) + 1, round(last / step), 2):
            value = operator.mul(*term(k * step))
            total, mass = total + value, mass + values.mapped(abs, value)
        changes = zip(values.balls(total - earlier + mass * 0), values.balls(mass), strict=True)
        if level > 1 and all(abs(change.mid()) <= size.mid() * _AGREED + change.rad() for change, size in changes):
            return values.widened(total, mass * _AGREED**1.5) * step * (ONE if end is None else length)
    raise Unsettled


def _reach(term: Callable[[float], tuple[Value, Value]], terms: list[Value], sign: int) -> float:
    """Adds the terms on one side until they no longer count, and tells how far that is."""
    largest, seen = max(map(values.magnitude, terms)), []
    for k in count(1):
        try:
            value, speed = term(sign * k / 2)
        except (TooWide, Singular):
            break
        if not (size := values.magnitude(value * speed)).is_finite():
            break
        seen.append(value)
        terms.append(value * speed)
        largest = max(largest, size)
        if k > 2 and size <= largest * _NEGLIGIBLE and (largest > 0 or k > 6):
            return sign * k / 2
    raise Divergent if _never_falls(seen[-4:]) else Unsettled


def _never_falls(terms: Sequence[Value]) -> bool:
    """Whether some entry keeps its sign and does not shrink."""
    for column in zip(*(entries(plain(term)) for term in terms), strict=True) if len(terms) > 2 else ():
        if all(a * b > 0 and abs(b) > abs(a) * (1 - 2.0**-12) for a, b in pairwise(column)):
            return True
    return False


@cache
def _gauss_rule(precision: int) -> list[tuple[Value, Value]]:
    """Its places in (0, 1), and their weights."""
    roots = (arb.legendre_p_root(_GAUSS_POINTS, k, weight=True) for k in range(_GAUSS_POINTS))
    return [(((root + 1) / 2).mid(), (weight / 2).mid()) for root, weight in roots]


def wave_integral(f: Function, start: Value, period: Value) -> Value:
    """Over the half line that the period points along, of a wave that dies away like a power.

    Each period is a term of a series. Its places have the same phases in all, so the terms are as regular as
    Levin's transform needs.
    """

    def heights(k: int) -> list[Value]:
        return [f(start + period * (place + k)) * weight for place, weight in _gauss_rule(ctx.prec)]

    def term(k: int) -> Value:
        return reduce(operator.add, heights(k))

    far, farther = (max(values.magnitude(plain(height)) for height in heights(2**k)) for k in (24, 48))
    if not far * 2.0**-200 < farther < far / 8:  # whole periods may cancel though the wave never dies
        raise Unsettled
    first, second = (integral(lambda t: f(start + period * t), arb(k), arb(k + 1)) for k in (0, 1))
    slack = values.mapped(abs, reduce(operator.add, [values.mapped(abs, height) for height in heights(1)])) * 2.0**-32
    if not values.magnitude(second - term(1)) < values.magnitude(slack) * 4:
        raise Unsettled
    if not _may_converge(term, 1):
        raise Unsettled
    rest = _by_levin([term(k) for k in range(1, _LEVIN_ORDERS[1] + 10)], 8, term(2**20 + 1))
    return values.widened(first + rest, slack * 8) * (period if plain(period) > 0 else -period)


# Series


def series(term: Callable[[int], Value], start: int, least: int) -> Value:
    """The sum of at least so many terms: until they no longer count, or by Levin's transform where they fall slowly."""
    terms: list[Value] = []
    total = mass = largest = ZERO
    small = 0
    for k in range(max(limits.SERIES_TERMS, 2 * least)):
        terms.append(value := term(start + k))
        total, mass = (total + value, mass + values.mapped(abs, value)) if k else (value, values.mapped(abs, value))
        size = values.magnitude(value)
        largest, small = max(largest, size), (small + 1) * (k > least and size <= largest * _NEGLIGIBLE)
        if small > (3 if size > 0 else 24):
            return values.widened(total, mass * 2.0**-38)
        if k == least + _LEVIN_ORDERS[1] + 8 and not small and _may_converge(term, start):
            with suppress(Unusable):
                return _by_levin(terms, least + 8, term(start + 2**20))
    raise Unsettled


def _may_converge(term: Callable[[int], Value], start: int) -> bool:
    """Whether the far terms fall as they must. Raises `Divergent` where they plainly do not."""
    places = [start + 2**k for k in (20, 26, 32)]
    try:
        far, following = [term(k) for k in places], term(places[-1] + 1)
    except Unusable:
        return False
    keeps_sign = not values.is_matrix(following) and plain(following) * plain(far[-1]) > 0
    if _never_falls([value * (k if keeps_sign else 1) for value, k in zip(far, places, strict=True)]):
        raise Divergent
    return bool(values.magnitude(far[-1]) * (2**13 if keeps_sign else 2) <= values.magnitude(far[0]))


def _by_levin(terms: Sequence[Value], first: int, far: Value) -> Value:
    """Where the terms pass through zero it settles on the sum so far, so every second one must keep its sign.

    The far term is one at an even place.
    """
    if values.is_matrix(terms[0]):
        raise Unsettled
    if not all(plain(term) * plain(far) > 0 for term in terms[first + first % 2 :: 2]):
        raise Unsettled
    estimates = []
    for order in _LEVIN_ORDERS:
        top, bottom, total = ZERO, ZERO, sum(terms[:first], ZERO)
        for j, term in enumerate(terms[first : first + order + 1]):
            total += term
            weight = inverse(term) * ((-1) ** j * comb(order, j) * (first + j + 1) ** (order - 2))
            top, bottom = top + total * weight, bottom + weight
        estimates.append(top * inverse(bottom))
    if not values.magnitude(estimates[0] - estimates[1]) < values.magnitude(estimates[1]) * 2.0**-40:
        raise Unsettled
    return values.widened(estimates[1], values.mapped(abs, estimates[1]) * 2.0**-36)


# Limits

NEARER = (2**24 + 1, 3 * 2**35, 5 * 2**46 + 3)  # the reciprocals of the distances at which a limit is watched
NEAR = (19, 31, 47)  # the same, for what changes so fast that it cannot be worked out there
OFF_WHOLE = 0.6180339887498949  # added to those, it leaves no simple fraction


def limit(found: Sequence[Value]) -> Value:
    """From the values at those three places."""
    first, second, third = found
    before, after = values.magnitude(second - first), values.magnitude(third - second)
    if not after.is_finite():
        raise Unsettled
    if after < 2.0**-16 * max(ONE, values.magnitude(third)) and (after * 8 <= before or after < 2.0**-64):
        return values.widened(third, values.mapped(lambda _: after / 4 + 2.0**-80, third))
    rises = [second - first, (second - first + third - second) * 0.5, third - second]
    raise Divergent if _never_falls([rise * 1.25**k for k, rise in enumerate(rises)]) and after > 1 else Unsettled
