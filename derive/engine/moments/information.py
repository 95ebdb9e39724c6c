"""Entropies, divergences and laws of named variables, in terms of their densities."""

from __future__ import annotations

from derive.algebra.canonical import same
from derive.algebra.entailment import follows
from derive.algebra.terms import Term, join, rebuilt, split
from derive.engine.moments.forms import tidied
from derive.engine.moments.independence import groups
from derive.engine.moments.regions import Stretch
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, is_infinite, mul, neg, subtract, terms
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import substitute, transform
from derive.latex.distributions import density, support
from derive.premises.model import Model, variables_in
from derive.rules.parts import is_call
from derive.rules.probability.distributions import logarithm
from derive.rules.rule import Rewrite


def as_mean(node: n.Entropy | n.Divergence | n.Information | n.Conditional, model: Model) -> Rewrite | None:
    if type(node) is n.Divergence:
        is_named = all(type(law) is n.Density for law in node.args)
        return Rewrite(node.written_out(), "the definition of the divergence") if is_named else None
    if not model.are_named(*node.args):
        return None
    if type(node) is n.Information:
        first, second = (
            node.args if set(node.args[1].args) <= set(model.ancestry(node.args[0].args)) else node.args[::-1]
        )
        entropy = n.Entropy(*first.args)
        return Rewrite(subtract(entropy, n.Conditional(entropy, *second.args)), "the definition of mutual information")
    moment, given = (node.moment, node.given) if isinstance(node, n.Conditional) else (node, ())
    if type(moment) is not n.Entropy:
        return None
    if given and model.are_independent(n.Listed(*moment.args), n.Listed(*given)):
        return Rewrite(moment, "the variables are independent")
    if not given and len(found := groups(moment.args, model)) > 1:
        return Rewrite(add(*(n.Entropy(*group) for group in found)), "the entropies of independent variables add")
    x = moment.args[0]
    statement = model.statement_of(x) if len(moment.args) == 1 and variables_in(x) == [x] else None
    if not statement or set(model.parents(x)) != set(given):
        return None
    return Rewrite(neg(n.Expectation(n.Call("log", n.Density(x, statement.distribution)))), "the definition of entropy")


def written_inside(node: n.Expectation | n.Average, model: Model) -> Rewrite | None:
    """Writes out the densities of the variable that a mean is over. Their supports must cover its own."""
    if not has(node.arg, n.Density):
        return None
    needs: list[Node] = []

    def formula(part: Node) -> Node | None:
        if type(part) is not n.Density:
            return None
        x, law = part.args[0], part.distribution
        if isinstance(node, n.Average):
            own = node.law.args[1] if type(node.law) is n.Density and node.law.args[0] == x else None
        else:
            own = statement.distribution if variables_in(x) == [x] and (statement := model.statement_of(x)) else None
        if not own or own.family.is_discrete != law.family.is_discrete:
            return None
        ends = zip((r"\le", r"\ge"), Stretch(*support(law)), Stretch(*support(own)), strict=True)
        for sign, wide, narrow in (end for end in ends if end[1] != end[2] and not is_infinite(end[1])):
            if is_infinite(narrow):
                return None
            needs.append(n.Comparison(sign, wide, narrow))
        return density(law, x)

    def written(part: Node) -> Node | None:
        if not is_call("log", part):
            return formula(part)
        inner = part.args[0]
        if type(inner) is n.Div and (top := formula(inner.args[0])) and (bottom := formula(inner.args[1])):
            return _less(logarithm(top, is_apart=True), logarithm(bottom, is_apart=True))
        return logarithm(found) if (found := formula(inner)) else None

    body = transform(node.arg, written, rebuilt)
    conditions = tuple(need for need in needs if not follows(need, model.premises))
    return Rewrite(node.rebuild([body, *node.args[1:]]), "write out the density", conditions)


def _less(ours: Node, theirs: Node) -> Node:
    """The difference, where two logarithms with one coefficient make the logarithm of a ratio."""
    parts, others = [], list(terms(theirs))
    for term in terms(ours):
        logs, scale = split(term).part(lambda base: is_call("log", base))
        for other in others if is_call("log", join(logs)) else ():
            if is_call("log", mate := join(split(other).part(lambda base: is_call("log", base))[0])) and same(
                other, join(scale.times(split(mate)))
            ):
                pair, sign = (join(logs).args[0], mate.args[0]), 1 if scale.coefficient > 0 else -1
                if pair[0] != pair[1] and ONE not in pair and not variables_in(*pair):
                    others.remove(other)
                    term = mul(join(scale.times(Term(sign))), n.Call("log", n.Div(*pair[::sign])))
                    break
        parts.append(term)
    return tidied(add(*parts, *map(neg, others)))


def of_named(node: n.Law, model: Model) -> Rewrite | None:
    """p(x | parents) is the stated density. A variable that is not given is averaged over."""
    of, given = ([item.variable for item in items] for items in (node.of, node.given))
    if node.measure != n.Measure() or not all(map(model.statement_of, of)):
        return None
    if len(of) > 1:
        last = max(node.of, key=lambda item: len(model.ancestry([item.variable])))
        rest = [item for item in node.of if item is not last]
        chain = n.Law(node.measure, [last], [*rest, *node.given]), n.Law(node.measure, rest, node.given)
        return Rewrite(mul(*chain), "the product rule")
    x, statement = of[0], model.statement_of(of[0])
    parents = model.parents(x)
    if later := [item for item in node.given if x in model.ancestry([item.variable])]:
        rest = [item for item in node.given if item not in later]
        joint = mul(n.Law(node.measure, later, [*node.of, *rest]), n.Law(node.measure, node.of, rest))
        return Rewrite(n.Div(joint, n.Law(node.measure, later, rest)), "Bayes' rule")
    if not statement or not all(v in parents or model.are_independent(x, v) for v in given):
        return None
    law = substitute(statement.distribution, {item.variable: item.value for item in node.given})
    found = n.Density(node.values[0], law)
    if set(parents) <= set(given):
        return Rewrite(found, f"the {statement.distribution.name} law that is given")
    if given or len(parents) > 1 or not (prior := model.law_of(parents[0])):
        return None
    return Rewrite(n.Average(found, n.Density(parents[0], prior)), "average over what its distribution depends on")
