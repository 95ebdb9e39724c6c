"""The mean of a function of one variable, as a sum or an integral over its support."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.algebra.signs import properties
from derive.algebra.terms import rebuilt, tidy_product
from derive.engine.moments.forms import tidied, unused
from derive.engine.moments.regions import Regions, Stretch, UnsolvedError
from derive.expressions import nodes as n
from derive.expressions.build import (
    ONE,
    ZERO,
    add,
    index,
    is_infinite,
    is_zero,
    mul,
    neg,
    number,
    power,
    subtract,
    value_of,
)
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import subterms, transform
from derive.latex.distributions import density, filled, support
from derive.premises.model import Model, variables_in
from derive.rules.parts import is_call
from derive.rules.rule import Rewrite
from derive.rules.sums.linearity import count

FEW_TERMS = 6  # that are written out, in place of a sum


def by_definition(node: n.Expectation, model: Model) -> Rewrite | None:
    if has(node.arg, n.Conditional):
        return None
    if not (found := model.only_variable(node.arg)) or not found[0].scalar or not node.scalar:
        return _of_extreme(node, model)
    x, law = found
    regions, parts = Regions(x, law, model), []
    try:
        for events, body in _pieces(node.arg, ()):
            stretches = [] if is_zero(body) else regions.of(n.System(*events)) if events else [regions.whole]
            parts += [weighted(body, x, law, stretch, model) for stretch in stretches]
    except UnsolvedError:
        return None
    return Rewrite(add(*parts), f"the definition of the mean, under the {law.name} distribution", (*regions.needs,))


def weighted(body: Node, x: Node, law: n.Distribution, stretch: Stretch, model: Model) -> Node:
    """The sum or integral over the stretch, of the body times the density."""

    def term(value: Node) -> Node:
        return mul(_put(body, x, value), tidied(density(law, value)) if law.name == "normal" else density(law, value))

    if not law.family.is_discrete:
        return _integral(term, x, stretch, body, *model.premises)
    low, high = map(value_of, stretch)
    if stretch.low == stretch.high:
        return term(stretch.low)
    if low is not None and high is not None and high - low < FEW_TERMS:
        return add(*(tidied(term(number(k))) for k in range(int(low), int(high) + 1)))
    k = index(unused("kjmr", body, *stretch, *model.premises))
    return (n.Series if is_infinite(stretch.high) else n.Sum)(term(k), k, n.Range(*stretch))


def _integral(term: Callable[[Node], Node], x: Node, stretch: Stretch, *beside: Node) -> Node:
    own = next(part.name for part in subterms(x) if type(part) is n.Symbol)[0].lower()
    name = unused([own] * (own.isalpha() and own not in "de") + [*"xuzywv"], *beside, *stretch)
    value = n.Symbol(name, properties=properties(x) - {"random"})
    return n.Integral(term(value), value, n.Interval(*stretch))


def _put(body: Node, part: Node, value: Node) -> Node:
    return transform(
        body, lambda each: value if each == part else each if isinstance(each, n.Moment) else None, rebuilt
    )


def _pieces(body: Node, events: tuple[Node, ...]) -> Iterator[tuple[tuple[Node, ...], Node]]:
    """The formulas that it has, each with the events on which it has it."""
    part = next((part for part in reversed([*subterms(body)]) if _branches(part) and variables_in(part)), None)
    if part is None:
        yield events, body
        return
    earlier: tuple[Node, ...] = ()
    for value, event in _branches(part):
        yield from _pieces(tidied(_put(body, part, value)), (*events, *earlier, *filter(None, [event])))
        earlier += (n.Complement(event),) if event else ()


def _branches(node: Node) -> list[tuple[Node, Node | None]]:
    if type(node) is n.Indicator:
        return [(ONE, node.args[0]), (ZERO, None)]
    if is_call("abs", node) or is_call("relu", node):
        inner = node.args[0]
        return [(inner, n.Comparison(">", inner, ZERO)), (neg(inner) if is_call("abs", node) else ZERO, None)]
    if type(node) is n.Extremum and len(node.args) == 2:
        return [(node.args[0], n.Comparison(">" if node.name == "max" else "<", *node.args)), (node.args[1], None)]
    return node.branches if type(node) is n.Cases else []


def _of_extreme(node: n.Expectation, model: Model) -> Rewrite | None:
    """The largest of n has the density n F^{n - 1} f."""
    extreme = next((part for part in subterms(node) if isinstance(part, n.Largest | n.Smallest)), None)
    if not extreme or variables_in(_put(node.arg, extreme, ONE)) or extreme.conditions:
        return None
    law = model.law_of(extreme.arg)
    if not law or not model.is_sample(extreme.arg) or extreme.index in law.symbols:
        return None
    if law.family.is_discrete or not law.family.cumulative:
        return None

    def term(value: Node) -> Node:
        below, size = filled(law.family.cumulative, law, x=value), count(extreme)
        others = tidied(below if type(extreme) is n.Largest else subtract(ONE, below))
        own = tidy_product(size, power(others, subtract(size, ONE)), density(law, value))
        return mul(_put(node.arg, extreme, value), own)

    said = (
        "largest of $n$ has the density $n F^{n-1} f$"
        if type(extreme) is n.Largest
        else "least of $n$ has the density $n (1 - F)^{n-1} f$"
    )
    return Rewrite(_integral(term, extreme.arg, Stretch(*support(law)), node, *model.premises), f"the {said}")
