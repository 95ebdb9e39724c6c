"""Working out the derivatives in a line, so that the rest of a proof is algebra."""

from __future__ import annotations

from dataclasses import replace

from derive.algebra.length import length
from derive.engine.compounds import StandIns
from derive.engine.differentiate import differentiate, has_derivative, prepare
from derive.engine.premises import depending_on
from derive.engine.prove.chains import Chain, end, inside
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
        chain = inside(lambda part: derivative.rebuild([part, variable]), (*chain, *sheet.steps[1:]))
        start, stand_ins = end(derivative, chain), StandIns((variable,))
        sheet = Sheet(stand_ins.forward(start))
        differentiate(sheet, then=lambda _: None)
    except DeriveError:
        return ()
    steps = stand_ins.restore(tuple(sheet.steps))
    stated = max(k for k, line in enumerate(steps) if line.before is None)
    if len(steps) == stated + 1:
        return ()
    # Any lines before the derivative is last stated work out its differential.
    return (*chain, replace(steps[stated + 1], before=start, substeps=steps[:stated]), *steps[stated + 2 :])
