"""Moments with some variables held still, and the tower rule that brings them in.

Each is worked out aside, in a model where those variables are constants.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derive.algebra.entailment import follows
from derive.engine.moments.forms import is_open, stand_in
from derive.engine.sheet import Sheet
from derive.expressions import nodes as n
from derive.expressions.build import add, factors, is_infinite, mul, power, subtract
from derive.expressions.node import Node
from derive.expressions.queries import depends, has, root
from derive.expressions.walk import substitute, subterms, transform
from derive.latex.distributions import support
from derive.latex.printing.write import latex
from derive.premises.model import Model, variables_in
from derive.rules.catalogue import RULES
from derive.rules.rule import Focus, Rewrite


@dataclass(frozen=True)
class Aside:
    """`work` goes as far as it can with a sheet's last line."""

    work: Callable[[Sheet, Model], None]

    def value(self, node: Node, model: Model, back: dict[Node, Node] | None = None) -> Rewrite | None:
        """With the reason of the step that did most. `back` gives what each stand-in stands for."""
        sheet = Sheet(node)
        self.work(sheet, model)
        needs = [substitute(need, back or {}) for need in sheet.conditions() if not follows(need, model.premises)]
        if is_open(sheet.line) or variables_in(*needs):
            return None
        reasons = (step.reason for step in sheet.steps if step.rule in _TELLING)
        return Rewrite(substitute(sheet.line, back or {}), next(reasons, None), (*needs,))

    def conditional(self, node: n.Conditional, model: Model) -> Rewrite | None:
        """Given variables, or values for them, that the others depend on or are independent of."""
        held = {
            g.args[0] if type(g) is n.Equation else g: g.args[1] if type(g) is n.Equation else g for g in node.given
        }
        if not isinstance(node.moment, n.Expectation | n.Variance | n.Covariance | n.Probability):
            return None
        if any(variables_in(x) != [x] or (value != x and variables_in(value)) for x, value in held.items()):
            return None
        twins = _constants(list(held))
        inner, moment = model.holding(twins), substitute(node.moment, twins)
        free = [substitute(x, _turned(twins)) for x in inner.ancestry(variables_in(*moment.args))]
        if not model.are_named(*(free or held)):
            return None
        if not all(g in model.ancestry([x]) or model.are_independent(g, x) for g in held for x in free):
            return None
        if any(root(x) in twins and x not in held for x in model.ancestry(variables_in(*node.moment.args))):
            return None
        back = {substitute(x, twins): value for x, value in held.items()}
        found = self.value(moment, inner, _turned(twins) | back)
        laws = (latex(statement) for x in free if (statement := model.statement_of(x)))
        return found and found._replace(reason=" and ".join(f"${law}$" for law in laws) or "what is given is known")

    def derivative(self, node: n.Derivative, model: Model) -> Rewrite | None:
        """A moment depends on its distribution's parameters, so it is worked out before a derivative in one."""
        laws = [part for part in subterms(n.Listed(node, *model.statements)) if type(part) is n.Distribution]
        if not is_open(node.arg) or not depends(n.Listed(*laws), node.variable):
            return None
        found = self.value(node.arg, model)
        return found and found._replace(node=node.rebuild([found.node, *node.args[1:]]))

    def density(self, node: n.Law, model: Model) -> Rewrite | None:
        """Of a variable that is defined by others, from the probability of its value or less."""
        if node.measure != n.Measure() or node.given or len(node.of) > 1:
            return None
        meaning, value = model.written_out(node.of[0].variable), node.values[0]
        if meaning == node.of[0].variable or not model.are_named(meaning) or not meaning.scalar:
            return None
        if model.is_discrete(meaning):
            return Rewrite(n.Probability(n.Equation(meaning, value)), "the probability of that value")
        below = n.Probability(n.Comparison(r"\le", meaning, value))
        found = self.value(below, model) if type(value) is n.Symbol and not variables_in(value) else None
        if not found:
            return None
        reason = f"the density is the derivative of ${latex(below)}$"
        inside = (n.Comparison(c.sign.strict, *c.args) if type(c) is n.Comparison else c for c in found.conditions)
        return Rewrite(n.Derivative(found.node, value), reason, (*inside,))

    def average(self, node: n.Average, model: Model) -> Rewrite | None:
        """The mean under a density is that of a variable with this law."""
        law = node.law
        if type(law) is not n.Density:
            return None
        z = stand_in(law.args[0], law.distribution)
        twins = _constants([x for x in variables_in(node.arg, law.distribution) if x != law.args[0]])
        body = substitute(substitute(node.arg, {law.args[0]: z}), {old: new for old, new in twins.items() if old != z})
        back = _turned(twins) | {z: law.args[0]}
        if linear := RULES["mean-linear"].apply(n.Expectation(body), Focus()):

            def averaged(part: Node) -> Node | None:
                return n.Average(substitute(part.arg, back), law) if type(part) is n.Expectation else None

            return linear._replace(
                node=substitute(transform(linear.node, averaged), _turned(twins)), reason="the expectation is linear"
            )
        inner = Model([n.Distributed(z, substitute(law.distribution, twins)), *model.holding(twins).premises])
        found = self.value(n.Expectation(body), inner, back)
        return found and found._replace(reason=found.reason or f"${latex(n.Distributed(*law.args))}$")


