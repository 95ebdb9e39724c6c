"""Pictures of a worked example: the fitted line with its residuals, and the objective round its optimum."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import add
from derive.expressions.node import Node
from derive.expressions.walk import substitute, subterms
from derive.handouts.examples.arithmetic import Array, Indices, Numbers
from derive.handouts.examples.worked import Example
from derive.handouts.page import Axis, Plot
from derive.latex.plain import to_unicode
from derive.latex.write import latex

_GRID = 41  # points along each axis
_LEVELS = (0.04, 0.12, 0.25, 0.42, 0.6, 0.78)  # the share of the picture that lies inside each contour


def can_trace_contours() -> bool:
    return find_spec("contourpy") is not None


def fit(example: Example, numbers: Numbers, answers: bool) -> Plot:
    """Without `answers` it has only the data, for a student to draw on."""
    x, y, fitted = _fit_points(example, numbers)
    across, up = _axis(x, 0.12), _axis(y, 0.3)
    plot = Plot("fit", across, up, points=np.column_stack([x, y]).tolist())
    if not answers:
        return plot
    slope = (fitted[x.argmax()] - fitted[x.argmin()]) / np.ptp(x)
    line = [(end, fitted[0] + slope * (end - x[0])) for end in (across.low, across.high)]
    return plot._replace(curves=[line], residuals=[[(a, b), (a, c)] for a, b, c in zip(x, y, fitted, strict=True)])


def shows_residuals(example: Example, numbers: Numbers) -> bool:
    """Whether the numbers make a fit worth drawing."""
    try:
        x, y, fitted = _fit_points(example, numbers)
    except DeriveError:
        return False
    return len(set(x)) == len(x) and bool((abs(y - fitted) > 0.2).sum() >= len(x) - 1)


def _fit_points(example: Example, numbers: Numbers) -> tuple[Array, Array, Array]:
    """The inputs, outputs and fitted values, from the residual in the objective."""
    unknowns, objective = set(example.values), example.objective
    definitions = {name: meaning for name, meaning in example.definitions.items() if name not in unknowns}
    for _ in definitions:
        objective = substitute(objective, definitions)
    for residual, samples in _residuals(objective, numbers, unknowns, [{}]):
        outputs = [term for term in residual.args if not term.symbols & unknowns]
        sign = -1 if type(outputs[0]) is n.Neg else 1
        y = sign * _rows(add(*outputs), numbers, samples)
        predicted = {part for term in residual.args if term not in outputs for part in subterms(term)}
        columns = (_rows(datum.written, numbers, samples).T for datum in example.data if datum.written in predicted)
        inputs = [x for column in columns for x in column if len(x) == len(y) and len(set(x)) > 1]
        if len(inputs) == y.shape[1] == 1:
            return inputs[0], y[:, 0], (y - sign * _rows(residual, numbers, samples))[:, 0]
    raise DeriveError(
        "a fitted line needs a sum of squared residuals with one input that varies",
        hint="For an intercept, give a column of ones: `example X = [1 ?; 1 ?; 1 ?; 1 ?]`.",
    )


def _residuals(
    node: Node, numbers: Numbers, unknowns: set[Node], samples: list[Indices]
) -> Iterator[tuple[Node, list[Indices]]]:
    """The sums, innermost first, in which some terms have an unknown and others do not."""
    inner = numbers.range(node, {}) if type(node) is n.Sum else samples
    for arg in node.args:
        yield from _residuals(arg, numbers, unknowns, inner)
    if type(node) is n.Add and len({bool(term.symbols & unknowns) for term in node.args}) == 2:
        yield node, samples


def _rows(node: Node, numbers: Numbers, samples: list[Indices]) -> Array:
    """The node's value, with a row for each sample."""
    return np.vstack([numbers.value(node, at).T if at else numbers.value(node) for at in samples]).astype(float)


def contours(example: Example, numbers: Numbers) -> Plot:
    """Of one unknown number, it is the objective's graph."""
    unknowns = {unknown: numbers.data[unknown][0].astype(float) for unknown in example.values}
    best = np.concatenate([value.ravel() for value in unknowns.values()])
    names = [latex(x) + (f"_{k + 1}" if v.size > 1 else "") for x, v in unknowns.items() for k in range(v.size)]
    if len(best) > 2:
        raise DeriveError(f"contours need one or two numbers to vary, and the optimum has {len(best)}")
    floats = {symbol: [value.astype(float) for value in values] for symbol, values in numbers.data.items()}

    def objective(*point: float) -> float:
        entries = iter(point)
        trial = {x: [np.array([next(entries) for _ in v.flat]).reshape(v.shape)] for x, v in unknowns.items()}
        try:
            with np.errstate(all="raise"):
                return float(replace(numbers, data=floats | trial).value(example.objective)[0, 0])
        except (ArithmeticError, ValueError):
            return math.nan

    reach = max(1.5, 0.75 * abs(best).max())
    grid = [np.linspace(centre - reach, centre + reach, _GRID) for centre in best]
    axes = [_axis(values, 0, _label(name)) for values, name in zip(grid, names, strict=True)]
    if len(best) == 1:
        graph = [(x, height) for x in grid[0] if math.isfinite(height := objective(x))]
        optimum = best[0], objective(*best)
        return Plot("contours", axes[0], _axis(np.array([*graph, optimum])[:, 1], 0.1), [graph], optimum=optimum)
    from contourpy import contour_generator

    heights = _heights(objective, *np.meshgrid(*grid))
    tracer, finite = contour_generator(grid[0], grid[1], heights), np.sort(heights[np.isfinite(heights)])
    ranked = finite[::-1] if example.is_maximum else finite
    curves = [curve for share in _LEVELS if finite.size for curve in tracer.lines(ranked[int(share * finite.size)])]
    return Plot("contours", axes[0], axes[1], [np.asarray(curve).tolist() for curve in curves], optimum=tuple(best))


def _label(name: str) -> str:
    """Without accents, which a tagged PDF does not allow in a picture's text."""
    return "".join(character for character in to_unicode(name) if not unicodedata.combining(character))


def _heights(objective: Callable[..., float], u: Array, v: Array) -> Array:
    """Most objectives are quadratic, and then a few of their values give all the others."""
    powers = np.stack([u**0, u, v, u * u, u * v, v * v], axis=-1)
    few = np.ix_([0, 17, _GRID - 1], [0, 11, 26, _GRID - 1])
    known, basis = np.vectorize(objective)(u[few], v[few]).ravel(), powers[few].reshape(-1, 6)
    if np.isfinite(known).all():
        coefficients = np.linalg.lstsq(basis, known, rcond=None)[0]
        if np.allclose(basis @ coefficients, known):
            return powers @ coefficients  # type: ignore[no-any-return]
    return np.vectorize(objective)(u, v)  # type: ignore[no-any-return]


def _axis(values: Array, margin: float, label: str = "") -> Axis:
    spare = margin * (np.ptp(values) or 1)
    low, high = float(values.min() - spare), float(values.max() + spare)
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * k for k in (1, 2, 5, 10) if (high - low) / (unit * k) <= 6)
    return Axis(low, high, [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)], label)
