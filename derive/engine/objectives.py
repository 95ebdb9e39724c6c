"""The work on a function that comes before any derivative: definitions, logarithms and expanding."""

from __future__ import annotations

from dataclasses import replace

from derive.algebra.signs import POSITIVE, signs
from derive.algebra.terms import split
from derive.engine.differentiate import evaluate_derivatives, prepare
from derive.engine.domains import is_affine
from derive.engine.premises import definitions, depending_on, unfold
from derive.engine.problem import Problem
from derive.engine.sheet import Sheet
from derive.engine.simplify import expand
from derive.engine.small_case import work_small_case
from derive.expressions import nodes as n
from derive.expressions.build import terms
from derive.expressions.node import Node
from derive.expressions.walk import subterms
from derive.rules.patterns import depends
from derive.rules.rule import needing

_MOST_EXPANDED_TERMS = 6


def expands_well(problem: Problem, f: Node) -> bool:
    """Whether it is a quadratic in one vector, with no sum, so that each term has a named gradient."""
    x = problem.unknowns[0]
    if x.scalar or x.shape[1] != 1 or not f.scalar or len(problem.unknowns) > 1 or problem.constraints:
        return False
    held = [p for term in terms(f) for p in split(term).scalars if depends(p[0], x)]
    return all(
        (type(base) is n.Norm and k == 2 and is_affine(base.arg, [x]))
        or (type(base) is n.Mul and k == 1 and all(is_affine(factor, [x]) for factor in base.args))
        for base, k in held
    ) and not any(
        isinstance(part, n.Binder | n.Hadamard | n.Diag | n.Entry) and depends(part, x) for part in subterms(f)
    )


def rewrite_objective(sheet: Sheet, problem: Problem, take_logarithm: bool | None = None) -> Node:
    """Writes out definitions, takes logarithms apart and expands, as far as that helps. Returns the last form.

    `take_logarithm` is None where only an equal function will do, and False where it must be known positive.
    """
    unknowns, known = problem.unknowns, depending_on(definitions(problem.premises), problem.unknowns)
    if problem.small_case:
        work_small_case(sheet, problem, known)
    start = sheet.mark()
    noun = "function" if take_logarithm is None else "objective"
    sheet.section(f"Rewrite the {noun}")
    sheet.state(problem.expr)
    first = len(sheet.steps)
    unfold(sheet, known)
    evaluate_derivatives(sheet)
    for x in unknowns:
        prepare(sheet, x)
    if (
        take_logarithm is not None
        and _is_product(sheet.line, unknowns)
        and (take_logarithm or signs(sheet.line) == POSITIVE)
    ):
        product = sheet.line
        sheet.restore(start) if len(sheet.steps) == first else None
        sheet.section(
            "Take the logarithm",
            "The logarithm is increasing, so it keeps the optimum where it is, and it turns products into sums.",
        )
        sheet.state(
            n.Call("log", product),
            conditions=() if take_logarithm and _has_power(product) else needing(product, "positive"),
        )
        first = 0
    if first == 0 or _has_logarithm_to_open(sheet.line, unknowns):
        sheet.rewrite("log-product", "arithmetic", "functions", "minus-bracket", unknowns=unknowns)
    optimum_of_one = take_logarithm is not None and len(unknowns) == 1 and not problem.constraints
    if problem.route == "expand" or (problem.route is None and optimum_of_one and expands_well(problem, sheet.line)):
        before = sheet.mark()
        expand(sheet, unknowns)
        if problem.route is None and sum(depends(t, unknowns[0]) for t in terms(sheet.line)) > _MOST_EXPANDED_TERMS:
            sheet.restore(before)
        elif first and len(sheet.steps) > len(before.steps):
            sheet.steps[first - 1] = replace(sheet.steps[first - 1], heading=f"Expand the {noun}")
    f = sheet.line
    if len(sheet.steps) == first:
        sheet.restore(start)
    return f


def _is_product(f: Node, unknowns: tuple[Node, ...]) -> bool:
    """Whether it is a product with the unknown in an exponential or under a product sign, as a likelihood is."""
    term = split(f)
    held = [base for base, _ in term.scalars if any(depends(base, x) for x in unknowns)]
    powers = [
        base for base in held if type(base) in (n.Product, n.Pow) or (type(base) is n.Call and base.name == "exp")
    ]
    return term.coefficient > 0 and bool(powers) and (len(held) > 1 or type(powers[0]) is not n.Pow)


def _has_power(f: Node) -> bool:
    return any(type(part) is n.Product for part in subterms(f))


def _has_logarithm_to_open(f: Node, unknowns: tuple[Node, ...]) -> bool:
    logs = [part.arg for part in subterms(f) if type(part) is n.Call and part.name == "log" and part.scalar]
    return any(_is_product(inside, unknowns) for inside in logs)
