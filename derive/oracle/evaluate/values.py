"""Arithmetic on balls, matrices of balls, and dual numbers over either."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import acb, arb, arb_mat, ctx

from derive.oracle.failures import Singular, Undecidable, Undefined, Unmet, UnsuitableSizes

Value = Any  # an `arb` where the node's shape is scalar, else an `arb_mat`; or a `Dual` of those
ZERO, ONE = arb(0), arb(1)


class Dual:
    """a + b ε with ε² = 0. Each nested derivative has its own ε, and `a` and `b` hold only lower levels."""

    __slots__ = ("a", "b", "level")

    def __init__(self, level: int, a: Value, b: Value) -> None:
        self.level, self.a, self.b = level, a, b

    def __add__(self, other: Value) -> Dual:
        if type(other) is not Dual or other.level < self.level:
            return Dual(self.level, self.a + other, self.b)
        if other.level == self.level:
            return Dual(self.level, self.a + other.a, self.b + other.b)
        return Dual(other.level, self + other.a, other.b)

    __radd__ = __add__

    def __neg__(self) -> Dual:
        return Dual(self.level, -self.a, -self.b)

    def __sub__(self, other: Value) -> Dual:
        return self.__add__(-other)

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __mul__(self, other: Value) -> Dual:
        if type(other) is not Dual or other.level < self.level:
            return Dual(self.level, self.a * other, self.b * other)
        if other.level == self.level:
            return Dual(self.level, self.a * other.a, self.a * other.b + self.b * other.a)
        return Dual(other.level, self * other.a, self * other.b)

    def __rmul__(self, other: Value) -> Dual:
        return Dual(self.level, other * self.a, other * self.b)


def plain(x: Value) -> Value:
    """The value without its tangents."""
    while type(x) is Dual:
        x = x.a
    return x


def tangent(x: Value, level: int) -> Value:
    return x.b if type(x) is Dual and x.level == level else plain(x) * 0


def rational(value: Fraction) -> Value:
    return arb(value.numerator) if value.denominator == 1 else arb(value.numerator) / value.denominator


def whole(x: Value) -> int | None:
    """The integer that a scalar is, if it is one of at most 52 bits."""
    if type(x) is arb and abs(near := float(x)) < 2**52 and x.rad() < 2.0**-64 and x.contains(round(near)):
        return round(near)
    return None


def vanishes(x: Value) -> bool:
    """Whether every entry's ball holds zero."""
    return not any(entry != 0 for entry in entries(plain(x)))


def mapped(change: Callable[[Value], Value], x: Value) -> Value:
    """With each ball in it changed, those of its tangents too."""
    if type(x) is Dual:
        return Dual(x.level, mapped(change, x.a), mapped(change, x.b))
    return change(x) if type(x) is arb else arb_mat(x.nrows(), x.ncols(), [change(scalar) for scalar in x.entries()])


def balls(x: Value) -> list[Value]:
    return [x] if type(x) is arb else [*balls(x.a), *balls(x.b)] if type(x) is Dual else x.entries()


def magnitude(x: Value) -> Value:
    """The size of the largest ball in it, as an exact number."""
    return x.abs_upper() if type(x) is arb else max(scalar.abs_upper() for scalar in balls(x))


def widened(x: Value, error: Value) -> Value:
    """With each ball wider by the matching one of `error`."""
    return x + mapped(lambda radius: arb(0, radius.abs_upper()), error)


# Matrices


def is_matrix(x: Value) -> bool:
    return type(plain(x)) is arb_mat


def extent(x: Value) -> tuple[int, int]:
    x = plain(x)
    return (x.nrows(), x.ncols()) if type(x) is arb_mat else (1, 1)


def entries(x: Value) -> list[Value]:
    """The scalars of a value, row by row."""
    if type(x) is Dual:
        return [Dual(x.level, a, b) for a, b in zip(entries(x.a), entries(x.b), strict=True)]
    return x.entries() if type(x) is arb_mat else [x]


def matrix(rows: int, columns: int, scalars: Sequence[Value]) -> Value:
    if Dual not in map(type, scalars):
        return arb_mat(rows, columns, scalars)
    level = max(s.level for s in scalars if type(s) is Dual)
    parts = [(s.a, s.b) if type(s) is Dual and s.level == level else (s, ZERO) for s in scalars]
    return Dual(level, matrix(rows, columns, [a for a, _ in parts]), matrix(rows, columns, [b for _, b in parts]))


