"""The numbers of a worked example: arrays of fractions and of FLINT's balls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from derive.expressions.node import Node

Array = np.ndarray[Any, Any]  # always two-dimensional, of `fmpq` and `arb`
Indices = Mapping[Node, int]
ZERO, ONE = fmpq(0), fmpq(1)


def array(rows: Any) -> Array:
    return np.array(rows, dtype=object, ndmin=2)


def identity(size: int) -> Array:
    return array([[fmpq(int(i == j)) for j in range(size)] for i in range(size)])


def sign(x: Any) -> int:
    """A ball that holds 0 is taken for 0, as it is within some hundreds of digits."""
    return (x > 0) - (x < 0)  # type: ignore[no-any-return]


def as_matrix(a: Array) -> Any:
    return (arb_mat if arb in map(type, a.flat) else fmpq_mat)(a.tolist())


def is_whole(x: Any) -> bool:
    return type(x) is fmpq and x.q == 1
