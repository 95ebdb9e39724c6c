"""LaTeX as MathML, from which HTML, PDF, alt text and the estimate of a formula's width are all made."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import accumulate
from xml.etree.ElementTree import Element, fromstring

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from derive import limits
from derive.errors import DeriveError, LimitError
from derive.rendering.commands import MACROS, respelled

# A mark travels through the converter as a colour, and comes out as a class.
_MARKS = {"changed": "Bittersweet", "answer": "Sepia", "blank": "Periwinkle"}
_MACROS = {
    **MACROS,
    "changed": rf"\textcolor{{{_MARKS['changed']}}}{{#1}}",
    "answer": rf"\textcolor{{{_MARKS['answer']}}}{{#1}}",
    "blank": rf"\textcolor{{{_MARKS['blank']}}}{{#1.#2}}",
}
_CONVERTER = LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False, max_expansions=100_000)
_STYLES = {
    mark: re.findall(r'style="[^"]*"', _CONVERTER.convert_with_local_state(rf"\{mark}{{1}}{{1}}", displaystyle=False))[
        0
    ]
    for mark in _MARKS
}
_BLANK = re.compile(rf"<mrow {_STYLES['blank']}><mn>(\d+)\.(\d+)</mn></mrow>")

_BEFORE_A_MARK = re.compile(  # the converter leaves no space between an operator's name and a colour
    r"(\\(?:log|ln|sin|cos|tan|det)|\\(?:lim|max|min)_(?:\w|\{(?:[^{}]|\{[^{}]*\})*\}))"
    r" (?=\\(?:changed|answer)\{(?!\(|\\left))"
)
_TEXT = re.compile(r"<mtext\b(?:(?!</mtext>).)*")
_EMPTY_LAST_ROW = re.compile(r"(?<=</mtr>)<mtr><mtd([^>]*)></mtd></mtr>(?=</mtable>)")  # after a last \\
_LIGATURES = {"---": "—", "--": "–", "‘‘": "“", "’’": "”", "font-size:60%": "font-variant:small-caps"}


@lru_cache(maxsize=4096)
def mathml(latex: str, display: bool = False) -> Markup:
    """One `<math>` element, in which the author's text is escaped."""
    if latex.count("\\") > limits.TYPESET_COMMANDS:  # the converter recurses without a limit of its own
        raise LimitError(f"this formula has more than {limits.TYPESET_COMMANDS:,} commands, and cannot be typeset")
    try:
        markup = _CONVERTER.convert_with_local_state(
            respelled(_BEFORE_A_MARK.sub(r"\1\\,", latex)), displaystyle=display
        )
    except LatexError as error:
        cause = re.sub(r"^\d+: ", "", str(error)).rstrip(".")
        raise DeriveError(f"this maths cannot be typeset: {cause[:1].lower()}{cause[1:]}") from None
    markup = markup.replace("><</mi>", ">&lt;</mi>").replace(">&</mi>", ">&amp;</mi>")  # from \operatorname{<}
    tags = re.findall("</?|/>", markup)
    if max(accumulate(1 if tag == "<" else -1 for tag in tags), default=0) > 2 * limits.NESTING:
        raise LimitError("this formula is nested too deeply to be typeset")
    markup = _EMPTY_LAST_ROW.sub(_as_rule, markup) if "<mtable" in markup else markup
    markup = _TEXT.sub(_as_tex_sets_it, _BLANK.sub(_blank, markup))
    for mark, style in _STYLES.items():
        markup = markup.replace(style, f'class="{mark}"')
    return Markup(markup.replace("&ApplyFunction;", "\u2061").replace("&nbsp;", "\u00a0"))


def _as_rule(row: re.Match[str]) -> str:
    return '<mtr style="border-top: 0.05em solid"></mtr>' if "border-top" in row[1] else ""


def _as_tex_sets_it(text: re.Match[str]) -> str:
    return text[0] if "<code>" in text[0] else re.sub("|".join(_LIGATURES), lambda match: _LIGATURES[match[0]], text[0])


def _blank(size: re.Match[str]) -> str:
    """Centred on the height of an equals sign."""
    half = int(size[2]) / 2
    return f'<mspace class="blank" width="{size[1]}em" height="{half + 0.25}em" depth="{half - 0.25}em"/>'


@lru_cache(maxsize=1024)
def tree(latex: str, display: bool = True) -> Element:
    return fromstring(mathml(latex, display))


@lru_cache(maxsize=4096)
def ems(latex: str) -> float:
    """About how wide the formula is in display style."""
    return _width(tree(latex))


def _width(element: Element, scripted: bool = False) -> float:
    tag, text = element.tag, element.text or ""
    if tag == "mspace":
        return _length(element.get("width"))
    if tag == "mtext":
        return 0.5 * len("".join(element.itertext()))
    if tag in ("mi", "mn"):
        return sum(0.8 if c.isupper() or c in "mw" else 0.56 if len(text) == 1 else 0.5 for c in text)
    if tag == "mo":
        if text in "\u2061\u2063" or text in "()[]{}|‖,.!′/":
            return 0.45 * (text not in "\u2061\u2063") + _length(element.get("lspace")) + 0.2 * (text == ",")
        return 1.7 if text in "∑∏" else 0.78 if scripted or element.get("rspace") == "0" else 1.3
    if tag == "mtable":
        rows = [[_width(cell) for cell in row] for row in element]
        count = max(map(len, rows), default=0)
        return sum(max(row[k] for row in rows if k < len(row)) + 0.9 for k in range(count))
    if tag in ("msub", "msup", "msubsup", "munder", "mover", "munderover"):
        base, script = _width(element[0], scripted), 0.75 * max(_width(child, True) for child in element[1:])
        return base + script + 0.05 if tag[1] == "s" else base if element.get("accent") else max(base, script)
    widths = [_width(child, scripted) for child in element]
    return max(widths) + 0.3 if tag == "mfrac" else sum(widths) + 0.9 * (tag in ("msqrt", "mroot"))


def _length(length: str | None) -> float:
    return float(length.rstrip("rem")) if length and length.endswith("em") else 0.0
