"""The senses in which two sides may be equal, each as claims that the oracle can test quickly."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from derive.checking.notes.dependence import Derivatives, renamed
from derive.checking.notes.unfolding import is_name, moves, rules
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Add, Mul, Neg, Pow, Symbol
from derive.oracle.failures import Undecidable, Unusable
from derive.oracle.oracle import Oracle, Outcome
from derive.oracle.premises import Premises
from derive.oracle.sampling import Sampler

_MISSES = 5  # points that may fail to meet the premises
_TERMS = 4  # of an equation, by which it may have been multiplied or divided


class _FrugalSampler(Sampler):
    def _is_spent(self) -> bool:
        missed = sum(isinstance(point, Unusable) for point, _ in self._points.values())
        return missed > _MISSES or super()._is_spent()


class LinearOracle(Oracle):
    """Solves its premises only where they are linear, and gives up early. Most that it is asked comes to nothing."""

    @cached_property
    def sampler(self) -> Sampler:
        sampler = _FrugalSampler(Premises(self.statements, self.independent), self.domain)
        sampler.plans = [plan for plan in sampler.plans if all(stage.degree <= 1 for stage in plan)][:3]
        return sampler

    @property
    def is_able(self) -> bool:
        try:
            return any(self.sampler.plans) or not self.sampler.premises.constraints
        except Undecidable:
            return False

    def _loosen(self) -> bool:
        return False


@dataclass
class Sense:
    """Equal at every point that meets the oracle's premises, with `symbols` for those that were written."""

    oracle: Oracle
    symbols: dict[Symbol, Symbol] = field(default_factory=dict)
    derivatives: Derivatives | None = None

    def prepared(self, node: Node) -> Node:
        node = self.derivatives.apply(node) if self.derivatives else node
        return renamed(node, self.symbols) if self.symbols else node

    def claims(self, left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
        """Pairs of which one must be equal."""
        yield self.prepared(left), self.prepared(right)

    def decide(self, left: Node, right: Node, sifting: bool = False) -> Outcome:
        """An identity is tested at full strength, and a consequence at the generic solutions of its premises."""
        outcome = Outcome("unknown")
        for one, other in self.claims(left, right):
            if one == other:
                return Outcome("equal")
            if sifting and not self.oracle.might_equal(one, other):
                continue
            outcome = self.oracle.check(one, other) if self.oracle.statements else self.oracle.compare(one, other)
            if outcome.status == "equal":
                break
        return outcome


@dataclass
class UpToConstant(Sense):
    """Equal but for a factor or a term that stays the same when the `varied` symbols change."""

    operation: type[Node] = Mul
    varied: dict[Symbol, Symbol] = field(default_factory=dict)

    def claims(self, left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
        left, right = self.prepared(left), self.prepared(right)
        elsewhere = renamed(left, self.varied), renamed(right, self.varied)
        if self.operation is Add:
            yield Add(left, Neg(elsewhere[0])), Add(right, Neg(elsewhere[1]))
        else:
            yield Mul(left, elsewhere[1]), Mul(right, elsewhere[0])


@dataclass
class Rearranged(Sense):
    """The equation `before` with its terms moved and scaled, or a solution of it. Nothing has to be solved."""

    before: Node = build.ZERO
    thorough: bool = True

    def claims(self, left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
        left, right = self.prepared(left), self.prepared(right)
        old, new = _terms(*self.before.args), _terms(left, right)
        if not old or not new:
            return
        was, now = Add(*old), Add(*new)
        if was.shape == now.shape:
            yield was, now
            yield was, Neg(now)
        if not self.thorough:
            return
        if was.scalar and now.scalar:
            # Each term is the same multiple of one before. A lone term would make that true of any equation.
            for one in old[:_TERMS] if len(old) > 1 else (build.ONE,):
                for other in new[:_TERMS] if len(new) > 1 else (build.ONE,):
                    yield Mul(was, other), Mul(now, one)
        if is_name(left.args[0] if type(left) is Pow else left):
            solved = self.before
            for rule in rules(left, right, None):
                for move in moves(rule, solved):
                    solved = move.apply(solved)
            if solved is not self.before:
                yield solved.args[0], solved.args[1]

    def decide(self, left: Node, right: Node, sifting: bool = False) -> Outcome:
        outcome = super().decide(left, right, True)
        return outcome if outcome.status == "equal" else Outcome("different" if self.thorough else "unknown")


def _terms(left: Node, right: Node) -> list[Node]:
    return [term for term in (*build.terms(left), *map(build.neg, build.terms(right))) if not build.is_zero(term)]
