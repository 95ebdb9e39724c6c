"""The verb `fisher`."""

from __future__ import annotations

from derive.algebra.domains import has_kink
from derive.algebra.signs import properties
from derive.algebra.terms import flipped
from derive.engine.calculus.differentiate import differentiate, prepare
from derive.engine.certified_steps import naming, new_name
from derive.engine.models.likelihood import model_of, open_logarithm, write_densities
from derive.engine.models.wording import condense, positive_factors
from derive.engine.moments.working import work_out_moments
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shorten, tidied, tidy
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import neg
from derive.expressions.node import Node
from derive.expressions.queries import depends, has
from derive.kernel.problem import Answer, Problem
from derive.latex.printing.write import latex


def fisher(sheet: Sheet, problem: Problem) -> Answer:
    unknowns = problem.unknowns
    _refuse_irregular(problem)
    sheet.known = []  # a name such as the sample mean would hide what is random
    sheet.section("Write the log-likelihood")
    sheet.state(n.Call("log", problem.expr))
    write_densities(sheet, model_of(problem))
    open_logarithm(sheet, unknowns)
    for x in unknowns:
        prepare(sheet, x)
    condense(sheet, 2)
    f, start, scores = sheet.line, len(sheet.steps), []
    if has_kink(f, unknowns):
        raise DeriveError("the log-likelihood has a kink, so its second derivative does not give the information")
    sheet.section("Find the score")
    for x in unknowns:
        sheet.state(n.Derivative(f, x))
        scores.append(differentiate(sheet, then=tidy))
    condense(sheet, start)
    sheet.section("Differentiate again", "The information is minus the mean of the second derivative.")
    places = range(len(unknowns))
    pairs = [(j, k) for j in places for k in places if j <= k]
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
            why = "The score then has no mean of 0, and the Cramér-Rao bound does not hold."
            raise DeriveError(
                f"there is no Fisher information where the support depends on {latex(x)}: {latex(bound)}", hint=why
            )
        if x.shape[1] != 1:
            raise DeriveError(
                f"the information about the matrix {latex(x)} is no matrix", hint="Ask for a scalar or a vector."
            )
        if "simplex" in properties(x):
            raise DeriveError(f"the entries of {latex(x)} add up to 1, so they are not free parameters")


def _entry(sheet: Sheet, problem: Problem, score: Node, x: Node, y: Node) -> Node:
    start, data = len(sheet.steps), [source.variable for source in model_of(problem).data]
    sheet.state(n.Derivative(score, y, x.scalar and not y.scalar))
    curvature = differentiate(sheet, then=tidy)
    condense(sheet, start)
    if not depends(curvature, *data):
        aside = sheet.scratch(neg(curvature))
        _factored(aside)
        return aside.line
    sheet.state(n.Neg(n.Expectation(curvature)))
    start = len(sheet.steps)
    work_out_moments(sheet, problem.premises)
    if has(sheet.line, n.Moment) or depends(sheet.line, *data):
        raise DeriveError(f"the information is minus the mean of {latex(curvature)}, which was not found")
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
    shorten(sheet)
    sheet.advance(positive_factors(sheet, sheet.line), "regroup-factors")
