r"""Sums, products and columns written with dots, such as a_1 + \dots + a_n."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import factorial

from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import (
    Add,
    Call,
    Div,
    Entry,
    Member,
    Mul,
    Neg,
    Number,
    Pow,
    Product,
    Range,
    Series,
    Stack,
    Sum,
    Symbol,
)
from derive.expressions.walk import Path, fresh_index, positions, replace_at, substitute
from derive.latex.meaning.context import Context
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.powers import constant_value
from derive.latex.meaning.usage import is_dots
from derive.latex.syntax import Tree, spanning


def with_dots(cx: Context, tree: Tree) -> Pending:
    """A sum or product that has dots among its terms or factors."""
    adding = tree.kind == "add"
    parts = [part for part in tree.parts if part.kind != "times"]
    at = next(k for k, part in enumerate(parts) if is_dots(part))
    before, after = parts[:at], parts[at + 1 :]
    if not adding:
        before, after = (_calls_joined(cx, side) for side in (before, after))
    while after and is_dots(after[0]):
        after = after[1:]
    if any(map(is_dots, after)):
        raise cx.unclear(tree, "cannot read two runs of dots in one sum or product", "Put each in brackets.")
    is_endless = adding and not after and not cx.lenient
    if not before or not (after or is_endless):
        raise cx.unclear(tree, "these dots need a term on each side", r"Write it as in a_1 + \dots + a_n.", parts[at])
    leading, trailing = [cx.term(part) for part in before], [cx.term(part) for part in after]
    for term in (*leading, *trailing):
        if adding:
            cx.alike("add {} and {}", leading[0], term)
    if not adding:
        cx.square("take a repeated product of {}", trailing[0])

    def make() -> Node:
        first, last = [term.build() for term in leading], [term.build() for term in trailing]
        if is_endless and (series := _series(first)):
            return series
        found = last and progression(first, last)
        if not found:
            raise cx.unclear(tree, "cannot tell the pattern of these dots", r"Write it with \sum or \prod.", parts[at])
        skipped, body, index, lower, upper, used = found
        domain = Range(lower, upper)
        if adding and type(body) is Neg:
            whole: Node = Neg(Sum(body.args[0], index, domain))
        else:
            whole = (Sum if adding else Product)(body, index, domain)
        nodes = [*first[:skipped], whole, *last[used:]]
        return (Add if adding else Mul)(*nodes) if len(nodes) > 1 else whole

    shaped = [term for term in (*leading, *trailing) if not term.scalar] or leading
    return Pending(tree, make, shaped[0].rows, shaped[-1].columns, (trailing or leading)[0].heads)


def _calls_joined(cx: Context, factors: Sequence[Tree]) -> list[Tree]:
    """The factors, with each function and its bracket as one."""
    joined: list[Tree] = []
    for factor in factors:
        if joined and joined[-1].kind == "name" and factor.kind == "group" and factor.parts[0].kind != "add":
            factor = spanning("mul", joined.pop(), factor)
        joined.append(factor)
    return joined


def progression(first: Sequence[Node], last: Sequence[Node]) -> tuple[int, Node, Symbol, Node, Node, int] | None:
    """The pattern that gives the terms round some dots.

    Returns how many of `first` stand apart, the body, its index and limits, and how many of `last` it covers.
    """
    index = fresh_index(*first, *last)
    best = None
    for body, end in _patterns(last[0], index):
        for start in range(-2, len(first) + 4):
            count = 0
            while count < len(first) and _same(body, index, build.number(start - count), first[-1 - count]):
                count += 1
            earlier = first[-1 - count] if count < len(first) else None
            alternates = earlier and _same(body, index, build.number(start - count), build.neg(earlier))
            if count and (not best or count > best[0]) and not alternates and not _contradicts(first, count):
                best = count, body, end, start - count + 1
    if not best:
        return None
    count, body, end, lower = best
    used = 1
    while used < len(last) and _same(body, index, _folded(Add(end, Number(used))), last[used]):
        used += 1
    return len(first) - count, body, index, build.number(lower), _folded(Add(end, Number(used - 1))), used


def _series(terms: Sequence[Node]) -> Node | None:
    """The endless sum that these begin: each whole number stays or grows evenly, over three terms at least."""
    index = fresh_index(*terms)
    is_negative = type(terms[-1]) is Neg
    last = terms[-1].args[0] if is_negative else terms[-1]
    numbers = [(path, node) for path, node in positions(last) if type(node) is Number][:4]
    for count, steps in product(range(len(terms), 2, -1), product(range(3), repeat=len(numbers))):
        body, skipped = last, len(terms) - count
        for (path, number), step in zip(numbers, steps, strict=True):
            start = build.number(number.value - step * (count - 1))
            body = replace_at(body, path, build.add(build.mul(build.number(step), index), start)) if step else body
        if is_negative != (type(terms[-2]) is Neg):
            is_odd = (count + is_negative) % 2 == 0
            body = build.mul(Pow(Neg(build.ONE), Add(index, build.ONE) if is_odd else index), body)
        elif is_negative:
            body = Neg(body)
        is_kept = all(_same(body, index, build.number(k), term) for k, term in enumerate(terms[skipped:]))
        if is_kept and not (skipped and terms[skipped - 1].symbols & last.symbols):
            return build.add(*terms[:skipped], Series(body, index, Range(build.ZERO, build.INFINITY)))
    return None


def _contradicts(first: Sequence[Node], count: int) -> bool:
    """Whether the term that the pattern leaves out is too like the others for that, as in a_1 + a_3 + ..."""
    return count == 1 < len(first) and _outline(first[-2]) == _outline(first[-1])


def _outline(node: Node) -> object:
    return (
        _outline(node.args[0])
        if type(node) is Neg
        else type(node)
        if type(node) is Number
        else (node.data, *map(_outline, node.args))
    )


def _patterns(last: Node, index: Symbol) -> Iterator[tuple[Node, Node]]:
    """Ways to see the last term as a body at the end of its range: some of its sizes, or numbers, become the index."""
    places: dict[Node, list[Path]] = {}
    limits = {(*path, *k) for path, node in positions(last) if type(node) is Stack for k in ((1,), (2, 0), (2, 1))}
    for path, node in positions(last):
        if path in limits:
            continue
        counted = type(node) in (Symbol, Add) and node.symbols and all(s.is_counter for s in node.symbols)
        if counted or (type(node) is Number and node.value.denominator == 1 and node.value > 2):
            places.setdefault(node, []).append(path)
    for end, paths in sorted(places.items(), key=lambda pair: type(pair[0]) is Number):
        scripts = [p for p in paths if any(type(n) in (Member, Entry) and p[: len(q)] == q for q, n in positions(last))]
        for chosen in (paths, scripts, *([path] for path in paths[:4])):
            body = last
            for path in chosen:
                body = replace_at(body, path, index)
            yield body, end


def _same(body: Node, index: Symbol, value: Node, written: Node) -> bool:
    return index in body.symbols and _folded(substitute(body, {index: value})) == _folded(written)


def _folded(node: Node) -> Node:
    """The node with its arithmetic on numbers done, so that x^{1-1} meets 1."""
    if not node.args:
        return node
    node = node.rebuild([_folded(arg) for arg in node.args])
    if (value := constant_value(node)) is not None:
        return build.number(value)
    if type(node) is Call and node.name == "factorial" and (whole := build.value_of(node.args[0])) in range(20):
        return build.number(factorial(int(whole or 0)))
    if type(node) is Add:
        terms = [term for arg in node.args for term in build.terms(arg)]
        total = sum(value for term in terms if (value := build.value_of(term)) is not None)
        return build.add(*(term for term in terms if build.value_of(term) is None), build.number(total))
    if type(node) is Div and node.args[1] == build.ONE:
        return node.args[0]
    if type(node) is Neg:
        return build.neg(node.args[0])
    return build.mul(*node.args) if type(node) is Mul else build.power(*node.args) if type(node) is Pow else node
