"""The verdict on one step, given what the document has said before it."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from derive.checking.notes import arrays, cues, doubts, provisos, rulings, slips
from derive.checking.notes.attempts import Success
from derive.checking.notes.context import Context
from derive.checking.notes.finding import Finding
from derive.checking.notes.inquiry import Inquiry
from derive.checking.notes.knowledge import Knowledge, kind_of
from derive.checking.notes.mending import is_measure
from derive.checking.notes.misses import near_misses
from derive.checking.notes.names import has_moments, is_derivative, is_zero, named
from derive.checking.notes.outline import Passage
from derive.checking.notes.reshaping import reshapings
from derive.checking.notes.steps import EQUALITIES, Side, Step
from derive.checking.notes.unfolding import is_name
from derive.errors import DeriveError, ShapeError
from derive.latex.scope import Reading
from derive.latex.syntax import Tree, equation, spanning
from derive.latex.write import spelling

_RESHAPINGS = 40


class Judge:
    def __init__(self, knowledge: Knowledge, context: Context) -> None:
        self.knowledge, self.context = knowledge, context
        self.slips: dict[Step, Step] = {}  # each step whose right side rests on a slip, and the step with that slip
        self.corrected: dict[Step, Tree] = {}  # the right side that a wrong step must have meant
        self._reading: Reading | None = None  # in which the last step held
        self.consequences: set[Step] = set()  # steps that hold only where some equation does
        self.used_ahead: set[Step] = set()  # definitions that an earlier step has relied on

    def judge(self, step: Step, passage: Passage) -> Finding:
        source = step.formula.source
        blank = Finding(
            source.file, source.cell, *step.position, step.span, passage.number, step.formula.inline, "undecided", ""
        )
        if passage.error:
            return rulings.unread(blank, passage.error)
        if step.relation == "distributed":
            return rulings.definition(blank, "states a distribution")
        if step.relation not in (*EQUALITIES, "proportional"):
            return self._comparison(step, blank)
        if not step.tree:
            return rulings.unread(blank, step.right.error or step.left.error)
        if step.before in self.slips:
            self.slips[step] = self.slips[step.before]
        if found := self._turned(step, passage, blank):
            return found
        try:
            if step.objectives:
                inner = Inquiry(step, passage, step.objectives, self.knowledge, self.context)
                if inner.reading and (success := inner.success):
                    return self._holds(inner, success, blank)
            return self._equality(Inquiry(step, passage, step.tree, self.knowledge, self.context), blank)
        except DeriveError as error:
            return rulings.unread(blank, error)

    def _turned(self, step: Step, passage: Passage, blank: Finding) -> Finding | None:
        """A matrix that is restated in the same passage with its rows for columns is a slip, not a new meaning."""
        assert step.tree
        name, value = step.tree.parts
        if name.kind != "name" or step.before or cues.specialises(step, passage):
            return None
        for fact in self.context.facts.about(name):
            is_near = (
                fact.passage and fact.passage.section == passage.section and passage.display - fact.passage.display <= 1
            )
            if is_near and fact.left.key == name.key and (size := arrays.is_transposed(fact.right, value)):
                self.corrected[step] = spanning("transpose", value, text="T")
                message = f"this is the transpose of ${name.written}$ as it was just defined: ${size}$ counts its rows in one and its columns in the other"
                return replace(
                    rulings.misshapen(blank, message, None, [fact]), fix=f"{name.written} = {step.right.written}^T"
                )
        return None

    def _comparison(self, step: Step, blank: Finding) -> Finding:
        if step.relation == "approximate":
            return rulings.undecided(blank, "out-of-scope", "an approximation is not checked")
        if (
            step.tree
            and not step.before
            and any(named(a) and not b.stems for a, b in (step.tree.parts, step.tree.parts[::-1]))
        ):
            return rulings.definition(blank, "states a range")
        return rulings.undecided(blank, "out-of-scope", "an inequality is not checked")

    def _equality(self, inquiry: Inquiry, blank: Finding) -> Finding:
        step = inquiry.step
        if (inquiry.error or inquiry.bent) and (found := self._reshaped(inquiry, blank)):
            return found
        self.knowledge.note_reading(inquiry.tree, bool(inquiry.reading))
        if not inquiry.reading:
            return rulings.unread(blank, inquiry.error)
        self._reading = None
        finding = self._verdict(inquiry, blank)
        if finding.verdict != "wrong" and not (inquiry.bent and step in self.slips):
            reading = self._reading or inquiry.reading
            self.knowledge.learn(reading, inquiry.passage.section, step.number, finding.verdict == "holds")
        return finding

    def _verdict(self, inquiry: Inquiry, blank: Finding) -> Finding:
        step = inquiry.step
        if self._sets_to_zero(inquiry):
            found = (
                None if inquiry.is_head and not step.clause.follows and not self._continues(step) else inquiry.success
            )
            return (
                self._holds(inquiry, found, blank) if found else rulings.definition(blank, "sets a derivative to zero")
            )
        if step not in self.used_ahead and (found := inquiry.alone):
            return self._holds(inquiry, found, blank)
        if self._defines(inquiry):
            return rulings.definition(blank, "names a quantity")
        if found := inquiry.success:
            return self._holds(inquiry, found, blank)
        if self._returns(inquiry):
            return rulings.echo(blank, self.slips.pop(step))
        misses = near_misses(inquiry) if not (inquiry.attempts and inquiry.attempts[0].trials.doubts) else []
        if any(not miss.stray for miss in misses) and (found := inquiry.in_context_otherwise(2)):
            return self._holds(inquiry, found, blank)
        for miss in misses[:2]:
            if not miss.stray and (proviso := provisos.would_hold(miss, self.knowledge.may_be_symmetric)):
                return rulings.conditional(
                    blank, miss, proviso, next(miss.repairs(("transpose", "order", "sign")), None)
                )
        if slip := slips.find_slip(inquiry, misses):
            if found := inquiry.in_context_otherwise(6) or doubts.as_rows(inquiry):
                return self._holds(inquiry, found, blank)
            if step in self.slips and slip.side == 0 and self.slips[step] is step.before:
                return rulings.echo(blank, self.slips[step])
            if slip.side == 1 or not step.after:
                self.slips[step] = step
            return rulings.wrong(blank, slip)
        return self._unsettled(inquiry, blank)

    def _continues(self, step: Step) -> bool:
        """Whether the row above, too, sets a derivative to zero."""
        last = self.context.facts.equations(())[:1]
        return any(
            f.step and f.step.formula is step.formula and is_derivative(f.left) and is_zero(f.right) for f in last
        )

    def _defines(self, inquiry: Inquiry) -> bool:
        step = inquiry.step
        if step in self.used_ahead:
            return True
        name = named(inquiry.tree.parts[0])
        if not inquiry.is_head or not name or has_moments(inquiry.tree.parts[0]) or step.relation == "proportional":
            return False
        if not inquiry.reading or not is_name(inquiry.reading.nodes[0].args[0]) and inquiry.tree.parts[0].kind == "mul":
            return False
        return not self.context.speaks_of(name, step, inquiry.passage) and not named(inquiry.tree.parts[1])

    def _sets_to_zero(self, inquiry: Inquiry) -> bool:
        left, right = inquiry.tree.parts
        head = inquiry.step.head.tree
        return (is_zero(left) and is_derivative(right)) or (is_zero(right) and bool(head and is_derivative(head)))

    def _holds(self, inquiry: Inquiry, found: Success, blank: Finding) -> Finding:
        step = inquiry.step
        if slip := next((fact.slip for fact in found.facts if fact.slip), None):
            self.slips[step] = slip
            return rulings.echo(blank, slip)
        self._reading = found.attempt.reading if not found.attempt.nodes else None
        if found.state.constraints:
            self.consequences.add(step)
        self.used_ahead.update(fact.step for fact in found.facts if fact.role == "ahead" and fact.step)
        return rulings.holds(blank, found, self.knowledge)

    def _returns(self, inquiry: Inquiry) -> bool:
        """Whether the step leaves a slip behind: its right side equals the last side before that slip."""
        step = inquiry.step
        slip = self.slips.get(step)
        if not slip or slip.head is not step.head or not slip.left.tree or not step.right.tree:
            return False
        return step.number - slip.number <= 4 and bool(inquiry.about(equation(slip.left.tree, step.right.tree)).success)

    def _reshaped(self, inquiry: Inquiry, blank: Finding) -> Finding | None:
        """The verdict where shapes clash, or fit only if a symbol changes its kind, and one edit mends that."""
        step = inquiry.step
        if step in self.slips and self.slips[step] is step.before:
            return rulings.echo(blank, self.slips.pop(step) if self._returns(inquiry) else self.slips[step])
        if inquiry.error and not isinstance(inquiry.error, ShapeError):
            return None
        is_next_row = step.before or inquiry.passage.content.steps[0] is not step
        is_next_row = (
            is_next_row
            or any(not s.scalar or "math" in s.name or "bold" in s.name for s in inquiry.bent)
            or inquiry.passage.block
        )
        is_sure = inquiry.error or (is_next_row and not step.formula.inline)
        if step.left.doubtful or step.right.doubtful or cues.denies(step, inquiry.passage):
            return None
        if (
            inquiry.is_head
            and (name := named(inquiry.tree.parts[0]))
            and not self.context.speaks_of(name, step, inquiry.passage)
        ):
            return None
        if found := doubts.as_rows(inquiry):
            return self._holds(inquiry, found, blank)
        left, right = inquiry.tree.parts
        trees = islice((equation(left, edited) for edited in reshapings(right, left)), _RESHAPINGS)
        fitting = (other for other in map(inquiry.about, trees) if other.reading and not other.bent)
        for k, mended in enumerate(islice(fitting, 12)):
            if mended.reading and (found := mended.alone or (mended.in_context if k < 4 else None)):
                if not is_sure:
                    return rulings.undecided(blank, "needs-premise", self._misfit(inquiry))
                self.slips[step] = step
                return rulings.misshapen(blank, self._misfit(inquiry), mended.reading.nodes[0], found.facts)
        if not inquiry.error and slips.is_detour(inquiry) and not inquiry.success:
            self.slips[step] = step
            return rulings.misshapen(blank, self._misfit(inquiry), None, [])
        if (
            inquiry.reading
            and self.knowledge.squeezed(inquiry.reading, inquiry.passage.section)
            and not inquiry.alone
            and inquiry.success
        ):
            return rulings.undecided(blank, "needs-premise", self._misfit(inquiry))
        return None

    def _misfit(self, inquiry: Inquiry) -> str:
        if inquiry.error:
            return inquiry.error.message
        symbol = inquiry.bent[0]
        kind = "square" if symbol.shape[0] == symbol.shape[1] != 1 else f"a {kind_of(symbol)}"
        return f"the shapes fit only if ${spelling(symbol)}$ is {kind}, unlike before"

    def _unsettled(self, inquiry: Inquiry, blank: Finding) -> Finding:
        step, (left, right) = inquiry.step, inquiry.tree.parts
        if step.relation == "defines" or (
            named(right) and not has_moments(right) and not self.context.facts.mentions(named(right))
        ):
            return rulings.definition(blank, "names a quantity")
        if inquiry.is_head and step.relation != "proportional" and not step.clause.follows:
            if is_derivative(left) and right.kind == "matrix" and all(map(is_derivative, right.parts[0].parts)):
                return rulings.definition(blank, "lays out the derivatives")
            if named(left) and not any(named(left).text in f.tree.stems for f in inquiry.relevant.equations[:1]):
                return rulings.definition(blank, "gives a name its value")
            if has_moments(left) and (named(right) or not right.stems) and not inquiry.relevant.definitions:
                return rulings.definition(blank, "states a moment")
            if any(
                is_measure(stem) or part.kind == "opaque" for part in inquiry.tree.walk() for stem in part.stems | {""}
            ):
                return rulings.undecided(
                    blank, "out-of-scope", "this needs the value of an integral, a limit or the like"
                )
            if cues.imposes(step, inquiry.passage) or (not inquiry.relevant.equations and not right.stems):
                return rulings.definition(blank, "imposes an equation")
        doubt = next(iter(inquiry.attempts[0].trials.doubts), None) if inquiry.attempts else None
        if doubt and not inquiry.attempts[0].trials.refuted:
            return rulings.undecided(blank, doubt.cause or "out-of-scope", doubt.reason)
        return rulings.undecided(
            blank, "needs-premise", "this is no identity, and no premise was found that makes it hold"
        )
