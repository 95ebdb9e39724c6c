"""Matrices written out: in numbers, in blocks, or with dots."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Block, Call, Range, Stack
from derive.expressions.shapes import Dim, add_dims
from derive.expressions.walk import substitute
from derive.latex.meaning import entries, names
from derive.latex.meaning.arithmetic import flexible
from derive.latex.meaning.context import Context
from derive.latex.meaning.declarations import dimension
from derive.latex.meaning.ellipses import progression
from derive.latex.meaning.opaque import opaque_term
from derive.latex.meaning.pending import Pending, shape_error
from derive.latex.meaning.sizes import Size
from derive.latex.meaning.table import never, script_spelling
from derive.latex.meaning.usage import is_dots
from derive.latex.syntax import Tree, spanning


def matrix(cx: Context, grid: Tree, written: Tree | None = None) -> Pending:
    tree = written or grid
    rows = [row for row in grid.parts if any(cell.kind != "empty" for cell in row.parts)]
    if not rows:
        raise DeriveError("this matrix is empty", tree.place)
    if all(row.parts[0].kind == row.parts[-1].kind == "empty" and len(row.parts) > 2 for row in rows):
        rows = [row.having(*row.parts[1:-1]) for row in rows]  # They held the rules that show which way a row runs.
    if any(cell.kind == "dots" for row in rows for cell in row.parts):
        return _with_dots(cx, tree, rows)
    if ragged := next((row for row in rows if len(row.parts) != len(rows[0].parts)), None):
        message = f"this row has {len(ragged.parts)} entries, but the first has {len(rows[0].parts)}"
        raise cx.unclear(tree, message, at=ragged)
    return _grid(cx, tree, [[_cell(cx, cell) for cell in row.parts] for row in rows])


def listed(cx: Context, tree: Tree) -> Pending:
    """The items of a bracket as a column."""
    return matrix(cx, tree.having(*[spanning("row", item) for item in tree.parts]), tree)


def bracketed_list(cx: Context, tree: Tree) -> Pending:
    """[a, b] is a row, as is (a, b) under a transpose, and [a; b] a column. In notes, (a, b) is either."""
    opener, *separators = tree.text.split()
    cells = tree.parts if separators else [part for part in tree.parts[0].parts if part.kind != "times"]
    likely = opener == "[" or tree in cx.turned
    if set(separators) <= {","} and cx.is_it(f"list at {tree.start}", "row", "column", likely):
        return matrix(cx, tree.having(spanning("row", *cells)), tree)
    return matrix(cx, tree.having(*[spanning("row", cell) for cell in cells]), tree)


def _cell(cx: Context, tree: Tree) -> Pending:
    return flexible(cx, Tree("number", (), tree.source, tree.start, tree.end, "0") if tree.kind == "empty" else tree)


def _grid(cx: Context, tree: Tree, cells: Sequence[Sequence[Pending]]) -> Pending:
    if len(cells) == 1 == len(cells[0]):
        return cells[0][0]
    for row in cells:
        for top, cell in zip(cells[0], row, strict=True):
            if not cx.sizes.unify(row[0].rows, cell.rows):
                raise shape_error("set {} and {} side by side", row[0], cell)
            if not cx.sizes.unify(top.columns, cell.columns):
                raise shape_error("set {} above {}", top, cell)
    rows = cx.sizes.combined(tree, [row[0].rows for row in cells], product=False)
    columns = cx.sizes.combined(tree, [cell.columns for cell in cells[0]], product=False)
    return Pending(tree, lambda: Block([[cell.build() for cell in row] for row in cells]), rows, columns)


def _with_dots(cx: Context, tree: Tree, rows: Sequence[Tree]) -> Pending:
    def across(row: Tree) -> Pending:
        if not any(cell.kind == "dots" for cell in row.parts):
            return _grid(cx, row, [[_cell(cx, cell) for cell in row.parts]])
        columns = [
            None if cell.kind == "dots" else _turned(cx.term(cell)) for cell in row.parts if cell.kind != "empty"
        ]
        return _turned(_stack(cx, row, columns, tree))

    gaps = list(map(is_dots, rows))
    if all(gaps):
        raise cx.unclear(tree, "these dots need an entry on each side")
    terms = [None if gap else across(row) for gap, row in zip(gaps, rows, strict=True)]
    return _stack(cx, tree, terms, tree) if any(gaps) else _grid(cx, tree, [[term] for term in terms if term])


def _turned(term: Pending) -> Pending:
    return Pending(term.tree, lambda: build.transpose(term.build()), term.columns, term.rows, term.heads)


def _stack(cx: Context, tree: Tree, parts: Sequence[Pending | None], whole: Tree) -> Pending:
    """Terms one below another, with None for the dots."""
    at = parts.index(None)
    leading, trailing = ([term for term in side if term] for side in (parts[:at], parts[at:]))
    if not leading or not trailing:
        raise cx.unclear(whole, "these dots need an entry on each side")
    # Entries before the pattern starts, as in (1, x_1, ..., x_p) or (b_0, b_1, ..., b_p), are blocks above it.
    counts = [_count(term.tree, trailing[-1].tree) for term in leading]
    skipped, count = next(((k, count) for k, count in enumerate(counts) if count), (0, 0))
    if not count:
        raise cx.unclear(whole, "cannot tell how many entries these dots stand for", "Count them from 1 to a letter.")
    above, leading = leading[:skipped], leading[skipped:]
    for term in (*leading, *trailing):
        cx.alike("set {} above {}", leading[0], term)

    def make() -> Node:
        first, last = [term.build() for term in leading], [term.build() for term in trailing]
        found = progression(first, last)
        if not found or found[0] or found[-1] < len(last) or (start := build.value_of(found[3])) is None:
            raise cx.unclear(whole, "cannot tell the pattern of these dots")
        body, index = found[1:3]
        body = substitute(body, {index: build.add(index, build.number(start - 1))})
        return Stack(body, index, Range(build.ONE, build.size(count)))

    rows = cx.sizes.combined(tree, [Size(count), leading[0].rows], product=True)
    return _grid(cx, tree, [[term] for term in (*above, Pending(tree, make, rows, leading[0].columns))])


def _count(first: Tree, last: Tree) -> Dim | None:
    """How many entries there are from the first to the last, by the number that counts them."""
    pairs = [(first, last)]
    while pairs:
        a, b = pairs.pop(0)
        if (
            a.kind == "number"
            and a.text.isdigit()
            and a.key != b.key
            and (a is not first or b.kind != "name" or b.plain)
        ):
            with suppress(DeriveError):
                count = add_dims(dimension(b), 1 - int(a.text))
                if isinstance(count, str) or (isinstance(count, int) and count > 1):
                    return count
        if a.kind == b.kind and len(a.parts) == len(b.parts):
            pairs += zip(a.parts, b.parts, strict=True)
    return None


def entry(cx: Context, tree: Tree) -> Pending:
    """A subscript on more than a name."""
    base, script = tree.parts
    if base.kind == "number" and base.text in ("0", "1") and script.kind == "sub":
        return names.filled(cx, tree, base.text, "", script.parts)
    if [item.text for item in script.parts] == ["+"] and base.kind == "group" and not cx.lenient:
        cx.take(script)
        cx.spell("relu", "_+")
        term = cx.term(base) if script.kind == "sub" else cx.scalar("take the positive part of {}", base)
        term.suggest_number()
        return term.into(tree, lambda x: Call("relu", x))
    if (
        script.kind == "tag"
        or len(script.parts) > 2
        or any(item.kind == "label" or item.key == "0" for item in script.parts)
    ):
        cx.take(script)
        return opaque_term(cx, tree, "(#)" + script_spelling([script], never, tex=True), [base])
    return entries.entry(cx, tree, cx.term(base), script.parts)
