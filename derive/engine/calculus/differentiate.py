"""Derivatives: by the named identities where they reach, and by differentials everywhere else."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from derive.engine.analysis.evaluate import evaluate_analysis
from derive.engine.calculus.gradient import read_gradient
from derive.engine.calculus.jacobian import read_jacobian
from derive.engine.calculus.laws import differentiate_laws
from derive.engine.certified_steps import in_one_line, placed
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shorten, tidy
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import is_zero, zero
from derive.expressions.node import Node, memoised
from derive.expressions.queries import has, is_derivative
from derive.expressions.walk import positions, subterms
from derive.latex.printing.write import latex

_ORDERED = ("d-matrices", "d-scalars")
_NAMED = ("gradients", "vector-chain", "d-scalars")


@memoised
def has_derivative(node: Node) -> bool:
    """One that is still to be worked out."""
    if type(node) is n.Integral and not any(map(has_derivative, node.domain.args)):
        return any(is_derivative(part) and not _is_partial(part) for part in subterms(node.arg))
    return is_derivative(node) or any(map(has_derivative, node.args))


def _is_partial(node: Node) -> bool:
    """Whether it is that of an unknown function by one of its several arguments, which Leibniz's rule leaves."""
    f, x = node.args
    is_of_several = type(node) is n.Derivative and type(f) is n.Apply and len(f.args) > 2
    return is_of_several and x.scalar and [arg for arg in f.args[1:] if x.symbols & arg.symbols] == [x]


def apply_derivative_rules(sheet: Sheet, *stages: str) -> bool:
    """One rule a line, and whether no derivative is left. Linearity has a line only at either end."""
    first = len(sheet.steps)
    while has_derivative(sheet.line):
        start = len(sheet.steps)
        linear = sheet.rewrite("linearity", once=True)
        if not sheet.rewrite(*stages, once=True) and not linear:
            return False
        last = sheet.steps[-1]
        if linear and start > first and last.rule != "linearity":
            sheet.merge(start, last.reason, last.rule)
        sheet.polish("arithmetic", "powers")
    return True


def prepare(sheet: Sheet, variable: Node) -> None:
    """Puts a function into the notation that the rules of d know."""
    if not variable.scalar and has(sheet.line, n.Entry):
        sheet.rewrite("matrix-notation", "sum-factor", unknowns=[variable])
    if has(sheet.line, n.Kronecker, n.Vec):
        sheet.rewrite("kronecker", unknowns=[variable])


def differentiate(sheet: Sheet, then: Callable[[Sheet], object] = shorten) -> Node:
    """Works out the derivative that is the sheet's last line, and returns it."""
    wanted = sheet.line
    assert isinstance(wanted, n.Derivative)
    start = sheet.mark()
    stages = _ORDERED if wanted.variable.scalar else _NAMED
    if has(wanted, n.Law):
        evaluate_derivatives(sheet)
    elif wanted.flipped or not apply_derivative_rules(sheet, *stages):
        sheet.restore(start)
        (_by_whole if type(wanted.variable) is n.Entry else _by_differentials)(sheet, wanted)
    then(sheet)
    return sheet.line


def _by_whole(sheet: Sheet, wanted: n.Derivative) -> None:
    """The derivative by one entry is that entry of the gradient."""
    f, (array, *indices) = wanted.arg, wanted.variable.args
    if not f.scalar:
        raise DeriveError(f"only a scalar can be differentiated by the entry {latex(wanted.variable)}")
    aside = sheet.scratch(f)
    prepare(aside, array)
    sheet.advance(n.Entry(n.Derivative(aside.line, array), *indices), "select", "an entry of the gradient")
    evaluate_derivatives(sheet)


def _by_differentials(sheet: Sheet, wanted: n.Derivative) -> None:
    f, variable = wanted.args
    stated = sheet.steps[-1]
    if stated.rule is None:  # the derivative is stated again below, when it can be read off
        sheet.take_back()
        plan = f"Take the differential, and bring ${latex(n.Differential(variable, variable))}$ to the right."
        sheet.section(stated.heading, stated.note or plan)
    sheet.state(n.Differential(f, variable), conditions=[c.statement for c in stated.conditions])
    _work_out_differential(sheet)
    if is_zero(sheet.line):
        sheet.state(wanted)
        sheet.advance(zero(wanted.shape), "read-gradient")
    else:
        (read_gradient if f.scalar or variable.scalar else read_jacobian)(sheet, wanted)


def _work_out_differential(sheet: Sheet) -> None:
    if not apply_derivative_rules(sheet, *_ORDERED):
        stuck = next(part for part in subterms(sheet.line) if is_derivative(part)).args[0]
        hint = "Define the function with a given." if type(stuck) is n.Apply else None
        raise DeriveError(f"there is no rule to differentiate {latex(stuck)}", hint=hint)


def evaluate_derivatives(sheet: Sheet) -> None:
    """Works out each derivative that stands inside the last line, the innermost first."""
    if has(sheet.line, n.Law):
        differentiate_laws(sheet, partial(_evaluate_each, left_alone=(n.Law, n.Apply)))
        return
    if any(is_derivative(part) and has(part, n.Limit, n.Evaluated) for part in subterms(sheet.line)):
        evaluate_analysis(sheet)
    _evaluate_each(sheet)


def _evaluate_each(sheet: Sheet, left_alone: tuple[type[Node], ...] = ()) -> None:
    def is_next(part: Node) -> bool:
        if not is_derivative(part) or (_is_partial(part) and has(sheet.line, n.Integral)):
            return False
        return not has_derivative(part.args[0]) and not has(part, *left_alone)

    while inner := next(filter(is_next, subterms(sheet.line)), None):
        aside = sheet.scratch(inner)
        if isinstance(inner, n.Derivative):
            differentiate(aside, then=tidy)
        else:
            _work_out_differential(aside)
        paths = [path for path, part in positions(sheet.line) if part == inner]
        chain = aside.last_chain()
        for step in chain if aside.is_one_chain else [in_one_line(chain)]:
            everywhere = [placed(step, sheet.line, paths[0])]
            for path in paths[1:]:
                everywhere.append(placed(step, everywhere[-1].expr, path))
            sheet.proceed(in_one_line(everywhere))
        sheet.require(aside.conditions())
