"""Reading other people's notes: hints, opaque quantities and alternative readings."""

import pytest

from derive.errors import DeriveError, ShapeError
from derive.expressions import nodes as n
from derive.expressions.walk import subterms
from derive.latex.scope import Scope


def readings(text, scope=None):
    scope = scope or Scope(lenient=True)
    return list(scope.readings([scope.parse(text)]))


def nodes(text):
    return [reading.nodes[0] for reading in readings(text)]


@pytest.mark.parametrize(
    ("text", "first", "other"),
    [
        (r"\sum_k u_k - a - b v_k", r"\sum_k (u_k - a - b v_k)", r"(\sum_k u_k) - a - b v_k"),
        (r"\sum_k u_k^2 - m a^2", r"(\sum_k u_k^2) - m a^2", r"\sum_k (u_k^2 - m a^2)"),
        (r"\frac{d}{dx} x^2 + x", r"(\frac{d}{dx} x^2) + x", r"\frac{d}{dx} (x^2 + x)"),
        (r"\log(1 + x)^2", r"(\log(1 + x))^2", r"\log((1 + x)^2)"),
        ("u^{t-1} + u^{(t)}", "u^{(t-1)} + u^{(t)}", "(u)^{t-1} + u^{(t)}"),
        (r"\frac{d}{dp} p^2 \frac{dp}{dt}", r"(\frac{d}{dp} p^2) \frac{dp}{dt}", r"\frac{d}{dp} (p^2 \frac{dp}{dt})"),
        (r"c^T \mathbf{c}", r"c^T \mathbf{c}", r"\mathbf{c}^T \mathbf{c}"),
    ],
)
def test_each_plausible_reading_is_offered(text, first, other):
    found = nodes(text)
    assert found[0] == nodes(first)[0]
    assert nodes(other)[0] in found[1:]


def test_a_letter_before_a_bracket():
    assert [type(node) for node in nodes("g(a - b)")] == [n.Apply, n.Mul]
    assert [type(node) for node in nodes(r"m(\bar u - a)")] == [n.Mul, n.Apply]
    assert [type(node) for node in nodes("f(x)")] == [n.Apply]
    assert type(nodes(r"\xi_k^{(a)}(\xi_k^{(a)})^T")[0]) is n.Mul


def test_macros_that_were_not_found_are_read_by_their_usual_names():
    assert nodes(r"\bX\vtheta + \y \rank(\mA)") == nodes(r"\mathbf{X}\bm\theta + \mathbf{y} \mathrm{rank}(\mathbf{A})")
    with pytest.raises(DeriveError, match="cannot read"):
        nodes(r"\unknown{x} + y")


def test_a_bare_function_stands_for_its_call():
    equation = nodes("F = F(c)")[0]
    assert equation.lhs == equation.rhs
    assert type(nodes(r"p(y, \tau) = \tau^p")[0].rhs.args[1]) is n.Symbol


def test_a_prime_has_three_meanings():
    assert type(nodes("A'A")[0].args[0]) is n.Transpose
    assert nodes("g'(t)")[0].primes == 1
    assert [type(side) for side in nodes("d' < d")[0].args] == [n.Symbol, n.Symbol]


def test_either_layout_is_read():
    scope = Scope(["a, c: n"], lenient=True)
    (reading,) = readings(r"\frac{\partial a^T c}{\partial c} = a^T", scope)
    assert reading.choices == {"layout": "transposed"}


@pytest.mark.parametrize(
    "text",
    [
        r"\int_0^1 x p(x)\,dx",
        r"p(y \mid x, \theta)",
        r"\mathrm{KL}(q(x) \| r(x))",
        r"\arg\max_\theta x + \theta",
        r"\|x\|_\infty",
        r"P(x \cap B)",
        r"\frac{\partial f}{\partial y}(x, 0)",
        r"\left. \frac{df}{dx} \right|_{x=0}",
        r"\begin{cases} x & x > 0 \\ 0 & \text{otherwise} \end{cases}",
        r"\begin{pmatrix} x & 0 & \dots \\ 0 & \ddots \end{pmatrix}",
    ],
)
def test_what_has_no_value_is_opaque_and_depends_on_its_symbols(text):
    total = nodes(f"c + ({text}) + ({text})")[0]
    _, once, twice = total.args
    assert once == twice
    assert "x" in {symbol.name for symbol in once.symbols}
    assert any("opaque" in symbol.properties for symbol in once.symbols)


def test_a_hint_gives_way_to_use_but_a_declaration_does_not():
    scope = Scope(lenient=True)
    scope.hint("X", ("n", "p"), ["full rank"])
    kept, bent = readings("Xw", scope)[0], readings("X^{-1}", scope)[0]
    assert (kept.symbols["w"].shape, kept.symbols["X"].properties, kept.liberties) == (("p", 1), {"full rank"}, set())
    assert "hint" in bent.liberties
    scope.declare("X: n x p")
    with pytest.raises(ShapeError):
        readings("X^{-1}", scope)


def test_readings_leave_the_scope_as_it_was():
    scope = Scope(lenient=True)
    readings("x^T x", scope)
    assert readings("x", scope)[0].nodes[0].scalar


def test_capitals_are_numbers_unless_something_speaks_of_matrices():
    assert nodes("K + 2L")[0].scalar
    assert not nodes("AB")[0].scalar


def test_a_design_matrix_has_the_shape_of_its_dots():
    rows = r"\phi_0(x_1) & \dots & \phi_{M-1}(x_1) \\ \vdots & \ddots & \vdots \\ \phi_0(x_N) & \dots & \phi_{M-1}(x_N)"
    assert nodes(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}")[0].shape == ("N", "M")
    assert nodes(r"[\mathbf v_1 \ \mathbf v_2 \ldots \mathbf v_N]")[0].shape == ("n", "N")


def test_a_raised_letter_beside_an_index_is_a_label():
    members = [part for part in subterms(nodes("u_k^{(a)} - u_k^{(t)}")[0]) if type(part) is n.Member]
    assert [member.arg.name for member in members] == ["u_{#}^{(a)}", "u_{#}^{(t)}"]
