"""A formula as it is read aloud, for alt text."""

from __future__ import annotations

import unicodedata
from xml.etree.ElementTree import Element

_SIGNS = {
    "=": "equals", "≠": "is not equal to", "<": "is less than", ">": "is greater than", "≤": "is at most",
    "≥": "is at least", "≈": "is about", "∼": "is distributed as", "∝": "is proportional to", "∈": "in",
    "+": "plus", "−": "minus", "±": "plus or minus", "⋅": "times", "·": "times", "×": "by", "/": "over",
    "⊙": "entrywise times", "⊘": "entrywise over", "⊗": "Kronecker times", "∘": "circle", "∣": "given",
    "(": "open bracket", ")": "close bracket", "[": "open bracket", "]": "close bracket", "{": "open brace",
    "}": "close brace", "|": "bar", "‖": "norm bar", "∑": "the sum", "∏": "the product", "∫": "the integral",
    "∂": "partial", "∇": "gradient", "∞": "infinity", "!": "factorial", "′": "prime", "″": "double prime",
    "⋮": "and so on", "⋯": "and so on", "⋱": "and so on", "⟹": "implies", "⟺": "if and only if", "→": "to",
    "⊤": "transpose", "∗": "star", "𝔼": "the expectation of", "ℓ": "ell", "tr": "the trace of",
    "det": "the determinant of", "Var": "the variance of", "Cov": "the covariance of", "\u2061": "", "\u2063": "",
    "⊥": "is independent of", "⟂": "is independent of", "∩": "and", "∪": "or", "⪰": "is at least, as a matrix,",
    "⪯": "is at most, as a matrix,", "≻": "is greater, as a matrix, than", "≺": "is less, as a matrix, than",
    ";": "semicolon", "𝟙": "the indicator of", "KL": "the KL divergence", "erf": "the error function of",
    "lim": "the limit", "max": "the maximum", "min": "the minimum",
}  # fmt: skip
_ACCENTS = {
    "ˆ": "hat", "\u0302": "hat", "¯": "bar", "\u0332": "bar", "˜": "tilde", "~": "tilde", "\u20d7": "vector",
    "˙": "dot", "¨": "double dot", "⏟": "", "⏞": "",
}  # fmt: skip
_POWERS = {
    "2": "squared", "3": "cubed", "T": "transpose", "minus 1": "inverse", "minus T": "inverse transpose",
    "minus transpose": "inverse transpose", **{word: word for word in ("transpose", "prime", "double prime", "star")},
}  # fmt: skip


def spoken(element: Element) -> str:
    return " ".join(_words(element).split()).replace(" ,", ",").replace(",,", ",").replace(". . .", "and so on")


def _words(element: Element) -> str:
    tag, text = element.tag, (element.text or "").strip("\ufe00\ufe01")
    if tag in ("mi", "mo"):
        return _SIGNS.get(text, _letter(text) if len(text) == 1 else text)
    if tag in ("mn", "mtext"):
        return "".join(element.itertext())
    if tag in ("mspace", "mphantom"):
        return "blank" if element.get("class") == "blank" else ""
    if tag in ("mover", "munder") and (element.get("accent") or element.get("accentunder")):
        return f"{spoken(element[0])} {_ACCENTS.get(element[1].text or '', 'with an accent')}"
    if special := _construct(element):
        return special
    parts = [spoken(child) for child in element]
    if tag in ("msub", "munder", "msubsup", "munderover") and (element[0].text or " ") in "∑∏∫":
        return f"{parts[0]} from {parts[1]} to {parts[2]} of" if parts[2:] else f"{parts[0]} over {parts[1]} of"
    if tag in ("msub", "munder"):
        return f"{parts[0]} sub {_closed(parts[1])}"
    if tag in ("msup", "mover"):
        return f"{parts[0]} {_power(parts[1])}"
    if tag in ("msubsup", "munderover"):
        return f"{parts[0]} sub {_closed(parts[1])} {_power(parts[2])}"
    if tag == "mfrac" and element.get("linethickness") == "0":
        return " choose ".join(parts)
    if tag == "mfrac":
        short = all(len(part.split()) <= 3 for part in parts)
        return " over ".join(parts) if short else f"the fraction {parts[0]}, over {parts[1]}, end of fraction,"
    if tag in ("msqrt", "mroot"):
        return f"root {parts[1]} of {parts[0]}," if tag == "mroot" else f"the square root of {' '.join(parts)},"
    if tag == "mtable" and element.get("displaystyle") != "true":
        rows = "; ".join(", ".join(map(spoken, row)) for row in element)
        return f"the matrix with rows {rows},"
    for k in range(1, len(parts) - 1):  # with a space on each side, a double bar parts the laws of a divergence
        if element[k].text == "‖" and element[k - 1].tag == element[k + 1].tag == "mspace":
            parts[k] = "against"
    return " ".join(parts)


def _construct(element: Element) -> str | None:
    """Limits, maxima, samples, cases and values at given points, whose signs say little one by one."""
    if len(element) < 2:
        return None
    base, *others = element
    name = "".join(base.itertext()).strip("\u2061")
    if element.tag in ("msub", "munder") and name in ("lim", "max", "min"):
        where = spoken(others[0]).replace(" to ", " tends to ", 1)
        where = where.replace("to the power plus", "from above").replace("to the power minus", "from below")
        return f"{spoken(base)} {'as' if name == 'lim' else 'over'} {where}, of"
    if element.tag == "mover" and base.text == "∼":
        return "is independently distributed as"
    if element.tag == "mrow" and base.text == "{" and others[0].tag == "mtable":
        return f"by cases: {'; '.join(', '.join(map(spoken, row)) for row in others[0])}; end of cases,"
    is_at_points = element.tag in ("msub", "msubsup") and "=" in others[0].itertext()
    if is_at_points and len(base) > 2 and base[-1].text in ("]", "|"):
        body, ends = " ".join(map(spoken, base[1:-1])), " to ".join(map(spoken, others))
        return f"the value of {body}, {'from' if others[1:] else 'at'} {ends},"
    return None


def _power(exponent: str) -> str:
    return _POWERS.get(exponent) or f"to the power {_closed(exponent)}"


def _closed(script: str) -> str:
    return script + "," if " " in script else script


def _letter(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)[0]
    name = unicodedata.name(plain, "")
    word = plain if plain.isascii() else name.lower()
    if name.startswith("GREEK"):
        word = ("capital " if plain.isupper() else "") + word.split()[-1].replace("lamda", "lambda")
    return f"bold {word}" if "BOLD" in unicodedata.name(character, "") else word
