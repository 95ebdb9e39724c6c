"""Estimates, information and posteriors from a model, against the formulas of the books."""

import inspect

import numpy as np
import pytest

import derive
from derive.cli.program import run

REALS, COUNTS, BITS = np.array([0.4, 2.5, 1.1, 3.0]), np.array([2, 5, 1, 3]), np.array([1, 0, 1, 1])
T, DESIGN = np.array([1.5, 0.5, 2.0, 1.0]), np.array([[1, 0.5], [1, -1.0], [1, 2.0], [1, 0.25]])
FIT = np.linalg.lstsq(DESIGN, REALS, rcond=None)[0]
RIDGE = np.linalg.inv(DESIGN.T @ DESIGN / 4 + np.eye(2))


def model(text):
    return text.replace("~~", r"\overset{iid}{\sim}").split(" & ")


def numbers(value):
    return [x for part in value for x in numbers(part)] if isinstance(value, tuple) else [*np.ravel(value)]


def check(derivation, at, wanted):
    function, at = derivation.lambdify(), {"n": 4, **at}
    found = function(**{name: at[name] for name in inspect.signature(function).parameters if name in at})
    assert numbers(found) == pytest.approx(numbers(wanted))


@pytest.mark.parametrize(
    ("wrt", "given", "at", "wanted"),
    [
        ("p", "x_i ~~ Bern(p)", {"x": BITS}, 0.75),
        ("p", r"X \sim Bin(10, p) & X = 7", {}, 0.7),
        (r"\lambda", r"y_i ~~ Poisson(\lambda t_i)", {"y": COUNTS, "t": T}, 11 / 5),
        (r"\mu \sigma^2", r"x_i ~~ N(\mu, \sigma^2)", {"x": REALS}, (REALS.mean(), REALS.var())),
        (r"\sigma \mu", r"x_i ~~ N(\mu, \sigma^2)", {"x": REALS}, (REALS.std(), REALS.mean())),
        (r"\mu \Sigma", r"x_i ~~ N(\mu, \Sigma)", {"x": DESIGN}, (DESIGN.mean(0), np.cov(DESIGN.T, bias=True))),
        (r"\beta", r"y = X \beta + u & u \sim N(0, \sigma^2 I)", {"X": DESIGN, "y": REALS}, FIT),
        (r"\beta", r"y_i ~~ N(x_i^T \beta, 1)", {"x": DESIGN, "y": REALS}, FIT),
        (r"\mu", r"x_i ~~ N(\mu, 1) & y_j ~~ N(\mu, 1)", {"x": REALS, "y": T[:2], "m": 2}, 9 / 6),
        (r"\phi", r"x_t \sim N(\phi x_{t-1}, 1)", {"x": T}, (T[1:] @ T[:-1]) / (T[:-1] @ T[:-1])),
        (r"\beta", r"y \mid X \sim N(X \beta, \sigma^2 I)", {"X": DESIGN, "y": REALS}, FIT),
        ("a b", r"x \sim N(a, 1) & y \sim N(b, 1) & a + b = 1", {"x": 2, "y": 1}, (1, 0)),
        ("q", r"x_i ~~ Poisson(r) & q = e^{-r}", {"x": COUNTS}, np.exp(-2.75)),
        (r"\theta", r"x_i ~~ U(0, \theta)", {"x": REALS}, 3),
        (r"\theta", r"x_i ~~ U(-\theta, \theta)", {"x": REALS - 2}, 1.6),
        ("a m", "x_i ~~ Pareto(a, m)", {"x": REALS}, (4 / np.log(REALS / 0.4).sum(), 0.4)),
        (r"\theta \lambda", r"x_i - \theta ~~ Exp(\lambda)", {"x": REALS}, (0.4, 4 / 5.4)),
        ("p", r"x \sim Mult(N, p)", {"x": COUNTS, "N": 11}, COUNTS / 11),
        ("p", "x_i ~~ Cat(p)", {"x": BITS + 1, "d": 2}, np.array([0.25, 0.75])),
        (r"\theta", r"X_i ~~ f & f(x) = \theta x^{\theta - 1}, 0 < x < 1", {"X": T / 4}, -4 / np.log(T / 4).sum()),
    ],
)
def test_an_estimate(wrt, given, at, wanted):
    derivation = derive.mle(wrt.split(), given=model(given))
    assert derivation.optimum in ("global", "local")
    check(derivation, at, wanted)


