"""Waves, Bose's integrals, geometric sums, and limits that only whole numbers would seem to reach."""

import pytest

import derive


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"\lim_{t \to \infty} \sin(2 \pi t) = 0", "wrong"),
        (r"\lim_{x \to \infty} \cos(\pi x) = -1", "wrong"),
        (r"\lim_{x \to 0} \sin(\pi / x) = 0", "wrong"),
        (r"\lim_{n \to \infty} \sin(2 \pi n) = 0", "holds"),
        (r"\lim_{t \to \infty} (-1/2)^t = 0", "holds"),
        (r"\int_0^\infty \frac{\sin x}{\sqrt{x}} dx = \sqrt{\pi / 2}", "holds"),
        (r"\int_0^\infty \frac{\sin x}{x} dx = \pi", "wrong"),
        (r"\int_0^\infty \sin x \, dx = 0", "undecided"),
    ],
)
def test_a_verdict_on_a_wave(claim, verdict):
    assert f"The step {'holds' if verdict == 'holds' else 'is ' + verdict}" in str(derive.verify(claim))


def test_terms_that_pass_through_zero_do_not_pass_for_the_end_of_a_series():
    claim = r"\int_0^\infty \frac{x \sin(18 x)}{67 + x^2} dx = \frac{\pi}{2} e^{-18 \sqrt{67}}"
    assert "is wrong" not in str(derive.verify(claim))


@pytest.mark.parametrize(
    ("formula", "value", "conditions"),
    [
        (r"\int_{-\infty}^\infty \frac{1}{1 + (a x)^2} dx", r"\frac{\pi}{a}", ["a > 0"]),
        (r"\int_{-\infty}^\infty \frac{\sin^2 x}{x^2} dx", r"\pi", []),
        (r"\int_{-\infty}^\infty \frac{\cos(t x)}{\pi (1 + x^2)} dx", r"\exp(-|t|)", []),
        (r"\int_0^\infty \frac{15 x^3}{e^x - 1} dx", r"\pi^4", []),
        (r"\int_0^\infty \frac{12 x}{e^x + 1} dx", r"\pi^2", []),
        (r"\sum_{k=1}^n v^k", r"\frac{v (1 - v^n)}{1 - v}", [r"v \ne 1"]),
        (r"\sum_{k=1}^n k v^k", r"\frac{v (1 + (n v - n - 1) v^n)}{(1 - v)^2}", [r"v \ne 1"]),
        (r"\sum_{k=-\infty}^\infty a^{|k|}", r"\frac{a + 1}{1 - a}", ["|a| < 1"]),
        (r"\int_a^b \frac{1}{x} dx", r"\log \frac{b}{a}", ["a > 0", "b > 0"]),
        (r"\sum_{k=-\infty}^0 2^k", "2", []),
        (r"\sin(u + 4 \pi) - \sin u", "0", []),
        (r"\cos(u + 3 \pi) + \cos u", "0", []),
        (
            r"\int_0^\infty 4 \pi v^3 (\frac{m}{2 \pi k T})^{3/2} e^{-m v^2 / (2 k T)} dv",
            r"2 \sqrt{\frac{2 k T}{\pi m}}",
            ["m > 0", "k > 0", "T > 0"],
        ),
    ],
)
def test_a_value_and_what_it_needs(formula, value, conditions):
    derivation = derive.simplify(formula)
    assert derive.latex(derivation.result) == value
    assert [derive.latex(c.statement) for c in derivation.conditions] == conditions


def test_leibniz_leaves_the_partial_derivative_of_an_unknown_function():
    assert derive.latex(derive.simplify(r"\frac{d}{dt} \int_0^t f(x, t) dx").result).startswith(r"f(t, t) + \int_0^t")


def test_rates_that_all_vanish_need_no_order():
    derivation = derive.simplify(r"\int_0^\infty (e^{-a t} - e^{-b t}) dt")
    assert {derive.latex(c.statement) for c in derivation.conditions} == {"a > 0", "b > 0"}
