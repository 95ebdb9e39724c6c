"""Works out the moments in a sheet's last line."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra.length import length
from derive.engine.sheet import Sheet
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.premises.moments import stated_rules
from derive.rules.rule_sets import FIRST_MOMENTS, SECOND_MOMENTS


def work_out_moments(sheet: Sheet, premises: Sequence[Node]) -> None:
    """By linearity, and through second moments too where that leaves no moment, or a shorter line."""
    if not has(sheet.line, n.Moment):
        return
    known, start, outcomes = sheet.known, sheet.mark(), []
    sheet.known = stated_rules(premises)
    for rule_set in (FIRST_MOMENTS, SECOND_MOMENTS):
        sheet.rewrite(*rule_set)
        left = has(sheet.line, n.Moment)
        outcomes.append((left, length(sheet.line) if left else 0, sheet.mark()))
        sheet.restore(start)
    sheet.restore(min(outcomes, key=lambda outcome: outcome[:2])[2])
    sheet.known = known
