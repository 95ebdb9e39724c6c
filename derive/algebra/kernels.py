"""Which distribution's density a product is a multiple of."""

from __future__ import annotations

from collections.abc import Iterator

from derive.algebra.canonical import same
from derive.algebra.indices import collected
from derive.algebra.length import length
from derive.algebra.rational import shortest_fraction
from derive.algebra.statistics import Coefficients
from derive.expressions import nodes as n
from derive.expressions.build import ZERO
from derive.expressions.distributions import FAMILIES
from derive.expressions.node import Node
from derive.latex.distributions import filled


def kernels(coefficients: Coefficients, x: Node) -> Iterator[n.Distribution]:
    """Each member of a family whose statistics include these. The caller knows the support, and so chooses."""
    for family in FAMILIES.values():
        bare = n.Distribution(family.name)
        statistics = [filled(text, bare, x=x) for text in family.statistics]
        if statistics and all(any(same(own, s) for s in statistics) for own in coefficients):
            values = [next((c for own, c in coefficients.items() if same(own, s)), ZERO) for s in statistics]
            named = dict(zip("uv", values, strict=False))
            yield n.Distribution(
                family.name, *(_plain(filled(text, bare, **named)) for text in family.from_coefficients)
            )


def _plain(parameter: Node) -> Node:
    return min(shortest_fraction(collected(parameter)), shortest_fraction(parameter), key=length)
