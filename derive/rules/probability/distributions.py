"""Named distributions. A step that rests on a premise cites the identity that it is a case of."""

from __future__ import annotations

from itertools import combinations

from derive.algebra.entailment import follows
from derive.algebra.terms import Term, join, rebuilt, split
from derive.expressions import nodes as n
from derive.expressions.build import add, inverse, mul, number, terms
from derive.expressions.distributions import NORMALS, STATED
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import transform
from derive.latex.distributions import density, support_conditions
from derive.rules.parts import is_call
from derive.rules.rule import Focus, Rewrite, Topic, touching

RULES = Topic()

_E, _RATE = r"\mathbb{E}", r"\lambda: scalar, positive"
_UNDER = _E + r"_{x \sim \mathrm{Exp}(\lambda)}"
_XY = "X: scalar, random; Y: scalar, random"
_OF_MOMENTS = touching(n.Moment, n.Conditional, n.Averaging, n.Law, n.Density)


@RULES.computed(
    "density",
    r"\mathrm{Exp}(x \mid \lambda) = \lambda e^{-\lambda x}",
    _RATE + "; x: scalar, positive",
    "write out the density",
    "densities",
    by_hand=touching(n.Density, n.Law),
)
def _written_out(node: n.Density, _: Focus) -> Rewrite:
    x, distribution = node.args[0], node.distribution
    needs = tuple(need for need in support_conditions(distribution, x) if not follows(need) and need.symbols)
    what = "probability" if distribution.family.is_discrete else "density"
    return Rewrite(density(distribution, x), f"the {distribution.name} {what}", needs)


def logarithm(positive: Node, is_apart: bool = False) -> Node:
    """The logarithm of a product of positive factors, as a sum. With `is_apart`, roots are opened too."""
    term, found = split(positive), []
    numbers = zip(term.coefficient.as_integer_ratio(), (1, -1), strict=True)
    for base, k in [*term.scalars, *((number(value), sign) for value, sign in numbers if value != 1)]:
        if is_call("exp", base):
            part = base.args[0]
        elif type(base) is n.Product:
            part = n.Sum(logarithm(base.arg, is_apart), *base.args[1:])
        elif type(base) is n.Pow and (is_apart or split(base).scalars == ((base, 1),)):
            part = mul(base.args[1], logarithm(base.arg, is_apart))
        elif is_apart and type(base) is n.Mul and len(split(base).scalars) > 1:
            constant, lettered = split(base).part(lambda factor: not factor.symbols)
            front = join(Term(lettered.coefficient).times(constant))
            part = add(n.Call("log", front), logarithm(join(lettered._replace(coefficient=1)), is_apart))
        else:
            part = n.Call("log", base)
        found += [join(Term(k).times(split(each))) for each in terms(part)]
    return add(*found)


@RULES.computed(
    "log-density",
    r"\log \mathrm{Exp}(x \mid \lambda) = \log \lambda - \lambda x",
    _RATE + "; x: scalar, positive",
    "write out the density, and take its logarithm",
)
def _logarithm_of(node: n.Call, focus: Focus) -> Rewrite | None:
    inner = node.arg
    if not is_call("log", node) or type(inner) is not n.Density or inner.distribution.name == STATED:
        return None
    found = _written_out(inner, focus)
    return Rewrite(logarithm(found.node), None, found.conditions)


@RULES.computed(
    "d-density",
    r"\frac{\partial}{\partial \lambda} \mathrm{Exp}(x \mid \lambda) = "
    r"\frac{\partial}{\partial \lambda} \left[ \lambda e^{-\lambda x} \right]",
    _RATE + "; x: scalar, positive",
    "write out the density",
    "gradients d-matrices d-scalars",
)
def _under_a_derivative(node: n.Derivative | n.Differential, focus: Focus) -> Rewrite | None:
    if not has(node.arg, n.Density) or has(node.arg, n.Functional):
        return None
    needs: list[Node] = []

    def written(part: Node) -> Node | None:
        found = _written_out(part, focus) if type(part) is n.Density else None
        found = _logarithm_of(part, focus) if type(part) is n.Call else found
        needs.extend(found.conditions if found else ())
        return found.node if found else None

    return Rewrite(node.rebuild([transform(node.arg, written, rebuilt), *node.args[1:]]), None, (*needs,))


