"""From an objective to its stationary points, and on to the one that was asked for."""

from __future__ import annotations

import sympy

from derive.algebra.length import length
from derive.algebra.likeness import SYMMETRIC, is_symmetric
from derive.algebra.signs import properties
from derive.algebra.terms import flipped, tidy_product
from derive.engine.calculus.differentiate import differentiate
from derive.engine.calculus.objectives import expands_well, rewrite_objective
from derive.engine.domains import domain_conditions
from derive.engine.optima.kinds import MAXIMUM, Aim, Stationary, classify, classify_unsolved
from derive.engine.optima.lagrange import eigenproblem, lagrangian
from derive.engine.premises import definitions, depending_on, unfolded
from derive.engine.problem import Answer, Problem
from derive.engine.sheet import Sheet
from derive.engine.simplifying.routes import shorten, shortest, tidied, tidy
from derive.engine.solving.roots import NoRootError
from derive.engine.solving.systems import Stated, as_result, show_solutions, solve_system
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, ones, power, terms, transpose, zero
from derive.expressions.node import Node
from derive.latex.write import latex
from derive.rules.catalogue import RULES


def optimise(sheet: Sheet, problem: Problem, aim: Aim) -> Answer:
    unknowns, constraints = problem.unknowns, _constraints(problem)
    f = rewrite_objective(sheet, problem, is_maximum=aim is MAXIMUM)
    multipliers: list[Node] = []
    if constraints:
        f, multipliers = lagrangian(sheet, f, constraints, problem, aim)
    expanded = sheet.steps and sheet.line == f and problem.route != "chain" and expands_well(problem, f)
    plain = expanded and any(step.expr == problem.expr for step in sheet.steps)  # not so after a logarithm
    if expanded:
        gradient, stated = _differentiate_in_place(sheet, problem, problem.expr if plain else f, aim)
    else:
        gradient, stated = _differentiate_each(sheet, problem, f, aim)
    stated += [Stated(constraint, "the constraint") for constraint in constraints]
    function = Stationary(problem.expr if plain else f, unknowns, gradient, constraints)

    if constraints and len(unknowns) == 1 and (answer := eigenproblem(sheet, stated, problem, multipliers, aim)):
        return answer
    solving = len(sheet.steps)
    try:
        solutions = solve_system(sheet, stated, [*unknowns, *multipliers])
    except NoRootError as error:
        raise DeriveError(
            f"there is no {aim.noun} to derive: the derivative is nowhere zero, as {error}",
            hint=f"Any {aim.noun} lies on the edge of the domain, or where there is no derivative.",
        ) from None
    if solutions is None:
        return Answer(_end_unsolved(sheet, stated), False, *classify_unsolved(sheet, function, aim))
    if len(stated) > 1:  # what elimination assumed of other unknowns is settled, as the point has been checked
        sheet.forget_conditions(solving)
    if len(solutions) == 1:
        show_solutions(sheet, unknowns, solutions)
    chosen, optimum, conclusion = classify(sheet, function, solutions, aim)
    if len(solutions) > 1:
        show_solutions(sheet, unknowns, chosen)
    if len(stated) > 1:
        sheet.require(domain_conditions(*(solution.values[x] for solution in chosen for x in unknowns)))
    return Answer(as_result(chosen, unknowns), True, optimum, conclusion)


def _constraints(problem: Problem) -> list[Node]:
    for x in problem.unknowns:
        if properties(x) & {"orthogonal", "binary", "simplex"}:
            hint = "Declare only its shape, and give any equation that it must meet with --subject-to."
            if "simplex" in properties(x):
                total = n.Equation(mul(transpose(ones(x.shape)), x), ONE)
                hint = f"Declare it as a probability, and add --subject-to '{latex(total)}'."
            raise DeriveError(f"{latex(x)} cannot vary freely as it is declared", hint=hint)
    known = depending_on(definitions(problem.premises), problem.unknowns)
    constraints = [unfolded(constraint, known) for constraint in problem.constraints]
    # A length is fixed by its square, which has no kink.
    return [
        c.rebuild([tidy_product(power(side, 2)) for side in c.args]) if type(c.args[0]) is n.Norm else c
        for c in constraints
    ]


