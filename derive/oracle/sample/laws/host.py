"""What the laws ask of the point that they belong to."""

from __future__ import annotations

from random import Random
from typing import Protocol

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.oracle.evaluate.frames import Frame, Key, Valuation
from derive.oracle.evaluate.values import Value
from derive.oracle.sample.draws import Style
from derive.oracle.sample.obeying import Premises
from derive.oracle.sample.requirements import Requirements


class Host(Valuation, Protocol):
    premises: Premises
    requirements: Requirements
    style: Style
    seed: int
    root: Frame
    is_rough: bool

    @property
    def is_roaming(self) -> bool: ...
    @property
    def last_member(self) -> int: ...
    def random(self, *name: object) -> Random: ...
    def drawn(self, key: Key, outcome: int | None = None) -> Value: ...


Name = tuple[str, tuple[int, ...]]  # of a variable, whichever symbol of that name stands for it


def name_of(key: Key) -> Name:
    return key[0].name, key[1]


def node_of(key: Key) -> Node:
    return nodes.Member(key[0], *map(build.number, key[1])) if key[1] else key[0]
