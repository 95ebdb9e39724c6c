import copy
import os
import pickle
from random import Random

import numpy as np
import pytest
import sympy as s
from generator import Generator
from reference import Values, agree, draw, evaluate

import derive
from derive.errors import DeriveError, LimitError
from derive.expressions import nodes
from derive.expressions.stock import all_from_sympy, from_sympy, to_sympy
from derive.latex.printing.write import latex
from derive.latex.scope import Scope

n, p, i = s.symbols("n p i", integer=True, positive=True)
X, A = s.MatrixSymbol("X", n, p), s.MatrixSymbol("A", p, p)
y, b = s.MatrixSymbol("y", n, 1), s.MatrixSymbol("beta", p, 1)
lam, t, z = s.Symbol("lambda", positive=True), s.Symbol("t"), s.Symbol("z")
x = s.IndexedBase("x")
TRIES = int(os.environ.get("DERIVE_TRIES", "60"))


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
    assert agree(node, back.xreplace({symbol: ours.get(symbol.name, symbol) for symbol in back.symbols})) is True


def test_refusals():
    with pytest.raises(DeriveError, match="no form for x_i"):
        to_sympy(Scope(let=["x_i: d"]).read(r"\sum_{i=1}^n x_i"))
    for expr, cause in [(s.besselj(0, t), "besselj"), (s.Eq(t, t), "already evaluated"), ([t], "not a list")]:
        with pytest.raises(DeriveError, match=cause):
            from_sympy(expr)
    with pytest.raises(LimitError):
        from_sympy(s.MatrixSymbol("M", 100_000, 100_000))


# Coming in


@pytest.mark.parametrize(
    "pair",
    [
        (s.Dummy("t"), s.Dummy("t")),
        (t, s.Dummy("t")),
        s.symbols("x1 x_1"),
        s.symbols("lambda lambda_"),
        (s.Symbol("beta"), s.Symbol(r"\beta")),
        (t, s.Symbol("t", positive=True)),
        (s.Trace(s.MatrixSymbol("A1", 2, 2)), s.Trace(s.MatrixSymbol("A_1", 2, 2))),
        (s.Function("f1")(t), s.Function("f_1")(t)),
        (x[1], s.IndexedBase("x", positive=True)[1]),
    ],
    ids=str,
)
def test_distinct_symbols_never_merge(pair):
    with pytest.raises(DeriveError, match="written alike"):
        derive.verify(s.Eq(*pair, evaluate=False))
    with pytest.raises(DeriveError, match="written alike"):
        all_from_sympy(pair)


def test_an_index_is_not_its_free_namesake():
    first, second = s.Dummy("k"), s.Dummy("k")
    nested = s.Sum(s.Sum(first * second**2, (first, 1, 2)), (second, 1, 3))
    assert derive.verify(s.Eq(nested, 42, evaluate=False))
    assert latex(from_sympy(t + s.Sum(t, (t, 1, 3)))) == r"t + \sum_{i=1}^3 i"


@pytest.mark.parametrize(
    ("assumed", "kept"),
    [
        ({"real": True}, set()),
        ({"finite": True}, set()),
        ({"negative": True}, {"negative"}),
        ({"positive": False}, {"nonpositive"}),
        ({"zero": False}, {"nonzero"}),
        ({"integer": True, "nonnegative": True}, {"integer", "nonnegative"}),
    ],
)
def test_assumptions_are_kept(assumed, kept):
    for expr in (s.Symbol("u", **assumed), s.IndexedBase("u", **assumed)[1], s.Function("u", **assumed)(1)):
        assert [symbol.properties for symbol in from_sympy(expr).symbols] == [kept]


@pytest.mark.parametrize("fact", ["even", "prime", "rational", "zero", "imaginary", "complex", "infinite"])
def test_other_assumptions_are_refused(fact):
    with pytest.raises(DeriveError, match=r"cannot be kept|real number"):
        from_sympy(s.Symbol("u", **{fact: True}) + t)


def test_a_declaration_holds_of_the_stock_symbol():
    (node,) = all_from_sympy([A], Scope(let=["A: p x p, symmetric"]).declared)
    assert (node.properties, to_sympy(node)) == ({"symmetric"}, A)


@pytest.mark.parametrize(
    "expr",
    [s.exp(A), s.sin(A), s.Mod(t, 2), s.I * t, s.Sum(t**i, (i, -s.oo, s.oo)), s.oo * t, s.Sum(i, (i, s.S.Half, 3)),
     s.Derivative(A * b, b), s.Derivative(s.sin(t), (t, n)), s.conjugate(t), s.Symbol("q", commutative=False)],
    ids=str,
)  # fmt: skip
def test_what_has_no_counterpart_is_refused(expr):
    with pytest.raises(DeriveError):
        from_sympy(expr)


