"""Scales the cells of a table, premise by premise and again, until it has the stated chances and independences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product

from flint import arb, ctx

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.walk import substitute, subterms
from derive.oracle.evaluate import values
from derive.oracle.evaluate.frames import Frame
from derive.oracle.evaluate.values import ONE, ZERO, Value, inverse, plain
from derive.oracle.failures import (
    Undecidable,
    Unmet,
)
from derive.oracle.sample.defining_premises import free_indices, symbol_of
from derive.oracle.sample.laws.host import Host
from derive.oracle.sample.laws.tables import Cell, Table, Variables

_SWEEPS = 450
_PATIENCE = 20  # sweeps, within which the miss must shrink fourfold


def instances(point: Host, statement: Node) -> Iterator[Node]:
    """At the one index that the point has, or for every two different members."""
    indices = free_indices(statement)
    if len(indices) < 2:
        yield statement
    for chosen in product(range(1, point.last_member + 1), repeat=len(indices)) if indices[1:] else ():
        if len(set(chosen)) == len(chosen):
            yield substitute(statement, dict(zip(indices, map(build.number, chosen), strict=True)))


def factorised(independence: Node, measure: nodes.Measure) -> Node:
    a, b, given = ([nodes.Takes(item, item) for item in group.args] for group in independence.args)
    joint, *apart = (nodes.Law(measure, of, given) for of in ([*a, *b], a, b))
    return nodes.Equation(joint, nodes.Mul(*apart))


def as_equation(statement: Node, measure: nodes.Measure, names: Collection[str]) -> Node | None:
    """The premise as one about this law, if it is. Where p is among the `names`, independence is not said of q."""
    if type(statement) is nodes.Independent:
        return (
            factorised(statement, measure)
            if measure.name == nodes.Measure.OWN or nodes.Measure.OWN not in names
            else None
        )
    left = statement.args[0]
    own = left.args[0] if type(left) is nodes.Law else nodes.Measure()
    return (
        substitute(statement, {own: measure})
        if (own.data, len(own.args)) == (measure.data, len(measure.args))
        else None
    )


def fitted(table: Table, equations: Sequence[Node], frame_with: Callable[[Table], Frame]) -> Table:
    """`frame_with` gives a new frame in which the law is that table."""
    misses = []
    for sweep in range(_SWEEPS):
        worst = ZERO
        for equation in equations:
            weights, miss = _scaled(table, equation, frame_with(table))
            table, worst = table.with_weights(weights), max(worst, miss)
        is_exact = worst < 2.0 ** (64 - ctx.prec)
        if is_exact or (sweep > 2 and worst < 2.0**-44):
            table.variables.point.is_rough |= not is_exact
            error = 2.0 ** (80 - ctx.prec) if is_exact else 2.0**-36
            return table.with_weights({cell: values.widened(w, w * error) for cell, w in table.weights.items()})
        misses.append(worst)
        if sweep >= _PATIENCE and not 4 * worst < misses[sweep - _PATIENCE]:
            break
    raise Unmet


def _scaled(table: Table, equation: Node, frame: Frame) -> tuple[dict[Cell, Value], Value]:
    """The weights after one step, and by how much the equation was missed."""
    variables, left, worst = table.variables, equation.args[0], ZERO
    used = _places_in(variables, left, frame)
    factors: dict[Cell, Value] = {}
    for digits, weight in table.marginal(tuple(used)).items():
        inner, factors[digits] = frame, ONE
        for (place, names), digit in zip(used.items(), digits, strict=True):
            for name in names:
                inner = inner.having(name, variables.values[place][digit])
        if values.vanishes(weight) or not all(map(inner.satisfies, _given_events(left))):
            continue
        now, wanted = map(inner.value, equation.args)
        worst = max(worst, values.magnitude(now - wanted))
        if type(left) is not nodes.Law and not inner.satisfies(left.args[0]):
            now, wanted = 1 - now, 1 - wanted
        if plain(wanted) < 0:
            raise Unmet
        factors[digits] = wanted * inverse(now)
    scaled = ((cell, w * factors[tuple([cell[place] for place in used])]) for cell, w in table.weights.items())
    return {cell: values.mapped(arb.mid, weight) for cell, weight in scaled}, worst


def _given_events(left: Node) -> list[Node]:
    given = left.args[-1].args if type(left) is nodes.Conditional else ()
    return [item for item in given if isinstance(item, nodes.Statement)]


def variables_in(point: Host, node: Node) -> Iterator[tuple[Node, Node]]:
    """Each variable, with a name that stands for its value: itself, or a value that is linked to it."""
    for part in (part for each in point.with_definitions([node]) for part in subterms(each)):
        symbol = symbol_of(part)
        if type(part) is nodes.Takes:
            yield part.variable, part.variable
        if symbol is None or (part is symbol and symbol.places) or symbol in point.premises.definitions:
            continue
        if "random" in symbol.properties:
            yield part, part
        elif variable := point.requirements.links.get(symbol.name):
            yield (part.rebuild([variable.args[0], *part.args[1:]]) if part.args and variable.args else variable), part


def _places_in(variables: Variables, left: Node, frame: Frame) -> dict[int, list[Node]]:
    found = defaultdict(list)
    for variable, name in variables_in(variables.point, left):
        found[variables.place(frame.key(variable))].append(name)
    if any(type(part) is nodes.Takes and symbol_of(part.value) is None for part in subterms(left)):
        raise Undecidable(f"a premise about ${left}$ cannot be imposed", "needs-premise")
    return dict(sorted(found.items()))
