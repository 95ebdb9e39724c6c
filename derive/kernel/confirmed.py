"""The one way to make a derivation: by replaying its record."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Self

from derive.algebra.entailment import independent
from derive.algebra.index_ranges import forwards
from derive.algebra.linear_facts import holds
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, depends
from derive.kernel.authors_terms import AuthorsTerms
from derive.kernel.conclusions import check_conclusion
from derive.kernel.problem import Answer, Problem, each_part
from derive.kernel.record import Condition, Step
from derive.kernel.refusals import insist
from derive.kernel.replay import Replay
from derive.kernel.transcript import Transcript
from derive.rules.catalogue import RULES, Catalogue


class Confirmed(Transcript):
    """A derivation: lines and a conclusion that the kernel has confirmed. It cannot be made or changed without that."""

    def __init__(self, problem: Problem, steps: Sequence[Step], answer: Answer, title: str = "", **about: Any) -> None:
        """The steps and the answer are in the problem's stand-ins. `about` has its symbols and detail."""
        inner = problem.in_stand_ins
        sought = inner.unknowns if answer.solutions else ()
        known = (*inner.premises, *inner.model.granted) if inner.model else inner.premises
        conditions = _needed(steps, known, answer.waived if sought else (), sought)
        conditions = tuple(dict.fromkeys((*conditions, *map(Condition, answer.within))))
        replay = Replay(inner, _starting_points(inner))
        replay.lines(steps)
        check_conclusion(replay, answer, [condition.statement for condition in conditions])
        view = AuthorsTerms(problem.expr, problem.stand_ins, answer.shorthand)
        ranges = dict.fromkeys([*problem.provisos, *forwards(problem.expr)])
        provisos = (*problem.stand_ins.conditions, *independent(list(ranges), problem.premises))
        provisos += problem.model.assumed if problem.model else ()
        super().__init__(
            verb=problem.verb,
            title=title,
            subject=problem.expr,
            record=view.steps(steps),
            result=each_part(answer.result, view.node),
            unknowns=problem.unknowns,
            premises=(*problem.premises, *map(view.node, answer.premises)),
            constraints=problem.constraints,
            solved=answer.solved,
            optimum=answer.optimum,
            conclusion=answer.conclusion,
            conditions=(*view.conditions(conditions), *map(Condition, provisos)),
            **about,
        )

    @classmethod
    def of(cls, derivation: Confirmed) -> Self:
        """The same derivation, as a subclass."""
        insist(isinstance(derivation, Confirmed), "these lines were never replayed")
        twin = cls.__new__(cls)
        vars(twin).update(vars(derivation))
        return twin

    def continued(self, count: int, more: Sequence[Step] = (), rules: Catalogue = RULES) -> Self:
        """The first `count` of its `steps`, and further lines from there. The last line is then the result."""
        kept = self.record if count == len(self.steps) else self.steps[:count]
        start = kept[-1].expr
        replay = Replay(Problem("start", start, self.unknowns, self.premises, rules=rules), [start])
        replay.lines(more, start)
        check_conclusion(replay, Answer(start), ())
        steps = (*kept, *AuthorsTerms(start).steps(more))
        line = steps[-1].expr
        isolated = isinstance(line, n.Equation) and line.lhs in self.unknowns and line.lhs not in line.rhs.symbols
        twin = self.at_detail(self.detail)
        vars(twin).update(
            record=tuple(replace(step, is_result=step is steps[-1]) for step in steps),
            result=line.args[1] if isolated else line,
            solved=isolated or not isinstance(line, n.Equation),
            optimum=None,
            conclusion=None,
            conditions=_needed(steps, self.premises),
        )
        return twin


def _starting_points(problem: Problem) -> list[Node]:
    if problem.verb == "prove":
        implications = [link for link in conjuncts(problem.expr) if type(link) is n.Implies]
        return [side for link in implications for side in link.args[: 1 + link.both_ways]]
    return problem.equations if problem.verb == "solve" else [problem.expr]


def _open(step: Step) -> list[Condition]:
    return [c for c in step.conditions if not (step.supposing and holds(c.statement, step.supposing))]


def _needed(
    steps: Sequence[Step], premises: Sequence[Node], waived: Collection[Node] = (), sought: Sequence[Node] = ()
) -> tuple[Condition, ...]:
    """The steps' conditions, less those that follow from the premises and the others.

    What is known of a `sought` unknown shows nothing of the data: it holds only if the data allow a solution.
    """
    stated: dict[Node, Condition] = {}
    for condition in (c for step in steps for c in _open(step) if c.statement not in waived):
        stated[condition.statement] = condition if condition.remark else stated.get(condition.statement, condition)
    on_data, given = ([s for s in statements if not depends(s, *sought)] for statements in (stated, premises))
    kept = independent(on_data, given)
    kept += independent([s for s in stated if s not in on_data], [*premises, *kept])
    return tuple(condition for statement, condition in stated.items() if statement in kept)
