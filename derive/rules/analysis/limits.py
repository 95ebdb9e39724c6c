"""Limits, and a function's values at the ends of a range."""

from __future__ import annotations

from contextlib import suppress

from derive.algebra.canonical import same
from derive.algebra.conditions import needing
from derive.algebra.length import length
from derive.algebra.pieces import settled
from derive.algebra.rational import Field
from derive.algebra.terms import Term, join, leading_positive, split
from derive.expressions import nodes as n
from derive.expressions.build import (
    INFINITY,
    ONE,
    ZERO,
    add,
    is_infinite,
    is_zero,
    mul,
    neg,
    number,
    power,
    subtract,
    terms,
)
from derive.expressions.node import Node
from derive.expressions.queries import has, operations
from derive.expressions.walk import substitute, subterms, transform
from derive.latex.printing.write import latex
from derive.rules.analysis.growth import Leading, T, UndefinedError, is_continuous, near, value_near
from derive.rules.analysis.working import NoWayError, apart, at, attempt, expanded, flat, is_nought, neat, plain, slope
from derive.rules.assumptions import Assumptions
from derive.rules.rule import Focus, Rewrite, Topic
from derive.rules.scalar.exponents import join_logs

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
    return known.rewrite(
        flat(subtract(*ends)), f"put in the limits: it vanishes at ${'$ and $'.join(far)}$" if far else None
    )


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


@RULES.computed(
    "limit-inside",
    r"\lim_{x \to 0} \exp\left(\frac{\sin x}{x}\right) = \exp\left(\lim_{x \to 0} \frac{\sin x}{x}\right)",
    "",
    "the outer function is continuous, so take the limit inside it",
    "limits",
)
def _inside(node: n.Limit, _: Focus) -> Node | None:
    constant, varying = apart(node.arg, node.index)
    match varying:
        case (1, ((n.Call(name="exp" | "sin" | "cos" | "arctan" | "tanh" | "Phi") as outer, 1),), ()):
            factor, inner = apart(outer.arg, node.index)
            return mul(constant, outer.rebuild([plain(mul(factor, node.over(join(inner))))]))
    return None


@RULES.computed(
    "conjugate",
    r"\lim_{x \to \infty} (\sqrt{x^2 + x} - x) = \lim_{x \to \infty} \frac{x}{\sqrt{x^2 + x} + x}",
    "",
    "multiply and divide by the conjugate",
    "limits",
)
@attempt
def _conjugate(node: n.Limit, known: Assumptions) -> Rewrite | None:
    """Of a difference of two roots that both grow without bound."""
    term = split(node.arg)
    for base, k in term.scalars if node.scalar and node.lower == INFINITY else ():
        if k == 1 and type(base) is n.Add and len(base.args) == 2 and "sqrt" in operations(base):
            a, b = base.args[0], neg(base.args[1])
            if all(one_sided_limits(node, part, known) == [INFINITY] for part in (a, b)):
                above = expanded(plain(subtract(power(a, 2), power(b, 2))), node.index)
                rest = join(term._replace(scalars=tuple(p for p in term.scalars if p[0] is not base)))
                return known.rewrite(node.over(plain(n.Div(mul(rest, above), add(a, b)))))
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
    if is_near_one:
        return known.rewrite(value, r"$\log(1 + u) / u \to 1$ as $u \to 0$")
    return known.rewrite(value, _what_leads(node, Assumptions((*known.facts, *known.made))))


def _what_leads(node: n.Limit, known: Assumptions) -> str | None:
    """How each factor behaves, or else which kind of factor wins."""
    x, target, side = node.index, node.lower, node.domain.data[0] or 1
    far = (x if target == INFINITY else neg(x)) if is_infinite(target) else n.Div(number(side), subtract(x, target))
    factors, said = [base for base, _ in apart(node.arg, x)[1].scalars], []
    for base in factors:
        with suppress(NoWayError, ZeroDivisionError):
            c, exponent, order, logs = Leading(known).term(near(base, x, target, side))
            like = at(mul(c, n.Call("exp", exponent), power(T, order), power(n.Call("log", T), logs)), T, far)
            is_new = isinstance(base, n.Add | n.Binomial) or base.data not in (("exp",), ("log",))
            is_new = is_new and not (type(base) is n.Pow and type(base.arg) is not n.Add)
            if is_new and not is_zero(c) and not same(like, base) and (factors[1:] or base != node.arg):
                sign = r"\sim" if x in like.symbols else r"\to"
                said.append(f"${latex(base)} {sign} {latex(like)}$")
    if said:
        return f"in the limit, {' and '.join(said)}"
    kinds = {base.data for base in factors} if factors[1:] else set()
    if ("exp",) in kinds and is_infinite(target):
        return "an exponential outweighs any power"
    return "a power outweighs a logarithm" if ("log",) in kinds else None


@RULES.computed(
    "tidy-value",
    r"\frac{c}{r} - \frac{c}{r} e^{-r} + \frac{c}{r} e^{-r} = \frac{c}{r}",
    "c: scalar; r: scalar",
    "simplify",
)
def _tidied(node: n.Add | n.Mul | n.Div | n.Neg, focus: Focus) -> Node | None:
    """What a method leaves, as one fraction."""
    if not node.scalar or has(node, n.Functional):
        return None
    found = plain(settled(node, focus.facts)) if "abs" in operations(node) else node
    shorter = neat(found)
    margin = 6 * (type(shorter) is n.Add and type(found) is not n.Add)  # factors read better than a sum
    found = shorter if length(shorter) + margin < length(found) else found
    found = transform(transform(found, _with_rates_gathered), _with_positive_divisor)
    found = min(found, transform(found, _with_one_logarithm), key=length)
    found = add(*map(flat, terms(found)))
    return found if found != node else None


def _with_rates_gathered(node: Node) -> Node | None:
    """exp(-(a + b) t) for exp(-a t - b t)."""
    if node.data != ("exp",) or type(exponent := node.args[0]) is not n.Add:
        return None
    parts = [split(term) for term in exponent.args]
    common = Term(1, tuple(p for p in parts[0].scalars if all(p in part.scalars for part in parts)))
    sign = Term(-1 if all(part.coefficient < 0 for part in parts) else 1)
    rates = [join(sign.times(part.part(lambda base: base in dict(common.scalars))[1])) for part in parts]
    return node.rebuild([join(sign.times(split(leading_positive(rates))).times(common))]) if common.scalars else None


def _with_one_logarithm(node: Node) -> Node | None:
    """log(a / b) for log a - log b."""
    is_of_logs = type(node) is n.Add and all(part.data == ("log",) or neg(part).data == ("log",) for part in node.args)
    return join_logs(node, Focus()) if is_of_logs else None


def _with_positive_divisor(node: Node) -> Node | None:
    """(1 - c) / (a + b) for (c - 1) / (-a - b)."""
    term = split(node)
    below = next(
        (b for b, k in term.scalars if k == -1 and type(b) is n.Add and all(type(t) is n.Neg for t in b.args)), None
    )
    if below is None:
        return None
    turned = [below, *[base for base, k in term.scalars if k == 1 and type(base) is n.Add][:1]]
    scalars = tuple((leading_positive([neg(t) for t in b.args]) if b in turned else b, k) for b, k in term.scalars)
    return join(Term(term.coefficient * (-1) ** len(turned), scalars, term.chain))
