"""How far an operator with no bracket reaches, where a law follows it."""

from __future__ import annotations

from derive.latex.syntax import Tree, spanning


def narrowed_logarithm(call: Tree) -> Tree:
    r"""\log p(x | z) p(z) is that of a joint law, and \log p(x) R or \log p(x) q(x) that of p(x) alone."""
    factors = call.parts[0].parts
    if call.parts[0].kind != "mul" or factors[0].kind != "law":
        return call
    covered, cut = set[str](), 0
    for factor in factors:
        is_kin = factor.kind == "law" and (factor.parts[0].text == "q") == (factors[0].parts[0].text == "q")
        variables = {item.parts[1].key for item in factor.parts[1].parts} if is_kin else set()
        if (not is_kin and factor.kind != "density") or variables & covered:
            break
        covered, cut = covered | variables, cut + 1
    if cut == len(factors):
        return call
    taken = spanning("mul", *factors[:cut]) if cut > 1 else factors[0]
    return spanning("mul", call.having(taken, *call.parts[1:]), *factors[cut:])


def narrowed_gradient(gradient: Tree) -> Tree:
    r"""A \nabla before a law, or before its logarithm, acts on that alone, as in \nabla p(x) / p(x)."""
    operand, variable = gradient.parts
    if operand.kind in ("mul", "transpose") or (operand.kind, operand.text) == ("frac", "/"):
        first = narrowed_gradient(gradient.having(operand.parts[0], variable))
        is_narrowed = first.kind != "derivative" or _is_of_a_law(first.parts[0])
        return operand.having(first, *operand.parts[1:]) if is_narrowed else gradient
    if operand.kind == "call" and (inner := operand.parts[0]).kind == "transpose" and _is_of_a_law(inner.parts[0]):
        return inner.having(gradient.having(operand.having(*inner.parts, *operand.parts[1:]), variable))
    return gradient


def _is_of_a_law(tree: Tree) -> bool:
    is_through = tree.kind == "derivative" or (tree.kind, tree.text) == ("call", "log")
    return _is_of_a_law(tree.parts[0]) if is_through else tree.kind in ("law", "density")
