"""A law, a probability or an entropy, seen as what it is of and what it is given. And what a condition makes known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO
from derive.expressions.node import Node, memoised
from derive.expressions.queries import conjuncts

Items = tuple[Node, ...]


class Chance(NamedTuple):
    kind: type[Node]  # `Law`, `Probability` or `Entropy`
    of: Items
    given: Items
    measure: n.Measure | None = None  # of a law

    def is_like(self, other: Chance) -> bool:
        return self.kind is other.kind and self.measure == other.measure

    @property
    def is_entropy(self) -> bool:
        return self.kind is n.Entropy

    @property
    def is_own(self) -> bool:
        """Whether it is under the law that the premises speak of."""
        return not self.measure or self.measure.name == n.Measure.OWN

    @property
    def movable(self) -> Items:
        """The conditions that may also stand before the bar."""
        if self.measure:
            return self.given
        return tuple(item for item in self.given if isinstance(item, n.Statement) != self.is_entropy)

    def like(self, of: Iterable[Node], given: Iterable[Node] = ()) -> Node:
        """Another of its kind."""
        given = tuple(dict.fromkeys(given))
        of = without(dict.fromkeys(of), given)
        if not of:
            return ZERO if self.is_entropy else ONE
        if self.measure:
            return n.Law(self.measure, of, given)
        if self.is_entropy:
            return under(n.Entropy(*of), given)
        return under(n.Probability(n.System(*of) if of[1:] else of[0]), given)


@memoised
def chance_of(node: Node) -> Chance | None:
    if type(node) is n.Law:
        return Chance(n.Law, node.of, node.given, node.measure)
    moment, given = parted(node)
    if isinstance(moment, n.Probability | n.Entropy):
        return Chance(type(moment), tuple(conjuncts(*moment.args)), given)
    return None


def parted(node: Node) -> tuple[Node, Items]:
    """A moment without its conditions, and those."""
    return (node.moment, tuple(conjuncts(*node.given))) if type(node) is n.Conditional else (node, ())


def under(moment: Node, given: Sequence[Node]) -> Node:
    return n.Conditional(moment, *given) if given else moment


def without(items: Iterable[Node], others: Sequence[Node]) -> Items:
    return tuple(item for item in items if item not in others)


@memoised
def sources(node: Node) -> frozenset[Node]:
    """The random symbols and members that it varies with. Those of an item of a law are its variable."""
    if type(node) is n.Takes:
        return frozenset({node.variable})
    if isinstance(node, n.Symbol | n.Member):
        symbol = node.args[0] if node.args else node
        return frozenset({node} if "random" in symbol.properties else ())
    found = frozenset[Node]().union(*map(sources, _varying_parts(node)))
    return frozenset(part for part in found if not part.symbols.isdisjoint(node.symbols))


def is_known(node: Node, given: Sequence[Node]) -> bool:
    """Whether it is a function of what is given."""
    if node in given or not sources(node):
        return True
    return not isinstance(node, n.Symbol | n.Member) and all(
        is_known(part, given) for part in _varying_parts(node) if sources(part) & sources(node)
    )


def _varying_parts(node: Node) -> Items:
    moment, given = parted(node)
    if isinstance(moment, n.Entropy | n.Information):
        return ()
    if isinstance(moment, n.Moment):
        return tuple(item for item in given if not isinstance(item, n.Statement))
    if type(node) is n.Law:
        return (node.measure, *(item.value for item in (*node.of, *node.given)))
    return node.args[1:] if type(node) is n.Apply else node.args


def pinned(item: Node) -> Node | None:
    """The variable whose value a condition fixes, if it is of that kind."""
    match item:
        case n.Takes():
            return item.variable
        case n.Occurs(args=(inner,)) | n.Complement(args=(n.Occurs(args=(inner,)),)):
            return pinned(inner)
        case n.Equation(args=(variable, value)) if not sources(value):
            return pinned(variable)
    return item if isinstance(item, n.Symbol | n.Member) and sources(item) else None
