"""Works out a probability from those that are stated, by the fewest rounds of named rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from derive import limits
from derive.algebra.canonical import signature
from derive.algebra.chances import Items, chance_of
from derive.algebra.rational import shortest_fraction, vanishes
from derive.algebra.terms import rebuilt
from derive.engine.certified_steps import equal
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, subtract
from derive.expressions.node import Node
from derive.expressions.walk import subterms, transform
from derive.kernel.record import Step
from derive.premises.conditionals import stated_values
from derive.premises.independence import Independences
from derive.rules.catalogue import RULES
from derive.rules.probability.chances import opposite, ways
from derive.rules.rule import Focus, Rewrite

_MOST_ROUNDS = 5

Way = tuple[str, Rewrite]


def _chances(node: Node) -> Iterator[Node]:
    if chance := chance_of(node):
        yield from [node] * (chance.kind is n.Probability)
    else:
        yield from (part for arg in node.args for part in _chances(arg))


def _partitions(stated: Sequence[n.Equation]) -> Iterator[Items]:
    """Each event with its opposite, and the values of a variable whose probabilities add up to 1."""
    parts = dict.fromkeys(subterms(n.System(*(equation.lhs for equation in stated))))
    yield from ((part, opposite(part)) for part in parts if isinstance(part, n.Occurs | n.Relation))
    values = defaultdict[Node, dict[Node, Node]](dict)
    for equation in stated:
        if type(event := equation.lhs.args[0]) is n.Equation and type(equation.lhs) is n.Probability:
            values[event.lhs][event] = equation.rhs
    yield from (tuple(each) for each in values.values() if vanishes(subtract(add(*each.values()), ONE)))


class _Plan:
    """The cheapest way to each probability that can be reached from the stated ones."""

    def __init__(self, stated: Sequence[n.Equation], premises: Sequence[Node], wanted: Sequence[Node]) -> None:
        self.values = {signature(equation.lhs): equation.rhs for equation in stated}
        self._partitions = list(_partitions(stated))
        self._rules = [*RULES.select("exclusive-events", "conditional-law", "inclusion-exclusion")]
        self._rules += Independences(premises).parting
        self._costs: dict[Hashable, int] = dict.fromkeys(self.values, 0)
        self.best: dict[Hashable, Way] = {}
        options: dict[Hashable, list[tuple[Way, list[Hashable]]]] = {}
        goals = set(map(signature, wanted))
        for _ in range(_MOST_ROUNDS):
            new = {signature(part): part for part in wanted if signature(part) not in options | self.values}
            if len(options) + len(new) > limits.CHANCES:
                break
            for key, part in new.items():
                options[key] = [(way, [*map(signature, _chances(way[1].node))]) for way in self._ways(part)]
            wanted = [part for key in new for way, _ in options[key] for part in _chances(way[1].node)]
            while self._improve(options):
                pass
            if goals <= self._costs.keys():
                break

    def _ways(self, part: Node) -> Iterator[Way]:
        for rule in self._rules:
            if type(part) in rule.heads and (found := rule.apply(part, Focus())):
                yield rule.name, found
        yield from ways(part, self._partitions)

    def _improve(self, options: dict[Hashable, list[tuple[Way, list[Hashable]]]]) -> bool:
        costs, before = self._costs, dict(self._costs)
        for key, each in options.items():
            for way, needs in each:
                if all(need in costs for need in needs):
                    cost = 1 + (way[0] != "complement") + sum(costs[need] for need in needs)
                    if cost < costs.get(key, cost + 1):
                        costs[key], self.best[key] = cost, way
        return costs != before


def chance_steps(line: Node, premises: Sequence[Node]) -> list[Step]:
    stated = [equation for equation in stated_values(premises) if equation.lhs in _chances(equation.lhs)]
    if not stated or not (wanted := list(_chances(line))):
        return []
    plan, steps = _Plan(stated, premises, wanted), []
    while waiting := {part: plan.best[key] for part in _chances(line) if (key := signature(part)) in plan.best}:
        name, first = min(waiting.values(), key=lambda way: way[0] == "complement")
        alike = {part: way.node for part, (rule, way) in waiting.items() if (rule, way.reason) == (name, first.reason)}
        steps.append(equal(line, line := transform(line, alike.get, rebuilt), name, first.reason))
    if not (values := {part: plan.values[key] for part in _chances(line) if (key := signature(part)) in plan.values}):
        return []
    steps.append(equal(line, line := transform(line, values.get), "substitute", "the stated probabilities"))
    if line.scalar and not line.symbols and (number := shortest_fraction(line)) != line:
        steps.append(equal(line, number, "lowest-terms", "work out the numbers"))
    return steps
