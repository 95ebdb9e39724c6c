"""An implication that only rearranges the derivatives of unknown functions holds if it does whatever they are."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra.signs import properties
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import substitute, subterms
from derive.latex.printing.write import latex


def with_free_derivatives(claim: Node, premises: Sequence[Node]) -> Node | None:
    """The claim with a symbol for each derivative, where nothing ties those to each other or to their functions."""
    if type(claim) is not n.Implies or not has(claim, n.Derivative):
        return None
    before, after = (dict.fromkeys(p for p in subterms(side) if type(p) is n.Derivative) for side in claim.args)
    functions = {derivative.arg for derivative in before}
    is_plain = all(type(f) is n.Symbol and f.properties <= {"symmetric"} for f in functions)
    is_tied = any(not functions.isdisjoint(premise.symbols) for premise in premises)
    if is_tied or not is_plain or not after or not after.keys() <= before.keys():
        return None
    if len({d.variable for d in before}) > 1 or any(d.arg == d.variable or not d.variable.scalar for d in before):
        return None
    if not claim.args[1].symbols <= claim.args[0].symbols:  # it may solve a differential equation
        return None
    return substitute(claim, {d: n.Symbol(f"{{{latex(d)}}}", d.shape, properties(d.arg)) for d in before})
