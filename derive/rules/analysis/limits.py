"""Limits, and a function's values at the ends of a range."""

from __future__ import annotations

from contextlib import suppress

from derive.algebra.canonical import same
from derive.algebra.conditions import needing
from derive.algebra.length import length
from derive.algebra.pieces import settled
from derive.algebra.rational import Field
from derive.algebra.terms import Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import INFINITY, ONE, ZERO, is_infinite, is_zero, mul, subtract
from derive.expressions.node import Node
from derive.expressions.queries import has, operations
from derive.expressions.walk import substitute, subterms
from derive.latex.printing.write import latex
from derive.rules.analysis.growth import UndefinedError, is_continuous, value_near
from derive.rules.analysis.working import NoWayError, apart, at, attempt, is_nought, neat, plain, slope
from derive.rules.assumptions import Assumptions
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()


def one_sided_limits(node: n.Binder, f: Node, known: Assumptions) -> list[Node]:
    """Of f at the node's target, from each side where it has a value."""
    x, target, side = node.index, node.lower, node.domain.data[0]
    if is_infinite(target) or (target == ZERO and x.properties & {"positive", "nonnegative", "probability"}):
        side = side or 1
    elif target == ONE and "probability" in x.properties:
        side = side or -1
    found = []
    for each in [side] if side else [1, -1]:
        with suppress(UndefinedError):
            found.append(value_near(f, x, target, each, known))
    if not found:
        raise NoWayError
    return found


def _finite_limit(node: n.Binder, f: Node, known: Assumptions) -> Node:
    first, *others = found = one_sided_limits(node, f, known)
    if any(map(is_infinite, found)) or not all(
        same(first, other) or is_nought(subtract(first, other)) for other in others
    ):
        raise NoWayError
    return first


@RULES.computed(
    "at-ends", r"\left[ x^2 \right]_{x=a}^b = b^2 - a^2", "a: scalar; b: scalar", "put in the limits", "limits"
)
@attempt
def _at_ends(node: n.Evaluated, known: Assumptions) -> Rewrite | None:
    f, x = node.arg, node.index
    if any(isinstance(part, n.Derivative) and x in part.symbols for part in subterms(f)):
        return None
    if type(node.domain) is n.Target:
        is_plain = has(f, n.Functional) or (not is_infinite(node.lower) and is_continuous(f, x, node.lower))
        value = at(f, x, node.lower) if is_plain else _finite_limit(node, f, known)
        return known.rewrite(value, f"put ${latex(x)} = {latex(node.lower)}$")
    ends = [value_near(f, x, end, side, known) for end, side in ((node.upper, -1), (node.lower, 1))]
    if any(map(is_infinite, ends)):
        return None
    ends = [plain(settled(end, known.facts)) if "abs" in operations(end) else end for end in ends]
    far = [
        latex(end)
        for end, value in zip((node.upper, node.lower), ends, strict=True)
        if is_infinite(end) and is_zero(value)
    ]
    return known.rewrite(subtract(*ends), f"put in the limits: it vanishes at ${'$ and $'.join(far)}$" if far else None)


@RULES.computed(
    "continuity", r"\lim_{x \to a} e^x = e^a", "a: scalar", "it is continuous there, so put the value in", "limits"
)
def _continuity(node: n.Limit, _: Focus) -> Node | Rewrite | None:
    f, x, target = node.arg, node.index, node.lower
    if x not in f.symbols:
        return Rewrite(f, "it is constant")
    if is_infinite(target) or not is_continuous(f, x, target):
        return None
    bases = (p.arg for p in subterms(f) if type(p) is n.Pow and x in p.args[1].symbols and x not in p.arg.symbols)
    return Rewrite(substitute(f, {x: target}), None, tuple(c for base in bases for c in needing(base, "positive")))


@RULES.computed(
    "limit-of-power",
    r"\lim_{x \to 0} (1 + x)^{1/x} = \exp\left(\lim_{x \to 0} \frac{\log(1 + x)}{x}\right)",
    "",
    r"$u^v = e^{v \log u}$, and the exponential is continuous",
    "limits",
)
def _by_logarithm(node: n.Limit, _: Focus) -> Node | None:
    constant, varying = apart(node.arg, node.index)
    match varying:
        case (1, ((n.Pow(args=(base, exponent)), 1),), ()) if node.index in base.symbols & exponent.symbols:
            return mul(constant, n.Call("exp", node.over(join(split(mul(exponent, n.Call("log", base)))))))
    return None


def _as_fraction(f: Node, x: Node) -> tuple[Node, Node]:
    if type(f) is n.Add:
        field = Field(f)
        above, below = field.quotient(f)
        return field.expanded(above), field.expanded(below)
    term = split(f)
    under = tuple((base, -k) for base, k in term.scalars if k < 0 and x in base.symbols)
    return join(term._replace(scalars=tuple(p for p in term.scalars if (p[0], -p[1]) not in under))), join(
        Term(1, under)
    )


@RULES.computed(
    "lhopital",
    r"\lim_{x \to 0} \frac{\sin x}{x} = \lim_{x \to 0} \cos x",
    "",
    "L'Hôpital's rule, since it has the form $0/0$",
    "limits",
)
@attempt
def _lhopital(node: n.Limit, known: Assumptions) -> Rewrite | None:
    if not node.scalar or (node.lower == INFINITY and not has(node.arg, n.Call)):
        return None
    parts = _as_fraction(node.arg, node.index)
    if any(p.data in (("abs",), ("sign",), ("relu",)) for p in subterms(node.arg)):
        return None
    if not all(is_nought(_finite_limit(node, part, known)) for part in parts) or known.made:
        return None
    above, below = (slope(part, node.index) for part in parts)
    return None if is_zero(below) else known.rewrite(node.over(plain(n.Div(above, below))))


@RULES.computed(
    "leading-terms",
    r"\lim_{x \to \infty} \frac{2 x^2 + x}{x^2 + 1} = 2",
    "",
    "only the leading terms count in the limit",
    "limits",
)
@attempt
def _leading_terms(node: n.Limit, known: Assumptions) -> Rewrite:
    value = _finite_limit(node, node.arg, known)
    logs = (base.args[0] for base, _ in split(node.arg).scalars if base.data == ("log",))
    is_near_one = any(one_sided_limits(node, u, Assumptions(known.facts)) == [ONE] for u in logs)
    return known.rewrite(value, r"$\log(1 + u) / u \to 1$ as $u \to 0$" if is_near_one else None)


@RULES.computed(
    "tidy-value",
    r"\frac{c}{r} - \frac{c}{r} e^{-r} + \frac{c}{r} e^{-r} = \frac{c}{r}",
    "c: scalar; r: scalar",
    "simplify",
)
def _tidied(node: n.Add | n.Mul | n.Div | n.Neg, _: Focus) -> Node | None:
    """What a method leaves, as one fraction."""
    if not node.scalar or has(node, n.Functional):
        return None
    return found if length(found := neat(node)) < length(node) else None
