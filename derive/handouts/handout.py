"""A handout, read, derived and checked once, from which any number of copies are made."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from derive.documents import model
from derive.documents.model import Source, WrittenFormula
from derive.documents.project import Projects
from derive.documents.read import located as full_path
from derive.documents.read import parse_document
from derive.errors import DeriveError, Place
from derive.handouts.blocks.carried_over import CarriedOver
from derive.handouts.blocks.own_lines import MARK_IT, WrongStep
from derive.handouts.blocks.working import Working, work
from derive.handouts.source.directives import Request
from derive.handouts.source.front_matter import read_front_matter
from derive.handouts.source.markup import Markup
from derive.handouts.source.scanning import Display, HandoutScanner
from derive.latex.displays import rows_of
from derive.latex.macros.expansion import Macros
from derive.latex.printing.unicode import prose_to_unicode, to_unicode
from derive.latex.printing.write import latex
from derive.latex.tokens import Token, tokenize
from derive.notes.walk_document import check_document
from derive.pages.from_latex import line_of, with_words_kept, written
from derive.pages.page import Lines, Maths, Prose
from derive.rules.catalogue import RULES, Catalogue

_REFERENCE = re.compile(r"\\(?:eq)?ref\{([^{}]*)\}")


class Handout:
    def __init__(self, text: str, name: str, folder: Path, rules: Catalogue = RULES) -> None:
        self.source = source = Source(text, name)
        self.front = read_front_matter(source)
        self.warnings: list[DeriveError] = []
        self.formulas: list[tuple[str, Place]] = []  # the teacher's own LaTeX, as it will be typeset
        self.numbers: dict[str, str] = {}  # of the equations that have names
        self.displays: dict[int, Lines] = {}  # these and the next two by slot
        self.requests: dict[int, Request] = {}
        self.workings: dict[int, Working] = {}
        self._count = map(str, count(1))
        self._inline: dict[int, Prose] = {}

        scanner = HandoutScanner(source)
        body = scanner.masked(self.front.end, len(text))
        body_items = len(scanner.items)
        headers = {
            key: HandoutScanner(Source(value, name), scanner.items).masked(0, len(value))
            for key, (value, _) in self.front.texts.items()
        }
        projects = Projects()
        document = replace(parse_document(text, name, projects), parts=tuple(scanner.parts))
        settings = projects.of(full_path(name)).settings
        self._context = CarriedOver(Macros(document.preamble), self.front.notation, rules)
        self._context.lets += settings.let
        results: list[model.Part] = []
        for slot, item in enumerate(scanner.items):
            if isinstance(item, Request):
                results += self._derive(slot, item)
            elif isinstance(item, model.MacroSource):
                self._context.macros.learn(item.text)
                self._inline[slot] = []
            else:
                self._typeset(slot, item, None if slot < body_items else source.place(0, 3))
        self._check(document, results, settings.let, settings.given)
        self.markup = Markup(body, source, folder, self._inline, self.numbers)
        self.warnings += self.markup.uncited()
        self._cite_in_maths()
        self.headers = {key: self.markup.prose(masked) for key, masked in headers.items()}
        self.prose = scanner.prose

    def _cite_in_maths(self) -> None:
        def cited(latex: str) -> str:
            return _REFERENCE.sub(lambda match: f"({self.markup.citation(match[1]).number})", latex)

        self.formulas = [(cited(latex), place) for latex, place in self.formulas]
        for slot, item in self._inline.items():
            if isinstance(item, Maths):
                whole = _REFERENCE.fullmatch(item.latex)
                self._inline[slot] = self.markup.citation(whole[1]) if whole else Maths(cited(item.latex))
        for display in self.displays.values():
            display.lines[:] = [
                line._replace(left=tuple(map(cited, line.left)), right=tuple(map(cited, line.right)))
                for line in display.lines
            ]

    def _name(self, name: str, number: str, place: Place) -> None:
        if self.numbers.setdefault(name, number) != number:
            raise DeriveError(f"another equation is already named {name!r}", place)

    def _derive(self, slot: int, request: Request) -> list[model.Part]:
        """Returns the block's named result as a premise for the checker."""
        self.requests[slot] = request
        self._context.enter(request)
        working = work(request, self._context, self.warnings.append)
        if not working:
            return []
        self.workings[slot] = working
        working.numbers = {step.label: next(self._count) for step in working.steps if step.label}
        for name, label in working.names.items():
            self._name(name, working.numbers[label], request.all("name", "label")[0].place)
        end = request.directives[-1].place.end
        values = working.defined if request.all("name") else []
        return [model.Directive(self.source, end, f"given {latex(value)}") for value in values]

    def _typeset(self, slot: int, item: WrittenFormula | Display, place: Place | None) -> None:
        formula = item.formula if isinstance(item, Display) else item
        text, start = formula.source.text, formula.start
        place = place or self.source.place(start, start + len(formula.text))
        try:
            tokens = [
                Token(t.text, t.start + start, t.end + start, t.gap) for t in tokenize(formula.text, comments=True)
            ]
            tokens = self._context.macros.expand(with_words_kept(tokens, text), text)
            rows = rows_of(tokens, text) if isinstance(item, Display) else []
            lines = [line_of(row, text) for row in rows]
            inline = "" if isinstance(item, Display) else written(tokens, text)
        except DeriveError as error:
            known = error.place and error.place.text is self.source.text
            error.place = replace(error.place, file=self.source.file) if known and error.place else place
            raise
        if not isinstance(item, Display) or not rows:
            self._inline[slot] = Maths(inline) if inline else []
            self.formulas += [(inline, place)] if inline else []
            return
        if formula.label:
            rows[-1] = rows[-1]._replace(labels=[*rows[-1].labels, formula.label], numbered=True)
        for k, row in enumerate(rows):
            number = row.tag or (next(self._count) if row.numbered else None)
            for label in row.labels:
                self._name(label, str(number), place)
            lines[k] = lines[k]._replace(number=number)
            self.formulas += [(piece, place) for piece in (*lines[k].left, *lines[k].right)]
        self.displays[slot] = Lines(lines, centred=True, is_claim=not item.deliberate)

    def _check(
        self, document: model.Document, results: list[model.Part], let: tuple[str, ...], given: tuple[str, ...]
    ) -> None:
        parts = list(document.parts)
        for result in results:
            later = (k for k, part in enumerate(parts) if part.start > result.start)
            parts.insert(next(later, len(parts)), result)
        for finding in check_document(replace(document, parts=tuple(parts)), let, given):
            place, message = self.source.place(*finding.span), prose_to_unicode(finding.message)
            if finding.verdict == "wrong":
                mark = "write it as a display, and " * finding.inline + "put <!-- derive: deliberate --> before it."
                fix = f"It holds as: {to_unicode(finding.fix)}\n" if finding.fix else ""
                raise WrongStep(f"this step is wrong: {message}", place, fix + MARK_IT + mark)
            if finding.verdict == "conditional" or (finding.verdict == "undecided" and not finding.inline):
                verdict = "is conditional" if finding.verdict == "conditional" else "could not be checked"
                self.warnings.append(DeriveError(f"this step {verdict}: {message}", place))
