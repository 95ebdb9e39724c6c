"""From the record of a derivation to the blocks of a page."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.relations import Sign
from derive.expressions.shapes import is_anonymous
from derive.expressions.walk import Span, subterms
from derive.kernel.record import Step
from derive.kernel.transcript import Transcript
from derive.latex.printing.write import latex, pieces, spelling
from derive.pages.inferred import worth_stating
from derive.pages.page import (
    Block,
    Citation,
    Heading,
    KnownSymbol,
    Line,
    Lines,
    Page,
    Paragraph,
    Phrase,
    ProblemStatement,
    Prose,
    Result,
)

Marks = Mapping[Span, Callable[[str], str]]
Sides = tuple[tuple[str, ...], tuple[str, ...]]
_BLANKS = re.compile(r"(\\blank\{\d+\}\{\d+\})(?:\s+\1)+")
_RELATIONS = ("= ", "< ", "> ", r"\le ", r"\ge ", r"\ne ", r"\sim ", r"\propto ", r"\succeq ", r"\preceq ", r"\overset")


@dataclass(frozen=True)
class Shown:
    """A step as one copy of a page shows it."""

    step: Step
    marks: Marks = field(default_factory=dict)
    reason: Prose = ""
    number: str | None = None
    heading: Prose = ""
    note: Prose = ""
    remark: Prose = ""  # follows the line
    opens: bool = False  # its sub-steps go with it
    boxed: bool = False

    @cached_property
    def sides(self) -> list[Sides]:
        """The pieces of each of its lines. A result's box has no colour."""
        marks = {span: wrap for span, wrap in self.marks.items() if not (self.boxed and wrap is changed)}
        node = self.step.expr
        return _statement(node, marks) if isinstance(node, n.Statement) else [((), _cut(node, marks))]


def page_of(derivation: Transcript) -> Page:
    return Page(derivation.title, numbered([problem_of(derivation), *body_of(derivation)]))


def body_of(derivation: Transcript, level: int = 1) -> list[Block]:
    """All its steps and its conclusion, with equations numbered from 1 and headings at this level."""
    labels = [step.label for step in derivation.steps if step.label]
    numbers = {label: str(k) for k, label in enumerate(labels, 1)}
    return blocks_of(shown_steps(derivation.steps, numbers), derivation, level=level)


