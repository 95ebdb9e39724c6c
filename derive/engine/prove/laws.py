"""Proofs about unnamed laws, conditional moments and information: by a named step or two, or by a normal form."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.algebra.chances import Items, chance_of, parted
from derive.algebra.gap import gap
from derive.algebra.terms import rebuilt
from derive.engine.calculus.laws import inside_out
from derive.engine.certified_steps import equal
from derive.engine.prove.chains import Chain, end, lines
from derive.engine.prove.meeting_search import Pair, Search
from derive.engine.prove.proof_context import ProofContext
from derive.engine.stated_chances import chance_steps
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import subterms, transform
from derive.premises.conditionals import conditional_rules, implied_events
from derive.premises.equations import as_written
from derive.premises.independence import Independences
from derive.premises.moments import random_definitions
from derive.rules import law_sets
from derive.rules.law_sets import Stage, is_about_laws
from derive.rules.probability.chances import opposite, ways
from derive.rules.probability.conditioning import conditioned
from derive.rules.rule import Rewrite

_MOST_FIRST_STEPS = 24  # that a second named step is tried after


def by_laws(context: ProofContext, left: Node, right: Node) -> Chain | None:
    return LawSearch(context, left, right).run() if is_about_laws(left, right, *context.premises) else None


class LawSearch(Search):
    def __init__(self, context: ProofContext, left: Node, right: Node) -> None:
        super().__init__(context, left, right)
        self._all = n.System(left, right, *context.equations)
        self._independences = Independences(context.premises, left, right)
        self._values = [*conditional_rules(context.premises), *self._stated]
        parts = list(subterms(self._all))
        self._conditions: list[Items] = list(dict.fromkeys(parted(p)[1] for p in parts if type(p) is n.Conditional))
        items = [item for chance in filter(None, map(chance_of, parts)) for item in (*chance.of, *chance.given)]
        self._partitions = [(e, opposite(e)) for e in dict.fromkeys(items) if isinstance(e, n.Occurs | n.Relation)]

    def run(self) -> Chain | None:
        firsts = [list(self._after_a_step(side, ())) for side in (0, 1)]
        if (found := self._frontier.shortest()) is not None and lines(found) <= 2:
            return found
        pairs = [(self._from_stated(0), self._from_stated(1)), *self.normal_forms()]
        if (found := self._frontier.shortest()) is None or lines(found) > 3:
            for side, chains in enumerate(firsts):
                for chain in chains[:_MOST_FIRST_STEPS]:
                    list(self._after_a_step(side, chain))
        if (found := self._frontier.shortest()) is not None:
            return found
        return next((self._by_fractions(pair) for pair in pairs if not gap(*self._ends(pair))), None)

    # Named steps

    def _after_a_step(self, side: int, chain: Chain) -> Iterator[Chain]:
        for step in self._named_steps(self._line(side, chain)):
            longer = self._frontier.extend(side, chain, step)
            yield self._along(side, longer, (("arithmetic", "powers", "collect"), ()))

    def _named_steps(self, line: Node) -> Iterator[Chain]:
        context, apart = self._context, self._independences
        options = [context.follow(line, (), rules) for rules in (apart.parting, apart.joining, self._values) if rules]
        options += [context.put(line, known) for e in context.equations for known in as_written(e, 1)]
        for rule in context.rewriters.catalogue.select(*law_sets.NAMED_STEPS):
            if has(line, *rule.heads):
                options.append(
                    context.follow(line, (rule.name,))[: 1 if rule.name == "information-symmetric" else None]
                )
        yield from filter(None, options)
        weights = {law for part in subterms(line) if isinstance(part, n.Averaging) for law in part.args}
        for part in (part for part in dict.fromkeys(subterms(line)) if part not in weights):
            for rule_name, found in self._ways(part):
                context.budget.spend(0)
                yield (equal(line, transform(line, {part: found.node}.get, rebuilt), rule_name, found.reason),)

    def _ways(self, part: Node) -> Iterator[tuple[str, Rewrite]]:
        yield from ways(part, self._partitions)
        if isinstance(moment := parted(part)[0], n.Expectation | n.Variance | n.Covariance):
            for found in filter(None, (conditioned(part, finer) for finer in self._conditions)):
                yield "tower" if type(moment) is n.Expectation else "total-variance", found

    def _from_stated(self, side: int) -> Chain:
        steps = chance_steps(self._line(side, ()), self._context.premises)
        return self._along(side, self._frontier.extend(side, (), tuple(steps)), (("arithmetic",), ()))

    # Normal forms

    def _along(self, side: int, chain: Chain, *stages: Stage) -> Chain:
        for rule_set, first in stages:
            follow = partial(self._context.follow, rule_set=rule_set, first=first)
            chain = self._frontier.extend(side, chain, inside_out(self._line(side, chain), follow))
        return chain

    def normal_forms(self) -> Iterator[Pair]:
        """Where each route that suits the claim takes its two sides."""
        context, sides = self._context, self._frontier.sides
        starts: list[Pair] = [self._unfolded(((), ()), random_definitions(context.premises))]
        starts += [self._unfolded(starts[0]), self._starts]
        for left, right in {tuple(map(end, sides, pair)): pair for pair in reversed(starts)}.values():
            for route in self._routes():
                yield self._along(0, left, *route), self._along(1, right, *route)

    def _routes(self) -> Iterator[list[Stage]]:
        values, apart = self._values, [*self._values, *self._independences.parting]
        kinds = {type(parted(part)[0]) for part in subterms(self._all)}
        has_moments = not kinds.isdisjoint((n.Expectation, n.Variance, n.Covariance))
        joined: Stage = (*law_sets.JOINED, "sum-rule-over-range"), [*values, *self._independences.joining]
        joints: Stage = (*law_sets.JOINTS, "sum-rule-over-range"), [*apart, implied_events(self._context.premises)]
        if has_moments:
            yield [(law_sets.CONDITIONAL, apart), (law_sets.MEANS, apart), joints]
        if kinds & {n.Law, n.Probability}:
            yield [joined, joints]
            yield [joints]
        if kinds & {n.Entropy, n.Information}:
            yield [(law_sets.ENTROPIES, apart)]
        if kinds & {n.Average, n.Divergence, n.Total, n.Integral, n.Derivative} and kinds & {n.Law, n.Probability}:
            as_laws: list[Stage] = [(law_sets.MEANS, values)] * has_moments
            as_laws.append((("mean-under-law", "probability-as-law"), ()))
            yield [*as_laws, (law_sets.GATHERED, values), joined, joints, (law_sets.AVERAGES, ())]
            yield [*as_laws, (law_sets.AVERAGES, values), (law_sets.JOINT_AVERAGES, apart)]
            totals: list[Stage] = [(law_sets.TOTALS, values), (("product-of-laws", *law_sets.NESTED_TOTALS), joined[1])]
            yield [
                *as_laws,
                *totals,
                (("conditional-law", *law_sets.TOTALS), apart),
                (law_sets.NESTED_TOTALS, ()),
                joints,
            ]
