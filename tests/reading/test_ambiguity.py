"""What has one plausible reading gets it, and what has two is refused with both."""

import pytest

import derive
from derive.errors import DeriveError
from derive.latex.ambiguity import AmbiguityError
from derive.latex.printing.unicode import to_unicode
from derive.latex.printing.write import latex
from derive.latex.scope import Scope


@pytest.mark.parametrize(
    ("text", "meant", "let"),
    [
        ("Trace(A) + logdet(A)", r"\operatorname{tr}(A) + \log \det A", ""),
        ("atan(x) + log2(x) + sin2x + lnx", r"\arctan x + \log_2 x + \sin(2x) + \log x", ""),
        ("relu(x)", r"\mathrm{ReLU}(x)", "x: n"),
        (r"\mathrm{ReLU}(x)", r"\operatorname{ReLU}(x)", r"\mathrm{ReLU}(t): scalar"),
        ("xlog(x) + axe^x + np(1 - p)", r"x \log(x) + a x e^x + n p (1 - p)", ""),
        ("1 - RSS/TSS", r"1 - \frac{\mathrm{RSS}}{\mathrm{TSS}}", ""),
        ("SS_{res}", r"\mathrm{SS}_{res}", ""),
        ("ABC + XWX^T + RSS^T", "A B C + X W X^T + R S S^T", ""),
        ("MSE", "M S E", "M, S, E: n x n"),
        ("rate", "r a t e", "r, a, t, e: scalar"),
        (r"\frac{C}{(1 + r)^T}", r"\frac{C}{(1 + r)^{(T)}}", "C, r, T: scalar"),
        ("e^T e^{-T} 2^T", r"\exp(T) \exp(-T) 2^{(T)}", "T: scalar"),
        (r"\frac1T x^T x", r"\frac1T x^\top x", ""),
        (r"c^T A^T", r"c^\top A^\top", "c: scalar; A: n x p"),
        (r"\mathbf{MM}^T", r"\mathbf{M} \mathbf{M}^T", ""),
        (r"\mathbf{y - X} b", r"\mathbf{y} - \mathbf{X} b", ""),
        (r"\mbox{\boldmath $X y$}", r"\mathbf{X} \mathbf{y}", ""),
        (r"a \underbrace{- b + c}_{d} {+ t}", "a - b + c + t", ""),
        (r"\sin[2](x)", r"\sin^2 x", ""),
        (r"\frac{dy}{dx} + y", r"\frac{dy(x)}{dx} + y(x)", ""),
        (r"\frac{\partial^2 u}{\partial x \partial y}", r"\frac{\partial^2 u(x, y)}{\partial x \partial y}", ""),
        ("x^T x + x_1", "x^T x + (x)_1", ""),
        (r"\underset{q}{E}[x]", "E_q[x]", ""),
        (r"a + \only<2>{b} \alert<3>{c}", "a + b c", ""),
    ],
)
def test_one_reading(text, meant, let):
    declared = [each for each in let.split(";") if each]
    assert Scope(declared).read(text) == Scope(declared).read(meant)


@pytest.mark.parametrize(
    ("text", "let", "one", "other"),
    [
        ("2 rate", "", r"\mathrm{rate}", "r a t e"),
        ("norm(x)", "", r"\mathrm{norm}", "n o r m"),
        ("x2 + x", "", "x_2", "2 x"),
        ("y_hat - y", "", "y_{hat}", "spaces"),
        ("exp2(x)", "", r"\mathrm{exp}", "e x p"),
        ("2 pi r", "", r"\pi", "p i"),
        (r"\frac{TP}{TP + FP}", "", r"\mathrm{TP}", "T P"),
        (r"y x^T \beta - b(x^T \beta)", "", "b(t): scalar", r"b \cdot (x^T \beta)"),
        ("F(a + bx)", "", "F(t): scalar", r"F \cdot (a + bx)"),
        ("(1 + r)^T", "r: scalar", "power T", r"(1 + r)^\top"),
        ("P (1 + r)^T", "", "power T", r"(1 + r)^\top"),
        ("A^T + A^{T - 1}", "A: n x n; T: scalar", "power T", r"A^\top"),
        ("x y^T = y^T x", "", "x: vector", "x: scalar"),
        ("x^T A x = A x^T x", "", "A: matrix", "A: scalar"),
        (r"\|x\|^2 = x x^T", "", "x: vector", "x: row vector"),
        (r"\frac{dy}{dx}", "x, y: scalar", "y(x)", "write 0"),
        (r"a - \underbrace{b + c}_{d}", "", "(b + c)", "leave out"),
        (r"\only<1>{a} \only<2>{b}", "", "be a", "be b"),
    ],
)
def test_two_readings(text, let, one, other):
    with pytest.raises(AmbiguityError) as caught:
        Scope([each for each in let.split(";") if each]).read(text)
    assert one in caught.value.hint
    assert other in caught.value.hint


@pytest.mark.parametrize(
    "claim",
    [
        "cA = Ac",
        "Ax^2 + Bx = x(Ax + B)",
        "a(bc) = (ab)c",
        r"\|A(Bx)\|^2 = x^T B^T A^T A B x",
        "tr(ABC) = tr(BCA)",
        "E_q[ax + b] = a E_q[x] + b",
        r"\frac{d}{dx} y^2 = 2y \frac{dy}{dx}",
        r"\det(c A_{2 \times 2}) = c^2 \det A",
        r"\sum_{t=0}^{T-1} \gamma^t = \frac{1 - \gamma^T}{1 - \gamma}",
    ],
)
def test_what_is_plain_is_not_refused(claim):
    assert derive.verify(claim)


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("E_p[x \\mid y] = E_q[x \\mid y]", "another law"),
        ("Var_p(x) = Var(x)", "another law"),
        (r"\nabla_\theta E_\theta[x] = 0", "changes with"),
        ("cdf(a + b) = cdf(a) + cdf(b)", "not a known function"),
        (r"x \overset{d}{=} -x", "mark"),
        ("|v|^2 = v^T v", "bars"),
        (r"v^2 = v \odot v", "power"),
    ],
)
def test_what_cannot_be_read_gets_no_verdict(claim, words):
    with pytest.raises(DeriveError, match=words):
        derive.verify(claim, let="v: n")


def test_a_sample_has_uncorrelated_members():
    def verdict(claim):
        return derive.verify(claim, given=r"x_i \stackrel{\text{i.i.d.}}{\sim} N(m, s^2)").verdict

    assert verdict(r"Var(\sum_{i=1}^n x_i) = n s^2") == "holds"
    assert verdict("E[x_i x_j] = m^2") == "wrong"  # where i = j


def test_the_normal_distribution_function_is_no_factor():
    assert derive.latex(derive.diff(r"\Phi(2x)", wrt="x").result) == r"2 \frac{\exp(-2 x^2)}{\sqrt{2 \pi}}"


def test_what_differs_is_printed_differently():
    names = [r"\phi", r"\varphi", r"\epsilon", r"\varepsilon", "x", r"\check x", r"\underline x", r"\mathfrak x"]
    assert len({to_unicode(name) for name in names}) == len(names)
    ones = Scope().read(r"\|\mathbf{1}_{p \times n}\|")
    assert Scope().read(latex(ones)) == ones
