"""A rule: one value that drives rewriting, the reason beside a step, the docs and a test."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import get_annotations
from typing import Any, NamedTuple, TypeVar, get_args

from derive.algebra.conditions import needing
from derive.errors import DeriveError
from derive.expressions.build import mul
from derive.expressions.node import Node
from derive.expressions.nodes import Call, Comparison, Derivative, Differential, Equation, Mul, Symbol, Transpose
from derive.expressions.queries import depends, has, has_differential
from derive.expressions.relations import Sign
from derive.expressions.walk import subterms
from derive.rules.patterns import ALONG, Bindings, fill, matches, read_pattern, rewrites


class Rewrite(NamedTuple):
    node: Node
    reason: str | None = None  # where the case at hand can be put better than the rule's own reason
    conditions: tuple[Node, ...] = ()  # statements
    bindings: Bindings | None = None  # what a pattern's symbols stood for
    run: range | None = None  # the factors that the pattern matched, if not the whole product


class Bound(NamedTuple):
    """What a part is at most or at least, wherever both have a value and the `needs` hold."""

    sign: Sign
    node: Node
    needs: tuple[Node, ...] = ()
    reason: str | None = None


Facts = Sequence[Node]
Bounding = Callable[[Node, Node, Facts], Iterator[Bound]]  # of a part, with an aim in view; true whatever the aim is


@dataclass(frozen=True)
class Focus:
    """What a strategy is after. With unknowns, rules leave alone the parts that lack them."""

    unknowns: tuple[Node, ...] = ()
    facts: tuple[Node, ...] = ()  # what may be relied on in choosing a result, which the oracle tests anyway
    goal: Node | None = None  # the other side of a claim, which may show which of several results is wanted

    def involves(self, node: Node) -> bool:
        return not self.unknowns or any(
            has_differential(node) if type(unknown) is Differential else depends(node, unknown)
            for unknown in self.unknowns
        )


Function = Callable[[Any, Focus], Node | Rewrite | None]
_F = TypeVar("_F", bound=Function)


@dataclass(frozen=True, eq=False)
class Rule:
    r"""An identity, applied from left to right.

    Its symbols stand for any expression with the shape and properties in `let`. A rule over any number
    of terms has a `function`, and its identity is then an example that the function must reproduce.
    An implication is a move between equations, which the strategies make themselves.
    """

    name: str
    identity: str  # LaTeX. \mathrm{d} is a differential, or a derivative by a scalar
    let: str  # declarations, with semicolons between
    says: str = ""  # the reason, in prose; "{}" stands for the identity, which is also the default
    stage: str = ""  # the strategies ask for rules by stage; one with none is applied only by name
    needs: dict[str, str] = field(default_factory=dict)  # symbol: a property to record as a condition
    constant: str = ""  # symbols that must not depend on the derivative's variable
    function: Function | None = None
    on: tuple[type[Node], ...] = ()  # the nodes that the function may change, if its annotation does not say
    by_hand: Callable[[Node, Node], bool] | None = None  # whether a step that a strategy made may cite this rule
    guard: Callable[[Node, Node], bool] | None = None  # a test of each use, where the pattern cannot say enough
    bounding: Bounding | None = None  # for an inequality that is no mere pattern
    topic: str = ""

    @property
    def reason(self) -> str:
        return (self.says or "{}").replace("{}", f"${self.identity}$")

    @property
    def conditions(self) -> tuple[str, ...]:
        held = [
            (name.strip(), rest.split(",")[1:]) for name, _, rest in (d.partition(":") for d in self.let.split(";"))
        ]
        guards = [f"${name}$ is {kind.strip()}" for name, kinds in held for kind in kinds]
        constants = [f"${name}$ is constant" for name in self.constant.split()]
        return (*guards, *constants, *(f"${name}$ is {kind}" for name, kind in self.needs.items()))

    @cached_property
    def statement(self) -> Node:
        return read_pattern(self.identity, self.let)

    @cached_property
    def heads(self) -> tuple[type[Node], ...]:
        if self.function and not self.on:
            kinds = get_annotations(self.function, eval_str=True)["node"]
            return get_args(kinds) or (kinds,)
        if self.function:
            return self.on
        left = self.statement.args[0]
        return (Derivative, Differential) if type(left) is Derivative and left.variable == ALONG else (type(left),)

    @cached_property
    def _operand_kinds(self) -> frozenset[type[Node]]:
        """What a node's operands must include for the pattern to have a chance."""
        loose = (Symbol, Transpose) if type(self.statement.args[0]) is Mul else (Symbol,)
        return frozenset(type(arg) for arg in self.statement.args[0].args if type(arg) not in loose)

    @cached_property
    def operations(self) -> frozenset[type | str]:
        """What a node must have, anywhere in it, for the pattern to have a chance."""
        if self.function:
            return frozenset()
        parts = (p for p in subterms(self.statement.args[0]) if type(p) not in (Symbol, Transpose, Derivative))
        return frozenset(part.name if type(part) is Call else type(part) for part in parts)

    def reversed(self) -> Rule:
        """The identity from right to left."""
        left, _, right = self.identity.partition(" = ")
        turned = replace(self, identity=f"{right} = {left}", says="", function=None)
        if (
            type(self.statement) is not Equation
            or not turned.statement.args[1].symbols <= turned.statement.args[0].symbols
        ):
            raise DeriveError(
                f"the rule {self.name} cannot be applied backwards", hint="Write the next line with then."
            )
        return turned

    def apply(self, node: Node, focus: Focus) -> Rewrite | None:
        """The rule's result at the top of the node, if it has one."""
        if self.function:
            found = self.function(node, focus)
            found = Rewrite(found) if isinstance(found, Node) else found
            return found if found and found.node != node else None
        left, right = self.statement.args
        if type(self.statement) is not Equation or not self._operand_kinds.issubset(map(type, node.args)):
            return None
        for bound, before, after in rewrites(left, node):
            if self.keeps_constant(bound, node):
                new = mul(*before, fill(right, bound), *after) if before or after else fill(right, bound)
                if new != node and (not self.guard or self.guard(node, new)):
                    run = range(len(before), len(node.args) - len(after)) if before or after else None
                    return Rewrite(new, None, self.unmet(bound), bound, run)
        return None

    def bounds(self, node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
        """What the rule, if it is an inequality, says of the node."""
        if self.bounding:
            yield from self.bounding(node, aim, facts)
        elif type(self.statement) is Comparison:
            for bound in matches(self.statement.lhs, node):
                yield Bound(self.statement.sign, fill(self.statement.rhs, bound), self.unmet(bound))

    def keeps_constant(self, bound: Bindings, derivative: Node) -> bool:
        return not any(depends(_named(bound, name), derivative.args[1]) for name in self.constant.split())

    def unmet(self, bound: Bindings) -> tuple[Node, ...]:
        """The conditions that the rule records, where its symbols stand for these values."""
        return tuple(c for name, kind in self.needs.items() for c in needing(_named(bound, name), kind))


class Topic(list[Rule]):
    """The rules of one module, in the order in which a stage tries them. Both methods take the fields of `Rule`."""

    def add(self, *fields: Any, **named: Any) -> None:
        self.append(Rule(*fields, **named))

    def computed(self, *fields: Any, **named: Any) -> Callable[[_F], _F]:
        """For the rule's function, which is given only such a `node` as its annotation allows."""

        def register(function: _F) -> _F:
            self.add(*fields, **named, function=function)
            return function

        return register

    def bounding(self, *fields: Any) -> Callable[[Bounding], Bounding]:
        def register(function: Bounding) -> Bounding:
            self.add(*fields, stage="bounds", bounding=function)
            return function

        return register


def _named(bound: Bindings, name: str) -> Any:
    return next(value for symbol, value in bound.items() if isinstance(symbol, Symbol) and symbol.name == name)


def touching(*kinds: type[Node]) -> Callable[[Node, Node], bool]:
    """Knows a step by a kind of operation that it works on."""
    return lambda before, after: has(before, *kinds) or has(after, *kinds)
