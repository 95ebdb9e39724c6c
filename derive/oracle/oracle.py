"""Decides claims by evaluating them, in ball arithmetic, at points that obey the premises."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from threading import RLock
from typing import Literal, TypeVar

from flint import arb, ctx

from derive import limits
from derive.expressions.node import Node
from derive.expressions.nodes import Comparison, Either, Equation, Implies, System
from derive.oracle import schedule, values
from derive.oracle.calculus import has_gradient, pairing
from derive.oracle.draws import RESTRICTIONS, Style
from derive.oracle.failures import Cause, Misfit, Singular, TooWide, Undecidable, Undefined, Unusable
from derive.oracle.plans import Plan, plans
from derive.oracle.points import Point
from derive.oracle.premises import Premises
from derive.oracle.survey import Survey, survey
from derive.oracle.values import Value

_T = TypeVar("_T")
_STATEMENTS = (Equation, System, Either, Comparison)
_PRECISION = 256
_AGREEMENT = 96  # bits to which equal values agree, beyond the smallest term that could hide in them
_LOCK = RLock()  # flint's precision is one setting for all threads


@dataclass(frozen=True)
class Outcome:
    status: Literal["equal", "different", "unknown"]
    sizes: tuple[dict[str, int], ...] = ()  # of the points where it held, or of the one where it failed
    points: int = 0  # how many it held at
    undefined: Node | None = None  # the side that has no value, where that is the difference
    reason: str = ""  # why it is unknown: prose, with LaTeX between dollar signs
    cause: Cause | None = None
    site: Site | None = field(default=None, repr=False, compare=False)  # where it failed


@dataclass(frozen=True)
class Site:
    """All that fixes a point."""

    seed: int
    style: Style
    plan: int = 0
    row: int | None = None  # of the schedule of sizes; without one they are small
    sizes: tuple[int, ...] = ()  # or these, letter by letter


class _Mismatch(Exception):
    """The sides differ here. With `undefined`, one of them has no value."""

    def __init__(self, undefined: Node | None = None) -> None:
        self.undefined = undefined


class _NoInverse(Singular):
    """One side has a value, and an inverse in the other does not exist."""

    def __init__(self, side: Node) -> None:
        self.side = side


class _Imprecise(Exception):
    pass


@contextmanager
def _flint() -> Iterator[None]:
    with _LOCK:
        saved = ctx.prec
        try:
            yield
        finally:
            ctx.prec = saved


class Oracle:
    """Keeps its points, and the values found at them, from one call to the next.

    The `domain` expressions are defined at every point. With `independent`, random symbols that have stated
    moments are uncorrelated unless a premise says otherwise. With `lenient`, a point where only one side is
    defined is passed over.
    """

    def __init__(
        self,
        premises: Iterable[Node] = (),
        domain: Iterable[Node] = (),
        independent: bool = False,
        lenient: bool = False,
    ) -> None:
        self.statements, self.domain = tuple(premises), tuple(domain)
        self.independent, self.lenient = independent, lenient
        self._loose = False
        self._points: dict[Site, tuple[Point | Unusable, int]] = {}
        self._trusted: list[Site] = []  # where `check` last succeeded
        self._seen: frozenset[Node] | None = None

    def given(self, *premises: Node) -> Oracle:
        return Oracle((*self.statements, *premises), self.domain, self.independent, self.lenient)

    @cached_property
    def premises(self) -> Premises:
        return Premises(self.statements, self.independent, self._loose)

    # Questions

    def compare(self, left: Node, right: Node) -> Outcome:
        return self.decide(Equation(left, right)) if left.shape == right.shape else Outcome("different")

    def decide(self, claim: Node) -> Outcome:
        """Tests an equation, a system, alternatives, a comparison or an implication at full strength."""
        if type(claim) is Implies:
            premise, conclusion = claim.args
            outcome = self._cases(premise, lambda oracle: oracle.decide(conclusion))
            if claim.both_ways and outcome.status == "equal":
                return self.decide(Implies(conclusion, premise))
            return outcome
        outcome = self._guarded(partial(self._decide, claim))
        if outcome.cause == "needs-premise" and self._loosen():
            return self.decide(claim)
        return outcome

    def confirms(self, before: Node, after: Node) -> bool:
        return self.check(before, after).status == "equal"

    def check(self, before: Node, after: Node) -> Outcome:
        """The quick test of a generated step, wherever both lines are defined.

        Expressions must be equal. A statement must hold at the generic solutions of the one before it.
        """
        if isinstance(before, _STATEMENTS):
            return self._follows(before, after)
        if before.shape != after.shape:
            return Outcome("different")
        return self._guarded(partial(self._check, Equation(before, after)))

    def refutes(self, left: Node, right: Node) -> bool:
        """Whether the first usable point tells the two apart. It sifts candidates before `compare`."""
        if left.shape != right.shape:
            return True
        return self._guarded(partial(self._check, Equation(left, right), 1)).status == "different"

    def signs(self, expression: Node) -> set[int]:
        """The signs that a scalar certainly takes."""
        found: set[int] = set()

        def note(point: Point) -> None:
            value = point.root.value(expression)
            found.update([1] * (value > 0) + [-1] * (value < 0) + [0] * value.is_zero())

        def explore() -> Outcome:
            self._absorb(expression)
            self._sweep(note, 5, 3)
            self._hunt(note, self._wild_sites(12))
            return Outcome("equal")

        self._guarded(explore)
        return found

    def probe(self, claim: Node, site: Site, read: Callable[[Point, Node | None], _T]) -> _T | None:
        """If the claim fails at the site, what `read` makes of the point and of the side that is undefined."""
        with _flint():
            try:
                self._absorb(claim)
                self._at(site, partial(self._test, claim, self.lenient), sharpen=site.style.name != "small")
            except (_Mismatch, _NoInverse) as failure:
                point = self._points[site][0]
                assert isinstance(point, Point)
                if isinstance(failure, _Mismatch):
                    return read(point, failure.undefined)
            except (Unusable, Undecidable):
                pass
        return None

    @property
    def letters(self) -> list[str]:
        return list(self._survey.letters)

    @cached_property
    def plans(self) -> list[Plan]:
        return plans(self.premises)

    # Strategies

    def _guarded(self, search: Callable[[], Outcome]) -> Outcome:
        with _flint():
            try:
                return search()
            except Undecidable as failure:
                return Outcome("unknown", reason=failure.reason, cause=failure.cause)
            except _Mismatch as failure:
                point = self._points[self._site][0]
                sizes = (dict(point.sizes),) if isinstance(point, Point) else ()
                return Outcome("different", sizes, undefined=failure.undefined, site=self._site)

    def _decide(self, claim: Node) -> Outcome:
        self._absorb(claim)
        found = survey(claim)
        traits = found.traits | self._of_premises.traits
        count = len(found.letters | self._of_premises.letters)
        test = partial(self._test, claim, self.lenient)
        rows = 12 if "indices" in traits else (2, 4, 5, 6)[min(count, 3)]
        if self.premises.checks:
            rows = max(rows, 6)
        held = self._sweep(test, rows, min(rows, 4), every_plan=True)
        extra = 0
        if "piecewise" in traits or self.premises.checks:
            extra += self._hunt(test, self._wild_sites(32 if "piecewise" in traits else 12))
        if "edges" in traits or self.premises.checks:
            extra += self._hunt(test, self._special_sites(64 if self.premises.checks else 24))
        if "inequality" in found.traits:
            raise Undecidable("an inequality can be refuted at random points, but not confirmed")
        sizes = {tuple(point.sizes.items()): dict(point.sizes) for _, point in held if point.sizes}
        return Outcome("equal", tuple(sizes.values()), len(held) + extra)

    def _check(self, claim: Node, count: int = 2) -> Outcome:
        if self._seen is None or not claim.symbols <= self._seen:
            self._absorb(claim)
        if count > 1 and not self._survey.traits.isdisjoint(("indices", "piecewise")):
            count = 4 if "indices" in self._survey.traits else 3
        test = partial(self._test, claim, True)
        if len(self._trusted) < count or self._hunt(test, self._trusted[:count], sharpen=True) < count:
            self._trusted = [site for site, _ in self._sweep(test, count, count, generic=True)]
        return Outcome("equal", points=count)

    def _follows(self, before: Node, after: Node) -> Outcome:
        if type(before) is type(after) is Equation and self._rescales(before, after):
            return Outcome("equal")

        def tested(premise: Node, conclusion: Node) -> Outcome:
            return self._cases(premise, lambda oracle: oracle._guarded(partial(oracle._check, conclusion)))

        forward = tested(before, after)
        # Where only the later line can be solved, its solutions must at least solve the earlier one.
        return tested(after, before) if forward.status == "unknown" else forward

    def _rescales(self, before: Node, after: Node) -> bool:
        """Whether the later equation is the earlier with terms moved, rewritten or scaled by a constant."""
        ratios: list[Value] = []

        def note(point: Point) -> None:
            old, new = (residual(point, equation) for equation in (before, after))
            ratios.append(new * values.inverse(old))

        def residual(point: Point, equation: Node) -> Value:
            u, v = point.probes(equation.shape)
            return pairing(point.root, u, equation.args[0], v) - pairing(point.root, u, equation.args[1], v)

        def explore() -> Outcome:
            for equation in (before, after):
                if self._seen is None or not equation.symbols <= self._seen:
                    self._absorb(equation)
            if len(self._trusted) < 2 or self._hunt(note, self._trusted[:2]) < 2:
                ratios.clear()
                self._sweep(note, 2, 2, generic=True)
            gap = ratios[0] - ratios[-1]
            return Outcome("equal" if gap.contains(0) and gap.rad() < 2.0**-_AGREEMENT else "unknown")

        return before.shape == after.shape and self._guarded(explore).status == "equal"

    def _cases(self, premise: Node, question: Callable[[Oracle], Outcome]) -> Outcome:
        """The answer under the premise or, for alternatives, the worst answer under any of them."""
        outcomes = [question(self.given(case)) for case in (premise.args if type(premise) is Either else (premise,))]
        return min(outcomes, key=lambda outcome: ("different", "unknown", "equal").index(outcome.status))

    def _loosen(self) -> bool:
        """Stops defining the symbols whose definitions may miss their declared properties, if there are any."""
        if self._loose or "premises" not in self.__dict__:
            return False
        if not any(self.premises.properties(symbol) & RESTRICTIONS for symbol in self.premises.definitions):
            return False
        self._loose, self._points, self._trusted = True, {}, []
        for name in ("premises", "plans"):
            self.__dict__.pop(name, None)
        return True

    # Points

    @cached_property
    def _of_premises(self) -> Survey:
        found = Survey()
        for node in (*self.statements, *self.domain):
            found.absorb(survey(node))
        found.randoms.update(self.premises.stated)
        if not self.premises.checks:
            found.traits.discard("indices")
        return found

    @cached_property
    def _survey(self) -> Survey:
        found = Survey()
        found.absorb(self._of_premises)
        return found

    def _absorb(self, claim: Node) -> None:
        self._seen = claim.symbols | (self._seen or frozenset())
        if self._survey.absorb(survey(claim)):
            self._points.clear()

    def _sweep(
        self, test: Callable[[Point], None], rows: int, wanted: int, every_plan: bool = False, generic: bool = False
    ) -> list[tuple[Site, Point]]:
        """Tests at the first `rows` rows of sizes, and at later ones until `wanted` rows have had a point."""
        held: list[tuple[Site, Point]] = []
        failures: list[tuple[Site, Unusable]] = []
        fallback: list[tuple[Site, Point]] = []
        filled, count = 0, len(self.plans)
        for row in range(schedule.ROWS):
            if (row >= rows and filled >= wanted) or (generic and len(fallback) >= 3 * wanted * count):
                break
            before = len(held)
            for plan in range(count) if generic else ((row + k) % count for k in range(count)):
                for attempt, style in enumerate(schedule.RETRIES):
                    site = Site(row * 4 + attempt, style, plan, row)
                    try:
                        point = self._at(site, _unless_degenerate(test) if generic else test)
                    except Unusable as failure:
                        failures.append((site, failure))
                        if isinstance(failure, Misfit):
                            break
                    else:
                        (fallback if generic and point.degenerate else held).append((site, point))
                        break
                if len(held) > before and not (every_plan and row in (0, 2)):
                    break
            filled += len(held) > before
            if not held and sum(isinstance(failure, TooWide) for _, failure in failures) >= 8:
                break
        if not held:  # zero is the only solution
            held = [(site, self._at(site, test)) for site, _ in fallback[:wanted]]
        if len(held) < min(2, wanted):
            raise self._no_point(failures, bool(held) or generic)
        return held

    def _no_point(self, failures: list[tuple[Site, Unusable]], excusable: bool) -> Exception:
        for site, failure in failures:
            if isinstance(failure, TooWide):
                return Undecidable("its numbers are too large or too small to compare within the limit", "limit")
            if isinstance(failure, _NoInverse) and not excusable and not self.lenient:
                self._site = site
                return _Mismatch(failure.side)
        if not any(isinstance(self._points[site][0], Point) for site, _ in failures):
            reason = "no values could be drawn that meet the premises, which may contradict each other"
            return Undecidable(reason, "needs-premise")
        return Undecidable("no values were found at which both sides are defined", "needs-premise")

    def _wild_sites(self, count: int) -> list[Site]:
        return [Site(1000 + k, schedule.WILD, k // 2 % len(self.plans)) for k in range(count)]

    def _special_sites(self, count: int) -> list[Site]:
        constants = tuple(s * c for c in self._survey.constants for s in (1, -1))
        pools = [*schedule.POOLS, (0, 1, *constants)]
        return [Site(2000 + k, Style("small", pools[k % len(pools)]), k // 2 % len(self.plans)) for k in range(count)]

    def _hunt(self, test: Callable[[Point], None], sites: list[Site], sharpen: bool = False) -> int:
        """Tests at those of the sites that are usable, and counts them."""
        count = 0
        for site in sites:
            try:
                self._at(site, test, sharpen)
                count += 1
            except Unusable:
                pass
        return count

    def _at(self, site: Site, test: Callable[[Point], None], sharpen: bool = True) -> Point:
        """Runs the test at a site, at more and more precision until the result is clear."""
        self._site = site
        point, precision = self._points.get(site) or self._draw(site, _PRECISION)
        while True:
            if not isinstance(point, Point):
                raise point.with_traceback(None)
            ctx.prec, point.work = precision, 0
            try:
                test(point)
                return point
            except Singular:
                if not sharpen or point.spread < precision // 2:
                    raise
            except _Imprecise:
                pass
            if not sharpen or max(4 * precision, point.spread + 2 * _AGREEMENT) > limits.ORACLE_PRECISION:
                raise TooWide
            point, precision = self._draw(site, 4 * precision)

    def _draw(self, site: Site, precision: int) -> tuple[Point | Unusable, int]:
        if site.sizes:
            sizes: Callable[[int], int] = lambda rank: site.sizes[rank % len(site.sizes)]  # noqa: E731
        elif site.row is None:
            sizes = schedule.small_sizes(site.seed)
        else:
            sizes = schedule.distinct_sizes(site.row, self._largest_size() if site.row >= schedule.ROWS // 2 else 0)
        ctx.prec = precision
        point = Point(self.premises, self._survey, self.plans[site.plan], site.style, site.seed, sizes)
        try:
            point.settle(self.domain)
            self._points[site] = point, precision
        except Unusable as failure:
            self._points[site] = failure, precision
        return self._points[site]

    def _largest_size(self) -> int:
        symbols = [*(self._seen or ()), *self.premises.symbols]
        numbers = [dim for symbol in symbols for dim in symbol.shape if isinstance(dim, int)]
        return max(numbers + [int(c) for c in self._survey.constants if c <= 20], default=0)

    # One point

    def _test(self, claim: Node, lenient: bool, point: Point) -> None:
        """Returns if the claim holds at the point."""
        if type(claim) is Equation:
            _agree(point, *_sides(point, claim, lenient))
        elif type(claim) is System:
            for part in claim.args:
                self._test(part, lenient, point)
        elif type(claim) is Either:
            unusable = None
            for part in claim.args:
                try:
                    return self._test(part, lenient, point)
                except _Mismatch:
                    pass
                except Unusable as failure:
                    unusable = failure
            raise unusable or _Mismatch
        elif type(claim) is not Comparison:
            raise Undecidable(f"${claim}$ is not a statement that can be tested")
        elif not point.root.satisfies(claim):
            raise _Mismatch
        return None


def _unless_degenerate(test: Callable[[Point], None]) -> Callable[[Point], None]:
    return lambda point: None if point.degenerate else test(point)


def _sides(point: Point, equation: Node, lenient: bool) -> list[Value]:
    frame, found, failures = point.root, [], []
    paired = has_gradient(equation)
    for side in equation.args:
        try:
            if not paired:
                found.append(frame.value(side))
                continue
            if (side, "paired") not in frame.children:
                u, v = point.probes(side.shape)
                frame.children[side, "paired"] = pairing(frame, u, side, v)
            found.append(frame.children[side, "paired"])
        except (Undefined, Singular) as failure:
            failures.append((side, failure))
    if len(failures) == 1 and not lenient:
        side, cause = failures[0]
        raise _Mismatch(side) if isinstance(cause, Undefined) else _NoInverse(side)
    if failures:
        raise failures[0][1]
    return found


def _agree(point: Point, left: Value, right: Value) -> None:
    gaps = values.entries(left - right)
    if not all(gap.contains(values.ZERO) for gap in gaps if gap.is_finite()):
        raise _Mismatch
    if point.spread > limits.ORACLE_PRECISION:
        raise _Imprecise
    tolerance = arb((1, -_AGREEMENT - int(point.spread)))
    if not all(gap.rad() < tolerance and gap.is_finite() for gap in gaps):
        raise _Imprecise
