"""Values that go by cases."""

from __future__ import annotations

from typing import Self

from derive.expressions.node import Node
from derive.expressions.nodes.algebraic import common_shape
from derive.expressions.nodes.statements import Comparison
from derive.expressions.shapes import SCALAR, Shape
from derive.expressions.traits import (
    Entrywise,
    Named,
)


class Indicator(Node):
    """1 where a statement holds, and else 0. For a comparison of arrays, that is entry by entry."""

    __slots__ = ()

    def _shape(self) -> Shape:
        return self.args[0].args[0].shape if type(self.args[0]) is Comparison else SCALAR


class Cases(Node):
    """`Cases(value, condition, ..., otherwise)`: the first value whose condition holds. The last may have none."""

    __slots__ = ()

    @property
    def branches(self) -> list[tuple[Node, Node | None]]:
        return list(zip(self.args[::2], [*self.args[1::2], None], strict=False))

    def _shape(self) -> Shape:
        return common_shape("take as cases", self.args[::2])


class Extremum(Named, Entrywise):
    """`Extremum(name, *operands)`: their "max" or "min", entry by entry."""

    __slots__ = ()

    def __new__(cls, name: str, *operands: Node) -> Self:
        return cls._make(operands, (name,))

    def _shape(self) -> Shape:
        return common_shape("compare", self.args)
