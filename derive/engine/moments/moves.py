"""The moves that work out a moment, in the order in which they are tried."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from inspect import get_annotations
from typing import Any, get_args

from derive.engine.moments import conditioning, definitions, events, independence, information, polynomials, tabled
from derive.engine.moments.closure import Closure
from derive.engine.moments.conditioning import Aside
from derive.expressions.node import Node
from derive.premises.model import Model
from derive.premises.moments import stated_rules
from derive.rules.catalogue import RULES
from derive.rules.rule import Focus, Rewrite, Rule

Move = Callable[[Any, Model], Rewrite | None]  # it is given only such a `node` as its annotation allows


def all_moves(model: Model, aside: Aside) -> list[Rule]:
    closure = Closure(aside)
    return [
        *_citing(model, ("substitute", polynomials.of_named_square)),
        *_citing(model, ("independent", independence.variances_add), ("independent", independence.no_covariance)),
        *_citing(model, ("condition-on", conditioning.over_count), ("known-moment", tabled.variance_of_form)),
        *_citing(model, ("condition-on", conditioning.over_shared), ("density", information.written_inside)),
        *RULES.select("moments", "transpose-product"),
        _together(stated_rules(model.premises)),
        *_citing(
            model,
            ("information-as-mean", information.as_mean),
            ("density", information.of_named),
            ("distribution-function", aside.density),
            ("mean-definition", conditioning.as_average),
            ("known-moment", aside.average),
            ("known-moment", aside.conditional),
            ("named-sum", closure.regression),
            ("given-event", conditioning.given_outcome),
            ("given-event", events.given_event),
            ("given-event", events.with_value_put_in),
            ("mean-definition", events.of_indicator),
            ("known-moment", tabled.central_moment),
            ("known-moment", tabled.listed_mean),
            ("independent", independence.means_multiply),
            ("independent", independence.chances_multiply),
            ("mean-of-product", polynomials.of_square),
            ("generating-function", tabled.generated_mean),
            ("distribution-function", events.of_one_variable),
            ("distribution-function", events.of_extreme),
            ("named-sum", closure.mixture),
            ("named-sum", closure.moment),
            ("mean-of-product", polynomials.by_means),
            ("condition-on", conditioning.over_parents),
            ("open-inside", polynomials.opened),
            ("open-inside", polynomials.of_choices),
            ("mean-of-product", polynomials.of_two_factors),
            ("mean-definition", definitions.by_definition),
            ("condition-on", conditioning.over_one),
        ),
    ]


def inside_derivatives(model: Model, aside: Aside) -> list[Rule]:
    return _citing(model, ("known-moment", aside.derivative), ("open-inside", polynomials.logarithms_opened))


def first_principles(model: Model) -> list[Rule]:
    return _citing(model, ("mean-of-product", polynomials.as_means), ("mean-definition", definitions.by_definition))


def _citing(model: Model, *moves: tuple[str, Move]) -> list[Rule]:
    def rule(name: str, move: Move) -> Rule:
        def made(node: Node, _: Focus) -> Rewrite | None:
            found = move(node, model)
            return found and found._replace(reason=found.reason or RULES[name].reason)

        return Rule(name, "", "", function=made, on=_kinds(getattr(move, "__func__", move)))

    return [rule(*move) for move in moves]


@cache
def _kinds(move: Move) -> tuple[type[Node], ...]:
    kinds = get_annotations(move, eval_str=True)["node"]
    return get_args(kinds) or (kinds,)


def _together(rules: Sequence[Rule]) -> Rule:
    """All stated values go in on one line."""

    def put(node: Node, focus: Focus) -> Rewrite | None:
        return next(filter(None, (rule.apply(node, focus) for rule in rules if type(node) in rule.on)), None)

    return Rule(
        "substitute", "", "", function=put, on=tuple({kind: None for rule in rules for kind in rule.on}) or (Node,)
    )
