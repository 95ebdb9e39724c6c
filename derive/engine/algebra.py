"""The verbs `expand`, `simplify` and `solve`."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from derive.engine import simplify as simplifying
from derive.engine.components import worked_out
from derive.engine.differentiate import evaluate_derivatives
from derive.engine.domains import domain_conditions
from derive.engine.moments import evaluate_moments
from derive.engine.premises import definitions, depending_on, equations, foldings, unfold
from derive.engine.problem import Answer, Problem
from derive.engine.sheet import Sheet
from derive.engine.simplify import OPEN, TIDY, shorten, shortest
from derive.engine.solving.isolate import linear_remainder
from derive.engine.solving.roots import NoRootError
from derive.engine.solving.systems import Stated, as_result, show_solutions, solve_system
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import zero
from derive.expressions.node import Node
from derive.expressions.walk import subterms
from derive.latex.write import latex


def start(sheet: Sheet, problem: Problem) -> Answer:
    sheet.state(problem.expr)
    return Answer(problem.expr, solved=not isinstance(problem.expr, n.Equation | n.System))


def expand(sheet: Sheet, problem: Problem) -> Answer:
    sheet.known = []
    sheet.state(problem.expr)
    unfold(sheet, definitions(problem.premises))
    evaluate_derivatives(sheet)
    simplifying.expand(sheet)
    sheet.rewrite(*TIDY, *OPEN, "log-product", "matrix-powers")
    return _finished(sheet, "There is nothing to multiply out.")


def simplify(sheet: Sheet, problem: Problem) -> Answer:
    known, folds = definitions(problem.premises), sheet.known
    sheet.state(problem.expr, conditions=domain_conditions(problem.expr))

    def writing_out(sheet: Sheet) -> None:
        sheet.known = foldings([e for e in equations(problem.premises) if e not in known.values()])
        unfold(sheet, known)
        _simplify(sheet, problem.premises)
        sheet.known = folds
        if len(sheet.steps) > 2:
            simplifying.tidy(sheet)

    if not known.keys() & problem.expr.symbols:
        _simplify(sheet, problem.premises)
    elif any(
        isinstance(part, n.Derivative | n.Expectation | n.Variance | n.Covariance) for part in subterms(problem.expr)
    ):
        writing_out(sheet)
    else:
        shortest(sheet, writing_out, lambda sheet: _simplify(sheet, problem.premises))
        if sheet.line == problem.expr:  # the definitions were given to be used
            writing_out(sheet)
    return _finished(sheet, "No shorter form was found.")


def _simplify(sheet: Sheet, premises: Sequence[Node]) -> None:
    evaluate_derivatives(sheet)
    evaluate_moments(sheet, premises)
    if not isinstance(sheet.line, n.Equation | n.System) and (entries := worked_out(sheet.line)):
        sheet.advance(entries, "components", "work entry by entry")
    shortest(sheet, shorten, _multiplied_out, _with_functions_opened, _by_special_identities)


def _multiplied_out(sheet: Sheet) -> None:
    simplifying.expand(sheet)
    shorten(sheet)


def _with_functions_opened(sheet: Sheet) -> None:
    if sheet.rewrite(*TIDY, "log-product", "exp-product", "product-split", "logistic", "softmax", "matrix-notation"):
        shorten(sheet)


def _by_special_identities(sheet: Sheet) -> None:
    special = ("blocks", "plain-values", "exponents", "factorials", "whole-sums", "closed-sums", "pythagoras")
    if sheet.rewrite(*TIDY, *special):
        shorten(sheet)


def _finished(sheet: Sheet, unchanged: str) -> Answer:
    sheet.amend(is_result=True)
    return Answer(sheet.line, conclusion=unchanged if len(sheet.steps) == 1 else None)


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
