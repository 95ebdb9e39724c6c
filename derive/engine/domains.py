"""Where an expression is defined."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.algebra.rational import shortest_fraction
from derive.algebra.signs import NEGATIVE, NONPOSITIVE, NOUGHT, POSITIVE, definiteness, has_property, properties, signs
from derive.algebra.terms import split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, value_of
from derive.expressions.node import Node
from derive.expressions.walk import subterms
from derive.latex.write import latex
from derive.rules.patterns import depends
from derive.rules.rule import needing


def _demands(expr: Node) -> Iterator[tuple[Node, str]]:
    """Each part that must be positive, nonnegative, nonzero or invertible."""
    for part in subterms(expr):
        if type(part) is n.Inverse:
            yield part.arg, "invertible"
        elif type(part) is n.Div and part.args[1].scalar:
            term = split(part.args[1])
            yield from (
                (base, "nonzero") for base, k in (term.scalars if term.coefficient else [(part.args[1], 1)]) if k > 0
            )
        elif type(part) is n.Div:
            yield part.args[1], "nonzero in every entry"
        elif type(part) is n.Call and part.name in ("log", "sqrt"):
            yield part.arg, "positive" if part.name == "log" else "nonnegative"
        elif type(part) is n.Pow:
            k = value_of(part.args[1])
            if k is not None and k.denominator == 1:
                yield from [(part.arg, "invertible")] if k < 0 else []
            elif (part.scalar and not all("size" in s.properties for s in part.args[1].symbols)) or k is not None:
                yield part.arg, "positive"


def fault(expr: Node) -> str | None:
    """Why the expression has no value anywhere, if its form shows that."""
    for part, kind in _demands(expr):
        found = signs(part)
        if found == NOUGHT and kind != "nonnegative":
            return "a logarithm is undefined" if kind == "positive" else "it divides by zero"
        if kind in ("positive", "nonnegative") and found <= (NONPOSITIVE if kind == "positive" else NEGATIVE):
            return f"{'a logarithm' if kind == 'positive' else 'a root'} is undefined"
    return None


def _is_met(part: Node, kind: str) -> bool:
    if has_property(part, kind) or ("nonzero" in kind and has_property(part, "positive")):
        return True
    return type(part) is n.Add and part.scalar and has_property(shortest_fraction(part), "positive")


def domain_conditions(*exprs: Node) -> list[str]:
    """What the declarations leave open, of all that these expressions need."""
    unmet = dict.fromkeys(d for expr in exprs for d in _demands(expr) if d[0].symbols and not _is_met(*d))
    positive = {part for part, kind in unmet if kind == "positive"}
    positive |= {part.args[0] for part in positive if type(part) is n.Det}
    return [c for part, kind in unmet if kind == "positive" or part not in positive for c in needing(part, kind)]


def conditions_on_value(x: Node, value: Node) -> list[str]:
    """What it takes for a solution to lie in its unknown's declared domain, in terms of the data."""
    held, term = properties(x), split(value)
    unsettled = [base for base, _ in term.scalars if not has_property(base, "positive")]
    if "probability" in held and value.symbols:
        return [f"$0 < {latex(value)} < 1$"] if value.scalar else []
    if "positive" in held and value.symbols:
        if not term.chain and term.coefficient > 0 and len(unsettled) == 1 and unsettled[0] != value:
            return conditions_on_value(x, unsettled[0])
        return list(needing(value, "positive"))
    if "positive definite" not in held:
        return []
    total = next((part for part in subterms(value) if type(part) is n.Sum and len(split(part.arg).chain) == 2), None)
    if (
        total is None
        or unsettled
        or len(term.chain) > 1
        or total.lower != ONE
        or term.chain[0] not in (total, n.Inverse(total))
    ):
        return list(needing(value, "positive definite"))
    more = ">" if any(type(part) is n.Sum for part in subterms(total.arg)) else r"\ge"  # a mean uses one up
    enough = (
        rf", which needs ${latex(total.upper)} {more} {total.shape[0]}$"
        if split(total.arg).chain[0].shape[1] == 1
        else ""
    )
    return [c + ("" if "?" in enough else enough) for c in needing(total, "positive definite")]


def is_affine(node: Node, unknowns: Sequence[Node]) -> bool:
    def varies(part: Node) -> bool:
        return any(depends(part, x) for x in unknowns)

    if node in unknowns or not varies(node):
        return True
    if isinstance(node, n.Mul | n.Hadamard | n.Kronecker):
        held = [arg for arg in node.args if varies(arg)]
        return len(held) == 1 and is_affine(held[0], unknowns)
    linear = isinstance(
        node, n.Add | n.Neg | n.Transpose | n.Trace | n.Sum | n.Diag | n.Vec | n.Entry | n.Block | n.Equation
    )
    return (linear or (type(node) is n.Div and not varies(node.args[1]))) and all(
        is_affine(a, unknowns) for a in node.args
    )


def is_smooth_on_convex_domain(f: Node, unknowns: Sequence[Node]) -> bool:
    """Whether the domain has no hole and f no kink, so that its curvature says something global."""

    def varies(part: Node) -> bool:
        return any(depends(part, x) for x in unknowns)

    demands = [(part, kind) for part, kind in _demands(f) if varies(part)]
    halves = {part for part, kind in demands if kind in ("positive", "nonnegative") and is_affine(part, unknowns)}
    if not all(part in halves or _keeps_away(part) for part, _ in demands):
        return False
    squares = {part.arg for part in subterms(f) if type(part) is n.Pow and value_of(part.args[1]) in (2, 4)}
    for part in filter(varies, subterms(f)):
        kinked = type(part) is n.Norm or (type(part) is n.Call and part.name in ("abs", "sign", "tan"))
        if kinked and (part not in squares or _occurs_bare(f, part)):
            return False
    return True


def _keeps_away(part: Node) -> bool:
    return (
        has_property(part, "positive")
        if part.scalar
        else definiteness(part) == POSITIVE or has_property(part, "positive")
    )


def _occurs_bare(f: Node, part: Node) -> bool:
    return any(part in p.args and not (type(p) is n.Pow and value_of(p.args[1]) in (2, 4)) for p in subterms(f))
