"""Whether the moments in a derivation exist. The tower rule and independence can give a value to one that does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.algebra.conditions import plainest
from derive.algebra.domains import domain_conditions, is_affine
from derive.algebra.entailment import follows, signs_given
from derive.algebra.signs import NONNEGATIVE
from derive.algebra.terms import join, split
from derive.engine.moments.conditioning import Aside, over_parents
from derive.engine.moments.independence import means_multiply
from derive.engine.moments.regions import Regions, UnsolvedError
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, factors, is_zero, mul, number, subtract
from derive.expressions.distributions import STATED
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import substitute, subterms
from derive.latex.meaning.powers import constant_value
from derive.latex.printing.write import latex
from derive.premises.model import Model, variables_in


def needs_of_constants(expr: Node, premises: Sequence[Node]) -> list[Node]:
    """What it needs in order to have a value. A variable that a moment averages over cannot be asked for anything."""
    model, free, needs = Model(premises), variables_in(expr), list[Node]()
    exponents = {n.Comparison(">", p.arg, ZERO): p.args[1] for p in subterms(expr) if type(p) is n.Pow}
    for need in domain_conditions(expr):
        if not any(model.statement_of(x) and x not in free for x in variables_in(need)):
            needs.append(need)
            continue
        if need in exponents and model.is_discrete(need) and not variables_in(exponents[need]):  # 0^k is 0 for k > 0
            needs += plainest(n.Comparison(">", exponents[need], ZERO))
            need = n.Comparison(r"\ge", *need.args)
        if not has(expr, n.Conditional, n.Indicator, n.Cases) and _may_fail(need, model):
            said = f"this has a value only where {latex(need)}, and that fails with a positive probability"
            raise DeriveError(said, hint="If an exponent is a whole number, declare it to be one.")
    return needs


def _may_fail(need: Node, model: Model) -> bool:
    """Whether it is shown to fail on a part of one variable's support."""
    if not (found := model.only_variable(need)) or not found[0].scalar or found[1].name == STATED:
        return False
    regions = Regions(*found, model)
    try:
        return bool(regions.of(need, holds=False)) and not regions.needs
    except UnsolvedError:
        return False


def require_existence(sheet: Sheet, model: Model, aside: Aside) -> str | None:
    """Adds what the moments need to the last line. Returns a sentence on the first that is not shown to exist."""
    lines = n.Listed(*(step.expr for step in sheet.steps[:-1]))
    left, unshown = set(subterms(sheet.line)), None
    for moment in dict.fromkeys(_outer_moments(lines)):
        if moment in left or not model.are_named(*moment.args):
            continue
        for bound, is_needed in _bounds(moment, model, aside):
            try:
                found = bound and aside.value(bound, model)
            except DeriveError as error:
                if is_needed:
                    raise DeriveError(f"{latex(moment)} does not exist, as {error.message}") from None
                found = None
            if found and not has(found.node, n.Integral, n.Series):
                sheet.require(_solved(need) for need in found.conditions if not follows(need, sheet.conditions()))
            elif bound not in left:
                unshown = unshown or moment
    return unshown and f"This holds provided that ${latex(unshown)}$ exists, which has not been shown."


def _solved(need: Node) -> Node:
    r"""With a bound such as \nu/2 - 1/2 > 0 as \nu > 1."""
    if type(need) is not n.Comparison or len(need.symbols) != 1 or not need.lhs.scalar:
        return need
    (x,), gap = need.symbols, subtract(*need.args)
    start, end = (constant_value(substitute(gap, {x: at})) for at in (ZERO, ONE))
    if not is_affine(gap, [x]) or start is None or end is None or not (slope := end - start):
        return need
    return n.Comparison(need.sign if slope > 0 else need.sign.turned, x, number(Fraction(-start) / slope))


def _outer_moments(node: Node) -> Iterator[n.Expectation | n.Covariance]:
    if isinstance(node, n.Expectation | n.Covariance):
        yield node
    elif type(node) is not n.Conditional:
        for arg in node.args:
            yield from _outer_moments(arg)


def _bounds(moment: n.Expectation | n.Covariance, model: Model, aside: Aside) -> Iterator[tuple[Node | None, bool]]:
    """Means that are enough for it to exist, each with whether it is also needed. None stands for one not found."""
    if type(moment) is n.Covariance and model.are_independent(*moment.args):
        yield from ((n.Expectation(x), True) for x in moment.args)
    elif type(moment) is n.Expectation and (product := means_multiply(moment, model)):
        yield from ((mean, True) for mean in factors(product.node))
    elif not has(moment, n.Conditional) and (tower := over_parents(moment, model)):
        if all(signs_given(x, model.premises) <= NONNEGATIVE for x in moment.args):
            return  # no infinite parts can cancel
        given = next(part.given for part in subterms(tower.node) if type(part) is n.Conditional)
        spreads = [aside.value(n.Conditional(n.Variance(x), *given), model) for x in moment.args]
        if not all(spreads):
            yield None, False
        elif variables_in(spread := mul(*(each.node for each in spreads if each))) and not is_zero(spread):
            law = model.statement_of(moment.args[0]) if variables_in(moment.args[0]) == [*moment.args] else None
            yield from _of_spread(spread, model, bool(law and law.distribution.name == "normal"))


def _of_spread(variance: Node, model: Model, is_normal: bool) -> Iterator[tuple[Node | None, bool]]:
    """The mean distance from a conditional mean is at most a standard deviation, and for a normal is a multiple."""
    if not variance.scalar:
        yield n.Expectation(variance), False
        return
    random = split(variance).part(variables_in)[0]
    is_power = len(random.scalars) == 1 and variables_in(base := random.scalars[0][0]) == [base]
    if is_power and (law := model.law_of(base)) and law.family.power and law.name != "uniform":
        yield n.Expectation(join(random._replace(scalars=((base, random.scalars[0][1] / Fraction(2)),)))), is_normal
    else:
        yield n.Expectation(variance), False
