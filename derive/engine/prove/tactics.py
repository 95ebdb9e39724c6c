"""The ways to prove two expressions equal, from the one that gives the plainest proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from derive import limits
from derive.algebra.likeness import same
from derive.algebra.terms import split
from derive.engine.prove.chains import Chain, Context, backwards, end, inside, lines, step, with_aside
from derive.engine.prove.explicit import in_components
from derive.engine.prove.meeting import bridge, joined
from derive.engine.prove.search import Search
from derive.engine.prove.workshop import SpentError, Workshop, has
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, inverse, is_zero, mul, subtract, terms, zero
from derive.expressions.node import Node
from derive.expressions.walk import fresh_index, rename_index, substitute
from derive.latex.write import latex
from derive.rules.inverses import inverted
from derive.rules.rule import needing

_DEEPEST = 4  # proofs inside proofs
_SHORT = 2  # lines of a proof that is not worth bettering


def equal(shop: Workshop, left: Node, right: Node, depth: int = 0) -> Chain | None:
    return next(proofs(shop, left, right, depth), None)


def proofs(shop: Workshop, left: Node, right: Node, depth: int = 0) -> Iterator[Chain]:
    """Chains from left to right. A tactic that may run long gets only a share of the budget."""
    if left == right:
        yield ()
        return
    search = Search(shop, left, right)
    direct = search.by_one_rule()
    if direct is not None and lines(direct) <= _SHORT:
        yield direct
    parts = _attempt(shop, _part_by_part, left, right, depth)
    found = [chain for chain in (direct, parts) if chain is not None]
    if not found or lines(found[0]) > 2 * _SHORT:
        found += [chain for chain in [search.by_normal_forms()] if chain is not None]
    yield from sorted(found, key=lines)
    if found:
        return
    forth, back = search.normal_forms
    a, b = end(left, forth), end(right, back)
    for tactic in (_in_components, _multiplying_through, _telescoping):
        if (chain := _attempt(shop, tactic, left, right, depth)) is not None:
            yield chain
    if (a, b) != (left, right) and (chain := _attempt(shop, _part_by_part, a, b, depth)) is not None:
        yield joined(forth, chain, back)
    chain = None
    with suppress(SpentError), shop.sharing(limits.PROOF_WORK // (3 + 5 * depth)):
        chain = search.by_trial()
    if chain is not None:
        yield chain
    for tactic in (_multiplying_through, _entry_by_entry):
        fresh = (a, b) != (left, right) or tactic is _entry_by_entry
        if fresh and (chain := _attempt(shop, tactic, a, b, depth)) is not None:
            yield joined(forth, chain, back)


Prove = Callable[[Node, Node], Chain | None]
Tactic = Callable[[Workshop, Prove, Node, Node], Chain | None]


def _attempt(shop: Workshop, tactic: Tactic, left: Node, right: Node, depth: int) -> Chain | None:
    if depth < _DEEPEST:
        with suppress(SpentError), shop.sharing(limits.PROOF_WORK // (3 + depth)):
            return tactic(shop, partial(equal, shop, depth=depth + 1), left, right)
    return None


def _either_way(tactic: Tactic) -> Tactic:
    def both(shop: Workshop, prove: Prove, left: Node, right: Node) -> Chain | None:
        if (chain := tactic(shop, prove, left, right)) is not None:
            return chain
        chain = tactic(shop, prove, right, left)
        return None if chain is None else backwards(chain)

    return both


def _part_by_part(shop: Workshop, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Where the sides have the same form, works only on the parts that differ."""
    if type(left) is not type(right) or left.data != right.data or not left.args:
        return None
    if isinstance(left, n.Binder) and left.args[1] != right.args[1] and left.index not in right.symbols:
        assert isinstance(right, n.Binder)
        renamed = rename_index(right, left.index)
        chain = _part_by_part(shop, prove, left, renamed)
        return None if chain is None else (*chain, step(renamed, right, "rename-index"))
    if type(left) is n.Add and (chain := _other_terms(shop, prove, left, right)) is not None:
        return chain
    pairs = list(zip(left.args, right.args, strict=False))
    if len(left.args) != len(right.args) or not all(a == b or shop.plausible(a, b) for a, b in pairs):
        return None
    whole: Chain = ()
    for k, (a, b) in enumerate(pairs):
        if (chain := prove(a, b)) is None:
            return None
        whole += inside(lambda part: left.rebuild([*right.args[:k], part, *left.args[k + 1 :]]), chain)  # noqa: B023
    return whole


