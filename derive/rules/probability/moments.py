"""Expectations, variances and covariances."""

from __future__ import annotations

from collections.abc import Callable

from derive.algebra.canonical import same
from derive.algebra.terms import Term, flipped, is_inner_product, join, rebuilt, split, with_inner_products
from derive.expressions import nodes as n
from derive.expressions.build import TWO, add, mul, neg, subtract, transpose, zero
from derive.expressions.node import Node, memoised
from derive.expressions.walk import fresh_index, rename_index
from derive.latex.printing.write import latex
from derive.rules.parts import flipped_chain, trace
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_E, _VAR, _COV = r"\mathbb{E}", r"\operatorname{Var}", r"\operatorname{Cov}"
_X, _XY = "x: n, random", "x: n, random; y: n, random"


@memoised
def is_random(node: Node) -> bool:
    if type(node) is n.Symbol:
        return "random" in node.properties
    return not isinstance(node, n.Moment) and any(map(is_random, node.args))


def _framed(node: Node) -> tuple[Node, Callable[[Node], Node]]:
    """A product's random core, and the function that puts the constant factors back round something."""
    inside, outside = split(node).part(is_random)
    scalars, chain = inside.scalars, inside.chain
    if is_inner_product(alone := join(inside)):
        scalars, chain = (), alone.args
    places = [k for k, factor in enumerate(chain) if is_random(factor)]
    start, stop = (places[0], places[-1] + 1) if places else (0, 0)
    core = join(Term(1, scalars, chain[start:stop]))
    return core, lambda part: mul(join(outside), *chain[:start], part, *chain[stop:])


def _is_linear(node: Node) -> bool:
    """An entry is left whole, since moments are stated of entries too."""
    return isinstance(node, n.Linear) and type(node) is not n.Entry and not _has_random_count(node)


def _has_random_count(node: Node) -> bool:
    return type(node) is n.Sum and is_random(node.domain)


def _mean(node: Node) -> Node:
    """The expectation, moved inside every linear operation."""
    if not is_random(node):
        return node
    if isinstance(node, n.Additive):
        return rebuilt(node, [_mean(arg) for arg in node.args])
    if _is_linear(node):
        return rebuilt(node, [_mean(node.args[0]), *node.args[1:]])
    core, around = _framed(node)
    return n.Expectation(node) if same(core, node) else around(_mean(core))


@RULES.computed(
    "mean-linear", rf"{_E}[Ax + b] = A {_E}[x] + b", _X + "; A: m x n; b: m", "the expectation is linear", "moments"
)
def _linearity(node: n.Expectation, _: Focus) -> Rewrite:
    return Rewrite(_mean(node.arg), None if is_random(node.arg) else "a constant is its own expectation")


@RULES.computed(
    "variance-shift",
    rf"{_VAR}(x + b) = {_VAR}(x)",
    _X + "; b: n",
    "adding a constant does not change the spread",
    "moments",
)
def _of_constant(node: n.Variance | n.Covariance, _: Focus) -> Node | Rewrite | None:
    if not all(map(is_random, node.args)):
        return Rewrite(zero(node.shape), "a constant does not vary")
    return node.rebuild([add(*filter(is_random, arg.args)) if type(arg) is n.Add else arg for arg in node.args])


def _pulled(node: Node) -> tuple[Term, Node]:
    """A random column as a constant product, and the column that it multiplies."""
    inside, outside = split(node).part(is_random)
    chain = inside.chain
    if is_inner_product(alone := join(inside)):
        chain = flipped_chain(alone) if is_random(alone.args[0]) and not is_random(alone.args[-1]) else alone.args
        inside = Term()
    start = next((k for k, factor in enumerate(chain) if is_random(factor)), len(chain))
    return outside._replace(chain=chain[:start]), join(inside._replace(chain=chain[start:]))


