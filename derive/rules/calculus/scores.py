"""Derivatives of laws, and of the means under them."""

from __future__ import annotations

from derive.algebra.terms import Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import add, mul, number, terms, transpose, zero
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import fresh_variable, rename_index, transform
from derive.rules.parts import is_call
from derive.rules.patterns import derivative_like, keeps_order
from derive.rules.probability.averages import as_total
from derive.rules.probability.chances import log_of_laws
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_E, _D, _P = r"\mathbb{E}", r"\nabla_\theta", r"p_\theta(x)"
_LET = r"\theta: n; f(x): scalar"


@RULES.computed(
    "d-average",
    rf"{_D} {_E}_{{q(x)}}[\log {_P}] = {_E}_{{q(x)}}[{_D} \log {_P}]",
    _LET,
    "the law is fixed, so the derivative goes inside the expectation",
)
def _of_average(node: n.Derivative, focus: Focus) -> Node | Rewrite | None:
    mean, variable = node.args
    if type(mean) is n.Divergence:
        return Rewrite(node.rebuild([mean.written_out(), variable]), "definition of the KL divergence")
    if type(mean) is not n.Average or not depends(mean, variable):
        return None
    if not depends(mean.law, variable):
        return n.Average(derivative_like(node, mean.arg), mean.law)
    total = as_total(mean, focus)
    return total and Rewrite(node.rebuild([total, variable]), "definition of the expectation")


@RULES.computed(
    "d-total",
    rf"{_D} \sum_x {_P} f(x) = \sum_x f(x) {_D} {_P}",
    _LET,
    "exchange the derivative and the sum",
)
def _of_total(node: n.Derivative, focus: Focus) -> Rewrite | None:
    total, variable = node.args
    if type(total) is not n.Total:
        return None
    fresh = rename_index(total, fresh_variable(total)) if total.index == variable else total
    varying, constant = split(fresh.args[0]).part(lambda base: depends(base, variable))
    body = join(constant.times(split(derivative_like(node, join(varying)))))
    said = "exchange the derivative and the integral" if total.data == (r"\int",) else None
    return Rewrite(fresh.rebuild([body, *fresh.args[1:]]), said)


@RULES.computed(
    "d-log-law",
    rf"{_D} \log p_\theta(x \mid y) = \frac{{{_D} p_\theta(x \mid y)}}{{p_\theta(x \mid y)}}",
    _LET,
    r"chain rule: $\nabla \log p = \nabla p / p$",
)
def _of_logarithm(node: n.Derivative, _: Focus) -> Node | None:
    is_score = is_call("log", node.arg) and type(law := node.arg.args[0]) is n.Law
    return n.Div(derivative_like(node, law), law) if is_score else None


@RULES.computed(
    "d-log-of-laws",
    rf"{_D} \log \frac{{{_P}}}{{q(x \mid y)}} = {_D} \log {_P}",
    _LET,
    "expand the logarithm, and differentiate term by term",
)
def _of_expanded_logarithm(node: n.Derivative, focus: Focus) -> Node | None:
    expanded = log_of_laws(node.arg, focus) if type(node.arg) is n.Call else None
    if expanded is None:
        return None
    parts = (split(term) for term in terms(expanded))
    return add(*(mul(number(part.coefficient), derivative_like(node, join(Term(1, part.scalars)))) for part in parts))


@RULES.computed(
    "log-derivative",
    rf"\sum_x f(x) {_D} {_P} = \sum_x f(x) {_P} {_D} \log {_P}",
    _LET,
    r"log-derivative trick: $\nabla p = p \nabla \log p$",
)
def _as_score(node: n.Total, _: Focus) -> Node | None:
    def score(part: Node) -> Node | None:
        if type(part) is not n.Derivative:
            return None
        is_weight = type(part.arg) is n.Law and node.index in part.arg.values
        return mul(part.arg, part.rebuild([n.Call("log", part.arg), part.variable])) if is_weight else part

    body = transform(node.arg, score)
    return node.over(join(split(body))) if body != node.arg else None


@RULES.computed("score-mean", rf"{_E}_{{{_P}}}[{_D} \log {_P}] = 0", _LET, "the score has mean zero")
def _mean_score(node: n.Average, _: Focus) -> Node | None:
    body = node.arg
    is_score = type(body) is n.Derivative and body.arg == n.Call("log", node.law) and type(node.law) is n.Law
    return zero(node.shape) if is_score and not depends(body.args[1], *node.law.values) else None


@RULES.computed(
    "jacobian-of-multiple",
    r"\frac{\partial}{\partial x} (a^T x) x = (a^T x) \frac{\partial x}{\partial x} + x (\nabla_x a^T x)^T",
    "x: n; a: n",
    "product rule",
)
def _of_multiple(node: n.Derivative, _: Focus) -> Node | None:
    term = split(node.arg)
    if keeps_order(node) or node.flipped or not term.chain or term.scale == Term() or node.arg.shape[1] != 1:
        return None
    scale, column = join(term.scale), mul(*term.chain)
    return add(mul(scale, derivative_like(node, column)), mul(column, transpose(derivative_like(node, scale))))
