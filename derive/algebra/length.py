"""About how many symbols an expression takes on the page. Strategies keep the shorter of two forms."""

from __future__ import annotations

from derive.expressions import nodes as n
from derive.expressions.node import Node, memoised

# The symbols of the operation itself, beyond its operands.
_OWN = {n.Transpose: 2, n.Inverse: 3, n.Pow: 1, n.Trace: 4, n.Diag: 4, n.Vec: 4, n.Norm: 2, n.Sum: 4, n.Product: 4}
_OWN[n.Range] = 0
_LOOSE = (n.Add, n.Neg, n.Hadamard, n.Kronecker)  # bracketed as a factor


@memoised
def length(node: Node) -> int:
    kind, args = type(node), node.args
    if isinstance(node, n.Number):
        value = node.value
        return sum(1 + k.bit_length() // 4 for k in node.data) + (1 if value.denominator > 1 else -1)
    if not args:
        return 1
    inside = sum(map(length, args))
    if kind is n.Add:
        return inside + sum(type(arg) is not n.Neg for arg in args[1:])
    if kind is n.Mul:
        unmerged = sum(2 for arg in args if type(arg) is n.Pow and arg.args[1].symbols and arg.arg in args)  # a^k a
        return inside + unmerged + sum(2 for arg in args if isinstance(arg, (*_LOOSE, n.Mul)))
    if kind in (n.Transpose, n.Inverse, n.Pow):
        return inside + _OWN[kind] + 2 * isinstance(args[0], (*_LOOSE, n.Mul, n.Div, n.Binder))
    if kind is n.Div and any(type(t) is n.Div for arg in args for t in _unsigned_terms(arg)):
        return inside + 5  # a fraction in a fraction reads worse than its symbols suggest
    if kind in (n.Neg, n.Div, n.Member, n.Entry, n.Hadamard, n.Kronecker):
        return inside + max(1, len(args) - 1) + 2 * (kind is n.Neg and type(args[0]) is n.Add)
    return inside + _OWN.get(kind, 3)


def _unsigned_terms(node: Node) -> list[Node]:
    """The factors of its terms, looking through brackets."""
    return (
        [part for arg in node.args for part in _unsigned_terms(arg)] if type(node) in (n.Add, n.Neg, n.Mul) else [node]
    )
