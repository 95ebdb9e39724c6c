"""What each piece of notation means where reading is strict."""

from fractions import Fraction

import pytest

import derive
from derive.errors import DeriveError, ShapeError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, index, size
from derive.latex.scope import Scope

LET = ["A, B: n x n", "X: n x p", "x, y: n", "w: p", "a, b, t: scalar", "u_i: scalar", "v_i: n", "r: n, random"]
A, B, X, x, y, w, a, b, t, u, v, r = Scope(LET).declared
i, j, N = index("i"), index("j"), size("n")
T = n.Transpose


def read(text):
    return Scope(LET).read(text)


@pytest.mark.parametrize(
    ("text", "node"),
    [
        (r"\frac12", n.Number(Fraction(1, 2))),
        (r"\frac24", n.Div(TWO, n.Number(4))),
        ("0.10", n.Number(Fraction(1, 10))),
        ("-2Xw", n.Neg(n.Mul(TWO, X, w))),
        ("a - (b - t)", n.Add(a, n.Neg(n.Add(b, n.Neg(t))))),
        ("A(Bx)", n.Mul(A, n.Mul(B, x))),
        ("A x^T y", n.Mul(A, n.Mul(T(x), y))),
        ("x^T y A", n.Mul(n.Mul(T(x), y), A)),
        (r"Ax \cdot y", n.Mul(T(n.Mul(A, x)), y)),
        ("A^{-T}", T(n.Inverse(A))),
        ("e^a", n.Call("exp", a)),
        (r"|a| |A|", n.Mul(n.Call("abs", a), n.Det(A))),
        (r"1 - \sigma(x)", n.Add(n.Ones(x.shape), n.Neg(n.Call("sigmoid", x)))),
        ("X^T X + aI", n.Add(n.Mul(T(X), X), n.Mul(a, n.Identity(("p", "p"))))),
        ("Xw = 0", n.Equation(n.Mul(X, w), n.Zero(x.shape))),
        ("x_1 + A_{ij} + (Ax)_i", n.Add(n.Entry(x, ONE), n.Entry(A, i, j), n.Entry(n.Mul(A, x), i))),
        ("v_{ij}", n.Entry(n.Member(v, i), j)),
        ("u_{10}", n.Member(u, n.Number(10))),
        (r"\sum_{i=1}^n u_i a + b", n.Add(n.Sum(n.Mul(n.Member(u, i), a), i, n.Range(ONE, N)), b)),
        (r"\sum_{j \ne i} x_j", n.Sum(n.Entry(x, j), j, n.Range(ONE, N, n.Comparison(r"\ne", j, i)))),
        (
            r"(I \otimes A) \operatorname{vec}(X)",
            n.Mul(n.Kronecker(n.Identity(("p", "p")), A), n.Vec(X)),
        ),
        (r"\sum_{k'=1}^n k' u_{k'}", n.Sum(n.Mul(index("k'"), n.Member(u, index("k'"))), index("k'"), n.Range(ONE, N))),
        (r"\nabla_x^2 a", n.Derivative(n.Derivative(a, x), x)),
        (r"\frac{\partial a}{\partial x^T}", n.Derivative(a, x, flipped=True)),
        (r"\frac{\partial a}{\partial t^2}", n.Derivative(a, n.Pow(t, TWO))),
        (r"\mathrm{d}(A^{-1})", n.Differential(n.Inverse(A), A)),
        ("f''(t)", n.Apply(n.Symbol("f"), t, primes=2)),
        (
            r"r \sim N(0, I)",
            n.Distributed(r, n.Distribution("multivariate normal", n.Zero(x.shape), n.Identity(A.shape))),
        ),
        (r"\operatorname{Cov}(r, Ar)", n.Covariance(r, n.Mul(A, r))),
        ("a = b = t", n.System(n.Equation(a, b), n.Equation(b, t))),
        (r"a = \pm b", n.Either(n.Equation(a, b), n.Equation(a, n.Neg(b)))),
        (r"a = b \iff b = a", n.Implies(n.Equation(a, b), n.Equation(b, a), both_ways=True)),
        (
            r"\begin{pmatrix} A & X \\ 0 & I \end{pmatrix}",
            n.Block([[A, X], [n.Zero(("p", "n")), n.Identity(("p", "p"))]]),
        ),
    ],
)
def test_meaning(text, node):
    assert read(text) == node


