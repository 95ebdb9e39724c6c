"""Whether an integrand has a pole in its range, and whether an integral or a series converges at its ends."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from derive.algebra.canonical import same
from derive.algebra.domains import fault
from derive.algebra.rational import Field
from derive.algebra.terms import join, split
from derive.errors import LimitError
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
    power,
    subtract,
    value_of,
)
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import substitute, subterms
from derive.latex.printing.write import latex
from derive.rules.analysis.growth import Growth, Leading, near, value_near
from derive.rules.analysis.limits import one_sided_limits
from derive.rules.analysis.working import NoWayError, affine, at, is_nought, quotient
from derive.rules.assumptions import Assumptions, between, inside


def divisors(f: Node, x: Node) -> Iterator[Node]:
    """The parts at whose zeros it may blow up."""
    for part in (part for part in subterms(f) if part.scalar and x in part.symbols):
        below = (base for base, k in split(part).scalars if k < 0 and x in base.symbols)
        yield from (base for base in below if type(base) is not n.Pow or value_of(base.args[1]) is not None)
        if type(part) is n.Pow and value_of(part.args[1]) is None and x in part.arg.symbols:
            yield part.arg
        if part.data in (("log",), ("tan",)):
            yield part.args[0] if part.data == ("log",) else n.Call("cos", part.args[0])


def sign_inside(g: Node, node: n.Binder, known: Assumptions) -> int:
    """The one sign that g has between the limits. For a line, that may be assumed at the ends."""
    x, ends = node.index, (node.lower, node.upper)
    orders = [order for order in (ends, ends[::-1]) if not known.is_at_most(*order[::-1])] or [ends]
    found = {known.within(*between(x, *order)).sign(g) for order in orders}
    if len(found) == 1 and (sign := found.pop()):
        return sign
    if type(g) is n.Call and g.name in ("sin", "cos"):
        start = n.Div(n.Constant("pi"), TWO) if g.name == "cos" else ZERO
        shifted = add(g.arg, start)
        if sign_inside(shifted, node, known) == sign_inside(subtract(n.Constant("pi"), shifted), node, known) == 1:
            return 1
        raise NoWayError
    line = affine(g, x)
    if line is None or not _is_monotone(line[1], node, known):
        raise NoWayError
    far = Leading(known)
    values = [far.term(near(g, x, end, 1)).coefficient if is_infinite(end) else at(g, x, end) for end in ends]
    sign = next(filter(None, map(known.sign, values)), 1)
    if not all(is_nought(value) or known.positive(value if sign > 0 else neg(value)) for value in values):
        raise NoWayError
    return sign


def _is_monotone(statistic: Node, node: n.Binder, known: Assumptions) -> bool:
    x = node.index
    match split(statistic).scalars:
        case ((base, k),) if base == x:
            return k == 1 or sign_inside(x, node, known) != 0
        case ((n.Call(name="exp" | "log") as base, 1),):
            return (line := affine(base.arg, x)) is not None and _is_monotone(line[1], node, known)
    return False


def is_regular(f: Node, node: n.Binder, known: Assumptions) -> bool:
    """Whether f is continuous between the limits. It raises `NoWayError` where that cannot be told."""
    return all(sign_inside(g, node, known) for g in dict.fromkeys(divisors(f, node.index)))


def converges_at(node: n.Binder, place: Node, side: int, known: Assumptions) -> bool:
    """By comparison with a power. What is open is assumed to make it converge."""
    leading = Leading(known)
    f = near(node.arg, node.index, place, side)
    growth = leading.term(f).times(Growth(ONE, power=ONE if is_infinite(place) else neg(ONE), logs=ONE))
    if leading.trend(growth) < 0:
        return True
    if is_zero(growth.coefficient):
        raise NoWayError
    return False


def _poles(node: n.Binder, known: Assumptions) -> Iterator[Node]:
    for divisor in dict.fromkeys(divisors(node.arg, node.index)):
        field = Field(divisor)
        for factor, _ in split(field.factored(*field.quotient(divisor))).scalars:
            line = affine(factor, node.index)
            if line and line[1] == node.index:
                root = quotient(neg(line[2]), line[0])
                if known.is_at_most(node.lower, root) and known.is_at_most(root, node.upper):
                    yield root


def _swings(node: n.Binder, known: Assumptions) -> str | None:
    """Whether it is a wave, or a sign that alternates, times what does not vanish at infinity."""
    x, term = node.index, split(node.arg)
    for base, k in term.scalars if node.upper == INFINITY else ():
        if type(node) is n.Integral and base.data in (("sin",), ("cos",)) and k == 1:
            size, turn = ONE, base.args[0]
        elif type(node) is n.Series and type(base) is n.Pow and known.sign(base.arg) == -1:
            size, turn = power(n.Pow(neg(base.arg), base.args[1]), k), base.args[1]
        else:
            continue
        rest = join(term._replace(scalars=tuple(p for p in term.scalars if p[0] != base)))
        leading, line = Leading(known), affine(turn, x)
        growth = leading.term(near(mul(rest, size), x, INFINITY, 1))
        if line and line[1] == x and not is_zero(growth.coefficient) and leading.trend(growth) >= 0:
            return "diverges: it swings to and fro, and never settles"
    return None


def _of_limit(node: n.Binder, known: Assumptions) -> str | None:
    if type(node.domain) is n.Interval:
        ends = (value_near(node.arg, node.index, *end, known) for end in ((node.upper, -1), (node.lower, 1)))
        return "is infinite at an end" if any(map(is_infinite, ends)) else None
    first, *others = one_sided_limits(node, node.arg, known)
    for other in others:
        if first != other and (is_infinite(first) or is_infinite(other) or known.sign(subtract(first, other))):
            return f"does not exist: it is {latex(first)} from above and {latex(other)} from below"
    return f"is infinite: it tends to {latex(first)}" if is_infinite(first) else None


def _undefined(node: n.Binder, known: Assumptions) -> str | None:
    if type(node) is n.Series:
        why = fault(substitute(node.arg, {node.index: node.lower})) if not has(node.arg, n.Cases) else None
        return why and f"has no value: in its first term {why}"
    within = known.within(*inside(node))
    for part in subterms(node.arg) if known.is_at_most(node.lower, node.upper) and not has(node.arg, n.Cases) else ():
        if part.data in (("log",), ("sqrt",)) and part.scalar and within.sign(part.args[0]) == -1:
            return f"has no value: {latex(part)} is undefined in its range"
    return None


def _too_large(place: Node, side: int, node: n.Binder, known: Assumptions) -> str | None:
    if converges_at(node, place, side, known):
        return None
    if type(node) is n.Series:
        return "diverges: its terms do not shrink fast enough"
    how = "does not shrink fast enough" if is_infinite(place) else "blows up too fast"
    return f"diverges: its integrand {how} as {latex(node.index)} tends to {latex(place)}"


def _tests(node: n.Binder, facts: tuple[Node, ...]) -> Iterator[Callable[[n.Binder, Assumptions], str | None]]:
    if isinstance(node, n.Limit | n.Evaluated):
        yield _of_limit
    elif isinstance(node, n.Integral | n.Series) and not node.conditions:
        yield from (_undefined, _swings, partial(_too_large, node.upper, -1))
        if type(node) is n.Integral:
            yield partial(_too_large, node.lower, 1)
            poles = (p for p in _poles(node, Assumptions(facts)) if not any(same(p, end) for end in node.domain.args))
            yield from (partial(_too_large, pole, 1) for pole in poles)


def divergence(node: n.Binder, facts: tuple[Node, ...]) -> str | None:
    """Why it has no finite value, if that is shown with nothing assumed."""
    with suppress(NoWayError, ZeroDivisionError, LimitError):
        for test in _tests(node, facts) if node.scalar else ():
            with suppress(NoWayError):
                if (why := test(node, known := Assumptions(facts))) and not known.made:
                    return why
    return None
