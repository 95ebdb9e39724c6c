import ast
import inspect
import math
import re

import numpy as np
import pytest
from flint import arb, ctx
from generator import Generator
from reference import Values, draw, evaluate

from derive.errors import DeriveError
from derive.export.numpy_code import function, source
from derive.expressions import nodes as n
from derive.expressions.as_stock import Tuple
from derive.expressions.distributions import FAMILIES
from derive.expressions.functions import FUNCTIONS
from derive.expressions.identifiers import Identifiers
from derive.expressions.walk import ordered_symbols
from derive.handouts.examples.exact_values import PRECISION, Numbers
from derive.kernel.record import Condition, Step
from derive.kernel.transcript import Transcript
from derive.latex.scope import Scope

LET = ["X: n x p", "y: n", r"\hat\beta: p", "x_i: p", "t_i: scalar", r"\lambda: scalar", "A_{ij}: scalar"]


def ending_in(result, steps=(), **fields):
    result = Scope(let=LET).read(result) if isinstance(result, str) else result
    return Transcript("simplify", "", result, steps, result, **fields)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (r"(X^T X + \lambda I)^{-1} X^T y", "np.linalg.solve(X.T @ X + lambda_ * np.eye(p), X.T @ y)"),
        (r"\hat\beta^T (X^T X)^{-1}", "np.linalg.solve((X.T @ X).T, beta_hat)"),
        (r"(\sum_{i=1}^N x_i x_i^T)^{-1} \sum_{i=1}^N t_i x_i", "np.linalg.solve(x.T @ x, x.T @ t)"),
        (r"y \hat\beta^T", "np.outer(y, beta_hat)"),
        (r"\sum_{i=2}^N t_i", "sum(t[i - 1] for i in range(2, N + 1))"),
    ],
)
def test_the_code_is_what_a_person_would_write(text, code):
    assert source(ending_in(text)).endswith(f"return {code}\n")


@pytest.mark.parametrize("seed", range(250))
def test_the_code_agrees_with_the_reference(seed):
    generator = Generator(seed, without={n.Derivative, n.Differential, n.Apply})
    node = generator.expression(generator.shape())
    values, names = draw([node], seed=seed), Identifiers(["lambda"])
    arguments = {}
    for symbol in ordered_symbols(node):
        members = [(k + 1,) for k in range(values.sizes["N"])] if "#" in symbol.name else [()]
        arrays = [np.squeeze(values[symbol, indices]) for indices in members]
        arguments[names[symbol.name]] = np.array(arrays) if "#" in symbol.name else arrays[0]
    compute = function(ending_in(node))
    found = compute(**{name: (arguments | values.sizes)[name] for name in inspect.signature(compute).parameters})
    with np.errstate(all="ignore"):
        expected = np.squeeze(evaluate(node, values))
    assert np.shape(found) == expected.shape
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(
    ("text", "arguments", "value"),
    [
        (r"\frac{1}{N} \sum_{i=1}^N t_i", {"t": [1, 2, 6]}, 3),
        (r"\sum_{i=1}^{N-1} (t_{i+1} - t_i)", {"t": [1, 2, 6], "N": 3}, 5),
        (r"\sum_{i=0}^N i t_i", {"t": [1, 2, 6], "N": 2}, 14),
        (r"\sum_{i=1}^N \sum_{j=1}^M A_{ij} t_i", {"A": [[1, 2, 3], [4, 5, 6]], "t": [1, 10]}, 156),
        (r"\sum_{i=1}^N \sum_{j=1, j \ne i}^N t_i t_j", {"t": [1, 2, 3]}, 22),
        (r"\sum_{i=1}^n y_i^2", {"y": [[1], [2]]}, 5),
        (r"g(\lambda)", {"g": abs, "lambda_": -2}, 2),
        (r"\sum_{i=1}^N g(t_i)", {"g": max, "t": [[1, 2], [4, 3]]}, 6),
    ],
)
def test_families_sizes_and_functions(text, arguments, value):
    assert function(ending_in(text))(**arguments) == value


def test_several_values_and_residuals():
    one, two = (Scope(let=LET).read(text) for text in (r"2 \lambda", r"\lambda^2 = 2"))
    assert function(ending_in(Tuple(one, one)))(3) == (6, 6)
    assert function(ending_in(two, solved=False))(3) == 7


def test_what_cannot_be_computed_is_refused():
    with pytest.raises(DeriveError, match="cannot compute"):
        source(ending_in(r"\mathbb{E}[y]"))
    with pytest.raises(DeriveError, match=r"X must have the shape \(n, p\)"):
        function(ending_in("X^T y"))([1, 2], [1, 2])