def like(x: Value, scalars: Sequence[Value]) -> Value:
    """The scalars, in the shape of `x`."""
    return matrix(*extent(x), scalars) if is_matrix(x) else scalars[0]


def entry(x: Value, row: int = 0, column: int = 0) -> Value:
    if type(x) is Dual:
        return Dual(x.level, entry(x.a, row, column), entry(x.b, row, column))
    return x[row, column] if type(x) is arb_mat else x


def diagonal(scalars: Sequence[Value], columns: int | None = None, rows: int | None = None) -> Value:
    rows, columns = rows or len(scalars), columns or len(scalars)
    return matrix(rows, columns, [scalars[i] if i == j else ZERO for i in range(rows) for j in range(columns)])


def identity(size: int) -> Value:
    return arb_mat(size, size) + 1


def transpose(x: Value) -> Value:
    if type(x) is Dual:
        return Dual(x.level, transpose(x.a), transpose(x.b))
    return x.transpose() if type(x) is arb_mat else x


def trace(x: Value) -> Value:
    if type(x) is Dual:
        return Dual(x.level, trace(x.a), trace(x.b))
    return x.trace() if type(x) is arb_mat else x


def hadamard(x: Value, y: Value) -> Value:
    return like(x, [a * b for a, b in zip(entries(x), entries(y), strict=True)])


def squared_norm(x: Value) -> Value:
    return trace(transpose(x) * x)


def inverse(x: Value) -> Value:
    if type(x) is Dual:
        a = inverse(x.a)
        return Dual(x.level, a, -(a * x.b * a))
    if type(x) is arb_mat:
        try:
            return x.inv()
        except ZeroDivisionError:
            raise Singular from None
    if x.contains(ZERO):
        raise Singular
    return 1 / x


def determinant(x: Value) -> Value:
    if not is_matrix(x):
        return x
    if type(x) is not Dual:
        return x.det()
    # The determinant is linear in each row. Unlike Jacobi's formula, that holds for a singular matrix too.
    size, a, b = extent(x)[0], entries(x.a), entries(x.b)
    value = determinant(x.a)
    if plain(value) != 0:
        return Dual(x.level, value, value * trace(inverse(x.a) * x.b))
    swapped = (a[:k] + b[k : k + size] + a[k + size :] for k in range(0, size * size, size))
    return Dual(x.level, value, sum((determinant(matrix(size, size, rows)) for rows in swapped), ZERO))


def cholesky(x: Value) -> Value:
    """The lower factor of a symmetric matrix. Raises `Unmet` unless it is positive definite."""
    size = extent(x)[0]
    factor = [[ZERO] * size for _ in range(size)]
    for i in range(size):
        for j in range(i + 1):
            rest = entry(x, i, j) - sum((factor[i][k] * factor[j][k] for k in range(j)), ZERO)
            if i == j and not plain(rest) > 0:
                raise Unmet
            factor[i][j] = call("sqrt", rest) if i == j else rest * inverse(factor[j][j])
    return like(x, [scalar for row in factor for scalar in row])


def orthonormal(x: Value) -> Value:
    """Orthonormal columns with the span of those of `x`."""
    if x.nrows() < x.ncols():
        raise UnsuitableSizes
    return x * inverse(cholesky(x.transpose() * x)).transpose()


