"""Which of the symbols whose shapes came from use a reader needs to be told of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import subterms


def worth_stating(symbols: Sequence[n.Symbol], nodes: Sequence[Node]) -> tuple[n.Symbol, ...]:
    """Not a bound variable, nor a scalar of which a distribution, a law or an event says all there is."""
    parts = [part for node in nodes for part in subterms(node)]
    free = {symbol.name for node in nodes for symbol in node.symbols}
    bound = {part.name for part in parts if type(part) is n.Symbol} - free
    named = (each.args[0] if type(each) is n.Member else each for part in parts for each in _described(part))
    described = {each.name for each in named if type(each) is n.Symbol and each.scalar}
    return tuple(symbol for symbol in symbols if symbol.name not in bound | described)


def _described(part: Node) -> Iterator[Node]:
    if isinstance(part, n.Distributed | n.Density | n.Occurs):
        yield part.args[0]
    elif isinstance(part, n.Distribution):
        yield from part.args
    elif isinstance(part, n.Takes):
        yield from (part.variable, part.value)
