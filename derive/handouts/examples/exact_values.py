"""The value of an expression at given numbers: in fractions, and in FLINT's balls only where it is irrational."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from types import MappingProxyType
from typing import Any

import numpy as np
from flint import arb, fmpq

from derive import limits
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.shapes import size_of
from derive.handouts.examples.arrays import ONE, ZERO, Array, Indices, array, as_matrix, identity, is_whole, sign
from derive.handouts.examples.truth import STATEMENTS, holds
from derive.latex.distributions import density_parts
from derive.latex.printing.unicode import to_unicode
from derive.oracle.evaluate.values import call
from derive.oracle.failures import Unusable

Evaluator = Callable[["Numbers", Any, Indices], Array]
PRECISION = 1024  # bits of a ball, which the caller sets
_EXACT_BITS = 8192  # a power that would need more is a ball


class NoValue(ArithmeticError):
    """The expression is undefined at these numbers."""


def key_of(node: Node) -> Node:
    """What the numbers of x_i or f(x_i) are kept under, whatever the index."""
    if type(node) is n.Apply:
        return node.rebuild([key_of(arg) for arg in node.args])
    return node.args[0] if type(node) is n.Member else node


def index_of(node: Node) -> Node | None:
    """The one index of x_i or f(x_i)."""
    member = node.args[1] if type(node) is n.Apply and len(node.args) == 2 else node
    return member.args[1] if type(member) is n.Member and len(member.args) == 2 else None


@dataclass
class Numbers:
    """`data` has a list for each symbol: its one value, or those of a family's members."""

    sizes: Mapping[str, int]
    data: Mapping[Node, list[Array]]
    definitions: Mapping[Node, Node]
    _known: dict[Node, Array] = field(default_factory=dict, init=False)

    def having(self, data: Mapping[Node, list[Array]]) -> Numbers:
        return Numbers(self.sizes, {**self.data, **data}, self.definitions)

    def range(self, binder: n.Counted, at: Indices) -> list[Indices]:
        lower, upper = (self.whole(limit, at) for limit in (binder.lower, binder.upper))
        if upper - lower > limits.TERMS:
            raise NoValue("a sum has too many terms")
        places = ({**at, binder.index: k} for k in range(lower, upper + 1))
        return [place for place in places if all(holds(test, self, place) for test in binder.conditions)]

    def whole(self, node: Node, at: Indices) -> int:
        value = self.value(node, at)[0, 0]
        if type(value) is not fmpq or value.q != 1:
            raise NoValue("an index is not a whole number")
        return int(value.p)

    def value(self, node: Node, at: Indices = MappingProxyType({})) -> Array:
        """Raises `NoValue` where there is none."""
        if at and not node.symbols.isdisjoint(at):
            return self._value(node, at)
        if node not in self._known:
            self._known[node] = self._value(node, {})
        return self._known[node]

    def _value(self, node: Node, at: Indices) -> Array:
        if node in self.definitions and node not in at:
            return self.data[node][0] if node in self.data else self.value(self.definitions[node], at)
        node = node.written_out() if isinstance(node, n.Composite) else node
        if (evaluate := VALUE_OF.get(type(node))) is None:
            raise DeriveError(f"{to_unicode(str(node))} cannot be worked out in numbers")
        return evaluate(self, node, at)


def _named(numbers: Numbers, node: Node, at: Indices) -> Array:
    if type(node) is n.Symbol and (node in at or node.is_size):
        return array(fmpq(at[node] if node in at else numbers.sizes[node.name]))
    members, index = numbers.data.get(key_of(node)), index_of(node)
    if members is None or (node.args and not index):
        raise DeriveError(f"{to_unicode(str(node))} has no number")
    if not 1 <= (k := numbers.whole(index, at) if index else 1) <= len(members):
        raise NoValue(f"a family has no member {k}")
    return members[k - 1]


def _filled(numbers: Numbers, node: Node, _: Indices) -> Array:
    extent = [size_of(dim, numbers.sizes) for dim in node.shape]
    return np.full(extent, ONE if type(node) is n.Ones else ZERO, dtype=object)


def _terms(numbers: Numbers, node: n.Counted, at: Indices) -> list[Array]:
    return [numbers.value(node.arg, inner) for inner in numbers.range(node, at)]


