"""Work is counted in evaluations of small nodes, so that no limit rests on a clock."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from derive import limits
from derive.oracle.failures import Exhausted

_T = TypeVar("_T")


class Meter:
    """Shared by an oracle and all that are made from it."""

    def __init__(self, share: float = 1) -> None:
        """Each question has that share of the usual allowance."""
        self.spent, self._share = 0, share
        self.begin()

    def begin(self) -> None:
        """Starts the allowance of one question."""
        self._ceiling = self.spent + self._share * limits.ORACLE_WORK

    def extend(self, allowances: int) -> None:
        self._ceiling += allowances * limits.ORACLE_WORK

    def spend(self, work: int) -> None:
        """Counts work before it is done."""
        self.spent += work
        if self.spent > self._ceiling:
            raise Exhausted("testing it takes more work than the limit allows", "limit")

    def within_limit(self, attempts: Iterable[_T], share: float = 1) -> Iterator[_T]:
        """The attempts of a search, until they have used that share of one allowance between them."""
        end = self.spent + share * limits.ORACLE_WORK
        for attempt in attempts:
            if self.spent > end:
                return
            yield attempt


def cost(entries: int, precision: int) -> int:
    """About the work of a node with so many entries: a product of two 100 x 100 matrices is 10,000 small nodes."""
    return 1 + int((entries**1.5 / 100 + 0.25) * (precision / 256) ** 1.5)
