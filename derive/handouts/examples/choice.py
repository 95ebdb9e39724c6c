"""Chooses the numbers of one copy: the neatest of many draws that meet every demand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random

from flint import fmpq

from derive.errors import DeriveError
from derive.handouts.examples.arrays import Array
from derive.handouts.examples.data import Datum
from derive.handouts.examples.demands import Demand
from derive.handouts.examples.exact_values import Numbers
from derive.handouts.examples.example import Example
from derive.handouts.examples.rivals import is_bettered
from derive.handouts.examples.small_numbers import drawn, mended

Suits = Callable[[Example, Numbers], bool]
_DRAWS = 400  # for one choice of sizes
_CHANGES, _ALL_CHANGES = 25, 1_200  # to one draw, and to them all
_NEAT = 1.0  # a score that no further search is worth beating
_RIVALRIES = 40  # sets of numbers whose optimum is put to the test


def chosen(example: Example, seed: str, suits: Suits | None = None) -> Numbers:
    """Plain draws come first, as they are the neatest. What is only customary, or `suits` a plot, is given up last."""
    firm = tuple(demand for demand in example.demands if demand.source != "custom")
    customs = tuple(d for d in example.demands if d in firm or not all(datum.is_fixed for datum in d.data))
    search = _Search(example, seed)
    for demands, wish in dict.fromkeys([(customs, None if example.is_fixed else suits), (firm, None)]):
        for sizes, is_plain in product(example.sizings, (True, False)):
            if numbers := search.neatest(search.fitting(sizes, demands, is_plain), wish, is_wary=not is_plain):
                return numbers
    raise search.fault()


class _Search:
    def __init__(self, example: Example, seed: str) -> None:
        self.example = example
        self.random, self.aside = Random(seed), Random(f"{seed} aside")  # the second for all but the plain draws
        self.obstacles: dict[Demand | None, str] = {}  # with the cause of the last failure; None is the optimum's test

    def neatest(self, candidates: Iterator[tuple[int, Numbers]], suits: Suits | None, is_wary: bool) -> Numbers | None:
        """Unless it `is_wary`, it tests the optimum of the winner alone."""
        best: tuple[float, Numbers] | None = None
        bettered = 0
        for draws, numbers in candidates:
            score = _ugliness([numbers.value(target) for target in self.example.targets])
            if (not best or score < best[0]) and (not suits or suits(self.example, numbers)):
                if not is_wary or self._is_optimum(numbers):
                    best = score, numbers
                else:
                    bettered += 1
            if (best and (best[0] <= _NEAT + draws / 25 or self.example.is_fixed)) or bettered > _RIVALRIES:
                break
        return best[1] if best and (is_wary or self._is_optimum(best[1])) else None

    def _is_optimum(self, numbers: Numbers) -> bool:
        if self.example.sense and self.example.values and is_bettered(self.example, numbers):
            self.obstacles[None] = ""
            return False
        return True

    def fitting(
        self, sizes: dict[str, int], demands: Sequence[Demand], is_plain: bool
    ) -> Iterator[tuple[int, Numbers]]:
        """Numbers that meet the demands, each with the count of draws before it. Plain ones are as drawn."""
        example, changes = self.example, 0
        for draws in range(1 if all(datum.is_fixed for datum in example.data) else _DRAWS):
            data = {datum.key: self._drawn(datum, sizes, is_plain) for datum in example.data}
            numbers = Numbers(sizes, data, example.definitions)
            for _ in range(_CHANGES):
                demand, failure = next(((d, f) for d in demands if (f := d.failure(numbers))), (None, None))
                if not demand or not failure:
                    yield draws, numbers
                    break
                self.obstacles[demand] = failure[1]
                free = [datum for datum in demand.data if not datum.is_fixed]
                if not free or (changes := changes + 1) > _ALL_CHANGES:
                    return
                if is_plain and any(datum in example.shown for datum in free):
                    break
                numbers = mended(demand.statement, failure[0], free, numbers, self.aside)

    def _drawn(self, datum: Datum, sizes: dict[str, int], is_plain: bool) -> list[Array]:
        is_square = datum.written.shape[0] == datum.written.shape[1] != 1
        usual = "positive definite" if self.example.needs_definite and is_square else None
        if is_plain:
            return drawn(datum, sizes, self.random if datum in self.example.shown else self.aside, usual)
        styles = [usual, usual, "signed", "negative", "negative definite"] if None in self.obstacles else [usual]
        return drawn(datum, sizes, self.aside, self.aside.choice(styles))

    def fault(self) -> DeriveError:
        """A demand that the teacher's numbers break, or else the last that was reached."""
        order = [*self.example.demands, None]
        firm = [demand for demand in self.obstacles if not demand or demand.source != "custom"]
        settled = [demand for demand in firm if demand and all(datum.is_fixed for datum in demand.data)]
        demand = max(settled or firm, key=order.index, default=None)
        if demand:
            error = demand.error(self.obstacles[demand])
        else:
            noun = "minimum" if self.example.sense > 0 else "maximum"
            error = DeriveError(f"at these numbers the result is no {noun}: other values do better")
        if all(datum.is_fixed for datum in (demand.data if demand else self.example.shown)):
            return error
        hint = f"For the last that were tried: {error.message}. Give some after `example`."
        return DeriveError("no small numbers were found that suit this result", hint=hint)


def _ugliness(results: list[Array]) -> float:
    """Low for small whole numbers that are not 0, not all alike and not all negative."""
    entries = [x for result in results for x in result.flat]
    if not all(type(x) is fmpq and x.height_bits() < 64 for x in entries):
        return 50
    dull = 2 * all(x < 0 for x in entries) + 6 * entries.count(0) + 2 * (len(entries) > 1 and len(set(entries)) == 1)
    return int(max(x.q for x in entries)) + dull + max(0, float(max(map(abs, entries))) - 20) / 10
