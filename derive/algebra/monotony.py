"""How a line changes when one scalar in it is made larger or smaller."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.algebra.entailment import signs_given
from derive.algebra.linear_facts import linear_signs
from derive.algebra.scopes import facts_inside, is_never_empty
from derive.algebra.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs, signs_of_product
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, mul, number, subtract, value_of
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts
from derive.expressions.relations import Sign
from derive.expressions.walk import Path, replace_at

_RISING = frozenset({"exp", "log", "sqrt", "sigmoid", "tanh", "sinh", "arctan", "arcsin", "Phi", "erf"})
_NEVER_FALLING = frozenset({"relu", "sign"})
_EVEN = frozenset({"abs", "cosh"})  # and rising from 0
_ORDERLY = (n.Extremum, n.Largest, n.Smallest, n.Sum, n.Series, n.Total, n.Integral, n.Limit, n.Average)


def facts_at(line: Node, path: Path, facts: Sequence[Node]) -> Sequence[Node] | None:
    for k in path:
        if (inner := facts_inside(line, facts)) is None:
            return None
        line, facts = line.args[k], inner
    return facts


def places(line: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    """The line, and the scalars in it that it might be monotone in."""
    yield path, line
    if line.scalar:
        every = isinstance(line, n.Add | n.Mul | n.Div | n.Pow | n.Extremum)
        first = isinstance(line, (n.Neg, n.Inverse, n.Call, n.Product, *_ORDERLY)) or is_mean(line)
        for k, arg in enumerate(line.args if every else line.args[:first]):
            yield from places(arg, (*path, k)) if arg.scalar else ()


def is_mean(node: Node) -> bool:
    return type(node) is n.Expectation or (type(node) is n.Conditional and node.data == (n.Expectation,))


def carried(line: Node, path: Path, sign: Sign, new: Node, facts: Sequence[Node]) -> Sign | None:
    """The sign between the line and the line with `new` at the path, where that sign stands between the parts.

    Both lines are taken to have a value.
    """
    if not path:
        return sign
    k, inner = path[0], facts_inside(line, facts)
    if inner is None or not line.scalar or not line.args[k].scalar:
        return None
    if (within := carried(line.args[k], path[1:], sign, new, inner)) is None:
        return None
    ends = line.args[k], replace_at(line.args[k], path[1:], new)
    low, high = ends if 1 not in within.gaps else ends[::-1]
    gaps = {gap * slope for gap in within.gaps for slope in _slope(line, k, low, high, inner)}
    return None if {-1, 1} <= gaps or not gaps else Sign.allowing(gaps if gaps != {0} else {0, *within.gaps})


def _slope(node: Node, k: int, low: Node, high: Node, facts: Sequence[Node]) -> Signs:
    """The signs of its change as operand k rises from low to high."""

    def of(part: Node) -> Signs:
        return possible_signs(part, facts)

    def power(exponent: Node) -> Signs:
        value = value_of(exponent)
        whole = int(value) if value is not None and value.denominator == 1 else None
        if whole is not None and whole > 0 and whole % 2:
            return POSITIVE
        if of(low) == POSITIVE or (of(low) <= NONNEGATIVE and of(exponent) == POSITIVE):
            return of(exponent)
        is_negative = whole is not None and (of(high) == NEGATIVE or (of(high) <= NONPOSITIVE and whole > 0))
        return signs_of_product(of(exponent), POSITIVE if whole % 2 else NEGATIVE) if whole and is_negative else ANY

    match node:
        case n.Add():
            return POSITIVE
        case n.Neg():
            return NEGATIVE
        case n.Mul():
            return of(mul(*node.args[:k], *node.args[k + 1 :]))
        case n.Div(args=(above, below)):
            return signs_of_product(of(above), power(number(-1))) if k else of(below) - {0}
        case n.Inverse():
            return power(number(-1))
        case n.Pow(args=(base, exponent)) if k:
            return of(subtract(base, ONE)) if of(base) == POSITIVE else ANY
        case n.Pow(args=(_, exponent)):
            return power(exponent)
        case n.Call(name=name) if name in _EVEN:
            return power(TWO)
        case n.Call(name=name):
            return POSITIVE if name in _RISING else NONNEGATIVE if name in _NEVER_FALLING else ANY
        case n.Product() if not k:
            return NONNEGATIVE if of(low) <= NONNEGATIVE else ANY
    if not k and (is_mean(node) or (type(node) is n.Sum and is_never_empty(node))):
        return POSITIVE
    return NONNEGATIVE if type(node) is n.Extremum or (not k and isinstance(node, _ORDERLY)) else ANY


def possible_signs(node: Node, facts: Sequence[Node]) -> Signs:
    found = signs_given(node, facts)
    if node.scalar and (found == ANY or (len(found) > 1 and facts)):
        return found.intersection(linear_signs(node, conjuncts(*facts))) or found
    return found
