"""Letters typed side by side, which may be a product, an operator such as `tr`, or a name such as `RSS`."""

from __future__ import annotations

import re
from string import ascii_letters

from derive.expressions.distributions import FAMILIES
from derive.latex.ambiguity import ambiguous
from derive.latex.parsing.cursor import Cursor
from derive.latex.vocabulary import ABBREVIATIONS, EXTREMA, LETTERS, OPERATORS, SHORT_FUNCTIONS, TRANSPOSES

LATIN = frozenset(ascii_letters)
_LONGEST = 30
_OPENERS = ("(", "[", r"\{")
_LISTING = frozenset(",;|")
_PREFIXES = re.compile(r"(log|ln|exp|sin|cos|tan|det)(?=[xyzpA-Z]$)")  # as in logL and sinx
_DISTRIBUTIONS = {
    word for family in FAMILIES.values() for word in family.spellings.split() if word[2:].isalpha() or word == "IG"
}
_LOWER = re.compile(r"[A-Z]?[a-z]+")
_SUMS_OF_SQUARES = re.compile("S(xx|xy|yy|XX|XY|YY)")
_ACRONYM = re.compile(r"..I.|.I..|O")


def looks_like_word(run: str, applied: bool = False) -> bool:
    """Factors are written in alphabetical order, and seldom have a vowel between them. `applied`: a bracket follows."""
    if run.lower() in OPERATORS or "\\" + run in LETTERS:
        return len(run) > 2
    for word in map(str.lower, _LOWER.findall(run)):
        if len({*word}) > 2 and "o" in word:
            return True
        is_sorted = list(word) == sorted({*word})
        if len(word) > 2 and not is_sorted and not re.fullmatch("(d.)+", word):
            has_vowel = re.search("e|.i" if len(word) == 3 else "[aeu]|.i", word)
            if applied or (has_vowel and (len({*word}) > 2 or word[0] == "e")):
                return True
    return False


