"""The methods of integration."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from math import factorial

from derive.algebra.canonical import merge_powers, same, signature
from derive.algebra.indices import signed_terms
from derive.algebra.length import length
from derive.algebra.rational import Field
from derive.algebra.statistics import coefficients_in, polynomial_in
from derive.algebra.terms import HALF, Power, Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, ZERO, add, is_infinite, is_zero, mul, neg, number, power, subtract
from derive.expressions.node import Node
from derive.expressions.queries import has, operations
from derive.expressions.walk import rename_index, substitute, subterms, transform
from derive.latex.printing.write import latex
from derive.rules.analysis.antiderivatives import antiderivative
from derive.rules.analysis.convergence import converges_at, is_regular
from derive.rules.analysis.growth import assume_inner_rates, is_continuous, value_near
from derive.rules.analysis.working import (
    NoWayError,
    affine,
    apart,
    at,
    attempt,
    expanded,
    is_nought,
    neat,
    new_variable,
    plain,
    quotient,
    slope,
    undone,
)
from derive.rules.assumptions import Assumptions, inside
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_AB, _F = "a: scalar; b: scalar", "; f(x): scalar"
_ANY_NAME = n.Symbol(r"\square")
_MOST_CHOICES = 6  # of a power of the variable to differentiate
_OVER = r"\int_a^b"
_SIMPLER_AS_SLOPE = ("log", "arctan", "arcsin", "arccos", "Phi", "erf")


def within(node: n.Binder, known: Assumptions) -> Assumptions:
    """With what the variable meets, if the limits are known to be in order."""
    return known.within(*inside(node)) if known.is_at_most(node.lower, node.upper) else known


def integral(f: Node, x: Node, lower: Node, upper: Node) -> Node:
    if type(f) is n.Neg:
        return neg(integral(f.arg, x, lower, upper))
    return f if is_zero(f) else n.Integral(f, x, n.Interval(lower, upper))


@RULES.computed("empty-range", r"\int_a^a f(x) \, dx = 0", "a: scalar" + _F, "the range is empty")
def _empty(node: n.Integral, _: Focus) -> Node | None:
    return mul(ZERO, node.arg) if same(node.lower, node.upper) or is_zero(node.arg) else None


@RULES.computed("constant-integrand", rf"{_OVER} c \, dx = c (b - a)", _AB + "; c: scalar", "the integrand is constant")
def _constant(node: n.Integral, _: Focus) -> Node | None:
    if node.index in node.arg.symbols or any(map(is_infinite, node.domain.args)):
        return None
    return mul(node.arg, plain(subtract(node.upper, node.lower)))


@RULES.computed(
    "exponent-constant", rf"{_OVER} e^{{x + c}} \, dx = {_OVER} e^x e^c \, dx", _AB + "; c: scalar", "exponents add"
)
def _exponent_constant(node: n.Integral | n.Series, _: Focus) -> Node | None:
    def parted(base: Node) -> Node:
        if not (base.data == ("exp",) or (type(base) is n.Pow and node.index not in base.arg.symbols)):
            return base
        parts = signed_terms(base.args[-1])
        if not parts[1:]:
            return base
        groups = ([t for t in parts if (node.index in t.symbols) == moves] for moves in (True, False))
        return mul(*(plain(base.rebuild([*base.args[:-1], add(*group)])) for group in groups if group))

    term = split(node.arg)
    new = tuple((parted(base) if isinstance(k, int) else base, k) for base, k in term.scalars)
    return node.over(join(split(join(term._replace(scalars=new))))) if new != term.scalars else None


@RULES.computed(
    "fundamental-theorem",
    rf"{_OVER} 2 x \, dx = \left[ x^2 \right]_{{x=a}}^b",
    _AB,
    "find an antiderivative",
)
@attempt
def _by_antiderivative(node: n.Integral, known: Assumptions) -> Rewrite | None:
    found = antiderivative(node.arg, node.index, within(node, known))
    if not is_regular(node.arg, node, known):
        return None
    if "abs" in operations(found):  # its sign may now be known
        found = antiderivative(node.arg, node.index, within(node, known))
    return known.rewrite(n.Evaluated(found, *node.args[1:]))


@RULES.computed(
    "integral-factor",
    rf"{_OVER} c f(x) \, dx = c {_OVER} f(x) \, dx",
    _AB + "; c: scalar" + _F,
    "take out what is constant",
)
def _factor_out(node: n.Integral | n.Series | n.Total, _: Focus) -> Node | None:
    constant, (_c, scalars, chain) = apart(node.arg, node.index)
    moving = [k for k, factor in enumerate(chain) if node.index in factor.symbols]
    start, stop = (moving[0], moving[-1] + 1) if moving else (0, 0)
    if not (scalars or moving) or (constant == ONE and stop - start == len(chain)):
        return None
    return mul(
        constant, *chain[:start], node.over(join(merge_powers(Term(1, scalars, chain[start:stop])))), *chain[stop:]
    )


@RULES.computed(
    "integral-sum",
    rf"{_OVER} (f(x) + 2 x) \, dx = {_OVER} f(x) \, dx + 2 {_OVER} x \, dx",
    _AB + _F,
    "take it term by term",
)
def _term_by_term(node: n.Integral | n.Series | n.Total, focus: Focus) -> Node | Rewrite | None:
    if type(node.arg) is n.Add:
        return add(*(_factor_out(part, focus) or part for part in (node.over(term) for term in signed_terms(node.arg))))
    if not node.scalar:
        return None
    parts = coefficients_in(node.arg, node.index)
    if len(parts) < 2:
        return None
    found = add(*(plain(mul(c, node.over(plain(s)))) for s, c in parts.items()))
    return Rewrite(found, "multiply out, and take it term by term")


@RULES.computed("reverse-range", r"\int_b^a f(x) \, dx = -\int_a^b f(x) \, dx", _AB + _F, "exchange the limits")
def _reversed(node: n.Integral, _: Focus) -> Node | None:
    """One order for each pair of limits."""
    known, lower, upper = Assumptions(), node.lower, node.upper
    if known.is_at_most(lower, upper) or not (known.is_at_most(upper, lower) or str(upper) < str(lower)):
        return None
    return neg(integral(node.arg, node.index, upper, lower))


@RULES.computed(
    "join-ranges",
    rf"{_OVER} f(x) \, dx + \int_b^c f(x) \, dx = \int_a^c f(x) \, dx",
    _AB + "; c: scalar" + _F,
    "join the ranges",
)
def _joined(node: n.Add, _: Focus) -> Node | None:
    found = []
    for place, term in enumerate(node.args):
        parts, rest = split(term).part(lambda base: type(base) is n.Integral)
        if [k for _, k in parts.scalars] == [1] and type(part := parts.scalars[0][0]) is n.Integral:
            body = mul(join(rest), substitute(part.arg, {part.index: _ANY_NAME}))
            found += [(place, part, join(rest), body, part.lower, part.upper)]
            found += [(place, part, neg(join(rest)), neg(body), part.upper, part.lower)]
    for (j, part, c, f, a, b), (k, _p, _c, g, start, end) in permutations(found, 2):
        if j != k and same(f, g) and same(b, start) and type(c) is not n.Neg:
            whole = mul(c, integral(part.arg, part.index, a, end))
            return add(*(whole if place == j else term for place, term in enumerate(node.args) if place != k))
    return None


@RULES.computed(
    "swap-integrals",
    r"\int_0^1 \int_0^x f(x, y) \, dy \, dx = \int_0^1 \int_y^1 f(x, y) \, dx \, dy",
    "f(x, y): scalar",
    "integrate in the other order",
    "lemmas-of-analysis",
)
def _swapped(node: n.Integral | n.Series, _: Focus) -> Node | None:
    """Over a rectangle or a triangle."""
    term = split(node.arg)
    inner = next((b for b, k in term.scalars if k == 1 and isinstance(b, n.Integral | n.Series)), None)
    rest = join(term._replace(scalars=tuple(p for p in term.scalars if p[0] is not inner)))
    if inner is None or inner.index in rest.symbols | node.domain.symbols or node.conditions or inner.conditions:
        return None
    x, y, body = node.index, inner.index, mul(rest, inner.arg)
    if x not in inner.domain.symbols:
        return inner.over(node.over(body))
    if type(inner) is not type(node) or inner.domain.args not in ((node.lower, x), (x, node.upper)):
        return None
    ends = (y, node.upper) if inner.upper == x else (node.lower, y)
    kind = n.Sum if type(node) is n.Series and not is_infinite(ends[1]) else type(node)
    return type(node)(kind(body, x, node.domain.rebuild(ends)), y, node.domain)


@RULES.computed("open-integrand", rf"{_OVER} x (x + 1) \, dx = {_OVER} (x^2 + x) \, dx", _AB, "multiply out")
def _multiplied_out(node: n.Integral, _: Focus) -> Node | None:
    """Into powers of the variable, which are then integrated together."""
    parts = coefficients_in(node.arg, node.index) if node.scalar else {}
    are_powers = all(base == node.index for statistic in parts for base, _ in split(statistic).scalars)
    return node.over(expanded(node.arg, node.index)) if parts and are_powers else None


@RULES.computed(
    "product-to-sum",
    rf"{_OVER} \sin x \cos x \, dx = {_OVER} \frac{{1}}{{2}} \sin(2 x) \, dx",
    _AB,
    "write the product of waves as a sum",
)
def _product_to_sum(node: n.Integral, _: Focus) -> Node | None:
    def as_sum(f: Node) -> Node:
        term = split(f)
        held = [p for p in term.scalars if p[0].data in (("sin",), ("cos",)) and p[1] in range(1, _MOST_CHOICES)]
        waves = [wave for wave, k in held for _ in range(int(k))]
        if len(waves) < 2:
            return plain(f)
        rest = join(term._replace(scalars=tuple(p for p in term.scalars if p not in held)))
        a, b, *others = sorted(waves, key=lambda wave: wave.data, reverse=True)
        name, sign = "cos" if a.data == b.data else "sin", -1 if b.data == ("sin",) else 1
        pairs = ((sign, add(a.args[0], b.args[0])), (1, subtract(a.args[0], b.args[0])))
        return add(*(as_sum(mul(number(c * HALF), rest, plain(n.Call(name, neat(u))), *others)) for c, u in pairs))

    found = plain(as_sum(node.arg)) if node.scalar else node.arg
    return None if same(found, plain(node.arg)) else node.over(found)


@RULES.computed(
    "symmetric-range",
    r"\int_{-a}^a x \cos x \, dx = 0",
    "a: scalar, positive",
    "the integrand is odd, and the range is symmetric",
)
@attempt
def _odd(node: n.Integral, known: Assumptions) -> Rewrite | None:
    if parity(node) != -1 or not converges_at(node, node.upper, -1, known) or not is_regular(node.arg, node, known):
        return None
    return known.rewrite(ZERO)


@RULES.computed(
    "even-integrand",
    r"\int_{-a}^a x^2 \, dx = 2 \int_0^a x^2 \, dx",
    "a: scalar",
    "the integrand is even, and the range is symmetric",
)
def _even(node: n.Integral, _: Focus) -> Node | None:
    return mul(TWO, integral(node.arg, node.index, ZERO, node.upper)) if parity(node) == 1 else None


def parity(node: n.Integral) -> int:
    def mirrored(part: Node) -> Node | None:
        if type(part) is n.Call and split(inner := plain(transform(part.arg, mirrored))).coefficient < 0:
            if part.name in ("cos", "cosh", "abs"):
                return part.rebuild([neg(inner)])
            if part.name in ("sin", "sinh", "tan", "tanh", "arctan", "erf", "sign"):
                return neg(part.rebuild([neg(inner)]))
        return neg(part) if part == node.index else None

    if not node.scalar or node.lower != neg(node.upper) or has(node.arg, n.Binder):
        return 0
    f, other = plain(node.arg), plain(transform(node.arg, mirrored))
    return 1 if same(f, other) else -1 if same(f, neg(other)) else 0


def substituted(node: n.Integral, u: Node, known: Assumptions) -> Rewrite:
    """With u as the variable of integration."""
    if any(map(is_infinite, node.domain.args)):
        assume_inner_rates(node.arg, node.index, known)
    x, inner = node.index, within(node, known)
    new, steepness = new_variable("uvwz", node, *known.facts), neat(slope(u, x))
    is_regular(u, node, known)
    known.nonzero(apart(steepness, x)[0])
    f = transform(quotient(node.arg, steepness), lambda part: new if x in part.symbols and same(part, u) else None)
    if x in f.symbols:
        sign = inner.sign(u)
        image = inner.within(*[n.Comparison(">" if sign > 0 else "<", new, ZERO)] if sign else ())
        f = substitute(f, {x: undone(u, x, new, image)[0]})
        if any(new in condition.symbols for condition in known.made):
            raise NoWayError
    lower, upper = (value_near(u, x, end, side, known) for end, side in ((node.lower, 1), (node.upper, -1)))
    is_improper = (is_infinite(end) or not is_continuous(node.arg, x, end) for end in node.domain.args)
    if same(lower, upper) and any(is_improper):
        raise NoWayError  # two infinite parts would seem to cancel
    f = neat(f)
    if known.is_at_most(upper, lower):
        f, lower, upper = plain(neg(f)), upper, lower
    constant, varying = apart(f, new)
    return known.rewrite(
        mul(constant, integral(join(varying), new, lower, upper)), f"substitute ${latex(new)} = {latex(u)}$"
    )


def inner_functions(node: n.Integral) -> Iterator[Node]:
    for part in subterms(node.arg):
        if type(part) is n.Mul and part.scalar:
            yield from (
                u
                for u in part.args
                if type(u) is n.Add and u.scalar and (line := affine(u, node.index)) and line[1] == node.index
            )
        if isinstance(part, n.Call | n.Pow | n.Apply | n.Div):
            inner = [*part.args, *([part] if type(part) is n.Call else [])]
            unsigned = (u.args[0] if type(u) is n.Neg else u for u in inner[type(part) is n.Div :])
            yield from (u for u in unsigned if u.scalar and u.args and node.index in u.symbols)


@RULES.computed(
    "substitution",
    rf"{_OVER} f(2 x) \, dx = \frac{{1}}{{2}} \int_{{2 a}}^{{2 b}} f(u) \, du",
    _AB + _F,
    "substitute",
)
def _substitution(node: n.Integral, focus: Focus) -> Rewrite | None:
    """Whichever inner function leaves the simplest integrand."""
    found = []
    for u in dict.fromkeys(inner_functions(node)) if node.scalar and not has(node.arg, n.Binder) else ():
        with suppress(NoWayError, ZeroDivisionError):
            rewrite = substituted(node, u, Assumptions(focus.facts))
            if focus.goal and _are_alike(rewrite.node, focus.goal):
                return rewrite
            found += [(_intricacy(part), rewrite) for part in subterms(rewrite.node) if type(part) is n.Integral]
    least, best = min(found, key=lambda pair: pair[0], default=(None, None))
    return best if least is not None and least < _intricacy(node) else None


def _are_alike(line: Node, goal: Node) -> bool:
    """Whether they have an integrand in common, but for a constant factor."""

    def integrands(node: Node) -> set[object]:
        named = (rename_index(part, _ANY_NAME) for part in subterms(node) if type(part) is n.Integral)
        return {signature(join(apart(plain(part.args[0]), _ANY_NAME)[1]))[1] for part in named}

    return not integrands(line).isdisjoint(integrands(goal))


def _intricacy(node: n.Integral) -> tuple[int, int]:
    """First by what stands inside functions, roots and denominators."""
    inner = 0
    for base, k in split(node.arg).scalars:
        if node.index in base.symbols and not (type(base) is n.Add and isinstance(k, int) and 0 < k < 4):
            inner += sum(node.index in part.symbols for part in subterms(base)) - 1 + (k.denominator > 1)
    return inner, length(node.arg)


def _is_simpler_as_slope(f: Node) -> bool:
    if isinstance(f, n.Add | n.Neg | n.Mul):
        return "exp" not in operations(f) and any(map(_is_simpler_as_slope, f.args))
    return type(f) is n.Call and f.name in _SIMPLER_AS_SLOPE


def choices_of_parts(node: n.Integral) -> Iterator[tuple[Node, Node]]:
    """Each u that gets simpler as it is differentiated, with the rest."""
    x, term = node.index, split(node.arg)
    varying = [p for p in term.scalars if x in p[0].symbols]
    first = [p for p in varying if p[1] > 0 and _is_simpler_as_slope(p[0])]
    powers = [p for p in varying if isinstance(p[1], int) and p[1] > 0 and polynomial_in(p[0], x)]
    options: list[list[Power]] = [first, powers]
    for base, k in powers:
        options += [[(base, j)] for j in range(int(k) - 1, 0, -1)[:_MOST_CHOICES]]
    options += [[p] for p in varying if has(node.arg, n.Apply)]
    for chosen in filter(None, options):
        u = join(Term(1, tuple(chosen)))
        yield u, quotient(node.arg, u)


def by_parts(node: n.Integral, u: Node, rest: Node, known: Assumptions) -> Rewrite:
    x = node.index
    v = antiderivative(rest, x, within(node, known))
    is_regular(mul(u, rest), node, known)
    ends = n.Evaluated(plain(mul(u, v)), *node.args[1:])
    remaining = integral(neat(mul(slope(u, x), v)), x, node.lower, node.upper)
    return known.rewrite(subtract(ends, remaining), f"by parts, with $u = {latex(u)}$ and $v = {latex(v)}$")


@RULES.computed(
    "by-parts",
    rf"{_OVER} x e^x \, dx = \left[ x e^x \right]_{{x=a}}^b - {_OVER} e^x \, dx",
    _AB,
    "integrate by parts",
)
def _by_parts(node: n.Integral, focus: Focus) -> Rewrite | None:
    found = []
    for u, rest in choices_of_parts(node) if node.scalar and not has(node.arg, n.Binder) else ():
        with suppress(NoWayError, ZeroDivisionError):
            found.append(by_parts(node, u, rest, Assumptions(focus.facts)))
            if not focus.goal or _are_alike(found[-1].node, focus.goal):
                return found[-1]
    return found[0] if found else None


def partial_fractions(f: Node, x: Node, known: Assumptions) -> Node:
    """Of a ratio of polynomials whose denominator has linear factors, and at most one other, in x or in x^2."""
    field = Field(f)
    factored = field.factored(*field.quotient(f))
    varying = apart(factored, x)[1].scalars
    if not any(k < 0 for _, k in varying) or not all(isinstance(k, int) and polynomial_in(b, x) for b, k in varying):
        raise NoWayError
    if sum(k < 0 and max(polynomial_in(b, x) or [0]) == 2 for b, k in varying) > 1:
        w = new_variable("w", f, *known.facts)
        if x not in (halved := substitute(factored, {power(x, 2): w})).symbols:
            return substitute(partial_fractions(halved, w, known), {w: power(x, 2)})
    parts = []
    for base, k in varying:
        if k < 0 and (line := affine(base, x)) and line[1] == x:
            g, root = neat(mul(factored, power(base, -k))), quotient(neg(line[2]), line[0])
            for j in range(int(-k)):
                c = quotient(at(g, x, root), mul(number(factorial(j)), power(line[0], j)))
                known.nonzero(join(Term(1, tuple((b, 1) for b, i in split(c).scalars if i < 0))))
                parts.append(plain(mul(c, power(base, k + j))))
                g = slope(g, x)
    left = subtract(f, add(ZERO, *parts))
    field = Field(left)
    above, below = field.quotient(left)
    slot = next(place for place, (atom, _) in enumerate(field.atoms) if atom == x)
    top, bottom = (field.coefficients(p, slot) for p in (above, below))
    whole = []
    while len(top) >= len(bottom):
        c, shift = quotient(top[-1], bottom[-1]), len(top) - len(bottom)
        whole.append(plain(mul(c, power(x, shift))))
        top = [*top[:shift], *(neat(subtract(a, mul(c, b))) for a, b in zip(top[shift:-1], bottom, strict=False))]
    divisor = field.expanded(below)
    if len(bottom) == 3 and len(top) == 2:  # a multiple of the divisor's slope, and a constant
        c = quotient(top[1], mul(TWO, bottom[2]))
        tops = [plain(mul(c, slope(divisor, x))), neat(subtract(top[0], mul(c, bottom[1])))]
    else:
        tops = [mul(c, power(x, j)) for j, c in enumerate(top)]
    return add(*whole, *parts, *(plain(n.Div(t, divisor)) for t in tops if not is_nought(t)))


@RULES.computed(
    "partial-fractions",
    r"\int_1^2 \frac{1}{x (x + 1)} \, dx = \int_1^2 \left(\frac{1}{x} - \frac{1}{x + 1}\right) dx",
    "",
    "use partial fractions",
)
@attempt
def _partial_fractions(node: n.Integral | n.Series | n.Sum, known: Assumptions) -> Rewrite | None:
    if not node.scalar:
        return None
    found = partial_fractions(node.arg, node.index, known)
    return None if same(found, node.arg) else known.rewrite(node.over(found))
