"""Tests what a derivation concludes against the problem as it was given, whatever the lines did on the way."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from derive.algebra.domains import domain_conditions
from derive.algebra.entailment import at_given_values, truth
from derive.expressions import nodes as n
from derive.expressions.as_stock import Tuple
from derive.expressions.build import ZERO
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, has, has_inequality
from derive.expressions.walk import substitute, subterms
from derive.kernel.model_conclusions import check_information, check_posterior
from derive.kernel.problem import SENSES, Answer, Solution, as_result, as_statement, each_part
from derive.kernel.refusals import insist, insist_on
from derive.kernel.replay import Replay, has_growing_sum, leads
from derive.kernel.tester import Tester, is_limit_of_integral
from derive.oracle.candidates import is_bettered, solves
from derive.oracle.decide import Oracle


def check_conclusion(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    for line in (*answer.premises, *answer.shorthand):
        insist(replay.is_known(line), "{} has not been shown", line)
    if answer.premises and answer.solved:  # they only name what the result is made of
        meanings = {definition.args[0]: definition.args[1] for definition in answer.premises}
        answer = answer._replace(result=each_part(answer.result, lambda part: substitute(part, meanings)))
    for line in replay.conclusions if replay.problem.verb != "posterior" else ():
        is_tested = answer.solutions and answer.solved and replay.problem.verb in ("solve", *SENSES)
        insist(is_tested and line == as_statement(answer.solutions, replay.problem.unknowns), "{} is no answer", line)
    insist(answer.optimum is None or replay.problem.verb in SENSES, "no optimum was asked for")
    for condition in conditions if replay.problem.premises else ():
        insist(not _is_never_met(replay.problem.premises, condition), "the givens rule out that {}", condition)
    model = replay.problem.model
    insist(not model or model.joint == replay.problem.expr, "{} is not what the model gives", replay.problem.expr)
    _CHECKS[replay.problem.verb](replay, answer, conditions)
    for claim in answer.claims:
        insist(not replay.tester.oracle.given(*conditions).finds_counterexample(claim), "it is false that {}", claim)


def _is_never_met(premises: Sequence[Node], condition: Node) -> bool:
    """Whether it fails at the values that the premises give, or asks for what they make zero not to be.

    A test under such a condition has no point to try, and so would pass anything.
    """
    there = at_given_values(condition, premises)
    if type(condition) is n.Comparison and there != condition and truth(there, premises) is False:
        return True
    if condition.data not in ((r"\ne",), ("invertible",)):
        return False
    oracle = Oracle(premises)
    sides = condition.args if len(condition.args) == 2 else (n.Det(condition.args[0]), ZERO)
    return oracle.might_equal(*sides) and oracle.compare(*sides).status == "equal"


def _same_results(tester: Tester, wanted: Node, result: Node, conditions: Sequence[Node]) -> None:
    if isinstance(wanted, sympy.Tuple) or isinstance(result, sympy.Tuple):
        insist(type(wanted) is type(result) and len(wanted.args) == len(result.args), "{} is no answer", result)
        for expected, found in zip(wanted.args, result.args, strict=True):
            _same_results(tester, expected, found, conditions)
    else:
        tester.equal(wanted, result, conditions)


def _rewriting(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    start, result = replay.problem.expr, answer.result
    is_costly = has(start, n.Moment, n.Conditional) and has(n.System(*replay.problem.premises), n.Distributed)
    is_costly |= any(map(is_limit_of_integral, subterms(start)))
    if not (
        (is_costly or has_growing_sum(start)) and leads(start, result, replay.links)
    ):  # each line of that chain has been tested
        _same_results(replay.tester, start, result, conditions)


def _derivative(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    f, unknowns, as_rows = replay.problem.expr, replay.problem.unknowns, replay.problem.row_gradients
    wanted: Solution = {x: n.Derivative(f, x, as_rows and f.scalar and not x.scalar) for x in unknowns}
    _same_results(replay.tester, as_result([wanted], unknowns), answer.result, conditions)


def _hessian(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    f, unknowns = replay.problem.expr, replay.problem.unknowns
    blocks = [n.Derivative(n.Derivative(f, x), y, x.scalar and not y.scalar) for x in unknowns for y in unknowns]
    found = answer.result.args if len(blocks) > 1 and type(answer.result) is n.Block else [answer.result]
    _same_results(replay.tester, Tuple(*blocks), Tuple(*found), conditions)


def _proof(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    for link in conjuncts(replay.problem.expr):
        if type(link) is n.Proportion or has_inequality(link):
            insist(replay.shows(link), "the lines do not show that {}", link)
            continue
        insist(isinstance(link, n.Equation | n.Implies), "{} cannot be proved by these lines", link)
        for start, goal in (link.args, link.args[::-1]) if type(link) is n.Implies and link.both_ways else (link.args,):
            insist(leads(start, goal, replay.links), "the lines do not lead from {} to {}", start, goal)


def _roots(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    """Each solution is one, and there is no other."""
    problem, equations = replay.problem, replay.problem.equations
    if not answer.solved:
        return _consequences(replay, equations, answer.result)
    _put_back(replay, answer, equations, conditions)
    found = as_statement(answer.solutions, problem.unknowns)
    if len(equations) == 1:
        return insist(leads(equations[0], found, replay.links), "{} may not be all the roots", found)
    others = replay.tester.oracle.given(*equations, *conditions).finds_counterexample(found)
    return insist(not others, "{} are not all the solutions", answer.result)


def _consequences(replay: Replay, equations: Sequence[Node], result: Node) -> None:
    for line in result.args if isinstance(result, sympy.Tuple) else (result,):
        insist(any(leads(equation, line, replay.links) for equation in equations), "{} does not follow", line)


def _put_back(replay: Replay, answer: Answer, equations: Sequence[Node], conditions: Sequence[Node]) -> None:
    problem = replay.problem
    insist(answer.solutions, "{} comes from no solution", answer.result)
    _same_results(replay.tester, as_result(answer.solutions, problem.unknowns), answer.result, conditions)
    for solution in answer.solutions:
        is_real = domain_conditions(*solution.values()) if len(answer.solutions) > 1 and answer.waived else []
        outcome = solves(replay.tester.oracle, solution, equations, [*conditions, *is_real])
        insist_on(outcome, "{} solves the problem", as_result([solution], problem.unknowns))


def _optimum(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    """Each point is feasible and stationary, and no feasible point is better: near it or, if it is global, anywhere."""
    problem, extent = replay.problem, answer.optimum
    varied = {certificate.bindings["unknown"] for certificate in replay.suppositions}
    insist(varied == set(problem.unknowns), "not every derivative of {} is set to zero", problem.expr)
    equations = [*(certificate.after for certificate in replay.suppositions), *problem.constraints]
    if not answer.solved:
        insist(extent == "stationary" or (extent == "global" and answer.claims), "no optimum has been shown")
        return _consequences(replay, equations, answer.result)
    _put_back(replay, answer, equations, conditions)
    rivals = replay.tester.oracle.given(*problem.constraints, *answer.within)
    for solution in answer.solutions if extent != "stationary" else ():
        point = {x: solution[x] for x in problem.unknowns}
        is_beaten = is_bettered(rivals, point, problem.expr, SENSES[problem.verb], conditions, extent == "local")
        insist(not is_beaten, f"{{}} is no {extent} optimum", as_result([point], problem.unknowns))
    return None


_CHECKS = {
    **dict.fromkeys(("start", "expand", "simplify", "complete-square"), _rewriting),
    **dict.fromkeys(SENSES, _optimum),
    "diff": _derivative,
    "hessian": _hessian,
    "solve": _roots,
    "prove": _proof,
    "fisher": check_information,
    "posterior": check_posterior,
}
