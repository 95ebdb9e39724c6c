"""The laws of powers, roots, logarithms, absolute values and factorials."""

from __future__ import annotations

from fractions import Fraction
from math import comb, factorial

from sympy import factorint

from derive.algebra.conditions import needing
from derive.algebra.indices import collected, whole_part
from derive.algebra.signs import NONNEGATIVE, NONPOSITIVE, properties, signs
from derive.algebra.terms import HALF, Term, exact, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, neg, number, power, subtract, terms, value_of
from derive.expressions.node import Node
from derive.expressions.queries import is_whole
from derive.rules.parts import is_call
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_LARGEST_FACTORED = 10**9
_MOST_FACTORS = 12  # of a factorial that are written out
_AB = "a: scalar, positive; b: scalar, positive"

RULES.add("zero-to-a-power", "0^k = 0", "k: scalar, positive", stage="plain-values")


def _is_symbolic_power(node: Node) -> bool:
    return type(node) is n.Pow and node.scalar and value_of(node.args[1]) is None


@RULES.computed("power-as-exp", r"a^k = \exp(k \log a)", "a: scalar, positive; k: scalar", stage="lemmas")
def _as_exponential(node: n.Pow, _: Focus) -> Rewrite | None:
    base, exponent = node.args
    found = n.Call("exp", mul(exponent, n.Call("log", base))) if _is_symbolic_power(node) else None
    return Rewrite(found, None, needing(base, "positive")) if found else None


@RULES.computed(
    "binary-exponent", "a^y = 1 - y + y a", "a: scalar, positive; y: scalar, binary", "the exponent is 0 or 1", "lemmas"
)
def _binary_exponent(node: n.Pow | n.Call, _: Focus) -> Node | None:
    match split(node.args[-1]):
        case (c, ((y, 1),), ()) if "binary" in properties(y) and (_is_symbolic_power(node) or is_call("exp", node)):
            at_one = power(node.args[0], c) if type(node) is n.Pow else node.rebuild([number(c)])
            return add(ONE, neg(y), mul(y, at_one))
    return None


RULES.add("exp-power", r"\exp(a)^k = \exp(k a)", "a: scalar; k: scalar")
RULES.add("one-to-a-power", "1^k = 1", "k: scalar", stage="plain-values")


@RULES.computed("abs-squared", "|x|^2 = x^2", "x: scalar", stage="plain-values")
def _abs_squared(node: n.Pow, _: Focus) -> Node | None:
    base, k = node.arg, value_of(node.args[1])
    return power(base.args[0], k) if is_call("abs", base) and k is not None and k % 2 == 0 else None


@RULES.computed("exp-log-term", r"\exp(k \log a) = a^k", "a: scalar, positive; k: scalar", stage="exponents")
def _exp_of_log(node: n.Call, _: Focus) -> Rewrite | None:
    term = split(node.arg)
    logs = [p for p in term.scalars if is_call("log", p[0]) and p[1] == 1]
    if not is_call("exp", node) or len(logs) != 1:
        return None
    base, rest = logs[0][0].args[0], join(term._replace(scalars=tuple(p for p in term.scalars if p not in logs)))
    return Rewrite(power(base, rest), None, needing(base, "positive"))


@RULES.computed(
    "exponent-sum", "a^{j + k} = a^j a^k", "a: scalar, positive; j: scalar; k: scalar", "exponents add", "exponents"
)
def _of_sum(node: n.Pow | n.Call, _: Focus) -> Rewrite | None:
    if not (is_call("exp", node) or _is_symbolic_power(node)) or type(node.args[-1]) is not n.Add:
        return None
    parts = node.args[-1].args
    if type(node) is not n.Pow:
        return Rewrite(mul(*(node.rebuild([part]) for part in parts)))
    needs = () if sum(not is_whole(part) for part in parts) < 2 else needing(node.arg, "positive")
    return Rewrite(mul(*(power(node.arg, part) for part in parts)), None, needs)


