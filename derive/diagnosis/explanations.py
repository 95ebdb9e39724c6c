"""A judgement in sentences: prose, with LaTeX between dollar signs."""

from __future__ import annotations

from collections.abc import Iterator

from derive.diagnosis.judgement import Judgement, links
from derive.expressions.nodes import Call, Implies
from derive.expressions.queries import has_inequality
from derive.expressions.shapes import is_anonymous
from derive.expressions.walk import subterms
from derive.latex.printing.write import latex
from derive.oracle.decide import Outcome

_SIZES_SHOWN = 6
_ESTIMATED = "This rests on numerical estimates, so it is not rigorous."


def explain(judgement: Judgement, proof_steps: int | None = None) -> Iterator[str]:
    """`proof_steps` is the length of the proof, if one was found."""
    count = len(links(judgement.claim))
    where = f"step {judgement.link + 1} of {count}, ${latex(judgement.step)}$" if count > 1 else ""
    if judgement.verdict == "undecided":
        yield f"Undecided{where and ' at ' + where}: {judgement.outcome.reason}."
    elif judgement.verdict == "wrong":
        yield from _refutation(judgement, where)
    else:
        if proof_steps is None:
            yield f"Holds: {_tested(judgement.outcome)}, but not proved."
            yield from [_ESTIMATED] * judgement.outcome.is_estimate
        elif proof_steps:
            yield f"Holds: proved in {proof_steps} step{'s' * (proof_steps > 1)}."
        else:
            yield "Holds: the two sides are the same."
        if judgement.equivalence is not None:
            kind = "statements" if has_inequality(judgement.claim) else "equations"
            yield f"The {kind} are equivalent." if judgement.equivalence else "The step goes one way only."


def _tested(outcome: Outcome) -> str:
    tested = f"tested at {outcome.points} random points"
    letters = [letter for letter in (outcome.sizes or [{}])[0] if not is_anonymous(letter)]
    if not letters:
        return tested
    rows = dict.fromkeys(", ".join(str(sizes.get(letter, "-")) for letter in letters) for sizes in outcome.sizes)
    name, *shown = (f"({row})" if len(letters) > 1 else row for row in [", ".join(letters), *list(rows)[:_SIZES_SHOWN]])
    return f"{tested}, with ${name} = {', '.join(shown)}$"


def _refutation(judgement: Judgement, where: str) -> Iterator[str]:
    example = judgement.counterexample
    opening = f"Wrong{where and ' at ' + where}"
    if judgement.fails_backwards:
        opening += " from right to left"
    if example is None:
        yield f"{opening}: it fails at a random point."
    elif type(judgement.step) is Implies:
        given = f"with {', '.join(example.assignments)}, " if example.assignments else ""
        conclusion = latex(judgement.step.args[1])
        yield f"{opening}: {given}the premise holds, but in ${conclusion}$ {' and '.join(example.results)}."
    else:
        yield f"{opening}: {example.prose}."
    yield from [_ESTIMATED] * (example.witness.is_estimate if example else judgement.outcome.is_estimate)
    calls = (part for part in subterms(judgement.step) if type(part) is Call and part.shape[0] == part.shape[1] != 1)
    if call := next((call for call in calls if call.name in ("exp", "log", "sqrt")), None):
        yield f"Here ${latex(call)}$ is taken entry by entry, and not as a function of the matrix."
    if judgement.holds_in_bits:
        yield r"Information is in nats here. It holds in bits, which are nats divided by $\log 2$."
    if mistake := judgement.mistake:
        yield f"{mistake.description[0].upper()}{mistake.description[1:]}."
    if repair := judgement.repair:
        yield f"One edit makes it true: {repair.edit.placed_description}."
    if proviso := judgement.would_hold_if:
        yield f"As written, it would hold if {proviso}."
