r"""Claims that follow by algebra from a law which is given as a product, such as p(D | w) = \prod_i p(x_i | w).

A table of so many variables is too large to draw. What holds for any positive functions holds for laws too.
"""

from __future__ import annotations

from collections.abc import Sequence

from derive.expressions import nodes
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, has
from derive.expressions.walk import transform


def as_algebra(claim: Node, statements: Sequence[Node]) -> tuple[Node, list[Node]] | None:
    """The claim with each factorisation put in and each law an unknown function, and the premises that still apply."""
    products = {
        each.args[0]: each.args[1]
        for each in conjuncts(*statements)
        if type(each) is nodes.Equation and type(each.args[0]) is nodes.Law and has(each.args[1], nodes.Product)
    }
    written_out = transform(claim, products.get)
    if written_out == claim or has(written_out, nodes.Average, nodes.Divergence, nodes.Total, nodes.Moment):
        return None
    return transform(written_out, _as_function), [each for each in conjuncts(*statements) if not has(each, nodes.Law)]


def _as_function(law: Node) -> Node | None:
    if type(law) is not nodes.Law:
        return None
    of, given = (",".join(item.data[0].name for item in items) for items in (law.of, law.given))
    function = nodes.Symbol(rf"\square_{{{law.measure.name}({of}|{given})}}")
    arguments = [argument for item in (*law.of, *law.given) for argument in item.args]
    return nodes.Call("exp", nodes.Apply(function, *arguments, *law.measure.args))
