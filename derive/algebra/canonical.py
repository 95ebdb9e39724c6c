"""Whether two expressions are the same but for a number, the order of terms and scalars, and transposes.

Nothing is multiplied out. A signature is `(c, key)`, and nodes with one key are c times one quantity.
Only ratios of the numbers have a meaning: which multiple a key stands for may differ between runs.
"""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction
from typing import Any

from derive.algebra.terms import Rational, Term, exact, is_inner_product, ratio, split
from derive.expressions import nodes as n
from derive.expressions.build import value_of
from derive.expressions.node import Node, memoised
from derive.expressions.queries import conjuncts
from derive.expressions.walk import rename_index, subterms

Signature = tuple[Rational, Any]  # the key is a nest of tuples and frozen sets
Link = tuple[Node, bool]  # a factor of a chain, and whether it is transposed

SYMMETRIC = frozenset({"symmetric", "positive definite", "positive semidefinite", "diagonal"})
_ZERO = "zero"
_LONGEST_RUN = 8  # A^k is compared with A A ... A up to this k


@memoised
def signature(node: Node) -> Signature:
    return _signature(node, False)


@memoised
def transposed_signature(node: Node) -> Signature:
    return signature(node) if node.scalar else _signature(node, True)


def same(a: Node, b: Node) -> bool:
    return a == b or signature(a) == signature(b)


def multiple(a: Node, b: Node) -> Rational | None:
    """The number c for which a = c b, if there is one."""
    (c, key), (d, other) = signature(a), signature(b)
    return ratio(c, d) if d and key == other else None


def are_transposes(a: Node, b: Node) -> bool:
    return signature(a) == transposed_signature(b)


def is_symmetric(node: Node) -> bool:
    return node.shape[0] == node.shape[1] and are_transposes(node, node)


def merge_powers(term: Term) -> Term:
    """Gives like scalars one exponent, and drops those that cancel."""
    coefficient = term.coefficient
    merged: dict[Hashable, tuple[Node, Rational]] = {}
    for base, k in term.scalars:
        c, key = signature(base)
        if not c:
            key = base
        elif k.denominator != 1:
            key = (c, key) if key not in merged or signature(merged[key][0])[0] != c else key
        elif (c, key) in merged:
            key = (c, key)
        first, total = merged.get(key, (base, 0))
        if first is not base and (d := signature(first)[0]) != c:
            coefficient *= Fraction(ratio(c, d)) ** int(k)
        merged[key] = first, exact(total + k)
    return Term(exact(coefficient), tuple(p for p in merged.values() if p[1]), term.chain)


def _of(node: Node, flip: bool) -> Signature:
    return transposed_signature(node) if flip else signature(node)


def _signature(node: Node, flip: bool) -> Signature:
    links: list[Link] = []
    coefficient, scalars, _ = _flatten(node, flip, links)
    if not coefficient:
        return 0, _ZERO
    parts = []
    for base, k in scalars:
        if k.denominator == 1 and is_inner_product(base):
            run: list[Link] = []
            scale = Term()
            for factor in base.args:
                scale = scale.times(_flatten(factor, False, run))
            scale = scale.raised(int(k)) if scale.coefficient else scale
            coefficient *= scale.coefficient
            parts += [(_scalar(b), j) for b, j in scale.scalars] + [(_inner(r), k) for r in _take_runs(run)]
        else:
            parts.append((_scalar(base), k))
    parts += [(_inner(run), 1) for run in _take_runs(links)]
    powers: dict[Hashable, Rational] = {}
    for (c, key), k in parts:
        if not c and k > 0:
            return 0, _ZERO
        if c != 1 and c and k.denominator == 1:
            coefficient *= Fraction(c) ** int(k)
        elif c != 1:
            key = (c, key)
        powers[key] = powers.get(key, 0) + k
    c, chain = _chain(links)
    if not c or not coefficient:
        return 0, _ZERO
    return exact(coefficient * c), (frozenset(p for p in powers.items() if p[1]), chain)


def _flatten(node: Node, flip: bool, links: list[Link]) -> Term:
    """Appends the node's chain to `links`, with transposes moved to the factors. Returns its scale."""
    term = split(node)
    scale = Term(term.coefficient, term.scalars)
    for factor in reversed(term.chain) if flip else term.chain:
        times = value_of(factor.args[1]) if type(factor) is n.Pow else None
        if type(factor) is n.Transpose:
            scale = scale.times(_flatten(factor.arg, not flip, links))
        elif times and times.denominator == 1 and abs(times) <= _LONGEST_RUN:
            for _ in range(abs(int(times))):
                scale = scale.times(_flatten(factor.args[0] if times > 0 else n.Inverse(factor.args[0]), flip, links))
        else:
            links.append((factor, flip))
    return scale


