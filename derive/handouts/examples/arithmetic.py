"""The value of an expression at given numbers: in fractions, and in decimals only where it is irrational."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from types import MappingProxyType
from typing import Any

import numpy as np

from derive import limits
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.shapes import size_of
from derive.latex.plain import to_unicode

Array = np.ndarray[Any, Any]  # always two-dimensional, of whole numbers, fractions or floats
Indices = Mapping[Node, int]
ONE = Fraction(1)
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "factorial": lambda x: math.factorial(int(x)) if x in range(100) else math.gamma(x + 1),
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
}


def array(rows: Any) -> Array:
    return np.array(rows, dtype=object, ndmin=2)


@dataclass
class Numbers:
    """`data` has a list for each symbol: its one value, or those of a family's members."""

    sizes: dict[str, int]
    data: dict[Node, list[Array]]
    definitions: Mapping[Node, Node]

    def range(self, binder: n.Binder, at: Indices) -> list[Indices]:
        lower, upper = (int(self.value(limit, at)[0, 0]) for limit in (binder.lower, binder.upper))
        if binder.args[4:]:
            raise DeriveError("a sum with a condition cannot be worked out in numbers")
        return [{**at, binder.index: k} for k in range(lower, upper + 1)]

    def value(self, node: Node, at: Indices = MappingProxyType({})) -> Array:
        """Raises ArithmeticError or ValueError where there is none."""
        if node in self.data:
            return self.data[node][0]
        if node in self.definitions:
            return self.value(self.definitions[node], at)
        match node:
            case n.Symbol() if node in at or "size" in node.properties:
                return array(Fraction(at[node] if node in at else self.sizes[node.name]))
            case n.Symbol():
                raise DeriveError(f"{to_unicode(str(node))} has no number")
            case n.Member() | n.Apply():
                member = node if type(node) is n.Member else node.args[1]
                k = int(self.value(member.args[1], at)[0, 0])
                if not 1 <= k <= len(self.data[node.arg]):
                    raise ValueError("no such member")
                return self.data[node.arg][k - 1]
            case n.Number():
                return array(node.value)
            case n.Constant():
                return array(getattr(math, node.name))
            case n.Identity() | n.Zero() | n.Ones():
                rows, columns = (range(size_of(dim, self.sizes)) for dim in node.shape)
                return array(
                    [
                        [ONE * (i == j if type(node) is n.Identity else type(node) is n.Ones) for j in columns]
                        for i in rows
                    ]
                )
            case n.Binder():
                parts = [self.value(node.arg, inner) for inner in self.range(node, at)]
                if not parts:
                    raise ValueError("an empty range")
                return (
                    np.vstack(parts)
                    if type(node) is n.Stack
                    else reduce(np.add if type(node) is n.Sum else _times, parts)
                )
        return _operate(node, [self.value(arg, at) for arg in node.args])


def _operate(node: Node, values: list[Array]) -> Array:
    a = values[0]
    match node:
        case n.Add():
            return reduce(np.add, values)
        case n.Neg():
            return -a
        case n.Mul():
            matrices = [value for arg, value in zip(node.args, values, strict=True) if not arg.scalar]
            scale = math.prod(value[0, 0] for arg, value in zip(node.args, values, strict=True) if arg.scalar)
            product = reduce(np.dot, matrices) if matrices else array(ONE)
            return product if scale == 1 else product * scale
        case n.Div():
            return array(a * ONE / values[1])
        case n.Hadamard():
            return reduce(np.multiply, values)
        case n.Kronecker():
            return np.kron(a, values[1])
        case n.Transpose():
            return a.T
        case n.Inverse():
            return inverse(a)
        case n.Det():
            return array(determinant(a))
        case n.Trace():
            return array(a.trace())
        case n.Norm():
            return array(_rational(math.sqrt, (a * a).sum()))
        case n.Pow():
            return _power(node, a, values[1][0, 0])
        case n.Call():
            function = _FUNCTIONS.get(node.name) or getattr(math, node.name.replace("arc", "a"))
            return array([[_rational(function, x) for x in row] for row in a])
        case n.Softmax():
            powers = array([[_rational(math.exp, x) for x in row] for row in a])
            return powers / powers.sum()  # type: ignore[no-any-return]
        case n.Diag():
            return array([[x] for x in a.diagonal()]) if a.shape[1] > 1 else np.diagflat(a) * ONE
        case n.Vec():
            return a.T.reshape(-1, 1)
        case n.Entry():
            where = tuple(int(index[0, 0]) - 1 for index in values[1:])
            return array(a[where] if len(where) > 1 else a.flat[where[0]])
        case n.Block():
            return np.block([values[k : k + node.data[0]] for k in range(0, len(values), node.data[0])])
    raise DeriveError(f"{to_unicode(str(node))} cannot be worked out in numbers")


def _times(a: Array, b: Array) -> Array:
    return a.dot(b)  # type: ignore[no-any-return]


def _rational(function: Any, x: Any) -> Any:
    """The function's value: a fraction for the likes of the root of 9/4 and the log of 1."""
    value = function(x)
    if isinstance(value, complex):
        raise ValueError("not real")
    if isinstance(x, float) or not isinstance(value, float):
        return value * ONE
    near = Fraction(value).limit_denominator(1000)
    exact = near * near == x if function is math.sqrt else x in (0, 1) and near == value
    return near if exact else value


def _power(node: Node, base: Array, exponent: Any) -> Array:
    if abs(exponent) > limits.EXPONENT:
        raise OverflowError
    if exponent == int(exponent):
        factor, identity = base if exponent >= 0 else inverse(base), array(np.eye(len(base), dtype=int) * ONE)
        return reduce(_times, [factor] * abs(int(exponent)), identity)
    if not node.scalar:
        raise DeriveError("a root of a matrix cannot be worked out in numbers")
    if 2 * exponent == int(2 * exponent):
        return _power(node, array(_rational(math.sqrt, base[0, 0])), 2 * exponent)
    return array(math.pow(base[0, 0], exponent))


def _eliminated(matrix: Array) -> tuple[Any, list[list[Any]]]:
    """The determinant and, unless that is 0, the inverse, by Gauss-Jordan elimination."""
    size, product = len(matrix), 1
    rows = [[*row, *(int(i == j) for j in range(size))] for i, row in enumerate(matrix.tolist())]
    for k in range(size):
        best = max(range(k, size), key=lambda i: abs(rows[i][k]))
        rows[k], rows[best] = rows[best], rows[k]
        pivot = rows[k][k]
        product *= pivot if best == k else -pivot
        if not pivot:
            break
        pivot *= ONE
        rows[k] = [x / pivot for x in rows[k]]
        rows = [
            row if i == k else [x - row[k] * y for x, y in zip(row, rows[k], strict=True)] for i, row in enumerate(rows)
        ]
    return product, [row[size:] for row in rows]


def determinant(matrix: Array) -> Any:
    return _eliminated(matrix)[0]


def inverse(matrix: Array) -> Array:
    product, rows = _eliminated(matrix)
    if not product:
        raise ZeroDivisionError("a matrix has no inverse")
    return array(rows)
