"""The search for a chain of bounds: ever deeper, and only through claims that the oracle cannot refute."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from derive import limits
from derive.algebra.canonical import multiple, same
from derive.algebra.indices import collected
from derive.algebra.length import length
from derive.algebra.linear_facts import holds, is_scalar_relation
from derive.algebra.monotony import places
from derive.algebra.pieces import settled
from derive.algebra.scopes import lacking
from derive.algebra.signs import NONNEGATIVE, definiteness
from derive.algebra.terms import scaled
from derive.engine.calculus.differentiate import has_derivative
from derive.engine.certified_steps import bounded
from derive.engine.prove.bounds.arguments import Argument, Lemma
from derive.engine.prove.bounds.differences import plain_forms
from derive.engine.prove.chains import Chain, end
from derive.engine.prove.derivatives_first import differentiated
from derive.engine.prove.frontier import bridge
from derive.engine.prove.proof_context import ProofContext, SpentError
from derive.engine.prove.tactics import prove_equal
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import ZERO, is_zero, subtract
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, has
from derive.expressions.relations import Sign
from derive.expressions.walk import Path, at, subterms
from derive.kernel.bounds import instances
from derive.kernel.record import Step
from derive.latex.printing.write import latex
from derive.oracle.decide import Oracle
from derive.premises.equations import as_written
from derive.premises.moments import stated_rules
from derive.premises.substitution import Substitution
from derive.rules.bounds.order import ORDERS, as_order, excess, is_evident, ordered
from derive.rules.parts import whole_exponent
from derive.rules.rule import Rule
from derive.rules.rule_sets import JOINING, OUTWARD, PROOF_TIDY

_DEEPEST = 4
_TO_THE_AIM = ("each-value", "constant", "by-cases", "term-by-term", "by-squares", "by-logarithms", "by-exponentials")
_APART = frozenset({*_TO_THE_AIM, "known-order", "by-difference", "settle-case", "by-slope"})


class Goal(NamedTuple):
    left: Node
    sign: Sign
    right: Node

    @property
    def turned(self) -> Goal:
        return Goal(self.right, self.sign.turned, self.left)

    @property
    def statement(self) -> Node:
        return ordered(self.sign, self.left, self.right)


class BoundSearch:
    """Under one set of facts, for one claim, which grants that its own parts have values."""

    def __init__(self, context: ProofContext, claim: Node, facts: Sequence[Node], oracle: Oracle) -> None:
        self._context, self._claim, self._facts, self._oracle = context, claim, tuple(facts), oracle
        self._rules = context.rewriters.catalogue
        self._named = [rule for rule in self._rules.select("bounds") if rule.name not in _APART]
        self._failed: dict[Goal, float] = {}  # how deep each was searched
        self._found: dict[Goal, Argument] = {}
        self._closed: dict[Goal, Argument | None] = {}
        self._supposing: dict[tuple[Node, ...], BoundSearch] = {}

    def lemmas(self, statement: Node) -> tuple[Lemma, ...] | None:
        """The shallowest that show the statement. The last of them is about the statement itself."""
        return next(filter(None, (self._shown(statement, depth) for depth in range(_DEEPEST + 1))), None)

    def _shown(self, statement: Node, depth: int) -> tuple[Lemma, ...] | None:
        if type(statement) is n.Implies:
            supposed = tuple(conjuncts(statement.args[0]))
            if supposed not in self._supposing:
                context, oracle = self._context.assuming(*supposed), self._oracle.given(*supposed)
                self._supposing[supposed] = BoundSearch(context, self._claim, (*self._facts, *supposed), oracle)
            found = self._supposing[supposed]._shown(statement.args[1], depth)
            return found and tuple(lemma._replace(supposing=(*supposed, *lemma.supposing)) for lemma in found)
        if type(statement) is n.System:
            parts = [self._shown(part, depth) for part in statement.args]
            return None if None in parts else tuple(lemma for part in parts for lemma in part or ())
        if type(statement) is n.Either:
            return next(filter(None, (self._shown(part, depth) for part in statement.args)), None)
        if (order := as_order(statement)) is None or (argument := self._prove(Goal(*order), depth)) is None:
            return None
        return (Lemma(order[0], argument),)

    def _prove(self, goal: Goal, depth: int) -> Argument | None:
        if goal in self._found or self._failed.get(goal, -1) >= depth:
            return self._found.get(goal)
        self._context.budget.spend(limits.BOUND_WORK + length(goal.left) + length(goal.right))
        if goal not in self._failed and self._is_refuted(goal):
            depth = _DEEPEST
        else:
            self._failed[goal] = depth
            if found := next((argument for argument in self._arguments(goal, depth) if argument is not None), None):
                self._found[goal] = found
                return found
        self._failed[goal] = depth
        return None

    def _is_refuted(self, goal: Goal) -> bool:
        spent = self._oracle.meter.spent
        found = not has_derivative(goal.left) and self._oracle.soon_refutes(goal.statement)
        is_costly = has(goal.statement, n.Integral, n.Series, n.Limit)
        self._context.budget.spend(max(0, self._oracle.meter.spent - spent) // (2 if is_costly else 8))
        return found

    def _arguments(self, goal: Goal, depth: int) -> Iterator[Argument | None]:
        if same(goal.left, goal.right):
            yield Argument(bridge(self._context, goal.left, goal.right)) if 0 in goal.sign.gaps else None
            return
        for side, turn in ((goal, False), (goal.turned, True)):
            if chain := self._prepared(side.left):
                rest = self._prove(side._replace(left=end(side.left, chain)), depth)
                yield rest and _turned(Argument(chain).then(rest), turn)
                if has_derivative(side.left) or chain[0].rule == "settle-case":
                    return
        if goal not in self._closed:
            self._closed[goal] = next(filter(None, self._at_once(goal)), None)
        yield self._closed[goal]
        if depth and goal.left.scalar:
            yield from self._by_rules(goal, depth - 1)

    def _prepared(self, line: Node) -> Chain:
        if has_derivative(line):
            return differentiated(self._context, line)
        if (new := settled(line, self._facts)) != line:
            reason = "in this case" if self._facts else "the signs settle the case"
            return (bounded(line, Sign.EQUAL, (), new, "settle-case", line, reason),)
        return self._context.unfold(line)

    # With no lemma but the sign of the difference

    def _at_once(self, goal: Goal) -> Iterator[Argument | None]:
        left, sign, right = goal
        if 0 in sign.gaps and sign is not Sign.UNEQUAL and self._context.plausible(left, right):
            with suppress(SpentError), self._context.sharing(limits.PROOF_WORK // 6):
                if (chain := prove_equal(self._context, left, right, 1)) is not None and self._is_allowed(chain):
                    yield Argument(chain)
        is_known = holds(goal.statement, self._facts)
        if is_known and self._is_plain(goal):
            yield self._known(goal)
        if sign in ORDERS and left.scalar:
            yield from self._by_rules(goal, -1)
            yield from self._by_difference(goal)
        elif sign in ORDERS:
            for rule_set in (PROOF_TIDY, OUTWARD, JOINING):
                chain = self._context.follow(left, ("minus-bracket", *rule_set))
                if holds((rest := goal._replace(left=end(left, chain))).statement, self._facts) and self._is_allowed(
                    chain
                ):
                    yield self._known(rest).between(chain, ())
        if is_known:
            yield self._known(goal)

    def _is_plain(self, goal: Goal) -> bool:
        """Whether a reader sees it without any algebra: it is given, or a sign, or only terms are left out."""
        if any(same(fact, each.statement) for fact in conjuncts(*self._facts) for each in (goal, goal.turned)):
            return True
        small, large = (goal.right, goal.left) if 1 in goal.sign.gaps else (goal.left, goal.right)
        rest = collected(subtract(large, small)) if large.scalar else large
        return definiteness(rest) <= NONNEGATIVE or not has(rest, n.Add) or not rest.symbols

    def _known(self, goal: Goal) -> Argument:
        used = list(conjuncts(*self._facts))
        for fact in reversed(used[:]):
            others = [other for other in used if other is not fact]
            used = others if holds(goal.statement, others) else used
        reason = "since " + " and ".join(f"${latex(fact)}$" for fact in used) if used else _why_signed(goal)
        return Argument((bounded(goal.left, goal.sign, (), goal.right, "known-order", goal.right, reason),))

    def _by_difference(self, goal: Goal) -> Iterator[Argument | None]:
        claim = excess(goal.sign, goal.left, goal.right)
        difference = claim.args[0]
        with suppress(LimitError, ZeroDivisionError):
            for chain in plain_forms(self._context, difference, self._facts):
                rest = Goal(end(difference, chain), claim.sign, ZERO)
                last = self._known(rest) if holds(rest.statement, self._facts) else None
                if last is None and chain and has(rest.left, n.Divergence, n.Information, n.Entropy, n.Conditional):
                    last = self._term_by_term(rest)
                if last and self._is_allowed(chain):
                    yield self._from_difference(goal, Argument(chain).then(last))

    def _term_by_term(self, goal: Goal) -> Argument | None:
        """Each term goes to zero, by a rule of its own."""
        if is_zero(goal.left):
            return Argument() if 0 in goal.sign.gaps else None
        for rule, (path, _) in product(self._named, places(goal.left)):
            for step, needs in self._steps(rule, goal, path):
                if not needs and is_zero(step.certificates[0].bindings["part"]):
                    rest = self._term_by_term(goal._replace(left=step.expr))
                    return rest and Argument((step,)).then(rest)
        return None

    def _from_difference(self, goal: Goal, argument: Argument) -> Argument:
        start = excess(goal.sign, goal.left, goal.right).args[0]
        if is_zero(goal.right if 1 in goal.sign.gaps else goal.left) and start in (goal.left, goal.right):
            return argument if 1 in goal.sign.gaps else argument.backwards
        step = bounded(goal.left, goal.sign, (), goal.right, "by-difference", goal.right)
        return Argument((step,), (Lemma(start, argument),))

    def _is_allowed(self, chain: Chain) -> bool:
        needs = ((step.expr, [condition.statement for condition in step.conditions]) for step in chain)
        return not any(lacking(line, conditions, self._claim, self._facts) for line, conditions in needs)

    # With further goals

    def _by_rules(self, goal: Goal, depth: int) -> Iterator[Argument | None]:
        """At depth -1, only by one rule that is the whole of it."""
        sides = ((goal, False), (goal.turned, True))
        if goal.sign in ORDERS:
            for (side, turn), rule in product(sides, self._named):
                for path, _ in places(side.left):
                    for step, needs in self._steps(rule, side, path):
                        yield _turned(self._continued(side, step, needs, depth), turn)
        if depth < 0:
            return
        for (side, turn), name in (*product(sides, _TO_THE_AIM[:1]), *product(sides[:1], _TO_THE_AIM[1:])):
            for step, needs in self._steps(self._rules[name], goal if not turn else side, ()):
                if step.sign is side.sign:
                    yield _turned(self._continued(side, step, needs, depth + (name == "by-cases")), turn)
        if goal.sign in ORDERS:
            for side, turn in sides:
                yield from (_turned(argument, turn) for argument in self._by_known_parts(side, depth))
            yield from self._in_other_forms(goal, depth)
            yield self._by_slope(goal, depth)

    def _steps(
        self, rule: Rule, goal: Goal, path: Path, aim: Node | None = None
    ) -> Iterator[tuple[Step, tuple[Node, ...]]]:
        """The rule's steps at that place which go the goal's way, with what they need."""
        aim = aim or goal.right
        for bound, sign, needs in instances(rule, goal.left, path, aim, self._facts):
            if sign.gaps - {0} <= goal.sign.gaps and (0 in sign.gaps or 0 not in goal.sign.gaps or not needs):
                yield bounded(goal.left, sign, path, bound.node, rule.name, aim, bound.reason), needs

    def _continued(self, goal: Goal, step: Step, needs: Sequence[Node], depth: int) -> Argument | None:
        """The step, the rest of the way, and lemmas for what it needs."""
        sign = goal.sign if 0 in step.sign.gaps else Sign.allowing({0, *goal.sign.gaps})
        rest = Goal(step.expr, sign, goal.right)
        is_there = same(rest.left, rest.right)
        if (depth < 0 and not is_there) or not self._is_allowed((step,)):
            return None
        open_needs = [need for need in needs if step.rule == "by-cases" or not is_evident(need, self._facts)]
        if (depth < 0 and open_needs) or (is_there and 0 not in sign.gaps):
            return None
        lemmas: list[Lemma] = []
        for need in open_needs:
            if (shown := self._shown(need, depth)) is None:
                return None
            lemmas += shown
        onward = Argument(bridge(self._context, rest.left, rest.right)) if is_there else self._prove(rest, depth)
        return onward and Argument((step,), tuple(lemmas)).then(onward)

    def _by_known_parts(self, goal: Goal, depth: int) -> Iterator[Argument | None]:
        """Puts in what a fact says of a part, or what the other side has in its place."""
        for path, part in places(goal.left):
            values = [*self._given_bounds(part), *([ZERO] if path and type(at(goal.left, path[:-1])) is n.Add else [])]
            if path and (other := _in_its_place(goal.left, goal.right, path)) is not None:
                values.insert(0, other)
            for value in dict.fromkeys(values):
                for step, needs in self._steps(self._rules["known-order"], goal, path, value):
                    if (
                        step.sign is not Sign.EQUAL
                        and value != part
                        and (value != ZERO or is_evident(needs[0], self._facts))
                    ):
                        said = needs[0].args[1] if type(needs[0]) is n.Implies else needs[0]
                        yield self._continued(goal, replace(step, reason=f"since ${latex(said)}$"), needs, depth)

    def _given_bounds(self, part: Node) -> Iterator[Node]:
        for fact in conjuncts(*self._facts) if part.symbols else ():
            for ours, other in (fact.args, fact.args[::-1]) if is_scalar_relation(fact) and fact.sign in ORDERS else ():
                if times := multiple(part, ours):
                    yield scaled(other, times)
                elif ours.symbols and (value := Substitution(ours, other).instance(part)) is not None:
                    yield value

    def _in_other_forms(self, goal: Goal, depth: int) -> Iterator[Argument | None]:
        context, stated = self._context, stated_rules(self._context.premises)
        ways = [[way for equation in context.equations for way in as_written(equation, order)] for order in (1, -1)]
        forms = [[context.put(side, *way) for side in (goal.left, goal.right)] for way in ways if way]
        forms += [
            [context.follow(side, rules, stated) for side in (goal.left, goal.right)] for rules in (OUTWARD, JOINING)
        ]
        for ours, theirs in forms:
            for forth, back in dict.fromkeys(((ours, theirs), (ours, ()), ((), theirs))):
                if (forth or back) and self._is_allowed((*forth, *back)):
                    found = self._prove(Goal(end(goal.left, forth), goal.sign, end(goal.right, back)), depth)
                    yield found and found.between(forth, back)

    def _by_slope(self, goal: Goal, depth: int) -> Argument | None:
        claim = excess(goal.sign, goal.left, goal.right)
        whole = Goal(claim.args[0], claim.sign, ZERO)
        for step, needs in self._steps(self._rules["by-slope"], whole, ()) if has(claim, n.Call, n.Pow) else ():
            if self._context.plausible(step.expr, ZERO) and (found := self._continued(whole, step, needs, depth)):
                return self._from_difference(goal, found)
        return None


def _turned(argument: Argument | None, is_turned: bool) -> Argument | None:
    return argument.backwards if argument and is_turned else argument


def _in_its_place(left: Node, right: Node, path: Path) -> Node | None:
    """The part of the right side at that path, where the two have one form on the way to it."""
    for k in path:
        if type(left) is not type(right) or left.data != right.data or len(left.args) != len(right.args):
            return None
        left, right = left.args[k], right.args[k]
    return right if right.scalar else None


def _why_signed(goal: Goal) -> str:
    small, large = (goal.right, goal.left) if 1 in goal.sign.gaps else (goal.left, goal.right)
    if not large.scalar:
        return "by the signs of its parts" if large.shape[0] != large.shape[1] else r"$B^T B \succeq 0$ for every $B$"
    rest = collected(subtract(large, small))
    if not rest.symbols:
        return "arithmetic"
    named = ((n.Variance, "a variance"), (n.Probability, "a probability"), (n.Norm, "a norm"))
    kinds = [name for kind, name in named if has(rest, kind)]
    kinds += ["a square"] * any(whole_exponent(part) == 2 for part in subterms(rest))
    return f"{kinds[0]} is not negative" if kinds else "by the signs of its parts"
