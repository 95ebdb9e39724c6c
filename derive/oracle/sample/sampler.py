"""Finds usable points for one set of premises, and runs tests at them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from itertools import islice

from flint import ctx

from derive import limits
from derive.expressions.build import number, subtract
from derive.expressions.node import Node
from derive.expressions.nodes import Add, Apply, Comparison, Div, Equation, Moment, Mul, Neg, Pow
from derive.expressions.queries import has, is_piecewise, is_statement
from derive.expressions.walk import ordered_symbols, subterms
from derive.latex.printing.write import spelling
from derive.oracle.evaluate.work import Meter
from derive.oracle.failures import (
    Divergent,
    Imprecise,
    Mismatch,
    OneSided,
    Singular,
    TooWide,
    Undecidable,
    Unsettled,
    UnstatedDependence,
    UnsuitableSizes,
    Unusable,
)
from derive.oracle.sample import schedule
from derive.oracle.sample.agreement import AGREEMENT
from derive.oracle.sample.defining_premises import free_indices
from derive.oracle.sample.draws import RIGID
from derive.oracle.sample.edges import targets
from derive.oracle.sample.obeying import Premises
from derive.oracle.sample.plans import Plan, Stage, degree, plans, smooth_plans
from derive.oracle.sample.points import Point
from derive.oracle.sample.projection import settle
from derive.oracle.sample.requirements import Requirements, requirements
from derive.oracle.sample.schedule import Site

Test = Callable[[Point], None]
_PRECISION = 256
_FRUGAL_MISSES = 5
_MOST_CROSSINGS = 4
_JUST_PAST = Fraction(1, 2**20)


class Sampler:
    def __init__(self, premises: Premises, domain: tuple[Node, ...], meter: Meter, frugal: bool = False) -> None:
        self.premises, self.domain, self.meter, self.frugal = premises, domain, meter, frugal
        self.plans = plans(premises)
        if frugal:
            self.plans = [plan for plan in self.plans if all(stage.degree <= 1 for stage in plan)][:3] or [()]
        self.given = Requirements()  # of the premises and the domain
        for node in (*premises.statements, *domain):
            self.given.absorb(requirements(node))
        self.given.randoms.update(premises.stated)
        if not premises.checks:
            self.given.traits.discard("indices")
        self.requirements = Requirements()  # of those, and of every claim so far
        self.requirements.absorb(self.given)
        self.seen: frozenset[Node] | None = None
        self.last: tuple[Site, Point] | None = None  # where a test last ran
        self.trusted: list[Site] = []  # where quick tests have been usable
        self._missed = self._wasted = 0  # points that missed the premises, and the work on those in this sweep
        self._points: dict[Site, tuple[Point | type[Unusable], int]] = {}

    @cached_property
    def smooth_plans(self) -> list[Plan]:
        return smooth_plans(self.premises)

    def expect(self, claim: Node) -> None:
        """Makes the points fit for a claim."""
        self.seen = claim.symbols | (self.seen or frozenset())
        if self.requirements.absorb(requirements(claim)):
            self._points.clear()

    def expect_symbols(self, claim: Node) -> None:
        """The same, but only if the claim has new symbols, which the lines of a derivation seldom have."""
        if self.seen is None or not claim.symbols <= self.seen:
            self.expect(claim)

    def quickly(self, test: Test, count: int) -> None:
        """Tests at `count` generic points: the same as last time, where those will do."""
        if len(self.trusted) < count or len(self.hunt(test, self.trusted[:count], sharpen=True)) < count:
            self.trusted = [site for site, _ in self.sweep(test, count, count, generic=True)]

    def sweep(self, test: Test, rows: int, wanted: int, generic: bool = False) -> list[tuple[Site, Point]]:
        """Tests at the first `rows` rows of sizes, and at later ones until `wanted` rows have had a point.

        With `generic`, it keeps away from points where the premises made an unknown zero, if there are others.
        """
        held: list[tuple[Site, Point]] = []
        degenerate: list[Site] = []
        failures: list[tuple[Site, Unusable]] = []
        filled, count, self._wasted = 0, len(self.plans), 0
        guarded: Test = (lambda point: None if point.degenerate else test(point)) if generic else test
        for row in range(schedule.ROWS):
            if (row >= rows and filled >= wanted) or len(degenerate) >= 3 * wanted * count or self._is_spent():
                break
            before = len(held)
            for plan in range(count) if generic else ((row + k) % count for k in range(count)):
                if found := self._first_usable(guarded, row, plan, failures):
                    degenerate.append(found[0]) if generic and found[1].degenerate else held.append(found)
                if len(held) > before and (generic or row not in schedule.ROWS_FOR_EVERY_PLAN):
                    break
            filled += len(held) > before
            if not held and sum(isinstance(failure, TooWide) for _, failure in failures) >= 8:
                break
        if not held:
            held = self.hunt(test, degenerate[:wanted], sharpen=True)
        if len(held) < min(2, wanted) and not self.frugal:  # the inequalities may leave only a narrow stretch
            held += self.hunt(test, schedule.crossings(self._just_inside()), sharpen=True)
        if len(held) < min(2, wanted):
            raise self._no_point(failures, never_both=not held and not generic)
        return held

    def _first_usable(
        self, test: Test, row: int, plan: int, failures: list[tuple[Site, Unusable]]
    ) -> tuple[Site, Point] | None:
        for site in schedule.in_row(row, plan):
            try:
                return site, self.at(site, test)
            except Unusable as failure:
                failures.append((site, copy(failure)))  # without the traceback, which leads back to this list
                if isinstance(failure, UnsuitableSizes):
                    break
        return None

    def _no_point(self, failures: list[tuple[Site, Unusable]], never_both: bool) -> Exception:
        kinds = {type(failure) for _, failure in failures}
        if Unsettled in kinds:
            return Undecidable("the estimates of an integral, a series or a limit in it do not settle", "limit")
        if Divergent in kinds:
            reason = "an integral, a series, a moment or a limit in it diverges at all the values that were tried"
            return Undecidable(reason, "needs-premise")
        if TooWide in kinds:
            return Undecidable("its numbers are too large or too small to compare within the limit", "limit")
        for site, failure in failures:
            if never_both and isinstance(failure, OneSided):
                self.at(site, lambda point: None)
                return Mismatch(failure.side)
        if any(isinstance(point, Point) for point, _ in self._points.values()):
            return Undecidable("no values were found at which both sides are defined", "needs-premise")
        for premise in self.premises.constraints:
            if has(premise, Moment) and len(premise.symbols.intersection(self.premises.named)) > 1:
                reason = f"no joint law can be drawn that has the named distributions and ${premise}$"
                return Undecidable(f"{reason}, and no premise says that they are independent", "needs-premise")
        reason = "no values could be drawn that meet the premises, which may contradict each other"
        return Undecidable(reason, "needs-premise")

    def hunt(self, test: Test, sites: Iterable[Site], sharpen: bool = False) -> list[tuple[Site, Point]]:
        """Tests at those of the sites that are usable, and returns them."""
        held = []
        for site in sites:
            if site.style.name == "small" or site in self._points or not self._is_spent():
                try:  # noqa: SIM105 (`suppress` is slower than a quick test)
                    held.append((site, self.at(site, test, sharpen)))
                except Unusable:
                    pass
        return held

    def at(self, site: Site, test: Test, sharpen: bool = True) -> Point:
        """Runs the test at a site, at more and more precision until the result is clear."""
        point, precision = self._points.get(site) or self._draw(site, _PRECISION)
        while True:
            if not isinstance(point, Point):
                raise point
            ctx.prec, self.last = precision, (site, point)
            try:
                test(point)
                return point
            except Mismatch:
                if point.knows_laws and (entangled := point.model.entangled):
                    self.at(site._replace(style=site.style._replace(independent=True)), test, sharpen)
                    names = " and ".join(dict.fromkeys(sorted(f"${spelling(symbol)}$" for symbol, _ in entangled)))
                    names = names if " and " in names else f"the members of {names}"
                    raise UnstatedDependence(
                        f"it needs the joint law of {names}, and no premise says that they are independent",
                        "needs-premise",
                    ) from None
                raise
            except Singular:
                if not sharpen or point.spread < precision // 2:
                    raise
            except Imprecise:
                pass
            if not sharpen or max(4 * precision, point.spread + 2 * AGREEMENT) > limits.ORACLE_PRECISION:
                if point.spread + 2 * AGREEMENT > limits.ORACLE_PRECISION:
                    del self._points[site]  # or it would be too wide for later claims too
                raise TooWide
            point, precision = self._draw(site, 4 * precision)

    def _draw(self, site: Site, precision: int) -> tuple[Point | type[Unusable], int]:
        ctx.prec = precision
        sizes = site.sizes_by_rank(self.largest_number)
        plan = self.plans[site.plan] if site.plan < len(self.plans) else self.smooth_plans[site.plan - len(self.plans)]
        plan += (site.further,) if site.further else ()
        point = Point(self.premises, self.requirements, site.style, site.seed, sizes, self.meter)
        start = self.meter.spent
        try:
            settle(point, plan, self.domain)
            if self.premises.constrains and point.spread + 2 * AGREEMENT > precision:  # it may only seem to meet them
                if site.row is None or 4 * precision > limits.ORACLE_PRECISION:
                    raise TooWide
                return self._draw(site, 4 * precision)
            self._points[site] = point, precision
        except Unusable as failure:
            self._points[site] = type(failure), precision
            self._wasted += self.meter.spent - start
            self._missed += 1
        return self._points[site]

    def unseen_signs(self, claim: Node, held: Sequence[tuple[Site, Point]]) -> Iterator[Stage]:
        """For each sum under a root, a logarithm or bars that has had one sign: how to give it the other."""
        sums = (total for part in subterms(claim) if is_piecewise(part) for total in _factors_that_add(part.args[0]))
        free = (total for total in dict.fromkeys(sums) if total.scalar and total.symbols <= claim.symbols)
        for total in islice(free, _MOST_CROSSINGS):
            seen = {point.root.memo[total] > 0 for _, point in held if total in point.root.memo}
            if len(seen) == 1:
                yield from self._setting(total, _JUST_PAST * (-1 if True in seen else 1))

    def at_edges(self, claim: Node) -> Iterator[Stage]:
        """How to reach each boundary between cases and both its sides, and the wrong side of an inequality."""
        for scalar, value in targets(claim, self.premises.statements):
            yield from self._setting(scalar, value) if scalar.symbols <= claim.symbols else ()

    def _just_inside(self) -> Iterator[Stage]:
        for check in islice((c for c in self.premises.checks if type(c) is Comparison), _MOST_CROSSINGS):
            if all(side.scalar for side in check.args) and not free_indices(check):
                excess = subtract(*check.args[:: -1 if check.sign in ("<", r"\le") else 1])
                yield from (stage for by in (Fraction(1, 7), _JUST_PAST) for stage in self._setting(excess, by))
        bounded = (part.args[0] for formula in self.domain for part in subterms(formula) if is_piecewise(part))
        numbers = (o for o in bounded if o.scalar and not is_statement(o) and not free_indices(o))
        for operand in islice(numbers, _MOST_CROSSINGS):
            yield from self._setting(operand, Fraction(1, 7))

    def _setting(self, scalar: Node, value: Fraction) -> Iterator[Stage]:
        """Ways to give the scalar that value, each by moving one symbol."""
        drawn = self.premises.reach(scalar.symbols).difference(self.premises.definitions, self.requirements.integers)
        fixed = RIGID | {"size", "index", "random", "simplex"}
        symbols = ordered_symbols(scalar, *self.premises.statements) if not has(scalar, Apply) else []
        for symbol in [s for s in symbols if s in drawn and not self.premises.properties(s) & fixed][:2]:
            highest = degree(scalar, frozenset({symbol}), self.premises)
            yield Stage((Equation(scalar, number(value)),), (symbol,), highest)

    def _is_spent(self) -> bool:
        return self._wasted > limits.ORACLE_WORK // 4 or (self.frugal and self._missed > _FRUGAL_MISSES)

    def largest_number(self, with_constants: bool = True) -> int:
        symbols = [*(self.seen or ()), *self.premises.symbols]
        numbers = [dim for symbol in symbols for dim in symbol.shape if isinstance(dim, int)]
        numbers += [int(c) for c in self.requirements.constants if with_constants and c <= limits.ORACLE_SIZE]
        return max(numbers, default=0)


def _factors_that_add(node: Node) -> Iterator[Node]:
    if type(node) is Add:
        yield node
    elif isinstance(node, Mul | Div | Neg | Pow):
        yield from (total for arg in node.args for total in _factors_that_add(arg))