@pytest.mark.parametrize(
    ("wrt", "given"),
    [
        ("a b", "x_i ~~ Gamma(a, b)"),
        ("w", r"y_i ~~ Bern(\sigma(w^T x_i))"),
        ("w", r"y_i ~~ Poisson(\mu_i) & \log \mu_i = x_i^T w"),
    ],
)
def test_with_no_closed_form_it_ends_at_the_likelihood_equations(wrt, given):
    derivation = derive.mle(wrt.split(), given=model(given))
    assert not derivation.solved and "No closed form" in derivation.conclusion


@pytest.mark.parametrize(
    ("wrt", "given", "at", "wanted"),
    [
        ("p", r"X \sim Bin(n, p)", {"p": 0.2}, 25),
        ("p", r"X \sim NegBin(r, p)", {"p": 0.5, "r": 3}, 24),
        (r"\mu", r"x_1, \dots, x_{50} ~~ N(\mu, 4)", {}, 12.5),
        (r"\mu \sigma^2", r"x_i ~~ N(\mu, \sigma^2)", {"sigma": 2}, np.diag([1, 1 / 8])),
        (r"\beta", r"y \sim N(X \beta, \sigma^2 I)", {"X": DESIGN, "sigma": 2}, DESIGN.T @ DESIGN / 4),
        ("w", r"y_i ~~ Bern(\sigma(w^T x_i))", {"x": DESIGN, "w": np.zeros(2)}, DESIGN.T @ DESIGN / 4),
        (r"\mu", r"x_i ~~ Laplace(\mu, b)", {"b": 4}, 0.25),
        (r"\theta", r"f(x; \theta) = e^{-x/\theta} / \theta & x > 0 & \theta > 0", {"theta": 2}, 0.25),
    ],
)
def test_information(wrt, given, at, wanted):
    check(derive.fisher(wrt.split(), given=model(given)), at, wanted)


@pytest.mark.parametrize(
    ("wrt", "given", "at", "family", "wanted"),
    [
        ("p", r"x_i ~~ Bern(p) & p \sim U(0, 1)", {"x": BITS}, "beta", (4, 2)),
        ("r", r"y_i ~~ Poisson(r t_i) & r \sim Exp(2)", {"y": COUNTS, "t": T}, "gamma", (12, 7)),
        (r"\mu", r"x_i ~~ N(\mu, 4) & \mu \sim N(1, 1)", {"x": REALS}, "normal", (1.375, 0.5)),
        (r"\mu", r"x_i ~~ N(\mu, 4) & p(\mu) \propto 1", {"x": REALS}, "normal", (1.75, 1)),
        (r"\sigma^2", r"x_i ~~ N(0, \sigma^2) & p(\sigma^2) \propto 1/\sigma^2", {"x": T}, "inverse gamma", (2, 3.75)),
        (r"\theta", r"x_i ~~ U(0, \theta) & \theta \sim Pareto(1, 2)", {"x": REALS}, "Pareto", (5, 3)),
        ("p", r"x \sim Mult(N, p) & p \sim Dir(a)", {"x": COUNTS, "a": T}, "Dirichlet", COUNTS + T),
        (
            "b",
            r"y \sim N(m, 1) & m = a + 2 b & a \sim N(0, 1) & b \sim N(0, 1)",
            {"y": 3, "a": 1},
            "normal",
            (0.8, 0.2),
        ),
        ("x", r"x = 1 + w & y = x + v & w \sim N(0, 1) & v \sim N(0, 1)", {"y": 3}, "normal", (2, 0.5)),
        ("x_t", r"x_t \sim N(x_{t-1}, 1) & y_t \sim N(x_t, 1) & x_{t-1} = 1", {"y_t": 3}, "normal", (2, 0.5)),
        ("t", r"x \sim N(0, \sigma^2) & t = 1/\sigma^2 & t \sim Gamma(1, 1)", {"x": 2}, "gamma", (1.5, 3)),
        ("z", r"x \sim N(2 z, 1) & z \sim Bern(0.25)", {"x": 1}, "Bernoulli", 0.25),
        (r"\mu_j", r"y_{ij} ~~ N(\mu_j, 4) & \mu_j ~~ N(0, 1)", {"y": T[:, None], "j": 1}, "normal", (5 / 8, 0.5)),
        (
            "w",
            r"y \sim N(X w, 4 I) & w \sim N(0, I)",
            {"X": DESIGN, "y": REALS},
            "multivariate normal",
            (RIDGE @ DESIGN.T @ REALS / 4, RIDGE),
        ),
    ],
)
def test_a_posterior(wrt, given, at, family, wanted):
    derivation = derive.posterior(wrt, given=model(given))
    assert derivation.result.name == family
    check(derivation, at, wanted)


