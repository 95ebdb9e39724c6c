"""Jensen's inequality, for means and for sums with weights."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from derive.algebra.canonical import merge_powers, same
from derive.algebra.monotony import is_mean
from derive.algebra.rational import shortest_fraction
from derive.algebra.scopes import exposed, facts_inside
from derive.algebra.signs import properties
from derive.algebra.terms import HALF, Rational, join, split, tidy_product
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, is_zero, mul, power, size
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.expressions.relations import Sign
from derive.expressions.walk import replace_at
from derive.rules.parts import whole_exponent
from derive.rules.rule import Bound, Facts, Topic

RULES = Topic()


class Curve(NamedTuple):
    """A convex or concave function, at an argument."""

    argument: Node
    at: Callable[[Node], Node]
    is_convex: bool
    needs: tuple[Node, ...] = ()  # of the argument


def curves(node: Node, varies: Callable[[Node], object]) -> Iterator[Curve]:
    """The ways to see it as such a function of a part that has all that varies."""
    moving = [k for k, arg in enumerate(node.args) if varies(arg)]
    if (u := _times_its_log(node)) is not None:
        yield Curve(u, lambda x: mul(x, n.Call("log", x)), True)
    if len(moving) != 1 or not node.scalar:
        return
    u = node.args[k := moving[0]]

    def at(x: Node) -> Node:
        return replace_at(node, (k,), x)

    def above(sign: str, value: Node = u, end: Node = ZERO) -> Node:
        return n.Comparison(sign, value, end)

    match node:
        case n.Call(name="exp" | "cosh" | "abs" | "relu") | n.Norm() | n.Extremum(name="max"):
            yield Curve(u, at, True)
        case n.Call(name="log" | "sqrt") | n.Extremum(name="min"):
            yield Curve(u, at, False)
        case n.Inverse() | n.Div(args=(n.Number(), _)):
            yield Curve(u, at, True, (above(">"),))
        case n.Pow(args=(base, _)) if k:
            yield Curve(u, at, True, (above(">", base),))
        case n.Pow() if (whole := whole_exponent(node)) and whole > 0 and whole % 2 == 0:
            yield Curve(u, at, True)
            if type(u) is n.Norm:
                yield Curve(u.arg, lambda x: at(n.Norm(x)), True)
        case n.Pow(args=(_, p)):
            yield Curve(u, at, True, (above(r"\ge"), above(r"\ge", p, ONE)))
            yield Curve(u, at, False, (above(r"\ge"), above(r"\ge", p), above(r"\le", p, ONE)))
            yield Curve(u, at, True, (above(">"), above(r"\le", p)))
    if (whole := whole_exponent(node)) and whole > 2 and whole % 2 == 0:  # also a power of the square
        yield Curve(power(u, 2), lambda x: power(x, whole // 2), True)


def _times_its_log(node: Node) -> Node | None:
    if type(node) is n.Mul and len(node.args) == 2 and node.args[1] == n.Call("log", node.args[0]) and node.scalar:
        return node.args[0]
    return None


def _bound(curve: Curve, value: Node, *needs: Node) -> Bound:
    reason = f"Jensen's inequality, for a {'convex' if curve.is_convex else 'concave'} function"
    return Bound(Sign.AT_LEAST if curve.is_convex else Sign.AT_MOST, value, (*curve.needs, *needs), reason)


@RULES.bounding("jensen", r"E[e^x] \ge e^{E[x]}", "x: scalar, random", "Jensen's inequality")
def _jensen(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if is_mean(node) or (type(node) is n.Average and facts_inside(node, facts) is not None):
        bound = set(map(root, node.law.values)) if type(node) is n.Average else None
        for curve in curves(node.args[0], lambda part: part.symbols & bound if bound else _is_random(part)):
            yield _bound(curve, curve.at(node.rebuild([curve.argument, *node.args[1:]])))


def _is_random(node: Node) -> bool:
    return any("random" in symbol.properties for symbol in exposed(node))


def _weighings(term: Node) -> Iterator[tuple[Node, Node]]:
    """The ways to part a product into a weight and one factor."""
    whole = split(term)
    for k, factor in enumerate(whole.scalars):
        yield join(whole._replace(scalars=whole.scalars[:k] + whole.scalars[k + 1 :])), _written(*factor)
        for j, (base, exponent) in enumerate(whole.scalars):
            if exponent == factor[1] == 1 and factor[0] == n.Call("log", base):
                others = tuple(p for place, p in enumerate(whole.scalars) if place not in (j, k))
                yield join(whole._replace(scalars=others)), n.Mul(base, factor[0])


def _written(base: Node, k: Rational) -> Node:
    return n.Call("sqrt", base) if k == HALF else n.Div(ONE, base) if k == -1 else power(base, k)


def _total(binder: n.Binder, weight: Node) -> Node:
    """The sum of the weights, which is worked out where the declarations give it."""
    is_whole_range = type(binder) is n.Sum and binder.lower == ONE and not binder.conditions
    if is_whole_range and binder.index not in weight.symbols:
        return tidy_product(binder.upper, weight)
    is_share = type(weight) is n.Entry and weight.args[1:] == (binder.index,) and "simplex" in properties(weight)
    if is_whole_range and is_share and size(weight.args[0].shape[0]) == binder.upper:
        return ONE
    is_law = type(binder) is n.Total and type(weight) is n.Law and weight.values == (binder.index,)
    is_law = is_law and not any(binder.index in part.symbols for part in weight.args[::2])
    return ONE if is_law else binder.over(weight)


def _over(total: Node, whole: Node) -> Node:
    return total if whole == ONE else tidy_product(n.Div(ONE, whole), total)


@RULES.bounding(
    "jensen-weights",
    r"\sum_{k=1}^K w_k \log a_k \le \log \sum_{k=1}^K w_k a_k",
    "w: K, simplex; a: K, positive",
    "Jensen's inequality",
)
def _weighted(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if isinstance(node, n.Sum | n.Total | n.Series) and node.scalar and facts_inside(node, facts) is not None:
        for weight, value in _weighings(node.arg):
            for curve in curves(value, lambda part: node.index in part.symbols):
                whole = _total(node, weight)
                mean = _over(node.over(join(merge_powers(split(mul(weight, curve.argument))))), whole)
                needs = n.Comparison(r"\ge", weight, ZERO), n.Comparison(">", whole, ZERO)
                yield _bound(curve, mul(whole, curve.at(mean)), *needs)
    elif type(node) is n.Add and node.scalar and len(node.args) <= 3:
        for choice in product(*map(_weighings, node.args)):
            yield from _few(choice)


@RULES.bounding(
    "weighted-means",
    r"w a + (1 - w) b \ge a^w b^{1 - w}",
    "a: scalar, positive; b: scalar, positive; w: scalar, probability",
    "the weighted geometric mean is at most the arithmetic, as in Young's inequality",
)
def _weighted_means(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if type(node) is not n.Add or not node.scalar or len(node.args) > 3:
        return
    for choice in product(*map(_weighings, node.args)):
        powers = [(*_as_power(value), weight) for weight, value in choice]
        mean = mul(*(_raised(base, shortest_fraction(mul(k, weight))) for base, k, weight in powers))
        if same(mean, aim):
            needs = [n.Comparison(">", part, ZERO) for base, _, weight in powers for part in (base, weight)]
            yield Bound(Sign.AT_LEAST, mean, (*needs, n.Equation(add(*(weight for weight, _ in choice)), ONE)))


def _as_power(value: Node) -> tuple[Node, Node]:
    return (value.args[0], value.args[1]) if type(value) is n.Pow and value.scalar else (value, ONE)


def _raised(base: Node, exponent: Node) -> Node:
    return base if exponent == ONE else n.Pow(base, exponent)


def _curves_of_operand(value: Node) -> Iterator[Curve]:
    return curves(value, lambda part: part is value.args[type(value) is n.Div])


def _few(weighed: Sequence[tuple[Node, Node]]) -> Iterator[Bound]:
    """For a sum that is written out, of one function's values."""
    weights, values = zip(*weighed, strict=True)
    whole = shortest_fraction(add(*weights))
    needs = (*(n.Comparison(r"\ge", weight, ZERO) for weight in weights), n.Comparison(">", whole, ZERO))
    for each in zip(*(_curves_of_operand(value) for value in values), strict=False):
        is_one = all(c.at(each[0].argument) == values[0] for c in each if c.argument.shape == each[0].argument.shape)
        if is_one and len({(c.argument.shape, c.is_convex) for c in each}) == 1 and not is_zero(whole):
            mean = _over(add(*(mul(w, c.argument) for w, c in zip(weights, each, strict=True))), whole)
            yield _bound(each[0], mul(whole, each[0].at(mean)), *needs, *(need for c in each for need in c.needs))
