"""Integrals, series and limits in the letters of applied courses, with nothing declared."""

import pytest

import derive
from derive.errors import DeriveError
from derive.kernel.tester import Tester as KernelTester
from derive.latex.scope import Scope


def conditions_of(derivation):
    return {derive.latex(c.statement) for c in derivation.conditions}


@pytest.mark.parametrize(
    ("formula", "conditions"),
    [
        (r"\int_0^\infty e^{-(t/b)^k} dt", {"b > 0", "k > 0"}),
        (r"\int_0^\infty \frac{1}{1 + (c t)^p} dt", {"c > 0", "p > 1"}),
        (r"\int_0^\infty \exp(-\frac{a}{b}(e^{b t} - 1)) a e^{b t} dt", {"a > 0", "b > 0"}),
        (r"\int_0^\infty v^3 e^{-m v^2/(2 k T)} dv", {"m > 0", "k > 0", "T > 0"}),
        (r"\int_0^{2 \pi} \frac{1}{a + b \cos x} dx", {"a > |b|"}),
    ],
)
def test_letters_are_assumed_positive(formula, conditions):
    assert conditions_of(derive.simplify(formula)) == conditions


def test_the_kernel_tries_a_negative_scale_under_an_even_power():
    before, after, *assuming = Scope().read_all(
        [r"\int_0^\infty e^{-(t/b)^k} dt", r"\frac{b}{k} \Gamma(1/k)", "k > 0", "b^k > 0"]
    )
    with pytest.raises(DeriveError, match="not always"):
        KernelTester(()).on_every_branch(before, after, assuming)


def test_a_lag_is_whole():
    derivation = derive.simplify(r"\sum_{j=0}^\infty a^j a^{j+h}", given="|a| < 1")
    assert derive.latex(derivation.result) == r"\frac{a^h}{1 - a^2}"
    assert "a > 0" not in conditions_of(derivation)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (r"\sum_{n=0}^K r^n", r"\frac{1 - r^{K + 1}}{1 - r}"),
        (r"\sum_{k=1}^n \frac{1}{k (k + 1)}", r"\frac{n}{n + 1}"),
        (r"\sum_{n=0}^\infty \frac{(-1)^n}{2 n + 1}", r"\frac{\pi}{4}"),
        (r"\int_R^\infty \frac{G M m}{r^2} dr", r"\frac{G M m}{R}"),
        (r"\lim_{\Delta t \to 0} \frac{1 - e^{-c \Delta t}}{\Delta t}", "c"),
        (r"\int_0^L \frac{(P x)^2}{2 E I} dx", r"\frac{P^2 L^3}{6 E I}"),
        (r"\int_b^\infty x \frac{a b^a}{x^{a + 1}} dx", r"\frac{a b}{a - 1}"),
        (r"\int_0^\infty \frac{e^{-a x} - e^{-b x}}{x} dx", r"\log \frac{b}{a}"),
        (r"\lim_{T \to \infty} \frac1T \int_0^T \cos^2(w t) dt", r"\frac{1}{2}"),
    ],
)
def test_the_form_of_the_result(formula, value):
    assert derive.latex(derive.simplify(formula).result) == value


@pytest.mark.parametrize(
    ("formula", "methods"),
    [
        (r"\lim_{c \to 0} \exp(-(1 + c z)^{-1/c})", {"limit-inside", "limit-of-power", "lhopital"}),
        (r"\lim_{x \to \infty} (\sqrt{x^2 + a x} - x)", {"conjugate"}),
        (r"\int_0^{\pi/2} \sin^a x \, dx", {"wallis-integral"}),
        (r"\sum_{k=1}^n (2 k - 1)^2", {"polynomial-sum"}),
        (r"\int_0^\infty \frac{1}{(x^2 + 1) (x^2 + 4)} dx", {"partial-fractions"}),
    ],
)
def test_the_steps_are_shown(formula, methods):
    assert methods <= {step.rule for step in derive.simplify(formula).steps}


def test_a_limit_says_what_leads():
    assert r"K + S \sim S" in derive.simplify(r"\lim_{S \to \infty} \frac{V S}{K + S}").steps[-1].reason


def test_the_zeta_function_is_named():
    assert r"\zeta(s)" in derive.simplify(r"\sum_{r=1}^\infty 1/r^s").conclusion


def test_a_base_inside_an_exponent_is_assumed_to_grow():
    derivation = derive.simplify(r"\int_0^\infty \exp(-\frac{B}{\ln c}(c^t - 1)) B c^t dt")
    assert derive.latex(derivation.result) == "1"
    assert "c > 1" in conditions_of(derivation)
