"""Sums over all the values of a variable, and means under a law."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from derive.algebra.canonical import merge_powers
from derive.algebra.chances import chance_of, pinned, without
from derive.algebra.terms import Term, is_inner_product, join, rebuilt, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, neg
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import bound_alone, fresh_variable, rename_index, subterms
from derive.rules.patterns import derivative_like
from derive.rules.probability.chances import chances_in, exchanged, joined
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_E, _FG = r"\mathbb{E}", "f(x): scalar; g(x): scalar"


def _nest(node: Node) -> tuple[list[n.Total], Node]:
    """The sums that stand directly inside one another, and their body."""
    totals = []
    while isinstance(node, n.Total):
        totals.append(node)
        node = node.arg
    return totals, node


def _over_all(values: Sequence[Node], body: Node) -> Node:
    return reduce(lambda inner, value: n.Total(*bound_alone(inner, value)), reversed(values), body)


def mentions(node: Node, variables: Sequence[Node]) -> bool:
    """A member is told from the others of its family by its subscripts."""
    members = {part for part in subterms(node) if type(part) is n.Member}
    return any(x in node.symbols or any(_may_be(x, member) for member in members) for x in variables)


def _may_be(x: Node, member: Node) -> bool:
    pairs = zip(x.args[1:], member.args[1:], strict=False)
    return x.args[:1] == member.args[:1] and all(a == b or a.symbols or b.symbols for a, b in pairs)


def _bound(node: Node) -> Sequence[Node]:
    return node.law.values if isinstance(node, n.Average) else node.args[1:2]


def _factors_out(node: Node) -> Node | None:
    def varies(part: Node) -> bool:
        return mentions(part, _bound(node))

    if not varies(node.args[0]):
        return None
    inside, outside = merge_powers(split(node.args[0])).part(varies)
    if is_inner_product(alone := join(inside)):
        inside = Term(chain=alone.args)
    places = [k for k, factor in enumerate(inside.chain) if varies(factor)]
    start, stop = (places[0], places[-1] + 1) if places else (0, 0)
    if outside == Term() and stop - start == len(inside.chain):
        return None
    core = node.rebuild([join(inside._replace(chain=inside.chain[start:stop])), *node.args[1:]])
    return join(outside.times(split(mul(*inside.chain[:start], core, *inside.chain[stop:]))))


def _term_by_term(node: Node) -> Node | None:
    body = node.args[0]

    def over(part: Node) -> Node:
        return neg(over(part.arg)) if type(part) is n.Neg else node.rebuild([part, *node.args[1:]])

    if type(body) is n.Sum and body.index not in node.args[1].symbols:
        return body.over(over(body.arg))
    return add(*map(over, body.args)) if type(body) is n.Add else None


# Sums


def _summed_out(factor: Node, value: Node) -> Node | None:
    """A chance, or a derivative of one, summed over the value of one of its variables."""
    if type(factor) is n.Derivative:
        inner = None if mentions(factor.variable, [value]) else _summed_out(factor.arg, value)
        return inner and derivative_like(factor, inner)
    if not (chance := chance_of(factor)) or chance.is_entropy:
        return None
    for item in chance.of:
        if isinstance(item, n.Takes | n.Equation) and pinned(item) and item.args[type(item) is n.Equation] == value:
            rest = chance.like(without(chance.of, [item]), chance.given)
            others = n.Listed(rest, *chance.given, *factor.args[: type(factor) is n.Law])
            return None if mentions(others, [value]) else rest
    return None


def _sum_rule(node: n.Binder, _: Focus) -> Rewrite | None:
    inner, body = _nest(node.arg)
    term = merge_powers(split(body))
    held = [p for p in (*term.scalars, *((factor, 1) for factor in term.chain)) if mentions(p[0], [node.index])]
    if len(held) != 1 or held[0][1] != 1 or (rest := _summed_out(factor := held[0][0], node.index)) is None:
        return None
    if factor.scalar:
        new = mul(rest, body) if not split(rest).coefficient else exchanged(term, [(factor, 1)], split(rest))
    else:
        new = mul(join(term.scale), *(rest if part == factor else part for part in term.chain))
    said = "probabilities add up to 1" if rest == ONE else None
    if type(factor) is n.Derivative:
        said = "exchange the sum and the derivative, and " + (
            "use the sum rule" if rest.symbols else "the total probability is the constant 1"
        )
    for total in reversed(inner):
        new = rebuilt(total, [new, *total.args[1:]])
    return Rewrite(new, said)


def _over_a_range(node: n.Binder, focus: Focus) -> Rewrite | None:
    """A range holds all the values of a law's variable, or of one whose probabilities weigh the terms."""
    if has(node, n.Law) or type(node) is n.Series:
        return _sum_rule(node, focus)
    joint = joined(node.arg, focus) if type(node.arg) is n.Mul else None
    found = joint and _sum_rule(node.rebuild([joint, *node.args[1:]]), focus)
    return Rewrite(found.node, "law of total probability") if found else None


RULES.add("sum-rule", r"\sum_y p(x, y) = p(x)", "", "sum rule of probability", function=_sum_rule, on=(n.Total,))
RULES.add(
    "sum-rule-over-range",
    r"\sum_{k=1}^K p(x, z = k) = p(x)",
    "",
    "sum rule of probability, where the sum runs over all the values",
    function=_over_a_range,
    on=(n.Sum, n.Series),
)


