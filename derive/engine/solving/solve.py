"""The verb `solve`."""

from __future__ import annotations

import sympy

from derive.engine.calculus.differentiate import evaluate_derivatives
from derive.engine.premises import definitions, depending_on, equations, unfold
from derive.engine.problem import Answer, Problem
from derive.engine.sheet import Sheet
from derive.engine.solving.isolate import linear_remainder
from derive.engine.solving.roots import NoRootError
from derive.engine.solving.systems import Stated, as_result, show_solutions, solve_system
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import zero
from derive.expressions.node import Node
from derive.latex.write import latex


def solve(sheet: Sheet, problem: Problem) -> Answer:
    unknowns, known = problem.unknowns, depending_on(definitions(problem.premises), problem.unknowns)
    expr = problem.expr
    if not isinstance(expr, n.Equation | n.System):
        expr = n.Equation(expr, zero(expr.shape))
    stated = []
    for equation in equations([expr]):
        start = sheet.mark()
        sheet.state(equation)
        unfold(sheet, known)
        evaluate_derivatives(sheet)
        line, changed = sheet.line, sheet.line != equation
        label = sheet.number() if changed and isinstance(expr, n.System) else None
        stated.append(Stated(line, "from" if label else "", label))
        sheet.restore(start) if not changed else None
    names = " and ".join(latex(x) for x in unknowns)
    if len(stated) != len(unknowns):
        raise DeriveError(
            f"the number of equations, {len(stated)}, is not that of unknowns, {len(unknowns)}",
            hint="Give as many equations, with commas between them, as unknowns.",
        )
    try:
        solutions = solve_system(sheet, stated, unknowns)
    except NoRootError as error:
        raise DeriveError(f"there is no real solution for {names}: {error}") from None
    if solutions is None:
        return _unsolved(sheet, stated, unknowns)
    show_solutions(sheet, unknowns, solutions)
    return Answer(as_result(solutions, unknowns))


def _unsolved(sheet: Sheet, stated: list[Stated], unknowns: tuple[Node, ...]) -> Answer:
    """Goes as far as it can with one equation, and says what stops it."""
    x = unknowns[0]
    said = f"No closed form for {' and '.join(f'${latex(u)}$' for u in unknowns)} was found."
    if len(stated) == 1:
        if not sheet.steps:
            sheet.state(stated[0].equation)
        said = linear_remainder(sheet, x) or said
        sheet.amend(is_result=True)
        return Answer(sheet.line, solved=False, conclusion=said)
    sheet.state(n.System(*(s.equation for s in stated)))
    sheet.amend(is_result=True)
    return Answer(sympy.Tuple(*sheet.line.args), solved=False, conclusion=said)
