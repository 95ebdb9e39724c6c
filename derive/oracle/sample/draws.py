"""Random values that have the declared properties."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from flint import arb, arb_mat

from derive.oracle.evaluate import values
from derive.oracle.evaluate.properties import POSITIVE, require
from derive.oracle.evaluate.values import ONE, ZERO, Value, call, entries, extent, inverse, plain, transpose
from derive.oracle.failures import Undecidable

NEGATIVE = frozenset({"negative", "nonpositive"})
DEFINITE = frozenset({"positive definite", "positive semidefinite"})
SYMMETRIC = DEFINITE | {"symmetric"}
# Beside the properties of `let`, premises such as U^T U = I and P^2 = P give these.
STRUCTURES = frozenset({"orthonormal columns", "orthonormal rows", "idempotent", "involution", "nilpotent", "zero"})
RIGID = STRUCTURES | {"orthogonal", "binary", "integer"}  # no small change keeps them
ORTHONORMAL = frozenset({"orthogonal", "orthonormal columns", "orthonormal rows"})
RESTRICTIONS = POSITIVE | NEGATIVE | SYMMETRIC | RIGID | {"diagonal", "invertible", "full rank", "nonzero"}


class Style(NamedTuple):
    """How a point's numbers are drawn.

    "plain" has both signs and moderate size. "positive", "tiny" and "wild" reach other parts of a domain,
    and "vast" its far ends, at the scale in `pool`.
    "small" takes integers from `pool`, so it also meets zero, singular and nilpotent values.
    """

    name: str = "plain"
    pool: tuple[float, ...] = ()
    outcomes: int = 0  # a number of equally likely outcomes, where they are to be shown
    nilpotent: bool = False  # square matrices are strictly upper triangular
    level: bool = False  # the entries of each symbol are equal, so that all vectors lie on one line
    independent: bool = False  # variables are so, wherever the premises leave that open
    pinned: tuple[str, str] = ("", "")  # a symbol's name, and what it is: "zero", "one" or "rank one"

    def pinned_numbers(self, random: Random, rows: int, columns: int) -> list[float]:
        places = [(i, j) for i in range(rows) for j in range(columns)]
        if self.pinned[1] == "rank one":
            left, right = random.choices(self.pool, k=rows), random.choices(self.pool, k=columns)
            return [left[i] * right[j] for i, j in places]
        return [float(self.pinned[1] == "one" and (i == j or rows != columns)) for i, j in places]

    def numbers(self, random: Random, rows: int, columns: int, constants: Sequence[float]) -> list[float]:
        count, draw = rows * columns, random.random
        if self.name == "small":
            integers = [random.choice(self.pool)] * count if self.level else random.choices(self.pool, k=count)
            hollow = self.nilpotent and rows == columns > 1
            return [x * (k // rows < k % rows) for k, x in enumerate(integers)] if hollow else integers
        if self.name == "positive":  # and, if square, with a dominant diagonal
            if rows != columns or rows == 1:
                return [0.1 + 0.8 * draw() for _ in range(count)]
            return [(0.1 + 0.4 * draw()) / rows if k % (rows + 1) else 0.5 + 0.4 * draw() for k in range(count)]
        numbers = [x + 0.125 if x > 0 else x - 0.125 for x in [3 * draw() - 1.5 for _ in range(count)]]
        if self.name == "plain":
            return numbers
        if self.name == "tiny":
            return [x / 8 for x in numbers]
        if self.name == "vast":
            return [abs(x) * self.pool[0] for x in numbers]
        landmark, sign = random.choice((1.0, 3.0, *constants)), random.choice((1, 1, -1))
        match random.randrange(4):
            case 0:
                return [sign * landmark + x * min(1, landmark) / 2 for x in numbers]
            case 1:
                return [sign * abs(x) * landmark * 4 for x in numbers]
        scale = random.choice((1 / 64, 1 / 4, 1, 4, 16, 4 * max(constants, default=1.0)))
        return [x * scale for x in numbers]


def conform(raw: Value, properties: frozenset[str], style: Style, random: Random) -> Value:
    """Turns unconstrained numbers into a generic value with these properties."""
    if properties.isdisjoint(RESTRICTIONS):
        return raw
    x = raw if values.is_matrix(raw) else values.matrix(1, 1, [raw])
    if "integer" in properties:
        x = _shaped(_rounded(x, style), properties, Style("small"))
    else:
        x = _structured(x, properties, random) if properties & RIGID else _shaped(x, properties, style)
    if style.name == "small" or len(properties & RESTRICTIONS) > 1:
        require(x, properties)
    return x if values.is_matrix(raw) else values.entry(x)


def _rounded(x: Value, style: Style) -> Value:
    if type(x) is values.Dual:
        raise Undecidable("a function with whole values cannot be differentiated")
    return values.like(x, [(scalar * (1 if style.name == "small" else 4)).mid().floor() for scalar in entries(x)])


def _shaped(x: Value, properties: frozenset[str], style: Style) -> Value:
    rows, columns = extent(x)
    small = style.name == "small"
    if properties & POSITIVE or (properties & DEFINITE and (rows == 1 or "diagonal" in properties)):
        x = call("abs", x)
        if small and properties.isdisjoint(("nonnegative", "positive semidefinite")):
            x = values.like(x, [scalar if plain(scalar) > 0 else ONE for scalar in entries(x)])
    if properties & NEGATIVE:
        x = -call("abs", x)
    if "probability" in properties:
        x = values.like(x, [scalar * inverse(scalar + 1) for scalar in entries(x)])
    if "simplex" in properties:
        if min(rows, columns) > 1:
            raise Undecidable("a matrix on the simplex cannot be drawn")
        x = x * inverse(sum(entries(x), ZERO))
    if "diagonal" in properties:
        return values.diagonal([values.entry(x, k, k) for k in range(min(rows, columns))], columns, rows)
    if properties & DEFINITE and rows > 1:
        square = x * transpose(x)
        if "positive definite" not in properties or style.name in ("wild", "tiny"):
            return square
        return square + 1 if small else (square + 1) * arb(0.25)
    if "symmetric" in properties:
        return values.like(x, [values.entry(x, min(i, j), max(i, j)) for i in range(rows) for j in range(rows)])
    return x


def _structured(x: Value, properties: frozenset[str], random: Random) -> Value:
    if type(x) is values.Dual:
        raise Undecidable("a function with such a property cannot be differentiated")
    rows, columns = extent(x)
    if "zero" in properties:
        return x * 0
    if "binary" in properties:
        bits = arb_mat(rows, columns, [int(k == 1) if k in (0, 1) else random.randrange(2) for k in entries(x)])
        return _shaped(bits, properties & {"symmetric", "diagonal"}, Style())
    if properties & POSITIVE:
        x = call("abs", x)
    if properties.isdisjoint(SYMMETRIC | {"idempotent", "involution", "nilpotent", "diagonal"}):
        by_rows = "orthonormal rows" in properties or ("orthogonal" in properties and rows < columns)
        return values.orthonormal(x.transpose()).transpose() if by_rows else values.orthonormal(x)
    # The rest are fixed by their eigenvalues or Jordan blocks, in a random basis.
    if "nilpotent" in properties:
        core = arb_mat(rows, rows)
        for k in range(0, 0 if properties & (SYMMETRIC | {"diagonal"}) else rows - 1, 2):
            core[k, k + 1] = random.randrange(2) if k else 1
    else:
        other = ONE if properties & {"invertible", "positive definite", "positive"} else ZERO
        if "idempotent" not in properties:
            other = ONE if properties & (DEFINITE | POSITIVE) else -ONE
        count = random.randint(0, rows) if rows < 3 or random.random() < 0.25 else random.randint(1, rows - 1)
        core = values.diagonal(random.sample([ONE] * count + [other] * (rows - count), rows))
    if "diagonal" in properties or rows == 1:
        return core
    if properties & (SYMMETRIC | ORTHONORMAL):
        x = values.orthonormal(x)
    return x * core * inverse(x)


def smooth(random: Random, arguments: list[Value], offset: float, style: Style) -> Value:
    """A generic smooth function of these scalars that varies round `offset`, and which the generator's state fixes."""

    def wave() -> Value:
        phase = sum([scalar * (2 * random.random() - 1) for scalar in arguments], arb(6 * random.random()))
        return call("sin", phase) * (0.5 + random.random())

    swing = offset / 16 if style.name in ("positive", "vast") else 1
    return (wave() + wave() * call("exp", wave())) * swing + offset
