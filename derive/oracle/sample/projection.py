"""Moves a point's unknowns from their random values onto the solutions of its premises."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from random import Random

from flint import arb, arb_mat

from derive.expressions.node import Node
from derive.expressions.nodes import Distributed, Moment, Probability, Symbol
from derive.oracle.evaluate import numeric_roots, values
from derive.oracle.evaluate.derivatives import has_gradient
from derive.oracle.evaluate.frames import Frame, Key
from derive.oracle.evaluate.properties import POSITIVE, gram, require
from derive.oracle.evaluate.values import ONE, ZERO, Value, entries
from derive.oracle.failures import Undecidable, Unmet, UnsuitableSizes, Unusable
from derive.oracle.sample.defining_premises import free_indices
from derive.oracle.sample.draws import ORTHONORMAL, SYMMETRIC
from derive.oracle.sample.plans import Plan, Stage
from derive.oracle.sample.points import Point

Instance = tuple[Node, tuple[tuple[Node, int], ...]]  # a statement, and values for its free indices
Line = tuple[list[Value], list[Value]]  # a step from the start, and a direction


def instances(point: Point, statement: Node) -> Iterator[Instance]:
    """A premise with free indices holds for all their values."""
    indices = free_indices(statement)
    for chosen in product(*(range(1, point.last_index(index) + 1) for index in indices)):
        point.spend(1)
        yield statement, tuple(zip(indices, chosen, strict=True))


def frame_for(frame: Frame, instance: Instance) -> Frame:
    for index, k in instance[1]:
        frame = frame.at_index(index, k)
    return frame


def settle(point: Point, plan: Plan, domain: tuple[Node, ...]) -> None:
    """Makes the point obey the premises, and lie where the `domain` expressions are defined."""
    for stage in plan:
        _solve(point, stage)
    for statement in point.premises.checks:
        _require(point, statement)
    for expression in domain:
        (point.paired if has_gradient(expression) else point.root.value)(expression)


def _require(point: Point, premise: Node) -> None:
    """A premise holds at every outcome and, unless it speaks of indices alone as i < j does, at every index."""
    if type(premise) is Distributed:
        raise Undecidable(f"${premise}$ restates a distribution", "needs-premise")
    is_random = point.randoms and not point.premises.reach(premise.symbols).isdisjoint(point.randoms)
    of_indices = all(symbol.is_counter for symbol in premise.symbols)
    for instance in [(premise, ())] if of_indices else instances(point, premise):
        if is_random and point.knows_laws:
            is_tested_once = premise.args[0] is premise.args[-1] and len(premise.args) == 2  # a definition's domain
            is_tested_once |= not any("random" in s.properties for s in _outside_moments(premise))
            frame = frame_for(point.root, instance)
            if not (
                frame.satisfies(premise) if is_tested_once else values.vanishes(frame.value(Probability(premise)) - 1)
            ):
                raise Unmet
            continue
        for frame in point.root.outcomes() if is_random else (point.root,):
            if not frame_for(frame, instance).satisfies(premise):
                raise Unmet


def _outside_moments(node: Node) -> Iterator[Symbol]:
    if type(node) is Symbol:
        yield node
    for arg in () if isinstance(node, Moment) else node.args:
        yield from _outside_moments(arg)


def _solve(point: Point, stage: Stage) -> None:
    found = [instance for equation in stage.equations for instance in instances(point, equation)]
    if stage.degree <= 1:
        _System(point, stage, found).solve_affine()
    elif stage.together:
        _System(point, stage, found).solve_smooth()
    else:
        for instance in found:
            _System(point, stage, [instance]).solve_scalar()


class _System:
    """The residuals of some equations, as a function of the coordinates of their unknowns."""

    def __init__(self, point: Point, stage: Stage, equations: list[Instance]) -> None:
        self.point, self.stage, self.equations = point, stage, equations
        self.keys = self._keys()
        if not self.keys:
            raise UnsuitableSizes
        self.start = [point.value(key, point.root) for key in self.keys]
        # Each coordinate: which unknown, and the entries that move together.
        self.coordinates = [(k, places) for k, key in enumerate(self.keys) for places in self._places(key)]
        point.spend(len(self.coordinates) ** 2 // 20)

    def _keys(self) -> list[Key]:
        if not any(symbol.places for symbol in self.stage.unknowns):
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
        base, count = self._residuals(), len(self.coordinates)
        self.point.spend(len(base) * min(len(base), count) * count // 30)
        columns = []
        for coordinate in range(count):
            self._move({coordinate: ONE})
            columns.append(self._residuals())
        augmented = arb_mat([*columns, [ZERO] * len(base)]) - arb_mat([base] * (count + 1))
        rows = numeric_roots.echelon(augmented.transpose())
        if self.point.style.name == "small" or len(rows) in (0, count):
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
        count = len(origin)
        with suppress(Unusable):
            self._residuals()
        spread = self.point.spread
        lines = [([-x for x in origin], origin if count > 1 else [ONE])]
        if count > 1:
            chosen, small = random.randrange(count), self.point.style.name == "small"
            direction = [arb(int(k == chosen) if small else random.gauss()) for k in range(count)]
            lines.insert(0, ([ZERO] * count, direction))
        for line in lines:
            for root in self._roots(partial(self._residual_on, line), random):
                with suppress(Unmet):
                    self.point.spread = spread  # the far places that the search tried are no part of the point
                    return self._settle(_steps(line, root))
        raise Unmet

    def _residual_on(self, line: Line, t: Value) -> Value:
        self._move(_steps(line, t))
        return self._residuals()[0]

    def _roots(self, f: numeric_roots.Function, random: Random) -> Iterable[Value]:
        if self.stage.degree <= numeric_roots.POLYNOMIAL_DEGREE:
            return numeric_roots.polynomial_roots(f, int(self.stage.degree), random)
        landmarks = {factor * c for c in self.point.requirements.constants for factor in (1, -1, 2, -2)}
        grid = sorted(numeric_roots.GRID | landmarks)
        properties = self.point.premises.properties(self.keys[0][0])
        if len(self.coordinates) == 1 and properties & POSITIVE:
            grid = [t for t in grid if t > 0 and (t < 1 or "probability" not in properties)]
        return numeric_roots.roots_on_grid(f, grid, random)

    def solve_smooth(self) -> None:
        rigid = [key for key in self.keys if self.point.premises.properties(key[0]) & ORTHONORMAL]

        def residuals(steps: list[Value]) -> list[Value]:
            self.point.spend(len(steps) // 2 + len(steps) ** 2 // 200)
            self._move(dict(enumerate(steps)))
            return self._residuals() + [gap for key in rigid for gap in entries(gram(self.point.known[key]) - 1)]

        if self.point.style.name != "small":  # those points stay as drawn, and count if they happen to fit
            self._settle(dict(enumerate(numeric_roots.newton(residuals, len(self.coordinates)))))


def _steps(line: Line, t: Value) -> dict[int, Value]:
    return {k: anchor + t * direction for k, (anchor, direction) in enumerate(zip(*line, strict=True))}
