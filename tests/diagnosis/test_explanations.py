"""What comes with a verdict: counterexamples, repairs, known mistakes, provisos, and each format."""

import json
import os
import random
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction

import claims
import numpy as np
import pytest
import reference
import sympy

import derive
from derive.latex.scope import Scope

SQUARE = ["A: n x n", "B: n x n"]
WRONG = random.Random(0).sample([claim for claim in claims.scored() if claim.expected == "wrong"], 80)


@pytest.fixture(scope="module")
def refuted():
    return [(claim, derive.verify(claim.step, let=claim.let, given=claim.given)) for claim in WRONG]


def test_the_counterexample_is_as_small_as_can_be_and_a_reader_can_redo_it():
    example = derive.verify("AB = BA", let=SQUARE).counterexample
    a, b = (np.array(example.values[name], dtype=int) for name in "AB")
    assert example.sizes == {"n": 2}
    assert set(np.abs([a, b]).flat) <= {0, 1}
    assert [(a @ b).tolist(), (b @ a).tolist()] == example.sides
    assert example.sides[0] != example.sides[1]


def test_numpy_finds_the_same_values_at_every_counterexample(refuted):
    redone = 0
    for claim, verdict in refuted:
        example = verdict.counterexample
        if example is None or claim.given or example.functions or example.witness.outcomes or "implies" in claim.step:
            continue
        values = reference.Values(example.witness.sizes, seed=0)
        for node, table in example.witness.values.items():
            key = (node.arg, tuple(int(k.value) for k in node.args[1:])) if node.args else (node, ())
            values[key] = np.array(table, dtype=float)
        for side, table in example.witness.sides.items():
            if table is not None and not example.witness.laws and not example.witness.is_estimate:
                with suppress(NotImplementedError):  # the reference knows no integrals, distributions or cases
                    found = reference.evaluate(side, values)
                    assert found == pytest.approx(np.array(table, dtype=float), abs=1e-5), claim
                    redone += 1
    assert redone > 30


def test_a_counterexample_obeys_the_premise():
    values = derive.verify(r"ax = ay \implies x = y").counterexample.values
    assert values["a"] == 0 and values["x"] != values["y"]


def test_exact_fractions_random_symbols_and_unknown_functions():
    assert derive.verify(r"\frac{1}{a + 1} = a", let="a: scalar, positive").counterexample.sides == [Fraction(1, 2), 1]
    assert "equally likely" in derive.verify("E[u^2] = E[u]^2", let="u: scalar, random").message
    assert "f(t) = t²" in derive.verify(r"\frac{d}{du} f(u^2) = f'(u^2)", let="f(u): scalar").message


def test_a_side_that_is_undefined_or_barely_different_is_said_to_be():
    assert "the right side is undefined" in derive.verify(r"\log(ab) = \log a + \log b").message
    assert "differ by" in derive.verify("x + 10^{-40} = x + 1 - 1", let="x: scalar, positive").message


@pytest.mark.parametrize(
    ("step", "let", "fix"),
    [
        ("a - (b - c) = a - b - c", [], "a - (b - c) = a - b + c"),
        ("(a + b)^2 = a^2 + ab + b^2", [], "(a + b)^2 = a^2 + 2ab + b^2"),
        ("x^T A y = y^T A x", ["A: n x n", "x: n", "y: n"], "x^T A y = y^T A^T x"),
        ("(AB)^{-1} = B^{-1} A", SQUARE, "(AB)^{-1} = B^{-1} A^{-1}"),
        (r"\frac{d}{dx} x^3 = 3x", [], r"\frac{d}{dx} x^3 = 3x^2"),
        ("(AB)^T = A^T B^T", SQUARE, "(AB)^T = B^T A^T"),
        (r"(Ax)_i = \sum_{j=1}^n A_{ij} x_i", ["A: n x n", "x: n"], r"(Ax)_i = \sum_{j=1}^n A_{ij} x_j"),
        (r"x^T x = \sum_{i=2}^n x_i^2", ["x: n"], r"x^T x = \sum_{i=1}^n x_i^2"),
        ("a(b + c) = ab + bc", [], "a(b + c) = ab + ac"),
        (r"\sum_{i=1}^n c = c", ["c: scalar"], r"\sum_{i=1}^n c = nc"),
        (r"2x + 1 = y \implies 2x = y + 1", [], r"2x + 1 = y \implies 2x = y - 1"),
        ("2(a + b) = 2a + b = 2b + 2a", [], "2(a + b) = 2a + 2b = 2b + 2a"),
        (r"y^T X w = w^T X y", ["X: n x p", "y: n", "w: p"], "y^T X w = w^T X^T y"),
        (r"\|Gb\|^2 = (G^T b)^T (G^T b)", ["G: m x k", "b: k"], r"\|Gb\|^2 = (Gb)^T (Gb)"),
    ],
)
def test_the_edit_that_repairs(step, let, fix):
    verdict, scope = derive.verify(step, let=let), Scope(let)
    assert verdict.verdict == "wrong"
    assert scope.read(verdict.fix) == scope.read(fix)


def test_every_fix_holds(refuted):
    fixes = [(verdict.fix, claim) for claim, verdict in refuted]
    assert all(derive.verify(fix, let=c.let, given=c.given) for fix, c in fixes if fix)
    assert sum(fix is not None for fix, _ in fixes) > 0.6 * len(fixes)


