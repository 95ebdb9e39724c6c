"""Working out the derivatives in a line, so that the rest of a proof is algebra."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from derive.algebra.length import length
from derive.engine.calculus.differentiate import apply_derivative_rules, differentiate, has_derivative, prepare
from derive.engine.certified_steps import equal
from derive.engine.prove.chains import Chain, end, inside
from derive.engine.prove.proof_context import ProofContext
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import is_derivative
from derive.expressions.walk import Path, positions, substitute, subterms
from derive.kernel.authors_terms import AuthorsTerms
from derive.kernel.record import Step
from derive.kernel.stand_ins import StandIns
from derive.kernel.transcript import merged
from derive.premises.definitions import depending_on


def differentiated(context: ProofContext, line: Node) -> Chain:
    """The innermost derivative first. One that no rule reaches is left as it is."""
    chain = _without_primes(context, line)
    line = end(line, chain)
    stuck = list(context.held)
    while found := _innermost(line, stuck):
        path, derivative = found
        if worked := _worked_out(context, derivative):
            chain += inside(line, path, worked)
            line = end(line, chain)
        stuck += [] if worked and not has_derivative(worked[-1].expr) else [end(derivative, worked)]
    return chain


def _without_primes(context: ProofContext, line: Node) -> Chain:
    """Writes f'(x) as a derivative, where f has a definition."""
    written: dict[Node, Node] = {}
    for part in subterms(line):
        if (
            type(part) is n.Apply
            and part.primes
            and part.arg in context.definitions
            and type(part.args[-1]) is n.Symbol
        ):
            written[part] = reduce(n.Derivative, [part.args[-1]] * part.primes, n.Apply(*part.args))
    return (equal(line, substitute(line, written), "notation", "a prime is a derivative"),) if written else ()


def _innermost(line: Node, stuck: list[Node]) -> tuple[Path, Node] | None:
    found = [(path, part) for path, part in positions(line) if is_derivative(part) and part not in stuck]
    return max(found, key=lambda place: len(place[0])) if found else None


def _worked_out(context: ProofContext, derivative: Node) -> Chain:
    f, variable = derivative.args
    context.budget.spend(10 * length(f))
    chain = context.unfold(f, depending_on(context.definitions, [variable]))
    try:
        sheet = Sheet(end(f, chain))
        prepare(sheet, variable)
        chain = inside(derivative, (0,), (*chain, *sheet.last_chain()))
        start, stand_ins = end(derivative, chain), StandIns((variable,))
        sheet = Sheet(stand_ins.forward(start))
        if type(derivative) is n.Derivative:
            differentiate(sheet, then=lambda _: None)
        else:
            apply_derivative_rules(sheet, "d-matrices", "d-scalars")
    except DeriveError:
        return ()
    steps = tuple(sheet.steps)
    if stand_ins:
        steps = tuple(map(_by_compound, AuthorsTerms(start, stand_ins).steps(steps)))
    stated = max(k for k, line in enumerate(steps) if line.before is None)
    if len(steps) == stated + 1:
        return ()
    # Any lines before the derivative is last stated work out its differential.
    first = steps[stated + 1].widened(start, steps[stated + 1].expr, steps[stated].evidence)
    first = replace(first, certificates=first.evidence, substeps=steps[:stated])
    return (*chain, first, *steps[stated + 2 :])


def _by_compound(step: Step) -> Step:
    """A step that was made on a stand-in for the variable, which no rule can make again on the power itself."""
    if step.before is None:
        return replace(step, certificates=())
    if step.substeps:
        return merged(tuple(map(_by_compound, step.substeps)), step.reason)
    return equal(step.before, step.expr, "compound-variable", step.reason, [c.statement for c in step.conditions])
