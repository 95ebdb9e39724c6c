r"""\sum and \prod: their indices, their limits, and how far to the right they reach."""

from __future__ import annotations

from contextlib import suppress
from zlib import crc32

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Comparison, Largest, Product, Range, Series, Smallest, Sum
from derive.expressions.walk import substitute
from derive.latex.meaning import arithmetic
from derive.latex.meaning.analysis import end
from derive.latex.meaning.context import Context
from derive.latex.meaning.declarations import dimension
from derive.latex.meaning.ellipses import with_dots
from derive.latex.meaning.entries import index_terms
from derive.latex.meaning.opaque import opaque_term
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.sizes import MANY, Size
from derive.latex.meaning.usage import WrittenRange, free_letters, is_dots
from derive.latex.syntax import Tree, letter, spanning, unbracketed

_REACH = 12  # terms that a sum with no brackets may be taken to cover


def big_operator(cx: Context, tree: Tree) -> Pending:
    if id(tree.parts[1]) not in cx.usage.ranges:
        raise DeriveError("cannot read a sum or product inside a limit or an index", tree.place)
    ranges = cx.usage.ranges[id(tree.parts[1])]
    indices = {span.index for span in ranges}
    cx.take(*(part for part in tree.parts[1].walk() if part.plain and part.text in indices))
    return _nested(cx, tree, ranges)


def _nested(cx: Context, tree: Tree, ranges: list[WrittenRange]) -> Pending:
    if not ranges:
        term = cx.term(tree.parts[0])
        if tree.kind == "prod":
            cx.square("take a repeated product of {}", term)
        return term
    span, outer = ranges[0], (cx.bound, cx.named)
    is_two_sided = tree.kind == "sum" and not (cx.lenient or tree.text or span.conditions) and _is_bottomless(span)
    lower = span.lower and (end(cx, span.lower) if is_two_sided else cx.scalar("take {} as a limit", span.lower))
    upper, extent = _upper(cx, tree, span)
    cx.bound, cx.named = {**cx.bound, span.index: Size(MANY) if span.within else extent}, {}
    body = _nested(cx, tree, ranges[1:])
    conditions = [_condition(cx, condition) for condition in span.conditions]
    weight = _membership(cx, tree, span)
    cx.bound, cx.named = outer

    def make(node: Node) -> Node:
        limits = lower.build() if lower else build.ONE, upper.build() if upper else build.size(extent.dim)
        binder: type[Node] = {"max": Largest, "min": Smallest}.get(tree.text) or (
            Sum if tree.kind == "sum" else Product
        )
        if limits[1] == build.INFINITY:
            binder = Series
        node = build.mul(weight.build(), node) if weight else node
        if is_two_sided:
            return _from_below(node, build.index(span.index), limits[1])
        return binder(node, build.index(span.index), Range(*limits, *[condition.build() for condition in conditions]))

    return body.into(tree, make)


def _is_bottomless(span: WrittenRange) -> bool:
    return span.lower is not None and unbracketed(span.lower).key == r"neg(\infty)"


def _from_below(term: Node, index: Node, upper: Node) -> Node:
    """A sum from minus infinity, as series that run upwards."""
    mirrored = substitute(term, {index: build.neg(index)})
    if upper != build.INFINITY:
        return Series(mirrored, index, Range(build.neg(upper), build.INFINITY))
    return build.add(Series(term, index, Range(build.ZERO, upper)), Series(mirrored, index, Range(build.ONE, upper)))


def _membership(cx: Context, tree: Tree, span: WrittenRange) -> Pending | None:
    r"""An unknown weight for each term, where the set changes with an outer index, as in \sum_{j \in N_i}."""
    outer = sorted(free_letters(span.within, {}) & cx.bound.keys() - {span.index}) if span.within else []
    if not span.within or not outer:
        return None
    if tree.kind == "prod":
        raise cx.unclear(tree, "cannot work with a set that changes with an outer index")
    template = rf"[# \in {{{span.within.written.replace('#', '')}}}_{{{'#' * len(outer)}}}]"
    return opaque_term(cx, tree, template, [letter(each, tree) for each in (span.index, *outer)], scalar=True)


