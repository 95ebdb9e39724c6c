"""Solutions of equations in numbers: linear systems, one real unknown, and smooth systems."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from random import Random

from flint import arb, arb_mat, arb_poly, ctx

from derive.oracle.evaluate import values
from derive.oracle.evaluate.values import ONE, ZERO, Dual, Value
from derive.oracle.failures import Singular, Unmet, UnsuitableSizes, Unusable

Function = Callable[[Value], Value]
POLYNOMIAL_DEGREE = 12
_POWERS = (*range(-24, -2, 3), *range(3, 12))
GRID = {k / 4 for k in range(-28, 29)} | {sign * 2.0**k for sign in (1, -1) for k in _POWERS} | {1 - 2.0**-20}
_NEWTON_STEPS = 40


def echelon(augmented: Value) -> dict[int, list[Value]]:
    """The reduced rows of an augmented matrix, by pivot column. An entry that may be zero is zero."""
    height, width = augmented.nrows(), augmented.ncols()
    pivots: list[int] = []
    reduced = arb_mat(min(height, width), width)  # a row for each pivot, then zeros
    for scalars in augmented.tolist():
        if pivots:
            factors = arb_mat(1, reduced.nrows(), _padded([scalars[pivot] for pivot in pivots], reduced.nrows()))
            scalars = (arb_mat(1, width, scalars) - factors * reduced).entries()
        scalars = [a if a != ZERO else ZERO for a in scalars]
        pivot = max(range(width - 1), key=[abs(a) for a in scalars].__getitem__)
        if scalars[pivot] is ZERO:
            if scalars[-1] is not ZERO:
                raise UnsuitableSizes
            continue
        column = [-reduced[k, pivot] for k in range(len(pivots))] + [ONE]
        reduced += arb_mat(reduced.nrows(), 1, _padded(column, reduced.nrows())) * (
            arb_mat(1, width, scalars) / scalars[pivot]
        )
        pivots.append(pivot)
    return dict(zip(pivots, reduced.tolist(), strict=False))


def _padded(scalars: list[Value], length: int) -> list[Value]:
    return scalars + [ZERO] * (length - len(scalars))


def polynomial_roots(f: Function, degree: int, random: Random) -> list[Value]:
    """All the real roots, in random order."""
    knots = list(range(degree + 1))
    roots = _real_roots(arb_poly.interpolate(knots, [f(arb(k)) for k in knots]))
    return random.sample(roots, len(roots))


def _real_roots(polynomial: Value) -> list[Value]:
    """In order. Those of the derivative separate them, and are the multiple ones."""
    coefficients = polynomial.coeffs()
    while coefficients and coefficients[-1].contains(ZERO):
        coefficients.pop()
    if len(coefficients) < 3:
        return [-coefficients[0] / coefficients[1]] if len(coefficients) == 2 else [] if coefficients else [ONE]
    polynomial = arb_poly(coefficients)
    bound = (2 + max(abs(c / coefficients[-1]).mid() for c in coefficients)).mid()
    roots = []
    for low, high in pairwise([-bound, *_real_roots(polynomial.derivative()), bound]):
        if polynomial(low).contains(ZERO):
            roots.append(low)
        elif polynomial(low) * polynomial(high) < 0:
            roots.append(_or_none(_bracketed, polynomial, low.mid(), high.mid()))
    return [root for root in roots if root is not None]


def roots_on_grid(f: Function, grid: Sequence[float], random: Random) -> Iterator[Value]:
    """In random order, the roots at the grid's points, where the sign changes, and where the graph only touches."""
    samples = [(arb(t), y) for t in grid if (y := _or_none(f, arb(t))) is not None]
    # Far out, tanh(t) only seems to be 1.
    samples = [(t, y) for t, y in samples if abs(t) <= 16 or y != 0 or y.is_zero()]
    searches: list[Callable[[], Value]] = [partial(arb, t) for t, y in samples if _is_zero(y)]
    searches += [partial(_bracketed, f, s, t) for (s, x), (t, y) in pairwise(samples) if x * y < 0]
    for (r, w), (_, x), (t, y) in zip(samples, samples[1:], samples[2:], strict=False):
        if w * x > 0 and x * y > 0 and abs(x) < abs(w) and abs(x) < abs(y):
            searches.append(partial(_in_a_dip, f, r, t, random.random() < 0.5))
    for search in random.sample(searches, len(searches)):
        if (root := _or_none(search)) is not None:
            yield root


