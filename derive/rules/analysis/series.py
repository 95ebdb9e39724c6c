"""Infinite series: power series and their derivatives, terms that telescope, and sums of reciprocal powers."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from math import factorial
from typing import NamedTuple

from sympy import bernoulli

from derive.algebra.canonical import merge_powers, same
from derive.algebra.indices import collected, shifted
from derive.algebra.rational import Field
from derive.algebra.statistics import coefficients_in, polynomial_in
from derive.algebra.terms import Power, Term, join, split, tidy_product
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
    value_of,
)
from derive.expressions.node import Node
from derive.expressions.queries import is_whole
from derive.rules.analysis.growth import value_near
from derive.rules.analysis.working import NoWayError, apart, at, attempt, flat, is_nought, neat, plain, quotient, slope
from derive.rules.assumptions import Assumptions
from derive.rules.rule import Focus, Rewrite, Topic
from derive.rules.scalar.special_functions import as_gammas

RULES = Topic()

_FROM = r"\sum_{k=0}^\infty"
_MOST_TERMS = 12  # that are written out
_R = n.Symbol(r"\square")  # the variable of a power series


class _Term(NamedTuple):
    """constant * polynomial(k) * ratio^k * the gamma functions."""

    constant: Node
    polynomial: Node
    ratio: Node
    gammas: list[Power]  # arguments and powers


def _read(f: Node, k: Node) -> _Term:
    constant, varying = apart(f, k)
    constants, polynomial, ratios, gammas = [constant], [ONE], [ONE], list[Power]()
    for base, j in varying.scalars:
        if (type(base) is n.Pow and k not in base.arg.symbols) or base.data == ("exp",):
            line = polynomial_in(base.args[-1], k)
            if line is None or max(line) != 1 or not isinstance(j, int):
                raise NoWayError
            constants.append(power(plain(base.rebuild([*base.args[:-1], line.get(0, ZERO)])), j))
            ratios.append(power(plain(base.rebuild([*base.args[:-1], line[1]])), j))
        elif pieces := as_gammas(base):
            constants += [power(_gamma(a), i * j) for a, i in pieces if k not in a.symbols]
            gammas += [(a, i * j) for a, i in pieces if k in a.symbols]
        elif not isinstance(j, int) or (line := polynomial_in(base, k)) is None or (j < 0 and max(line) != 1):
            raise NoWayError
        elif j > 0:
            polynomial.append(power(base, j))
        else:  # 1/u is Gamma(u)/Gamma(u + 1)
            constants.append(power(line[1], j))
            u = add(k, quotient(line.get(0, ZERO), line[1]))
            gammas += [(collected(u), -j), (collected(add(u, ONE)), j)]
    kept = merge_powers(Term(1, tuple((n.Call("gamma", a), j) for a, j in gammas))).scalars
    return _Term(plain(mul(*constants)), mul(*polynomial), neat(mul(*ratios)), [(g.args[0], j) for g, j in kept])


def _gamma(a: Node) -> Node:
    return plain(n.Call("factorial", collected(subtract(a, ONE))) if is_whole(a) else n.Call("gamma", a))


def _whole(node: Node) -> int:
    value = value_of(collected(node))
    if value is None or value.denominator != 1 or abs(value) > _MOST_TERMS:
        raise NoWayError
    return int(value)


def _inside_unit_disc(r: Node, known: Assumptions, closed: bool = False) -> None:
    if known.signs(r) <= {0, 1}:
        fits = known.positive(subtract(ONE, r))
    elif not r.symbols or known.signs(r) <= {0, -1}:
        fits = known.positive(add(ONE, r), r"\ge" if closed else ">")
    else:
        is_shown = known.sign(subtract(ONE, r)) == known.sign(add(ONE, r)) == 1
        fits = known.sign(subtract(ONE, r)) not in (0, -1) and known.sign(add(ONE, r)) not in (0, -1)
        known.made += [] if is_shown else [n.Comparison("<", n.Call("abs", r), ONE)]
    if not fits:
        raise NoWayError


def _generating(term: _Term, k: Node, upper: Node, known: Assumptions) -> tuple[Node, int, str]:
    """The sum of gammas(k) R^k, the k that it starts from, and its name."""
    powers = dict(term.gammas)
    over_factorial = powers.pop(collected(add(k, ONE)), 0) == -1
    rest, r = [(collected(subtract(a, k)), j) for a, j in powers.items()], term.ratio
    if upper != INFINITY:
        if (
            over_factorial
            and list(powers.values()) == [-1]
            and same(next(iter(powers)), collected(add(upper, neg(k), ONE)))
        ):
            return n.Div(power(add(ONE, _R), upper), _gamma(add(upper, ONE))), 0, "the binomial theorem"
        raise NoWayError
    if not term.gammas:
        _inside_unit_disc(r, known)
        return n.Div(ONE, subtract(ONE, _R)), 0, "the geometric series"
    if over_factorial and not rest:
        return n.Call("exp", _R), 0, "the exponential series"
    if over_factorial and rest == [(ZERO, 1)]:
        _inside_unit_disc(r, known, closed=term.polynomial == ONE)
        return neg(n.Call("log", subtract(ONE, _R))), 1, "the series of the logarithm"
    if (
        over_factorial
        and len(rest) == 1
        and rest[0][1] == 1
        and k not in (m := rest[0][0]).symbols
        and known.positive(m)
    ):
        _inside_unit_disc(r, known)
        return n.Div(_gamma(m), power(subtract(ONE, _R), m)), 0, "the negative binomial series"
    for odd in (0, 1):
        if term.gammas == [(collected(add(mul(TWO, k), number(1 + odd))), -1)] and term.polynomial == ONE:
            sign = -1 if split(r).coefficient < 0 else 1
            root = _exact_root(plain(mul(number(sign), r)))
            name = ("sin" if odd else "cos") + "h" * (sign > 0)
            return n.Div(n.Call(name, root), power(root, odd)), 0, rf"the series of $\{name}$"
    raise NoWayError


def _exact_root(r: Node) -> Node:
    term = split(r)
    if any(j % 2 for _, j in term.scalars):
        return n.Call("sqrt", r)
    return plain(mul(n.Call("sqrt", number(term.coefficient)), *(power(base, j // 2) for base, j in term.scalars)))


def _differences(polynomial: Node, k: Node, start: Node) -> list[Node]:
    """Its coefficients in the basis 1, j, j (j - 1), ..., where j = k - start."""
    degree = max(polynomial_in(polynomial, k) or [0])
    if degree > _MOST_TERMS:
        raise NoWayError
    values, found = [at(polynomial, k, add(start, number(j))) for j in range(degree + 1)], []
    for j in range(degree + 1):
        found.append(quotient(values[0], number(factorial(j))))
        values = [neat(subtract(b, a)) for a, b in pairwise(values)]
    return found


@RULES.computed("power-series", rf"{_FROM} \frac{{r^k}}{{k!}} = e^r", "r: scalar", "a known power series")
@attempt
def _power_series(node: n.Series | n.Sum, known: Assumptions) -> Rewrite | None:
    """A polynomial in the index comes from derivatives of the series."""
    if not node.scalar or node.conditions:
        return None
    k, term = node.index, _read(node.arg, node.index)
    total, first, name = _generating(term, k, node.upper, known)
    origin = ZERO if term.gammas else node.lower  # a geometric series may start anywhere
    parts, weights = [], _differences(term.polynomial, k, origin)
    for j, weight in enumerate(weights):
        parts.append(plain(mul(weight, power(term.ratio, j), at(total, _R, term.ratio))))
        total = slope(total, _R) if weights[j + 1 :] else total
    value = plain(mul(term.constant, power(term.ratio, origin), add(*parts)))
    name += " and its derivatives" if weights[2:] else " and its derivative" if weights[1:] else ""
    missing = _whole(subtract(node.lower, origin)) - first
    if missing < 0:
        return None
    whole = mul(term.constant, term.polynomial, n.Pow(term.ratio, k), *(power(_gamma(a), j) for a, j in term.gammas))
    early = [t for j in range(missing) if not is_zero(t := at(whole, k, number(first + j)))]
    name += f", less its first {'terms' if missing > 1 else 'term'}" if early else ""
    return known.rewrite(add(flat(value), *map(neg, early)), name)


@RULES.computed("finite-geometric", r"\sum_{k=1}^n r^k = \frac{r (1 - r^n)}{1 - r}", "r: scalar", "a geometric sum")
@attempt
def _finite_geometric(node: n.Sum, known: Assumptions) -> Rewrite | None:
    """Times a polynomial in the index. It is the difference of two tails of the series."""
    k, count = node.index, collected(add(node.upper, neg(node.lower), ONE))
    if not node.scalar or node.conditions or (term := _read(node.arg, k)).gammas:
        return None
    r, gap = term.ratio, neat(subtract(ONE, term.ratio))
    if any(j < 0 for _, j in split(r).scalars):  # so that 1 - 1/(1 + i) needs only that i is not 0
        gap = (field := Field(gap)).factored(*field.quotient(gap))
    if is_nought(gap) or not (known.nonzero(gap) and known.at_most(ZERO, count)):
        return None
    first, beyond = (_differences(term.polynomial, k, start) for start in (node.lower, add(node.upper, ONE)))

    def tail(weights: list[Node]) -> Node:
        last = len(weights) - 1
        return neat(
            add(*(mul(w, number(factorial(j)), power(r, j), power(gap, last - j)) for j, w in enumerate(weights)))
        )

    scale = neat(n.Div(mul(term.constant, power(r, node.lower)), power(gap, len(first))))
    value = tidy_product(scale, plain(subtract(tail(first), mul(tail(beyond), power(r, count)))))
    return known.rewrite(value, "a geometric sum, differentiated by its ratio" if first[1:] else None)


@RULES.computed(
    "polynomial-sum", r"\sum_{k=1}^n (2 k - 1) = n^2", "", "multiply out, and use the sums of the powers of the index"
)
@attempt
def _polynomial_sum(node: n.Sum, known: Assumptions) -> Rewrite | None:
    k, count = node.index, collected(add(node.upper, neg(node.lower), ONE))
    if not node.scalar or node.conditions or not polynomial_in(node.arg, k) or not known.at_most(ZERO, count):
        return None
    weights = enumerate(_differences(node.arg, k, node.lower))
    falling = (mul(w, number(Fraction(1, j + 1)), *(add(count, number(-i)) for i in range(j + 1))) for j, w in weights)
    field = Field(total := add(*falling))
    return known.rewrite(plain(field.factored(*field.quotient(total))))


@RULES.computed(
    "cancel-factorial",
    rf"{_FROM} k \frac{{r^k}}{{k!}} = \sum_{{k=1}}^\infty \frac{{r^k}}{{(k - 1)!}}",
    "r: scalar",
    "drop the terms that are zero, and cancel with the factorial",
)
@attempt
def _cancel_factorial(node: n.Series, known: Assumptions) -> Rewrite | None:
    k, term = node.index, split(node.arg)
    polynomial = _read(node.arg, k).polynomial
    weights = _differences(polynomial, k, ZERO)
    if (below := (n.Call("factorial", k), -1)) not in term.scalars or not all(map(is_zero, weights[:-1])):
        return None
    if not weights[1:] or node.conditions:
        return None
    drop = number(len(weights) - 1)
    others = term._replace(
        scalars=tuple(
            p for p in term.scalars if p != below and not (p[1] > 0 and k in p[0].symbols and polynomial_in(p[0], k))
        )
    )
    body = plain(n.Div(mul(weights[-1], join(others)), n.Call("factorial", subtract(k, drop))))
    return Rewrite(n.Series(body, k, n.Range(drop if _whole(subtract(drop, node.lower)) > 0 else node.lower, INFINITY)))


@RULES.computed(
    "shift-series",
    r"\sum_{k=1}^\infty \frac{r^k}{(k - 1)!} = \sum_{k=0}^\infty \frac{r^{k + 1}}{k!}",
    "r: scalar",
    "shift the index",
)
@attempt
def _shift(node: n.Series, known: Assumptions) -> Rewrite | None:
    """So that a factorial below the line is that of the index."""
    k = node.index
    term = _read(node.arg, k)
    if term.ratio == ONE and not any(as_gammas(base) for base, _ in split(node.arg).scalars):
        return None
    offsets = [collected(subtract(a, add(k, ONE))) for a, j in term.gammas if j < 0]
    offset = next(
        (c for c in offsets if k not in c.symbols and value_of(collected(add(node.lower, c))) is not None), ZERO
    )
    if is_zero(offset) or not is_whole(offset) or node.conditions:
        return None
    body = at(node.arg, k, collected(subtract(k, offset)))
    return Rewrite(n.Series(body, k, n.Range(collected(add(node.lower, offset)), INFINITY)))


@RULES.computed("from-zero", rf"\sum_{{k=1}}^\infty 2^{{-k}} = {_FROM} 2^{{-(k + 1)}}", "", "shift the index")
def _from_zero(node: n.Series, _: Focus) -> Node | None:
    if is_zero(node.lower) or is_infinite(node.lower) or node.conditions:
        return None
    return n.Series(shifted(node.arg, node.index, add(node.index, node.lower)), node.index, n.Range(ZERO, INFINITY))


@RULES.computed(
    "first-term",
    rf"{_FROM} 2^{{-k}} = 1 + \sum_{{k=1}}^\infty 2^{{-k}}",
    "",
    "split off the first term",
    "lemmas-of-analysis",
)
def _first_term(node: n.Series, _: Focus) -> Node | None:
    if is_infinite(node.lower) or node.conditions:
        return None
    rest = n.Series(node.arg, node.index, n.Range(collected(add(node.lower, ONE)), INFINITY))
    return add(plain(shifted(node.arg, node.index, node.lower)), rest)


@RULES.computed(
    "telescoping-series",
    r"\sum_{k=1}^\infty \left(\frac{1}{k} - \frac{1}{k + 1}\right) = 1",
    "",
    "the terms cancel in pairs, and the last tend to their limit",
)
@attempt
def _telescoping(node: n.Series | n.Sum, known: Assumptions) -> Rewrite | None:
    k = node.index
    if not node.scalar or node.conditions or type(node.arg) is not n.Add:
        return None
    parts = [mul(c, s) for s, c in coefficients_in(node.arg, k).items()]
    shapes = [apart(part, k) for part in parts]
    for _, varying in shapes:
        g = join(varying)
        shifts = [_shift_between(g, join(other), k) for _, other in shapes]
        weights = [(j, mul(c, scale)) for (c, _), found in zip(shapes, shifts, strict=True) for j, scale in found[:1]]
        if len(weights) == len(parts) and is_nought(add(*(c for _, c in weights))):
            if node.upper != INFINITY:
                last = [at(g, k, collected(add(node.upper, number(i + 1)))) for i in range(max(j for j, _ in weights))]
                left = (
                    mul(c, subtract(last[i], at(g, k, add(node.lower, number(i)))))
                    for j, c in weights
                    for i in range(j)
                )
                in_order = known.at_most(node.lower, add(node.upper, ONE))
                return known.rewrite(add(*map(plain, left)), "the terms cancel in pairs") if in_order else None
            far = value_near(g, k, INFINITY, -1, known)
            if far in (INFINITY, neg(INFINITY)):
                return None
            ends = (mul(c, subtract(far, at(g, k, add(node.lower, number(i))))) for j, c in weights for i in range(j))
            return known.rewrite(add(*map(plain, ends)))
    return None


def _shift_between(g: Node, other: Node, k: Node) -> list[tuple[int, Node]]:
    """Each j and c for which other(k) = c g(k + j)."""
    ratios = ((j, quotient(other, at(g, k, add(k, number(j))))) for j in range(_MOST_TERMS // 2))
    return next(([(j, c)] for j, c in ratios if k not in c.symbols), [])


@RULES.computed(
    "zeta-value", r"\sum_{k=1}^\infty \frac{1}{k^2} = \frac{\pi^2}{6}", "", "Euler's sum of reciprocal powers"
)
@attempt
def _zeta(node: n.Series, known: Assumptions) -> Rewrite | None:
    k, (constant, varying) = node.index, apart(node.arg, node.index)
    signs = [p for p in varying.scalars if type(p[0]) is n.Pow and p[0].arg == neg(ONE)]
    match [p for p in varying.scalars if p not in signs]:
        case [(base, int() as j)] if -_MOST_TERMS <= j < 0 and j % 2 == 0 and (line := polynomial_in(base, k)):
            p, step, offset = -j, _whole(line.get(1, ZERO)), _whole(line.get(0, ZERO))
        case _:
            return None
    sign = _read(join(Term(1, tuple(signs))), k)
    first = step * _whole(node.lower) + offset
    if (
        max(line) != 1
        or node.conditions
        or first < 1
        or step not in (1, 2)
        or (step == 2 and (signs or offset % 2 == 0))
    ):
        return None
    zeta = abs(Fraction(*map(int, bernoulli(p).as_numer_denom()))) * 2 ** (p - 1) / factorial(p)
    share = 1 - Fraction(1, 2**p) if step == 2 else 1 - Fraction(2, 2**p) if sign.ratio != ONE else 1
    start = _whole(node.lower) - (first - 1) // step
    leading = at(mul(constant, join(Term(1, tuple(signs)))), k, number(start))
    early = (at(node.arg, k, number(i)) for i in range(start, _whole(node.lower)))
    return Rewrite(add(plain(mul(leading, number(zeta * share), power(n.Constant("pi"), p))), *map(neg, early)))


@RULES.computed(
    "arctangent-series",
    rf"{_FROM} \frac{{(-1)^k}}{{2 k + 1}} = \frac{{\pi}}{{4}}",
    "",
    r"the series of $\arctan$",
)
@attempt
def _arctangent(node: n.Series, known: Assumptions) -> Rewrite | None:
    """Of (-r^2)^k / (2 k + 1), from wherever its divisor is 1."""
    k = node.index
    if not node.scalar or node.conditions or value_of(node.lower) is None:
        return None
    term = _read(plain(mul(at(node.arg, k, add(k, node.lower)), add(mul(TWO, k), ONE))), k)
    if term.gammas or term.polynomial != ONE or split(term.ratio).coefficient >= 0:
        return None
    root = _exact_root(plain(neg(term.ratio)))
    if not known.at_most(plain(n.Call("abs", root)), ONE):
        return None
    return known.rewrite(plain(mul(quotient(term.constant, root), n.Call("arctan", root))))


def zeta_argument(node: n.Binder) -> Node | None:
    """The s for which it is a multiple of the sum of 1 / k^s from 1."""
    k = node.index
    match apart(node.arg, k)[1].scalars if node.domain == n.Range(ONE, INFINITY) else ():
        case ((base, j),) if base == k:
            return number(-j)
        case ((n.Pow(args=(base, s)), j),) if base == k and k not in s.symbols:
            return plain(mul(number(-j), s))
    return None
