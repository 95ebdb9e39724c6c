"""`simplify` works out moments."""

import pytest

import derive

MODEL = [r"y = X\beta + \epsilon", r"\epsilon \sim N(0, \sigma^2 I)", r"\hat\beta = (X^TX)^{-1}X^Ty"]
SAMPLE = [r"E[x_i] = \mu", r"\operatorname{Var}(x_i) = \sigma^2", r"\operatorname{Cov}(x_i, x_j) = 0, i \ne j"]


@pytest.mark.parametrize(
    ("moment", "expected", "rule"),
    [
        (r"\mathbb{E}[\hat\beta]", r"\beta", "mean-linear"),
        (r"\operatorname{Var}(\hat\beta)", r"\sigma^2 (X^T X)^{-1}", "variance-multiple"),
        (r"\mathbb{E}[(\hat\beta - \beta)(\hat\beta - \beta)^T]", r"\sigma^2 (X^T X)^{-1}", "second-moment"),
        (r"\operatorname{Cov}(\hat\beta, y - X \hat\beta)", "0", "covariance-multiple"),
    ],
)
def test_least_squares(moment, expected, rule):
    derivation = derive.simplify(moment, let=["X: n x p", r"\beta: p"], given=MODEL)
    assert derive.latex(derivation.result) == expected
    assert rule in [step.rule for step in derivation.steps]
    assert derivation.conditions == ("X^T X is invertible",)


@pytest.mark.parametrize(
    ("moment", "expected"),
    [
        (r"E\left[\frac1n \sum_{i=1}^n x_i\right]", r"\mu"),
        (r"\operatorname{Var}\left(\frac1n \sum_{i=1}^n x_i\right)", r"\frac{\sigma^2}{n}"),
    ],
)
def test_a_sample_mean(moment, expected):
    assert derive.latex(derive.simplify(moment, let="x_i: scalar, random", given=SAMPLE).result) == expected


def test_members_are_not_taken_to_be_uncorrelated():
    result = derive.simplify(r"\operatorname{Var}\left(\sum_{i=1}^n x_i\right)", let="x_i: scalar, random").result
    assert derive.latex(result) == r"\sum_{i=1}^n \sum_{j=1}^n \operatorname{Cov}(x_i, x_j)"


def test_linearity_needs_no_premise():
    result = derive.simplify("E[A x + b] - b", let=["x: n, random", "A: m x n", "b: m"]).result
    assert derive.latex(result) == "A E[x]"
