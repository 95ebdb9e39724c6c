"""From an objective to its stationary points, and on to the one that was asked for."""

from __future__ import annotations

import sympy

from derive.algebra.likeness import SYMMETRIC, is_symmetric
from derive.algebra.signs import NONZERO, properties
from derive.algebra.terms import flipped
from derive.engine.derivatives import expands_well, rewrite_objective
from derive.engine.differentiate import differentiate
from derive.engine.domains import domain_conditions, is_smooth_on_convex_domain
from derive.engine.optima.curvature import Curvature
from derive.engine.optima.lagrange import eigenproblem, lagrangian
from derive.engine.premises import definitions, depending_on, unfolded
from derive.engine.problem import Answer, Problem
from derive.engine.record import Optimum
from derive.engine.sheet import Sheet
from derive.engine.simplify import tidied, tidy
from derive.engine.solving.roots import NoRootError
from derive.engine.solving.systems import Solution, Stated, as_result, show_solutions, solve_system
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, ones, terms, transpose, zero
from derive.expressions.node import Node
from derive.latex.write import latex

_KINDS = {1: "minimum", -1: "maximum"}


def optimise(sheet: Sheet, problem: Problem, sign: int) -> Answer:
    """Minimises for sign 1, and maximises for sign -1."""
    unknowns, constraints = problem.unknowns, _constraints(problem)
    f = rewrite_objective(sheet, problem, take_logarithm=sign < 0)
    multipliers: list[Node] = []
    if constraints:
        f, multipliers = lagrangian(sheet, f, constraints, problem, sign)
    if sheet.steps and not constraints and len(unknowns) == 1 and expands_well(problem, f) and problem.route != "chain":
        gradients, stationary = _set_expanded_to_zero(sheet, problem, f, sign)
    else:
        gradients, stationary = _differentiate_each(sheet, problem, f, sign)
    stationary += [Stated(constraint, "the constraint") for constraint in constraints]

    if constraints and len(unknowns) == 1 and (answer := eigenproblem(sheet, stationary, problem, multipliers, sign)):
        return answer
    try:
        solutions = solve_system(sheet, stationary, [*unknowns, *multipliers])
    except NoRootError as error:
        raise DeriveError(
            f"there is no {_KINDS[sign]} where the derivative is zero: that equation has no solution, as {error}"
        ) from None
    if solutions is None:
        return _unsolved(sheet, problem, f, gradients, stationary, sign)
    if len(solutions) == 1:
        show_solutions(sheet, unknowns, solutions)
    chosen, optimum, conclusion = _classify(sheet, f, problem, constraints, gradients[0], solutions, sign)
    if len(solutions) > 1:
        show_solutions(sheet, unknowns, chosen)
    return Answer(as_result(chosen, unknowns), True, optimum, conclusion)


def _constraints(problem: Problem) -> list[Node]:
    known = depending_on(definitions(problem.premises), problem.unknowns)
    constraints = [unfolded(constraint, known) for constraint in problem.constraints]
    for x in problem.unknowns:
        if "orthogonal" in properties(x) or "binary" in properties(x):
            hint = "Declare only its shape, and give any equation that it must meet with --subject-to."
            raise DeriveError(f"{latex(x)} cannot vary freely as it is declared", hint=hint)
        if "simplex" in properties(x):
            raise DeriveError(
                f"{latex(x)} cannot vary freely as it is declared",
                hint=f"Declare it as a probability, and add --subject-to '{latex(n.Equation(mul(transpose(ones(x.shape)), x), ONE))}'.",
            )
    return constraints


def _first_order(problem: Problem, sign: int) -> tuple[str, str]:
    word = "derivative" if all(x.scalar for x in problem.unknowns) else "gradient"
    several = len(problem.unknowns) > 1
    subject = f"each {word}" if several else f"the {word} with respect to ${latex(problem.unknowns[0])}$"
    return f"Set the {word}{'s' * several} to zero", f"At a {_KINDS[sign]}, {subject} vanishes."


def _set_expanded_to_zero(sheet: Sheet, problem: Problem, f: Node, sign: int) -> tuple[list[Node], list[Stated]]:
    """Differentiates inside the equation, in one line."""
    x, label = problem.unknowns[0], sheet.number()
    wanted = n.Derivative(f, x, problem.row_gradients)
    aside, nought = sheet.scratch(wanted), zero(wanted.shape)
    differentiate(aside, short=False)
    tidy(aside)
    sheet.section(*_first_order(problem, sign))
    sheet.state(n.Equation(wanted.rebuild([problem.expr, x]), nought), "first-order condition")
    sheet.advance(n.Equation(wanted, nought), "substitute", cites=label)
    start = len(sheet.steps)
    in_place = all(step.before is not None for step in aside.steps[1:])
    for step in aside.steps[1:] if in_place else aside.steps[-1:]:
        sheet.advance(n.Equation(step.expr, nought), step.rule or "linearity", step.reason)
    used = [step.reason for step in sheet.steps[start:] if step.reason.startswith("$\\frac")]
    sheet.merge(start, "; ".join(["term by term", *dict.fromkeys(used)]) if used else "differentiate term by term")
    return [flipped(aside.line) if problem.row_gradients else aside.line], [Stated(sheet.line)]