def primes(value: Fraction | int) -> list[tuple[Node, int]]:
    if not 0 < max(value.numerator, value.denominator) < _LARGEST_FACTORED:
        return [(number(value), 1)]
    parts = ((value.numerator, 1), (value.denominator, -1))
    return [(number(int(p)), sign * int(k)) for whole, sign in parts for p, k in sorted(factorint(whole).items())]


@RULES.computed("power-product", "(ab)^k = a^k b^k", _AB + "; k: scalar", stage="exponents")
def _of_product(node: n.Pow | n.Call, _: Focus) -> Rewrite | None:
    """A power that is not whole, of a product or of another power."""
    if not node.scalar or not (type(node) is n.Pow or is_call("sqrt", node)):
        return None
    exponent = node.args[1] if type(node) is n.Pow else number(HALF)
    k, term = value_of(exponent), split(node.args[0])
    whole = is_whole(exponent)
    if (k is not None and whole) or not term.coefficient or (term.coefficient < 0 and not whole):
        return None
    powers = [
        *([(neg(ONE), 1)] * (term.coefficient < 0)),
        *primes(max(term.coefficient, -term.coefficient)),
        *term.scalars,
    ]
    if (
        powers == [(node.args[0], 1)]
        and not (is_call("exp", node.args[0]) and k is None)
        and type(node.args[0]) is not n.Pow
    ):
        return None
    parts, conditions = [], list[Node]()
    for base, j in powers:
        # A negative base has only whole powers, and odd roots that are written as numbers.
        keeps_sign = whole and j.denominator == 1
        if not keeps_sign and j.numerator % 2 == 0 and not signs(base) <= NONNEGATIVE:
            base = n.Call("abs", base)
        conditions += () if keeps_sign else needing(base.args[0] if type(base) is n.Pow else base, "nonnegative")
        times = join(split(mul(number(j), exponent)))
        if type(base) is n.Pow or (is_call("exp", base) and k is None):
            parts.append(base.rebuild([*base.args[:-1], join(split(mul(base.args[-1], times)))]))
        else:
            parts.append(join(split(power(base, times))))
    said = (
        None
        if len(powers) > 1
        else r"$\sqrt{a^2} = |a|$"
        if powers and (powers[0][1], k) == (2, HALF)
        else "$(a^j)^k = a^{jk}$"
    )
    return Rewrite(mul(*parts), said, tuple(conditions))


@RULES.computed(
    "product-power",
    r"\prod_{i=1}^n a_i^k = \left(\prod_{i=1}^n a_i\right)^k",
    "a_i: scalar, positive; k: scalar",
    "take the power out of the product",
    "exponents",
)
def _product_of_powers(node: n.Product, _: Focus) -> Node | None:
    body = node.arg
    if body.scalar and type(body) is n.Pow and node.index not in body.args[1].symbols:
        return n.Pow(node.over(body.arg), body.args[1])
    term = split(body)
    if term.chain or term == Term(1, ((body, 1),)) or isinstance(body, n.Mul | n.Div) or node.index not in body.symbols:
        return None
    return mul(node.over(number(term.coefficient)), *(power(node.over(base), k) for base, k in term.scalars))


@RULES.computed(
    "log-square",
    r"\log(x^2 a) = 2 \log |x| + \log a",
    "x: scalar; a: scalar, positive",
    r"$\log x^2 = 2 \log |x|$",
    "exponents",
)
def _log_of_square(node: n.Call, _: Focus) -> Node | None:
    term = split(node.arg)
    loose = [p for p in term.scalars if p[1] % 2 == 0 and not signs(p[0]) <= NONNEGATIVE]
    if not is_call("log", node) or not loose:
        return None
    scalars = tuple((n.Call("abs", p[0]), p[1]) if p in loose else p for p in term.scalars)
    logs = [mul(number(k), n.Call("log", base)) for base, k in scalars if is_call("abs", base)]
    return add(*logs, n.Call("log", join(term._replace(scalars=tuple(p for p in scalars if not is_call("abs", p[0]))))))


@RULES.computed("log-number", r"\log 12 = 2 \log 2 + \log 3", "", r"$\log(ab) = \log a + \log b$", "exponents")
def _log_of_number(node: n.Call, _: Focus) -> Node | None:
    value = value_of(node.arg)
    if not is_call("log", node) or not value or value < 0:
        return None
    return add(*(mul(number(k), n.Call("log", p)) for p, k in primes(value)))


