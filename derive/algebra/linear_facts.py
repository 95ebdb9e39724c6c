"""What follows from comparisons by adding them up: Fourier and Motzkin's elimination, with monomials as unknowns."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

from derive.algebra.entailment import signs_given, truth
from derive.algebra.rational import Field, Polynomial
from derive.algebra.signs import NONNEGATIVE, NONPOSITIVE, signs
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import subtract
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, is_whole

_MOST_ROWS = 120


class _Row(NamedTuple):
    """A polynomial that is not negative."""

    polynomial: Polynomial
    is_strict: bool


def holds(statement: Node, facts: Sequence[Node] = ()) -> bool:
    """Whether it follows from the facts by signs, or as a sum of them."""
    return decided(statement, facts) is True


def decided(statement: Node, facts: Sequence[Node]) -> bool | None:
    """Its truth wherever the facts hold, or None if that is not shown."""
    if type(statement) is n.Complement:
        found = decided(statement.args[0], facts)
        return None if found is None else not found
    if isinstance(statement, n.System | n.Either):
        deciding, truths = type(statement) is n.Either, [decided(part, facts) for part in statement.args]
        return deciding if deciding in truths else None if None in truths else not deciding
    if (found := truth(statement, facts)) is not None or not is_scalar_relation(statement):
        return found
    possible, allowed = linear_signs(subtract(*statement.args), conjuncts(*facts)), statement.sign.gaps
    return True if possible <= allowed else False if possible.isdisjoint(allowed) else None


def is_scalar_relation(statement: Node) -> bool:
    return isinstance(statement, n.Equation | n.Comparison) and all(side.scalar for side in statement.args)


def linear_signs(gap: Node, facts: Sequence[Node]) -> set[int]:
    """The signs that the facts leave it."""
    near = [fact for fact in facts if is_scalar_relation(fact)]
    differences = [subtract(*fact.args) for fact in near]
    try:
        field = Field(gap, *differences)
        own, *others = (_cleared(field, each, facts) for each in (gap, *differences))
    except (LimitError, ZeroDivisionError):
        return {-1, 0, 1}
    known = [(p, fact.sign.gaps) for p, fact in zip(others, near, strict=True)]
    powers = dict.fromkeys(k for p in (own, *(p for p, _ in known)) for k in p.monoms() if any(k))
    known += [(p, signs(field.expanded(p))) for p in (field.ring.from_dict({k: 1}) for k in powers)]
    counts = (k for k, (atom, root) in enumerate(field.atoms) if root == 1 and is_whole(atom) and signs(atom) == {1})
    known += [(field.ring.gen(k) - 1, NONNEGATIVE) for k in counts]
    rows = [row for p, allowed in known for row in _rows(p, allowed)]
    is_nonzero = any(0 not in allowed and p in (own, -own) for p, allowed in known)
    return {s for s in ((-1, 1) if is_nonzero else (-1, 0, 1)) if not _clash([*rows, *_rows(own, {s})])}


def _cleared(field: Field, gap: Node, facts: Sequence[Node]) -> Polynomial:
    """A polynomial with the same sign."""
    top, bottom = field.quotient(gap)
    below = signs_given(field.expanded(bottom), facts)
    return top if below <= NONNEGATIVE else -top if below <= NONPOSITIVE else top * bottom


def _rows(polynomial: Polynomial, allowed: Collection[int]) -> list[_Row]:
    return [_Row(polynomial * s, 0 not in allowed) for s in (1, -1) if -s not in allowed]


def _clash(rows: list[_Row]) -> bool:
    """Whether no numbers in place of the monomials meet them all."""
    while len(rows) <= _MOST_ROWS:
        constants = [row for row in rows if row.polynomial.is_constant()]
        if any(strict if p == 0 else p.leading_coefficient() < 0 for p, strict in constants):
            return True
        rows = [row for row in rows if not row.polynomial.is_constant()]
        if not rows:
            return False
        powers = rows[-1].polynomial.monoms()[0]
        weighed = [(row.polynomial[powers], row) for row in rows]
        rows = [row for c, row in weighed if c == 0] + [
            _Row(b.polynomial * c - a.polynomial * d, a.is_strict or b.is_strict)
            for (c, a), (d, b) in product(weighed, repeat=2)
            if d < 0 < c
        ]
    return False
