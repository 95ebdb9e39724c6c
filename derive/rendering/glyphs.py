"""A character that cannot be printed is an error, never an empty box."""

from __future__ import annotations

from derive.errors import DeriveError


class MissingGlyph(DeriveError):
    def __init__(self, text: str, lack: str, hint: str) -> None:
        codes = " ".join(f"U+{ord(character):04X}" for character in text)
        super().__init__(f"{lack} {text + ' ' if text.isprintable() else ''}({codes})", hint=hint)
        self.text = text
