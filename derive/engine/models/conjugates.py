"""The forms in which a likelihood times a prior is recognised as a distribution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.algebra.canonical import merge_powers
from derive.algebra.kernels import kernels
from derive.algebra.length import length
from derive.algebra.rational import shortest_fraction
from derive.algebra.signs import properties
from derive.algebra.statistics import Coefficients, exponential_form
from derive.algebra.terms import HALF, Term, flipped, join, scaled, split, tidy_product
from derive.engine.models.edges import range_of
from derive.engine.models.wording import in_given_names
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shortened, tidied
from derive.engine.solve.linear import as_linear
from derive.expressions import nodes as n
from derive.expressions.build import (
    ONE,
    ZERO,
    add,
    identity,
    inverse,
    mul,
    neg,
    ones,
    power,
    size,
    subtract,
    terms,
    transpose,
    zero,
)
from derive.expressions.distributions import NORMALS
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import fresh_index, substitute
from derive.kernel.model import Source
from derive.latex.printing.write import latex
from derive.premises.substitution import replaced


class Recognised(NamedTuple):
    """A product that is `constant` times `kernels`, which are `gathered` into the kernel of a distribution."""

    constant: Node
    kernels: Node
    gathered: Node
    distribution: n.Distribution | None
    remark: str = ""  # on how its parameters are written


def as_bernoulli(sheet: Sheet, sources: Sequence[Source], formulas: Sequence[Node], x: Node) -> Recognised | None:
    """For a variable that is 0 or 1, such as a label: by the weight of each value."""
    if "binary" not in properties(x) or not x.scalar:
        return None
    off, on = (tidied(sheet, replaced(mul(*formulas), {x: value})) for value in (ZERO, ONE))
    kernel = mul(n.Pow(on, x), n.Pow(off, subtract(ONE, x)))
    shared = Term(1, tuple(factor for factor in split(on).scalars if factor in split(off).scalars)).raised(-1)
    off, on = (join(merge_powers(split(weight).times(shared))) for weight in (off, on))
    return Recognised(ONE, sheet.line, kernel, n.Distribution("Bernoulli", n.Div(on, add(on, off))))


def by_statistics(sheet: Sheet, sources: Sequence[Source], formulas: Sequence[Node], x: Node) -> Recognised | None:
    """For a scalar: by the functions of it that the logarithm is linear in, and by where it may lie."""
    if not x.scalar:
        return None
    forms = [exponential_form(formula, x) for formula in formulas]
    apart = [_kernel(sheet, form.coefficients) for form in forms]
    coefficients = {s: tidied(sheet, c) for s, c in exponential_form(mul(*reversed(apart)), x).coefficients.items()}
    ends = range_of(sheet, sources, x)
    support = (latex(ends.least) if ends.least else r"-\infty", latex(ends.greatest) if ends.greatest else r"\infty")
    found = (each for each in kernels(coefficients, x) if each.family.support == support)
    distribution = next((each for each in found if not each.family.is_discrete and ZERO not in each.args[1:]), None)
    if ends.least and ends.least != ZERO and not ends.greatest and [*coefficients] == [n.Call("log", x)]:
        distribution = n.Distribution("Pareto", subtract(neg(coefficients[n.Call("log", x)]), ONE), ends.least)
    return Recognised(mul(*(form.constant for form in forms)), mul(*apart), _kernel(sheet, coefficients), distribution)


def _kernel(sheet: Sheet, coefficients: Coefficients) -> Node:
    plain = {statistic: tidied(sheet, coefficient) for statistic, coefficient in coefficients.items()}
    powers = [power(s.args[0], c) for s, c in plain.items() if s.data == ("log",)]
    exponent = [_times(c, s) for s, c in plain.items() if s.data != ("log",)]
    return mul(ONE, *powers, *[n.Call("exp", add(*exponent))] * bool(exponent))


def _times(coefficient: Node, statistic: Node) -> Node:
    """With the sign that all its terms share in front."""
    parts = terms(coefficient)
    if all(split(part).coefficient < 0 for part in parts):
        return neg(_times(add(*map(neg, parts)), statistic))
    is_plain = len(parts) == 1 or split(statistic).scalars[0][1] < 0
    return tidy_product(coefficient, statistic) if is_plain else mul(coefficient, statistic)


def as_gaussian(sheet: Sheet, sources: Sequence[Source], formulas: Sequence[Node], x: Node) -> Recognised | None:
    """For normal vectors whose means are linear in x. Each adds to the precision, and to the term that is linear."""
    precisions, shifts, readings = list[Node](), list[Node](), list[tuple[Node, Node]]()
    varying = [source for source in sources if depends(source.density, x)]
    if x.shape[1] != 1 or properties(x) or all(source.variable.scalar and x.scalar for source in varying):
        return None
    for source in varying:
        law = source.distribution
        if not law or law.name not in NORMALS or depends(law.args[1], x):
            return None
        small, large = (source.variable, law.args[0]) if source.variable == x else (law.args[0], source.variable)
        gaps = [*terms(large), *map(neg, terms(small))]
        slopes = [_slope(neg(term), x) for term in gaps if depends(term, x)]
        if None in slopes:
            return None
        slope, weight = add(*filter(None, slopes)), tidied(sheet, inverse(law.args[1]))
        offset = add(zero(source.variable.shape), *(term for term in gaps if not depends(term, x)))
        readings.append((slope, offset))  # the offset is the slope times x, and noise
        precisions.append(tidied(sheet, source.over(n.Sum, tidy_product(flipped(slope), weight, slope))))
        shifts.append(tidied(sheet, source.over(n.Sum, tidy_product(flipped(slope), weight, offset))))
    precision, shift = add(*precisions), add(*shifts)
    constant = substitute(mul(*formulas), {x: zero(x.shape)})
    gathered = n.Call("exp", add(scaled(mul(transpose(x), precision, x), -HALF), mul(transpose(x), shift)))
    covariance = tidied(sheet, inverse(in_given_names(sheet, precision)))
    if not x.scalar and all(split(term).chain == (identity(x.shape[0]),) for term in terms(precision)):
        multiple = add(*(join(split(term).scale) for term in terms(precision)))
        covariance = mul(shortest_fraction(n.Div(ONE, multiple)), identity(x.shape[0]))
    mean = tidy_product(covariance, shortened(sheet, shift))
    distribution = n.Distribution(NORMALS[not x.scalar], mean, covariance)
    if (by_gain := _by_gain(sheet, sources, readings[0])) and length(by_gain) < length(distribution):
        return Recognised(constant, gathered, gathered, by_gain, ", with Woodbury's identity")
    return Recognised(constant, gathered, gathered, distribution)


def _by_gain(sheet: Sheet, sources: Sequence[Source], reading: tuple[Node, Node]) -> n.Distribution | None:
    """For one observation, the prior's mean corrected by a gain times the surprise, as in a Kalman filter."""
    (slope, offset), noise, prior = reading, sources[0].distribution, sources[-1].distribution
    if len(sources) != 2 or sources[0].members or not noise or not prior:
        return None
    mean, spread = prior.args
    total = tidied(sheet, add(tidy_product(slope, spread, flipped(slope)), noise.args[1]))
    gain = tidied(sheet, tidy_product(spread, flipped(slope), inverse(total)))
    surprise = subtract(offset, mul(slope, mean))
    parameters = add(mean, mul(gain, surprise)), subtract(spread, mul(gain, slope, spread))
    return n.Distribution(prior.name, *(tidied(sheet, parameter) for parameter in parameters))


