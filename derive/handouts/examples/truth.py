"""Whether a statement holds at given numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, Protocol

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.relations import Sign
from derive.handouts.examples.arrays import Array, Indices, as_matrix, identity, is_whole, sign


class Valued(Protocol):
    def value(self, node: Node, at: Indices) -> Array: ...

    def whole(self, node: Node, at: Indices) -> int: ...


_RELATIONS = {
    "positive": Sign.GREATER,
    "nonnegative": Sign.AT_LEAST,
    "negative": Sign.LESS,
    "nonpositive": Sign.AT_MOST,
    "nonzero": Sign.UNEQUAL,
}


def _signs(a: Array) -> set[int]:
    return set(map(sign, a.flat))


def _is_symmetric(a: Array) -> bool:
    return _signs(a - a.T) == {0}


def _spectrum(a: Array) -> set[int]:
    """The signs of det(tI + A)'s coefficients: all 1 if a symmetric A is definite, and none -1 if semidefinite."""
    polynomial = as_matrix(-a).charpoly()
    return {sign(polynomial[k]) for k in range(len(a))} if _is_symmetric(a) else {-1}


def _has_full_rank(a: Array) -> bool:
    return bool(sign(as_matrix(a.T.dot(a) if len(a) > a.shape[1] else a.dot(a.T)).det()))


PROPERTIES: dict[str, Callable[[Array], bool]] = {
    **{name: lambda a, allowed=relation.gaps: _signs(a) <= allowed for name, relation in _RELATIONS.items()},
    "symmetric": _is_symmetric,
    "positive definite": lambda a: _spectrum(a) == {1},
    "positive semidefinite": lambda a: -1 not in _spectrum(a),
    "negative definite": lambda a: _spectrum(-a) == {1},
    "negative semidefinite": lambda a: -1 not in _spectrum(-a),
    "diagonal": lambda a: _signs(a - a * identity(len(a))) == {0},
    "orthogonal": lambda a: _signs(a.T.dot(a) - identity(a.shape[1])) == {0},
    "invertible": _has_full_rank,
    "full rank": _has_full_rank,
    "integer": lambda a: all(map(is_whole, a.flat)),
    "probability": lambda a: _signs(a) | _signs(1 - a) == {1},
    "simplex": lambda a: _signs(a) == {1} and not sign(a.sum() - 1),
    "binary": lambda a: _signs(a * (a - 1)) == {0},
}


def _compares(numbers: Valued, relation: n.Relation, at: Indices) -> bool:
    """Entry by entry."""
    return _signs(numbers.value(relation.lhs, at) - numbers.value(relation.rhs, at)) <= relation.sign.gaps


def _has_property(numbers: Valued, statement: n.HasProperty, at: Indices) -> bool:
    (subject,) = statement.args
    value = numbers.value(subject, at)
    is_diagonal = any("diagonal" in symbol.properties for symbol in subject.symbols)
    by_entry = statement.name in (*_RELATIONS, "probability")
    only_diagonal = by_entry and is_diagonal and isinstance(subject, n.Symbol | n.Member)
    return PROPERTIES[statement.name](value.diagonal()[None] if only_diagonal else value)


def _implies(numbers: Valued, statement: n.Implies, at: Indices) -> bool:
    premise, conclusion = (holds(part, numbers, at) for part in statement.args)
    return premise == conclusion if statement.both_ways else conclusion or not premise


TRUTH_OF: dict[type[Node], Callable[[Valued, Any, Indices], bool] | None] = {
    **dict.fromkeys((n.Equation, n.Comparison), _compares),
    n.HasProperty: _has_property,
    n.System: lambda numbers, statement, at: all(holds(part, numbers, at) for part in statement.args),
    n.Either: lambda numbers, statement, at: any(holds(part, numbers, at) for part in statement.args),
    n.Implies: _implies,
    n.Occurs: lambda numbers, event, at: _signs(numbers.value(event.args[0], at)) != {0},
    n.Complement: lambda numbers, event, at: not holds(event.args[0], numbers, at),
    **dict.fromkeys((n.Distributed, n.Independent, n.Proportion)),
}
STATEMENTS = tuple(filter(TRUTH_OF.get, TRUTH_OF))


def holds(statement: Node, numbers: Valued, at: Indices) -> bool:
    """Raises `NoValue` where a side has none. An expression holds where it has a value."""
    truth = TRUTH_OF.get(type(statement))
    return truth(numbers, statement, at) if truth else numbers.value(statement, at) is not None


def instances(counts: dict[Node, Node], numbers: Valued) -> Iterator[Indices]:
    """A statement about x_i speaks of each member. `counts` has how far each free index runs."""
    for values in product(*(range(1, numbers.whole(count, {}) + 1) for count in counts.values())):
        yield dict(zip(counts, values, strict=True))
