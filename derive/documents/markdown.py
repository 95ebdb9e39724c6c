"""Markdown in its dialects: Jekyll, MyST, Quarto, R Markdown, Jupyter, GitHub and Julia's Documenter.

Markdown parsers give no columns, and each knows the maths of one dialect, so this scans the text itself.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable

from derive.documents.definitions import STATEMENT, Definition, visible
from derive.documents.model import Macros, Part, Source
from derive.documents.scanner import BLANK_LINE, DISPLAYS, Scanner, blank

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=(?:\s|#[^\n]*\n)*+[\w\"'-]+ *:)(.*?\n)(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_PROSE_FENCES = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|dropdown|toggle|margin|"
    r"sidebar|aside|topic|epigraph|card|grid|tab|div|block|exercise|solution|theorem|lemma|corollary|proposition|"
    r"proof|definition|example|remark|algorithm|property|=latex|=tex"
)
_FENCE_NAME = re.compile(r"[\s{.#]*(?:prf:|proof:)?([=\w-]*)")
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:.*\n)*")
_LABEL = re.compile(r"[ \t]*(?:\(([\w:.-]+)\)[ \t]*$|\{#([\w:.-]+)[^{}\n]*\})|\s*:eqlabel:`([^`\n]+)`", re.M)
_INNER_LABEL = re.compile(r"\(\\#([\w:.-]+)\)")
_LIST_ITEM = re.compile(r"^ {0,3}(?:[-*+:]\s|\(?(?:\d+|[a-z#@])[.)]\s|!!!|\?\?\?|===|\[\^|<)", re.M)
_INDENTED = re.compile(r"(?:(?: {4}|\t).*\n?|[ \t]*\n)+")
_MARKUP = re.compile(
    r"(:eqref:`[^`]*`|\{eq\}`[^`]*`|\\(?:eq|@)?ref[{(][^\s})]*[})]|@eq-[\w-]+)"  # references stay
    r"|</?[A-Za-z][^<>]*>|\{[#.][^{}\n]*\}|^[ \t]*>[ \t>]*|!?\[|\]|\*+|(?<!\w)_+|_+(?!\w)|\\(?=[^\w\s])",
    re.M,
)
_ESCAPES = {r"\_": " _", r"\*": " *", "&amp;": "&    ", "&lt;": "<   ", "&gt;": ">   ", "&nbsp;": "      "}
_ESCAPE = re.compile(r"\\\\|" + "|".join(map(re.escape, _ESCAPES)))


class MarkdownScanner(Scanner):
    pattern = re.compile(
        r"^(?:(?P<fence>[ \t>]*(?:(?:[-*+]|\d+\.) +)?(?P<marks>`{3,}(?=[^`\n]*$)|~{3,}|:{3,})(?P<info>.*)\n?)"
        r"|(?P<heading> {0,3}#{1,6}[ \t])"
        r"|(?P<percent>%.*|\[(?://|comment)\]: *(?:#|<>).*)"
        r"|(?<=\n\n)(?P<indented> {4}|\t)"
        r"|(?P<underlined>[^\W_](?=.*\n(?:={3,}|-{3,})[ \t]*$)))"
        r"|(?=[\\$`<{:\]])(?:"
        r"(?P<bracket>\\\\?\[(?!\d+(?:pt|em|ex|mm|cm)\]))|(?P<parenthesis>\\\\?\()"
        rf"|(?P<environment>\\begin\s*\{{(?:{DISPLAYS}|aligned|split|gathered)\*?\}})"
        rf"|(?P<definition>{STATEMENT})"
        r"|(?P<keep>\\[\\$`]|(?::eqref:|\{eq\})`[^`\n]*`)"
        r"|(?P<role>(?::math:|\{math\})`[^`]+`|\$`[^`]+`\$)"
        r"|(?P<dollars>\$\$)|(?P<dollar>\$)|(?P<code>`+)"
        r"|(?P<comment><!--|<(?:pre|code|script|style)\b|\{%-? *(?:comment|highlight)\b)"
        r"|(?P<include>\{\{< *include +[^<>\n]*>\}\}|\{%-? *include[^%\n]*%\})"
        r"|(?P<skip>\]\([^()\s]*(?: \"[^\"\n]*\")?\)|\{%[^%\n]*%\}|(?::\w+:|\{\w+\})`[^`\n]*`))",
        re.MULTILINE,
    )

    def __init__(self, source: Source, included: Callable[[str], str], plain_text: bool = False) -> None:
        super().__init__(source)
        self.included = included  # the macros that a named file defines
        self.plain_text = plain_text
        self.julia = bool(re.search(r"^```(?:math|@|jldoctest|julia)", self.text, re.M))
        self.open_fences: list[tuple[str, str]] = []
        self.unclosed: set[str] = set()
        self.in_list, self.looked_to = False, 0

    def read(self) -> list[Part]:
        front = FRONT_MATTER.match(self.text)
        return self.scan(front.end() if front else 0)

    def plain(self, prose: str) -> str:
        return html.unescape(_MARKUP.sub(lambda match: match[1] or "", prose)).replace("\u00a0", " ")

    def maths(self, start: int, end: int) -> str:
        text = self.text[start:end]
        if "\n" in text and self.text[self.text.rfind("\n", 0, start - 1) + 1 : start].lstrip().startswith(">"):
            text = re.sub(r"^[ \t]*(?:>[ \t]?)+", blank, text, flags=re.M)
        if self.text.endswith((r"\\(", r"\\["), 0, start):  # Markdown will halve the backslashes
            text = re.sub(r"\\\\(?=[A-Za-z{}|,;])", r" \\", text)
        text = _ESCAPE.sub(lambda match: _ESCAPES.get(match[0], match[0]), text)
        return visible(_INNER_LABEL.sub(blank, text))

    def add_formula(self, start: int, end: int, inline: bool, label: str | None = None) -> None:
        inner = _INNER_LABEL.search(self.text, start, end)
        self.add_directives(start, end)
        super().add_formula(start, end, inline, inner[1] if inner else label)

    def label_after(self, offset: int) -> tuple[str | None, int]:
        match = _LABEL.match(self.text, offset)
        return (match[1] or match[2] or match[3], match.end()) if match else (None, offset)

    def is_text(self, start: int, end: int) -> bool:
        """Whether the dollars are prices, as in "from $5 to $10", or reach into code or another row of a table."""
        inside = self.text[start:end]
        worded = inside[-1:] in " \n(" and bool(re.search(r"\s[^\W\d]{2,}[\s,.]|[,.;]\s+$", inside))
        priced = inside[:1].isdigit() and (worded or self.text[end + 1 : end + 2].isdigit())
        return (priced and not re.search(r"[\\=^_]", inside)) or bool(re.search(r"`|\| *\n *\|", inside))

    # Blocks

    def fence(self, match: re.Match[str]) -> int:
        marks, info = match["marks"], match["info"].strip()
        if not info and self.open_fences and marks.startswith(self.open_fences[-1][0]):
            self.add_environment(self.open_fences.pop()[1], match.start(), opens=False)
            return match.end()
        name = next(_FENCE_NAME.finditer(info))[1]
        options = next(_OPTIONS.finditer(self.text, match.end()))
        prose = not name.startswith("code") if marks[0] == ":" else info[:1] == "{" and _PROSE_FENCES.match(name)
        if prose and name != "math":
            self.open_fences += [(":::" if marks[0] == ":" else marks, name)] if info else []
            self.add_environment(name, match.start(), opens=True)
            return options.end()
        closing = re.compile(rf"^[ \t>]*{marks}{marks[0]}*[ \t]*$|\Z", re.M)
        stop = next(closing.finditer(self.text, match.end()))
        if name == "math" and info.startswith("{math} "):  # the formula starts on the fence's own line
            self.add_formula(match.start("info") + match["info"].index("}") + 1, stop.start(), inline=False)
        elif name == "math":
            label = re.search(r":(?:label|name): *(\S+)", options[0])
            self.add_formula(min(options.end(), stop.start()), stop.start(), False, label[1] if label else None)
        else:
            self.words.append("\n\n")
        return stop.end()

    def heading(self, match: re.Match[str]) -> int:
        self.add_heading(match[0].count("#"), match.end(), self.line_end(match.end()))
        return match.end()

    def underlined(self, match: re.Match[str]) -> int:
        end = self.line_end(match.start())
        self.add_heading(1 if self.text[end + 1] == "=" else 2, match.start(), end)
        return self.keep(match)

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def indented(self, match: re.Match[str]) -> int:
        """An indented paragraph is code, unless it goes on from an item of a list."""
        paragraphs = BLANK_LINE.split(self.text[self.looked_to : match.start()])
        if outer := [text for text in paragraphs if text.strip() and not text.lstrip("\n").startswith(("  ", "\t"))]:
            self.in_list = bool(_LIST_ITEM.search(outer[-1]))
        self.looked_to = match.start()
        if self.in_list or self.open_fences or self.plain_text:
            return match.end()
        return next(_INDENTED.finditer(self.text, match.start())).end()

    def percent(self, match: re.Match[str]) -> int:
        self.add_directives(*match.span())
        return match.end()

    # Spans

    def role(self, match: re.Match[str]) -> int:
        self.add_formula(match.start() + match[0].index("`") + 1, match.start() + match[0].rindex("`"), inline=True)
        return match.end()

    def code(self, match: re.Match[str]) -> int:
        stop = re.compile(rf"(?<!`)({match[0]})(?!`)|{BLANK_LINE.pattern}").search(self.text, match.end())
        if not stop or not stop[1]:
            return match.end()
        if self.julia and match[0] == "``" and "`" not in self.text[match.end() : stop.start()]:
            self.add_formula(match.end(), stop.start(), inline=True)
        return stop.end()

    def comment(self, match: re.Match[str]) -> int:
        name = match[0].strip("<{%- ")
        closer = "-->" if name == "!" else f"</{name}>" if match[0][0] == "<" else f"end{name} %}}"
        end = -1 if closer in self.unclosed else self.text.find(closer, match.end())
        if end < 0:
            self.unclosed.add(closer)
            return match.end()
        if name == "!":
            self.add_directives(match.end(), end)
        return end + len(closer)

    def definition(self, match: re.Match[str]) -> int:
        found, end = self.statement(match)
        if isinstance(found, Definition):
            self.add(Macros(self.source, match.start(), visible(found.text)))
        elif found:
            self.add(Macros(self.source, match.start(), "\n".join(map(self.included, found.names))))
        return end

    def include(self, match: re.Match[str]) -> int:
        name = re.sub(r"^.*?include\w*\s*|\s*-?[%>]\}+$", "", match[0]).strip("'\"")
        self.add(Macros(self.source, match.start(), self.included(name)))
        return match.end()