def _of_multiple(node: Node, _: Focus) -> Node | Rewrite | None:
    pulled = [_pulled(arg) for arg in node.args]
    if not all(map(is_random, node.args)) or all(outside == Term() for outside, _ in pulled):
        return None
    left, right = pulled[0][0], pulled[-1][0]
    scale = left.scale.raised(2) if type(node) is n.Variance else left.scale.times(right.scale)
    moment = node.rebuild([core for _, core in pulled])
    after = [transpose(mul(*right.chain))] if right.chain else []
    result = mul(join(scale), *left.chain, moment, *after)
    scalar = type(node) is n.Variance and not left.chain
    return Rewrite(result, r"$\operatorname{Var}(cx) = c^2 \operatorname{Var}(x)$") if scalar else result


RULES.add(
    "variance-multiple",
    rf"{_VAR}(Ax) = A {_VAR}(x) A^T",
    _X + "; A: m x n",
    stage="moments",
    function=_of_multiple,
    on=(n.Variance,),
)
RULES.add(
    "covariance-multiple",
    rf"{_COV}(Ax, By) = A {_COV}(x, y) B^T",
    _XY + "; A: m x n; B: p x n",
    "constant factors come out of a covariance",
    "moments",
    function=_of_multiple,
    on=(n.Covariance,),
)


@RULES.computed("covariance-self", rf"{_COV}(x, x) = {_VAR}(x)", _X, stage="moments")
def _with_itself(node: n.Covariance, _: Focus) -> Node | None:
    return n.Variance(node.args[0]) if same(*node.args) else None


def _over_pairs(outer: n.Sum) -> Node:
    inner = rename_index(outer, fresh_index(outer))
    return outer.over(inner.rebuild([n.Covariance(outer.arg, inner.args[0]), *inner.args[1:]]))


def _signed(u: Node, v: Node) -> Node:
    """The covariance, with any minus signs in front."""
    if n.Neg in (type(u), type(v)):
        return neg(_signed(neg(u), v) if type(u) is n.Neg else _signed(u, neg(v)))
    return n.Covariance(u, v)


@RULES.computed(
    "variance-sum",
    rf"{_VAR}(x + y) = {_VAR}(x) + {_VAR}(y) + {_COV}(x, y) + {_COV}(y, x)",
    _XY,
    "the variance of a sum has the covariance of each pair of terms",
    "moments",
)
def _variance_of_sum(node: n.Variance, _: Focus) -> Node | None:
    inner = node.arg
    if type(inner) is n.Sum and not _has_random_count(inner):
        return n.Covariance(inner, rename_index(inner, fresh_index(node))) if inner.conditions else _over_pairs(inner)
    if type(inner) is not n.Add:
        return None
    pairs = [(u, v) for k, u in enumerate(inner.args) for v in inner.args[k + 1 :]]
    crossed = [mul(TWO, _signed(u, v)) if inner.scalar else add(_signed(u, v), _signed(v, u)) for u, v in pairs]
    return add(*(n.Variance(neg(u) if type(u) is n.Neg else u) for u in inner.args), *crossed)


@RULES.computed(
    "covariance-sum",
    rf"{_COV}(x + y, z) = {_COV}(x, z) + {_COV}(y, z)",
    _XY + "; z: m, random",
    "the covariance is linear in each argument",
    "moments",
)
def _covariance_of_sum(node: n.Covariance, _: Focus) -> Node | None:
    for k, inner in enumerate(node.args):

        def paired(part: Node, k: int = k) -> Node:
            return node.rebuild([part if j == k else arg for j, arg in enumerate(node.args)])

        if type(inner) is n.Add:
            return add(*(neg(paired(t.arg)) if type(t) is n.Neg else paired(t) for t in inner.args))
        if type(inner) is n.Sum and not _has_random_count(inner):
            fresh = rename_index(inner, fresh_index(node)) if inner.index in node.symbols else inner
            return fresh.rebuild([paired(fresh.args[0]), *fresh.args[1:]])
    return None


@RULES.computed("covariance-turn", rf"{_COV}(y, x) = {_COV}(x, y)^T", _XY, stage="second-moments")
def _in_order(node: n.Covariance, _: Focus) -> Node | None:
    u, v = node.args
    return transpose(n.Covariance(v, u)) if latex(v) < latex(u) else None