def _repeated(operation: Callable[[Array, Array], Array], empty: type[Node]) -> Evaluator:
    return lambda numbers, node, at: reduce(operation, _terms(numbers, node, at) or [numbers.value(empty(node.shape))])


def _from_operands(operation: Callable[..., Any]) -> Evaluator:
    return lambda numbers, node, at: array(operation(node, *[numbers.value(arg, at) for arg in node.args]))


def _product(node: Node, *values: Array) -> Array:
    matrices = [value for arg, value in zip(node.args, values, strict=True) if not arg.scalar]
    scalars = [value for arg, value in zip(node.args, values, strict=True) if arg.scalar]
    return reduce(np.multiply, scalars + ([reduce(np.dot, matrices)] if matrices else []))


def _quotient(_: Node, top: Array, bottom: Array) -> Any:
    if not all(map(sign, bottom.flat)):
        raise NoValue("it divides by zero")
    return top / bottom


def _entry(_: Node, a: Array, *indices: Array) -> Any:
    place, entries = [index[0, 0] for index in indices], a if len(indices) > 1 else a.ravel()
    if not all(is_whole(k) and 1 <= k <= size for k, size in zip(place, entries.shape, strict=True)):
        raise NoValue("there is no such entry")
    return entries[tuple(int(k.p) - 1 for k in place)]


def _each(name: str, a: Array) -> Array:
    return array([[_function(name, x) for x in row] for row in a])


def _inverse(a: Array) -> Array:
    try:
        return array(as_matrix(a).inv().tolist())
    except ZeroDivisionError:
        raise NoValue("a matrix has no inverse" if a.size > 1 else "it divides by zero") from None


def _function(name: str, x: Any) -> Any:
    """A fraction for the likes of |x|, the root of 9/4 and the log of 1."""
    if name in ("abs", "sign"):
        return abs(x) if name == "abs" else fmpq(sign(x))
    if name == "relu":
        return x if sign(x) > 0 else ZERO
    if name == "gamma" and is_whole(x) and x > 0:
        return _function("factorial", x - 1)
    if name == "sqrt":
        return _power(x, fmpq(1, 2))
    if name == "factorial" and is_whole(x) and 0 <= x <= limits.EXPONENT:
        return fmpq(math.factorial(int(x.p)))
    try:
        value = call(name, arb(x))
    except Unusable:
        raise NoValue("it is undefined there") from None
    halves = _finite(value) * 2
    return fmpq(halves.unique_fmpz(), 2) if halves.is_integer() and abs(halves) < 2**64 else value


def _finite(x: Any) -> Any:
    """A ball too wide to give a digit is no value either."""
    if not x.is_finite() or not x.rad() <= abs(x.mid()) * 1e-60 + (0 if sign(x) else 1e-100):
        raise NoValue("it is undefined there")
    return x


def _power(base: Any, exponent: Any) -> Any:
    """An odd root of a negative number is real."""
    if not sign(base):
        if sign(exponent) < 0:
            raise NoValue("it divides by zero")
        return ZERO if sign(exponent) else ONE
    if base < 0:
        if type(exponent) is not fmpq or exponent.q % 2 == 0:
            raise NoValue("a root is of a negative number")
        return _power(-base, exponent) * (-1 if exponent.p % 2 else 1)
    if type(base) is type(exponent) is fmpq and max(abs(exponent.p), exponent.q) * base.height_bits() <= _EXACT_BITS:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return root ** int(exponent.p)
    return _finite(arb(base) ** arb(exponent))


def _matrix_power(base: Array, exponent: Any) -> Array:
    if not is_whole(exponent) or abs(exponent) > limits.EXPONENT:
        raise DeriveError("a root or so high a power of a matrix cannot be worked out in numbers")
    return array((as_matrix(base if exponent >= 0 else _inverse(base)) ** abs(int(exponent.p))).tolist())


def _binomial(top: Any, bottom: Any) -> Any:
    if is_whole(bottom) and bottom <= limits.EXPONENT:
        return math.prod(((top - k) / (k + 1) for k in range(int(bottom.p))), start=ONE) if bottom >= 0 else ZERO
    return _function("factorial", top) / _function("factorial", bottom) / _function("factorial", top - bottom)


