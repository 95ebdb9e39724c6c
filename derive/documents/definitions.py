"""Where TeX defines macros and loads other files. What a definition means is the LaTeX reader's concern."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.errors import Place

# How many arguments follow the name that each command defines.
_BODIES = {
    **dict.fromkeys(["newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"], 1),
    **dict.fromkeys(["DeclareMathOperator", "def", "gdef", "edef", "xdef", "let"], 1),
    **dict.fromkeys(["NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"], 2),
    **dict.fromkeys(["ProvideDocumentCommand", "DeclarePairedDelimiter", "newenvironment", "renewenvironment"], 2),
    "DeclarePairedDelimiterX": 3,
}
_PACKAGES = ("usepackage", "RequirePackage", "documentclass", "LoadClass")
_INPUTS = ("input", "include", "subfile", "InputIfFileExists", "import", "subimport")
STATEMENT = rf"\\(?:{'|'.join([*_BODIES, *_PACKAGES, *_INPUTS])})(?![A-Za-z@])"

_STATEMENT = re.compile(STATEMENT)
_NAME = re.compile(r"\*?\s*(?:\{\s*(\\?[A-Za-z@*]+|\\.)\s*\}|(\\[A-Za-z@]+|\\.))")
_PARAMETERS = re.compile(r"(?:\s*\[[^\]\n]{0,200}\])*\s*")
_DEF_PARAMETERS = re.compile(r"[^{}\n]{0,60}\s*")
_TOKEN = re.compile(r"=?\s*(\\[A-Za-z@]+|\\.|[^\s}])")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_FILES = re.compile(r"\*?\s*(?:\[[^\]]{0,500}\]\s*)?(?:\{([^{}]{0,500})\}|([\w./-]+))(?:\{([^{}]{0,500})\})?")
_HIDDEN = re.compile(
    r"\\begin\{(verbatim|Verbatim|lstlisting|minted|comment|alltt|filecontents|tikzpicture|Sinput|Soutput)(\*?)\}"
    r".*?(?:\\end\{\1\2\}|\Z)"
    r"|\\(?:verb\*?|lstinline)([^\w\s{\[])[^\n]{0,500}?\3"
    r"|\\(?:url|href|lstinline|mintinline\{\w+\})\{[^{}\n]*\}"
    r"|^[ \t]*\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|%[^\n]*"
    r"|(\\[\\%])",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Definition:
    name: str  # with its backslash, unless it names an environment
    bodies: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Load:
    """Files that a statement reads, without a suffix where TeX would add `suffix`."""

    names: tuple[str, ...]
    suffix: str
    place: Place


def blanked(text: str) -> str:
    """As many spaces, on the same lines."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def hidden(text: str) -> Iterator[re.Match[str]]:
    """The comments and the verbatim text."""
    return (match for match in _HIDDEN.finditer(text) if not match[4])


def visible(text: str) -> str:
    """The text with those blanked."""
    return _HIDDEN.sub(lambda match: match[4] or blanked(match[0]), text)


def group_end(text: str, start: int) -> int:
    """The offset after the brace that closes the one at `start`, or the end of the text."""
    depth = 0
    for match in _BRACE.finditer(text, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if not depth:
            return match.end()
    return len(text)


def statement(text: str, start: int, end: int, file: str) -> tuple[Definition | Load | None, int]:
    """The statement whose command is `text[start:end]`, and the offset after it."""
    command = text[start + 1 : end]
    if command not in _BODIES:
        return _load(command, text, start, end, file)
    name = _NAME.match(text, end)
    if not name:
        return None, end
    end, bodies = name.end(), []
    for _ in range(_BODIES[command]):
        parameters = (_DEF_PARAMETERS if command.endswith("def") else _PARAMETERS).match(text, end)
        opening = parameters.end() if parameters else end
        if text.startswith("{", opening):
            end = group_end(text, opening)
            if end == len(text) and text.count("{", opening) > text.count("}", opening):
                return None, len(text)
            bodies.append(text[opening + 1 : end - 1])
        elif token := _TOKEN.match(text, opening):
            end = token.end()
            bodies.append(token[1])
        else:
            return None, end
    return Definition(name[1] or name[2], tuple(bodies), text[start:end]), end


def _load(command: str, text: str, start: int, end: int, file: str) -> tuple[Load | None, int]:
    files = _FILES.match(text, end)
    if not files:
        return None, end
    names = files[1] or files[2] or ""
    if command.endswith("import"):
        names = f"{names or '.'}/{files[3] or ''}"
    suffix = ".tex" if command in _INPUTS else ".cls" if command.lower().endswith("class") else ".sty"
    place = Place(text, start, files.end(), file)
    return Load(tuple(name.strip(' \n"') for name in names.split(",")), suffix, place), files.end()


def statements(text: str, file: str = "") -> Iterator[Definition | Load]:
    text, offset = visible(text), 0
    while match := _STATEMENT.search(text, offset):
        found, offset = statement(text, match.start(), match.end(), file)
        if found:
            yield found
