"""The sizes and styles of the points that a claim is tested at."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from random import Random

from derive.oracle.draws import Style

PLAIN, WILD = Style(), Style("wild")
RETRIES = (PLAIN, Style("positive"), Style("tiny"), WILD)  # tried in turn until a point lies in the domain
POOLS = ((0, 1), (0, 1, 2), (0, 0, 1, -1), (-1, 0, 1, 2), (1,), (1, 1, 2), (-2, -1, 0, 1, 2, 3), (1, -1))
ROWS = 48

# The sizes of the first five letters. In these rows every letter takes both parities, every pair of
# letters comes in both orders, and the first two rows suit the usual n > p > k.
_FIRST_ROWS = ((5, 3, 2, 4, 6), (6, 4, 3, 5, 2), (3, 6, 5, 2, 4), (4, 5, 6, 3, 2), (2, 3, 4, 6, 5), (6, 5, 4, 2, 3))


@cache
def _row(number: int) -> tuple[int, ...]:
    if number < len(_FIRST_ROWS):
        return _FIRST_ROWS[number]
    return tuple(Random(number).sample(range(2, 7 if number < ROWS // 2 else 13), 5))


def distinct_sizes(row: int, floor: int) -> Callable[[int], int]:
    """Late rows are larger, and every other one has a size past `floor`, the largest number in the claim."""
    sizes = _row(row)
    if row >= ROWS // 2 and row % 2:
        sizes = tuple(size + floor * (k == row // 2 % 2 or row % 8 == 7) for k, size in enumerate(sizes))
    return lambda rank: sizes[(rank + rank // 5 * (row + 1)) % 5]


def small_sizes(seed: int) -> Callable[[int], int]:
    """Few entries are cheap, and all lie in a narrow domain or on a special set more often."""
    return lambda rank: 2 + (seed >> 1 + rank % 4) % 2 * (seed % 2)
