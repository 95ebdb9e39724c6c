"""What a page shows of a derivation, at each level of detail."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal, Self

from derive.expressions.node import Node
from derive.expressions.nodes import Symbol
from derive.expressions.queries import conventions
from derive.expressions.relations import Sign
from derive.kernel.problem import Optimum
from derive.kernel.record import Condition, Step
from derive.rules.catalogue import RULES

Detail = Literal["brief", "normal", "full"]
_ACTIONS = {  # by a rule's name, or else by its topic
    "substitute": "substitute",
    "read-gradient": "read off the derivative",
    "Brackets": "multiply out",
    "Gradients": "differentiate",
    "Differentials": "differentiate",
    "Moves between lines": "rearrange",
}


@dataclass(frozen=True, eq=False, repr=False)
class Transcript:
    """Lines with what they are about, as a page shows them. Only a `Confirmed` vouches for its lines."""

    verb: str  # "minimize", "diff", "prove", ...
    title: str  # prose
    subject: Node  # the objective, expression or equation that it starts from
    record: tuple[Step, ...]  # the lines at normal detail
    result: Node  # a `sympy.Tuple` for several unknowns
    unknowns: tuple[Node, ...] = ()
    premises: tuple[Node, ...] = ()
    constraints: tuple[Node, ...] = ()
    declared: tuple[Symbol, ...] = ()
    inferred: tuple[Symbol, ...] = ()  # symbols whose shapes came from use
    solved: bool = True
    optimum: Optimum | None = None
    conclusion: str | None = None  # prose: what was shown, or why it ends where it does
    conditions: tuple[Condition, ...] = ()  # what the result needs
    detail: Detail = "normal"

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The lines at this derivation's detail."""
        return (
            {"brief": in_brief, "full": in_full}[self.detail](self.record) if self.detail != "normal" else self.record
        )

    @property
    def conventions(self) -> list[str]:
        return conventions(self.subject, *self.premises, *(step.expr for step in self.record))

    def at_detail(self, detail: Detail) -> Self:
        view = copy.copy(self)
        vars(view).pop("steps", None)
        vars(view)["detail"] = detail
        return view

    def without_conclusion(self) -> Transcript:
        return replace(Transcript(**{f.name: getattr(self, f.name) for f in fields(Transcript)}), conclusion=None)


def in_full(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    lines: list[Step] = []
    for step in steps:
        parts = list(in_full(step.substeps)) or [step]
        parts[0] = replace(parts[0], heading=step.heading, note=step.note)
        parts[-1] = replace(parts[-1], label=step.label, is_result=step.is_result, conditions=step.conditions)
        lines += parts
    return tuple(lines)


def in_brief(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """Keeps the first and last line of each run, and the numbered ones; the rest become sub-steps."""
    lines: list[Step] = []
    run: list[Step] = []
    for step, following in zip(steps, (*steps[1:], None), strict=True):
        run.append(step)
        ends = following is None or following.before is None or following.heading or following.note
        turns = following and not _sign_of([*run, following])
        if ends or turns or step.before is None or step.label or step.is_result:
            lines.append(merged(run))
            run = []
    return tuple(lines)


def _action(step: Step) -> str:
    """What kind of thing a step does, in a word or two."""
    rule = RULES.get(step.rule or "") if step.sign is Sign.EQUAL else None
    return _ACTIONS.get(rule.name) or _ACTIONS.get(rule.topic, "simplify") if rule else step.reason


def _sign_of(run: Sequence[Step]) -> Sign | None:
    sign: Sign | None = Sign.EQUAL
    for step in run:
        sign = sign and sign.then(step.sign)
    return sign


def merged(run: list[Step] | tuple[Step, ...], reason: str | None = None) -> Step:
    """Consecutive steps as one line."""
    if len(run) == 1:
        return run[0]
    first = run[0]
    reasons = list(dict.fromkeys(step.reason for step in run))
    return replace(
        run[-1],
        reason=reason or "; ".join(reasons if len(reasons) <= 2 else dict.fromkeys(map(_action, run))),
        rule=first.rule,
        before=first.before,
        heading=first.heading,
        note=first.note,
        cites=None,
        conditions=tuple(dict.fromkeys(condition for step in run for condition in step.conditions)),
        substeps=tuple(run),
        certificates=(),
        sign=_sign_of(run) or Sign.EQUAL,
    )
