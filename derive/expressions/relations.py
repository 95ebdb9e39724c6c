"""The signs that can stand between two sides."""

from __future__ import annotations

from enum import StrEnum


class Sign(StrEnum):
    """A sign is its LaTeX. `gaps` are the signs that it allows the left side less the right, and `code` is Python."""

    gaps: frozenset[int]
    code: str

    EQUAL = "=", "==", {0}
    UNEQUAL = r"\ne", "!=", {-1, 1}
    LESS = "<", "<", {-1}
    AT_MOST = r"\le", "<=", {-1, 0}
    GREATER = ">", ">", {1}
    AT_LEAST = r"\ge", ">=", {0, 1}
    PROPORTIONAL = r"\propto", "", {-1, 0, 1}

    def __new__(cls, tex: str, code: str = "", gaps: set[int] = frozenset()) -> Sign:  # type: ignore[assignment]
        self = str.__new__(cls, tex)
        self._value_, self.code, self.gaps = tex, code, frozenset(gaps)
        return self

    @classmethod
    def allowing(cls, gaps: set[int] | frozenset[int]) -> Sign:
        return next(sign for sign in cls if sign.gaps == gaps)

    @property
    def turned(self) -> Sign:
        """The sign once the sides are exchanged or negated."""
        return Sign.allowing({-gap for gap in self.gaps})

    def then(self, other: Sign) -> Sign | None:
        """The sign between the ends of a chain with these two, if they make one."""
        if Sign.EQUAL in (self, other):
            return other if self is Sign.EQUAL else self
        if self is other is Sign.PROPORTIONAL:
            return self
        sums = {a or b for a in self.gaps for b in other.gaps}
        return None if {-1, 1} <= self.gaps | other.gaps else Sign.allowing(sums)

    def entails(self, other: Sign) -> bool:
        return self in (other, Sign.EQUAL) if other is Sign.PROPORTIONAL else self.gaps <= other.gaps

    @property
    def between_matrices(self) -> str:
        """Its LaTeX in the order of definiteness."""
        return {"<": r"\prec", r"\le": r"\preceq", ">": r"\succ", r"\ge": r"\succeq"}.get(self.value, self.value)

    @property
    def strict(self) -> Sign:
        return Sign.allowing(self.gaps - {0})
