"""The kernel tests an estimate, an information or a posterior against the model, whatever the lines say."""

from dataclasses import replace

import pytest

from derive.engine.certified_steps import standing_alone
from derive.engine.models.reading import read_model
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, mul
from derive.kernel.confirmed import Confirmed
from derive.kernel.problem import Answer, Problem
from derive.kernel.record import Certificate, Inference, Step
from derive.kernel.refusals import Refused
from derive.latex.scope import Scope

SAMPLE = r"x_i \overset{iid}{\sim} "


def posed(verb, givens, *texts):
    """The problem in a, and the texts as its strategy would have them."""
    *nodes, a = Scope(["a: scalar"]).read_all([*givens, *texts], ["a"])
    premises = tuple(nodes[: len(givens)])
    model = read_model(verb, premises, [a])
    problem = Problem(verb, model.joint, (a,), premises, model=model)
    return problem, *map(problem.stand_ins.forward, (a, *nodes[len(givens) :]))


def bringing_in(before, relation, after, **bindings):
    return standing_alone(Step.of(Certificate(before, relation, after, bindings=bindings), "because"))


def at_edge(value, f=r"-n \log a", rises=False):
    problem, a, value, f = posed("mle", [r"x_1, \dots, x_n \sim U(0, a)"], value, f)
    line = bringing_in(f, Inference.AT_EDGE, n.Equation(a, value), unknown=a, rises=rises)
    return Confirmed(problem, [line], Answer(value, optimum="global", solutions=({a: value},)))


def test_an_edge():
    at_edge(r"\max_i x_i")
    for forgery, complaint in [
        ({"value": r"2 \max_i x_i"}, "no global optimum"),
        ({"value": r"\min_i x_i"}, "it is false"),
        ({"value": r"\max_i x_i", "f": r"-2 n \log a"}, "it is false"),
        ({"value": r"\max_i x_i", "rises": True}, "it is false"),
    ]:
        with pytest.raises(Refused, match=complaint):
            at_edge(**forgery)


def test_an_objective_that_is_not_the_likelihood():
    problem, a = posed("mle", [SAMPLE + "Exp(a)"])
    with pytest.raises(Refused, match="not what the model gives"):
        Confirmed(replace(problem, expr=mul(TWO, problem.expr)), [Step(a)], Answer(a))


def test_an_information():
    givens = [r"x_1, \dots, x_n \sim Poisson(a)"]
    problem, a, right, *wrong = posed("fisher", givens, "n / a", "1 / a", "n / a^2", r"\sum_{i=1}^n x_i / a^2")
    Confirmed(problem, [Step(a)], Answer(right))
    for value in wrong:
        with pytest.raises(Refused, match="is the information"):
            Confirmed(problem, [Step(a)], Answer(value))


def test_no_information_where_the_support_moves():
    problem, a, value = posed("fisher", [r"x \sim U(0, a)"], "1 / a^2")
    with pytest.raises(Refused, match="no score"):
        Confirmed(problem, [Step(a)], Answer(value))


@pytest.mark.parametrize(
    ("givens", "family", "parameters", "complaint"),
    [
        ([r"x \sim Poisson(a)", r"a \sim Gamma(2, 3)"], "gamma", ("2 + x", "4"), None),
        ([r"x \sim Poisson(a)", r"a \sim Gamma(2, 3)"], "gamma", ("2 + x", "3"), "is the posterior"),
        ([r"x \sim Poisson(a)", r"a \sim Gamma(2, 3)"], "gamma", ("2 + x", "a"), "no distribution"),
        ([r"x \sim N(a, 1)", r"a \sim Exp(1)"], "normal", ("x - 1", "1"), "another support"),
        ([r"x \sim U(0, a)", r"a \sim Pareto(2, 1)"], "Pareto", ("3", r"\max(x, 1)"), None),
        ([r"x \sim U(0, a)", r"a \sim Pareto(2, 1)"], "Pareto", ("3", "1"), "another support|is the posterior"),
    ],
)
def test_a_posterior(givens, family, parameters, complaint):
    problem, a, *parameters = posed("posterior", givens, *parameters)
    answer = Answer(n.Distribution(family, *parameters))
    if complaint:
        with pytest.raises(Refused, match=complaint):
            Confirmed(problem, [Step(a)], answer)
    else:
        assert Confirmed(problem, [Step(a)], answer).result.name == family


def test_the_lines_of_a_posterior():
    problem, a, shape, rate = posed("posterior", [r"x \sim Poisson(a)", r"a \sim Gamma(2, 3)"], "2 + x", "4")
    answer, law = Answer(n.Distribution("gamma", shape, rate)), n.Law(n.Measure(), [n.Takes(a, a)])
    other = bringing_in(a, Inference.CONCLUDES, n.Distributed(a, n.Distribution("gamma", shape, ONE)))
    with pytest.raises(Refused, match="is no answer"):
        Confirmed(problem, [other], answer)
    bayes = Certificate(law, Inference.PROPORTIONAL, a, "likelihood-times-prior", bindings={"variables": (a,)})
    with pytest.raises(Refused, match="not the likelihood times the prior"):
        Confirmed(problem, [Step(law), Step.of(bayes)], answer)
