"""From a claim to its checked derivation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.engine.prove.implications import prove_implied
from derive.engine.prove.proof_context import ProofContext, SpentError
from derive.engine.prove.proportions import proportion_proofs
from derive.engine.prove.tactics import proofs
from derive.engine.prove.writing import write
from derive.engine.sheet import Sheet
from derive.engine.solve.roots import NoRootError
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts
from derive.kernel.confirmed import Confirmed
from derive.kernel.problem import Answer, Problem
from derive.kernel.refusals import Refused
from derive.rules.catalogue import RULES, Catalogue


def prove(claim: Node, premises: Sequence[Node] = (), rules: Catalogue = RULES) -> Confirmed | None:
    """The steps from one side of a true claim to the other, or None if the budget finds none."""
    sheet, links = Sheet(), list(_links(claim))
    for count, link in enumerate(links, 1):
        problem = Problem(
            "prove", claim if count == len(links) else n.System(*links[:count]), premises=tuple(premises), rules=rules
        )
        for _ in _attempts(sheet, link, ProofContext(premises, rules)):
            sheet.amend(is_result=count == len(links))
            with suppress(Refused):
                proof = Confirmed(problem, sheet.steps, Answer(sheet.line), title="A proof")
                break
        else:
            return None
    return proof


def _links(claim: Node) -> Iterator[Node]:
    for part in conjuncts(claim):
        both_ways = type(part) is n.Implies and part.both_ways
        yield from (n.Implies(*part.args[::order]) for order in (1, -1)) if both_ways else [part]


def _attempts(sheet: Sheet, link: Node, context: ProofContext) -> Iterator[None]:
    """Writes each proof that is found, in place of the one before."""
    if not isinstance(link, n.Equation | n.Implies | n.Proportion):
        return
    left, right = link.args[:2]
    if not sheet.steps or sheet.line != left:
        sheet.state(left)
    start = sheet.mark()
    with suppress(SpentError, NoRootError, DeriveError):
        if type(link) is n.Implies and left != right:
            yield from [None] * prove_implied(context, sheet, right)
            return
        for chain in proportion_proofs(context, link) if type(link) is n.Proportion else proofs(context, left, right):
            sheet.restore(start)
            write(sheet, chain)
            yield None
