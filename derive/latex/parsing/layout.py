"""Takes out of a formula what changes only its look, and gives synonyms one spelling."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from derive import limits
from derive.errors import LimitError, Place
from derive.latex import vocabulary as words
from derive.latex.tokens import Token, argument, group_end, spell
from derive.latex.vocabulary import SPACES, SYNONYMS, commands

_SIDES = {r"\left": "l", r"\right": "r", r"\mleft": "l", r"\mright": "r", r"\middle": "m"}
_SIDED = {
    ("l", "|"): r"\lvert", ("r", "|"): r"\rvert", ("l", r"\|"): r"\lVert", ("r", r"\|"): r"\rVert",
    ("l", "<"): r"\langle", ("r", ">"): r"\rangle", ("m", "|"): r"\mid",
}  # fmt: skip
_PAIRS = {":=": "=", "=:": "=", "==": "=", r"\not=": r"\ne", "<=": r"\le", ">=": r"\ge", "=>": r"\implies"}
_STACKED_ACCENTS = {r"\wedge": r"\hat", r"\sim": r"\tilde", "-": r"\bar", r"\to": r"\vec", r"\rightarrow": r"\vec"}
_BREAKS = commands("quad qquad") | {r"\\"}
_JOINERS = words.RELATIONS | commands("implies impliedby iff cdot times land lor") | frozenset("+-,;")
_WRAPPED = commands("nabla sum prod int cdot times") | {"="}  # what authors put in braces or make bold
_TAKE_ARGUMENTS = {"^", "_", "}", "]", r"\frac", r"\binom", r"\sqrt", *words.FONTS, *words.ACCENTS}
_ROWS = {
    "align",
    "aligned",
    "alignat",
    "equation",
    "split",
    "gather",
    "gathered",
    "multline",
    "eqnarray",
    "displaymath",
}


def environment(text: str) -> str:
    r"""The name in a `\begin` or `\end` token."""
    return text.partition("{")[2].rstrip("*}")


def without_layout(tokens: Sequence[Token], source: str) -> list[Token]:
    r"""The tokens that carry meaning. In them, `gap` tells that a space was typeset, as by `\,`."""
    depth = 0
    for token in tokens if len(tokens) > limits.NESTING else ():
        depth += (token.text == "{") - (token.text == "}")
        if depth > limits.NESTING:
            raise LimitError(f"this is nested more than {limits.NESTING} deep", Place(source, token.start, token.end))
    return _Cleaner(tokens, source).run()


class _Cleaner:
    """Each handler is called just after its token. It may change those ahead, and returns the text to keep, if any."""

    def __init__(self, tokens: Sequence[Token], source: str) -> None:
        self.tokens, self.source = list(tokens), source
        self.kept: list[Token] = []
        self.at = 0
        self.gap = False
        self.grids = 0  # how many matrices are open

    def run(self) -> list[Token]:
        tokens, kept = self.tokens, self.kept
        while self.at < len(tokens):
            token = tokens[self.at]
            self.at += 1
            text = SYNONYMS.get(token.text, token.text)
            handler = _HANDLERS.get(text) or (len(text) > 2 and text[-1] == "}" and _Cleaner.environment)
            if handler and not (text := handler(self, text) or ""):
                continue
            same = text is token.text and self.gap == token.gap
            kept.append(token if same else Token(text, token.start, token.end, self.gap))
            self.gap = False
        return kept

    def ahead(self, k: int = 0) -> str:
        text = self.tokens[self.at + k].text if self.at + k < len(self.tokens) else ""
        return SYNONYMS.get(text, text)

    def behind(self, k: int = 1) -> str:
        return self.kept[-k].text if k <= len(self.kept) else ""

    def skip_argument(self) -> None:
        self.at = group_end(self.tokens, self.at, self.source)

    def skip_option(self) -> None:
        r"""Passes over a length or an alignment in square brackets, as in `\\[2pt]`."""
        texts = [self.ahead(k) for k in range(9)]
        if texts[0] == "[" and "]" in texts:
            option = "".join(texts[1 : texts.index("]")])
            if option in ("l", "c", "r", "t", "b") or option.endswith(("pt", "ex", "em", "mm", "cm", "in")):
                self.at += texts.index("]") + 1

    def rest_of_group(self, *stops: str) -> int:
        depth, end, tokens = 0, self.at, self.tokens
        while end < len(tokens) and (depth or tokens[end].text not in ("}", *stops)):
            depth += (tokens[end].text == "{") - (tokens[end].text == "}")
            end += 1
        return end

    def space(self, text: str) -> str | None:
        if text == r"\\":
            self.skip_option()
        if self.grids and text in ("&", r"\\"):
            return text
        self.gap = self.gap or text != "&"
        return "," if text in _BREAKS and not self.grids and self._starts_an_equation() else None

    def _starts_an_equation(self) -> bool:
        r"""Whether a wide space or a new row parts two equations, as in `x = 1 \\ y = 2`."""
        row, k = [], 0
        while (text := self.ahead(k)) and text not in _BREAKS:
            row += [text] * (text not in SPACES and text != "&")
            k += 1
        if "=" not in row or {self.behind(), row[0]} & _JOINERS:
            return False
        has_words = not words.UPRIGHT.isdisjoint([row[0], *map(self.behind, range(1, 7))])
        return not has_words and any(token.text == "=" for token in self.kept)

    def look(self, text: str) -> None:
        if words.LAYOUT[text]:
            self.at += self.ahead() == "*"
            self.skip_argument()

    def unwrap(self, text: str) -> None:
        """A colour or a spacing class groups nothing: its argument reads as it looks."""
        self.look(text)
        if self.ahead() == "{" and self.behind() not in ("^", "_"):
            del self.tokens[group_end(self.tokens, self.at, self.source) - 1], self.tokens[self.at]
        elif (text, self.behind()) == (r"\color", "{"):
            is_argument = self.behind(2) in _TAKE_ARGUMENTS or self.behind(3) == r"\frac"
            if not is_argument and (end := self.rest_of_group()) < len(self.tokens):
                self.gap = self.kept.pop().gap
                del self.tokens[end]

    def size(self, text: str) -> None:
        if self.ahead() == ".":
            self.at += 1
        elif following := self.ahead():
            sided = _SIDED.get((_SIDES.get(text, text[-1]), following), following)
            self.tokens[self.at] = self.tokens[self.at]._replace(text=sided, start=self.tokens[self.at - 1].start)

    def substack(self, text: str) -> None:
        inner, end = argument(self.tokens, self.at, self.source)
        self.tokens[self.at : end] = [each._replace(text=",") if each.text == r"\\" else each for each in inner]

    def brace(self, text: str) -> None:
        r"""Drops the label of an \underbrace, which may be a command with no braces round it."""
        tokens, end = self.tokens, group_end(self.tokens, self.at, self.source)
        if end + 1 < len(tokens) and tokens[end].text in ("_", "^"):
            del tokens[end : group_end(tokens, end + 1 + (tokens[end + 1].text in words.FONTS), self.source)]

    def stack(self, text: str) -> str | None:
        r"""Keeps what \overset or \underset adds only where it is an accent, or the limit of an operator."""
        label, middle = argument(self.tokens, self.at, self.source)
        base, end = argument(self.tokens, middle, self.source)
        accent = _STACKED_ACCENTS.get(spell(label))
        if accent and text == r"\overset" and spell(base) not in _JOINERS:
            self.at = middle
            return accent
        word = "".join(token.text.lstrip("\\") for token in base if token.text not in words.FONTS)
        if any(operator in word for operator in (*words.EXTREMA, "sum", "prod", "nabla")):
            script = self.tokens[self.at]._replace(text="^" if text == r"\overset" else "_")
            self.tokens[self.at : end] = [*base, script, *self.tokens[self.at : middle]]
        else:
            self.tokens[self.at : end] = base if len(base) == 1 else self.tokens[middle:end]
        return None

    def switch(self, text: str) -> str:
        r"""Makes {\bf x} into {\mathbf{x}}."""
        tokens, end = self.tokens, self.rest_of_group("&", r"\\", "=", *words.SWITCHES)
        tokens.insert(end, tokens[end - 1]._replace(text="}"))
        tokens.insert(self.at, tokens[self.at - 1]._replace(text="{"))
        return words.SWITCHES[text]

    def font(self, text: str) -> str | None:
        r"""`\text{ }` is a space."""
        k = 1
        while self.ahead(k) in SPACES:
            k += 1
        if (self.ahead(), self.ahead(k)) != ("{", "}") or self.behind() in ("^", "_"):
            return text
        self.at, self.gap = self.at + k + 1, True
        return None

    def opening(self, text: str) -> str | None:
        """An empty group beside an operator only spaces it, as does the comma of 1{,}000."""
        ahead = "".join(self.ahead(k)[:1] for k in range(6)) if self.behind().isdigit() else ""
        if re.match(r",}\d{3}(?!\d)", ahead):
            self.at += 2
            return None
        if self.ahead() == "}" and self.behind() not in _TAKE_ARGUMENTS and {self.behind(), self.ahead(1)} & _JOINERS:
            self.at += 1
            return None
        return text

    def sign(self, text: str) -> str:
        if text in _WRAPPED and (self.behind(), self.ahead()) == ("{", "}") and self.behind(2) not in ("^", "_"):
            del self.kept[-2 if self.behind(2) in words.BOLD else -1 :]
            self.at += 1
        elif text == self.ahead() == self.ahead(1) == ".":
            self.at += 2
            return r"\dots"
        elif (pair := _PAIRS.get(text + self.ahead())) and (text == r"\not" or not self.tokens[self.at].gap):
            self.at += 1
            return pair
        return text

    def script(self, text: str) -> str:
        """Puts in the braces that are left out of x^-1 and e^(a + b), as people type them in plain text."""
        tokens, end = self.tokens, self.at
        if self.ahead() == "(":
            depth = 1
            while depth and (end := end + 1) < len(tokens):
                depth += (tokens[end].text == "(") - (tokens[end].text == ")")
            end = self.at if depth else end + 1
        elif self.ahead() == "-" and self.ahead(1) and not tokens[self.at + 1].gap:
            end += 2 * (self.ahead(1).isdigit() or self.ahead(1) in words.TRANSPOSES or self.behind() == "e")
        if end > self.at:
            tokens.insert(end, tokens[end - 1]._replace(text="}"))
            tokens.insert(self.at, tokens[self.at]._replace(text="{"))
        return text

    def environment(self, text: str) -> str | None:
        name, opening = environment(text), text.startswith(r"\begin")
        if opening and (name in ("aligned", "array") or (name in words.MATRICES and text.endswith("*}"))):
            self.skip_option()
        if opening and name in ("array", "alignat"):
            self.skip_argument()
        if name in _ROWS:
            return None
        self.grids += 1 if opening else -1
        return text


_HANDLERS: dict[str, Callable[[_Cleaner, str], str | None]] = {
    **dict.fromkeys([*SPACES, "&", r"\\", "$", r"\[", r"\]", r"\(", r"\)"], _Cleaner.space),
    **dict.fromkeys(words.LAYOUT, _Cleaner.look),
    **dict.fromkeys(commands("color textcolor colorbox mathop mathbin mathrel mathopen mathclose"), _Cleaner.unwrap),
    **dict.fromkeys(words.SIZES, _Cleaner.size),
    **dict.fromkeys(words.BRACES, _Cleaner.brace),
    **dict.fromkeys(commands("overset underset"), _Cleaner.stack),
    **dict.fromkeys(words.SWITCHES, _Cleaner.switch),
    **dict.fromkeys(words.FONTS, _Cleaner.font),
    **dict.fromkeys([*_WRAPPED, *".:<>", r"\not"], _Cleaner.sign),
    r"\substack": _Cleaner.substack,
    "^": _Cleaner.script,
    "{": _Cleaner.opening,
}