@RULES.computed(
    "abs-product",
    "|x y| = |x| |y|",
    "x: scalar; y: scalar",
    "the absolute value ignores signs, factor by factor",
    "exponents",
)
def _abs_of_product(node: n.Call, _: Focus) -> Node | None:
    if not is_call("abs", node):
        return None
    inner, term = node.arg, split(node.arg)
    if signs(inner) <= NONPOSITIVE:
        return neg(inner)
    if type(inner) is n.Add:  # one spelling for a difference and its negative
        first = min(inner.args, key=lambda t: str(join(Term(1, split(t).scalars))))
        return n.Call("abs", add(*map(neg, inner.args))) if split(first).coefficient < 0 else None
    return join(
        Term(max(term.coefficient, -term.coefficient), tuple((n.Call("abs", base), k) for base, k in term.scalars))
    )


RULES.add(
    "sign-quotient", r"\operatorname{sign}(x) = \frac{|x|}{x}", "x: scalar", stage="lemmas", needs={"x": "nonzero"}
)
RULES.add("sign-times", r"|x| = x \operatorname{sign}(x)", "x: scalar", stage="lemmas")


@RULES.computed(
    "exp-of-sum",
    r"\exp\left(\sum_{i=1}^n \log a_i\right) = \prod_{i=1}^n \exp(\log a_i)",
    "a_i: scalar, positive",
    "exponents add",
    "lemmas",
)
def _exp_of_long_sum(node: n.Call, _: Focus) -> Node | None:
    term = split(node.arg)
    match term.scalars:
        case ((n.Sum() as total, 1),) if is_call("exp", node) and any(
            is_call("log", b) for b, _ in split(total.arg).scalars
        ):
            return n.Product(n.Call("exp", mul(number(term.coefficient), total.arg)), *total.args[1:])
    return None


@RULES.computed("log-join", r"\log a - \log b = \log\frac{a}{b}", _AB, "combine the logarithms")
def join_logs(node: n.Add | n.Neg | n.Mul, _: Focus) -> Node | None:
    inside, others = Term(), []
    for part in terms(node):
        match split(part):
            case (int() as k, ((log, 1),), ()) if is_call("log", log):
                inside = inside.times(split(log.args[0]).raised(k))
            case _:
                others.append(part)
    several = len(others) < len(terms(node)) - 1
    return add(n.Call("log", join(inside)), *others) if several or not others else None


@RULES.computed("binomial", r"\binom{n}{k} = \frac{n!}{k! (n - k)!}", "n: scalar; k: scalar", stage="factorials")
def _binomial(node: n.Binomial, _: Focus) -> Node:
    top, k = node.args
    a, b = value_of(top), value_of(k)
    if a is not None and b is not None and a.denominator == b.denominator == 1 and 0 <= b <= a < 1000:
        return number(comb(int(a), int(b)))
    if b is not None and b.denominator == 1 and 0 <= b <= _MOST_FACTORS:
        falling = mul(ONE, *(collected(subtract(top, number(j))) for j in range(int(b))))
        return join(split(falling).times(Term(exact(Fraction(1, factorial(int(b)))))))
    above, *below = (n.Call("factorial", part) for part in (top, k, collected(subtract(top, k))))
    return n.Div(above, mul(*below))


@RULES.computed("factorial-step", "(n + 1)! = (n + 1) n!", "n: scalar", stage="factorials")
def _factorial_step(node: n.Call, _: Focus) -> Node | None:
    if not is_call("factorial", node):
        return None
    top = collected(node.arg)
    extra = whole_part(top)
    if not 0 < abs(extra) <= _MOST_FACTORS:
        return None
    if value_of(top) == extra:
        return number(factorial(extra)) if extra > 0 else None
    base = collected(subtract(top, number(extra)))
    between = [collected(add(base, number(k))) for k in (range(extra, 0, -1) if extra > 0 else range(0, extra, -1))]
    return mul(*between, node.rebuild([base])) if extra > 0 else n.Div(node.rebuild([base]), mul(*between))
