"""The small steps that join the lines of a proof."""

from __future__ import annotations

from derive.algebra.canonical import same
from derive.expressions import nodes as n
from derive.expressions.build import add, terms
from derive.expressions.node import Node
from derive.rules.rule import Topic, touching

RULES = Topic()

_AB = "a: scalar; b: scalar"


def _is_regrouped(before: Node, after: Node) -> bool:
    return same(before, after) or add(*terms(before)) == add(*terms(after))


RULES.add("rearrange", "a b + b = b + b a", _AB, "reorder", by_hand=same)
RULES.add("regroup", "2 (a + b) = 2a + 2b", _AB, "regroup the terms and their numbers", by_hand=_is_regrouped)
RULES.add(
    "notation",
    r"a_1 + \dots + a_n = \sum_{i=1}^n a_i",
    "a_i: scalar",
    "the same expression, written another way",
    by_hand=lambda before, after: True,
)
RULES.add(
    "undo-product",
    r"M B = K \implies M^{-1} K = B",
    "M: m x m, invertible; B: m x n; K: m x n",
    "the products are equal, and the multiplier has an inverse",
    by_hand=touching(n.Inverse, n.Pow),
)
RULES.add("zero-norm", r"\|x\| = 0 \implies x = 0", "x: n", "only zero has norm zero")
RULES.add("proportional", r"c \, p(x) \propto p(x)", "x: scalar; c: scalar, positive", "a constant factor is left out")
RULES.add("transitive", r"a = b, \quad b = c \implies a = c", _AB + "; c: scalar", "the two ends of the chain")
