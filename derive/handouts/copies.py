"""The copies of a handout: the notes, a student's copy, its key, and variants of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
from derive.handouts.planting import Planted, flawed, plantings
from derive.handouts.steps import Shown, blocks_of, continues, numbered, problem_of
from derive.handouts.working import Working
from derive.latex.write import latex

if TYPE_CHECKING:
    from derive.handouts.arithmetic import Numbers
    from derive.handouts.examples import Example

_BELOW = 7  # the level of a derivation's own headings, below any of the teacher's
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
        self._plantings: dict[int, list[Planted]] = {}
        self._examples: dict[int, Example] = {}
        self._numbers: dict[tuple[int, int, int | None], Numbers] = {}
        self._warned = False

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
    def _notes(self) -> dict[int, list[Shown]]:
        return {slot: each.shown(self._say, self.handout.numbers) for slot, each in self.handout.workings.items()}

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
            yield from self._derivation(slot, working, copy)
        if asked := request.all("example", "plot"):
            with located(asked):
                yield from self._example(slot, request, copy)
        yield from self._questions(request, copy.mode)

    def _derivation(self, slot: int, working: Working, copy: Copy) -> Iterator[Block]:
        request, notes, key = working.request, self._notes[slot], copy.mode == "key"
        name, exercise = request.one("name"), request.one("exercise")
        kind = (
            exercise.text
            if exercise
            else "none"
            if request.all("deliberate") or "steps" in working.hidden
            else "blanks"
        )
        chosen = [working.find(address) for address in request.all("blank")]
        ending = (
            replace(working.derivation, conclusion=None)
            if {"conclusion", "steps"} & working.hidden
            else working.derivation
        )

        def laid_out(steps: list[Shown], is_claim: bool = True, ends: bool = True) -> list[Block]:
            title = self._say(name.halves()[1]) if name and ends else ""
            blocks = blocks_of(steps, ending if ends and steps else None, title, _BELOW)
            return [b._replace(is_claim=is_claim) if isinstance(b, p.Lines | p.Result) else b for b in blocks]

        random = copy.random(slot, kind)
        if copy.mode == "notes" or kind == "none" or not any(shown.step.before is not None for shown in notes):
            steps = exercises.closed(notes) if copy.mode == "student" else notes
            yield from laid_out(steps, is_claim=not request.all("deliberate"))
        elif kind == "blanks":
            yield Phrase("fill_blanks")
            yield from laid_out(exercises.with_blanks(notes, chosen, self._printed, random, key), is_claim=key)
        elif kind == "reasons":
            yield Phrase("give_reasons")
            yield from laid_out(exercises.without_reasons(notes, chosen, key))
        elif kind == "order":
            steps, letters = exercises.shuffled(notes, random)
            if not letters and exercise:
                raise exercise.error("this derivation has no run of lines to shuffle", "Try `detail full`.")
            yield Phrase("put_in_order")
            yield from laid_out(steps, is_claim=False)
            yield Phrase("order_is", (letters,), is_answer=True, leads=False) if key else p.Question("", rules=1)
        elif exercise:
            if slot not in self._plantings:
                self._plantings[slot] = plantings(working)
            if not self._plantings[slot]:
                raise exercise.error("no known mistake fits this derivation", "Try `detail full`, or another exercise.")
            planted = random.choice(self._plantings[slot])
            steps, at = flawed(notes, planted)
            yield Phrase("find_mistake")
            if not key:
                yield from [*laid_out(steps, is_claim=False, ends=False), p.Question("", rules=2)]
                return
            steps[at] = replace(steps[at], marks=dict.fromkeys(exercises.sides(steps[at].step.expr), exercises.answer))
            yield from laid_out(steps, is_claim=False, ends=False)
            yield Phrase("mistake_is", (steps[at].number, planted.mistake.description), is_answer=True)
            yield from laid_out(_from(notes, planted.at))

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
        if is_worked:
            yield from example.blocks(numbers, "notes" if request.texts("exercise") == ["none"] else copy.mode)
        if kinds and not plots.can_plot():
            if not self._warned:
                hint = "Install it with: pip install matplotlib (derive's extra `plot`)."
                self.handout.warnings.append(
                    request.all("plot")[0].error("plots are left out, as they need matplotlib", hint)
                )
            self._warned = True
            return
        answers = not (is_worked and copy.mode == "student" and request.texts("exercise") != ["none"])
        for kind, *beside in kinds:
            if answers or kind == "fit":
                yield p.Figures([plots.plot(kind, example, numbers, answers)], [] if beside else None)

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


def _from(notes: list[Shown], at: int) -> list[Shown]:
    """The right steps from one on, with the line that it follows."""
    before = notes[at].step.before
    start = max(k for k in range(at + 1) if notes[k].step.before is None or k == 0)
    first = (
        notes[start].step.expr if continues(notes[at].step) and not hasattr(notes[start].step.expr, "lhs") else before
    )
    lead = [Shown(replace(notes[start].step, expr=first, before=None))] if continues(notes[at].step) else []
    return [*lead, replace(notes[at], heading="", note=""), *notes[at + 1 :]]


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
