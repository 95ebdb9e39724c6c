"""One reading of a step with its premises, and the search for a way in which it holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from derive.errors import DeriveError, LimitError
from derive.expressions.node import Node
from derive.expressions.nodes import Distributed, Equation, Moment
from derive.expressions.queries import has, node_count, owner
from derive.latex.scope import Reading, Scope
from derive.latex.syntax import Tree
from derive.notes.context.facts import Fact
from derive.notes.context.relevance import Relevant
from derive.notes.decide import premise_search
from derive.notes.decide.criteria import Criterion, Rearranged
from derive.notes.decide.premise_search import Constraint, UnfoldedStep, UsedPremises
from derive.notes.decide.step_tester import StepTester
from derive.notes.decide.unfolding import UnfoldingRule, atoms, is_name, rules
from derive.oracle.sample.defining_premises import as_moment, symbol_of

_CLASHES = 8  # failures to read facts together, after which the rest are left out
_SHORT = 40  # nodes
_INCONCLUSIVE = 3  # tests with no answer, after which the search ends
_SOLVED = 3  # ways to impose equations in which they are solved, which is slow
_CONSTRAINED = 10  # ways to impose equations that are tried on a step


@dataclass(frozen=True)
class Confirmation:
    """A way in which a step holds."""

    interpretation: Interpretation
    state: UnfoldedStep
    criterion: Criterion

    @property
    def facts(self) -> list[Fact]:
        return self.state.used.facts


class Interpretation:
    def __init__(self, reading: Reading, facts: Sequence[Fact], relevant: Relevant, tester: StepTester) -> None:
        self.reading, self.tester = reading, tester
        self.left, self.right = reading.nodes[0].args
        self.nodes = dict(zip(facts, reading.nodes[1:], strict=True))
        self.rules: list[UnfoldingRule[Fact]] = [
            rule
            for fact in dict.fromkeys([*relevant.definitions, *relevant.equations])
            if fact in self.nodes and fact.role != "stationary"
            for rule in rules(self.nodes[fact].args[0], self.nodes[fact].args[1], fact)
        ]
        imposed = (fact for fact in relevant.equations if fact in self.nodes and atoms(self.nodes[fact]))
        self.constraints = [Constraint(self.nodes[fact], fact) for fact in imposed]
        self.moments = _moments([Constraint(self.nodes[fact], fact) for fact in relevant.moments if fact in self.nodes])
        tester.defined = {name.name for rule in self.rules if is_name(rule.pattern) and (name := owner(rule.pattern))}

    @cached_property
    def start(self) -> UnfoldedStep:
        imposed = tuple(moment.node for moment in self.moments)
        return UnfoldedStep(UsedPremises((), self.moments), (self.left, self.right), imposed, len(imposed))

    def states(self, is_head: bool) -> Iterator[tuple[UnfoldedStep, bool]]:
        """Each way to take the step, the cheap and likely first, and whether to solve its constraints."""
        own = atoms(self.left) | atoms(self.right)
        near = [c for c in self.constraints if c not in self.moments and not own.isdisjoint(atoms(c.node))]
        # With the left side unfolded, a constraint on it could be met in a way that the author never meant.
        others = [rule for rule in self.rules if not is_head or rule.pattern != self.left]
        if is_head and self.constraints:
            first = premise_search.unfoldings(premise_search.under(self.start, self.constraints[:1]), others, 3)
            yield from ((state, False) for state in first if len(state.unmatched) <= 2)
        for state in premise_search.unfoldings(self.start, self.rules):
            if state is self.start or len(state.unmatched) <= 3 or _may_lose_symbols(state):
                yield state, False
        constrained = filter(_is_promising, premise_search.constrained(self.start, others, near))
        tried = []
        for state in islice(constrained, _CONSTRAINED):
            tried.append(state)
            if is_head and len(state.imposed) == state.background + 1:
                yield state, False
        tried = [state for state in tried if not self.reading.choices and _is_cheap_to_solve(state, is_head)]
        for state in sorted(tried, key=lambda state: len(state.unmatched))[:_SOLVED]:
            yield state, True

    def run(self, is_head: bool) -> Confirmation | None:
        for state, solving in self.states(is_head):
            if criterion := self.tester.holds(state, solving):
                return self._pruned(Confirmation(self, state, criterion))
            if len(self.tester.inconclusive) >= _INCONCLUSIVE:
                break
        return None

    def _pruned(self, found: Confirmation) -> Confirmation:
        """The same without any premise that the step can do without."""
        while len(found.facts) > 1 or found.state.background:
            for used in found.state.used.smaller():
                state = UnfoldedStep.of(self.left, self.right, used, self.moments)
                if criterion := self.tester.holds(state, not isinstance(found.criterion, Rearranged)):
                    found = Confirmation(self, state, criterion)
                    break
            else:
                break
        return found


def _is_cheap_to_solve(state: UnfoldedStep, is_head: bool) -> bool:
    """A link leans on a short equation, such as Q^T Q = I, and only a short one between matrices is solved."""
    is_short = sum(map(node_count, state.constraints)) <= _SHORT
    is_flat = all(1 in node.shape for node in state.constraints)
    has_slip = any(fact.slip for fact in state.used.facts)
    return not has_slip and (is_short or (is_head and is_flat))


def _may_lose_symbols(state: UnfoldedStep) -> bool:
    left, right = state.sides
    return (
        not has(left, Moment)
        and not has(right, Moment)
        and (atoms(right) <= atoms(left) or atoms(left) <= atoms(right))
    )


def _is_promising(state: UnfoldedStep) -> bool:
    """Whether the constraints speak of the step's unknowns, and of few others."""
    own, held = (frozenset().union(*map(atoms, nodes)) for nodes in (state.sides, state.imposed[state.background :]))
    return len({atom[0] for atom in state.unmatched}) <= 1 or (
        held <= own and atoms(state.sides[0]) >= atoms(state.sides[1])
    )


