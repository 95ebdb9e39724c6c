"""Integrals, series and limits: the closed form, its conditions, and the method that a lecturer would name."""

import pytest

import derive
from derive.algebra.kernels import kernels
from derive.algebra.statistics import exponential_form
from derive.latex.scope import Scope

POSITIVE = "a, b, s: scalar, positive"


def rules_of(derivation):
    return {step.rule for step in derivation.steps}


@pytest.mark.parametrize(
    ("formula", "value", "method"),
    [
        (r"\int_0^4 t^3 dt", "64", "fundamental-theorem"),
        (r"\int_0^1 \int_0^x 8 x y \, dy \, dx", "1", "fundamental-theorem"),
        (r"\int_0^\infty x^{a-1} e^{-b x} dx", r"\frac{\Gamma(a)}{b^a}", "gamma-integral"),
        (r"\int_0^\infty x^{-a-1} e^{-b/x} dx", r"\frac{\Gamma(a)}{b^a}", "gamma-integral"),
        (r"\int_0^\infty \frac{b^a}{\Gamma(a)} x^{a-1} e^{-b x} \log x \, dx", r"\psi(a) - \log b", "gamma-integral"),
        (r"\int_0^1 \frac{x^a (1 - x)^{b-1}}{B(a, b)} dx", r"\frac{a}{a + b}", "beta-integral"),
        (r"\int_{-\infty}^\infty e^{2 x - x^2} dx", r"e \sqrt{\pi}", "square-in-exponent"),
        (r"\int_{-\infty}^\infty x \exp(-\pi (x - m)^2) dx", "m", "centre"),
        (r"\int_{-\infty}^c \mathcal{N}(x \mid 0, 1) dx", r"\Phi(c)", "normal-integral"),
        (r"\int_0^1 x \log x \, dx", r"-\frac{1}{4}", "by-parts"),
        (r"\int_0^1 e^{\sqrt{x}} dx", "2", "substitution"),
        (r"\int_1^\infty \frac{1}{x (x + 1)} dx", r"\log 2", "partial-fractions"),
        (r"\int_0^1 \int_0^1 |x - y| \, dx \, dy", r"\frac{1}{3}", "split-integral"),
        (r"\int_0^\infty \min(x, a) e^{-x} dx", "1 - e^{-a}", "split-integral"),
        (r"\sum_{k=0}^\infty k \frac{a^k e^{-a}}{k!}", "a", "cancel-factorial"),
        (r"\sum_{k=1}^\infty \frac{k^2}{2^k}", "6", "power-series"),
        (r"\sum_{k=1}^\infty \frac{1}{k (k + 1)}", "1", "telescoping-series"),
        (r"\sum_{k=0}^\infty \frac{6}{(k + 1)^2}", r"\pi^2", "zeta-value"),
        (r"\lim_{t \to 0} \frac{a^t - 1}{t}", r"\log a", "lhopital"),
        (r"\lim_{n \to \infty} (1 + 1/n)^n", "e", "limit-of-power"),
        (r"\lim_{x \to 0^+} x \log x", "0", "leading-terms"),
        (r"\left. \frac{d}{dt} \frac{a}{a - t} \right|_{t=0}", r"\frac{1}{a}", "at-ends"),
    ],
)
def test_a_closed_form_and_its_method(formula, value, method):
    derivation = derive.simplify(formula, let=POSITIVE)
    assert derive.latex(derivation.result) == value
    assert method in rules_of(derivation)


