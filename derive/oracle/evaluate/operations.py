"""The value of each kind of node."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from math import log2

from flint import arb

from derive import limits
from derive.expressions import nodes
from derive.expressions.build import value_of
from derive.expressions.node import Node
from derive.expressions.shapes import SCALAR, Shape
from derive.oracle.evaluate import analysis, derivatives, pieces, values
from derive.oracle.evaluate.frames import Evaluators, Frame
from derive.oracle.evaluate.values import ONE, ZERO, Value, entries, inverse, plain, whole
from derive.oracle.failures import TooWide, Undecidable, Unmet

_ORDERS = 4  # a constant as small as 10^-60 may hide in its higher powers, as it does in cos(10^-60) - 1


def _number(frame: Frame, node: nodes.Number) -> Value:
    frame.point.stretch(_ORDERS * max(node.data).bit_length())
    return values.rational(node.value)


def _constant(frame: Frame, node: nodes.Constant) -> Value:
    if node.name == "infinity":
        raise Undecidable("infinity is no value, but only a limit")
    return arb.pi() if node.name == "pi" else arb.const_e()


def _identity(frame: Frame, node: Node) -> Value:
    return ONE if node.shape == SCALAR else values.identity(frame.point.extent(node.shape)[0])


def _filled(frame: Frame, node: Node) -> Value:
    rows, columns = frame.point.extent(node.shape)
    return frame.shaped(node, [ONE if type(node) is nodes.Ones else ZERO] * (rows * columns))


def _add(frame: Frame, node: Node) -> Value:
    return reduce(operator.add, map(frame.value, node.args))


def _multiply(frame: Frame, node: Node) -> Value:
    scalar = product = None
    for factor in node.args:
        value = frame.value(factor)
        if factor.shape == SCALAR:
            scalar = value if scalar is None else scalar * value
        else:
            product = value if product is None else product * value
    if product is None:
        if len(node.args) > 3 and (magnitude := abs(float(plain(scalar)))) and plain(scalar) != 0:
            frame.point.stretch(abs(log2(magnitude)))
        return scalar
    if node.shape == SCALAR:
        product = values.entry(product)
    return product if scalar is None else product * scalar


def _divide(frame: Frame, node: Node) -> Value:
    top, bottom = map(frame.value, node.args)
    if node.args[1].shape != SCALAR:
        return values.like(top, [a * inverse(b) for a, b in zip(entries(top), entries(bottom), strict=True)])
    return top * inverse(bottom)


def _power(frame: Frame, node: Node) -> Value:
    base, exponent = node.args[0], frame.value(node.args[1])
    count = whole(exponent)
    if type(base) is nodes.Norm and count is not None and count % 2 == 0:  # smooth at zero, where the root is not
        x, count = values.squared_norm(frame.value(base.arg)), count // 2
    else:
        x = frame.value(base)
    if base.shape != SCALAR:
        return _matrix_power(frame, base.shape, x, exponent)
    if count != 2 and plain(x) != 0:
        magnitude = abs(float(plain(x)))
        bits = abs(float(plain(exponent)) * log2(magnitude)) if magnitude else float("inf")
        frame.point.stretch(bits if node.symbols else _ORDERS * bits)
    if count is not None:
        return values.whole_power(x, count)
    written = value_of(node.args[1])
    if written is not None and written.denominator % 2 and plain(x) < 0:  # an odd root is real
        return values.real_power(-x, exponent) * (-1) ** (written.numerator % 2)
    return values.real_power(x, exponent)


def _matrix_power(frame: Frame, shape: Shape, x: Value, exponent: Value) -> Value:
    count = whole(exponent)
    if count is None:
        count = whole(exponent * 2)
        if count is None:
            raise Undecidable("a matrix to a power that is not a multiple of one half cannot be evaluated")
        frame.point.spend(60 * frame.point.cost(shape))
        x = values.matrix_root(x)
    frame.point.stretch(abs(count))
    frame.point.spend(abs(count).bit_length() * frame.point.cost(shape) << frame.level + 1)
    return values.whole_power(x, count)


def _call(frame: Frame, node: nodes.Call) -> Value:
    x = frame.value(node.arg)
    if bits := _BITS_PER_UNIT.get(node.name):
        frame.point.stretch(bits * max(abs(float(scalar)) for scalar in entries(plain(x))))
    return values.call(node.name, x)


_BITS_PER_UNIT = {
    "exp": 1.5,
    "sigmoid": 1.5,
    "tanh": 3,
    "sinh": 3,
    "cosh": 3,
    "factorial": 8,
    "gamma": 8,
    "Phi": 12,
    "erf": 12,
}


def _binomial(frame: Frame, node: Node) -> Value:
    n, k = map(frame.value, node.args)
    count = whole(k)
    if count is None or (count > 12 and plain(n - k) > -1):
        below = values.call("factorial", k) * values.call("factorial", n - k)
        return values.call("factorial", n) * inverse(below)
    frame.point.spend(abs(count))
    return reduce(operator.mul, [(n - j) * inverse(arb(j + 1)) for j in range(count)], ONE if count >= 0 else ZERO)


def _rows(x: Value) -> list[list[Value]]:
    scalars, width = entries(x), values.extent(x)[1]
    return [scalars[k : k + width] for k in range(0, len(scalars), width)]


def _kronecker(frame: Frame, node: Node) -> Value:
    left, right = (_rows(frame.value(arg)) for arg in node.args)
    return frame.shaped(node, [a * b for outer in left for inner in right for a in outer for b in inner])


def _diag(frame: Frame, node: nodes.Diag) -> Value:
    x = frame.value(node.arg)
    if node.shape[1] != 1:
        return values.diagonal(entries(x))
    return frame.shaped(node, entries(x)[:: values.extent(x)[0] + 1])


def _softmax(frame: Frame, node: nodes.Softmax) -> Value:
    weights = frame.value(nodes.Call("exp", node.arg))
    return weights * inverse(reduce(operator.add, entries(weights)))


def _entry(frame: Frame, node: nodes.Entry) -> Value:
    if type(node.arg) is nodes.Identity:  # Kronecker's delta has a value at any indices
        return arb(frame.integer(node.args[1]) == frame.integer(node.args[2]))
    return values.entry(frame.value(node.arg), *derivatives.position(frame, node))


def _block(frame: Frame, node: nodes.Block) -> Value:
    bands = [zip(*(_rows(frame.value(cell)) for cell in row), strict=True) for row in node.rows]
    return frame.shaped(node, [scalar for band in bands for line in band for part in line for scalar in part])


def _sum(frame: Frame, node: nodes.Sum) -> Value:
    body = node.arg
    terms = [inner.value(body) for inner in frame.terms(node)]
    return reduce(operator.add, terms) if terms else _filled(frame, node)


def _product(frame: Frame, node: nodes.Product) -> Value:
    factors = [inner.value(node.arg) for inner in frame.terms(node)]
    frame.point.stretch(8 * len(factors))
    return reduce(operator.mul, factors) if factors else _identity(frame, node)


def _stack(frame: Frame, node: nodes.Stack) -> Value:
    return frame.shaped(node, [scalar for inner in frame.terms(node) for scalar in entries(inner.value(node.arg))])


def _apply(frame: Frame, node: nodes.Apply) -> Value:
    function, arguments = frame.key(node.args[0]), [frame.value(arg) for arg in node.args[1:]]
    if node.primes and (len(arguments) != 1 or values.is_matrix(arguments[0])):
        raise Undecidable(f"the prime in ${node}$ needs a function of one scalar")
    if frame.level + node.primes > limits.DERIVATIVE_ORDER:
        raise TooWide
    inner = frame.child(()) if node.primes else frame
    for _ in range(node.primes):
        inner.level += 1
        arguments = [values.Dual(inner.level, arguments[0], ONE)]
    result = frame.point.applied(function, arguments, inner)
    for level in range(inner.level, frame.level, -1):
        result = values.tangent(result, level)
    if values.extent(result) != frame.point.extent(node.shape):
        raise Unmet
    return result


def _mean(frame: Frame, cases: list[Value]) -> Value:
    frame.point.spend(3 * len(cases))
    return reduce(operator.add, map(operator.mul, cases, frame.point.weights))


def _by_laws(frame: Frame, node: Node) -> Value:
    return frame.point.by_laws(frame, node)


def _written_out(frame: Frame, node: nodes.Composite) -> Value:
    return frame.value(node.written_out())


def _expectation(frame: Frame, node: Node) -> Value:
    if frame.point.knows_laws:
        return _by_laws(frame, node)
    return _mean(frame, [inner.value(node.args[0]) for inner in frame.outcomes()])


def _covariance(frame: Frame, node: Node) -> Value:
    if frame.point.knows_laws:
        return _by_laws(frame, node)
    left, right = ([inner.value(arg) for inner in frame.outcomes()] for arg in (node.args[0], node.args[-1]))
    second = _mean(frame, [a * values.transpose(b) for a, b in zip(left, right, strict=True)])
    return second - _mean(frame, left) * values.transpose(_mean(frame, right))


def _of_operand(function: Callable[[Value], Value]) -> Callable[[Frame, Node], Value]:
    return lambda frame, node: function(frame.value(node.args[0]))


EVALUATORS: Evaluators = {
    nodes.Symbol: Frame.named,
    nodes.Member: Frame.named,
    nodes.Apply: _apply,
    nodes.Number: _number,
    nodes.Constant: _constant,
    nodes.Identity: _identity,
    nodes.Zero: _filled,
    nodes.Ones: _filled,
    nodes.Add: _add,
    nodes.Neg: _of_operand(operator.neg),
    nodes.Mul: _multiply,
    nodes.Div: _divide,
    nodes.Pow: _power,
    nodes.Call: _call,
    nodes.Binomial: _binomial,
    nodes.Transpose: _of_operand(values.transpose),
    nodes.Inverse: _of_operand(inverse),
    nodes.Trace: _of_operand(values.trace),
    nodes.Det: _of_operand(values.determinant),
    nodes.Norm: _of_operand(lambda x: values.call("sqrt", values.squared_norm(x))),
    nodes.Hadamard: lambda frame, node: reduce(values.hadamard, map(frame.value, node.args)),
    nodes.Kronecker: _kronecker,
    nodes.Diag: _diag,
    nodes.Vec: lambda frame, node: frame.shaped(node, entries(values.transpose(frame.value(node.arg)))),
    nodes.Softmax: _softmax,
    nodes.Entry: _entry,
    nodes.Block: _block,
    nodes.Sum: _sum,
    nodes.Product: _product,
    nodes.Stack: _stack,
    nodes.Derivative: derivatives.derivative,
    nodes.Differential: derivatives.differential,
    nodes.Expectation: _expectation,
    nodes.Variance: _covariance,
    nodes.Covariance: _covariance,
    **dict.fromkeys((nodes.Probability, nodes.Entropy, nodes.Information, nodes.Conditional), _by_laws),
    **dict.fromkeys((nodes.Law, nodes.Average, nodes.Total), _by_laws),
    **dict.fromkeys((nodes.Divergence, nodes.BetaFunction), _written_out),
    nodes.Density: pieces.density_at,
    nodes.Indicator: pieces.indicator,
    nodes.Cases: pieces.cases,
    nodes.Extremum: pieces.extremum,
    **dict.fromkeys((nodes.Largest, nodes.Smallest), pieces.largest_or_smallest),
    nodes.Integral: analysis.integral,
    nodes.Antiderivative: analysis.antiderivative,
    nodes.Series: analysis.series,
    nodes.Limit: analysis.limit,
    nodes.Evaluated: analysis.evaluated,
}
