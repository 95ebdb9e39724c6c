"""LaTeX documents, slides and chapters."""

from __future__ import annotations

import re
from collections import deque

from derive.documents.definitions import STATEMENT, Definition, group_end, hidden, visible
from derive.documents.macro_sources import Gathered
from derive.documents.model import Directive, Macros, Part, Source
from derive.documents.scanner import DISPLAYS, Scanner

_LEVELS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5, "frametitle": 5}
_OPENS_DISPLAY = re.compile(rf"\s*(?:\\begin\{{(?:{DISPLAYS})\*?\}}|\\\[|\$\$)")
_ANY_END = rf"\\end\{{(?:{DISPLAYS})\*?\}}"
_CLOSES_DISPLAY = re.compile(rf"(?:{_ANY_END}|\\\]|\$\$)\s*$")
_FRAME_TITLE = re.compile(r"[ \t]*(?:<[^<>\n]*>)?(?:\[[^\[\]\n]*\])?\s*\{")
_MARKUP = re.compile(
    r"(\\(?:eqref|ref|cref|Cref|autoref)\{[^{}]*\})"  # references stay
    r"|\\(?:label|cite\w*|index|includegraphics|[vh]space|(?:text)?color|setlength|setcounter|image\w*)\*?"
    r"(?:\[[^\[\]]*\])*\{[^{}]*\}"
    r"|(\\item\b|\\par\b)|\\([%&$#_])|(~|\\\\(?:\[[^\[\]]*\])?|\\[ ,;]|\\q?quad\b)"
    r"|\\[A-Za-z@]+\*?(?:<[^<>\n]*>)?|\\.|[{}]"
)


class TexScanner(Scanner):
    pattern = re.compile(
        r"(?P<keep>\\[\\$])|(?P<dollars>\$\$)|(?P<dollar>\$)|(?P<bracket>\\\[)|(?P<parenthesis>\\\()"
        rf"|(?P<environment>\\begin\s*\{{(?:{DISPLAYS})\*?\}})"
        r"|(?P<boundary>\\(?P<side>begin|end)\s*\{(?P<name>[^{}]*)\})"
        rf"|(?P<definition>{STATEMENT})"
        rf"|(?P<heading>\\(?P<level>{'|'.join(_LEVELS)})\*?\s*(?:\[[^\[\]]*\])?\{{)"
        r"|(?P<ensuremath>\\ensuremath\{)|(?P<command>\\[A-Za-z]+)"
    )

    def __init__(self, source: Source, macros: Gathered) -> None:
        super().__init__(source)
        self.comments = deque(match.span() for match in hidden(self.text) if match[0][0] == "%")
        self.text = visible(self.text)
        self.macros = macros

    def read(self) -> list[Part]:
        body, end = self.text.find(r"\begin{document}"), self.text.rfind(r"\end{document}")
        self.scan(0, end if end >= 0 else None)
        self.add_comments(end if end >= 0 else len(self.text))
        return [part for part in self.parts if part.start >= body or isinstance(part, Macros | Directive)]

    def plain(self, prose: str) -> str:
        return _MARKUP.sub(lambda m: m[1] or m[3] or ("\n\n" if m[2] else " " if m[4] else ""), prose)

    def pass_over(self, start: int, end: int) -> None:
        while self.comments and self.comments[0][0] < end:  # a comment also takes its line's end
            first, last = self.comments.popleft()
            super().pass_over(start, max(start, first))
            self.add_directives(first, last)
            start = min(max(start, last + 1), end)
        super().pass_over(start, end)

    def add_comments(self, end: int) -> None:
        while self.comments and self.comments[0][0] < end:
            self.add_directives(*self.comments.popleft())

    def add_formula(self, start: int, end: int, inline: bool, label: str | None = None) -> None:
        self.add_comments(end)  # a directive inside a display is meant for that display
        super().add_formula(start, end, inline, label)

    def definition(self, match: re.Match[str]) -> int:
        found, end = self.statement(match)
        if found and (text := self.macros.take(found)):
            self.add(Macros(self.source, match.start(), text))
        return end

    def heading(self, match: re.Match[str]) -> int:
        return self.title(_LEVELS[match["level"]], match.end())

    def title(self, level: int, start: int) -> int:
        self.add_heading(level, start, start + group_end(self.text[start - 1 : start + 500], 0) - 2)
        return start

    def boundary(self, match: re.Match[str]) -> int:
        name, opens = match["name"], match["side"] == "begin"
        if opens and name == "math":
            return self.inline(match, r"\end{math}")
        if opens and _opens_display(self.macros.meanings.get(name)):
            return self.display(match, re.escape(rf"\end{{{name}}}"))
        title = _FRAME_TITLE.match(self.text, match.end()) if opens and "frame" in name.removesuffix("framed") else None
        if title:
            return self.title(_LEVELS["frametitle"], title.end())
        self.add_environment(name.rstrip("*"), match.start(), opens)
        return match.end()

    def ensuremath(self, match: re.Match[str]) -> int:
        end = group_end(self.text, match.end() - 1)
        self.add_formula(match.end(), end - 1, inline=True)
        return end

    def command(self, match: re.Match[str]) -> int:
        r"""An author's own delimiters: `\be ... \ee`, or `\eq{...}`."""
        definition = self.macros.meanings.get(match[0])
        if not definition or not _opens_display(definition):
            return self.keep(match)
        if "#1" in definition.bodies[0] and self.text.startswith("{", match.end()):
            end = group_end(self.text, match.end())
            self.add_formula(match.end() + 1, end - 1, inline=False)
            return end
        if _CLOSES_DISPLAY.search(definition.bodies[0], 2):
            return self.keep(match)
        closers = [name for name, other in self.macros.meanings.items() if _closes_display(other)]
        return self.display(match, "|".join([*(re.escape(c) + "(?![A-Za-z])" for c in closers), _ANY_END]))


def _opens_display(definition: Definition | None) -> bool:
    return bool(definition and _OPENS_DISPLAY.match(definition.bodies[0]))


def _closes_display(definition: Definition) -> bool:
    return definition.name[0] == "\\" and bool(_CLOSES_DISPLAY.search(definition.bodies[0]))
