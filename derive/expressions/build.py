"""Builders that write an expression as a person would: no factor 1, no term 0, the sign in front."""

from __future__ import annotations

from fractions import Fraction
from math import prod

from derive.expressions.node import Node
from derive.expressions.nodes import (
    Add,
    Comparison,
    Constant,
    Either,
    Equation,
    HasProperty,
    Identity,
    Inverse,
    Mul,
    Neg,
    Number,
    Ones,
    Pow,
    Symbol,
    Transpose,
    Zero,
)
from derive.expressions.shapes import SCALAR, Dim, Shape, monomials

ZERO, ONE, TWO = Number(0), Number(1), Number(2)
INFINITY = Constant("infinity")
_REARRANGED = frozenset({Neg, Number, Identity, Zero, Mul})  # the factors that `mul` does not leave as they are


def number(value: int | Fraction) -> Node:
    if value == 1:
        return ONE
    return Number(value) if value >= 0 else Neg(Number(-value))


def value_of(node: Node) -> Fraction | None:
    """The rational that `number` built this node from, if it did."""
    if type(node) is Neg and type(node.args[0]) is Number:
        return -node.args[0].value
    return node.value if type(node) is Number else None


def zero(shape: Shape) -> Node:
    return ZERO if shape == SCALAR else Zero(shape)


def ones(shape: Shape) -> Node:
    return ONE if shape == SCALAR else Ones(shape)


def identity(dim: Dim) -> Node:
    return ONE if dim == 1 else Identity((dim, dim))


def is_zero(node: Node) -> bool:
    return type(node) is Zero or (type(node) is Number and not node.value)


def size(dim: Dim) -> Node:
    """A size as a scalar of an expression."""
    return add(*(mul(number(k), *(Symbol(n, SCALAR, ["size"]) for n in names)) for names, k in monomials(dim)))


def index(name: str) -> Symbol:
    return Symbol(name, SCALAR, ["index"])


def is_infinite(limit: Node) -> bool:
    return (limit.args[0] if type(limit) is Neg else limit) == INFINITY


def terms(node: Node) -> tuple[Node, ...]:
    return node.args if type(node) is Add else (node,)


def factors(node: Node) -> tuple[Node, ...]:
    return node.args if type(node) is Mul else (node,)


def neg(node: Node) -> Node:
    if type(node) is Neg:
        return node.args[0]
    return node if is_zero(node) else Neg(node)


def add(*operands: Node) -> Node:
    kept = [term for operand in operands for term in terms(operand) if not is_zero(term)]
    if len(kept) > 1:
        return Add(*kept)
    return kept[0] if kept else operands[0] if operands else ZERO


def subtract(left: Node, right: Node) -> Node:
    return add(left, neg(right))


def mul(*operands: Node) -> Node:
    """The product, without brackets except round a scalar such as x^T y beside other matrices."""
    if operands and _REARRANGED.isdisjoint(map(type, operands)):
        return Mul(*operands) if len(operands) > 1 else operands[0]
    negative, unsigned = False, []
    for operand in operands:
        while type(operand) is Neg:
            negative, operand = not negative, operand.args[0]
        unsigned.append(operand)
    numbers: list[Number] = []
    kept: list[Node] = []
    unit = None
    for factor in _flattened(unsigned):
        if type(factor) is Number:
            numbers.append(factor)
        elif type(factor) is Identity:
            unit = factor
        else:
            kept.append(factor)
    if unit and all(factor.shape == SCALAR for factor in kept):
        kept.append(unit)
    coefficient = numbers[0] if len(numbers) == 1 else Number(prod(k.value for k in numbers)) if numbers else ONE
    if coefficient.data != ONE.data or not kept:
        kept.insert(0, coefficient)
    product = Mul(*kept) if len(kept) > 1 else kept[0]
    if not coefficient.data[0] or Zero in map(type, kept):
        return zero(product.shape)
    return Neg(product) if negative else product


def _flattened(operands: list[Node]) -> list[Node]:
    if Mul not in map(type, operands):
        return operands
    alone = sum(any(f.shape != SCALAR for f in factors(operand)) for operand in operands) == 1
    flat: list[Node] = []
    for operand in operands:
        if type(operand) is Mul and operand.shape == SCALAR and not alone:
            inner = [f for f in operand.args if f.shape != SCALAR]
            flat += [f for f in operand.args if f.shape == SCALAR] + ([Mul(*inner)] if inner else [])
        else:
            flat += factors(operand)
    return flat


def transpose(node: Node) -> Node:
    if type(node) is Transpose:
        return node.args[0]
    if type(node) is Neg:
        return neg(transpose(node.args[0]))
    if type(node) is Zero:
        return Zero((node.shape[1], node.shape[0]))
    return node if node.scalar or type(node) is Identity else Transpose(node)


def inverse(node: Node) -> Node:
    if type(node) is Inverse:
        return node.args[0]
    return node if type(node) is Identity else Inverse(node)


def power(base: Node, exponent: Node | int | Fraction) -> Node:
    exponent = exponent if isinstance(exponent, Node) else number(exponent)
    match value_of(exponent):
        case 0:
            return identity(base.shape[0])
        case 1:
            return base
        case -1:
            return inverse(base)
    return Pow(base, exponent)


_SIGN_OF = {"positive": ">", "nonnegative": r"\ge", "negative": "<", "nonpositive": r"\le", "nonzero": r"\ne"}


def having(node: Node, name: str) -> Node:
    """The statement that the node has a property of `let`."""
    if node.scalar:
        name = {"invertible": "nonzero", "positive definite": "positive"}.get(name, name)
    if name in _SIGN_OF and (node.scalar or node.shape[0] != node.shape[1]):
        return Comparison(_SIGN_OF[name], node, zero(node.shape))
    return HasProperty(name, node)


def related(sign: str, left: Node, right: Node) -> Node:
    return Equation(left, right) if sign == "=" else Comparison(sign, left, right)


def either(equations: list[Node]) -> Node:
    equations = list(dict.fromkeys(equations))
    return Either(*equations) if len(equations) > 1 else equations[0]