def whole_power(x: Value, exponent: int) -> Value:
    if exponent < 0:
        return whole_power(inverse(x), -exponent)
    if exponent < 2:
        return x if exponent else identity(extent(x)[0]) if is_matrix(x) else ONE
    half = whole_power(x * x, exponent // 2)
    return half * x if exponent % 2 else half


def matrix_root(x: Value) -> Value:
    """The positive definite root, by the Denman-Beavers iteration on midpoints."""
    if type(x) is Dual:
        raise Undecidable("the derivative of a matrix root cannot be evaluated")
    if not vanishes(x - x.transpose()):
        raise Unmet
    cholesky(x)
    size = x.nrows()
    root, other = x.mid(), identity(size)
    for _ in range(ctx.prec.bit_length() + 24):
        last = root
        root, other = ((root + inverse(other)) / 2).mid(), ((other + inverse(root)) / 2).mid()
        if squared_norm(root - last) < squared_norm(root) * arb(2) ** -ctx.prec:
            break
    root = ((root + root.transpose()) / 2).mid()
    # For positive definite S, the distance to the root of X is at most |S^2 - X| |S^-1|.
    error = call("sqrt", squared_norm(root * root - x) * squared_norm(inverse(root))).abs_upper()
    return root + arb_mat(size, size, [arb(0, error)] * size**2)


# Functions of a scalar


def _bounded(method: Callable[[Value], Value], margin: Callable[[Value], Value]) -> Callable[[Value], Value]:
    """A function that is defined where `margin` is positive."""

    def evaluate(x: Value) -> Value:
        if margin(x) < 0:
            raise Undefined
        if not (y := method(x)).is_finite():
            raise Singular  # on the domain's edge
        return y

    return evaluate


def _sign(x: Value) -> Value:
    return ONE if x > 0 else -ONE if x < 0 else ZERO


def _off_the_kink(x: Value, slope: Value) -> Value:
    if plain(x).contains(ZERO):
        raise UnsuitableSizes
    return slope


def _polygamma(order: int, x: Value) -> Value:
    if type(x) is Dual:
        return Dual(x.level, _polygamma(order, x.a), _polygamma(order + 1, x.a) * x.b)
    y = acb(x).polygamma(order).real if order else x.digamma()
    if not y.is_finite():
        raise Singular
    return y


# Each function of a ball, and its slope from the argument x and the value y.
_FUNCTIONS: dict[str, tuple[Callable[[Value], Value], Callable[[Value, Value], Value]]] = {
    "exp": (arb.exp, lambda x, y: y),
    "log": (_bounded(arb.log, lambda x: x), lambda x, y: inverse(x)),
    "sqrt": (_bounded(lambda x: x.nonnegative_part().sqrt(), lambda x: x), lambda x, y: inverse(y * 2)),
    "abs": (abs, lambda x, y: _off_the_kink(x, _sign(plain(x)))),
    "sign": (_sign, lambda x, y: _off_the_kink(x, ZERO)),
    "sin": (arb.sin, lambda x, y: call("cos", x)),
    "cos": (arb.cos, lambda x, y: -call("sin", x)),
    "tan": (lambda x: x.sin() * inverse(x.cos()), lambda x, y: y * y + 1),
    "arcsin": (_bounded(arb.asin, lambda x: 1 - abs(x)), lambda x, y: inverse(call("cos", y))),
    "arccos": (_bounded(arb.acos, lambda x: 1 - abs(x)), lambda x, y: -inverse(call("sin", y))),
    "arctan": (arb.atan, lambda x, y: inverse(x * x + 1)),
    "sinh": (arb.sinh, lambda x, y: call("cosh", x)),
    "cosh": (arb.cosh, lambda x, y: call("sinh", x)),
    "tanh": (arb.tanh, lambda x, y: 1 - y * y),
    "sigmoid": (lambda x: 1 / (1 + (-x).exp()), lambda x, y: y * (1 - y)),
    "factorial": (_bounded(lambda x: (x + 1).gamma(), lambda x: ONE), lambda x, y: y * _polygamma(0, x + 1)),
    "gamma": (_bounded(arb.gamma, lambda x: ONE), lambda x, y: y * _polygamma(0, x)),
    "digamma": (lambda x: _polygamma(0, x), lambda x, y: _polygamma(1, x)),
    "trigamma": (lambda x: _polygamma(1, x), lambda x, y: _polygamma(2, x)),
    "erf": (arb.erf, lambda x, y: call("exp", -(x * x)) * (2 / arb.pi().sqrt())),
    "Phi": (lambda x: (-x / arb(2).sqrt()).erfc() / 2, lambda x, y: call("exp", x * x * -0.5) * (2 * arb.pi()).rsqrt()),
    "relu": (lambda x: x.max(ZERO), lambda x, y: _off_the_kink(x, ONE if plain(x) > 0 else ZERO)),
}


def call(name: str, x: Value) -> Value:
    """The named function, entry by entry."""
    if type(x) is arb:
        return _FUNCTIONS[name][0](x)
    if is_matrix(x):
        return like(x, [call(name, scalar) for scalar in entries(x)])
    y = call(name, x.a)
    return Dual(x.level, y, _FUNCTIONS[name][1](x.a, y) * x.b)


def real_power(x: Value, exponent: Value) -> Value:
    """A scalar to a power that need not be whole."""
    if type(x) is arb and type(exponent) is arb and x.contains(ZERO) and exponent > 0:
        return arb(0, x.abs_upper() ** exponent)
    return call("exp", exponent * call("log", x))
