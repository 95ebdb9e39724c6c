"""The leading term of an expression as its variable nears a value, and so its limit."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from math import lcm
from typing import NamedTuple

from derive.algebra.rational import Field
from derive.algebra.statistics import coefficients_in, polynomial_in
from derive.algebra.terms import HALF, join, split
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
    terms,
    value_of,
)
from derive.expressions.node import Node
from derive.expressions.queries import has, is_whole, node_count
from derive.expressions.walk import substitute, subterms
from derive.rules.analysis.working import NoWayError, apart, at, expanded, is_nought, neat, plain, slope
from derive.rules.assumptions import Assumptions
from derive.rules.rule import Focus
from derive.rules.scalar.exponents import join_logs
from derive.rules.scalar.special_functions import as_gammas

T = n.Symbol(r"\square", properties=["positive"])  # it grows without bound
_PI = n.Constant("pi")
_LOG_T = n.Call("log", T)
_ROOT_TWO_PI = n.Call("sqrt", mul(TWO, _PI))
_ODD_AT_INFINITY = {"erf": ONE, "tanh": ONE, "sign": ONE, "arctan": n.Div(_PI, TWO)}
_JUMPING = (n.Indicator, n.Cases, n.Density, n.Functional)


class UndefinedError(NoWayError):
    """It has no value on that side."""


class Growth(NamedTuple):
    """coefficient * exp(exponent) * T^power * (log T)^logs. With the coefficient 0, anything smaller than that."""

    coefficient: Node
    exponent: Node = ZERO
    power: Node = ZERO
    logs: Node = ZERO

    def times(self, other: Growth) -> Growth:
        orders = (_sum(a, b) for a, b in zip(self[1:], other[1:], strict=True))
        return Growth(plain(mul(self.coefficient, other.coefficient)), *orders)

    def raised(self, k: Node) -> Growth:
        return Growth(plain(power(self.coefficient, k)), *(plain(mul(k, order)) for order in self[1:]))

    def over(self, other: Growth) -> Growth:
        return self.times(other._replace(coefficient=ONE).raised(neg(ONE)))


def _sum(a: Node, b: Node) -> Node:
    return a if is_zero(b) else b if is_zero(a) else expanded(add(a, b), T)


def near(f: Node, x: Node, target: Node, side: int) -> Node:
    """In terms of T."""
    if is_infinite(target):
        return substitute(f, {x: T if target == INFINITY else neg(T)})
    return substitute(f, {x: add(target, mul(number(side), n.Div(ONE, T)))})


def is_continuous(f: Node, x: Node, value: Node) -> bool:
    for part in (part for part in subterms(f) if x in part.symbols):
        if isinstance(part, _JUMPING):
            return False
        risky = [base for base, k in split(part).scalars if k < 0] if part.scalar else []
        if part.data in (("log",), ("sign",), ("gamma",), ("digamma",)) or (
            type(part) is n.Pow and part.args[1].symbols
        ):
            risky.append(part.args[0])
        risky += [n.Call("cos", part.args[0])] if part.data == ("tan",) else []
        if any(base.scalar and x in base.symbols and is_nought(at(base, x, value)) for base in risky):
            return False
    return True


def assume_inner_rates(f: Node, x: Node, known: Assumptions) -> None:
    """The b of exp(-exp(b x)) is positive, and the c of exp(-c^x) is above 1: the whole vanishes as they grow."""
    exponents = [part.args[0] for part in subterms(f) if part.data == ("exp",)]
    for part in (part for u in exponents for part in subterms(u)):
        is_power = type(part) is n.Pow and x not in part.arg.symbols
        if (is_power or part.data == ("exp",)) and (rate := (polynomial_in(part.args[-1], x) or {}).get(1)):
            known.likely_sign(rate)
            if is_power:
                known.likely_sign(n.Call("log", part.args[0]))


def value_near(f: Node, x: Node, target: Node, side: int, known: Assumptions) -> Node:
    """Its limit from above or, for the side -1, from below. It may be infinite."""
    if not is_infinite(target) and is_continuous(f, x, target):
        return at(f, x, target)
    if not f.scalar:
        raise NoWayError
    if is_infinite(target):
        assume_inner_rates(f, x, known)
    return Leading(known).limit(near(f, x, target, side))


class Leading:
    """An order whose sign is not known is assumed to make its term vanish."""

    def __init__(self, known: Assumptions) -> None:
        self.known = known

    def limit(self, f: Node) -> Node:
        if _are_exponentials(f) and not any(map(is_infinite, parts := self._each_limit(f))):
            return plain(add(*parts))
        found = self.term(f)
        if (trend := self.trend(found)) <= 0:
            return found.coefficient if trend == 0 else ZERO
        return INFINITY if self._sign(found) > 0 else neg(INFINITY)

    def _each_limit(self, f: Node) -> list[Node]:
        """Term by term, so that no order is assumed among rates that all vanish."""
        constant, varying = apart(f, T)
        return [part if is_infinite(part) else mul(constant, part) for part in map(self.limit, terms(join(varying)))]

    def trend(self, growth: Growth) -> int:
        """1, 0 or -1 as it grows, settles or vanishes."""
        orders = growth[2:]
        if not is_zero(growth.exponent):
            rate = self.term(growth.exponent)
            if is_zero(rate.coefficient) or self.trend(rate) <= 0:
                raise NoWayError
            orders = (rate.coefficient, ZERO)
        for order in orders:
            if (sign := self.known.sign(order)) is None:
                return -1 if self.known.positive(neg(order)) else self._sign(Growth(order))
            if sign:
                return sign
        return 0

    def _sign(self, growth: Growth) -> int:
        if not (sign := self.known.likely_sign(growth.coefficient)):
            raise NoWayError
        return sign

    def term(self, f: Node) -> Growth:
        if T not in f.symbols:
            return Growth(plain(f))
        if f == T:
            return Growth(ONE, power=ONE)
        if type(f) is n.Add:
            return self._of_sum(f)
        whole = split(f)
        if whole.scalars != ((f, 1),):
            factors = (self._power(base, number(k)) for base, k in whole.scalars)
            return reduce(Growth.times, factors, Growth(number(whole.coefficient)))
        if type(f) is n.Pow:
            base, exponent = f.args
            if T not in exponent.symbols:
                return self._power(base, exponent)
            if T not in base.symbols and not self.known.positive(base):  # it alternates
                return self.term(n.Pow(plain(neg(base)), exponent)).times(Growth(ZERO, logs=ONE))
            return self._exponential(mul(exponent, n.Call("log", base)))
        if gammas := as_gammas(f):
            return reduce(Growth.times, (self._gamma(argument, f).raised(number(k)) for argument, k in gammas))
        if type(f) is n.Call or (type(f) is n.Apply and len(f.args) == 2):
            return self._function(f)
        raise NoWayError

    def _power(self, base: Node, k: Node) -> Growth:
        found = self.term(base)
        if is_zero(found.coefficient) and self.known.sign(k) != 1:
            raise NoWayError
        if T in base.symbols and not is_zero(found.coefficient):
            is_root = not is_whole(k) and (value_of(k) or HALF).denominator % 2 == 0
            if is_root and not self.known.positive(found.coefficient):
                raise UndefinedError
            if self.known.sign(k) != 1:
                self.known.nonzero(found.coefficient)
        return found.raised(k)

    def _of_sum(self, f: Node, again: bool = True) -> Growth:
        found = reduce(self._larger, map(self.term, terms(f)))
        for rewritten in (
            (self._opened, _as_fraction, _as_logarithm, self._by_ratio) if again and is_zero(found.coefficient) else ()
        ):
            with suppress(NoWayError, ZeroDivisionError):
                if (other := rewritten(f)) != f:
                    closer = self._of_sum(other, again=False) if type(other) is n.Add else self.term(other)
                    if not is_zero(closer.coefficient) or is_zero(other):
                        return closer if not is_zero(other) else Growth(ZERO, neg(T))
        return found

    def _opened(self, f: Node) -> Node:
        """Multiplied out, and with an upper tail of the normal as a lower one."""
        tails = [p for p in subterms(f) if p.data == ("Phi",) and self.limit(p.args[0]) == INFINITY]
        return expanded(substitute(f, {p: subtract(ONE, p.rebuild([neg(p.args[0])])) for p in tails}), T)

    def _by_ratio(self, f: Node) -> Node:
        """a - b is about b log(a / b), where a / b is a power that tends to 1."""
        a = max(terms(f), key=node_count)
        b = neg(add(*(term for term in terms(f) if term is not a)))
        ratio = split(plain(n.Div(a, b)))
        if self.limit(join(ratio)) != ONE:
            return f
        if (degree := lcm(*(k.denominator for _, k in ratio.scalars))) > 1:
            return mul(n.Div(b, number(degree)), n.Call("log", join(ratio.raised(degree))))
        match ratio:
            case (1, ((n.Pow(args=(base, exponent)), k),), ()):
                return mul(b, number(k), exponent, n.Call("log", base))
            case (1, ((n.Call(name="exp") as growing, k),), ()):
                return mul(b, number(k), growing.arg)
        return f

    def _larger(self, a: Growth, b: Growth) -> Growth:
        if sum(len(order.symbols - {T}) for order in a[1:]) < sum(len(order.symbols - {T}) for order in b[1:]):
            a, b = b, a
        if trend := self.trend(a.over(b)):
            return a if trend > 0 else b
        total = add(a.coefficient, b.coefficient)
        return a._replace(coefficient=ZERO if is_nought(total) else neat(total))

    def _exponential(self, u: Node) -> Growth:
        if self.trend(found := self.term(u)) <= 0:
            return Growth(plain(n.Call("exp", self.limit(u))))
        if is_zero(found.coefficient):
            raise NoWayError
        growth = Growth(ONE)
        for statistic, c in coefficients_in(u, T).items():
            if statistic == _LOG_T:
                growth = growth.times(Growth(ONE, power=c))
            elif self.trend(self.term(statistic)) > 0:
                growth = growth.times(Growth(ONE, mul(c, statistic)))
            else:
                growth = growth.times(Growth(plain(n.Call("exp", mul(c, self.limit(statistic))))))
        return growth

    def _logarithm(self, u: Node) -> Growth:
        found = self.term(u)
        if is_zero(found.coefficient) or not is_zero(found.logs):
            raise NoWayError
        if not self.known.positive(found.coefficient):
            raise UndefinedError
        if not is_zero(found.exponent):
            return self.term(found.exponent)
        if not is_zero(found.power):
            return Growth(found.power, logs=ONE)
        if is_nought(subtract(found.coefficient, ONE)):
            return self.term(subtract(u, ONE))
        return Growth(plain(n.Call("log", found.coefficient)))

    def _gamma(self, u: Node, source: Node) -> Growth:
        if not is_infinite(value := self.limit(u)):
            is_count = type(source) is n.Binomial or source.data == ("factorial",)
            there = n.Call("factorial", subtract(value, ONE)) if is_count else n.Call("gamma", value)
            return self._power(u, neg(ONE)) if is_zero(value) else Growth(plain(there))
        line = polynomial_in(u, T)
        if line is None or max(line) != 1 or value != INFINITY:
            raise NoWayError
        order = subtract(line.get(0, ZERO), number(HALF))  # by Stirling's formula
        exponent = expanded(mul(line[1], T, add(_LOG_T, plain(n.Call("log", line[1])), neg(ONE))), T)
        return Growth(plain(mul(_ROOT_TWO_PI, power(line[1], order))), exponent, plain(order))

    def _function(self, f: Node) -> Growth:
        u, name = f.args[-1], f.data[0]
        if name in ("exp", "log"):
            return self._exponential(u) if name == "exp" else self._logarithm(u)
        if name in ("abs", "sign", "relu"):
            sign = self._sign(self.term(u))
            return self.term({"abs": mul(number(sign), u), "sign": number(sign), "relu": u if sign > 0 else ZERO}[name])
        if name == "tan":
            return self.term(n.Div(n.Call("sin", u), n.Call("cos", u)))
        if name in ("sin", "cos") and self.trend(self.term(u)) > 0:
            return Growth(ZERO, logs=ONE)
        if is_infinite(value := self.limit(u)):
            return self._at_infinity(name, u, 1 if value == INFINITY else -1)
        outer = f.rebuild([*f.args[:-1], T])
        if not is_continuous(outer, T, value):
            raise NoWayError
        if not is_zero(there := at(outer, T, value)):
            return Growth(there)
        steepness = slope(outer, T)
        if not is_continuous(steepness, T, value):
            return Growth(ZERO)
        return self.term(subtract(u, value)).times(Growth(at(steepness, T, value)))

    def _at_infinity(self, name: object, u: Node, sign: int) -> Growth:
        rising, falling = n.Call("exp", u), n.Call("exp", neg(u))
        if name in _ODD_AT_INFINITY:
            return Growth(mul(number(sign), _ODD_AT_INFINITY[name]))
        match name:
            case "sinh" | "cosh":
                return self.term(n.Div(add(rising, falling if name == "cosh" else neg(falling)), TWO))
            case "sigmoid":
                return self.term(n.Div(ONE, add(ONE, falling)))
            case "Phi":
                tail = n.Div(n.Call("exp", neg(n.Div(power(u, 2), TWO))), mul(_ROOT_TWO_PI, neg(u)))
                return Growth(ONE) if sign > 0 else self.term(tail)
        raise NoWayError


def _are_exponentials(f: Node) -> bool:
    """Whether it is a multiple of a sum, each of whose terms is constant or has an exponential factor."""
    whole = join(apart(f, T)[1])
    factors = (apart(term, T)[1].scalars for term in terms(whole))
    return type(whole) is n.Add and all(not each or any(b.data == ("exp",) for b, _ in each) for each in factors)


def _as_fraction(f: Node) -> Node:
    if has(f, n.Call):
        return f
    field = Field(f)
    return field.factored(*field.quotient(f))


def _as_logarithm(f: Node) -> Node:
    """Logarithms with one coefficient, but for a whole number, as one."""
    logs = [term for term in terms(f) if any(b.data == ("log",) and T in b.symbols for b, _ in split(term).scalars)]
    if len(logs) < 2:
        return f
    scale = split(logs[0]).part(lambda base: T in base.symbols)[1]
    joined = join_logs(add(*(neat(mul(term, n.Inverse(join(scale)))) for term in logs)), Focus())
    return add(mul(join(scale), joined), *(term for term in terms(f) if term not in logs)) if joined else f