def _open_first_order(sheet: Sheet, problem: Problem, aim: Aim) -> None:
    word = "derivative" if all(x.scalar for x in problem.unknowns) else "gradient"
    several = len(problem.unknowns) > 1
    subject = f"each {word}" if several else f"the {word} with respect to ${latex(problem.unknowns[0])}$"
    sheet.section(f"Set the {word}{'s' * several} to zero", f"At a {aim.noun}, {subject} vanishes.")


def _differentiate_in_place(sheet: Sheet, problem: Problem, objective: Node, aim: Aim) -> tuple[Node, list[Stated]]:
    """Differentiates the last line, an expanded quadratic, inside the equation, in one line."""
    x, label = problem.unknowns[0], sheet.number()
    wanted = n.Derivative(sheet.line, x, problem.row_gradients)
    aside, nought = sheet.scratch(wanted), zero(wanted.shape)
    gradient = differentiate(aside, then=tidy)
    _open_first_order(sheet, problem, aim)
    sheet.state(n.Equation(wanted.rebuild([objective, x]), nought), "first-order condition")
    sheet.advance(n.Equation(wanted, nought), "substitute", cites=label)
    start = len(sheet.steps)
    for step in aside.steps[1:] if aside.is_one_chain else aside.steps[-1:]:
        sheet.advance(n.Equation(step.expr, nought), step.rule or "linearity", step.reason)
    named = (RULES[step.rule] for step in sheet.steps[start:] if step.rule and RULES[step.rule].stage == "gradients")
    sheet.merge(start, " and ".join(dict.fromkeys(rule.reason for rule in named)) or "differentiate term by term")
    return tidied(sheet, flipped(gradient)) if problem.row_gradients else gradient, [Stated(sheet.line)]


def _shorten_if_much(sheet: Sheet) -> None:
    """A gradient that is about to be solved is not factored only to be multiplied out again."""
    tidy(sheet)
    shortest(sheet, tidy, shorten, margin=max(8, length(sheet.line) // 3))


def _differentiate_each(sheet: Sheet, problem: Problem, f: Node, aim: Aim) -> tuple[Node, list[Stated]]:
    gradients, stated = [], []
    for x in problem.unknowns:
        sheet.section("Differentiate" + f" with respect to ${latex(x)}$" * (len(problem.unknowns) > 1))
        sheet.state(n.Derivative(f, x, problem.row_gradients and not x.scalar), conditions=domain_conditions(f))
        gradients.append(gradient := differentiate(sheet, then=_shorten_if_much))
        reason, vanishing = "first-order condition, by", gradient
        if "diagonal" in properties(x):
            reason, vanishing = "only the diagonal varies, so take that of", n.Diag(gradient)
        elif properties(x) & SYMMETRIC and not is_symmetric(gradient):
            reason = f"${latex(x)}$ stays symmetric, so take the symmetric part of"
            vanishing = tidied(sheet, add(gradient, *map(flipped, terms(gradient))))
            sheet.claims.append((add(gradient, n.Transpose(gradient)), vanishing))
        stated.append(Stated(n.Equation(vanishing, zero(vanishing.shape)), reason, sheet.number()))
    _open_first_order(sheet, problem, aim)
    return tidied(sheet, flipped(gradients[0])) if problem.row_gradients else gradients[0], stated


def _end_unsolved(sheet: Sheet, stated: list[Stated]) -> Node:
    equations = [each.equation for each in stated]
    if len(stated) > 1:
        sheet.state(n.System(*equations), "the stationarity equations")
    elif sheet.line != equations[0]:
        sheet.state(*stated[0])
    sheet.number()
    sheet.amend(is_result=True)
    return equations[0] if len(stated) == 1 else sympy.Tuple(*equations)
