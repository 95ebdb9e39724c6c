"""The verb `mle`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.algebra.signs import properties
from derive.algebra.terms import split
from derive.engine.models.edges import at_edge, limits
from derive.engine.models.invariance import by_invariance
from derive.engine.models.likelihood import counts_named, know_totals, model_of, open_logarithm, write_densities
from derive.engine.models.stages import Block, estimates, in_turn, maximised
from derive.engine.models.wording import condense
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, having
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.kernel.model import Model
from derive.kernel.problem import Answer, Problem, as_statement
from derive.latex.printing.write import latex

_AT_EDGE = "The likelihood keeps one slope up to the edge, and is 0 beyond it, so this is the global maximum."


def mle(sheet: Sheet, problem: Problem) -> Answer:
    model, unknowns = model_of(problem), problem.unknowns
    ends = {x: found for x in unknowns if any(found := limits(sheet, model.data, x))}
    allowed = " and ".join(f"${latex(bound)}$" for x, found in ends.items() for bound in found.statements(x))
    if any(depends(end, *unknowns) for found in ends.values() for end in found if end):
        raise DeriveError(f"the support ties the unknowns to one another: {allowed.replace('$', '')}")
    know_totals(sheet, model)
    _leave_totals_to_constraints(sheet, unknowns)
    f = _log_likelihood(sheet, problem, " ".join([f"It is 0 unless {allowed}."] * bool(ends) + [*_remarks(model)]))
    start = len(sheet.steps)
    edges = {x: at_edge(sheet, f, x, found, len(unknowns) == 1) for x, found in ends.items()}
    stages = [Answer(f, True, "global", _AT_EDGE, solutions=({x: value},)) for x, value in edges.items()]
    free = tuple(x for x in unknowns if x not in edges)
    if not edges and (invariant := by_invariance(sheet, problem, f, mle)):
        answer = estimates(sheet, problem, [invariant])
    elif (later := in_turn(sheet, problem, f, free)) is not None:
        answer = estimates(sheet, problem, [*stages, *later])
    else:
        answer = maximised(sheet, problem, f, free)
        if problem.constraints and answer.optimum == "global" and answer.solved:  # the conclusion says why
            sheet.take_back(1 + max(k for k, step in enumerate(sheet.steps) if step.is_result))
        if answer.solved and len(answer.solutions) == 1:
            answer = estimates(sheet, problem, [*stages, answer])
        elif edges:
            raise DeriveError(f"{latex(as_statement([edges], [*edges]))}, but no closed form was found for the rest")
    condense(sheet, start)
    return answer._replace(conclusion=f"{answer.conclusion}{_balance(answer.result)}")


def _balance(result: Node) -> str:
    """What it means that signs add up to 0."""
    match split(result.lhs).scalars if type(result) is n.Equation else ():
        case (*_, (n.Sum(arg=n.Call(name="sign", arg=gap)), 1)):
            return f" It asks ${latex(gap)}$ to be positive as often as negative, as it is at a median."
    return ""


def _remarks(model: Model) -> Iterator[str]:
    yield from filter(None, [counts_named(model)])
    for variable in model.held:
        yield f"${latex(variable)}$ is taken to be observed."
    for source in model.data:
        if any(domain.args[0] != ONE for _, domain in source.members):
            yield f"It is conditional on where ${latex(source.variable)}$ starts."


def _leave_totals_to_constraints(sheet: Sheet, unknowns: Block) -> None:
    chances = {having(x, "simplex"): having(x, "positive") for x in unknowns if "simplex" in properties(x)}
    sheet.region = replace(sheet.region, restrictions=tuple(chances.get(s, s) for s in sheet.region.restrictions))


def _log_likelihood(sheet: Sheet, problem: Problem, remark: str) -> Node:
    sheet.section("Write the likelihood", remark or None)
    sheet.state(problem.expr)
    write_densities(sheet, model_of(problem))
    likelihood = sheet.line
    sheet.section("Take the logarithm", "The logarithm is increasing, so it keeps the maximum where it is.")
    sheet.state(n.Call("log", likelihood))
    open_logarithm(sheet, problem.unknowns)
    return sheet.line
