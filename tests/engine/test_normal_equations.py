"""Both routes to the normal equations, line by line."""

import re

import derive

SUM = r"\sum_{n=1}^N"


def bare(text):
    return re.sub(r"\\left|\\right|[{} ]", "", text)


def lines(derivation):
    return [bare(derive.latex(step.expr)) for step in derivation.steps]


def assert_in_order(derivation, *expected):
    remaining = iter(lines(derivation))
    for line in expected:
        assert bare(line) in remaining, line


def matrix_form(**options):
    return derive.minimize("e^T e", wrt=r"\hat\beta", given=r"e = y - X\hat\beta", let="X: n x p", **options)


def sum_form(basis=r"\phi_n", **options):
    return derive.minimize(rf"{SUM} (t_n - w^T{basis})^2", wrt="w", let="w: M", **options)


def test_matrix_form():
    derivation, b = matrix_form(), r"\hat\beta"
    expanded = f"y^Ty - 2{b}^TX^Ty + {b}^TX^TX{b}"
    expected = [
        "e^Te",
        f"(y - X{b})^T(y - X{b})",
        f"y^Ty - y^T(X{b}) - (X{b})^Ty + (X{b})^T(X{b})",
        f"y^Ty - (X{b})^Ty - (X{b})^Ty + (X{b})^T(X{b})",
        f"y^Ty - 2(X{b})^Ty + (X{b})^T(X{b})",
        expanded,
        rf"\frac{{\partial}}{{\partial{b}}}[e^Te] = 0",
        rf"\frac{{\partial}}{{\partial{b}}}[{expanded}] = 0",
        f"-2X^Ty + 2X^TX{b} = 0",
        f"-X^Ty + X^TX{b} = 0",
        f"X^TX{b} = X^Ty",
        f"{b} = (X^TX)^{{-1}}X^Ty",
    ]
    assert lines(derivation)[:12] == [bare(line) for line in expected]
    assert derivation.steps[7].cites == derivation.steps[5].label
    assert derivation.conditions == ("X^T X is invertible",)
    assert (derivation.optimum, lines(derivation)[-1]) == ("global", "2X^TX")


def test_sum_form():
    gram, moment = rf"({SUM} \phi_n\phi_n^T)", rf"{SUM} t_n\phi_n"
    assert_in_order(
        sum_form(),
        rf"-2{SUM} (t_n - w^T\phi_n)\phi_n = 0",
        rf"{moment} - {SUM} (w^T\phi_n)\phi_n = 0",
        rf"{moment} - {SUM} \phi_n\phi_n^Tw = 0",
        f"{gram}w = {moment}",
        f"w = {gram}^{{-1}}{moment}",
    )


def test_design_matrix():
    for basis in (r"\phi_n", r"\phi(x_n)"):
        derivation = sum_form(basis, stack=[rf"{basis} as \Phi", "t_n as t"])
        assert derive.latex(derivation.result) == r"(\Phi^T \Phi)^{-1} \Phi^T t"
        assert derivation.conditions == (r"\Phi^T \Phi is invertible",)
        assert any(r"\vdots" in line for line in lines(derivation))


def test_an_index_may_be_a_size_elsewhere():
    derivation = derive.minimize(
        rf"{SUM} (t_n - w^T x_n)^2", wrt="w", let=["w: M", "A: n x n"], stack=["x_n as X", "t_n as t"]
    )
    assert derive.latex(derivation.result) == "(X^T X)^{-1} X^T t"


def test_small_case():
    residual = r"(t_1 - w_1\phi_{11} - w_2\phi_{12})"
    assert_in_order(
        sum_form(small_case="N=1, M=2"), residual + "^2", rf"-2{residual}\phi_{{11}}", rf"-2{residual}\phi_{{12}}"
    )


def test_three_views_of_one_record():
    brief, normal, full = (lines(matrix_form(detail=detail)) for detail in ("brief", "normal", "full"))
    assert set(brief) < set(normal) < set(full)


def test_what_changed_is_recorded():
    step = matrix_form().steps[3]
    assert step.rule == "scalar-transpose"
    assert {span.path[0] for span in step.position} == {1}


def test_spelling_is_kept():
    derivation = derive.minimize(
        r"(\mathbf{y} - \mathbf{X}\bm{\theta})^\top (\mathbf{y} - \mathbf{X}\bm{\theta})", wrt=r"\bm{\theta}"
    )
    assert derive.latex(derivation.result) == r"(\mathbf{X}^\top \mathbf{X})^{-1} \mathbf{X}^\top \mathbf{y}"
