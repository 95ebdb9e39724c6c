"""The numbers at a point where a claim fails, taken out of ball arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from derive.expressions import nodes
from derive.expressions.node import Node
from derive.expressions.queries import has, root
from derive.expressions.walk import ordered_symbols, subterms
from derive.oracle.evaluate import values
from derive.oracle.failures import Divergent, Unusable
from derive.oracle.sample.agreement import below_a_value, by_moments
from derive.oracle.sample.defining_premises import symbol_of
from derive.oracle.sample.laws.host import node_of
from derive.oracle.sample.points import Point

Numeral = Fraction | Decimal  # a Decimal is rounded
Table = tuple[tuple[Numeral, ...], ...]  # a scalar is 1 x 1


@dataclass(frozen=True)
class Chances:
    """One unnamed law."""

    measure: nodes.Measure
    variables: tuple[Node, ...]
    rows: tuple[tuple[tuple[Table, ...], Numeral], ...]  # a value for each variable, and their probability
    given: tuple[Node, ...] = ()  # named variables, at their values among the witness's


@dataclass(frozen=True)
class Witness:
    sizes: dict[str, int]
    values: dict[Node, Table]  # of symbols, members and differentials
    outcomes: dict[Node, tuple[Table, ...]]  # of random symbols and members
    weights: tuple[Numeral, ...]  # of the outcomes
    functions: tuple[nodes.Symbol, ...]  # those that have no definition
    sides: dict[Node, Table | None]  # None where it is undefined
    gap: Numeral | None  # the largest difference between the two sides of an equation
    laws: tuple[Chances, ...] = ()
    divergent: frozenset[Node] = frozenset()  # sides
    elsewhere: dict[Node, Table] = field(default_factory=dict)  # a proportion's variables and sides, at a second place
    is_estimate: bool = False
    level: Numeral | None = None  # for a claim of a distribution, whose sides are then the chances of at most that


def numeral(x: values.Value) -> Numeral:
    if x.contains(values.ZERO):
        return Fraction(0)
    if 2.0**-40 < abs(x) < 2.0**64:
        mantissa, exponent = x.mid().man_exp()
        near = (int(mantissa) * Fraction(2) ** int(exponent)).limit_denominator(10_000)
        is_sharp = x.rad() * near.denominator**2 < 2.0**-16  # a wide ball holds some such fraction by chance
        if is_sharp and x.overlaps(values.rational(near)):
            return near
    return Decimal(x.mid().str(30, radius=False))


def table(x: values.Value) -> Table:
    rows, columns = values.extent(x)
    return tuple(tuple(numeral(values.entry(x, i, j)) for j in range(columns)) for i in range(rows))


def _largest(x: values.Value) -> Numeral:
    return numeral(abs(max(values.entries(x), key=lambda scalar: abs(scalar.mid()))))


def _laws(claim: Node, point: Point) -> Iterator[Chances]:
    model, statements = point.model, nodes.Listed(claim, *point.premises.statements)
    if not model.tables or not (keys := model.variables.keys):
        return
    written = [part for part in subterms(statements) if type(part) is nodes.Measure]
    for measure in dict.fromkeys(written + [nodes.Measure(tex="P")] * has(statements, nodes.Moment, nodes.Conditional)):
        named = {
            p.variable for law in subterms(statements) if law.args[:1] == (measure,) for p in (*law.of, *law.given)
        }
        own = [key for key in keys if measure == nodes.Measure() or any(key[0] == root(x) for x in named)]
        weights: dict[tuple[Table, ...], values.Value] = {}
        for outcome, weight in model.outcomes(own, measure):
            shown = tuple(map(table, outcome))
            weights[shown] = weights[shown] + weight if shown in weights else weight
        rows = [(shown, numeral(weight)) for shown, weight in weights.items()]
        yield Chances(
            measure, tuple(map(node_of, own)), tuple(sorted(rows)), tuple(map(node_of, model.named_givens(own)))
        )


def _elsewhere(proportion: Node, point: Point) -> dict[Node, Table]:
    there, variables = point.root, proportion.args[2:]
    for variable in variables:
        there = there.having(variable, point.another(point.root.key(variable)))
    return {node: table(there.value(node)) for node in (*variables, *proportion.args[:2])}


def witness(claim: Node, point: Point) -> Witness:
    if type(claim) is nodes.Distributed and not claim.variable.scalar:
        claim = by_moments(point, claim)
    statements = (claim, *point.premises.statements)
    sides: dict[Node, values.Value | None] = {}
    divergent: list[Node] = []
    for relation in claim.args if type(claim) in (nodes.System, nodes.Either) else (claim,):
        for side in () if type(claim) is nodes.Distributed else relation.args[:2]:
            try:
                sides[side] = point.root.value(side)
            except Unusable as failure:
                sides[side] = None
                divergent += [side] * isinstance(failure, Divergent)
    elsewhere = _elsewhere(claim, point) if type(claim) is nodes.Proportion else {}
    laws, level = tuple(_laws(claim, point)) if point.knows_laws else (), None
    if type(claim) is nodes.Distributed:
        level, *chances = below_a_value(point, claim)
        sides = dict(zip(claim.args[:2], chances, strict=True))
    applied = {symbol_of(node.arg) for s in statements for node in subterms(s) if type(node) is nodes.Apply}
    fixed: dict[Node, Table] = {}
    varying: dict[Node, tuple[Table, ...]] = {}
    for symbol in ordered_symbols(*statements):
        if symbol in applied or symbol.name in point.sizes:
            continue
        if symbol in point.premises.definitions:
            whole = not symbol.places and point.premises.reach((symbol,)).isdisjoint(point.randoms)
            if whole and symbol in point.root.memo:
                fixed[symbol] = table(point.root.memo[symbol])
        elif symbol in point.randoms and point.knows_laws:
            realised = [node_of(key) for key in point.model.realised if key[0] == symbol]
            fixed |= {node: table(point.root.value(node)) for node in realised}
        elif symbol in point.randoms:
            for key in sorted((key for key in point.varied if key[0] == symbol), key=lambda key: key[1]):
                varying[node_of(key)] = tuple(table(point.at_outcome(key, k)) for k in range(len(point.weights)))
        else:
            for key in sorted((key for key in point.known if key[0] == symbol), key=lambda key: key[1]):
                fixed[node_of(key)] = table(point.known[key])
    for key, direction in point.directions.items():
        fixed[nodes.Differential(node_of(key), node_of(key))] = table(direction)
    defined = [value for value in sides.values() if value is not None]
    return Witness(
        dict(point.sizes),
        fixed,
        varying,
        tuple(map(numeral, point.weights)) if varying else (),
        tuple(s for s in ordered_symbols(*statements) if s in applied and s not in point.premises.definitions),
        {side: None if value is None else table(value) for side, value in sides.items()},
        _largest(defined[0] - defined[1]) if type(claim) is nodes.Equation and len(defined) == 2 else None,
        laws,
        frozenset(divergent),
        elsewhere,
        point.is_rough,
        None if level is None else numeral(level),
    )
