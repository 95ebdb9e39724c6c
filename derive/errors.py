"""The failures that input can cause."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """A stretch of the user's text: `text[start:end]`, from `file` if it has one."""

    text: str
    start: int
    end: int
    file: str | None = None

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.text.rfind("\n", 0, self.start)

    def underlined(self, width: int = 100) -> str:
        """The line, cut to `width` around the stretch, with carets below it."""
        offset = self.column - 1
        line = self.text[self.start - offset :].partition("\n")[0]
        skip = max(0, offset - width // 2) if len(line) > width else 0
        shown = "".join(c if c.isprintable() else " " for c in line[skip : skip + width])
        carets = max(1, min(self.end - self.start, len(shown) - offset + skip))
        return f"  {shown}\n  {' ' * (offset - skip)}{'^' * carets}"


class DeriveError(Exception):
    """Bad input, or a request that cannot be met. Says where, why and what to do."""

    def __init__(self, message: str, place: Place | None = None, hint: str | None = None) -> None:
        super().__init__(message)
        self.message, self.place, self.hint = message, place, hint

    def __str__(self) -> str:
        lines = [self.message]
        if self.place:
            if self.place.file:
                lines[0] = f"{self.place.file}:{self.place.line}:{self.place.column}: {self.message}"
            lines.append(self.place.underlined())
        if self.hint:
            lines.append(self.hint)
        return "\n".join(lines)


class ShapeError(DeriveError):
    """Operands whose shapes do not fit."""


class LimitError(DeriveError):
    """Input, or the work it needs, is past a limit in `derive.limits`."""
