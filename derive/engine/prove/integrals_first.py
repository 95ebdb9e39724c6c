"""Proofs about integrals, series and limits: by one method that leads to the other side, or by working both out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from derive.algebra.canonical import signature
from derive.algebra.length import length
from derive.engine.analysis.evaluate import KINDS, applied, evaluate_analysis, facts_of, places
from derive.engine.prove.chains import Chain, end
from derive.engine.prove.derivatives_first import differentiated
from derive.engine.prove.frontier import joined
from derive.engine.prove.proof_context import ProofContext
from derive.engine.region import Region
from derive.engine.rewriting import rewriting_step
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import subterms
from derive.rules.catalogue import RULES
from derive.rules.rule import Focus
from derive.rules.rule_sets import LINEAR_ANALYSIS, METHODS_IN_PROOFS

Prove = Callable[[Node, Node], Chain | None]


def by_analysis(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    """Only lines that are left with the same integrals go on to the algebra."""
    if not has(n.System(left, right), *KINDS):
        return None
    starts = [_prepared(context, side) for side in (left, right)]
    for forth, back in _meetings(context, (left, right), starts):
        a, b = end(left, forth), end(right, back)
        if (forth or back) and _open_parts(a) == _open_parts(b) and (chain := prove(a, b)) is not None:
            return joined(forth, chain, back)
    return None


def _prepared(context: ProofContext, line: Node) -> Chain:
    chain = context.unfold(line)
    return (*chain, *differentiated(context, end(line, chain)))


def _meetings(context: ProofContext, sides: tuple[Node, Node], starts: list[Chain]) -> Iterator[list[Chain]]:
    def further(method: Callable[[Node], Chain], chains: list[Chain]) -> list[Chain]:
        return [(*chain, *method(end(side, chain))) for side, chain in zip(sides, chains, strict=True)]

    spread = partial(_throughout, context)
    if all(
        has(end(side, chain), n.Integral, n.Series, n.Total, n.Limit) for side, chain in zip(sides, starts, strict=True)
    ):
        yield further(spread, starts)
        for k in (0, 1):
            for step in _single_steps(context, end(sides[k], starts[k]), end(sides[1 - k], starts[1 - k])):
                yield further(spread, [(*chain, *step) if j == k else chain for j, chain in enumerate(starts)])
    worked = further(partial(_worked_out, context), starts)
    yield worked
    yield further(spread, worked)


def _open_parts(line: Node) -> set[object]:
    return {signature(part)[1] for part in subterms(line) if isinstance(part, KINDS)}


def _sheet(context: ProofContext, line: Node) -> Sheet:
    context.budget.spend(5 * length(line))
    return Sheet(line, region=Region(context.premises))


def _worked_out(context: ProofContext, line: Node) -> Chain:
    sheet = _sheet(context, line)
    with suppress(DeriveError):
        evaluate_analysis(sheet)
    return tuple(sheet.last_chain())


def _throughout(context: ProofContext, line: Node) -> Chain:
    """To integrals of single terms with no constant factor."""
    sheet = _sheet(context, line)
    sheet.rewrite(*LINEAR_ANALYSIS) if has(line, *KINDS) else None
    return tuple(sheet.last_chain())


def _single_steps(context: ProofContext, line: Node, goal: Node) -> Iterator[Chain]:
    for place in places(line, facts_of(_sheet(context, line))):
        focus = Focus(facts=place.facts, goal=goal)
        for rule in RULES.select(*METHODS_IN_PROOFS):
            if rewrite := applied(rule, place, goal):
                yield (rewriting_step(line, rule, ((place.path, rewrite),), focus),)
