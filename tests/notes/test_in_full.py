"""Steps about laws, integrals and distributions in a document."""

import pytest

import derive


def verdicts(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, encoding="utf-8")
    return [step.verdict for step in derive.check(path).steps]


def test_bayes_rule_and_its_proportion_hold(tmp_path):
    text = r"$$p(w \mid y) = \frac{p(y \mid w) p(w)}{\int p(y \mid w) p(w) dw} \propto p(y \mid w) p(w)$$"
    assert verdicts(tmp_path, text) == ["holds", "holds"]


def test_a_proportion_is_in_the_variables_that_start_its_chain(tmp_path):
    text = r"$$p(w \mid y) \propto p(y \mid w) p(w) \propto p(y \mid w)$$"
    assert [verdict == "holds" for verdict in verdicts(tmp_path, text)] == [True, False]


def test_only_a_true_integral_holds(tmp_path):
    found = verdicts(tmp_path, r"$$\int_0^1 x^2 \, dx = \frac13 = \int_0^1 x \, dx$$")
    assert [verdict == "holds" for verdict in found] == [True, False]


@pytest.mark.parametrize(
    ("distribution", "mean", "holds"),
    [
        (r"\mathrm{Gamma}(k, b)", "k / b", True),
        (r"\mathrm{Gamma}(k, b)", "k b", True),
        (r"\mathrm{Gamma}(k, b)", "b / k", False),
        (r"\mathrm{Geom}(p)", "1 / p", True),
        (r"\mathrm{Geom}(p)", "(1 - p) / p", True),
        (r"\mathrm{Geom}(p)", "p", False),
    ],
)
def test_each_convention_is_tried(tmp_path, distribution, mean, holds):
    found = verdicts(tmp_path, f"Let $X \\sim {distribution}$. Then\n\n$$E[X] = {mean}$$\n")
    assert (found[-1] == "holds") == holds


def test_a_distribution_ends_with_its_section(tmp_path):
    text = "# One\n\nLet $X \\sim \\mathrm{Pois}(m)$.\n\n# Two\n\n$$2 E[X] = 2 m$$\n"
    assert verdicts(tmp_path, text)[-1] != "holds"
