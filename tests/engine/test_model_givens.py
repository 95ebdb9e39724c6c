"""Stated values in conditions, the range of a kernel, and parameters that are spelt like the data."""

import pytest

import derive
from derive.errors import DeriveError

COUNT = [r"n \sim \mathrm{Poisson}(s + b)", r"s \ge 0"]


@pytest.mark.parametrize(
    ("unknown", "given"),
    [
        ("s", [*COUNT, "n = 2", "b = 3"]),
        ("s", [*COUNT, "n = 2", "b = 3c", "c = 1"]),
        (r"\mu", [r"x \sim N(\mu + c, 1)", r"\mu > 0", "c = 4", "x = 1"]),
    ],
)
def test_an_estimate_that_the_givens_rule_out_is_refused(unknown, given):
    with pytest.raises(DeriveError, match="is discarded"):
        derive.mle(wrt=unknown, given=given)


@pytest.mark.parametrize(("verb", "expr"), [(derive.minimize, "(s + b - n)^2"), (derive.solve, "s + b = n")])
def test_a_root_that_the_givens_rule_out_is_refused(verb, expr):
    with pytest.raises(DeriveError, match="negative"):
        verb(expr, wrt="s", given=[r"s \ge 0", "n = 2", "b = 3"])


@pytest.mark.parametrize(
    ("values", "result", "needs"), [(["n = 5", "b = 3"], "2", []), (["b = 3"], "n - 3", [r"n - 3 \ge 0"])]
)
def test_stated_values_go_into_the_conditions(values, result, needs):
    found = derive.mle(wrt="s", given=[*COUNT, *values])
    assert (derive.latex(found.result), list(found.conditions)) == (result, needs)


@pytest.mark.parametrize(("prior", "shape"), [("S^{-5/2}", r"n - \frac{3}{2}"), ("1/S", "n")])
def test_a_power_prior_gives_a_gamma_of_positive_shape(prior, shape):
    found = derive.posterior(wrt="S", given=[r"n \mid S \sim \mathrm{Poisson}(S T)", rf"p(S) \propto {prior}"])
    assert (found.result.name, derive.latex(found.result.args[0])) == ("gamma", shape)
    assert any(condition.startswith("n") for condition in found.conditions)


def test_a_refusal_shows_the_range_of_the_kernel():
    with pytest.raises(DeriveError, match=r"where \\mu \\ge 0"):
        derive.posterior(wrt=r"\mu", given=[r"x \sim N(\mu, 1)", r"\mu \sim Exp(1)"])


def test_a_parameter_may_share_the_letter_of_the_sample():
    given = [r"x_i \overset{iid}{\sim} \mathrm{Pareto}(\alpha, x_m)"]
    assert derive.mle(wrt=r"\alpha", given=given).solved
    assert r"\min" in derive.latex(derive.mle(wrt="x_m", given=given).result)


def test_unsolved_equations_are_not_said_to_have_a_solution():
    found = derive.mle(wrt=[r"\mu", r"\sigma^2"], given=[r"x \sim N(\mu, \sigma^2)"])
    assert "may have no solution" in found.conclusion
