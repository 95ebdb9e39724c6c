"""What independence does to sums, products and joint events, where the premises state it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from derive.algebra.entailment import follows
from derive.algebra.indices import collected, shifted
from derive.algebra.terms import Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, neg, subtract, terms, value_of, zero
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.expressions.walk import fresh_index, substitute, subterms
from derive.latex.printing.write import latex
from derive.premises.model import Model, variables_in
from derive.rules.parts import is_call
from derive.rules.rule import Rewrite

_FACTORS = "the mean of a product of independent variables is the product of their means"


def has_independent_terms(binder: n.Binder, model: Model) -> bool:
    other = fresh_index(binder)
    apart = [n.Comparison(r"\ne", binder.index, other)]
    members = variables_in(binder.arg)
    if (
        variables_in(binder.domain)
        or not members
        or not all(member.symbols <= binder.arg.symbols for member in members)
    ):
        return False
    if len(members) == 1:  # a subscript such as t - j is another for each j
        return model.is_sample(members[0]) and any(_direction(at, binder.index) for at in members[0].args[1:])
    return model.are_independent(binder.arg, substitute(binder.arg, {binder.index: other}), apart)


def _direction(subscript: Node, index: Node) -> int:
    """1 or -1, if that is the index's coefficient."""
    return int(value_of(collected(subtract(shifted(subscript, index, add(index, ONE)), subscript))) or 0)


def groups(parts: Sequence[Node], model: Model) -> list[list[Node]]:
    """The parts, with the first that is independent of all the others set apart, and so on."""
    parts = list(parts)
    for size in range(1, len(parts) // 2 + 1 if len(parts) < 7 else 2):
        for chosen in combinations(range(len(parts)), size):
            ours, theirs = ([p for k, p in enumerate(parts) if (k in chosen) == side] for side in (True, False))
            if model.are_independent(n.Listed(*ours), n.Listed(*theirs)):
                return sorted([ours, *groups(theirs, model)], key=lambda group: parts.index(group[0]))
    return [parts]


def variances_add(node: n.Variance, model: Model) -> Rewrite | None:
    inner, reason = node.arg, "the variances of independent terms add"
    if isinstance(inner, n.Sum | n.Series):
        return Rewrite(inner.over(n.Variance(inner.arg)), reason) if has_independent_terms(inner, model) else None
    random = [term for term in terms(inner) if variables_in(term)]
    if len(random) < 2 or not all(model.are_independent(*pair) for pair in combinations(random, 2)):
        return None
    return Rewrite(add(*(n.Variance(neg(term) if type(term) is n.Neg else term) for term in random)), reason)


def no_covariance(node: n.Covariance, model: Model) -> Rewrite | None:
    if all(map(variables_in, node.args)) and model.are_independent(*node.args):
        return Rewrite(zero(node.shape), "independent variables have no covariance")
    return _shared_terms(node, model)


def _shared_terms(node: n.Covariance, model: Model) -> Rewrite | None:
    """Two series in one sample covary only through the members that both have."""
    for order in (1, -1):
        outer, inner = node.args[::order]
        if type(inner) is not n.Series or (type(outer) is not n.Series and variables_in(outer) != [outer]):
            continue
        body = outer.arg if type(outer) is n.Series else outer
        ours, theirs = variables_in(body), variables_in(inner.arg)
        if len(ours) != 1 or not has_independent_terms(inner, model) or ours[0].args[:-1] != theirs[0].args[:-1]:
            continue
        at, sign = theirs[0].args[-1], _direction(theirs[0].args[-1], inner.index)
        gap = subtract(ours[0].args[-1], substitute(at, {inner.index: zero(at.shape)}))
        match = collected(gap if sign > 0 else neg(gap))
        first = shifted(match, outer.index, outer.lower) if type(outer) is n.Series else match
        is_rising = type(outer) is not n.Series or _direction(match, outer.index) == 1
        if abs(sign) == 1 and is_rising and follows(n.Comparison(r"\ge", first, inner.lower), model.premises):
            pair = n.Covariance(*(body, shifted(inner.arg, inner.index, match))[::order])
            return Rewrite(outer.over(pair) if type(outer) is n.Series else pair, "only a member and itself covary")
    return None


def means_multiply(node: n.Expectation, model: Model) -> Rewrite | None:
    term = split(node.arg)
    if term.coefficient != 1:
        return None
    if type(binder := _as_product(node.arg)) is n.Product and has_independent_terms(binder, model):
        return Rewrite(binder.over(n.Expectation(binder.arg)), _FACTORS)
    if len(term.scalars) == 1 and type(inner := term.scalars[0][0]) is n.Mul and term.scalars[0][1] == 1:
        term = Term(chain=inner.args)
    factors = [join(Term(1, ((part, k),))) for base, k in term.scalars for part in _apart(base)]
    found = groups([*factors, *term.chain], model)
    is_in_order = [part for group in found for part in group if not part.scalar] == list(term.chain)
    if len(found) < 2 or not is_in_order or all(len(variables_in(*g)) == 0 for g in found[1:]):
        return None
    return Rewrite(mul(*(n.Expectation(mul(*group)) for group in found)), _FACTORS)


def _apart(base: Node) -> list[Node]:
    """The exponential of a sum of several variables, as a product."""
    if not is_call("exp", base) or len(variables_in(base)) < 2:
        return [base]
    inside, outside = split(base.args[0]).part(variables_in)
    return [n.Call("exp", join(outside.times(split(term)))) for term in terms(join(inside))]


def _as_product(node: Node) -> Node:
    """The exponential of a multiple of a sum is a product."""
    inside, outside = split(node.args[0]).part(variables_in) if is_call("exp", node) else (Term(), Term())
    if type(total := join(inside)) is not n.Sum or total.index in join(outside).symbols:
        return node
    return n.Product(n.Call("exp", join(outside.times(split(total.arg)))), *total.args[1:])


def chances_multiply(node: n.Probability, model: Model) -> Rewrite | None:
    found = groups(node.args[0].args, model) if type(node.args[0]) is n.System else []
    if len(found) < 2:
        return None
    chances = (n.Probability(group[0] if len(group) == 1 else n.System(*group)) for group in found)
    return Rewrite(mul(*chances), "the events are independent")


def unstated(line: Node, premises: Sequence[Node]) -> str | None:
    """A sentence on the first independence that a moment in the line waits for."""
    model = Model(premises)
    for part in subterms(line):
        found = variables_in(*part.args) if isinstance(part, n.Moment) and model.are_named(*part.args) else []
        for a, b in combinations(found, 2):
            if model.parents(a) or model.parents(b) or model.are_independent(a, b):
                continue
            if root(a) != root(b) or not model.is_sample(a):
                return f"No premise says that ${latex(a)}$ and ${latex(b)}$ are independent."
    return None