def test_names_and_conditions_cannot_inject_code():
    total = n.Add(*map(n.Symbol, ['a"""; print(1)', "np", "x", r"\mathbf{x}", "1"]))
    steps = (Step(total, conditions=(Condition(total, "\nprint(1)\rprint(2)"),)),)
    tree = ast.parse(source(ending_in(total, steps)))
    assert not any(isinstance(part, ast.Call) for part in ast.walk(tree))
    assert function(ending_in(total))(1, 2, 3, 4, 5) == 15


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_takes_an_array(name):
    points = [0.3, 0.9] if name in ("log", "sqrt", "arcsin", "arccos") else [-7.3, -0.4, 1e-3, 0.3, 2, 41.5]
    vector = n.Symbol("v", (len(points), 1))
    expected = evaluate(n.Call(name, vector), Values({}, 0, {(vector, ()): np.array([points], float).T}))
    np.testing.assert_allclose(function(ending_in(n.Call(name, vector)))(points), expected.ravel(), rtol=1e-11)


@pytest.mark.parametrize(
    ("text", "arguments", "value"),
    [
        (r"\log \Gamma(a)", {"a": 1000}, math.lgamma(1000)),
        (r"\log(a!)", {"a": 1000}, math.lgamma(1001)),
        (r"\log B(a, b)", {"a": 2000, "b": 1}, -math.log(2000)),
        (r"\log \binom{a}{b}", {"a": 4000, "b": 2000}, math.log(math.comb(4000, 2000))),
        (r"\frac{2 \Gamma(a + 1)}{b \Gamma(a)}", {"a": 500, "b": 4}, 250),
        (r"\frac{\Gamma(a + 1)}{\Gamma(a)}", {"a": -0.5}, -0.5),
        (r"B(a, b)", {"a": 2, "b": 3}, 1 / 12),
        (r"\sum_{i=1}^N \mathbb{1}\{t_i > 1\}", {"t": [1, 2, 6]}, 2),
        (r"\sum_{i=1}^N \mathbb{1}\{1 < t_i < 3\} x_i", {"t": [1, 2], "x": [[1, 2], [3, 4]]}, [3, 4]),
        (r"\max_i t_i - \min_i t_i^2", {"t": [3, 2, 6]}, 2),
        (r"\sum_{i=1}^N \max(t_i, 3, a)", {"t": [1, 2, 6], "a": 0}, 12),
        (r"\begin{cases} 1/a & a > 0 \\ 7 & \text{otherwise} \end{cases}", {"a": [0, 2]}, [7, 0.5]),
        (r"\mathcal{N}(a \mid 1, 4)", {"a": 1}, (8 * math.pi) ** -0.5),
        (r"\mathrm{Poisson}(a \mid b)", {"a": [-1, 0.5, 400], "b": 400}, [0, 0, 0.0199429588]),
        (r"\mathrm{Bin}(a \mid 3, b)", {"a": [0, 4], "b": 0}, [1, 0]),
        (r"\log \mathrm{Exp}(a \mid 2)", {"a": [-1, 1000]}, [-math.inf, math.log(2) - 2000]),
        (r"\log \mathcal{N}(y \mid 0, I)", {"y": [100, 0]}, -5000 - math.log(2 * math.pi)),
    ],
)
def test_special_functions_pieces_and_densities(text, arguments, value):
    with np.errstate(invalid="ignore", over="raise"):
        np.testing.assert_allclose(function(ending_in(text))(**arguments), value, rtol=1e-8)


def test_a_distribution_gives_its_parameters():
    a, total = Scope(let=LET).read_all(["a", r"\sum_{i=1}^N t_i"])
    assert function(ending_in(n.Distribution("beta", total, a)))(t=[1, 2], a=5) == (3, 5)
    assert function(ending_in(n.Distribution("Poisson", a)))(a=5) == (5,)


@pytest.mark.parametrize(("text", "kind"), [(r"\int_0^1 e^{u^3}\,du", "an integral"), (r"p(u \mid v)", "a law")])
def test_what_is_not_worked_out_is_named(text, kind):
    with pytest.raises(DeriveError, match=f"still has {kind}"):
        source(ending_in(text))


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_each_density_has_the_value_of_a_worked_example(family):
    inside = {"simplex": "[1/4; 3/4]", "definite": "[2 1; 1 3]", "K": "[1; 2]", "probability": "1/4", "binary": "1"}

    def value(declaration, usual):
        return next((inside[word] for word in inside if word in declaration), usual)

    usual = (9, 4, 3) if family.name == "hypergeometric" else (3, 4)
    texts = [value(kind, str(k)) for k, kind in zip(usual, family.parameters.values(), strict=False)]
    texts.append(value(family.variable, {"uniform": "7/2", "Pareto": "5"}.get(family.name, "2")))
    cells = (re.sub(r"(?<=\d) (?=\d)", "&", text).replace(";", r"\\") for text in texts)
    *parameters, x = (Scope().read(re.sub(r"\[(.*)\]", r"\\begin{bmatrix}\1\\end{bmatrix}", text)) for text in cells)
    density = n.Density(x, n.Distribution(family.name, *parameters))
    with ctx.workprec(PRECISION):
        expected = float(arb(Numbers({}, {}, {}).value(density)[0, 0]))
    assert expected > 0
    assert function(ending_in(density))() == pytest.approx(expected)
    assert function(ending_in(n.Call("log", density)))() == pytest.approx(math.log(expected))
