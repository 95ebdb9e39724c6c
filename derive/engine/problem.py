"""What a strategy is asked, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from derive.engine.record import Optimum
from derive.expressions.node import Node
from derive.expressions.nodes import Symbol

Route = Literal["expand", "chain"]


@dataclass(frozen=True)
class Problem:
    expr: Node
    unknowns: tuple[Node, ...] = ()
    premises: tuple[Node, ...] = ()
    constraints: tuple[Node, ...] = ()
    route: Route | None = None
    row_gradients: bool = False
    stacks: tuple[tuple[Node, Symbol], ...] = ()  # a member of a family, and the name of its stack
    small_case: dict[str, int] = field(default_factory=dict)


class Answer(NamedTuple):
    result: Node
    solved: bool = True
    optimum: Optimum | None = None
    conclusion: str | None = None
    premises: tuple[Node, ...] = ()  # definitions that the strategy added