def _is_zero(y: Value) -> bool:
    return bool(y.contains(ZERO) and y.rad() < 2.0**-100)


def _in_a_dip(f: Function, low: Value, high: Value, first: bool) -> Value:
    """A double root between two numbers, or one of a close pair."""
    turn = _bracketed(lambda t: values.tangent(f(Dual(0, t, ONE)), 0), low, high)
    if _is_zero(f(turn)):
        return turn
    if not f(turn) * f(low) < 0:
        raise Unmet
    return _bracketed(f, low, turn.mid()) if first else _bracketed(f, turn.mid(), high)


def _or_none(f: Callable[..., Value], *arguments: Value) -> Value | None:
    try:
        return f(*arguments)
    except Unusable:
        return None


def _bracketed(f: Function, low: Value, high: Value) -> Value:
    """A narrow ball round a change of sign between two exact numbers, by the secant and bisection."""
    (s, x), (t, y) = (low, f(low)), (high, f(high))
    rising = y > 0
    for _ in range(100 if x * y < 0 else 0):
        guess = (t - y * (t - s) / (y - x)).mid()
        guess = guess if low <= guess <= high else ((low + high) / 2).mid()
        (s, x), (t, y) = (t, y), (guess, f(guess))
        radius = (abs(t) + 2.0**-40).mid() * arb(2) ** (40 - ctx.prec)
        if y.contains(ZERO) or abs(t - s) < radius:
            for _ in range(3):
                if f((t - radius).mid()) * f((t + radius).mid()) < 0 and abs(y) < 2.0**-64:
                    return arb(t, 2 * radius)
                radius *= 2**16
            break
        low, high = (low, t) if (y > 0) == rising else (t, high)
    raise Singular  # a pole or a jump


def newton(f: Callable[[list[Value]], list[Value]], count: int) -> list[Value]:
    """Balls round a regular root of a smooth map, by Levenberg-Marquardt steps from zero.

    Their radii are an estimate and no proof, but the caller tests the equations on the balls.
    """
    x, h = arb_mat(count, 1), arb(2) ** (-ctx.prec // 3)
    target = arb(2) ** (48 - ctx.prec)

    def at(x: Value) -> tuple[Value, Value]:
        residual = arb_mat([[y.mid()] for y in f(x.entries())])
        return residual, values.squared_norm(residual).mid().sqrt()

    (residual, size), caution, slow = at(x), ONE, 0
    for _ in range(_NEWTON_STEPS + ctx.prec // 64):
        if size < target:
            return [arb(scalar, target * 2**16) for scalar in x.entries()]
        moved = [f([a + h * (j == k) for j, a in enumerate(x.entries())]) for k in range(count)]
        slopes = arb_mat([[(y - residual[i, 0]) / h for i, y in enumerate(column)] for column in moved]).mid()
        for _ in range(12):
            damped = slopes * slopes.transpose() + caution * (size if size > 1 else size * size + h * h)
            trial = (x - damped.mid().solve(slopes * residual, algorithm="approx", nonstop=True)).mid()
            if (found := _or_none(at, trial)) is not None and found[1] < size:
                break
            caution *= 8
        else:
            break
        slow += size < 2.0**-24 and found[1] > size / 64  # near a multiple root, which it cannot enclose
        x, (residual, size), caution = trial, found, caution / 4
        if slow > 2:
            break
    raise Unmet
