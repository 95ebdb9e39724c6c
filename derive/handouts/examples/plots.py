"""Pictures of a worked example: the fit with its residuals, and the objective round its optimum."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import add
from derive.expressions.node import Node
from derive.expressions.walk import substitute, subterms, transform
from derive.handouts.examples.arrays import Array, Indices
from derive.handouts.examples.data import Datum
from derive.handouts.examples.exact_values import NoValue, Numbers, key_of
from derive.handouts.examples.example import Example
from derive.handouts.examples.rivals import Landscape
from derive.latex.distributions import density_parts
from derive.latex.printing.unicode import to_unicode
from derive.latex.printing.write import latex
from derive.pages.page import Axis, Plot, Point

_GRID = 41  # points along each axis
_LEVELS = (0.04, 0.12, 0.25, 0.42, 0.6, 0.78)  # the share of the picture that lies inside each contour


def can_trace_contours() -> bool:
    return find_spec("contourpy") is not None


class _Fit(NamedTuple):
    x: Array
    y: Array
    fitted: Array
    predict: Callable[[float], float]  # with that for the first sample's input


def fit(example: Example, numbers: Numbers, answers: bool) -> Plot:
    """Without `answers` it has only the data, for a student to draw on."""
    x, y, fitted, _ = found = _fit(example, numbers)
    across, up = axis(x, 0.12), axis(y, 0.3)
    if not up.low < fitted.min() <= fitted.max() < up.high:
        up = axis(np.append(y, fitted), 0.1)
    plot = Plot("fit", across, up, points=np.column_stack([x, y]).tolist())
    if not answers:
        return plot
    residuals = [[(a, b), (a, c)] for a, b, c in zip(x, y, fitted, strict=True)]
    return plot._replace(curves=_curve(found, across), residuals=residuals)


def _curve(found: _Fit, across: Axis) -> list[list[Point]]:
    """The model's own graph. Where it centres its inputs, one cannot be moved alone, and the fitted values give it."""
    x, y, fitted, predict = found
    slope, error = (
        (fitted[x.argmax()] - fitted[x.argmin()]) / np.ptp(x),
        1e-6 * (np.ptp(y) + np.ptp(fitted)) + 1e-12 * abs(y).max(),
    )

    def is_straight(inputs: Array, heights: Any) -> bool:
        return bool((abs(fitted[0] + slope * (inputs - x[0]) - heights) <= error).all())

    grid = np.linspace(across.low, across.high, 3 * _GRID)
    is_graph = (abs([*map(predict, x)] - fitted) <= error).all()
    if is_straight(x, fitted) and (not is_graph or is_straight(grid[::31], [*map(predict, grid[::31])])):
        return [[(end, fitted[0] + slope * (end - x[0])) for end in (across.low, across.high)]]
    if not is_graph:
        raise DeriveError("the fitted values are no function of one input, and cannot be drawn")
    return graph(predict, grid)


def graph(function: Callable[[float], float], grid: Array) -> list[list[Point]]:
    """Broken where the function has no value."""
    runs: list[list[Point]] = [[]]
    for x in grid:
        if math.isfinite(height := function(x)):
            runs[-1].append((x, height))
        else:
            runs.append([])
    return [run for run in runs if run]


def shows_residuals(example: Example, numbers: Numbers) -> bool:
    """Whether the numbers make a fit worth drawing."""
    try:
        x, y, fitted, _ = _fit(example, numbers)
    except DeriveError:
        return False
    return len(set(x)) == len(x) and bool((abs(y - fitted) > 0.2).sum() >= len(x) - 1)


