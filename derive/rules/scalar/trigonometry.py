"""Trigonometric and hyperbolic functions."""

from __future__ import annotations

from fractions import Fraction

from derive.algebra.indices import signed_terms
from derive.algebra.terms import Term, join, scaled, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, mul, neg, number, power, subtract
from derive.expressions.node import Node
from derive.expressions.queries import is_whole
from derive.expressions.walk import subterms
from derive.rules.parts import whole_exponent
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_ODD = frozenset({"sin", "tan", "sinh", "tanh", "arcsin", "arctan", "sign"})
_EVEN = frozenset({"cos", "cosh"})
_LARGEST_MULTIPLE = 6
_PI = n.Constant("pi")
_X, _E = "x: scalar", r"\exp(x)"
_F = r"\exp(-x)"


@RULES.computed("parity", r"\sin(-x) = -\sin x", _X, "the function is odd or even", "trigonometry")
def _parity(node: n.Call, _: Focus) -> Rewrite | None:
    if node.name not in _ODD | _EVEN or split(node.arg).coefficient >= 0:
        return None
    turned = node.rebuild([scaled(node.arg, -1)])
    return Rewrite(neg(turned), "the function is odd") if node.name in _ODD else Rewrite(turned, "the function is even")


def _is_wave(node: Node) -> bool:
    return node.scalar and node.data[0] in ("sin", "cos")


def _half_root(k: int) -> Node:
    return n.Div(n.Call("sqrt", number(k)), number(2))


# The sine at these multiples of pi.
_SINES = {
    Fraction(0): ZERO,
    Fraction(1, 6): number(Fraction(1, 2)),
    Fraction(1, 4): _half_root(2),
    Fraction(1, 3): _half_root(3),
    Fraction(1, 2): ONE,
}


@RULES.computed("known-angle", r"\cos \pi = -1", "", "a known value", "trigonometry")
def _at_known_angle(node: n.Call, _: Focus) -> Node | None:
    term = split(node.arg)
    if not _is_wave(node) or term.scalars != ((_PI, 1),):
        return None
    laps, angle = divmod(term.coefficient + Fraction(node.data[0] == "cos", 2), 1)
    value = _SINES.get(min(angle, 1 - angle))
    return neg(value) if value is not None and laps % 2 else value


@RULES.computed("period", r"\sin(x + 2 \pi) = \sin x", _X, r"the function has period $2 \pi$")
def _without_laps(node: n.Call, _: Focus) -> Rewrite | None:
    if not _is_wave(node) or _PI not in subterms(node.arg):
        return None
    laps, rest = [], []
    for part in signed_terms(node.arg):
        halves = split(part).part(lambda base: base == _PI)
        if halves[0].scalars == ((_PI, 1),) and is_whole(join(halves[1])):
            laps.append(halves[1])
        else:
            rest.append(part)
    if not laps or not (rest or node.arg.symbols):
        return None
    odd = [join(lap._replace(coefficient=1)) for lap in laps if lap.coefficient % 2]
    sign = mul(ONE, *(power(neg(ONE), k) if k.symbols else neg(ONE) for k in odd))
    wave = node.rebuild([add(*rest)]) if rest else number(int(node.name == "cos"))
    return Rewrite(join(split(mul(sign, wave))), r"a shift by $\pi$ changes the sign" if odd else None)


