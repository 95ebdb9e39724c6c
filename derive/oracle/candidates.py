"""Puts a proposed solution back into its problem, and looks for a better point than a proposed optimum."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from derive.expressions import nodes
from derive.expressions.node import Node
from derive.expressions.queries import depends, root
from derive.oracle.decide import Oracle, Outcome
from derive.oracle.evaluate.derivatives import position, unit_matrix
from derive.oracle.evaluate.frames import Frame, Key
from derive.oracle.evaluate.properties import has_properties
from derive.oracle.evaluate.values import Value
from derive.oracle.failures import Mismatch, Undefined, Unmet, Unusable
from derive.oracle.sample.agreement import agree
from derive.oracle.sample.draws import RESTRICTIONS
from derive.oracle.sample.obeying import Premises
from derive.oracle.sample.points import Point
from derive.oracle.sample.projection import frame_for, instances
from derive.oracle.sample.requirements import requirements

Values = dict[Node, Value]  # of the unknowns

# Rivals lie on the line from the proposed point, at 0, through a feasible point that was drawn, at 1.
_NEAR = (2.0**-30, -(2.0**-30))
_FAR = (1, -4, 2.0**-8, -(2.0**-8))
_ALONG_A_LINE = (*_FAR, -1, 0.5, -0.5, 0.125, -0.125, 2, -2, 4, 16, -16, 256, -256)


def solves(
    oracle: Oracle, solution: Mapping[Node, Node], equations: Sequence[Node], conditions: Sequence[Node]
) -> Outcome:
    """Whether, at data for which the conditions hold, the solution exists, is feasible and meets the equations."""
    about = nodes.System(*solution, *solution.values(), *equations, *conditions)
    has_data = any(value.symbols for value in solution.values()) or not all(depends(c, *solution) for c in conditions)

    def test(point: Point) -> None:
        try:
            frame = _placed(point, {x: point.root.value(value) for x, value in solution.items()})
            is_claimed = _meets(point, frame, conditions)
        except Undefined:
            if not has_data or _meets(point, point.root, [c for c in conditions if not depends(c, *solution)]):
                raise Mismatch from None
            raise
        try:
            for equation in equations:
                agree(point, *map(frame.value, equation.args))
            if not _is_feasible(point, frame, solution, oracle.domain) or not (is_claimed or has_data):
                raise Mismatch
        except (Mismatch, Undefined):
            if is_claimed or not has_data:
                raise Mismatch from None

    has_branches = "piecewise" in requirements(about).traits or any(properties_of(x) & RESTRICTIONS for x in solution)
    return oracle.search(test, about, count=8 * (has_branches and has_data))


def is_bettered(
    oracle: Oracle, optimum: Mapping[Node, Node], f: Node, sense: int, conditions: Sequence[Node], is_near: bool
) -> bool:
    """Whether a feasible point has a lower value of `sense` times f."""
    is_scalar = all(x.scalar for x in optimum)

    def test(point: Point) -> None:
        best = {x: point.root.value(value) for x, value in optimum.items()}
        frame = _placed(point, best)
        if not _meets(point, frame, conditions):
            return
        least, spread = frame.value(f) * sense, point.spread
        for t in _NEAR if is_near else _ALONG_A_LINE if is_scalar else _FAR:
            with suppress(Unusable):
                rival = _placed(point, {x: value + (point.root.value(x) - value) * t for x, value in best.items()})
                if rival.value(f) * sense < least and _is_feasible(point, rival, optimum, ()):
                    raise Mismatch
        point.spread = spread  # the far places are no part of the point

    about = nodes.System(f, *optimum, *optimum.values(), *conditions)
    return oracle.search(test, about, count=4 * is_scalar).status == "different"


def properties_of(unknown: Node) -> frozenset[str]:
    return getattr(root(unknown), "properties", frozenset())


def _placed(point: Point, values: Values) -> Frame:
    """The point with the unknowns at these values."""
    start, shifts = point.root, dict[Key, Value]()
    for x, value in values.items():
        change = value - start.value(x)
        if type(x) is nodes.Entry:
            change, x = unit_matrix(*point.extent(x.arg.shape), *position(start, x)) * change, x.arg
        key = start.key(x)
        shifts[key] = shifts[key] + change if key in shifts else change
    frame = start.child([symbol for symbol, _ in shifts])
    frame.shifts = shifts
    return frame


def _meets(point: Point, frame: Frame, statements: Iterable[Node]) -> bool:
    """Whether they have values and hold, at every value of a free index."""
    try:
        return all(frame_for(frame, each).satisfies(s) for s in statements for each in instances(point, s))
    except Unmet:
        return False


def _is_feasible(point: Point, frame: Frame, unknowns: Iterable[Node], domain: Iterable[Node]) -> bool:
    premises = point.premises
    for expression in domain:
        frame.value(expression)
    held = ((frame.value(x), properties_of(x)) for x in unknowns if type(x) is not nodes.Entry)
    restrictions = [s for s in premises.statements if s.symbols & frame.changed and not _is_evaluated(s, premises)]
    return all(has_properties(value, *names) for value, names in held) and _meets(point, frame, restrictions)


def _is_evaluated(premise: Node, premises: Premises) -> bool:
    """Whether it states a law or defines a function, so that it holds wherever the unknowns are."""
    return type(premise) is nodes.Distributed or (
        premise not in premises.checks and type(premise.args[0]) is nodes.Apply
    )
