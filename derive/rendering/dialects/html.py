"""HTML with MathML."""

from __future__ import annotations

import html
from base64 import b64encode
from collections.abc import Sequence
from functools import cache

from markupsafe import Markup

from derive.pages.from_latex import breakable
from derive.pages.page import Plot, Point
from derive.rendering import typeset
from derive.rendering.fitting import joined, opens_with_relation
from derive.rendering.mathml import ems, mathml
from derive.rendering.templates import FOLDER

escape = html.escape
_MEDIA = {".svg": "image/svg+xml", ".jpg": "image/jpeg", ".woff2": "font/woff2"}
_NARROW = 11  # ems that fit on any phone; a much wider formula shrinks, and then scrolls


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
    return Markup('<span class="wide" style="--ems: {:.1f}">{}</span>').format(width, markup)


def data_address(data: bytes, suffix: str) -> Markup:
    return Markup(f"data:{_MEDIA.get(suffix, f'image/{suffix[1:]}')};base64,{b64encode(data).decode()}")


@cache
def font(name: str) -> Markup:
    return data_address((FOLDER / "fonts" / f"{name}.woff2").read_bytes(), ".woff2")


def path(curves: Sequence[Sequence[Point]], plot: Plot, width: float, height: float) -> Markup:
    """The curves as an SVG path, in a box that the plot's axes fill."""
    (left, right), (bottom, top) = plot.across[:2], plot.up[:2]
    across, up = width / (right - left), height / (top - bottom)
    return Markup(
        "".join("M" + " ".join(f"{(x - left) * across:.1f},{(top - y) * up:.1f}" for x, y in c) for c in curves)
    )


FILTERS = {
    "path": path,
    **typeset.FILTERS,
    "maths": mathml,
    "flowing": flowing,
    "opens_with_relation": opens_with_relation,
    "data_address": data_address,
    "font": font,
}
