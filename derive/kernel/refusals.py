"""The ways in which the kernel turns a record down."""

from __future__ import annotations

from derive.errors import DeriveError
from derive.expressions.node import Node
from derive.latex.printing.write import latex
from derive.oracle.decide import Outcome


class Refused(DeriveError):
    """The record does not show what it claims."""


class Untestable(Refused):
    """A step is beyond the oracle, or beyond its limit on work."""


def insist(truth: object, flaw: str, *about: Node) -> None:
    """`flaw` has a {} for each node."""
    if not truth:
        hint = "A line that fails its check is never shown. Please report this input."
        raise Refused(f"derive found a mistake in its own work: {flaw.format(*map(latex, about))}", hint=hint)


def insist_on(outcome: Outcome, claim: str, *about: Node) -> None:
    if outcome.status == "unknown":
        said = f"it cannot be tested whether {claim.format(*map(latex, about))}: {outcome.reason.replace('$', '')}"
        hint = "Declare what the formula and the givens need, such as that a covariance is positive definite."
        if outcome.cause != "needs-premise":
            raise Untestable(said)
        raise Refused(said, hint=hint)
    insist(outcome.status == "equal", "it is false that " + claim, *about)
