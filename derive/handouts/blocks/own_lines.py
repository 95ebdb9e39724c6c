"""A teacher's own lines: each is judged, and gets its reason from a proof."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from derive.diagnosis.judgement import judge, links
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import is_statement, root
from derive.expressions.relations import Sign
from derive.expressions.walk import ordered_symbols
from derive.handouts.source.directives import Instruction
from derive.kernel.record import Step
from derive.kernel.transcript import Transcript, merged
from derive.latex.printing.unicode import prose_to_unicode, to_unicode
from derive.latex.printing.write import latex
from derive.latex.scope import Scope
from derive.oracle.decide import Oracle
from derive.premises.definitions import definitions

Warn = Callable[[DeriveError], None]
MARK_IT = "If it is wrong on purpose, "
_OPENING_SIGN = re.compile(r"[=<>≤≥∝]|\\(?:[lg]eq?(?:slant)?|[lg]t|propto)(?![A-Za-z])")


class _Written(NamedTuple):
    line: Instruction
    node: Node  # an expression or a statement
    claim: Node | None = None  # that ties it to the one before


def without_sign(text: str) -> str:
    """A line without the sign by which it goes on from the one before."""
    return text[sign.end() :].strip() if (sign := _OPENING_SIGN.match(text)) else text


class WrongStep(DeriveError):
    """The handout states something false."""


def own_lines(
    lines: Sequence[Instruction],
    texts: Sequence[str],
    givens: Sequence[str],
    scope: Scope,
    deliberate: bool,
    warn: Warn,
) -> Transcript:
    """A `verify` is one line, whose proof is shown in full. Of a teacher's `line`s, each stays one step."""
    written = _written(lines, texts, scope, givens)
    premises = [scope.read(text) for text in givens]
    if _is_definition(written, premises):
        premises.append(n.Equation(written[0][1], written[1][1]))
    oracle = Oracle(premises)
    steps = [Step(written[0][1])]
    if lines[0].keyword == "verify" and len(written) == 1 and is_statement(written[0].node) and not deliberate:
        steps = _whole_proof(written[0].node, lines[0], oracle, premises, warn) or steps
    for (_, before, _), (line, node, claim) in pairwise(written):
        if claim is None:
            steps.append(Step(node))
        elif deliberate:
            steps.append(Step(node, "claim", "", before, sign=_sign_of(claim)))
        else:
            proof = list(_proof(claim, line, oracle, premises, warn))
            steps += (
                proof
                if line.keyword == "verify"
                else [replace(merged(proof), expr=node, before=before, sign=_sign_of(claim))]
            )
    used = ordered_symbols(*(node for _, node, _ in written), *premises)
    subject = scope.read(texts[0]) if lines[0].keyword == "verify" else written[0][1]
    return Transcript(
        "prove" if lines[0].keyword == "verify" else "lines",
        "",
        subject,
        tuple(steps),
        written[-1][1],
        premises=tuple(premises[: len(givens)]),
        declared=tuple(symbol for symbol in scope.declared if symbol in used),
        inferred=scope.inferred,
        conditions=tuple(dict.fromkeys(condition for step in steps for condition in step.conditions)),
    )


