"""The verdict on one claim, in each format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from derive.errors import DeriveError
from derive.expressions.build import ZERO
from derive.expressions.nodes import Symbol
from derive.kernel.transcript import Transcript
from derive.pages.from_derivation import body_of, on_conventions, problem_of
from derive.pages.page import Block, Heading, Line, Lines, Page, Paragraph, Phrase, Result
from derive.rendering.formats import FORMATS, render_page


@dataclass(frozen=True)
class Explained:
    """All that is shown of a verdict. Sentences are prose, with LaTeX between dollar signs."""

    verdict: str
    claim: tuple[str, ...]  # LaTeX, in the pieces between which it may break
    premises: tuple[str, ...]
    inferred: tuple[Symbol, ...]
    sentences: tuple[str, ...]
    fix: tuple[str, ...]
    proof: Transcript | None
    conventions: Sequence[str] = ()  # a proof gives its own


def page_of(found: Explained) -> Page:
    blocks: list[Block] = [Lines([Line((), found.claim)], centred=True)]
    if found.premises:
        blocks.append(Paragraph("Given " + " and ".join(f"${premise}$" for premise in found.premises) + "."))
    if found.inferred:
        blocks.append(
            Phrase("symbols", (problem_of(Transcript("verify", "", ZERO, (), ZERO, inferred=found.inferred)),))
        )
    first, *others = found.sentences
    first = first.removeprefix(f"{found.verdict.title()}: ")  # which the title says
    blocks += [Paragraph(sentence) for sentence in (first[0].upper() + first[1:], *others)]
    if found.fix:
        blocks.append(Result([Line((), found.fix)], "Corrected"))
    if found.proof:
        blocks += [Heading(1, "Proof"), *body_of(found.proof, level=2)]
    elif found.conventions:
        blocks.append(on_conventions(found.conventions))
    return Page(
        {"holds": "The step holds", "wrong": "The step is wrong"}.get(found.verdict, "The step is undecided"), blocks
    )


def render_verdict(found: Explained, format: str, templates: str | Path | None = None) -> str | bytes:
    if format == "python" or format not in FORMATS:
        raise DeriveError(
            f"a verdict has no format named {format!r}", hint="Choose text, json, markdown, latex, html or pdf."
        )
    return render_page(page_of(found), format, templates)
