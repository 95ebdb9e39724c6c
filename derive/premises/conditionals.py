"""Premises that state a conditional moment or a probability."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from derive.algebra.canonical import same
from derive.algebra.chances import chance_of, is_known, parted, sources, without
from derive.algebra.entailment import follows
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import subterms
from derive.latex.printing.write import latex
from derive.premises.definitions import equations
from derive.premises.substitution import Substitution
from derive.rules.catalogue import RULES
from derive.rules.probability.conditioning import conditioned
from derive.rules.rule import Focus, Rewrite, Rule

_SPREADS = n.Expectation | n.Variance | n.Covariance


def stated_values(premises: Sequence[Node]) -> list[n.Equation]:
    """Each conditional moment and each chance that has a stated value."""
    found = (e for e in equations(premises) if type(e.lhs) is n.Conditional or chance_of(e.lhs))
    return [e for e in found if not has(e.rhs, n.Law) and e.lhs not in subterms(e.rhs)]


def conditional_rules(premises: Sequence[Node]) -> list[Rule]:
    """Rules that put in the stated values, and that bring other moments of those variables to the same conditions."""
    stated = stated_values(premises)
    moments = [(moment, given) for moment, given in (parted(e.lhs) for e in stated) if isinstance(moment, _SPREADS)]

    def put(node: Node, _: Focus) -> Rewrite | None:
        for equation in stated:
            value = equation.rhs if same(node, equation.lhs) else Substitution(*equation.args).instance(node)
            if value is not None:
                return Rewrite(value, f"${latex(equation)}$")
        return None

    def condition(node: Node, _: Focus) -> Rewrite | None:
        moment = parted(node)[0]
        for known, given in moments if isinstance(moment, _SPREADS) and not has(moment, n.Conditional) else ():
            unknown = {part for part in sources(n.Listed(*moment.args)) if not is_known(part, given)}
            if unknown and unknown <= sources(n.Listed(*known.args)) and (found := conditioned(node, given)):
                return found
        return None

    def by_what_is_stated(node: Node, focus: Focus) -> Rewrite | None:
        """A second moment from a variance, or the reverse."""
        for name in ("conditional-second-moment", "conditional-by-means"):
            found = RULES[name].apply(node, focus)
            if found and any(put(part, focus) for part in subterms(found.node.args[0])):
                return found
        return None

    kinds = n.Expectation, n.Variance, n.Covariance, n.Conditional
    rules = [Rule("substitute", "", "", function=put, on=(n.Conditional, n.Law, n.Probability, n.Entropy))]
    if moments:
        rules += [Rule("tower", "", "", function=condition, on=kinds)]
        rules += [Rule("substitute", "", "", function=by_what_is_stated, on=(n.Conditional,))]
    return rules if stated else []


def implied_events(premises: Sequence[Node]) -> Rule:
    """A rule that drops from an intersection a comparison that another implies."""

    def drop(node: Node, _: Focus) -> Rewrite | None:
        chance = chance_of(node)
        events = [item for item in chance.of if type(item) is n.Comparison] if chance else []
        for weak, strong in permutations(events, 2):
            if chance and follows(weak, [strong, *premises]):
                said = f"${latex(strong)}$ implies ${latex(weak)}$"
                return Rewrite(chance.like(without(chance.of, [weak]), chance.given), said)
        return None

    return Rule("implied-event", "", "", function=drop, on=(n.Probability, n.Conditional))
