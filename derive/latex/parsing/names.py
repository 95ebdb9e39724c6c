"""Names: letters and words under fonts and accents, and the scripts that belong to them."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

from derive.errors import DeriveError, LimitError
from derive.latex.parsing.cursor import Cursor
from derive.latex.syntax import Stem, Tree, unbracketed
from derive.latex.tokens import join
from derive.latex.vocabulary import (
    ACCENTS,
    ALPHABETS,
    BOLD,
    DIGITS,
    EXTREMA,
    FONTS,
    ITALIC,
    LETTERS,
    OPERATORS,
    TRANSPOSES,
    UPRIGHT,
    commands,
)

MARKS = commands("star dagger perp circ sharp ddagger") | {"*", "+", "-"}  # superscripts that are part of a name
_WORDS = UPRIGHT | ITALIC
_ARITHMETIC = frozenset("+-")
_COMMA = frozenset(",;")
_LABEL_WORDS = re.compile(r"[A-Za-z]{3,}")
_INDEX_RUN = re.compile(r"[h-npqrst]+")


class Names(Cursor, ABC):
    @abstractmethod
    def expression(self) -> Tree: ...

    @abstractmethod
    def argument(self) -> Tree: ...

    def word(self, at: int) -> tuple[str, int]:
        r"""The word that an upright font or a command spells at `at`, such as "tr", and where it ends."""
        texts = self.texts
        if texts[at] not in _WORDS:
            word = texts[at][1:]
            return (word, at + 1) if word in OPERATORS or word in EXTREMA else ("", at)
        at += texts[at + 1] == "*"
        end = self.argument_end(at + 1)
        inner = [text for text in texts[at + 1 : end] if text not in "{}" and text not in _WORDS]
        if inner and inner[0].isalpha() and all(text.isalnum() or text in "-._" for text in inner):
            return "".join(inner), end
        return "", at

    def is_d(self, at: int) -> int:
        r"""The end of the d or \partial at `at`, or 0 if there is none."""
        text = self.texts[at]
        if text in ("d", r"\partial"):
            return at + 1
        if text == "{" and (end := self.texts[at + 1] != "{" and self.is_d(at + 1)) and self.texts[end] == "}":
            return end + 1
        if text in UPRIGHT and (found := self.word(at))[0] == "d":
            return found[1]
        return 0

    def letter(self) -> Tree:
        self.at += 1
        return self.named(Stem(self.texts[self.at - 1], self.texts[self.at - 1]), self.at - 1)

    def named(self, stem: Stem, begin: int, *scripts: Tree) -> Tree:
        tree = self.tree("name", begin, *scripts, text=stem.name)
        tree.stem = stem
        return tree

    def styled(self) -> Tree:
        """A font or an accent, and what it acts on."""
        begin, command = self.at, self.texts[self.at]
        word, end = self.word(begin) if command in _WORDS else ("", 0)
        if len(word) > 1:
            self.at = end
            tex = rf"\text{{{word}}}" if "-" in word else rf"\mathrm{{{word}}}"
            return self.named(Stem(tex, tex.replace("_", r"\_")), begin)
        self.at += 1
        self.accept("*")
        inner = self._dress(self.argument(), command)
        inner.start, inner.end = self.tokens[begin].start, max(inner.end, self.tokens[self.at - 1].end)
        return inner

    def _dress(self, tree: Tree, command: str) -> Tree:
        if tree.kind == "group" and tree.text == "{":
            tree = tree.parts[0]
        if tree.kind == "number" and tree.text in ("0", "1") and command not in _WORDS:
            tree = Tree("name", (), tree.source, tree.start, tree.end, tree.text)
            tree.stem = Stem(tree.text, tree.text)
        if tree.kind != "name":
            if (
                command in ACCENTS
                and tree.kind not in ("transpose", "prime")
                and (command != r"\hat" or tree.kind != "pow")
            ):
                return Tree("accent", (tree,), tree.source, tree.start, tree.end, ACCENTS[command])
            if command in ACCENTS or tree.kind == "pow":
                return tree.having(self._dress(tree.parts[0], command), *tree.parts[1:])
            if tree.kind in ("number", "sub"):
                return tree
            return tree.having(*[part if part.kind == "number" else self._dress(part, command) for part in tree.parts])
        stem = tree.stem._replace(tex=f"{command}{{{tree.stem.tex}}}")
        if command in BOLD:
            stem = stem._replace(bold=True)
        elif command in ACCENTS:
            stem = stem._replace(accents=(*stem.accents, ACCENTS[command]))
        elif command in ALPHABETS:
            stem = stem._replace(letter=f"{ALPHABETS[command]}{{{stem.letter}}}")
        dressed = tree.having(*tree.parts)
        dressed.stem, dressed.text = stem, stem.name
        return dressed

    def script_end(self, at: int) -> int:
        r"""The end of the script at `at`, which may be a command with its argument, as in `^\mathsf T`."""
        while self.texts[at] in FONTS or self.texts[at] in ACCENTS:
            at += 1
        return self.argument_end(at)

    def bare(self, begin: int, end: int) -> list[str]:
        """The tokens in a range, less braces and upright fonts."""
        return [text for text in self.texts[begin:end] if text not in "{}" and text not in _WORDS]

    def spelled(self, begin: int, end: int) -> str:
        """The tokens in a range as LaTeX, less the braces round them all."""
        while self.texts[begin] == "{" and self.argument_end(begin) == end:
            begin, end = begin + 1, end - 1
        return join(r"\#" if text == "#" else text for text in self.texts[begin:end])

    def is_transpose(self, begin: int, end: int) -> bool:
        bare = [text for text in self.bare(begin, end) if text not in BOLD]
        return len(bare) == 1 and (
            bare[0] in TRANSPOSES or (bare[0] == "t" and self.texts[begin:end].count("t") + 2 < end - begin)
        )

    def is_tag(self, begin: int, end: int) -> bool:
        """Whether this superscript of a name is part of it: (i), [l], a star or a word."""
        bare = self.bare(begin, end)
        if not bare or all(text in MARKS for text in bare):
            return True
        if bare[0] in ("(", "[", r"\langle") and bare[1:2] != ["-"]:
            opener = self.texts.index(bare[0], begin)
            return not self.bare(self.find(frozenset(), opener + 1) + 1, end)
        word = "".join(bare)
        upright = any(text in _WORDS for text in self.texts[begin:end])
        return word.isalpha() and (upright or word in ("new", "old", "opt", "OLS", "ML", "MLE", "MAP", "LS", "ridge"))

    def script(self, kind: str, begin: int, end: int) -> Tree:
        """A subscript or tag as a list of items, each a possible index or else a label."""
        inner, stop = begin, end
        while self.texts[inner] == "{" and self.argument_end(inner) == stop:
            inner, stop = inner + 1, stop - 1
        left = right = ""
        if self.texts[inner] in ("(", "[", r"\langle") and self.find(frozenset(), inner + 1) == stop - 1:
            left, right, inner, stop = self.texts[inner], self.texts[stop - 1], inner + 1, stop - 1
        items: list[Tree] = []
        pattern = ""
        while inner < stop:
            cut = min(self.find(_COMMA, inner), stop)
            found = self._items(inner, cut) if left or kind == "sub" else [self._label(inner, cut)]
            items += found
            pattern += "#" * len(found) + "," * (cut < stop)
            inner = cut + 1
        self.at = end
        return self.tree(kind, begin, *items, text=join([left, pattern, right]))

    def _items(self, begin: int, end: int) -> list[Tree]:
        texts = self.texts[begin:end]
        letters = "".join(texts)
        if _LABEL_WORDS.fullmatch(letters) and not _INDEX_RUN.fullmatch(letters):
            return [self._label(begin, end)]
        if all(text in LETTERS or text in DIGITS for text in texts):
            items = []
            for self.at in range(begin, end):
                items.append(self.letter() if self.texts[self.at] in LETTERS else self.digit())
            return items
        if not any(text in _WORDS or text in ("|", r"\mid", ":") for text in texts):
            depth, self.at = self.depth, begin
            try:
                item = self.expression() if _ARITHMETIC.intersection(texts) or len(texts) > 1 else None
                if item and self.at == end and texts[0] != "-":
                    return [unbracketed(item)]
            except LimitError:
                raise
            except DeriveError:
                self.depth = depth
        return [self._label(begin, end)]

    def digit(self) -> Tree:
        self.at += 1
        return self.tree("number", self.at - 1, text=self.texts[self.at - 1])

    def _label(self, begin: int, end: int) -> Tree:
        self.at = end
        text = join(text.replace(r"\star", "*").replace("#", "") for text in self.bare(begin, end) if text not in BOLD)
        label = self.tree("label", begin, text=text)
        label.tex = self.spelled(begin, end)
        return label
