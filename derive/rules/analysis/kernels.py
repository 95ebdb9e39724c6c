"""Integrals of the kernels of known densities."""

from __future__ import annotations

from math import prod

from derive.algebra.canonical import same
from derive.algebra.kernels import kernels
from derive.algebra.statistics import Coefficients, exponential_form, polynomial_in
from derive.algebra.terms import HALF, join, split, tidy_product
from derive.expressions import nodes as n
from derive.expressions.build import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    add,
    is_infinite,
    is_zero,
    mul,
    neg,
    number,
    power,
    subtract,
)
from derive.expressions.node import Node
from derive.expressions.queries import has, is_whole
from derive.expressions.walk import substitute, subterms
from derive.latex.printing.write import latex
from derive.rules.analysis.antiderivatives import square_root
from derive.rules.analysis.integrals import integral, substituted
from derive.rules.analysis.working import (
    NoWayError,
    affine,
    apart,
    at,
    attempt,
    is_nought,
    neat,
    plain,
    quotient,
    slope,
)
from derive.rules.assumptions import Assumptions
from derive.rules.rule import Rewrite, Topic

RULES = Topic()

_LINE = n.Interval(neg(INFINITY), INFINITY)
_WHOLE = r"\int_{-\infty}^\infty"
_AB = "a: scalar, positive; b: scalar, positive"
_PI = n.Constant("pi")


def _named(coefficients: Coefficients, x: Node, *names: str) -> str | None:
    for distribution in kernels(coefficients, x):
        if distribution.name in names:
            return f"the kernel of ${latex(distribution)}$, whose density integrates to 1"
    return None


def _as_power(statistic: Node, x: Node) -> tuple[Node, Node]:
    """The c and q for which it is c x^q, for a positive x."""
    constant, coefficients = exponential_form(statistic, x)
    if list(coefficients) != [n.Call("log", x)]:
        raise NoWayError
    return constant, coefficients[n.Call("log", x)]


def _read(node: n.Integral, known: Assumptions) -> tuple[Node, Coefficients, Node | None]:
    """Its constant, its coefficients, and any logarithm that multiplies the kernel."""
    if not node.scalar or node.lower != ZERO:
        raise NoWayError
    for part in subterms(node.arg):  # (c x)^q is c^q x^q only for a positive c
        is_raised = type(part) is n.Pow and node.index in part.arg.symbols and not is_whole(part.args[1])
        if is_raised and not known.positive(apart(part.args[0], node.index)[0]):
            raise NoWayError
    term = split(node.arg)
    logs = [p for p in term.scalars if p[0].data == ("log",) and p[1] == 1 and node.index in p[0].symbols][:1]
    kernel = join(term._replace(scalars=tuple(p for p in term.scalars if p not in logs)))
    return (*exponential_form(kernel, node.index), logs[0][0] if logs else None)


def _second_statistic(coefficients: Coefficients, x: Node) -> tuple[Node, Node, Node]:
    """One more than the power of x, and the one other statistic with its coefficient."""
    others = [(s, c) for s, c in coefficients.items() if s != n.Call("log", x)]
    if len(others) != 1:
        raise NoWayError
    return neat(add(coefficients.get(n.Call("log", x), ZERO), ONE)), *others[0]


def _digamma(node: Node) -> Node:
    return n.Call("digamma", neat(node))


@RULES.computed("gamma-integral", r"\int_0^\infty x^{a - 1} e^{-b x} \, dx = \frac{\Gamma(a)}{b^a}", _AB)
@attempt
def _gamma(node: n.Integral, known: Assumptions) -> Rewrite | None:
    """Of x^(a - 1) exp(-b x^q)."""
    x, (constant, coefficients, log) = node.index, _read(node, known)
    a, statistic, c = _second_statistic(coefficients, x)
    scale, q = _as_power(statistic, x)
    b, shape, direction = neat(neg(mul(c, scale))), quotient(a, q), known.likely_sign(q)
    if node.upper != INFINITY or not direction or log not in (None, n.Call("log", x)):
        return None
    if not (known.positive(shape) and known.positive(b)):
        return None
    is_scale = sum(k for base, k in split(b).scalars) < 0 and not is_whole(shape)
    reach = power(quotient(ONE, b), shape) if is_scale else n.Div(ONE, power(b, shape))
    argument = (
        add(ONE, rest) if split(rest := neat(subtract(shape, ONE))) == split(quotient(ONE, q)) and q.symbols else shape
    )
    value = tidy_product(n.Call("gamma", argument), plain(n.Div(mul(constant, reach), mul(number(direction), q))))
    reason = _named(coefficients, x, "gamma", "inverse gamma")
    reason = reason or f"a gamma integral in ${latex(plain(mul(b, power(x, q))))}$"
    if log:
        value = mul(value, plain(n.Div(subtract(_digamma(shape), n.Call("log", b)), q)))
        reason = rf"differentiate the gamma integral by the power of ${latex(x)}$"
    return known.rewrite(value, reason)


