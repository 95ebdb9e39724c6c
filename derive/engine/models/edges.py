"""Maxima at an edge, where the support of the data ends at a parameter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.algebra.canonical import same
from derive.algebra.domains import is_affine
from derive.algebra.entailment import signs_given
from derive.algebra.signs import NEGATIVE, POSITIVE, properties, signs
from derive.algebra.terms import leading_positive, split, tidy_product
from derive.engine.calculus.differentiate import differentiate
from derive.engine.certified_steps import standing_alone
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shortened
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, neg, subtract, terms
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.kernel.model import Source
from derive.kernel.record import Certificate, Inference, Step
from derive.latex.printing.write import latex
from derive.premises.substitution import replaced


class Limits(NamedTuple):
    """Of the values of a parameter at which the data are possible."""

    least: Node | None
    greatest: Node | None

    def statements(self, x: Node) -> list[Node]:
        ends = ((r"\ge", self.least), (r"\le", self.greatest))
        return [n.Comparison(sign, x, end) for sign, end in ends if end]


def limits(sheet: Sheet, sources: tuple[Source, ...], x: Node) -> Limits:
    found = [(source, *bound) for source in sources for bound in _bounds(sheet, source, x)]
    below, above = ([(source, end) for source, is_lower, end in found if is_lower is side] for side in (True, False))
    return Limits(_extreme(below, n.Largest, "max"), _extreme(above, n.Smallest, "min"))


def range_of(sheet: Sheet, sources: Sequence[Source], x: Node) -> Limits:
    """Its limits, and where the supports set none, those of its own kind."""
    (least, greatest), held = limits(sheet, tuple(sources), x), properties(x)
    floor = ZERO if held & {"positive", "nonnegative", "probability"} else None
    ceiling = ONE if "probability" in held else ZERO if held & {"negative", "nonpositive"} else None
    return Limits(least or floor, greatest or ceiling)


def _bounds(sheet: Sheet, source: Source, x: Node) -> Iterator[tuple[bool, Node]]:
    """Whether each is a lower bound on x, and its value."""
    for bound in (bound for bound in source.support if depends(bound, x)):
        assert type(bound) is n.Comparison
        gap = subtract(*(bound.args if 1 in bound.sign.gaps else bound.args[::-1]))
        at_zero = shortened(sheet, replaced(gap, {x: ZERO}))
        slope = shortened(sheet, subtract(replaced(gap, {x: ONE}), at_zero))
        if not x.scalar or not is_affine(gap, [x]) or signs(slope) not in (POSITIVE, NEGATIVE):
            raise DeriveError(f"the support, where {latex(bound)}, cannot be turned into a bound on {latex(x)}")
        end = leading_positive([tidy_product(neg(n.Div(term, slope))) for term in terms(at_zero)])
        yield signs(slope) == POSITIVE, end


def _extreme(ends: list[tuple[Source, Node]], kind: type[n.Counted], name: str) -> Node | None:
    if len(ends) == 2 and name == "max" and ends[0][0] is ends[1][0] and same(ends[0][1], neg(ends[1][1])):
        ends = [(ends[0][0], n.Call("abs", next(end for _, end in ends if split(end).coefficient > 0)))]
    values = [source.over(kind, end) for source, end in ends]
    return n.Extremum(name, *values) if len(values) > 1 else values[0] if values else None


def at_edge(sheet: Sheet, f: Node, x: Node, ends: Limits, is_alone: bool) -> Node:
    """Shows that the log-likelihood f only rises or only falls, and returns the best value of x."""
    sheet.section("Look at the slope" + f" in ${latex(x)}$" * (not is_alone))
    sheet.state(n.Derivative(f, x))
    slope = differentiate(sheet) if depends(f, x) else ZERO
    direction, allowed = signs_given(slope, sheet.region.premises), " and ".join(map(latex, ends.statements(x)))
    if slope == ZERO:
        raise DeriveError(f"there is no one estimate: the likelihood is the same at every {latex(x)} with {allowed}")
    best = ends.least if direction == NEGATIVE else ends.greatest if direction == POSITIVE else None
    if best is None:
        raise DeriveError(f"no maximum was found: the likelihood is not shown to rise toward an edge of {allowed}")
    way, end = ("falls", "least") if direction == NEGATIVE else ("rises", "greatest")
    label = sheet.number()
    sheet.section(None, f"The likelihood {way} as ${latex(x)}$ grows, so take the {end} value that the data allow.")
    about = {"unknown": x, "rises": direction == POSITIVE}
    certificate = Certificate(f, Inference.AT_EDGE, n.Equation(x, best), bindings=about)
    sheet.write(standing_alone(Step.of(certificate, "the slope is never zero, by"), label))
    return best
