"""HTML with MathML."""

from __future__ import annotations

import html
from base64 import b64encode
from functools import cache

from markupsafe import Markup

from derive.handouts.formulas import breakable
from derive.rendering import typeset
from derive.rendering.fitting import joined
from derive.rendering.mathml import ems, mathml
from derive.rendering.templates import FOLDER

escape = html.escape
_MEDIA = {".svg": "image/svg+xml", ".jpg": "image/jpeg", ".woff2": "font/woff2"}
_NARROW = 11  # ems that fit on any phone; a formula much wider than that scrolls
_PRINTED = 28  # ems that fit in any line on paper; a wider formula is scaled down


def flowing(pieces: tuple[str, ...] | str, display: bool = True, continued: bool = False) -> Markup:
    """Browsers break no formula, so a long one is set as several, between which the line can break."""
    if isinstance(pieces, str):
        pieces = tuple(breakable(pieces)) if ems(pieces) > _NARROW else (pieces,)
    parts: list[list[str]] = []
    for piece in pieces:
        if not parts or sum(map(ems, [*parts[-1], piece])) > _NARROW:
            parts.append([])
        parts[-1].append(piece)
    formulas = [joined(part, continued or k > 0) for k, part in enumerate(parts)]
    return Markup("<wbr>").join(_inline(formula, display) for formula in formulas)


def _inline(latex: str, display: bool) -> Markup:
    markup = Markup(str(mathml(latex, display)).replace('display="block"', 'displaystyle="true"', 1))
    if (width := ems(latex)) <= _NARROW + 3:
        return markup
    return Markup('<span class="wide" style="--shrink: {:.2f}">{}</span>').format(min(1, _PRINTED / width), markup)


def data_address(data: bytes, suffix: str) -> Markup:
    return Markup(f"data:{_MEDIA.get(suffix, f'image/{suffix[1:]}')};base64,{b64encode(data).decode()}")


@cache
def font(name: str) -> Markup:
    return data_address((FOLDER / "fonts" / f"{name}.woff2").read_bytes(), ".woff2")


FILTERS = {**typeset.FILTERS, "maths": mathml, "flowing": flowing, "data_address": data_address, "font": font}
