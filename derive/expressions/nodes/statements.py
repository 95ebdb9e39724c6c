"""What is true or false."""

from __future__ import annotations

from typing import Self

import sympy

from derive.expressions.node import Node
from derive.expressions.nodes.algebraic import common_shape
from derive.expressions.relations import Sign
from derive.expressions.shapes import Shape
from derive.expressions.traits import (
    Named,
    Statement,
)


class Relation(Statement):
    """Two sides and a sign. `build.related` makes an equation or a comparison."""

    __slots__ = ()

    @property
    def sign(self) -> Sign:
        return self.data[0] if self.data else Sign.EQUAL

    @property
    def lhs(self) -> Node:
        return self.args[0]

    @property
    def rhs(self) -> Node:
        return self.args[1]


class Equation(Relation, sympy.Equality):  # type: ignore[misc]
    __slots__ = ()

    def _shape(self) -> Shape:
        return common_shape("equate", self.args)


class Comparison(Relation):
    r"""`Comparison(sign, left, right)`, where the sign is `<`, `>`, `\le`, `\ge` or `\ne`."""

    __slots__ = ()

    def __new__(cls, sign: str, left: Node, right: Node) -> Self:
        return cls._make((left, right), (Sign(sign),))


class Proportion(Relation):
    """`Proportion(left, right, *variables)`: the ratio of the sides is free of the variables."""

    __slots__ = ()

    def __new__(cls, left: Node, right: Node, *variables: Node) -> Self:
        return cls._make((left, right, *variables), (Sign.PROPORTIONAL,))


class HasProperty(Named, Statement):
    """`HasProperty(name, subject)`: the statement that an expression has a property of `let`."""

    __slots__ = ()

    def __new__(cls, name: str, subject: Node) -> Self:
        return cls._make((subject,), (name,))


class Occurs(Statement):
    """The event A, whose symbol is a random 0 or 1."""

    __slots__ = ()


class Complement(Statement):
    """The event that a statement fails."""

    __slots__ = ()


class System(Statement):
    """Statements that all hold. The chain a = b = c is the system of a = b and b = c."""

    __slots__ = ()


class Either(Statement):
    """Statements of which one holds, such as the roots of a quadratic."""

    __slots__ = ()


class Implies(Statement):
    """`Implies(premise, conclusion, both_ways=False)`."""

    __slots__ = ()

    def __new__(cls, premise: Node, conclusion: Node, both_ways: bool = False) -> Self:
        return cls._make((premise, conclusion), (both_ways,))

    @property
    def both_ways(self) -> bool:
        return self.data[0]  # type: ignore[no-any-return]
