"""Taking sums and products apart, and factors out of them."""

from __future__ import annotations

from itertools import combinations

from derive.algebra.terms import Term, flipped, is_inner_product, join, leading_positive, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, neg, power, subtract, terms, value_of
from derive.expressions.node import Node
from derive.expressions.walk import rename_index
from derive.rules.parts import under_the_sum
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_X = "x_i: m"


def count(binder: n.Counted) -> Node:
    """How many values the index takes."""
    lower = value_of(binder.lower)
    if lower is None:
        return add(subtract(binder.upper, binder.lower), ONE)
    return add(binder.upper, join(Term(1 - lower)))


@RULES.computed("sum-constant", r"\sum_{i=1}^n a = n a", "a: m", "every term is the same", "sums")
def _constant(node: n.Sum | n.Product, _: Focus) -> Node | None:
    if node.index in node.arg.symbols or node.conditions:
        return None
    return mul(count(node), node.arg) if type(node) is n.Sum else power(node.arg, count(node))


@RULES.computed(
    "sum-factor",
    r"\sum_{i=1}^n c A x_i = c A \sum_{i=1}^n x_i",
    _X + "; c: scalar; A: p x m",
    "take constant factors out of the sum",
    "sums",
)
def _take_out(node: n.Sum, _: Focus) -> Node | None:
    inside, outside = split(node.arg).part(lambda base: node.index in base.symbols)
    chain = inside.chain
    varying = [k for k, factor in enumerate(chain) if node.index in factor.symbols]
    if not varying and not inside.scalars:
        return None
    start, stop = (varying[0], varying[-1] + 1) if varying else (0, 0)
    if outside == Term() and (start, stop) == (0, len(chain)):
        return None
    core = node.over(join(inside._replace(chain=chain[start:stop])))
    return join(outside.times(split(mul(*chain[:start], core, *chain[stop:]))))


@RULES.computed(
    "sum-inner-product",
    r"\sum_{i=1}^n a^T x_i = a^T \sum_{i=1}^n x_i",
    _X + "; a: m",
    "take constant factors out of the sum",
)
def _take_out_of_inner_product(node: n.Sum, focus: Focus) -> Node | Rewrite | None:
    """Frees the unknown from a sum of inner products, by a trace if it stands in the middle."""
    term = split(node.arg)
    held = [p for p in term.scalars if focus.involves(p[0]) and (focus.unknowns or is_inner_product(p[0]))]
    if term.chain or len(held) != 1 or held[0][1] != 1 or not is_inner_product(held[0][0]):
        return None
    chain, others = held[0][0].args, Term(term.coefficient, tuple(p for p in term.scalars if p not in held))
    fixed = [k for k, factor in enumerate(chain) if node.index not in factor.symbols]
    varying = [k for k in range(len(chain)) if k not in fixed]
    if not fixed or not varying:
        return None
    start, stop = varying[0], varying[-1] + 1
    if start or stop < len(chain):
        return mul(*chain[:start], node.over(join(others._replace(chain=chain[start:stop]))), *chain[stop:])
    start, stop = fixed[0], fixed[-1] + 1
    if not focus.unknowns or stop - start != len(fixed) or not any(focus.involves(chain[k]) for k in fixed):
        return None
    outer = node.over(join(others._replace(chain=chain[stop:] + chain[:start])))
    return Rewrite(n.Trace(mul(*chain[start:stop], outer)), r"$x^T A y = \operatorname{tr}(A y x^T)$")


@RULES.computed(
    "sum-split", r"\sum_{i=1}^n (x_i + y_i) = \sum_{i=1}^n x_i + \sum_{i=1}^n y_i", _X + "; y_i: m", "split the sum"
)
def _split(node: n.Sum, focus: Focus) -> Node | None:
    if type(node.arg) is not n.Add or not focus.involves(node):
        return None
    return add(*(neg(node.over(t.arg)) if type(t) is n.Neg else node.over(t) for t in node.arg.args))


def _as_one_sum(node: Node) -> n.Sum | None:
    term = split(node)
    last = term.chain[0] if len(term.chain) == 1 else term.scalars[-1][0] if term.scalars and not term.chain else None
    if type(last) is not n.Sum or (last.scalar and term.scalars[-1][1] != 1):
        return None
    scale = Term(term.coefficient, term.scalars[:-1] if last.scalar else term.scalars)
    if last.index in join(scale).symbols:
        return None
    merged = last.over(join(scale.times(split(last.arg))))
    assert isinstance(merged, n.Sum)
    return merged


@RULES.computed(
    "sum-merge", r"\sum_{i=1}^n x_i + \sum_{i=1}^n y_i = \sum_{i=1}^n (x_i + y_i)", _X + "; y_i: m", "join the sums"
)
def _merge(node: n.Add, _: Focus) -> Node | None:
    """Joins sums over one range, where their terms share a factor."""
    parts = list(node.args)
    for j, k in combinations(range(len(parts)), 2):
        a, b = _as_one_sum(parts[j]), _as_one_sum(parts[k])
        if a and b and a.domain == b.domain and a.index not in b.symbols:
            body = leading_positive([*terms(a.arg), *terms(rename_index(b, a.index).args[0])])
            return add(*parts[:j], a.over(body), *parts[j + 1 : k], *parts[k + 1 :])
    return None


@RULES.computed("sum-transpose", r"\left(\sum_{i=1}^n x_i\right)^T = \sum_{i=1}^n x_i^T", _X, "transpose each term")
def _transposed(node: n.Transpose, _: Focus) -> Node | None:
    inner = node.arg
    return inner.over(flipped(inner.arg)) if type(inner) is n.Sum else None


RULES.add(
    "sum-trace",
    r"\operatorname{tr}\left(\sum_{i=1}^n A_i\right) = \sum_{i=1}^n \operatorname{tr}(A_i)",
    "A_i: m x m",
    "the trace is linear",
    function=under_the_sum,
    on=(n.Trace,),
)


@RULES.computed(
    "product-split",
    r"\prod_{i=1}^n a_i b_i = \left(\prod_{i=1}^n a_i\right) \prod_{i=1}^n b_i",
    "a_i: scalar; b_i: scalar",
    "split the product",
)
def _product_of_factors(node: n.Product, _: Focus) -> Node | Rewrite | None:
    body = node.arg
    if not body.scalar:
        return None
    if isinstance(body, n.Call) and body.name == "exp":
        return Rewrite(n.Call("exp", n.Sum(body.arg, *node.args[1:])), "exponents add")
    if type(body) is n.Pow and node.index not in body.arg.symbols:
        return Rewrite(n.Pow(body.arg, n.Sum(body.args[1], *node.args[1:])), "exponents add")
    if type(body) is n.Div:
        return n.Div(*map(node.over, body.args))
    if type(body) is n.Mul and all(factor.scalar for factor in body.args):
        return mul(*map(node.over, body.args))
    return None
