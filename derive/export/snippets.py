"""Pieces of Python code, which know when they need brackets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

TEST, SUM, PRODUCT, UNARY, POWER, ATOM = range(6)


class Snippet(NamedTuple):
    text: str
    binding: int = ATOM

    def at(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def then(self, suffix: str) -> Snippet:
        return Snippet(self.at(ATOM) + suffix)

    @property
    def T(self) -> Snippet:
        return Snippet(self.text[:-2]) if self.binding == ATOM and self.text.endswith(".T") else self.then(".T")


def called(function: str, *arguments: Snippet | str) -> Snippet:
    return Snippet(f"{function}({', '.join(a if isinstance(a, str) else a.text for a in arguments)})")


def joined(operator: str, codes: Sequence[Snippet]) -> Snippet:
    if len(codes) == 1:
        return codes[0]
    return Snippet(f" {operator} ".join([codes[0].at(PRODUCT), *(code.at(POWER) for code in codes[1:])]), PRODUCT)
