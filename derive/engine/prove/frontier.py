"""Lines reached from the two sides of a claim, and the shortest chain through a pair that are alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from derive.algebra.canonical import SYMMETRIC, Signature, signature
from derive.algebra.chances import chance_of
from derive.algebra.terms import is_inner_product, split
from derive.engine.certified_steps import equal
from derive.engine.prove.chains import Chain, backwards, condensed, end, lines
from derive.engine.prove.proof_context import ProofContext
from derive.expressions import nodes as n
from derive.expressions.node import Node, memoised
from derive.expressions.walk import ordered_symbols, subterms
from derive.kernel.record import Step
from derive.latex.printing.write import latex
from derive.rules.catalogue import RULES
from derive.rules.rule_sets import SPELLING

_LONG = 6  # lines of a proof, beyond which routine steps share a line

# Why two scalars of one kind can be alike, though they are spelt differently.
_RESPELLINGS: dict[type[Node], tuple[str, str]] = {
    n.Trace: ("trace-turn", RULES["trace-like-terms"].reason),
    n.Mul: ("scalar-transpose", RULES["scalar-transpose"].reason),
    n.Det: ("det-transpose", RULES["det-transpose"].reason),
    n.Norm: ("rearrange", "a norm does not change with a sign or a transpose"),
    n.Pow: ("matrix-powers", "a power is a repeated product"),
}


class Frontier:
    def __init__(self, context: ProofContext, left: Node, right: Node) -> None:
        self._context, self.sides = context, (left, right)
        self._reached: tuple[dict[Signature, dict[Node, Chain]], ...] = ({}, {})
        for side, line in enumerate(self.sides):
            self._reached[side][signature(line)] = {line: ()}

    def extend(self, side: int, chain: Chain, more: Chain) -> Chain:
        """Notes each line that further steps reach, and returns the longer chain."""
        for link in more:
            chain = (*chain, link)
            alike = self._reached[side].setdefault(signature(link.expr), {})
            if link.expr not in alike or lines(chain) < lines(alike[link.expr]):
                alike[link.expr] = chain
        return chain

    def shortest(self) -> Chain | None:
        """Steps from the left are preferred, as those from the right are read backwards."""
        ahead, behind = self._reached
        pairs = [
            (4 * lines(forth) + 5 * lines(back) + _distance(a, b), a, b, forth, back)
            for key in ahead
            if key in behind
            for a, forth in ahead[key].items()
            for b, back in behind[key].items()
        ]
        if not pairs:
            return None
        _, a, b, forth, back = min(pairs, key=lambda pair: pair[0])
        return joined(forth, bridge(self._context, a, b), back)


def joined(forth: Chain, middle: Chain, back: Chain) -> Chain:
    """From the left side to a middle, and on to the right side by the steps that led away from it."""
    long = lines(forth) + lines(middle) + lines(back) > _LONG
    return (*condensed(forth, long), *middle, *backwards(condensed(back, long)))


def _distance(a: Node, b: Node) -> int:
    """What the bridge costs a reader, which is much if it takes several ideas at once."""
    if spelling(a) == spelling(b):
        return 0
    ideas = sum(_scalars(a, kind).keys() != _scalars(b, kind).keys() for kind in _RESPELLINGS)
    return 1 if _unnamed(a) == _unnamed(b) else 7 * max(1, ideas) ** 2


def bridge(context: ProofContext, a: Node, b: Node) -> Chain:
    """The steps between two lines that are alike."""
    if spelling(a) == spelling(b):
        return () if a == b else (equal(a, b, "rearrange"),)
    forth, back = context.follow(a, SPELLING), context.follow(b, SPELLING)
    cuts = sorted(((j, k) for j in range(len(forth) + 1) for k in range(len(back) + 1)), key=sum)
    j, k = next((c for c in cuts if spelling(end(a, forth[: c[0]])) == spelling(end(b, back[: c[1]]))), cuts[-1])
    a, b = end(a, forth[:j]), end(b, back[:k])
    middle = bridge(context, a, b) if spelling(a) == spelling(b) else (_respelt(a, b),)
    return (*forth[:j], *middle, *backwards(back[:k]))


def _respelt(a: Node, b: Node) -> Step:
    if _unnamed(a) == _unnamed(b) and _binders(a):
        return equal(a, b, "rename-index")
    for kind, (rule, reason) in _RESPELLINGS.items():
        ours, theirs = (_scalars(line, kind) for line in (a, b))
        if changed := [node for x, y in ((ours, theirs), (theirs, ours)) for key, node in x.items() if key not in y]:
            if kind is n.Trace and _only_turned(ours, theirs):
                return equal(a, b, rule)
            if kind is n.Mul and not (ours and theirs):
                return equal(a, b, "scalar-front", "a scalar may stand anywhere in a product")
            symmetric = [f"${latex(s)}$" for s in ordered_symbols(*changed) if s.properties & SYMMETRIC]
            if symmetric and kind in (n.Trace, n.Mul):
                reason += f", and the symmetry of {', '.join(symmetric)}"
            return equal(a, b, rule, reason)
    flips = [sum(type(part) is n.Transpose and bool(part.arg.args) for part in subterms(line)) for line in (a, b)]
    return equal(a, b, "regroup" if flips[0] == flips[1] else "transpose-inside")


def _binders(line: Node) -> list[n.Counted]:
    return [part for part in subterms(line) if isinstance(part, n.Counted)]


def _scalars(line: Node, kind: type[Node]) -> dict[Hashable, Node]:
    """The inner products, traces or such in a line, by their spelling."""
    parts = [part for part in subterms(line) if type(part) is kind]
    if kind is n.Mul:
        parts = [base for part in parts for base, _ in split(part).scalars if is_inner_product(base)]
    return {_unnamed(part): part for part in parts if kind is not n.Pow or not part.scalar}


def _only_turned(*traces: dict[Hashable, Node]) -> bool:
    def turns(trace: Node) -> frozenset[Hashable]:
        chain = tuple(map(_unnamed, split(trace.args[0]).chain))
        return frozenset(chain[k:] + chain[:k] for k in range(len(chain)))

    ours, theirs = ({turns(trace) for trace in side.values()} for side in traces)
    return ours == theirs


@memoised
def spelling(node: Node) -> Hashable:
    """The same for lines that differ only in the order of terms and scalars, and in idle brackets."""
    return _spelling(node, True)


@memoised
def _unnamed(node: Node) -> Hashable:
    """The spelling, with every index alike."""
    return _spelling(node, False)


def _spelling(node: Node, named: bool) -> Hashable:
    of, term = spelling if named else _unnamed, split(node)
    if type(node) is n.Symbol:
        return node if named or not node.is_index else "index"
    if term.scalars != ((node, 1),) and term.chain != (node,):
        scalars = frozenset(Counter((of(base), k) for base, k in term.scalars).items())
        return term.coefficient, scalars, tuple(map(of, term.chain))
    parts = tuple(map(of, node.args))
    if chance := chance_of(node):
        return chance.kind.__name__, chance.measure, frozenset(map(of, chance.of)), frozenset(map(of, chance.given))
    return (
        type(node).__name__,
        () if type(node) is n.Total else node.data,
        frozenset(Counter(parts).items()) if isinstance(node, n.Add | n.Hadamard | n.Listed) else parts,
    )
