"""Derivatives of integrals, series and limits."""

from __future__ import annotations

from derive.algebra.terms import rebuilt
from derive.expressions import nodes as n
from derive.expressions.build import add, is_zero, mul, neg, transpose
from derive.expressions.node import Node
from derive.expressions.queries import depends, is_derivative
from derive.expressions.walk import fresh_variable, rename_index, substitute
from derive.rules.patterns import derivative_like, keeps_order
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()


@RULES.computed(
    "leibniz",
    r"\frac{d}{dt} \int_0^t f(x) \, dx = f(t)",
    "t: scalar; f(x): scalar",
    "Leibniz's rule, since a limit moves too",
    "d-scalars",
)
def _leibniz(node: n.Derivative | n.Differential, _: Focus) -> Rewrite | None:
    f, variable = node.args
    if not is_derivative(node) or not isinstance(f, n.Integral | n.Series | n.Total):
        return None
    whole = rename_index(f, fresh_variable(f, node)) if f.index in variable.symbols else f
    body, x, domain = whole.args
    under = rebuilt(whole, [derivative_like(node, body), x, domain])
    if not depends(domain, variable):
        return Rewrite(under, f"differentiate under the {'sum' if _is_sum(f) else 'integral sign'}")
    if type(f) is not n.Integral:
        return None

    def moving(end: Node) -> Node:
        speed = derivative_like(node, end)
        return mul(substitute(body, {x: end}), speed if f.scalar or keeps_order(node) else transpose(speed))

    ends = [sign(moving(end)) for sign, end in ((mul, f.upper), (neg, f.lower)) if depends(end, variable)]
    return Rewrite(add(*ends, under), "the fundamental theorem of calculus" if is_zero(under) else None)


def _is_sum(node: Node) -> bool:
    return type(node) is n.Series or node.data == (r"\sum",)


@RULES.computed(
    "antiderivative",
    r"\frac{d}{dx} \int_0^x f(t) \, dt = f(x)",
    "x: scalar; f(t): scalar",
    "differentiating undoes integrating",
    "d-scalars",
)
def _of_antiderivative(node: n.Derivative, _: Focus) -> Node | None:
    f, x = node.args
    if type(f) is n.Integral and f.upper == x and not depends(f.lower, x) and x not in f.arg.symbols - {f.index}:
        return substitute(f.arg, {f.index: x})
    return f.args[0] if type(f) is n.Antiderivative and f.args[1] == x else None
