"""Small numbers for what the teacher leaves open, and changes that may make them meet a statement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from flint import fmpq

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.shapes import size_of
from derive.handouts.examples.arrays import ONE, Array, Indices, array, identity, sign
from derive.handouts.examples.data import Datum
from derive.handouts.examples.exact_values import Numbers

_STYLES = (None, "positive", "negative", "binary", "probability", "signed", "positive definite", "simplex", "wide")
_DEFINITE = frozenset(("symmetric", "positive definite", "positive semidefinite"))


def drawn(datum: Datum, sizes: Mapping[str, int], random: Random, style: str | None = None) -> list[Array]:
    """With the declared properties, and with `style` as one more."""
    if datum.given and datum.is_fixed:
        return datum.given
    rows, columns = (size_of(dim, sizes) for dim in datum.written.shape)
    count = 1 if datum.count is None else size_of(datum.count, sizes)
    properties = datum.properties | ({style} if style else set())
    members = [_member(rows, columns, properties, random, is_data=columns == 1 < rows * count) for _ in range(count)]
    for given, values in zip(datum.given or (), members, strict=False):
        values.flat[:] = [x if fixed is None else fixed for fixed, x in zip(given.flat, values.flat, strict=True)]
    return members


def _member(rows: int, columns: int, properties: frozenset[str], random: Random, is_data: bool) -> Array:
    """A list of data ranges more widely than the entries of a matrix, which get multiplied together."""

    def entries(least: int, most: int) -> Array:
        return array([[fmpq(random.randint(least, most)) for _ in range(columns)] for _ in range(rows)])

    if properties & {"negative definite", "negative semidefinite"}:
        return -_member(rows, columns, frozenset(["positive definite"]), random, is_data)
    if "binary" in properties:
        return entries(0, 1)
    if properties & {"probability", "simplex"}:
        weights = entries(1, 4)
        return array(weights / (weights.sum() if "simplex" in properties else 5))
    if properties & {"negative", "nonpositive"}:
        return entries(-5, -1)
    if rows == columns and "orthogonal" in properties:
        return identity(rows)[random.sample(range(rows), rows)]
    if rows == columns and "diagonal" in properties:
        return array(entries(1, 4) * identity(rows))
    if rows == columns > 1 and properties & _DEFINITE:
        upper = np.triu(entries(1 if "positive" in properties else -1, 2), 1)
        return array(upper + upper.T + entries(1, 3 + rows) * identity(rows))
    if properties & {"signed", "wide"}:
        return entries(-3, 3) if "signed" in properties else entries(1, 20)
    if properties & {"positive", "nonzero"} or (rows == columns == 1 and not is_data):
        return entries(1, 5)
    return entries(0, 7) if is_data else entries(0 if "nonnegative" in properties else -1, 3)


def mended(statement: Node, at: Indices, data: Sequence[Datum], numbers: Numbers, random: Random) -> Numbers:
    """Changes one of the data of a statement that fails: an entry is solved for, or all of it is drawn anew."""
    datum = random.choice(data)
    if isinstance(statement, n.Relation) and random.random() < 0.7:
        try:
            return _solved(statement, at, datum, numbers, random)
        except ArithmeticError:
            pass
    style = random.choice(_STYLES)
    if type(statement) is n.HasProperty and random.random() < 0.5:
        style = statement.name
    return numbers.having({datum.key: drawn(datum, numbers.sizes, random, style)})


def _solved(relation: n.Relation, at: Indices, datum: Datum, numbers: Numbers, random: Random) -> Numbers:
    """One step of the secant method, which is exact where the relation is linear in the entry."""

    def moved(step: fmpq) -> Numbers:
        members = [member.copy() for member in numbers.data[datum.key]]
        members[k][place] += step
        if datum.properties & _DEFINITE:
            members[k][place[::-1]] = members[k][place]
        return numbers.having({datum.key: members})

    def gaps(trial: Numbers) -> Array:
        return (trial.value(relation.args[0], at) - trial.value(relation.args[1], at)).ravel()

    allowed = relation.sign.gaps
    before = gaps(numbers)
    failing = random.choice([j for j, gap in enumerate(before) if sign(gap) not in allowed])
    free = [
        (k, place)
        for k, member in enumerate(numbers.data[datum.key])
        for place in np.ndindex(member.shape)
        if not datum.given or datum.given[k][place] is None
    ]
    for k, place in random.sample(free, min(len(free), 12)):  # noqa: B007
        if sign(slope := gaps(moved(ONE))[failing] - before[failing]):
            step = -before[failing] / slope
            if len(allowed) > 1 or 0 not in allowed:  # on to a whole number past the boundary
                onward = sign(step) or sign(slope) * max(allowed, key=abs)
                step = fmpq(int(float(abs(step))) + random.randint(1, 2)) * onward
            if type(step) is fmpq and step.height_bits() < 32:
                return moved(step)
    raise ArithmeticError
