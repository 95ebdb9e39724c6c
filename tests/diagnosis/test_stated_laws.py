"""Variables that are known by conditional moments or by independence, and what a counterexample shows of them."""

import pytest

import derive

COMPOUND = [r"E[S \mid N] = N \mu", r"Var(S \mid N) = N \sigma^2", r"N \sim Poisson(\lambda)"]
MARTINGALE = [r"E[X_3 \mid X_1, X_2] = X_2", r"E[X_2 \mid X_1] = X_1"]
WAITS = [r"S \sim Exp(a)", r"T \sim Exp(b)", r"S \perp T"]


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        (r"Var(S) = \lambda (\sigma^2 + \mu^2)", COMPOUND, "holds"),
        (r"Var(S) = \lambda \sigma^2", COMPOUND, "wrong"),
        (r"Var(S \mid N) = Var(S - N \mu)", COMPOUND[::2], "wrong"),
        (r"E[X_3 \mid X_1] = X_1", MARTINGALE, "holds"),
        ("E[X_3^2] = E[X_1^2]", MARTINGALE, "wrong"),
        (r"E[X_3 \mid X_1] = X_1", [r"E[X_3 \mid X_2] = X_2", MARTINGALE[1]], "undecided"),
        (r"\min(S, T) \sim Exp(a + b)", WAITS, "holds"),
        (r"\min(S, T) \sim Exp(a b)", WAITS, "wrong"),
        (r"P(\max(S, T) < 1) = (1 - e^{-a}) (1 - e^{-b})", WAITS, "holds"),
        (r"\min(S, T) \sim Exp(a + b)", WAITS[:2], "undecided"),
        (r"E_{p(\theta|y)}[1/p(y|\theta)] = 1/p(y)", [], "holds"),
    ],
)
def test_the_verdict(claim, given, verdict):
    assert derive.verify(claim, given=given).verdict == verdict


def test_a_covariance_of_named_variables_is_no_contradiction():
    verdict = derive.verify("E[X^2 Y^2] = 1", given=[r"X \sim N(0, 1)", r"Y \sim N(0, 1)", "Cov(X, Y) = 0"])
    assert verdict.verdict == "undecided" and "joint law" in verdict.message


def test_the_values_outside_a_mean_are_possible_together():
    found = derive.verify(r"E[XY \mid Z] = X E[Y \mid Z]").counterexample.witness
    (law,) = found.laws
    rows = [dict(zip(law.variables, outcome, strict=True)) for outcome, _ in law.rows]
    assert found.values and any(found.values.items() <= row.items() for row in rows)


def test_an_estimate_is_not_shown_as_exact():
    assert "is about 1.772" in derive.verify(r"\int_{-\infty}^\infty x^2 e^{-(x - 10000)^2} dx = 0").message


@pytest.mark.parametrize(("value", "is_in_bits"), [(1, True), (2, False)])
def test_bits_are_hinted_at(value, is_in_bits):
    assert ("bits" in derive.verify(f"H(X) = {value}", given=r"X \sim Bern(1/2)").message) is is_in_bits
