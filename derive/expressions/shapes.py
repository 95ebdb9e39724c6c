"""Sizes and shapes. A 1 x 1 value is a scalar, and a vector is a column."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

Monomials = tuple[tuple[tuple[str, ...], int], ...]


@dataclass(frozen=True)
class Compound:
    """A size such as n + m or nm, as blocks and Kronecker products have."""

    monomials: Monomials

    def __str__(self) -> str:
        terms = (" ".join(([str(k)] if k != 1 or not ls else []) + list(ls)) for ls, k in self.monomials)
        return " + ".join(terms).replace("+ -", "- ")


# A letter is its LaTeX name. One that starts with "?" was inferred and has no name of the user's.
Dim = int | str | Compound
Shape = tuple[Dim, Dim]
SCALAR: Shape = (1, 1)


def monomials(dim: Dim) -> Monomials:
    if isinstance(dim, Compound):
        return dim.monomials
    return (((), dim),) if isinstance(dim, int) else (((dim,), 1),)


def _from_monomials(counts: Counter[tuple[str, ...]]) -> Dim:
    terms = tuple(sorted((term for term in counts.items() if term[1]), key=lambda t: (not t[0], t)))
    match terms:
        case ():
            return 0
        case (((), number),):
            return number
        case (((letter,), 1),):
            return letter
    return Compound(terms)


def add_dims(*dims: Dim) -> Dim:
    counts: Counter[tuple[str, ...]] = Counter()
    for dim in dims:
        counts.update(dict(monomials(dim)))
    return _from_monomials(counts)


def multiply_dims(a: Dim, b: Dim) -> Dim:
    counts: Counter[tuple[str, ...]] = Counter()
    for left, j in monomials(a):
        for right, k in monomials(b):
            counts[tuple(sorted(left + right))] += j * k
    return _from_monomials(counts)


def letters(dim: Dim) -> list[str]:
    return [letter for names, _ in monomials(dim) for letter in names]


def size_of(dim: Dim, sizes: Mapping[str, int]) -> int:
    if isinstance(dim, Compound):
        return sum(k * prod(sizes[name] for name in names) for names, k in dim.monomials)
    return dim if isinstance(dim, int) else sizes[dim]


def is_anonymous(dim: Dim) -> bool:
    return any(letter.startswith("?") for letter in letters(dim))


def describe(shape: Shape) -> str:
    """A shape as `let` writes it, with both sizes: "scalar", "n x 1", "n x p"."""
    return "scalar" if shape == SCALAR else f"{shape[0]} x {shape[1]}"
