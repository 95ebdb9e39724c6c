"""The ways to prove two expressions equal, from the one that gives the plainest proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from math import inf

from derive import limits
from derive.algebra.length import length
from derive.algebra.terms import split
from derive.engine.certified_steps import equal, has_aside
from derive.engine.moments.working import needs_only_two_moments
from derive.engine.prove.chain_rule import by_chain_rule
from derive.engine.prove.chains import Chain, backwards, end, inside, lines, start_of, with_aside
from derive.engine.prove.explicit import in_components
from derive.engine.prove.frontier import bridge, joined
from derive.engine.prove.integrals_first import by_analysis
from derive.engine.prove.laws import by_laws
from derive.engine.prove.meeting_search import Search
from derive.engine.prove.named_laws import by_named_laws
from derive.engine.prove.proof_context import ProofContext, SpentError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, subtract, terms, zero
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import fresh_index, rename_index, substitute
from derive.kernel.record import Step
from derive.latex.printing.write import latex
from derive.rules.matrix.inverses import inverted
from derive.rules.rule_sets import JOINING, OUTWARD, RuleSet

_DEEPEST = 4  # proofs inside proofs


def prove_equal(context: ProofContext, left: Node, right: Node, depth: int = 0) -> Chain | None:
    return next(proofs(context, left, right, depth), None)


def proofs(context: ProofContext, left: Node, right: Node, depth: int = 0) -> Iterator[Chain]:
    """Chains from left to right. A tactic that may run long gets only a share of the budget."""
    if left == right:
        yield ()
        return
    search = Search(context, left, right)

    def by(tactic: Tactic, rule_set: RuleSet | None = None) -> Chain | None:
        forth, back = search.forms(rule_set) if rule_set else ((), ())
        if depth < _DEEPEST and (forth or back or not rule_set):
            with suppress(SpentError), context.sharing(limits.PROOF_WORK // (3 + depth)):
                chain = tactic(
                    context, partial(prove_equal, context, depth=depth + 1), end(left, forth), end(right, back)
                )
                return None if chain is None else joined(forth, chain, back)
        return None

    def by_trial(share: int, *lemmas: str) -> Chain | None:
        with suppress(SpentError), context.sharing(limits.PROOF_WORK // (share + 5 * depth)):
            return search.by_trial(lemmas)
        return None

    is_plain = needs_only_two_moments(n.System(left, right), context.premises)

    # An attempt is made while no proof is found, or the shortest has more lines than the number beside it.
    rounds: list[tuple[float, Callable[[], Chain | None]]] = [
        (0, lambda: None if is_plain else by(by_named_laws)),
        (inf, partial(by, _by_laws)),
        (inf, partial(by, by_chain_rule)),
        (1, search.by_one_rule),
        (2, partial(by, by_analysis)),
        (2, partial(by, _part_by_part)),
        (4, search.by_normal_forms),
        (inf, lambda: by(by_named_laws) if is_plain else None),
        (8, partial(by_trial, 15, "lemmas")),
        (inf, partial(by, _in_components)),
        (8, partial(by, _multiplying_through)),
        (inf, partial(by, _telescoping_either_side)),
        (inf, partial(by, _part_by_part, OUTWARD)),
        (inf, partial(by, _part_by_part, JOINING)),
        (inf, partial(by_trial, 3, "lemmas", "late-lemmas")),
        (inf, partial(by, _multiplying_through, OUTWARD)),
        (inf, partial(by, _entry_by_entry)),
    ]
    found: list[Chain] = []
    for enough, attempt in rounds:
        if not found or lines(found[0]) > enough:
            with suppress(SpentError) if found else nullcontext():
                found += [chain for chain in [attempt()] if chain is not None]
            found.sort(key=lines)
    yield from found


Prove = Callable[[Node, Node], Chain | None]
Tactic = Callable[[ProofContext, Prove, Node, Node], Chain | None]


def _by_laws(context: ProofContext, _: Prove, left: Node, right: Node) -> Chain | None:
    return by_laws(context, left, right)


def _part_by_part(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Where the sides have the same form, works only on the parts that differ."""
    if type(left) is not type(right) or left.data != right.data or not left.args:
        return None
    if isinstance(left, n.Binder) and left.args[1] != right.args[1] and left.index not in right.symbols:
        assert isinstance(right, n.Binder)
        renamed = rename_index(right, left.index)
        chain = _part_by_part(context, prove, left, renamed)
        return None if chain is None else (*chain, equal(renamed, right, "rename-index"))
    if type(left) is n.Add and (chain := _other_terms(context, prove, left, right)) is not None:
        return chain
    pairs = list(zip(left.args, right.args, strict=False))
    if isinstance(left, n.Binder) and left.domain != right.domain:
        return None
    if len(left.args) != len(right.args) or not all(a == b or context.plausible(a, b) for a, b in pairs):
        return None
    whole: Chain = ()
    for k, (a, b) in enumerate(pairs):
        if (chain := prove(a, b)) is None:
            return None
        whole += inside(left.rebuild([*right.args[:k], *left.args[k:]]), (k,), chain)
    return whole


