"""The probabilities of events, and moments given an event."""

from __future__ import annotations

from derive.algebra.entailment import follows
from derive.engine.moments.definitions import FEW_TERMS, weighted
from derive.engine.moments.forms import tidied
from derive.engine.moments.independence import has_independent_terms
from derive.engine.moments.regions import Regions, Stretch, UnsolvedError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, ZERO, add, is_infinite, mul, subtract, value_of
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts
from derive.expressions.walk import substitute
from derive.latex.distributions import filled
from derive.latex.printing.write import latex
from derive.premises.model import Model, variables_in
from derive.rules.rule import Rewrite


def of_indicator(node: n.Expectation, model: Model) -> Rewrite | None:
    if type(node.arg) is n.Indicator and node.scalar and model.are_named(node.arg):
        return Rewrite(n.Probability(node.arg.args[0]), "the mean of an indicator is a probability")
    return None


def given_event(node: n.Conditional, model: Model) -> Rewrite | None:
    moment, events = node.moment, node.given
    if not all(isinstance(event, n.Statement) for event in events) or not model.are_named(*node.args):
        return None
    if not all(model.is_discrete(event) for event in conjuncts(*events) if type(event) is n.Equation):
        return None
    event = events[0] if len(events) == 1 else n.System(*events)
    needs = _has_chance(event, model)
    if type(moment) is n.Probability:
        joint: Node = n.Probability(n.System(*conjuncts(moment.args[0], event)))
        return Rewrite(n.Div(joint, n.Probability(event)), "the definition of conditional probability", needs)
    if type(moment) is n.Expectation:
        joint = n.Expectation(mul(moment.arg, n.Indicator(event)))
        return Rewrite(n.Div(joint, n.Probability(event)), "the definition of the mean given an event", needs)
    if type(moment) is n.Variance and moment.scalar:
        second, first = (n.Conditional(n.Expectation(x), *events) for x in (n.Pow(moment.arg, TWO), moment.arg))
        return Rewrite(subtract(second, n.Pow(first, TWO)), "the mean of the square less the square of the mean")
    return None


def _has_chance(event: Node, model: Model) -> tuple[Node, ...]:
    """That the stretch on which a continuous variable meets it is more than a point."""
    if not (found := model.only_variable(event)) or not found[0].scalar or found[1].family.is_discrete:
        return ()
    try:
        stretches = Regions(*found, model).of(event)
    except UnsolvedError:
        return ()
    is_bounded = len(stretches) == 1 and not any(map(is_infinite, stretches[0]))
    needs = [n.Comparison("<", *stretches[0])] if is_bounded else []
    return tuple(need for need in needs if not follows(need, model.premises))


def with_value_put_in(node: n.Probability, model: Model) -> Rewrite | None:
    """Where a joint event fixes one variable, its other parts may use that value."""
    parts = conjuncts(node.args[0])
    for fixing in parts if len(variables_in(*parts)) > 1 and model.are_named(*parts) else ():
        if type(fixing) is n.Equation and variables_in(fixing) == [fixing.lhs] and not variables_in(fixing.rhs):
            others = [part if part is fixing else substitute(part, {fixing.lhs: fixing.rhs}) for part in parts]
            if others != parts and all(map(variables_in, others)):
                return Rewrite(n.Probability(n.System(*others)), f"put in ${latex(fixing)}$")
    return None


def of_one_variable(node: n.Probability, model: Model) -> Rewrite | None:
    if not (found := model.only_variable(node.args[0])) or not found[0].scalar:
        return None
    x, law = found
    regions = Regions(x, law, model)
    try:
        stretches = regions.of(node.args[0])
    except UnsolvedError:
        return None
    is_tabled = law.family.cumulative and any(stretch.low != stretch.high for stretch in stretches)

    def below(end: Node) -> Node:
        return tidied(filled(law.family.cumulative, law, x=end))

    def chance(stretch: Stretch) -> Node:
        (low, high), (least, greatest) = stretch, regions.whole
        before = tidied(subtract(low, ONE)) if regions.is_discrete else low
        if stretch == regions.whole:
            return ONE
        if is_tabled:
            top, bottom = ONE if high == greatest else below(high), ZERO if low == least else below(before)
            return tidied(subtract(top, bottom))
        is_long_tail = high == greatest and (is_infinite(high) or value_of(high) is None) and regions.is_discrete
        if is_long_tail and (start := value_of(low)) is not None and start <= FEW_TERMS:
            return subtract(ONE, weighted(ONE, x, law, Stretch(least, before), model))
        return weighted(ONE, x, law, stretch, model)

    what = "distribution function" if is_tabled else "probabilities" if regions.is_discrete else "density"
    reason = f"the {law.name} {what}" if stretches else "the event has no chance"
    return Rewrite(add(*map(chance, stretches)), reason, (*regions.needs,))


def of_extreme(node: n.Probability, model: Model) -> Rewrite | None:
    """The largest is below a bound when all are, and the least is above it when all are."""
    event = node.args[0]
    if type(event) is not n.Comparison or event.sign == r"\ne" or variables_in(event.rhs):
        return None
    extreme, bound = event.args
    if not isinstance(extreme, n.Largest | n.Smallest | n.Extremum) or not model.are_named(extreme):
        return None
    is_largest = type(extreme) is n.Largest or extreme.data == ("max",)
    if is_largest != (-1 in event.sign.gaps):
        contrary = {"<": r"\ge", r"\le": ">", ">": r"\le", r"\ge": "<"}[event.sign]
        return Rewrite(subtract(ONE, n.Probability(n.Comparison(contrary, extreme, bound))), "take the complement")
    reason = "the largest is below a bound when all are" if is_largest else "the least is above a bound when all are"
    if isinstance(extreme, n.Extremum):
        return Rewrite(n.Probability(n.System(*(event.rebuild([x, bound]) for x in extreme.args))), reason)
    if not has_independent_terms(extreme, model):
        return None
    each = n.Probability(event.rebuild([extreme.arg, bound]))
    return Rewrite(n.Product(each, *extreme.args[1:]), reason + ", and they are independent")
