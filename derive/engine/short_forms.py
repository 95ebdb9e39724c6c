"""Expanding, and the search for a short form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from derive.algebra.length import length
from derive.engine.sheet import Sheet
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import value_of
from derive.expressions.node import Node, memoised
from derive.expressions.queries import has
from derive.rules.rule_sets import CLOSE, EXPAND, OPEN, TIDY, UNPACK

_MOST_TERMS = 48  # a form is sought by multiplying out only where that gives no more terms than this


def expand(sheet: Sheet, unknowns: Sequence[Node] = ()) -> None:
    sheet.rewrite(*EXPAND, unknowns=unknowns)


def tidy(sheet: Sheet) -> None:
    sheet.rewrite(*TIDY)


def tidied(sheet: Sheet, expr: Node) -> Node:
    scratch = sheet.scratch(expr)
    tidy(scratch)
    return scratch.line


def shortest(sheet: Sheet, *ways: Callable[[Sheet], object], margin: int = 1, per_line: float = 0) -> None:
    """Takes the way that ends in the shortest line. A later one must win by the margin, and pay for its lines."""
    start, best, least = sheet.mark(), None, 0.0
    for way in ways:
        try:
            way(sheet)
        except LimitError:
            if best is None:
                raise
        else:
            cost = length(sheet.line) + per_line * len(sheet.steps)
            if best is None or cost <= least - margin:
                best, least = sheet.mark(), cost
        sheet.restore(start)
    sheet.restore(best or start)


def shorten(sheet: Sheet) -> None:
    """Tidies the line, then keeps its brackets or opens them, whichever ends shorter."""
    tidy(sheet)
    ways = [_close]
    if _opens(sheet.line) and _spread(sheet.line) <= _MOST_TERMS:
        ways.append(_open_and_close)
    if has(sheet.line, n.Inverse, n.Det, n.Kronecker, n.Vec, n.Diag):
        ways.append(_unpack)
    shortest(sheet, *ways, margin=1, per_line=0.75)


def multiply_out_and_shorten(sheet: Sheet) -> None:
    expand(sheet)
    shorten(sheet)


def shortened(sheet: Sheet, expr: Node) -> Node:
    scratch = sheet.scratch(expr)
    shorten(scratch)
    return scratch.line


def _close(sheet: Sheet) -> None:
    sheet.rewrite(*CLOSE)
    if has(sheet.line, n.Sum) and type(sheet.line) is n.Add:
        shortest(sheet, tidy, _join_sums, margin=2)


def _join_sums(sheet: Sheet) -> None:
    if sheet.rewrite("sum-merge", "fractions", "factor"):
        tidy(sheet)


def _open_and_close(sheet: Sheet) -> None:
    sheet.rewrite(*TIDY, *OPEN)
    _close(sheet)


def _unpack(sheet: Sheet) -> None:
    """Takes inverses, determinants and Kronecker products apart, in case something then cancels."""
    if sheet.rewrite(*UNPACK):
        _close(sheet)


def _opens(line: Node) -> bool:
    """Whether opening a bracket could let terms meet."""
    parts = line.args if isinstance(line, n.Add | n.Equation) else (line,)
    return any(has(part, n.Add) for part in parts)


@memoised
def _spread(node: Node) -> int:
    """A bound on the number of terms in any part, once it is multiplied out."""
    counts = [_spread(arg) for arg in node.args]
    if type(node) is n.Add:
        return sum(counts)
    if type(node) is n.Pow and (k := value_of(node.args[1])):
        return int(counts[0] ** min(int(abs(k)) or 1, _MOST_TERMS))
    return prod(counts) if isinstance(node, n.Multilinear) else max(counts, default=1)
