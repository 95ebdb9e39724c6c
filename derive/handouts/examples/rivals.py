"""Whether a result is the optimum at an example's numbers: no value that the problem allows may do better."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from flint import arb, fmpq

from derive.algebra.canonical import SYMMETRIC
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.handouts.examples.arrays import ZERO, Array
from derive.handouts.examples.exact_values import NoValue, Numbers
from derive.handouts.examples.example import Example
from derive.handouts.examples.truth import instances

_NEAR, _FAR = 2.0**-24, (0.5, 3, 40)  # steps, in units of the result's size
_CURVED = 12  # numbers in the unknowns, up to which the Hessian proposes directions


class Landscape:
    """The objective, as a function of the numbers in the unknowns."""

    def __init__(self, example: Example, numbers: Numbers) -> None:
        self.example, self.numbers = example, numbers
        self.best = {unknown: numbers.value(unknown) for unknown in example.values}
        self.places = [(x, place) for x, value in self.best.items() for place in _free_places(x, value)]
        self.centre = [self.best[x][place] for x, place in self.places]
        binding = [
            demand
            for demand in example.demands
            if demand.source in ("declaration", "given", "problem", "constraint") and example.varies(demand.statement)
        ]
        self.equations = [demand for demand in binding if type(demand.statement) is n.Equation]
        self.bounds = [d for d in binding if d not in self.equations and d.statement != example.objective]
        self.bounds += [demand for demand in example.region if not demand.failure(numbers)]

    def at(self, point: Sequence[Any]) -> Numbers:
        values = {unknown: value.copy() for unknown, value in self.best.items()}
        for (unknown, place), x in zip(self.places, point, strict=True):
            values[unknown][place] = x
            if getattr(unknown, "properties", set()) & SYMMETRIC:
                values[unknown][place[::-1]] = x
        return self.numbers.having({unknown: [value] for unknown, value in values.items()})

    def height(self, numbers: Numbers) -> Any:
        return numbers.value(self.example.objective)[0, 0]

    def gaps(self, numbers: Numbers) -> list[Any]:
        """How far each constraint is from being met."""
        sides = ((d.statement.args, at) for d in self.equations for at in instances(d.counts, numbers))
        return [gap for (left, right), at in sides for gap in (numbers.value(left, at) - numbers.value(right, at)).flat]

    def allows(self, numbers: Numbers) -> bool:
        return not any(demand.failure(numbers) for demand in self.bounds)


def _free_places(unknown: Any, value: Array) -> list[tuple[int, ...]]:
    held: frozenset[str] = getattr(unknown, "properties", frozenset())
    return [
        (i, j) for i, j in np.ndindex(value.shape) if i == j or not ("diagonal" in held or (i > j and held & SYMMETRIC))
    ]


def is_bettered(example: Example, numbers: Numbers) -> bool:
    """Tries points near the result and, if it is called global, far from it."""
    land = Landscape(example, numbers)
    try:
        height = land.height(numbers)
        slopes = _Slopes(land)
    except (DeriveError, NoValue, OverflowError, np.linalg.LinAlgError):  # such as an expectation, or the domain's edge
        return False
    for direction in slopes.directions():
        for step in (_NEAR, *(_FAR if example.is_global else ())):
            for way in (step, -step):
                try:
                    rival = slopes.on_constraints(way * direction)
                    if rival and land.allows(rival):
                        gain = (height - land.height(rival)) * example.sense
                        if gain > arb(abs(height)) * 1e-40 + 1e-40 * bool(land.equations):
                            return True
                except (NoValue, OverflowError):
                    continue
    return False


class _Slopes:
    """Differences of the objective and the constraints round the result. They only propose where to look."""

    def __init__(self, land: Landscape) -> None:
        self.land = land
        sizes = [abs(float(x)) for x in land.centre]
        self.units = np.array([size if size > 1e-200 else 1 for size in sizes])
        self.axes = np.eye(len(sizes))
        self.here = self._all(0 * self.units)
        self.beside = [self._all(_NEAR * axis) for axis in self.axes]
        self.jacobian = _floats([(there - self.here)[1:] / _exact(_NEAR) for there in self.beside]).T
        self.inverse = np.linalg.pinv(self.jacobian, 1e-6)

    def _moved(self, offset: Any) -> list[Any]:
        return [x + _exact(step) for x, step in zip(self.land.centre, offset * self.units, strict=True)]

    def _all(self, offset: Any) -> Array:
        numbers = self.land.at(self._moved(offset))
        return np.array([self.land.height(numbers), *self.land.gaps(numbers)], dtype=object)

    def directions(self) -> Iterator[Array]:
        """Along the constraints: the axes of the Lagrangian's curvature, or else those of the unknowns."""
        along = self.axes - self.inverse @ self.jacobian
        if len(along) > _CURVED:
            yield from along[:: len(along) // _CURVED]
            return
        scale = abs(self.here[0]) if abs(self.here[0]) > 0 else 1
        gradient = _floats([(there - self.here)[0] / scale for there in self.beside]) / _NEAR
        weights = np.array([1, *(-self.inverse.T @ gradient)])
        hessian = np.zeros_like(along)
        for i, j in combinations_with_replacement(range(len(along)), 2):
            try:
                bend = self._all(_NEAR * (self.axes[i] + self.axes[j])) - self.beside[i] - self.beside[j] + self.here
            except NoValue:
                continue
            hessian[i, j] = hessian[j, i] = weights @ _floats([bend[0] / scale, *bend[1:]])
        turned = np.linalg.eigh(np.nan_to_num(along @ hessian @ along))[1].T @ along
        yield from (direction for direction in turned if abs(direction).max() > 1e-3)

    def on_constraints(self, offset: Array) -> Numbers | None:
        """The point there, brought back on to the constraints by Newton's method with the result's slopes."""
        point = self._moved(offset)
        for _ in range(12):
            gaps = _floats(self.land.gaps(numbers := self.land.at(point)))
            if not gaps.size or abs(gaps).max() < 1e-50:
                return numbers
            steps = self.inverse @ gaps * self.units
            point = [arb(x) - arb(step) for x, step in zip(point, steps, strict=True)]
        return None


def _floats(values: Any) -> Array:
    return np.array(values, dtype=object).astype(float)


def _exact(x: float) -> Any:
    return fmpq(*float(x).as_integer_ratio()) if x else ZERO
