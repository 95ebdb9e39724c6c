"""Working out expectations, variances and covariances from the moments that are stated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.algebra.likeness import same
from derive.algebra.terms import flipped
from derive.engine.premises import definitions, depending_on, equations
from derive.engine.sheet import Sheet
from derive.engine.simplify import OPEN, TIDY, shortest
from derive.expressions import nodes as n
from derive.expressions.build import identity, mul, ones
from derive.expressions.node import Node
from derive.expressions.walk import ordered_symbols, substitute, subterms
from derive.latex.write import latex
from derive.rules.moments import MOMENTS, is_random
from derive.rules.rule import Focus, Rewrite, Rule


def random_definitions(premises: Sequence[Node]) -> dict[Node, n.Equation]:
    """The definitions that a moment must see through: those of something random, or of another moment."""
    known = definitions(premises)
    return depending_on(known, [s for s in ordered_symbols(*premises) if is_random(s) and s not in known])


def stated_moments(premises: Sequence[Node]) -> Iterator[n.Equation]:
    """The mean and the variance of each normal distribution."""
    for premise in premises:
        if type(premise) is n.System:
            yield from stated_moments(premise.args)
        elif type(premise) is n.Normal:
            x, mean, spread = premise.args
            yield n.Equation(n.Expectation(x), mean if mean.shape == x.shape else mul(mean, ones(x.shape)))
            yield n.Equation(n.Variance(x), mul(spread, identity(x.shape[0])))


def stated_rules(premises: Sequence[Node]) -> list[Rule]:
    """A rule for each premise that gives a moment's value."""
    given = [e for e in (*equations(premises), *stated_moments(premises)) if isinstance(e.lhs, MOMENTS)]
    return [_stating(equation) for equation in given if equation.lhs not in subterms(equation.rhs)]


def _stating(equation: n.Equation) -> Rule:
    free = [s for s in ordered_symbols(equation.lhs) if "index" in s.properties]

    def value(node: Node, _: Focus) -> Rewrite | None:
        for turned in (False, True) if type(node) is n.Covariance else (False,):
            moment = node.rebuild(node.args[::-1]) if turned else node
            at = {a: b for a, b in zip(_indices(equation.lhs), _indices(moment), strict=False) if a in free}
            if len(set(at.values())) == len(at) and same(substitute(equation.lhs, at), moment):
                found = substitute(equation.rhs, at)
                return Rewrite(flipped(found) if turned else found, f"${latex(equation)}$")
        return None

    return Rule("substitute", "", "", function=value, on=(type(equation.lhs),))


def _indices(node: Node) -> list[Node]:
    return [at for part in subterms(node) if isinstance(part, n.Member | n.Entry) for at in part.args[1:]]


def evaluate_moments(sheet: Sheet, premises: Sequence[Node]) -> None:
    """Takes each moment in the last line apart, as far as that shortens it or reaches moments that are stated."""
    if not any(isinstance(part, MOMENTS) for part in subterms(sheet.line)):
        return
    known, stated = sheet.known, stated_rules(premises)
    sheet.known = stated

    def linear(sheet: Sheet) -> None:
        sheet.rewrite("arithmetic", "moments", *TIDY)

    def quadratic(sheet: Sheet) -> None:
        sheet.rewrite("arithmetic", "moments", *TIDY, "squared-norm", *OPEN, "trace-cycle", "second-moments")

    start = sheet.mark()
    linear(sheet)
    if any(isinstance(part, MOMENTS) for part in subterms(sheet.line)):
        sheet.restore(start)
        shortest(sheet, linear, quadratic)
        if stated and any(isinstance(part, MOMENTS) for part in subterms(sheet.line)):
            best = sheet.mark()
            sheet.restore(start)
            quadratic(sheet)
            if any(isinstance(part, MOMENTS) for part in subterms(sheet.line)):
                sheet.restore(best)
    sheet.known = known
