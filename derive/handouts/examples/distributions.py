"""What named distributions ask of an example's numbers: a domain for parameters, and a support for data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import subterms
from derive.handouts.examples.demands import Demand
from derive.kernel.model import Model, Source
from derive.kernel.transcript import Transcript
from derive.latex.distributions import parameter_conditions, support_conditions


def of_distributions(
    derivation: Transcript, model: Model | None, givens: Sequence[Node], targets: Sequence[Node]
) -> Iterator[Demand]:
    """Only a variable that the targets need is held to its support. A posterior's own variable has no number."""

    def is_needed(law: n.Distributed | Source) -> bool:
        return any(depends(target, law.variable) for target in targets)

    parts = [part for node in (*givens, derivation.subject) for part in subterms(node)]
    demands = [
        Demand(condition, "domain", origin=part)
        for part in parts
        if type(part) is n.Distribution
        for condition in parameter_conditions(part)
    ]
    for law in (given for given in givens if type(given) is n.Distributed and is_needed(given)):
        inside = support_conditions(law.distribution, law.variable)
        demands[:0] = (Demand(condition, "values", origin=law.distribution) for condition in inside)
    for source in filter(is_needed, model.data if model else ()):
        if type(source.density) is not n.Density:
            demands[:0] = (Demand(bound, "support") for bound in source.support)
        if source.members and source.variable.scalar:
            extremes = (source.over(kind, source.variable) for kind in (n.Smallest, n.Largest))
            demands.append(Demand(n.Comparison("<", *extremes), "custom"))  # a sample is seldom all alike
    unnumbered = derivation.unknowns if derivation.verb == "posterior" else ()
    yield from (demand for demand in demands if not depends(demand.statement, *unnumbered))
