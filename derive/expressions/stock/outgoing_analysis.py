"""Integrals, limits and cases as stock SymPy. Each function takes a node and the stock forms of its operands."""

from __future__ import annotations

from typing import Any

import sympy

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import rename_index

_SIDES = ("+-", "+", "-")


def unassumed(binder: n.Binder) -> Node:
    """Its variable goes where the limits say, so SymPy must not simplify by a sign that it has elsewhere."""
    old = binder.index
    return rename_index(binder, n.Symbol(old.name, old.shape, old.properties & {"integer", "index"}, old.tex))


def integral(node: Node, body: Any, variable: Any, ends: Any = ()) -> Any:
    return sympy.Integral(body, (variable, *ends)) if node.scalar and variable.is_Symbol else None


def limit(node: n.Limit, body: Any, variable: Any, target: Any) -> Any:
    return sympy.Limit(body, variable, *target, _SIDES[node.domain.data[0]]) if node.scalar else None


def evaluated(node: n.Evaluated, body: Any, variable: Any, ends: Any) -> Any:
    def at(end: Any, side: str) -> Any:
        has_value = not end.is_infinite and not body.subs(variable, end).has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)
        return sympy.Subs(body, variable, end) if has_value else sympy.Limit(body, variable, end, side)

    if not (node.scalar and node.index.scalar):
        return None
    if len(ends) == 1:
        return at(ends[0], "+-")
    lower, upper = ends
    from_lower, from_upper = "-+" if (upper - lower).is_extended_negative else "+-"
    return at(upper, from_upper) - at(lower, from_lower)


def cases(node: Node, *parts: Any) -> Any:
    return sympy.Piecewise(*zip(parts[::2], [*parts[1::2], True], strict=False)) if node.scalar else None


def indicator(node: Node, event: Any) -> Any:
    return cases(node, 1, event, 0)


def extremum(node: n.Extremum, *operands: Any) -> Any:
    return (sympy.Max if node.name == "max" else sympy.Min)(*operands) if node.scalar else None
