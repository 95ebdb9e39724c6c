"""MathML as Typst maths. Every character of the author's is written as a code point, so none is ever run.

The functions `changed`, `answer`, `blank`, `boxed` and `tinted` are those of `templates/pdf/style.typ`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from xml.etree.ElementTree import Element

_NOTHING = 'class("normal", #none)'
_OPENING, _CLOSING, _BARS = "([{⟨⌊⌈", ")]}⟩⌋⌉", "|‖"
_NO_BRACKET = "\u2063"
_ACCENTS = {
    "ˆ": "\u0302", "¯": "\u0304", "˜": "\u0303", "~": "\u0303", "˙": "\u0307", "¨": "\u0308", "ˇ": "\u030c",
    "˘": "\u0306", "´": "\u0301", "`": "\u0300", "˚": "\u030a", "→": "\u20d7", "←": "\u20d6",
}  # fmt: skip
_SPANNING = {"\u0332": "line", "⏞": "brace", "⏟": "brace", "⎴": "bracket", "⎵": "bracket"}
_SCRIPTS = {
    "msub": ["br"],
    "msup": ["tr"],
    "msubsup": ["br", "tr"],
    "munder": ["b"],
    "mover": ["t"],
    "munderover": ["b", "t"],
}


def string(text: str) -> str:
    """A Typst string literal."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda match: _code_point(match[0]), text) + '"'


def typst(element: Element) -> str:
    body = _bare(element)
    if element.get("displaystyle") and element.tag != "mtable":
        body = f"{'display' if element.get('displaystyle') == 'true' else 'inline'}({body})"
    if element.get("class") in ("changed", "answer"):
        return f"{element.get('class')}({body})"
    colour = re.match(r"color:(#\w{6})", element.get("style", ""))
    return f'tinted(#"{colour[1]}", {body})' if colour else body


def _bare(element: Element) -> str:
    tag, text = element.tag, re.sub("[\ufe00\ufe01]", "", element.text or "")
    match tag:
        case "mi":
            return (
                f"upright({_symbols(text)})"
                if len(text) > 1 or element.get("mathvariant") == "normal"
                else _symbols(text)
            )
        case "mn":
            return text if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) else _symbols(text)
        case "mtext":
            return f'#math.class("normal", math.op({string("".join(element.itertext()))}));'
        case "mo":
            return _operator(element, text)
        case "mspace" if element.get("class") == "blank":
            return f"blank(#{element.get('width')}, #{element.get('height')}, #{element.get('depth')})"
        case "mspace":
            return _space(element.get("width") or element.get("style"))
        case "mfrac" if element.get("linethickness") == "0":
            return f"vec(delim: #none, {_listed(element)})"
        case "mfrac":
            return f"frac({_listed(element)})"
        case "msqrt":
            return f"sqrt({_row(element)})"
        case "mroot":
            return f"root({_listed(reversed(element))})"
        case "mtable":
            return _table(element)
        case "mphantom":
            return f"std.hide({_row(element)})"
        case "menclose":
            return f"{'boxed' if element.get('notation') == 'box' else 'cancel'}({_row(element)})"
        case _ if tag in _SCRIPTS:
            return _scripted(element)
    return f"{_space(element[0].get('lspace'))} lr({_row(element)})" if _fenced(element) else _row(element)


def _code_point(character: str) -> str:
    return f"\\u{{{ord(character):x}}}"


def _symbols(text: str) -> str:
    return " ".join(c if c.isascii() and c.isalpha() else _code_point(c) for c in text) or _NOTHING


def _row(elements: Iterable[Element]) -> str:
    """Typst would show a space that stood beside text."""
    parts = list(filter(None, map(typst, elements)))
    gaps = (
        "" if part.endswith(";") or after.startswith("#math") else " " for part, after in pairwise([*parts, "#math"])
    )
    return "".join(part + gap for part, gap in zip(parts, gaps, strict=True)) or _NOTHING


def _listed(elements: Iterable[Element]) -> str:
    return ", ".join(_row([element]) for element in elements)


def _space(length: str | None) -> str:
    found = re.search(r"-?\d+(\.\d+)?(em|pt|mm|cm|in)", length or "")
    return f"#h({found[0]})" if found else ""


def _fenced(element: Element) -> bool:
    r"""Whether this is a \left ... \right group."""
    ends = (element[0], element[-1]) if element.tag == "mrow" and len(element) > 1 else ()
    brackets = _OPENING + _CLOSING + _BARS + _NO_BRACKET
    return bool(ends) and all(
        end.tag == "mo" and (end.text or " ") in brackets and end.get("stretchy") != "false" and not end.get("minsize")
        for end in ends
    )


def _operator(element: Element, text: str) -> str:
    if text in ("\u2061", _NO_BRACKET):
        return _space(element.get("lspace"))
    symbol = _symbols(text)
    if size := element.get("minsize"):
        return f"lr({symbol}, size: #{size})"
    if text in _BARS and element.get("stretchy") != "false":
        return f"mid({symbol})" if element.get("lspace") == "0" else f'class("fence", {symbol})'
    tight = text in _BARS or (element.get("lspace") == element.get("rspace") == "0" and text not in _OPENING + _CLOSING)
    return f'class("normal", {symbol})' if tight and text not in "∑∏∫," else symbol


def _scripted(element: Element) -> str:
    tag, (base, *scripts) = element.tag, element
    body, sign = _row([base]), scripts[0].text or ""
    if element.get("accent") or element.get("accentunder"):
        if sign in _SPANNING:
            return f"{tag[1:]}{_SPANNING[sign]}({body})"
        return f"std.math.accent({body}, #{string(_ACCENTS.get(sign, sign))})"
    movable = base.tag == "mo" and (base.text or " ") in "∑∏⋃⋂" and not base.get("movablelimits")
    if tag[1] != "s" and not movable:
        body = f"limits({body})"
    attached = ", ".join(f"{place}: {_row([script])}" for place, script in zip(_SCRIPTS[tag], scripts, strict=True))
    return f"attach({body}, {attached})"


def _table(table: Element) -> str:
    display = table.get("displaystyle") == "true"

    def cell(element: Element) -> str:
        body, style = _row(element), element.get("style", "")
        body = f"display({_NOTHING} {body})" if display else body
        return f"{body} &" if "text-align: right" in style else f"& {body}" if "text-align: left" in style else body

    def ruled(cells: Iterable[Element], side: str, first: int) -> str:
        return "".join(f"{k}, " for k, c in enumerate(cells, first) if f"border-{side}" in c.get("style", ""))

    rows = [row for row in table if len(row)]
    if not rows:
        return _NOTHING
    across, down = ruled([row[0] for row in rows], "top", 0), ruled(rows[0], "right", 1)
    rules = f"augment: #(hline: ({across}), vline: ({down})), " if across or down else ""
    gaps = "column-gap: #0em, row-gap: #0.6em, " if display else ""
    return f"mat(delim: #none, {rules}{gaps}{'; '.join(', '.join(map(cell, row)) for row in rows)})"