def _upper(cx: Context, tree: Tree, span: WrittenRange) -> tuple[Pending | None, Size]:
    """The upper limit if one is written, and the size that the index runs to."""
    written = span.within or span.upper
    if written and unbracketed(written).text == r"\infty" and tree.kind == "sum" and not (cx.lenient or tree.text):
        cx.take(written)
        return Pending(written, lambda: build.INFINITY), Size(MANY)
    if written and (span.within or unbracketed(written).text == r"\infty"):
        if not cx.lenient:
            raise DeriveError("cannot work with this range", written.place, r"Give finite limits, as in \sum_{i=1}^n.")
        cx.liberties.add("set" if span.within else "infinite")
        limits = [each for each in (span.within, span.upper) if each]
        cx.take(*limits)
        # A size that only the same set, or the same infinity, has.
        return None, Size(f"?{crc32(' '.join(each.key for each in limits).encode())}")
    if not written:
        cx.implied_limits.append(extent := Size(MANY))
        cx.sizes.last_resort.append((cx.extents.setdefault(span.index, extent), extent))
        return None, extent
    extent = Size(MANY)
    if not free_letters(written, {}) & cx.bound.keys():
        with suppress(DeriveError):
            extent = Size(dimension(written))
        cx.sizes.last_resort.append((cx.extents.setdefault(span.index, extent), extent))
    return cx.scalar("take {} as a limit", written), extent


def _condition(cx: Context, tree: Tree) -> Pending:
    left, right = index_terms(cx, tree.parts)
    return Pending(tree, lambda: Comparison(tree.text, left.build(), right.build()))


def terms(cx: Context, tree: Tree) -> Pending:
    """Terms joined by + and -. In notes, a sum or a derivative may reach over those that follow it."""
    if cx.lenient:
        tree = _extended(cx, tree)
    if tree.kind != "add":
        return cx.term(tree)
    if any(map(is_dots, tree.parts)):
        return with_dots(cx, tree)
    return arithmetic.add(cx, tree)


def _extended(cx: Context, tree: Tree) -> Tree:
    parts, k = list(tree.parts), 0
    while k < len(parts) - 1:
        path = _open_operators(parts[k])
        for depth, operator in enumerate(path):
            if count := _reach(cx, operator, parts[k + 1 : k + 1 + _REACH]):
                body = spanning("add", operator.parts[0], *parts[k + 1 : k + 1 + count])
                parts[k : k + 1 + count] = [_with_body(path[: depth + 1], body)]
                break
        k += 1
    return tree.having(*parts) if len(parts) > 1 else parts[0]


def _with_body(path: list[Tree], body: Tree) -> Tree:
    for outer in reversed(path):
        body = outer.having(*outer.parts[:-1], body) if outer.kind == "mul" else outer.having(body, *outer.parts[1:])
    return body


def _open_operators(tree: Tree) -> list[Tree]:
    """The constructs down the right edge of a term, as far as no bracket closes them."""
    path = []
    while tree.kind in ("neg", "mul", "sum", "prod") or (tree.kind == "derivative" and tree.tex):
        path.append(tree)
        tree = tree.parts[-1 if tree.kind == "mul" else 0]
    return path


def _reach(cx: Context, operator: Tree, later: list[Tree]) -> int:
    """How many of the later terms an operator acts on. A sum runs on to the last that uses its index."""
    if operator.kind in ("neg", "mul") or operator.parts[0].kind in ("group", "add"):
        return 0
    question, ranges = f"reach of the operator at {operator.start}", cx.usage.ranges
    indices = {each.index for each in ranges.get(id(operator.parts[1]), ())} - cx.bound.keys()
    uses = [count for count, term in enumerate(later, 1) if indices and indices & free_letters(term, ranges)]
    if uses:
        return {"last use": uses[-1], "all": len(later), "product": 0}[
            cx.choose(question, "last use", "all", "product")
        ]
    if operator.kind == "prod" or any(part.kind == operator.kind for term in later for part in term.walk()):
        return 0
    return len(later) if cx.choose(question, "product", "all") == "all" else 0
