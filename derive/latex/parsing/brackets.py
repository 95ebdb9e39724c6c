"""Brackets, braces, bars and matrices, and what stands between them."""

from __future__ import annotations

from derive.errors import DeriveError
from derive.latex.parsing.normalise import environment
from derive.latex.parsing.scripts import Scripts
from derive.latex.syntax import Tree, spanning, unbracketed
from derive.latex.tokens import join
from derive.latex.vocabulary import (
    ACCENTS,
    BARS,
    BOLD,
    INNER_RELATIONS,
    LETTERS,
    MATRICES,
    UPRIGHT,
    commands,
)

_SETS = commands(
    "cap cup bigcap bigcup setminus neg lnot emptyset varnothing forall exists land lor wedge vee perp # bmod"
)
_ENVIRONMENT_FOLLOWERS = frozenset("=,")
_CONNECTIVES = (("either", commands("cup lor vee") | {"or"}), ("system", commands("cap land wedge") | {"and"}))
_IF, _OTHERWISE = ("if", "for", "when"), ("otherwise", "else", "elsewhere", "o.w")
_BAR = frozenset("|")
_SEPARATORS = frozenset({",", ";", ":", "|", r"\|", r"\mid", r"\\"})


class Brackets(Scripts):
    def bracket(self, opener: str, closer: str) -> Tree:
        begin, bar, self.bar = self.at, self.bar, "("
        self.at += 1
        if opener == r"\{" and self.texts[self.at].startswith(r"\begin"):
            end = self.find(_ENVIRONMENT_FOLLOWERS, self.at)
            if self.texts[self.find(frozenset(), end)] != closer:  # cases, set by hand
                self.bar = bar
                if not self.lenient:
                    return self.cases()
                self.at = end
                return self.opaque(begin)
        if self.lenient and not self.commands.isdisjoint(_SETS) and self.texts[self.find(_SETS, self.at)] in _SETS:
            self.at = self.find(frozenset(), self.at)
            tree = self.tree("group", begin, self.opaque(begin + 1), text=opener)
        else:
            tree = self.items(begin, opener)
        self.close(closer, begin)
        tree.end, self.bar = max(tree.end, self.tokens[self.at - 1].end), bar
        return tree

    def items(self, begin: int, opener: str) -> Tree:
        items, text = [self.event()], opener
        while (separator := self.texts[self.at]) in _SEPARATORS:
            self.at += 1
            if separator == "|" and self.accept("|"):
                separator = r"\|"
            text += " " + ("|" if separator == r"\mid" else separator)
            items.append(self.event())
        return self.tree("group", begin, *items, text=text)

    def event(self, level: int = 0) -> Tree:
        """An item of a bracket: anything up to a chain of relations, or events joined by "or" and "and"."""
        if self.lenient or level == len(_CONNECTIVES):
            begin = self.at
            if not self.lenient and self.accept(r"\neg"):
                return self.tree("complement", begin, self.factor())
            tree = self.chain(INNER_RELATIONS)
            while not self.lenient and self.accept(r"\setminus"):
                tree = spanning("system", tree, spanning("complement", self.factor()))
            return tree
        (kind, signs), parts = _CONNECTIVES[level], [self.event(level + 1)]
        while (found := self.word(self.at))[0] in signs or self.texts[self.at] in signs:
            self.at = found[1] if found[0] else self.at + 1
            parts.append(self.event(level + 1))
        return spanning(kind, *parts) if len(parts) > 1 else parts[0]

    def cases(self) -> Tree:
        """A value and a condition for each row, but no condition for "otherwise"."""
        begin, closer, parts = self.at, self.texts[self.at].replace("begin", "end", 1), list[Tree]()
        bar, self.bar, self.at = self.bar, "(", begin + 1
        while self.texts[self.at] not in (closer, "") and not len(parts) % 2:
            parts.append(self.expression())
            self._pass_over(",", ";", "&")
            word, end = self.word(self.at)
            self.at = end if word.rstrip(".").lower() in (*_IF, *_OTHERWISE) else self.at
            if word.rstrip(".").lower() not in _OTHERWISE:
                conditions = [self.event()]
                while self.texts[self.at] == "," and self.texts[self.at + 1] not in (r"\\", closer):
                    self.at += 1
                    conditions.append(self.event())
                parts.append(spanning("system", *conditions) if conditions[1:] else conditions[0])
            self._pass_over(",", ";", ".", r"\\")
        self.close(closer, begin)
        if len(parts) < 2:
            raise self.error("these cases have no condition", begin)
        self.bar = bar
        return self.tree("cases", begin, *parts)

    def _pass_over(self, *signs: str) -> None:
        while self.texts[self.at] in signs:
            self.at += 1

    def bars(self, opener: str) -> Tree:
        begin, bar = self.at, self.bar
        closer = BARS[opener]
        double = self.texts[begin + 1] == opener == "|" == self.texts[self.find(_BAR, begin + 2) + 1]
        self.at, self.bar = (
            begin + 1 + double,
            "||" if double else opener[:1] + opener[-1:] if opener == r"\|" else closer,
        )
        inner = self.expression()
        if double and self.texts[self.at : self.at + 2] != ["|", "|"]:
            raise self.error("this || is never closed", begin)
        self.at += double
        if not self.accept({r"\rvert": "|", r"\rVert": r"\|", "|": r"\rvert", r"\|": r"\rVert"}[closer]):
            self.close(closer, begin)
        self.bar = bar
        if inner.kind == "bars" and opener == r"\lvert" == self.texts[begin + 1]:
            return self.tree("norm", begin, *inner.parts)
        return self.tree("norm" if double or opener in (r"\|", r"\lVert") else "bars", begin, inner)

    def matrix(self, opener: str) -> Tree:
        begin, name, texts = self.at, environment(opener), self.texts
        closer = opener.replace("begin", "end", 1)
        if name in ("cases", "dcases") and not self.lenient:
            return self.cases()
        self.at += 1
        if name not in MATRICES:
            self.at = self.find(frozenset(), self.at)
            self.close(closer, begin)
            return self.opaque(begin)
        bar, self.bar = self.bar, "("
        rows: list[Tree] = []
        while texts[self.at] not in (closer, ""):
            if self.accept(r"\\"):
                continue
            start, cells = self.at, [self._cell()]
            while self.accept("&"):
                cells.append(self._cell())
            rows.append(self.tree("row", start, *cells))
            if texts[self.at] != r"\\":
                break
        self.close(closer, begin)
        if not rows:
            raise self.error("this matrix is empty", begin)
        tree, self.bar = self.tree("matrix", begin, *rows), bar
        return self.tree(MATRICES[name], begin, tree) if MATRICES[name] else tree

    def _cell(self) -> Tree:
        text = self.texts[self.at]
        if text in ("|", r"\mid", "-") and (
            self.texts[self.at + 1] in ("&", r"\\") or self.texts[self.at + 1].startswith(r"\end")
        ):
            self.at += 1  # A rule that shows which way a row or column runs.
        elif text not in ("&", r"\\") and not text.startswith(r"\end"):
            return unbracketed(self.expression()) if text == "{" else self.expression()
        return self.tree("empty", self.at)

    def opaque(self, begin: int) -> Tree:
        """The tokens from `begin` to here as one unknown quantity, which depends on the names in them."""
        end, texts = self.at, self.texts
        if not self.lenient:
            place = self.tree("opaque", begin).place
            raise DeriveError("cannot work with this: it has no value that can be computed here", place)
        pieces, names = [], []
        self.at = begin
        while self.at < end:
            at, text = self.at, texts[self.at]
            if text in UPRIGHT:
                self.at = self.argument_end(at + 1 + (texts[at + 1] == "*"))
            elif (text in LETTERS and text != "d") or text in BOLD or text in ACCENTS:
                tree = self.letter() if text in LETTERS else self.styled()
                if texts[self.at] == "_" and tree.plain:
                    tree = tree.having(self.script("sub", self.at + 1, self.script_end(self.at + 1)))
                if tree.kind == "name" and texts[self.at] != "(" and (texts[at - 1], text) != ("^", "T"):
                    names.append(tree)
                    pieces.append("{#}" if texts[at - 1] in ("^", "_") else "#")
                    continue
            else:
                self.at += 1
            pieces += [text for text in texts[at : self.at] if text != "#"]
        self.at = end
        return self.tree("opaque", begin, *names, text=join(pieces))
