"""Tests an information or a posterior against the densities of its model, whatever the lines did on the way."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from derive.expressions import nodes as n
from derive.expressions.build import ZERO, add, mul, number, transpose
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import substitute
from derive.kernel.model import Source
from derive.kernel.problem import Answer
from derive.kernel.refusals import insist, insist_on
from derive.kernel.replay import Replay
from derive.latex.distributions import support

_NEAR = Fraction(1, 2**20)


def check_information(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    """It is the mean of the score times its transpose, added up over the data."""
    model, unknowns = replay.problem.model, replay.problem.unknowns
    insist(model and not any(depends(bound, *unknowns) for s in model.data for bound in s.support), "it has no score")
    assert model
    wanted = add(*(_information(source, unknowns) for source in model.data))
    facts = [fact for fact in replay.problem.premises if type(fact) is not n.Distributed]
    outcome = replay.tester.oracle.under([*facts, *conditions], ()).check(wanted, answer.result)
    insist_on(outcome, "{} is the information", answer.result)


def _information(source: Source, unknowns: Sequence[Node]) -> Node:
    x = n.Symbol(r"\square", source.variable.shape, source.kind - {"random"})
    density = substitute(source.density, {source.variable: x})
    scores = [n.Derivative(n.Call("log", density), unknown) for unknown in unknowns]
    score = n.Block([[each] for each in scores]) if len(scores) > 1 else scores[0]
    return source.total(source.mean(n.Mul(score, transpose(score)), x))


def check_posterior(replay: Replay, answer: Answer, conditions: Sequence[Node]) -> None:
    """Its density is proportional to the likelihood times the prior, and is 0 just where that is."""
    problem, result = replay.problem, answer.result
    (x,) = problem.unknowns
    insist(type(result) is n.Distribution and not depends(result, x), "{} is no distribution", result)
    assert isinstance(result, n.Distribution)
    for line in replay.conclusions:
        insist(type(line) is n.Distributed and line.args[:2] == (x, result), "{} is no answer", line)
    assert problem.model and problem.model.prior
    joint, density = problem.expr, n.Density(x, result)
    bounds = (s.over(n.Product, n.Indicator(b)) for s in problem.model.sources for b in s.support if depends(b, x))
    joint = mul(joint, *bounds)
    twin = {x: n.Symbol(r"\square", x.shape, problem.model.prior.kind)}
    oracle = replay.tester.oracle.given(*conditions)
    outcome = oracle.check(n.Mul(joint, substitute(density, twin)), n.Mul(substitute(joint, twin), density))
    insist_on(outcome, "{} is the posterior", result)
    for place in _probes(result) if x.scalar else ():
        sides = (n.Indicator(n.Comparison(">", substitute(side, {x: place}), ZERO)) for side in (joint, density))
        insist(not oracle.finds_counterexample(n.Equation(*sides)), "{} has another support", result)


def _probes(distribution: n.Distribution) -> list[Node]:
    """Any number, and one on each side of an end of the support that a parameter sets."""
    ends = [end for end in support(distribution) if end in distribution.args]
    return [n.Symbol(r"\square"), *(add(end, number(step)) for end in ends for step in (_NEAR, -_NEAR))]
