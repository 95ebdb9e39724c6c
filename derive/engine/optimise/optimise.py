"""From an objective to its stationary points, and on to the one that was asked for."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from derive.algebra.canonical import SYMMETRIC, is_symmetric
from derive.algebra.domains import domain_conditions
from derive.algebra.entailment import independent
from derive.algebra.length import length
from derive.algebra.signs import properties
from derive.algebra.terms import flipped, tidy_product
from derive.engine.calculus.differentiate import differentiate
from derive.engine.calculus.objectives import Objective, expands_well, rewrite_objective
from derive.engine.certified_steps import in_one_line, on_both_sides, placed, standing_alone
from derive.engine.optimise.classification import Aim, classify, classify_unsolved, elsewhere, none_found, not_shown
from derive.engine.optimise.curvature import Stationary
from derive.engine.optimise.lagrange import eigenproblem, lagrangian
from derive.engine.premises import unfolding
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shorten, shortest, tidied, tidy
from derive.engine.solve.roots import NoRootError
from derive.engine.solve.systems import SIFTING, WHERE_REAL, of_some_roots, show_solutions, solve_system
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.as_stock import Tuple
from derive.expressions.build import ONE, add, mul, ones, power, terms, transpose, zero
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import subterms
from derive.kernel.problem import Ambition, Answer, Problem, as_result
from derive.kernel.record import Certificate, Condition, Inference, Step
from derive.latex.printing.write import latex
from derive.premises.definitions import definitions, depending_on
from derive.rules.catalogue import RULES


def optimise(sheet: Sheet, problem: Problem, aim: Aim) -> Answer:
    start, region = sheet.mark(), sheet.region
    objective = rewrite_objective(sheet, problem, by_logarithms=True)
    if not objective.assumed:
        return by_stationary_points(sheet, problem, aim, objective)
    sheet.region = narrowed = region.narrowed(*objective.assumed)
    if has(region.formulas[0], n.Product):  # the factors of a likelihood are taken to be positive
        return _only_where(by_stationary_points(sheet, problem, aim, objective), objective)
    by_logarithms = None
    with suppress(DeriveError):
        by_logarithms = answer if (answer := by_stationary_points(sheet, problem, aim, objective)).solved else None
    if by_logarithms and objective.is_logarithm and len(objective.assumed) == 1:  # it is positive just there
        return by_logarithms
    worked = sheet.mark()
    sheet.restore(start)
    sheet.region = region
    direct = by_stationary_points(sheet, problem, aim, rewrite_objective(sheet, problem, by_logarithms=False))
    if direct.solved or not by_logarithms:
        return direct
    sheet.restore(worked)
    sheet.region = narrowed
    return _only_where(by_logarithms, objective)


def _only_where(answer: Answer, objective: Objective) -> Answer:
    assumed = independent(objective.assumed, ())
    where = " and ".join(Condition(statement).prose for statement in assumed)
    said = f"{answer.conclusion} Only values with {where} are considered."
    return answer._replace(within=(*answer.within, *assumed), conclusion=said)


def by_stationary_points(sheet: Sheet, problem: Problem, aim: Aim, objective: Objective) -> Answer:
    unknowns, given = problem.unknowns, _constraints(problem)
    f, multipliers, constraints = objective.f, list[Node](), [step.expr for step in given]
    if constraints:
        f, multipliers = lagrangian(sheet, f, constraints, problem, aim)
    name = objective.name or ("logarithm of the objective" if objective.is_logarithm else "objective")
    name = "Lagrangian" if constraints else name
    about = {"multipliers": multipliers, "is_logarithm": objective.is_logarithm}
    if sheet.steps and sheet.line == f and problem.route != "chain" and expands_well(problem, f):
        function = Stationary(f if objective.is_logarithm else problem.expr, unknowns, (), (), name)
        gradients, stated = _differentiate_in_place(sheet, problem, function, aim, about)
    else:
        function = Stationary(f, unknowns, (), constraints, name)
        gradients, stated = _differentiate_each(sheet, problem, function, aim, about)
    function, stated = function._replace(gradients=gradients), stated + given
    if constraints and len(unknowns) == 1 and (answer := eigenproblem(sheet, stated, problem, multipliers, aim)):
        return answer
    solving, by_curvature = len(sheet.steps), problem.ambition is Ambition.OPTIMUM
    try:
        solutions = (
            solve_system(sheet, stated, [*unknowns, *multipliers]) if problem.ambition > Ambition.EQUATION else None
        )
    except NoRootError as error:
        raise none_found(sheet, function, aim, f"no point of the domain is stationary, as {error}") from None
    fixed = " The other members are held fixed." * (not constraints and _couples_members(gradients, unknowns))
    if solutions is None:
        result, kind = _end_unsolved(sheet, stated), classify_unsolved(sheet, function, aim, by_curvature)
        return Answer(result, False, *kind._replace(said=kind.said + fixed))
    assumed = frozenset(sheet.conditions(solving) if len(stated) > 1 else ())
    within = show_solutions(sheet, unknowns, solutions) if len(solutions) == 1 else ()
    chosen, kind = classify(sheet, function, solutions, aim) if by_curvature else (solutions, not_shown(aim))
    if len(solutions) > 1:
        within = show_solutions(sheet, unknowns, chosen)
    values = tuple(solution.values for solution in chosen)
    needs = domain_conditions(*(solution[x] for solution in values for x in unknowns)) if len(stated) > 1 else []
    sheet.require(needs)
    needs += [need for solution in values for need in sheet.region.conditions_on(solution)]
    partial = of_some_roots(sheet, solutions, chosen)
    said = " ".join([kind.said + fixed, *[WHERE_REAL] * bool(partial and len(chosen) > 1), *[SIFTING] * bool(within)])
    return Answer(
        as_result(values, unknowns),
        True,
        kind.optimum,
        said,
        kind.claims,
        values,
        within,
        (assumed - {*needs}) | partial,
    )


def _couples_members(gradients: list[Node], unknowns: tuple[Node, ...]) -> bool:
    families = {x.arg for x in unknowns if type(x) is n.Member}
    sums = [part for gradient in gradients for part in subterms(gradient) if isinstance(part, n.Counted)]
    members = ((total, part) for total in sums for part in subterms(total) if type(part) is n.Member)
    return any(member.arg in families and total.index in member.symbols for total, member in members)


def adds_to_one(x: Node) -> Node:
    return n.Equation(mul(transpose(ones(x.shape)), x), ONE)


def _constraints(problem: Problem) -> list[Step]:
    for x in problem.unknowns:
        if properties(x) & {"orthogonal", "binary", "simplex", "integer"} and adds_to_one(x) not in problem.constraints:
            hint = "Declare only its shape, and give any equation that it must meet with --subject-to."
            if "simplex" in properties(x):
                hint = f"Declare it as a probability, and add --subject-to '{latex(adds_to_one(x))}'."
            raise DeriveError(f"{latex(x)} cannot vary freely as it is declared", hint=hint)
    known = depending_on(definitions(problem.premises), problem.unknowns)
    return [_stating(constraint, known) for constraint in problem.constraints]


def _stating(constraint: Node, known: dict[Node, n.Equation]) -> Step:
    """A constraint with its names written out. A length is fixed by its square, which has no kink."""
    steps = [Step(constraint, None, "the constraint"), *unfolding(constraint, known)]
    if type(steps[-1].expr.args[0]) is n.Norm:
        steps.append(on_both_sides(steps[-1].expr, lambda side: tidy_product(power(side, 2)), "both-sides", ""))
    return in_one_line(steps)


def _open_first_order(sheet: Sheet, function: Stationary, aim: Aim) -> None:
    unknowns = function.unknowns
    word, several = "derivative" if all(x.scalar for x in unknowns) else "gradient", len(unknowns) > 1
    subject = f"each {word}" if several else f"the {word} with respect to ${latex(unknowns[0])}$"
    where = elsewhere(sheet, function._replace(constraints=()))
    point = f"a {aim.noun} that is not {where}" if where else f"a {aim.noun}"
    sheet.section(f"Set the {word}{'s' * several} to zero", f"At {point}, {subject} vanishes.")


def _vanishing(f: Node, x: Node, slope: Node, reason: str, cites: str | None = None, **about: Any) -> Step:
    equation = n.Equation(slope, zero(slope.shape))
    certificate = Certificate(f, Inference.STATIONARY, equation, bindings={"unknown": x, **about})
    return standing_alone(Step.of(certificate, reason), cites)


def _differentiate_in_place(
    sheet: Sheet, problem: Problem, function: Stationary, aim: Aim, about: dict[str, Any]
) -> tuple[list[Node], list[Step]]:
    """Differentiates the last line, an expanded quadratic, inside the equation, in one line."""
    x, label = problem.unknowns[0], sheet.number()
    wanted = n.Derivative(sheet.line, x, problem.row_gradients)
    aside = sheet.scratch(wanted)
    gradient = differentiate(aside, then=tidy)
    _open_first_order(sheet, function, aim)
    sheet.write(_vanishing(function.f, x, wanted.rebuild([function.f, x]), "first-order condition", **about))
    sheet.advance(n.Equation(wanted, zero(wanted.shape)), "substitute", cites=label)
    start, chain = len(sheet.steps), aside.last_chain()
    for step in chain if aside.is_one_chain else [in_one_line(chain)]:
        sheet.proceed(placed(step, sheet.line, (0,)))
    named = (RULES[step.rule] for step in sheet.steps[start:] if step.rule and RULES[step.rule].stage == "gradients")
    sheet.merge(start, " and ".join(dict.fromkeys(rule.reason for rule in named)) or "differentiate term by term")
    return [tidied(sheet, flipped(gradient)) if problem.row_gradients else gradient], [Step(sheet.line)]


def _shorten_if_much(sheet: Sheet) -> None:
    """A gradient that is about to be solved is not factored only to be multiplied out again."""
    tidy(sheet)
    shortest(sheet, tidy, shorten, margin=max(8, length(sheet.line) // 3))


def _differentiate_each(
    sheet: Sheet, problem: Problem, function: Stationary, aim: Aim, about: dict[str, Any]
) -> tuple[list[Node], list[Step]]:
    f, gradients, stated = function.f, [], []
    for x in problem.unknowns:
        as_row = problem.row_gradients and not x.scalar
        sheet.section("Differentiate" + f" with respect to ${latex(x)}$" * (len(problem.unknowns) > 1))
        sheet.state(n.Derivative(f, x, as_row), conditions=domain_conditions(f))
        slope = differentiate(sheet, then=_shorten_if_much)
        if problem.model and any(
            type(part) is n.Pow and x == part.arg and part.args[1].symbols for part in subterms(slope)
        ):
            sheet.polish("same-base")
            slope = sheet.line
        gradients.append(tidied(sheet, flipped(slope)) if as_row else slope)
        reason, is_symmetrised = "first-order condition, by", False
        if "diagonal" in properties(x) and not x.scalar:
            reason, slope = "only the diagonal varies, so take that of", n.Diag(slope)
        elif is_symmetrised := bool(properties(x) & SYMMETRIC) and not is_symmetric(slope):
            reason = f"${latex(x)}$ stays symmetric, so take the symmetric part of"
            slope = tidied(sheet, add(slope, *map(flipped, terms(slope))))
        stated.append(_vanishing(f, x, slope, reason, sheet.number(), is_symmetrised=is_symmetrised, **about))
    _open_first_order(sheet, function, aim)
    return gradients, stated


def _end_unsolved(sheet: Sheet, stated: list[Step]) -> Node:
    equations = [each.expr for each in stated]
    if len(stated) > 1:
        evidence = tuple(certificate for each in stated for certificate in each.evidence)
        sheet.write(Step(n.System(*equations), None, "the stationarity equations", certificates=evidence))
    elif sheet.line != equations[0]:
        sheet.write(stated[0])
    sheet.number()
    sheet.amend(is_result=True)
    return equations[0] if len(stated) == 1 else Tuple(*equations)
