"""The verb `fisher`."""

from __future__ import annotations

from collections.abc import Callable

from derive.algebra.domains import has_kink
from derive.algebra.signs import properties
from derive.algebra.terms import flipped
from derive.engine.analysis.evaluate import evaluate_analysis
from derive.engine.calculus.differentiate import differentiate
from derive.engine.certified_steps import naming, new_name
from derive.engine.components import worked_out
from derive.engine.models.likelihood import model_of, open_logarithm, write_densities
from derive.engine.models.wording import condense, positive_factors
from derive.engine.moments.working import work_out_moments
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shorten, shortened, tidied, tidy
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, add, mul, neg, transpose
from derive.expressions.node import Node
from derive.expressions.queries import depends, has
from derive.expressions.shapes import SCALAR
from derive.expressions.walk import substitute, subterms
from derive.kernel.model import Source
from derive.kernel.problem import Answer, Problem
from derive.latex.printing.write import latex
from derive.oracle.decide import Oracle
from derive.premises.substitution import replaced


def fisher(sheet: Sheet, problem: Problem) -> Answer:
    unknowns = problem.unknowns
    _refuse_irregular(problem)
    _refuse_improper(problem)
    sheet.known = []  # a name such as the sample mean would hide what is random
    sheet.section("Write the log-likelihood")
    sheet.state(n.Call("log", problem.expr))
    write_densities(sheet, model_of(problem))
    open_logarithm(sheet, unknowns)
    condense(sheet, 2)
    f, start, scores = sheet.line, len(sheet.steps), []
    places = range(len(unknowns))
    pairs = [(j, k) for j in places for k in places if j <= k]
    sheet.section("Find the score")
    for x in unknowns:
        sheet.state(n.Derivative(f, x))
        scores.append(differentiate(sheet, then=tidy))
    condense(sheet, start)
    if has_kink(f, unknowns):
        sheet.section("Take the mean", "There is a kink, so take the mean square of each observation's score.")
        upper = {(j, k): _by_observations(sheet, problem, _squared_score, unknowns[j], unknowns[k]) for j, k in pairs}
    else:
        sheet.section("Differentiate again", "The information is minus the mean of the second derivative.")
        upper = {(j, k): _entry(sheet, problem, scores[j], unknowns[j], unknowns[k]) for j, k in pairs}
    rows = [[upper.get((j, k)) or tidied(sheet, flipped(upper[k, j])) for k in places] for j in places]
    result = n.Block(rows) if len(rows) > 1 else rows[0][0]
    if sheet.line != result:
        name = new_name([r"\mathcal{I}"], result.shape, f, *problem.premises)
        reason = "the information matrix, which is symmetric" if len(rows) > 1 else "the data do not occur in it"
        sheet.write(naming(name, result, reason))
    sheet.amend(is_result=True)
    return Answer(result)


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
    curvature = differentiate(sheet, then=tidy)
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
    sheet.advance(positive_factors(sheet, sheet.line), "regroup-factors")
