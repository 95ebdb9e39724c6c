"""LaTeX as a line of readable Unicode, such as XᵀXβ̂ = Xᵀy. It shows any input, and never fails."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from derive import limits
from derive.latex import vocabulary as v
from derive.latex.layout import LOOSE_BRACE, without_layout
from derive.latex.overlays import versions
from derive.latex.tokens import tokenize

_GIVEN = "∣"  # shown as a plain bar, with space round it
_SIGNS = {
    **{tex: character for character, tex in reversed([*v.GREEK.items(), *v.UNICODE.items()]) if len(tex) > 1},
    r"\phi": "φ", r"\epsilon": "ε", r"\varepsilon": "𝜀", r"\top": "T", r"\intercal": "T", r"\prime": "′", "'": "′",
    "-": "−", r"\lVert": "‖", r"\rVert": "‖", r"\lvert": "|", r"\rvert": "|", r"\mid": _GIVEN, r"\star": "*",
    r"\cdots": "⋯", r"\mp": "∓", r"\succ": "≻", r"\succeq": "⪰", r"\prec": "≺", r"\preceq": "⪯", r"\perp": "⊥",
    r"\forall": "∀", r"\rightarrow": "→", r"\leftarrow": "←", r"\mapsto": "↦", r"\impliedby": "⇐", r"\square": "□",
    r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉", r"\colon": ":", r"\setminus": "∖",
}  # fmt: skip
_RAISED = dict(
    zip(
        "0123456789+−=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW′*†",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ′*†",
        strict=True,
    )
)
_LOWERED = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_ACCENTS = {
    r"\dot": "\u0307", r"\ddot": "\u0308", r"\check": "\u030c", r"\breve": "\u0306", r"\acute": "\u0301",
    r"\grave": "\u0300", r"\underline": "\u0332", r"\mathring": "\u030a",
    **{tex: mark for mark, tex in reversed(v.COMBINING.items())},
}  # fmt: skip
_STYLES = {r"\mathbb": "DOUBLE-STRUCK", r"\mathcal": "SCRIPT", r"\mathfrak": "FRAKTUR"}
_VULGAR = {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾"}
_ROLES = {
    **dict.fromkeys("+−±∓", "sign"),
    **dict.fromkeys("=<>≤≥≠≈≡∼∝∈→←↦⇒⇐⇔≻⪰≺⪯≔≜·×⊙∘⊗⊘⊥∩∪" + _GIVEN, "infix"),
    **dict.fromkeys("([{⟨⌊⌈", "open"),
    **dict.fromkeys(")]}⟩⌋⌉", "close"),
    **dict.fromkeys("∑∏∫∇", "operator"),
    **dict.fromkeys(",;", "comma"),
}
_FACTORS = ("letter", "word", "operator", "fraction")
_MATHS = re.compile(r"\\\$|\$((?:\\.|[^$\\])+)\$", re.DOTALL)


def to_unicode(latex_text: str) -> str:
    return printable(_spaced(_Converter(latex_text).sequence(None, 0)))


def prose_to_unicode(prose: str) -> str:
    """Text with its `$maths$` as Unicode."""
    return printable(_MATHS.sub(lambda match: to_unicode(match[1]) if match[1] else "$", prose))


def printable(text: str) -> str:
    """The text without the control characters that could command a terminal. Lines stay."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c == "\n" else " " for c in text)


class _Item(NamedTuple):
    text: str
    role: str = "letter"  # or "sign", "infix", "open", "close", "operator", "word", "comma", "fraction", "space"


