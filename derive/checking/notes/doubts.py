"""The last doubts before a step is called wrong: guesses about shapes and sizes that may have been mistaken."""

from __future__ import annotations

from collections.abc import Iterator

from derive.checking.notes.attempts import Success
from derive.checking.notes.inquiry import Inquiry
from derive.checking.notes.misses import Miss
from derive.checking.notes.senses import Sense
from derive.expressions import build
from derive.expressions.nodes import Equation, Symbol
from derive.expressions.shapes import letters
from derive.expressions.walk import ordered_symbols
from derive.oracle.oracle import Oracle


def as_rows(inquiry: Inquiry) -> Success | None:
    """How the step holds if its vectors are rows."""
    symbols = inquiry.reading.symbols.values() if inquiry.reading else ()
    rows = {s.name: "row vector" for s in (*symbols, *inquiry.bent) if s.shape[1] == 1 and (not s.scalar or s in inquiry.bent)}
    rows |= {s.name: "row vector" for s in symbols if "#" in s.name and not s.scalar and s.shape[0] != s.shape[1]}
    other = inquiry.assuming(rows) if rows and not inquiry.knowledge.are_columns(rows) else None
    return other.success if other and other.reading and not any(other.reading.symbols[name].scalar for name in rows if name in other.reading.symbols) else None


def holds_for_scalars(inquiry: Inquiry) -> bool:
    symbols = inquiry.reading.symbols.values() if inquiry.reading else ()
    arrays = {symbol.name: "scalar" for symbol in symbols if not symbol.scalar}
    return bool(arrays and inquiry.assuming(arrays).success)


def holds_at_some_sizes(inquiry: Inquiry, miss: Miss) -> bool:
    """Whether it holds if a size that was only inferred is one of those that are written."""
    symbols = ordered_symbols(*miss.sides)
    in_step = {part.text for part in inquiry.tree.walk() if part.plain}
    sizes = dict.fromkeys(letter for s in symbols for letter in (_letters(s) if "size" not in s.properties else [s.name]))
    guessed = [letter for letter in sizes if letter not in in_step]
    for written in [letter for letter in in_step & inquiry.reading.sizes if guessed and type(miss.sense) is Sense][:3] if inquiry.reading else ():
        for some in [guessed, *([letter] for letter in guessed[:3] if len(guessed) > 1)]:
            same = [Equation(build.size(letter), build.size(written)) for letter in some]
            oracle = Oracle([*miss.sense.oracle.statements, *same], lenient=True, frugal=True)
            if oracle.confirms(*miss.sides):
                return True
    return False


def _letters(symbol: Symbol) -> Iterator[str]:
    return (letter for dim in symbol.shape for letter in letters(dim))
