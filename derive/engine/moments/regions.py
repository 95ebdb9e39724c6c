"""The values of one variable at which an event happens."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from derive.algebra.entailment import follows, signs_given, truth
from derive.algebra.signs import NEGATIVE, NONNEGATIVE
from derive.algebra.terms import join, split
from derive.engine.moments.forms import reduced, slope_and_rest, tidied
from derive.expressions import nodes as n
from derive.expressions.build import (
    INFINITY,
    ONE,
    ZERO,
    add,
    having,
    is_infinite,
    neg,
    number,
    power,
    subtract,
    terms,
    value_of,
)
from derive.expressions.node import Node
from derive.expressions.queries import is_whole
from derive.latex.distributions import support
from derive.premises.model import Model, variables_in
from derive.rules.parts import is_call


class Stretch(NamedTuple):
    """From one value to another. For a discrete variable, both are among them."""

    low: Node = neg(INFINITY)
    high: Node = INFINITY


class UnsolvedError(Exception):
    """The event is not one whose stretches can be found."""


class Regions:
    """Where the facts do not say how two ends lie, it takes the event's own to count, and notes that in `needs`."""

    def __init__(self, x: Node, law: n.Distribution, model: Model) -> None:
        self.x, self.is_discrete, self.whole = x, law.family.is_discrete, Stretch(*support(law))
        self.needs: list[Node] = []
        self._premises = model.premises

    def of(self, event: Node, holds: bool = True) -> list[Stretch]:
        """Stretches of the support that do not overlap."""
        return self._common(self._solved(event, holds), [self.whole])

    def _solved(self, event: Node, holds: bool) -> list[Stretch]:
        if type(event) is n.Complement:
            return self._solved(event.args[0], not holds)
        if isinstance(event, n.System | n.Either):
            first, *others = event.args
            found = self._solved(first, holds)
            if not others:
                return found
            rest = self._solved(event.rebuild(others), holds)
            is_joint = (type(event) is n.System) == holds
            return self._common(found, rest) if is_joint else found + self._common(rest, self._solved(first, not holds))
        if not isinstance(event, n.Equation | n.Comparison) or not event.lhs.scalar:
            raise UnsolvedError
        gaps = event.sign.gaps if holds else frozenset({-1, 0, 1}) - event.sign.gaps
        if not variables_in(event.rhs):
            return self._where(event.lhs, gaps, event.rhs)
        if not variables_in(event.lhs):
            return self._where(event.rhs, frozenset(-gap for gap in gaps), event.lhs)
        return self._where(subtract(event.lhs, event.rhs), gaps, ZERO)

    def _where(self, side: Node, gaps: frozenset[int], bound: Node) -> list[Stretch]:
        """Where the side less the bound has one of these signs. Each call undoes the outermost operation."""
        turned = frozenset(-gap for gap in gaps)
        if side == self.x:
            return self._beside(gaps, reduced(bound))
        inside, outside = split(side).part(variables_in)
        varying, fixed = ([t for t in terms(side) if bool(variables_in(t)) == is_so] for is_so in (True, False))
        if line := slope_and_rest(side, self.x):
            core, scale, bound = self.x, tidied(line[0]), subtract(bound, line[1])
        elif fixed and varying:
            return self._where(add(*varying), gaps, tidied(subtract(bound, add(*fixed))))
        elif (scale := join(outside)) != ONE:
            core = join(inside)
        else:
            return self._undone(side, gaps, bound)
        is_falling = signs_given(scale, self._premises) == NEGATIVE
        self._need(n.Comparison("<" if is_falling else ">", scale, ZERO))
        return self._where(core, turned if is_falling else gaps, tidied(n.Div(bound, scale)))

    def _undone(self, side: Node, gaps: frozenset[int], bound: Node) -> list[Stretch]:
        if is_call("log", side):
            return self._where(side.args[0], gaps, n.Call("exp", bound))
        powers = split(side).scalars
        if len(powers) != 1:
            raise UnsolvedError
        base, k = powers[0]
        if k > 0 and k.numerator % 2 and k.denominator == 1 and k != 1:
            self._need(n.Comparison(r"\ge", bound, ZERO))
            return self._where(base, gaps, power(bound, 1 / Fraction(k)))
        self._need(n.Comparison(">", bound, ZERO))
        if is_call("exp", side):
            return self._where(side.args[0], gaps, n.Call("log", bound))
        if k != 1:
            level = tidied(join(split(power(bound, abs(1 / Fraction(k))))))
            if signs_given(base, self._premises) <= NONNEGATIVE:
                return (
                    self._where(base, gaps, level)
                    if k > 0
                    else self._where(base, frozenset(-g for g in gaps), n.Div(ONE, level))
                )
            if k < 0 or k.numerator % 2:
                raise UnsolvedError
        elif is_call("abs", side):
            base, level = side.args[0], bound
        else:
            raise UnsolvedError
        above, below = self._where(base, gaps, level), self._where(base, frozenset(-gap for gap in gaps), neg(level))
        return self._common(above, below) if -1 in gaps else below + above

    def _beside(self, gaps: frozenset[int], bound: Node) -> list[Stretch]:
        before = first = last = after = bound
        if self.is_discrete and (value := value_of(bound)) is not None:
            before, first, last, after = map(number, (ceil(value) - 1, ceil(value), floor(value), floor(value) + 1))
        elif self.is_discrete:
            unsure = [term for term in terms(bound) if not is_whole(term)]
            self.needs += [having(add(*unsure), "integer")] if unsure and not is_whole(bound) else []
            before, after = tidied(subtract(bound, ONE)), tidied(add(bound, ONE))
        if gaps == {0}:
            return [Stretch(first, last)] if self.is_discrete and first == last else []
        lower = [Stretch(high=last if 0 in gaps else before)] if -1 in gaps else []
        return lower + ([Stretch(low=first if 0 in gaps else after)] if 1 in gaps else [])

    def _common(self, ours: list[Stretch], theirs: list[Stretch]) -> list[Stretch]:
        found = []
        for a, b in ((a, b) for a in ours for b in theirs):
            if not self._is_past(a.low, b.high) and not self._is_past(b.low, a.high):
                low, high = self._tighter(r"\ge", a.low, b.low), self._tighter(r"\le", a.high, b.high)
                if not is_infinite(low) and not is_infinite(high) and low != high:
                    self._need(_ordered(r"\le", low, high))
                found.append(Stretch(low, high))
        return found

    def _is_past(self, low: Node, high: Node) -> bool:
        if is_infinite(low) or is_infinite(high):
            return False
        return follows(_ordered(">" if self.is_discrete else r"\ge", low, high), [*self._premises, *self.needs])

    def _tighter(self, sign: str, ours: Node, theirs: Node) -> Node:
        if is_infinite(ours) or is_infinite(theirs) or ours == theirs:
            return theirs if is_infinite(ours) else ours
        if follows(_ordered(sign, theirs, ours), [*self._premises, *self.needs]):
            return theirs
        self._need(_ordered(sign, ours, theirs))
        return ours

    def _need(self, condition: Node) -> None:
        known = truth(condition, [*self._premises, *self.needs])
        if known is False:
            raise UnsolvedError
        self.needs += [] if known else [condition]


def _ordered(sign: str, left: Node, right: Node) -> Node:
    """The comparison, less the terms that both sides have."""
    shared = set(terms(left)) & set(terms(right))
    return n.Comparison(sign, *(add(*(t for t in terms(side) if t not in shared)) for side in (left, right)))