class _Converter:
    def __init__(self, source: str) -> None:
        self.source, self.tokens, self.at = source, without_layout(versions(tokenize(source))[0]), 0

    def peek(self) -> str:
        return self.tokens[self.at].text if self.at < len(self.tokens) else ""

    def take(self) -> str:
        text = self.peek()
        self.at += 1
        return text if text in _SIGNS else v.SYNONYMS.get(text, text)

    def sequence(self, closer: str | None, depth: int) -> list[_Item]:
        items: list[_Item] = []
        while self.peek() and not (closer and self.peek().startswith(closer)):
            if self.peek() in ("^", "_"):
                base = items.pop() if items else _Item("")
                table, sign = (_RAISED, "^") if self.take() == "^" else (_LOWERED, "_")
                text = f"({base.text})" if base.role == "fraction" else base.text.rstrip()
                script = _script(self.argument(depth), table, sign)
                is_closed = script[:1] != sign or script[-1] == ")" or (sign == "_" and self.peek() in ("(", "["))
                gap = "" if is_closed else " "  # x_w y, not x_wy
                items.append(_Item(text + script + gap, base.role.replace("fraction", "letter")))
            elif self.peek() in v.SWITCHES:
                font = v.SWITCHES[self.take()]
                return items + _styled(self.sequence(closer, depth + 1) if depth < limits.NESTING else [], font)
            else:
                items += self.atom(depth)
        self.at += 1
        return items

    def argument(self, depth: int) -> list[_Item]:
        return self.atom(depth + 1) if self.peek() not in ("", "}") else []

    def atom(self, depth: int) -> list[_Item]:
        text = self.take()
        if depth > 2 * limits.NESTING:
            return [_Item(text)]
        if text == "{":
            return self.sequence("}", depth + 1)
        if text.startswith(r"\begin{"):
            return self.environment(text[7:-1], depth + 1)
        if text in (r"\frac", r"\binom"):
            top, bottom = self.argument(depth), self.argument(depth)
            return [_fraction(top, bottom) if text == r"\frac" else _Item(f"C({_spaced(top)}, {_spaced(bottom)})")]
        if text == r"\sqrt":
            return [_Item("√" + _enclosed(self.argument(depth)))]
        if text in v.ACCENTS:
            inner, mark = _spaced(self.argument(depth)), _ACCENTS.get(v.ACCENTS[text], "")
            return [_Item(inner[:1] + mark + inner[1:])]
        if text in v.FONTS:
            return self.font(text, depth)
        if text in (r"\overset", r"\underset"):
            label, base = _spaced(self.argument(depth)), self.argument(depth)
            is_sampling = base == [("∼", "infix")] and label.isalpha()
            return [_Item("∼" + _script([_Item(label)], _RAISED, "^"), "infix")] if is_sampling else base
        if text in v.SIZES or text in (LOOSE_BRACE, "}"):
            self.at += text in v.SIZES and self.peek() == "."
            return []
        if text in v.SPACES or text in ("&", r"\\"):
            return [_Item({"&": "&", r"\\": ";", r"\quad": "  ", r"\qquad": "  "}.get(text, " "), "space")]
        shown = _SIGNS.get(text, text.removeprefix("\\"))
        return [_Item(shown.replace(_GIVEN, "|"), "word" if len(shown) > 1 else _ROLES.get(shown, "letter"))]

    def font(self, command: str, depth: int) -> list[_Item]:
        self.at += self.peek() == "*"
        first = self.at
        items = self.argument(depth)
        if command not in v.UPRIGHT or len(items) == 1 or first >= len(self.tokens):
            return _styled(items, command)
        words = self.source[self.tokens[first].end : self.tokens[min(self.at, len(self.tokens)) - 1].start]
        return [_Item(_spaced(items) if "\\" in words else words.replace("$", "").strip(), "word")]

    def environment(self, name: str, depth: int) -> list[_Item]:
        if name == "array":
            self.argument(depth)
        items = self.sequence(r"\end{", depth)
        if name not in v.MATRICES and name != "cases":
            return [item for item in items if item != ("&", "space")]
        rows: list[list[list[_Item]]] = [[[]]]
        for item in items:
            if item == (";", "space"):
                rows.append([[]])
            elif item == ("&", "space"):
                rows[-1].append([])
            else:
                rows[-1][-1].append(item)
        lines = (", ".join(cell for cell in map(_spaced, row) if cell not in ("", "−")) for row in rows)
        brackets = {"vmatrix": "||", "Vmatrix": "‖‖", "cases": "{}"}.get(name, "[]")
        return [_Item(brackets[0] + "; ".join(filter(None, lines)) + brackets[1])]


def _spaced(items: list[_Item]) -> str:
    """The items run together, with space round signs and words, and brackets round a fraction among factors."""
    text = ""
    padded = [_Item("", "open"), *items, _Item("", "close")]
    for k, (before, item) in enumerate(pairwise(padded[:-1])):
        after = padded[k + 2]
        if item.role == "infix" or (item.role == "sign" and before.role not in ("open", "infix", "comma", "sign")):
            text += f" {item.text} "
        elif item.role == "comma" or item == (";", "space"):
            text += f"{item.text} "
        elif item.role in ("word", "operator"):
            left = "" if before.role in ("open", "sign") else " "
            called = item.role == "word" and after.role == "open" and item.text.isalpha()
            text += left + item.text + ("" if called or after.role in ("close", "comma") else " ")
        elif item.role == "fraction" and (before.role in (*_FACTORS, "close") or after.role in (*_FACTORS, "open")):
            text += f"({item.text})"
        else:
            text += item.text
    text = re.sub(r" +(?=[)\],])", "", text)
    return re.sub(r" {2,}", lambda gap: gap[0][: 1 + (len(gap[0]) > 2)], text).strip()


def _enclosed(items: list[_Item], product_is_safe: bool = False) -> str:
    """The items, in brackets unless they read as one."""
    text, depth, outer = _spaced(items), 0, []
    for item in items:
        if item.role in ("open", "close"):
            outer += [] if depth else [item]
            depth += 1 if item.role == "open" else -1
        elif not depth:
            outer.append(item)
    roles = [item.role for item in outer]
    single = len(outer) == 1 or roles == ["word", "open"] or re.fullmatch(r"[\d.]+|‖[^‖]+‖(_F)?[²³₂]*", text)
    product = product_is_safe and set(roles) <= {"letter", "open", "word"}
    return text if (single or product) and "fraction" not in roles else f"({text})"


def _fraction(top: list[_Item], bottom: list[_Item]) -> _Item:
    above, below = _spaced(top), _spaced(bottom)
    if above[:1] == below[:1] and above[:1] in ("∂", "d") and len(bottom) > 1:
        return _Item(f"{above}/{below}", "word" if len(top) == 1 else "fraction")
    text = f"{_enclosed(top, product_is_safe=True)}/{_enclosed(bottom)}"
    return _Item(_VULGAR[text]) if text in _VULGAR else _Item(text, "fraction")


def _script(items: list[_Item], table: dict[str, str], sign: str) -> str:
    text = _spaced(items)
    tight = text.replace(" ", "")
    if all(character in table for character in tight):
        return "".join(map(table.__getitem__, tight))
    return sign + (text if (len(items) == 1 and items[0].role != "fraction") or text.isalpha() else f"({text})")


def _styled(items: list[_Item], font: str) -> list[_Item]:
    style = "BOLD" if font in v.BOLD else _STYLES.get(v.ALPHABETS.get(font, ""))
    return [item._replace(text="".join(_letter(c, style) for c in item.text)) for item in items] if style else items


def _letter(character: str, style: str) -> str:
    name = re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(character, ""))
    for prefix in ("MATHEMATICAL ", ""):
        try:
            return unicodedata.lookup(f"{prefix}{style} {name}")
        except KeyError:
            continue
    return character
