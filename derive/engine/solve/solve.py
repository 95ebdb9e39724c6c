"""The verb `solve`."""

from __future__ import annotations

from derive.engine.analysis.evaluate import evaluate_everywhere
from derive.engine.calculus.differentiate import evaluate_derivatives
from derive.engine.sheet import Sheet
from derive.engine.solve.isolate import linear_remainder
from derive.engine.solve.roots import NoRootError
from derive.engine.solve.systems import SIFTING, WHERE_REAL, of_some_roots, show_solutions, solve_system
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.as_stock import Tuple
from derive.kernel.problem import Ambition, Answer, Problem, as_result
from derive.kernel.record import Step
from derive.latex.printing.write import latex
from derive.premises.definitions import definitions, depending_on


def solve(sheet: Sheet, problem: Problem) -> Answer:
    unknowns, known = problem.unknowns, depending_on(definitions(problem.premises), problem.unknowns)
    stated = []
    for equation in problem.equations:
        start = sheet.mark()
        sheet.state(equation)
        sheet.unfold(known)
        evaluate_derivatives(sheet)
        evaluate_everywhere(sheet, unknowns)
        line, changed = sheet.line, sheet.line != equation
        label = sheet.number() if changed and isinstance(problem.expr, n.System) else None
        stated.append(Step(line, None, "from" if label else "", cites=label))
        sheet.restore(start) if not changed else None
    names = " and ".join(latex(x) for x in unknowns)
    if len(stated) != len(unknowns):
        raise DeriveError(
            f"the number of equations, {len(stated)}, is not that of unknowns, {len(unknowns)}",
            hint="Give as many equations, with commas between them, as unknowns.",
        )
    sheet.region = sheet.region.defined_on(*(step.expr for step in stated))
    try:
        solutions = solve_system(sheet, stated, unknowns) if problem.ambition > Ambition.EQUATION else None
    except NoRootError as error:
        raise DeriveError(f"there is no real solution for {names}: {error}") from None
    if solutions is None:
        return _unsolved(sheet, stated, problem)
    within = show_solutions(sheet, unknowns, solutions)
    values = tuple(solution.values for solution in solutions)
    waived = of_some_roots(sheet, solutions, solutions)
    said = " ".join([WHERE_REAL] * bool(waived) + [SIFTING] * bool(within)) or None
    return Answer(as_result(values, unknowns), conclusion=said, solutions=values, within=within, waived=waived)


def _unsolved(sheet: Sheet, stated: list[Step], problem: Problem) -> Answer:
    """Goes as far as it can with one equation, and says what stops it."""
    unknowns, x = problem.unknowns, problem.unknowns[0]
    said = f"No closed form for {' and '.join(f'${latex(u)}$' for u in unknowns)} was found."
    if len(stated) == 1:
        if not sheet.steps:
            sheet.state(stated[0].expr)
        said = (problem.ambition > Ambition.EQUATION and linear_remainder(sheet, x)) or said
        sheet.amend(is_result=True)
        return Answer(sheet.line, solved=False, conclusion=said)
    sheet.state(n.System(*(s.expr for s in stated)))
    sheet.amend(is_result=True)
    return Answer(Tuple(*sheet.line.args), solved=False, conclusion=said)