@RULES.computed("beta-integral", r"\int_0^1 x^{a - 1} (1 - x)^{b - 1} \, dx = B(a, b)", _AB)
@attempt
def _beta(node: n.Integral, known: Assumptions) -> Rewrite | None:
    """Of x^(a - 1) (c + d x^q)^m, up to infinity or to the zero of the bracket."""
    x, (constant, coefficients, log) = node.index, _read(node, known)
    a, statistic, m = _second_statistic(coefficients, x)
    if statistic.data != ("log",) or (line := affine(bracket := statistic.args[0], x)) is None:
        return None
    (scale, q), c, is_endless = _as_power(line[1], x), line[2], node.upper == INFINITY
    d, first = neat(mul(line[0], scale, number(1 if is_endless else -1))), quotient(a, q)
    second = neat(neg(add(m, first)) if is_endless else add(m, ONE))
    if not (is_endless or (is_nought(at(bracket, x, node.upper)) and known.positive(node.upper))):
        return None
    if not all(known.positive(part) for part in (q, c, d, first, second)):
        return None
    reach = quotient(c, d)
    value = mul(plain(n.Div(mul(constant, power(c, m), power(reach, first)), q)), n.BetaFunction(first, second))
    is_reflected = bool(first.symbols) and not log and is_nought(subtract(add(first, second), ONE))
    if is_reflected:
        value = substitute(value, {n.BetaFunction(first, second): n.Div(_PI, n.Call("sin", plain(mul(_PI, first))))})
    u = n.Div(mul(d, power(x, q)), bracket if is_endless else c)
    reason = _named(coefficients, x, "beta") or f"a beta integral in ${latex(plain(u))}$"
    reason += r", and $B(a, 1 - a) = \pi / \sin(\pi a)$" * is_reflected
    if log:
        if not first.symbols and is_whole(first) and is_whole(second):
            return None  # by parts is plainer
        whole = _digamma(add(first, second))
        if log.args[0] == x:
            below = _digamma(second) if is_endless else whole
            value = mul(value, plain(n.Div(add(_digamma(first), neg(below), n.Call("log", reach)), q)))
        elif same(log, statistic):
            change = mul(number(-1 if is_endless else 1), subtract(_digamma(second), whole))
            value = mul(value, plain(add(change, n.Call("log", c))))
        else:
            return None
        reason = "differentiate the beta integral by the exponent"
    return known.rewrite(value, reason)


def _bell(node: n.Integral, known: Assumptions) -> tuple[Node, Node, Node, Node]:
    """For a rest times exp(height - (x - mean)^2 / (2 variance)): those four."""
    x, term = node.index, split(node.arg)
    curved, rest = term.part(lambda base: base.data == ("exp",) and x in base.symbols)
    parts = polynomial_in(add(ZERO, *(mul(number(k), base.args[0]) for base, k in curved.scalars)), x)
    if not node.scalar or not parts or max(parts) != 2 or not known.positive(neat(neg(parts[2]))):
        raise NoWayError
    variance = quotient(neg(ONE), mul(TWO, parts[2]))
    mean = neat(mul(parts.get(1, ZERO), variance))
    height = neat(add(parts.get(0, ZERO), mul(number(HALF), mean, parts.get(1, ZERO))))
    return join(rest), height, mean, variance


def _is_square(node: n.Integral, height: Node) -> bool:
    """Whether the exponent is written as a square."""
    exponents = [
        base.args[0] for base, _ in split(node.arg).scalars if base.data == ("exp",) and node.index in base.symbols
    ]
    return is_zero(height) and len(exponents) == 1 and type(exponents[0]) is not n.Add


