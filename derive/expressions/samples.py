"""What an independent sample says of its members' covariance."""

from __future__ import annotations

from collections.abc import Container

from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import ordered_symbols, substitute


def uncorrelated(statement: Node, taken: Container[str] = ()) -> tuple[Node, ...]:
    """That two members have no covariance, and that their indices, which are not among the `taken`, differ."""
    if type(statement) is not n.Distributed or not statement.independent:
        return ()
    member = statement.variable
    indices = [symbol for symbol in ordered_symbols(member) if symbol.is_counter]
    spare = (build.index(each) for each in (*"ijklrs", *(f"i_{{{k}}}" for k in range(20))) if each not in taken)
    one, other = ({index: next(spare) for index in indices} for _ in range(2))
    covariance = n.Covariance(substitute(member, one), substitute(member, other))
    return n.Equation(covariance, build.zero(covariance.shape)), n.Comparison(
        r"\ne", one[indices[0]], other[indices[0]]
    )
