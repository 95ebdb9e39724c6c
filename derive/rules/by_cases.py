"""Indicators, cases, the larger and smaller of two values, and ReLU."""

from __future__ import annotations

from derive.algebra.conditions import needing
from derive.algebra.pieces import settled
from derive.algebra.signs import NONNEGATIVE, NONPOSITIVE, signs
from derive.algebra.terms import join, scaled, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, add, is_zero, mul, neg, subtract, zero
from derive.expressions.node import Node
from derive.expressions.queries import depends, is_derivative
from derive.expressions.walk import subterms
from derive.rules.matrix.entrywise import hadamard
from derive.rules.parts import whole_exponent
from derive.rules.patterns import derivative_like, keeps_order
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()
_RELU = r"\operatorname{ReLU}"


@RULES.computed("plain-case", r"\max(a^2, 0) = a^2", "a: scalar", "the signs settle the case", "functions")
def _plain(node: n.Extremum | n.Indicator | n.Cases | n.Call, _: Focus) -> Node | None:
    if type(node) is n.Call and node.name != "relu":
        return None
    if type(node) is n.Call and not node.scalar:
        return (
            node.arg if signs(node.arg) <= NONNEGATIVE else zero(node.shape) if signs(node.arg) <= NONPOSITIVE else None
        )
    return settled(node)


@RULES.computed(
    "piece-multiple",
    rf"{_RELU}(c x) = c {_RELU}(x)",
    "x: n; c: scalar, positive",
    "a factor that is not negative comes out",
    "pieces",
)
def _multiple(node: n.Call, _: Focus) -> Node | None:
    if node.name != "relu":
        return None
    rest, scale = split(node.arg).part(lambda base: not signs(base) <= NONNEGATIVE)
    inside = scaled(join(rest), -1 if scale.coefficient < 0 else 1)
    return mul(join(scale._replace(coefficient=max(scale.coefficient, -scale.coefficient))), n.Call("relu", inside))


@RULES.computed("relu-by-abs", rf"{_RELU}(x) = \frac{{x + |x|}}{{2}}", "x: scalar", "{}", "pieces")
def _relu(node: n.Call, _: Focus) -> Node | None:
    return n.Div(add(node.arg, _size(node.arg)), TWO) if node.name == "relu" else None


@RULES.computed(
    "extremum-by-abs",
    r"\max(a, b) = \frac{a + b + |a - b|}{2}",
    "a: scalar; b: scalar",
    "write it with an absolute value",
    "pieces",
)
def _extremum(node: n.Extremum, _: Focus) -> Node | None:
    if len(node.args) != 2:
        return None
    apart = _size(subtract(*node.args))
    return n.Div(add(*node.args, apart if node.name == "max" else neg(apart)), TWO)


def _size(u: Node) -> Node:
    return n.Call("abs", u.arg if type(u) is n.Neg else u)


def _off_the_edges(statement: Node, variable: Node) -> tuple[Node, ...]:
    """The conditions under which a small change of the variable leaves the statement as it is."""
    relations = (part for part in subterms(statement) if isinstance(part, n.Relation) and depends(part, variable))
    gaps = (subtract(*part.args) for part in relations)
    return tuple(c for gap in gaps for c in needing(gap, "nonzero" if gap.scalar else "nonzero in every entry"))


def _gated(gate: Node, change: Node) -> Node:
    return mul(gate, change) if gate.scalar else hadamard(gate, change) if not is_zero(change) else change


@RULES.computed(
    "d-pieces",
    rf"\mathrm{{d}}({_RELU}(u)) = \mathbb{{1}}\{{u > 0\}} \, \mathrm{{d}}u",
    "u: scalar",
    "away from a kink, it changes as the piece in force does",
    "d-scalars",
)
def _slope(node: n.Derivative | n.Differential, _: Focus) -> Rewrite | None:
    f, variable = node.args
    if not is_derivative(node) or not (f.scalar or keeps_order(node)):
        return None
    if type(f) is n.Indicator:
        return Rewrite(zero(node.shape), "it is constant away from its jump", _off_the_edges(f.args[0], variable))
    if type(f) is n.Cases:
        parts = [arg if k % 2 else derivative_like(node, arg) for k, arg in enumerate(f.args)]
        return Rewrite(f.rebuild(parts), "case by case", _off_the_edges(n.System(*f.args[1::2]), variable))
    if type(f) is not n.Extremum and f.data != ("relu",):
        return None
    a, *others = f.args if type(f) is n.Extremum else (f.args[0], zero(f.shape))
    b, sign = others[0] if len(others) == 1 else f.rebuild(others), "<" if f.data == ("min",) else ">"
    a, b = (b, a) if not a.symbols else (a, b)
    pieces = (_gated(n.Indicator(n.Comparison(sign, u, v)), derivative_like(node, u)) for u, v in ((a, b), (b, a)))
    return Rewrite(add(*pieces), None, _off_the_edges(n.Equation(a, b), variable))


@RULES.computed(
    "indicator-power",
    r"\mathbb{1}\{a > b\}^2 = \mathbb{1}\{a > b\}",
    "a: scalar; b: scalar",
    "an indicator is 0 or 1",
    "functions",
)
def _power(node: n.Pow, _: Focus) -> Node | None:
    return node.arg if type(node.arg) is n.Indicator and node.scalar and (whole_exponent(node) or 0) > 0 else None


@RULES.computed(
    "indicator-mean",
    r"E[\mathbb{1}\{X > c\}] = P(X > c)",
    "X: scalar, random; c: scalar",
    "the mean of an indicator is its event's probability",
    "lemmas",
)
def _mean(node: n.Expectation, _: Focus) -> Node | None:
    return n.Probability(node.arg.args[0]) if type(node.arg) is n.Indicator and node.scalar else None


@RULES.computed(
    "indicator-variance",
    r"\operatorname{Var}(\mathbb{1}\{X > c\}) = P(X > c) (1 - P(X > c))",
    "X: scalar, random; c: scalar",
    "an indicator is a Bernoulli variable",
    "lemmas",
)
def _variance(node: n.Variance, _: Focus) -> Node | None:
    chance = n.Probability(node.arg.args[0]) if type(node.arg) is n.Indicator and node.scalar else None
    return chance and mul(chance, subtract(ONE, chance))
