"""Where an integrand jumps, bends, blows up or peaks, so that each stretch between is smooth."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import combinations, pairwise, product
from random import Random
from typing import NamedTuple

from flint import arb

from derive import limits
from derive.expressions import build, nodes
from derive.expressions.node import Node, memoised
from derive.latex.distributions import density, support
from derive.oracle.evaluate import values
from derive.oracle.evaluate.numeric_roots import GRID, roots_on_grid
from derive.oracle.evaluate.values import ZERO, Value, inverse, plain
from derive.oracle.failures import (
    Unsettled,
    UnsuitableSizes,
    Unusable,
)

End = Value | None  # None at infinity
Gap = Callable[[Value], Value]


class Landmark(NamedTuple):
    zero: Node  # the place is where this changes sign
    is_sharp: bool  # or else it only helps, and is sought only where that is quick


@memoised
def landmarks(node: Node) -> tuple[Landmark, ...]:
    """The innermost first."""
    found = [mark for arg in node.args for mark in landmarks(arg)]
    match node:
        case nodes.Comparison() | nodes.Equation():
            found.append(Landmark(build.subtract(*node.args), True))
        case nodes.Call(name="abs" | "sign" | "relu") | nodes.Norm():
            found.append(Landmark(node.args[0], True))
        case nodes.Extremum():
            found += [Landmark(build.subtract(*pair), True) for pair in combinations(node.args, 2)]
        case nodes.Density():
            x, distribution = node.args
            found += [
                Landmark(build.subtract(x, end), True)
                for end in support(distribution)
                if x.scalar and not build.is_infinite(end)
            ]
            found += landmarks(density(distribution, x))
        case nodes.Pow() | nodes.Inverse() | nodes.Call(name="log" | "sqrt"):
            found.append(Landmark(node.args[0], node.data == ("sqrt",)))
        case nodes.Div():
            found += [Landmark(factor, False) for factor in build.factors(node.args[1])]
    return tuple(dict.fromkeys(mark for mark in found if mark.zero.scalar and mark.zero.symbols))


def stretches(gaps: Iterable[tuple[Gap, bool]], start: End, end: End, order: int) -> list[End]:
    """The ends, and the zeros of the gaps between them. A zero moves with the infinitesimals, up to that order."""
    places = [start, end]
    for gap, is_sharp in sorted(gaps, key=lambda pair: not pair[1]):
        cut = [start]
        for low, high in pairwise(places):
            zeros = []
            with suppress(Unusable):
                zeros = _zeros(gap, is_sharp, low, high, order)
            if is_sharp and any(_part_ways(zero, other) for zero, other in product(zeros, (low, high))):
                raise UnsuitableSizes
            inside = (zero for zero in zeros if _is_between(low, plain(zero), high))
            cut += [*sorted(inside, key=lambda zero: float(plain(zero))), high]
        places = cut
    if len(places) > limits.BREAKPOINTS:
        raise Unsettled
    return [None, ZERO, None] if places == [None, None] else places


def _inside(low: End, high: End, share: float) -> Value:
    if low is None or high is None:
        far = arb(share / (1 - share))
        return plain(low) + far if low is not None else plain(high) - far if high is not None else far - 1 / far
    return plain(low) + plain(high - low) * share


def _zeros(gap: Gap, is_sharp: bool, low: End, high: End, order: int) -> list[Value]:
    a, b, c = (_inside(low, high, share).mid() for share in (0.173, 0.583, 0.917))
    at_a, rise = (at_a := gap(a)), gap(c) - at_a
    if values.vanishes((gap(b) - at_a) * (c - a) - rise * (b - a)):
        found = [a - at_a * (c - a) * inverse(rise)]
    elif is_sharp:
        grid = {*GRID, *(float(_inside(low, high, k / 32)) for k in (2**-12, *range(1, 32), 32 - 2**-12))}
        inner = sorted(t for t in grid if _is_between(low, arb(t), high))
        found = [_moving(gap, zero, order) for zero in roots_on_grid(lambda t: plain(gap(t)), inner, Random(0))]
    else:
        return []
    return found


def _part_ways(zero: Value, other: End) -> bool:
    """Whether two places are one, and a derivative moves them apart."""
    return other is not None and values.vanishes(zero - other) and values.magnitude(zero - other) > 2.0**-64


def _is_between(low: End, x: Value, high: End) -> bool:
    return bool((low is None or plain(low) < x) and (high is None or x < plain(high)))


def _moving(gap: Gap, zero: Value, order: int) -> Value:
    """Each of Newton's steps gets one more order of the infinitesimals right."""
    step = 2.0**-80
    for _ in range(order):
        zero = zero - gap(zero) * inverse(plain(gap(plain(zero) + step) - gap(plain(zero) - step)) / (2 * step))
    return zero