def _fit(example: Example, numbers: Numbers) -> _Fit:
    """The inputs, outputs and fitted values, from the residual in the objective."""
    unknowns, objective = set(example.values), transform(example.objective, _formula)
    definitions = {name: meaning for name, meaning in example.definitions.items() if name not in unknowns}
    for _ in definitions:
        objective = substitute(objective, definitions)
    for residual, samples in _residuals(objective, numbers, [{}]):
        per_sample = [t for t in residual.args if not t.scalar or not t.symbols.isdisjoint(samples[0])]
        outputs = [term for term in per_sample if not term.symbols & unknowns]
        model = add(*(term for term in residual.args if term not in outputs))
        if len(outputs) != 1 or not model.symbols & unknowns:
            continue
        output, model = (outputs[0].arg, model) if type(outputs[0]) is n.Neg else (outputs[0], n.Neg(model))
        y, used = _rows(output, numbers, samples), {key_of(part): part for part in subterms(model)}
        inputs = [
            (datum, k, x)
            for datum in example.data
            if datum.key in used
            for k, x in enumerate(_rows(datum.written, numbers, _own(datum, samples)).T)
            if len(x) == len(y) and len(set(x)) > 1
        ]
        if len(inputs) == y.shape[1] == 1:
            datum, column, x = inputs[0]
            predict = _prediction(
                model, datum, column, numbers.having({u: [numbers.value(u)] for u in unknowns}), samples
            )
            return _Fit(x, y[:, 0], _rows(model, numbers, samples)[:, 0], predict)
    raise DeriveError(
        "a fitted line needs a sum of squared residuals with one input that varies",
        hint="For an intercept, give a column of ones: `example X = [1 ?; 1 ?; 1 ?; 1 ?]`.",
    )


def _formula(part: Node) -> Node | None:
    return density_parts(part)[2] if type(part) is n.Density else None


def _own(datum: Datum, samples: list[Indices]) -> list[Indices]:
    """The samples, under the index that the datum is written with."""
    letters = [symbol for symbol in datum.written.symbols if symbol.is_index]
    return [dict.fromkeys(letters, next(iter(at.values()), 1)) for at in samples]


def _prediction(
    model: Node, datum: Datum, column: int, numbers: Numbers, samples: list[Indices]
) -> Callable[[float], float]:
    def predict(x: float) -> float:
        members = [member.copy() for member in numbers.data[datum.key]]
        members[next(iter(samples[0].values()), 1) - 1 if datum.count else 0].flat[column] = arb(float(x))
        try:
            return float(numbers.having({datum.key: members}).value(model, samples[0])[0, 0])
        except NoValue:
            return math.nan

    return predict


def _residuals(node: Node, numbers: Numbers, samples: list[Indices]) -> Iterator[tuple[Node, list[Indices]]]:
    """The sums, outermost first, with the samples that each is taken at."""
    if type(node) is n.Add:
        yield node, samples
    if isinstance(node, n.Sum | n.Product) and samples == [{}]:
        samples = numbers.range(node, {})
    for arg in node.args if samples and (not isinstance(node, n.Sum | n.Product) or node.index in samples[0]) else ():
        yield from _residuals(arg, numbers, samples)


def _rows(node: Node, numbers: Numbers, samples: list[Indices]) -> Array:
    """The node's value, with a row for each sample."""
    return floats(np.vstack([numbers.value(node, at).T if at else numbers.value(node) for at in samples]))


def floats(values: Any) -> Array:
    found = np.array([float(arb(x)) for x in np.ravel(values)]).reshape(np.shape(values))
    if not (abs(found) < 1e100).all():
        raise DeriveError("these numbers are too large to plot")
    return found