RULES.add("sin-arcsin", r"\sin(\arcsin x) = x", "x: m x n", stage="plain-values")
RULES.add("cos-arccos", r"\cos(\arccos x) = x", "x: m x n", stage="plain-values")
RULES.add("tan-arctan", r"\tan(\arctan x) = x", _X, stage="plain-values")
RULES.add("cos-arcsin", r"\cos(\arcsin x) = \sqrt{1 - x^2}", _X, stage="trigonometry")
RULES.add("sin-arccos", r"\sin(\arccos x) = \sqrt{1 - x^2}", _X, stage="trigonometry")
RULES.add("cos-arctan", r"\cos(\arctan x) = \frac{1}{\sqrt{1 + x^2}}", _X, stage="trigonometry")
RULES.add("sin-arctan", r"\sin(\arctan x) = \frac{x}{\sqrt{1 + x^2}}", _X, stage="trigonometry")
RULES.add("arccos", r"\arccos x = \frac{\pi}{2} - \arcsin x", _X, stage="trigonometry")
RULES.add("tan-quotient", r"\tan x = \frac{\sin x}{\cos x}", _X, stage="trigonometry quotients")
RULES.add("sinh", rf"\sinh x = \frac{{{_E} - {_F}}}{{2}}", _X, stage="trigonometry quotients")
RULES.add("cosh", rf"\cosh x = \frac{{{_E} + {_F}}}{{2}}", _X, stage="trigonometry quotients")
RULES.add("tanh", rf"\tanh x = \frac{{{_E} - {_F}}}{{{_E} + {_F}}}", _X, stage="trigonometry quotients")


def _added(name: str, a: Node, b: Node) -> Rewrite:
    sin_a, cos_a, sin_b, cos_b = (n.Call(f, angle) for angle in (a, b) for f in ("sin", "cos"))
    if name == "sin":
        return Rewrite(add(mul(sin_a, cos_b), mul(cos_a, sin_b)))
    return Rewrite(subtract(mul(cos_a, cos_b), mul(sin_a, sin_b)), r"$\cos(a + b) = \cos a \cos b - \sin a \sin b$")


@RULES.computed(
    "angle-sum", r"\sin(a + b) = \sin a \cos b + \cos a \sin b", "a: scalar; b: scalar", stage="trigonometry"
)
def _of_sum(node: n.Call, _: Focus) -> Rewrite | None:
    angle = node.arg
    return (
        _added(node.data[0], angle.args[0], add(*angle.args[1:])) if _is_wave(node) and type(angle) is n.Add else None
    )


@RULES.computed(
    "multiple-angle",
    r"\sin(3x) = \sin(2x) \cos x + \cos(2x) \sin x",
    _X,
    r"$\sin(a + b) = \sin a \cos b + \cos a \sin b$",
    "trigonometry",
)
def _of_multiple(node: n.Call, focus: Focus) -> Rewrite | None:
    term = split(node.arg)
    k = term.coefficient.numerator
    if not _is_wave(node) or not node.symbols or not 1 < k <= _LARGEST_MULTIPLE:
        return None
    unit = join(Term(Fraction(1, term.coefficient.denominator), term.scalars))
    return _added(node.data[0], scaled(unit, k - 1), unit) if k % 2 else _doubled(node, focus)


@RULES.computed("double-angle", r"\sin(2x) = 2 \sin x \cos x", _X, stage="lemmas")
def _doubled(node: n.Call, _: Focus) -> Rewrite | None:
    if not _is_wave(node) or not node.symbols:
        return None
    sin, cos = (n.Call(name, scaled(node.arg, Fraction(1, 2))) for name in ("sin", "cos"))
    if node.data[0] == "sin":
        return Rewrite(mul(number(2), sin, cos), r"$\sin 2a = 2 \sin a \cos a$")
    return Rewrite(subtract(power(cos, 2), power(sin, 2)), r"$\cos 2a = \cos^2 a - \sin^2 a$")


@RULES.computed("pythagoras", r"\cos^2 x = 1 - \sin^2 x", _X, r"$\cos^2 x + \sin^2 x = 1$")
def _cosine_squared(node: n.Pow, _: Focus) -> Node | None:
    base, k = node.arg, whole_exponent(node)
    if base.data != ("cos",) or k is None or k < 2:
        return None
    return mul(power(subtract(ONE, power(n.Call("sin", base.args[0]), 2)), k // 2), power(base, k % 2))
