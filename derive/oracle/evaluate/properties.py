"""Whether a value has a property."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb_mat

from derive.oracle.evaluate import values
from derive.oracle.evaluate.values import Value, extent, plain, vanishes
from derive.oracle.failures import Unmet, Unusable

POSITIVE = frozenset({"positive", "nonnegative", "probability", "simplex"})


def has_properties(x: Value, *names: str) -> bool:
    try:
        require(x, frozenset(names))
    except Unmet:
        return False
    return True


def require(x: Value, properties: frozenset[str]) -> None:
    """Raises `Unmet` unless the value has the properties. A structure is left to the premise that gave it."""
    x = plain(x)
    x = x if type(x) is arb_mat else arb_mat(1, 1, [x])
    if "diagonal" in properties and _TESTS["diagonal"](x):  # what is said of its entries is said of those
        diagonal = [x[k, k] for k in range(min(extent(x)))]
        if properties & POSITIVE:
            require(arb_mat(len(diagonal), 1, diagonal), properties & POSITIVE)
        properties -= POSITIVE
    try:
        met = all(_TESTS[name](x) for name in sorted(properties) if name in _TESTS)
    except Unusable:
        met = False
    if not met:
        raise Unmet


def gram(x: Value) -> Value:
    """The smaller of X^T X and X X^T."""
    if not values.is_matrix(x):
        return x * x
    return x.transpose() * x if x.nrows() >= x.ncols() else x * x.transpose()


def _is_symmetric(x: Value) -> bool:
    return vanishes(x - x.transpose())


def _slack(x: Value) -> Value:
    """What a semidefinite matrix is raised by, to be definite: little beside its entries, but beyond their errors."""
    return sum((abs(s.mid()) * 2.0**-60 + s.rad() * 2**24 for s in x.entries()), values.ZERO).mid() + 2.0**-1000


_TESTS: dict[str, Callable[[Value], bool]] = {
    "symmetric": _is_symmetric,
    "positive definite": lambda x: _is_symmetric(x) and values.cholesky(x) is not None,
    "positive semidefinite": lambda x: _is_symmetric(x) and values.cholesky(x + _slack(x)) is not None,
    "diagonal": lambda x: not any(x[i, j] != 0 for i in range(x.nrows()) for j in range(x.ncols()) if i != j),
    "orthogonal": lambda x: vanishes(gram(x) - 1),
    "invertible": lambda x: gram(x).det() != 0,
    "full rank": lambda x: gram(x).det() != 0,
    "positive": lambda x: all(s > 0 for s in x.entries()),
    "nonnegative": lambda x: not any(s < 0 for s in x.entries()),
    "negative": lambda x: all(s < 0 for s in x.entries()),
    "nonpositive": lambda x: not any(s > 0 for s in x.entries()),
    "nonzero": lambda x: not vanishes(x),
    "nonzero in every entry": lambda x: all(s != 0 for s in x.entries()),
    "integer": lambda x: all(s.contains_integer() and s.rad() < 2.0**-64 for s in x.entries()),
    "probability": lambda x: all(0 < s < 1 for s in x.entries()),
    "simplex": lambda x: all(s > 0 for s in x.entries()) and vanishes(sum(x.entries()) - 1),
    "binary": lambda x: all(vanishes(s * (s - 1)) for s in x.entries()),
}
