"""Means that the table of distributions gives, or that follow from a generating function."""

from __future__ import annotations

from math import prod

from derive import limits
from derive.algebra.canonical import same
from derive.algebra.signs import POSITIVE, signs
from derive.algebra.terms import split
from derive.engine.calculus.differentiate import evaluate_derivatives
from derive.engine.moments.forms import is_linear, reduced, slope_and_rest, tidied
from derive.engine.sheet import Sheet
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, is_zero, mul, number, power, subtract, transpose, value_of
from derive.expressions.distributions import NORMALS
from derive.expressions.node import Node
from derive.expressions.queries import is_whole
from derive.expressions.walk import substitute
from derive.latex.distributions import filled
from derive.latex.printing.write import latex
from derive.premises.model import Model, existence, variables_in
from derive.rules.parts import is_call, trace
from derive.rules.rule import Rewrite


def listed_mean(node: n.Expectation, model: Model) -> Rewrite | None:
    """Of a function that the family's row lists, or of a power."""
    if not (found := model.only_variable(node.arg)) or not found[0].scalar:
        return None
    x, law = found
    for function, value in law.family.means.items():
        if same(filled(function, law, x=x), node.arg):
            mean = filled(value, law)
            return Rewrite(mean, f"${latex(n.Equation(node, mean))}$")
    exponent, rate, shift = power_and_rate(node.arg, x) or (None, ONE, ONE)
    if exponent is None or not is_zero(rate) or not is_zero(shift):
        return None
    if law.name == "uniform" and not (signs(exponent) == POSITIVE and (is_whole(exponent) or signs(x) == POSITIVE)):
        return None  # it turns on whether the support reaches 0
    needs = existence(law, "power", model.premises, t=exponent)
    if not law.family.power:
        return None
    reason = f"the moments of the {law.name} distribution"
    return Rewrite(tidied(filled(law.family.power, law, t=exponent)), reason, needs)


def power_and_rate(body: Node, x: Node) -> tuple[Node, Node, Node] | None:
    """k, t and c, where the body is x^k exp(t x + c)."""
    term, exponents, rates = split(body), list[Node](), list[Node]()
    for base, k in term.scalars:
        if base == x:
            exponents.append(number(k))
        elif type(base) is n.Pow and base.arg == x and not variables_in(base.args[1]):
            exponents.append(mul(number(k), base.args[1]))
        elif is_call("exp", base):
            rates.append(mul(number(k), base.args[0]))
        elif type(base) is n.Pow and not variables_in(base.arg):
            rates.append(mul(number(k), base.args[1], n.Call("log", base.arg)))
        else:
            return None
    line = slope_and_rest(add(*rates), x)
    return (
        (tidied(add(*exponents)), tidied(line[0]), line[1])
        if line and term.coefficient == 1 and not term.chain
        else None
    )


def generated_mean(node: n.Expectation, model: Model) -> Rewrite | None:
    """The mean of x^k exp(t x) is the k-th derivative of the generating function."""
    if not (found := model.only_variable(node.arg)) or not found[0].scalar or not found[1].family.generating:
        return None
    x, law = found
    exponent, rate, shift = power_and_rate(node.arg, x) or (node, ONE, ONE)
    order = value_of(exponent)
    if order is None or order not in range(limits.DERIVATIVE_ORDER + 1):
        return None
    needs = existence(law, "generating", model.premises, t=rate)
    t = n.Symbol(r"\square")
    sheet = Sheet(filled(law.family.generating, law, t=t))
    for _ in range(int(order)):
        sheet = sheet.scratch(n.Derivative(sheet.line, t))
        evaluate_derivatives(sheet)
    scale = ONE if is_zero(shift) else n.Call("exp", shift)
    sheet = sheet.scratch(mul(scale, substitute(sheet.line, {t: rate})))
    if sheet.rewrite("exp-log", "exp-log-term"):
        needs = (*map(tidied, needs), *sheet.conditions())
    reason = f"the generating function of the {law.name} distribution"
    if order:
        times = "once" if order == 1 else "twice" if order == 2 else f"{order} times"
        return Rewrite(reduced(sheet.line), f"differentiate {reason} {times}, at ${latex(rate)}$", needs)
    return Rewrite(tidied(sheet.line), reason, needs)


def central_moment(node: n.Expectation, model: Model) -> Rewrite | None:
    """The second is the variance, and a normal variable has all the others in terms of that."""
    term, found = split(node.arg), model.only_variable(node.arg)
    if not found or len(term.scalars) != 1 or term.coefficient != 1 or term.chain or not found[0].scalar:
        return None
    (x, law), (base, k) = found, term.scalars[0]
    if k.denominator != 1 or k < 2 or not law.family.mean or not same(base, subtract(x, filled(law.family.mean, law))):
        return None
    if k == 2:
        return Rewrite(n.Variance(x), "the definition of the variance")
    if law.name != "normal":
        return None
    if k % 2:
        return Rewrite(ZERO, "a normal distribution is symmetric about its mean")
    value = mul(number(prod(range(1, int(k), 2))), power(law.args[1], int(k) // 2))
    return Rewrite(
        value, r"the central moment of order $2k$ of a normal is $1 \cdot 3 \cdots (2k - 1)$ variances to the $k$"
    )


def variance_of_form(node: n.Variance, model: Model) -> Rewrite | None:
    """Of u^T A u, where u is normal."""
    term, found = split(node.arg), model.only_variable(node.arg)
    if not found or found[1].name not in NORMALS or term.coefficient != 1 or len(term.scalars) != 1:
        return None
    base, k = term.scalars[0]
    if type(base) is n.Norm and k == 2 and base.arg.shape[1] == 1 and base == n.Norm(base.arg):
        base, k = n.Mul(transpose(base.arg), base.arg), 1
    if k != 1 or type(base) is not n.Mul:
        return None
    first, *middle, u = base.args
    if variables_in(*middle) or not same(first, transpose(u)) or not is_linear(u):
        return None
    if middle and not same(form := mul(*middle), transpose(form)):
        middle = [n.Div(ONE, number(2)), add(form, transpose(form))]
    spread, mean = mul(*middle, n.Variance(u)), n.Expectation(u)
    value = add(mul(number(2), trace(mul(spread, spread))), mul(number(4), transpose(mean), spread, *middle, mean))
    said = r"\operatorname{Var}(x^T A x) = 2 \operatorname{tr}(A \Sigma A \Sigma) + 4 \mu^T A \Sigma A \mu"
    return Rewrite(value, f"${said}$ for a normal $x$ and a symmetric $A$")
