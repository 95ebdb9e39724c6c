"""Putting a chain on a sheet, where the oracle will check each line of it."""

from __future__ import annotations

from derive.engine.prove.chains import Chain, compact, start_of
from derive.engine.record import Step
from derive.engine.sheet import Sheet


def write(sheet: Sheet, chain: Chain) -> None:
    """Continues from the sheet's last line, which is where the chain starts."""
    start, line = len(sheet.steps), sheet.line
    for link in compact(chain):
        if link.substeps and link.substeps[0].before is None:
            _write_aside(sheet, link.substeps)
            sheet.state(start_of(link))
        _advance(sheet, link)
    if len(sheet.steps) == start:
        sheet.conclude(sheet.line, "notation", [])
        sheet.amend(before=line)


def _write_aside(sheet: Sheet, steps: tuple[Step, ...]) -> None:
    """Work on something else, such as a differential or an entry, that the next step rests on."""
    for line in steps:
        sheet.section(None, line.note)
        if line.before is None:
            sheet.state(line.expr, line.reason)
        else:
            _advance(sheet, line)


def _advance(sheet: Sheet, link: Step) -> None:
    assert link.rule
    sheet.advance(link.expr, link.rule, link.reason, [condition.prose for condition in link.conditions])
