"""Integrands that go by cases, and densities under an integral or a sum."""

from __future__ import annotations

from collections.abc import Iterator

from derive.algebra.canonical import same
from derive.algebra.pieces import settled
from derive.algebra.signs import NONNEGATIVE, NONPOSITIVE
from derive.algebra.terms import rebuilt, split
from derive.expressions import nodes as n
from derive.expressions.build import INFINITY, ONE, ZERO, add, is_infinite, is_zero, mul, neg, number, subtract
from derive.expressions.node import Node
from derive.expressions.walk import subterms, transform
from derive.latex.distributions import density, support
from derive.latex.printing.write import latex
from derive.rules.analysis.integrals import integral, parity
from derive.rules.analysis.working import NoWayError, affine, at, attempt, plain, undone
from derive.rules.assumptions import Assumptions, between
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_Signs = dict[Node, int]  # of the gaps that decide the cases
_Piece = tuple[Node, Node, Node]  # a formula, and the limits between which it holds
_MOST_GAPS = 8


@RULES.computed(
    "total-probability-one",
    r"\int_0^\infty \mathrm{Exp}(x \mid b) \, dx = 1",
    "b: scalar, positive",
    "a density has total probability 1",
)
def _whole_density(node: n.Integral | n.Series | n.Total, focus: Focus) -> Node | None:
    f, known = node.arg, Assumptions(focus.facts)
    if type(f) is not n.Density or f.args[0] != node.index or node.index in f.distribution.symbols:
        return None
    if type(node) is n.Total:
        return ONE
    least, greatest = support(f.distribution)
    covers = known.is_at_most(node.lower, least) and known.is_at_most(greatest, node.upper) and not node.conditions
    return ONE if covers and f.distribution.family.is_discrete == (type(node) is n.Series) else None


def _gaps(part: Node) -> list[Node]:
    """Those whose signs say which case of this part holds."""
    match part:
        case n.Comparison():
            return [subtract(*part.args)]
        case n.Call(name="abs" | "sign" | "relu"):
            return [part.arg]
        case n.Extremum():
            return [subtract(*part.args[:2])]
    return []


def _holds(statement: Node, signs: _Signs) -> bool | None:
    if type(statement) is n.Comparison:
        return signs[gap] in statement.sign.gaps if (gap := _gaps(statement)[0]) in signs else None
    truths = [_holds(part, signs) for part in statement.args]
    if type(statement) is n.Complement:
        return None if truths[0] is None else not truths[0]
    if not isinstance(statement, n.System | n.Either):
        return None
    decisive = type(statement) is n.Either
    return decisive if decisive in truths else None if None in truths else not decisive


def _decided(part: Node, signs: _Signs) -> Node | None:
    """The part in the case that holds, where the signs tell."""
    found = None
    if type(part) is n.Indicator and (truth := _holds(part.args[0], signs)) is not None:
        found = number(int(truth))
    elif type(part) is n.Cases:
        truths = ((value, True if when is None else _holds(when, signs)) for value, when in part.branches)
        value, truth = next(((v, t) for v, t in truths if t is not False), (None, None))
        found = value if truth else None
    elif isinstance(part, n.Call | n.Extremum) and (sign := signs.get(next(iter(_gaps(part)), ZERO))):
        u = part.args[0]
        if type(part) is n.Extremum:
            kept = (part.args[(sign > 0) != (part.name == "max")], *part.args[2:])
            found = part.rebuild(kept) if kept[1:] else kept[0]
        else:
            found = {"abs": mul(number(sign), u), "sign": number(sign), "relu": u if sign > 0 else ZERO}[part.name]
    return None if found is None else transform(found, lambda inner: _decided(inner, signs), rebuilt)


def _pieces(f: Node, x: Node, lower: Node, upper: Node, signs: _Signs, known: Assumptions) -> Iterator[_Piece]:
    f = transform(f, lambda part: _decided(part, signs), rebuilt)
    gaps = [gap for part in subterms(f) for gap in _gaps(part) if x in gap.symbols and gap not in signs]
    plainest = [gap for gap in gaps if not any(_gaps(part) and x in part.symbols for part in subterms(gap))]
    if not plainest:
        yield f, lower, upper
        return
    gap, inner = plainest[0], known.within(*between(x, lower, upper))
    if len(signs) > _MOST_GAPS or not gap.scalar:
        raise NoWayError
    if (found := inner.signs(gap)) <= NONNEGATIVE or found <= NONPOSITIVE:
        yield from _pieces(f, x, lower, upper, signs | {gap: 1 if found <= NONNEGATIVE else -1}, known)
        return
    line = affine(gap, x)
    if line and split(line[1]).scalars[0][1] % 2 == 0 and inner.sign(x) is None:  # an even power turns at 0
        root, sides = ZERO, (signs, signs)
    else:
        is_mirrored = line is not None and split(line[1]).scalars == ((x, 2),) and inner.sign(x) == -1
        root, way = undone(gap, x, ZERO, known.within(*between(x, ZERO, INFINITY)) if is_mirrored else inner)
        root, way = (neg(root), -way) if is_mirrored else (root, way)
        sides = signs | {gap: -way}, signs | {gap: way}
    if known.is_at_most(root, lower) or known.is_at_most(upper, root):
        yield from _pieces(f, x, lower, upper, sides[known.is_at_most(root, lower)], known)
    elif known.at_most(lower, root) and known.at_most(root, upper):
        yield from _pieces(f, x, lower, root, sides[0], known)
        yield from _pieces(f, x, root, upper, sides[1], known)
    else:
        raise NoWayError


