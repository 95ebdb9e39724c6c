"""All the ways in which a test at a point can end other than in agreement."""

from __future__ import annotations

from typing import Any, Literal

from derive.expressions.node import Node

Cause = Literal["needs-premise", "out-of-scope", "limit"]


class Unusable(Exception):
    """This point will not do. Another may."""


class Unmet(Unusable):
    """The values miss a premise, a declared property or the domain. Other values may meet it."""


class Undefined(Unmet):
    """The expression certainly has no real value here, as the log of a negative number has none."""


class UnsuitableSizes(Unusable):
    """The sizes are at fault: a sum runs backwards, or equations outnumber their unknowns."""


class Singular(UnsuitableSizes):
    """A written inverse, denominator or entry, which is assumed to exist, does not."""


class TooWide(Unusable):
    """The numbers are too large or too small to be told apart at any precision within the limit."""


class Divergent(Unmet):
    """A written integral, series, moment or limit, which is assumed to exist, does not."""


class Unsettled(TooWide):
    """The estimates of an integral, a series or a limit do not come to agree."""


class Needs(Exception):
    """A mean has met a random variable that it has not yet given a value."""

    def __init__(self, key: Any) -> None:
        self.key = key


class NeedsLaws(Exception):
    """These points know only means and covariances, and more is asked of them."""


class Undecidable(Exception):
    """No point will do. The reason is prose, with LaTeX between dollar signs."""

    def __init__(self, reason: str, cause: Cause = "out-of-scope") -> None:
        super().__init__(reason)
        self.reason, self.cause = reason, cause


class NeedsDensity(Undecidable):
    """A table of a few values cannot stand for the law that is meant."""


class Exhausted(Undecidable):
    """The work that one question may take is used up."""


class UnstatedDependence(Undecidable):
    """The claim holds if some variables are independent, which no premise says."""


class OneSided(Singular):
    """One side has a value, and an inverse or entry in the other does not exist."""

    def __init__(self, side: Node) -> None:
        self.side = side


class Imprecise(Exception):
    """The sides overlap, but their balls are too wide to call them equal."""


class Mismatch(Exception):
    """The claim certainly fails here. With `undefined`, because that side has no value."""

    def __init__(self, undefined: Node | None = None) -> None:
        self.undefined = undefined
