"""Numbers as they are printed: exactly where that is short, and else rounded to their leading digits."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import number
from derive.expressions.node import Node
from derive.handouts.examples.arrays import Array, sign

SIGNIFICANT = 4
_LONGEST = 20  # digits of an exact number
_PLAIN = range(-4, 9)  # exponents of ten that are written out
_WIDEST = 10**9  # the largest exponent of ten


def is_exact(value: Array) -> bool:
    """Whether `written` loses nothing."""
    return all(type(x) is fmpq and _exactly(abs(x), False) is not None for x in value.flat)


def written(value: Array, factored: bool = False, digits: int = SIGNIFICANT) -> Node:
    """With `factored`, a matrix has its common denominator in front."""

    def entry(x: Any) -> Node:
        size = (type(x) is fmpq and _exactly(abs(x), value.size > 1)) or _rounded(abs(x), digits)
        return n.Neg(size) if x < 0 else size

    if value.size == 1:
        return entry(value[0, 0])
    common = math.lcm(*(int(x.q) for x in value.flat)) if factored and is_exact(value) else 1
    if common == 1 or common >= 10**6 or not is_exact(value * common):
        return n.Block([[entry(x) for x in row] for row in value])
    return n.Mul(n.Number(Fraction(1, common)), written(value * common))


def _exactly(x: fmpq, slashed: bool) -> Node | None:
    """A fraction, unless it is plainer as a decimal that ends."""
    if x.height_bits() > 1_000:
        return None
    value = Fraction(int(x.p), int(x.q))
    is_short = len(str(value)) <= _LONGEST
    places = next((k for k in range(value.denominator.bit_length()) if 10**k % value.denominator == 0), None)
    is_binary = value.denominator.bit_count() == 1 and value.numerator < 1_000
    if places is not None and not (is_short and (value.denominator < 100 or is_binary)):
        figures = str(int(value * 10**places))
        if len(kept := figures.rstrip("0")) <= 2 * _LONGEST - 4 and (places or len(kept) <= _LONGEST):
            return _decimal(kept, len(figures) - places - 1)
    return n.Number(value, str(value) if slashed else None) if is_short else None


def _rounded(x: Any, digits: int) -> Node:
    """At least that many significant digits, and as many decimals less one unless it is large."""
    x = arb(x)
    if not sign(x):
        return number(0)
    magnitude = float(x.log() / arb(10).log())
    if abs(magnitude) > _WIDEST:
        raise LimitError("a number in this example is too large or too small to print")
    count = digits + (int(magnitude) if 0 < magnitude < _PLAIN.stop else 0)
    mantissa, _, exponent = x.mid_rad_10exp(count + 20)
    figures = f"{Decimal(int(mantissa)):.{count - 1}e}".split("e")
    return _decimal(figures[0].replace(".", ""), int(figures[1]) + int(exponent))


def _decimal(figures: str, exponent: int) -> Node:
    """The number whose first figure stands for that power of ten."""
    text = f"{Decimal(f'{figures}e{(exponent if exponent in _PLAIN else 0) + 1 - len(figures)}'):f}"
    plain = n.Number(Fraction(text), text)
    return plain if exponent in _PLAIN else n.Mul(plain, n.Pow(n.Number(10), number(exponent)))
