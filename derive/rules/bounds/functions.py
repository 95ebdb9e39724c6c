"""Bounds of the elementary functions, and of the largest and smallest of several values."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import prod

from flint import arb

from derive.algebra.canonical import merge_powers, same
from derive.algebra.indices import collected, subscripts
from derive.algebra.pieces import settled
from derive.algebra.rational import vanishes
from derive.algebra.scopes import facts_inside, is_never_empty, range_of
from derive.algebra.signs import properties
from derive.algebra.terms import HALF, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, ZERO, add, factors, mul, neg, number, power, subtract
from derive.expressions.node import Node
from derive.expressions.queries import is_whole, operations
from derive.expressions.relations import Sign
from derive.expressions.walk import fresh_index, substitute, subterms
from derive.latex.printing.write import latex
from derive.rules.bounds.order import supposing
from derive.rules.parts import is_call, whole_exponent
from derive.rules.rule import Bound, Facts, Topic

RULES = Topic()
_X, _AB = "x: scalar", "a: scalar; b: scalar"
_HALF_PI = n.Div(n.Constant("pi"), TWO)
_RANGES = {  # the ends, and whether they are reached
    **dict.fromkeys(("sin", "cos", "sign"), (neg(ONE), ONE, True)),
    **dict.fromkeys(("tanh", "erf"), (neg(ONE), ONE, False)),
    **dict.fromkeys(("sigmoid", "Phi"), (ZERO, ONE, False)),
    "arctan": (neg(_HALF_PI), _HALF_PI, False),
}


def _range(node: Node) -> tuple[Node, Node, bool] | None:
    kind = node.data[0] if type(node) is n.Conditional else type(node)
    is_share = type(node) is n.Entry and (type(node.arg) is n.Softmax or "simplex" in properties(node))
    if kind in (n.Probability, n.Indicator) or is_share:
        return ZERO, ONE, True
    if is_call("abs", node) or whole_exponent(node) == 2:
        inner = _range(node.args[0])
        return (ZERO, ONE, inner[2]) if inner and inner[1] == ONE else None
    return _RANGES.get(node.name) if type(node) is n.Call else None


@RULES.bounding("range", r"\sin x \le 1", _X, "its values lie between these bounds")
def _ranges(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if node.scalar and (found := _range(node)):
        low, high, is_reached = found
        upper = Sign.AT_MOST if is_reached else Sign.LESS
        lower = Sign.AT_LEAST if is_call("abs", node) or type(node) is n.Pow else upper.turned
        for sign, end in ((upper, high), (lower, low)):
            yield Bound(sign, end, reason=f"${latex(n.Comparison(sign, node, end))}$")


def _touching(sign: Sign, new: Node, where: Node) -> Iterator[Bound]:
    """For a bound that is reached only where that is zero."""
    yield Bound(sign, new)
    yield Bound(sign.strict, new, (n.Comparison(r"\ne", where, ZERO),))


@RULES.bounding("log-tangent", r"\log x \le x - 1", "x: scalar, positive")
def _log_above(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if is_call("log", node):
        less = collected(subtract(node.args[0], ONE))
        yield from _touching(Sign.AT_MOST, less, less)


@RULES.bounding(
    "log-reciprocal", r"\log x \ge 1 - \frac{1}{x}", "x: scalar, positive", r"{}, as $\log u \le u - 1$ at $u = 1/x$"
)
def _log_below(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if is_call("log", node) and split(u := node.args[0]).coefficient:
        yield from _touching(Sign.AT_LEAST, subtract(ONE, join(split(u).raised(-1))), collected(subtract(u, ONE)))


@RULES.bounding(
    "x-log-x", r"x \log x \ge -\frac{1}{e}", "x: scalar, positive", r"{}, as $\log u \le u - 1$ at $u = 1/(e x)$"
)
def _least_product(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if type(node) is n.Mul and node.scalar and node.args[1:] == (n.Call("log", node.args[0]),) and not aim.symbols:
        yield Bound(Sign.AT_LEAST, neg(n.Div(ONE, n.Constant("e"))))


@RULES.bounding("exp-tangent", r"e^x \ge 1 + x", _X)
def _exp_below(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if is_call("exp", node):
        yield from _touching(Sign.AT_LEAST, add(ONE, node.args[0]), node.args[0])
    elif type(node) is n.Add and ONE in node.args and "exp" in operations(aim):
        rest = collected(subtract(node, ONE))
        yield from _touching(Sign.AT_MOST, n.Call("exp", rest), rest)


@RULES.bounding(
    "bernoulli", r"(1 + x)^n \ge 1 + n x", "x: scalar, positive; n: scalar, positive, integer", "Bernoulli's inequality"
)
def _bernoulli(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if type(node) is n.Pow and node.scalar and node.args[1].symbols:
        base, k = node.args
        line, defined = add(ONE, mul(k, collected(subtract(base, ONE)))), n.Comparison(r"\ge", base, ZERO)
        yield Bound(Sign.AT_LEAST, line, (defined, n.Comparison(r"\ge", k, ZERO if is_whole(k) else ONE)))
        yield Bound(Sign.AT_MOST, line, (defined, n.Comparison(r"\ge", k, ZERO), n.Comparison(r"\le", k, ONE)))


RULES.add("sine-bound", r"|\sin x| \le |x|", _X, stage="bounds")
RULES.add("cosine-bound", r"\cos x \ge 1 - \frac{x^2}{2}", _X, r"{}, as $|\sin u| \le |u|$ at $u = x/2$", "bounds")
RULES.add("cosh-least", r"\cosh x \ge 1", _X, stage="bounds")
RULES.add("cosh-bound", r"\cosh x \le e^{x^2/2}", _X, "{}, by their series", "bounds")
RULES.add("abs-above", r"|x| \ge x", _X, stage="bounds")
RULES.add("relu-above", r"\operatorname{ReLU}(x) \ge x", _X, stage="bounds")


@RULES.bounding(
    "am-gm",
    r"\sqrt{a b} \le \frac{a + b}{2}",
    "a: scalar, positive; b: scalar, positive",
    "the geometric mean is at most the arithmetic mean",
)
def _means(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    def nonnegative(parts: Iterable[Node]) -> tuple[Node, ...]:
        return tuple(n.Comparison(r"\ge", part, ZERO) for part in parts)

    if type(node) is n.Add and node.scalar and len(node.args) <= 4:
        count, whole = len(node.args), join(merge_powers(split(mul(*node.args))))
        mean = n.Call("sqrt", whole) if count == 2 else n.Pow(whole, number(Fraction(1, count)))
        yield Bound(Sign.AT_LEAST, mul(number(count), mean), nonnegative(node.args))
    elif node.scalar and (type(node) is n.Pow or is_call("sqrt", node)):
        inner, exponent = node.args[0], node.args[1] if node.args[1:] else number(HALF)
        if type(inner) is n.Product and is_never_empty(inner) and inner.lower == ONE and not inner.conditions:
            if vanishes(subtract(mul(exponent, inner.upper), ONE)):
                yield Bound(Sign.AT_MOST, mul(n.Div(ONE, inner.upper), n.Sum(*inner.args)), nonnegative([inner.arg]))
        elif all(f.scalar for f in factors(inner)) and vanishes(
            subtract(mul(exponent, number(len(factors(inner)))), ONE)
        ):
            yield Bound(
                Sign.AT_MOST, n.Div(add(*factors(inner)), number(len(factors(inner)))), nonnegative(factors(inner))
            )


def _within(binder: n.Binder, at: Node) -> tuple[Node, ...]:
    """What it takes for the index to have that value."""
    return tuple(substitute(fact, {binder.index: at}) for fact in range_of(binder))


def _indices(node: Node) -> list[Node]:
    return list(dict.fromkeys(at for at in subscripts(node) if at.symbols <= node.symbols))


@RULES.bounding(
    "extreme-value", r"\max(a, b) \ge a", _AB, "the largest is at least, and the smallest at most, each value"
)
def _extreme(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if type(node) is n.Extremum and node.scalar:
        yield from (Bound(Sign.AT_LEAST if node.name == "max" else Sign.AT_MOST, arg) for arg in node.args)
    for part in dict.fromkeys((node, *subterms(aim))) if node.scalar else ():
        if isinstance(part, n.Largest | n.Smallest) and part.scalar and not part.conditions:
            sign = Sign.AT_LEAST if type(part) is n.Largest else Sign.AT_MOST
            for at in _indices(aim if part is node else node):
                value, needs = substitute(part.arg, {part.index: at}), _within(part, at)
                if part is node or same(value, node):
                    yield Bound(sign, value, needs) if part is node else Bound(sign.turned, part, needs)


@RULES.bounding("each-value", r"\max(a, b) \le |a| + |b|", _AB, "this is so of each value")
def _each(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    is_largest = type(node) is n.Largest or node.data == ("max",)
    for sign in (Sign.AT_MOST, Sign.LESS) if node.scalar and aim.scalar else ():
        sign = sign if is_largest else sign.turned
        if type(node) is n.Extremum:
            yield Bound(sign, aim, tuple(n.Comparison(sign, arg, aim) for arg in node.args))
        elif isinstance(node, n.Largest | n.Smallest):
            at = fresh_index(node, aim, *facts)
            each = n.Comparison(sign, substitute(node.arg, {node.index: at}), aim)
            yield Bound(sign, aim, (supposing(_within(node, at), each),))


@RULES.bounding("one-term", r"\sum_{i=1}^n a_i \ge a_1", "a_i: scalar, positive", "no term of the sum is negative")
def _one_term(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if type(node) is n.Sum and node.scalar and not node.conditions and facts_inside(node, facts) is not None:
        for at in _indices(aim):
            needs = (n.Comparison(r"\ge", node.arg, ZERO), *_within(node, at))
            yield Bound(Sign.AT_LEAST, substitute(node.arg, {node.index: at}), needs)


@RULES.bounding(
    "sum-of-squares",
    r"\sum_{i=1}^n a_i^2 \le \left(\sum_{i=1}^n |a_i|\right)^2",
    "a_i: scalar",
    "the cross terms are not negative",
)
def _cross_terms(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if type(node) is n.Sum and node.scalar and whole_exponent(node.arg) == 2:
        yield Bound(Sign.AT_MOST, power(node.over(settled(n.Call("abs", node.arg.args[0]))), 2))


@RULES.bounding("constant", r"\pi > 3", "", "by its value")
def _constant(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if (
        (node.args or type(node) is n.Constant)
        and node.scalar
        and not node.symbols
        and (ball := _ball(node)) is not None
        and (other := _ball(aim)) is not None
    ):
        yield from [Bound(Sign.LESS, aim)] * (ball < other) + [Bound(Sign.GREATER, aim)] * (ball > other)


def _ball(node: Node) -> arb | None:
    """An interval round a number that is written in sums, products, powers, logarithms and exponentials."""
    if type(node) is n.Number:
        return arb(node.value.numerator) / node.value.denominator
    if type(node) is n.Constant:
        return {"e": arb(1).exp(), "pi": arb.pi()}.get(node.name)
    operation = _OPERATIONS.get(node.name if type(node) is n.Call else type(node))
    balls = [_ball(arg) for arg in node.args] if operation and node.scalar else [None]
    return operation(*balls) if operation and all(ball is not None for ball in balls) else None


_OPERATIONS: dict[object, Callable[..., arb]] = {
    n.Add: lambda *parts: sum(parts),
    n.Mul: lambda *parts: prod(parts),
    n.Neg: operator.neg,
    n.Div: operator.truediv,
    n.Pow: operator.pow,
    n.Inverse: lambda x: 1 / x,
    **{name: getattr(arb, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh")},
}
