"""The limits of a sum or a product. These rules bring each range to 1, ..., n."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra.indices import collected, shifted, signed_terms, subscripts, whole_part
from derive.algebra.terms import Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, mul, neg, number, subtract, value_of
from derive.expressions.node import Node
from derive.expressions.walk import substitute, subterms
from derive.rules.rule import Focus, Topic

RULES = Topic()

_MOST_TERMS = 12  # that are written out
_A = "a_i: scalar"


def _is_plain(node: n.Counted) -> bool:
    """Whether it has no condition and the order of its terms does not matter."""
    return not node.conditions and (type(node) is n.Sum or node.scalar)


def _joined(node: n.Counted, present: Sequence[Node], absent: Sequence[Node] = ()) -> Node:
    """The parts added and taken away or, for a product, multiplied and divided."""
    if type(node) is n.Sum:
        return add(*present, *map(neg, absent))
    return n.Div(mul(*present), mul(*absent)) if absent else mul(*present)


def _ranging(node: n.Counted, lower: Node, upper: Node, body: Node | None = None) -> Node:
    return node.rebuild([body or node.arg, node.index, n.Range(collected(lower), collected(upper))])


@RULES.computed(
    "even-and-odd",
    r"\sum_{i=1}^{2n} a_i = \sum_{i=1}^n a_{2i} + \sum_{i=1}^n a_{2i-1}",
    _A,
    "take the even and the odd terms apart",
    "lemmas",
)
def _by_parity(node: n.Sum | n.Product, _: Focus) -> Node | None:
    if not _is_plain(node) or node.lower != ONE or split(node.upper).coefficient != 2:
        return None
    even = mul(number(2), node.index)
    bodies = [substitute(node.arg, {node.index: at}) for at in (even, subtract(even, ONE))]
    return _joined(node, [_ranging(node, ONE, join(Term(1, split(node.upper).scalars)), body) for body in bodies])


@RULES.computed("write-out-terms", r"\sum_{i=1}^3 a_i = a_1 + a_2 + a_3", _A, "write out the terms", "ranges")
def _write_out(node: n.Sum | n.Product, _: Focus) -> Node | None:
    more = value_of(collected(subtract(node.upper, node.lower)))
    if not _is_plain(node) or more is None or not -1 <= more < _MOST_TERMS:
        return None
    parts = [shifted(node.arg, node.index, collected(add(node.lower, number(k)))) for k in range(int(more) + 1)]
    return _joined(node, parts or [mul(ZERO, node.arg) if type(node) is n.Sum else ONE])


@RULES.computed(
    "range-condition",
    r"\sum_{i=1, i \ne k}^n a_i = \sum_{i=1}^n a_i - a_k",
    _A,
    "say by the limits which terms are present",
    "ranges",
)
def _condition(node: n.Sum | n.Product, _: Focus) -> Node | None:
    if len(node.conditions) != 1 or node.index not in node.conditions[0].args:
        return None
    sign, (a, b) = node.conditions[0].sign, node.conditions[0].args
    sign, bound = (sign, b) if a == node.index else (sign.turned, a)
    if sign == r"\ne":
        return _joined(node, [_ranging(node, node.lower, node.upper)], [shifted(node.arg, node.index, bound)])
    if sign in ("<", r"\le"):
        return _ranging(node, node.lower, subtract(bound, ONE) if sign == "<" else bound)
    return _ranging(node, add(bound, ONE) if sign == ">" else bound, node.upper)


def _mirrored(node: n.Counted, mirror: Node) -> Node:
    body = shifted(node.arg, node.index, subtract(mirror, node.index))
    return _ranging(node, subtract(mirror, node.upper), subtract(mirror, node.lower), body)


@RULES.computed("shift-index", r"\sum_{i=1}^n a_{i+1} = \sum_{i=2}^{n+1} a_i", _A, "shift the index", "ranges")
def _shift(node: n.Sum | n.Product, _: Focus) -> Node | None:
    """Makes the first subscript with the index the index itself."""
    if not _is_plain(node):
        return None
    k, parts = node.index, list(subterms(node.arg))
    places = [at for at in subscripts(node.arg) if k in at.symbols]
    places = places or [p.args[1] for p in parts if type(p) is n.Pow and k in p.args[1].symbols]
    if not places or k in places:
        return None
    first = min(places, key=lambda at: (k not in signed_terms(at), whole_part(at)))
    offset, mirror = collected(subtract(first, k)), collected(add(first, k))
    if not first.symbols - {k} <= node.symbols:
        return None
    if k not in offset.symbols:
        body = shifted(node.arg, k, subtract(k, offset))
        return _ranging(node, add(node.lower, offset), add(node.upper, offset), body)
    return _mirrored(node, mirror) if k not in mirror.symbols else None


@RULES.computed(
    "split-range", r"\sum_{i=m+1}^{m+n} a_i = \sum_{i=1}^{m+n} a_i - \sum_{i=1}^m a_i", _A, "split the range", "ranges"
)
def _from_one(node: n.Sum | n.Product, _: Focus) -> Node | None:
    if not _is_plain(node) or not node.lower.symbols:
        return None
    return _joined(node, [_ranging(node, ONE, node.upper)], [_ranging(node, ONE, subtract(node.lower, ONE))])


@RULES.computed(
    "range-ends",
    r"\sum_{i=0}^{n+1} a_i = a_0 + \sum_{i=1}^n a_i + a_{n+1}",
    _A,
    "split off the terms at the ends",
    "ranges",
)
def _ends(node: n.Sum | n.Product, _: Focus) -> Node | None:
    if not _is_plain(node):
        return None

    def at(base: Node, offsets: range) -> list[Node]:
        return [shifted(node.arg, node.index, collected(add(base, number(k)))) for k in offsets]

    first, extra = whole_part(node.lower), whole_part(node.upper) if node.upper.symbols else 0
    if node.lower.symbols or max(abs(first), abs(extra)) > _MOST_TERMS or (first, extra) == (1, 0):
        return None
    last = collected(subtract(node.upper, number(extra)))
    present = [*at(ZERO, range(first, 1)), _ranging(node, ONE, last), *at(last, range(1, extra + 1))]
    absent = [*at(ZERO, range(1, first)), *at(last, range(extra + 1, 1))]
    return _joined(node, present, absent)


@RULES.computed(
    "reverse-sum", r"\sum_{i=0}^n a_i = \sum_{i=0}^n a_{n-i}", _A, "take the terms in reverse order", "lemmas"
)
def _reverse(node: n.Sum | n.Product, _: Focus) -> Node | None:
    return _mirrored(node, add(node.lower, node.upper)) if _is_plain(node) else None