@RULES.computed(
    "square-in-exponent",
    rf"{_WHOLE} e^{{2 x - x^2}} dx = e {_WHOLE} e^{{-(x - 1)^2}} dx",
    "",
    "complete the square",
)
@attempt
def _complete_square(node: n.Integral, known: Assumptions) -> Rewrite | None:
    rest, height, mean, variance = _bell(node, known)
    if _is_square(node, height):
        return None
    centred = add(node.index, *([] if is_zero(mean) else [neg(mean)]))
    square = join(split(n.Div(power(centred, 2), plain(mul(TWO, variance)))))
    inner = integral(mul(rest, n.Call("exp", neg(square))), node.index, node.lower, node.upper)
    return known.rewrite(mul(plain(n.Call("exp", height)), inner))


@RULES.computed(
    "normal-integral",
    rf"{_WHOLE} \exp\left(-\frac{{(x - m)^2}}{{2 s}}\right) dx = \sqrt{{2 \pi s}}",
    "m: scalar; s: scalar, positive",
)
@attempt
def _normal(node: n.Integral, known: Assumptions) -> Rewrite | None:
    rest, height, mean, variance = _bell(node, known)
    x, named = node.index, latex(n.Distribution("normal", mean, variance))
    if not is_zero(height):
        return None
    area = n.Call("sqrt", plain(mul(TWO, _PI, variance)))
    if node.domain == _LINE and x not in rest.symbols:
        return known.rewrite(mul(rest, area), f"the kernel of ${named}$, whose density integrates to 1")
    if node.domain == _LINE and is_zero(mean) and (powers := polynomial_in(rest, x)):
        moments = {k: plain(mul(number(prod(range(1, k, 2))), power(variance, k // 2))) for k in powers if k % 2 == 0}
        said = [f"$E[{latex(power(x, k))}] = {latex(moment)}$" for k, moment in moments.items() if k]
        said += ["odd moments vanish"] * (len(moments) < len(powers))
        total = add(ZERO, *(plain(mul(powers[k], moment)) for k, moment in moments.items()))
        return known.rewrite(mul(area, total), f"the kernel of ${named}$, under which {' and '.join(said)}")
    match apart(rest, x):
        case (c, (_, ((n.Call(name="Phi", args=(u,)), 1),), _)) if (
            node.domain == _LINE and x not in slope(u, x).symbols
        ):
            spread = n.Call("sqrt", plain(add(ONE, mul(power(slope(u, x), 2), variance))))
            reason = rf"for $X \sim {named}$ and a standard normal $Z$, the mean of $\Phi(u(X))$ is $P(Z < u(X))$"
            return known.rewrite(mul(c, area, plain(n.Call("Phi", n.Div(at(u, x, mean), spread)))), reason)
    if x in rest.symbols:
        return None
    deviation = square_root(variance, known)

    def score(a: Node, b: Node) -> Node:
        return neat(n.Div(subtract(a, b), deviation))

    def below(end: Node) -> Node:
        return number(int(end == INFINITY)) if is_infinite(end) else plain(n.Call("Phi", score(end, mean)))

    share = plain(subtract(below(node.upper), below(node.lower)))
    if node.upper == INFINITY and has(score(node.lower, mean), n.Add, n.Neg, n.Call):
        share = plain(n.Call("Phi", score(mean, node.lower)))
    area = plain(mul(rest, deviation, n.Call("sqrt", mul(TWO, _PI))))
    return known.rewrite(mul(area, share), rf"the kernel of ${named}$, whose probabilities $\Phi$ gives")


@RULES.computed(
    "centre",
    rf"{_WHOLE} x e^{{-(x - m)^2}} dx = {_WHOLE} (u + m) e^{{-u^2}} du",
    "m: scalar",
    "measure from the centre",
)
@attempt
def _centred(node: n.Integral, known: Assumptions) -> Rewrite | None:
    rest, height, mean, _ = _bell(node, known)
    if is_zero(mean) or not is_zero(height) or not apart(rest, node.index)[1].scalars:
        return None
    return substituted(node, subtract(node.index, mean), known)
