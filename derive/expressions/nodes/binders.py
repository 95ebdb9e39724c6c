"""Nodes that bind a variable: sums, products, integrals and limits."""

from __future__ import annotations

from typing import Self

from derive.expressions.node import Node, Symbol
from derive.expressions.shapes import Dim, Shape, multiply_dims
from derive.expressions.traits import (
    Functional,
    Linear,
    Part,
    Unary,
)


class Domain(Part):
    """The values that a bound variable takes: up to two limits, then any `Comparison`s that it must meet."""

    __slots__ = ()


class Range(Domain):
    """The whole numbers from one limit to the other."""

    __slots__ = ()


class Interval(Domain):
    """The real numbers from one limit to the other."""

    __slots__ = ()


class AllValues(Domain):
    """Whatever values the variable has."""

    __slots__ = ()


class Target(Domain):
    """`Target(value, side=0)`: one value, approached from above if `side` is 1 and from below if it is -1."""

    __slots__ = ()

    def __new__(cls, value: Node, side: int = 0) -> Self:
        return cls._make((value,), (side,))

    @property
    def side(self) -> int:
        return self.data[0]  # type: ignore[no-any-return]


class Binder(Unary):
    """`(body, index, domain)`. The index is bound in the body and the domain's conditions, and not in its limits."""

    __slots__ = ()

    @property
    def index(self) -> Symbol:
        return self.args[1]

    @property
    def domain(self) -> Domain:
        return self.args[2]

    @property
    def lower(self) -> Node:
        return self.domain.args[0]

    @property
    def upper(self) -> Node:
        return self.domain.args[1]

    @property
    def conditions(self) -> tuple[Node, ...]:
        return self.domain.args[2:]

    def over(self, body: Node) -> Node:
        """The same domain over another body."""
        return self.rebuild((body, *self.args[1:]))

    def _free(self) -> frozenset[Symbol]:
        return (super()._free() - {self.index}).union(*[limit.symbols for limit in self.domain.args[:2]])


class Counted(Binder):
    """Its index runs through a finite `Range`."""

    __slots__ = ()


class Sum(Counted, Linear):
    __slots__ = ()


class Product(Counted):
    __slots__ = ()

    def _shape(self) -> Shape:
        return self._square("take a repeated product of")


class Stack(Counted, Linear):
    """The body's values one below another, written with dots. It runs from 1 to a size."""

    __slots__ = ()

    def _shape(self) -> Shape:
        upper, (rows, columns) = self.upper, self.args[0].shape
        count: Dim = upper.name if isinstance(upper, Symbol) else upper.data[0]
        return multiply_dims(count, rows), columns


class Largest(Counted):
    """The largest of the body's values."""

    __slots__ = ()


class Smallest(Counted):
    __slots__ = ()


class Series(Binder, Linear, Functional):
    """A sum over a `Range` that ends at infinity."""

    __slots__ = ()


class Integral(Binder, Linear, Functional):
    """Over an `Interval`."""

    __slots__ = ()


class Total(Binder, Linear, Functional):
    r"""`Total(body, variable, sign)`: a `\sum` or `\int` over all its values. The two signs mean one thing."""

    __slots__ = ()

    def __new__(cls, body: Node, variable: Node, sign: str = r"\sum") -> Self:
        return cls._make((body, variable, AllValues()), (sign,))


class Limit(Binder, Linear, Functional):
    """At a `Target`."""

    __slots__ = ()


class Evaluated(Binder, Linear, Functional):
    """The body at a `Target`, or its change over an `Interval`. At an end with no value, its limit stands in."""

    __slots__ = ()
