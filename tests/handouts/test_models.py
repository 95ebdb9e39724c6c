"""Blocks that start from distributions: their givens, examples, plots and exercises."""

import math
import re

import numpy as np
import pytest
from pages import block

from derive.errors import DeriveError
from derive.handouts.blocks.own_lines import WrongStep
from derive.handouts.copies import Copy, Press
from derive.handouts.handout import Handout
from derive.latex.printing.unicode import to_unicode
from derive.pages import page as p
from derive.rendering.formats import render_page

IID = r"given x_i \overset{iid}{\sim} "
POISSON = IID + r"\mathrm{Poisson}(\lambda) | mle wrt \lambda"
UNIFORM = IID + r"U(0, \theta) | mle \theta"
BINOMIAL = r"given k \sim \mathrm{Bin}(n, \theta)"
COIN = IID + r"\mathrm{Bernoulli}(\theta) | given \theta \sim \mathrm{Beta}(a, b) | posterior \theta"


def press(source):
    """Directives are parted by | and blocks by ||."""
    return Press(Handout("".join(block(*lines.split(" | ")) for lines in source.split(" || ")), "h.md", None))


def printed(blocks):
    lines = (line for each in blocks if isinstance(each, p.Lines | p.Result) for line in each.lines)
    return [to_unicode(" ".join(line.left + line.right).replace(r"\changed", "")) for line in lines]


def notes(source):
    return press(source).page(Copy()).blocks


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        (POISSON + " | example x = [1 0 5]", "= 2"),
        (UNIFORM + " | example x = [1 4 2]", "θ = max(1, 4, 2) = 4"),
        (COIN + " | example x = [1 0 1], a = 2, b = 2", "∼ Beta(4, 3)"),
        (IID + r"\mathrm{Cat}(p) | mle p | example x = [1 3 3 2]", "[1/4; 1/4; 1/2]"),
        (r"given f_X(x) = c x^{c - 1} | given 0 < x < 1 || simplify E[X] | example c = 3", "= ¾"),
        (r"given f(x; c) = c e^{-c x} | given x > 0 || mle c | example x = 4", "= ¼"),
        (BINOMIAL + r" || fisher \theta | example n = 4, \theta = 1/2", "= 16"),
        (r"given X \sim U(a, b) | simplify E[X^2] | example a = 0, b = 3", "= 3"),
        (r"given a > 0 | simplify \int_0^\infty x e^{-a x} \, dx | example a = 2", "= ¼"),
        (IID + r"N(\mu, \sigma^2) | mle \mu, \sigma^2 | example x = [1 3]", "= 1"),
    ],
)
def test_an_example_is_worked(source, ending):
    assert printed(notes(source))[-1].endswith(ending)


@pytest.mark.parametrize(
    ("source", "is_inside"),
    [
        (POISSON, lambda *x: min(x) >= 0),
        (COIN, lambda a, b, *x: min(a, b) > 0 and set(x) == {0, 1}),
        (BINOMIAL + r" | mle \theta", lambda k, n: 0 < k < n),
        (IID + r"\mathrm{Geom}(p) | mle p", lambda *x: min(x) >= 1),
    ],
)
def test_data_are_drawn_from_the_support(source, is_inside):
    copies = press(source + " | example")
    for seed in range(8):
        stated = printed(copies.page(Copy("notes", seed)).blocks[-2:-1])[0]
        assert is_inside(*map(int, re.findall(r"= ([^,]+)", stated))), stated


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (POISSON + " | example x = [1 2.5]", r"outside the support of Poisson\(λ\), where xᵢ is a whole number"),
        (COIN + " | example x = [1 2]", "where xᵢ is 0 or 1"),
        (BINOMIAL + r" | mle \theta | example k = 7, n = 5", "where k ≤ n"),
        (UNIFORM + " | example x = [1 -4]", "outside the support"),
        (r"given X \sim U(a, b) | simplify E[X] | example a = 3, b = 1", r"U\(a, b\) needs that a < b"),
        (POISSON + " | plot posterior", "draws the result of `posterior`"),
        (COIN + " | plot contours", "a posterior has no plot"),
        (BINOMIAL + " | mle", "needs a variable"),
    ],
)
def test_what_does_not_fit_is_refused(source, message):
    with pytest.raises(DeriveError, match=message):
        notes(source)


def premises(source):
    return [to_unicode(text) for text in [b for b in notes(source) if isinstance(b, p.ProblemStatement)][-1].premises]


