"""How an expression depends on what is random in it."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra.rational import shortest_fraction
from derive.algebra.terms import join, split
from derive.engine.sheet import Sheet
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import subterms
from derive.latex.distributions import properties_in
from derive.premises.model import variables_in
from derive.rules.rule_sets import TIDY


def is_open(line: Node) -> bool:
    """Whether it has something left to work out."""
    return has(line, n.Moment, n.Conditional, n.Averaging, n.Law)


def tidied(node: Node) -> Node:
    sheet = Sheet(node)
    sheet.rewrite(*TIDY, "minus-bracket", "plain-values")
    return sheet.line


def reduced(scalar: Node) -> Node:
    return shortest_fraction(tidied(scalar))


def is_linear(node: Node) -> bool:
    """Whether it is a constant plus constant multiples of variables."""
    varying = [arg for arg in node.args if variables_in(arg)]
    if not varying or type(node) is n.Member:
        return True
    if isinstance(node, n.Additive):
        return all(map(is_linear, varying))
    is_scaled = isinstance(node, n.Multilinear) or (isinstance(node, n.Linear | n.Div) and varying[0] is node.args[0])
    return is_scaled and len(varying) == 1 and is_linear(varying[0])


def slope_and_rest(node: Node, x: Node) -> tuple[Node, Node] | None:
    """The constants a and b, where the scalar is a x + b."""
    if node == x or not variables_in(node):
        return (ONE, ZERO) if node == x else (ZERO, node)
    if type(node) is n.Add:
        parts = [part for term in node.args if (part := slope_and_rest(term, x))]
        return (add(*(a for a, _ in parts)), add(*(b for _, b in parts))) if len(parts) == len(node.args) else None
    inside, outside = split(node).part(variables_in)
    if inside.chain or len(inside.scalars) != 1 or inside.scalars[0][1] != 1 or inside.scalars[0][0] == node:
        return None
    if not (found := slope_and_rest(inside.scalars[0][0], x)):
        return None
    return join(outside.times(split(found[0]))), join(outside.times(split(found[1])))


def is_only_through(node: Node, part: Node) -> bool:
    """Whether all that is random in the node is in copies of the part."""
    return node == part or (
        all(is_only_through(arg, part) for arg in node.args) if variables_in(node) != [node] else False
    )


def in_order(node: Node) -> Node:
    """With factors before the functions that they multiply, and no minus sign at the start of a long sum."""
    if not node.args or isinstance(node, n.Functional | n.Binder):
        return node
    args = [in_order(arg) for arg in node.args]
    if type(node) is n.Mul and all(arg.scalar for arg in args):
        args.sort(key=lambda factor: type(factor) is n.Call and factor.name not in ("sqrt", "exp"))
    elif type(node) is n.Add and type(args[0]) is n.Neg:
        args.sort(key=lambda term: type(term) is n.Neg)
    return node.rebuild(args)


def stand_in(like: Node, distribution: n.Distribution) -> n.Symbol:
    """A random symbol with that law's support."""
    name = like.name if type(like) is n.Symbol else "Z"
    return n.Symbol(name, like.shape, ["random", *properties_in(distribution.family.variable)])


def unused(wishes: Sequence[str], *beside: Node) -> str:
    taken = {part.name for node in beside for part in subterms(node) if type(part) is n.Symbol}
    return next(name for name in (*wishes, *(f"u_{{{k}}}" for k in range(len(taken) + 1))) if name not in taken)