def _other_terms(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Leaves alone the terms that both sides have."""
    ours, theirs = [], list(right.args)
    for k, term in enumerate(left.args):
        theirs.remove(term) if term in theirs else ours.append(k)
    if not ours or len(ours) == len(left.args):
        return None

    def among_others(part: Node) -> Node:
        return add(*(part if k == ours[0] else t for k, t in enumerate(left.args) if k not in ours[1:]))

    a, b = add(*(left.args[k] for k in ours)), add(zero(left.shape), *theirs)
    if (chain := prove(a, b)) is None:
        return None
    bracketed = n.Add(*(a if k == ours[0] else t for k, t in enumerate(left.args) if k not in ours[1:]))
    steps = tuple(map(_unbracketed, inside(bracketed, (ours[0],), chain)))
    return (*bridge(context, left, among_others(a)), *steps, *bridge(context, among_others(b), right))


def _unbracketed(link: Step) -> Step:
    """A step in a sum, without the bracket round the terms that it works on."""
    if link.substeps and not has_aside(link):
        link = replace(link, substeps=tuple(map(_unbracketed, link.substeps)))
    before, after = (add(*line.args) for line in (start_of(link), link.expr))
    ends = [
        (old, new) for old, new in ((start_of(link), before), (link.expr, after)) if old != new and link.certificates
    ]
    regrouping = (certificate for pair in ends for certificate in equal(*pair, "regroup").certificates)
    return replace(link, before=before, expr=after, certificates=(*link.certificates, *regrouping))


def _multiplying_through(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Clears the inverse of a sum or a block matrix from the ends of the terms, and compares what is left."""
    parts = [split(term).chain for side in sorted((left, right), key=length) for term in terms(side)]
    first, last = (_to_clear([chain[place] for chain in parts if chain]) for place in (0, -1))
    if first and (len(parts) > 2 or len(parts[0]) == 1 or not _to_clear(parts[1][-1:] + parts[0][-1:])):
        last = None
    if not (first or last) or left.scalar:
        return None
    ends = [mul(*filter(None, (first, side, last))) for side in (left, right)]
    a, b = sorted((end(side, context.follow(side, ("cancel-inverse",))) for side in ends), key=length, reverse=True)
    if (chain := prove(a, b)) is None:
        return None
    by = " and ".join(f"on the {side} by ${latex(m)}$" for side, m in (("left", first), ("right", last)) if m)
    note = f"Multiply both sides {by}, and compare the products."
    return (with_aside(equal(left, right, "undo-product"), a, note, chain),)


def _to_clear(factors: Sequence[Node]) -> Node | None:
    found = (inverted(factor) for factor in factors)
    return next((f[0] for f in found if f and not f[1] and has(f[0], n.Add, n.Block, n.Sum)), None)


def _telescoping_either_side(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    if (chain := _telescoping(context, prove, left, right)) is not None:
        return chain
    chain = _telescoping(context, prove, right, left)
    return None if chain is None else backwards(chain)


def _telescoping(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Where a sum is said to be F(n), shows that each term is F(k) - F(k - 1). So too for a product."""
    if not isinstance(left, n.Sum | n.Product) or left.conditions or has(right, type(left), n.Stack) or not left.scalar:
        return None
    sizes, k = [s for s in left.upper.symbols if s in right.symbols], left.index
    if len(sizes) != 1 or sizes[0] in left.arg.symbols | left.lower.symbols or k in right.symbols:
        return None

    def tidied(node: Node) -> Node:
        return end(node, context.follow(node, ("minus-bracket", "collect", "arithmetic")))

    def total(last: Node) -> Node:
        return tidied(substitute(right, {sizes[0]: tidied(add(last, subtract(sizes[0], left.upper)))}))

    def change(last: Node, first: Node) -> Node:
        ends = total(last), total(subtract(first, ONE))
        return n.Add(ends[0], n.Neg(ends[1])) if type(left) is n.Sum else n.Div(*ends)

    term, whole = change(k, k), change(left.upper, left.lower)
    if not context.plausible(left, left.over(term)):
        return None
    each, last = prove(left.arg, term), prove(whole, right)
    if each is None or last is None:
        return None
    return (*inside(left, (0,), each), equal(left.over(term), whole, "telescope"), *last)


def _in_components(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    forth, back = (in_components(context, side) for side in (left, right))
    chain = prove(end(left, forth), end(right, back)) if forth or back else None
    return None if chain is None else joined(forth, chain, back)


def _entry_by_entry(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    if left.scalar or not has(
        n.System(left, right), n.Hadamard, n.Diag, n.Entry, n.Call, n.Softmax, n.Ones, n.Div, n.Stack
    ):
        return None
    indices: list[Node] = []
    for _ in range(1 if 1 in left.shape else 2):
        indices.append(fresh_index(left, right, *indices))
    first = n.Entry(left, *indices)
    if (chain := prove(first, n.Entry(right, *indices))) is None:
        return None
    return (with_aside(equal(left, right, "equal-entries"), first, "Compare the two sides entry by entry.", chain),)
