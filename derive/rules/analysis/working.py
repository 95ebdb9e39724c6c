"""What the rules of analysis do in their heads: tidying, differentiating, and undoing a function."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, wraps
from typing import Any, cast

from derive.algebra.length import length
from derive.algebra.rational import shortest_fraction, vanishes
from derive.algebra.statistics import coefficients_in
from derive.algebra.terms import Term, join, rebuilt, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, mul, number, power, subtract
from derive.expressions.node import Node, memoised
from derive.expressions.queries import is_derivative, operations
from derive.expressions.walk import substitute, subterms, transform
from derive.rules.assumptions import Assumptions
from derive.rules.calculus import differentials
from derive.rules.rule import Focus, Function, Rewrite, Rule
from derive.rules.scalar import arithmetic, bases, brackets, exponents, fractions, logarithms, special_functions
from derive.rules.scalar import trigonometry as angles

_TIDYING = (
    "arithmetic",
    "functions",
    "plain-values",
    "known-angle",
    "period",
    "parity",
    "exp-log-term",
    "powers",
    "minus-bracket",
    "collect",
    "same-base",
    "fractions",
    "turn-bracket",
)
_MOST_REWRITES = 8  # of one part


class NoWayError(Exception):
    """The method does not reach this expression."""


@cache
def _rules(kind: Hashable, *names: str) -> list[Rule]:
    topics = (arithmetic, logarithms, exponents, special_functions, angles, brackets, bases, fractions, differentials)
    named = (r for name in names for t in topics for r in t.RULES if name == r.name or name in r.stage.split())
    return [rule for rule in named if kind in rule.heads]


def _rewritten(node: Node, *names: str) -> Node | None:
    """By the first of these rules that fits. What it needs must be part of the node's having a value."""
    for rule in _rules(cast(Hashable, type(node)), *names):
        found = rule.apply(node, Focus()) if rule.operations <= operations(node) else None
        if found and (not found.conditions or rule.name != "same-base"):
            return found.node
    return None


def plain(node: Node, tries: int = _MOST_REWRITES) -> Node:
    """Tidied from the inside out."""
    if not node.args or isinstance(node, n.Functional | n.Member):
        return node
    if plain not in (found := _notes(node)):
        tidied = rebuilt(node, [plain(arg, tries) for arg in node.args])
        new = _rewritten(tidied, *_TIDYING) if tries else None
        new = new and transform(new, _exponentials_above, rebuilt)
        tidied = plain(new, tries - 1) if new and new != tidied else _exponentials_above(tidied) or tidied
        found[plain] = _notes(tidied)[plain] = tidied
    return found[plain]  # type: ignore[no-any-return]


@memoised
def _notes(node: Node) -> dict[Hashable, Any]:
    """What has been worked out about the node, since methods ask the same things over and over."""
    return {}


def neat(node: Node) -> Node:
    """Plain, and as one fraction if that is shorter."""
    node = plain(node)
    if not node.scalar or not node.args:
        return node
    return min(node, plain(shortest_fraction(node)), key=length)


def flat(node: Node) -> Node:
    """With no number or fraction at the end of a product, and no number before a fraction."""
    is_ragged = type(node) is n.Mul and node.scalar and isinstance(node.args[-1], n.Number | n.Div)
    is_ragged |= type(node) is n.Mul and node.scalar and [*map(type, node.args[:2])] == [n.Number, n.Div]
    return join(split(node)) if is_ragged else node


def _exponentials_above(node: Node) -> Node | None:
    term = split(node)
    below = [(base, k) for base, k in term.scalars if k < 0 and base.data == ("exp",)]
    above = [(n.Call("exp", plain(mul(number(k), base.args[0]))), 1) for base, k in below]
    return join(term._replace(scalars=(*(p for p in term.scalars if p not in below), *above))) if below else None


def quotient(above: Node, below: Node) -> Node:
    if not split(below).coefficient:
        raise NoWayError
    return neat(join(split(above).times(split(below).raised(-1))))


def at(f: Node, x: Node, value: Node) -> Node:
    return plain(substitute(f, {x: value}))


def is_nought(node: Node) -> bool:
    return vanishes(plain(node))


def slope(f: Node, x: Node) -> Node:
    def worked(node: Node) -> Node | None:
        if not is_derivative(node):
            return None
        if (new := _rewritten(node, "linearity", "d-scalars")) is None:
            raise NoWayError
        return transform(new, worked, rebuilt)

    return plain(transform(n.Derivative(f, x), worked, rebuilt))


def apart(f: Node, x: Node) -> tuple[Node, Term]:
    """The factors that lack x, and those that have it."""
    varying, constant = split(f).part(lambda base: x in base.symbols)
    return join(constant), varying


def affine(f: Node, x: Node) -> tuple[Node, Node, Node] | None:
    """The a, s and b for which it is a s(x) + b."""
    parts = coefficients_in(f, x)
    constant = parts.pop(ONE, ZERO)
    return next(((a, s, constant) for s, a in parts.items()), None) if len(parts) == 1 else None


def undone(f: Node, x: Node, value: Node, known: Assumptions) -> tuple[Node, int]:
    """The x at which a monotone f has that value, and 1 or -1 as it rises or falls."""
    if f == x:
        return neat(value), 1
    if (found := affine(f, x)) is None or not (direction := known.likely_sign(found[0])):
        raise NoWayError
    value = quotient(subtract(value, found[2]), found[0])
    match split(found[1]).scalars:
        case ((base, 1),) if base == x:
            return value, direction
        case ((n.Call(name="log") as base, 1),):
            inner, value = base.arg, n.Call("exp", value)
        case ((n.Call(name="exp") as base, k),) if known.positive(value):
            inner, value = mul(number(k), base.arg), n.Call("log", value)
        case ((base, k),) if k != 1 or (type(base) is n.Pow and x not in base.args[1].symbols):
            inner, exponent = (base, number(k)) if k != 1 else base.args
            if known.sign(inner) != 1 or not known.positive(value, r"\ge") or not (way := known.likely_sign(exponent)):
                raise NoWayError
            value, direction = power(value, quotient(ONE, exponent)), direction * way
        case _:
            raise NoWayError
    root, inward = undone(inner, x, plain(value), known)
    return root, direction * inward


def expanded(f: Node, x: Node) -> Node:
    """A term for each statistic of x."""
    return add(ZERO, *(plain(mul(c, s)) for s, c in coefficients_in(f, x).items()))


def new_variable(letters: str, *beside: Node, kind: tuple[str, ...] = ()) -> n.Symbol:
    taken = {part.name for node in beside for part in subterms(node) if type(part) is n.Symbol}
    names = (*letters, *(f"{letters[0]}_{{{k}}}" for k in range(1, len(taken) + 2)))
    return n.Symbol(next(name for name in names if name not in taken), properties=kind)


def attempt(method: Callable[[Any, Assumptions], Rewrite | None]) -> Function:
    """A rule's function from a method that may assume signs, and may find no way."""

    @wraps(method)
    def function(node: Node, focus: Focus) -> Rewrite | None:
        if (key := (method, focus.facts)) not in (found := _notes(node)):
            found[key] = None
            with suppress(NoWayError, ZeroDivisionError):
                found[key] = method(node, Assumptions(focus.facts))
        return found[key]  # type: ignore[no-any-return]

    return function
