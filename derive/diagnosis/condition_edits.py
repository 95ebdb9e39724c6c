"""The single edits that could undo a slip with a bar: in a law, a probability, a conditional moment or a divergence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.algebra.chances import Items, chance_of, parted, pinned, sources, under, without
from derive.expressions import nodes as n
from derive.expressions.build import mul
from derive.expressions.node import Node
from derive.expressions.walk import subterms
from derive.rules.probability.chances import opposite


def conditions_in(nodes: Sequence[Node]) -> Items:
    """All that stands on either side of a bar, or could."""
    found: list[Node] = []
    for part in subterms(n.Listed(*nodes)):
        if chance := chance_of(part):
            found += (*chance.of, *chance.given)
        elif isinstance(moment := parted(part)[0], n.Moment):
            found += (*parted(part)[1], *sorted(sources(n.Listed(*moment.args)), key=str))
    return tuple(dict.fromkeys(found))


def reconditioned(node: Node, items: Items) -> Iterator[Node]:
    if type(node) is n.Divergence:
        yield node.rebuild(node.args[::-1])
    if isinstance(node, n.Averaging):
        for k in range(type(node) is n.Average, 2):
            laws = reconditioned(node.args[k], items) if type(node.args[k]) is n.Law else ()
            kept = (law for law in laws if type(law) is n.Law and set(law.values) == set(node.law.values))
            yield from (node.rebuild([*node.args[:k], law, *node.args[k + 1 :]]) for law in kept)
    elif chance := chance_of(node):
        like, of, given = chance.like, chance.of, chance.given
        usable = [item for item in items if (type(item) is n.Takes) == (chance.kind is n.Law)]
        if not chance.is_own:
            yield n.Law(n.Measure(), of, given)
        if given and chance.movable == given:
            yield like(given, of)
        yield from (like(of, other) for other in _other_conditions(given, usable, of))
        for event in of if chance.kind is n.Probability else ():
            yield like([opposite(item) if item == event else item for item in of], given)
        for item in () if chance.is_entropy else chance.movable:  # a weight was left out
            yield mul(node, like([item], without(given, [item])))
            yield mul(node, like([item]))
    elif isinstance(moment := parted(node)[0], n.Moment):
        usable = [item for item in items if type(item) is not n.Takes]
        yield from (under(moment, other) for other in _other_conditions(parted(node)[1], usable, moment.args))


def _other_conditions(given: Items, items: Sequence[Node], own: Items) -> Iterator[Items]:
    """With one more, one fewer, or one changed."""
    taken = {pinned(item) or item for item in (*given, *own)}
    others = [item for item in items if (pinned(item) or item) not in taken]
    yield from ((*given, item) for item in others)
    for k, item in enumerate(given):
        instead = [opposite(item), *others] if isinstance(item, n.Occurs | n.Complement) else others
        yield from ((*given[:k], *new, *given[k + 1 :]) for new in ([], *([other] for other in instead)))
