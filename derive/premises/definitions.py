"""Premises that name something: a symbol, the members of a family, or a function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, has, root
from derive.expressions.walk import substitute, transform
from derive.premises.substitution import Substitution

Definitions = dict[Node, n.Equation]  # by the symbol that each defines


def equations(premises: Sequence[Node]) -> list[n.Equation]:
    return [premise for premise in conjuncts(*premises) if isinstance(premise, n.Equation)]


def definitions(premises: Sequence[Node]) -> Definitions:
    found: Definitions = {}
    for equation in equations(premises):
        name, meaning = equation.args
        plain = isinstance(name, n.Member | n.Apply) and all(type(arg) is n.Symbol for arg in name.args)
        if (plain or type(name) is n.Symbol) and root(name) not in meaning.symbols | found.keys():
            found[root(name)] = equation
    return found


def depending_on(known: Definitions, unknowns: Sequence[Node]) -> Definitions:
    """The definitions whose meaning, written out in full, has one of the unknowns. Functions all count."""
    reached = {root(unknown) for unknown in unknowns}
    for _ in known:
        reached |= {name for name, e in known.items() if type(e.lhs) is n.Apply or reached & e.rhs.symbols}
    return {name: e for name, e in known.items() if name in reached and name not in map(root, unknowns)}


def written_out(node: Node, known: Definitions) -> Node:
    """The node with each defined name replaced once by its meaning."""
    present = node.symbols & known.keys()

    def meaning(part: Node) -> Node | None:
        if part.symbols.isdisjoint(present):
            return part
        if isinstance(part, n.Member | n.Apply) and part.arg in known:
            definition, inner = known[part.arg], part.rebuild([transform(arg, meaning) for arg in part.args])
            return Substitution(definition.lhs, definition.rhs).instance(inner) or inner
        return None

    return transform(_put_in(node, {name: e.rhs for name, e in known.items() if e.lhs == name}), meaning)


def _put_in(node: Node, values: dict[Node, Node]) -> Node:
    """Under an integral or a limit in x, a name that is defined by x moves with it."""
    if not has(node, n.Integral, n.Limit, n.Evaluated) or isinstance(node, n.Counted | n.Series | n.Averaging):
        return substitute(node, values)
    if not isinstance(node, n.Integral | n.Limit | n.Evaluated):
        return node.rebuild([_put_in(arg, values) for arg in node.args])
    inner = {name: value for name, value in values.items() if name != node.index}
    return node.rebuild([_put_in(node.arg, inner), node.index, _put_in(node.domain, values)])


def layers(node: Node, known: Definitions) -> Iterator[Node]:
    """The node, and then what it becomes as one layer of names after another is written out."""
    for _ in range(len(known) + 1):
        yield node
        node, last = written_out(node, known), node
        if node == last:
            return
    raise DeriveError("the definitions refer to one another in a circle", hint="Leave one of the givens out.")


def unfolded(node: Node, known: Definitions) -> Node:
    return [*layers(node, known)][-1]