def _with_formulas(f: Node, x: Node) -> Node:
    """Each density as its formula, on its support."""

    def formula(part: Node) -> Node | None:
        if type(part) is not n.Density or x not in part.symbols:
            return None
        value, distribution = part.args[0], part.distribution
        if not value.scalar or (distribution.family.is_discrete and x in value.symbols and not x.is_index):
            raise NoWayError
        least, greatest = support(distribution)
        limits = between(value, least, greatest, r"\le") if not distribution.family.is_discrete else []
        moving = [n.Indicator(limit) for limit in limits if x in limit.symbols]
        return mul(density(distribution, value), *moving)

    return transform(f, formula, rebuilt)


@RULES.computed(
    "split-integral",
    r"\int_{-1}^2 |x| \, dx = -\int_{-1}^0 x \, dx + \int_0^2 x \, dx",
    "",
    "split the range where the integrand changes its formula",
)
@attempt
def _split_range(node: n.Integral, known: Assumptions) -> Rewrite | None:
    x, f = node.index, _with_formulas(node.arg, node.index)
    if f == node.arg and not any(x in gap.symbols for part in subterms(f) for gap in _gaps(part)):
        return None
    if n.Call("abs", x) in subterms(f) and parity(node) == 1:
        return None  # its two halves are equal
    for part in (part for part in subterms(node.arg) if type(part) is n.Density and x in part.symbols):
        least, greatest = support(part.distribution)
        for a, b in ((least, part.args[0]), (part.args[0], greatest)):
            if x not in a.symbols | b.symbols and not known.at_most(a, b):
                return None
    if not node.scalar or not known.at_most(node.lower, node.upper):
        return None
    pieces: list[_Piece] = []
    for body, lower, upper in _pieces(f, x, node.lower, node.upper, {}, known):
        is_continued = bool(pieces) and same(pieces[-1][0], plain(body))
        pieces.append((plain(body), pieces.pop()[1] if is_continued else lower, upper))
    kept = [piece for piece in pieces if not is_zero(piece[0])]
    reason: str | None
    if f != node.arg:
        reason = "write out the density"
    elif len(kept) == 1:
        reason = "the integrand is zero elsewhere" if pieces[1:] else "only one case arises in this range"
    else:
        reason = f"split the range at ${', '.join(latex(lower) for _, lower, _ in pieces[1:])}$" if pieces[1:] else None
    return known.rewrite(add(ZERO, *(integral(body, x, lower, upper) for body, lower, upper in kept)), reason)


@RULES.computed(
    "mass-function",
    r"\sum_{k=0}^\infty k \, \mathrm{Poisson}(k \mid b) = \sum_{k=0}^\infty k \frac{b^k e^{-b}}{k!}",
    "b: scalar, positive",
    "write out the probabilities",
)
@attempt
def _mass_function(node: n.Series, known: Assumptions) -> Rewrite | None:
    k, lower, upper = node.index, node.lower, node.upper
    for part in (part for part in subterms(node.arg) if type(part) is n.Density and k in part.symbols):
        least, greatest = support(part.distribution)
        if part.args[0] != k and k in part.args[0].symbols:
            return None
        if (part, 1) not in split(node.arg).scalars or node.conditions:
            return None
        if part.args[0] == k:
            lower, upper = (
                lower if known.is_at_most(least, lower) else least,
                upper if is_infinite(greatest) else greatest,
            )
        elif k in greatest.symbols:  # a count out of k
            lower = lower if known.is_at_most(part.args[0], lower) else part.args[0]
    if not known.at_most(node.lower, lower):
        return None
    kind = n.Series if is_infinite(upper) else n.Sum
    return known.rewrite(kind(_with_formulas(node.arg, k), k, n.Range(lower, upper)))


@RULES.computed(
    "split-series",
    r"\sum_{k=0}^\infty \min(k, 1) r^k = \sum_{k=1}^\infty r^k",
    "r: scalar, probability",
    "write out the first terms, after which one case holds",
)
def _split_series(node: n.Series, focus: Focus) -> Node | None:
    k = node.index

    def has_cases(f: Node) -> bool:
        return any(k in gap.symbols for part in subterms(f) for gap in _gaps(part))

    for count in (
        range(_MOST_GAPS) if has_cases(node.arg) and not node.conditions and not is_infinite(node.lower) else ()
    ):
        start = plain(add(node.lower, number(count)))
        if not has_cases(body := settled(node.arg, [*focus.facts, n.Comparison(r"\ge", k, start)])):
            early = (settled(at(node.arg, k, add(node.lower, number(j))), focus.facts) for j in range(count))
            return add(*map(plain, early), rebuilt(node, [plain(body), k, n.Range(start, node.upper)]))
    return None