def _constant(node: n.Constant) -> Any:
    if node.name == "infinity":
        raise NoValue("it is infinite")
    return arb.pi() if node.name == "pi" else arb.const_e()


def _indicator(numbers: Numbers, node: Node, at: Indices) -> Array:
    (event,) = node.args
    if node.scalar:
        return array(ONE if holds(event, numbers, at) else ZERO)
    gaps = numbers.value(event.lhs, at) - numbers.value(event.rhs, at)
    return array([[ONE if sign(gap) in event.sign.gaps else ZERO for gap in row] for row in gaps])


def applying(cases: n.Cases, numbers: Numbers, at: Indices) -> Node:
    """The value of the first case that applies."""
    for value, condition in cases.branches:
        if condition is None or holds(condition, numbers, at):
            return value
    raise NoValue("none of its cases applies")


def _extreme(is_largest: bool, values: Sequence[Array]) -> Array:
    if not values:
        raise NoValue("there is nothing to compare")
    return array(reduce(np.frompyfunc(max if is_largest else min, 2, 1), values))


def density_formula(node: n.Density, numbers: Numbers, at: Indices) -> Node:
    """Its formula inside the support, and 0 outside."""
    domain, inside, formula = density_parts(node)
    if not holds(domain, numbers, at):
        raise NoValue(f"no {node.distribution.name} distribution has these parameters")
    return formula if holds(inside, numbers, at) else n.Number(0)


VALUE_OF: dict[type[Node], Evaluator] = {
    **dict.fromkeys((n.Symbol, n.Member, n.Apply), _named),
    **dict.fromkeys((n.Zero, n.Ones), _filled),
    n.Identity: lambda numbers, node, _: identity(size_of(node.shape[0], numbers.sizes)),
    n.Sum: _repeated(np.add, n.Zero),
    n.Product: _repeated(np.dot, n.Identity),
    n.Stack: lambda numbers, node, at: np.vstack(_terms(numbers, node, at)),
    n.Block: lambda numbers, node, at: np.block([[numbers.value(cell, at) for cell in row] for row in node.rows]),
    n.Number: _from_operands(lambda node: fmpq(*node.data)),
    n.Constant: _from_operands(_constant),
    n.Add: _from_operands(lambda _, *values: reduce(np.add, values)),
    n.Neg: _from_operands(lambda _, a: -a),
    n.Mul: _from_operands(_product),
    n.Div: _from_operands(_quotient),
    n.Pow: _from_operands(lambda _, a, k: _power(a[0, 0], k[0, 0]) if a.size == 1 else _matrix_power(a, k[0, 0])),
    n.Call: _from_operands(lambda node, a: _each(node.name, a)),
    n.Binomial: _from_operands(lambda _, top, bottom: _binomial(top[0, 0], bottom[0, 0])),
    n.Hadamard: _from_operands(lambda _, *values: reduce(np.multiply, values)),
    n.Kronecker: _from_operands(lambda _, a, b: np.kron(a, b)),
    n.Transpose: _from_operands(lambda _, a: a.T),
    n.Inverse: _from_operands(lambda _, a: _inverse(a)),
    n.Det: _from_operands(lambda _, a: as_matrix(a).det()),
    n.Trace: _from_operands(lambda _, a: a.trace()),
    n.Norm: _from_operands(lambda _, a: _function("sqrt", (a * a).sum())),
    n.Diag: _from_operands(lambda _, a: a.diagonal().reshape(-1, 1) if a.shape[1] > 1 else identity(len(a)) * a),
    n.Vec: _from_operands(lambda _, a: a.T.reshape(-1, 1)),
    n.Entry: _from_operands(_entry),
    n.Indicator: _indicator,
    n.Cases: lambda numbers, node, at: numbers.value(applying(node, numbers, at), at),
    n.Extremum: _from_operands(lambda node, *values: _extreme(node.name == "max", values)),
    n.Largest: lambda numbers, node, at: _extreme(True, _terms(numbers, node, at)),
    n.Smallest: lambda numbers, node, at: _extreme(False, _terms(numbers, node, at)),
    n.Density: lambda numbers, node, at: numbers.value(density_formula(node, numbers, at), at),
}
EVALUATED = (*VALUE_OF, n.Softmax, n.BetaFunction, n.Range, n.Distribution, *STATEMENTS)