@pytest.mark.parametrize(
    ("formula", "condition"),
    [
        (r"\int_0^\infty e^{t x} e^{-c x} dx", "t < c"),
        (r"\int_1^\infty x^{-p} dx", "p > 1"),
        (r"\sum_{k=0}^\infty r^k", "|r| < 1"),
        (r"\int_0^1 x^{c - 1} dx", "c > 0"),
    ],
)
def test_what_convergence_needs_is_recorded(formula, condition):
    assert [derive.latex(c.statement) for c in derive.simplify(formula).conditions] == [condition]


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        (r"\int_1^\infty \frac{1}{x} dx", "diverges"),
        (r"\int_{-1}^1 \frac{1}{x^2} dx", "blows up"),
        (r"\int_{-\infty}^\infty \frac{x}{1 + x^2} dx", "diverges"),
        (r"\int_0^\infty e^{a x} dx", "diverges"),
        (r"\int_{-1}^1 \frac{x}{1 - x^2} dx", "diverges"),
        (r"\sum_{k=1}^\infty \frac{1}{k}", "diverges"),
        (r"\lim_{x \to 0} \frac{|x|}{x}", "does not exist"),
        (r"\lim_{x \to \infty} \log x", "is infinite"),
    ],
)
def test_what_has_no_value_is_refused(formula, complaint):
    with pytest.raises(derive.DeriveError, match=complaint):
        derive.simplify(formula, let=POSITIVE)


def test_an_integral_with_no_closed_form_is_left():
    assert "No closed form" in derive.simplify(r"\int_0^1 e^{x^3} dx").conclusion


def test_a_definition_moves_with_the_variable_of_integration():
    assert derive.latex(derive.simplify(r"\int_0^1 y \, dx", given="y = x^2").result) == r"\frac{1}{3}"


def test_a_gaussian_integral_over_a_vector():
    formula = r"\int \exp(-\frac12 x^T A x + b^T x) dx"
    derivation = derive.simplify(formula, let=["x: n", "A: n x n, positive definite"])
    assert {"vector-square", "normal-vector-integral"} <= rules_of(derivation)


@pytest.mark.parametrize(
    ("claim", "method"),
    [
        (r"\int_a^b f(2x) dx = \frac12 \int_{2a}^{2b} f(u) du", "substitution"),
        (r"\int_a^b u(x) v'(x) dx = [u(x) v(x)]_a^b - \int_a^b u'(x) v(x) dx", "by-parts"),
        (r"\int_a^b f(x) dx = \int_a^c f(x) dx + \int_c^b f(x) dx", "join-ranges"),
        (r"\frac{d}{dx} \int_0^{x^2} f(t) dt = 2 x f(x^2)", "leibniz"),
        (r"\int x e^x dx = (x - 1) e^x + C", "antiderivative"),
        (r"\sum_{k=0}^\infty 2^{-k} r_{k} = r_0 + \frac12 \sum_{k=0}^\infty 2^{-k} r_{k+1}", "first-term"),
        (r"\Gamma(a + 1) = a \Gamma(a)", "gamma-step"),
        (r"\Phi(-x) = 1 - \Phi(x)", "phi-symmetry"),
    ],
)
def test_a_proof_names_its_method(claim, method):
    assert method in rules_of(derive.verify(claim).proof)


def test_a_product_is_recognised_as_a_kernel():
    product, x = Scope(["x, y_i, a: scalar"]).read_all([r"x^{a-1} e^{-x} \prod_{i=1}^n x^{y_i} e^{-x}", "x"])
    (found,) = kernels(exponential_form(product, x).coefficients, x)
    assert (found.name, *map(str, found.args)) == ("gamma", r"a + \sum_{i=1}^n y_i", "n + 1")


def test_a_normalising_constant_is_solved_for():
    assert derive.latex(derive.solve(r"\int_0^1 c x^2 (1 - x) dx = 1", wrt="c").result) == "12"


def test_no_case_is_assumed_of_what_is_to_be_found():
    with pytest.raises(derive.DeriveError, match="by cases"):
        derive.minimize(r"\int_0^1 |x - c| dx", wrt="c")
    found = derive.minimize(r"\int_0^1 |x - c| dx", wrt="c", given="0 < c < 1")
    assert derive.latex(found.result) == r"\frac{1}{2}"


def test_the_limit_of_a_sum_goes_by_its_closed_form():
    assert derive.latex(derive.simplify(r"\lim_{n \to \infty} \frac{1}{n^2} \sum_{i=1}^n i").result) == r"\frac{1}{2}"
