"""Logarithms, exponentials and roots."""

from __future__ import annotations

from fractions import Fraction

from sympy import integer_nthroot

from derive.algebra.conditions import needing
from derive.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE, signs
from derive.algebra.terms import Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, mul, number
from derive.expressions.node import Node
from derive.rules.parts import is_call
from derive.rules.rule import Focus, Rewrite, Topic, touching

RULES = Topic()

_VALUES: dict[tuple[str, Node], Node] = {
    ("log", ONE): ZERO,
    ("log", n.Constant("e")): ONE,
    ("sqrt", ONE): ONE,
    ("arcsin", ONE): n.Div(n.Constant("pi"), number(2)),
    ("arctan", ONE): n.Div(n.Constant("pi"), number(4)),
    **{(name, ZERO): ONE for name in ("exp", "cos", "cosh", "factorial")},
    **{(name, ZERO): ZERO for name in ("sqrt", "sin", "tan", "sinh", "tanh", "arcsin", "arctan")},
}


@RULES.computed("known-value", r"\log 1 = 0", "", "a known value", "functions")
def _known_value(node: n.Call, _: Focus) -> Node | None:
    if node.name == "abs" and signs(node.arg) <= NONNEGATIVE:
        return node.arg
    if node.name == "sign" and node.scalar and signs(node.arg) == POSITIVE:
        return ONE
    return _VALUES.get((node.name, node.arg))


RULES.add("log-exp", r"\log(\exp(A)) = A", "A: m x n", r"$\log e^a = a$", "functions")
RULES.add("exp-log", r"\exp(\log(A)) = A", "A: m x n", r"$e^{\log a} = a$", "functions", needs={"A": "positive"})


def _positive(node: Node) -> tuple[Node, ...]:
    return needing(node, "positive")


@RULES.computed("exp-multiple-log", r"\exp(2 \log a) = a^2", "a: scalar, positive", stage="functions")
def _exp_of_logs(node: n.Call, _: Focus) -> Rewrite | None:
    term = split(node.arg)
    if not is_call("exp", node) or [(is_call("log", base), k) for base, k in term.scalars] != [(True, 1)]:
        return None
    base = term.scalars[0][0].args[0]
    return Rewrite(join(Term(1, ((base, term.coefficient),))), r"$e^{k \log a} = a^k$", _positive(base))


@RULES.computed("exp-product", r"\exp(a) \exp(b) = \exp(a + b)", "a: scalar; b: scalar", "exponents add")
def _merge_exponentials(node: n.Mul | n.Div, _: Focus) -> Node | None:
    term = split(node)
    exponents = [mul(number(k), base.args[0]) for base, k in term.scalars if is_call("exp", base)]
    if len(exponents) < 2:
        return None
    others = tuple(p for p in term.scalars if not is_call("exp", p[0]))
    return join(term._replace(scalars=(*others, (n.Call("exp", add(*exponents)), 1))))


@RULES.computed(
    "root-product",
    r"\sqrt{a^2 b} = a \sqrt{b}",
    "a: scalar, positive; b: scalar, positive",
    "take the root",
    "functions",
)
def _root_of_product(node: n.Call | n.Pow, _: Focus) -> Node | Rewrite | None:
    """Takes out of a root whatever has an exact one."""
    if not node.scalar or len(powers := split(node).scalars) != 1 or powers[0][1].denominator == 1:
        return None
    (base, k), outside, inside = powers[0], Term(), Term()
    term = split(base)
    (top, whole), (bottom, also) = (integer_nthroot(abs(v), k.denominator) for v in term.coefficient.as_integer_ratio())
    if term.coefficient > 0 and whole and also:
        outside = Term(Fraction(int(top), int(bottom))).raised(k.numerator)
    else:
        inside = Term(term.coefficient)
    for factor, j in term.scalars:
        if (j * k).denominator == 1 and signs(factor) <= NONNEGATIVE:
            outside = outside.times(Term(1, ((factor, int(j * k)),)))
        else:
            inside = inside.times(Term(1, ((factor, j),)))
    if outside == Term() and inside.coefficient == 1 and all(j < 0 for _, j in inside.scalars):
        return join(Term(1, ((join(inside.raised(-1)), -k),)))
    if outside == Term():
        return None
    # Where a factor that comes out is zero, the root has a value whatever the sign of the rest.
    may_hide_sign = k.denominator % 2 == 0 and any(j > 0 and 0 in signs(factor) for factor, j in outside.scalars)
    new = join(outside.times(Term(1, ((join(inside), k),)) if inside != Term() else Term()))
    return Rewrite(new, None, needing(join(inside), "nonnegative") if may_hide_sign else ())


@RULES.computed(
    "sine-over-cosine",
    r"\frac{\sinh a}{\cosh a} = \tanh a",
    "a: scalar",
    "a sine over its cosine is a tangent",
    "functions",
)
def _tangent(node: n.Mul | n.Div, _: Focus) -> Node | None:
    term = split(node)
    for base, k in term.scalars:
        if isinstance(base, n.Call) and base.name in ("sin", "sinh"):
            cosine = (n.Call(base.name.replace("sin", "cos"), base.arg), -k)
            if cosine in term.scalars:
                tangent = (n.Call(base.name.replace("sin", "tan"), base.arg), k)
                return join(
                    term._replace(scalars=tuple(tangent if p == (base, k) else p for p in term.scalars if p != cosine))
                )
    return None


RULES.add("root-inner", r"\sqrt{x^T x} = \|x\|", "x: n", stage="functions")
RULES.add("root-square", r"\sqrt{a^2} = |a|", "a: scalar", stage="functions")


@RULES.computed(
    "log-product", r"\log(ab) = \log a + \log b", "a: scalar, positive; b: scalar, positive", by_hand=touching(n.Call)
)
def _log_of_product(node: n.Call, focus: Focus) -> Rewrite | None:
    inner = node.arg
    if not (is_call("log", node) and focus.involves(inner)):
        return None
    if type(inner) is n.Product:
        result: Node = n.Sum(n.Call("log", inner.arg), *inner.args[1:])
        return Rewrite(result, "the logarithm of a product is a sum", _positive(inner.arg))
    term = split(inner)
    if term.scalars == ((inner, 1),) and type(inner) is n.Pow:
        return Rewrite(mul(inner.args[1], n.Call("log", inner.arg)), r"$\log a^k = k \log a$", _positive(inner.arg))
    if term.coefficient <= 0 or not term.scalars or (term.coefficient, term.scalars) == (1, ((inner, 1),)):
        return None
    held, constant = term.part(focus.involves)
    powers = [*([(join(constant), 1)] if constant != Term() else []), *held.scalars]
    if any(k % 2 == 0 and signs(base) >= NONZERO for base, k in powers):
        return None  # the logarithm of a square is defined where that of its base is not
    logs = [mul(number(k), n.Call("log", base)) for base, k in powers]
    reason = None if len(powers) > 1 else r"$\log a^k = k \log a$"
    return Rewrite(add(*logs), reason, tuple(c for base, _ in powers for c in _positive(base)))


RULES.add("logistic", r"\sigma(a) = \frac{1}{1 + \exp(-a)}", "a: scalar", "definition of the logistic function")
