"""Takes out of a formula what changes only its look, and gives synonyms one spelling."""

from __future__ import annotations

from collections.abc import Sequence

from derive import limits
from derive.errors import LimitError, Place
from derive.latex.tokens import Token, argument, group_end
from derive.latex.vocabulary import (
    BOLD,
    BRACES,
    FONTS,
    LAYOUT,
    MATRICES,
    RELATIONS,
    SIZES,
    SPACES,
    SWITCHES,
    SYNONYMS,
    UPRIGHT,
    commands,
)

_SIDED = {
    ("l", "|"): r"\lvert", ("r", "|"): r"\rvert", ("l", r"\|"): r"\lVert", ("r", r"\|"): r"\rVert",
    ("l", "<"): r"\langle", ("r", ">"): r"\rangle", ("m", "|"): r"\mid",
}  # fmt: skip
_PAIRS = {":=": "=", "=:": "=", "==": "=", r"\not=": r"\ne", "<=": r"\le", ">=": r"\ge", "=>": r"\implies"}
_DELIMITERS = frozenset({"$", r"\[", r"\]", r"\(", r"\)"})
_BREAKS = commands("quad qquad") | {r"\\"}
_JOINERS = RELATIONS | commands("implies impliedby iff cdot times land lor") | frozenset("+-,;")
_SIDES = {r"\left": "l", r"\right": "r", r"\mleft": "l", r"\mright": "r", r"\middle": "m"}
_ROWS = {
    "align",
    "aligned",
    "equation",
    "split",
    "gather",
    "gathered",
    "multline",
    "eqnarray",
    "alignat",
    "displaymath",
}
_OPERATORS = commands("nabla sum prod int cdot times") | {"="}  # that authors wrap in braces or make bold
_CLASSES = commands("mathop mathbin mathrel mathopen mathclose")
_SPECIAL = {
    *_OPERATORS,
    *_DELIMITERS,
    r"\substack",
    *LAYOUT,
    *SIZES,
    *SPACES,
    *SWITCHES,
    *SYNONYMS,
    *BRACES,
    *"&.:<>",
    r"\\",
    r"\overset",
    r"\underset",
    r"\not",
}


def environment(text: str) -> str:
    r"""The name in a `\begin` or `\end` token."""
    return text.partition("{")[2].rstrip("*}")


def without_layout(tokens: Sequence[Token], source: str) -> list[Token]:
    r"""The tokens that carry meaning. In them, `gap` tells that a space was typeset, as by `\,`."""
    _check_depth(tokens, source)
    kept: list[Token] = []
    pending = list(tokens)
    at, gap, grids = 0, False, 0
    while at < len(pending):
        token = pending[at]
        text = token.text
        at += 1
        if text in _SPECIAL:
            text = SYNONYMS.get(text, text)
            following = pending[at].text if at < len(pending) else ""
            if text in SPACES or text in _DELIMITERS or (text in ("&", r"\\") and not grids):
                at = _after_length(pending, at) if text == r"\\" else at
                gap = gap or text != "&"
                if text in _BREAKS and not grids and _starts_an_equation(kept, pending, at):
                    kept.append(token._replace(text=","))
                continue
            if text in LAYOUT:
                at += following == "*" and LAYOUT[text]
                at = group_end(pending, at, source) if LAYOUT[text] else at
                if text in _CLASSES and following == "{":
                    del pending[group_end(pending, at, source) - 1], pending[at]
                continue
            if text in SIZES:
                side = _SIDES.get(text, text[-1])
                if following == ".":
                    at += 1
                elif sided := _SIDED.get((side, SYNONYMS.get(following, following))):
                    pending[at] = pending[at]._replace(text=sided, start=token.start)
                elif following:
                    pending[at] = pending[at]._replace(start=token.start)
                continue
            if text == r"\substack":
                inner, end = argument(pending, at, source)
                pending[at:end] = [each._replace(text=",") if each.text == r"\\" else each for each in inner]
                continue
            if text in _OPERATORS and following == "}" and kept and kept[-1].text == "{":
                before = kept[-2].text if len(kept) > 1 else "="
                if before not in "^_":
                    del kept[-2 if before in BOLD else -1 :]
                    at += 1
            if text in BRACES:
                _drop_label(pending, group_end(pending, at, source), source)
                continue
            if text in (r"\overset", r"\underset"):
                at = _restack(pending, at, text, source)
                continue
            if text in SWITCHES:
                _enclose_rest(pending, at)
                text = SWITCHES[text]
            elif text == r"\\":
                at = _after_length(pending, at)
            elif text == "." and following == "." and pending[at + 1 : at + 2] and pending[at + 1].text == ".":
                text, at = r"\dots", at + 2
            elif text + following in _PAIRS and (text == r"\not" or not pending[at].gap):
                text, at = _PAIRS[text + following], at + 1
        elif text in FONTS:
            if (end := _after_blank(pending, at)) and not (kept and kept[-1].text in "^_"):
                at, gap = end, True
                continue
        elif text[-1] == "}" and len(text) > 2:
            opening = text.startswith(r"\begin")
            if environment(text) in _ROWS:
                at = group_end(pending, at, source) if opening and environment(text) == "alignat" else at
                continue
            grids += 1 if opening else -1
            if opening and environment(text) in MATRICES:
                at = _after_length(pending, at) if text.endswith("*}") else at
                at = group_end(pending, at, source) if environment(text) == "array" else at
        kept.append(token if text is token.text and gap == token.gap else Token(text, token.start, token.end, gap))
        gap = False
    return kept


