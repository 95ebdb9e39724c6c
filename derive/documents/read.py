"""From paths to documents."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from derive.documents.markdown import FRONT_MATTER, MarkdownScanner
from derive.documents.model import Document, Part, Source
from derive.documents.project import Projects
from derive.documents.tex import TexScanner
from derive.documents.text import read_text, with_line_feeds
from derive.errors import DeriveError

SUFFIXES = (".md", ".markdown", ".tex", ".qmd", ".rmd", ".ipynb", ".txt")
_NOT_NOTES = {"node_modules", "site-packages", "venv", "__pycache__", "_build", "_site", "_book", "_freeze"}


def find_documents(folder: Path, projects: Projects) -> Iterator[Path]:
    """The documents in a folder and below it, in order, without hidden, generated and excluded ones."""

    def refuse(error: OSError) -> None:
        raise DeriveError(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_NOTES)
        for name in sorted(names):
            if name[0] != "." and name.lower().endswith(SUFFIXES):
                path = Path(parent).resolve() / name
                if not projects.of(path).excludes(path):
                    yield Path(parent, name)


def read_document(path: str | Path, projects: Projects | None = None) -> Document:
    text = read_text(Path(path))
    if Path(path).suffix.lower() not in SUFFIXES:
        raise DeriveError(f"{path}: not a kind of document that is read", hint=f"Those are {', '.join(SUFFIXES)}.")
    return parse_document(text, str(path), projects)


def parse_document(text: str, name: str = "notes.md", projects: Projects | None = None) -> Document:
    """The document that a file of this name would be. Its macros are sought from that name's folder."""
    path = located(name)
    project = (projects or Projects()).of(path)
    text, suffix = with_line_feeds(text), path.suffix.lower() or _suffix_for(text)
    folders = project.folders(path)
    if suffix == ".tex":
        macros = project.tex.inherited(path, text, folders)
        preamble = [macros.text()]
        parts: list[Part] = TexScanner(Source(text, name), macros).read()
    else:
        sources = _cells(text, name) if suffix == ".ipynb" else [Source(text, name)]
        preamble = [project.site.of_folder(folder) for folder in reversed(folders)]
        if sources and (front := FRONT_MATTER.match(sources[0].text)):
            preamble.append(project.site.of_yaml(front[1], path.parent))

        def included(name: str) -> str:
            return project.site.of_file(name, path.parent)

        parts = [part for source in sources for part in MarkdownScanner(source, included, suffix == ".txt").read()]
    return Document(name, tuple(parts), "\n".join(filter(None, [*preamble, project.macros])))


def located(name: str) -> Path:
    """The full path of a document. One that is a link belongs where the link stands."""
    return Path(name).parent.resolve() / (Path(name).name or "-")


def _suffix_for(text: str) -> str:
    """What standard input holds."""
    if re.match(r'\s*\{\s*"', text):
        return ".ipynb"
    return ".tex" if re.search(r"^\\(documentclass|begin\{document\}|chapter|(sub)*section)", text, re.M) else ".md"


def _cells(text: str, name: str) -> list[Source]:
    try:
        cells = enumerate(json.loads(text)["cells"])
        written = [(k, "".join(cell["source"])) for k, cell in cells if cell["cell_type"] == "markdown"]
    except json.JSONDecodeError as error:
        raise DeriveError(f"{name}:{error.lineno}:{error.colno}: not a valid notebook: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise DeriveError(f"{name}: not a notebook of format 4, with a list of cells") from None
    return [Source(with_line_feeds(source), name, k) for k, source in written]