SPELLINGS = [
    [
        "X^T",
        r"X^\top",
        r"X^{\mathsf T}",
        r"X^\mathrm{T}",
        r"X^{\intercal}",
        r"{X}^{\!\rm T}",
        "X'",
        r"X^\prime",
        r"X\T",
    ],
    [r"\|x\|", "||x||", r"\lVert x \rVert_2", r"\left\Vert x \right\Vert", r"\norm{x}_{\ell_2}", r"\bigl\|x\bigr\|"],
    [r"\frac{a}{b}", "a/b", r"{a \over b}", r"\left( a \over b \right)", r"\nicefrac ab", r"\dfrac a{b}"],
    [r"\frac{a}{2t}", "a/2t"],
    [r"\frac12 a", "1/2 a", r"\tfrac{1}{2} \, a"],
    [r"\operatorname{tr}(AB)", r"\mathrm{Tr}[AB]", r"\tr AB", "tr(AB)", r"\text{trace}\{AB\}", r"{\rm tr}\, AB"],
    ["x^T y", r"\langle x, y \rangle", r"x \cdot y", r"\left< x, y \right>"],
    [r"\hat{\mathbf c}_k", r"\mathbf{\hat c}_k", r"\widehat{\bm c_k}", r"\hat{\bf c}_{k}"],
    [r"\frac{\partial a}{\partial t}", r"\pdv{a}{t}", r"\partial a / \partial t", "da/dt", r"\partial_t a"],
    [r"\frac{d^2}{dt^2} a", r"\frac{\mathrm d^2 a}{\mathrm d t^2}", r"\dv[2]{a}{t}"],
    [r"\mathbb{E}[rr^T]", r"E\,rr^T", r"\mathbb E rr^T", r"\E(rr^T)", r"\operatorname{E}\left[rr^T\right]"],
    ["E[(r_1 - a)^2]", "E(r_1 - a)^2"],
    [r"\sum_{i=1}^n u_i", r"u_1 + u_2 + \dots + u_n", r"u_1 + ... + u_{n-1} + u_n", r"\sum\limits^n_{i=1} u_i"],
    [r"\sum_{i=1}^n x_i", r"\sum_i x_i", r"\sum x_i", r"\Sigma_{i=1}^n x_i", r"\sum_{1 \le i \le n} x_i"],
    [r"\sum_{i=0}^n t^i", r"1 + t + t^2 + \cdots + t^n"],
    [r"\sum_{i=1}^n (2i - 1)", r"1 + 3 + \cdots + (2n - 1)"],
    [r"\prod_{i=1}^n u_i", r"u_1 u_2 \cdots u_n"],
    [r"\sum_{i=1}^n \sum_{j=1, i < j}^n A_{ij}", r"\sum_{i<j} A_{ij}", r"\sum_{1 \le i < j \le n} a_{ij}"],
    [r"\sum_{j=1, j \ne i}^n u_j", r"\sum_{\substack{j=1 \\ j \neq i}}^n u_j"],
    [r"(\log a)(\log b)", r"\log a \log b", r"\ln(a) \ln(b)"],
    [r"\log(2at)", r"\log 2at"],
    [r"(\sin t)^2", r"\sin^2 t", r"\sin(t)^2"],
    [r"\log((1 - a)^t)", r"\log(1 - a)^t"],
    ["x^T A x", r"\|x\|_A^2"],
    ["a + b", r"\underbrace{a}_{=0} + \textcolor{red}{b} \tag{1}.", r"$\boxed{a} + {\color{blue} b}$"],
    ["a - b + t", r"a - \textcolor{red}{b + t}", r"a - {\color{red} b + t}", "a {}- b +{} t"],
    ["(A^T)_{ij} + (A^{-1})_{ij}", "A^T_{ij} + A^{-1}_{ij}"],
    [r"\sum_{i=1}^n u_i a", r"{\textstyle\sum_{i=1}^n} u_i a"],
    [r"\frac{\partial f(a, b)}{\partial a}", r"\frac{\partial f}{\partial a}(a, b)"],
    [r"a^{\frac{t}{2}} b", r"a^\frac{t}{2} b", r"a^\frac t2 b"],
    ["A^{-1} e^{-t} a^{b + t}", "A^-1 e^-t a^(b + t)", "A^{-1} e^{(-t)} a^{(b + t)}"],
    [r"(\nabla_x f(x))^T y + y^T ((\nabla_x^2 f(x)) y)", r"\nabla f(x)^T y + y^T \nabla^2 f(x) y"],
    [r"E[\|Ar\|^2]", r"E\|Ar\|^2"],
    [r"(a^{\sum_{i=1}^n u_i}) (1 - a)", r"a^{\sum_{i=1}^n u_i} (1 - a)"],
    [r"a^{\operatorname{tr}(A)}", r"a^{\operatorname{tr} A}"],
    [r"\mathbf{1}^T A \mathbf{1} + x^T (\mathbf{1} \mathbf{1}^T) x", "1^T A 1 + x^T 11^T x", "1' A 1_n + x'11'x"],
    [r"\exp(a) b", r"\exp{a} b"],
    ["1000", r"1\,000", "1{,}000"],
    ["Xw", r"\underset{n \times p}{X} w_{p \times 1}"],
    ["a = b, b = t", r"a &= b \\ &= t", r"\begin{aligned} a &= b \\ b &= t \end{aligned}"],
    [r"\begin{bmatrix} a & b \end{bmatrix}", "[a, b]", r"\left(\begin{array}{c|c} a & b \\ \end{array}\right)"],
]


