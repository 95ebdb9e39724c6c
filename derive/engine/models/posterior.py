"""The verb `posterior`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.algebra.conditions import plainest
from derive.algebra.length import length
from derive.algebra.rational import Field
from derive.algebra.terms import split
from derive.engine.certified_steps import proportional, standing_alone
from derive.engine.models.conjugates import as_bernoulli, as_dirichlet, as_gaussian, by_statistics
from derive.engine.models.edges import limits, range_of
from derive.engine.models.likelihood import counts_named, know_totals, model_of, write_densities
from derive.engine.models.wording import in_given_names, positive_factors
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shortest, tidy
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import terms
from derive.expressions.distributions import NORMALS
from derive.expressions.node import Node
from derive.expressions.queries import has, root
from derive.expressions.walk import substitute
from derive.kernel.model import Model, Source
from derive.kernel.problem import Answer, Problem
from derive.kernel.record import Certificate, Inference, Step
from derive.latex.distributions import parameter_conditions
from derive.latex.printing.write import latex
from derive.rules.rule_sets import TIDY

_WHY = "Most often, the prior is not conjugate to the likelihood, or it cuts the distribution short."


def posterior(sheet: Sheet, problem: Problem) -> Answer:
    model, (x,) = model_of(problem), problem.unknowns
    know_totals(sheet, model)
    bounds = limits(sheet, model.sources, x).statements(x) if x.scalar else []
    where = " and ".join(f"${latex(bound)}$" for bound in bounds)
    sampled = {root(source.variable) for source in model.data}
    data = [*map(_as_a_whole, model.data), *(latex(held) for held in model.held if root(held) not in sampled)]
    sheet.section(None, f"The posterior is 0 unless {where}." if where else counts_named(model) or None)
    sheet.state(n.Law(n.Measure(), [_named(latex(x))], [*map(_named, data)]))
    bayes = Certificate(sheet.line, Inference.PROPORTIONAL, problem.expr, "likelihood-times-prior")
    sheet.write(Step.of(replace(bayes, bindings={"variables": (x,)})))
    write_densities(sheet, model)
    formulas = [_written_out(sheet, model, source) for source in model.sources]
    ways = (way(sheet, model.sources, formulas, x) for way in (as_bernoulli, as_gaussian, as_dirichlet, by_statistics))
    found = next(filter(None, ways), None)
    cuts = [bound for bound in model.sources[-1].support if bound not in model.granted]
    if not found or not found.distribution or (cuts and found.distribution.name != "Pareto"):
        bounds = range_of(sheet, model.sources, x).statements(x) if x.scalar else cuts
        where = " and ".join(map(latex, bounds))
        shown = latex(found.gathered if found else sheet.line) + f" where {where}" * bool(where)
        raise DeriveError(
            f"the posterior is no distribution that derive knows: it is proportional to {shown}", hint=_WHY
        )
    if found.kernels != sheet.line:
        sheet.write(proportional(sheet.line, found.kernels, found.constant, [x]))
    sheet.advance(found.gathered, "gather-exponents")
    tallies = {source.counts: source.tally for source in model.data if source.counts}
    parameters = [substitute(_plainest(sheet, parameter, x), tallies) for parameter in found.distribution.args]
    result = n.Distribution(found.distribution.name, *parameters)
    line = n.Distributed(x, result, *map(n.Symbol, data))
    reason = f"the kernel of {'an' if result.name[0] in 'aeiou' else 'a'} {result.name} distribution"
    reason = f"complete the square: {reason}{found.remark}" if result.name in NORMALS else reason
    sheet.write(standing_alone(Step.of(Certificate(sheet.line, Inference.CONCLUDES, line), reason)))
    if model.prior and not model.prior.distribution:  # such a prior need not be proper
        sheet.require(_proper(sheet, result))
    sheet.amend(is_result=True)
    return Answer(result)


def _plainest(sheet: Sheet, parameter: Node, x: Node) -> Node:
    """A sum of what the prior and the data bring is kept, unless a name shortens it. A quotient is one fraction."""
    aside = sheet.scratch(parameter)
    shortest(aside, tidy, lambda _: aside.rewrite(*TIDY, "sum-split", "minus-bracket"), margin=-1)
    plain = aside.line
    if type(parameter) is n.Div and has(parameter.args[1], n.Call):  # a share of two weights
        return parameter
    if plain.scalar and any(type(base) is n.Add and k < 0 for term in terms(plain) for base, k in split(term).scalars):
        field = Field(plain)
        plain = positive_factors(sheet, field.factored(*field.quotient(plain)))
    named = in_given_names(sheet, plain, [x])
    return named if length(named) < length(plain) - 2 or named.symbols != plain.symbols else plain


def _named(tex: str) -> Node:
    """An item of the law that names the posterior. A stand-in's braces are no part of its name."""
    symbol = n.Symbol(tex[1:-1] if tex.startswith("{") else tex)
    return n.Takes(symbol, symbol)


def _as_a_whole(source: Source) -> str:
    """The LaTeX of all its data, such as x_{1:n}."""
    ranges = {i: n.Symbol(f"{latex(domain.args[0])}:{latex(domain.args[1])}") for i, domain in source.members}
    return latex(substitute(source.variable, ranges))


def _written_out(sheet: Sheet, model: Model, source: Source) -> Node:
    aside = sheet.scratch(source.whole)
    write_densities(aside, model)
    return aside.line


def _proper(sheet: Sheet, distribution: n.Distribution) -> Iterator[Node]:
    for need in parameter_conditions(distribution):
        holds = sheet.region.decide(need)
        if holds is False:
            raise DeriveError(f"the posterior is improper: as {latex(distribution)}, it would need {latex(need)}")
        yield from () if holds else plainest(need)
