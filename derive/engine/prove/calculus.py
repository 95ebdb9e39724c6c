"""Working out the derivatives in a line, so that the rest of a proof is algebra."""

from __future__ import annotations

from dataclasses import replace

from derive.algebra.length import length
from derive.algebra.terms import rebuilt
from derive.engine.differentiate import differentiate, has_derivative, prepare
from derive.engine.premises import depending_on
from derive.engine.prove.chains import Chain, end, inside, step
from derive.engine.prove.workshop import Workshop
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import Path, positions, replace_at


def differentiated(shop: Workshop, line: Node) -> Chain:
    """The innermost derivative first. One that no rule reaches is left as it is."""
    chain: Chain = ()
    stuck: list[Node] = []
    while found := _innermost(line, stuck):
        path, derivative = found
        if worked := _worked_out(shop, derivative):
            chain += inside(lambda part: replace_at(line, path, part), worked)  # noqa: B023
            line = end(line, chain)
        stuck += [] if worked and not has_derivative(worked[-1].expr) else [end(derivative, worked)]
    return chain


def _innermost(line: Node, stuck: list[Node]) -> tuple[Path, n.Derivative] | None:
    found = [(path, part) for path, part in positions(line) if type(part) is n.Derivative and part not in stuck]
    return max(found, key=lambda place: len(place[0])) if found else None


def _worked_out(shop: Workshop, derivative: n.Derivative) -> Chain:
    f, variable = derivative.args
    shop.budget.spend(10 * length(f))
    chain = shop.unfold(f, depending_on(shop.definitions, [variable]))
    try:
        sheet = Sheet(end(f, chain))
        prepare(sheet, variable)
        chain = inside(lambda part: rebuilt(derivative, [part, variable]), (*chain, *sheet.steps[1:]))
        sheet = Sheet(start := end(derivative, chain))
        result = differentiate(sheet, then=lambda _: None)
    except DeriveError:
        return ()
    if sheet.steps[0].expr == start and all(line.before is not None for line in sheet.steps[1:]):
        return (*chain, *sheet.steps[1:])
    # The differential is worked out beside the chain, and the derivative is read from it.
    stated = max(k for k, line in enumerate(sheet.steps) if line.before is None)
    read, *rest = sheet.steps[stated + 1 :] or [step(start, result, "read-gradient")]
    return (*chain, replace(read, substeps=tuple(sheet.steps[:stated])), *rest)
