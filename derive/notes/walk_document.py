"""From a document to one finding for each of its steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import starmap

from derive.documents.model import Directive, Document
from derive.errors import DeriveError
from derive.latex.scope import Scope
from derive.latex.syntax import Tree
from derive.notes.context import conventions, cues, prose
from derive.notes.context.facts import Fact, stated
from derive.notes.context.knowledge import Knowledge, place_of
from derive.notes.context.prose import UNASSERTED, Description
from derive.notes.context.relevance import DocumentContext
from derive.notes.finding import Finding, Premise
from derive.notes.parse.mentions import is_zero, named
from derive.notes.parse.outline import Outline, Passage, outline
from derive.notes.parse.written_steps import EQUALITIES, WrittenStep
from derive.notes.verdicts.in_full import InFull
from derive.notes.verdicts.judge import Judge


def check_document(document: Document, let: Sequence[str] = (), given: Sequence[str] = ()) -> list[Finding]:
    """A finding for each top-level relation, in order. Only a bad declaration or directive raises a `DeriveError`."""
    return [finding for _, finding in sorted(judged(document, let, given), key=lambda pair: pair[0].number)]


def judged(
    document: Document, let: Sequence[str] = (), given: Sequence[str] = ()
) -> Iterator[tuple[WrittenStep, Finding]]:
    """Each step and its finding, as soon as that is known."""
    return _Walk(outline(document), let, given).run()


class _Walk:
    """Judges the steps in turn, each of which then becomes a fact. A theorem's claims wait for the end of its proof."""

    def __init__(self, outline: Outline, let: Sequence[str], given: Sequence[str]) -> None:
        self.outline = outline
        self.knowledge = Knowledge(outline, let)
        self.context = DocumentContext(outline, self.knowledge.meanings)
        self.judge = Judge(self.knowledge, self.context)
        self.in_full = InFull()
        self.informative: set[WrittenStep] = set()  # steps up to which their chain is more than an identity
        self.binding: set[WrittenStep] = set()  # and those up to which it says more than the definitions do
        for text in given:
            self._give(text)

    def run(self) -> Iterator[tuple[WrittenStep, Finding]]:
        aliases = defaultdict(list)
        for new, old, passage in prose.aliases(self.outline):
            aliases[passage].append(
                Fact(
                    new,
                    old,
                    Premise(f"${new.written}$ stands for ${old.written}$", *place_of(passage)),
                    passage=passage,
                )
            )
        proved = {passage.theorem for passage in self.outline.passages if passage.block == "proof"}
        waiting: list[tuple[WrittenStep, Passage]] = []
        is_claim = False
        for passage in self.outline.passages:
            if waiting and (not passage.block or passage.theorem != waiting[0][1].theorem):
                yield from starmap(self._take, waiting)
                waiting = []
            self.knowledge.reach(passage)
            for directive in passage.directives:
                self._obey(directive)
            for fact in aliases.get(passage, ()):
                self.context.facts.add(fact)
            for step in passage.content.steps:
                is_stated = passage.block == "statement" and passage.theorem in proved
                is_claim = is_stated and step.relation != "distributed" and cues.is_claim(step, passage, is_claim)
                if is_claim:
                    step.is_claim = True
                    waiting.append((step, passage))
                else:
                    yield self._take(step, passage)
        yield from starmap(self._take, waiting)

    def _take(self, step: WrittenStep, passage: Passage) -> tuple[WrittenStep, Finding]:
        step.clause.guarded |= cues.compares_indices(step, passage)
        finding = self.judge.judge(step, passage)
        self._remember(step, passage, finding)
        finding = self.in_full.improved(step, passage, finding)
        error = passage.error or step.right.error or step.left.error
        if finding.reason == "unread" and error and error.place and "macro" in (error.hint or ""):
            finding = replace(finding, obstacle=error.place.text[error.place.start : error.place.end])
        return step, finding

    def _remember(self, step: WrittenStep, passage: Passage, finding: Finding) -> None:
        if not step.tree or step.clause.guarded or passage.error or UNASSERTED.search(passage.lead):
            return
        facts, (left, right) = self.context.facts, step.tree.parts
        if (step.relation == "less" and is_zero(right)) or (right.kind == "neg" and not right.stems):
            self.knowledge.negative_at.update(dict.fromkeys(left.stems, passage.display))
        if step.relation == "greater" and is_zero(right) and left.kind == "name":
            self.knowledge.describe(Description(left, passage, properties={"positive"}))
        elif step.relation == "distributed":
            for fact in conventions.distribution(stated(step, passage)):
                facts.add(fact)
        elif step.relation in EQUALITIES:
            self._record(step, passage, finding)

    def _record(self, step: WrittenStep, passage: Passage, finding: Finding) -> None:
        """Keeps what an equality tells: its own two sides if they are new, and at a chain's end the whole chain."""
        assert step.tree
        facts, slip = self.context.facts, self.judge.slips.get(step)
        is_shown = finding.verdict in ("holds", "conditional")
        is_identity = is_shown and not finding.uses
        if not is_identity or step.before in self.informative:
            self.informative.add(step)
        if not is_shown or step in self.judge.consequences or step.before in self.binding:
            self.binding.add(step)
        left, right = step.tree.parts
        is_new = not is_shown and not slip and (named(left) or named(right) or not right.stems or is_zero(left))
        if not is_identity and (step.head is step.left or is_new):
            facts.add(
                replace(
                    stated(step, passage), derived=step not in self.binding, is_new=not is_shown and not slip, slip=slip
                )
            )
        after = step.after if step.after and step.after.relation in EQUALITIES else None
        if step.head.tree and step.is_exact and (not after or not after.right.tree or is_zero(after.right.tree)):
            whole = replace(stated(step, passage, step.head.tree), derived=step not in self.binding, slip=slip)
            if step not in self.informative:
                facts.add_identity(whole)
            elif step.head is not step.left:
                facts.add(whole)

    def _obey(self, directive: Directive) -> None:
        verb, _, rest = directive.text.strip().partition(" ")
        place = directive.source.place(directive.start, directive.start + len(directive.text))
        try:
            if verb == "let":
                self.knowledge.scope.declare(rest)
            elif verb == "given":
                self._give(rest, directive.source.position(directive.start)[0], directive.source.cell)
            else:
                raise DeriveError(f"unknown directive {verb!r}", hint="A document may have let, given and ignore.")
        except DeriveError as error:
            raise DeriveError(error.message, place, error.hint) from None

    def _give(self, text: str, line: int | None = None, cell: int | None = None) -> None:
        scope = self.knowledge.scope
        with suppress(DeriveError):
            law = Scope(macros=scope.macros).parse(text)
            if law.kind == "distributed":
                self.in_full.give(law, Premise(f"${law.written}$", line, cell))
            if law.kind in ("distributed", "independent") and not _is_plain(law):
                return  # the first reading has no use for it
        tree = scope.parse(text)
        for relation in tree.parts if tree.kind == "system" else [tree]:
            if relation.kind != "relation":
                raise DeriveError("a premise must be an equation or a distribution", relation.place)
            left, right = relation.parts
            premise = Premise(f"${relation.written}$", line, cell)
            self.context.facts.add(Fact(left, right, premise, sign=relation.text))


def _is_plain(law: Tree) -> bool:
    """Whether it gives one variable a distribution, and says no more."""
    variables, _, given, *count = law.parts
    return law.text == r"\sim" and len(variables.parts) == 1 and not given.parts and not count
