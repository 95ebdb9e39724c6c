"""Decides claims by evaluating them, in ball arithmetic, at points that obey the premises."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, combinations, zip_longest
from threading import RLock
from typing import Literal

from flint import ctx

from derive import limits
from derive.expressions.build import is_zero
from derive.expressions.node import Node
from derive.expressions.nodes import Call, Comparison, Equation, Implies, Independent, Measure, System
from derive.expressions.queries import alternatives, conjuncts, has, has_inequality
from derive.oracle.evaluate.work import Meter
from derive.oracle.factorisations import as_algebra
from derive.oracle.failures import (
    Cause,
    Divergent,
    Exhausted,
    Mismatch,
    NeedsDensity,
    NeedsLaws,
    OneSided,
    TooWide,
    Undecidable,
    Unmet,
    Unsettled,
    UnstatedDependence,
    Unusable,
)
from derive.oracle.sample import schedule
from derive.oracle.sample.agreement import confirm
from derive.oracle.sample.laws.fitting import factorised
from derive.oracle.sample.obeying import Premises
from derive.oracle.sample.points import Point
from derive.oracle.sample.requirements import needs_laws, requirements
from derive.oracle.sample.sampler import Sampler, Test
from derive.oracle.sample.schedule import Site
from derive.oracle.unsupported import (
    needs_more_than_moments,
    refuse_hidden_dependence,
    refuse_unsafe_refutation,
    refuse_untestable,
)
from derive.oracle.views import View, premises_in
from derive.oracle.witness import Witness, witness

_LOCK = RLock()  # flint's precision is one setting for all threads, and each question puts it back as it was


@dataclass(frozen=True)
class Outcome:
    status: Literal["equal", "different", "unknown"]
    sizes: tuple[dict[str, int], ...] = ()  # of the points where it held, or of the one where it failed
    points: int = 0  # how many it held at
    is_estimate: bool = False  # it rests on integrals, series or limits whose errors are not strictly bounded
    undefined: Node | None = None  # the side that has no value, where that is the difference
    reason: str = ""  # why it is unknown: prose, with LaTeX between dollar signs
    cause: Cause | None = None
    site: Site | None = field(default=None, repr=False, compare=False)  # where it failed


_EQUAL, _DIFFERENT, _UNKNOWN = Outcome("equal"), Outcome("different"), Outcome("unknown")


def _unless_inequality(claim: Node, outcome: Outcome) -> Outcome:
    if has_inequality(claim):
        reason = f"no counterexample was found at {outcome.points} points, but only a proof confirms an inequality"
        return replace(outcome, status="unknown", reason=reason, cause="out-of-scope")
    return outcome


def _have_several_sizes(held: Sequence[tuple[Site, Point]]) -> bool:
    """Whether no size, and no difference of two, was the same at all the points. A defined size follows the others."""
    defined = {symbol.name for symbol in held[0][1].premises.definitions}
    sizes = [point.sizes for _, point in held]
    letters = [letter for letter in sizes[0] if letter not in defined and all(letter in each for each in sizes)]
    gaps = ({each[a] - each.get(b, 0) for each in sizes} for a, b in combinations([*letters, ""], 2))
    return all(len(gap) > 1 for gap in gaps)


def _in_supports(test: Test, outside: list[Point], point: Point) -> None:
    """A formula for P(X < x) speaks of an x in the support, so it is not refuted by another."""
    try:
        test(point)
    except Mismatch:
        if not (point.knows_laws and point.model.left_a_support):
            raise
        outside.append(point)
        raise Unmet from None


def _noting_failures(test: Test, unsettled: list[Point], divergent: list[Point], point: Point) -> None:
    """Where most ordinary points cannot be estimated, the others are no fair sample."""
    try:
        test(point)
    except Unsettled:
        unsettled += [point] * (point.style.name == "plain")
        raise
    except Divergent:
        divergent.append(point)
        raise


def _has_stated_range(claim: Node, statements: Sequence[Node]) -> bool:
    """Whether the givens bound each of its constants, so that it is claimed throughout those bounds."""
    bounded = System(*(each for each in conjuncts(*statements) if type(each) is Comparison)).symbols
    constants = {symbol for symbol in claim.symbols if "random" not in symbol.properties}
    return bool(constants) and constants <= bounded


class Oracle:
    """Keeps its points, and the values found at them, from one call to the next.

    The `domain` expressions are defined at every point. With `independent`, random symbols that have stated
    moments are uncorrelated unless a premise says otherwise. With `lenient`, a point where only one side is
    defined is passed over. With `frugal`, it solves premises only where they are linear, and gives up early.
    """

    def __init__(
        self,
        premises: Iterable[Node] = (),
        domain: Iterable[Node] = (),
        independent: bool = False,
        lenient: bool = False,
        frugal: bool = False,
    ) -> None:
        self.statements, self.domain = tuple(premises), tuple(domain)
        self.independent, self.lenient, self.frugal = independent, lenient, frugal
        self.meter = Meter()
        self._view = View.MOMENTS
        self._samplers: dict[View, Sampler] = {}

    def given(self, *premises: Node) -> Oracle:
        return self.under((*self.statements, *premises), self.domain)

    def under(self, premises: Iterable[Node], domain: Iterable[Node]) -> Oracle:
        """An oracle like this one, with other premises."""
        other = Oracle(premises, domain, self.independent, self.lenient, self.frugal)
        other.meter = self.meter
        return other

    @property
    def sampler(self) -> Sampler:
        """That of the view which the last question came to."""
        if self._view not in self._samplers:
            self._enter(self._view, System())
        return self._samplers[self._view]

    @property
    def is_able(self) -> bool:
        """Whether it has a way to meet its premises at the first attempt."""
        try:
            return any(self.sampler.plans) or not self.sampler.premises.constraints
        except Undecidable:
            return False

    # At full strength

    def compare(self, left: Node, right: Node) -> Outcome:
        return self.decide(Equation(left, right)) if left.shape == right.shape else _DIFFERENT

    def decide(self, claim: Node) -> Outcome:
        """Tests an equation, a system, alternatives, a comparison, a proportion or an implication."""
        if type(claim) is Independent:
            claim = factorised(claim, Measure())
        if type(claim) is Implies:
            premise, conclusion = claim.args
            outcomes = [self.given(case).decide(conclusion) for case in alternatives(premise)]
            outcome = min(outcomes, key=lambda each: ("different", "unknown", "equal").index(each.status))
            if claim.both_ways and outcome.status == "equal":
                return self.decide(Implies(conclusion, premise))
            return outcome
        if algebra := as_algebra(claim, self.statements):
            outcome = self.under(algebra[1], ()).decide(algebra[0])
            reason = "it does not follow by algebra from the product that is given for its law"
            return outcome if outcome.status == "equal" else Outcome("unknown", reason=reason, cause="out-of-scope")
        return self._guarded(partial(self._decide, claim), claim)

    def _decide(self, claim: Node) -> Outcome:
        sampler = self.sampler
        sampler.expect(claim)
        refuse_untestable(claim, sampler.premises, sampler.requirements)
        try:
            outcome = self._test_thoroughly(claim)
        except Mismatch:
            if needs_more_than_moments(claim, sampler.premises, sampler.requirements):
                raise
            refuse_unsafe_refutation(claim, sampler.premises, sampler.requirements)
            family = next((s for s in sampler.premises.stated if s.places and not self.independent), None)
            if family and Oracle(self.statements, self.domain, True, self.lenient).decide(claim).status == "equal":
                reason = f"it holds if different members of ${family}$ are uncorrelated, which no premise says"
                raise Undecidable(reason, "needs-premise") from None
            raise
        if not any(map(is_zero, claim.args)):  # where it says that a derivative is zero, the premise says where
            refuse_hidden_dependence(claim, sampler.premises)
        return outcome

    def _test_thoroughly(self, claim: Node) -> Outcome:
        sampler, found = self.sampler, requirements(claim)
        traits, letters = found.traits | sampler.given.traits, found.letters | sampler.given.letters
        constrained, plans = bool(sampler.premises.constrains), len(sampler.plans)
        test = partial(confirm, claim, self.lenient)
        if sampler.premises.by_laws or "estimates" in traits:
            outside: list[Point] = []
            outcome = self._test_within_budget(
                claim, test if "cases" in traits else partial(_in_supports, test, outside), traits
            )
            if outside:
                reason = "it holds only while its thresholds lie inside the support, which no premise says"
                raise Undecidable(reason, "needs-premise")
            return _unless_inequality(claim, outcome)
        rows = 7 if constrained else 12 if "indices" in traits else (2, 4, 5, 6)[min(len(letters), 3)]
        # Where a premise needs Newton's method, a special point counts only if it happens to fit.
        count = 400 if sampler.premises.loose else 64 if constrained else 24
        special = chain(
            schedule.special(count, plans, sampler.requirements.constants),
            schedule.pinned(sampler.premises.unknowns[:6], plans),
        )
        try:
            held = sampler.sweep(test, rows, min(rows, 4))
        except Undecidable as failure:
            sampler.hunt(test, special if failure.cause == "needs-premise" else ())  # they can still refute it
            raise
        sizes = {frozenset(point.sizes.items()): dict(point.sizes) for _, point in held if point.sizes}
        if "piecewise" in traits or constrained:
            held += sampler.hunt(test, schedule.wild(40 if "piecewise" in traits else 12, plans))
        if "edges" in traits or constrained:
            held += sampler.hunt(test, special)
        if has(claim, Comparison) and not (self.frugal or all(symbol.scalar for symbol in claim.symbols)):
            held += sampler.hunt(test, schedule.collinear(plans))
        if "piecewise" in traits and not self.frugal:
            held += sampler.hunt(test, schedule.crossings(sampler.unseen_signs(claim, held)))
        if not self.frugal:
            held += sampler.hunt(test, schedule.crossings(sampler.at_edges(claim), 5000))
        if constrained and not self.frugal:
            held += sampler.hunt(test, schedule.smooth(plans, len(sampler.smooth_plans)))
        if letters:
            with suppress(Undecidable):  # sums within sums may be too long at the largest of these
                largest = min(20, sampler.largest_number(with_constants="counts" in traits))
                for site in schedule.odd_sizes(plans, largest):
                    held += sampler.hunt(test, [site])
        return _unless_inequality(claim, Outcome("equal", tuple(sizes.values()), len(held)))

    def _test_within_budget(self, claim: Node, test: Test, traits: set[str]) -> Outcome:
        """For claims whose points may be costly: a few, and then points of every kind while the work allows."""
        sampler, start, plans = self.sampler, self.meter.spent, len(self.sampler.plans)
        self.meter.extend(limits.NESTED_WORK * (not self.frugal))
        unsettled: list[Point] = []
        divergent: list[Point] = []
        test = partial(_noting_failures, test, unsettled, divergent)
        held = sampler.sweep(test, 2, 2)
        count = 24 if traits & {"cases", "edges", "moments"} or sampler.premises.by_laws else 8
        plain = (site for row in range(2, 8) for site in schedule.in_row(row, row % plans)[:1])
        kinds = plain, schedule.wild(count // 2, plans), schedule.special(count, plans, sampler.requirements.constants)
        with suppress(Exhausted):
            if any("integer" in s.properties and "random" not in s.properties for s in claim.symbols) and has(
                claim, Call
            ):
                held += sampler.hunt(test, schedule.coincidences(sampler.requirements.constants))
            for site in filter(None, chain.from_iterable(zip_longest(*kinds))):
                is_spent = self.meter.spent - start > limits.ORACLE_WORK // (10 if len(held) > 5 else 2)
                if is_spent and _have_several_sizes(held):
                    break
                held += sampler.hunt(test, [site])
        if divergent and _has_stated_range(claim, self.statements):
            raise Undecidable("it diverges at some values that the givens allow", "limit")
        if len(unsettled) >= max(2, sum(point.style.name == "plain" for _, point in held)):
            raise Undecidable("its estimates settle at too few of the values that were tried", "limit")
        if not _have_several_sizes(held):
            raise Undecidable("it can be tested only at the least sizes, within the limit", "limit")
        sizes = {frozenset(point.sizes.items()): dict(point.sizes) for _, point in held if point.sizes}
        return Outcome("equal", tuple(sizes.values()), len(held), is_estimate=any(point.is_rough for _, point in held))

    def witness(self, claim: Node, site: Site) -> Witness | None:
        """The numbers at a site, if the claim fails there."""
        with _LOCK, ctx.workprec(ctx.prec), suppress(Unusable, Undecidable, NeedsLaws):
            self._view = View.LAWS if self._view is View.MOMENTS and needs_laws(claim) else self._view
            sampler = self.sampler
            sampler.expect_symbols(claim)
            self.meter.begin()
            try:
                sampler.at(site, partial(confirm, claim, self.lenient), sharpen=site.row is not None)
            except (Mismatch, OneSided) as failure:
                if sampler.last and (isinstance(failure, Mismatch) or site.row is not None):
                    return witness(claim, sampler.last[1])
        return None

    def signs(self, expression: Node) -> set[int]:
        """The signs that a scalar certainly takes."""
        found: set[int] = set()

        def note(point: Point) -> None:
            value = point.root.value(expression)
            found.update([1] * (value > 0) + [-1] * (value < 0) + [0] * value.is_zero())

        def explore() -> Outcome:
            self.sampler.expect(expression)
            self.sampler.sweep(note, 5, 3)
            self.sampler.hunt(note, schedule.wild(12, len(self.sampler.plans)))
            return _EQUAL

        self._guarded(explore, expression)
        return found

    # In search of a point, where finding none shows little

    def search(self, test: Test, about: Node, count: int = 12) -> Outcome:
        """Runs a test at a few plain points, and at `count` each of every scale and in small whole numbers."""

        def hunt() -> Outcome:
            if not self.is_able:
                self._loosen()
            sampler, plans = self.sampler, len(self.sampler.plans)
            sampler.expect(about)
            plain = (site for row in (0, 2) for site in schedule.in_row(row, row % plans)[:2])
            others = chain(schedule.wild(count, plans), schedule.special(count, plans, sampler.requirements.constants))
            held = sampler.hunt(test, plain, sharpen=True) + sampler.hunt(test, others)
            held += sampler.hunt(test, schedule.crossings(sampler.unseen_signs(about, held) if count else ()))
            return Outcome("equal", points=len(held or sampler.sweep(test, 1, 1)))

        return self._guarded(hunt, about)

    def holds_widely(self, claim: Node) -> Outcome:
        return self.search(partial(confirm, claim, False), claim)

    def finds_counterexample(self, claim: Node) -> bool:
        return self.holds_widely(claim).status == "different"

    def soon_refutes(self, claim: Node) -> bool:
        """A cheaper search than that for a counterexample, for choosing among many claims."""
        return self.search(partial(confirm, claim, True), claim, count=6).status == "different"

    def finds_point(self) -> bool:
        """Whether it comes upon values that meet its premises."""
        return self.search(lambda point: None, System(), count=8).status == "equal"

    # Quickly, wherever both sides are defined

    def confirms(self, before: Node, after: Node) -> bool:
        return self.check(before, after).status == "equal"

    def check(self, before: Node, after: Node) -> Outcome:
        return self._quickly(Equation(before, after)) if before.shape == after.shape else _DIFFERENT

    def refutes(self, left: Node, right: Node) -> bool:
        """Whether the first usable point tells the two apart."""
        return left.shape != right.shape or self._quickly(Equation(left, right), 1).status == "different"

    def might_equal(self, left: Node, right: Node, site: Site | None = None) -> bool:
        """Whether the two agree at one point, or at that site. It sifts many candidates before `compare`."""

        def sift() -> Outcome:
            sampler, claim = self.sampler, Equation(left, right)
            sampler.expect_symbols(claim)
            test = partial(confirm, claim, True)
            if not site and not sampler.trusted:
                sampler.quickly(test, 1)
            sites = [site] if site else [*sampler.trusted, *schedule.in_row(0, 0)[:2], *schedule.in_row(2, 0)[:2]]
            for each in sites:
                try:
                    sampler.at(each, test, sharpen=False)
                except TooWide:
                    return _EQUAL
                except Unusable:
                    continue
                return _EQUAL
            return _UNKNOWN

        return left.shape == right.shape and self._guarded(sift, System(left, right)).status == "equal"

    def _quickly(self, claim: Node, count: int | None = None) -> Outcome:
        def search() -> Outcome:
            sampler = self.sampler
            sampler.expect(claim) if needs_laws(claim) else sampler.expect_symbols(claim)
            traits = sampler.requirements.traits
            usual = 4 if "indices" in traits else 2 + ("piecewise" in traits)
            usual = 2 if sampler.premises.by_laws or "estimates" in requirements(claim).traits else usual
            self.meter.extend(limits.NESTED_WORK * (sampler.premises.by_laws and not self.frugal))
            sampler.quickly(partial(confirm, claim, True), count or usual)
            return _EQUAL

        return self._guarded(search, claim)

    # For both

    def _guarded(self, search: Callable[[], Outcome], about: Node, view: View | None = None) -> Outcome:
        """`view` is that to go on in, within the same allowance of work."""
        with _LOCK, ctx.workprec(ctx.prec):
            try:
                if not view:
                    self.meter.begin()
                self._enter(view or (View.LAWS if needs_laws(about) else View.MOMENTS), about)
                return search()
            except NeedsLaws:
                return self._guarded(search, about, View.LAWS)
            except Undecidable as failure:
                if type(failure) is NeedsDensity and self._view is not View.SMOOTH:
                    if (smoothly := self._guarded(search, about, View.SMOOTH)).status != "unknown":
                        return smoothly
                elif type(failure) is UnstatedDependence and self._view is not View.SMOOTH:
                    if (in_general := self._guarded(search, about, View.UNNAMED)).status == "equal":
                        return in_general
                elif failure.cause == "needs-premise" and self._view is not View.SMOOTH and self._loosen():
                    return self._guarded(search, about, self._view)
                return Outcome("unknown", reason=failure.reason, cause=failure.cause)
            except RecursionError:
                return Outcome("unknown", reason="its premises refer to each other too deeply", cause="limit")
            except Mismatch as failure:
                sampler = self.sampler
                if needs_more_than_moments(about, sampler.premises, sampler.requirements):
                    return self._guarded(search, about, View.LAWS)
                assert sampler.last
                site, point = sampler.last
                return Outcome(
                    "different",
                    (dict(point.sizes),),
                    is_estimate=point.is_rough,
                    undefined=failure.undefined,
                    site=site,
                )

    def _enter(self, view: View, about: Node) -> None:
        self._view = view
        if view not in self._samplers or view is View.SMOOTH:
            premises = premises_in(view, self.statements, about, self.independent)
            self._samplers[view] = Sampler(premises, self.domain, self.meter, self.frugal)

    def _loosen(self) -> bool:
        """Turns to the slower, more general ways of meeting the premises, if those are any different."""
        if self.frugal or self._view not in self._samplers or (premises := self.sampler.premises).loose:
            return False
        if not premises.checks and not any(d.stray_indices for known in premises.definitions.values() for d in known):
            return False
        loose = Premises(premises.statements, self.independent, True, premises.by_laws)
        self._samplers[self._view] = Sampler(loose, self.domain, self.meter)
        return True