def _other_terms(shop: Workshop, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Leaves alone the terms that both sides have."""
    ours, theirs = [], list(right.args)
    for k, term in enumerate(left.args):
        theirs.remove(term) if term in theirs else ours.append(k)
    if not ours or len(ours) == len(left.args):
        return None

    def context(part: Node) -> Node:
        return add(*(part if k == ours[0] else t for k, t in enumerate(left.args) if k not in ours[1:]))

    a, b = add(*(left.args[k] for k in ours)), add(zero(left.shape), *theirs)
    if (chain := prove(a, b)) is None:
        return None
    return (*bridge(shop, left, context(a)), *inside(context, chain), *bridge(shop, context(b), right))


@_either_way
def _multiplying_through(shop: Workshop, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Where the left side is M^{-1} K, writes the right side as M^{-1} M R, and shows that M R is K."""
    for term in map(split, terms(left)):
        for place in (0, -1) if term.chain else ():
            found = inverted(term.chain[place])
            if found and has(found[0], n.Add, n.Block, n.Sum) and not found[1]:
                return _through(shop, prove, left, right, found[0], place)
    for term in map(split, terms(left)):
        for place in (0, -1) if term.chain and has(left, n.Add) else ():
            if (found := inverted(term.chain[place])) and any(inverted(f) and has(f, n.Add) for f in term.chain):
                return _through(shop, prove, left, right, found[0], place)
    return None


def _through(shop: Workshop, prove: Prove, left: Node, right: Node, matrix: Node, place: int) -> Chain | None:
    def beside(factor: Node) -> Context:
        return lambda part: mul(*(factor, part)[:: place or 1]) if not is_zero(part) else part

    times, undo = beside(matrix), beside(inverse(matrix))
    cancelled = end(times(left), shop.follow(times(left), ("cancel-inverse",)))
    if (chain := prove(times(right), cancelled)) is None:
        return None
    if lines(chain) > 1:
        note = f"Multiply the other side on the {'right' if place else 'left'} by ${latex(matrix)}$."
        undone = step(left, right, "undo-product", "multiply both ends of that by the inverse")
        return (with_aside(undone, times(right), note, chain),)
    known = f"${latex(undo(matrix))} = I$"
    padded = step(right, undo(times(right)), "cancel-inverse", known, needing(matrix, "invertible"))
    rest = undo(cancelled)
    closing = bridge(shop, rest, left) if same(rest, left) else (step(rest, left, "cancel-inverse", known),)
    return backwards((padded, *inside(undo, chain), *closing))


@_either_way
def _telescoping(shop: Workshop, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Where a sum is said to be F(n), shows that each term is F(k) - F(k - 1). So too for a product."""
    if not isinstance(left, n.Sum | n.Product) or len(left.args) > 4 or has(right, type(left)) or not left.scalar:
        return None
    sizes, k = [s for s in left.upper.symbols if s in right.symbols], left.index
    if len(sizes) != 1 or sizes[0] in left.arg.symbols | left.lower.symbols or k in right.symbols:
        return None

    def tidied(node: Node) -> Node:
        return end(node, shop.follow(node, ("minus-bracket", "collect", "arithmetic")))

    def total(last: Node) -> Node:
        return tidied(substitute(right, {sizes[0]: tidied(add(last, subtract(sizes[0], left.upper)))}))

    def change(last: Node, first: Node) -> Node:
        ends = total(last), total(subtract(first, ONE))
        return n.Add(ends[0], n.Neg(ends[1])) if type(left) is n.Sum else n.Div(*ends)

    term, whole = change(k, k), change(left.upper, left.lower)
    if not shop.plausible(left, left.over(term)):
        return None
    each, last = prove(left.arg, term), prove(whole, right)
    if each is None or last is None:
        return None
    return (*inside(left.over, each), step(left.over(term), whole, "telescope"), *last)


def _in_components(shop: Workshop, prove: Prove, left: Node, right: Node) -> Chain | None:
    forth, back = (in_components(shop, side) for side in (left, right))
    chain = prove(end(left, forth), end(right, back)) if forth or back else None
    return None if chain is None else joined(forth, chain, back)


def _entry_by_entry(shop: Workshop, prove: Prove, left: Node, right: Node) -> Chain | None:
    if left.scalar or not has(n.System(left, right), n.Hadamard, n.Diag, n.Entry, n.Call, n.Softmax, n.Ones, n.Div):
        return None
    indices: list[Node] = []
    for _ in range(1 if 1 in left.shape else 2):
        indices.append(fresh_index(left, right, *indices))
    first = n.Entry(left, *indices)
    if (chain := prove(first, n.Entry(right, *indices))) is None:
        return None
    return (with_aside(step(left, right, "equal-entries"), first, "Compare the two sides entry by entry.", chain),)
