"""The triangle inequality, and that of Cauchy and Schwarz."""

from __future__ import annotations

from collections.abc import Iterator

from derive.algebra.indices import signed_terms
from derive.algebra.length import length
from derive.algebra.monotony import is_mean
from derive.algebra.pieces import settled
from derive.algebra.scopes import runs_forwards
from derive.algebra.signs import NONNEGATIVE, has_property, signs
from derive.algebra.terms import Term, flipped, is_inner_product, join, leading_positive, split
from derive.expressions import nodes as n
from derive.expressions.build import add, factors, is_zero, mul, neg, number, power, size, subtract, terms, zero
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts
from derive.expressions.relations import Sign
from derive.expressions.walk import subterms
from derive.rules.parts import is_call, whole_exponent
from derive.rules.rule import Bound, Facts, Topic

RULES = Topic()
_UV = "u: n; v: n"


def _length(u: Node) -> Node:
    u = u.arg if type(u) is n.Neg else u
    return settled(n.Call("abs", u)) if u.scalar else n.Norm(u)


def _measured(node: Node) -> Node | None:
    """What it is the norm or the absolute value of."""
    return node.args[0] if type(node) is n.Norm or is_call("abs", node) else None


def _less(u: Node, v: Node) -> Node:
    """The difference, without the terms that cancel."""
    kept = list(signed_terms(u))
    for term in signed_terms(v):
        kept.remove(term) if term in kept else kept.append(neg(term))
    return leading_positive(kept) if kept else zero(u.shape)


@RULES.bounding("triangle", r"\|u + v\| \le \|u\| + \|v\|", _UV, "the triangle inequality")
def _triangle(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if (u := _measured(node)) is None:
        return
    if type(u) is n.Add:
        yield Bound(Sign.AT_MOST, add(*map(_length, u.args)))
    elif isinstance(u, n.Sum | n.Series | n.Total | n.Integral) and runs_forwards(u, facts):
        yield Bound(Sign.AT_MOST, u.over(_length(u.arg)))
    for v in dict.fromkeys(filter(None, map(_measured, subterms(aim)))):
        for part in (v, neg(v)) if v.shape == u.shape and v.symbols <= aim.symbols else ():
            if length(rest := _less(u, part)) <= length(u) + length(v) + 1 and not is_zero(rest):
                yield Bound(Sign.AT_MOST, add(_length(v), _length(rest)))
                yield Bound(Sign.AT_LEAST, subtract(_length(v), _length(rest)))


@RULES.bounding("norm-of-product", r"\|A u\| \le \|A\|_F \|u\|", "A: m x n; u: n", "{}")
def _product(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    term = split(node.arg) if type(node) is n.Norm else Term()
    for cut in range(1, len(term.chain)):
        yield Bound(
            Sign.AT_MOST,
            mul(*(_length(part) for part in (join(term.scale), mul(*term.chain[:cut]), mul(*term.chain[cut:])))),
        )


@RULES.bounding("one-norm", r"\|u\|_2 \le \|u\|_1", "u: n", "the cross terms in its square are not negative")
def _one_norm(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    match node:
        case n.Mul(args=(n.Transpose(arg=n.Ones()), n.Call(name="abs", arg=u))) if node.scalar:
            yield Bound(Sign.AT_LEAST, n.Norm(u))
            root = n.Call("sqrt", size(u.shape[0]))
            yield Bound(Sign.AT_MOST, mul(root, n.Norm(u)), reason="the Cauchy–Schwarz inequality, with the ones")


@RULES.bounding(
    "ordered-matrices",
    r"A \succeq B \implies u^T A u \ge u^T B u",
    "A: n x n; B: n x n; u: n",
    "the difference of the matrices is semidefinite",
)
def _ordered_matrices(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    """In a product, or its trace, that is not negative with any semidefinite matrix in that place."""
    chain = factors(node.arg if type(node) is n.Trace else node) if node.scalar else ()

    def having(k: int, matrix: Node) -> Node:
        whole = mul(*chain[:k], matrix, *chain[k + 1 :])
        return n.Trace(whole) if type(node) is n.Trace else whole

    for fact in conjuncts(*facts):
        if type(fact) is n.HasProperty and fact.name in ("positive semidefinite", "positive definite"):
            first, *rest = terms(excess := fact.args[0])
            if not rest or excess.scalar:
                continue
            small, any_such = add(*map(neg, rest)), n.Symbol(r"\square", excess.shape, ["positive semidefinite"])
            for old, sign, new in ((first, Sign.AT_LEAST, small), (small, Sign.AT_MOST, first)):
                for k in (k for k, factor in enumerate(chain) if factor == old):
                    yield from [Bound(sign, having(k, new))] * (signs(having(k, any_such)) <= NONNEGATIVE)


def _halves(body: Node) -> Iterator[tuple[Node, Node]]:
    """The ways to write a scalar as a product of two."""
    parts = split(body.args[0] if is_call("abs", body) and type(body.args[0]) is n.Mul else body)
    powers = [Term(parts.coefficient), *(Term(1, (p,)) for p in parts.scalars)]
    for cut in range(1, len(powers)):
        yield mul(*map(join, powers[:cut])), mul(*map(join, powers[cut:]))


def _squared_lengths(node: Node, facts: Facts) -> Iterator[tuple[Node, Node]]:
    """Those of the two things that it is an inner product of."""
    if type(node) is n.Covariance and node.scalar:
        yield n.Variance(node.args[0]), n.Variance(node.args[1])
    elif is_inner_product(node) or type(node) is n.Trace:
        chain = node.args if type(node) is n.Mul else factors(node.args[0])
        for cut in range(1, len(chain)) if not any(factor.scalar for factor in chain) else ():
            yield power(n.Norm(flipped(mul(*chain[:cut]))), 2), power(n.Norm(mul(*chain[cut:])), 2)
        if type(node) is n.Mul and len(chain) == 3 and has_property(chain[1], "positive semidefinite"):
            yield mul(*chain[:2], flipped(chain[0])), mul(flipped(chain[2]), *chain[1:])
    elif node.scalar and (is_mean(node) or isinstance(node, n.Sum | n.Series | n.Integral | n.Average)):
        for u, v in _halves(node.args[0]) if runs_forwards(node, facts) else ():
            squares = (join(split(x.args[0] if is_call("abs", x) else x).raised(2)) for x in (u, v))
            first, second = (node.rebuild([square, *node.args[1:]]) for square in squares)
            yield first, second


def _root(square: Node) -> Node:
    return square.args[0] if whole_exponent(square) == 2 else n.Call("sqrt", square)


@RULES.bounding("cauchy-schwarz", r"|u^T v| \le \|u\| \|v\|", _UV, "the Cauchy–Schwarz inequality")
def _cauchy_schwarz(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    is_squared = whole_exponent(node) == 2 and node.scalar
    inner = node.args[0] if is_squared else node
    inner = inner.args[0] if is_call("abs", inner) else inner
    if len((term := split(inner)).scalars) != 1 or term.scalars[0][1] != 1 or term.chain:
        return
    scale = number(max(term.coefficient, -term.coefficient))
    for a, b in _squared_lengths(term.scalars[0][0], facts):
        roots = mul(_root(a), _root(b)) if type(a) is n.Pow else n.Call("sqrt", mul(a, b))
        yield Bound(Sign.AT_MOST, mul(scale, scale, a, b) if is_squared else mul(scale, roots))
        if inner is node:
            yield Bound(Sign.AT_LEAST, neg(mul(scale, roots)))
