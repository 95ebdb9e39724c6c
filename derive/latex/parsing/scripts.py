"""Scripts: which are part of a name, and which are powers, transposes, primes and entries."""

from __future__ import annotations

import re
from abc import abstractmethod

from derive.errors import DeriveError, LimitError
from derive.latex.parsing.letters import WORD_FONTS, Names
from derive.latex.parsing.words import looks_like_word
from derive.latex.syntax import Stem, Tree, spanning, unbracketed
from derive.latex.tokens import join
from derive.latex.vocabulary import (
    BOLD,
    DIGITS,
    INDICATORS,
    INNER_RELATIONS,
    LETTERS,
    OPERATORS,
    TRANSPOSES,
    commands,
)

SCRIPTS = frozenset({"^", "_", "'", "!", r"\prime"})
_MARKS = commands("star dagger perp circ sharp ddagger") | {"*", "+", "-"}  # superscripts that are part of a name
_FILLED = re.compile(r"[I01]\}*$")
_COMMA = frozenset(",;")
_LAWS = commands("sim mid") | {"(", "|"}
_LABEL_WORDS = re.compile(r"[A-Za-z]{3,}")
_INDEX_RUN = re.compile(r"[h-npqrst]+")


class Scripts(Names):
    def scripted(self, base: Tree, begin: int) -> Tree:
        """Applies the scripts that follow. A subscript comes first, wherever it is written."""
        texts, depth = self.texts, self.depth
        is_look = (self.lenient and not (begin and self.is_d(begin - 1))) or texts[begin + 1] in BOLD
        run = base.parts[0] if base.text == "{" and is_look else base
        if run.kind == "mul" and run.parts[-1].kind != "times":  # as in \mathbf{MM}^T, which is set as M M^T
            start = run.parts[-1].start
            last = self.scripted(run.parts[-1], begin)
            last.start = start
            return self.tree("mul", begin, *run.parts[:-1], last)
        scripts: list[tuple[str, int, int]] = []
        while (sign := texts[self.at]) in SCRIPTS or (sign == "{" and texts[self.at + 1] == "}"):
            self.descend()
            start = self.at + 1
            self.at = self.script_end(start) if sign in "^_" else start + (sign == "{")
            if sign == "^" and scripts and scripts[-1][0] == "^" and texts[start] in DIGITS and not self.lenient:
                raise self.error("there are two superscripts here", start - 1, "Write (x^2)^3 or x^{2^3}.")
            if sign == "!" and scripts and scripts[-1][0] == "!":
                raise self.error("cannot read a double factorial", start - 1)
            if sign != "{" and (sign not in "^_" or self.bare(start, self.at)):
                scripts.append((sign, start, self.at))
        end = self.at
        if not self.lenient and self._are_ends(base, {sign: self.bare(start, stop) for sign, start, stop in scripts}):
            base, scripts = self.evaluated(begin, base, {sign: start for sign, start, _ in scripts}), []
        for sign, start, stop in sorted(scripts, key=lambda script: script[0] != "_") if len(scripts) > 1 else scripts:
            if sign == "_" and not self.lenient and self._is_statement_below(base, start, stop):
                base = base.having(self.statement_below(start, stop))
            elif sign == "_" or (sign == "^" and base.kind == "name" and self._is_part_of_name(base, start, stop)):
                base = self._subscripted(base, self.script("sub" if sign == "_" else "tag", start, stop))
            elif sign == "^":
                base = self._raised(base, start, stop)
            else:
                base = spanning("call", base, text="factorial") if sign == "!" else spanning("prime", base)
            base.start, base.end = self.tokens[begin].start, max(base.end, self.tokens[stop - 1].end)
        self.at, self.depth = end, depth
        return base

    def _are_ends(self, base: Tree, scripts: dict[str, list[str]]) -> bool:
        """Whether these are the limits of [F(x)]_a^b, and not an entry and its power."""
        if base.kind != "group" or base.text not in ("[", "(") or scripts.keys() != {"_", "^"}:
            return False
        below, above = "".join(scripts["_"]), "".join(scripts["^"])
        is_entry = re.fullmatch(r"[i-n,]+|\+", below) or (re.fullmatch("[1-9]+", below) and above in ("2", "-1"))
        return "=" in below or not (
            is_entry or above in TRANSPOSES or (base.text == "(" and r"\int" not in self.commands)
        )

    def evaluated(self, begin: int, body: Tree, scripts: dict[str, int]) -> Tree:
        """The body, its variable if that is written, and one or two values for it."""
        resume, variable, values = self.at, self.tree("empty", self.at), []
        for start in (scripts[sign] for sign in "_^" if sign in scripts):
            value = self.statement_below(start, self.script_end(start)).parts[0]
            if value.kind == "relation" and value.text == "=" and value.parts[0].kind == "name":
                variable, value = value.parts
            values.append(value)
        self.at = resume
        return self.tree("evaluated", begin, unbracketed(body), variable, *values)

    def _is_statement_below(self, base: Tree, start: int, stop: int) -> bool:
        r"""Whether this subscript is the law of a mean, as in E_{z \sim q}, or the event of an indicator."""
        texts = self.texts[start:stop]
        if base.kind != "name" or base.parts:
            return False
        if base.stem.letter in INDICATORS:
            return not INNER_RELATIONS.isdisjoint(texts)
        return base.stem.letter in ("E", r"\mathbb{E}", r"\mathbb{V}") and not _LAWS.isdisjoint(texts[2:])

    def statement_below(self, start: int, stop: int) -> Tree:
        """A subscript whose one item is a formula, a statement or a list."""
        if self.texts[start] != "{":
            return spanning("sub", self.argument_at(start), text="#")
        bar, self.bar, self.at = self.bar, "(", start + 1
        listed = self.items(start + 1, "{")
        if self.at != stop - 1:
            raise self.unexpected()
        self.bar = bar
        return spanning("sub", listed if len(listed.parts) > 1 else listed.parts[0], text="#")

    @abstractmethod
    def items(self, begin: int, opener: str) -> Tree: ...

    def _is_part_of_name(self, name: Tree, start: int, stop: int) -> bool:
        if name.text == "e" or self.is_transpose(start, stop):
            return False
        is_mean = name.stem.letter == r"\mathbb{E}" or (name.text == "E" and self.texts[self.at] == "[")
        is_law = is_mean and self.texts[stop - 1 - (self.texts[stop - 1] == "}")] not in (*DIGITS, r"\prime")
        return is_law or self.is_tag(start, stop)

    def _subscripted(self, base: Tree, script: Tree) -> Tree:
        if any(part.text == r"\times" for part in script.parts[0].parts) and not _FILLED.search(base.text):
            shaped = base.having(*base.parts)
            shaped.sizes = script
            return shaped
        if base.kind == "name" and not base.part(script.kind):
            return base.having(*sorted((*base.parts, script), key=lambda part: part.kind))
        if base.kind in ("norm", "bars") and not base.text:
            if len(script.parts) == 1 == len(script.parts[0].parts) and script.parts[0].text in (r"\ell", "L"):
                script = script.parts[0].parts[0]
            is_weighted = len(script.parts) == 1 and _is_weight(script.parts[0]) and base.kind == "norm"
            weights = script.parts * is_weighted
            norm = base.having(*base.parts, *weights)
            norm.kind, norm.text = "norm", "".join(item.key for item in script.parts)
            return norm
        return spanning("entry", base, script)

    def _raised(self, base: Tree, start: int, stop: int) -> Tree:
        bare = self.bare(start, stop)
        if bare[-3:-1] in ([")", "^"], ["*", "^"]):
            del bare[-2]
        if len(bare) == 3 and any(bare in (["-", "1", sign], [sign, "-", "1"]) for sign in TRANSPOSES - {"T"}):
            return spanning("transpose", self._inverted(base), text=r"\top")
        inverted = bare[0] == "-"
        if all(text in (r"\prime", "'") for text in bare):
            for _ in bare:
                self.descend()
                base = spanning("prime", base)
            return base
        if len(bare) == 1 + inverted and self.is_transpose(
            self.texts.index("-", start) + 1 if inverted else start, stop
        ):
            base = self._inverted(base) if inverted else base
            sign = self.spelled(start, stop)
            return spanning("transpose", base, text=sign.replace("-", "", 1) if inverted else sign)
        if (
            len(bare) > 1
            and bare[-1] in (r"\top", "T", r"\prime")
            and bare[-2] in ("*", r"\star", ")")
            and base.kind == "name"
        ):
            tagged = self._subscripted(base, self.script("tag", start + 1, self.texts.index(bare[-2], start) + 1))
            return spanning("prime" if bare[-1] == r"\prime" else "transpose", tagged, text=bare[-1])
        if bare[-1] in ("*", r"\star", r"\dagger", "+", "-", r"\perp"):
            return spanning("entry", base, self.script("tag", start, stop))
        return spanning("pow", base, self.argument_at(start))

    def _inverted(self, base: Tree) -> Tree:
        return spanning("pow", base, spanning("neg", Tree("number", (), self.source, base.end, base.end, "1")))

    def is_transpose(self, begin: int, end: int) -> bool:
        bare = [text for text in self.bare(begin, end) if text not in BOLD]
        return len(bare) == 1 and (
            bare[0] in TRANSPOSES or (bare[0] == "t" and self.texts[begin:end].count("t") + 2 < end - begin)
        )

    def is_tag(self, begin: int, end: int) -> bool:
        """Whether this superscript of a name is part of it: (i), [l], a star or a word."""
        bare = self.bare(begin, end)
        if not bare or all(text in _MARKS for text in bare):
            return True
        if bare[0] in ("(", "[", r"\langle") and bare[1:2] != ["-"]:
            opener = self.texts.index(bare[0], begin)
            return not self.bare(self.find(frozenset(), opener + 1) + 1, end)
        word = "".join(bare)
        upright = any(text in WORD_FONTS for text in self.texts[begin:end])
        if upright and any(self.word(at)[0] in OPERATORS.keys() - {word} for at in range(begin, end)):
            return False
        is_word = word in ("OLS", "ML", "MLE", "MAP", "LS") or looks_like_word(word)
        return word.isalpha() and (upright or is_word)

    def script(self, kind: str, begin: int, end: int) -> Tree:
        """A subscript or tag as a list of items, each a possible index or else a label."""
        inner, stop = begin, end
        while self.texts[inner] == "{" and self.argument_end(inner) == stop:
            inner, stop = inner + 1, stop - 1
        left = right = ""
        braced = inner > begin
        if self.texts[inner] in ("(", "[", r"\langle") and self.find(frozenset(), inner + 1) == stop - 1:
            left, right, inner, stop = self.texts[inner], self.texts[stop - 1], inner + 1, stop - 1
        items: list[Tree] = []
        pattern = ""
        while inner < stop:
            cut = min(self.find(_COMMA, inner), stop) if braced else stop
            if cut == inner:
                raise self.error("an index is missing here", inner)
            found = self._items(inner, cut) if left or kind == "sub" else [self._label(inner, cut)]
            items += found
            pattern += "#" * len(found) + "," * (cut < stop)
            inner = cut + 1
        if not items:
            raise self.error("this script is empty", begin)
        self.at = end
        return self.tree(kind, begin, *items, text=join([left, pattern, right]))

    def _items(self, begin: int, end: int) -> list[Tree]:
        texts = self.texts[begin:end]
        letters = "".join(texts)
        if _LABEL_WORDS.fullmatch(letters) and not _INDEX_RUN.fullmatch(letters):
            return [self._label(begin, end)]
        if all(text in LETTERS or text in DIGITS for text in texts):
            self.at = begin
            return [self.letter() if text in LETTERS else self.digit() for text in texts]
        if not any(text in WORD_FONTS or text in ("|", r"\mid", ":") for text in texts):
            depth, self.at = self.depth, begin
            try:
                item = self.expression() if len(texts) > 1 else None
                if item and self.at == end and texts[0] != "-":
                    item = primes_as_letters(unbracketed(item))
                    return list(item.parts) if item.kind == "mul" and all(p.plain for p in item.parts) else [item]
            except LimitError:
                raise
            except DeriveError:
                self.depth = depth
        return [self._label(begin, end)]

    def _label(self, begin: int, end: int) -> Tree:
        self.at = end
        text = join(text.replace(r"\star", "*").replace("#", "") for text in self.bare(begin, end) if text not in BOLD)
        label = self.tree("label", begin, text=text)
        label.tex = self.spelled(begin, end)
        return label


def primes_as_letters(tree: Tree) -> Tree:
    """In an index or the range of a sum, k' is a letter of its own."""
    if tree.kind == "prime" and tree.parts[0].plain:
        name = Tree("name", (), tree.source, tree.start, tree.end, tree.parts[0].text + "'")
        name.stem = Stem(name.text, name.text)
        return name
    return tree.having(*map(primes_as_letters, tree.parts)) if tree.parts and tree.kind != "name" else tree


def _is_weight(item: Tree) -> bool:
    r"""Whether a norm's subscript is a matrix, as in \|x\|_W and \|x\|_{\Sigma^{-1}}."""
    name = item.parts[0] if item.kind == "pow" else item
    return name.kind == "name" and name.stem.capital and len(name.stem.letter) < 8 and name.text not in ("F", "L")
