"""The last doubts before a step is called wrong: guesses about shapes and sizes that may have been mistaken."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from derive.checking.notes.attempts import Success
from derive.checking.notes.inquiry import Inquiry
from derive.checking.notes.misses import Miss
from derive.checking.notes.senses import Sense, UpToConstant, elsewhere
from derive.checking.notes.slack import variables
from derive.checking.notes.unfolding import atoms
from derive.checking.notes.dependence import stem_of
from derive.expressions import build
from derive.expressions.nodes import Add, Diag, Entry, Equation, Member, Mul, Pow, Sum, Symbol, Transpose
from derive.expressions.node import Node
from derive.expressions.shapes import letters
from derive.expressions.walk import ordered_symbols, subterms
from derive.oracle.oracle import Oracle

_STRUCTURES = 12
# The structures that would explain each kind of edit away.
_EXCUSES = {
    "factor": ("simplex", "binary", "orthogonal", "idempotent", "diagonal", "centred", "residual"),
    "term": ("centred", "residual", "simplex", "orthogonal"),
    "power": ("binary", "idempotent"),
    "order": ("diagonal",),
    "inverse": ("orthogonal",),
}


def as_rows(inquiry: Inquiry) -> Success | None:
    """How the step holds if its vectors are rows."""
    symbols = inquiry.reading.symbols.values() if inquiry.reading else ()
    rows = {
        s.name: "row vector"
        for s in (*symbols, *inquiry.bent)
        if s.shape[1] == 1 and (not s.scalar or s in inquiry.bent)
    }
    rows |= {s.name: "row vector" for s in symbols if "#" in s.name and not s.scalar and s.shape[0] != s.shape[1]}
    other = inquiry.assuming(rows) if rows and not inquiry.knowledge.are_columns(rows) else None
    return (
        other.success
        if other
        and other.reading
        and not any(other.reading.symbols[name].scalar for name in rows if name in other.reading.symbols)
        else None
    )


def holds_for_scalars(inquiry: Inquiry) -> bool:
    symbols = inquiry.reading.symbols.values() if inquiry.reading else ()
    arrays = {symbol.name: "scalar" for symbol in symbols if not symbol.scalar}
    return bool(arrays and inquiry.assuming(arrays).success)


def holds_at_some_sizes(inquiry: Inquiry, miss: Miss) -> bool:
    """Whether it holds if a size that was only inferred is one of those that are written."""
    symbols = ordered_symbols(*miss.sides)
    in_step = {part.text for part in inquiry.tree.walk() if part.plain}
    sizes = dict.fromkeys(
        letter for s in symbols for letter in (_letters(s) if "size" not in s.properties else [s.name])
    )
    guessed = [letter for letter in sizes if letter not in in_step]
    for written in (
        [letter for letter in in_step & inquiry.reading.sizes if guessed and type(miss.sense) is Sense][:3]
        if inquiry.reading
        else ()
    ):
        for some in [guessed, *([letter] for letter in guessed[:3] if len(guessed) > 1)]:
            same = [Equation(build.size(letter), build.size(written)) for letter in some]
            oracle = Oracle([*miss.sense.oracle.statements, *same], lenient=True, frugal=True)
            if oracle.confirms(*miss.sides):
                return True
    return False


def holds_up_to_constant(inquiry: Inquiry, miss: Miss) -> bool:
    """Whether a function's value has only lost a term or factor that is free of its variables."""
    stems = variables(inquiry.step.head.tree)
    varied = elsewhere(s for s in ordered_symbols(*miss.sides) if stem_of(s) in stems and atoms(s))
    if not varied or miss.state.constraints or not miss.sides[0].scalar:
        return False
    senses = (UpToConstant(miss.sense.oracle, operation=operation, varied=varied) for operation in (Add, Mul))
    return any(sense.decide(*miss.sides).status == "equal" for sense in senses)


def holds_with_structure(inquiry: Inquiry, miss: Miss) -> bool:
    """Whether it holds if one symbol has a structure that the document's words touch on."""
    kind = miss.edit.kind if miss.edit else "factor"
    if miss.edit and kind == "inverse" and _transposes(miss.edit.old) == _transposes(miss.edit.new):
        return False
    topics = inquiry.knowledge.topics.intersection(_EXCUSES.get(kind, ()))
    if type(miss.sense) is not Sense or not topics:
        return False
    found = (premise for topic, premise in _structures(miss.sides) if topic in topics)
    oracles = (miss.sense.oracle.given(premise) for premise in islice(dict.fromkeys(found), _STRUCTURES))
    return any(oracle.is_able and oracle.confirms(*miss.sides) for oracle in oracles)


def _structures(sides: tuple[Node, Node]) -> Iterator[tuple[str, Node]]:
    for total in (part for side in sides for part in subterms(side) if type(part) is Sum):
        for part in subterms(total.arg):
            if type(part) in (Member, Entry) and type(part.args[0]) is Symbol and total.index in part.args[1:]:
                is_residual = re.search(r"epsilon|\b[eur]\b", part.args[0].name.replace("_", " "))
                yield "residual" if is_residual else "centred", Equation(total.over(part), build.zero(part.shape))
                if part.scalar:
                    yield "simplex", Equation(total.over(part), build.ONE)
                    yield "binary", Equation(Pow(part, build.TWO), part)
    for symbol in ordered_symbols(*sides):
        rows, columns = symbol.shape
        if rows != 1 and "#" not in symbol.name:
            yield "orthogonal", Equation(Mul(Transpose(symbol), symbol), build.identity(columns))
            if rows == columns:
                yield "idempotent", Equation(Mul(symbol, symbol), symbol)
                yield "diagonal", Equation(symbol, Diag(Symbol(f"{symbol.name}'", (rows, 1))))


def _transposes(node: Node) -> int:
    return sum(type(part) is Transpose for part in subterms(node))


def _letters(symbol: Symbol) -> Iterator[str]:
    return (letter for dim in symbol.shape for letter in letters(dim))
