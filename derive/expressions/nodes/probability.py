"""Moments, probabilities, laws and information."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

from derive.expressions.distributions import EVERY_FAMILY, Family
from derive.expressions.node import Clash, Node, Symbol
from derive.expressions.nodes.algebraic import Call, Div, Member
from derive.expressions.shapes import Dim, Shape
from derive.expressions.traits import (
    Composite,
    Entrywise,
    Functional,
    Linear,
    Moment,
    Named,
    Part,
    Statement,
    Unary,
)


class Listed(Part):
    """Items between commas: on one side of a bar, say."""

    __slots__ = ()


# Of random symbols, under the one law that they have


class Expectation(Linear, Entrywise, Moment):
    __slots__ = ()


class Variance(Unary, Moment):
    """Of a scalar, or the covariance matrix of a column."""

    __slots__ = ()

    def _shape(self) -> Shape:
        rows, columns = self.args[0].shape
        if columns != 1:
            raise Clash("take the variance of", self.args[0])
        return rows, rows


class Covariance(Moment):
    """`Covariance(u, v)`, of scalars or columns."""

    __slots__ = ()

    def _shape(self) -> Shape:
        u, v = self.args
        if u.shape[1] != 1 or v.shape[1] != 1:
            raise Clash("take the covariance of", u, v)
        return u.shape[0], v.shape[0]


class Probability(Moment):
    """`Probability(event)`, where the event is any statement."""

    __slots__ = ()


class Entropy(Moment):
    """`Entropy(*variables)`, in nats."""

    __slots__ = ()


class Information(Moment):
    """`Information(Listed, Listed)`: the mutual information of two groups of variables."""

    __slots__ = ()


class Conditional(Functional):
    """`Conditional(moment, *given)`: a moment given events, or the values of random expressions.

    Its operands are the moment's own and then a `Listed`, so no rule takes it for the plain moment.
    It is random where it is given a value, except that an entropy or an information averages over those too.
    """

    __slots__ = ()

    def __new__(cls, moment: Node, *given: Node) -> Self:
        return cls._make((*moment.args, Listed(*given)), (type(moment),))

    @property
    def moment(self) -> Node:
        return self.data[0](*self.args[:-1])  # type: ignore[no-any-return]

    @property
    def given(self) -> tuple[Node, ...]:
        return self.args[-1].args

    def _shape(self) -> Shape:
        return self.moment.shape


# Laws


class Measure(Named, Part):
    r"""`Measure(name, *parameters)`: one joint law of all the variables. `OWN` is the one that moments are taken under.

    `tex` is its letter as written, and takes no part in equality. In it, PARAMETERS or VARIABLES marks a subscript
    that lists those, and a semicolon at its end says that the parameters follow one.
    """

    __slots__ = ("tex",)
    OWN, PARAMETERS, VARIABLES = "p", "@", "#"
    tex: str

    def __new__(cls, name: str = "p", *parameters: Node, tex: str = "") -> Self:
        self = cls._make(parameters, (name,))
        self.tex = tex or name
        return self

    def rebuild(self, args: Sequence[Node]) -> Node:
        return Measure(self.name, *args, tex=self.tex)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return partial(Measure, tex=self.tex), (self.name, *self.args)


class Takes(Part):
    """`Takes(variable, value)`: in a law, that symbol or member has the value.

    The variable's symbol is no operand, so renaming or replacing the value never changes which law is meant.
    """

    __slots__ = ()

    def __new__(cls, variable: Node, value: Node) -> Self:
        return cls._make((value, *variable.args[1:]), (variable.args[0] if variable.args else variable,))

    @property
    def value(self) -> Node:
        return self.args[0]

    @property
    def variable(self) -> Node:
        return Member(self.data[0], *self.args[1:]) if self.args[1:] else self.data[0]


class Law(Functional):
    """`Law(measure, of, given)`: p(x, y | z), where each item is a `Takes`."""

    __slots__ = ()

    def __new__(cls, measure: Measure, of: Sequence[Node], given: Sequence[Node] = ()) -> Self:
        return cls._make((measure, Listed(*of), Listed(*given)))

    @property
    def measure(self) -> Measure:
        return self.args[0]

    @property
    def of(self) -> tuple[Takes, ...]:
        return self.args[1].args

    @property
    def given(self) -> tuple[Takes, ...]:
        return self.args[2].args

    @property
    def values(self) -> tuple[Node, ...]:
        """What it is a density of."""
        return tuple(item.value for item in self.of)


class Distribution(Named, Part):
    """`Distribution(name, *parameters)`: a member of one of the `FAMILIES`."""

    __slots__ = ()

    def __new__(cls, name: str, *parameters: Node) -> Self:
        return cls._make(parameters, (name,))

    @property
    def family(self) -> Family:
        return EVERY_FAMILY[self.name]


class Density(Node):
    """`Density(x, distribution)`: its density or mass at x, which is 0 outside its support."""

    __slots__ = ()

    @property
    def distribution(self) -> Distribution:
        return self.args[1]

    @property
    def values(self) -> tuple[Node, ...]:
        return self.args[:1]


class Averaging(Unary, Functional):
    """Its last operand is a `Law` or a `Density`, whose `values` are symbols that it binds."""

    __slots__ = ()

    @property
    def law(self) -> Law | Density:
        return self.args[-1]

    def rebuild(self, args: Sequence[Node]) -> Node:
        if not isinstance(args[-1], Law | Density):
            raise Clash("take a mean under", args[-1])
        return super().rebuild(args)

    def _free(self) -> frozenset[Symbol]:
        return super()._free().difference(self.law.values)


class Average(Averaging, Linear):
    """`Average(body, law)`: the mean under that law, as in E_{q(z | x)}[body]."""

    __slots__ = ()


class Divergence(Averaging, Composite):
    """`Divergence(q, p)`: KL(q || p), for two laws or densities of the same values."""

    __slots__ = ()

    def written_out(self) -> Node:
        return Average(Call("log", Div(*self.args)), self.args[0])


# Statements about laws


class Distributed(Statement):
    """`Distributed(x, distribution, *given, independent=False)`: x | given ~ distribution.

    With `independent`, so are the members of x's family, once their parameters are given.
    `members` says how many they are.
    """

    __slots__ = ()

    def __new__(
        cls, x: Node, distribution: Node, *given: Node, independent: bool = False, members: Dim | None = None
    ) -> Self:
        return cls._make((x, distribution, *given), (independent, members))

    @property
    def variable(self) -> Node:
        return self.args[0]

    @property
    def distribution(self) -> Distribution:
        return self.args[1]

    @property
    def given(self) -> tuple[Node, ...]:
        return self.args[2:]

    @property
    def independent(self) -> bool:
        return self.data[0]  # type: ignore[no-any-return]

    @property
    def members(self) -> Dim | None:
        return self.data[1]  # type: ignore[no-any-return]


class Independent(Statement):
    """`Independent(Listed, Listed, Listed)`: the first variables are independent of the second, given the third."""

    __slots__ = ()
