"""Moments that may not exist, estimates by invariance, and the causes that a refusal names."""

import numpy as np
import pytest

import derive
from derive.errors import DeriveError

GENOTYPES = r"(a, b, c) \sim \mathrm{Mult}(n, (p^2, 2p(1-p), (1-p)^2))"


def provisos(derivation):
    return [derive.latex(getattr(condition, "statement", condition)) for condition in derivation.conditions]


@pytest.mark.parametrize(
    ("expr", "given", "cause"),
    [
        ("E[X]", [r"X \mid V \sim N(0, V)", r"V \sim \mathrm{InvGamma}(1/2, 1/2)"], "does not exist"),
        ("E[X/Y]", [r"X \sim N(0, 1)", r"Y \sim N(0, 1)", r"X \perp Y"], "does not exist"),
        ("Cov(X, Y)", [r"X \sim Cauchy(0, 1)", r"Y \sim N(0, 1)", r"X \perp Y"], "does not exist"),
        ("E[X]", ["f_X(x) = 2x^2, 0 < x < 1"], r"integrates to \\frac\{2\}\{3\}"),
        (r"E[\sqrt{X}^2]", [r"X \sim N(0, 1)"], "positive probability"),
        ("E[X + Y]", [r"(X, Y) \sim N(\mu, \Sigma)"], "as one vector"),
    ],
)
def test_a_refusal_names_its_cause(expr, given, cause):
    with pytest.raises(DeriveError, match=cause):
        derive.simplify(expr, given=given)


@pytest.mark.parametrize(
    ("expr", "given", "result", "needs"),
    [
        ("E[X]", [r"X \mid V \sim N(\mu, 1/V)", r"V \sim Gamma(\nu/2, \nu/2)"], r"\mu", [r"\nu > 1"]),
        ("E[X^k]", [r"X \sim Bernoulli(p)", "k > 0"], "p", []),
        (r"E[X \mid X > d]", [r"X \sim U(0, w)", "d > 0"], None, ["d < w"]),
        ("Var(X)", [r"X \sim Bin(2N, p)"], "2 p N (1 - p)", []),
        (r"E[1\{A\}]", [], "P(A)", []),
        (r"E[\mathbb{1}\{A\}]", [], "P(A)", []),
    ],
)
def test_a_moment_states_what_it_needs(expr, given, result, needs):
    found = derive.simplify(expr, given=given)
    assert provisos(found) == needs
    assert result in (None, derive.latex(found.result))


@pytest.mark.parametrize(
    ("expr", "given", "said"),
    [
        ("P(X < Y)", [r"X \sim U(0, a)", r"Y \sim U(0, b)", r"X \perp Y"], "No closed form"),
        (r"Var(\sum_{i=1}^N X_i)", [r"X_i \overset{iid}{\sim} Exp(a)", r"N \sim Pois(b)"], "are independent"),
        ("E[X]", [r"X \mid V \sim t_{V}", r"V \sim Exp(1)"], "No closed form"),
    ],
)
def test_what_is_left_undone_is_said(expr, given, said):
    assert said in derive.simplify(expr, given=given).conclusion


@pytest.mark.parametrize(
    ("wrt", "given", "at", "wanted"),
    [
        ("q", r"X \sim Bin(n, q^2)", {"X": 4, "n": 25}, 0.4),
        ("p", r"X \sim Bin(n, 1 - (1-p)^k)", {"X": 7, "n": 8, "k": 3}, 0.5),
        ("d", r"X \sim Bin(n, \frac34 (1 - e^{-4d/3}))", {"X": 3, "n": 8}, 0.75 * np.log(2)),
        (r"\psi", r"X \sim Bin(n, \psi (1 - q))", {"X": 1, "n": 8, "q": 0.5}, 0.25),
        ("b", r"X \sim Bin(n, \frac{1}{1 + e^{-b}})", {"X": 4, "n": 8}, 0),
        ("p", GENOTYPES, {"a": 1, "b": 4, "c": 5}, 0.3),
        ("t", "P(X = x) = t (1 - t)^x", {"X": 3}, 0.25),
    ],
)
def test_an_estimate_is_the_global_maximum(wrt, given, at, wanted):
    found = derive.mle(wrt=wrt, given=[given])
    assert found.optimum == "global"
    assert found.lambdify()(**at) == pytest.approx(wanted)


def test_the_information_in_a_tuple_of_counts():
    assert derive.fisher(wrt="p", given=[GENOTYPES]).lambdify()(n=3, p=0.5) == pytest.approx(24)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([r"X \sim Bin(100, 0.9 p + 0.05 (1-p))", "X = 2"], "no maximum inside"),
        ([r"X \sim Bin(10, p)", "X = 12"], "cannot be observed"),
    ],
)
def test_an_estimate_stays_in_its_range(given, cause):
    with pytest.raises(DeriveError, match=cause):
        derive.mle(wrt="p", given=given)