def numbered(blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with the outermost headings counted if there are several."""
    sections = [k for k, block in enumerate(blocks) if isinstance(block, Heading) and block.level == 1]
    counts = {k: str(count) for count, k in enumerate(sections, 1)} if len(sections) > 1 else {}
    return [b._replace(number=counts.get(k)) if isinstance(b, Heading) else b for k, b in enumerate(blocks)]


def problem_of(derivation: Transcript) -> ProblemStatement:
    parts = [part for node in (derivation.subject, *derivation.premises) for part in subterms(node)]
    written = [
        derivation.subject,
        *derivation.premises,
        *(s.expr for s in derivation.record if derivation.verb == "lines"),
    ]
    lettered = (part for part in reversed(parts) if type(part) is n.Member)
    members = {part.arg: latex(part) for part in lettered if all(type(arg) is n.Symbol for arg in part.args)}

    def facts(symbols: Sequence[n.Symbol]) -> list[KnownSymbol]:
        return [_fact(symbol, members.get(symbol)) for symbol in symbols if not symbol.is_counter]

    return ProblemStatement(
        derivation.verb,
        " ".join(pieces(derivation.subject)),
        [latex(node) for node in derivation.unknowns],
        [latex(node) for node in derivation.constraints],
        [" ".join(pieces(node)) for node in derivation.premises if not isinstance(node.args[-1], n.Stack)],
        facts(derivation.declared),
        facts(worth_stating(derivation.inferred, written)),
    )


def _fact(symbol: n.Symbol, member: str | None) -> KnownSymbol:
    rows, columns = (None if is_anonymous(dim) else str(dim) for dim in symbol.shape)
    fact = KnownSymbol(member or spelling(symbol), "matrix", rows, columns, sorted(symbol.properties))
    if columns == "1":
        return fact._replace(kind="scalar" if rows == "1" else "vector")
    return fact._replace(kind="row vector") if rows == "1" else fact


def shown_steps(steps: Sequence[Step], numbers: Mapping[str, str]) -> list[Shown]:
    """The steps as notes show them: with reasons, and what changed in colour."""
    return [
        Shown(
            step,
            {span: changed for span in step.position if span.path or not isinstance(step.expr, n.Statement)},
            [step.reason, " ", Citation(numbers[step.cites])] if step.cites and step.cites in numbers else step.reason,
            numbers.get(step.label or ""),
            step.heading or "",
            step.note or "",
            opens=True,
            boxed=step.is_result,
        )
        for step in steps
    ]


def changed(text: str) -> str:
    return rf"\changed{{{text}}}"


def blocks_of(
    steps: Sequence[Shown], ending: Transcript | None = None, title: Prose = "", level: int = 1
) -> list[Block]:
    """Runs of lines, with their headings and remarks, and the conditions and conclusion of `ending`."""
    blocks: list[Block] = []
    for shown, lines in _lines(steps):
        if shown.heading:
            blocks.append(Heading(level, shown.heading))
        if shown.note:
            blocks.append(Paragraph(shown.note, leads=True))
        last = blocks[-1] if blocks else None
        if isinstance(last, Lines | Result) and isinstance(last, Result) == shown.boxed:
            last.lines.extend(lines)
        elif lines:
            blocks.append(Result(lines, title) if shown.boxed else Lines(lines))
        if shown.remark:
            blocks.append(Paragraph(shown.remark))
    if ending:
        conditions = tuple(condition.prose for condition in ending.conditions)
        results = [(k, block) for k, block in enumerate(blocks) if isinstance(block, Result)]
        if results:
            blocks[results[-1][0]] = results[-1][1]._replace(conditions=conditions)
        elif conditions:
            blocks.append(Phrase("provided", (conditions,), leads=False))
        if ending.conclusion:
            blocks.append(Paragraph(ending.conclusion))
        if taken := ending.conventions:
            blocks.append(on_conventions(taken))
    return blocks


def on_conventions(taken: Sequence[str]) -> Paragraph:
    return Paragraph(f"Here {', and '.join(taken)}.")


def continues(step: Step) -> bool:
    """Whether the line is written "= expr"."""
    return step.before is not None and not isinstance(step.expr, n.Statement)


def shares_line(step: Step, following: Sequence[Step]) -> bool:
    """Whether the step only starts a chain, and so stands at the left of the line that follows it."""
    starts = step.before is None and not isinstance(step.expr, n.Statement) and not step.label
    return starts and any(continues(after) and not (after.heading or after.note) for after in following)


def _lines(steps: Sequence[Shown]) -> Iterator[tuple[Shown, list[Line]]]:
    """Each step's lines. An expression that only starts a chain shares the line of the step after it."""
    start, waiting = None, False  # the step that began the chain in hand, and whether it is still to be written
    so_far: Sign | None = Sign.EQUAL  # between that step and this
    for shown, following in zip(steps, (*steps[1:], None), strict=False):
        step, sides = shown.step, shown.sides
        if continues(step):
            first, *rest = sides[0][1]
            so_far = so_far and so_far.then(step.sign)
            is_restated = bool(waiting or (shown.boxed and so_far))  # the start of the chain stands at its left
            sign = replace(step, sign=so_far).relation if is_restated and so_far else step.relation
            left, right = Shown(start.step).sides[-1] if start and is_restated else ((), ())
            sides, waiting = [(left or right, (f"{sign} {first}", *rest))], False
        else:
            parted = shown.number or shown.remark or shown.boxed or shown.marks or isinstance(step.expr, n.Statement)
            goes_on = following and continues(following.step) and not (following.heading or following.note)
            start, waiting, so_far = shown, bool(goes_on and not parted), Sign.EQUAL
            sides = [] if waiting else sides
        lines = [Line(left, right) for left, right in sides]
        if lines:
            lines[0] = lines[0]._replace(reason=shown.reason, substeps=_substeps(step) if shown.opens else ())
            lines[-1] = lines[-1]._replace(number=shown.number)
        yield shown, lines


def _substeps(step: Step) -> tuple[Line, ...]:
    plain = [Shown(s.step, s.marks, s.reason, opens=True) for s in shown_steps(step.substeps, {})]
    return tuple(line for _, lines in _lines(plain) for line in lines) if len(plain) > 1 else ()


def _statement(node: Node, marks: Marks) -> list[Sides]:
    """The two sides of a statement. A system has a line for each of its statements, unless it is a chain."""
    if isinstance(node, n.System) and not all(a.args[-1] == b.args[0] for a, b in pairwise(node.args)):
        return [sides for k, part in enumerate(node.args) for sides in _statement(part, _below(marks, k, part))]
    cut = _cut(node, marks)
    at = next((k for k, piece in enumerate(cut) if piece.startswith(_RELATIONS)), 0)
    return [(cut[:at], cut[at:])]


def _below(marks: Marks, k: int, part: Node) -> Marks:
    inner = {Span(span.path[1:], span.run): wrap for span, wrap in marks.items() if span.path[:1] == (k,)}
    whole = inner.pop(Span(()), None)
    return {Span((side,)): whole for side in range(len(part.args))} if whole else inner


def _cut(node: Node, marks: Marks) -> tuple[str, ...]:
    """The pieces, with one blank for a part that was cut into several."""
    return tuple(_BLANKS.sub(r"\1", "\n".join(pieces(node, marks))).split("\n"))
