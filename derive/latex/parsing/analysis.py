"""Integrals, limits, maxima and the bar that evaluates. In notes they are opaque."""

from __future__ import annotations

import re

from derive.errors import DeriveError
from derive.latex.parsing.operators import SLASH_ENDS, TERM_ENDS, Operators
from derive.latex.parsing.scripts import primes_as_letters
from derive.latex.syntax import Tree, has, is_whole_space, letter, spanning
from derive.latex.vocabulary import (
    ACCENTS,
    BOLD,
    EXTREMA,
    INTEGRALS,
    LETTERS,
)

_MEASURE = TERM_ENDS | {"d", r"\mathrm", r"\text", r"\operatorname", "{"}
_IN_AN_INTEGRAL = _MEASURE | INTEGRALS
_ARROWS = {r"\to": "", r"\rightarrow": "", r"\longrightarrow": "", r"\downarrow": "+", r"\searrow": "+"}
_ARROWS |= {r"\uparrow": "-", r"\nearrow": "-"}
EVALUATION = ("|", r"\rvert", r"\mid")

_HALF_LINE = re.compile(r"\\(mathbb)?R[_^](\+|>0|\\geq?0)")


class Analysis(Operators):
    measures: frozenset[int] = frozenset()  # where the dx of each open integral starts

    def integral(self) -> Tree:
        if self.lenient:
            return self._opaque_integral()
        begin, count = self.at, self.texts[self.at].count("i")
        self.at += 1
        ends = self._ends()
        space = ends.pop() if len(ends) == 1 else None
        if self.texts[begin] == r"\oint" or (ends and count > 1):
            raise self.error("cannot work with an integral over a region", begin, "Give each variable its limits.")
        self._free_the_measure()
        found = self._measures(count)
        if len(found) < count:
            raise self.error("this integral does not say its variable", begin, r"End it with dx or \mathrm{d}x.")
        outer, self.measures = self.measures, self.measures.union(found)
        body = self.expression() if self.at not in found else None
        variables = [self._variable() for _ in range(count)]
        self.measures = outer
        while not ends and not outer and self._measure_end(self.at):  # one sign for several variables
            variables.append(self._variable())
        if not body:
            is_alone = self.texts[self.at] in self.ENDS or self.at in outer
            body = self.tree("number", self.at, text="1") if is_alone else self.product()
        if space and not any(is_whole_space(space, variable) for _, variable in variables):
            raise DeriveError("cannot work with an integral over this set", space.place, "Give its two limits.")
        for sign, variable in variables:
            body = self.tree("integral", begin, body, variable, *ends)
            body.tex = sign
        return body

    def _ends(self) -> list[Tree]:
        r"""Both limits, or the set below the sign, or nothing. \mathbb{R}_+ has two limits."""
        begin, scripts = self.at, self.limits()
        if "_" not in scripts and "^" in scripts:
            raise self.error("an integral needs both its limits", begin)
        ends = [self.argument_at(scripts[sign]) for sign in "_^" if sign in scripts]
        if len(ends) == 1 and _HALF_LINE.fullmatch(re.sub(r"[{} ]", "", ends[0].written)):
            return [self.tree("number", begin, text="0"), letter(r"\infty", ends[0])]
        return ends

    def _free_the_measure(self) -> None:
        r"""Makes \frac{dx}{x} into \frac{1}{x} dx."""
        at, has_measure = self.at, bool(self._measures(1))
        while self.texts[at := self.find(TERM_ENDS | INTEGRALS | {r"\frac"}, at)] == r"\frac":
            top, closer = at + 2, self.argument_end(at + 1) - 1
            is_fraction = self.texts[at + 1] == "{" and not self.is_d(closer + 2)
            if is_fraction and (at == self.at or not has_measure) and (start := self._measure_ending(top, closer)):
                break
            at = self.argument_end(closer + 1)
        else:
            return
        tokens, end = self.tokens, self.argument_end(closer + 1)
        one = [tokens[start]._replace(text="1")] * (start == top)
        tokens[start:end] = [*one, *tokens[closer:end], *tokens[start:closer]]
        self.texts[start:end] = [token.text for token in tokens[start : end + len(one)]]

    def _measure_ending(self, begin: int, end: int) -> int:
        return next((k for k in range(begin, end) if self._measure_end(k) == end), 0)

    def _measures(self, wanted: int) -> list[int]:
        """Where each dx stands, up to the last of this integral's own."""
        found: list[int] = []
        at = self.at
        while len(found) < wanted and self.texts[at := self.find(_IN_AN_INTEGRAL, at)] in _IN_AN_INTEGRAL - TERM_ENDS:
            wanted += self.texts[at].count("i") * (self.texts[at] in INTEGRALS)
            end = self._measure_end(at) * (self.texts[at - 1] not in ("^", "_"))
            found += [at] * bool(end)
            at = end or self.argument_end(at)
        return found if len(found) == wanted else []

    def _variable(self) -> tuple[str, Tree]:
        if not self._measure_end(begin := self.at):
            raise self.unexpected()
        self.at = self.is_d(begin)
        sign, variable = self.spelled(begin, self.at), primes_as_letters(self.factor())
        is_square = variable.kind == "pow" and variable.parts[0].plain and variable.parts[1].key == "2"
        if is_square and variable.parts[0].text.startswith("\\"):
            return sign, variable
        if variable.kind != "name" or (self.texts[self.at] == "(" and variable.stem.capital):
            raise self.error("the variable of an integral is one symbol", begin, "Give it a name of its own.")
        return sign, variable

    def extremum(self, word: str, end: int) -> Tree:
        r"""\lim, \max(a, b) or \max_i x_i."""
        begin, self.at = self.at, end
        if self.lenient or word not in ("lim", "max", "min"):
            return self._opaque_extremum(begin)
        scripts = self.limits()
        if word == "lim":
            return self._limit(begin, scripts)
        if not scripts:
            if (bracket := self.atom()).kind != "group" or "," not in bracket.text:
                raise self.error(
                    f"this {word} has nothing to compare", begin, rf"Write \{word}(a, b) or \{word}_i x_i."
                )
            return self.tree("extremum", begin, *bracket.parts, text=word)
        resume, upper = self.at, self.argument_at(scripts["^"]) if "^" in scripts else self.tree("empty", self.at)
        below = self.range_below(scripts["_"], self.script_end(scripts["_"])) if "_" in scripts else upper
        self.at = resume
        body = self.product()
        indices = (item for name in body.walk() if name.kind == "name" for item in name.items)
        if not any(index.stems & below.stems for index in indices):
            hint = f"Use {word}imize for a variable that is continuous."
            raise self.error(f"cannot work with this {word}: it is not over the members of a family", begin, hint)
        return self.tree("sum", begin, body, below, upper, text=word)

    def _limit(self, begin: int, scripts: dict[str, int]) -> Tree:
        start, resume = scripts.get("_", 0), self.at
        arrow = self.find(frozenset(_ARROWS), start + 1)
        if not start or self.texts[arrow] not in _ARROWS:
            raise self.error("this limit does not say what tends to what", begin, r"Write it as in \lim_{x \to 0}.")
        self.at, side, close = start + 1, _ARROWS[self.texts[arrow]], self.script_end(start) - 1
        step = self.factor() if self.texts[self.at] == r"\Delta" and self.texts[self.at + 1] in LETTERS else None
        variable = self.factor()
        is_increment = variable.key == r"\Delta" and self.at < arrow
        variable = self.tree("mul", start + 1, variable, self.factor()) if is_increment else variable
        if self.at != arrow or not (is_increment or variable.kind == "name"):
            raise self.error("the variable of a limit is one symbol", start + 1)
        mark = [k for k in range(arrow + 2, close) if self.bare(k, close) in (["^", "+"], ["^", "-"], ["+"], ["-"])]
        if mark:  # as in 0^+
            side, close = self.bare(mark[0], close)[-1], mark[0]
        self.at, kept, self.texts[close] = arrow + 1, self.texts[close], "}"
        target = self.expression()
        if self.at != close:
            raise self.unexpected()
        self.at, self.texts[close] = resume, kept
        return self.tree(
            "limit",
            begin,
            self._terms_with(step or variable),
            spanning("mul", step, variable) if step else variable,
            target,
            text=side,
        )

    def _terms_with(self, variable: Tree) -> Tree:
        """The next product, and the terms after it as far as the last that has the variable."""
        terms, stops = [self.product()], [self.at]
        while (sign := self.texts[self.at]) in ("+", "-"):
            self.at += 1
            if has(term := self.product(), "limit"):
                break
            terms.append(spanning("neg", term) if sign == "-" else term)
            stops.append(self.at)
        last = max(k for k, term in enumerate(terms) if not k or variable.text in term.stems)
        self.at = stops[last]
        return spanning("add", *terms[: last + 1]) if last else terms[0]

    def is_evaluation(self) -> bool:
        return self.texts[self.at] in EVALUATION and self.texts[self.at + 1] in ("_", "^") and self.bar in ("", "(")

    def _opaque_integral(self) -> Tree:
        """An integral reaches to its dx or, where that comes first or not at all, to the end of the product."""
        begin = self.at
        while self.texts[self.at] in INTEGRALS or self.texts[self.at] == r"\dots":
            self.at += 1
            self.limits()
        body = at = self.at
        while self.texts[at := self.find(_MEASURE, at)] in _MEASURE - TERM_ENDS and not self._measure_end(at):
            at = self.argument_end(at)
        if self._measure_end(at):
            while end := self._measure_end(at):
                self.at = at = end
        if self.at == body or (self._measure_end(body) and self.texts[self.at] not in ("", *SLASH_ENDS, ")", "]", "}")):
            self.product()
        return self.opaque(begin)

    def _measure_end(self, at: int) -> int:
        after = self.is_d(at)
        if not after or not (
            self.texts[after] in LETTERS or self.texts[after] in BOLD or self.texts[after] in ("{", *ACCENTS)
        ):
            return 0
        resume, self.at = self.at, after
        self.factor()
        end, self.at = self.at, resume
        return end

    def _opaque_extremum(self, begin: int) -> Tree:
        self.limits()
        while (found := self.word(self.at))[0] in EXTREMA:
            self.at = found[1]
            self.limits()
        if self.texts[self.at] in ("(", r"\{", "[") and "_" not in self.texts[begin : self.at]:
            self.at = self.find(frozenset(), self.at + 1) + 1
        else:
            self.at = self.find(TERM_ENDS, self.at)
        self.at = min(self.at, len(self.tokens))
        return self.opaque(begin)
