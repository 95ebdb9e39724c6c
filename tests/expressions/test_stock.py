import numpy as np
import pytest
import sympy as s
from generator import Generator
from reference import agree

from derive.errors import DeriveError, LimitError
from derive.expressions import nodes
from derive.expressions.stock import from_sympy, to_sympy
from derive.latex.scope import Scope
from derive.latex.write import latex

n, p, i = s.symbols("n p i", integer=True, positive=True)
X, A = s.MatrixSymbol("X", n, p), s.MatrixSymbol("A", p, p)
y, b = s.MatrixSymbol("y", n, 1), s.MatrixSymbol("beta", p, 1)
lam, t, z = s.Symbol("lambda", positive=True), s.Symbol("t"), s.Symbol("z")
x = s.IndexedBase("x")


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (y - X * b, r"y - X \beta"),
        (s.Trace(X.T * X) / 2 + s.log(s.Determinant(A)), r"\log \det A + \frac{1}{2} \operatorname{tr}(X^T X)"),
        (s.Eq((X.T * X + lam * s.Identity(p)) * b, X.T * y), r"(\lambda I + X^T X) \beta = X^T y"),
        (s.Eq(A.I * b, s.ZeroMatrix(p, 1)), r"A^{-1} \beta = 0"),
        ((b.T * A * b)[0, 0], r"\beta^T A \beta"),
        (((y - X * b).T * (y - X * b))[0, 0], r"(y - X \beta)^T (y - X \beta)"),
        (s.Sum((x[i] - t) ** 2, (i, 1, n)) / n, r"\frac{\sum_{i=1}^n (x_i - t)^2}{n}"),
        (s.Sum(y[i, 0], (i, 0, n - 1)), r"\sum_{i=1}^n y_i"),
        (s.HadamardProduct(y, (X * b).applyfunc(s.tanh)), r"y \odot \tanh(X \beta)"),
        (y.applyfunc(s.Lambda(z, 1 / (1 + s.exp(-z)))), r"\mathbf{1} \oslash (\mathbf{1} + \exp(-y))"),
        (-s.sqrt(t) / (2 * lam) + 0.25, r"0.25 - \frac{\sqrt{t}}{2 \lambda}"),
        (s.Matrix([[t, 1]]), r"\begin{bmatrix} t & 1 \end{bmatrix}"),
        (s.Symbol("rate") * s.Function("f")(t).diff(t), r"\mathrm{rate} \frac{\partial f(t)}{\partial t}"),
    ],
)
def test_stock_expressions_read_naturally(expr, text):
    assert latex(from_sympy(expr)) == text


def test_assumptions_become_properties():
    found = {symbol.name: symbol.properties for symbol in from_sympy(lam * s.Sum(x[i], (i, 1, n))).symbols}
    assert found == {r"\lambda": {"positive"}, "n": {"size"}, "x_{#}": set()}


@pytest.mark.parametrize("expr", [(X.T * X).I * X.T * y, lam * A + s.Identity(p), s.Sum(t * x[i], (i, 1, n))])
def test_the_users_own_symbols_come_back(expr):
    assert to_sympy(from_sympy(expr)).doit() == expr.doit()


def test_a_result_computes_in_stock_sympy():
    stock = to_sympy(Scope(let=["X: 2 x 2", "y: 2"]).read(r"\frac{X y}{y^T y} + \|y\|^2 y"))
    numbers = {s.MatrixSymbol("X", 2, 2): s.ImmutableMatrix([[5, 0], [0, 10]])}
    numbers[s.MatrixSymbol("y", 2, 1)] = s.ImmutableMatrix([1, 2])
    assert np.array(stock.subs(numbers).doit()).tolist() == [[6], [14]]


@pytest.mark.parametrize("seed", range(100))
def test_there_and_back_keeps_the_value(seed):
    unheld = {nodes.Derivative, nodes.Differential, nodes.Apply, nodes.Stack, nodes.Vec, nodes.Sum, nodes.Product}
    generator = Generator(seed, without=unheld)
    node = generator.expression(generator.shape(), depth=2)
    back = from_sympy(to_sympy(node))
    ours = {symbol.name: symbol for symbol in node.symbols}
    assert agree(node, back.xreplace({symbol: ours.get(symbol.name, symbol) for symbol in back.symbols})) is not False


def test_refusals():
    with pytest.raises(DeriveError, match="no form for x_i"):
        to_sympy(Scope(let=["x_i: d"]).read(r"\sum_{i=1}^n x_i"))
    for expr, cause in [(s.Integral(t, t), "Integral"), (s.Eq(t, t), "already evaluated"), ([t], "not a list")]:
        with pytest.raises(DeriveError, match=cause):
            from_sympy(expr)
    with pytest.raises(LimitError):
        from_sympy(s.MatrixSymbol("M", 100_000, 100_000))
