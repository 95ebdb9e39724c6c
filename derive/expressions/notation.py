"""How an author spells the operations. Spelling never takes part in equality."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Notation:
    """Filled in by the reader and shared by the symbols it reads, so derived lines match the input."""

    transpose: str = "T"  # what stands in the superscript, or "'" for a prime
    determinant: str = r"\det"  # or "|"
    exponential: str = r"\exp"  # or "e"
    norm: str = ""  # the Euclidean norm's subscript: "" or "2"
    derivative: str = r"\partial"  # or "d", or r"\nabla"
    hadamard: str = r"\odot"
    # Other spellings, by standard name: {"log": r"\ln", "tr": r"\mathrm{Tr}", "I": r"\mathbf{I}"}.
    names: dict[str, str] = field(default_factory=dict)
    signs: dict[str, str] = field(default_factory=dict)  # of the derivatives by each variable, by its name

    def note_sign(self, variable: str, sign: str) -> None:
        if self.signs.get(variable, "d") == "d":
            self.signs[variable] = sign

    def sign_by(self, variable: str) -> str:
        """Where an author mixes d with other signs, it stands only by the variables that never have another."""
        own = self.signs.get(variable, self.derivative)
        return own if "d" in (own, self.derivative) else self.derivative
