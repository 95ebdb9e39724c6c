"""The values of integrals, series and limits."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import pairwise, product
from math import ceil

from flint import arb

from derive import limits
from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import is_whole, root
from derive.expressions.walk import subterms
from derive.oracle.evaluate import estimates, values
from derive.oracle.evaluate.breakpoints import End, Gap, Landmark, landmarks, stretches
from derive.oracle.evaluate.frames import Frame
from derive.oracle.evaluate.values import Dual, Value, plain
from derive.oracle.failures import (
    Divergent,
    Singular,
    TooWide,
    Undecidable,
    Undefined,
    Unmet,
    Unsettled,
    UnsuitableSizes,
    Unusable,
)

Place = Callable[[Value], Frame]  # the frame in which the variable has that value
_COUNTS = frozenset("ijkmnKMN")  # letters that go to infinity through whole numbers


def end_at(frame: Frame, limit: Node) -> End:
    return None if build.is_infinite(limit) else frame.value(limit)


def integrate(
    frame: Frame,
    f: estimates.Function,
    start: End,
    end: End,
    gaps: Iterable[tuple[Gap, bool]],
    phases: Sequence[estimates.Function] = (),
) -> Value:
    """From `start` up to `end`. The phases are those of the sines and cosines in f."""

    def over(low: End, high: End) -> Value:
        if low is not None and high is not None:
            return estimates.integral(f, low, high)
        edge, direction = (high, -1) if low is None else (low, 1)
        if phases:
            with suppress(Unsettled, TooWide, Singular):
                return estimates.wave_integral(f, edge, _period(phases, edge, direction) * direction)
        return estimates.integral(f, edge, None, direction)

    with frame.point.roaming():
        try:
            edges = stretches(gaps, start, end, frame.level)
            parts = [over(low, high) for low, high in pairwise(edges)]
        except Undefined:
            raise Unmet from None  # the integral is assumed to exist
    total = reduce(operator.add, parts)
    sides = [[edge - 0.125, edge + 0.125] for edge in edges[1:-1] if edge is not None]
    _note_tails(frame, f, total, [*([edge] for edge in (start, end) if edge is not None), *sides])
    return total


def _note_tails(frame: Frame, f: estimates.Function, total: Value, edges: Iterable[list[Value]]) -> None:
    """Notes an edge round which f is not 0, and yet is lost in the error of the total, as in P(Z < 9)."""

    def size_at(x: Value) -> arb:
        with suppress(Unusable):
            return max(abs(ball).lower() for ball in values.balls(plain(f(x))))
        return values.ZERO

    if not (frame.point.is_roaming or frame.level):
        with frame.point.roaming():
            faint = values.magnitude(total) * 2.0**-26
            frame.point.is_blind |= any(0 < max(map(size_at, places)) < faint for places in edges)


def _period(phases: Sequence[estimates.Function], edge: Value, direction: int) -> Value:
    """That of the slowest wave, if each runs steadily at a whole multiple of its rate."""
    rates = []
    for phase in phases:
        a, b, c = (phase(edge + direction * distance) for distance in (1, 2, 7))
        if values.is_matrix(a) or not values.vanishes((b - a) * 6 - (c - a)):
            raise Unsettled
        rates.append(b - a if plain(b - a) > 0 else a - b)
    lap = values.inverse(min(rates, key=lambda rate: float(plain(rate))))
    if not all(values.magnitude(rate * lap - round(float(plain(rate * lap)))) < 2.0**-64 for rate in rates):
        raise Unsettled
    return lap * arb.pi() * 2


def marks_of(frame: Frame, about: Iterable[Node], variable: Node) -> list[Landmark]:
    """Those of some nodes, and of the definitions that they use, which move with the variable."""
    moving = frame.point.affected([root(variable)])
    found = (mark for node in frame.point.with_definitions(about) for mark in landmarks(node))
    return [mark for mark in dict.fromkeys(found) if not moving.isdisjoint(mark.zero.symbols)]


def gaps_of(marks: Iterable[Landmark], place: Place) -> list[tuple[Gap, bool]]:
    def gap(zero: Node, x: Value) -> Value:
        return place(x).value(zero)

    return [(partial(gap, mark.zero), mark.is_sharp) for mark in marks]


def integral(frame: Frame, node: nodes.Integral) -> Value:
    body, limits, place = node.arg, node.domain.args, partial(frame.having, node.index)
    start, end = (end_at(frame, limit) for limit in limits)
    if start is not None and end is not None:
        is_backwards = plain(end) < plain(start)
    elif limits[0] == limits[1]:
        raise Unmet
    else:
        is_backwards = limits[0] == build.INFINITY or limits[1] == nodes.Neg(build.INFINITY)
    gaps = gaps_of(marks_of(frame, [body], node.index), place)
    low, high = (end, start) if is_backwards else (start, end)
    waves = (part for part in subterms(body) if part.data in (("sin",), ("cos",)))
    angles = dict.fromkeys(wave.args[0] for wave in waves if node.index in wave.symbols)

    def along(part: Node) -> estimates.Function:
        return lambda x: place(x).value(part)

    phases = [along(angle) for angle in angles if angle.symbols <= node.symbols | {node.index}]
    found = integrate(frame, along(body), low, high, gaps, phases)
    return -found if is_backwards else found


def antiderivative(frame: Frame, node: Node) -> Value:
    """Only its slope has a meaning, so it is an arbitrary number that changes at that rate."""
    f, x = node.args
    change = frame.value(x) - plain(frame.value(x))
    if frame.level != 1 or type(change) is not Dual or not f.scalar:
        raise Undecidable(f"${node}$ has no value, but only a derivative")
    return change * plain(frame.value(f)) + 0.7071


def summed(frame: Frame, term: Callable[[int], Value], start: int, gaps: Iterable[tuple[Gap, bool]]) -> Value:
    """A series. Where its terms go by cases, it runs past the last change."""
    with frame.point.roaming():
        last = stretches([pair for pair in gaps if pair[1]], arb(start), None, 0)[-2]
        if not plain(last) - start < limits.SERIES_TERMS:
            raise Unsettled
        total = estimates.series(term, start, (edge := ceil(float(plain(last)))) - start)
    near = [arb(k) for k in range(max(start, edge - 1), edge + 2)]
    _note_tails(frame, lambda k: term(int(float(k))), total, [near] * (edge > start))
    return total


def series(frame: Frame, node: nodes.Series) -> Value:
    body = node.arg
    if node.conditions:
        body = nodes.Cases(body, nodes.System(*node.conditions), build.zero(body.shape))
    place = partial(frame.having, node.index)
    gaps = gaps_of(marks_of(frame, [body], node.index), place)
    return summed(frame, lambda k: place(arb(k)).value(body), frame.integer(node.lower), gaps)


def _approached(frame: Frame, node: nodes.Binder, target: Node, sides: Sequence[int]) -> Value:
    """The limit of the body, from each of the sides where it is defined."""
    centre, found = end_at(frame, target), []
    if centre is None:
        sides = [1 if target == build.INFINITY else -1]

    is_count = centre is None and (is_whole(node.index) or str(node.index) in _COUNTS)

    def watched(side: int, distances: Sequence[int], offset: float) -> Value:
        steps = [(arb(far) + offset) * side for far in distances]
        places = steps if centre is None else [centre + 1 / step for step in steps]
        return estimates.limit([frame.having(node.index, x).value(node.arg) for x in places])

    with frame.point.roaming():
        for side, offset in product(sides, [0, 1 if is_count else estimates.OFF_WHOLE]):  # odd places, and others
            with suppress(Undefined, *[UnsuitableSizes] * bool(offset)):  # it may have values at whole numbers only
                try:
                    found.append(watched(side, estimates.NEARER, offset))
                except TooWide:
                    found.append(watched(side, estimates.NEAR, offset))
    if not found:
        raise Unmet
    if any(values.magnitude(found[0] - other) > 2.0**-12 * (1 + values.magnitude(found[0])) for other in found[1:]):
        raise Divergent
    return found[0]


def limit(frame: Frame, node: nodes.Limit) -> Value:
    body, count = node.arg, node.index
    if (
        type(body) is nodes.Sum
        and (node.lower, body.upper) == (build.INFINITY, count)
        and count not in body.arg.symbols
    ):
        domain = nodes.Range(body.lower, build.INFINITY, *body.conditions)
        return series(frame, nodes.Series(body.arg, body.index, domain))
    side, held = node.domain.data[0], node.index.properties
    if node.lower == build.ZERO and held & {"positive", "nonnegative", "probability"}:
        side = side or 1
    elif node.lower == build.ONE and "probability" in held:
        side = side or -1
    return _approached(frame, node, node.lower, [side] if side else [1, -1])


def evaluated(frame: Frame, node: nodes.Evaluated) -> Value:
    ends = node.domain.args

    def at(end: Node, sides: Sequence[int]) -> Value:
        if not build.is_infinite(end):
            with suppress(Singular):
                return frame.having(node.index, frame.value(end)).value(node.arg)
        return _approached(frame, node, end, sides)

    return at(ends[1], [-1]) - at(ends[0], [1]) if ends[1:] else at(ends[0], [1, -1])
