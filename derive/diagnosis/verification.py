"""A claim as a user gives it: read, judged and put into words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derive.diagnosis.counterexamples import Counterexample
from derive.diagnosis.explanations import explain
from derive.diagnosis.free_derivatives import with_free_derivatives
from derive.diagnosis.judgement import Judgement, judge
from derive.diagnosis.repairs import TextRepair, repair_text
from derive.engine.inputs import listed, read_together
from derive.errors import DeriveError, LimitError, Place, ShapeError
from derive.expressions import nodes
from derive.expressions.node import Node
from derive.expressions.queries import is_piecewise
from derive.expressions.walk import subterms
from derive.kernel.large_sizes import LargeSizes
from derive.latex.printing.unicode import prose_to_unicode
from derive.latex.printing.write import latex
from derive.latex.scope import Scope
from derive.latex.syntax import STATEMENTS
from derive.rules.catalogue import Catalogue

if TYPE_CHECKING:
    from derive.kernel.confirmed import Confirmed
    from derive.kernel.transcript import Detail

_CLAIMS = (
    nodes.Equation,
    nodes.System,
    nodes.Implies,
    nodes.Either,
    nodes.Comparison,
    nodes.Proportion,
    nodes.HasProperty,
)


def _read(scope: Scope, statements: Sequence[Any]) -> list[Node]:
    found = read_together(scope, statements)
    for statement, node in zip(statements, found, strict=True):
        if not isinstance(node, (*_CLAIMS, nodes.Distributed, nodes.Independent)):
            place = Place(statement, 0, len(statement)) if isinstance(statement, str) else None
            raise DeriveError(f"{latex(node)} states nothing", place, "Write an equation, such as 'a + b = b + a'.")
    return found


class Verification:
    def __init__(self, step: Any, let: str | Sequence[str], given: list[Any], detail: Detail, rules: Catalogue) -> None:
        self._step, self._given, self._detail, self._rules = step, given, detail, rules
        self._declared = Scope(listed(let))
        self._scope = self._declared.copy()
        self._judgement: Judgement | None = None
        self._clash: ShapeError | None = None
        try:
            claim, *self._premises = _read(self._scope, [step, *given])
        except ShapeError as clash:
            if not isinstance(step, str):
                raise
            self._premises = _read(self._declared.copy(), given)  # a clash there is bad input, and no verdict
            if self._declared.parse(step).kind not in STATEMENTS:
                raise
            self._clash = clash
        else:
            self._judgement = judge(claim, self._premises)
            if self._judgement.verdict == "undecided" and (free := with_free_derivatives(claim, self._premises)):
                self._judgement = judge(free, self._premises)
            is_open = self._judgement.verdict == "undecided" and not any(map(is_piecewise, subterms(claim)))
            if is_open and (sizes := LargeSizes([claim, *self._premises])):  # a sign may turn on the very size
                premises = [sizes.forward(premise) for premise in self._premises]
                if (at_every_size := judge(sizes.forward(claim), [*premises, *sizes.order])).verdict == "holds":
                    self._judgement, self._premises = at_every_size, premises
        self.verdict: str = self._judgement.verdict if self._judgement else "wrong"

    @property
    def reason(self) -> str | None:
        """Why it is undecided: "needs-premise", "out-of-scope" or "limit"."""
        return self._judgement.outcome.cause if self._judgement else None

    @property
    def message(self) -> str:
        return prose_to_unicode(" ".join(self._sentences))

    @property
    def counterexample(self) -> Counterexample | None:
        return self._judgement.counterexample if self._judgement else None

    @property
    def fix(self) -> str | None:
        """The LaTeX of the claim after the one edit that makes it true."""
        if self._judgement is None:
            return self._text_repair.text if self._text_repair else None
        return latex(self._judgement.repair.statement) if self._judgement.repair else None

    @property
    def mistake(self) -> str | None:
        """The known mistake that it makes."""
        found = self._judgement and self._judgement.mistake
        return found.lesson if found else None

    @property
    def would_hold_if(self) -> str | None:
        found = self._judgement and self._judgement.would_hold_if
        return prose_to_unicode(str(found)) if found else None

    @property
    def equivalence(self) -> bool | None:
        """For an implication that holds, whether it holds backwards too. None if that is not known."""
        return self._judgement.equivalence if self._judgement else None

    @cached_property
    def proof(self) -> Confirmed | None:
        if self._judgement is None or self.verdict != "holds":
            return None
        from derive.engine.prove import prove

        try:
            found = self._judgement.proof if self._judgement.step == self._judgement.claim else None
            found = found or prove(self._judgement.claim, self._premises, self._rules)
        except LimitError:
            return None
        return found.at_detail(self._detail) if found else None

    @cached_property
    def _text_repair(self) -> TextRepair | None:
        def holds(text: str) -> bool:
            try:
                claim, *premises = _read(self._declared.copy(), [text, *self._given])
            except DeriveError:
                return False
            return judge(claim, premises).verdict == "holds"

        return repair_text(self._declared.parse(self._step), holds)

    @cached_property
    def _sentences(self) -> tuple[str, ...]:
        if self._judgement:
            steps = sum(step.rule is not None for step in self.proof.steps) if self.proof else None
            return tuple(explain(self._judgement, steps))
        assert self._clash
        edit = [f"One edit makes it true: {self._text_repair.description}."] if self._text_repair else []
        return (f"Wrong: {self._clash.message.rstrip('.')}.", *edit)

    def __bool__(self) -> bool:
        """True only if it holds, so `assert derive.verify(...)` means what it says."""
        return self.verdict == "holds"
