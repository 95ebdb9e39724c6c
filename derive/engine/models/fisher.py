"""The verb `fisher`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from derive.algebra.domains import has_kink
from derive.algebra.signs import properties
from derive.algebra.terms import flipped, tidy_product
from derive.engine.analysis.evaluate import evaluate_analysis
from derive.engine.calculus.differentiate import differentiate
from derive.engine.certified_steps import naming, new_name
from derive.engine.components import worked_out
from derive.engine.models.chain import Link, link_of
from derive.engine.models.likelihood import model_of, open_logarithm, write_densities
from derive.engine.models.wording import condense, positive_factors
from derive.engine.moments.working import work_out_moments
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shorten, shortened, shortest, tidied, tidy
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, add, mul, neg, power, transpose
from derive.expressions.node import Node
from derive.expressions.queries import depends, has
from derive.expressions.shapes import SCALAR
from derive.expressions.walk import substitute, subterms
from derive.kernel.model import Source
from derive.kernel.problem import Answer, Problem
from derive.latex.printing.write import latex
from derive.oracle.decide import Oracle
from derive.premises.substitution import replaced
from derive.rules.rule_sets import OPEN, TIDY

Place = tuple[int, int]  # in the information matrix


def fisher(sheet: Sheet, problem: Problem) -> Answer:
    unknowns = problem.unknowns
    _refuse_irregular(problem)
    _refuse_improper(problem)
    sheet.known = []  # a name such as the sample mean would hide what is random
    places = range(len(unknowns))
    pairs = [(j, k) for j in places for k in places if j <= k]
    start, upper = sheet.mark(), None
    if link := link_of(problem):
        with suppress(DeriveError):
            upper = _by_chain_rule(sheet, problem, link, pairs)
    if not upper:
        sheet.restore(start)
        upper = _directly(sheet, problem, pairs)
    rows = [[upper.get((j, k)) or tidied(sheet, flipped(upper[k, j])) for k in places] for j in places]
    result = n.Block(rows) if len(rows) > 1 else rows[0][0]
    reason = "the information" if sheet.line == result else "minus the second derivative, which has no data in it"
    reason = "the information matrix, which is symmetric" if len(rows) > 1 else reason
    name = rf"\mathcal{{I}}({', '.join(map(latex, unknowns))})"
    sheet.write(naming(new_name([name], result.shape, problem.expr, *problem.premises), result, reason))
    sheet.amend(is_result=True)
    return Answer(result)


def _directly(sheet: Sheet, problem: Problem, pairs: list[Place]) -> dict[Place, Node]:
    unknowns = problem.unknowns
    sheet.section("Write the log-likelihood")
    sheet.state(n.Call("log", problem.expr))
    write_densities(sheet, model_of(problem))
    open_logarithm(sheet, unknowns)
    condense(sheet, 2)
    f, start, scores = sheet.line, len(sheet.steps), []
    sheet.section("Find the score")
    for x in unknowns:
        sheet.state(n.Derivative(f, x))
        scores.append(differentiate(sheet, then=_tidy_powers))
    condense(sheet, start)
    if has_kink(f, unknowns):
        sheet.section("Take the mean", "There is a kink, so take the mean square of each observation's score.")
        return {(j, k): _by_observations(sheet, problem, _squared_score, unknowns[j], unknowns[k]) for j, k in pairs}
    sheet.section("Differentiate again", "The information is minus the mean of the second derivative.")
    return {(j, k): _entry(sheet, problem, scores[j], unknowns[j], unknowns[k]) for j, k in pairs}


def _by_chain_rule(sheet: Sheet, problem: Problem, link: Link, pairs: list[Place]) -> dict[Place, Node]:
    """The information about the parameter of the family, times the product of its slopes."""
    parameter, u, plain = link
    said = f"The unknown enters only through ${latex(n.Equation(u, parameter))}$. Take one observation."
    sheet.section(f"Find the information about ${latex(u)}$", said)
    sheet.state(n.Call("log", plain.density))
    sheet.rewrite("densities")
    open_logarithm(sheet, (u,))
    for _ in range(2):
        start = len(sheet.steps)
        sheet.state(n.Derivative(sheet.line, u))
        differentiate(sheet, then=_tidy_powers)
        condense(sheet, start)
    sheet.section(None, "The information is minus the mean of the second derivative.")
    value = n.Symbol(latex(plain.variable), properties=plain.kind - {"random"})
    sheet.state(n.Neg(plain.mean(substitute(sheet.line, {plain.variable: value}), value)))
    own, slopes = substitute(_mean(sheet, problem), {u: parameter}), []
    sheet.section(f"Differentiate ${latex(u)}$")
    for x in problem.unknowns:
        start = len(sheet.steps)
        sheet.state(n.Derivative(parameter, x))
        slopes.append(differentiate(sheet, then=tidy))
        condense(sheet, start)
    source, upper = model_of(problem).data[0], {}
    said = f"The score is that of ${latex(u)}$ times the slope, so the information gains the slope twice."
    sheet.section("Use the chain rule", said + " Independent observations add." * bool(source.members))
    for j, k in pairs:
        square = (
            tidy_product(power(slopes[j], 2)) if j == k and slopes[j].scalar else mul(slopes[j], transpose(slopes[k]))
        )
        sheet.state(source.total(mul(own, square)))
        start = len(sheet.steps)
        shortest(sheet, tidy, shorten, _by_pythagoras, margin=4)
        sheet.rewrite("exp-power", "arithmetic")
        shortest(sheet, lambda _: None, lambda sheet: sheet.polish("same-base"), margin=0)
        sheet.advance(positive_factors(sheet, sheet.line), "regroup-factors")
        sheet.merge(start, "simplify")
        upper[j, k] = sheet.line
    return upper


def _by_pythagoras(sheet: Sheet) -> None:
    sheet.rewrite("arithmetic", "powers")
    if sheet.rewrite("pythagoras"):
        shorten(sheet)


def _tidy_powers(sheet: Sheet) -> None:
    tidy(sheet)
    shortest(sheet, tidy, lambda sheet: sheet.polish("same-base", *TIDY), margin=0)


def _refuse_irregular(problem: Problem) -> None:
    for x in problem.unknowns:
        for bound in (bound for source in model_of(problem).data for bound in source.support if depends(bound, x)):
            why = "The score then need not have a mean of 0, and the Cramér-Rao bound may fail."
            raise DeriveError(
                f"the Fisher information is not derived where the support depends on {latex(x)}: {latex(bound)}",
                hint=why,
            )
        if x.shape[1] != 1:
            raise DeriveError(
                f"the information about the matrix {latex(x)} is no matrix", hint="Ask for a scalar or a vector."
            )
        if "simplex" in properties(x):
            raise DeriveError(f"the entries of {latex(x)} add up to 1, so they are not free parameters")


def _refuse_improper(problem: Problem) -> None:
    """Means under a formula need its range."""
    for source in (source for source in model_of(problem).data if not source.distribution):
        total = source.mean(ONE, _dummy(source, problem))
        if Oracle(problem.premises).check(total, ONE).status != "equal":
            hint = "Give the range of its variable and of its parameters, and declare a count to be an integer."
            raise DeriveError(f"{latex(total)} is not found to be 1, so this is no density", hint=hint)


def _entry(sheet: Sheet, problem: Problem, score: Node, x: Node, y: Node) -> Node:
    start, data = len(sheet.steps), [source.variable for source in model_of(problem).data]
    sheet.state(n.Derivative(score, y, x.scalar and not y.scalar))
    curvature = differentiate(sheet, then=_tidy_powers)
    condense(sheet, start)
    if not depends(curvature, *data):
        aside = sheet.scratch(neg(curvature))
        _factored(aside)
        return aside.line
    if not all("random" in source.kind for source in model_of(problem).data):
        return _by_observations(sheet, problem, _bending, x, y)
    sheet.state(n.Neg(n.Expectation(curvature)))
    return _mean(sheet, problem)


def _by_observations(sheet: Sheet, problem: Problem, share: Callable[..., Node], x: Node, y: Node) -> Node:
    """Adds up the mean of each observation's `share`, under its own density."""
    means = []
    for source in model_of(problem).data:
        value = _dummy(source, problem)
        aside = sheet.scratch(n.Call("log", substitute(source.density, {source.variable: value})))
        aside.rewrite("densities")
        open_logarithm(aside, problem.unknowns)
        means.append(source.total(source.mean(share(sheet, aside.line, x, y), value)))
    sheet.state(add(*means))
    signs = (part for part in subterms(sheet.line) if type(part) is n.Pow and part.arg.data == ("sign",))
    sheet.advance(replaced(sheet.line, {part: ONE for part in signs if part.args[1] == TWO}), "mean-sign-squared")
    return _mean(sheet, problem)