@pytest.mark.parametrize("step", ["M - m = 0", r"x^2 = 4 \implies x = 2", r"A^2 x = 0 \implies Ax = 0"])
def test_no_edit_that_only_empties_the_claim_is_offered(step):
    assert derive.verify(step, let=["A: n x n", "x: n"] * ("A" in step)).fix in (None, r"x^2 = 4 \implies |x| = 2")


def test_a_clash_names_both_shapes_but_one_in_a_premise_is_bad_input():
    let = ["X: n x p", "y: n"]
    verdict = derive.verify("Xy = y", let=let)
    assert verdict.verdict == "wrong" and verdict.counterexample is None
    assert "n x p" in verdict.message and "n x 1" in verdict.message
    with pytest.raises(derive.DeriveError):
        derive.verify("y = y", let=let, given="Xy = y")


@pytest.mark.parametrize("step", ["a + b", "", 3, None])
def test_what_is_no_claim_is_refused(step):
    with pytest.raises(derive.DeriveError):
        derive.verify(step)


@pytest.mark.parametrize(
    ("step", "let", "proviso"),
    [
        (r"\nabla_x (x^T A x) = 2Ax", ["A: n x n", "x: n"], "A is symmetric"),
        ("(A + B)^2 = A^2 + 2AB + B^2", SQUARE, "A and B commute"),
        (r"\sqrt{x^2} = x", [], "x is positive"),
        (r"ax = ay \implies x = y", [], "a is nonzero"),
        (r"AB = 0 \implies B = 0", SQUARE, "A is invertible"),
        ("E[uv] = E[u] E[v]", ["u: scalar, random", "v: scalar, random"], "u and v are uncorrelated"),
        ("(A + B)^{-1} = A^{-1} + B^{-1}", SQUARE, None),
    ],
)
def test_when_it_would_hold(step, let, proviso):
    assert derive.verify(step, let=let).would_hold_if == proviso


def test_a_known_mistake_is_named_inside_a_longer_step():
    verdict = derive.verify("C + (PQ)^T = C + P^T Q^T", let=["C: n x n", "P: n x n", "Q: n x n"])
    assert verdict.mistake == "transposing a product reverses its order"
    assert "side" in derive.verify(r"AX = B \implies X = B A^{-1}", let=[*SQUARE, "X: n x n"]).mistake


def test_an_equivalence_is_told_from_a_one_way_step():
    assert derive.verify(r"2x = y \implies x = y/2").equivalence is True
    assert derive.verify(r"x = y \implies x^2 = y^2").equivalence is False
    assert "from right to left" in derive.verify(r"x = y \iff x^2 = y^2").message


def test_a_chain_names_its_first_wrong_link():
    assert "step 2 of 2" in derive.verify("2(a + b) = 2a + 2b = 2a + b").message


def test_stock_sympy():
    a, b = sympy.MatrixSymbol("A", 3, 3), sympy.MatrixSymbol("B", 3, 3)
    assert derive.verify(sympy.Eq(sympy.Trace(a * b), sympy.Trace(b * a), evaluate=False))
    assert not derive.verify(sympy.Eq(a * b, b * a))


def test_json_of_each_verdict():
    holds = json.loads(derive.verify("(AB)^T = B^T A^T", let=SQUARE).render("json"))
    assert holds["verdict"] == "holds" and holds["proof"]["steps"] and {"n": 6} in holds["tested"]["sizes"]
    wrong = json.loads(derive.verify("AB = BA", let=SQUARE).render("json"))
    assert wrong["verdict"] == "wrong" and wrong["counterexample"]["sizes"] == {"n": 2}
    undecided = json.loads(derive.verify("x = 2", given=["x = 0", "x = 1"]).render("json"))
    assert (undecided["verdict"], undecided["reason"]) == ("undecided", "needs-premise")


@pytest.mark.parametrize("step", ["(AB)^T = B^T A^T", "(AB)^T = A^T B^T", "A^T x = x^T A", r"x^T x \ge 0"])
@pytest.mark.parametrize("suffix", [".pdf", ".html", ".tex", ".md", ".txt", ".json"])
def test_every_format(step, suffix, tmp_path):
    verdict, path = derive.verify(step, let=[*SQUARE, "x: n"]), tmp_path / f"verdict{suffix}"
    verdict.save(path)
    assert path.read_bytes().startswith(b"%PDF") if suffix == ".pdf" else verdict.verdict in path.read_text("utf-8")


def test_jupyter_shows_mathml():
    assert "<math" in derive.verify("AB = BA", let=SQUARE)._repr_html_()


def test_the_output_does_not_depend_on_the_process():
    code = (
        r"import derive; print(ascii(derive.verify(r'ABC = I \implies BAC = I', let='A: n x n; B: n x n'.split(';'))))"
    )
    runs = [
        subprocess.run(
            [sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": seed}, capture_output=True, check=True
        )
        for seed in "12"
    ]
    assert runs[0].stdout == runs[1].stdout != b""


def test_a_fix_and_a_lesson_are_tested_in_the_narrow_stretch_where_the_claim_fails():
    v = derive.verify("|x^2 - 11x + 30| = (x - 5)(x - 6)")
    assert v.mistake is None and v.fix.endswith("= |(x - 5) (x - 6)|")
