"""Working out the integrals, series and limits in a line."""

from __future__ import annotations

from derive.engine.sheet import Sheet


def evaluate_analysis(sheet: Sheet) -> None:
    """Works out each integral, series, limit and evaluation in the last line that has a closed form."""
    sheet.rewrite("gamma-ratio")
