"""What is said of a wrong claim about laws, integrals or series."""

import pytest

import derive


def test_a_counterexample_is_a_table_that_adds_up():
    example = derive.verify(r"P(A \mid B) = P(B \mid A)").counterexample.as_json()
    (law,) = example["laws"]
    chances = dict(zip(map(tuple, law["outcomes"]), law["probabilities"], strict=True))
    a, b = (sum(chance for outcome, chance in chances.items() if outcome[k]) for k in (0, 1))
    assert law["variables"] == ["A", "B"]
    assert sum(chances.values()) == pytest.approx(1)
    assert example["sides"] == pytest.approx([chances[1, 1] / b, chances[1, 1] / a])


@pytest.mark.parametrize(
    ("claim", "edit"),
    [
        (r"p(y \mid x) = \sum_z p(y \mid x, z) p(z)", "replace p(z) by p(z | x)"),
        (r"p(\theta \mid y) \propto p(y \mid \theta)", "by p(y | θ)p(θ)"),
        (r"I(X; Y) = H(X) - H(Y \mid X)", "by H(X | Y)"),
        (r"\log p(x) = E_{q(z)}[\log \frac{p(x, z)}{q(z)}] + KL(p(z|x) \| q(z))", "by KL(q(z) ‖ p(z | x))"),
    ],
)
def test_a_slip_with_a_bar_is_repaired(claim, edit):
    assert edit in str(derive.verify(claim))


@pytest.mark.parametrize(
    ("claim", "proviso"),
    [
        ("H(X, Y) = H(X) + H(Y)", "X and Y are independent"),
        (r"P(A \cup B) = P(A) + P(B)", "A and B are disjoint"),
        (r"p(a, b \mid c) = p(a \mid c) p(b \mid c)", "a and b are independent given c"),
    ],
)
def test_a_missing_assumption_is_named(claim, proviso):
    assert derive.verify(claim).would_hold_if == proviso


def test_a_divergent_side_is_said_to_diverge():
    assert "the left side diverges" in derive.verify(r"\sum_{k=1}^\infty \frac{1}{k} = 2").message


def test_a_verdict_on_estimates_says_so():
    assert "not rigorous" in derive.verify(r"\int_0^1 x^2 \, dx = \frac{1}{2}").message
    assert "rigorous" not in derive.verify("p(x, y) = p(x) p(y)").message
