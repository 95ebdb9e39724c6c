"""Writing down a likelihood and its logarithm."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.algebra.signs import properties
from derive.engine.calculus.differentiate import prepare
from derive.engine.premises import folding
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shortest
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, is_infinite, mul, number, ones, size, subtract, transpose
from derive.expressions.node import Node
from derive.expressions.queries import depends, has, root
from derive.expressions.walk import fresh_index, substitute, subterms, transform
from derive.kernel.model import Model, Source
from derive.kernel.problem import Problem
from derive.latex.distributions import support
from derive.latex.printing.write import latex
from derive.premises.definitions import definitions

_TIDYING = ("arithmetic", "minus-bracket", "collect", "known-value", "inverses", "det-identity", "determinants")
_LOGARITHMS = ("arithmetic", "functions", "log-product", "minus-bracket")
_TERM_BY_TERM = ("arithmetic", "sum-constant", "sum-factor", "minus-bracket", "powers")


def model_of(problem: Problem) -> Model:
    assert problem.model
    return problem.model


def know_totals(sheet: Sheet, model: Model) -> None:
    """Tells the sheet what the supports say of sums over the data."""
    for source in model.data:
        distribution = source.distribution
        if type(source.variable) is n.Block:
            continue
        if distribution and (distribution.name == "multinomial" or source.counts):
            counts = source.counts or source.over(n.Sum, source.variable)
            total = sheet.scratch(source.over(n.Sum, ONE if source.counts else distribution.args[0]))
            total.rewrite("sum-constant", "arithmetic")
            sheet.known = [*sheet.known, folding(n.Equation(mul(transpose(ones(counts.shape)), counts), total.line))]
        elif distribution and distribution.family.is_discrete:
            sheet.region = replace(sheet.region, facts=(*sheet.region.facts, *_within_support(sheet, source)))


def _within_support(sheet: Sheet, source: Source) -> Iterator[Node]:
    assert source.distribution
    least, greatest = support(source.distribution)
    for small, large in ((least, source.variable), (source.variable, greatest)):
        if not is_infinite(large):
            gap = sheet.scratch(source.over(n.Sum, subtract(large, small)))
            yield n.Comparison(r"\ge", gap.line, ZERO)
            gap.rewrite(*_TERM_BY_TERM, "sum-split")
            yield n.Comparison(r"\ge", gap.line, ZERO)


def counts_named(model: Model) -> str:
    """A sentence that says what the counts of any categories are called."""
    counted = (source for source in model.data if source.counts)
    said = "Let ${}$ count how often ${}$ takes each value."
    return " ".join(said.format(latex(source.counts or ONE), latex(source.variable)) for source in counted)


def write_densities(sheet: Sheet, model: Model) -> None:
    """Puts its formula in place of each density in the last line, with any data that the givens state."""
    start = len(sheet.steps)
    for source in model.data:
        if source.counts and source.distribution:
            p, k = source.distribution.args[0], fresh_index(sheet.line)
            powers = n.Product(n.Pow(n.Entry(p, k), n.Entry(source.counts, k)), k, n.Range(ONE, size(p.shape[0])))
            sheet.advance(
                substitute(sheet.line, {source.whole: powers}), "density", "each chance, as often as it occurs"
            )
    sheet.rewrite("densities")
    if has(sheet.line, n.Block):
        sheet.advance(transform(sheet.line, _factor_by_factor), "components")
    if len(model.sources) == 1 or has(sheet.line, n.Det):  # several densities are easier to tell apart untidied
        sheet.polish(*_TIDYING)
    if has(sheet.line, n.BetaFunction):
        shortest(
            sheet,
            lambda _: None,
            lambda _: sheet.polish("beta-function", "gamma-ratio", "functions", *_TIDYING),
            margin=0,
        )
    sheet.merge(start, "write out the densities")
    observed = {root(source.variable) for source in model.data}
    sheet.unfold({x: given for x, given in definitions(model.facts).items() if x in observed and not given.rhs.symbols})


def _factor_by_factor(part: Node) -> Node | None:
    """A product over the entries of a vector that is written out."""
    columns = [each for each in subterms(part) if type(each) is n.Block and each.shape == (len(each.args), 1)]
    if type(part) is not n.Product or not columns or part.upper != number(len(columns[0].args)):
        return None
    at = (
        {part.index: number(k + 1)} | {n.Entry(column, part.index): column.args[k] for column in columns}
        for k in range(len(columns[0].args))
    )
    return mul(*(substitute(part.arg, values) for values in at))


def open_logarithm(sheet: Sheet, unknowns: tuple[Node, ...]) -> None:
    """Makes a sum of the last line, the logarithm of a likelihood."""
    start = len(sheet.steps)
    shortest(sheet, lambda s: s.rewrite(*_LOGARITHMS, unknowns=unknowns), lambda s: s.rewrite(*_LOGARITHMS))
    sheet.merge(start, "the logarithm of a product is a sum")
    whole, start, count = sheet.mark(), len(sheet.steps), _count_sums(sheet.line, unknowns)
    sheet.rewrite(*_TERM_BY_TERM, "sum-split")
    if _count_sums(sheet.line, unknowns) > count:
        sheet.restore(whole)
    for x in unknowns:
        prepare(sheet, x)
        if "simplex" in properties(x):  # to show the total counts
            sheet.rewrite("sum-inner-product", "transpose-outside", unknowns=[x])
    sheet.merge(start, "add up term by term")


def _count_sums(line: Node, unknowns: tuple[Node, ...]) -> int:
    """Of those that have an unknown inside."""
    return sum(type(part) is n.Sum and depends(part, *unknowns) for part in subterms(line))