def test_results_use_the_names_that_are_given():
    given = model(r"y \sim N(X \beta, \sigma^2 I) & M = I - X (X^T X)^{-1} X^T")
    assert "M" in derive.latex(derive.mle([r"\beta", r"\sigma^2"], given=given).result)


def test_a_posterior_is_written_by_a_gain_that_is_given():
    given = model(r"y \sim N(H x, R) & x \sim N(m, P) & K = P H^T (H P H^T + R)^{-1}")
    assert derive.latex(derive.posterior("x", given=given).result) == "N(m + K (y - H m), P - K H P)"


def test_independence_is_a_condition_only_where_it_is_not_stated():
    assert not derive.mle("r", given=model("x_i ~~ Exp(r)")).conditions
    (condition,) = derive.mle("r", given=r"x_i \sim Exp(r)").conditions
    assert "iid" in condition
    assert r"X \perp Y" in derive.fisher("r", given=model(r"X \sim Exp(r) & Y \sim Exp(r)")).conditions


def test_a_full_conditional_says_what_it_holds_fixed():
    derivation = derive.posterior(r"\mu", given=model(r"x \sim N(\mu, 1/t) & \mu \sim N(0, 1) & t \sim Gamma(a, b)"))
    assert derive.latex(derivation.steps[0].expr) == r"p(\mu \mid x, t)"


@pytest.mark.parametrize(
    ("verb", "wrt", "given", "complaint"),
    [
        ("mle", "a", "a = b", "needs a model"),
        ("mle", "a", r"x \sim N(b, 1)", "no data depends on a"),
        ("mle", "n", r"k \sim Bin(n, p)", "whole number"),
        ("mle", "a", "x_i ~~ U(a, a + 1)", "no one estimate"),
        ("mle", "a", r"a x \sim Exp(1)", "change of variable"),
        ("mle", "a", r"x \sim N(a, 1) & x \sim N(a, 2)", "two distributions"),
        ("mle", "a", r"X \sim N(a, 1) & Y \sim N(a, 1) & \operatorname{Cov}(X, Y) = 0.5", "joint density"),
        ("mle", "a", r"x \sim N(a, 1) & a = 3", "restricts"),
        ("fisher", "a", "x_i ~~ U(0, a)", "support depends on a"),
        ("fisher", "p", r"x \sim Mult(n, p)", "not free"),
        ("fisher", "a", r"x_t \sim N(a x_{t-1}, 1)", "random"),
        ("fisher", "a", r"f(x; a) = 2 a x^{a - 1} & 0 < x < 1", "no density"),
        ("posterior", "a", r"x \sim N(a, 1)", "no prior"),
        ("posterior", "a", r"x \sim Poisson(e^a) & a \sim N(0, 1)", "not conjugate"),
        ("posterior", "a", r"x \sim N(a, 1) & a \sim Exp(1)", "cuts the distribution short"),
        ("posterior", "a", r"x \sim Poisson(a) & x = 0 & p(a) \propto 1/a", "improper|no distribution"),
    ],
)
def test_a_refusal_says_why(verb, wrt, given, complaint):
    with pytest.raises(derive.DeriveError, match=complaint):
        getattr(derive, verb)(wrt, given=model(given))


def test_the_commands_take_no_formula(capsys):
    assert run(["posterior", "--wrt", "p", "--given", r"k \sim Bin(n, p)", "--given", r"p \sim Beta(a, b)"]) == 0
    assert "Beta(a + k, b + n − k)" in capsys.readouterr().out
    assert run(["mle", "p", "--wrt", "p"]) == 2
