"""Questions about an expression's form."""

from __future__ import annotations

from derive.expressions import nodes as n
from derive.expressions.build import value_of
from derive.expressions.distributions import NORMALS
from derive.expressions.node import Node, memoised

_KINDS: dict[type, frozenset[type | str]] = {
    kind: frozenset(base for base in kind.__mro__ if issubclass(base, Node)) for kind in n.ALL
}


def depends(node: Node, *variables: Node) -> bool:
    """Whether the node changes with any of the variables. A differential dX itself is constant."""
    if node.symbols.isdisjoint(map(root, variables)):
        return False
    if type(node) is n.Differential:
        return is_derivative(node) and depends(node.arg, *variables)
    return not has_differential(node) or any(depends(arg, *variables) for arg in node.args)


@memoised
def has_differential(node: Node) -> bool:
    return type(node) is n.Differential or any(map(has_differential, node.args))


def root(variable: Node) -> Node:
    """The symbol of a variable such as x_k or sigma^2."""
    return root(variable.args[0]) if variable.args else variable


def is_derivative(node: Node) -> bool:
    """Whether it is one still to be worked out, which the differential of a variable or its sibling is not."""
    if type(node) is not n.Differential:
        return type(node) is n.Derivative
    f, variable = node.args
    return f != variable and not (type(f) is type(variable) is n.Member and f.args[0] == variable.args[0])


def has(node: Node, *kinds: type[Node]) -> bool:
    """Whether the node has a part of one of these kinds."""
    return not operations(node).isdisjoint(kinds)


@memoised
def operations(node: Node) -> frozenset[type | str]:
    """The classes of its parts, with their traits, and the names of the functions that it calls."""
    return _KINDS[type(node)].union(node.data if type(node) is n.Call else (), *map(operations, node.args))


def is_statement(node: Node) -> bool:
    return isinstance(node, n.Statement)


def is_normal(statement: Node) -> bool:
    """Whether it gives a normal distribution whose parameters are constant."""
    is_plain = type(statement) is n.Distributed and statement.distribution.name in NORMALS and not statement.given
    return is_plain and not any("random" in symbol.properties for symbol in statement.args[1].symbols)


def conventions(*nodes: Node) -> list[str]:
    """Those that their distributions are read by, where books differ."""
    found = [node.family.convention for node in nodes if type(node) is n.Distribution]
    found += [each for node in nodes if has(node, n.Distribution) for each in conventions(*node.args)]
    return list(filter(None, dict.fromkeys(found)))


def has_inequality(claim: Node) -> bool:
    """Whether it is one, or is made of statements of which one is."""
    if isinstance(claim, n.System | n.Either | n.Implies):
        return any(map(has_inequality, claim.args))
    return isinstance(claim, n.Comparison | n.HasProperty)


def conjuncts(*statements: Node) -> list[Node]:
    """The statements, with each system taken apart."""
    return [part for s in statements for part in (conjuncts(*s.args) if type(s) is n.System else (s,))]


def alternatives(statement: Node) -> tuple[Node, ...]:
    return statement.args if type(statement) is n.Either else (statement,)


def differing_parts(before: Node, after: Node) -> tuple[Node, Node]:
    """The smallest part of each outside which the two are the same."""
    while type(before) is type(after) and before.data == after.data and len(before.args) == len(after.args):
        pairs = [(a, b) for a, b in zip(before.args, after.args, strict=True) if a != b]
        if len(pairs) != 1 or pairs[0][0].shape != pairs[0][1].shape or isinstance(pairs[0][0], n.Domain):
            break
        before, after = pairs[0]
    return before, after


def is_piecewise(node: Node) -> bool:
    """Whether the laws of its outermost operation depend on the sign or the size of its operand."""
    if type(node) is n.Pow:
        exponent = value_of(node.args[1])
        return node.scalar and (exponent is None or exponent.denominator != 1)
    if isinstance(node, n.Indicator | n.Cases | n.Extremum | n.Largest | n.Smallest | n.Density):
        return True
    return type(node) is n.Call and node.name in ("log", "sqrt", "abs", "sign", "relu", "arcsin", "arccos", "arctan")


def is_whole(node: Node) -> bool:
    """Whether its form shows that it is a whole number."""
    if isinstance(node, n.Add | n.Mul | n.Neg | n.Sum) or (type(node) is n.Call and node.name == "abs"):
        return all(map(is_whole, node.args[:1] if type(node) is n.Sum else node.args))
    if type(node) is n.Pow:
        return is_whole(node.arg) and type(node.args[1]) is n.Number and is_whole(node.args[1])
    named = node.args[0] if isinstance(node, n.Member | n.Entry) else node
    if type(named) is n.Symbol:
        return not named.properties.isdisjoint(("size", "index", "integer", "binary"))
    return type(node) is n.Number and node.value.denominator == 1


@memoised
def node_count(node: Node) -> int:
    return 1 + sum(map(node_count, node.args))


def owner(node: Node) -> n.Symbol | None:
    """The symbol that a member, an entry, a transpose or a function's value belongs to."""
    while type(node) in (n.Member, n.Entry, n.Apply, n.Transpose):
        node = node.args[0]
    return node if type(node) is n.Symbol else None