def _moments(stated: list[Constraint]) -> tuple[Constraint, ...]:
    """The latest statement of each moment that the oracle can give to a random symbol."""
    found: dict[tuple[Node | None, ...], Constraint] = {}
    for constraint in stated:
        node = constraint.node
        if type(node) is Distributed and (name := symbol_of(node.args[0])):
            keys: list[tuple[Node | None, ...]] = [(name,), (name, name)]
        elif type(node) is Equation and not has(node.args[1], Moment) and (moment := as_moment(*node.args)):
            keys = [tuple(map(symbol_of, moment.operands))]
        else:
            continue
        if not any(key in found for key in keys):
            found |= dict.fromkeys(keys, constraint)
    return tuple(dict.fromkeys(found.values()))


class JointReading:
    """A step and as many of the facts as can be read with it: without a clash, and without changing its kinds."""

    def __init__(self, scope: Scope, tree: Tree, arrays: set[str]) -> None:
        self.scope, self.tree, self.arrays = scope, tree, arrays
        self.facts: list[Fact] = []
        self.reading: Reading | None = None
        self._failures = 0

    def others(self, limit: int) -> Iterator[Reading]:
        return islice(
            self.scope.readings([self.tree, *(fact.tree for fact in self.facts)], limit + 1, passes=limit + 2), 1, None
        )

    def add(self, facts: list[Fact]) -> None:
        if not facts or self._failures > _CLASHES:
            return
        try:
            first = next(self.scope.readings([self.tree, *(fact.tree for fact in (*self.facts, *facts))], 1, passes=2))
        except LimitError:
            raise
        except DeriveError:
            first = None
        if first and not any(first.symbols[name].scalar for name in self.arrays if name in first.symbols):
            self.facts, self.reading = self.facts + facts, first
            return
        self._failures += 1
        if len(facts) > 1:
            self.add(facts[: len(facts) // 2])
            self.add(facts[len(facts) // 2 :])