def test_a_model_carries_over():
    assert premises(COIN + r" || mle \theta") == ["xᵢ ∼ⁱⁱᵈ Bernoulli(θ)"]
    assert premises(COIN + f" || {BINOMIAL} | posterior \\theta") == ["θ ∼ Beta(a, b)", "k ∼ Bin(n, θ)"]
    assert premises(r"given X \sim N(0, 1) || given X \sim U(0, 1) || simplify E[X]") == ["X ∼ U(0, 1)"]


def test_a_later_law_of_a_sample_replaces_the_earlier():
    assert len(premises(r"given x_1, \dots, x_n \sim N(\lambda, 1) || " + POISSON)) == 1


def test_a_normal_model_has_a_fitted_line():
    source = r"given y_i \sim N(a + b x_i, 1) | mle a, b | example x = [0 1 2], y = [1 1 4] | plot fit"
    assert notes(source)[-1].figures[0].residuals[2] == [(2, 4), (2, 3.5)]


def test_an_estimate_is_not_taken_for_the_parameter():
    assert printed(notes(POISSON + " | name estimate || simplify E[@estimate]"))[-1].endswith("= λ")


def test_a_likelihood_is_drawn_with_its_maximum():
    (plot,) = notes(POISSON + " | example x = [1 3] | plot likelihood")[-1].figures
    assert plot.optimum == pytest.approx((2, 4 * math.log(2) - 4 - math.log(6)))
    assert max(height for _, height in plot.curves[0]) == plot.optimum[1]


def test_a_posterior_is_the_prior_times_the_likelihood():
    page = press(COIN + " | example x = [1 0 1], a = 2, b = 2 | plot posterior").page(Copy())
    (x, prior), (_, likelihood), (_, posterior) = (np.array(curve).T for curve in page.blocks[-1].figures[0].curves)
    np.testing.assert_allclose([prior, posterior], [6 * x * (1 - x), 60 * x**3 * (1 - x) ** 2])
    np.testing.assert_allclose(likelihood, 12 * x**2 * (1 - x), rtol=1e-3)
    assert ">posterior</text>" in render_page(page, "html")


def test_a_student_is_not_shown_the_posterior():
    copies = press(COIN + " | example x = [1 0 1], a = 2, b = 2 | plot posterior")
    student, key = (render_page(copies.page(Copy(mode)), "html") for mode in ("student", "key"))
    assert ">posterior</text>" in key and ">posterior</text>" not in student
    assert 'aria-label="The prior and the scaled likelihood."' in student


def test_bound_variables_and_what_a_distribution_says_are_not_listed():
    problem = notes(r"given X \sim \mathrm{Exp}(\lambda) | verify \int_0^1 c u \, du + E[X] = c/2 + 1/\lambda")[0]
    assert [fact.symbol for fact in problem.inferred] == ["c"]


def test_a_line_may_go_on_by_a_bound_or_a_proportion():
    assert printed(notes(r"line p(w \mid x) | line \propto p(x \mid w) p(w)")) == ["p(w | x) ∝ p(x | w)p(w)"]
    for source in (r"line x^2 | line \le x", r"verify x^2 \le x"):
        with pytest.raises(WrongStep):
            notes(source)


def test_a_given_may_be_conditional_or_an_independence():
    source = r"given X \mid Y \sim N(Y, 1) | given Y \sim N(2, 1) | given Z \perp Y | simplify E[X]"
    assert printed(notes(source))[-1].endswith("= 2")


@pytest.mark.parametrize("exercise", ["blanks", "reasons", "order", "mistake"])
@pytest.mark.parametrize(
    "source", [POISSON, COIN, r"simplify \int_0^1 x e^{-x} \, dx"], ids=["mle", "posterior", "parts"]
)
def test_each_exercise_is_set_and_answered(source, exercise):
    copies = press(f"{source} | detail {'full' if exercise == 'order' else 'normal'} | exercise {exercise}")
    whole, student, key = (
        render_page(copies.page(Copy(mode, 0, 1)), "markdown") for mode in ("notes", "student", "key")
    )
    assert len({whole, student, key}) == 3


def test_a_part_is_lost_where_no_known_mistake_fits():
    blocks = press(r"verify \mathrm{Var}(X) = E[\mathrm{Var}(X \mid Y)] + \mathrm{Var}(E[X \mid Y]) | exercise mistake")
    lessons = [b.values[1] for b in blocks.page(Copy("key")).blocks if isinstance(b, p.Phrase) and b.values]
    assert lessons[0].endswith("is lost")
