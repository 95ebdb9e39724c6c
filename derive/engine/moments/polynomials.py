"""Means of products, and variances of what is not linear, brought down to plainer moments."""

from __future__ import annotations

from math import factorial

from derive.algebra.domains import domain_conditions
from derive.algebra.terms import split
from derive.engine.moments.forms import is_linear
from derive.engine.sheet import Sheet
from derive.expressions import nodes as n
from derive.expressions.build import mul, number, subtract, value_of
from derive.expressions.node import Node
from derive.expressions.queries import has, root
from derive.expressions.walk import substitute, subterms, transform
from derive.latex.printing.write import latex
from derive.premises.definitions import equations
from derive.premises.model import Model, variables_in
from derive.rules.catalogue import RULES
from derive.rules.parts import is_call
from derive.rules.probability.distributions import logarithm
from derive.rules.rule import Focus, Rewrite
from derive.rules.rule_sets import OPEN, TIDY


def of_named_square(node: n.Expectation | n.Variance | n.Probability, model: Model) -> Rewrite | None:
    """A premise may define S^2, and not S."""
    squares = {e.lhs: e.rhs for e in equations(model.premises) if type(e.lhs) is n.Pow and type(e.lhs.arg) is n.Symbol}
    used = [square for square in squares if variables_in(square) and square in subterms(node)]
    return Rewrite(substitute(node, squares), f"definition of ${latex(used[0])}$") if used else None


def of_square(node: n.Expectation, model: Model) -> Rewrite | None:
    """A square or a quadratic form, whose brackets are best left shut."""
    return of_two_factors(node, model) if len(split(node.arg).scalars) < 2 else None


def of_two_factors(node: n.Expectation, _: Model) -> Rewrite | None:
    found = RULES["second-moment"].apply(node, Focus())
    term = split(node.arg)
    factors = [f for base, _ in term.scalars for f in (base.args if type(base) is n.Mul else (base,))]
    return found if all(map(is_linear, (*factors, *term.chain))) else None


def by_means(node: n.Variance | n.Covariance, model: Model) -> Rewrite | None:
    is_curved = model.are_named(*node.args) and not all(map(is_linear, node.args))
    return as_means(node, model) if is_curved else None


def as_means(node: n.Variance | n.Covariance, _: Model) -> Rewrite | None:
    return RULES["covariance-by-means"].apply(node, Focus())


def logarithms_opened(node: n.Expectation | n.Variance, _: Model) -> Rewrite | None:
    """A log-likelihood is taken apart before it is differentiated."""
    needs: list[Node] = []

    def apart(part: Node) -> Node | None:
        if not is_call("log", part) or not isinstance(part.args[0], n.Mul | n.Div) or not part.scalar:
            return None
        found = logarithm(part.args[0]) if split(part.args[0]).coefficient > 0 else part
        needs.extend(domain_conditions(found))
        return found

    if not has(node, n.Derivative) or has(node, n.Law, n.Density, n.Apply):
        return None
    new = transform(node, apart)
    return Rewrite(new, "expand the logarithm", tuple(need for need in needs if not variables_in(need)))


def opened(node: n.Expectation, model: Model) -> Rewrite | None:
    """With its brackets, norms and logarithms of products opened."""
    if not model.are_named(node.arg) or has(node.arg, n.Indicator, n.Cases, n.Extremum, n.Density):
        return None
    sheet = Sheet(node.arg)
    random = list(map(root, variables_in(node.arg)))
    if not sheet.rewrite("squared-norm", *OPEN, "log-product", "power-product", unknowns=random):
        return None
    reason = sheet.steps[-1].reason if sheet.steps[1:] else None
    sheet.rewrite(*TIDY)
    is_free = not variables_in(*sheet.conditions())
    return Rewrite(n.Expectation(sheet.line), reason, (*sheet.conditions(),)) if is_free else None


def of_choices(node: n.Expectation, model: Model) -> Rewrite | None:
    """The ways to choose a few of X are a polynomial in X."""
    if type(node.arg) is not n.Binomial or not model.are_named(node.arg):
        return None
    x, few = node.arg.args[0], value_of(node.arg.args[1])
    if few not in (2, 3):
        return None
    falling = mul(x, *(subtract(x, number(k)) for k in range(1, int(few))))
    return Rewrite(n.Div(n.Expectation(falling), number(factorial(int(few)))), "write out the binomial coefficient")
