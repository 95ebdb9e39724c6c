"""The work on a function that comes before any derivative: definitions, logarithms and expanding."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from derive.algebra.conditions import needing, plainest
from derive.algebra.domains import domain_conditions, is_affine
from derive.algebra.entailment import follows
from derive.algebra.signs import POSITIVE, signs
from derive.algebra.terms import split
from derive.engine.analysis.evaluate import evaluate_everywhere
from derive.engine.calculus.differentiate import evaluate_derivatives, prepare
from derive.engine.calculus.small_case import work_small_case
from derive.engine.sheet import Sheet
from derive.engine.short_forms import expand
from derive.expressions import nodes as n
from derive.expressions.build import terms
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import subterms
from derive.kernel.problem import Problem
from derive.premises.definitions import definitions, depending_on

_MOST_EXPANDED_TERMS = 6  # past this, the chain rule is the shorter way
_LOGARITHMS = ("log-product", "arithmetic", "functions", "minus-bracket")


class Objective(NamedTuple):
    f: Node
    is_logarithm: bool
    assumed: tuple[Node, ...]  # of the unknowns, beyond what the problem does
    name: str = ""  # where it has a better one than "objective"


def expands_well(problem: Problem, f: Node) -> bool:
    """Whether it is a quadratic in one free vector, with no sum, so that each term has a named gradient."""
    x, *others = problem.unknowns
    if x.scalar or x.shape[1] != 1 or not f.scalar or others or problem.constraints:
        return False
    if any(isinstance(part, n.Binder | n.Hadamard | n.Diag | n.Entry) and depends(part, x) for part in subterms(f)):
        return False
    held = [(base, k) for term in terms(f) for base, k in split(term).scalars if depends(base, x)]
    return all(
        (type(base), k) in ((n.Norm, 2), (n.Mul, 1)) and all(is_affine(a, [x]) for a in base.args) for base, k in held
    )


def rewrite_function(sheet: Sheet, problem: Problem) -> Node:
    """The form of the problem's function that is to be differentiated."""
    with _section(sheet, problem, "function"):
        if problem.route == "expand":
            _expand(sheet, problem, "function")
        return sheet.line


def rewrite_objective(sheet: Sheet, problem: Problem, by_logarithms: bool) -> Objective:
    """A function with the same optimum, which may be the objective's logarithm."""
    with _section(sheet, problem, "objective", by_logarithms):
        # A maximum lies where a product is positive, if it is so anywhere. A minimum need not.
        may_take = problem.verb == "maximize" or signs(sheet.line) == POSITIVE
        if is_logarithm := by_logarithms and may_take and _is_product(sheet.line, problem.unknowns):
            _take_logarithm(sheet, problem)
        before = sheet.mark()
        if problem.route == "expand" or (not problem.route and expands_well(problem, sheet.line)):
            _expand(sheet, problem, "objective")
            count = sum(depends(term, *problem.unknowns) for term in terms(sheet.line))
            if not problem.route and count > _MOST_EXPANDED_TERMS:
                sheet.restore(before)
        region = sheet.region
        defined = [part for condition in domain_conditions(*region.formulas) for part in plainest(condition)]
        known = [*region.facts, *region.restrictions, *defined]
        needs = [c for c in dict.fromkeys(sheet.conditions()) if depends(c, *problem.unknowns)]
        return Objective(sheet.line, is_logarithm, tuple(c for c in needs if not follows(c, known)))


@contextmanager
def _section(sheet: Sheet, problem: Problem, noun: str, by_logarithms: bool = True) -> Iterator[None]:
    """Opens with what every function needs done, and leaves no trace if nothing at all was."""
    known = depending_on(definitions(problem.premises), problem.unknowns)
    if problem.small_case:
        work_small_case(sheet, problem, known)
    start = sheet.mark()
    sheet.section(f"Rewrite the {noun}")
    sheet.state(problem.expr)
    sheet.unfold(known)
    evaluate_derivatives(sheet)
    evaluate_everywhere(sheet, problem.unknowns if noun == "objective" else ())
    for x in problem.unknowns:
        prepare(sheet, x)
    logs = (part for part in subterms(sheet.line) if type(part) is n.Call and part.name == "log" and part.scalar)
    if by_logarithms and any(_is_product(log.arg, problem.unknowns) for log in logs):
        sheet.rewrite(*_LOGARITHMS, unknowns=problem.unknowns)
    yield
    if len(sheet.steps) == len(start.steps) + 1 and sheet.line == problem.expr:
        sheet.restore(start)


def _expand(sheet: Sheet, problem: Problem, noun: str) -> None:
    count = len(sheet.steps)
    expand(sheet, problem.unknowns)
    opening = max(k for k, step in enumerate(sheet.steps) if step.heading)
    if len(sheet.steps) > count and sheet.steps[opening].expr == problem.expr:
        sheet.amend(opening, heading=f"Expand the {noun}")


def _take_logarithm(sheet: Sheet, problem: Problem) -> None:
    product = sheet.line
    if sheet.steps[-1].rule is None:
        sheet.take_back()
    why = "The logarithm is increasing, so it keeps the optimum where it is, and it turns products into sums."
    sheet.section("Take the logarithm", why)
    sheet.state(n.Call("log", product))
    if not sheet.rewrite(*_LOGARITHMS, unknowns=problem.unknowns):  # else each factor has its own condition
        sheet.require(needing(product, "positive"))


def _is_product(f: Node, unknowns: tuple[Node, ...]) -> bool:
    """Whether it is a product with the unknown in an exponential or under a product sign, as a likelihood is."""
    term = split(f)
    held = [base for base, _ in term.scalars if depends(base, *unknowns)]
    powers = [b for b in held if type(b) in (n.Product, n.Pow) or (type(b) is n.Call and b.name == "exp")]
    return term.coefficient > 0 and bool(powers) and (len(held) > 1 or type(powers[0]) is not n.Pow)