def _starts_an_equation(kept: list[Token], pending: list[Token], at: int) -> bool:
    r"""Whether a wide space or a new row parts two equations, as in `x = 1 \\ y = 2`."""
    row = []
    while at < len(pending) and (text := SYNONYMS.get(pending[at].text, pending[at].text)) not in _BREAKS:
        row += [text] * (text not in SPACES and text != "&")
        at += 1
    if "=" not in row or not kept or {kept[-1].text, row[0]} & _JOINERS or row[0] in UPRIGHT:
        return False
    return not any(token.text in UPRIGHT for token in kept[-6:]) and any(token.text == "=" for token in kept)


def _check_depth(tokens: Sequence[Token], source: str) -> None:
    depth = 0
    for token in tokens if len(tokens) > limits.NESTING else ():
        depth += (token.text == "{") - (token.text == "}")
        if depth > limits.NESTING:
            raise LimitError(f"this is nested more than {limits.NESTING} deep", Place(source, token.start, token.end))


def _after_blank(tokens: list[Token], at: int) -> int:
    r"""The end of an argument that has only space in it, as in `\text{ }`, or else 0."""
    end = at + 1
    while end < len(tokens) and tokens[end].text in SPACES:
        end += 1
    return end + 1 if end < len(tokens) and (tokens[at].text, tokens[end].text) == ("{", "}") else 0


def _after_length(tokens: list[Token], at: int) -> int:
    r"""Passes over an option such as the one in `\\[2pt]`."""
    texts = [token.text for token in tokens[at : at + 9]]
    if texts[:1] == ["["] and "]" in texts:
        option = "".join(texts[1 : texts.index("]")])
        if option in ("l", "c", "r") or option.endswith(("pt", "ex", "em", "mm", "cm", "in")):
            return at + texts.index("]") + 1
    return at


def _drop_label(tokens: list[Token], at: int, source: str) -> None:
    if at < len(tokens) and tokens[at].text in ("_", "^"):
        del tokens[at : group_end(tokens, at + 1 + _is_command(tokens, at + 1), source)]


def _is_command(tokens: list[Token], at: int) -> bool:
    r"""Whether a command with an argument stands here without braces round it, as in `_\text{bias}`."""
    return at + 1 < len(tokens) and tokens[at].text.startswith((r"\text", r"\math")) and tokens[at + 1].text == "{"


def _restack(tokens: list[Token], at: int, command: str, source: str) -> int:
    r"""Turns `\overset{why}{=}` into `=`, and `\underset{x}{\max}` into `\max_{x}`."""
    middle = group_end(tokens, at, source)
    base, end = argument(tokens, middle, source)
    if len(base) == 1 and SYNONYMS.get(base[0].text, base[0].text) in (
        "=",
        r"\sim",
        r"\le",
        r"\ge",
        r"\implies",
        r"\iff",
    ):
        tokens[at:end] = base
    else:
        tokens[at:end] = [*base, tokens[at]._replace(text="^" if command == r"\overset" else "_"), *tokens[at:middle]]
    return at


def _enclose_rest(tokens: list[Token], at: int) -> None:
    """Puts braces round the rest of the group, which a font switch acts on."""
    depth, end = 0, at
    while end < len(tokens) and (depth or tokens[end].text not in ("}", "&", r"\\", "=", *SWITCHES)):
        depth += (tokens[end].text == "{") - (tokens[end].text == "}")
        end += 1
    tokens.insert(end, tokens[end - 1]._replace(text="}"))
    tokens.insert(at, tokens[at - 1]._replace(text="{"))