def _differentiate_each(sheet: Sheet, problem: Problem, f: Node, sign: int) -> tuple[list[Node], list[Stated]]:
    gradients, stationary = [], []
    for x in problem.unknowns:
        sheet.section("Differentiate" + f" with respect to ${latex(x)}$" * (len(problem.unknowns) > 1))
        sheet.state(n.Derivative(f, x, problem.row_gradients), conditions=domain_conditions(f))
        gradient = differentiate(sheet)
        reason, condition = "set to zero the derivative in", gradient
        if "diagonal" in properties(x):
            reason, condition = "only the diagonal varies; take it from", n.Diag(gradient)
        elif properties(x) & SYMMETRIC and not is_symmetric(gradient):
            reason, condition = (
                f"${latex(x)}$ stays symmetric; take the symmetric part of",
                tidied(sheet, add(*terms(gradient), *map(flipped, terms(gradient)))),
            )
            sheet.claims.append((add(gradient, n.Transpose(gradient)), condition))
        gradients.append(tidied(sheet, flipped(gradient)) if problem.row_gradients else gradient)
        stationary.append(Stated(n.Equation(condition, zero(condition.shape)), reason, sheet.number()))
    sheet.section(*_first_order(problem, sign))
    return gradients, stationary


def _classify(
    sheet: Sheet,
    f: Node,
    problem: Problem,
    constraints: list[Node],
    gradient: Node,
    solutions: list[Solution],
    sign: int,
) -> tuple[list[Solution], Optimum, str]:
    kind, start = _KINDS[sign], sheet.mark()
    sheet.section(f"Check that it is a {kind}" if len(solutions) == 1 else f"Find the {kind} among them")
    try:
        curvature = Curvature(sheet, f, problem.unknowns, gradient, constraints)
    except DeriveError:
        sheet.restore(start)
        return solutions, "stationary", f"The derivative is zero here. Whether it is a {kind} has not been shown."
    shapes = [curvature.at(solution) for solution in solutions]
    judged = list(zip(solutions, shapes, strict=True))
    right = [(s, shape) for s, shape in judged if -sign not in shape.signs]
    unclear = [s for s, shape in judged if sign in shape.signs and -sign in shape.signs and shape.signs != NONZERO]
    unclear += [
        s for s, shape in judged if constraints and 0 in shape.signs and not shape.everywhere and s not in unclear
    ]
    name, whose = curvature.name, "Lagrangian" if constraints else "objective"
    if not right and not unclear:
        other = "saddle point" if shapes[0].signs == NONZERO else _KINDS[-sign]
        hint = f"Use {'maximize' if sign > 0 else 'minimize'} to find it." if shapes[0].signs != NONZERO else None
        point = ", ".join(latex(n.Equation(x, solutions[0].values[x])) for x in problem.unknowns)
        which = f"the stationary point {point} is a {other}" if len(solutions) == 1 else "no stationary point is one"
        raise DeriveError(f"there is no {kind} to derive: {which}", hint=hint)
    if not right:
        return (
            unclear,
            "stationary",
            f"The sign of the {name} is not settled by the declarations, so this is only known to be a stationary point.",
        )
    best = [s for s, shape in right if shape.everywhere]
    shape = next(shape for _, shape in right if shape.everywhere or not best)
    adjective = "positive" if sign > 0 else "negative"
    if curvature.form.scalar and curvature.by_hessian:
        adjective = adjective if 0 not in shape.signs else f"never {'negative' if sign > 0 else 'positive'}"
    else:
        adjective += " semidefinite" if 0 in shape.signs else " definite"
    if best:
        bend = "convex" if sign > 0 else "concave"
        where = " along the constraint" if constraints else ""
        return (
            best,
            "global",
            f"The {name} is {adjective} everywhere, so the {whose} is {bend}{where} and this is a global {kind}.",
        )
    said = f"The {name} is {adjective} there"
    x = problem.unknowns[0]
    if (
        len(solutions) == 1
        and curvature.by_hessian
        and x.scalar
        and not constraints
        and is_smooth_on_convex_domain(f, [x])
    ):
        return solutions, "global", f"{said}, and it is the only stationary point, so this is a global {kind}."
    left_out = " The test does not decide the other stationary points." if unclear else ""
    return [s for s, _ in right], "local", f"{said}, so this is a local {kind}.{left_out}"


def _unsolved(
    sheet: Sheet, problem: Problem, f: Node, gradients: list[Node], stationary: list[Stated], sign: int
) -> Answer:
    equations = [stated.equation for stated in stationary]
    line = equations[0] if len(equations) == 1 else n.System(*equations)
    if sheet.line != line:
        sheet.state(line, *(stationary[0][1:] if len(equations) == 1 else ("the stationarity equations",)))
    sheet.number()
    sheet.amend(is_result=True)
    result = line if len(equations) == 1 else sympy.Tuple(*equations)
    names = " and ".join(f"${latex(x)}$" for x in problem.unknowns)
    said = (
        f"No closed form for {names} was found, so the derivation ends at the equation that a {_KINDS[sign]} must meet."
    )
    if problem.constraints or not is_smooth_on_convex_domain(f, problem.unknowns):
        return Answer(result, False, "stationary", said)
    aside = sheet.scratch(f)
    try:
        shape = Curvature(aside, f, problem.unknowns, gradients[0], []).everywhere()
    except DeriveError:
        return Answer(result, False, "stationary", said)
    if shape.signs - {0} == {-sign}:
        bend = "concave" if sign > 0 else "convex"
        raise DeriveError(
            f"there is no {_KINDS[sign]} to derive: the objective is {bend}, so any stationary point is a {_KINDS[-sign]}"
        )
    if -sign in shape.signs:
        return Answer(result, False, "stationary", said)
    sheet.claims += aside.claims
    bend = "convex" if sign > 0 else "concave"
    return Answer(
        result, False, "global", f"{said} The objective is {bend}, so any solution is a global {_KINDS[sign]}."
    )
