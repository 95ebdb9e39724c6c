"""A position in a list of tokens, with the errors that point at it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Set
from typing import ClassVar

from derive import limits
from derive.errors import DeriveError, LimitError, Place
from derive.latex.syntax import Tree
from derive.latex.tokens import Token, group_end
from derive.latex.vocabulary import BRACKETS

OPENERS = frozenset({*BRACKETS, "{", r"\lvert", r"\lVert"})
CLOSERS = frozenset({*BRACKETS.values(), "}", r"\rvert", r"\rVert"})


class Cursor(ABC):
    """`texts` ends in empty strings, so that looking ahead needs no check.

    The layers of the parser are built on this class, and reach the grammar through its abstract methods.
    """

    ENDS: ClassVar[frozenset[str]]  # what ends a product
    bar: str = ""  # the bar that would close the innermost bracket, or "(" inside any other

    def __init__(self, tokens: list[Token], source: str, lenient: bool, declared: Set[str]) -> None:
        self.tokens, self.source, self.lenient, self.declared = tokens, source, lenient, declared
        self.runs: set[str] | None = None  # of letters that touch, once they are needed
        self.texts = [token.text for token in tokens] + [""] * 6
        self.commands = set(self.texts)
        self.at = 0
        self.depth = 0

    @abstractmethod
    def chain(self, relations: frozenset[str]) -> Tree: ...

    @abstractmethod
    def expression(self) -> Tree: ...

    @abstractmethod
    def product(self, tight: bool = False) -> Tree: ...

    @abstractmethod
    def factor(self) -> Tree: ...

    @abstractmethod
    def atom(self) -> Tree: ...

    @abstractmethod
    def argument(self) -> Tree: ...

    def accept(self, text: str) -> bool:
        if self.texts[self.at] == text:
            self.at += 1
            return True
        return False

    def spaced(self) -> bool:
        """Whether the author typeset a space before the next token."""
        return self.at < len(self.tokens) and self.tokens[self.at].gap

    def tree(self, kind: str, begin: int, *parts: Tree, text: str = "") -> Tree:
        """A tree of the tokens from `begin` to here."""
        tokens = self.tokens
        last = tokens[self.at - 1]
        start = tokens[begin].start if begin < self.at else last.end
        return Tree(kind, parts, self.source, start, max(start, last.end), text)

    def place(self, at: int | None = None) -> Place:
        token = self.tokens[min(self.at if at is None else at, len(self.tokens) - 1)]
        return Place(self.source, token.start, token.end)

    def span(self, begin: int, end: int) -> Place:
        return Place(self.source, self.tokens[begin].start, self.tokens[end - 1].end)

    def error(self, message: str, at: int | None = None, hint: str | None = None) -> DeriveError:
        return DeriveError(message, self.place(at), hint)

    def unexpected(self) -> DeriveError:
        text = self.texts[self.at]
        if not text:
            return self.error(f"something is missing after {self.texts[self.at - 1]}")
        if text in CLOSERS and self.at and not self.depth:
            return self.error(f"this {text} closes nothing")
        if text[1:].isalpha():
            hint = rf"If it is your own macro, define it first: \newcommand{{{text}}}{{...}}"
            return self.error(f"cannot read {text} here", hint=hint)
        return self.error(f"cannot read {text if text.isprintable() else ascii(text)} here")

    def close(self, closer: str, opened: int) -> None:
        if not self.accept(closer):
            text = self.texts[self.at]
            if text and text not in CLOSERS and closer in self.texts[self.at :] and text != "=":
                raise self.unexpected()
            raise self.error(f"this {self.texts[opened]} is never closed", opened)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise LimitError(f"this is nested more than {limits.NESTING} deep", self.place())

    def argument_end(self, at: int) -> int:
        return group_end(self.tokens, at, self.source)

    def find(self, wanted: frozenset[str], at: int) -> int:
        """The position of the next wanted token outside brackets, or else of the end of this bracket."""
        depth, texts = 0, self.texts
        while text := texts[at]:
            if not depth and text in wanted:
                break
            depth += (text in OPENERS or text.startswith(r"\begin")) - (text in CLOSERS or text.startswith(r"\end"))
            if depth < 0:
                break
            at += 1
        return at
