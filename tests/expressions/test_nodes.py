"""Each table over nodes is complete, and each trait that a node declares is true of it."""

import pytest

import derive
from derive.engine.components import ENTRIES_OF, Components
from derive.export.numpy_printer import CODE
from derive.expressions import nodes as n
from derive.expressions.build import add, mul, number, transpose
from derive.expressions.stock.outgoing import FORMS
from derive.expressions.walk import subterms
from derive.handouts.examples.exact_values import VALUE_OF
from derive.handouts.examples.truth import TRUTH_OF
from derive.latex.printing.write import _Printer, latex
from derive.latex.scope import Scope
from derive.oracle.decide import Oracle
from derive.oracle.evaluate.operations import EVALUATORS
from derive.rules.matrix.blocks import as_block

VALUES = {kind for kind in n.ALL if not issubclass(kind, n.Statement | n.Part)}
POINTWISE = {kind for kind in VALUES if not issubclass(kind, n.Functional)}
COMPOSITES = {kind for kind in VALUES if issubclass(kind, n.Composite)}
LET = ["A, C: n x n, random", "x, y: n, random", "t: scalar", "u_i: scalar", "v_i: n", "f(t): scalar"]
SAMPLES = [
    r"A + I + 0 - \pi f(t) C",
    r"\frac{A}{t} + A^2 + \tanh(A) + \binom{n}{2} A^T + A^{-1} + A \odot C",
    r"\operatorname{tr}(A) + \det(A) + \|x\| + A_{12} + \prod_{i=1}^n u_i + \mathbf{1}^T \operatorname{softmax}(x)",
    r"\operatorname{vec}(A \otimes \operatorname{diag}(x))",
    r"\begin{pmatrix} A & C \end{pmatrix}",
    r"\begin{pmatrix} u_1 \\ \vdots \\ u_n \end{pmatrix} + \sum_{i=1}^n v_i",
    r"\nabla_x (x^T x) + \mathrm{d}x",
    r"E[A] + \operatorname{Var}(x) + \operatorname{Cov}(x, y)",
    r"\max(x, y) + \mathbf{1}\{x > y\} + \max_i v_i + \min_i v_i",
    r"\begin{cases} B(t, 2) & t > 0 \\ \mathcal{N}(t \mid 1, 2) & \text{otherwise} \end{cases}",
    r"\int_0^1 t^2 \, dt + \lim_{t \to 1} t^2 + \left[ t^2 \right]_{t=0}^1 + \sum_{k=0}^\infty 2^{-k}",
    r"P(U > 0) + H(U) + I(U; V) + E[U \mid V]",
    r"\sum_z z p(z) + E_{q(z)}[z] + \mathrm{KL}(q(z) \| p(z))",
]
NODES = {type(part): part for text in SAMPLES for part in subterms(Scope(LET).read(text))}


def having(trait):
    return [pytest.param(node, id=kind.__name__) for kind, node in NODES.items() if issubclass(kind, trait)]


def test_every_node_has_a_sample():
    assert set(NODES) >= VALUES - {n.Antiderivative}  # which has a value only under a derivative


@pytest.mark.parametrize(
    ("table", "kinds"),
    [
        (EVALUATORS, VALUES),
        (CODE, POINTWISE),
        (FORMS, set(n.ALL) - COMPOSITES),
        (ENTRIES_OF, POINTWISE - COMPOSITES),
        (VALUE_OF, POINTWISE - COMPOSITES),
        (TRUTH_OF, {kind for kind in n.ALL if issubclass(kind, n.Statement)}),
    ],
)
def test_table_is_complete(table, kinds):
    assert set(table) == kinds


def test_the_printer_has_a_method_for_each_node():
    assert all(hasattr(_Printer, kind.__name__.lower()) for kind in n.ALL if not issubclass(kind, n.Domain))


@pytest.mark.parametrize("text", SAMPLES)
def test_the_reader_knows_what_the_printer_writes(text):
    node = Scope(LET).read(text)
    assert Scope(LET).read(latex(node)) == node


def assert_linear(node, places):
    """At u + 3v in those operands, it is its value at u plus three times that at v."""
    others = {k: n.Symbol(f"w_{k}", node.args[k].shape, ["random"]) for k in places}

    if type(node) is n.Series:  # which must converge
        others[0] = mul(others[0], node.arg, node.arg)

    def at(change):
        return node.rebuild([change(arg, others[k]) if k in places else arg for k, arg in enumerate(node.args)])

    combined = at(lambda u, v: n.Add(u, mul(number(3), v)))
    assert Oracle().compare(combined, add(node, mul(number(3), at(lambda _, v: v)))).status == "equal"


@pytest.mark.parametrize("node", having(n.Linear))
def test_linear(node):
    assert_linear(node, [0])


@pytest.mark.parametrize("node", having(n.Additive))
def test_additive(node):
    assert_linear(node, range(len(node.args)))


@pytest.mark.parametrize("node", having(n.Multilinear))
def test_multilinear(node):
    for place in range(len(node.args)):
        assert_linear(node, [place])


@pytest.mark.parametrize("node", having(n.Entrywise))
def test_entrywise(node):
    turned = node.rebuild(list(map(transpose, node.args)))
    assert Oracle().compare(transpose(node), turned).status == "equal"


@pytest.mark.parametrize("node", having(n.Composite))
def test_composite(node):
    assert Oracle().compare(node, node.written_out()).status == "equal"


@pytest.mark.parametrize("node", [NODES[kind] for kind in (n.Indicator, n.Cases, n.Extremum, n.Largest)], ids=str)
def test_components_keep_the_shape(node):
    components = Components({"n": 3})
    assert components.written(node).shape == as_block(components.of(node)).shape == ((1, 1) if node.scalar else (3, 1))


@pytest.mark.parametrize("node", having(n.Binder))
def test_a_bound_index_is_not_free(node):
    assert node.index in node.arg.symbols - node.symbols


def test_a_sum_inside_a_sum_gets_an_index_of_its_own():
    mean = r"\bar X = \frac1n \sum_{i=1}^n X_i"
    claim = r"\sum_{i=1}^n (X_i - \bar X)^2 = \sum_{i=1}^n X_i^2 - n \bar X^2"
    for step in derive.verify(claim, let="X_i: scalar", given=mean, detail="full").proof.steps:
        for outer in (part for part in subterms(step.expr) if isinstance(part, n.Binder)):
            assert outer.index not in [part.index for part in subterms(outer.arg) if isinstance(part, n.Binder)]


def test_a_proportion_allows_a_factor_that_is_free_of_its_variables():
    left, right, x, c = Scope("c, x: scalar").read_all(["c e^{-c x}", "e^{-c x}", "x", "c"])
    assert latex(n.Proportion(x, c, x)) == r"x \propto c"
    assert [Oracle().decide(n.Proportion(left, right, v)).status for v in (x, c)] == ["equal", "different"]
