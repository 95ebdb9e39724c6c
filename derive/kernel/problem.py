"""What a strategy is asked, and what it answers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from functools import cached_property
from typing import Literal, NamedTuple

import sympy

from derive.expressions import nodes as n
from derive.expressions.as_stock import Tuple
from derive.expressions.build import either, zero
from derive.expressions.node import Node
from derive.expressions.nodes import Symbol
from derive.expressions.queries import conjuncts, is_statement
from derive.kernel.model import Model
from derive.kernel.stand_ins import StandIns
from derive.rules.catalogue import RULES, Catalogue

Route = Literal["expand", "chain"]
Optimum = Literal["global", "local", "stationary"]
Solution = dict[Node, Node]  # a value for each unknown
SENSES = {"minimize": 1, "maximize": -1, "mle": -1}  # the sign of the curvature at each verb's optimum


class Ambition(IntEnum):
    """How much a strategy sets out to show. Where the kernel refuses that, it is asked for less."""

    EQUATION = auto()
    SOLUTION = auto()
    OPTIMUM = auto()


@dataclass(frozen=True)
class Problem:
    verb: str
    expr: Node
    unknowns: tuple[Node, ...] = ()
    premises: tuple[Node, ...] = ()
    constraints: tuple[Node, ...] = ()
    provisos: tuple[Node, ...] = ()  # taken as premises, and shown as conditions
    model: Model | None = None  # as the premises state it. The work then rests on its facts, and not on them
    route: Route | None = None
    row_gradients: bool = False
    stacks: tuple[tuple[Node, Symbol], ...] = ()  # a member of a family, and the name of its stack
    small_case: dict[str, int] = field(default_factory=dict)
    ambition: Ambition = Ambition.OPTIMUM
    rules: Catalogue = field(default_factory=lambda: RULES)

    @property
    def equations(self) -> list[Node]:
        """Those that are to be solved. An expression alone is set to zero."""
        return conjuncts(self.expr) if is_statement(self.expr) else [n.Equation(self.expr, zero(self.expr.shape))]

    @cached_property
    def stand_ins(self) -> StandIns:
        if self.verb == "prove":
            return StandIns(())
        retyped = self.model.retyped if self.model else {}
        return StandIns(self.unknowns, self._facts, (self.expr, *self.constraints), retyped)

    @property
    def _facts(self) -> tuple[Node, ...]:
        return self.model.facts if self.model else self.premises

    @cached_property
    def in_stand_ins(self) -> Problem:
        """The problem that strategies work on, and that the kernel checks their work against."""
        into = self.stand_ins.forward
        return replace(
            self,
            expr=into(self.expr),
            unknowns=tuple(map(into, self.unknowns)),
            premises=(*map(into, (*self._facts, *self.provisos)), *self.stand_ins.premises),
            model=self.model and self.model.mapped(into),
            constraints=tuple(map(into, self.constraints)),
            stacks=tuple((into(member), name) for member, name in self.stacks),
        )


class Answer(NamedTuple):
    result: Node
    solved: bool = True
    optimum: Optimum | None = None
    conclusion: str | None = None  # prose
    claims: tuple[Node, ...] = ()  # the other statements that this prose makes
    solutions: tuple[Solution, ...] = ()  # with the values of any multipliers
    within: tuple[Node, ...] = ()  # what the unknowns must meet, for a solution to count or for a point to be a rival
    waived: frozenset[Node] = frozenset()  # conditions of the search, which the solutions themselves do not all need
    premises: tuple[Node, ...] = ()  # definitions that the strategy added
    shorthand: tuple[Node, ...] = ()  # lines whose right side stands for their left in the conditions


def as_result(solutions: Sequence[Solution], unknowns: Sequence[Node]) -> Node:
    """A value; or a Tuple, with one for each unknown; or a Tuple of those, for several solutions."""

    def one_or_all(items: list[Node]) -> Node:
        return items[0] if len(items) == 1 else Tuple(*items)

    return one_or_all([one_or_all([solution[x] for x in unknowns]) for solution in solutions])


def as_statement(solutions: Sequence[Solution], unknowns: Sequence[Node]) -> Node:
    points = [[n.Equation(x, solution[x]) for x in unknowns] for solution in solutions]
    return either([point[0] if len(point) == 1 else n.System(*point) for point in points])


def each_part(result: Node, change: Callable[[Node], Node]) -> Node:
    """A result with each expression in it changed."""
    is_several = isinstance(result, sympy.Tuple)
    return Tuple(*(each_part(part, change) for part in result.args)) if is_several else change(result)