def test_numbers_keep_their_digits():
    assert not derive.verify(s.Eq(s.Float("1.00000000000000000001", 30) * t, t, evaluate=False))
    assert derive.verify(s.Eq(0.1 * t + 0.2 * t, 3 * t / 10, evaluate=False))
    assert from_sympy(1234567890123456.0).value == 1234567890123456


SQUARE, COLUMN = s.MatrixSymbol("M", 3, 3), s.MatrixSymbol("v", 3, 1)
POINT = {
    t: s.Rational(-7, 10),
    lam: s.Rational(13, 10),
    SQUARE: s.ImmutableMatrix([[2, 1, 0], [-1, 3, 1], [1, 0, 2]]) / 2,
    COLUMN: s.ImmutableMatrix([3, -1, 2]) / 4,
}


def stock_expression(random, kind, depth, indices=()):
    """A "scalar", a "column" or a "square" matrix."""

    def of(wanted=kind, inner=indices):
        return stock_expression(random, wanted, depth - 1, inner)

    def ranged(binder):
        k = s.Symbol(random.choice("jk"), integer=True)
        return binder(of("scalar", (*indices, k)) + COLUMN[k, 0], (k, random.randint(0, 2), random.randint(-1, 2)))

    pick = random.choice
    if depth <= 0:
        leaves = [t, lam, s.Integer(2), s.Rational(-1, 3), s.Float(0.25), s.pi, *indices, *indices]
        return pick(leaves) if kind == "scalar" else COLUMN if kind == "column" else SQUARE
    entrywise = [s.exp(z), z**2 + t, 1 / (2 + z**2), 2**z, z * s.sin(z), s.Abs(z) ** lam, z**-2, z / lam - 1]
    forms = [lambda: of() + of(), lambda: of() - of(), lambda: of("scalar") * of(), lambda: of() / of("scalar")]
    if kind == "scalar":
        forms += [
            lambda: pick([s.exp, s.log, s.sqrt, s.Abs, s.sign, s.atan, s.tanh, s.factorial, s.cbrt])(of()),
            lambda: s.Pow(of(), pick([2, -1, -2, s.Rational(3, 2), -lam, of()]), evaluate=pick([True, False])),
            lambda: pick([s.Trace, s.Determinant])(of("square")),
            lambda: SQUARE[random.randint(-3, 2), random.randint(0, 2)],
            lambda: (COLUMN.T * of("column"))[0, 0],
            lambda: s.binomial(of(), 2),
            lambda: ranged(pick([s.Sum, s.Product])),
        ]
    else:
        forms += [
            lambda: of("square") * of(),
            lambda: of().applyfunc(s.Lambda(z, pick(entrywise))),
            lambda: s.HadamardProduct(of(), of()),
            lambda: s.HadamardPower(of(), pick([2, 3, -1, 0, s.S.Half, lam])),
        ]
    if kind == "square":
        forms += [lambda: of().T, lambda: of() ** pick([-1, 2, -2]), lambda: s.DiagMatrix(of("column"))]
    return pick(forms)()


def by_sympy(expr, point):
    """Its value by SymPy's own arithmetic on explicit numbers, or None where a part has no real one."""

    def worked(expr):
        if isinstance(expr, s.Sum | s.Product):
            *inner, (k, lower, upper) = expr.limits
            body = expr.func(expr.function, *inner) if inner else expr.function
            terms = [worked(body.subs(k, j)) for j in range(min(lower, upper + 1), max(lower, upper + 1))]
            total = (s.Add if isinstance(expr, s.Sum) else s.Mul)(*terms)
            return total if lower <= upper else -total if isinstance(expr, s.Sum) else 1 / total
        if expr in point or not expr.args or isinstance(expr, s.Lambda):
            return point.get(expr, expr).subs({k: v for k, v in point.items() if k.is_Symbol and not k.is_Matrix})
        if isinstance(expr, s.ImmutableMatrix):
            return expr.applyfunc(worked)
        value = expr.func(*map(worked, expr.args))
        value = value.as_explicit() if isinstance(value, s.DiagMatrix | s.HadamardPower) else value.doit()
        value = s.ImmutableMatrix(s.Matrix(value)) if value.is_Matrix else value
        if not all(entry.is_real and abs(entry) < 1e6 for entry in s.Matrix([value]).evalf()):
            raise ValueError
        return value if value.is_Rational else value.evalf(30)

    try:
        return np.array(s.Matrix([worked(expr)]).evalf(), dtype=float)
    except (ValueError, TypeError, ZeroDivisionError, IndexError, NotImplementedError):
        return None


