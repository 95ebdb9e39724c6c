"""Unnamed laws, conditional moments, information and chain rules: their proofs, and the verbs on them."""

import pytest

import derive

REGRESSION = [
    r"y = X\beta + \epsilon",
    r"\hat\beta = (X^T X)^{-1} X^T y",
    r"E[\epsilon \mid X] = 0",
    r"\operatorname{Var}(\epsilon \mid X) = \sigma^2 I",
]
TEST = ["P(D) = 0.01", r"P(T \mid D) = 0.99", r"P(T \mid D^c) = 0.05"]


@pytest.mark.parametrize(
    ("claim", "given", "rule", "most"),
    [
        (r"p(u \mid v) = \frac{p(v \mid u) p(u)}{p(v)}", [], "bayes", 1),
        (r"p(x_3 \mid x_1) = \sum_{x_2} p(x_3 \mid x_2) p(x_2 \mid x_1)", [r"x_3 \perp x_1 \mid x_2"], "sum-rule", 3),
        (r"f_X(x) = \int_{-\infty}^\infty f_{X|Y}(x|y) f_Y(y) dy", [], "sum-rule", 2),
        (r"p(a, c | b) = p(a | b) p(c | b)", ["p(a, b, c) = p(a) p(b | a) p(c | b)"], "independence", 1),
        (r"P(A) = \sum_{i=1}^n P(A \mid B_i) P(B_i)", [], "sum-rule-over-range", 1),
        (r"p(a \mid b, c) = p(a)", [r"a \perp b", r"a \perp c \mid b"], "independence", 1),
        (r"P(a < X \le b) = P(X \le b) - P(X \le a)", ["a < b"], "implied-event", 2),
        (r"E[X] = E[X \mid A] P(A) + E[X \mid A^c] P(A^c)", [], "mean-given-event", 5),
        (r"\operatorname{Var}(u) = s^2", ["E[u | x] = 0", r"\operatorname{Var}(u | x) = s^2"], "tower", 4),
        (r"E[XY \mid X = x] = x E[Y \mid X = x]", [], "given-value", 2),
        ("I(X; Y) = H(X) + H(Y) - H(X, Y)", [], "entropy-chain", 3),
        (r"H(Y|X) = -\sum_{x,y} p(x,y) \log p(y|x)", [], "entropy", 2),
        (r"\log p(x) = E_{q(z)}[\log \frac{p(x,z)}{q(z)}] + KL(q(z) \| p(z|x))", [], "gather-logarithms", 4),
        (r"\nabla_\theta \log p_\theta(x) = E_{p_\theta(z|x)}[\nabla_\theta \log p_\theta(x,z)]", [], "d-log-law", 7),
        (r"\frac{dy}{dx} = \frac{dy}{du} \frac{du}{dx}", ["u = x^2", r"y = \sin u"], "chain-rule", 1),
    ],
)
def test_a_proof_is_short_and_cites_its_rule(claim, given, rule, most):
    rules = [step.rule for step in derive.verify(claim, given=given).proof.steps[1:]]
    assert rule in rules
    assert len(rules) <= most


@pytest.mark.parametrize(
    ("formula", "given", "result"),
    [
        (r"\sum_y p(x \mid y) p(y)", [], "p(x)"),
        (r"P(A \mid B)", ["P(A) = 0.3", "P(B) = 0.5", r"P(A \cup B) = 0.6"], r"\frac{2}{5}"),
        (r"P(D \mid T)", TEST, r"\frac{1}{6}"),
        (r"P(M = 1 \mid A)", ["P(M=1) = 0.4", "P(M=2) = 0.6", "P(A|M=1) = 0.3", "P(A|M=2) = 0.2"], r"\frac{1}{2}"),
        (r"\log p(x) - E_{q(z)}[\log \frac{p(x,z)}{q(z)}] - KL(q(z) \| p(z|x))", [], "0"),
        (r"E[\operatorname{Var}(Y|X)] + \operatorname{Var}(E[Y|X])", [], r"\operatorname{Var}(Y)"),
    ],
)
def test_simplify(formula, given, result):
    assert derive.latex(derive.simplify(formula, given=given).result) == result


def test_the_moments_of_least_squares_given_the_design():
    mean, spread = (
        derive.simplify(moment + r"(\hat\beta \mid X)", given=REGRESSION, let="X: n x p").result
        for moment in ("E", r"\operatorname{Var}")
    )
    assert (derive.latex(mean), derive.latex(spread)) == (r"\beta", r"\sigma^2 (X^T X)^{-1}")


def test_expand_factorises_a_joint_law_as_the_independences_allow():
    found = derive.expand("p(a, b, c)", given=r"a \perp c \mid b").result
    assert derive.latex(found) == r"p(a) p(b \mid a) p(c \mid b)"


def test_the_derivative_of_a_mean_under_a_changing_law_has_the_score():
    steps = derive.diff(r"E_{x \sim p_\theta}[f(x)]", wrt=r"\theta").steps
    assert [step.rule for step in steps[1:]] == ["d-average", "d-total", "log-derivative", "sum-as-average"]


def test_a_partial_sign_is_kept_beside_a_plain_one():
    claim = r"\frac{d}{dt} f(u, v) = \frac{\partial f(u, v)}{\partial u} \frac{du}{dt}"
    shown = str(derive.verify(claim, given=["u = t^2", "v = 1"]))
    assert "∂f(u, v)/∂u" in shown
    assert "du/dt" in shown
