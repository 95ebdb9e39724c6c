r"""\sum and \prod: their indices, their limits, and how far to the right they reach."""

from __future__ import annotations

from contextlib import suppress

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Comparison, Product, Sum
from derive.latex.declarations import dimension
from derive.latex.meaning import arithmetic
from derive.latex.meaning.census import Range, free_letters, is_dots
from derive.latex.meaning.context import Context
from derive.latex.meaning.ellipses import with_dots
from derive.latex.meaning.entries import index_terms
from derive.latex.meaning.sizes import MANY, Size
from derive.latex.meaning.terms import Term
from derive.latex.syntax import Tree, spanning, unbracketed


def big_operator(cx: Context, tree: Tree) -> Term:
    if id(tree.parts[1]) not in cx.census.ranges:
        raise DeriveError("cannot read a sum or product inside a limit or an index", tree.place)
    return _nested(cx, tree, cx.census.ranges[id(tree.parts[1])])


def _nested(cx: Context, tree: Tree, ranges: list[Range]) -> Term:
    if not ranges:
        term = cx.term(tree.parts[0])
        if tree.kind == "prod":
            cx.square("take a repeated product of {}", term)
        return term
    span, outer = ranges[0], cx.bound
    lower = cx.scalar("take {} as a limit", span.lower) if span.lower else None
    upper, extent = _upper(cx, span)
    cx.bound = {**outer, span.index: Size(MANY) if span.within else extent}
    body = _nested(cx, tree, ranges[1:])
    conditions = [_condition(cx, condition) for condition in span.conditions]
    cx.bound = outer

    def make(node: Node) -> Node:
        limits = lower.build() if lower else build.ONE, upper.build() if upper else build.size(extent.dim)
        binder = Sum if tree.kind == "sum" else Product
        return binder(node, build.index(span.index), *limits, *[condition.build() for condition in conditions])

    return body.into(tree, make)


def _upper(cx: Context, span: Range) -> tuple[Term | None, Size]:
    """The upper limit if one is written, and the size that the index runs to."""
    written = span.within or span.upper
    if written and (span.within or unbracketed(written).text == r"\infty"):
        if not cx.lenient:
            raise DeriveError("cannot work with this range", written.place, r"Give finite limits, as in \sum_{i=1}^n.")
        cx.liberties.add("set" if span.within else "infinite")
        cx.implied_limits.append(extent := cx.extents.setdefault(written.key, Size(MANY)))
        return None, extent
    if not written:
        cx.implied_limits.append(extent := Size(MANY))
        cx.sizes.last_resort.append((extent, cx.extents.setdefault(span.index, extent)))
        return None, extent
    extent = Size(MANY)
    if not free_letters(written, {}) & cx.bound.keys():
        with suppress(DeriveError):
            extent = Size(dimension(written))
        cx.sizes.last_resort.append((extent, cx.extents.setdefault(span.index, extent)))
    return cx.scalar("take {} as a limit", written), extent


def _condition(cx: Context, tree: Tree) -> Term:
    left, right = index_terms(cx, tree.parts)
    return Term(tree, lambda: Comparison(tree.text, left.build(), right.build()))


def terms(cx: Context, tree: Tree) -> Term:
    """Terms joined by + and -. In notes, a sum or a derivative may reach over those that follow it."""
    if cx.lenient:
        tree = _extended(cx, tree)
    if tree.kind != "add":
        return cx.term(tree)
    if any(map(is_dots, tree.parts)):
        return with_dots(cx, tree)
    return arithmetic.add(cx, tree)


def _extended(cx: Context, tree: Tree) -> Tree:
    parts = list(tree.parts)
    for k, part in enumerate(parts[:-1]):
        path = _open_operators(part)
        for depth, operator in enumerate(path):
            end = _reach(cx, operator, parts, k)
            if end > k:
                inner = operator.having(
                    spanning("add", operator.parts[0], *parts[k + 1 : end + 1]), *operator.parts[1:]
                )
                for outer in reversed(path[:depth]):
                    inner = (
                        outer.having(*outer.parts[:-1], inner)
                        if outer.kind == "mul"
                        else outer.having(inner, *outer.parts[1:])
                    )
                rest = [*parts[:k], inner, *parts[end + 1 :]]
                return _extended(cx, tree.having(*rest)) if len(rest) > 1 else inner
    return tree


def _open_operators(tree: Tree) -> list[Tree]:
    """The constructs down the right edge of a term, as far as no bracket closes them."""
    path = []
    while tree.kind in ("neg", "mul", "sum", "prod") or (tree.kind == "derivative" and tree.tex):
        path.append(tree)
        tree = tree.parts[-1 if tree.kind == "mul" else 0]
    return path


def _reach(cx: Context, operator: Tree, parts: list[Tree], k: int) -> int:
    """The last of the terms that this operator, which stands in term `k`, acts on."""
    if operator.kind in ("neg", "mul") or operator.parts[0].kind in ("group", "add"):
        return k
    question = f"reach of the operator at {operator.start}"
    if operator.kind == "derivative":
        later = any(part.kind == "derivative" for term in parts[k + 1 :] for part in term.walk())
        return len(parts) - 1 if not later and cx.choose(question, "product", "all") == "all" else k
    indices = {each.index for each in cx.census.ranges.get(id(operator.parts[1]), ())} - cx.bound.keys()
    uses = [j for j in range(k + 1, len(parts)) if indices & free_letters(parts[j], cx.census.ranges)]
    if uses:
        return {"last use": uses[-1], "all": len(parts) - 1, "product": k}[
            cx.choose(question, "last use", "all", "product")
        ]
    later = any(part.kind == operator.kind for term in parts[k + 1 :] for part in term.walk())
    return (
        len(parts) - 1 if not later and operator.kind == "sum" and cx.choose(question, "product", "all") == "all" else k
    )
