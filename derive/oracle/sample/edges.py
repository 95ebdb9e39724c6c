"""Where random points seldom fall: at the boundaries between cases, and where an inequality is just broken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, islice

from derive.expressions import nodes as n
from derive.expressions.build import subtract
from derive.expressions.node import Node
from derive.expressions.queries import has

_MOST_BOUNDARIES = 8
_HAIR = Fraction(1, 2**20)


def targets(claim: Node, definitions: Iterable[Node]) -> Iterator[tuple[Node, Fraction]]:
    """Scalars, each with a value that is worth solving for."""
    parts = (part for node in (claim, *definitions) for part in _outside_binders(node))
    boundaries = dict.fromkeys(gap for part in parts for gap in _boundaries(part) if gap.scalar and gap.symbols)
    for gap in islice(boundaries, _MOST_BOUNDARIES):
        yield from ((gap, value) for value in (Fraction(0), _HAIR, -_HAIR))
    if type(claim) is n.Comparison and all(side.scalar for side in claim.args) and not has(claim, n.Functional):
        for wrong in sorted({-1, 0, 1} - claim.sign.gaps):
            yield from (
                (subtract(*claim.args), wrong * size) for size in ((Fraction(1, 8), _HAIR) if wrong else (_HAIR,))
            )


def _outside_binders(node: Node) -> Iterator[Node]:
    yield node
    if not isinstance(node, n.Binder | n.Moment | n.Conditional | n.Averaging):
        yield from (part for arg in node.args for part in _outside_binders(arg))


def _boundaries(node: Node) -> Iterator[Node]:
    """What is zero where its case changes."""
    if isinstance(node, n.Indicator | n.Cases):
        conditions = node.args[1::2] if type(node) is n.Cases else node.args
        relations = (part for c in conditions for part in _outside_binders(c) if isinstance(part, n.Relation))
        yield from (subtract(*part.args) for part in relations if part.lhs.shape == part.rhs.shape)
    elif type(node) is n.Extremum:
        yield from (subtract(*pair) for pair in combinations(node.args, 2))
    elif type(node) is n.Call and node.name in ("abs", "relu", "sign"):
        yield node.arg
