"""Multiplying out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

from derive import limits
from derive.algebra.canonical import merge_powers
from derive.algebra.terms import Term, join, leading_positive, rebuilt, split
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import add, factors, mul, neg, terms, transpose
from derive.expressions.node import Node
from derive.rules.parts import whole_exponent
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()


def _is_minus_bracket(term: Node) -> bool:
    return type(term) is n.Neg and type(term.arg) is n.Add


def opened_sum(*operands: Node) -> Node:
    """The sum, with no bracket after a minus sign."""
    parts = (term for operand in operands for term in terms(operand))
    return add(*(add(*map(neg, part.args[0].args)) if _is_minus_bracket(part) else part for part in parts))


def _summands(factor: Node, focus: Focus) -> Sequence[Node]:
    if type(factor) is n.Add and focus.involves(factor):
        return factor.args
    if type(factor) is n.Transpose and type(factor.arg) is n.Add and focus.involves(factor):
        return [transpose(term) for term in factor.arg.args]
    return (factor,)


def _within_limit(count: int) -> None:
    if count > limits.TERMS:
        raise LimitError(f"multiplying this out gives more than {limits.TERMS} terms", hint="Work on a smaller part.")


def _power(node: Node, focus: Focus) -> Node | None:
    base, k = node.args[0], whole_exponent(node)
    parts = _summands(base, focus)
    if len(parts) == 1 or k is None or k < 2:
        return None
    if not base.scalar:
        _within_limit(len(parts) ** k)
        return add(*(mul(*operands) for operands in product(parts, repeat=k)))
    _within_limit(comb(k + len(parts) - 1, k))
    expanded = []
    for choice in map(Counter, combinations_with_replacement(range(len(parts)), k)):
        term = Term(factorial(k) // prod(map(factorial, choice.values())))
        for place, times in choice.items():
            term = term.times(split(parts[place]).raised(times))
        expanded.append(join(merge_powers(term)))
    return add(*expanded)


def _term(node: Node, operands: Sequence[Node], keeps_brackets: bool) -> Node:
    """One term of the product, with its sign in front. A bracket round each chain shows where that came from."""
    unsigned = [operand.args[0] if type(operand) is n.Neg else operand for operand in operands]
    are_chains = not any(f.scalar or type(f) is n.Identity for operand in unsigned for f in factors(operand))
    result = n.Mul(*unsigned) if keeps_brackets and are_chains else rebuilt(node, unsigned)
    return neg(result) if sum(type(operand) is n.Neg for operand in operands) % 2 else result


@RULES.computed(
    "multiply-out", "(A + B)(C - D) = AC - AD + BC - BD", "A: m x n; B: m x n; C: n x p; D: n x p", "multiply out"
)
def _multiply_out(
    node: n.Mul | n.Neg | n.Div | n.Pow | n.Hadamard | n.Kronecker, focus: Focus
) -> Node | Rewrite | None:
    if type(node) is n.Neg:
        inner = node.arg
        opens = type(inner) is n.Add and focus.involves(inner)
        return Rewrite(add(*map(neg, inner.args)), "remove the bracket") if opens else None
    if type(node) is n.Pow:
        return _power(node, focus)
    if type(node) is n.Div:
        parts = _summands(node.args[0], focus)
        pieces = [neg(n.Div(p.args[0], node.args[1])) if type(p) is n.Neg else n.Div(p, node.args[1]) for p in parts]
        return Rewrite(add(*pieces), "divide term by term") if len(parts) > 1 else None
    choices = [_summands(factor, focus) for factor in node.args]
    count = prod(map(len, choices))
    if count == 1:
        return None
    _within_limit(count)
    is_inner = type(node) is n.Mul and node.scalar and len(choices) == 2 and all(len(choice) > 1 for choice in choices)
    return add(*(_term(node, operands, is_inner) for operands in product(*choices)))


@RULES.computed("minus-bracket", "A - (B - C) = A - B + C", "A: m x n; B: m x n; C: m x n", "remove the bracket")
def _open_negated(node: n.Add, _: Focus) -> Node | None:
    return opened_sum(node) if any(map(_is_minus_bracket, node.args)) else None


@RULES.computed(
    "turn-bracket",
    r"-\frac{c}{a - b} = \frac{c}{b - a}",
    "a: scalar; b: scalar; c: scalar",
    "turn the difference round",
)
def _turned(node: n.Neg, _: Focus) -> Node | None:
    term = split(node)
    for place, (base, k) in enumerate(term.scalars if term.coefficient < 0 and type(node.arg) is not n.Add else ()):
        if type(base) is n.Add and isinstance(k, int) and k % 2 and any(type(t) is n.Neg for t in base.args):
            turned = (leading_positive([neg(t) for t in base.args]), k)
            return join(
                Term(-term.coefficient, (*term.scalars[:place], turned, *term.scalars[place + 1 :]), term.chain)
            )
    return None
