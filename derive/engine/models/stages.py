"""Maximising a log-likelihood over some unknowns after others, and putting the estimates together."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derive.algebra.conditions import plainest
from derive.algebra.length import length
from derive.engine.calculus.objectives import Objective
from derive.engine.certified_steps import standing_alone
from derive.engine.models.likelihood import model_of
from derive.engine.models.wording import in_given_names, stated_numbers
from derive.engine.optimise.classification import MAXIMUM
from derive.engine.optimise.optimise import by_stationary_points
from derive.engine.region import samples_needed
from derive.engine.sheet import Sheet
from derive.engine.short_forms import tidied
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import substitute
from derive.kernel.problem import Answer, Optimum, Problem, Solution, as_result, as_statement
from derive.kernel.record import Certificate, Condition, Inference, Step
from derive.latex.printing.write import latex
from derive.premises.substitution import replaced

Block = tuple[Node, ...]  # unknowns that are solved for together
_IN_TURN = {
    "global": "By the derivatives, each value is the best whatever the later ones are, so this is the global maximum.",
    "local": "The last value is a local maximum, and each before it is the best whatever the later ones are.",
    "stationary": "This is a stationary point. Whether it is a maximum has not been shown.",
}


def maximised(sheet: Sheet, problem: Problem, f: Node, block: Block) -> Answer:
    """Over these unknowns, with the others held fixed."""
    part = replace(problem, unknowns=block, constraints=tuple(c for c in problem.constraints if depends(c, *block)))
    return by_stationary_points(sheet, part, MAXIMUM, Objective(f, True, (), "log-likelihood"))


def in_turn(sheet: Sheet, problem: Problem, f: Node, waiting: Block) -> list[Answer] | None:
    """Maximises first over unknowns whose best values do not depend on the others, as a mean's does not on a variance.

    Where the work does not fall apart in this way, it writes nothing.
    """
    if not waiting:
        return []
    start = sheet.mark()
    for block in _blocks(waiting, waiting != problem.unknowns and len(problem.unknowns) > 1):
        rest = tuple(x for x in waiting if x not in block)
        with suppress(DeriveError):
            answer = maximised(sheet, problem, f, block)
            values = [value for solution in answer.solutions for value in solution.values()]
            if len(answer.solutions) == 1 and not any(depends(value, *rest) for value in values):
                _as_stage(sheet, len(start.steps), block)
                if (later := in_turn(sheet, problem, f, rest)) is not None:
                    return [answer, *later]
        sheet.restore(start)
    return None


def _blocks(unknowns: Block, may_take_all: bool) -> Iterator[Block]:
    if len(unknowns) > 1:
        yield from ((x,) for x in unknowns)
    if len(unknowns) > 2:
        yield from (tuple(x for x in unknowns if x != last) for last in reversed(unknowns))
    if may_take_all:
        yield unknowns


def _as_stage(sheet: Sheet, start: int, block: Block) -> None:
    """Puts the lines since `start` under one heading, and ends them at the values that they found."""
    steps = list(sheet.take_back(start))
    end = max(k for k, step in enumerate(steps) if step.is_result)
    sheet.write(*(replace(step, heading=None, note=None, is_result=False) for step in steps[: end + 1]))
    if any(certificate.relation is Inference.CONCLUDES for certificate in sheet.steps[-1].certificates):
        needs = sheet.take_back()[0].conditions
        sheet.amend(conditions=(*sheet.steps[-1].conditions, *needs))
    sheet.amend(start, heading="Maximise over " + " and ".join(f"${latex(x)}$" for x in block))


def estimates(sheet: Sheet, problem: Problem, stages: list[Answer]) -> Answer:
    """Puts the values of each stage into those of the later ones, and makes them the result."""
    counts = {s.counts: s.tally for s in model_of(problem).data if s.counts}
    solution: Solution = {}
    for stage in stages:
        solution |= {x: _plainest(sheet, replaced(value, solution)) for x, value in stage.solutions[0].items()}
    solution = {x: replaced(value, counts) for x, value in solution.items()}
    _put_numbers_in_conditions(sheet, problem.unknowns)
    line = as_statement([solution], problem.unknowns)
    results = [place for place, step in enumerate(sheet.steps) if step.is_result]
    if not results or sheet.steps[results[-1]].expr != line:
        _conclude(sheet, line, results)
    answer = stages[-1]._replace(result=as_result([solution], problem.unknowns), solutions=(solution,))
    if len(stages) == 1:
        _tidy_conditions(sheet)
        return answer
    early = {need for stage in stages for need in sheet.region.conditions_on(stage.solutions[0])}
    early = {need for need in early if depends(need, *problem.unknowns)}
    later = (x for stage in stages for x, value in stage.solutions[0].items() if depends(value, *problem.unknowns))
    for need in sheet.region.conditions_on({x: solution[x] for x in later}):
        sheet.require([need], samples_needed(need, sheet.region.premises))
    kinds: list[Optimum] = ["stationary", "local", "global"]
    optimum = next(kind for kind in kinds if any(stage.optimum == kind for stage in stages))
    if optimum == "local" and any(stage.optimum == "local" for stage in stages[:-1]):
        optimum = "stationary"
    return answer._replace(
        optimum=optimum,
        conclusion=_IN_TURN[optimum],
        claims=tuple(claim for stage in stages for claim in stage.claims),
        waived=frozenset(early).union(*(stage.waived for stage in stages)),
        shorthand=tuple(n.Equation(x, solution[x]) for x in problem.unknowns),
    )


def _put_numbers_in_conditions(sheet: Sheet, unknowns: Block) -> None:
    """As they go into the estimates. A condition that an inference cites stays as it is cited."""

    def valued(condition: Condition, cited: set[Node]) -> Condition:
        need = condition.statement
        numbers = {} if need in cited or depends(need, *unknowns) else stated_numbers(sheet, need)
        return Condition(substitute(need, numbers), condition.remark) if numbers else condition

    for place, step in enumerate(sheet.steps):
        cited = {need for certificate in step.evidence for need in certificate.conditions}
        if (conditions := tuple(valued(c, cited) for c in step.conditions)) != step.conditions:
            sheet.amend(place, conditions=conditions)


def _tidy_conditions(sheet: Sheet) -> None:
    """Those that say of the result that it lies in the domain."""
    place, result = next((k, step) for k, step in enumerate(sheet.steps) if step.is_result)
    kept = {need for certificate in result.evidence for need in certificate.conditions}
    plain = [c for c in result.conditions if type(c.statement) is n.Comparison and c.statement not in kept]
    tidy = (Condition(part) for c in plain for part in plainest(tidied(sheet, c.statement)))
    sheet.amend(place, conditions=(*(c for c in result.conditions if c not in plain), *tidy))


def _plainest(sheet: Sheet, value: Node) -> Node:
    """A long value keeps the form that it was found in, unless another is much shorter."""
    short = in_given_names(sheet, value)
    is_shorter = length(short) < min(length(value), 0.8 * length(value) + 6)
    return short if is_shorter or short.symbols < value.symbols else value


def _conclude(sheet: Sheet, line: Node, results: list[int]) -> None:
    """Writes the result in place of an earlier form of it, and before any check that follows that."""
    check = sheet.take_back(results[-1] + 1) if results else ()
    if sheet.line != line:
        is_concluded = any(certificate.relation is Inference.CONCLUDES for certificate in sheet.steps[-1].certificates)
        needs = sheet.take_back()[0].conditions if is_concluded else ()
        sheet.amend(is_result=False)
        step = Step.of(Certificate(sheet.line, Inference.CONCLUDES, line), "the estimate")
        sheet.write(replace(standing_alone(step), conditions=needs))
    sheet.number()
    sheet.amend(is_result=True)
    sheet.write(*check)
