"""Gives one spelling to what can be written in several ways: synonyms, sized brackets, stacked marks and fonts."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from derive import limits
from derive.errors import DeriveError, LimitError, Place
from derive.latex import vocabulary as words
from derive.latex.ambiguity import ambiguous
from derive.latex.layout import LOOSE_BRACE, option_end, without_layout
from derive.latex.overlays import versions
from derive.latex.tokens import Token, argument, group_end, spell
from derive.latex.vocabulary import IID, SPACES, SYNONYMS, commands

_SIDES = {r"\left": "l", r"\right": "r", r"\mleft": "l", r"\mright": "r", r"\middle": "m"}
_SIDED = {
    ("l", "|"): r"\lvert", ("r", "|"): r"\rvert", ("l", r"\|"): r"\lVert", ("r", r"\|"): r"\rVert",
    ("l", "<"): r"\langle", ("r", ">"): r"\rangle", ("m", "|"): r"\mid",
}  # fmt: skip
_PAIRS = {":=": "=", "=:": "=", "==": "=", r"\not=": r"\ne", "<=": r"\le", ">=": r"\ge", "=>": r"\implies"}
_STACKED_ACCENTS = {
    **{(r"\overset", mark): r"\vec" for mark in commands("to rightarrow rightharpoonup")},
    (r"\overset", r"\wedge"): r"\hat", (r"\overset", r"\sim"): r"\tilde", (r"\overset", "-"): r"\bar",
    (r"\overset", r"\circ"): r"\mathring", (r"\overset", "."): r"\dot", (r"\underset", r"\sim"): r"\underline",
}  # fmt: skip
_INDEPENDENT = re.compile(r"iid|ind(ep(endent)?)?|inid")
_OTHER_EQUALITIES = re.compile(r"[dDLcC]|law|dist\w*|const")  # in distribution, or up to a constant
_REMARKS = words.UPRIGHT | words.ITALIC | words.RELATIONS | commands("substack uparrow downarrow approx to in")
_BARS = {r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
_BREAKS = commands("quad qquad") | {r"\\"}
_JOINERS = words.RELATIONS | commands("implies impliedby iff cdot times land lor") | frozenset("+-,;")
_WRAPPED = commands("nabla sum prod int cdot times mid pm") | {*"=+-|"}  # what authors put in braces or make bold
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


def normalised(tokens: Sequence[Token], source: str, lenient: bool) -> list[Token]:
    r"""The tokens that carry meaning. In them, `gap` tells that a space was typeset, as by `\,`."""
    depth = 0
    for token in tokens if len(tokens) > limits.NESTING else ():
        depth += (token.text == "{") - (token.text == "}")
        if depth > limits.NESTING:
            raise LimitError(f"this is nested more than {limits.NESTING} deep", Place(source, token.start, token.end))
    shown, *others = map(without_layout, versions(tokens))
    if others := [other for other in others if spell(other, gaps=False) != spell(shown, gaps=False)]:
        place = Place(source, tokens[0].start, tokens[-1].end)
        raise ambiguous("which slide is meant", place, *[(spell(each), "") for each in (shown, others[0])])
    return _with_paired_bars(_Cleaner(shown, source, lenient).run())


def _with_paired_bars(tokens: list[Token]) -> list[Token]:
    r"""A \lvert or \rvert with no partner in its bracket is a plain bar, as in p(y \lvert x)."""
    if {*_BARS, *_BARS.values()}.isdisjoint([token.text for token in tokens]):
        return tokens
    opened: list[int] = []
    lone = []
    for at, (text, *_) in enumerate([*tokens, tokens[-1]._replace(text="}")]):
        if text in _BARS or text in words.BRACKETS or text == "{":
            opened.append(at)
        elif text in _BARS.values():
            opened.pop() if opened and _BARS.get(tokens[opened[-1]].text) == text else lone.append(at)
        elif text in words.BRACKETS.values() or text == "}":
            while opened and tokens[last := opened.pop()].text in _BARS:
                lone.append(last)
    for at in lone:
        tokens[at] = tokens[at]._replace(text="|" if tokens[at].text.endswith("vert") else r"\|")
    return tokens


class _Cleaner:
    """Each handler is called just after its token. It may change those ahead, and returns the text to keep, if any."""

    def __init__(self, tokens: Sequence[Token], source: str, lenient: bool) -> None:
        self.tokens, self.source, self.lenient = list(tokens), source, lenient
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

    def rest_of_group(self, *stops: str) -> int:
        depth, end, tokens = 0, self.at, self.tokens
        while end < len(tokens) and (depth or tokens[end].text not in ("}", *stops)):
            depth += (tokens[end].text == "{") - (tokens[end].text == "}")
            end += 1
        return end

    def space(self, text: str) -> str | None:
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

    def size(self, text: str) -> None:
        if self.ahead() == "." and not self.lenient and (end := self._evaluating_bar(text)):
            self.tokens[self.at] = self.tokens[self.at]._replace(text="(")
            self.tokens.insert(end, self.tokens[end]._replace(text=")"))
        elif self.ahead() == ".":
            self.at += 1
        elif following := self.ahead():
            sided = _SIDED.get((_SIDES.get(text, text[-1]), following), following)
            self.tokens[self.at] = self.tokens[self.at]._replace(text=sided, start=self.tokens[self.at - 1].start)

    def _evaluating_bar(self, opener: str) -> int:
        r"""Where the \right| is that closes this \left. and so marks out what is evaluated, or 0."""
        depth = 0
        for k in range(len(self.tokens) - self.at if opener == r"\left" else 0):
            depth += (self.ahead(k) == r"\left") - (self.ahead(k) == r"\right")
            if depth < 0:
                return (self.at + k) * (self.ahead(k + 1) in ("|", r"\rvert") and self.ahead(k + 2) in ("_", "^"))
        return 0

    def substack(self, text: str) -> None:
        inner, end = argument(self.tokens, self.at, self.source)
        self.tokens[self.at : end] = [each._replace(text=",") if each.text == r"\\" else each for each in inner]

    def loose_brace(self, text: str) -> None:
        """In notes, the terms over a brace read as they look."""
        inner, end = argument(self.tokens, self.at, self.source)
        if not self.lenient:
            place = Place(self.source, self.tokens[self.at].start, self.tokens[end - 1].end)
            readings = (f"({spell(inner)})", "write those brackets"), (spell(inner), "leave out the brace")
            raise ambiguous("whether this brace brackets its terms", place, *readings)
        self.tokens[self.at : end] = inner

    def stack(self, text: str) -> str | None:
        r"""What \overset or \underset adds is an accent, a script, a kind of relation, or else only a remark."""
        label, middle = argument(self.tokens, self.at, self.source)
        base, end = argument(self.tokens, middle, self.source)
        sign = SYNONYMS.get(spell(base), spell(base))
        if sign in words.RELATIONS:
            sign = self._marked_relation(sign, label, end)
            self.at = end
            return sign
        if sign not in _JOINERS and (accent := _STACKED_ACCENTS.get((text, spell(label)))):
            self.at = middle
            return accent
        bare = [token.text for token in base if token.text not in words.FONTS and token.text not in "{}"]
        word = "".join(each.lstrip("\\") for each in bare)
        is_operator = any(each in word for each in (*words.EXTREMA, "sum", "prod", "nabla"))
        is_operator |= word in ("E", "int", "Var", "Cov")
        is_name = sum(each not in words.ACCENTS for each in bare) == 1 and bare[-1] in words.LETTERS
        if not label or not (is_operator or (is_name and _REMARKS.isdisjoint(token.text for token in label))):
            self.tokens[self.at : end] = base if len(base) == 1 else self.tokens[middle:end]
            return None
        like = self.tokens[end - 1]
        is_tag = text == r"\overset" and not is_operator and label[0].text not in ("(", "[", "*")
        opening = ["^" if text == r"\overset" else "_", "{", *"[" * is_tag]
        before, after = ([like._replace(text=each) for each in texts] for texts in (opening, [*"]" * is_tag, "}"]))
        self.tokens[self.at : end] = [*base, *before, *label, *after]
        return None

    def _marked_relation(self, sign: str, label: list[Token], end: int) -> str:
        word = "".join(token.text for token in label if token.text.isalpha())
        if sign == r"\sim" and _INDEPENDENT.fullmatch(word.lower()):
            return IID
        is_other = _OTHER_EQUALITIES.fullmatch(word) and "(" not in spell(label) if sign == "=" else sign == r"\sim"
        if is_other and label:
            place = Place(self.source, self.tokens[self.at - 1].start, self.tokens[end - 1].end)
            raise DeriveError(f"cannot work with {sign} under the mark {spell(label)}", place)
        return sign

    def switch(self, text: str) -> str:
        r"""Makes {\bf x} into {\mathbf{x}}."""
        tokens, end = self.tokens, self.rest_of_group("&", r"\\", "=", *words.SWITCHES)
        tokens.insert(end, tokens[end - 1]._replace(text="}"))
        tokens.insert(self.at, tokens[self.at - 1]._replace(text="{"))
        return words.SWITCHES[text]

    def font(self, text: str) -> str | None:
        r"""`\text{ }` is a space, and bold brackets nothing: `\mathbf{y - X}b` is `\mathbf{y} - \mathbf{X}b`."""
        if text in words.BOLD and self.ahead() == "{" and self.ahead(2) != "}" and self._splits_at_a_sign(text):
            return None
        k = 1
        while self.ahead(k) in SPACES:
            k += 1
        if (self.ahead(), self.ahead(k)) != ("{", "}") or self.behind() in ("^", "_"):
            return text
        self.at, self.gap = self.at + k + 1, True
        return None

    def _splits_at_a_sign(self, font: str) -> bool:
        if self.behind() in _TAKE_ARGUMENTS - {"}", "]"}:
            return False
        inner, end = argument(self.tokens, self.at, self.source)
        depth, cuts = 0, []
        for k, (text, *_) in enumerate(inner):
            depth += (text == "{" or text in words.BRACKETS) - (text == "}" or text in words.BRACKETS.values())
            cuts += [k] * (not depth and text in "+-=" and (not k or inner[k - 1].text not in ("^", "_")))
        is_word = re.search(r"[a-z]{2}-[a-z]", spell(inner))
        if not cuts or is_word or any(token.text.startswith(r"\begin") or "|" in token.text for token in inner):
            return False
        split: list[Token] = []
        for start, stop in zip([-1, *cuts], [*cuts, len(inner)], strict=True):
            if part := inner[start + 1 : stop]:
                split += [*(part[0]._replace(text=each) for each in (font, "{")), *part, part[-1]._replace(text="}")]
            split += inner[stop : stop + 1]
        self.tokens[self.at : end] = split
        return True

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
        owner = self.behind(3 if self.behind(2) in words.FONTS else 2)
        if text in _WRAPPED and (self.behind(), self.ahead()) == ("{", "}") and owner not in ("^", "_"):
            del self.kept[-2 if self.behind(2) in words.FONTS else -1 :]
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
            self.at = option_end(self.tokens, self.at)
        if opening and name in ("array", "alignat"):
            self.skip_argument()
        if name in _ROWS:
            return None
        self.grids += 1 if opening else -1
        return text


_HANDLERS: dict[str, Callable[[_Cleaner, str], str | None]] = {
    **dict.fromkeys([*SPACES, "&", r"\\", "$", r"\[", r"\]", r"\(", r"\)"], _Cleaner.space),
    **dict.fromkeys(words.SIZES, _Cleaner.size),
    LOOSE_BRACE: _Cleaner.loose_brace,
    **dict.fromkeys(commands("overset underset"), _Cleaner.stack),
    **dict.fromkeys(words.SWITCHES, _Cleaner.switch),
    **dict.fromkeys(words.FONTS, _Cleaner.font),
    **dict.fromkeys([*_WRAPPED, *".:<>", r"\not"], _Cleaner.sign),
    r"\substack": _Cleaner.substack,
    "^": _Cleaner.script,
    "{": _Cleaner.opening,
}
