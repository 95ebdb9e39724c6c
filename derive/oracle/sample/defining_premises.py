"""Premises that say what a symbol is: definitions, stated moments and structures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flint import arb

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.shapes import SCALAR
from derive.expressions.walk import substitute
from derive.oracle.evaluate.frames import Frame, Key


def symbol_of(node: Node) -> nodes.Symbol | None:
    """The symbol itself, or a member's family."""
    named = node.args[0] if type(node) is nodes.Member else node
    return named if type(named) is nodes.Symbol else None


def indices_of(node: Node) -> tuple[Node, ...]:
    return node.args[1:] if type(node) in (nodes.Member, nodes.Entry) else ()


def free_indices(node: Node) -> list[nodes.Symbol]:
    return sorted((s for s in node.symbols if s.is_index), key=lambda s: s.name)


def bind(frame: Frame, patterns: Sequence[Node], indices: Sequence[int], formals: frozenset[Node]) -> Frame | None:
    """The frame in which patterns such as i, t + 1 and 0 take these values, if there is one."""
    bound: dict[Node, int] = {}
    for pattern, k in zip(patterns, indices, strict=True):
        for formal in (pattern.symbols & formals) - bound.keys():
            bound[formal] = k if pattern == formal else k - frame.at_index(formal, 0).integer(pattern)
    for formal in sorted(bound, key=lambda s: s.name):
        frame = frame.at_index(formal, bound[formal])
    return frame if all(frame.integer(p) == k for p, k in zip(patterns, indices, strict=True)) else None


@dataclass(frozen=True)
class Definition:
    """`head = body`, where the head is a symbol, a member, the general entry of an array, or a function's value."""

    symbol: nodes.Symbol
    body: Node
    indices: tuple[Node, ...] = ()
    formals: frozenset[Node] = frozenset()  # the symbols in the head that stand for any value
    parameters: tuple[Node, ...] = ()  # of a function
    by_entry: bool = False

    @property
    def stray_indices(self) -> set[Node]:
        """Those of the body that the head lacks: i in z = w^T x_i. They may mean one value, or every one."""
        return set(free_indices(self.body)) - self.formals

    def match(self, frame: Frame, indices: Sequence[int]) -> Frame | None:
        return bind(frame, self.indices, indices, self.formals) if len(indices) == len(self.indices) else None

    def entries(self, frame: Frame) -> list[arb]:
        rows, columns = frame.point.extent(self.symbol.shape)
        places = [(i + 1, j + 1) for i in range(rows) for j in range(columns)]
        frames = [self.match(frame, place if len(self.indices) == 2 else (max(place),)) for place in places]
        return [inner.value(self.body) for inner in frames if inner is not None]


def as_definition(head: Node, body: Node) -> Definition | None:
    by_entry = type(head) is nodes.Entry
    parameters: tuple[Node, ...] = ()
    if type(head) is nodes.Apply and not head.primes:
        stand_ins = {a: nodes.Symbol(f"#{k}", a.shape) for k, a in enumerate(head.args[1:]) if type(a) is nodes.Member}
        parameters, body = tuple(stand_ins.get(a, a) for a in head.args[1:]), substitute(body, stand_ins)
        distinct = len({p for p in parameters if type(p) is nodes.Symbol}) == len(parameters)
        if not distinct or not body.symbols:
            return None
        head = head.args[0]
    symbol, indices = head.args[0] if by_entry else symbol_of(head), indices_of(head)
    if type(symbol) is not nodes.Symbol or symbol.is_index:
        return None
    formals = frozenset(s for i in indices for s in i.symbols if s.is_index or s in body.symbols)
    if any(len(index.symbols & formals) != sum(term in formals for term in build.terms(index)) for index in indices):
        return None  # as in a_{2k}: only a shift can be undone
    if any(len(index.symbols & formals) > 1 for index in indices):
        return None
    if by_entry and not (formals == set(indices) and len(formals) == len(indices)):
        return None
    if symbol.is_size and not all(s.is_size for s in body.symbols):
        return None
    return Definition(symbol, body, indices, formals | frozenset(parameters), parameters, by_entry)


@dataclass(frozen=True)
class StatedMoment:
    """The mean of one random symbol or member, or the second moment of two."""

    operands: tuple[Node, ...]
    value: Node
    central: bool = True  # a covariance, rather than the mean of a product
    given: tuple[Node, ...] = ()  # the variables at each value of which it holds

    def match(self, frame: Frame, keys: Sequence[Key]) -> Frame | None:
        if [key[0] for key in keys] != [symbol_of(operand) for operand in self.operands]:
            return None
        if len(set(keys)) != len(set(self.operands)):  # Cov(x_i, x_j) speaks of different members
            return None
        patterns = [index for operand in self.operands for index in indices_of(operand)]
        formals = frozenset(s for pattern in patterns for s in free_indices(pattern))
        return bind(frame, patterns, [k for key in keys for k in key[1]], formals)


def as_moment(head: Node, value: Node) -> StatedMoment | None:
    if type(head) is nodes.Conditional:
        found = as_moment(head.moment, value) if None not in map(symbol_of, head.given) else None
        return found and replace(found, given=head.given)
    operands, central = head.args, True
    match head:
        case nodes.Variance():
            operands *= 2
        case nodes.Expectation(arg=nodes.Pow(args=(base, build.TWO))) if base.shape == SCALAR:
            operands, central = (base, base), False
        case nodes.Expectation(arg=nodes.Mul(args=(left, nodes.Transpose(arg=right)))) if left.shape[1] == 1:
            operands, central = (left, right), False
        case nodes.Expectation(arg=nodes.Mul(args=(left, right))) if left.shape == right.shape == SCALAR:
            operands, central = (left, right), False
        case nodes.Expectation() | nodes.Covariance():
            pass
        case _:
            return None
    return (
        StatedMoment(operands, value, central) if all(symbol_of(operand) is not None for operand in operands) else None
    )


def as_structure(left: Node, right: Node) -> tuple[nodes.Symbol, str] | None:
    """The property that an equation such as U^T U = I gives its only symbol, or every member of a family."""
    x = left
    while x.args and symbol_of(x) is None:
        x = x.args[0]
    symbol, indices = symbol_of(x), indices_of(x)
    if symbol is None or x is left or len(indices) != len(set(indices) & set(free_indices(x))):
        return None
    found = _structures(x).get((left, "I" if type(right) is nodes.Identity or right == build.ONE else right))
    return (symbol, found) if found else None


def _structures(x: Node) -> dict[tuple[Node, Node | str], str]:
    """By the two sides of an equation, where "I" is an identity of any size."""
    rows, columns = x.shape
    flipped = nodes.Transpose(x)
    found: dict[tuple[Node, Node | str], str] = {
        (nodes.Mul(flipped, x), "I"): "orthonormal columns",
        (nodes.Mul(x, flipped), "I"): "orthonormal rows",
        (nodes.Mul(x, flipped), build.zero((rows, rows))): "zero",
    }
    if columns == 1:
        found[nodes.Norm(x), "I"] = found[nodes.Pow(nodes.Norm(x), build.TWO), "I"] = "orthonormal columns"
    if rows == columns:
        inverse = nodes.Inverse(x)
        found |= {(flipped, x): "symmetric", (flipped, inverse): "orthogonal", (inverse, x): "involution"}
        for square in (nodes.Mul(x, x), nodes.Pow(x, build.TWO)):
            found |= {
                (square, "I"): "involution",
                (square, x): "idempotent",
                (square, build.zero(x.shape)): "nilpotent",
            }
    return found
