"""Derivatives, differentials and antiderivatives."""

from __future__ import annotations

from typing import Self

from derive.expressions.node import Clash, Node
from derive.expressions.shapes import Shape
from derive.expressions.traits import (
    Functional,
    Linear,
    Unary,
)


class Derivative(Unary, Functional):
    """`Derivative(f, variable)`. A gradient has its variable's shape, and a Jacobian is m x n.

    `flipped` is the other layout: the transpose of that. The variable is a symbol, a member, an
    entry, or a power or inverse of a symbol. A Hessian is the derivative of a derivative.
    """

    __slots__ = ()

    def __new__(cls, f: Node, variable: Node, flipped: bool = False) -> Self:
        return cls._make((f, variable), (flipped,))

    @property
    def variable(self) -> Node:
        return self.args[1]

    @property
    def flipped(self) -> bool:
        return self.data[0]  # type: ignore[no-any-return]

    def _shape(self) -> Shape:
        f, variable = self.args
        if f.scalar or variable.scalar:
            shape = variable.shape if f.scalar else f.shape
        elif f.shape[1] == variable.shape[1] == 1:
            shape = f.shape[0], variable.shape[0]
        else:
            raise Clash("write as a matrix the derivative of one by the other of", f, variable)
        return (shape[1], shape[0]) if self.flipped else shape


class Differential(Unary, Functional):
    """`Differential(f, X)`: the change df to first order when X changes by dX, `Differential(X, X)`.

    dX is arbitrary and constant, so a differential of a differential is the second differential.
    """

    __slots__ = ()

    @property
    def variable(self) -> Node:
        return self.args[1]


class Antiderivative(Linear, Functional):
    """`Antiderivative(f, x)`: some function of the scalar x whose derivative is f."""

    __slots__ = ()
