"""Inequalities hold only by a proof, and the kernel refuses a bound that is forged in any part."""

from dataclasses import replace

import pytest

import derive
from derive.engine.certified_steps import bounded, proportional
from derive.expressions.relations import Sign
from derive.kernel.confirmed import Confirmed
from derive.kernel.problem import Answer, Problem
from derive.kernel.record import Step
from derive.kernel.refusals import Refused
from derive.latex.scope import Scope

LET = ["a, b, x: scalar", "c: scalar, positive", "X: scalar, random", "u, v: n"]


def read(text):
    return Scope(LET).read(text)


@pytest.mark.parametrize(
    "claim",
    [
        r"a^2 + b^2 + x^2 \ge a b + b x + x a",
        r"\|u + v\|^2 \le 2 \|u\|^2 + 2 \|v\|^2",
        r"\log(1 + c) \ge c - \frac{c^2}{2}",
        r"\tanh x < 1",
        r"\cos x \ge 1 - x^2/2",
        r"\|u\|_2 \le \|u\|_1 \le \sqrt{n} \|u\|_2",
        r"P(A \mid B) \ge P(A \cap B)",
        r"c \log c \ge -1/e",
        r"P(X \ge a) \le e^{-c a} E[e^{c X}]",
        r"P(A \cap B) \ge P(A) + P(B) - 1",
        r"H(Y, Z) \le H(Y) + H(Z)",
        r"\max_i u_i \le \log \sum_{i=1}^n e^{u_i}",
        r"|\max(a, 0) - \max(b, 0)| \le |a - b|",
        r"2 x + 3 \le 7 \iff x \le 2",
        r"x (c - \mathbb{1}\{x < 0\}) = \max(c x, (c - 1) x)",
        r"E[\mathbb{1}\{X > a\}] = P(X > a)",
    ],
)
def test_it_is_proved(claim):
    verdict = derive.verify(claim, let=LET)
    assert verdict.verdict == "holds" and verdict.proof


@pytest.mark.parametrize(
    "claim",
    [r"x^2 - 20.002 x + 100.02 \ge 0", "e^x > 1 + x", r"\mathbb{1}\{x > 7.3\} = \mathbb{1}\{x \ge 7.3\}"],
)
def test_a_narrow_failure_is_found(claim):
    assert derive.verify(claim, let=LET).verdict == "wrong"


def test_a_tiny_matrix_does_not_pass_for_semidefinite():
    verdict = derive.verify(r"u^T A u \ge u^T B u", let=["A, B: n x n, symmetric", "u: n"], given=r"A \succeq B")
    assert verdict.verdict != "wrong"


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        (r"u^T A u \ge u^T B u", True),
        (r"\operatorname{tr}(B) \le \operatorname{tr}(A)", True),
        (r"u^T A v \ge u^T B v", False),
        (r"\operatorname{tr}(A A) \ge \operatorname{tr}(B B)", False),
    ],
)
def test_ordered_matrices(claim, holds):
    assert bool(derive.verify(claim, let=["A, B: n x n", "u, v: n"], given=r"A \succeq B")) is holds


def test_weighted_means_need_weights_that_add_up_to_one():
    claim, given = r"a b \le \frac{a^p}{p} + \frac{b^q}{q}", ["a > 0", "b > 0", "p > 1", "q > 1"]
    assert derive.verify(claim, given=[*given, "1/p + 1/q = 1"])
    assert derive.verify(claim, given=given).verdict == "wrong"


def test_points_alone_confirm_nothing():
    verdict = derive.verify(r"H(X) \ge 0")
    assert verdict.verdict == "undecided" and "counterexample" in verdict.message


def proved(claim, *steps):
    return Confirmed(Problem("prove", read(claim)), [Step(steps[0].before), *steps], Answer(steps[-1].expr))


def bound(line, sign, path, part, rule):
    return bounded(read(line), Sign(sign), path, read(part), rule, read(part))


def test_an_honest_bound_passes():
    assert proved(r"c e^x \ge c (1 + x)", bound("c e^x", r"\ge", (1,), "1 + x", "exp-tangent"))


@pytest.mark.parametrize(
    ("claim", "step"),
    [
        (r"e^x \le 1 + x", ("e^x", r"\le", (), "1 + x", "exp-tangent")),
        (r"e^x > 1 + x", ("e^x", ">", (), "1 + x", "exp-tangent")),
        (r"e^x > 1 + x", ("e^x", r"\ge", (), "1 + x", "exp-tangent")),
        (r"e^x \ge 2 + x", ("e^x", r"\ge", (), "2 + x", "exp-tangent")),
        (r"a e^x \ge a (1 + x)", ("a e^x", r"\ge", (1,), "1 + x", "exp-tangent")),
        (r"(e^x)^2 \ge (1 + x)^2", ("(e^x)^2", r"\ge", (0,), "1 + x", "exp-tangent")),
        (r"P(X \ge c) \le \frac{E[X]}{c}", (r"P(X \ge c)", r"\le", (), r"\frac{E[X]}{c}", "markov")),
        (r"a \le b", ("a", r"\le", (), "b", "by-difference")),
        (r"|a| \le a", ("|a|", r"\le", (), "a", "by-cases")),
        (r"H(X) \ge 0", ("H(X)", r"\ge", (), "0", "discrete-entropy")),
    ],
)
def test_a_forged_bound_is_refused(claim, step):
    with pytest.raises(Refused):
        proved(claim, bound(*step))


def test_a_bound_cannot_pass_for_an_equality():
    with pytest.raises(Refused):
        proved("e^x = 1 + x", replace(bound("e^x", r"\ge", (), "1 + x", "exp-tangent"), sign=Sign.EQUAL))


def test_a_case_is_not_the_whole_and_says_nothing_of_a_mean():
    for line, case in (("a", r"a \ge 0"), ("E[X]", r"X \ge 0")):
        step = replace(bound(line, r"\ge", (), "0", "known-order"), supposing=(read(case),))
        with pytest.raises(Refused):
            proved(rf"{line} \ge 0", step)


def test_a_factor_with_the_variable_is_not_dropped():
    step = proportional(read("x e^x"), read("e^x"), read("x"), [read("x")])
    with pytest.raises(Refused, match="no constant factor"):
        Confirmed(Problem("start", step.before), [Step(step.before), step], Answer(step.before))


def test_the_givens_settle_a_case():
    assert derive.latex(derive.simplify(r"\max(x, 1)", given="x > 3").result) == "x"


def test_a_rearranged_derivative_is_an_unknown():
    slope = r"\frac{\partial y}{\partial t}"
    assert derive.verify(rf"{slope} = a - c {slope} \implies {slope} = \frac{{a}}{{1 + c}}", let=LET)