def test_coming_in_keeps_sympys_value():
    compared = 0
    for seed in range(TRIES):
        random = Random(seed)
        expr = stock_expression(random, random.choice(["scalar", "scalar", "column", "square"]), random.randint(1, 3))
        if not expr.has(s.I, s.zoo, s.nan) and (expected := by_sympy(expr, POINT)) is not None:
            known = {(from_sympy(k), ()): np.array(s.Matrix([v]), dtype=float) for k, v in POINT.items()}
            assert np.allclose(evaluate(from_sympy(expr), Values({}, 0, known)), expected), (seed, expr)
            compared += 1
    assert compared > TRIES / 2


# Going out


def test_going_out_keeps_our_value():
    compared = 0
    for seed in range(TRIES):
        generator = Generator(seed, without={nodes.Derivative, nodes.Differential, nodes.Apply, nodes.Stack, nodes.Vec})
        node = generator.expression(generator.shape(), depth=2)
        if any(not part.scalar for part in node.atoms(nodes.Sum, nodes.Member)):
            continue
        values = draw([node], seed)
        expected = evaluate(node, values)
        sizes = {s.Symbol(name): s.Integer(size) for name, size in values.sizes.items()}
        point = {}
        for (symbol, indices), value in values.items():
            key = to_sympy(nodes.Member(symbol, *map(nodes.Number, indices)) if indices else symbol).xreplace(sizes)
            point[key] = s.Float(value.item()) if symbol.scalar else s.ImmutableMatrix(value)
        if (found := by_sympy(to_sympy(node).xreplace(sizes), point)) is not None:
            assert np.allclose(found, expected), (seed, node)
            compared += 1
    assert compared > TRIES / 2


def test_an_odd_root_is_real_here_and_complex_there():
    assert derive.solve("t^3 = z", wrt="t").result.subs(z, -8) == -2
    assert derive.verify(s.Eq(s.cbrt(t**3), t)).verdict == "wrong"
    with pytest.raises(DeriveError, match="not a real number"):
        from_sympy(s.cbrt(-8))


def test_an_empty_range_stays_empty():
    assert to_sympy(Scope().read(r"\sum_{i=5}^2 i")).doit() == 0


def test_letters_that_look_alike_stay_apart():
    stock = to_sympy(Scope(let=["u: scalar", "u_i: scalar"]).read(r"\sum_{i=1}^2 u_i + 3 u"))
    assert stock.coeff(s.Symbol("u")) == 3


# A result in SymPy's hands

USES = [
    lambda e: s.diff(e, t), lambda e: e.subs(t, 2), lambda e: e.subs({"t": 2}), lambda e: e.xreplace({t: z}),
    lambda e: e.evalf(subs={t: 1, z: 2}), s.N, s.simplify, s.expand, s.factor, lambda e: s.solve(e, t),
    lambda e: s.solve(s.Eq(e, 1), z), lambda e: s.integrate(e, t), lambda e: s.series(e, t, 0, 2),
    lambda e: s.limit(e, t, 1), lambda e: s.lambdify([t, z], e)(2, 3), lambda e: s.lambdify([t, z], [e], "math")(2, 3),
    s.pretty, s.srepr, s.ccode, lambda e: e.free_symbols, lambda e: e.has(t), lambda e: e.atoms(s.Symbol),
    lambda e: e.equals(3 * t**2 - z), lambda e: e.doit(), lambda e: e - 3 * t**2, lambda e: t * e, lambda e: t**e,
    lambda e: (2 * e - e / 3).subs(t, 1), lambda e: (-e) ** 2, lambda e: s.sin(e).diff(t), lambda e: s.Poly(e, t),
    lambda e: e.coeff(z), lambda e: e.is_number, lambda e: e.is_real, lambda e: s.Matrix([e]).jacobian([t]), abs,
    lambda e: e > 0, lambda e: e == 3 * t**2 - z, lambda e: s.hessian(e, [t, z]), lambda e: s.collect(e, t),
]  # fmt: skip


@pytest.mark.parametrize("use", USES)
def test_a_result_answers_as_its_stock_form_does(use):
    assert use(derive.diff("t^3 - z t", wrt="t").result) == use(3 * t**2 - z)


def test_a_number_is_a_number():
    root = derive.solve("4 t = 6", wrt="t").result
    assert (float(root), int(root), f"{root:.2f}", root.is_positive, bool(root < 2)) == (1.5, 1, "1.50", True, True)
    assert root == s.Rational(3, 2)


