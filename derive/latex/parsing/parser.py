"""From tokens to a syntax tree: statements, sums, products, scripts and brackets."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from itertools import pairwise

from derive import limits
from derive.errors import DeriveError, LimitError, Place
from derive.latex.parsing.analysis import Analysis
from derive.latex.parsing.cursor import CLOSERS
from derive.latex.parsing.normalise import normalised
from derive.latex.parsing.scripts import SCRIPTS
from derive.latex.parsing.words import LATIN
from derive.latex.syntax import STATEMENTS, Stem, Tree, equation, letter, spanning, unbracketed
from derive.latex.tokens import Token
from derive.latex.vocabulary import (
    ACCENTS,
    BARS,
    BRACKETS,
    DIGITS,
    EXTREMA,
    FONTS,
    IID,
    INNER_RELATIONS,
    INTEGRALS,
    LETTERS,
    OPERATORS,
    OTHER_RELATIONS,
    RELATIONS,
    TIMES,
    commands,
)

_ARROWS = commands("implies impliedby iff")
_INFIX = {r"\odot": "hadamard", r"\circ": "hadamard", r"\otimes": "kronecker", r"\oslash": "oslash"}
_ENDS = (
    INNER_RELATIONS
    | _ARROWS
    | CLOSERS
    | commands("mid over choose propto pm mp land wedge lor vee cap cup setminus perp to")
)
_ENDS |= {"", IID, r"\\", *"+-,;:.&", *_INFIX}
_OF_EVENTS = commands("emptyset varnothing subset subseteq")
_OF_LAWS = frozenset({r"\sim", IID, r"\perp"})
_ANY_RELATION = RELATIONS | OTHER_RELATIONS | _ARROWS | _OF_LAWS
_SIGNS = ("+", "-", r"\pm", r"\mp")
_PREFIXES = commands("sum prod nabla partial") | INTEGRALS
_UNESCAPED = re.compile(
    r"(?<![\\A-Za-z{])(alpha|beta|gamma|delta|epsilon|theta|lambda|[sS]igma|omega|frac|sum|inv(?=\())(?![a-z}])"
)
_THOUSANDS = re.compile(r"\d{3}(?!\d)")
_SCIENTIFIC = re.compile(r"e[+-]?\d")


def parse(tokens: Sequence[Token], source: str, lenient: bool = False, declared: Set[str] = frozenset()) -> Tree:
    """The tree of an expression or statement, from tokens whose macros are expanded.

    With `lenient`, what has no value here (an integral, a maximum) is "opaque" instead of an error.
    The `declared` names are those that letters side by side, or an operator's word, may stand for.
    """
    kept = normalised(tokens, source, lenient)
    while kept and kept[-1].text in (".", ",", ";"):
        kept.pop()
    if not kept:
        start = tokens[0].start if tokens else 0
        raise DeriveError("there is no formula here", Place(source, start, start))
    parser = Parser(kept, source, lenient, declared)
    if not lenient:
        _check_backslashes(kept, source)
    elif kept[0].text in FONTS and kept[(end := parser.argument_end(1)) - 2].text == ":":
        parser.at = end  # a caption, as in \text{Prediction: } y = f(x)
    tree = parser.statement()
    if parser.at < len(kept):
        raise parser.unexpected()
    if len(kept) > limits.NESTING:
        _check_height(tree)
    return tree


def _check_backslashes(tokens: Sequence[Token], source: str) -> None:
    r"""Refuses `beta` for \beta, which a shell leaves when the formula is not quoted."""
    word = _UNESCAPED.search(source, tokens[0].start, tokens[-1].end)
    if word and [token.text for token in tokens if word.start() <= token.start < word.end()] == [*word[0]]:
        hint = "Write A^{-1}." if word[0] == "inv" else f"Write \\{word[0]}, and in a shell put the formula in quotes."
        raise DeriveError(f"{word[0]} would be a product of letters", Place(source, *word.span()), hint)


def _check_height(tree: Tree) -> None:
    """One bracket may hold several levels of the tree, and what reads the tree recurses through them all."""
    level = [tree]
    for _ in range(limits.NESTING * 5 // 2):
        if not (level := [part for each in level for part in each.parts]):
            return
    raise LimitError("this is nested too deeply", level[0].place)


class Parser(Analysis):
    ENDS = _ENDS
    signs: list[int]  # where \pm or \mp was met in this relation
    lower_signs = False  # whether \pm is read as minus

    def statement(self) -> Tree:
        sides, arrows = [self._joined()], []
        while (arrow := self.texts[self.at]) in _ARROWS:
            self.at += 1
            arrows.append(arrow)
            sides.append(self._joined())
        links = [
            spanning("implies", *(pair[::-1] if arrow == r"\impliedby" else pair), text=arrow)
            for arrow, pair in zip(arrows, pairwise(sides), strict=True)
        ]
        return spanning("system", *links) if len(links) > 1 else (links or sides)[0]

    def _joined(self) -> Tree:
        """Relations joined by commas, "and" or "or"."""
        parts, kind = [self._relation()], "system"
        while parts[0].kind in STATEMENTS:
            begin = self.at
            self.at += self.texts[self.at] in (",", ";")
            word, end = self._conjunction()
            if word:
                self.at, kind = end, "either" if word == "or" else kind
            if self.at == begin:
                break
            parts.append(self._relation())
        return spanning(kind, *parts) if len(parts) > 1 else parts[0]

    def _conjunction(self) -> tuple[str, int]:
        signs = {r"\land": "and", r"\wedge": "and", r"\lor": "or", r"\vee": "or"}
        word, end = (signs[text], self.at + 1) if (text := self.texts[self.at]) in signs else self.word(self.at)
        return (word, end) if word in ("and", "or") else ("", 0)

    def chain(self, relations: frozenset[str]) -> Tree:
        left, links = self.quotient(), []
        while (sign := self.texts[self.at]) in relations:
            self.at += 1
            right = self.expression()
            links.append(spanning("relation", left, right, text=sign))
            left = right
        return spanning("system", *links) if len(links) > 1 else links[0] if links else left

    def expression(self) -> Tree:
        begin, texts = self.at, self.texts
        terms = [self._signed()]
        while texts[self.at] in _SIGNS or self._braces_a_sign():
            if texts[self.at] == "{":
                inner = unbracketed(self.atom())
                terms += inner.parts if inner.kind == "add" else [inner]
            else:
                terms.append(self._signed())
        if len(terms) > limits.TERMS:
            raise LimitError(f"this sum has more than {limits.TERMS:,} terms", terms[limits.TERMS].place)
        return self.tree("add", begin, *terms) if len(terms) > 1 else terms[0]

    def _braces_a_sign(self) -> bool:
        """Whether more terms follow in braces, as in a {- b}, which is set as a - b."""
        at = self.at
        while self.texts[at] == "{":
            at += 1
        return at > self.at and self.texts[at] in ("+", "-")

    def _signed(self) -> Tree:
        begin = self.at
        while self.accept("+"):
            begin = self.at
        if self.accept("-"):
            self.descend()
            tree = self.tree("neg", begin, self._signed())
            self.depth -= 1
            return tree
        if self.texts[self.at] in _SIGNS:
            return self._either_sign()
        tree = self.product()
        depth = self.depth
        while self.is_evaluation():
            self.descend()
            self.at += 1
            tree = self.evaluated(begin, tree, self.limits())
            if self._continues(self.texts[self.at]) or self.texts[self.at] in TIMES:
                tree = spanning(
                    "mul", tree, self.tree("times", self.at, text="*" * self.accept(r"\cdot")), self.product()
                )
        while kind := _INFIX.get(sign := self.texts[self.at]):
            self.at += 1
            right = self.product()
            if tree.kind != kind or kind != "hadamard":
                self.descend()
            tree = self.tree(
                kind, begin, *(tree.parts if tree.kind == kind == "hadamard" else [tree]), right, text=sign
            )
        self.depth = depth
        return tree

    def _either_sign(self) -> Tree:
        r"""A term after \pm. In an equation it takes the sign of this pass, and in notes an opaque sign."""
        begin, upper = self.at, self.texts[self.at] == r"\pm"
        self.at += 1
        self.descend()
        if self.lenient:
            tree = self.tree("mul", begin, self.tree("opaque", begin, text=r"\pm"), self._signed())
        else:
            self.signs.append(begin)
            tree = self._signed()
        self.depth -= 1
        return tree if upper != self.lower_signs else self.tree("neg", begin, tree)

    def _relation(self) -> Tree:
        r"""A chain of relations, or with \pm in it the two of which one holds."""
        begin, self.signs = self.at, []
        if not self.lenient and self.texts[self.find(_OF_EVENTS, begin)] in _OF_EVENTS:
            return self._about_events()
        if not self.lenient and self._is_about_laws():
            return self._about_laws()
        if (
            not self.lenient
            and self.texts[begin] in LETTERS
            and self.texts[self.find(_ANY_RELATION | {r"\to"}, begin)] == r"\to"
        ):
            return self._markov_chain()
        tree = self.chain(RELATIONS | {IID} | (frozenset() if self.lenient else OTHER_RELATIONS))
        if not self.signs:
            return tree
        if tree.kind not in ("relation", "system"):
            raise self.error(r"cannot read \pm outside an equation", self.signs[0])
        self.at, self.lower_signs = begin, True
        other, self.lower_signs = self.chain(RELATIONS), False
        return spanning("either", tree, other)

    def _about_events(self) -> Tree:
        r"""`A \cap B = \emptyset` or `A \subseteq B`, as the event that is left no chance."""
        begin, parts = self.at, [self.expression()]
        while self.accept(r"\cap"):
            parts.append(self.expression())
        if self.accept(r"\subset") or self.accept(r"\subseteq"):
            parts.append(spanning("complement", self.expression()))
            if parts[0].kind == "name" and parts[0].text.startswith((r"\mathcal", r"\mathscr")):
                hint = r"Condition on both for the finer one, as in E[X \mid \mathcal{F}_s, \mathcal{F}_t]."
                raise self.error("cannot work with one σ-algebra inside another", begin, hint)
        elif not (self.accept("=") and (self.accept(r"\emptyset") or self.accept(r"\varnothing"))):
            raise self.unexpected()
        event = self.tree("group", begin, spanning("system", *parts), text="(")
        return equation(self.tree("mul", begin, letter("P", event), event), self.tree("number", begin, text="0"))

    def _is_about_laws(self) -> bool:
        r"""Whether the next relation is one of laws. An = after a bar is a condition, as in X | Y = y \sim D."""
        has_bar = self.texts[self.find(_ANY_RELATION | {"|", r"\mid"}, self.at)] in ("|", r"\mid")
        return self.texts[self.find(_ANY_RELATION - {"="} if has_bar else _ANY_RELATION, self.at)] in _OF_LAWS

    def _markov_chain(self) -> Tree:
        r"""`X \to Y \to Z`: given its neighbour, each is independent of those before."""
        begin, links = self.at, [self.expression()]
        while self.accept(r"\to"):
            links.append(self.expression())
        if len(links) < 3:
            raise self.error("a Markov chain needs three variables", begin)
        groups = ((links[:k], links[k + 1 : k + 2], links[k : k + 1]) for k in range(1, len(links) - 1))
        found = [
            self.tree("independent", begin, *(spanning("items", *each) for each in group), text=r"\perp")
            for group in groups
        ]
        return spanning("system", *found) if found[1:] else found[0]

    def _about_laws(self) -> Tree:
        r"""`x, y | z \sim D` as (variables, distribution, given), or `x \perp y | z` as (groups..., given)."""
        begin, bar, self.bar = self.at, self.bar, "("
        groups, given = [self._list()], self._given()
        sign = self.texts[self.at]
        if sign not in _OF_LAWS or (given.parts and sign == r"\perp"):
            raise self.unexpected()
        while self.accept(sign):
            self.accept(r"\perp")
            is_last = self.texts[self.find(_ANY_RELATION, self.at)] not in _ANY_RELATION
            groups.append(self._list(is_last) if sign == r"\perp" else self.expression())
            given = self._given(is_last) if sign == r"\perp" else given
        if sign != r"\perp" and len(groups) > 2:
            raise self.error("cannot read two distributions for one variable", begin)
        self.bar, count = bar, self._count_of_members() if sign != r"\perp" else []
        return self.tree("independent" if sign == r"\perp" else "distributed", begin, *groups, given, *count, text=sign)

    def _count_of_members(self) -> list[Tree]:
        r"""The n of a closing `, i = 1, \dots, n`."""
        start = self.at + (self.texts[self.at] == ",")
        word, end = self.word(start)
        start = end if word == "for" else start
        rest = "".join(self.texts[start + 1 : start + 12])
        listed = re.match(r"=1,(2,)?\\dots,?", rest) if self.texts[start] in LETTERS else None
        if not listed:
            return []
        self.at = self.texts.index(r"\dots", start) + 1
        self.accept(",")
        return [self.expression()]

    def _list(self, has_commas: bool = True) -> Tree:
        begin, items = self.at, [self.chain(frozenset("="))]
        while has_commas and self.accept(","):
            items.append(self.chain(frozenset("=")))
        if len(items) == 1 and items[0].kind == "group" and set(items[0].text.split()[1:]) == {","}:
            items = list(items[0].parts)
        return self.tree("items", begin, *items)

    def _given(self, has_commas: bool = True) -> Tree:
        return self._list(has_commas) if self.accept("|") or self.accept(r"\mid") else self.tree("items", self.at)

    def product(self, tight: bool = False) -> Tree:
        """Factors side by side. A `tight` product is a function's argument: it ends at any sign, space or operator."""
        begin, texts, depth = self.at, self.texts, self.depth
        factors = [self.factor()]
        while True:
            text = texts[self.at]
            if text in TIMES or text == "/":
                if tight:
                    break
                self.at += 1
                if text == "/":
                    self.descend()
                    top = factors[0] if len(factors) == 1 else spanning("mul", *factors)
                    factors = [self.tree("frac", begin, top, self._divisor(), text="/")]
                    continue
                factors.append(self.tree("times", self.at - 1, text=text))
            elif self.is_evaluation():
                if not self.lenient:
                    break
                self.at += 1
                self.limits()
                factors = [self.opaque(begin)]
                continue
            elif not self._continues(text) or (tight and self._ends_argument(text)):
                break
            factors.append(self.factor())
        self.depth = depth
        if len(factors) > limits.TERMS:
            raise LimitError(f"this product has more than {limits.TERMS:,} factors", factors[limits.TERMS].place)
        return self.tree("mul", begin, *factors) if len(factors) > 1 else factors[0]

    def _divisor(self) -> Tree:
        r"""What follows a slash: a number alone before a space or bracket, as in 1/2 (a + b), or else as in x/2\pi."""
        begin = self.at
        if self.texts[begin] in DIGITS:
            number = self.factor()
            if self.texts[self.at] not in LETTERS or self.source[number.end : number.end + 1].isspace():
                return number
            self.at = begin
        return self.product(tight=True)

    def _continues(self, text: str) -> bool:
        if self.at in self.measures:
            return False
        if text in LETTERS:
            return not (self.spaced() and self.texts[self.at + 1 : self.at + 4] == ["=", "1", ","])
        if text in _ENDS or text.startswith(r"\end") or self._braces_a_sign():
            return False
        if text in ("|", r"\|"):
            if self.bar in (text, text * 2):
                return self.bar == "||" and self.texts[self.at + 1] != "|"
            after = self.at + 1 + (text == self.texts[self.at + 1] == "|")
            return not self.bar or self.texts[self.find(frozenset({text, ",", ";"}), after)] == text
        return text not in FONTS or not (self._conjunction()[0] or self.word(self.at)[0] == "for")

    def _ends_argument(self, text: str) -> bool:
        word = self.word(self.at)[0] or self.bare_operator(self.at)
        if text == r"\frac" and self.texts[self.at + 1] == "{" and self.is_d(self.at + 2):
            return bool(self.is_d(self.argument_end(self.at + 1) + 1)) or self.spaced()
        return self.spaced() or text in _PREFIXES or text == r"\dots" or word in OPERATORS or word in EXTREMA

    def factor(self) -> Tree:
        begin = self.at
        tree = self.atom()
        return self.scripted(tree, begin) if self.texts[self.at] in SCRIPTS or self.texts[self.at] == "{" else tree

    def argument(self) -> Tree:
        """A command's argument: a group, or one token."""
        text = self.texts[self.at]
        if text in DIGITS:
            return self.digit()
        return self.letter() if text in LETTERS else self.atom()

    def atom(self) -> Tree:
        text = self.texts[self.at]
        if text in LETTERS:
            if text == "d" and "/" in self.texts[self.at + 1 : self.at + 12] and (found := self.slashed_derivative()):
                return found
            if text in (r"\Sigma", r"\Pi") and self.texts[self.at + 1 : self.at + 5 : 3] == ["_", "="]:
                self.texts[self.at] = r"\sum" if text == r"\Sigma" else r"\prod"
                return self.atom()
            is_run = self.texts[self.at + 1] in LATIN
            if not is_run or not self.bare_operator(self.at):
                if is_run and (word := self.bare_name(self.at)):
                    self.at += len(word)
                    return self.named(Stem(tex := rf"\mathrm{{{word}}}", tex), self.at - len(word))
                if (
                    not self.lenient
                    and text in LATIN
                    and (self.texts[self.at + 1] in DIGITS or self.texts[self.at + 1] == "_")
                ):
                    self.refuse_unbraced(self.at)
                letter = self.letter()
                letter.tex = "spaced" * (text == "E" and self.spaced())
                return letter
        elif text in DIGITS or (text == "." and self.texts[self.at + 1] in DIGITS):
            return self._number()
        self.descend()
        tree = self._compound(text)
        self.depth -= 1
        return tree

    def _number(self) -> Tree:
        begin, texts = self.at, self.texts
        point = False
        while texts[self.at] in DIGITS or (texts[self.at] == "." and not point and texts[self.at + 1] in DIGITS):
            if (
                self.at > begin
                and self.spaced()
                and not _THOUSANDS.match("".join(t[:1] for t in texts[self.at : self.at + 4]))
            ):
                break
            point = point or texts[self.at] == "."
            self.at += 1
        if texts[self.at] == "e" and _SCIENTIFIC.match(self.source, self.tokens[self.at - 1].end) and not self.lenient:
            raise self.error(
                "cannot tell a power of ten from the number e here", hint=r"Write 2 \cdot 10^{-3}, or 2e - 3."
            )
        if self.at - begin > limits.EXPONENT:
            raise LimitError(f"this number has more than {limits.EXPONENT:,} digits", self.place(begin))
        number = self.tree("number", begin, text="".join(texts[begin : self.at]))
        return (
            self.tree("frac", begin, number, self.tree("number", begin, text="100")) if self.accept(r"\%") else number
        )

    def _compound(self, text: str) -> Tree:
        begin = self.at
        if text in BRACKETS:
            return self.bracket(text, BRACKETS[text])
        if text == r"\frac":
            return self.fraction()
        if text in BARS:
            return self.bars(text)
        if text in LETTERS:
            word = self.bare_operator(begin)
            return (self.extremum if word in EXTREMA else self.function)(word, begin + len(word))
        if text in (r"\sum", r"\prod") or (text == "{" and self.is_braced_operator()):
            return self.big_operator()
        if text == r"\nabla":
            return self.gradient()
        if (end := self.is_d(begin)) and self.texts[begin : begin + 2] not in (["{", "d"], ["{", r"\partial"]):
            return self.slashed_derivative() or (self.gradient() if text == r"\partial" else self.differential(end))
        word, end = self.word(begin)
        if text == "{" and not word:
            return self.braces()
        if text in ACCENTS:
            return self.styled()
        if text == r"\sqrt":
            self.at += 1
            degree = [self.bracket("[", "]")] if self.texts[self.at] == "[" else []
            return self.tree("call", begin, self.argument(), *degree, text="sqrt")
        is_name = text in FONTS and (rf"\mathrm{{{word}}}" in self.declared or self.texts[end] in _ENDS - {"-"})
        if word in EXTREMA:
            return self.extremum(word, end)
        if word in OPERATORS and not is_name:
            return self.function(word, end)
        if text in FONTS:
            return self.styled()
        if text in INTEGRALS:
            return self.integral()
        if text.startswith(r"\begin"):
            return self.matrix(text)
        self.at += 1
        if text == r"\surd":
            return self.tree("call", begin, self.atom(), text="sqrt")
        if text == r"\binom":
            return self.tree("binom", begin, self.argument(), self.argument())
        if text == r"\dots":
            return self.tree("dots", begin)
        if text == "-":
            return self.tree("neg", begin, self.factor())
        if text in (r"\infty", r"\Pr") or (text == r"\cdot" and self.texts[self.at] in _ENDS):
            return self.named(Stem(text, text), begin)
        self.at = begin
        if self.lenient and text not in _ENDS | TIMES and (name := self.undefined_macro()):
            return name
        raise self.unexpected()
