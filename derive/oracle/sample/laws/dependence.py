"""Whether the premises fix the joint law of some variables, and not only the law of each."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.oracle.evaluate.frames import Key
from derive.oracle.sample.obeying import Premises


def is_determined(keys: frozenset[Key], premises: Premises) -> bool:
    """So it is if the named ones can be taken away in turn, each independent of the rest once its parents are given."""
    for key in keys:  # one with conditional moments is drawn with any dependence on what they are given
        given = {root(item) for m in premises.moments if root(m.operands[0]) == key[0] for item in m.given}
        symbols = [other[0] for other in keys if other != key]
        if given and not key[1] and all(s in given and not s.places for s in symbols if s in premises.named):
            return is_determined(keys - {key}, premises)
    named = [key for key in keys if key[0] in premises.named]
    if not named or len(keys) == 1:
        return True
    for key in sorted(named, key=lambda key: (key[0].name, key[1]), reverse=True):
        symbol, rest = key[0], keys - {key}
        ancestors = premises.reach(s for law in premises.named[symbol] for part in law.args[1:] for s in part.symbols)
        is_sample = any(law.independent for law in premises.named[symbol])
        others = [other for other in rest if other[0] not in ancestors and not (is_sample and other[0] == symbol)]
        is_parent = any(other[0] != symbol and symbol in premises.reach([other[0]]) for other in rest)
        if not is_parent and (not others or any(_parts(key, others, s, ancestors) for s in premises.independences)):
            return is_determined(rest, premises)
    return False


def _parts(key: Key, others: Sequence[Key], statement: Node, ancestors: set[Node]) -> bool:
    first, second, given = statement.args
    is_given_parents = all(root(item) in ancestors for item in given.args)
    random_parents = {symbol for symbol in ancestors if "random" in symbol.properties}
    if not is_given_parents or (random_parents and not given.args):
        return False
    return any(
        _is_in(key, a) and all(_is_in(other, b) for other in others) for a, b in ((first, second), (second, first))
    )


def _is_in(key: Key, group: Node) -> bool:
    def is_member(item: Node) -> bool:
        return all(index.symbols or index == build.number(k) for index, k in zip(item.args[1:], key[1], strict=True))

    return any(
        item == key[0] or (type(item) is nodes.Member and item.args[0] == key[0] and is_member(item))
        for item in group.args
    )
