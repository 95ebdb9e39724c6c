"""A chain with the lemmas that its steps need, and how they are written out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.engine.prove.chains import Chain, backwards, condensed
from derive.engine.prove.writing import write
from derive.engine.sheet import Sheet
from derive.expressions.node import Node
from derive.kernel.record import Step
from derive.latex.printing.write import latex


class Argument(NamedTuple):
    chain: Chain = ()
    lemmas: tuple[Lemma, ...] = ()

    def then(self, other: Argument) -> Argument:
        return Argument((*self.chain, *other.chain), (*self.lemmas, *other.lemmas))

    @property
    def backwards(self) -> Argument:
        return Argument(backwards(self.chain), self.lemmas)

    def between(self, forth: Chain, back: Chain) -> Argument:
        """With the equal steps that led to its ends from two other lines."""
        return Argument((*condensed(forth, True), *self.chain, *backwards(condensed(back, True))), self.lemmas)


class Lemma(NamedTuple):
    start: Node
    argument: Argument
    supposing: tuple[Node, ...] = ()


def lines_of(lemma: Lemma) -> list[Step]:
    """The lemmas, and then the chain."""
    sheet = Sheet(lemma.start)
    write(sheet, lemma.argument.chain)
    earlier = [line for other in dict.fromkeys(lemma.argument.lemmas) for line in lines_of(other)]
    return [replace(line, supposing=(*lemma.supposing, *line.supposing)) for line in (*earlier, *sheet.steps)]


def announced(lines: Sequence[Step]) -> Iterator[Step]:
    """With a sentence wherever what is supposed changes."""
    supposed: tuple[Node, ...] = ()
    for line in lines:
        if line.supposing != supposed:
            said = " and ".join(f"${latex(statement)}$" for statement in line.supposing)
            note = " ".join(filter(None, (f"Where {said}:" if said else "So in general:", line.note)))
            line, supposed = replace(line, note=note), line.supposing
        yield line
