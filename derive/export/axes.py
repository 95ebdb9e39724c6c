"""How far the indices of a family run, which is the shape of its array."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra.indices import collected
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.shapes import Dim
from derive.expressions.walk import substitute


def whole_range(binder: n.Counted) -> Dim | None:
    """The size that the index runs to, if it starts at 1."""
    plain = binder.lower == build.ONE and "index" not in getattr(binder.upper, "properties", ())
    return binder.upper.name if plain and type(binder.upper) is n.Symbol else None


def family_axes(values: Sequence[Node]) -> tuple[dict[tuple[Node, int], Dim], dict[tuple[Node, int], int]]:
    """The length of each axis of a family where all its sums agree on one, and its first index if that is below 1."""
    ranges: dict[tuple[Node, int], set[Dim | None]] = {}
    firsts: dict[tuple[Node, int], int] = {}

    def visit(node: Node, binders: dict[Node, n.Counted]) -> None:
        if isinstance(node, n.Counted):
            binders = {**binders, node.index: node}
        for axis, index in enumerate(node.args[1:] if type(node) is n.Member else ()):
            binder = binders.get(index)
            if index.symbols & binders.keys() or (index.args and any(s.is_size for s in index.symbols)):
                ranges.setdefault((node.args[0], axis), set()).add(binder and whole_range(binder))
            least = build.value_of(collected(substitute(index, {i: each.lower for i, each in binders.items()})))
            if least is not None and least < firsts.get((node.args[0], axis), 1):
                firsts[node.args[0], axis] = int(least)
        for arg in node.args:
            visit(arg, binders)

    for value in values:
        visit(value, {})
    agreed = {key: sizes.pop() for key, sizes in ranges.items() if len(sizes) == 1 and key not in firsts}
    return {key: size for key, size in agreed.items() if size}, firsts