@RULES.computed(
    "total-split",
    r"\sum_x (p(x) f(x) + q(x) g(x)) = \sum_x p(x) f(x) + \sum_x q(x) g(x)",
    _FG,
    "split the sum",
)
def _split(node: n.Total, _: Focus) -> Node | None:
    return _term_by_term(node)


@RULES.computed("total-factor", r"\sum_x c p(x) f(x) = c \sum_x p(x) f(x)", _FG, "take constant factors out of the sum")
def _constants_out(node: n.Total, _: Focus) -> Node | None:
    return _factors_out(node)


@RULES.computed(
    "total-inside",
    r"\sum_x p(x) \sum_y p(y \mid x) f(y) = \sum_x \sum_y p(x) p(y \mid x) f(y)",
    _FG,
    "move the factors into the sum",
)
def _inward(node: n.Total, _: Focus) -> Node | None:
    term = split(node.arg)
    for base in (*(base for base, k in term.scalars if k == 1), *term.chain[: len(term.chain) == 1]):
        if type(base) is n.Total and base != node.arg and node.index in base.symbols:
            rest = Term(term.coefficient, tuple(p for p in term.scalars if p != (base, 1)), term.chain * base.scalar)
            if mentions(join(rest), [base.index]):
                base = rename_index(base, fresh_variable(base, node))
            return node.over(base.rebuild([join(rest.times(split(base.args[0]))), *base.args[1:]]))
    return None


@RULES.computed(
    "total-swap",
    r"\sum_y \sum_x p(x, y) f(x) g(y) = \sum_x \sum_y p(x, y) f(x) g(y)",
    _FG,
    "change the order of summation",
)
def _in_order(node: n.Total, _: Focus) -> Node | None:
    inner = node.arg
    return inner.over(node.over(inner.arg)) if type(inner) is n.Total and str(inner.index) < str(node.index) else None


# Means


@RULES.computed("average-as-sum", _E + r"_{p(x)}[f(x)] = \sum_x p(x) f(x)", _FG, "definition of the expectation")
def as_total(node: n.Average, _: Focus) -> Node | None:
    if type(node.law) is not n.Law:
        return None
    return _over_all(node.law.values, mul(node.law, node.arg))


@RULES.computed("sum-as-average", r"\sum_x p(x) f(x) = " + _E + "_{p(x)}[f(x)]", _FG, "definition of the expectation")
def _as_average(node: n.Total, _: Focus) -> Node | None:
    totals, body = _nest(node)
    term = split(body)
    for law, _chance, k in chances_in(term):
        if type(law) is not n.Law or k != 1 or mentions(n.Listed(law.measure, *law.given), law.values):
            continue
        if set(law.values) == {total.index for total in totals}:
            rest = list(term.scalars)
            rest.remove((law, 1))
            return n.Average(join(term._replace(scalars=tuple(rest))), law)
    return None


def _averaged(body: Node, law: Node) -> Node:
    """The mean, moved inside sums and constant factors."""
    mean = n.Average(body, law)
    if not mentions(body, mean.law.values):
        return body
    if isinstance(body, n.Add | n.Neg):
        return rebuilt(body, [_averaged(term, law) for term in body.args])
    return _term_by_term(mean) or _factors_out(mean) or mean


@RULES.computed(
    "average-linear",
    _E + "_{q(x)}[a p(x) + b] = a " + _E + "_{q(x)}[p(x)] + b",
    _FG,
    "the expectation is linear",
)
def _linear(node: n.Average, _: Focus) -> Rewrite:
    is_constant = not mentions(node.arg, node.law.values)
    return Rewrite(_averaged(node.arg, node.law), "a constant is its own expectation" if is_constant else None)


@RULES.computed(
    "average-marginal",
    _E + "_{p(x, y)}[f(x)] = " + _E + "_{p(x)}[f(x)]",
    _FG,
    "sum out the variables that do not occur",
)
def _marginal(node: n.Average, _: Focus) -> Node | None:
    if type(law := node.law) is not n.Law:
        return None
    used = [item for item in law.of if mentions(node.arg, [item.value])]
    return n.Average(node.arg, n.Law(law.measure, used, law.given)) if used else None


@RULES.computed(
    "average-tower",
    _E + "_{p(x)}[" + _E + r"_{p(y \mid x)}[f(x, y)]] = " + _E + "_{p(x, y)}[f(x, y)]",
    "f(x, y): scalar",
    "tower rule",
)
def _tower(node: n.Average, _: Focus) -> Node | None:
    inner, outer = node.arg, node.law
    if type(inner) is not n.Average or type(outer) is not n.Law or type(law := inner.law) is not n.Law:
        return None
    is_joint = law.measure == outer.measure and set(law.given) == {*outer.of, *outer.given}
    return n.Average(inner.arg, n.Law(law.measure, (*outer.of, *law.of), outer.given)) if is_joint else None


@RULES.computed(
    "change-of-law",
    _E + r"_{q(x)}\left[\frac{p(x)}{q(x)} f(x)\right] = " + _E + "_{p(x)}[f(x)]",
    _FG,
    "the weights turn a mean under one law into a mean under the other",
)
def _reweighted(node: n.Average, focus: Focus) -> Node | None:
    term = split(node.arg)
    if type(node.law) is not n.Law or (node.law, -1) not in term.scalars:
        return None
    total = _over_all(node.law.values, exchanged(term, [(node.law, -1)], Term()))
    assert isinstance(total, n.Total)
    return _as_average(total, focus)
