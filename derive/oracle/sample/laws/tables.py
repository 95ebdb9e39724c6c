"""An unnamed law is a random table over a few values of each variable, smooth in its parameters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod

from flint import arb

from derive import limits
from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.oracle.evaluate import values
from derive.oracle.evaluate.frames import Key
from derive.oracle.evaluate.values import ONE, ZERO, Value, entries, inverse
from derive.oracle.failures import (
    Undecidable,
    Unmet,
    UnsuitableSizes,
)
from derive.oracle.sample import draws
from derive.oracle.sample.laws.host import Host, Name, name_of

Cell = tuple[int, ...]  # which of its values each variable has


class Variables:
    """Those of all the tables, in one order. Any that is met later is put last, so no table changes."""

    def __init__(self, point: Host) -> None:
        self.point, self.keys = point, list[Key]()
        self.places: dict[Name, int] = {}
        self.values: list[list[Value]] = []

    def place(self, key: Key, size: int = 2) -> int:
        if (name := name_of(key)) not in self.places:
            found = self.drawn(key, size)
            if prod(map(len, self.values)) * len(found) > limits.TABLE_CELLS:
                raise UnsuitableSizes
            self.places[name] = len(self.keys)
            self.keys.append(key)
            self.values.append(found)
        return self.places[name]

    def drawn(self, key: Key, size: int) -> list[Value]:
        """Distinct values, among them those that the formulas name."""
        point, symbol = self.point, key[0]
        held, wanted = point.premises.properties(symbol), point.requirements
        if symbol.scalar and "binary" in held:
            return [ZERO, ONE]
        if span := wanted.spans.get(symbol.name):
            last = point.root.integer(span.args[1]) if span.args[1] != build.INFINITY else size
            return [
                arb(k) for k in range(point.root.integer(span.args[0]) * (span.args[1] != build.INFINITY), last + 1)
            ]
        found = [point.root.value(value) for name, value in wanted.outcomes if name == symbol.name]
        if symbol in point.premises.stated:
            size = prod(point.extent(symbol.shape)) + 2
        chances = {s.args[0]: s.args[1] for s in point.premises.fitted if type(s) is nodes.Equation}
        stated = [
            chances.get(nodes.Probability(nodes.Equation(symbol, value)))
            for name, value in wanted.outcomes
            if name == symbol.name
        ]
        if values.vanishes(sum([point.root.value(chance) for chance in filter(None, stated)], -ONE)):
            return found  # they leave no chance for another
        size = len(found) if self._are_all(symbol) else max(size, len(found) + 1)
        for outcome in range(4 * size):
            with suppress(Unmet):
                value = point.drawn(key, outcome)
                if len(found) < size and not any(values.vanishes(value - other) for other in found):
                    found.append(value)
        if not found:
            raise Unmet
        return found

    def _are_all(self, symbol: Node) -> bool:
        """Whether the stated probabilities of its values leave nothing for any other."""
        stated = (s for s in self.point.premises.fitted if type(s.args[0]) is nodes.Probability)
        own = [s for s in stated if type(event := s.args[0].args[0]) is nodes.Equation and event.lhs == symbol]
        return bool(own) and values.vanishes(sum((self.point.root.value(s.args[1]) for s in own), -ONE))

    def digit(self, place: int, value: Value) -> int | None:
        options = self.values[place]
        return next((k for k, option in enumerate(options) if option is value or values.vanishes(option - value)), None)


class Table:
    """One joint law. `weights` are those of its first variables, and the later ones depend on all before them."""

    def __init__(
        self, variables: Variables, name: str, parameters: Sequence[Value], weights: dict[Cell, Value]
    ) -> None:
        self.variables, self.name, self.parameters = variables, name, parameters
        self.weights = self._extended = weights
        self._marginals: dict[tuple[int, ...], dict[Cell, Value]] = {}

    @classmethod
    def drawn(cls, variables: Variables, first: int, name: str, parameters: Sequence[Value]) -> Table:
        table = cls(variables, name, parameters, {})
        cells = list(product(*(range(len(options)) for options in variables.values[:first])))
        return table.with_weights(dict(zip(cells, table._generic(len(cells), "first"), strict=True)))

    def with_weights(self, weights: dict[Cell, Value]) -> Table:
        scale = inverse(sum(weights.values(), ZERO))
        return Table(self.variables, self.name, self.parameters, {cell: w * scale for cell, w in weights.items()})

    def _generic(self, size: int, *label: object) -> list[Value]:
        """Weights that are moderate, or lopsided, or small whole numbers of which some may be 0."""
        point = self.variables.point
        point.spend(size * (1 + 8 * len(self.parameters)))
        random, style = point.random("table", self.name, len(self.parameters), label), point.style
        if style.name == "small":
            may_vanish = len(point.requirements.measures) < 2 and point.seed % 3 == 0 and not point.premises.fitted
            may_vanish = may_vanish and "ratios" not in point.requirements.traits
            found = [arb(k) for k in random.choices((0, 0, 1, 1) if may_vanish else (1, 1, 2, 3), k=size)]
        else:
            found = [arb((0.15 + random.random()) ** (9 if style.name == "wild" else 2)) for _ in range(size)]
        if not self.parameters:
            return found
        return [w * values.call("exp", draws.smooth(random, list(self.parameters), 0, draws.Style())) for w in found]

    def marginal(self, places: tuple[int, ...]) -> dict[Cell, Value]:
        if places not in self._marginals:
            while (place := len(next(iter(self._extended)))) <= max(places, default=-1):
                self._extended = dict(self._with_next(len(self.variables.values[place])))
            self.variables.point.spend(len(self._extended) // 4)
            totals: dict[Cell, Value] = defaultdict(arb)
            for cell, weight in self._extended.items():
                totals[tuple([cell[place] for place in places])] += weight
            self._marginals[places] = totals
        return self._marginals[places]

    def _with_next(self, size: int) -> Iterator[tuple[Cell, Value]]:
        for cell, weight in self._extended.items():
            shares = self._generic(size, cell)
            scale = weight * inverse(sum(shares, ZERO))
            yield from (((*cell, k), share * scale) for k, share in enumerate(shares))

    def chance(self, digits: dict[int, int]) -> Value:
        places = tuple(sorted(digits))
        return self.marginal(places)[tuple([digits[place] for place in places])]

    def chance_nearby(self, digits: dict[int, int], moves: dict[int, Value]) -> Value:
        """Where some values have moved by infinitesimals. As a density would, each cell changes smoothly with them."""
        point, total = self.variables.point, ZERO
        if point.premises.fitted or max(digits) >= len(next(iter(self.weights))):
            raise Undecidable("a derivative in a law's own variable cannot be tested under such premises")
        for cell, weight in self.weights.items():
            if all(cell[place] == digit for place, digit in digits.items()):
                for place, move in moves.items():
                    point.spend(10)
                    rate = point.random("slope", self.name, cell, place).uniform
                    change = sum([scalar * rate(-1, 1) for scalar in entries(move)], ZERO)
                    tilt = sum([values.call("sin", p) * rate(-1, 1) for p in self.parameters], change * rate(-1, 1) + 1)
                    weight = weight * values.call("exp", change * tilt)
                total += weight
        return total
