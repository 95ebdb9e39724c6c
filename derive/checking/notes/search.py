"""The search for the fewest premises under which a step holds."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count

from derive.checking.notes.facts import Fact
from derive.checking.notes.unfolding import Atoms, Move, Rule, atoms, is_name, moves
from derive.expressions.node import Node
from derive.expressions.walk import subterms

_STATES = 14  # unfoldings that are tried, best first, before all names are unfolded at once
_STATES_UNDER_CONSTRAINT = 4
_DEPTH = 12
_NODES = 3_000  # in one unfolded step


@dataclass(frozen=True)
class Constraint:
    """A statement that the oracle imposes on its points."""

    node: Node
    source: Fact


@dataclass(frozen=True)
class Support:
    """Premises as they are used: first the moves on the step and its constraints, then those constraints."""

    moves: tuple[Move[Fact], ...] = ()
    constraints: tuple[Constraint, ...] = ()

    @property
    def facts(self) -> list[Fact]:
        used = [*(move.rule.source for move in self.moves), *(constraint.source for constraint in self.constraints)]
        return sorted(dict.fromkeys(used), key=lambda fact: fact.order)

    def unfold(self, node: Node) -> Node:
        for move in self.moves:
            node = move.apply(node)
        return node

    def smaller(self) -> Iterator[Support]:
        for k in reversed(range(len(self.constraints))):
            yield replace(self, constraints=self.constraints[:k] + self.constraints[k + 1 :])
        for k in reversed(range(len(self.moves))):
            yield replace(self, moves=self.moves[:k] + self.moves[k + 1 :])


@dataclass(frozen=True)
class State:
    """A step and its constraints, as far as they have been unfolded."""

    support: Support
    sides: tuple[Node, Node]
    imposed: tuple[Node, ...] = ()
    background: int = 0  # how many of the constraints are imposed whatever else is

    @classmethod
    def of(cls, left: Node, right: Node, support: Support, background: Sequence[Constraint]) -> State:
        imposed = tuple(c.node if c in background else support.unfold(c.node) for c in support.constraints)
        count = sum(constraint in background for constraint in support.constraints)
        return cls(support, (support.unfold(left), support.unfold(right)), imposed, count)

    @property
    def unmatched(self) -> Atoms:
        """The atoms that have no partner: on the other side or, if there are constraints, in those."""
        left, right = map(atoms, self.sides)
        if len(self.imposed) == self.background:
            return left ^ right
        held = frozenset().union(*map(atoms, self.imposed[self.background :]))
        return ((left ^ right) - held) | (held - left - right)

    def after(self, move: Move[Fact]) -> State:
        left, right = self.sides
        support = replace(self.support, moves=(*self.support.moves, move))
        imposed = (*self.imposed[: self.background], *map(move.apply, self.imposed[self.background :]))
        return State(support, (move.apply(left), move.apply(right)), imposed, self.background)


def unfoldings(start: State, rules: Sequence[Rule[Fact]], budget: int = _STATES) -> Iterator[State]:
    """The step unfolded in one way after another: the best matched first, and at last all the way."""
    ticket = count()
    queue = [(0, 0, next(ticket), start)]
    seen = {(start.sides, start.imposed)}
    tried = set()
    while queue and len(tried) < budget:
        state = heapq.heappop(queue)[-1]
        tried.add((state.sides, state.imposed))
        yield state
        for move in _moves(state, rules):
            new = state.after(move)
            if (new.sides, new.imposed) not in seen:
                seen.add((new.sides, new.imposed))
                cost = len(new.unmatched) + 2 * bool(move.rule.source.slip)
                heapq.heappush(queue, (cost + len(new.support.moves), cost, next(ticket), new))
    state = start
    for _ in range(_DEPTH if queue else 0):
        named = [move for move in _moves(state, rules) if is_name(move.rule.pattern) or not state.support.moves]
        if not named or sum(1 for side in state.sides for _ in subterms(side)) > _NODES:
            break
        unmatched = state.unmatched
        state = state.after(next((move for move in named if move.target & unmatched), named[0]))
        if (state.sides, state.imposed) not in tried:
            yield state


def _moves(state: State, rules: Sequence[Rule[Fact]]) -> list[Move[Fact]]:
    """No move is made twice, and no fact is used both ways or more than twice."""
    made = state.support.moves
    found: dict[Move[Fact], None] = {}
    for rule in rules:
        earlier = [move.rule for move in made if move.rule.source is rule.source]
        if len(earlier) < 2 and all(other.value != rule.pattern for other in earlier):
            for node in (*state.sides, *state.imposed[state.background :]):
                found.update(dict.fromkeys(move for move in moves(rule, node) if move not in made))
    return list(found)


def constrained(start: State, rules: Sequence[Rule[Fact]], constraints: Sequence[Constraint]) -> Iterator[State]:
    """The step under each constraint in turn, and then under each pair of the first few."""
    singles = [(constraint,) for constraint in constraints]
    searches = [unfoldings(under(start, few), rules, _STATES_UNDER_CONSTRAINT) for few in singles]
    for search in searches:
        yield next(search)
    for search in searches:
        yield from search
    for pair in combinations(constraints[:3], 2):
        yield from unfoldings(under(start, pair), rules, 2)


def under(state: State, constraints: Sequence[Constraint]) -> State:
    support = replace(state.support, constraints=(*state.support.constraints, *constraints))
    return replace(state, support=support, imposed=(*state.imposed, *(c.node for c in constraints)))
