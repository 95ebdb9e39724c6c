"""Whether an inequality certainly fails at one point. A gap too small to see refutes nothing."""

from __future__ import annotations

from flint import arb

from derive.expressions.node import Node
from derive.expressions.nodes import Call, Comparison, HasProperty
from derive.expressions.walk import subterms
from derive.oracle.evaluate import values
from derive.oracle.evaluate.properties import has_properties
from derive.oracle.sample.draws import DEFINITE
from derive.oracle.sample.points import Point

_SATURATING = ("tanh", "sigmoid", "Phi", "erf", "exp", "arctan")
_TAME = 8  # an argument of one of these, at which it is still well clear of its limit
_TIE = 2.0**-160


def fails(claim: Node, point: Point) -> bool:
    if type(claim) is HasProperty and claim.name in DEFINITE:
        return _is_indefinite(point, claim)
    if type(claim) is not Comparison:
        return not point.root.satisfies(claim)
    left, right = (values.plain(point.root.value(side)) for side in claim.args)
    if values.is_matrix(left) != values.is_matrix(right):
        gaps = [a - b for a in values.entries(left) for b in values.entries(right)]
    else:
        gaps = values.entries(left - right)
    size = max(values.magnitude(left), values.magnitude(right))
    found = [_sign(gap, size, point, claim) for gap in gaps]
    is_wrong = [sign is not None and sign not in claim.sign.gaps for sign in found]
    return all(is_wrong) if claim.sign == r"\ne" else any(is_wrong)


def _sign(gap: arb, size: arb, point: Point, claim: Node) -> int | None:
    if gap.is_zero() and not point.is_rough:
        return 0
    if abs(gap) > (size * 2.0**-24 + gap.rad() * 64 if point.is_rough else 0):
        return 1 if gap > 0 else -1
    return 0 if gap.rad() < _TIE and gap.contains(values.ZERO) and _would_show(point, claim) else None


def _would_show(point: Point, claim: Node) -> bool:
    """Whether the numbers here are so plain that a gap between the sides would be seen."""
    if point.is_rough or point.spread > 40 or point.style.name in ("wild", "vast"):
        return False
    calls = (part for part in subterms(claim) if type(part) is Call and part.name in _SATURATING)
    return all(values.magnitude(point.root.memo[c.arg]) < _TAME for c in calls if c.arg in point.root.memo)


def _is_indefinite(point: Point, claim: HasProperty) -> bool:
    """It still has no Cholesky factor once its diagonal is raised by more than the error in it."""
    matrix = values.plain(point.root.value(claim.args[0]))
    if has_properties(matrix, claim.name):
        return False
    slack = values.magnitude(matrix) * 2.0**-24 + sum(x.rad() for x in values.entries(matrix)) * 2**24
    if not slack.is_finite():
        return False
    is_beyond_doubt = not has_properties(matrix + slack.mid() + 2.0**-60, "positive definite")
    return is_beyond_doubt or (
        claim.name == "positive definite" and point.style.name == "small" and _would_show(point, claim)
    )