class LetterRuns(Cursor):
    def run_end(self, at: int) -> int:
        """The end of the letters from `at` that have no space between them, or of as many as a word may have."""
        last = at + _LONGEST
        while at < last and self.texts[at] in LATIN and self.texts[at + 1] in LATIN and self.touches(at + 1):
            at += 1
        return at + (self.texts[at] in LATIN)

    def touches(self, at: int) -> bool:
        """Whether a token was typed with no space before it. Those of a macro's body all have the place of its call."""
        before, token = self.tokens[at - 1], self.tokens[at]
        return token.start <= before.end and not token.gap

    def bare_operator(self, at: int) -> str:
        """An operator typed without a backslash, as in `tr(A)`, `log2(x)` or the end of `xlog(x)`."""
        end = self.run_end(at)
        if end - at < 2:
            return ""
        run, following = "".join(self.texts[at:end]), self.texts[end]
        if following.isdigit() and "(" in (ahead := self.texts[end : end + 3]):
            numbered = run + "".join(ahead[: ahead.index("(")])
            if numbered in OPERATORS or (run in OPERATORS and self.touches(end) and not self.lenient):
                return numbered * (numbered in OPERATORS)
        is_inside = self._is_inside_a_run(at)
        if run not in OPERATORS and (is_inside or run not in EXTREMA):
            return prefix[0] if not is_inside and (prefix := _PREFIXES.match(run)) else ""
        if not following or (is_inside and run in ("asin", "acos", "atan")):
            return ""
        if following in _OPENERS:
            return run
        if len(run) == 2 and run != "ln":  # tr is also t times r
            if following in ("^", "_") and self.texts[after := self.argument_end(end + 1)] == "(":
                return run * self.texts[after + 1].isupper()
            is_apart = not self.touches(end) and following not in self.ENDS
            return run if is_apart and (self.lenient or not following.islower()) else ""
        is_operand = following not in self.ENDS and following not in ("*", "/", r"\cdot", r"\times")
        has_script = following in ("^", "_")
        if is_inside or (has_script and (run in ("abs", "ln") or self.texts[self.argument_end(end + 1)] in self.ENDS)):
            return run if is_operand and not has_script and not self.touches(end) else ""
        return run if is_operand and (run != "ln" or not self._is_vouched_for(run)) else ""

    def bare_name(self, at: int) -> str:
        """The word that the letters from `at` spell, if they are no product. Where that is unsure, strict refuses."""
        end = self.run_end(at)
        if end - at < 2 or self._is_inside_a_run(at):
            return ""
        run, following = "".join(self.texts[at:end]), self.texts[end]
        is_turned = following == "'" or (following == "^" and not TRANSPOSES.isdisjoint(self.texts[end : end + 5]))
        is_abbreviation = run in ABBREVIATIONS or (run.islower() and run.upper() in ABBREVIATIONS)
        is_abbreviation |= (run in ("SS", "MS") and following == "_") or bool(_SUMS_OF_SQUARES.fullmatch(run))
        if (is_abbreviation and not is_turned) or (run in SHORT_FUNCTIONS and following in _OPENERS):
            return "" if {*run} - {"I"} <= self.declared else run
        if run in _DISTRIBUTIONS and following in _OPENERS and not self.lenient and not {*run} <= self.declared:
            return run
        if run in ("pi", "mu"):
            is_word = not self.lenient and self.declared.isdisjoint(run) and self._letters_apart(run).isdisjoint(run)
        else:
            is_word = self._is_word(at, end, is_turned) and not self._is_vouched_for(run)
        if is_word and not self.lenient:
            name = "\\" + run if "\\" + run in LETTERS else rf"\mathrm{{{run}}}"
            readings = ("one name", f"write {name}"), ("a product", f"write {' '.join(run)}")
            raise ambiguous(f"whether {run} is one name or a product of letters", self.span(at, end), *readings)
        return run * is_word

    def refuse_unbraced(self, at: int) -> None:
        """Refuses `x2` and `y_hat`, which TeX sets as x times 2 and as y_h times a times t."""
        texts = self.texts
        if texts[at + 1] == "_":
            end = self.run_end(at + 2)
            label = "".join(texts[at + 2 : end])
            if label in ("hat", "bar", "max", "min", "avg") or (len(label) > 2 and looks_like_word(label)):
                readings = (
                    ("one name", f"write {texts[at]}_{{{label}}}"),
                    ("a product", "put spaces between its factors"),
                )
                raise ambiguous(f"whether all of {label} is the subscript", self.span(at, end), *readings)
        elif self.touches(at + 1) and texts[at + 2] != "^" and not (texts[at].isupper() and texts[at + 1] == "1"):
            letter, digit = texts[at : at + 2]
            readings = ("one name", f"write {letter}_{digit}"), ("a product", f"write {digit} {letter}")
            raise ambiguous(f"whether {letter}{digit} is one name or a product", self.span(at, at + 2), *readings)

    def _is_word(self, at: int, end: int, is_turned: bool) -> bool:
        run, following = "".join(self.texts[at:end]), self.texts[end]
        if len(run) < 3:
            return False
        if factors := next((k for k in range(1, len(run)) if self.bare_operator(at + k)), 0):
            return factors > 2 or "o" in run[:factors]
        is_call = following == "(" and (
            self.texts[end + 2] == ")" or self.texts[self.find(_LISTING, end + 1)] in _LISTING
        )
        if is_call and run[-1] not in "fghpE":
            return True
        if run.isupper():
            is_doubled = "SS" in run and not is_turned and following not in ("^", "_")
            return bool(is_doubled or _ACRONYM.search(run)) or run.lower() in OPERATORS
        return looks_like_word(run.removesuffix("e") if following == "^" else run, following == "(")

    def _is_inside_a_run(self, at: int) -> bool:
        """The letter of a script, as in `x^Tlog(p)`, starts no run."""
        is_after_letter = at > 0 and self.texts[at - 1] in LATIN and self.touches(at)
        return is_after_letter and (at < 2 or self.texts[at - 2] not in ("^", "_"))

    def _is_vouched_for(self, run: str) -> bool:
        """Whether each of the letters is declared, or stands for a quantity elsewhere in the formula."""
        return {*run} <= self.declared | self._letters_apart(run)

    def _letters_apart(self, run: str) -> set[str]:
        if self.runs is None:
            starts = (k for k, text in enumerate(self.texts) if text in LATIN and not self._is_inside_a_run(k))
            self.runs = {"".join(self.texts[k : self.run_end(k)]) for k in starts}
        others = (other for other in self.runs if other != run and not looks_like_word(other))
        return {letter for other in others if other not in ABBREVIATIONS for letter in other}
