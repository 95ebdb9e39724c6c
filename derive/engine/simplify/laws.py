"""`simplify` and `expand` on unnamed laws, conditional moments and information."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from derive.engine.sheet import Sheet
from derive.engine.short_forms import shortest
from derive.engine.stated_chances import chance_steps
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.premises.conditionals import conditional_rules, implied_events
from derive.premises.independence import Independences
from derive.premises.moments import stated_rules
from derive.rules import law_sets
from derive.rules.law_sets import Stage, is_about_laws


def simplify_laws(sheet: Sheet, premises: Sequence[Node]) -> bool:
    """Whether it has changed the last line."""
    start = sheet.line
    if not has(start, n.Functional) or not is_about_laws(start, *premises):
        return False
    independences = Independences(premises, start)
    values = [*conditional_rules(premises), *stated_rules(premises)]
    apart = [*values, *independences.parting]
    for step in chance_steps(start, premises):
        sheet.proceed(step)
    if has(sheet.line, n.Moment, n.Conditional):
        _along(sheet, (law_sets.CONDITIONAL, [*values, *independences.of_moments]))
    joined: Stage = law_sets.JOINED, [*values, *independences.joining]
    named: Stage = law_sets.NAMING, ()
    routes: list[list[Stage]] = [[]]
    if has(sheet.line, n.Law, n.Probability, n.Conditional):
        routes += [
            [joined, ((), apart)],
            [(law_sets.JOINTS, [*apart, implied_events(premises)]), (law_sets.CANCELLING, ()), joined],
        ]
    if has(sheet.line, n.Moment, n.Conditional):
        routes += [[named], [(law_sets.MEANS, apart), named], [(law_sets.ENTROPIES, apart), named]]
    if has(sheet.line, n.Averaging, n.Total):
        routes += [[(law_sets.GATHERED, ()), joined, (law_sets.AVERAGES, ()), named]]
        routes += [[(law_sets.AVERAGES, ()), named], [(law_sets.JOINT_AVERAGES, apart), named]]
        routes += [[(law_sets.TOTALS, ()), (law_sets.NESTED_TOTALS, ()), joined]]
    shortest(sheet, *(partial(_along_route, route) for route in routes), per_line=0.5)
    return sheet.line != start


def expand_laws(sheet: Sheet, premises: Sequence[Node]) -> None:
    if is_about_laws(sheet.line):
        _along(sheet, (law_sets.EXPANDED, ()), ((), Independences(premises, sheet.line).parting))


def _along_route(route: Sequence[Stage], sheet: Sheet) -> None:
    _along(sheet, *route)


def _along(sheet: Sheet, *stages: Stage) -> None:
    known = sheet.known
    try:
        for rule_set, first in stages:
            sheet.known = list(first)
            sheet.rewrite(*rule_set)
    finally:
        sheet.known = known
