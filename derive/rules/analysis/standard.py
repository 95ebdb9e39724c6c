"""Standard integrals that no glance does: waves that die away, waves over a period, and Bose's and Fermi's."""

from __future__ import annotations

from derive.algebra.rational import Field
from derive.algebra.statistics import coefficients_in, polynomial_in
from derive.algebra.terms import Power, Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    add,
    index,
    is_infinite,
    mul,
    neg,
    number,
    power,
    subtract,
    terms,
    value_of,
)
from derive.expressions.node import Node
from derive.latex.printing.write import latex
from derive.rules.analysis.antiderivatives import square_root
from derive.rules.analysis.working import (
    NoWayError,
    affine,
    apart,
    attempt,
    is_nought,
    neat,
    new_variable,
    plain,
    quotient,
)
from derive.rules.assumptions import Assumptions
from derive.rules.rule import Rewrite, Topic

RULES = Topic()

_PI = n.Constant("pi")
_HALF_PI = n.Div(_PI, TWO)


def _factors(node: n.Integral) -> tuple[Node, Node, list[Power]]:
    """Its constant, the power of its variable, and its other factors."""
    if not node.scalar or node.domain != n.Interval(ZERO, INFINITY):
        raise NoWayError
    x, (constant, varying) = node.index, apart(node.arg, node.index)
    exponents, others = [ZERO], list[Power]()
    for base, k in varying.scalars:
        if base == x or (type(base) is n.Pow and base.arg == x and x not in base.args[1].symbols):
            exponents.append(mul(number(k), ONE if base == x else base.args[1]))
        else:
            others.append((base, k))
    return constant, neat(add(*exponents)), others


def _coefficient(f: Node, x: Node, degree: int = 1) -> Node:
    """The c for which it is c x^degree."""
    if list(parts := polynomial_in(f, x) or {}) != [degree]:
        raise NoWayError
    return parts[degree]


@RULES.computed("wave-integral", r"\int_0^\infty \frac{\sin x}{x} \, dx = \frac{\pi}{2}", "", "a standard integral")
@attempt
def _wave(node: n.Integral, known: Assumptions) -> Rewrite | None:
    """Of a sine or a cosine, times a power of x and at most one other factor."""
    x, (constant, degree, others) = node.index, _factors(node)
    waves = [p for p in others if p[0].data in (("sin",), ("cos",))]
    if len(waves) != 1:
        return None
    ((wave, times),), rest = waves, [p for p in others if p not in waves]
    a = _coefficient(wave.args[0], x)
    way = known.sign(a)
    size, sign = (mul(number(way), a), number(way)) if way else (n.Call("abs", a), n.Call("sign", a))
    match wave.data[0], times, value_of(degree), rest:
        case "sin", 1, -1, []:
            value, name = mul(_HALF_PI, sign), "Dirichlet's integral"
        case "sin", 2, -2, []:
            value, name = mul(_HALF_PI, size), "by parts, it is Dirichlet's integral"
        case "sin", 1, -1, [(n.Call(name="exp") as decay, 1)] if known.positive(
            b := neat(neg(_coefficient(decay.arg, x)))
        ):
            value, name = n.Call("arctan", quotient(a, b)), r"the Laplace transform of $\sin(a x) / x$"
        case "cos", 1, 0, [(n.Call(name="exp") as bell, 1)] if known.positive(
            b := neat(neg(_coefficient(bell.arg, x, 2)))
        ):
            height = n.Call("exp", neg(quotient(power(a, 2), mul(number(4), b))))
            value = n.Div(mul(square_root(quotient(_PI, b), known), height), TWO)
            name = "the Fourier transform of a Gaussian"
        case ("cos", 1, 0, [(n.Add() as bracket, -1)]) | ("sin", 1, 1 | -1, [(n.Add() as bracket, -1)]):
            parts = polynomial_in(bracket, x) or {}
            if set(parts) != {0, 2} or not known.positive(square := quotient(parts[0], parts[2])):
                return None
            b = square_root(square, known)
            decayed = n.Call("exp", neg(mul(size, b)))
            shapes = {ZERO: n.Div(decayed, b), ONE: mul(sign, decayed)}
            shape = shapes.get(degree, n.Div(mul(sign, subtract(ONE, decayed)), square))
            value, name = n.Div(mul(_HALF_PI, shape), parts[2]), "Laplace's integral, from the residue at the pole"
        case _:
            return None
    return known.rewrite(plain(join(split(mul(constant, value)))), name)


@RULES.computed(
    "bose-integral",
    r"\int_0^\infty \frac{x^3}{e^x - 1} \, dx = 6 \sum_{k=1}^\infty \frac{1}{k^4}",
    "",
    "expand in a geometric series, whose terms are gamma integrals",
)
@attempt
def _bose(node: n.Integral, known: Assumptions) -> Rewrite | None:
    """Of x^(s - 1) / (exp(b x) - 1), of the same with + 1, and of their derivatives by b."""
    x, (constant, degree, others) = node.index, _factors(node)
    match sorted(others, key=lambda p: type(p[0]) is not n.Add):
        case [(n.Add() as bracket, -1 | -2 as k), *above] if (line := affine(bracket, x)) and line[1].data == ("exp",):
            scale, growth, offset = line
        case _:
            return None
    b, s, is_bose = _coefficient(growth.args[0], x), neat(add(degree, ONE)), is_nought(add(scale, offset))
    if quotient(join(Term(1, tuple(above))), power(growth, -k - 1)) != ONE:
        return None
    order = neat(add(s, number(k + 1)))
    if not (is_bose or is_nought(subtract(scale, offset))) or not known.positive(b):
        return None
    if not known.positive(neat(subtract(order, ONE)) if is_bose else order):
        return None
    j = index(new_variable("kjm", node, *known.facts).name)
    term = plain(n.Div(ONE if is_bose else n.Pow(neg(ONE), subtract(j, ONE)), power(j, order)))
    outside = plain(n.Div(mul(constant, power(scale, k), n.Call("gamma", s)), power(b, s)))
    return known.rewrite(mul(outside, n.Series(term, j, n.Range(ONE, INFINITY))))


