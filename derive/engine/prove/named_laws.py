"""Proofs about named distributions: each side is worked out, and the values are compared."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from derive.engine.moments.working import work_out_moments, write_out_densities
from derive.engine.prove.chains import Chain, end
from derive.engine.prove.frontier import joined
from derive.engine.prove.proof_context import ProofContext
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has


def by_named_laws(
    context: ProofContext, prove: Callable[[Node, Node], Chain | None], left: Node, right: Node
) -> Chain | None:
    if not has(n.System(left, right, *context.premises), n.Distribution):
        return None
    sheets = [Sheet(side, rules=context.rewriters.catalogue) for side in (left, right)]
    with suppress(DeriveError):
        for sheet in sheets:
            work_out_moments(sheet, context.premises)
        for sheet in sheets if not any(sheet.steps[1:] for sheet in sheets) else ():
            sheet.rewrite("normal-product")
        for sheet in sheets if not any(sheet.steps[1:] for sheet in sheets) else ():
            write_out_densities(sheet)
        forth, back = (tuple(sheet.last_chain()) for sheet in sheets)
        chain = prove(end(left, forth), end(right, back)) if forth or back else None
        return None if chain is None else joined(forth, chain, back)
    return None
