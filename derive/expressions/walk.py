"""Positions in an expression, and substitution."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from derive.expressions.build import index
from derive.expressions.node import Node, memoised
from derive.expressions.nodes import Apply, Averaging, Binder, Member, Symbol
from derive.expressions.queries import has

Rebuild = Callable[[Node, Sequence[Node]], Node]
Path = tuple[int, ...]  # which operand to take, at each level from the top


@dataclass(frozen=True)
class Span:
    """The node at `path` or, with `run`, those operands of the sum or product there."""

    path: Path
    run: range | None = None


def subterms(node: Node) -> Iterator[Node]:
    """The node and all below it, in reading order."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(node.args)


@memoised
def depth(node: Node) -> int:
    return 1 + max(map(depth, node.args), default=0)


def positions(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    yield path, node
    for k, arg in enumerate(node.args):
        yield from positions(arg, (*path, k))


def at(node: Node, path: Path) -> Node:
    for k in path:
        node = node.args[k]
    return node


def replace_at(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    k, args = path[0], node.args
    return node.rebuild((*args[:k], replace_at(args[k], path[1:], new), *args[k + 1 :]))


def transform(node: Node, change: Callable[[Node], Node | None], rebuild: Rebuild = Node.rebuild) -> Node:
    """Replaces the outermost parts for which `change` has a value. Indices are left as they are."""
    if (new := change(node)) is not None:
        return new
    args = [transform(arg, change, rebuild) for arg in node.args]
    return node if all(map(operator.is_, args, node.args)) else rebuild(node, args)


def unshadowed(node: Node, taken: frozenset[Symbol]) -> Node:
    """With a new index for each sum whose index is taken, or is that of a sum round it."""
    if not has(node, Binder):
        return node
    if isinstance(node, Binder):
        node = rename_index(node, fresh_variable(node, *taken)) if node.index in taken and node.index.is_index else node
        taken |= {node.args[1]}
    args = [unshadowed(arg, taken) for arg in node.args]
    return node if all(map(operator.is_, args, node.args)) else node.rebuild(args)


def ordered_symbols(*nodes: Node) -> list[Symbol]:
    """The free symbols, in order of first appearance."""
    found = (s for node in nodes for s in subterms(node) if type(s) is Symbol and s in node.symbols)
    return list(dict.fromkeys(found))


def fresh_index(*nodes: Node) -> Symbol:
    """An index that occurs in none of the nodes, free or bound."""
    taken = {s.name for node in nodes for s in subterms(node) if type(s) is Symbol}
    names = [*"ijklmrst", *(f"i_{{{k}}}" for k in range(1, len(taken) + 2))]
    return index(next(name for name in names if name not in taken))


def fresh_variable(binder: Binder, *nodes: Node) -> Symbol:
    """Another name for a binder's variable: a new index, or the same letter with primes."""
    old = binder.index
    if old.is_index:
        return fresh_index(binder, *nodes)
    taken = {s.name for node in (binder, *nodes) for s in subterms(node) if type(s) is Symbol}
    primes = next("'" * k for k in range(1, len(taken) + 2) if old.name + "'" * k not in taken)
    return Symbol(old.name + primes, old.shape, old.properties, old.tex + primes, old.notation)


def bound_alone(body: Node, variable: Node) -> tuple[Node, Node]:
    """The body and the variable for a binder. A member is bound under a name of its own."""
    if type(variable) is not Member:
        return body, variable
    family = variable.args[0]
    alone = Symbol(f"{{{variable}}}", variable.shape, family.properties - {"random"}, str(variable), family.notation)
    return substitute(body, {variable: alone}), alone


def rename_index(binder: Binder, new: Symbol) -> Node:
    return _substituted(binder, {binder.index: new}, {})


def _substituted(binder: Binder, inside: Mapping[Node, Node], outside: Mapping[Node, Node]) -> Node:
    parts = [substitute(part, outside if k < 2 else inside) for k, part in enumerate(binder.domain.args)]
    return binder.rebuild([*(substitute(part, inside) for part in binder.args[:2]), binder.domain.rebuild(parts)])


def substitute(node: Node, values: Mapping[Node, Node]) -> Node:
    """Replaces whole sub-expressions, all at once. A sum's index is renamed rather than captured."""
    if node in values:
        return values[node]
    if not node.args:
        return node
    if isinstance(node, Binder):
        inner = {old: new for old, new in values.items() if node.index not in old.symbols}
        present = node.arg.symbols
        if any(node.index in new.symbols and old.symbols <= present for old, new in inner.items()):
            return substitute(rename_index(node, fresh_variable(node, *values, *values.values())), values)
        return node if (new := _substituted(node, inner, values)) == node else new
    if isinstance(node, Averaging):
        values = {old: new for old, new in values.items() if old.symbols.isdisjoint(node.law.values)}
    args = [substitute(arg, values) for arg in node.args]
    if type(node) is Apply and not isinstance(args[0], Symbol | Member):  # its letter may also name a number
        args[0] = node.args[0]
    return node if all(map(operator.is_, args, node.args)) else node.rebuild(args)