@RULES.computed(
    "period-integral",
    r"\int_0^{2 \pi} \frac{1}{2 + \cos x} \, dx = \frac{2 \pi}{\sqrt{3}}",
    "",
    "a standard integral",
)
@attempt
def _over_period(node: n.Integral, known: Assumptions) -> Rewrite | None:
    """Of 1 / (a + b cos x) and its square, and of the same with a sine."""
    x, (constant, varying) = node.index, apart(node.arg, node.index)
    match varying:
        case (_, ((n.Add() as bracket, -1 | -2 as k),), ()) if line := affine(bracket, x):
            b, wave, a = line
        case _:
            return None
    if wave not in (n.Call("cos", x), n.Call("sin", x)) or any(map(is_infinite, node.domain.args)):
        return None
    width = neat(subtract(node.upper, node.lower))
    is_half = wave.data == ("cos",) and node.domain == n.Interval(ZERO, _PI)
    size = plain(n.Call("abs", neg(b) if split(b).coefficient < 0 else b))
    if not (is_half or is_nought(subtract(width, mul(TWO, _PI)))):
        return None
    square = neat(subtract(power(a, 2), power(b, 2)))
    factored = split((field := Field(square)).factored(*field.quotient(square)))
    if factored.coefficient == 1 and factored.scalars and all(j % 2 == 0 for _, j in factored.scalars):
        halves = Term(1, tuple((base, j // 2) for base, j in factored.scalars))  # as for 1 - 2 r cos x + r^2
        if not known.positive(a):
            return None
        root = (field := Field(join(halves))).expanded(field.quotient(join(halves))[0])
        root = root if known.sign(root) == 1 or ONE in terms(root) else plain(neg(root))
        if not known.positive(root):
            return None
    elif known.positive(subtract(a, size)):
        root = n.Call("sqrt", square)
    else:
        return None
    mean = n.Div(ONE, root) if k == -1 else n.Div(a, power(root, 3))
    reason = rf"substitute $u = \tan({latex(x)}/2)$, which leaves the integral of an arctangent"
    return known.rewrite(plain(mul(constant, width, mean)), reason + ", and differentiate by the constant" * (k == -2))


@RULES.computed(
    "frullani-integral",
    r"\int_0^\infty \frac{e^{-x} - e^{-2 x}}{x} \, dx = \log 2",
    "",
    r"Frullani's integral: $\int_0^\infty \frac{f(a x) - f(b x)}{x} dx = (f(0) - f(\infty)) \log\frac{b}{a}$",
)
@attempt
def _frullani(node: n.Integral, known: Assumptions) -> Rewrite | None:
    x, (constant, degree, others) = node.index, _factors(node)
    if value_of(degree) != -1:
        return None
    match list(coefficients_in(join(Term(1, tuple(others))), x).items()):
        case [(n.Call(name="exp" | "arctan") as f, c), (n.Call() as g, d)] if f.data == g.data and is_nought(add(c, d)):
            a, b = (plain(mul(number(-1 if f.name == "exp" else 1), _coefficient(h.arg, x))) for h in (f, g))
        case _:
            return None
    if not (known.positive(a) and known.positive(b)):
        return None
    drop = ONE if f.name == "exp" else neg(_HALF_PI)
    return known.rewrite(plain(mul(constant, c, drop, n.Call("log", quotient(b, a)))))


@RULES.computed(
    "wallis-integral",
    r"\int_0^{\pi/2} (\sin x)^a \, dx = \frac{1}{2} B\left(\frac{a + 1}{2}, \frac{1}{2}\right)",
    "a: scalar, positive",
)
@attempt
def _wallis(node: n.Integral, known: Assumptions) -> Rewrite | None:
    """Of powers of the sine and the cosine that are not both whole numbers."""
    x, (constant, varying) = node.index, apart(node.arg, node.index)
    exponents: dict[Node, Node] = {n.Call("sin", x): ONE, n.Call("cos", x): ONE}
    for base, k in varying.scalars:
        wave, exponent = base.args if type(base) is n.Pow else (base, ONE)
        if wave not in exponents or x in exponent.symbols:
            return None
        exponents[wave] = add(mul(number(k), exponent), exponents[wave])
    a, b = (quotient(neat(exponent), TWO) for exponent in exponents.values())
    is_doubled = node.upper == _PI and exponents[n.Call("cos", x)] == ONE
    if not node.scalar or node.lower != ZERO or not (is_doubled or is_nought(subtract(node.upper, _HALF_PI))):
        return None
    if all(type(base) is n.Call and isinstance(k, int) for base, k in varying.scalars):
        return None
    if not (known.positive(a) and known.positive(b)):
        return None
    value = mul(plain(n.Div(constant, ONE if is_doubled else TWO)), n.BetaFunction(a, b))
    return known.rewrite(value, f"a beta integral in ${latex(power(n.Call('sin', x), 2))}$")
