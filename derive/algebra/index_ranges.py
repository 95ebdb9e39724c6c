"""What sums assume of their ranges: that they do not run backwards, and that a member is among their terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.algebra.entailment import truth
from derive.algebra.indices import collected, is_index
from derive.expressions import nodes as n
from derive.expressions.build import ONE, subtract
from derive.expressions.node import Node
from derive.expressions.walk import subterms


def _truth(bound: Node) -> bool | None:
    return truth(bound, [n.Comparison(r"\ge", symbol, ONE) for symbol in bound.symbols if symbol.is_counter])


def _bounds(binder: n.Counted, at: Node) -> tuple[Node, Node]:
    return n.Comparison(r"\ge", at, binder.lower), n.Comparison(r"\le", at, binder.upper)


def is_outside(binder: n.Counted, at: Node) -> bool:
    """Whether the index certainly never takes this value."""
    return any(_truth(bound) is False for bound in _bounds(binder, at))


def membership(members: Iterable[Node], formula: Node) -> Iterator[Node]:
    """What it takes for each member to be in the formula's sums over its family, where it is not plainly outside.

    A free index runs over the whole family, so it is within an upper limit that all of those sums have.
    """
    binders = [part for part in subterms(formula) if isinstance(part, n.Counted)]
    for member in members:
        for place, at in enumerate(member.args[1:], 1):
            if not at.symbols <= formula.symbols | (member.symbols - {binder.index for binder in binders}):
                continue
            over = [binder for binder in binders if _runs_over(binder, member.arg, place)]
            is_free = is_index(at) and len({binder.upper for binder in over}) == 1
            for binder in (binder for binder in over if not is_outside(binder, at)):
                open_bounds = (bound for bound in _bounds(binder, at)[: 2 - is_free] if not _truth(bound))
                yield from (bound for bound in open_bounds if bound.rhs.symbols <= formula.symbols)


def _runs_over(binder: n.Counted, family: Node, place: int) -> bool:
    members = (part for part in subterms(binder.arg) if type(part) is n.Member and part.arg == family)
    return any(member.args[place] == binder.index for member in members)


def forwards(formula: Node) -> Iterator[Node]:
    """What it takes for no range with fixed limits to run backwards. An empty one ends just before it starts."""
    for binder in (part for part in subterms(formula) if isinstance(part, n.Counted)):
        bound = n.Comparison(r"\ge", binder.upper, collected(subtract(binder.lower, ONE)))
        if binder.lower != ONE and bound.symbols <= formula.symbols and not _truth(bound):
            yield bound


def has_uneven_ranges(formula: Node) -> bool:
    """Whether a member may be in one sum and not in another, so that the work would have to go by cases."""
    binders = [part for part in subterms(formula) if isinstance(part, n.Counted)]
    places = [part.args[1:] for part in subterms(formula) if type(part) is n.Member]
    is_indirect = any(len(set(at)) < len(at) or any(index.args for index in at) for at in places)
    return bool(binders) and (is_indirect or len({binder.domain for binder in binders}) > 1)