def _take_runs(links: list[Link]) -> list[list[Link]]:
    """Removes and returns the runs that are scalars."""
    runs, start = [], None
    kept: list[Link] = []
    for factor, flip in links:
        start = len(kept) if factor.shape[flip] == 1 else start
        kept.append((factor, flip))
        if factor.shape[not flip] == 1 and start is not None:
            runs.append(kept[start:])
            del kept[start:]
            start = None
    links[:] = kept
    return runs


def _chain(links: list[Link]) -> tuple[Rational, tuple[Hashable, ...]]:
    coefficient: Rational = 1
    keys = []
    for factor, flip in links:
        c, key = _atom(factor, flip)
        coefficient *= c
        keys.append(key)
    return coefficient, tuple(keys)


def _reverse(links: list[Link]) -> list[Link]:
    return [(factor, not flip) for factor, flip in reversed(links)]


def _inner(run: list[Link]) -> Signature:
    return _pick([_chain(run), _chain(_reverse(run))], "inner")


def _pick(readings: list[tuple[Rational, tuple[Hashable, ...]]], tag: str) -> Signature:
    """One signature for several readings of one scalar."""
    c, key = min(readings, key=lambda reading: hash(reading[1]))
    return c, (tag, key)


def _scalar(base: Node) -> Signature:
    if type(base) is not n.Mul and split(base).scalars == ((base, 1),):
        return _atom(base, False)
    c, key = signature(base)
    match key:
        case (frozenset() as powers, ()) if len(powers) == 1 and next(iter(powers))[1] == 1:
            return c, next(iter(powers))[0]
    return c, key


def _atom(node: Node, flip: bool) -> Signature:
    kind, args = type(node), node.args
    if isinstance(node, n.Symbol | n.Member):
        symbol = node if isinstance(node, n.Symbol) else args[0]
        assert isinstance(symbol, n.Symbol)
        name = node if node is symbol else (symbol, *map(signature, args[1:]))
        return 1, (name, flip and not symbol.properties & SYMMETRIC)
    if isinstance(node, n.Filled):
        return 1, (kind, node.shape[::-1] if flip else node.shape)
    if kind is n.Add:
        return _sum(args, flip)
    if kind is n.Trace:
        links: list[Link] = []
        scale = _flatten(args[0], False, links)
        turns = [chain[k:] + chain[:k] for chain in (links, _reverse(links)) for k in range(len(links))]
        c, key = _pick([_chain(turn) for turn in turns or [[]]], "trace")
        return c * scale.coefficient, (key, tuple(sorted(((signature(b), k) for b, k in scale.scalars), key=hash)))
    if kind is n.Det:
        return 1, (kind, frozenset((signature(args[0]), transposed_signature(args[0]))))
    if kind is n.Norm:
        (c, key), (d, other) = signature(args[0]), transposed_signature(args[0])
        return 1, (kind, frozenset(((abs(c), key), (abs(d), other))))
    if kind is n.Hadamard:
        parts = [_of(arg, flip) for arg in args]
        product: Rational = 1
        for c, _ in parts:
            product *= c
        return product, (kind, tuple(sorted((key for _, key in parts), key=hash)))
    if isinstance(node, n.Binder):
        depth = sum(isinstance(sub, n.Binder) for sub in subterms(node))
        body, *rest = rename_index(
            node, n.Symbol(f"#{depth}", node.index.shape, node.index.properties & {"index"})
        ).args
        c, key = _of(body, flip and kind is n.Sum)
        is_linear = isinstance(node, n.Linear) and kind is not n.Stack
        bounds = (kind, *map(signature, rest), flip and kind is not n.Sum)
        return (c, (key, bounds)) if is_linear else (1, (c, key, bounds))
    if kind is n.Inverse and (inner := _of(args[0], flip))[0]:
        return ratio(1, inner[0]), (kind, inner[1])
    if isinstance(node, n.Entrywise | n.Kronecker | n.Pow):
        return 1, (kind, node.data, *(_of(arg, flip) for arg in args))
    if kind in (n.Derivative, n.Differential):  # inside a derivative, no property may be used
        return 1, (node, flip)
    if kind in (n.Listed, n.Probability, n.Entropy, n.Complement, n.Either):  # the order of events is no matter
        return 1, (kind, frozenset(map(signature, args if kind is n.Either else conjuncts(*args))))
    if type(node) is n.Conditional:
        return 1, (kind, _of(node.moment, flip), signature(args[-1]))
    symmetric = kind is n.Variance or (kind is n.Diag and args[0].shape[1] == 1)
    return 1, (kind, node.data, flip and not symmetric, *map(signature, args))


def _sum(parts: tuple[Node, ...], flip: bool) -> Signature:
    totals: dict[Hashable, Rational] = {}
    for part in parts:
        c, key = _of(part, flip)
        totals[key] = totals.get(key, 0) + c
    totals = {key: c for key, c in totals.items() if c}
    if not totals:
        return 0, _ZERO
    content = totals[min(totals, key=hash)]
    return content, ("sum", frozenset((key, ratio(c, content)) for key, c in totals.items()))
