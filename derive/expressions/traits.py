"""The traits that nodes declare. Code that needs only a trait asks for it, and so serves every node that has it."""

from __future__ import annotations

from typing import Self

from derive.expressions.node import Clash, Node
from derive.expressions.shapes import Shape


class Unary(Node):
    __slots__ = ()

    @property
    def arg(self) -> Node:
        return self.args[0]

    def _shape(self) -> Shape:
        return self.args[0].shape

    def _square(self, action: str) -> Shape:
        rows, columns = shape = self.args[0].shape
        if rows != columns:
            raise Clash(action, self.args[0])
        return shape


class Linear(Unary):
    """Linear in its first operand. Any others say where or how far."""

    __slots__ = ()


class Additive(Node):
    """Linear in all its operands together."""

    __slots__ = ()


class Multilinear(Node):
    """A product: linear in each operand while the others are fixed."""

    __slots__ = ()


class Entrywise(Node):
    """Each of its entries comes from the same entry of each operand that is not a scalar."""

    __slots__ = ()


class Functional(Node):
    """It acts on its operand as a function, so its value does not follow from the operand's value at one point."""

    __slots__ = ()


class Composite(Node):
    """Short for an expression in other nodes, which stands for it wherever it has no treatment of its own."""

    __slots__ = ()

    def written_out(self) -> Node:
        raise NotImplementedError


class Moment(Functional):
    """It averages over all that is random in its operands, and is itself constant."""

    __slots__ = ()


class Named(Node):
    """A name tells it from others of its class."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return self.data[0]  # type: ignore[no-any-return]


class Part(Node):
    """It has no value of its own, and only says how or where the node above it works."""

    __slots__ = ()


class Statement(Node):
    """It is true or false."""

    __slots__ = ()


class Filled(Node):
    """A constant matrix or vector. The scalars 0 and 1 are `Number`s."""

    __slots__ = ()

    def __new__(cls, shape: Shape) -> Self:
        return cls._make((), shape)

    def _shape(self) -> Shape:
        return self.data
