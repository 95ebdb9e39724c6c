"""A size such as 60000 is worked with as a letter of that name. What holds at every size holds at that one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

from derive.expressions import nodes as n
from derive.expressions.build import mul, size
from derive.expressions.node import Clash, Node
from derive.expressions.shapes import Dim
from derive.expressions.walk import subterms, transform

_LARGEST_LITERAL = 24


class LargeSizes:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self._shapes = dict.fromkeys(part.shape for node in nodes for part in subterms(node))
        large = [dim for shape in self._shapes for dim in shape if isinstance(dim, int) and dim > _LARGEST_LITERAL]
        uppers = [part.upper for node in nodes for part in subterms(node) if large and isinstance(part, n.Counted)]
        counts = [int(upper.value) for upper in uppers if type(upper) is n.Number]
        self._shapes |= dict.fromkeys(product(counts, large))  # a sum of outer products has the rank of such a matrix
        dims = {dim for shape in self._shapes for dim in shape}
        self._large = [dim for dim in dims if isinstance(dim, int) and dim > _LARGEST_LITERAL]
        try:
            for node in nodes:
                self.forward(node)
        except Clash:  # one size is a sum or product of others, which letters would hide
            self._large = []

    def __bool__(self) -> bool:
        return bool(self._large)

    @property
    def order(self) -> list[Node]:
        """Which side of each matrix is the longer, which the letters would not say."""
        pairs = (sorted((a, b)) for a, b in self._shapes if isinstance(a, int) and isinstance(b, int))
        longer = (n.Comparison(">", size(b), size(a)) for a, b in pairs if 1 < a < b and b in self._large)
        return list(dict.fromkeys(map(self.forward, longer)))

    def forward(self, node: Node) -> Node:
        return resized(node, {k: str(k) for k in self._large}) if self else node

    def backward(self, node: Node) -> Node:
        return resized(node, {str(k): k for k in self._large}) if self else node


def resized(node: Node, renamed: dict[Dim, Dim]) -> Any:
    """With other sizes, in its shapes and where it uses a size as a number."""
    counts = {size(old): size(new) for old, new in renamed.items()}

    def leaf(part: Node) -> Node | None:
        shape = renamed.get(part.shape[0], part.shape[0]), renamed.get(part.shape[1], part.shape[1])
        if isinstance(part, n.Symbol) and part not in counts:
            return n.Symbol(part.name, shape, part.properties, part.tex, part.notation)
        return type(part)(shape) if isinstance(part, n.Filled) else counts.get(part)

    def rebuild(part: Node, args: Sequence[Node]) -> Node:
        return mul(*args) if type(part) is n.Mul and any(arg in counts for arg in part.args) else part.rebuild(args)

    return transform(node, leaf, rebuild)
