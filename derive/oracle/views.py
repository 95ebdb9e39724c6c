"""The kinds of point that a question may come to, from the cheapest, and the premises that each is drawn under."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from derive.expressions import nodes
from derive.expressions.distributions import SMOOTH
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts
from derive.expressions.walk import subterms
from derive.oracle.sample.obeying import Premises


class View(Enum):
    MOMENTS = auto()  # random variables have only their stated means and covariances, unless a premise says more
    LAWS = auto()  # they have whole laws: a table, or the named density
    UNNAMED = auto()  # they have tables even so, for a claim that needs a joint law which the named ones do not give
    SMOOTH = auto()  # an unnamed law is a smooth density, for a claim that a table cannot test


def premises_in(view: View, statements: Sequence[Node], about: Node, independent: bool) -> Premises:
    if view is View.UNNAMED:
        statements = [statement for statement in conjuncts(*statements) if type(statement) is not nodes.Distributed]
    elif view is View.SMOOTH:
        statements = [*statements, *_smooth_laws(Premises(statements, by_laws=True), about)]
    return Premises(statements, independent, by_laws=view is not View.MOMENTS)


def _smooth_laws(premises: Premises, about: Node) -> Iterator[Node]:
    parts = (part.data[0] if type(part) is nodes.Takes else part for part in subterms(about))
    used = premises.reach(part for part in parts if type(part) is nodes.Symbol)
    for x in sorted(used.difference(premises.definitions, premises.named), key=lambda symbol: symbol.name):
        if (
            x.scalar
            and not x.places
            and "random" in x.properties
            and x.properties <= {"random", "positive", "nonnegative"}
        ):
            shape = (nodes.Symbol(rf"\square_{{{x.name}{k}}}", properties=["probability"]) for k in range(2))
            yield nodes.Distributed(x, nodes.Distribution(SMOOTH[len(x.properties) > 1].name, *shape))
