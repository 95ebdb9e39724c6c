"""The lines of a `derive` block."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from derive.errors import DeriveError, Place

MODEL_VERBS = ("mle", "fisher", "posterior")  # these take their unknowns in place of a formula
VERBS = ("expand", "simplify", "diff", "hessian", "solve", "minimize", "maximize", "complete-square", "verify")
CHOICES = {
    "detail": ("brief", "normal", "full"),
    "layout": ("denominator", "numerator"),
    "route": ("expand", "chain"),
    "exercise": ("blanks", "reasons", "order", "mistake", "none"),
}
WITH_PROSE = ("name", "label", "reason", "remark", "heading", "because", "question", "answer")
_OTHERS = ("let", "given", "forget", "wrt", "subject-to", "stack", "small-case", "line", "blank", "hide", "example")
_KEYWORDS = (*VERBS, *MODEL_VERBS, *CHOICES, *WITH_PROSE, *_OTHERS, "plot", "space", "deliberate")
_MAY_STAND_ALONE = ("forget", "example", "deliberate", *MODEL_VERBS)
_SPELLINGS = {"minimise": "minimize", "maximise": "maximize", "differentiate": "diff"}
_CLAUSE = re.compile(r"\s(wrt|subject[ -]to)\s")


@dataclass(frozen=True)
class Instruction:
    """A keyword, and the rest of its line."""

    keyword: str
    place: Place

    @property
    def text(self) -> str:
        return self.place.text[self.place.start : self.place.end]

    def part(self, start: int, end: int | None = None) -> Instruction:
        """A stretch of the text, without the space round it."""
        text = self.text[start:end]
        first = self.place.start + start + len(text) - len(text.lstrip())
        return replace(self, place=replace(self.place, start=first, end=first + len(text.strip())))

    def halves(self) -> tuple[Instruction, Instruction]:
        """What stands before the first colon, and what stands after it."""
        colon = len(self.text.partition(":")[0])
        return self.part(0, colon), self.part(min(colon + 1, len(self.text)))

    def listed(self) -> list[Instruction]:
        """The parts between the commas that no bracket holds."""
        parts, start, depth = [], 0, 0
        for k, character in enumerate(self.text + ","):
            depth += (character in "([{") - (character in ")]}")
            if character == "," and (not depth or k == len(self.text)):
                parts.append(self.part(start, k))
                start = k + 1
        return [part for part in parts if part.text]

    def choice(self, choices: tuple[str, ...]) -> str:
        if self.text not in choices:
            raise self.error(f"{self.keyword} cannot be {self.text!r}", f"Choose from: {', '.join(choices)}.")
        return self.text

    def error(self, message: str, hint: str | None = None) -> DeriveError:
        return DeriveError(message, self.place, hint)


@dataclass
class Request:
    """One block."""

    directives: list[Instruction] = field(default_factory=list)

    def all(self, *keywords: str) -> list[Instruction]:
        return [directive for directive in self.directives if directive.keyword in keywords]

    def one(self, *keywords: str) -> Instruction | None:
        found = self.all(*keywords)
        if len(found) > 1:
            what = "thing to derive" if len(keywords) > 1 else keywords[0]
            raise found[1].error(f"a block has one {what}", "Start another block, or leave one out.")
        return found[0] if found else None

    def texts(self, keyword: str) -> list[str]:
        return [directive.text for directive in self.all(keyword)]


def read_request(block: Place) -> Request:
    """A line that starts with # is a comment."""
    request = Request()
    for line in re.compile(r"^[^\S\n]*(?:>[^\S\n]*)*([^\s#>][^\s:]*):?(.*)", re.M).finditer(
        block.text, block.start, block.end
    ):
        word = line[1].removeprefix("--").lower().replace("_", "-")
        keyword = _SPELLINGS.get(word, word)
        if keyword not in _KEYWORDS:
            near = get_close_matches(keyword, _KEYWORDS, 1)
            hint = f"Did you mean {near[0]}?" if near else f"The directives are: {', '.join(sorted(_KEYWORDS))}."
            raise DeriveError(
                f"unknown directive {line[1]!r}", replace(block, start=line.start(1), end=line.end(1)), hint
            )
        directive = Instruction(keyword, replace(block, start=line.start(2), end=line.end(2))).part(0)
        for clause in _clauses(directive):
            if not clause.text and keyword not in _MAY_STAND_ALONE:
                raise DeriveError(
                    f"nothing follows {clause.keyword}", replace(block, start=line.start(1), end=line.end())
                )
            if keyword in CHOICES:
                clause.choice(CHOICES[keyword])
            request.directives += clause.listed() if clause.keyword in ("wrt", "hide", "blank", "plot") else [clause]
    return request


def _clauses(directive: Instruction) -> list[Instruction]:
    """`minimize f wrt x subject to c` is three directives, and `mle x` or `mle wrt x` is two."""
    if directive.keyword in MODEL_VERBS:
        unknowns = directive.part(4 if re.match(r"wrt\s", directive.text) else 0)
        return [directive, replace(unknowns, keyword="wrt")] if unknowns.text else [directive]
    if directive.keyword not in (*VERBS, "wrt"):
        return [directive]
    clauses, keyword, start = [], directive.keyword, 0
    for match in _CLAUSE.finditer(directive.text):
        clauses.append(replace(directive.part(start, match.start()), keyword=keyword))
        keyword, start = match[1].replace(" ", "-"), match.end()
    return [*clauses, replace(directive.part(start), keyword=keyword)]
