"""Working out the integrals, series and limits in a line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from derive import limits
from derive.algebra.length import length
from derive.engine.certified_steps import in_one_line
from derive.engine.rewriting import rewriting_step
from derive.engine.sheet import Sheet
from derive.errors import DeriveError, LimitError
from derive.expressions import nodes as n
from derive.expressions.build import is_infinite, value_of
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, depends, has, operations
from derive.expressions.walk import Path, subterms
from derive.kernel.record import Step
from derive.latex.printing.write import latex
from derive.premises.definitions import definitions, depending_on
from derive.rules.analysis.convergence import divergence
from derive.rules.analysis.series import zeta_argument
from derive.rules.assumptions import inside
from derive.rules.catalogue import RULES
from derive.rules.rule import Focus, Rewrite, Rule
from derive.rules.rule_sets import AFTER_ANALYSIS, ANALYSIS, BETWEEN_METHODS, OPENING, WORTH_DOING

KINDS = (n.Integral, n.Series, n.Limit, n.Evaluated, n.Total)
_OF_GAMMA = ("beta-value", "gamma-ratio", "gamma-value")
_SHORT = 3  # steps, past which a second way is tried too
_SLACK = 40  # symbols by which a method may more than double a part
_MANY_TERMS = 6
_DEEPEST = 9  # methods, one after another


class Place(NamedTuple):
    path: Path
    part: n.Binder
    facts: tuple[Node, ...]  # those given, and the ranges of the variables bound round it
    bound: frozenset[Node]


class Plan(NamedTuple):
    """The first step of a way to a closed form."""

    rule: Rule
    rewrite: Rewrite
    steps: int


def places(
    node: Node, facts: tuple[Node, ...], path: Path = (), bound: frozenset[Node] = frozenset()
) -> Iterator[Place]:
    """Inner parts come before those that hold them."""
    if not has(node, *KINDS) and not _has_factorial(node) and not any(map(_may_close, _sums(node))):
        return
    for k, arg in enumerate(node.args):
        if isinstance(node, n.Binder) and k == 0:
            yield from places(
                arg, (*facts, *inside(node)), (*path, k), bound | {node.index} if isinstance(node, KINDS) else bound
            )
        else:
            yield from places(arg, facts, (*path, k), bound)
    if isinstance(node, KINDS) or (type(node) is n.Sum and (_has_factorial(node.arg) or _may_close(node))):
        yield Place(path, node, facts, bound)


def _has_factorial(node: Node) -> bool:
    """A finite sum that has one may come from the binomial theorem."""
    return not operations(node).isdisjoint((n.Binomial, "factorial"))


def _sums(node: Node) -> Iterator[n.Sum]:
    return (part for part in (subterms(node) if has(node, n.Sum) else ()) if type(part) is n.Sum)


def _may_close(node: n.Sum) -> bool:
    """Whether its index is in an exponent, a divisor or a raised bracket, and its terms are known and many."""
    if has(node.arg, n.Member, n.Entry, n.Apply) or (value_of(node.upper) or _MANY_TERMS) < _MANY_TERMS:
        return False
    powers = (part for part in subterms(node.arg) if type(part) is n.Pow or part.data == ("exp",))
    divisors = (part for part in subterms(node.arg) if type(part) is n.Div and has(part.args[1], n.Add))
    is_bracket = type(node.arg) is n.Pow and type(node.arg.arg) is n.Add and node.index in node.arg.arg.symbols
    return is_bracket or any(node.index in part.args[-1].symbols for part in (*powers, *divisors))


class _Planner:
    """Takes a method only if all that it leaves can be worked out in turn."""

    def __init__(self) -> None:
        self._plans: dict[tuple[Node, tuple[Node, ...]], Plan | None] = {}
        self._work = 0

    def plan(self, place: Place, depth: int = 0) -> Plan | None:
        key = place.part, place.facts
        if key not in self._plans and depth < _DEEPEST and self._work < limits.ANALYSIS_WORK:
            self._work += length(place.part)
            self._plans[key] = None  # so that no way leads back to it
            ways = self._ways(place, depth)
            if (found := next(ways, None)) and found.steps > _SHORT and found.rule.name in OPENING:
                found = min(found, next(ways, found), key=lambda plan: plan.steps)
            self._plans[key] = found
        return self._plans.get(key)

    def divergence(self, place: Place) -> str | None:
        """The methods of integration see to convergence, and so does any plan for what it has led to."""
        plan = self.plan(place) if type(place.part) is n.Integral else self._plans.get((place.part, place.facts))
        return None if plan else divergence(place.part, place.facts)

    def in_other_order(self, place: Place) -> Plan | None:
        """For a double integral whose inner part has no closed form, and would have one then."""
        rewrite = applied(rule := RULES["swap-integrals"], place)
        inner = rewrite and next(places(rewrite.node, place.facts, (), place.bound))
        return Plan(rule, rewrite, 1) if rewrite and inner and self.plan(inner) else None

    def _ways(self, place: Place, depth: int) -> Iterator[Plan]:
        for rule in RULES.select(*ANALYSIS):
            if rewrite := applied(rule, place):
                longest = 0
                for later in places(rewrite.node, (*place.facts, *rewrite.conditions), (), place.bound):
                    has_swollen = length(later.part) > 2 * length(place.part) + _SLACK
                    if has_swollen or (plan := self.plan(later, depth + 1)) is None:
                        break
                    longest = max(longest, plan.steps)
                else:
                    yield Plan(rule, rewrite, longest + 1)


def applied(rule: Rule, place: Place, goal: Node | None = None) -> Rewrite | None:
    """A condition on a variable that is bound further out could not be stated."""
    with suppress(LimitError):
        found = rule.apply(place.part, Focus(facts=place.facts, goal=goal)) if type(place.part) in rule.heads else None
        hidden = place.bound | {place.part.index}
        return found if found and all(hidden.isdisjoint(c.symbols) for c in found.conditions) else None
    return None


def _first_moves(place: Place) -> Plan | None:
    """What is worth doing to an integral that has no closed form."""
    found = ((rule, applied(rule, place)) for rule in RULES.select(*WORTH_DOING) if not has(place.part, n.Density))
    return next((Plan(rule, rewrite, 0) for rule, rewrite in found if rewrite), None)


def facts_of(sheet: Sheet) -> tuple[Node, ...]:
    known = conjuncts(*sheet.region.premises, *sheet.region.restrictions, *sheet.conditions())
    return tuple(
        dict.fromkeys(fact for fact in known if isinstance(fact, n.Comparison | n.HasProperty | n.Distributed))
    )


def evaluate_analysis(sheet: Sheet) -> None:
    """Works out each integral, series, limit and evaluation in the last line that has a closed form."""
    if not (found := list(places(sheet.line, ()))):
        return
    moving = depending_on(definitions(sheet.region.premises), [place.part.index for place in found])
    sheet.unfold(moving)
    if any(type(place.part) is n.Limit and has(place.part, n.Sum) for place in found):
        sheet.rewrite("sum-factor", "sum-constant", "closed-sums")
    planner, start = _Planner(), len(sheet.steps)
    while _advance(sheet, planner):
        sheet.polish(*BETWEEN_METHODS)
    if len(sheet.steps) > start:
        _clear_up(sheet)


def evaluate_everywhere(sheet: Sheet, unknowns: Sequence[Node]) -> None:
    """A root or an optimum is sought among all values, so no case may be assumed of the unknowns."""
    start = len(sheet.steps)
    evaluate_analysis(sheet)
    cases = (c.statement for step in sheet.steps[start:] if step.rule in WORTH_DOING for c in step.conditions)
    if assumed := " and ".join(latex(case) for case in cases if depends(case, *unknowns)):
        raise DeriveError(f"the integral goes by cases, of which one is {assumed}", hint="Choose a case with a given.")


def _clear_up(sheet: Sheet) -> None:
    """In one line, whose reason is any law of the gamma function that it uses."""
    start = len(sheet.steps)
    sheet.rewrite(*AFTER_ANALYSIS)
    focus = Focus(facts=facts_of(sheet))
    if type(sheet.line) in (rule := RULES["tidy-value"]).heads and (tidier := rule.apply(sheet.line, focus)):
        _proceed(sheet, rewriting_step(sheet.line, rule, (((), tidier),), focus), focus.facts)
    if steps := sheet.take_back(start):
        laws = [step.reason for step in steps if step.rule in _OF_GAMMA]
        reason = steps[0].reason if len(steps) == 1 else laws[0] if laws else "simplify"
        sheet.write(replace(in_one_line(steps), reason=reason))


def left_undone(line: Node) -> str | None:
    """The conclusion, where a part was not worked out though it has no unknown function in it."""
    if found := next(filter(None, (zeta_argument(place.part) for place in places(line, ()))), None):
        condition = f", which converges for ${latex(found)} > 1$" * bool(found.symbols)
        return rf"The series defines Riemann's $\zeta({latex(found)})${condition}. It has no simpler form."
    nouns = {n.Integral: "integral", n.Series: "series", n.Limit: "limit"}
    left = (nouns.get(type(p.part)) for p in places(line, ()) if not has(p.part, n.Apply, n.Law, n.Member, n.Moment))
    return next((f"No closed form was found for the {noun}." for noun in left if noun), None)


def _advance(sheet: Sheet, planner: _Planner) -> bool:
    """One method, wherever it comes next. Parts with further to go are served first, so that they end together."""
    ready: list[tuple[Place, Plan]] = []
    for place in places(sheet.line, facts_of(sheet)):
        if any(inner.path[: len(place.path)] == place.path for inner, _ in ready):
            continue
        if not place.bound and (why := planner.divergence(place)):
            is_whole = type(place.part) is n.Integral and all(map(is_infinite, place.part.domain.args))
            hint = "An integral that is written with no limits runs over all values." if is_whole else None
            raise DeriveError(f"{latex(place.part)} {why}", hint=hint)
        if plan := planner.plan(place) or planner.in_other_order(place) or _first_moves(place):
            ready.append((place, plan))
    if not ready:
        return False
    first, chosen = max(ready, key=lambda pair: pair[1].steps)
    alike = [(p.path, plan.rewrite) for p, plan in ready if plan.rule is chosen.rule and p.facts == first.facts]
    _proceed(sheet, rewriting_step(sheet.line, chosen.rule, tuple(alike), Focus(facts=first.facts)), first.facts)
    return True


def _proceed(sheet: Sheet, step: Step, facts: tuple[Node, ...]) -> None:
    """With a step that may rely on what earlier lines have assumed."""
    (certificate,) = step.evidence
    relied_on = tuple(dict.fromkeys((*certificate.conditions, *(c for c in sheet.conditions() if c in facts))))
    sheet.proceed(Step.of(replace(certificate, conditions=relied_on), step.reason))
