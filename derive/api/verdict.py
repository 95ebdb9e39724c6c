"""`derive.verify`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.api.identities import identities
from derive.diagnosis.judgement import links
from derive.diagnosis.verification import Verification
from derive.engine.inputs import listed
from derive.errors import DeriveError
from derive.expressions import nodes
from derive.expressions.queries import conventions
from derive.latex.printing.write import declaration, latex, pieces

if TYPE_CHECKING:
    from derive.api.derivation import Derivation
    from derive.kernel.transcript import Detail


def verify(
    step: Any, *, let: str | Sequence[str] = (), given: Any | Sequence[Any] = (), detail: Detail = "normal"
) -> Verdict:
    r"""Decides `lhs = rhs`, a chain, or `equation \implies equation`, under the declarations and premises.

    The step and each premise are LaTeX or a SymPy `Eq`. `detail` is that of the proof.
    """
    if detail not in ("brief", "normal", "full"):
        raise DeriveError(f"there is no detail named {detail!r}", hint="Choose brief, normal or full.")
    return Verdict(step, let, listed(given), detail, identities())


class Verdict(Verification):
    """`verdict` is "holds", "wrong" or "undecided". All that explains it is worked out on first use."""

    @cached_property
    def proof(self) -> Derivation | None:
        """The steps from one side to the other by named rules, if they are found within the budget."""
        from derive.api.derivation import Derivation

        return Derivation.of(found) if (found := super().proof) else None

    def as_json(self) -> dict[str, Any]:
        judgement = self._judgement
        found = {
            "verdict": self.verdict,
            "message": self.message,
            "reason": self.reason,
            "uses": [latex(premise) for premise in self._premises],
            "inferred": [declaration(symbol) for symbol in self._inferred],
            "counterexample": self.counterexample.as_json() if self.counterexample else None,
            "fix": self.fix,
            "mistake": self.mistake,
            "would_hold_if": self.would_hold_if,
            "equivalence": self.equivalence,
            "proof": json.loads(self.proof.render("json")) if self.proof else None,
        }
        if self._conventions:
            found["conventions"] = self._conventions
        if judgement and self.verdict == "holds":
            found["tested"] = {"points": judgement.outcome.points, "sizes": list(judgement.outcome.sizes)}
        if judgement and self.verdict != "holds" and len(links(judgement.claim)) > 1:
            found["link"] = judgement.link + 1
        return found

    @property
    def _conventions(self) -> list[str]:
        return conventions(*([self._judgement.claim] if self._judgement else []), *self._premises)

    @property
    def _inferred(self) -> tuple[nodes.Symbol, ...]:
        return tuple(symbol for symbol in self._scope.inferred if not symbol.is_counter)

    def render(self, format: str = "text", templates: str | Path | None = None) -> str | bytes:
        """As "text", "json", "markdown", "latex", "html" or "pdf"."""
        from derive.pages.inferred import worth_stating
        from derive.rendering.verdicts import Explained, render_verdict

        if format == "json":
            return json.dumps(self.as_json(), indent=2, ensure_ascii=False) + "\n"
        if judgement := self._judgement:
            claim, fix = pieces(judgement.claim), pieces(judgement.repair.statement) if judgement.repair else []
        else:
            claim, fix = [self._step], [self.fix] if self.fix else []
        premises = tuple(latex(premise) for premise in self._premises)
        found = Explained(
            self.verdict,
            tuple(claim),
            premises,
            worth_stating(self._inferred, [*([judgement.claim] if judgement else []), *self._premises]),
            self._sentences,
            tuple(fix),
            self.proof,
            self._conventions,
        )
        return render_verdict(found, format, templates)

    def save(self, path: str | Path, templates: str | Path | None = None) -> None:
        """Writes .pdf, .html, .tex, .md, .txt or .json, whole or not at all."""
        from derive.rendering.files import write_whole
        from derive.rendering.formats import format_of

        write_whole(path, self.render(format_of(path), templates))

    def __repr__(self) -> str:
        return str(self.render()).rstrip()

    def _repr_html_(self) -> str:
        return str(self.render("fragment"))
