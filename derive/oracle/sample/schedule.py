"""The sizes and styles of the points that a claim is tested at."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from random import Random
from typing import NamedTuple

from derive.expressions.nodes import Symbol
from derive.oracle.sample.draws import Style
from derive.oracle.sample.plans import Stage

_WILD = Style("wild")
_RETRIES = (Style(), Style("positive"), Style("tiny"), _WILD)  # tried in turn until a point lies in the domain
_VAST = tuple(sign * 2.0**k for k in (10, -10, 80, -80) for sign in (1, -1))
_POOLS = ((0, 1), (0, 1, 2), (0, 0, 1, -1), (-1, 0, 1, 2), (1,), (1, 1, 2), (-2, -1, 0, 1, 2, 3), (1, -1))

# The sizes of the first five letters. In these rows every letter takes both parities, every pair of
# letters comes in both orders, and the first two rows suit the usual n > p > k.
_FIRST_ROWS = ((5, 3, 2, 4, 6), (6, 4, 3, 5, 2), (3, 6, 5, 2, 4), (4, 5, 6, 3, 2), (2, 3, 4, 6, 5), (6, 5, 4, 2, 3))
ROWS = 48
ROWS_FOR_EVERY_PLAN = (0, 2)


class Site(NamedTuple):
    """All that fixes a point."""

    seed: int
    style: Style
    plan: int = 0  # which way of meeting the premises
    row: int | None = None  # of the schedule of sizes; without one they are 2 or 3
    sizes: tuple[int, ...] = ()  # or these, letter by letter
    further: Stage | None = None  # an equation to solve after the premises

    def sizes_by_rank(self, largest_number: Callable[[], int]) -> Callable[[int], int]:
        seed, row, sizes = self.seed, self.row, self.sizes
        if sizes:
            return lambda rank: sizes[rank % len(sizes)]
        if row is None:  # few entries are cheap, and all lie in a narrow domain or on a special set more often
            return lambda rank: 2 + (seed >> 1 + rank % 4) % 2 * (seed % 2)
        sizes = _row(row)
        if row >= ROWS // 2 and row % 2 and (least := largest_number()) > 4:  # X^T X needs n >= 10 if X is n x 10
            raised = range(5) if row % 8 == 7 else (row // 2 % 2,)
            sizes = tuple(size + max(least, 12) * (k in raised) for k, size in enumerate(sizes))
        return lambda rank: sizes[(rank + rank // 5 * (row + 1)) % 5]


@cache
def _row(number: int) -> tuple[int, ...]:
    if number < len(_FIRST_ROWS):
        return _FIRST_ROWS[number]
    return tuple(Random(number).sample(range(2, 7 if number < ROWS // 2 else 13), 5))


@cache
def in_row(row: int, plan: int) -> tuple[Site, ...]:
    return tuple(Site(row * len(_RETRIES) + k, style, plan, row) for k, style in enumerate(_RETRIES))


def odd_sizes(plans: int, largest_number: int) -> Iterator[Site]:
    """Sizes that the rows lack: the least, which are also equal, and those past a number that the claim names."""
    yield Site(500, _RETRIES[0], sizes=(2,))
    yield Site(501, _RETRIES[0], 1 % plans, sizes=(3, 2, 2))
    if largest_number > 4:
        yield Site(502, _RETRIES[0], sizes=(largest_number + 2, largest_number + 1))


def smooth(plans: int, smooth_plans: int) -> Iterator[Site]:
    """Sites for the plans that need Newton's method, which is slow at larger sizes."""
    for plan in range(plans, plans + smooth_plans):
        yield from (Site(600 + k, _RETRIES[0], plan, sizes=(2 + k // 4,)) for k in range(6))


def wild(count: int, plans: int) -> Iterator[Site]:
    """Sites of every scale and sign, for claims that may hold on only a part of their domain."""
    for k in range(count):
        yield Site(1000 + k, _WILD if k < 32 else Style("vast", (_VAST[k % 8],)), k // 2 % plans)


def crossings(stages: Iterable[Stage], seed: int = 800) -> Iterator[Site]:
    """Sites on the far side of a change of sign, however narrow that stretch is."""
    for k, stage in enumerate(stages):
        yield from (Site(seed + 2 * k + turn, _RETRIES[0], further=stage) for turn in range(2))


def pinned(symbols: Iterable[Symbol], plans: int) -> Iterator[Site]:
    """Sites where one symbol of a premise is zero, one or of rank one, and the others are not special."""
    for symbol in symbols:
        for kind in ("zero", "one", "rank one")[: 2 if 1 in symbol.shape else 3]:
            style = Style("small", (-3, -2, 2, 3, 5), pinned=(symbol.name, kind))
            yield from (Site(700 + plan, style, plan, sizes=(3, 4)) for plan in range(min(plans, 3)))


def collinear(plans: int) -> Iterator[Site]:
    """Sites where vectors are multiples of one another, as they are where bounds on lengths are tight."""
    return (Site(2600 + k, Style("small", _POOLS[(1, 3, 6)[k % 3]], level=True), k % plans) for k in range(48))


def coincidences(constants: Iterable[float]) -> Iterator[Site]:
    """Sites where whole numbers equal a number of the claim, or are small multiples of one another."""
    named = [(c,) for c in constants if c > 2 and c.is_integer()][:4]
    pools = [*named, (1,), *[(1, 2)] * 6, *[(1, 2, 3)] * 6]
    return (Site(2500 + k, Style("small", pool)) for k, pool in enumerate(pools))


def special(count: int, plans: int, constants: Iterable[float]) -> Iterator[Site]:
    """Sites in small integers, where values are often zero, equal, singular or nilpotent."""
    pools = [*_POOLS, (0, 1, *(sign * c for c in constants for sign in (1, -1)))]
    for k in range(count):
        yield Site(2000 + k, Style("small", pools[k % len(pools)]), k // 2 % plans)
    yield Site(2999, Style("small", (0,)))
    for k in range(min(count // 6, 10)):
        yield Site(3000 + k, Style("small", (1, 2, -1), nilpotent=True), k % min(plans, 2), sizes=(2 + k // 2,))