def _two_factors(node: Node) -> tuple[Node, Node, tuple[Node, ...] | None] | None:
    """Columns u and v where the node is u v^T, or else u^T M v with the factors of a constant M."""
    term = with_inner_products(split(node))
    scalars = [base for base, k in term.scalars if k in (1, 2) for _ in range(int(k))]
    if term.coefficient != 1 or any(k not in (1, 2) for _, k in term.scalars):
        return None
    match scalars, term.chain:
        case [n.Mul(args=(first, *middle, last))], () if not any(map(is_random, middle)):
            return transpose(first), last, tuple(middle)
        case [u, v], ():
            return u, v, None
        case [], (u, v) if u.shape[1] == 1:
            return u, transpose(v), None
        case [v], (u,) if u.shape[1] == 1:
            return u, v, None
    return None


def _is_plain(node: Node) -> bool:
    """Whether it is random, and linear in what is."""
    core, _ = _framed(node)
    if _is_linear(core) or type(core) is n.Add:
        return all(_is_plain(arg) for arg in core.args if is_random(arg))
    return is_random(core) and not isinstance(core, n.Mul | n.Pow | n.Div)


@RULES.computed("second-moment", rf"{_E}[x y^T] = {_COV}(x, y) + {_E}[x] {_E}[y]^T", _XY, stage="second-moments")
def _second_moment(node: n.Expectation, _: Focus) -> Rewrite | None:
    if not (found := _two_factors(node.arg)) or not (_is_plain(found[0]) and _is_plain(found[1])):
        return None
    u, v, middle = found
    means = n.Expectation(u), n.Expectation(v)
    if middle is not None:
        spread = trace(mul(*middle, n.Variance(u) if same(u, v) else n.Covariance(v, u)))
        said = (
            r"$\mathbb{E}[x^T A y] = \operatorname{tr}(A \operatorname{Cov}(y, x)) + \mathbb{E}[x]^T A \mathbb{E}[y]$"
        )
        said = said.replace("y", "x").replace("{Cov}(x, x)", "{Var}(x)") if same(u, v) else said
        return Rewrite(add(spread, mul(transpose(means[0]), *middle, means[1])), said)
    if same(u, v):
        square = n.Pow(means[0], TWO) if u.scalar else mul(means[0], transpose(means[0]))
        said = (
            r"\mathbb{E}[x^2] = V + \mathbb{E}[x]^2"
            if u.scalar
            else r"\mathbb{E}[x x^T] = V + \mathbb{E}[x] \mathbb{E}[x]^T"
        )
        return Rewrite(add(n.Variance(u), square), "$" + said.replace("V", r"\operatorname{Var}(x)") + "$")
    said = r"$\mathbb{E}[xy] = \operatorname{Cov}(x, y) + \mathbb{E}[x] \mathbb{E}[y]$"
    return Rewrite(add(n.Covariance(u, v), mul(means[0], transpose(means[1]))), said if node.scalar else None)


@RULES.computed("covariance-by-means", rf"{_COV}(x, y) = {_E}[x y^T] - {_E}[x] {_E}[y]^T", _XY)
def _by_means(node: n.Variance | n.Covariance, _: Focus) -> Node | Rewrite:
    u, v = node.args[0], node.args[-1]
    if type(node) is n.Variance and node.scalar:
        squares = n.Expectation(n.Pow(u, TWO)), n.Pow(n.Expectation(u), TWO)
        return Rewrite(subtract(*squares), rf"${_VAR}(x) = {_E}[x^2] - {_E}[x]^2$")
    return subtract(n.Expectation(mul(u, flipped(v))), mul(n.Expectation(u), transpose(n.Expectation(v))))


@RULES.computed(
    "variance-of-product",
    rf"{_VAR}(u v) = {_E}[u v u v] - {_E}[u v] {_E}[u v]",
    "u: scalar, random; v: scalar, random",
    rf"${_COV}(x, y) = {_E}[x y^T] - {_E}[x] {_E}[y]^T$",
    "second-moments",
)
def _of_products(node: n.Variance | n.Covariance, focus: Focus) -> Node | Rewrite | None:
    """For what is not linear in the random symbols, where nothing else applies."""
    return None if all(map(_is_plain, node.args)) else _by_means(node, focus)