def _dummy(source: Source, problem: Problem) -> Node:
    """A variable to integrate over, in place of one observation."""
    name = new_name("xuv", SCALAR, problem.expr, *problem.premises).name
    return n.Symbol(name, source.variable.shape, source.kind - {"random"})


def _slope(sheet: Sheet, f: Node, x: Node, as_row: bool = False) -> Node:
    return differentiate(sheet.scratch(n.Derivative(f, x, as_row)), then=tidy)


def _squared_score(sheet: Sheet, f: Node, x: Node, y: Node) -> Node:
    return tidied(sheet, mul(_slope(sheet, f, x), transpose(_slope(sheet, f, y))))


def _bending(sheet: Sheet, f: Node, x: Node, y: Node) -> Node:
    return shortened(sheet, neg(_slope(sheet, _slope(sheet, f, x), y, x.scalar and not y.scalar)))


def _mean(sheet: Sheet, problem: Problem) -> Node:
    """Works out the mean that is the last line."""
    wanted, start = sheet.line, len(sheet.steps)
    work_out_moments(sheet, problem.premises)
    evaluate_analysis(sheet)
    if has(sheet.line, n.Functional) or depends(sheet.line, *(source.variable for source in model_of(problem).data)):
        raise DeriveError(f"the information needs {latex(wanted)}, for which no closed form was found")
    sheet.merge(start, "put in the moments of the data")
    start = len(sheet.steps)
    _factored(sheet)
    sheet.merge(
        start - (len(problem.unknowns) > 1),
        "put in the moments, and simplify" if len(problem.unknowns) > 1 else "simplify",
    )
    return sheet.line


def _factored(sheet: Sheet) -> None:
    """As one product of factors that are positive, as p (1 - p) is, where that is no longer."""
    if has(sheet.line, n.Block) and (entries := worked_out(sheet.line)):
        sheet.advance(entries, "components", "pick out the entries")
    shorten(sheet)
    if any(type(part) is n.Pow and part.args[1].symbols for part in subterms(sheet.line)):
        shortest(sheet, tidy, _multiply_powers_out)
    sheet.advance(positive_factors(sheet, sheet.line), "regroup-factors")


def _multiply_powers_out(sheet: Sheet) -> None:
    sheet.rewrite(*TIDY, *OPEN, "same-base")
    shorten(sheet)
