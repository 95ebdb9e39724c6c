"""What the words around a step say about it. They can only hold back a `wrong`, or order the search."""

from __future__ import annotations

import re

from derive.checking.notes.outline import Passage
from derive.checking.notes.steps import Step


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b({pattern})", re.IGNORECASE)


_EXPLAINS = _words(r"where|with\b|here\b|in which|denot|defin|using|since|because|substitut|abbreviat")
_DENIES = _words(
    r"incorrect|wrong|mistake|fallac|erroneous|not true|false\b|tempt|naive|not hold|not (generally )?equal"
)
_SPECIALISES = _words(
    r"if\b|when(ever)?\b|suppos|assum|special|case\b|instead|alternativ|ignor|drop|neglect|omit|discard|up to|approximat|"
    r"without|irrelevant|absorb|rescal|redefin|convention|some (authors|books|texts)|sometimes|modif|replac|for (large|small)"
)
_INTRODUCES = _words(
    r"let\b|defin|denot|consider|model|introduc|choos|chose|set\b|take|call|version|another|other|example|unbiased|"
    r"biased|similarly|likewise|analog|update|new\b|correct|adjust|add|penal|regulari|respectively|or\b|whereas|while|also"
)
_IMPOSES = _words(
    r"set(ting)?\b|equat(e|ing)|requir|condition|constraint|satisf|such that|subject|solv|must|want|need|impos"
)
_VANISHES = _words(r"zero|vanish|cancel|constant|depend|orthogonal|sums? (up )?to|normali[sz]|cent(er|re)|disappear")
_ASSUMES = re.compile(r"\W*(let|assume|given|suppose|consider|if|where|with|define|for)\b", re.IGNORECASE)
_TITLE = re.compile(r"(?s).*\b(theorem|lemma|proposition|corollary|claim)\b[^:.]{0,40}[:.]", re.IGNORECASE)
_CONCLUDES = _words(r"then\b|holds|given by|equal to|as follows|expressed|(is|are)\W*$")


def _around(step: Step, passage: Passage) -> str:
    return f"{passage.lead} {step.note} {step.clause.words} {passage.trail}"


def explains(step: Step, passage: Passage) -> bool:
    """Whether the step says what a name in the formula before it means."""
    return step.formula.inline or step.clause.imposed or bool(_EXPLAINS.search(passage.lead))


def denies(step: Step, passage: Passage) -> bool:
    """Whether the author shows the step as an example of a mistake."""
    return bool(_DENIES.search(_around(step, passage)))


def specialises(step: Step, passage: Passage) -> bool:
    """Whether the step may hold only in a special case, or up to something left out."""
    return step.clause.guarded or bool(_SPECIALISES.search(_around(step, passage)))


def introduces(step: Step, passage: Passage) -> bool:
    """Whether the step may give a name a new meaning."""
    return step.clause.imposed or bool(_INTRODUCES.search(f"{passage.lead} {step.clause.lead}"))


def imposes(step: Step, passage: Passage) -> bool:
    return step.clause.imposed or step.note.strip() == "!" or bool(_IMPOSES.search(f"{passage.lead} {step.note}"))


def drops_terms(step: Step, passage: Passage) -> bool:
    return bool(_VANISHES.search(f"{passage.before} {_around(step, passage)}"))


def is_claim(step: Step, passage: Passage, earlier: bool) -> bool:
    """Whether a step in a theorem is what it asserts, not what it assumes. `earlier` is the answer for the one before."""
    lead = _TITLE.sub("", passage.lead)
    if step.clause.imposed or re.match(r"\W*(where|with)\b", lead):
        return False
    if re.search(r"\bthen\b", lead, re.IGNORECASE):
        return not re.search(r"\b(where|with|if|for)\b", re.split(r"(?i)\bthen\b", lead)[-1]) or not step.formula.inline
    if _ASSUMES.match(lead):
        return not step.formula.inline and bool(re.search(r", .*\b(is|are) given by", lead))
    return bool(_CONCLUDES.search(lead)) or earlier or (not step.formula.inline and lead.strip(" ,") not in ("", "and"))
