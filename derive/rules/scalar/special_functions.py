"""The gamma and beta functions, the digamma, the error function and the normal distribution function."""

from __future__ import annotations

from fractions import Fraction
from math import factorial, prod

from derive.algebra.canonical import merge_powers
from derive.algebra.indices import collected, whole_part
from derive.algebra.signs import NEGATIVE, signs
from derive.algebra.terms import HALF, Power, Term, join, leading_positive, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, neg, number, subtract, terms, value_of
from derive.expressions.node import Node
from derive.expressions.queries import is_whole
from derive.rules.parts import is_call
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_MOST_FACTORS = 12  # that are written out
_LARGEST = 30  # number whose gamma function is worked out
_BETA = r"B(a, b) = \frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)}"
_STEP = r"$\Gamma(a + 1) = a \Gamma(a)$"


def _plus(node: Node, k: Fraction | int) -> Node:
    return collected(add(node, number(k)))


@RULES.computed("gamma-value", r"\Gamma(1/2) = \sqrt{\pi}", "", stage="functions")
def gamma_value(node: n.Call, _: Focus) -> Rewrite | None:
    value = value_of(collected(node.arg)) if is_call("gamma", node) else None
    if value is None or not 0 < value <= _LARGEST or value.denominator > 2:
        return None
    if value.denominator == 1:
        return Rewrite(number(factorial(int(value) - 1)), r"$\Gamma(n) = (n - 1)!$")
    found = mul(number(prod(HALF + j for j in range(int(value)))), n.Call("sqrt", n.Constant("pi")))
    return Rewrite(found, None if value == HALF else _STEP + r" and $\Gamma(1/2) = \sqrt{\pi}$")


RULES.add("phi-zero", r"\Phi(0) = \frac{1}{2}", "", stage="functions")
RULES.add("erf-zero", r"\operatorname{erf}(0) = 0", "", stage="functions")


@RULES.computed("phi-symmetry", r"\Phi(-x) = 1 - \Phi(x)", "x: scalar", stage="factorials")
def _symmetry(node: n.Call, _: Focus) -> Rewrite | None:
    """One spelling for an argument and its negative."""
    if not (is_call("Phi", node) or is_call("erf", node)):
        return None
    term = split(node.arg)
    place = next((k for k, (base, j) in enumerate(term.scalars) if type(base) is n.Add and j == 1), None)
    if place is not None and signs(bracket := term.scalars[place][0]) != NEGATIVE:
        first = min(bracket.args, key=lambda t: str(join(Term(1, split(t).scalars))))
        if split(first).coefficient < 0:
            turned = (leading_positive([neg(t) for t in terms(bracket)]), 1)
            term = Term(-term.coefficient, (*term.scalars[:place], turned, *term.scalars[place + 1 :]))
    if term.coefficient >= 0:
        return None
    mirrored = node.rebuild([neg(join(term))])
    return (
        Rewrite(subtract(ONE, mirrored)) if node.name == "Phi" else Rewrite(neg(mirrored), "the error function is odd")
    )


RULES.add("erf-as-phi", r"\operatorname{erf}(x) = 2 \Phi(\sqrt{2} x) - 1", "x: scalar", stage="lemmas")


@RULES.computed("beta-function", _BETA, "a: scalar; b: scalar", stage="factorials")
def _beta_by_gammas(node: n.BetaFunction, _: Focus) -> Node:
    return n.Div(mul(*(n.Call("gamma", a) for a in node.args)), n.Call("gamma", collected(add(*node.args))))


@RULES.computed("beta-value", r"B(2, 3) = \frac{\Gamma(2) \Gamma(3)}{\Gamma(5)}", "", f"${_BETA}$")
def _beta_of_numbers(node: n.BetaFunction, _: Focus) -> Node | None:
    values = [value_of(collected(arg)) for arg in node.args]
    is_plain = None not in values or any(value and value.denominator == 1 for value in values)
    return _beta_by_gammas(node, _) if is_plain else None


@RULES.computed("gamma-factorial", r"\Gamma(n + 1) = n!", "n: scalar, integer, positive", stage="factorials")
def _as_factorial(node: n.Call, _: Focus) -> Node | None:
    return n.Call("factorial", _plus(node.arg, -1)) if is_call("gamma", node) and is_whole(node.arg) else None


