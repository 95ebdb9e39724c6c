"""Numbers as a teacher types them. What could be read in two ways is refused."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from flint import fmpq

from derive import limits
from derive.handouts.examples.arrays import Array, array
from derive.handouts.source.directives import Instruction

_DECIMAL = r"(?:\d{1,18}(?:\.\d{0,18})?|\.\d{1,18})"
_ENTRY = re.compile(
    rf"(?P<sign>[-+]?)(?:(?:(?P<whole>\d{{1,18}})_)?_?(?P<top>-?{_DECIMAL})(?:/(?P<bottom>{_DECIMAL}))?)"
    r"~?(?:[eE](?P<exponent>[-+]?\d{1,2}))?(?P<percent>%?)"
)
_VULGAR = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4", "⅕": "1/5", "⅛": "1/8"}
# In order. A fraction is put between `_` and `~`, so that one and a half is told from eleven halves.
_SPELLINGS = (
    (r"[−–]", "-"),
    (r"\\(?:left|right)\b|\\(?:begin|end)\{[bpB]?matrix\}|\$", " "),
    (r"(?<=\d)(?:\\,|[\u2009\u202f])(?=\d{3}(?!\d))", ""),
    (r"(?<![\d.}])\d{1,3}(?:\{,\}\d{3}){2,}(?!\d)", lambda match: match[0].replace("{,}", "")),
    (r"(?<=\d)\{,\}(?=(?:\d{1,2}|\d{4,})(?!\d))|(?<=\b0)\{,\}", "."),
    (r"(?:\s|\\,)*\\?%", "%"),
    (r"\\[dt]?frac\s*(?:\{([^{}]*)\}|(\d))\s*(?:\{([^{}]*)\}|(\d))", r"_\1\2/\3\4~"),
    (f"[{''.join(_VULGAR)}]", lambda match: "_" + _VULGAR[match[0]]),
    (r"(\d)\s*(?:\\times|\\cdot|[×·*])\s*10\^(?:\{([-+]?\d+)\}|([-+]?\d+))", r"\1e\2\3"),
    (r"(?<![\d./])10\^(?:\{([-+]?\d+)\}|([-+]?\d+))", r"1e\1\2"),
    (r"\\\\|\]\s*,?\s*\[|\)\s*,?\s*\(", ";"),
    (r"(?:^|(?<=;))[\s\[(]+|[\s\])]+(?=;|$)", ""),
)
_HOW = "Write them as in `X = [1 0; 1 2], y = [3 1/2], c = 1200.5`."


def assignments(directive: Instruction) -> Iterator[Instruction]:
    """Each `name = numbers`. A comma that no name follows is left among the numbers."""
    pending: Instruction | None = None
    for part in directive.listed():
        if pending and "=" not in part.text:
            part = directive.part(*(end - directive.place.start for end in (pending.place.start, part.place.end)))
        elif pending:
            yield pending
        pending = part
    yield from [pending] if pending else []


def table_of(text: str, assignment: Instruction) -> Array:
    """`[1 2; 3 4]`, or a matrix in LaTeX. None stands for each `?`."""
    is_bracketed = bool(re.search(r"[\[(]|\\begin", text))
    for pattern, standard in _SPELLINGS:
        text = re.sub(pattern, standard, text)
    rows = [row.strip() for row in text.split(";") if row.strip()]
    for row in rows:
        if cause := _doubt(row, is_bracketed):
            hint = "Write 1200 for 1,200, 1.5 for 1,5 and 3/2 for 1 1/2, and part the entries all in one way."
            raise assignment.error(f"these numbers could be read in two ways, as {cause}", hint)
    cells = [
        ["".join(re.split(r"(?<=-)\s+|\s+(?=_)", cell.strip())) for cell in row.split("&")]
        if "&" in row
        else re.split(r"\s*,\s*|\s+", row.removesuffix(",").strip())
        for row in rows
    ]
    if not cells:
        raise assignment.error("these numbers cannot be read", _HOW)
    numbers = [[_number(cell, assignment) for cell in row] for row in cells]
    if len(set(map(len, numbers))) > 1:
        raise assignment.error("these rows differ in length")
    if max(len(numbers), len(numbers[0])) > limits.EXAMPLE_SIZE:
        raise assignment.error(f"an example has at most {limits.EXAMPLE_SIZE} rows and columns")
    return array(numbers)


def _doubt(row: str, is_bracketed: bool) -> str | None:
    has_spaces = re.search(r"[^\s,&-]\s+[^\s,&]", row)
    if "{,}" in row or (re.search(r"\d,\d", row) and (has_spaces or re.search(r",\s|\s,|&", row) or not is_bracketed)):
        return "a comma between digits may be part of a number"
    if re.search(r"\d[\s,]0\d\d(?!\d)|\d\u00a0\d{3}(?!\d)", row):
        return "three digits after a gap may be thousands"
    if "&" not in row and re.search(r"\d\s+_\d/\d(?!~)", row):
        return "a number and the fraction after it may be one or two"
    return "commas and spaces both part them" if "," in row and has_spaces else None


def _number(entry: str, assignment: Instruction) -> Any:
    if entry == "?":
        return None
    parts = _ENTRY.fullmatch(entry)
    bottom = Fraction(parts["bottom"] or 1) if parts else 0
    if not parts or not bottom or (parts["bottom"] and parts["exponent"]) or ("-" in parts["top"] and "_" not in entry):
        raise assignment.error(f"these numbers cannot be read, at {re.sub('[_~]', '', entry) or 'a comma'}", _HOW)
    value = Fraction(parts["top"]) / bottom
    if parts["whole"] and not (parts["bottom"] and 0 < value < 1):
        raise assignment.error("a whole number before a fraction is neither a mixed number nor a product", _HOW)
    value = (value + int(parts["whole"] or 0)) * Fraction(10) ** (
        int(parts["exponent"] or 0) - 2 * len(parts["percent"])
    )
    return fmpq(value.numerator, value.denominator) * (-1 if parts["sign"] == "-" else 1)
