"""Moments, probabilities and information under named distributions."""

import json

import pytest

import derive

NORMAL, RATE = r"X \sim N(\mu, \sigma^2)", r"X \sim \mathrm{Exp}(\lambda)"
SAMPLE = r"X_1, \dots, X_n \overset{iid}{\sim} "
APART = [r"X \sim \mathrm{Pois}(a)", r"Y \sim \mathrm{Pois}(b)", r"X \perp Y"]
NOISY = [r"y \mid \theta \sim N(\theta, \sigma^2)", r"\theta \sim N(\mu, \tau^2)"]
SCORE_SLOPE = r"-E[\frac{\partial^2}{\partial a^2} \log \frac{e^{-a} a^k}{k!}]"

WORKED = [
    ("E[1/X]", [r"X \sim \mathrm{Gamma}(a, b)"], r"\frac{b}{a - 1}"),
    ("E[X(X - 1)]", [r"X \sim \mathrm{Pois}(a)"], "a^2"),
    (r"\operatorname{Var}(X)", [r"X \sim \mathrm{Pois}(a)"], "a"),
    ("E[e^{tX}]", [r"X \sim \mathrm{Bin}(n, p)"], "(p e^t - p + 1)^n"),
    (r"E[(X - \mu)^4]", [NORMAL], r"3 \sigma^4"),
    (r"P(|X - \mu| < 2\sigma)", [NORMAL], r"2 \Phi(2) - 1"),
    (r"P(X > s + t \mid X > s)", [RATE], r"\exp(-\lambda t)"),
    (r"E[X \mid X > a]", [RATE], r"a + \frac{1}{\lambda}"),
    (r"\frac{d}{d\lambda} E[X^2]", [RATE], r"-\frac{4}{\lambda^3}"),
    (r"\operatorname{Var}(2X - Y)", APART, "4 a + b"),
    ("E[XY]", APART, "a b"),
    (r"\operatorname{Var}(\sum_{i=1}^n X_i^2)", [SAMPLE + "N(0, 1)"], "2 n"),
    (r"E[\max_i X_i]", [SAMPLE + r"U(0, \theta)"], r"\frac{n \theta}{n + 1}"),
    (r"P(\bar X > \mu)", [SAMPLE + r"N(\mu, 1)"], r"\frac{1}{2}"),
    (r"\operatorname{Var}(Y)", [r"Y \mid N \sim \mathrm{Bin}(N, p)", r"N \sim \mathrm{Pois}(a)"], "p a"),
    (r"\operatorname{Cov}(y, \theta)", NOISY, r"\tau^2"),
    (r"E[Y \mid X = x]", [r"Y \mid X \sim U(0, X)", r"X \sim U(0, 1)"], r"\frac{x}{2}"),
    (SCORE_SLOPE, [r"k \sim \mathrm{Pois}(a)"], r"\frac{1}{a}"),
    (SCORE_SLOPE, ["E[k] = a"], r"\frac{1}{a}"),
    (r"E[(\hat\theta - \theta)^2]", [r"\hat\theta = 2 \bar X", SAMPLE + r"U(0, \theta)"], r"\frac{\theta^2}{3 n}"),
    (r"E[\prod_{i=1}^n X_i]", [SAMPLE + "U(0, 1)"], "2^{-n}"),
    ("H(X)", [r"X \sim U(a, b)"], r"\log(b - a)"),
    (
        r"\mathrm{KL}(\mathrm{Bern}(p) \| \mathrm{Bern}(q))",
        [],
        r"p \log \frac{p}{q} + (1 - p) \log \frac{1 - p}{1 - q}",
    ),
]


@pytest.mark.parametrize(("expr", "given", "answer"), WORKED, ids=[case[0] for case in WORKED])
def test_it_ends_in_the_books_form(expr, given, answer):
    assert derive.latex(derive.simplify(expr, given=given).result) == answer


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"E[\log X] = \psi(a) - \log b", [r"X \sim \mathrm{Gamma}(a, b)"]),
        (r"P(X \le x) = \Phi(\frac{x - \mu}{\sigma})", [NORMAL]),
        (r"f_Y(y) = n y^{n - 1}", [r"Y = \max_i X_i", SAMPLE + "U(0, 1)", "0 < y < 1"]),
        (r"E[e^{t(X + Y)}] = e^{(a + b)(e^t - 1)}", APART),
        (r"\mathrm{Gamma}(t \mid a + k, b + 1) \propto \mathrm{Pois}(k \mid t) \mathrm{Gamma}(t \mid a, b)", []),
    ],
)
def test_a_true_claim_is_proved(claim, given):
    assert derive.verify(claim, given=given).proof


def test_a_moment_of_one_variable_is_derived_from_its_definition():
    assert r"\int_0^\infty" in derive.latex(derive.simplify("E[X^2]", given=RATE).steps[1].expr)


@pytest.mark.parametrize(
    ("expr", "given"), [("E[X]", r"X \sim t_1"), ("E[X^3]", r"X \sim t_3"), ("E[e^{2X}]", r"X \sim \mathrm{Exp}(1)")]
)
def test_a_moment_that_does_not_exist_is_refused(expr, given):
    with pytest.raises(derive.DeriveError, match="has no finite"):
        derive.simplify(expr, given=given)


def test_only_conditions_that_the_distribution_does_not_give_are_printed():
    assert not derive.simplify("H(X)", given=r"X \sim U(a, b)").conditions
    (condition,) = derive.simplify(r"\operatorname{Var}(X)", given=r"X \sim t_\nu").conditions
    assert derive.latex(condition.statement) == r"\nu > 2"


def test_independence_is_never_assumed():
    assert "No premise says that $X$ and $Y$ are independent" in derive.simplify("E[XY]", given=APART[:2]).conclusion
    assert not derive.verify(r"P(\sum_{i=1}^n X_i = 0) = e^{-n}", given=r"X_i \sim \mathrm{Pois}(1)")


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "html", "json"])
def test_a_convention_is_printed_once(format):
    for shown in (derive.simplify("E[X]", given=RATE), derive.verify(r"E[X] = \lambda", given=RATE)):
        assert " ".join(shown.render(format).split()).count("parameter is its rate") == 1


def test_a_verdict_with_a_proof_gives_the_convention():
    verdict = derive.verify(r"E[X] = 1/\lambda", given=RATE)
    assert verdict.render().count("parameter is its rate") == 1
    assert json.loads(verdict.render("json"))["conventions"] == ["an exponential's parameter is its rate"]


def test_a_density_is_written_out_under_a_derivative():
    derivation = derive.diff(r"\log N(x \mid \mu, 1)", wrt=r"\mu", let="x: scalar")
    assert derive.latex(derivation.result) == r"x - \mu"
    assert not derivation.conditions