def test_equations_and_several_results():
    assert s.solve(derive.start("t^2 - 4 = 0").steps[0].expr, t) == [-2, 2]
    both = derive.diff("t^2 z", wrt=["t", "z"]).result
    assert (both.subs(t, 3), both.free_symbols, s.solve(both[0] - 6, z)) == ((6 * z, 9), {t, z}, [3 / t])
    for same in (pickle.loads(pickle.dumps(both)), copy.deepcopy(both), both[:]):
        assert [type(part) for part in same] == [nodes.Mul, nodes.Pow]


def test_a_letter_answers_to_any_symbol_of_its_name():
    result = derive.diff(r"\lambda x_1^2", wrt="x_1", let=r"\lambda: scalar, positive").result
    assert result.subs({s.Symbol("lambda"): 2, s.Symbol("x1", real=True): 3}) == 12
    assert s.diff(result, lam) == 2 * s.Symbol("x_1")
    with pytest.raises(DeriveError, match="to_sympy"):
        s.integrate(result, s.Symbol("lambda"))


def test_a_matrix_result_takes_matrices():
    best = derive.minimize(r"\|y - Xw\|^2", wrt="w", let="X: n x p").result
    numbers = {s.MatrixSymbol("X", 2, 1): s.Matrix([1, 2]), s.MatrixSymbol("y", 2, 1): s.Matrix([2, 4])}
    assert best.subs(numbers).doit() == s.Matrix([2])
    assert best.T.shape == (1, s.Symbol("p"))
    for use in (lambda: best.subs(s.Symbol("X"), 2), lambda: s.diff(best, y)):
        with pytest.raises(DeriveError, match="to_sympy"):
            use()


def test_arithmetic_among_results_keeps_their_declarations():
    left, right = (derive.start(text, let="A: n x n, symmetric").result for text in ("A", "A^T"))
    assert latex(derive.simplify(2 * left - right).result) == "A"


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (s.Integral(s.exp(-lam * t), (t, 0, s.oo)), r"\int_0^\infty \exp(-t \lambda) \, dt"),
        (s.Integral(t * z, (t, 0, z), (z, 0, 1)), r"\int_0^1 \int_0^z t z \, dt \, dz"),
        (s.Integral(t, t), r"\int t \, dt"),
        (s.Sum(t**i, (i, 1, s.oo)), r"\sum_{i=1}^\infty t^i"),
        (s.Limit(s.sin(t) / t, t, 0, "+-"), r"\lim_{t \to 0} \frac{\sin t}{t}"),
        (s.Limit(abs(t) / t, t, 0, "-"), r"\lim_{t \to 0^-} \frac{|t|}{t}"),
        (s.Limit((1 + 1 / n) ** n, n, s.oo), r"\lim_{n \to \infty} \left( 1 + \frac{1}{n} \right)^n"),
        (s.Subs(t**2, t, z), r"\left. t^2 \right|_{t = z}"),
        (s.Piecewise((t, t > 0), (z, True)), r"\begin{cases} t & \text{if } t > 0 \\ z & \text{otherwise} \end{cases}"),
        (s.Piecewise((1, t > z), (0, True)), r"\mathbf{1}\{t > z\}"),
        (s.Max(0, t) + s.Min(t, z), r"\max(t, 0) + \min(t, z)"),
        (s.gamma(t) + s.digamma(t) + s.trigamma(t), r"\Gamma(t) + \psi(t) + \psi'(t)"),
    ],
    ids=str,
)
def test_analysis_goes_there_and_back(expr, text):
    node = from_sympy(expr)
    assert (latex(node), to_sympy(node)) == (text, expr)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"\int_{-1}^1 |u| \, du", 1),
        (r"\left[ u \log u \right]_0^e", s.E),
        (r"\left[ -e^{-u} \right]_0^\infty", 1),
        (r"\sum_{k=0}^\infty 2^{-k}", 2),
        (r"\Phi(0) + \operatorname{ReLU}(-3) + B(1, 2)", 1),
    ],
)
def test_sympy_finds_the_value(text, value):
    assert to_sympy(Scope(let=["u: scalar, positive"]).read(text)).doit() == value


def test_a_law_has_no_stock_form():
    with pytest.raises(DeriveError, match=r"no form for p\(u \\mid v\)"):
        to_sympy(Scope().read(r"2 p(u \mid v)"))


def test_stock_analysis_is_verified():
    area = s.Integral(s.exp(-lam * t), (t, 0, s.oo))
    assert derive.verify(s.Eq(area, 1 / lam, evaluate=False))
    assert derive.verify(s.Eq(area, lam, evaluate=False)).verdict == "wrong"
