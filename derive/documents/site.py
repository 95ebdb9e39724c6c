"""The macros that a site gives its Markdown pages, in its settings for MathJax, KaTeX or Pandoc."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from derive.documents.definitions import Definition, statements
from derive.documents.macro_sources import TEX_SUFFIXES, Gathered, TexFiles, within
from derive.documents.text import read_text
from derive.errors import DeriveError

_SETTINGS = ("_config.yml", "myst.yml", "_quarto.yml", "_metadata.yml", "_output.yml", "_bookdown.yml", "mkdocs.yml")
_SCRIPTS = ("conf.py", "make.jl", "_includes/*.html", "_layouts/*.html", "layouts/partials/*.html")
_PAGE_SUFFIXES = (".html", ".js", ".md", ".qmd", ".Rmd")
_MACRO_KEY = re.compile(r"macros|math|katex", re.IGNORECASE)
_FILE_KEY = re.compile(r"in[_-]header|before[_-]body|header-includes|extra_javascript")
# A table of macros reads much the same in JavaScript, Python and Julia.
_TABLE = re.compile(r"""macros["']?\s*(?:=>|[:=])\s*(?:Dict[^(\n]{0,30}\(|\{)""", re.IGNORECASE)
_ENTRY = re.compile(
    r"""(?:\s|,|//.*\n|\#.*\n)*+(?:raw|r|:)?["']?\\*(?P<name>[A-Za-z]+)["']?\s*(?:=>|:)\s*(?P<list>\[\s*)?(?P<raw>raw|r)?"""
    r"""(?P<quote>["'])(?P<body>(?:\\.|(?!(?P=quote)).)*)(?P=quote)(?(list)[^\]]*\])"""
)


class Site:
    def __init__(self, files: TexFiles) -> None:
        self.files = files
        self._folders: dict[Path, str] = {}

    def of_folder(self, folder: Path) -> str:
        """The definitions in the settings that this folder holds."""
        if folder not in self._folders:
            found = [self.of_yaml(text, folder) for text in self._texts(folder, _SETTINGS)]
            found += map(_of_page, self._texts(folder, _SCRIPTS))
            self._folders[folder] = _lines(found)
        return self._folders[folder]

    def of_file(self, name: str, folder: Path) -> str:
        """The definitions in a file that a page or a setting names."""
        if path := self.files.find(name, ".tex", [folder]):
            gathered = Gathered(self.files, [])
            gathered.enter(path)
            return gathered.text()
        path = within(self.files.root, folder, name) or within(self.files.root, folder, f"docs/{name}")
        return _of_page(read_text(path)) if path and path.suffix in _PAGE_SUFFIXES else ""

    def of_yaml(self, text: str, folder: Path) -> str:
        """The definitions in a file of settings, or in a page's front matter."""
        if not re.search(rf"(?i:macros)|\bmath:|{_FILE_KEY.pattern}", text):
            return ""
        import yaml

        try:
            return _lines(list(self._of_value(yaml.load(text, yaml.BaseLoader), "", folder, set())))
        except (yaml.YAMLError, RecursionError):  # the site's own tools report that; its macros stay unknown
            return ""

    def _of_value(self, value: Any, keys: str, folder: Path, seen: set[int]) -> Iterator[str]:
        if isinstance(value, str):
            yield _of_page(value)
            if _FILE_KEY.search(keys):
                loads = [
                    name for found in statements(value) if not isinstance(found, Definition) for name in found.names
                ]
                named = [value] if value.endswith(TEX_SUFFIXES + _PAGE_SUFFIXES) else []
                yield from (self.of_file(name, folder) for name in named + loads + [f"{n}.sty" for n in loads])
        elif value and id(value) not in seen:  # YAML's aliases can share, and nest, one value
            seen.add(id(value))
            table = _MACRO_KEY.fullmatch(keys.rpartition(" ")[2]) and isinstance(value, dict)
            for key, item in value.items() if isinstance(value, dict) else (("", item) for item in value):
                body = item[0] if isinstance(item, list) and item else item
                if table and isinstance(body, str) and (key[:1] == "\\" or keys.lower().endswith("macros")):
                    yield _definition(key, body)
                else:
                    yield from self._of_value(item, f"{keys} {key}", folder, seen)

    def _texts(self, folder: Path, patterns: tuple[str, ...]) -> Iterator[str]:
        for path in (path for pattern in patterns for path in sorted(folder.glob(pattern))):
            try:
                if within(self.files.root, folder, str(path.relative_to(folder))):
                    yield read_text(path)
            except DeriveError:  # nobody asked for this file
                continue


def _of_page(text: str) -> str:
    found = [each.text for each in statements(text) if isinstance(each, Definition) and each.name[0] == "\\"]
    for table in _TABLE.finditer(text):
        offset = table.end()
        while entry := _ENTRY.match(text, offset):
            body = entry["body"] if entry["raw"] else re.sub(r"""\\([\\"'])""", r"\1", entry["body"])
            found.append(_definition(entry["name"], body))
            offset = entry.end()
    return _lines(found)


def _definition(name: str, body: str) -> str:
    count = max(re.findall(r"#(\d)", body), default="")
    return "\\newcommand{\\" + name.lstrip("\\") + "}" + (count and f"[{count}]") + "{" + body + "}"


def _lines(texts: list[str]) -> str:
    return "\n".join(filter(None, texts))
