"""Priors that are cut short, unknowns that separate from the data, and information by the chain rule."""

import pytest

import derive
from derive.engine.models import posterior
from derive.errors import DeriveError
from derive.kernel.refusals import Refused

COIN = [r"X \mid \theta \sim Bin(n, \theta)", r"\theta \sim Beta(1, 1)"]
COUNT = [r"X \sim Poisson(\theta)", r"\theta \sim Gamma(a, b)"]


@pytest.mark.parametrize(
    ("given", "bound"),
    [
        ([*COIN, r"\theta < 1/2"], r"\\theta \\ge 0 and \\theta \\le \\frac"),
        ([*COUNT, r"\theta > 1"], r"\\theta \\ge 1"),
    ],
)
def test_a_posterior_that_is_cut_short_is_shown_with_its_range(given, bound):
    with pytest.raises(DeriveError, match=f"proportional to .* where {bound}"):
        derive.posterior(wrt=r"\theta", given=given)


def test_the_kernel_refuses_a_posterior_that_ignores_a_bound(monkeypatch):
    read = posterior.model_of

    def without_bounds(problem):
        return read(problem)._replace(prior=read(problem).prior._replace(support=()))

    monkeypatch.setattr(posterior, "model_of", without_bounds)
    with pytest.raises(Refused):
        derive.posterior(wrt=r"\theta", given=[*COUNT, r"\theta > 1"])


def test_a_bound_that_the_prior_meets_changes_nothing():
    plain, bounded = (derive.posterior(wrt=r"\theta", given=COUNT + more) for more in ([], [r"\theta > 0"]))
    assert plain.result == bounded.result


@pytest.mark.parametrize(
    ("given", "estimate"),
    [
        (r"x_i \sim Gumbel(b, s)", r"s \log \frac{n}{\sum_{i=1}^n \exp\left( -\frac{x_i}{s} \right)}"),
        (r"x_i \sim Weibull(k, b)", r"\left( \frac{1}{n} \sum_{i=1}^n x_i^k \right)^{1/k}"),
        (r"y_i \sim Poisson(e^{b + c x_i})", r"\log \frac{\sum_{i=1}^n y_i}{\sum_{i=1}^n e^{c x_i}}"),
    ],
)
def test_an_unknown_is_separated_from_the_data(given, estimate):
    assert derive.latex(derive.mle(wrt="b", given=[given]).result) == estimate


def test_a_covariate_that_scales_a_support_is_said_to_be_positive():
    shown = str(derive.mle(wrt="b", given=[r"y_i \sim U(0, b x_i)"]))
    assert "b = maxᵢ (yᵢ/xᵢ)" in shown
    assert "xᵢ > 0" in shown


@pytest.mark.parametrize(
    ("given", "information"),
    [
        (r"X \sim Bin(n, \sin^2(b/2))", "ℐ(b) = n "),
        (r"r \sim Poisson(T f(b))", "ℐ(b) = Tf′(b)²/"),
        (r"y_i \sim Bernoulli(\Phi(x_i^T b))", "ℐ(b) = (1/(2π)) ∑ᵢ₌₁ⁿ (exp(−(xᵢᵀb)²)/"),
    ],
)
def test_information_goes_through_an_inner_parameter(given, information):
    shown = str(derive.fisher(wrt="b", given=[given]))
    assert "Use the chain rule" in shown
    assert information in shown


@pytest.mark.parametrize(
    ("expr", "given", "said"),
    [
        ("Var(X)", r"X \sim Gumbel(m, b)", "the known variance"),
        ("P(X > 1)", r"X \sim Gumbel(0, 1)", "1 − exp(−exp(−1))"),
        ("E[D^2]", r"D \sim Exp(a)", " dx"),
        (r"E[\binom{K}{2}]", r"K \sim Poisson(c)", "= c²/2"),
        (r"E[(r + 1) \mathbb{1}\{X = r + 1\}]", r"X \sim Bin(N, p)", "C(N, r + 1)"),
        (r"E[e^{-rT} \mathbb{1}\{T \le n\}]", r"T \sim Exp(\mu)", "/(r + μ)"),
    ],
)
def test_a_moment_reads_as_on_the_board(expr, given, said):
    assert said in str(derive.simplify(expr, given=[given]))