def _slope(term: Node, x: Node) -> Node | None:
    """The A of a term A x."""
    part = as_linear(term, x)
    if not part or part.right:
        return None
    if part.carrier == x:
        return tidy_product(join(part.scale), *part.left or [identity(x.shape[0])])
    if x.scalar or type(part.carrier) is not n.Mul or part.left:
        return None
    chain = part.carrier.args if part.carrier.args[-1] == x else [transpose(f) for f in reversed(part.carrier.args)]
    is_linear = chain[-1] == x and not any(depends(factor, x) for factor in chain[:-1])
    return tidy_product(join(part.scale), *chain[:-1]) if is_linear else None


def as_dirichlet(sheet: Sheet, sources: Sequence[Source], formulas: Sequence[Node], x: Node) -> Recognised | None:
    """For chances that add up to 1. Each count raises an exponent."""
    *data, prior = sources
    if not prior.distribution or prior.distribution.name != "Dirichlet":
        return None
    if not all(s.distribution and s.distribution.args[-1] == x and s.distribution.family.is_discrete for s in data):
        return None
    k = fresh_index(*formulas)
    total = add(prior.distribution.args[0], *(s.counts or s.over(n.Sum, s.variable) for s in data))
    exponent = sheet.scratch(subtract(add(*(n.Entry(term, k) for term in terms(total))), ONE))
    exponent.rewrite("entry")
    kernel = n.Product(n.Pow(n.Entry(x, k), exponent.line), k, n.Range(ONE, size(x.shape[0])))
    return Recognised(
        substitute(mul(*formulas), {x: ones(x.shape)}), kernel, kernel, n.Distribution("Dirichlet", total)
    )