@RULES.computed("factorial-gamma", r"a! = \Gamma(a + 1)", "a: scalar", stage="lemmas")
def _as_gamma(node: n.Call, _: Focus) -> Node | None:
    return n.Call("gamma", _plus(node.arg, 1)) if is_call("factorial", node) and not is_whole(node.arg) else None


@RULES.computed("gamma-step", r"\Gamma(a + 1) = a \Gamma(a)", "a: scalar", stage="factorials")
def _step(node: n.Call, _: Focus) -> Node | Rewrite | None:
    if not (is_call("gamma", node) or is_call("digamma", node) or is_call("trigamma", node)):
        return None
    top = collected(node.arg)
    extra = whole_part(top) - (not top.symbols and is_whole(top))
    if not 0 < abs(extra) <= _MOST_FACTORS or (extra < 0 and not top.symbols):
        return None
    base = node.rebuild([_plus(top, -extra)])
    between = [_plus(top, k) for k in (range(-1, -extra - 1, -1) if extra > 0 else range(-extra))]
    if node.name == "gamma":
        return mul(*between, base) if extra > 0 else n.Div(base, mul(*between))
    order = 1 if node.name == "digamma" else 2
    steps = [join(Term(1 if (extra > 0) == (order == 1) else -1).times(split(b).raised(-order))) for b in between]
    return Rewrite(add(base, *steps), r"$\psi(a + 1) = \psi(a) + 1/a$")


def as_gammas(base: Node) -> list[Power]:
    """The arguments of the gamma functions that it is made of, with their powers."""
    match base:
        case n.Call(name="gamma" | "factorial"):
            return [(_plus(base.arg, base.name == "factorial"), 1)]
        case n.Binomial(args=(top, k)):
            return [(_plus(top, 1), 1), (_plus(k, 1), -1), (_plus(subtract(top, k), 1), -1)]
        case n.BetaFunction(args=(a, b)):
            return [(_plus(a, 0), 1), (_plus(b, 0), 1), (_plus(add(a, b), 0), -1)]
    return []


def _steps_between(a: Node, b: Node) -> int | None:
    gap = value_of(collected(subtract(a, b)))
    return int(gap) if gap is not None and gap.denominator == 1 and abs(gap) <= _MOST_FACTORS else None


@RULES.computed("gamma-ratio", r"\frac{\Gamma(a + 2)}{\Gamma(a)} = (a + 1) a", "a: scalar", _STEP)
def gamma_ratio(node: n.Mul | n.Div, _: Focus) -> Rewrite | None:
    """Cancels gamma functions whose arguments differ by a whole number, also inside binomials and B."""
    term = split(node)
    pieces = [(p, a, j * p[1]) for p in term.scalars for a, j in as_gammas(p[0]) if p[1].denominator == 1]
    meeting = {
        p for p, a, j in pieces for q, b, k in pieces if p != q and j * k < 0 and _steps_between(a, b) is not None
    }
    if not meeting:
        return None
    pieces = [piece for piece in pieces if piece[0] in meeting]
    are_factorials = all(is_call("factorial", base) or type(base) is n.Binomial for base, _ in meeting)
    found = term._replace(scalars=tuple(p for p in term.scalars if p not in meeting))
    for _p, a, j in pieces:
        down, least = max(((_steps_between(a, b) or 0, b) for _, b, _ in pieces), key=lambda pair: pair[0])
        least = least if down else a
        kept = n.Call("factorial", _plus(least, -1)) if are_factorials else n.Call("gamma", least)
        found = found.times(split(mul(*(_plus(a, -k - 1) for k in range(down)), kept)).raised(int(j)))
    has_beta = any(type(base) is n.BetaFunction for base, _ in meeting)
    reason = r"$B(a, b) = \Gamma(a) \Gamma(b) / \Gamma(a + b)$ and " + _STEP if has_beta else None
    has_factorial = any(is_call("factorial", base) or type(base) is n.Binomial for base, _ in meeting)
    return Rewrite(join(merge_powers(found)), "cancel the factorials" if has_factorial else reason)
