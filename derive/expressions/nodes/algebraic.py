"""Leaves, arithmetic and matrices."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Self

from derive.expressions.node import Clash, Node
from derive.expressions.shapes import SCALAR, Shape, add_dims, multiply_dims
from derive.expressions.traits import (
    Additive,
    Composite,
    Entrywise,
    Filled,
    Linear,
    Multilinear,
    Named,
    Unary,
)

# Leaves


class Number(Node):
    """A rational that is not negative; `number` builds any rational. A decimal keeps its digits."""

    __slots__ = ("digits", "value")
    is_Atom = True
    value: Fraction
    digits: str | None

    def __new__(cls, value: int | Fraction, digits: str | None = None) -> Self:
        self = cls._make((), (value.numerator, value.denominator))
        self.value, self.digits = Fraction(value), digits
        return self

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return Number, (self.value, self.digits)


class Constant(Named):
    """Euler's number "e", "pi", or "infinity" as a limit. A power of e is the function "exp"."""

    __slots__ = ()

    def __new__(cls, name: str) -> Self:
        return cls._make((), (name,))


class Identity(Filled):
    __slots__ = ()


class Zero(Filled):
    __slots__ = ()


class Ones(Filled):
    __slots__ = ()


class Member(Unary):
    """`Member(family, *indices)`: the member x_i of a family."""

    __slots__ = ()


class Apply(Unary):
    """`Apply(function, *arguments, primes=0)`: an unknown function, whose symbol has its value's shape."""

    __slots__ = ()

    def __new__(cls, function: Node, *arguments: Node, primes: int = 0) -> Self:
        return cls._make((function, *arguments), (primes,))

    @property
    def primes(self) -> int:
        return self.data[0]  # type: ignore[no-any-return]


# Arithmetic


def common_shape(action: str, operands: Sequence[Node]) -> Shape:
    shape = operands[0].shape
    for operand in operands:
        if operand.shape != shape:
            raise Clash(action, operands[0], operand)
    return shape


class Add(Additive, Entrywise):
    """Terms in the author's order. A difference is a sum with a `Neg` term."""

    __slots__ = ()

    def _shape(self) -> Shape:
        return common_shape("add", self.args)


class Neg(Linear, Entrywise):
    __slots__ = ()


class Mul(Multilinear):
    """Factors in order. Scalars stand anywhere and the others conform; a nested `Mul` is a bracket."""

    __slots__ = ()

    def _shape(self) -> Shape:
        first = last = None
        for factor in self.args:
            if factor.shape != SCALAR:
                if last is None:
                    first = factor
                elif last.shape[1] != factor.shape[0]:
                    raise Clash("multiply", last, factor)
                last = factor
        return SCALAR if first is None or last is None else (first.shape[0], last.shape[1])


class Div(Entrywise):
    """`Div(numerator, denominator)`: by a scalar, or entry by entry between equal shapes."""

    __slots__ = ()

    def _shape(self) -> Shape:
        return self.args[0].shape if self.args[1].scalar else common_shape("divide", self.args)


class Pow(Unary):
    """`Pow(base, exponent)`, of a scalar or a square matrix. The power -1 is an `Inverse`."""

    __slots__ = ()

    def _shape(self) -> Shape:
        if not self.args[1].scalar:
            raise Clash("take as an exponent", self.args[1])
        return self._square("take a power of")


class Call(Named, Unary, Entrywise):
    """`Call(name, argument)`: one of `FUNCTIONS`, entry by entry."""

    __slots__ = ()

    def __new__(cls, name: str, argument: Node) -> Self:
        return cls._make((argument,), (name,))


class Binomial(Node):
    """`Binomial(n, k)`."""

    __slots__ = ()


class BetaFunction(Composite):
    """`BetaFunction(a, b)`."""

    __slots__ = ()

    def written_out(self) -> Node:
        return Div(Mul(*(Call("gamma", arg) for arg in self.args)), Call("gamma", Add(*self.args)))


# Matrices


class Transpose(Linear):
    __slots__ = ()

    def _shape(self) -> Shape:
        rows, columns = self.args[0].shape
        return columns, rows


class Inverse(Unary):
    __slots__ = ()

    def _shape(self) -> Shape:
        return self._square("invert")


class Trace(Linear):
    __slots__ = ()

    def _shape(self) -> Shape:
        self._square("take the trace of")
        return SCALAR


class Det(Unary):
    __slots__ = ()

    def _shape(self) -> Shape:
        self._square("take the determinant of")
        return SCALAR


class Norm(Unary):
    """The root of the sum of squared entries: Euclidean for a vector, Frobenius for a matrix."""

    __slots__ = ()

    def _shape(self) -> Shape:
        return SCALAR


class Hadamard(Multilinear, Entrywise):
    __slots__ = ()

    def _shape(self) -> Shape:
        return common_shape("multiply entry by entry", self.args)


class Kronecker(Multilinear):
    """`Kronecker(left, right)`."""

    __slots__ = ()

    def _shape(self) -> Shape:
        (a, b), (c, d) = (arg.shape for arg in self.args)
        return multiply_dims(a, c), multiply_dims(b, d)


class Diag(Linear):
    """The diagonal matrix of a column, or the diagonal of a square matrix as a column."""

    __slots__ = ()

    def _shape(self) -> Shape:
        rows, columns = self.args[0].shape
        return (rows, rows) if columns == 1 else (self._square("take the diagonal of")[0], 1)


class Vec(Linear):
    """The columns, one below another."""

    __slots__ = ()

    def _shape(self) -> Shape:
        return multiply_dims(*self.args[0].shape), 1


class Softmax(Unary, Composite):
    __slots__ = ()

    def written_out(self) -> Node:
        grown = Call("exp", self.arg)
        return Div(grown, grown if self.scalar else Mul(Transpose(Ones(self.shape)), grown))

    def _shape(self) -> Shape:
        if self.args[0].shape[1] != 1:
            raise Clash("take the softmax of", self.args[0])
        return self.args[0].shape


class Entry(Linear):
    """`Entry(vector, i)` or `Entry(matrix, i, j)`, counted from 1."""

    __slots__ = ()

    def _shape(self) -> Shape:
        if len(self.args) == 2 and 1 not in self.args[0].shape:
            raise Clash("take with one index an entry of", self.args[0])
        return SCALAR


class Block(Additive):
    """`Block(rows)`: a matrix written out, in scalars or in blocks."""

    __slots__ = ()

    def __new__(cls, rows: Sequence[Sequence[Node]]) -> Self:
        return cls._make(tuple(cell for row in rows for cell in row), (len(rows[0]),))

    @property
    def rows(self) -> list[tuple[Node, ...]]:
        width = self.data[0]
        return [self.args[k : k + width] for k in range(0, len(self.args), width)]

    def _shape(self) -> Shape:
        rows = self.rows
        for row in rows:
            for top, cell in zip(rows[0], row, strict=True):
                if cell.shape[0] != row[0].shape[0]:
                    raise Clash("set side by side", row[0], cell)
                if cell.shape[1] != top.shape[1]:
                    raise Clash("set one above the other", top, cell)
        return add_dims(*(row[0].shape[0] for row in rows)), add_dims(*(cell.shape[1] for cell in rows[0]))
