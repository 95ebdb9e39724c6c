"""From a claim to its checked derivation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.algebra.length import length
from derive.engine.prove.implications import implied
from derive.engine.prove.tactics import proofs
from derive.engine.prove.workshop import SpentError, Workshop, has
from derive.engine.prove.writing import write
from derive.engine.record import Derivation
from derive.engine.sheet import Sheet
from derive.engine.solving.roots import NoRootError
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.oracle.oracle import Oracle

# Symbols of the premises that are worth solving numerically to check a step, without and with an inverse in them.
_HARDEST_PREMISES = {False: 60, True: 25}


def prove(claim: Node, premises: Sequence[Node] = ()) -> Derivation | None:
    """The steps from one side of a true claim to the other, or None if the budget finds none."""
    sheet = Sheet()
    for link in _links(claim):
        if not _prove_link(sheet, link, premises):
            return None
    sheet.amend(is_result=True)
    return Derivation("prove", "A proof", claim, tuple(sheet.steps), sheet.line, premises=tuple(premises))


def _links(claim: Node) -> Iterator[Node]:
    if type(claim) is n.System:
        yield from (link for part in claim.args for link in _links(part))
    elif type(claim) is n.Implies and claim.both_ways:
        yield from (n.Implies(*claim.args[::order]) for order in (1, -1))
    else:
        yield claim


def _prove_link(sheet: Sheet, link: Node, premises: Sequence[Node]) -> bool:
    """Adds the first proof that the oracle confirms."""
    if not isinstance(link, n.Equation | n.Implies):
        return False
    left, right = link.args
    if not sheet.steps or sheet.line != left:
        sheet.state(left)
    shop, start = Workshop(premises), sheet.mark()._replace(claims=())
    with suppress(SpentError, NoRootError, DeriveError):
        if type(link) is n.Implies:
            sheet.restore(start)
            if left == right:
                write(sheet, ())
            return (left == right or implied(shop, sheet, right)) and _confirmed(sheet, premises)
        for chain in proofs(shop, left, right):
            sheet.restore(start)
            write(sheet, chain)
            if _confirmed(sheet, premises):
                return True
    return False


def _confirmed(sheet: Sheet, premises: Sequence[Node]) -> bool:
    """Most steps are identities, and points that obey no premise are the cheaper and the stricter test of them."""
    for oracle in (Oracle(frugal=True), Oracle(premises, frugal=True)) if premises else ():
        sheet.claims = [claim for claim in sheet.claims if not oracle.confirms(*claim)]
    if sheet.claims and sum(map(length, premises)) > _HARDEST_PREMISES[has(n.System(*premises), n.Inverse)]:
        return False
    try:
        sheet.checked(premises)
    except DeriveError:
        return False
    return True
