"""Fits lines of maths to the width of a page: which lines align, and where a long one breaks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from derive.pages.page import Line

Measure = Callable[[str], float]
_OPERATORS = "cdot|odot|otimes|oslash|circ|pm|mp|times|cap|cup"
_BETWEEN_SIDES = "[lgn]eq?|sim|propto|succeq|preceq|succ|prec|perp|mid|overset"
_SIGN = re.compile(rf"^((?:\\(?:changed|answer)\{{)?)(?=[-+=<>/]|\\,\\\||\\(?:{_OPERATORS}|{_BETWEEN_SIDES})\b)")
_RELATION = re.compile(
    r"\\(?:[lgn]eq?(?:slant)?|[lg]t|approx|sim|propto|equiv|implies|iff|q?quad|\w*(?:arrow|eq+|colon)|therefore)\b"
)


class Row(NamedTuple):
    """What is set on one baseline. The last row of a line has its reason and number."""

    left: str
    right: str
    width: float  # of `right`, with the indent of a continued row
    continued: bool
    ends: Line | None


class AlignedLines(NamedTuple):
    """Lines that align at their relations, `column` from the margin."""

    lines: list[Line]
    rows: list[Row]
    column: float

    @property
    def width(self) -> float:
        return self.column + max(row.width for row in self.rows)


def fit(lines: Sequence[Line], measure: Measure, room: float, indent: float) -> list[AlignedLines]:
    def width(pieces: Sequence[str]) -> float:
        return sum(map(measure, pieces))

    groups: list[tuple[list[Line], float, float]] = []  # the lines, and their widest left and right sides
    for chain in _chains(lines):
        left, right = width(chain[0].left), max(width(line.right) for line in chain)
        if left > room / 5 and left + right > room * (0.8 if len(chain) > 1 else 1):
            chain, left, right = _unaligned(chain, apart=len(chain) > 1 or right > room / 5), 0, room
        if groups:
            members, widest_left, widest_right = groups[-1]
            alone = max(widest_left + widest_right, left + right)
            widest_left, widest_right = max(widest_left, left), max(widest_right, right)
            if widest_left + widest_right <= max(0.7 * room, min(room, alone + 0.08 * room)):
                groups[-1] = members + chain, widest_left, widest_right
                continue
        groups.append((chain, left, right))
    return [
        AlignedLines(members, [row for line in members for row in _rows(line, measure, room - column, indent)], column)
        for members, column, _ in groups
    ]


def _chains(lines: Sequence[Line]) -> list[list[Line]]:
    """Each line that has a left side, with those that go on from it."""
    chains: list[list[Line]] = []
    for line in lines:
        if line.left or not chains:
            chains.append([])
        chains[-1].append(line)
    return chains


def _unaligned(chain: list[Line], apart: bool) -> list[Line]:
    """The chain with its long left side at the margin: on a line of its own, if `apart`."""
    first, *rest = chain
    if apart:
        return [Line((), first.left), first._replace(left=()), *rest]
    return [first._replace(left=(), right=first.left + first.right)]


def _rows(line: Line, measure: Measure, room: float, indent: float) -> Iterator[Row]:
    """A row ends before its last operator that fits. A product that must break goes on with a dot."""
    pieces, start = list(line.right), 0
    while start < len(pieces):
        end, used = start + 1, indent * (start > 0) + measure(pieces[start])
        while end < len(pieces) and used + measure(pieces[end]) <= room:
            end, used = end + 1, used + measure(pieces[end])
        if end < len(pieces):
            joints = (k for k in range(end, start, -1) if _is_joint(pieces[k - 1], pieces[k]))
            if joint := next(joints, None):
                end, used = joint, used - sum(map(measure, pieces[joint:end]))
            else:
                pieces[end] = rf"\cdot {pieces[end]}"
        left = "" if start else joined(line.left)
        yield Row(left, joined(pieces[start:end], start > 0), used, start > 0, line if end == len(pieces) else None)
        start = end


def _is_joint(before: str, piece: str) -> bool:
    return bool(_SIGN.match(piece) or _RELATION.match(piece)) or before.endswith((",", ";", r"\quad"))


def opens_with_relation(piece: str) -> bool:
    return bool(re.match(rf"[=<>]|\\(?:{_BETWEEN_SIDES})\b", piece))


def joined(pieces: Sequence[str], continued: bool = False) -> str:
    """Pieces as one formula. An operator that opens a row or a mark is still spaced as one between two terms."""
    text, open_mark = "", None
    for k, piece in enumerate(pieces):
        if open_mark and open_mark == _mark_round(piece):
            text = f"{text[:-1]} {piece.removeprefix(open_mark)}"
        else:
            spaced = piece[:1] == "\\" if k else continued
            text += " " * (k > 0) + (_SIGN.sub(r"\1{}", piece) if spaced else piece)
        open_mark = _mark_round(re.sub("^[-+=] ", "", piece))
    return text


def _mark_round(piece: str) -> str | None:
    """The opening of the mark that holds the whole piece, if one does."""
    opening = re.match(r"\\(?:changed|answer)\{", piece)
    inside = re.findall(r"\\.|[{}]", piece[opening.end() : -1]) if opening else []
    depths = accumulate((token == "{") - (token == "}") for token in inside)
    return opening[0] if opening and min(depths, default=0) >= 0 else None
