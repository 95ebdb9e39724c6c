"""LaTeX for pdflatex."""

from __future__ import annotations

import re
import unicodedata
from urllib.parse import quote

from markupsafe import Markup

from derive.latex.tokens import spell, tokenize
from derive.rendering import typeset
from derive.rendering.glyphs import MissingGlyph
from derive.rendering.mathml import mathml

_SPECIAL = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "`": r"\textasciigrave{}", "\t": "    ",
    "\u00a0": "~", "\u2009": r"\,", "\u202f": r"\,", "✓": r"\checkmark{}",
}  # fmt: skip
# What LaTeX's own UTF-8 input knows in the T1 encoding.
_KNOWN = re.compile(r"[\n -~¡-ÿĀ-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț‐-—‘’‚“”„†‡•…‰‹›€™]")


def escape(text: str) -> str:
    escaped = "".join(_SPECIAL.get(character) or _glyph(character) for character in unicodedata.normalize("NFC", text))
    return re.sub("-(?=-)", "-{}", escaped)


def _glyph(character: str) -> str:
    if _KNOWN.match(character):
        return character
    latex = spell(tokenize(character))
    if not latex.isascii() or (not character.isprintable() and latex):
        raise MissingGlyph(character, "pdflatex has no glyph for", "Write a PDF or HTML file instead, or leave it out.")
    return rf"\ensuremath{{{latex}}}" if latex else ""


def maths(latex: str) -> Markup:
    r"""Only what the MathML converter accepts is let by, and that knows no \input, \write or \catcode."""
    mathml(latex)
    return Markup(re.sub(r"[^\0-~]", lambda match: _glyph(match[0]), latex))


def address(text: str) -> Markup:
    return Markup(re.sub("([#%&])", r"\\\1", quote(text, safe="/:?#@&=%+,;")))


FILTERS = {**typeset.FILTERS, "maths": maths, "address": address}
