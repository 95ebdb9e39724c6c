"""The verdict on one claim whose declarations are complete. All that explains it is found on first use."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from derive.diagnosis.assumptions import Proviso
from derive.diagnosis.counterexamples import Counterexample, smallest
from derive.diagnosis.repairs import Repair, known_mistake, repair, would_hold_if
from derive.errors import LimitError
from derive.expressions.build import TWO
from derive.expressions.node import Node
from derive.expressions.nodes import Call, Conditional, Div, Divergence, Entropy, Implies, Information, System
from derive.expressions.queries import has
from derive.oracle.decide import Oracle, Outcome
from derive.rules.mistakes import Mistake

if TYPE_CHECKING:
    from derive.kernel.confirmed import Confirmed

Verdict = Literal["holds", "wrong", "undecided"]
_VERDICTS: dict[str, Verdict] = {"equal": "holds", "different": "wrong", "unknown": "undecided"}


@dataclass(frozen=True)
class Judgement:
    claim: Node
    oracle: Oracle
    outcome: Outcome
    step: Node  # the part of the claim that the outcome is about: a link of a chain, or one way of an equivalence
    link: int = 0  # which link that is
    proof: Confirmed | None = None  # of the step, where points cannot confirm it

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS[self.outcome.status]

    @property
    def fails_backwards(self) -> bool:
        """Whether it is an equivalence that holds from left to right only."""
        claimed = links(self.claim)[self.link]
        return type(claimed) is Implies and self.step.args != claimed.args

    @cached_property
    def counterexample(self) -> Counterexample | None:
        return smallest(self.step, self.oracle, self.outcome) if self.verdict == "wrong" else None

    @cached_property
    def repair(self) -> Repair | None:
        """Its statement is the whole claim if one edit mends that, and else only the step."""
        if self.verdict != "wrong" or self.fails_backwards or not (found := repair(self.step, self.oracle)):
            return None
        parts = list(links(self.claim))
        parts[self.link] = parts[self.link].rebuild(found.statement.args)
        if len(parts) == 1:
            return replace(found, statement=parts[0])
        # A line in the middle of a chain belongs to two links.
        side = 1 if type(self.step) is Implies else found.edit.side
        other = self.link + (1 if side else -1)
        if 0 <= other < len(parts) and parts[other].args[1 - side] == self.step.args[side]:
            ends = list(parts[other].args)
            ends[1 - side] = found.statement.args[side]
            parts[other] = parts[other].rebuild(ends)
        whole = System(*parts)
        return replace(found, statement=whole) if judge(whole, oracle=self.oracle).verdict == "holds" else found

    @cached_property
    def mistake(self) -> Mistake | None:
        refuted = self.verdict == "wrong" and self.outcome.undefined is None
        return known_mistake(self.step, self.oracle) if refuted else None

    @cached_property
    def would_hold_if(self) -> Proviso | None:
        return would_hold_if(self.step, self.oracle) if self.verdict == "wrong" else None

    @cached_property
    def holds_in_bits(self) -> bool:
        """Whether a wrong step would hold with its entropies and divergences to base 2."""
        if self.verdict != "wrong" or (in_bits := _in_bits(self.step)) == self.step:
            return False
        return self.oracle.decide(in_bits).status == "equal"

    @cached_property
    def equivalence(self) -> bool | None:
        """For implications that hold, whether they hold backwards too. None if that is not known."""
        parts = links(self.claim)
        if self.verdict != "holds" or any(type(part) is not Implies for part in parts):
            return None
        backwards = System(*(Implies(*part.args[::-1]) for part in parts))
        return {"holds": True, "wrong": False}.get(judge(backwards, oracle=self.oracle).verdict)


def links(claim: Node) -> tuple[Node, ...]:
    """The statements of a chain or a system, or the claim alone."""
    return tuple(link for part in claim.args for link in links(part)) if type(claim) is System else (claim,)


def _in_bits(node: Node) -> Node:
    if (node.data[0] if type(node) is Conditional else type(node)) in (Entropy, Information, Divergence):
        return Div(node, Call("log", TWO))
    return (
        node.rebuild([*map(_in_bits, node.args)]) if has(node, Entropy, Information, Divergence, Conditional) else node
    )


def _with_proof(judgement: Judgement) -> Judgement:
    """An inequality that survives the points holds only if it is proved."""
    outcome = judgement.outcome
    if outcome.status != "unknown" or not outcome.points:
        return judgement
    from derive.engine.prove import prove

    with suppress(LimitError):
        if proof := prove(judgement.step, judgement.oracle.statements):
            return replace(judgement, outcome=replace(outcome, status="equal", reason="", cause=None), proof=proof)
    return replace(judgement, outcome=replace(outcome, reason=f"{outcome.reason}, and none was found"))


def judge(claim: Node, premises: Iterable[Node] = (), oracle: Oracle | None = None) -> Judgement:
    """The first link that is wrong decides, and else the first that is undecided."""
    oracle = oracle or Oracle(premises)
    judged = []
    for k, link in enumerate(links(claim)):
        steps = [link]
        if type(link) is Implies and link.both_ways:
            steps = [Implies(*link.args), Implies(*link.args[::-1])]
        for step in steps:
            judged.append(Judgement(claim, oracle, oracle.decide(step), step, k))
            if judged[-1].verdict == "wrong":
                return judged[-1]
    judged = list(map(_with_proof, judged))
    return next(
        (found for found in judged if found.verdict == "undecided"), min(judged, key=lambda j: j.outcome.points)
    )
