"""Checking many files: finding and reading them, and sharing out the work."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from derive.checking.notes.check import check_document
from derive.checking.notes.finding import Finding
from derive.documents.model import Document, Formula
from derive.documents.project import Projects, Settings
from derive.documents.read import find_documents, located, parse_document, read_document
from derive.documents.text import read_stream
from derive.errors import DeriveError
from derive.latex.scope import Scope


@dataclass(frozen=True)
class Checked:
    """A document and its steps, or why it could not be checked."""

    document: Document
    findings: tuple[Finding, ...]
    strict: bool  # its project's setting
    error: str | None = None


class Run:
    """Reads every document here, where their projects' shared files need reading only once."""

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        let: Sequence[str] = (),
        given: Sequence[str] = (),
        stdin_name: str | None = None,
    ) -> None:
        Scope(let=list(let))  # a bad declaration is the caller's fault, not each file's
        self.jobs: list[tuple[Document, Settings]] = []
        self.errors: list[str] = []
        self.paths: set[Path] = set()
        self.projects = Projects()
        for name in (name for path in paths for name in self._names(os.fspath(path))):
            path = located(stdin_name or name if name == "-" else name)
            if path in self.paths:
                continue
            self.paths.add(path)
            try:
                document = (
                    self._standard_input(stdin_name or "-") if name == "-" else read_document(name, self.projects)
                )
                settings = self.projects.of(path).settings
                self.jobs.append(
                    (document, replace(settings, let=(*settings.let, *let), given=(*settings.given, *given)))
                )
            except (DeriveError, OSError) as error:
                self._fail(name, error)

    def _names(self, path: str) -> Iterator[str]:
        try:
            yield from (
                map(str, find_documents(Path(path), self.projects)) if path != "-" and Path(path).is_dir() else [path]
            )
        except (DeriveError, OSError) as error:
            self._fail(path, error)

    def _fail(self, name: str, error: Exception) -> None:
        self.errors.append(str(error) if str(error).startswith(str(Path(name))) else f"{name}: {error}")

    def _standard_input(self, name: str) -> Document:
        return parse_document(read_stream(sys.stdin.buffer, name), name, self.projects)

    @property
    def formulas(self) -> int:
        return sum(type(part) is Formula for document, _ in self.jobs for part in document.parts)

    def results(self, executor: Executor | None = None, keep_claims: bool = True) -> Iterator[Checked]:
        """In the order of the files. Claims are needed only for proofs, and are most of the memory."""
        outcomes = (executor.map if executor else map)(partial(_check, keep_claims=keep_claims), self.jobs)
        for (document, settings), outcome in zip(self.jobs, outcomes, strict=True):
            findings, error = ((), outcome) if isinstance(outcome, str) else (outcome, None)
            yield Checked(document, findings, settings.strict, error)


def _check(job: tuple[Document, Settings], keep_claims: bool) -> tuple[Finding, ...] | str:
    document, settings = job
    try:
        findings = check_document(document, settings.let, settings.given)
    except DeriveError as error:
        return str(error) if str(error).startswith(document.file) else f"{document.file}: {error}"
    except Exception as error:  # the other files are still checked
        if sys.flags.dev_mode:
            raise
        return f"{document.file}: a fault in derive itself: {error!r}"
    return tuple(findings if keep_claims else (replace(f, claim=None, premises=()) for f in findings))
