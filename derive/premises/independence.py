"""Premises that say variables are independent, all that follows from them, and the rules that use it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations, product

from derive.algebra.chances import Items, chance_of, parted, pinned, sources, under, without
from derive.algebra.terms import Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, subtract, zero
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts
from derive.expressions.walk import subterms, transform
from derive.latex.printing.write import latex
from derive.rules.probability.chances import chances_in, parts_of
from derive.rules.rule import Focus, Rewrite, Rule

_MOST_VARIABLES = 8  # of one premise

Variables = frozenset[Node]
Elementary = tuple[Node, Node, Variables]  # one variable is independent of another, given these


def _variables(items: Iterable[Node]) -> Variables:
    return frozenset[Node]().union(*map(sources, items))


def _stated(premise: Node) -> Iterator[tuple[Variables, ...]]:
    """In a law that is written as a product, each factor is independent of the earlier ones, given its conditions."""
    if type(premise) is n.Independent:
        if all(pinned(item) for group in premise.args for item in group.args):
            yield tuple(_variables(group.args) for group in premise.args)
    elif type(premise) is n.Equation and type(law := premise.lhs) is n.Law and law.measure.name == n.Measure.OWN:
        term = split(premise.rhs)
        factors = [chance for _, chance, k in chances_in(term) if k == 1 and chance.measure == law.measure]
        if len(factors) != len(term.scalars) or sorted(str(i) for c in factors for i in c.of) != sorted(
            map(str, law.of)
        ):
            return
        earlier = law.given
        while ready := next((chance for chance in factors if set(chance.given) <= set(earlier)), None):
            yield _variables(ready.of), _variables(without(earlier, ready.given)), _variables(ready.given)
            factors.remove(ready)
            earlier = (*earlier, *ready.of)


class Independences:
    def __init__(self, premises: Sequence[Node], *lines: Node) -> None:
        """They are said of p, and of the other laws of the lines where p does not occur."""
        names = {part.name for part in subterms(n.Listed(*premises, *lines)) if type(part) is n.Measure}
        self._of_all = bool(lines) and n.Measure.OWN not in names
        self._stated = {premise: found for premise in conjuncts(*premises) if (found := list(_stated(premise)))}

    def __bool__(self) -> bool:
        return bool(self._stated)

    @cached_property
    def _closure(self) -> set[Elementary]:
        """By weak union and contraction: (a, b | K) and (a, c | b K) give (a, c | K) and (a, b | c K)."""
        found: set[Elementary] = set()
        for first, second, given in (each for stated in self._stated.values() for each in stated):
            for a, b in product(first, second) if len(first | second) <= _MOST_VARIABLES else ():
                rest = (first | second) - {a, b}
                for more in (more for count in range(len(rest) + 1) for more in combinations(rest, count)):
                    found |= {(a, b, given.union(more)), (b, a, given.union(more))}
        while True:
            pairs = [(a, b, c, k - {b}) for a, c, k in found for b in k if (a, b, k - {b}) in found]
            new = {each for a, b, c, k in pairs for each in ((a, c, k), (a, b, k | {c}), (c, a, k), (b, a, k | {c}))}
            if new <= found:
                return found
            found |= new

    def _follows(self, first: Variables, second: Variables, given: Variables) -> bool:
        ours, theirs = list(first - given), list(second - given)
        return all(
            (a, b, given.union(ours[:j], theirs[:k])) in self._closure
            for j, a in enumerate(ours)
            for k, b in enumerate(theirs)
        )

    def why(self, first: Sequence[Node], second: Sequence[Node], given: Sequence[Node]) -> str | None:
        """The premises that make these independent, if any. A condition that fixes no variable joins one side."""
        a, b, fixed = _variables(first), _variables(second), frozenset(filter(None, map(pinned, given)))
        loose = _variables(given)
        if a <= fixed or b <= fixed or not (self._follows(a | loose, b, fixed) or self._follows(a, b | loose, fixed)):
            return None
        used = [
            p for p, stated in self._stated.items() if any((x & a and y & b) or (x & b and y & a) for x, y, _ in stated)
        ]
        return " and ".join(f"${latex(premise)}$" for premise in used or self._stated)

    # Rules

    def _rule(self, function: Callable[[Node], Rewrite | None], *on: type[Node]) -> list[Rule]:
        def apply(node: Node, _: Focus) -> Rewrite | None:
            return function(node)

        return [Rule("independence", "", "", function=apply, on=on)] if self else []

    @cached_property
    def of_moments(self) -> list[Rule]:
        """These drop idle conditions, and take the means of products apart."""
        moments = n.Expectation, n.Covariance, n.Information, n.Conditional
        return [*self._rule(self._without_condition, n.Law, n.Conditional), *self._rule(self._unrelated, *moments)]

    @cached_property
    def parting(self) -> list[Rule]:
        """These take joint laws apart too."""
        return [*self.of_moments, *self._rule(self._factorised, n.Law, n.Probability, n.Entropy, n.Conditional)]

    @cached_property
    def joining(self) -> list[Rule]:
        """This adds the conditions that let the product rule join two factors."""
        return self._rule(self._widened, n.Mul, n.Div)

    def _without_condition(self, node: Node) -> Rewrite | None:
        chance, (moment, given) = chance_of(node), parted(node)
        own, given = (chance.of, chance.given) if chance else (moment.args, given)
        for idle, kept in reversed([*parts_of(given)]) if not chance or self._of_all or chance.is_own else ():
            if reason := self.why(own, idle, kept):
                return Rewrite(chance.like(own, kept) if chance else under(moment, kept), reason)
        return None

    def _unrelated(self, node: Node) -> Rewrite | None:
        moment, given = parted(node)
        if isinstance(moment, n.Covariance | n.Information):
            reason = self.why(moment.args[:1], moment.args[1:], given)
            return Rewrite(zero(node.shape), reason) if reason else None
        term = split(moment.args[0])
        if type(moment) is not n.Expectation or term.coefficient != 1:
            return None
        factors = (*(join(Term(1, (p,))) for p in term.scalars), *term.chain)
        for first, rest in parts_of(factors):
            is_in_order = [f for f in (*first, *rest) if not f.scalar] == list(term.chain)
            if is_in_order and len(first + rest) == len(factors) and (reason := self.why(first, rest, given)):
                return Rewrite(mul(*(under(n.Expectation(mul(*part)), given) for part in (first, rest))), reason)
        return None

    def _factorised(self, node: Node) -> Rewrite | None:
        chance = chance_of(node)
        if not chance or not (self._of_all or chance.is_own):
            return None
        like, given = chance.like, chance.given
        for both, shared in reversed([*parts_of(chance.of)]):
            for first, second in parts_of(both):
                if reason := self.why(first, second, (*shared, *given)):
                    apart, overlap = [like((*part, *shared), given) for part in (first, second)], like(shared, given)
                    if chance.is_entropy:
                        return Rewrite(subtract(add(*apart), overlap), reason)
                    return Rewrite(mul(*apart) if overlap == ONE else n.Div(mul(*apart), overlap), reason)
        return None

    def _widened(self, node: Node) -> Rewrite | None:
        pairs = [
            (u, a, v, b)
            for (u, a, j), (v, b, k) in permutations(chances_in(split(node)), 2)
            if a.is_like(b) and (self._of_all or a.is_own) and j * k > 0 and set(a.of).isdisjoint((*b.of, *b.given))
        ]
        if any(set(a.given) == {*b.of, *b.given} for _, a, _, b in pairs):
            return None
        for u, a, v, b in pairs:
            changes, reasons = {}, []
            wanted: Items = (*a.given, *b.of, *b.given)
            for old, chance, more in ((u, a, without(wanted, a.given)), (v, b, without(wanted, (*b.of, *b.given)))):
                if more:
                    changes[old] = chance.like(chance.of, (*chance.given, *more))
                    reasons.append(self.why(chance.of, more, chance.given))
            if all(reasons):
                return Rewrite(transform(node, changes.get), " and ".join(map(str, dict.fromkeys(reasons))))
        return None
