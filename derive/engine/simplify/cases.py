"""Simplifying what goes by cases."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra.pieces import settled
from derive.engine.certified_steps import bounded
from derive.engine.sheet import Sheet
from derive.engine.short_forms import multiply_out_and_shorten
from derive.expressions.node import Node
from derive.expressions.queries import is_statement
from derive.expressions.relations import Sign


def settle_cases(sheet: Sheet, premises: Sequence[Node]) -> None:
    line = sheet.line
    if premises and not is_statement(line) and (new := settled(line, premises)) != settled(line):
        sheet.proceed(bounded(line, Sign.EQUAL, (), new, "settle-case", line, "the givens settle the case"))


def shorten_by_absolute_values(sheet: Sheet) -> None:
    if sheet.rewrite("pieces"):
        multiply_out_and_shorten(sheet)
