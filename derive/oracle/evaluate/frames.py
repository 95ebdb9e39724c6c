"""Where a node is evaluated: at a point, within sums, derivatives and expectations."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol
from weakref import proxy

from flint import arb

from derive.expressions import nodes
from derive.expressions.node import Node
from derive.expressions.shapes import SCALAR, Shape
from derive.oracle.evaluate import values
from derive.oracle.evaluate.properties import has_properties
from derive.oracle.evaluate.values import Value, entries, plain, whole
from derive.oracle.failures import Undecidable, UnsuitableSizes

Key = tuple[Node, tuple[int, ...]]  # a symbol, with its indices if it is a family
Evaluators = Mapping[type[Node], Callable[["Frame", Any], Value]]


class Valuation(Protocol):
    """What evaluation asks of a point."""

    is_blind: bool
    spend: Callable[[int], None]
    affected: Callable[[Iterable[Node]], frozenset[Node]]  # the symbols, and all that are defined through them

    @property
    def randoms(self) -> Iterable[Node]: ...
    @property
    def weights(self) -> list[Value]: ...
    def extent(self, shape: Shape) -> tuple[int, int]: ...
    def cost(self, shape: Shape) -> int: ...
    def stretch(self, bits: float) -> None: ...
    def value(self, key: Key, frame: Frame) -> Value: ...
    def applied(self, function: Key, arguments: list[Value], frame: Frame) -> Value: ...
    def direction(self, key: Key) -> Value: ...
    def roaming(self) -> AbstractContextManager[None]: ...
    def with_definitions(self, nodes: Iterable[Node]) -> list[Node]: ...
    def by_laws(self, frame: Frame, node: Node) -> Value: ...
    @property
    def is_roaming(self) -> bool: ...
    @property
    def knows_laws(self) -> bool: ...
    @property
    def sees_outside_supports(self) -> bool: ...


class Frame:
    """A point, or a view of it in which some symbols have other values.

    Every value is remembered in the outermost frame where it is the same, so the lines of a derivation,
    the terms of a sum and the passes of a derivative share whatever they have in common.

    A point owns its root frame, and a frame its children. The links back are weak, so all are freed with the point.
    """

    def __init__(self, point: Valuation, evaluators: Evaluators) -> None:
        self.point, self.evaluators = point, evaluators
        self.parent: Frame | None = None
        self.changed: frozenset[Node] = frozenset()
        self.bindings: dict[Node, Value] = {}  # indices, and the parameters of defined functions
        self.shifts: dict[Key, Value] = {}  # the infinitesimals of the enclosing derivatives
        self.level = 0  # how many those are
        self.outcome = 0  # of the random symbols
        self.held: dict[Key, Value] = {}  # the values of members, and of the random variables that a mean has met
        self.scope: Any = None  # of the innermost mean that is taken by laws
        self.memo: dict[Node, Value] = {}
        self.children: dict[Hashable, Any] = {}

    def child(self, changed: Iterable[Node]) -> Frame:
        frame = Frame(self.point, self.evaluators)
        frame.parent, frame.changed = proxy(self), self.point.affected(changed)
        frame.bindings, frame.shifts, frame.level, frame.outcome = self.bindings, self.shifts, self.level, self.outcome
        frame.held, frame.scope = self.held, self.scope
        self.point.spend(4)
        return frame

    def binding(self, bindings: dict[Node, Value]) -> Frame:
        frame = self.child(bindings)
        frame.bindings = self.bindings | bindings
        if self.shifts:
            frame.shifts = {key: shift for key, shift in self.shifts.items() if key[0] not in bindings}
        return frame

    def holding(self, key: Key, value: Value) -> Frame:
        frame = self.child((key[0],))
        frame.held, frame.parent = {**self.held, key: value}, self
        return frame

    def having(self, variable: Node, value: Value) -> Frame:
        """The frame in which a symbol or a member is bound. No frame owns it, so it keeps its parent."""
        frame = self.holding(self.key(variable), value) if variable.args else self.binding({variable: value})
        frame.parent = self
        return frame

    def at_index(self, index: Node, k: int) -> Frame:
        frame = self.children.get((index, k))
        if frame is None:
            frame = self.children[index, k] = self.binding({index: arb(k)})
        return frame

    def outcomes(self) -> list[Frame]:
        """A frame for each outcome of the random symbols."""
        if self.parent is not None and "is an outcome" in self.children:
            return self.parent.outcomes()
        found: list[Frame] | None = self.children.get("outcomes")
        if found is None:
            found = self.children["outcomes"] = [self.child(self.point.randoms) for _ in self.point.weights]
            for k, inner in enumerate(found):
                inner.outcome, inner.children["is an outcome"] = k, True
        return found

    def value(self, node: Node) -> Value:
        found = self.memo.get(node)
        if found is None:
            if self.parent is not None and self.changed.isdisjoint(node.symbols):
                found = self.parent.value(node)
            else:
                self.point.spend(self.point.cost(node.shape) << self.level)
                found = self.evaluators.get(type(node), _no_value)(self, node)
            self.memo[node] = found
        return found

    def integer(self, node: Node) -> int:
        found = whole(self.value(node))
        if found is None:
            raise UnsuitableSizes
        return found

    def key(self, node: Node) -> Key:
        """What a symbol or a member names here."""
        if type(node) is nodes.Member:
            return node.args[0], tuple([self.integer(index) for index in node.args[1:]])
        return node, ()

    def named(self, node: Node) -> Value:
        key = self.key(node)
        found = self.bindings.get(node)
        if found is None:
            found = self.point.value(key, self)
        return found + self.shifts[key] if self.shifts and key in self.shifts else found

    def terms(self, binder: nodes.Binder) -> Iterator[Frame]:
        """A frame for each value of the index."""
        lower, upper = self.integer(binder.lower), self.integer(binder.upper)
        if upper < lower - 1 and (binder.lower.symbols | binder.upper.symbols).isdisjoint(self.bindings):
            raise UnsuitableSizes  # a sum from 4 to n assumes that n is at least 3
        self.point.spend(max(0, upper - lower))
        index, conditions = binder.index, binder.conditions
        for k in range(lower, upper + 1):
            frame = self.at_index(index, k)
            if not conditions or all(frame.satisfies(condition) for condition in conditions):
                yield frame

    def satisfies(self, statement: Node) -> bool:
        """Whether a comparison or an equation holds, where a difference that may be zero is zero."""
        if type(statement) is nodes.System:
            return all(map(self.satisfies, statement.args))
        if type(statement) is nodes.Either:
            return any(map(self.satisfies, statement.args))
        if type(statement) is nodes.Complement:
            return not self.satisfies(statement.args[0])
        if type(statement) is nodes.Occurs:
            return not values.vanishes(self.value(statement.args[0]))
        if type(statement) is nodes.HasProperty:
            return has_properties(self.value(statement.args[0]), statement.name)
        left, right = (plain(self.value(side)) for side in statement.args)
        if type(statement) is nodes.Equation:
            return values.vanishes(left - right)
        if statement.sign == r"\ne":
            return not values.vanishes(left - right)
        if values.is_matrix(left) != values.is_matrix(right):
            gaps = [a - b for a in entries(left) for b in entries(right)]
        else:
            gaps = entries(left - right)
        return all((gap > 0) - (gap < 0) in statement.sign.gaps for gap in gaps)

    def shaped(self, node: Node, scalars: list[Value]) -> Value:
        return scalars[0] if node.shape == SCALAR else values.matrix(*self.point.extent(node.shape), scalars)


def _no_value(frame: Frame, node: Node) -> Value:
    raise Undecidable(f"${node}$ has no value to compare")
