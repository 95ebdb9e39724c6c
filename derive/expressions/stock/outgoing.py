"""Shaped nodes as stock SymPy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import sympy
from sympy.matrices import expressions as stock
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.functions import FUNCTIONS
from derive.expressions.node import Node
from derive.expressions.stock import outgoing_analysis as analysis
from derive.expressions.stock.incoming import from_sympy, is_odd_root
from derive.expressions.stock.originals import Originals


def to_sympy(node: Node) -> Any:
    """The same value in stock SymPy, where a product such as y^T y is the `Trace` of its 1 x 1 matrix."""
    node = from_sympy(node)
    return Exporter([node]).stock(node)


class Exporter:
    def __init__(self, roots: Sequence[Node], offered: Iterable[Any] = ()) -> None:
        """A symbol of the `offered` expressions stands for the letter of its name."""
        self.originals = Originals(roots, offered)

    def stock(self, node: Node) -> Any:
        if isinstance(node, sympy.Tuple):
            return sympy.Tuple(*map(self.stock, node))
        written = node.written_out() if isinstance(node, n.Composite) else node
        written = analysis.unassumed(written) if isinstance(written, n.Integral | n.Limit | n.Evaluated) else written
        form = FORMS[type(written)]
        if (value := form and form(self, written)) is None:
            raise DeriveError(f"stock SymPy has no form for {node}", hint=_what_else(node))
        return value

    def symbol(self, node: n.Symbol) -> Any:
        return self.originals.symbol(node)

    def filled(self, node: n.Filled) -> Any:
        rows, columns = map(self.originals.dim, node.shape)
        if type(node) is n.Identity:
            return stock.Identity(rows)
        return (stock.ZeroMatrix if type(node) is n.Zero else stock.OneMatrix)(rows, columns)

    def member(self, node: n.Member) -> Any:
        return self.symbol(node.arg)[tuple(map(self.stock, node.args[1:]))] if node.scalar else None

    def apply(self, node: n.Apply) -> Any:
        is_plain = type(node.arg) is n.Symbol and not node.primes and _of_scalars(node)
        return self.symbol(node.arg)(*map(self.stock, node.args[1:])) if is_plain else None

    def mul(self, node: Node) -> Any:
        scalar = sympy.prod(self.stock(f) for f in node.args if f.scalar)
        matrices = [self.stock(f) for f in node.args if not f.scalar]
        product = stock.MatMul(*matrices) if len(matrices) > 1 else [*matrices, 1][0]
        return scalar * (stock.Trace(product) if matrices and node.scalar else product)

    def block(self, node: n.Block) -> Any:
        if _of_scalars(node):
            return sympy.ImmutableMatrix([list(map(self.stock, row)) for row in node.rows])
        cells = [[sympy.ImmutableMatrix([self.stock(c)]) if c.scalar else self.stock(c) for c in r] for r in node.rows]
        return stock.BlockMatrix(cells)


Form = Callable[[Exporter, Any], Any]  # it gives None for a node that SymPy cannot hold


def _what_else(node: Node) -> str:
    if isinstance(node, n.Distribution):
        return "Its parameters are its `args`, and to_sympy takes each of them."
    if isinstance(node, n.Functional | n.Statement):
        return "derive.latex() can still show it, and simplify works it out where the givens allow."
    return "derive.latex() and lambdify() can still show and compute it."


def _of_scalars(node: Node) -> bool:
    return all(arg.scalar for arg in node.args)


def _operation(make: Callable[..., Any]) -> Form:
    """`make` takes the node, and then the stock form of each operand."""
    return lambda exporter, node: make(node, *map(exporter.stock, node.args))


def _on_arrays(make: Callable[..., Any]) -> Form:
    """The same, for an operation that leaves a scalar as it is."""
    return _operation(lambda node, first, *rest: first if node.arg.scalar else make(first, *rest))


def _quotient(node: Node, top: Any, bottom: Any) -> Any:
    return top / bottom if node.args[1].scalar else stock.HadamardProduct(top, stock.HadamardPower(bottom, -1))


def _power(_: Node, base: Any, k: Any) -> Any:
    return sympy.sign(base) ** (k.p % 2) * abs(base) ** k if is_odd_root(base, k) else base**k


_UNNAMED = {  # the functions that SymPy has no name for
    "sigmoid": lambda z: 1 / (1 + sympy.exp(-z)),
    "relu": lambda z: sympy.Max(z, 0),
    "Phi": lambda z: (1 + sympy.erf(z / sympy.sqrt(2))) / 2,
}


def _call(node: n.Call, x: Any) -> Any:
    name = FUNCTIONS[node.name].sympy
    function = getattr(sympy, name) if name else _UNNAMED[node.name]
    return function(x) if node.scalar else x.applyfunc(function)


def _kronecker(node: Node, left: Any, right: Any) -> Any:
    return left * right if any(arg.scalar for arg in node.args) else stock.KroneckerProduct(left, right)


def _entry(array: Any, *place: Any) -> Any:
    row, column = place if len(place) == 2 else (*place, 1) if array.shape[1] == 1 else (1, *place)
    return MatrixElement(array, row - 1, column - 1)


def _ranging(node: n.Binder, body: Any, index: Any, domain: Any) -> Any:
    lower, upper, *conditions = domain
    upper = lower - 1 if (upper - lower).is_negative else upper  # the only range that SymPy holds empty
    if (upper - lower + 1).is_extended_nonnegative is None and any(s.is_index for s in node.domain.symbols):
        upper = sympy.Max(upper, lower - 1)
    kind = sympy.Product if type(node) is n.Product else sympy.Sum
    return kind(body, (index, lower, upper)) if node.scalar and not conditions else None


def _derivative(node: Node, f: Any, x: Any) -> Any:
    return sympy.Derivative(f, x) if _of_scalars(node) and isinstance(x, sympy.Symbol | sympy.Indexed) else None


FORMS: dict[type[Node], Form | None] = {
    n.Symbol: Exporter.symbol,
    n.Number: lambda _, node: sympy.Rational(*node.data),
    n.Constant: lambda _, node: {"pi": sympy.pi, "e": sympy.E, "infinity": sympy.oo}[node.name],
    **dict.fromkeys((n.Identity, n.Zero, n.Ones), Exporter.filled),
    n.Member: Exporter.member,
    n.Apply: Exporter.apply,
    n.Add: _operation(lambda _, first, *rest: sum(rest, first)),
    n.Neg: _operation(lambda _, x: -x),
    n.Mul: Exporter.mul,
    n.Div: _operation(_quotient),
    n.Pow: _operation(_power),
    n.Call: _operation(_call),
    n.Binomial: _operation(lambda _, top, bottom: sympy.binomial(top, bottom)),
    n.Transpose: _on_arrays(lambda x: x.T),
    n.Inverse: _operation(lambda _, x: x**-1),
    n.Trace: _on_arrays(stock.Trace),
    n.Det: _on_arrays(stock.Determinant),
    n.Norm: _operation(lambda node, x: abs(x) if node.arg.scalar else sympy.sqrt(stock.Trace(x.T * x))),
    n.Hadamard: _operation(lambda node, *xs: sympy.prod(xs) if node.scalar else stock.HadamardProduct(*xs)),
    n.Kronecker: _operation(_kronecker),
    n.Diag: _on_arrays(lambda x: stock.DiagMatrix(x) if x.shape[1] == 1 else stock.DiagonalOf(x)),
    n.Vec: _on_arrays(lambda _: None),
    n.Entry: _on_arrays(_entry),
    n.Block: Exporter.block,
    **dict.fromkeys((n.Sum, n.Product, n.Series), _operation(_ranging)),
    **dict.fromkeys((n.Range, n.Interval, n.Target), _operation(lambda _, *parts: parts)),
    **dict.fromkeys((n.Integral, n.Antiderivative), _operation(analysis.integral)),
    n.Limit: _operation(analysis.limit),
    n.Evaluated: _operation(analysis.evaluated),
    n.Cases: _operation(analysis.cases),
    n.Indicator: _operation(analysis.indicator),
    n.Extremum: _operation(analysis.extremum),
    n.Occurs: _operation(lambda _, happens: sympy.Eq(happens, 1)),
    n.Complement: _operation(lambda _, event: sympy.Not(event)),
    n.Derivative: _operation(_derivative),
    n.Equation: _operation(lambda _, *sides: sympy.Eq(*sides, evaluate=False)),
    n.Comparison: _operation(lambda node, *sides: sympy.Rel(*sides, node.sign.code) if _of_scalars(node) else None),
    n.System: _operation(lambda _, *parts: sympy.And(*parts)),
    n.Either: _operation(lambda _, *parts: sympy.Or(*parts) if parts else None),
    n.Implies: _operation(lambda node, *parts: (sympy.Equivalent if node.both_ways else sympy.Implies)(*parts)),
    **dict.fromkeys((n.Stack, n.Largest, n.Smallest, n.Differential, n.Total, n.AllValues)),
    **dict.fromkeys((n.Expectation, n.Variance, n.Covariance, n.Probability, n.Entropy, n.Information, n.Conditional)),
    **dict.fromkeys((n.Law, n.Measure, n.Takes, n.Listed, n.Average, n.Density, n.Distribution)),
    **dict.fromkeys((n.Proportion, n.HasProperty, n.Distributed, n.Independent)),
}
