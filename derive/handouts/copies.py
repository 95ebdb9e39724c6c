"""The copies of a handout: the notes, a student's copy, its key, and variants of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from derive.errors import DeriveError
from derive.handouts import exercises
from derive.handouts import page as p
from derive.handouts.context import located
from derive.handouts.directives import Directive, Request
from derive.handouts.handout import Handout
from derive.handouts.page import Block, Mode, Page, Phrase, Prose
from derive.handouts.steps import numbered, problem_of
from derive.handouts.worksheet import Worksheet
from derive.latex.write import latex

if TYPE_CHECKING:
    from derive.handouts.arithmetic import Numbers
    from derive.handouts.examples import Example

_PLOTS = ("fit", "contours", "fit beside", "contours beside")


@dataclass(frozen=True)
class Copy:
    mode: Mode = "notes"
    seed: int = 0
    variant: int | None = None

    def random(self, slot: int, purpose: str) -> Random:
        """The same for a student's copy and its key."""
        return Random(f"{self.seed} {self.variant} {slot} {purpose}")


class Press:
    """Makes pages of one handout, and keeps what they share."""

    def __init__(self, handout: Handout) -> None:
        self.handout = handout
        self._worksheets = {
            slot: Worksheet(working, self._say, handout.numbers, self._printed)
            for slot, working in handout.workings.items()
        }
        self._examples: dict[int, Example] = {}
        self._numbers: dict[tuple[int, int, int | None], Numbers] = {}
        self.missing_extra: DeriveError | None = None

    def page(self, copy: Copy) -> Page:
        handout = self.handout
        blocks = handout.markup.blocks(handout.tree, lambda slot: list(self._blocks(slot, copy)))
        title = handout.headers.get("title")
        if not title and blocks and isinstance(first := blocks[0], p.Heading) and first.level == 1:
            title, blocks = first.content, blocks[1:]
        return Page(
            title or [p.Words(Path(handout.source.file).stem)],
            numbered(_levelled(blocks, [])),
            *(handout.headers.get(key, "") for key in ("course", "author", "date")),
            paper=handout.front.paper,
            language=handout.front.language,
            mode=copy.mode,
            variant=copy.variant,
        )

    def _say(self, words: Directive) -> Prose:
        return self.handout.markup.prose(self.handout.prose[words.place.start])

    @cached_property
    def _printed(self) -> str:
        """All the maths of the notes, in which a blank's answer should stand only once."""
        texts = [text for text, _ in self.handout.formulas]
        for working in self.handout.workings.values():
            derivation = working.derivation
            texts += [latex(node) for node in (derivation.subject, *derivation.premises)]
            texts += [f"{latex(step.expr)}\n{step.reason}\n{step.note}" for step in working.steps]
            texts += [*derivation.conditions, derivation.conclusion or ""]
        return exercises.squeezed("\n".join(texts))

    def _blocks(self, slot: int, copy: Copy) -> Iterator[Block]:
        if slot in self.handout.displays:
            yield self.handout.displays[slot]
            return
        request = self.handout.requests[slot]
        if working := self.handout.workings.get(slot):
            if "steps" not in working.hidden:
                is_shown = "problem" not in working.hidden and working.derivation.verb != "lines"
                yield problem_of(working.derivation)._replace(is_shown=is_shown)
            yield from self._worksheets[slot].blocks(copy.mode, copy.random(slot, "exercise"))
        if asked := request.all("example", "plot"):
            with located(asked):
                yield from self._example(slot, request, copy)
        yield from self._questions(request, copy.mode)

    def _example(self, slot: int, request: Request, copy: Copy) -> Iterator[Block]:
        """It applies the result of its own block, or else of the last block that derived one."""
        from derive.handouts import plots
        from derive.handouts.examples import Example

        earlier = [k for k in self.handout.workings if k <= slot]
        if not earlier:
            raise DeriveError("an example applies a result, and nothing has been derived yet")
        working, kinds = (
            self.handout.workings[earlier[-1]],
            [each.choice(_PLOTS).split() for each in request.all("plot")],
        )
        if slot not in self._examples:
            assignments = [part for directive in request.all("example") for part in directive.listed()]
            self._examples[slot] = Example(working, assignments, plotted=bool(kinds))
        example, draw = self._examples[slot], (slot, copy.seed, copy.variant)
        if draw not in self._numbers:
            suits = plots.shows_residuals if any(kind[0] == "fit" for kind in kinds) else None
            self._numbers[draw] = example.numbers(copy.random(slot, "example"), suits)
        numbers = self._numbers[draw]
        is_worked = bool(request.all("example")) and "example" not in request.texts("hide")
        mode = "notes" if request.texts("exercise") == ["none"] else copy.mode
        if is_worked and (mode == "student" or slot in self.handout.workings):
            yield Phrase("take", (mode == "student",))
        if is_worked:
            yield from example.blocks(numbers, mode)
        answers = not (is_worked and mode == "student")
        for (kind, *beside), directive in zip(kinds, request.all("plot"), strict=True):
            if kind == "fit":
                yield p.Figures([plots.fit(example, numbers, answers)], [] if beside else None)
            elif not plots.can_trace_contours():
                hint = "Install derive's extra `plot`, or what it brings: pip install contourpy"
                self.missing_extra = directive.error("the contours are left out, as they need the extra `plot`", hint)
            elif answers:
                yield p.Figures([plots.contours(example, numbers)], [] if beside else None)

    def _questions(self, request: Request, mode: Mode) -> Iterator[Block]:
        questions: list[p.Question] = []
        for directive in request.all("question", "answer", "space"):
            if directive.keyword == "question" or (directive.keyword == "space" and not questions):
                questions.append(p.Question(self._say(directive) if directive.keyword == "question" else "", rules=2))
            if not questions:
                raise directive.error("an answer follows its question")
            if directive.keyword == "space":
                questions[-1] = questions[-1]._replace(rules=int(directive.choice(tuple(map(str, range(21))))))
            elif directive.keyword == "answer":
                said = self._say(directive)
                questions[-1] = questions[-1]._replace(
                    answer=[questions[-1].answer, " ", said] if questions[-1].answer else said
                )
        for question in questions:
            if mode == "student":
                yield question._replace(answer="")
            elif question.prompt:
                answer = [p.Styled("answer", question.answer)] if mode == "key" and question.answer else question.answer
                yield p.Question(question.prompt, answer)


def _levelled(blocks: list[Block], open_levels: list[int]) -> list[Block]:
    """Headings counted from level 1 without a gap, as a tagged PDF needs."""
    levelled: list[Block] = []
    for block in blocks:
        if isinstance(block, p.Heading):
            open_levels[:] = [*(level for level in open_levels if level < block.level), block.level]
            block = block._replace(level=len(open_levels))
        elif isinstance(block, p.Items):
            block = block._replace(items=[_levelled(item, open_levels) for item in block.items])
        elif isinstance(block, p.Quote):
            block = p.Quote(_levelled(block.blocks, open_levels))
        levelled.append(block)
    return levelled
