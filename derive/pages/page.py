r"""What stands on a page, in no particular format. A template has one macro for each class here.

A page holds only text and LaTeX, so what is left out of a student's page can reach no file.
Its LaTeX may use three marks: `\changed{...}`, `\answer{...}` and `\blank{width}{height}`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

Style = Literal["strong", "emphasis", "struck", "answer"]
Point = Sequence[float]
Mode = Literal["notes", "student", "key"]
PAPERS = {"a4": (210, 297), "a5": (148, 210), "letter": (215.9, 279.4), "legal": (215.9, 355.6)}  # in millimetres
_MATHS = re.compile(r"(?<!\\)\$((?:\\.|[^\\$])+)\$", re.DOTALL)

# Inside a paragraph


class Words(NamedTuple):
    text: str


class Maths(NamedTuple):
    latex: str


class Code(NamedTuple):
    text: str


class Styled(NamedTuple):
    style: Style
    content: Prose


class Link(NamedTuple):
    address: str
    content: Prose


class Citation(NamedTuple):
    number: str


class LineBreak(NamedTuple):
    pass


class Gap(NamedTuple):
    """Room for a student to write a few words."""


class Footnote(NamedTuple):
    """Where a note is cited. Only its first citation has its `blocks`."""

    label: str
    number: int = 0
    blocks: list[Block] | None = None


# A string is plain text with LaTeX between dollar signs, as the engine writes it.
Prose: TypeAlias = "str | Words | Maths | Code | Styled | Link | Citation | LineBreak | Gap | Footnote | list[Prose]"


def inlines(prose: str) -> list[Prose]:
    """The words of a string, and the LaTeX between its dollar signs."""
    return [Maths(part) if k % 2 else Words(part) for k, part in enumerate(_MATHS.split(prose)) if part]


# Derivations


class Line(NamedTuple):
    """One line of maths, in the pieces between which it may break. `right` starts with the relation."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    reason: Prose = ""
    number: str | None = None
    substeps: tuple[Line, ...] = ()


class Lines(NamedTuple):
    lines: list[Line]
    centred: bool = False
    is_claim: bool = True  # False where lines are blanked, shuffled or wrong on purpose


class Result(NamedTuple):
    lines: list[Line]
    title: Prose = ""
    conditions: tuple[str, ...] = ()
    is_claim: bool = True


class KnownSymbol(NamedTuple):
    """What is known of a symbol. A size that nobody named is None."""

    symbol: str
    kind: Literal["scalar", "vector", "row vector", "matrix"]
    rows: str | None
    columns: str | None
    properties: list[str]


class ProblemStatement(NamedTuple):
    verb: str
    subject: str
    unknowns: list[str]
    constraints: list[str]
    premises: list[str]
    declared: list[KnownSymbol]
    inferred: list[KnownSymbol]
    is_shown: bool = True  # Markdown keeps the shapes in comments either way, for `derive check`

    @property
    def macro(self) -> str:
        return "problem"


class Phrase(NamedTuple):
    """A paragraph whose words are those of the macro `name` in `wording.txt`."""

    name: str
    values: tuple[object, ...] = ()
    is_answer: bool = False
    leads: bool = True


class Question(NamedTuple):
    prompt: Prose
    answer: Prose = ""
    rules: int = 0  # lines to write on


# The rest of a handout


class Heading(NamedTuple):
    level: int  # from 1, and never more than one deeper than the heading before
    content: Prose
    number: str | None = None


class Paragraph(NamedTuple):
    content: Prose
    leads: bool = False  # it stays on one page with what follows


class Items(NamedTuple):
    items: list[list[Block]]
    start: int | None = None  # None for bullets


class Quote(NamedTuple):
    blocks: list[Block]


class Table(NamedTuple):
    header: list[Prose]
    rows: list[list[Prose]]
    alignments: list[str]  # "left", "center" or "right"


class Listing(NamedTuple):
    text: str


class Divider(NamedTuple):
    pass


class Figure(NamedTuple):
    data: bytes
    suffix: str  # ".svg", ".png", ".jpg", ".gif" or ".webp"
    description: Prose


class Axis(NamedTuple):
    low: float
    high: float
    ticks: list[float]
    label: str


class Plot(NamedTuple):
    kind: Literal["fit", "contours", "likelihood", "posterior"]
    across: Axis
    up: Axis
    curves: Sequence[Sequence[Point]] = ()  # of a posterior: the prior, the likelihood and itself
    residuals: Sequence[Sequence[Point]] = ()  # among contours, the constraints
    points: Sequence[Point] = ()
    optimum: Point | None = None


class Figures(NamedTuple):
    """Pictures in a row or, with `beside`, at the right of those blocks."""

    figures: list[Figure | Plot]
    beside: list[Block] | None = None


class Footnotes(NamedTuple):
    """The last block, for formats that have no pages."""

    notes: list[Footnote]


Block: TypeAlias = (
    Lines
    | Result
    | ProblemStatement
    | Phrase
    | Question
    | Heading
    | Paragraph
    | Items
    | Quote
    | Table
    | Listing
    | Divider
    | Figures
    | Footnotes
)


@dataclass(frozen=True)
class Page:
    title: Prose
    blocks: list[Block]
    course: Prose = ""
    author: Prose = ""
    date: Prose = ""
    paper: str = "a4"
    language: str = "en"
    mode: Mode = "notes"
    variant: int | None = None
    title_notes: Prose = ""  # the footnotes that the title cites, which a running title leaves out
