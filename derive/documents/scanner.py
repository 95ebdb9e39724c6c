"""What the scanners of Markdown and LaTeX share: the delimiters of maths, and the list of parts."""

from __future__ import annotations

import re

from derive.documents.definitions import Definition, Load, blanked, statement
from derive.documents.model import Directive, Environment, Formula, Heading, Part, Prose, Source

DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|IEEEeqnarray|dmath|empheq"
BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_SPACES = re.compile("[\u00a0\u2000-\u200d\u202f\u205f\u2060\u3000\ufeff]")
_DIRECTIVE = re.compile(r"^[ \t%]*derive:[ \t]*(.*\S)", re.MULTILINE)
_THEOREMS = re.compile(r"theorem|thm|lemma|lem|prop|prp|cor|proof|def|exa?m|exercise|exr|problem|solution|remark|claim")
# A display that reaches a new paragraph of words, a heading or a fence was never closed.
_NOT_MATHS = (
    r"\n[ \t]*\n[ \t]*(?:#+ |```|\\(?:sub)*section\b"
    r"|\**[^\W\d_]{2,}[*,:]* (?:[^\W\d_]{2,}\b[ ,.:]*){2}|[^\W\d_]{4,}[ ,]+\$)"
)
_IN_DOLLARS = re.compile(r"\\.|[{}$]|\n[ \t>]*\n", re.DOTALL)


class Scanner:
    """Walks once through `text`, a copy of the source with the same offsets. What it passes over is prose."""

    pattern: re.Pattern[str]  # each named alternative is handled by the method of that name, which returns an offset

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = _SPACES.sub(" ", source.text)
        self.parts: list[Part] = []
        self.words: list[str] = []  # prose that is not yet a part
        self.words_start = 0
        self.title_end = -1
        self.defining = True  # until a definition is never closed

    def scan(self, offset: int = 0, end: int | None = None) -> list[Part]:
        end = len(self.text) if end is None else end
        while offset < end and (match := self.pattern.search(self.text, offset, end)):
            self.pass_over(offset, match.start())
            offset = getattr(self, str(match.lastgroup))(match)
        self.pass_over(offset, end)
        self.flush()
        return self.parts

    def pass_over(self, start: int, end: int) -> None:
        if not self.words:
            self.words_start = start
        if start <= self.title_end <= end:
            self.words += [self.text[start : self.title_end], "\n\n"]
            start, self.title_end = self.title_end, -1
        self.words.append(self.text[start:end])

    def keep(self, match: re.Match[str]) -> int:
        self.pass_over(*match.span())
        return match.end()

    def skip(self, match: re.Match[str]) -> int:
        return match.end()

    def plain(self, prose: str) -> str:
        """The prose without its markup."""
        raise NotImplementedError

    def maths(self, start: int, end: int) -> str:
        """The formula there, with spaces for whatever is not maths."""
        return self.text[start:end]

    def flush(self) -> None:
        if words := self.plain("".join(self.words)):
            self.parts.append(Prose(self.source, self.words_start, words))
        self.words = []

    def add(self, part: Part) -> None:
        self.flush()
        self.parts.append(part)

    def add_directives(self, start: int, end: int) -> None:
        for match in _DIRECTIVE.finditer(_SPACES.sub(" ", self.source.text[start:end])):
            self.add(Directive(self.source, start + match.start(1), match[1]))

    def add_heading(self, level: int, start: int, end: int) -> None:
        self.add(Heading(self.source, start, self.plain(self.text[start:end]).strip(), level))
        self.title_end = end

    def add_environment(self, name: str, start: int, opens: bool) -> None:
        if _THEOREMS.match(name.lower()):
            self.add(Environment(self.source, start, name.lower(), opens))
        self.pass_over(start, start)
        self.words.append("\n\n")

    def add_formula(self, start: int, end: int, inline: bool, label: str | None = None) -> None:
        self.add(Formula(self.source, start, self.maths(start, end), inline, label))

    def statement(self, match: re.Match[str]) -> tuple[Definition | Load | None, int]:
        """The definition or load that starts at the match, and the offset after it."""
        found, end = statement(self.text, *match.span(), self.source.file) if self.defining else (None, 0)
        self.defining = self.defining and (found is not None or end < len(self.text))
        return found, end if found else match.end()

    def label_after(self, offset: int) -> tuple[str | None, int]:
        return None, offset

    def display(self, match: re.Match[str], closer: str, whole: bool = False) -> int:
        """The display that `match` opens, with its delimiters if `whole`."""
        start = match.start() if whole else match.end()
        stop = self.end_of_display(match, closer, depth=int(whole))
        if stop and stop["closer"]:
            label, offset = self.label_after(stop.end())
            self.add_formula(start, stop.end() if whole else stop.start(), False, label)
            return offset
        limit = stop.start() if stop else len(self.text)
        gap = BLANK_LINE.search(self.text, match.end(), limit)
        end = gap.start() if gap else limit
        self.add(Formula(self.source, start, self.maths(start, end), inline=False, unclosed=True))
        return end

    def end_of_display(self, opening: re.Match[str], closer: str, depth: int) -> re.Match[str] | None:
        """Its closer, or the first sign that it has none. `depth` counts the environments that are open."""
        signs = rf"(?P<closer>{closer})|(?P<again>{re.escape(opening[0])})|(?P<words>{_NOT_MATHS})"
        for match in re.compile(rf"{signs}|\\[\\$]|\\begin|\\end").finditer(self.text, opening.end()):
            depth += (match[0] == r"\begin") - (match[0] == r"\end")
            if match.lastgroup and (match.lastgroup != "words" or depth <= 0):
                return match
        return None

    def dollars(self, match: re.Match[str]) -> int:
        return self.display(match, r"\$\$")

    def bracket(self, match: re.Match[str]) -> int:
        return self.display(match, re.escape(match[0].replace("[", "]")))

    def environment(self, match: re.Match[str]) -> int:
        return self.display(match, r"\\end\s*" + re.escape(match[0][match[0].index("{") :]), whole=True)

    def parenthesis(self, match: re.Match[str]) -> int:
        return self.inline(match, match[0].replace("(", ")"))

    def inline(self, match: re.Match[str], closer: str) -> int:
        ends = rf"({re.escape(closer)})|{re.escape(match[0])}|{BLANK_LINE.pattern}"
        stop = re.compile(ends).search(self.text, match.end())
        if not stop or not stop[1]:
            return self.keep(match)
        self.add_formula(match.end(), stop.start(), inline=True)
        return stop.end()

    def dollar(self, match: re.Match[str]) -> int:
        start = match.end()
        end = self.closing_dollar(start)
        if end is None or self.is_text(start, end):
            return self.keep(match)
        self.add_formula(start, end, inline=True)
        return end + 1

    def closing_dollar(self, start: int) -> int | None:
        r"""The next dollar in the paragraph, passing over a pair inside braces, as in `\text{if $x$}`."""
        depth = 0
        inside: list[int] = []
        for token in _IN_DOLLARS.finditer(self.text, start):
            depth += (token[0] == "{") - (token[0] == "}")
            if token[0] == "$" and depth <= 0 and len(inside) % 2 == 0:
                return token.start()
            if token[0] == "$":
                inside.append(token.start())
            if token[0][0] == "\n" or len(inside) > 8:
                break
        return inside[0] if inside else None

    def is_text(self, start: int, end: int) -> bool:
        return False


def blank(match: re.Match[str]) -> str:
    return blanked(match[0])
