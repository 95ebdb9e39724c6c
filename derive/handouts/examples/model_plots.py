"""Pictures of a model: a log-likelihood with its maximum, and a prior and a likelihood with their posterior."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb

from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import is_infinite
from derive.expressions.node import Node
from derive.handouts.examples import plots
from derive.handouts.examples.exact_values import NoValue, Numbers
from derive.handouts.examples.example import Example
from derive.latex.distributions import support
from derive.latex.printing.write import latex
from derive.pages.page import Plot

LogHeight = Callable[[float], float]  # minus infinity where the height is 0 or has no value
_POINTS = 101
_FALL = 4.0  # of a logarithm, from its top to the edge of a picture
_NARROW = 0.15  # of a bounded support: a posterior within less is drawn from closer by
_STEPS = 80  # each a third longer than the last, in search of that edge


def likelihood(example: Example, numbers: Numbers) -> Plot:
    """Of two unknown numbers, it has contours."""
    (x, *others) = example.values
    if others or not x.scalar:
        return plots.contours(example, numbers)._replace(kind="likelihood")
    height, best = _log_height(example.subject, x, numbers), _float(numbers.value(x))
    low, high = (_edge(height, best, way) for way in (-1, 1))
    grid = np.union1d(np.linspace(low, high, _POINTS), [best])
    top = height(best)
    across, up = plots.axis(grid, 0.04, plots.label(latex(x))), plots.axis(np.array([top - _FALL, top]), 0.08)
    return Plot("likelihood", across, up, plots.graph(height, grid), optimum=(best, top))


def posterior(example: Example, numbers: Numbers, answers: bool) -> Plot:
    """The likelihood is scaled to the area 1 in the picture. Without `answers`, the posterior is left to be drawn."""
    (x,), law, model = example.unknowns, example.posterior, example.model
    assert law and model and model.prior
    if not x.scalar or law.family.is_discrete:
        raise DeriveError("a plot of a posterior needs one unknown number that varies smoothly")
    evidence = model._replace(prior=None).joint
    before, data, after = (_log_height(f, x, numbers) for f in (model.prior.density, evidence, n.Density(x, law)))
    ends = [None if is_infinite(end) else _float(numbers.value(end)) for end in support(law)]
    grid = _stretch(ends, _centre(law, numbers), [after, data, before])
    logs = np.array([[height(point) for point in grid] for height in (before, data, after)])
    logs[1] -= logs[1].max()
    heights = np.exp(logs)
    heights[1] /= heights[1].sum() * (grid[1] - grid[0])
    top = min(heights.max(), 2 * heights[2].max())
    curves = [np.column_stack([grid, np.minimum(row, 2 * top)]).tolist() for row in heights[: 2 + answers]]
    up = plots.axis(np.array([0, 1.25 * top]), 0)
    return Plot("posterior", plots.axis(_whole(grid), 0, plots.label(latex(x))), up, curves)


def _stretch(ends: list[float | None], centre: float, heights: list[LogHeight]) -> Any:
    """Points across a bounded support, or else across the bulk of the first curve and of the others near it."""
    low, high = ends
    lows, highs = ([_edge(height, centre, way) for height in heights] for way in (-1, 1))
    spare = highs[0] - lows[0]
    if low is None or high is None or spare < _NARROW * (high - low):
        low, high = max(min(lows), lows[0] - spare), min(max(highs), highs[0] + spare)
        low = 0 if 0 < low < 0.3 * high else low
    return low + (high - low) * (np.arange(2 * _POINTS) + 0.5) / (2 * _POINTS)


def _whole(midpoints: Any) -> Any:
    half = (midpoints[1] - midpoints[0]) / 2 * (1 + 1e-9)
    return np.array([midpoints[0] - half, midpoints[-1] + half])


def _centre(law: n.Distribution, numbers: Numbers) -> float:
    """The highest of some points of a distribution's support, tried near each parameter and each ratio of two."""
    x = n.Symbol("x'")
    height, values = _log_height(n.Density(x, law), x, numbers), [_float(numbers.value(arg)) for arg in law.args]
    tried = [*values, *(a / b for a in values for b in values if b), 0.5]
    return max((point * k for point in tried for k in (1, 1.001)), key=height)


def _edge(height: LogHeight, start: float, way: int) -> float:
    """Where, going that way, the logarithm has fallen well below the highest that was met."""
    inside, step, top = start, way * 1e-4 * (abs(start) or 1), height(start)
    for _ in range(_STEPS):
        if (level := height(inside + step)) <= top - _FALL:
            break
        inside, step, top = inside + step, step * 4 / 3, max(top, level)
    for _ in range(6):
        step /= 2
        inside += step * (height(inside + step) > top - _FALL)
    return inside


def _log_height(function: Node, x: Node, numbers: Numbers) -> LogHeight:
    def height(point: float) -> float:
        there = Numbers(numbers.sizes, numbers.data, {**numbers.definitions, x: x})
        try:
            value = arb(there.having({x: [np.array([[arb(float(point))]])]}).value(function)[0, 0])
        except NoValue:
            return -math.inf
        return float(value.log()) if value > 0 else -math.inf

    return height


def _float(value: Any) -> float:
    return float(plots.floats(value).item())