@RULES.computed(
    "normal-product",
    r"N(x \mid a, s) N(x \mid b, t) = "
    r"N(a \mid b, s + t) N\left(x \mid \frac{a t + b s}{s + t}, \frac{s t}{s + t}\right)",
    "x: scalar; a: scalar; b: scalar; s: scalar, positive; t: scalar, positive",
    "complete the square in the product of two normal densities",
)
def _product_of_normals(node: n.Mul, _: Focus) -> Node | None:
    normals = [(k, f) for k, f in enumerate(node.args) if type(f) is n.Density and f.distribution.name in NORMALS]
    for (j, first), (k, second) in combinations(normals, 2):
        x, name, (a, s), (b, t) = first.args[0], first.distribution.name, first.args[1].args, second.args[1].args
        if x == second.args[0] and x.symbols.isdisjoint(n.Listed(a, b, s, t).symbols) and x.symbols:
            mean: Node
            spread: Node
            if x.scalar:
                mean, spread = n.Div(add(mul(a, t), mul(b, s)), add(s, t)), n.Div(mul(s, t), add(s, t))
            else:
                spread = inverse(add(inverse(s), inverse(t)))
                mean = mul(spread, add(mul(inverse(s), a), mul(inverse(t), b)))
            pair = n.Density(a, n.Distribution(name, b, add(s, t))), n.Density(x, n.Distribution(name, mean, spread))
            return mul(*(f for place, f in enumerate(node.args) if place not in (j, k)), *pair)
    return None


RULES.add(
    "known-moment",
    _UNDER + r"[x] = \frac{1}{\lambda}",
    _RATE,
    "a known moment of the distribution",
    by_hand=_OF_MOMENTS,
)
RULES.add(
    "generating-function",
    _UNDER + r"[e^{-t x}] = \frac{\lambda}{\lambda + t}",
    _RATE + "; t: scalar, positive",
    "the moment generating function",
    by_hand=_OF_MOMENTS,
)
for name, identity, says in (
    (
        "mean-definition",
        _UNDER + r"[x^2] = \int_0^\infty x^2 \lambda e^{-\lambda x} \, dx",
        "the definition of the mean",
    ),
    ("distribution-function", _UNDER + r"[\mathbb{1}\{x \le 1\}] = 1 - e^{-\lambda}", "the distribution function"),
    (
        "named-sum",
        _UNDER + r"[(2 x)^2] = " + _E + r"_{y \sim \mathrm{Exp}(\lambda / 2)}[y^2]",
        "its law is a known one",
    ),
    ("information-as-mean", r"H(X) = -" + _E + r"[\log p(X)]", "the definition, as the mean of a logarithm"),
    ("given-event", r"P(A \mid B) = \frac{P(A \cap B)}{P(B)}", "divide by the probability of what is given"),
    ("condition-on", rf"{_E}[Y] = {_E}[{_E}[Y \mid X]]", "condition on what the variable depends on"),
    (
        "independent",
        rf"{_E}_{{y \sim N(1, 1)}}[{_UNDER}[x y]] = {_UNDER}[x] {_E}_{{y \sim N(1, 1)}}[y]",
        "by independence",
    ),
    ("open-inside", rf"{_E}[X (X - 1)] = {_E}[X^2 - X]", "multiply out inside the mean"),
    (
        "mean-of-product",
        rf"{_E}[X Y] = \operatorname{{Cov}}(X, Y) + {_E}[X] {_E}[Y]",
        r"$\mathbb{E}[x y^T] = \operatorname{Cov}(x, y) + \mathbb{E}[x] \mathbb{E}[y]^T$",
    ),
):
    RULES.add(
        name, identity, _RATE if r"\lambda" in identity else "" if "A" in identity else _XY, says, by_hand=_OF_MOMENTS
    )
