"""Information by the chain rule, where the unknowns enter a model through one parameter of its distribution."""

from __future__ import annotations

from typing import NamedTuple

from derive.algebra.domains import is_affine
from derive.engine.certified_steps import new_name
from derive.engine.models.likelihood import model_of
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import depends, has, operations
from derive.expressions.shapes import SCALAR
from derive.expressions.walk import subterms
from derive.kernel.model import Source
from derive.kernel.problem import Problem
from derive.latex.distributions import density, properties_in

_CANONICAL = (("exp",), ("sigmoid",))  # the logarithm undoes these, so the second derivative is quickly found


class Link(NamedTuple):
    parameter: Node  # as a function of the unknowns
    name: n.Symbol
    plain: Source  # one observation, with that name in place of the parameter


def link_of(problem: Problem) -> Link | None:
    """A sum, a multiple or a whole power is as quickly differentiated twice."""
    (source, *others), unknowns = model_of(problem).data, problem.unknowns
    law = source.distribution
    if others or not law or law.family.is_vector or not source.variable.scalar:
        return None
    held = [k for k, parameter in enumerate(law.args) if depends(parameter, *unknowns)]
    if len(held) != 1 or "abs" in operations(density(law, source.variable)) or has(law, n.Binder):
        return None
    parameter = law.args[held[0]]
    if parameter.data in _CANONICAL and is_affine(parameter.args[0], unknowns):
        return None
    curved = (
        p for p in subterms(parameter) if isinstance(p, n.Call | n.Apply) or (type(p) is n.Pow and p.args[1].symbols)
    )
    if not parameter.scalar or not any(depends(part, *unknowns) for part in curved):
        return None
    letter, declaration = [*law.family.parameters.items()][held[0]]
    name = new_name([letter, *"uvw"], SCALAR, problem.expr, *problem.premises).name
    u = n.Symbol(name, properties=properties_in(declaration))
    plain = n.Distribution(law.name, *(u if k in held else arg for k, arg in enumerate(law.args)))
    return Link(parameter, u, Source(source.variable, n.Density(source.variable, plain)))
