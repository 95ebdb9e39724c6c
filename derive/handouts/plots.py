"""Pictures of a worked example: the fitted line with its residuals, and the objective round its optimum."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import substitute, subterms
from derive.handouts.arithmetic import Array, Indices, Numbers
from derive.handouts.data import data_in
from derive.handouts.examples import Example
from derive.handouts.page import Figure
from derive.latex.plain import to_unicode
from derive.latex.write import latex

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INK, _SOFT, _ACCENT, _CHANGED = "#1b232e", "#566070", "#1b5e8c", "#b5470b"
_GRID = 25  # points along each axis of the contours
_STYLE = {
    "svg.hashsalt": "derive", "font.family": ["STIXGeneral", "DejaVu Serif"], "font.size": 10.5, "text.parse_math": False,
    "axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": _SOFT, "axes.labelcolor": _SOFT,
    "axes.linewidth": 0.6, "xtick.color": _SOFT, "ytick.color": _SOFT,
}  # fmt: skip


def can_plot() -> bool:
    return find_spec("matplotlib") is not None


def fit_points(example: Example, numbers: Numbers) -> tuple[Array, Array, Array]:
    """The inputs, outputs and fitted values, from the residual in the objective."""
    unknowns = set(example.values)
    definitions = {name: meaning for name, meaning in example.definitions.items() if name not in unknowns}
    objective = example.objective
    for _ in definitions:
        objective = substitute(objective, definitions)
    for residual, rows in _residuals(objective, numbers, unknowns, [{}]):
        fixed = [term for term in residual.args if not term.symbols & unknowns]
        sign = -1 if type(fixed[0]) is n.Neg else 1

        def column(node: Node, rows: list[Indices] = rows) -> Array:
            return np.vstack([numbers.value(node, at).T if len(rows) > 1 else numbers.value(node, at) for at in rows])

        y = sign * sum(map(column, fixed))
        data = data_in(
            [
                n.Sum(term, *_binder(objective).args[1:]) if len(rows) > 1 else term
                for term in residual.args
                if term not in fixed
            ],
            example.definitions | dict.fromkeys(unknowns, n.Number(0)),
        )
        inputs = [x for datum in data for x in column(datum.written).T if len(x) == len(y) and len(set(x)) > 1]
        if len(inputs) == 1 and y.shape[1] == 1:
            return inputs[0].astype(float), y[:, 0].astype(float), (y - sign * column(residual))[:, 0].astype(float)
    raise DeriveError(
        "a fitted line needs a sum of squared residuals with one input that varies",
        hint="For an intercept, give a column of ones: `example X = [1 ?; 1 ?; 1 ?; 1 ?]`.",
    )


def _binder(node: Node) -> Node:
    return next(part for part in subterms(node) if type(part) is n.Sum)


def _residuals(
    node: Node, numbers: Numbers, unknowns: set[Node], rows: list[Indices]
) -> Iterator[tuple[Node, list[Indices]]]:
    """The sums, innermost first, in which some terms have an unknown and others do not."""
    inner = numbers.range(node, {}) if type(node) is n.Sum else rows
    for arg in node.args:
        yield from _residuals(arg, numbers, unknowns, inner)
    if type(node) is n.Add and len({bool(term.symbols & unknowns) for term in node.args}) == 2:
        yield node, rows


def shows_residuals(example: Example, numbers: Numbers) -> bool:
    """Whether the numbers make a picture worth drawing."""
    try:
        x, y, fitted = fit_points(example, numbers)
    except DeriveError:
        return False
    return len(set(x)) == len(x) and bool((abs(y - fitted) > 0.2).sum() >= len(x) - 1)


def plot(kind: str, example: Example, numbers: Numbers, answers: bool) -> Figure:
    """Without `answers`, a fit has only its data, for a student to draw on."""
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    with matplotlib.rc_context(_STYLE):
        canvas = Canvas(figsize=(2.9, 2.15))
        axes = canvas.add_axes((0.15, 0.2, 0.82, 0.77))
        axes.locator_params(nbins=4, integer=True)
        axes.tick_params(length=2.5, width=0.6, labelsize=9)
        if kind == "fit":
            _draw_fit(axes, *fit_points(example, numbers), answers)
        else:
            _draw_objective(axes, example, numbers)
        stream = io.BytesIO()
        canvas.savefig(
            stream, format="svg", transparent=True, metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
        )
    return Figure(stream.getvalue(), ".svg", wording=(f"{kind}_picture", answers))


def _draw_fit(axes: Axes, x: Array, y: Array, fitted: Array, answers: bool) -> None:
    margin = 0.12 * np.ptp(x), 0.3 * max(np.ptp(y), 1)
    ends = np.array([x.min() - margin[0], x.max() + margin[0]])
    if answers:
        axes.vlines(x, y, fitted, color=_CHANGED, linewidth=1.3)
        axes.plot(ends, np.polyval(np.polyfit(x, fitted, 1), ends), color=_ACCENT, linewidth=1.6)
    axes.plot(x, y, "o", color=_INK, markersize=4)
    axes.set(xlim=ends, ylim=(y.min() - margin[1], y.max() + margin[1]), xlabel="input", ylabel="output")


def _draw_objective(axes: Axes, example: Example, numbers: Numbers) -> None:
    unknowns = {unknown: numbers.data[unknown][0].astype(float) for unknown in example.values}
    best = np.concatenate([value.ravel() for value in unknowns.values()])
    names = [
        to_unicode(latex(x) + (f"_{k + 1}" if v.size > 1 else "")) for x, v in unknowns.items() for k in range(v.size)
    ]
    if len(best) > 2:
        raise DeriveError(f"contours need one or two numbers to vary, and the optimum has {len(best)}")
    floats = {symbol: [value.astype(float) for value in values] for symbol, values in numbers.data.items()}

    def objective(*point: float) -> Any:
        entries = iter(point)
        trial = {x: [np.array([next(entries) for _ in v.flat]).reshape(v.shape)] for x, v in unknowns.items()}
        try:
            return float(replace(numbers, data=floats | trial).value(example.objective)[0, 0])
        except (ArithmeticError, ValueError):
            return np.nan

    reach = max(1.5, 0.75 * abs(best).max())
    grid = [np.linspace(centre - reach, centre + reach, _GRID) for centre in best]
    with np.errstate(all="ignore"):
        heights = np.vectorize(objective)(*np.meshgrid(*grid))
    if len(best) == 1:
        axes.plot(grid[0], heights, color=_ACCENT, linewidth=1.6)
        axes.plot(*best, objective(*best), "o", color=_CHANGED, markersize=5)
        axes.set(xlabel=names[0], ylabel="objective")
    else:
        levels = np.unique(np.nanquantile(heights, [0.04, 0.12, 0.25, 0.42, 0.6, 0.78]))
        axes.contour(*grid, heights, levels, colors=_ACCENT, linewidths=0.8, linestyles="solid")
        axes.plot(*best, "o", color=_CHANGED, markersize=5)
        axes.set(xlabel=names[0], ylabel=names[1])
