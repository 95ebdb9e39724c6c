"""Maths that only has to look right: the same tokens as their author meant them."""

from __future__ import annotations

from collections.abc import Iterator

from derive.latex.tokens import Token

_PARTNERS = {"(": ")", "[": "]", r"\{": r"\}"}


def mended(tokens: list[Token]) -> Iterator[list[Token]]:
    r"""The tokens with `\dot(` as `\cdot(`, and then, as a guess, with their brackets balanced."""
    texts = [token.text for token in tokens]
    if r"\dot" in texts:
        tokens = [
            token._replace(text=r"\cdot")
            if token.text == r"\dot" and k and "(" in "".join(texts[k + 1 : k + 3]).lstrip("{")[:1]
            else token
            for k, token in enumerate(tokens)
        ]
    yield tokens
    opened: list[Token] = []
    kept = []
    for token in tokens:
        if token.text in _PARTNERS:
            opened.append(token)
        elif token.text in _PARTNERS.values():
            if not opened:
                continue
            token = token._replace(text=_PARTNERS[opened.pop().text])
        kept.append(token)
    kept += [tokens[-1]._replace(text=_PARTNERS[token.text]) for token in reversed(opened)]
    if kept != tokens:
        yield kept