@pytest.mark.parametrize("texts", SPELLINGS, ids=lambda texts: texts[0])
def test_spellings_agree(texts):
    assert [read(text) for text in texts] == [read(texts[0])] * len(texts)


@pytest.mark.parametrize(
    ("text", "underlined", "message"),
    [
        ("(a + b", "(", "never closed"),
        ("a + b)", ")", "closes nothing"),
        ("a = b -", "-", "something is missing"),
        (r"\frac{a}", "}", "argument is missing"),
        (r"a + \foo b", r"\foo", r"cannot read \foo"),
        (r"a \text{ for all } b", r"\text", "words"),
        (r"\int_0^1 t", r"\int", "its variable"),
        (r"\|x\|_\infty", r"\|x\|_\infty", "no value"),
        (r"\|A\|_2", r"\|A\|_2", "2-norm of a matrix"),
        ("p(a + b | c)", "a + b", "which variable"),
        (r"\operatorname{rank}(A)", r"\operatorname{rank}", "not a known function"),
        ("X^+ y", "X^+", "cannot work with"),
        ("a^10", "1", "needs braces"),
        (r"a^\log b", r"\log", "needs braces"),
        ("X beta", "beta", "product of letters"),
        ("1e-3", "e", "power of ten"),
        (r"\log(a + b)^2", "2", "inside the function or outside"),
        (r"\frac{\partial}{t} a", r"\partial", "cannot read"),
        (r"u_1 + u_3 + \dots + u_n", r"\dots", "pattern"),
        (r"1 - t + t^2 - \dots + t^n", r"- \dots", "pattern"),
        (r"\prod_{i=1}^\infty u_i", r"\infty", "range"),
        (r"a \implies b = t", "a", "not an equation"),
    ],
)
def test_what_cannot_be_read_is_pointed_at(text, underlined, message):
    with pytest.raises(DeriveError) as caught:
        read(text)
    assert message in caught.value.message
    assert text[caught.value.place.start : caught.value.place.end] == underlined


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"w^\top X y", r"cannot multiply w^\top (1 x p) by X (n x p)"),
        ("y - (Aw)", "cannot multiply A (n x n) by w (p x 1)"),
        ("Xw + w", "cannot add Xw (n x 1) and w (p x 1)"),
        ("x^T y = x y^T", "cannot equate x^T y (scalar) and x y^T (n x n)"),
        ("1 + A", "cannot add 1 (scalar) and A (n x n)"),
        ("X^{-1}", "cannot invert X (n x p), which is not square"),
        (r"\frac{x}{A}", "cannot divide x (n x 1) by A (n x n)"),
    ],
)
def test_a_clash_names_both_operands_and_shapes(text, message):
    with pytest.raises(ShapeError) as caught:
        read(text)
    assert caught.value.message == message


def test_the_authors_spelling_is_kept():
    scope = Scope()
    node = scope.read(r"\ln |\bm\Sigma| + \mathrm{Tr}(\bm\Sigma + \mathbf{I}) + e^{\textbf{x}^\top \textbf{x}}")
    assert (scope.notation.transpose, scope.notation.determinant, scope.notation.exponential) == (r"\top", "|", "e")
    assert {"log": r"\ln", "tr": r"\mathrm{Tr}", "I": r"\mathbf{I}"}.items() <= scope.notation.names.items()
    assert {symbol.name: symbol.tex for symbol in node.symbols} == {
        r"\boldsymbol{\Sigma}": r"\bm{\Sigma}",
        r"\mathbf{x}": r"\textbf{x}",
    }


@pytest.mark.parametrize("formula", [r"\int_A p(x) dx", r"\int_{\mathcal{R}_1} p(x) dx", r"\sum_{x \in A} p(x)"])
def test_a_set_of_some_values_is_not_taken_for_all_of_them(formula):
    with pytest.raises(derive.DeriveError, match="cannot work with"):
        derive.verify(formula + " = 1")


def test_sigma_algebras_are_not_taken_for_events():
    with pytest.raises(derive.DeriveError, match="algebra"):
        derive.verify(r"E[X \mid \mathcal{G}] = E[X \mid \mathcal{H}]", given=r"\mathcal{H} \subseteq \mathcal{G}")
