"""The antiderivatives that one sees at a glance: the table, and the chain rule read backwards."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from derive.algebra.statistics import exponential_form, polynomial_in
from derive.algebra.terms import HALF, Power, Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, ZERO, add, is_zero, mul, neg, number, power, subtract, value_of
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import substitute, subterms
from derive.rules.analysis.working import NoWayError, apart, is_nought, neat, plain, quotient, slope
from derive.rules.assumptions import Assumptions
from derive.rules.patterns import read_pattern

# By a function's name and its power.
_TABLE = {
    ("sin", 1): r"-\cos u",
    ("cos", 1): r"\sin u",
    ("tan", 1): r"-\log |\cos u|",
    ("sinh", 1): r"\cosh u",
    ("cosh", 1): r"\sinh u",
    ("tanh", 1): r"\log \cosh u",
    ("log", 1): r"u \log u - u",
    ("sigmoid", 1): r"\log(1 + e^u)",
    ("digamma", 1): r"\log \Gamma(u)",
    ("sin", 2): r"\frac{u}{2} - \frac{\sin(2 u)}{4}",
    ("cos", 2): r"\frac{u}{2} + \frac{\sin(2 u)}{4}",
    ("tan", 2): r"\tan u - u",
    ("cos", -2): r"\tan u",
    ("cosh", -2): r"\tanh u",
}
_U = n.Symbol("u")


@cache
def _entry(name: str, k: int) -> Node:
    return read_pattern(_TABLE[name, k], "u: scalar")


def antiderivative(f: Node, x: Node, known: Assumptions) -> Node:
    """Raises `NoWayError` where it takes more than a glance."""
    if type(f) is n.Add:
        return add(*(antiderivative(term, x, known) for term in f.args))
    if _is_kernel(f, x):
        raise NoWayError
    constant, varying = apart(plain(f), x)
    match varying:
        case (_, (), ()):
            return plain(mul(constant, x))
        case (_, ((n.Add() as bracket, 1),), ()):
            return plain(mul(constant, antiderivative(bracket, x, known)))
        case (_, scalars, ()):
            return plain(mul(constant, _of_product(_with_one_exponential(scalars), x, known)))
    raise NoWayError


def _is_kernel(f: Node, x: Node) -> bool:
    """Whether it is a power of x times an exponential of a line, or times a power of 1 - x. No glance does those."""
    varying = [p for p in split(f).scalars if x in p[0].symbols]
    if any(k < 0 or (type(b) is n.Pow and is_zero(plain(b.args[1]))) for b, k in varying):
        return False  # it may cancel
    bases = {b.arg if type(b) is n.Pow and x not in b.args[1].symbols else b for b, _ in varying}
    match [base for base in bases if base != x]:
        case [other] if x in bases and other.data == ("exp",):
            return [p for p in split(other.args[0]).scalars if x in p[0].symbols] == [(x, 1)]
        case [other] if x in bases:
            return other == subtract(ONE, x)
    return False


def _with_one_exponential(powers: tuple[Power, ...]) -> list[Power]:
    exponents = [mul(number(k), base.args[0]) for base, k in powers if base.data == ("exp",)]
    merged: list[Power] = [(n.Call("exp", plain(add(*exponents))), 1)] if exponents else []
    return [*(p for p in powers if p[0].data != ("exp",)), *merged]


def _of_product(powers: list[Power], x: Node, known: Assumptions) -> Node:
    for place, (base, k) in enumerate(powers):
        rest = join(Term(1, (*powers[:place], *powers[place + 1 :])))
        for inner in _inner_functions(base, k, x):
            steepness = ONE if inner == x else slope(inner, x)
            if _functions(rest, x) != _functions(steepness, x):
                continue
            if not is_zero(steepness) and x not in (times := quotient(rest, steepness)).symbols:
                new = (p for p in split(times).scalars if p[1] < 0 and p not in split(rest).scalars)
                known.nonzero(mul(ONE, *(divisor for divisor, _ in new)))
                return mul(times, _outer(base, k, inner, x, known))
    match powers:
        case [(n.Add() as bracket, k)] if k in (-1, -HALF):
            return _of_quadratic(bracket, k == -1, x, known)
        case [(n.Call(name="sin" | "cos") as wave, 1), (n.Call(name="exp") as growth, 1)]:
            return _of_damped_wave(wave, growth, x, known)
    return _of_monomial(join(Term(1, tuple(powers))), x, known)


def _of_monomial(f: Node, x: Node, known: Assumptions) -> Node:
    """Of what is a multiple of x^p however it is written, as (b / x)^p is."""
    if not has(f, n.Pow) or has(f, n.Call, n.Functional, n.Density):
        raise NoWayError
    coefficients = exponential_form(f, x).coefficients
    if list(coefficients) != [log := n.Call("log", x)] or not known.nonzero(
        raised := neat(add(coefficients[log], ONE))
    ):
        raise NoWayError
    return n.Div(mul(x, f), raised)


def _functions(f: Node, x: Node) -> tuple[bool, bool]:
    """Whether it has x, and whether in an exponential. Multiples of one another agree in both."""
    return x in f.symbols, any(part.data == ("exp",) and x in part.symbols for part in subterms(f))


def _inner_functions(base: Node, k: object, x: Node) -> Iterator[Node]:
    if type(base) is n.Pow:
        held = [arg for arg in base.args if x in arg.symbols]
        yield from held if len(held) == 1 else ()
        return
    if type(base) is n.Call and (base.name == "exp" or (base.name, k) in _TABLE):
        yield base.arg
    if type(base) is n.Apply and base.primes and k == 1:
        yield base.args[1]
    yield base


def _outer(base: Node, k: int | object, u: Node, x: Node, known: Assumptions) -> Node:
    """The antiderivative of base^k with respect to u."""
    whole, exponent = join(Term(1, ((base, k),))), number(k)  # type: ignore[arg-type]
    if type(base) is n.Pow and x not in base.arg.symbols:
        if not known.positive(base.arg):
            raise NoWayError
        known.nonzero(rate := mul(exponent, n.Call("log", base.arg)))
        return n.Div(whole, rate)
    if u == base or type(base) is n.Pow:
        raised = neat(add(exponent if u == base else mul(exponent, base.args[1]), ONE))
        if is_nought(raised):
            sign = known.sign(u)
            return n.Call("log", u if sign == 1 else neg(u) if sign == -1 else n.Call("abs", u))
        known.nonzero(raised)
        return n.Div(power(u, raised), raised)
    if type(base) is n.Apply:
        return n.Apply(*base.args, primes=base.primes - 1)
    return whole if base.data == ("exp",) else substitute(_entry(base.data[0], value_of(exponent)), {_U: u})


def square_root(node: Node, known: Assumptions) -> Node:
    """A letter whose square it has is taken to be positive."""
    term = split(node)
    squares = tuple(p for p in term.scalars if p[1] % 2 == 0 and known.positive(p[0]))
    rest = join(term._replace(scalars=tuple(p for p in term.scalars if p not in squares)))
    return plain(mul(join(Term(1, tuple((base, k // 2) for base, k in squares))), n.Call("sqrt", rest)))


def _of_quadratic(bracket: Node, is_reciprocal: bool, x: Node, known: Assumptions) -> Node:
    """Of 1/q or 1/sqrt(q), where q = a (x + h)^2 + c."""
    parts = polynomial_in(bracket, x)
    if parts is None or max(parts) != 2 or not (sign := known.likely_sign(a := parts[2])):
        raise NoWayError
    h = quotient(parts.get(1, ZERO), mul(TWO, a))
    c, size = neat(subtract(parts.get(0, ZERO), mul(a, power(h, 2)))), a if sign > 0 else plain(neg(a))
    if (is_reciprocal and sign < 0) or not known.positive(c):
        raise NoWayError
    u = quotient(add(x, h), square_root(quotient(c, size), known))
    if is_reciprocal:
        return n.Div(n.Call("arctan", u), square_root(neat(mul(a, c)), known))
    rising = n.Call("log", add(u, n.Call("sqrt", add(power(u, 2), ONE))))
    return n.Div(rising if sign > 0 else n.Call("arcsin", u), square_root(size, known))


def _of_damped_wave(wave: n.Call, growth: n.Call, x: Node, known: Assumptions) -> Node:
    a, b = slope(growth.arg, x), slope(wave.arg, x)
    if x in a.symbols | b.symbols:
        raise NoWayError
    known.nonzero(size := plain(add(power(a, 2), power(b, 2))))
    return n.Div(mul(growth, subtract(mul(a, wave), slope(wave, x))), size)
