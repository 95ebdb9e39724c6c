"""Where an expression is defined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derive.algebra.conditions import needing
from derive.algebra.rational import shortest_fraction
from derive.algebra.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NOUGHT,
    definiteness,
    has_property,
    signs,
)
from derive.algebra.terms import split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, power, subtract, terms, value_of
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, depends, has, is_whole
from derive.expressions.walk import subterms


def demands(expr: Node) -> Iterator[tuple[Node, str]]:
    """Each part that must be positive, nonnegative, nonzero or invertible."""
    for part in subterms(expr):
        match part:
            case n.Inverse():
                yield part.arg, "invertible"
            case n.Div(args=(_, below)) if not below.scalar:
                yield below, "nonzero in every entry"
            case n.Div(args=(_, below)):
                term = split(below)
                bases = [base for base, k in term.scalars if k > 0] if term.coefficient else [below]
                yield from ((base, "nonzero") for base in bases)
            case n.Call(name="log"):
                yield part.arg, "positive"
            case n.Call(name="sqrt"):
                yield part.arg, "nonnegative"
            case n.Call(name="arcsin" | "arccos") if part.scalar:
                yield subtract(ONE, power(part.arg, 2)), "nonnegative"
            case n.Pow(args=(base, exponent)) if base.scalar and (k := value_of(exponent)) and k.denominator > 1:
                if k.denominator % 2 == 0:  # an odd root is real
                    yield base, "nonnegative" if k > 0 else "positive"
                elif k < 0:
                    yield base, "nonzero"
            case n.Pow(args=(base, exponent)) if not is_whole(exponent):
                yield base, "positive" if base.scalar else "positive definite"
            case n.Pow(args=(base, n.Neg())):
                yield base, "invertible"


def fault(expr: Node) -> str | None:
    """Why the expression has no value anywhere, if its form shows that."""
    for part, kind in demands(expr):
        found = signs(part)
        if kind == "positive" and found <= NONPOSITIVE and n.Call("log", part) not in subterms(expr):
            return "a power needs a positive base, unless its exponent is declared an integer"
        if found == NOUGHT and kind != "nonnegative":
            return "a logarithm is undefined" if kind == "positive" else "it divides by zero"
        if kind in ("positive", "nonnegative") and found <= (NONPOSITIVE if kind == "positive" else NEGATIVE):
            return f"{'a logarithm' if kind == 'positive' else 'a root'} is undefined"
    return None


def _is_met(part: Node, kind: str) -> bool:
    if has(part, n.Law) and all(type(base) is n.Law for base, _ in split(part).scalars) and split(part).coefficient > 0:
        return True  # like a conditional law, it is spoken of only where it exists
    if has_property(part, kind) or ("nonzero" in kind and has_property(part, "positive")):
        return True
    return type(part) is n.Add and part.scalar and has_property(shortest_fraction(part), "positive")


def _is_positive_count(part: Node, sums: Sequence[n.Sum]) -> bool:
    """Whether it is an index, or an index plus a number, that is positive from the first term of its sums."""
    own = [total for total in sums if total.index in terms(part)]
    offsets = [value_of(term) for term in terms(part) if not own or term != own[0].index]
    starts = [[value_of(total.lower), *offsets] for total in own]
    return bool(own) and all(None not in each and sum(filter(None, each)) > 0 for each in starts)


def domain_conditions(*exprs: Node) -> list[Node]:
    """What the declarations leave open, of all that these expressions need."""
    bound = {p.index for e in exprs for p in subterms(e) if isinstance(p, n.Binder) and isinstance(p, n.Functional)}
    needs = (d for expr in exprs for d in demands(expr) if d[0].symbols and bound.isdisjoint(d[0].symbols))
    sums = [p for e in exprs if has(e, n.Sum) for p in subterms(e) if type(p) is n.Sum]
    unmet = dict.fromkeys(d for d in needs if not _is_met(*d) and not _is_positive_count(d[0], sums))
    positive = {part for part, kind in unmet if kind == "positive"}
    positive |= {part.args[0] for part in positive if type(part) is n.Det}
    return [c for part, kind in unmet if kind == "positive" or part not in positive for c in needing(part, kind)]


def is_affine(node: Node, unknowns: Sequence[Node]) -> bool:
    if node in unknowns or not depends(node, *unknowns):
        return True
    held = [arg for arg in node.args if depends(arg, *unknowns)]
    if isinstance(node, n.Multilinear):
        linear = len(held) == 1
    elif isinstance(node, n.Binder) and node.domain in held:
        linear = False
    else:
        is_scaled = type(node) is n.Div and not depends(node.args[1], *unknowns)
        linear = is_scaled or isinstance(node, n.Linear | n.Additive | n.Equation)
    return linear and all(is_affine(arg, unknowns) for arg in held)


def is_smooth_on_convex_domain(f: Node, unknowns: Sequence[Node]) -> bool:
    """Whether the domain has no hole and f no kink, so that its curvature says something global."""
    needs = [(part, kind) for part, kind in demands(f) if depends(part, *unknowns)]
    halves = {part for part, kind in needs if kind in ("positive", "nonnegative") and is_affine(part, unknowns)}
    for part, kind in needs:
        if part not in halves and not _is_met(part, "positive" if kind == "nonnegative" else kind):
            return False
        if kind == "invertible" and not part.scalar and 0 in definiteness(part):
            return False  # the invertible matrices are not a convex set
    has_poles = any(_has_poles(part) and depends(part, *unknowns) for part in subterms(f))
    return not has_poles and not has_kink(f, unknowns)


def _has_poles(node: Node) -> bool:
    is_factorial = type(node) is n.Binomial or (node.data == ("factorial",) and not signs(node.args[0]) <= NONNEGATIVE)
    is_gamma = type(node) is n.BetaFunction or node.data in (("gamma",), ("digamma",), ("trigamma",))
    return is_factorial or node.data == ("tan",) or (is_gamma and not all(signs(a) <= NONNEGATIVE for a in node.args))


def has_kink(node: Node, unknowns: Sequence[Node]) -> bool:
    """Whether it may have a value, and no derivative, inside its domain."""
    if not depends(node, *unknowns):
        return False
    k = value_of(node.args[1]) if type(node) is n.Pow else None
    if k is not None and k >= 2 and (type(inner := node.args[0]) is n.Norm or inner.data == ("abs",)):
        return has_kink(inner.args[0], unknowns)
    is_root = (k is not None and k.denominator > 1 and k < 2) or node.data == ("sqrt",)
    is_sharp = is_root or type(node) is n.Norm or node.data in (("abs",), ("sign",), ("relu",))
    if isinstance(node, n.Indicator | n.Cases | n.Extremum | n.Largest | n.Smallest):
        return True
    if node.data in (("arcsin",), ("arccos",)) and not is_affine(node.arg, unknowns):  # it may just touch 1 or -1
        return True
    if is_sharp and 0 in signs(node.args[0]):
        return True
    return any(has_kink(arg, unknowns) for arg in node.args)


def is_convex_region(restrictions: Iterable[Node], unknowns: Sequence[Node]) -> bool:
    """Whether these statements cut the unknowns' space only by planes, or to a cone of definite matrices."""
    for statement in conjuncts(*restrictions):
        is_convex = statement.data not in ((r"\ne",), ("invertible",), ("nonzero",), ("full rank",), ("integer",))
        if depends(statement, *unknowns) and not (is_convex and all(is_affine(a, unknowns) for a in statement.args)):
            return False
    return True
