"""An author's macros: learning their definitions, and expanding their uses."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from derive import limits
from derive.errors import DeriveError, LimitError, Place
from derive.latex.tokens import Token, tokenize
from derive.latex.vocabulary import COMMON_MACROS, commands

_NEW = commands("newcommand renewcommand providecommand DeclareRobustCommand")
_DEF = commands("def gdef edef xdef")
_DOCUMENT = commands("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand ProvideDocumentCommand")
_DEFINERS = _NEW | _DEF | _DOCUMENT | commands("let DeclareMathOperator DeclarePairedDelimiter")
_DERIVATIVES = {r"\dv": "d", r"\odv": "d", r"\pdv": r"\partial"}
_KEPT = "\0"  # marks the target of a \let that is no macro, so that it survives a later redefinition


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    arguments: int = 0
    default: tuple[Token, ...] | None = None  # of the first argument, which is then optional
    starred: bool = False  # a star or a size may follow the name, as in \norm*{x}


_COMMON = {
    name: Macro(tuple(tokenize(body)), len(set(re.findall(r"#\d", body))), starred="#" in body)
    for name, body in COMMON_MACROS.items()
}


class _Stream:
    """The tokens still to be expanded. The next one is last."""

    def __init__(self, tokens: Sequence[Token], source: str) -> None:
        self.stack, self.source = list(reversed(tokens)), source
        self.call = Token("", 0, 0)  # the command whose arguments are being read
        self.end = 0

    def peek(self) -> str:
        return self.stack[-1].text if self.stack else ""

    def pop(self) -> Token:
        if not self.stack:
            place = Place(self.source, self.call.start, self.call.end)
            raise DeriveError(f"an argument of {self.call.text} is missing or never closed", place)
        token = self.stack.pop()
        self.end = max(self.end, token.end)
        return token

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.pop())

    def until(self, closer: str) -> list[Token]:
        taken: list[Token] = []
        depth = 0
        while (token := self.pop()).text != closer or depth > 0:
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        return taken

    def argument(self) -> list[Token]:
        return self.until("}") if self.accept("{") else [self.pop()]

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None


class Macros:
    """A table of macros. A definition replaces any earlier one, and any built-in command."""

    def __init__(self, definitions: str | Mapping[str, str] = "") -> None:
        self._table: dict[str, Macro] = {}
        if isinstance(definitions, str):
            self.learn(definitions)
        else:
            for name, body in definitions.items():
                self.define(name, body, max(map(int, re.findall(r"#(\d)", body)), default=0))

    def __contains__(self, name: str) -> bool:
        return name in self._table

    def __len__(self) -> int:
        return len(self._table)

    def copy(self) -> Macros:
        other = Macros()
        other._table = dict(self._table)
        return other

    def define(self, name: str, body: str, arguments: int = 0, default: str | None = None) -> None:
        optional = None if default is None else tuple(tokenize(default))
        self._table["\\" + name.removeprefix("\\")] = Macro(tuple(tokenize(body)), arguments, optional)

    def learn(self, source: str) -> None:
        """Takes in the definitions in any TeX source, and passes over the rest."""
        if not source:
            return
        stream = _Stream(tokenize(source, comments=True), source)
        while stream.stack:
            stream.call = stream.pop()
            if stream.call.text in _DEFINERS:
                try:
                    self._take_definition(stream)
                except DeriveError:
                    return  # It was never closed, so it ran to the end.

    def expand(self, tokens: Sequence[Token], source: str) -> list[Token]:
        """The tokens with no macro left. A body takes the place of its call; an argument keeps its own."""
        stream, table = _Stream(tokens, source), self._table
        stack = stream.stack
        expanded: list[Token] = []
        produced = 0
        while stack:
            token = stack.pop()
            text = token.text
            if len(text) == 1:
                expanded.append(token)
                continue
            macro = table.get(text) or _COMMON.get(text)
            if not macro and text not in _DEFINERS and text not in _DERIVATIVES:
                expanded.append(token._replace(text=text[1:]) if text[0] == _KEPT else token)
                continue
            stream.call, stream.end = token, token.end
            if text in _DEFINERS:
                self._take_definition(stream)
                continue
            body = _call(macro, stream) if macro else _derivative(stream)
            produced += len(body) + 1
            if produced > limits.MACRO_TOKENS:
                message = f"the macros here produce more than {limits.MACRO_TOKENS:,} tokens"
                raise LimitError(message, Place(source, token.start, token.end), f"Does {text} call itself?")
            stack += reversed(body)
        return expanded

    def _take_definition(self, stream: _Stream) -> None:
        definer = stream.call.text
        stream.accept("*")
        name = "".join(token.text for token in stream.argument())
        if definer == r"\let":
            stream.accept("=")
            target = stream.pop()
            kept = target._replace(text=_KEPT + target.text) if len(target.text) > 1 else target
            macro = self._table.get(target.text) or Macro((kept,))
        elif definer in _DEF:
            parameters = []
            while stream.peek() != "{":
                parameters.append(stream.pop().text)
            macro = Macro(tuple(stream.argument()), parameters.count("#"))
        elif definer in _NEW:
            count, default = stream.optional(), stream.optional()
            arguments = int(count[0].text) if count and count[0].text in "123456789" else 0
            macro = Macro(tuple(stream.argument()), arguments, None if default is None else tuple(default))
            if definer == r"\providecommand" and name in self._table:
                return
        elif definer in _DOCUMENT:
            specification = _Stream(stream.argument(), stream.source)
            starred = specification.accept("s")
            default = specification.argument() if specification.accept("O") else None
            arguments = (default is not None) + sum(token.text == "m" for token in specification.stack)
            macro = Macro(tuple(stream.argument()), arguments, None if default is None else tuple(default))
            if starred:
                return
        elif definer == r"\DeclareMathOperator":
            macro = Macro((*tokenize(r"\operatorname{"), *stream.argument(), *tokenize("}")))
        else:
            left, right = stream.argument(), stream.argument()
            macro = Macro((*tokenize(r"\left"), *left, *tokenize(r"#1\right"), *right), 1, starred=True)
        self._table[name] = macro


def _call(macro: Macro, stream: _Stream) -> list[Token]:
    if macro.starred and not stream.accept("*"):
        stream.optional()
    arguments = []
    if macro.default is not None:
        given = stream.optional()
        at_call = [Token(t.text, stream.call.start, stream.call.end, t.gap) for t in macro.default]
        arguments.append(at_call if given is None else given)
    while len(arguments) < macro.arguments:
        arguments.append(stream.argument())
    return _fill(macro.body, arguments, stream)


def _derivative(stream: _Stream) -> list[Token]:
    r"""The physics package's `\pdv[n]{f}{x}{y}`, in which all but one argument may be left out."""
    stream.accept("*")
    order, arguments = stream.optional(), [stream.argument()]
    while stream.peek() == "{" and len(arguments) < 3:
        arguments.append(stream.argument())
    form = (r"\frac{D^n}{D #2^n}", r"\frac{D^n #2}{D #3^n}", r"\frac{D^2 #2}{D #3 D #4}")[len(arguments) - 1]
    body = form.replace("^n", "^{#1}" if order else "").replace("D", _DERIVATIVES[stream.call.text])
    return _fill(tokenize(body), [order or [], *arguments], stream)


def _fill(body: Sequence[Token], arguments: Sequence[Sequence[Token]], stream: _Stream) -> list[Token]:
    start, end = stream.call.start, stream.end
    filled: list[Token] = []
    tokens = iter(body)
    for token in tokens:
        if token.text == "#":
            token = next(tokens, token)
            if token.text in "123456789"[: len(arguments)]:
                filled += arguments[int(token.text) - 1]
                continue
        filled.append(Token(token.text, start, end, token.gap))
    if filled:
        filled[0] = filled[0]._replace(gap=stream.call.gap)
    return filled
