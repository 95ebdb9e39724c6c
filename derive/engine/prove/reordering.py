"""Nested sums have no order that is best, so each is put in the order in which its like was first met."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from itertools import permutations

from derive.algebra.likeness import signature
from derive.algebra.terms import Rational, ratio, scaled
from derive.expressions.node import Node
from derive.rules.catalogue import RULES
from derive.rules.rule import Focus, Rule
from derive.rules.series import nested, unnested

_DEEPEST = 4


def reordering() -> Rule:
    """The rule that swaps sums, with a memory of its own."""
    met: dict[Hashable, tuple[Rational, Node]] = {}

    def reorder(node: Node, _: Focus) -> Node | None:
        sums, body = unnested(node)
        if not 2 <= len(sums) <= _DEEPEST:
            return None
        c, key = signature(nested(sums, body))
        if key not in met:
            for order in permutations(sums):
                d, other = signature(nested(order, body))
                met.setdefault(other, (d, node))
        d, first = met[key]
        return scaled(first, ratio(c, d)) if d and signature(first)[1] != signature(node)[1] else None

    return replace(RULES["sum-swap"], function=reorder)
