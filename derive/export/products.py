"""The parts of a product, as NumPy multiplies them."""

from __future__ import annotations

from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node


def inverted(node: Node) -> Node | None:
    """The matrix that this is the inverse of."""
    if type(node) is n.Transpose and type(node.arg) is n.Inverse:
        return build.transpose(node.arg.arg)
    return node.arg if type(node) is n.Inverse else None


def grouped(product: Node) -> tuple[list[tuple[Node | None, list[Node]]], list[list[Node]]]:
    """A product's scalars, each a factor or a chain, and its one array or the two of an outer product."""
    scalars: list[tuple[Node | None, list[Node]]] = []
    arrays: list[list[Node]] = []
    chain: list[Node] = []
    for factor in _flat_factors(product):
        if factor.scalar:
            scalars.append((factor, []))
            continue
        chain.append(factor)
        if factor.shape[1] == 1:
            if chain[0].shape[0] == 1:
                scalars.append((None, chain))
            else:
                arrays.append(chain)
            chain = []
    return scalars, [*arrays, chain] if chain else arrays


def _flat_factors(node: Node) -> list[Node]:
    if type(node) is n.Mul:
        return [g for f in node.args for g in ([f] if f.scalar else _flat_factors(f))]
    if type(node) is n.Pow and not node.scalar and build.value_of(node.args[1]) == -2:
        return [n.Inverse(node.arg)] * 2
    return [node]
