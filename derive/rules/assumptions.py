"""The signs that a rule relies on: those that the facts show, and those that it records as conditions."""

from __future__ import annotations

from collections.abc import Iterable

from derive.algebra.conditions import plainest
from derive.algebra.entailment import signs_given
from derive.algebra.indices import collected, signed_terms
from derive.algebra.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NOUGHT, POSITIVE, Signs, signs
from derive.algebra.terms import join, split
from derive.expressions import nodes as n
from derive.expressions.build import INFINITY, ONE, ZERO, add, is_infinite, is_zero, mul, neg, subtract
from derive.expressions.node import Node
from derive.expressions.queries import is_whole, node_count
from derive.oracle.decide import Oracle
from derive.rules.rule import Rewrite


class Assumptions:
    def __init__(self, facts: Iterable[Node] = ()) -> None:
        self.facts = list(facts)
        self.made: list[Node] = []

    def within(self, *facts: Node) -> Assumptions:
        """With more facts, and the same record of what is assumed."""
        inner = Assumptions((*self.facts, *self.made, *facts))
        inner.made = self.made
        return inner

    def rewrite(self, node: Node, reason: str | None = None) -> Rewrite:
        return Rewrite(node, reason, tuple(dict.fromkeys(self.made)))

    def signs(self, node: Node) -> Signs:
        if len(found := signs(node)) == 1:
            return found
        node = _without_logarithm(node)
        found = signs_given(node, [*self.facts, *self.made])
        return found if len(found) == 1 or node.symbols else _of_number(node)

    def sign(self, node: Node) -> int | None:
        """If it is known."""
        return next(iter(found)) if len(found := self.signs(node)) == 1 else None

    def positive(self, node: Node, sign: str = ">") -> bool:
        """Assumes it, unless it is known to be false."""
        found = self.signs(node)
        if found <= (POSITIVE if sign == ">" else NONNEGATIVE):
            return True
        if found <= (NONPOSITIVE if sign == ">" else NEGATIVE) or not node.symbols:
            return False
        for part in self._letters_of(_without_logarithm(node)) if sign == ">" else [node]:
            self.made += map(_balanced, plainest(n.Comparison(sign, _without_logarithm(part), ZERO)))
        return True

    def _letters_of(self, node: Node) -> list[Node]:
        """Those of a product that is positive if they are, as books say it. Or else the whole."""
        unknown, rest = split(node).part(lambda base: self.sign(base) is None)
        bases = [
            base.arg if type(base) is n.Pow and not is_whole(base.args[1]) else base for base, _ in unknown.scalars
        ]
        are_letters = all(isinstance(base, n.Symbol | n.Member) for base in bases) or (
            len(bases) == 1 and type(bases[0]) is n.Add and abs(unknown.scalars[0][1]) == 1
        )
        is_plain = bases and are_letters and all(k % 2 for _, k in unknown.scalars) and self.sign(join(rest)) == 1
        return [base for base in bases if self.sign(base) != 1] if is_plain else [node]

    def likely_sign(self, node: Node) -> int | None:
        """The known sign, or else the one that it has if its letters are positive, which is assumed."""
        if (known := self.sign(node)) is not None:
            return known
        guess = -1 if split(node).coefficient < 0 else 1
        return next((s for s in (guess, -guess) if self.positive(node if s > 0 else neg(node))), None)

    def nonzero(self, node: Node) -> bool:
        if (found := self.signs(node)) != NOUGHT and 0 in found:
            unknown = [base for base, k in split(node).scalars if k > 0 and 0 in self.signs(base)]
            self.made += [_balanced(n.Comparison(r"\ne", _without_logarithm(base), ZERO)) for base in unknown]
        return found != NOUGHT

    def is_at_most(self, a: Node, b: Node) -> bool:
        """Whether it is known. Either may be infinite."""
        if is_infinite(a) or is_infinite(b):
            return a == neg(INFINITY) or b == INFINITY
        return self.signs(collected(subtract(b, a))) <= NONNEGATIVE

    def at_most(self, a: Node, b: Node) -> bool:
        """Assumes it, unless it is known to be false."""
        if is_infinite(a) or is_infinite(b):
            return self.is_at_most(a, b)
        return self.positive(collected(subtract(b, a)), r"\ge")


def between(x: Node, lower: Node, upper: Node, sign: str = "<") -> list[Node]:
    ends = ((lower, x, lower), (x, upper, upper))
    return [n.Comparison(sign, a, b) for a, b, end in ends if not is_infinite(end)]


def inside(binder: n.Binder) -> list[Node]:
    """What its variable meets, if its limits are in order."""
    if isinstance(binder, n.Integral | n.Series):
        return between(binder.index, binder.lower, binder.upper, "<" if type(binder) is n.Integral else r"\le")
    return []


def _without_logarithm(node: Node) -> Node:
    """With the same sign: r - 1 for log r, a - b for log a - log b, and -u for 1 - exp(u)."""
    term, parts = split(node), sorted(signed_terms(node), key=node_count)
    if len(parts) == 2 and parts[0] == ONE and type(parts[1]) is n.Neg and parts[1].arg.data == ("exp",):
        return neg(parts[1].arg.args[0])
    if len(parts) == 2 and sum(type(part) is n.Neg for part in parts) == 1:
        plus, minus = sorted(parts, key=lambda part: type(part) is n.Neg)
        if plus.data == neg(minus).data == ("log",):
            return subtract(plus.args[0], neg(minus).args[0])
    logs = [p for p in term.scalars if p[0].data == ("log",) and p[1] == 1]
    rest = term._replace(scalars=tuple(p for p in term.scalars if p not in logs))
    return mul(join(rest), *(subtract(log.args[0], ONE) for log, _ in logs)) if logs else node


def _of_number(node: Node) -> Signs:
    for sign, found in ((">", POSITIVE), ("<", NEGATIVE)):
        if Oracle().holds_widely(n.Comparison(sign, node, ZERO)).status == "equal":
            return found
    return NOUGHT if Oracle().confirms(node, ZERO) else ANY


def _balanced(condition: Node) -> Node:
    """With no negative term, and any plain number on the right."""
    if type(condition) is not n.Comparison or not is_zero(condition.rhs):
        return condition
    parts = signed_terms(collected(condition.lhs))
    left = [part for part in parts if part.symbols and type(part) is not n.Neg]
    right = [neg(part) for part in parts if part not in left]
    if left:
        return n.Comparison(condition.sign, add(*left), add(ZERO, *right))
    numbers = (neg(part) for part in right if not part.symbols)
    return n.Comparison(condition.sign.turned, add(*(part for part in right if part.symbols)), add(ZERO, *numbers))
