"""Moves a point's unknowns from their random values onto the solutions of a stage's equations."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import TYPE_CHECKING

from flint import arb, arb_mat, arb_poly, ctx

from derive.expressions.node import Node
from derive.oracle import values
from derive.oracle.definitions import free_indices
from derive.oracle.draws import POSITIVE, SYMMETRIC, require
from derive.oracle.failures import Misfit, Singular, Unmet, Unusable
from derive.oracle.plans import Stage
from derive.oracle.values import ONE, ZERO, Value, entries

if TYPE_CHECKING:
    from derive.oracle.frames import Frame, Key
    from derive.oracle.points import Point

Instance = tuple[Node, tuple[tuple[Node, int], ...]]  # a statement, and values for its free indices
_POLYNOMIAL_DEGREE = 12
_GRID = sorted(
    {k / 4 for k in range(-24, 25)} | {s * 2.0**k for s in (1, -1) for k in (*range(-24, -2, 3), *range(3, 12))}
)


def instances(point: Point, statement: Node) -> Iterator[Instance]:
    """A premise with free indices holds for all their values."""
    indices = free_indices(statement)
    for chosen in product(*(range(1, point.last_index(index, beyond=True) + 1) for index in indices)):
        point.spend(1)
        yield statement, tuple(zip(indices, chosen, strict=True))


def frame_for(frame: Frame, instance: Instance) -> Frame:
    for index, k in instance[1]:
        frame = frame.at_index(index, k)
    return frame


def solve(point: Point, stage: Stage) -> None:
    found = [instance for equation in stage.equations for instance in instances(point, equation)]
    if stage.degree <= 1:
        _System(point, stage, found).solve_affine()
    else:
        for instance in found:
            _System(point, stage, [instance]).solve_scalar()


class _System:
    """The residuals of some equations, as a function of the coordinates of their unknowns."""

    def __init__(self, point: Point, stage: Stage, equations: list[Instance]) -> None:
        self.point, self.stage, self.equations = point, stage, equations
        self.keys = self._keys()
        self.start = [point.value(key, point.root) for key in self.keys]
        # Each coordinate: which unknown, and the entries that move together.
        self.coordinates = [(k, places) for k, key in enumerate(self.keys) for places in self._places(key)]
        point.spend(len(self.coordinates) ** 3 // 200)

    def _keys(self) -> list[Key]:
        if not any("#" in symbol.name for symbol in self.stage.unknowns):
            return [(symbol, ()) for symbol in self.stage.unknowns]
        self.point.touched = {}
        self._residuals()
        touched, self.point.touched = self.point.touched, None
        return [key for key in touched if key[0] in self.stage.unknowns]

    def _places(self, key: Key) -> list[set[int]]:
        (rows, columns), properties = self.point.extent(key[0].shape), self.point.premises.properties(key[0])
        if "diagonal" in properties:
            return [{i * columns + i} for i in range(min(rows, columns))]
        if properties & SYMMETRIC:
            return [{i * rows + j, j * rows + i} for i in range(rows) for j in range(i + 1)]
        return [{k} for k in range(rows * columns)]

    def _residuals(self) -> list[Value]:
        frame, found = self.point.root.child(self.stage.unknowns), []
        for instance in self.equations:
            inner = frame_for(frame, instance)
            found += entries(inner.value(instance[0].args[0]) - inner.value(instance[0].args[1]))
        return found

    def _move(self, steps: dict[int, Value]) -> None:
        """Sets the unknowns to their start plus these steps along coordinates."""
        changed: dict[int, list[Value]] = {}
        for coordinate, step in steps.items():
            k, places = self.coordinates[coordinate]
            if k not in changed:
                changed[k] = entries(self.start[k])
            for place in places:
                changed[k][place] += step
        for k, key in enumerate(self.keys):
            self.point.known[key] = values.like(self.start[k], changed[k]) if k in changed else self.start[k]

    def _origin(self) -> list[Value]:
        scalars = [entries(start) for start in self.start]
        return [scalars[k][min(places)] for k, places in self.coordinates]

    def _settle(self, steps: dict[int, Value]) -> None:
        self._move(steps)
        for key in self.keys:
            require(self.point.known[key], self.point.premises.properties(key[0]))
        self.point.degenerate |= all(values.vanishes(self.point.known[key]) for key in self.keys)

    def solve_affine(self) -> None:
        base, columns = self._residuals(), []
        self.point.spend(len(base) ** 2 * len(self.coordinates) // 200)
        for coordinate in range(len(self.coordinates)):
            self._move({coordinate: ONE})
            columns.append([moved - still for moved, still in zip(self._residuals(), base, strict=True)])
        rows = _echelon([[*(column[i] for column in columns), -residual] for i, residual in enumerate(base)])
        if self.point.style.name == "small" or len(rows) in (0, len(columns)):
            self._settle({pivot: row[-1] for pivot, row in rows.items()})  # moves few entries, so they stay neat
            return
        # The shortest step keeps a definite matrix so, and a positive number too if it is relative.
        positive = [bool(self.point.premises.properties(key[0]) & POSITIVE) for key in self.keys]
        weights = [
            (x if positive[k] else ONE) / len(places)
            for (k, places), x in zip(self.coordinates, self._origin(), strict=True)
        ]
        jacobian = arb_mat([row[:-1] for row in rows.values()])
        scaled = values.diagonal(weights) * jacobian.transpose()
        step = scaled * values.inverse(jacobian * scaled) * arb_mat([row[-1:] for row in rows.values()])
        self._settle(dict(enumerate(step.entries())))

    def solve_scalar(self) -> None:
        """Picks any root along a random line or, failing that, along the line through zero."""
        random, origin = self.point.random("root", self.keys[0][0].name, self.keys[0][1]), self._origin()
        small = self.point.style.name == "small"
        lines = [([ZERO] * len(origin), origin if len(origin) > 1 else [ONE])]
        if len(origin) > 1:
            chosen = random.randrange(len(origin))
            lines.insert(0, (origin, [arb(int(k == chosen) if small else random.gauss()) for k in range(len(origin))]))
        for anchor, direction in lines:

            def steps(t: Value, anchor: list[Value] = anchor, direction: list[Value] = direction) -> dict[int, Value]:
                return {k: a + t * d - x for k, (a, d, x) in enumerate(zip(anchor, direction, origin, strict=True))}

            def residual(t: Value, steps: Callable[[Value], dict[int, Value]] = steps) -> Value:
                self._move(steps(t))
                return self._residuals()[0]

            for root in self._roots(residual, random.shuffle):
                try:
                    return self._settle(steps(root))
                except Unmet:
                    continue
        raise Unmet

    def _roots(self, f: Callable[[Value], Value], shuffle: Callable[[list[Value]], None]) -> Iterator[Value]:
        if self.stage.degree <= _POLYNOMIAL_DEGREE:
            knots = range(int(self.stage.degree) + 1)
            roots = _polynomial_roots(arb_poly.interpolate(list(knots), [f(arb(k)) for k in knots]))
            shuffle(roots)
            yield from roots
            return
        constants = [s * c for c in self.point.survey.constants for s in (1, -1, 2, -2)]
        properties = self.point.premises.properties(self.keys[0][0])
        grid = sorted({*_GRID, *constants})
        if len(self.coordinates) == 1 and properties & POSITIVE:
            grid = (
                [t for t in grid if 0 < t < 1] + [1 - 2.0**-20]
                if "probability" in properties
                else [t for t in grid if t > 0]
            )
        samples = [(arb(t), _or_none(f, arb(t))) for t in grid]
        spans = [(t, t) for t, y in samples if y is not None and y.contains(ZERO) and y.rad() < 2.0**-100]
        spans += [(s, t) for (s, x), (t, y) in pairwise(samples) if x is not None and y is not None and x * y < 0]
        shuffle(spans)
        for low, high in spans:
            if (root := low if low is high else _or_none(_bracketed, f, low, high)) is not None:
                yield root


def _or_none(f: Callable[..., Value], *arguments: Value) -> Value | None:
    try:
        return f(*arguments)
    except Unusable:
        return None


def _echelon(rows: list[list[Value]]) -> dict[int, list[Value]]:
    """The reduced rows of an augmented matrix, by pivot column. An entry that may be zero is zero."""
    reduced: dict[int, list[Value]] = {}
    for row in rows:
        for pivot, earlier in reduced.items():
            if not (factor := row[pivot]).is_zero():
                row = [a - factor * b for a, b in zip(row, earlier, strict=True)]
        sizes = [abs(float(a)) + 1e-300 if a != 0 else 0.0 for a in row[:-1]]
        if not any(sizes):
            if row[-1] != 0:
                raise Misfit
            continue
        pivot = sizes.index(max(sizes))
        row = [a / row[pivot] if a != 0 else ZERO for a in row]
        for other, earlier in reduced.items():
            if not (factor := earlier[pivot]).is_zero():
                reduced[other] = [a - factor * b for a, b in zip(earlier, row, strict=True)]
        reduced[pivot] = row
    return reduced


def _bracketed(f: Callable[[Value], Value], low: Value, high: Value) -> Value:
    """A narrow ball round a change of sign between two exact numbers, by the secant and bisection."""
    rising = f(high) > 0
    (s, x), (t, y) = (low, f(low)), (high, f(high))
    for _ in range(100):
        guess = (t - y * (t - s) / (y - x)).mid()
        guess = guess if low <= guess <= high else ((low + high) / 2).mid()
        (s, x), (t, y) = (t, y), (guess, f(guess))
        radius = (abs(t) + 2.0**-40).mid() * arb(2) ** (40 - ctx.prec)
        if y.contains(ZERO) or abs(t - s) < radius:
            for _ in range(3):
                if f((t - radius).mid()) * f((t + radius).mid()) < 0 and abs(y) < 2.0**-64:
                    return arb(t, 2 * radius)
                radius *= 2**16
            break
        low, high = (low, t) if (y > 0) == rising else (t, high)
    raise Singular  # a pole, a jump or a multiple root


def _polynomial_roots(polynomial: Value) -> list[Value]:
    """The real roots in order. Those of the derivative separate them, and are the multiple ones."""
    coefficients = polynomial.coeffs()
    while coefficients and coefficients[-1].contains(ZERO):
        coefficients.pop()
    if len(coefficients) < 3:
        return [-coefficients[0] / coefficients[1]] if len(coefficients) == 2 else [] if coefficients else [ONE]
    polynomial = arb_poly(coefficients)
    bound = (2 + max(abs(c / coefficients[-1]).mid() for c in coefficients)).mid()
    roots = []
    for low, high in pairwise([-bound, *_polynomial_roots(polynomial.derivative()), bound]):
        if polynomial(low).contains(ZERO):
            roots.append(low)
        elif polynomial(low) * polynomial(high) < 0:
            root = _or_none(_bracketed, polynomial, low.mid(), high.mid())
            roots += [] if root is None else [root]
    return roots