def _written(lines: Sequence[Instruction], texts: Sequence[str], scope: Scope, givens: Sequence[str]) -> list[_Written]:
    """Each expression or statement of the lines."""
    runs: list[list[tuple[Instruction, str]]] = []
    for line, text in zip(lines, texts, strict=True):
        if (sign := _OPENING_SIGN.match(text)) and not runs:
            what = "be equal to" if sign[0] == "=" else "go on from"
            raise line.error(f"the first line has nothing to {what}", f"Leave out the {sign[0]}.")
        if not sign:
            runs.append([])
        runs[-1].append((line, text))
    for _, text in (pair for run in runs for pair in run):
        scope.parse(without_sign(text))  # alone, so that an error names its own line
    nodes = scope.read_all([*(" ".join(text for _, text in run) for run in runs), *givens])
    written: list[_Written] = []
    for run, node in zip(runs, nodes, strict=False):
        parts = links(node)
        is_linked = any(all(isinstance(part, kind) for part in parts) for kind in (n.Relation, n.Implies))
        is_chain = is_linked and all(a.args[1] == b.args[0] for a, b in pairwise(parts))
        is_move = len(runs) > 1 and type(node) is n.Equation and len(run) == 1
        is_bound = type(node) is n.Comparison and len(run) == 1  # it is stated or, by `verify`, proved as a whole
        if is_move or is_bound or not is_chain:
            follows = bool(written) and is_statement(written[-1][1]) == is_statement(node)
            if not follows and written and is_statement(node) and type(node) is not n.Equation:
                raise run[0][0].error("this line cannot be checked", "Write an expression or an equation.")
            kind = n.Implies if is_statement(node) else n.Equation
            written.append(_Written(run[0][0], node, kind(written[-1].node, node) if follows else None))
        else:
            sides = [parts[0].args[0], *(part.args[1] for part in parts)]
            owners = [run[0][0]] * (len(sides) - len(run) + 1) + [line for line, _ in run[1:]]
            claims = [n.Implies(*part.args) if type(part) is n.Implies else part for part in parts]
            written += map(_Written, owners, sides, [None, *claims])
    return written


def _is_definition(written: Sequence[_Written], premises: Sequence[Node]) -> bool:
    """Whether the first line gives a new name to what follows it."""
    if len(written) < 2 or written[0][0] is not written[1][0] or written[0][0].keyword == "verify":
        return False
    if _sign_of(written[1].claim) is not Sign.EQUAL:
        return False
    name, meaning = written[0][1], written[1][1]
    is_name = type(name) in (n.Symbol, n.Apply, n.Member) and root(name) not in definitions(premises)
    return is_name and root(name) not in meaning.symbols.union(*(premise.symbols for premise in premises))


def _sign_of(claim: Node | None) -> Sign:
    return claim.sign if isinstance(claim, n.Relation) else Sign.EQUAL


def _holds(claim: Node, line: Instruction, oracle: Oracle, warn: Warn) -> bool:
    """Raises `WrongStep` for a false claim, and warns of one that is left open."""
    judgement = judge(claim, oracle=oracle)
    if judgement.verdict == "wrong":
        hints = [
            prose_to_unicode(judgement.counterexample.text) if judgement.counterexample else "",
            f"It holds as: {to_unicode(latex(judgement.repair.statement))}" if judgement.repair else "",
            MARK_IT + "add the directive `deliberate` to the block.",
        ]
        raise WrongStep("this step is wrong", line.place, "\n".join(filter(None, hints)))
    if judgement.verdict == "undecided":
        warn(line.error(f"this step could not be checked: {prose_to_unicode(judgement.outcome.reason or '')}"))
    return judgement.verdict == "holds"


def _whole_proof(claim: Node, line: Instruction, oracle: Oracle, premises: Sequence[Node], warn: Warn) -> list[Step]:
    """Of a statement that is no chain of equal sides."""
    from derive.engine.prove import prove

    proof = prove(claim, premises) if _holds(claim, line, oracle, warn) else None
    return list(proof.record) if proof else []


def _proof(claim: Node, line: Instruction, oracle: Oracle, premises: Sequence[Node], warn: Warn) -> Iterator[Step]:
    from derive.engine.prove import prove

    (before, after), sign = claim.args[:2], _sign_of(claim)
    if claim in premises:
        yield Step(after, "substitute", "definition" if sign is Sign.EQUAL else "given", before, sign=sign)
        return
    if not _holds(claim, line, oracle, warn):
        yield Step(after, "claim", "", before, sign=sign)
        return
    proof = prove(claim, premises)
    record = proof.record if proof else ()
    moves = [Step(s.expr, s.rule, s.reason, s.before, s.conditions, s.substeps, sign=s.sign) for s in record]
    if len(moves) > 1 and moves[0].expr == before and all(step.before is not None for step in moves[1:]):
        yield from moves[1:]
    else:
        yield Step(after, "claim", "algebra", before, sign=sign)
