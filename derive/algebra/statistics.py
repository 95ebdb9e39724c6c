"""A scalar as a sum of coefficients times statistics of one variable, and a product as the exponential of one."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from itertools import product
from typing import NamedTuple

from derive.algebra.canonical import merge_powers, multiple
from derive.algebra.indices import collected
from derive.algebra.rational import shortest_fraction
from derive.algebra.terms import Term, join, scaled, split, tidy_product
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, is_zero, mul, number, power, subtract
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.latex.distributions import density

Coefficients = dict[Node, Node]  # by statistic. That of 1 is the constant term
_Parts = list[tuple[Node, Node]]

_HIGHEST_POWER = 12  # of a bracket that is multiplied out


class ExponentialForm(NamedTuple):
    """constant * exp(sum of coefficient * statistic)."""

    constant: Node
    coefficients: Coefficients


def coefficients_in(scalar: Node, x: Node) -> Coefficients:
    """Brackets that hold x are multiplied out, and no others."""
    return _gathered(_parts(scalar, x))


def polynomial_in(scalar: Node, x: Node) -> dict[int, Node] | None:
    """The coefficient of each power, if it is a polynomial."""
    found = {}
    for statistic, coefficient in coefficients_in(scalar, x).items():
        match split(statistic).scalars:
            case ():
                found[0] = coefficient
            case ((base, int() as k),) if base == x and k > 0:
                found[k] = coefficient
            case _:
                return None
    return found


def exponential_form(scalar: Node, x: Node) -> ExponentialForm:
    """Each factor that holds x is taken to be positive, and a density to be inside its support."""
    constants, parts = _of_product(scalar, x)
    coefficients = _gathered(parts)
    constants += [n.Call("exp", coefficients.pop(ONE))] if ONE in coefficients else []
    return ExponentialForm(tidy_product(*constants), coefficients)


def _gathered(parts: Iterable[tuple[Node, Node]]) -> Coefficients:
    groups: dict[Node, list[Node]] = {}
    for statistic, coefficient in parts:
        known, times = next(((s, c) for s in groups if (c := multiple(statistic, s))), (statistic, 1))
        groups.setdefault(known, []).append(scaled(coefficient, times))
    totals = {s: shortest_fraction(collected(add(*group)) if group[1:] else group[0]) for s, group in groups.items()}
    return {statistic: total for statistic, total in totals.items() if not is_zero(total)}


def _times(left: _Parts, right: _Parts) -> _Parts:
    def both(a: Node, b: Node) -> Node:
        return join(merge_powers(split(a).times(split(b))))

    return [*_gathered((both(s, t), both(c, d)) for (s, c), (t, d) in product(left, right)).items()]


def _parts(scalar: Node, x: Node) -> _Parts:
    if not depends(scalar, x):
        return [(ONE, scalar)]
    if type(scalar) is n.Add:
        return [part for term in scalar.args for part in _parts(term, x)]
    varying, constant = split(scalar).part(lambda base: depends(base, x))
    factors = [[(ONE, join(constant))]]
    for base, k in varying.scalars:
        opened = _opened(base, x) if k.denominator == 1 and 0 < k <= _HIGHEST_POWER else None
        factors += [opened] * int(k) if opened is not None else [[(join(Term(1, ((base, k),))), ONE)]]
    return reduce(_times, factors)


def _opened(base: Node, x: Node) -> _Parts | None:
    if type(base) is n.Add:
        return _parts(base, x)
    if type(base) is n.Sum and not base.conditions:
        return _summed(base, _parts(base.arg, x))
    if type(base) is n.Call and base.name == "log" and split(base.arg).coefficient > 0:
        constants, parts = _of_product(base.arg, x)
        return [*((ONE, n.Call("log", c)) for c in constants if c != ONE), *parts]
    return None


def _summed(over: n.Binder, parts: _Parts) -> _Parts:
    def total(body: Node) -> Node:
        varying, constant = split(body).part(lambda base: over.index in base.symbols)
        whole = n.Sum(join(varying), *over.args[1:]) if varying.scalars else _count(over)
        return join(constant.times(split(whole)))

    return [(total(mul(c, s)), ONE) if over.index in s.symbols else (s, total(c)) for s, c in parts]


def _count(over: n.Binder) -> Node:
    return collected(add(subtract(over.upper, over.lower), ONE))


def _of_product(scalar: Node, x: Node) -> tuple[list[Node], _Parts]:
    """Its constant factors, and the terms of the logarithm of the others."""
    varying, constant = split(scalar).part(lambda base: depends(base, x))
    constants, parts = [join(constant)], _Parts()
    for base, k in varying.scalars:
        own, logarithm = _of_factor(base, x)
        constants += [power(c, k) for c in own if c != ONE]
        parts += [(statistic, scaled(coefficient, k)) for statistic, coefficient in logarithm]
    return constants, parts


def _of_factor(base: Node, x: Node) -> tuple[list[Node], _Parts]:
    match base:
        case n.Call(name="exp"):
            return [], _parts(base.arg, x)
        case n.Density(args=(value, n.Distribution() as distribution)):
            return _of_product(density(distribution, value), x)
        case n.Product() if not base.conditions:
            constants, parts = _of_product(base.arg, x)
            whole = [base.over(c) if base.index in c.symbols else power(c, _count(base)) for c in constants if c != ONE]
            return whole, _summed(base, parts)
    if split(base).scalars != ((base, 1),) and split(base).coefficient > 0:
        return _of_product(base, x)
    if type(base) is not n.Pow:
        return [], [(n.Call("log", base), ONE)]
    constants, logarithm = _of_product(base.arg, x) if depends(base.arg, x) else ([base.arg], [])
    exponent, constants = _parts(base.args[1], x), [c for c in constants if c != ONE]
    fixed = add(number(0), *(c for statistic, c in exponent if statistic == ONE))
    moving = [part for part in exponent if part[0] != ONE]
    parts = _times(logarithm, exponent) + _times([(ONE, n.Call("log", c)) for c in constants], moving)
    return [power(c, fixed) for c in constants], parts
