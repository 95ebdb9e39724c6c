"""A statistical model: the densities that its statements give, and what is known beside them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from derive.algebra.signs import properties
from derive.expressions import nodes as n
from derive.expressions.build import INFINITY, ONE, ZERO, add, is_infinite, mul, neg, number, size, value_of
from derive.expressions.node import Node
from derive.expressions.walk import fresh_index, substitute


class Source(NamedTuple):
    """One statement of a model."""

    variable: Node  # a symbol, or a member of a family
    density: Node  # of that one variable, inside its support: a `Density`, or else a formula
    support: tuple[Node, ...] = ()  # comparisons that the variable meets
    members: tuple[tuple[Node, Node], ...] = ()  # each index of a sample, with its `Range`
    counts: Node | None = None  # for categories, the name of their `tally`

    @property
    def distribution(self) -> n.Distribution | None:
        return self.density.distribution if type(self.density) is n.Density else None

    @property
    def kind(self) -> frozenset[str]:
        """The properties of its variable."""
        return properties(self.variable)

    @property
    def whole(self) -> Node:
        """The density of all its data."""
        return self.over(n.Product, self.density)

    @property
    def tally(self) -> Node:
        """How many of the data are in each category."""
        k, chances = fresh_index(self.whole), self.density.args[1].args[0]
        count = self.over(n.Sum, n.Indicator(n.Equation(self.variable, k)))
        return n.Stack(count, k, n.Range(ONE, size(chances.shape[0])))

    def mean(self, body: Node, x: Node) -> Node:
        """The mean of a function of x, which stands for one variable. For a formula, it is a sum or an integral."""
        density = substitute(self.density, {self.variable: x})
        if self.distribution:
            return n.Average(body, density)
        ends = [ZERO if self.kind & {"positive", "nonnegative", "probability"} else neg(INFINITY), INFINITY]
        ends[1] = ONE if "probability" in self.kind else ends[1]
        is_whole = not self.kind.isdisjoint(("integer", "binary"))
        if is_whole:
            ends = [ONE if "positive" in self.kind else ZERO, ONE if "binary" in self.kind else INFINITY]
        for bound in self.support:
            assert type(bound) is n.Comparison
            small, large = bound.args if -1 in bound.sign.gaps else bound.args[::-1]
            ends = [small if large == self.variable else ends[0], large if small == self.variable else ends[1]]
        if is_whole:
            return (n.Series if is_infinite(ends[1]) else n.Sum)(mul(body, density), x, n.Range(*ends))
        return n.Integral(mul(body, density), x, n.Interval(*ends))

    def over(self, kind: type[n.Counted], body: Node) -> Node:
        """The sum, the product or the extreme of the body over the whole sample."""
        for index, domain in reversed(self.members):
            body = kind(body, index, domain)
        return body

    def total(self, share: Node) -> Node:
        """The sum over the sample, as a multiple where the terms are alike."""
        for index, domain in reversed(self.members):
            count = add(domain.args[1], number(1 - (value_of(domain.args[0]) or 0)))
            share = n.Sum(share, index, domain) if index in share.symbols else mul(count, share)
        return share

    def mapped(self, change: Callable[[Node], Node]) -> Source:
        members = tuple((index, change(domain)) for index, domain in self.members)
        support, counts = tuple(map(change, self.support)), self.counts and change(self.counts)
        return Source(change(self.variable), change(self.density), support, members, counts)


class Model(NamedTuple):
    data: tuple[Source, ...]  # those that depend on the unknowns
    prior: Source | None
    facts: tuple[Node, ...]  # the premises of the work: definitions, supports and the domains of parameters
    assumed: tuple[Node, ...]  # the independence, and the signs of scales, that the givens leave unsaid
    retyped: Mapping[Node, Node]  # symbols as the work takes them: observed data are fixed numbers
    granted: tuple[Node, ...] = ()  # what the densities need in order to have values, and so goes without saying
    held: tuple[Node, ...] = ()  # random variables that the densities depend on, and that are taken to be known
    constraints: tuple[Node, ...] = ()  # equations between the unknowns

    @property
    def sources(self) -> tuple[Source, ...]:
        return (*self.data, self.prior) if self.prior else self.data

    @property
    def joint(self) -> Node:
        """The likelihood, times the prior if there is one."""
        return mul(*(source.whole for source in self.sources))

    def mapped(self, change: Callable[[Node], Node]) -> Model:
        data = tuple(source.mapped(change) for source in self.data)
        facts, granted, held = (tuple(map(change, nodes)) for nodes in (self.facts, self.granted, self.held))
        return self._replace(
            data=data, prior=self.prior and self.prior.mapped(change), facts=facts, granted=granted, held=held
        )