def contours(example: Example, numbers: Numbers) -> Plot:
    """Of one unknown number, it is the objective's graph. Only values that the problem allows are drawn."""
    land = Landscape(example, numbers)
    best = floats(land.centre)
    if len(best) > 2:
        raise DeriveError(f"contours need one or two numbers to vary, and the optimum has {len(best)}")
    entries = (
        "".join(str(k + 1) for k, dim in zip(place, x.shape, strict=True) if dim != 1) for x, place in land.places
    )
    names = [
        f"{{{latex(x)}}}_{{{entry}}}" if entry else latex(x) for (x, _), entry in zip(land.places, entries, strict=True)
    ]

    def measured(measure: Callable[[Numbers], Any]) -> Callable[..., float]:
        def function(*point: float) -> float:
            try:
                there = land.at([arb(float(x)) for x in point])
                return float(arb(measure(there))) if land.allows(there) else math.nan
            except NoValue:
                return math.nan

        return function

    objective = measured(land.height)
    grid = [_window(objective, best, k) for k in range(len(best))]
    axes = [axis(values, 0, label(name)) for values, name in zip(grid, names, strict=True)]
    if len(best) == 1:
        runs, optimum = graph(objective, grid[0]), (best[0], floats(land.height(numbers)).item())
        heights = np.array([optimum[1], *(height for run in runs for _, height in run)])
        return Plot("contours", axes[0], axis(heights, 0.1), runs, optimum=optimum)
    from contourpy import contour_generator

    def traced(heights: Array, levels: Any) -> list[Any]:
        tracer = contour_generator(grid[0], grid[1], heights)
        return [np.asarray(curve).tolist() for level in levels for curve in tracer.lines(level)]

    mesh = np.meshgrid(*grid)
    heights = _heights(objective, *mesh)
    ranked = np.sort(heights[np.isfinite(heights)])[:: example.sense]
    curves = traced(heights, [ranked[int(share * ranked.size)] for share in _LEVELS if ranked.size])
    gaps = [measured(lambda there, k=k: land.gaps(there)[k]) for k in range(len(land.gaps(numbers)))]  # type: ignore[misc]
    constraints = [curve for gap in gaps for curve in traced(_heights(gap, *mesh), [0])]
    return Plot("contours", axes[0], axes[1], curves, constraints, optimum=tuple(best))


def _window(objective: Callable[..., float], best: Array, k: int) -> Array:
    """The values of one unknown to draw: as wide a stretch round the optimum as is mostly allowed."""
    reach = max(1.5, 0.75 * abs(best).max())
    for _ in range(40):
        probes = (best + step * reach * np.eye(len(best))[k] for step in (-0.8, -0.3, 0.3, 0.8))
        if sum(math.isfinite(objective(*probe)) for probe in probes) >= 3:
            break
        reach /= 2
    return np.linspace(best[k] - reach, best[k] + reach, _GRID)


def label(name: str) -> str:
    """Without accents, which a tagged PDF does not allow in a picture's text."""
    return "".join(character for character in to_unicode(name) if not unicodedata.combining(character))


def _heights(objective: Callable[..., float], u: Array, v: Array) -> Array:
    """Most objectives are quadratic, and then a few of their values give all the others."""
    powers = np.stack([u**0, u, v, u * u, u * v, v * v], axis=-1)
    few = np.ix_([0, 17, _GRID - 1], [0, 11, 26, _GRID - 1])
    known, basis = np.vectorize(objective)(u[few], v[few]).ravel(), powers[few].reshape(-1, 6)
    if np.isfinite(known).all():
        coefficients = np.linalg.lstsq(basis, known, rcond=None)[0]
        if (abs(basis @ coefficients - known) <= 1e-9 * np.ptp(known)).all():
            return powers @ coefficients  # type: ignore[no-any-return]
    return np.vectorize(objective)(u, v)  # type: ignore[no-any-return]


def axis(values: Array, margin: float, name: str = "") -> Axis:
    spare = margin * (np.ptp(values) or abs(values).max() or 1)
    low, high = float(values.min() - spare), float(values.max() + spare)
    if not 1e-11 * max(abs(low), abs(high)) + 1e-200 < high - low < 1e200:
        raise DeriveError("these numbers are too large, or too close together, to plot")
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * k for k in (1, 2, 5, 10) if (high - low) / (unit * k) <= 6)
    return Axis(low, high, [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)], name)