_TELLING = (
    "mean-of-product",
    "known-moment",
    "generating-function",
    "mean-definition",
    "distribution-function",
    "named-sum",
)


def _constants(variables: Sequence[Node]) -> dict[Node, Node]:
    symbols = (symbol for x in variables if isinstance(symbol := root(x), n.Symbol))
    return {s: n.Symbol(s.name, s.shape, s.properties - {"random"}, s.tex, s.notation) for s in symbols}


def _turned(values: dict[Node, Node]) -> dict[Node, Node]:
    return {new: old for old, new in values.items()}


def over_parents(node: n.Expectation | n.Variance | n.Covariance | n.Probability, model: Model) -> Rewrite | None:
    """Conditions on the parameters of the variables that are furthest down a hierarchy."""
    found = variables_in(*node.args)
    above = model.ancestry(parent for x in found for parent in model.parents(x))
    given = list(dict.fromkeys(parent for x in found if x not in above for parent in model.parents(x)))
    bound = {part.index for part in subterms(node) if isinstance(part, n.Binder)}
    return _tower(node, given) if given and all(bound.isdisjoint(x.symbols) for x in given) else None


def over_shared(node: n.Variance | n.Covariance, model: Model) -> Rewrite | None:
    """The terms of a sum are independent only once their common parameter is given."""
    return over_parents(node, model) if has(node, n.Sum) else None


def given_outcome(node: n.Conditional, model: Model) -> Rewrite | None:
    """A parameter's mean, given what depends on it, weighs each of its values by the likelihood."""
    moment, (item, *others) = node.moment, node.given
    y, value = item.args if type(item) is n.Equation else (item, item)
    statement = model.statement_of(y) if variables_in(y) == [y] and not others else None
    found = model.only_variable(*moment.args)
    if not statement or not found or model.parents(y) != [found[0]]:
        return None
    if type(moment) is n.Variance and moment.scalar:
        second, first = (n.Conditional(n.Expectation(x), item) for x in (power(moment.arg, 2), moment.arg))
        return Rewrite(subtract(second, power(first, 2)), "the mean of the square less the square of the mean")
    likelihood, prior = n.Density(value, statement.distribution), n.Density(*found)
    if type(moment) is not n.Expectation:
        return None
    return Rewrite(n.Div(n.Average(mul(moment.arg, likelihood), prior), n.Average(likelihood, prior)), "Bayes' rule")


def over_count(node: n.Expectation | n.Variance, model: Model) -> Rewrite | None:
    """Conditions on the number of terms in a sum."""
    total = node.arg
    counts = variables_in(total.domain) if type(total) is n.Sum else []
    return _tower(node, counts) if counts and model.are_independent(total.args[0], total.args[2]) else None


def over_one(node: n.Expectation | n.Probability, model: Model) -> Rewrite | None:
    """Conditions on the second of two independent variables."""
    found = variables_in(*node.args)
    is_pair = len(found) == 2 and all(x.scalar and model.law_of(x) and x.symbols <= node.symbols for x in found)
    return (
        _tower(node, found[1:])
        if is_pair and root(found[0]) != root(found[1]) and model.are_independent(*found)
        else None
    )


def _tower(moment: Node, given: Sequence[Node]) -> Rewrite:
    within = n.Expectation(n.Conditional(moment, *given))
    if isinstance(moment, n.Expectation | n.Probability):
        return Rewrite(within, "the tower rule" if type(moment) is n.Expectation else "the law of total probability")
    between = moment.rebuild([n.Conditional(n.Expectation(x), *given) for x in moment.args])
    return Rewrite(add(within, between), f"the law of total {'variance' if len(moment.args) == 1 else 'covariance'}")


def as_average(node: n.Total | n.Integral, model: Model) -> Rewrite | None:
    """An integral against a density, over all its support."""
    parts = list(factors(node.arg))
    for weight in parts:
        if type(weight) is n.Density and weight.args[0] == node.index and node.index not in weight.args[1].symbols:
            ends = zip(node.domain.args, support(weight.distribution), strict=False)
            if all(ours == theirs or is_infinite(ours) for ours, theirs in ends):
                parts.remove(weight)
                return Rewrite(n.Average(mul(*parts), weight), "an integral against a density is a mean")
    return None
