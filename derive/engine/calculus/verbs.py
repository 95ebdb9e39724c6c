"""The verbs `diff` and `hessian`."""

from __future__ import annotations

from dataclasses import replace

import sympy

from derive.algebra.length import length
from derive.engine.calculus.differentiate import differentiate
from derive.engine.calculus.objectives import rewrite_function
from derive.engine.domains import domain_conditions
from derive.engine.problem import Answer, Problem
from derive.engine.record import Step
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.shapes import describe
from derive.latex.write import latex


def diff(sheet: Sheet, problem: Problem) -> Answer:
    f = rewrite_function(sheet, problem)
    results = []
    for x in problem.unknowns:
        if sheet.steps or len(problem.unknowns) > 1:
            sheet.section("Differentiate" + f" with respect to ${latex(x)}$" * (len(problem.unknowns) > 1))
        sheet.state(_derivative(f, x, problem.row_gradients and f.scalar), conditions=domain_conditions(f))
        results.append(_finish(sheet, f))
        if length(problem.expr) < length(f):
            _restate_by_name(sheet, problem.expr)
    return Answer(results[0] if len(results) == 1 else sympy.Tuple(*results))


def _restate_by_name(sheet: Sheet, name: Node) -> None:
    """Opens the last chain with the derivative of the function as the user wrote it, such as dL/dw."""
    place = max(k for k, step in enumerate(sheet.steps) if step.before is None)
    stated, following = sheet.steps[place], sheet.steps[place + 1 :]
    if type(stated.expr) is not n.Derivative or not following:
        return
    short = stated.expr.rebuild([name, stated.expr.variable])
    sheet.claims.append((short, stated.expr))
    if following[0].rule == "read-gradient":
        following[0] = replace(following[0], before=short)
    else:
        following.insert(0, Step(stated.expr, "substitute", "substitute", short))
    sheet.steps[place:] = [replace(stated, expr=short), *following]


def hessian(sheet: Sheet, problem: Problem) -> Answer:
    f = rewrite_function(sheet, problem)
    if not f.scalar or any(x.shape[1] != 1 for x in problem.unknowns):
        raise DeriveError(
            "a Hessian is that of a scalar, by a scalar or a column vector", hint="Use diff for other shapes."
        )
    gradients = []
    for x in problem.unknowns:
        sheet.section("First derivative" + f" with respect to ${latex(x)}$" * (len(problem.unknowns) > 1))
        sheet.state(n.Derivative(f, x), conditions=domain_conditions(f))
        gradients.append((x, differentiate(sheet), sheet.number()))
    sheet.section("Second derivative" + "s" * (len(gradients) > 1))
    blocks: list[list[Node]] = []
    for x, gradient, label in gradients:
        blocks.append([])
        for y in problem.unknowns:
            turn = x.scalar and not y.scalar
            sheet.state(n.Derivative(n.Derivative(f, x), y, turn))
            sheet.advance(n.Derivative(gradient, y, turn), "substitute", cites=label)
            blocks[-1].append(_finish(sheet, f) if len(gradients) == 1 else differentiate(sheet))
    if len(blocks) == 1:
        return Answer(blocks[0][0])
    matrix = n.Block(blocks)
    sheet.state(n.Equation(n.Symbol("H", matrix.shape), matrix), "the Hessian, block by block")
    sheet.amend(is_result=True)
    return Answer(matrix)


def _derivative(f: Node, x: Node, flipped: bool) -> Node:
    if not (f.scalar or x.scalar or f.shape[1] == x.shape[1] == 1):
        raise DeriveError(
            f"the derivative of {latex(f)} ({describe(f.shape)}) by {latex(x)} ({describe(x.shape)}) is not a matrix",
            hint="Differentiate a scalar, a column by a column, or anything by a scalar.",
        )
    return n.Derivative(f, x, flipped and not x.scalar)


def _finish(sheet: Sheet, f: Node) -> Node:
    result = differentiate(sheet)
    sheet.require(domain_conditions(f, result))
    sheet.amend(is_result=True)
    return result
