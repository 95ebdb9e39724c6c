"""From a claim to its checked derivation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.algebra.domains import domain_conditions
from derive.algebra.pieces import has_pieces
from derive.algebra.scopes import written_facts
from derive.engine.prove.bounds.arguments import announced, lines_of
from derive.engine.prove.bounds.search import BoundSearch
from derive.engine.prove.implications import prove_implied
from derive.engine.prove.proof_context import ProofContext, SpentError
from derive.engine.prove.proportions import proportion_proofs
from derive.engine.prove.tactics import proofs
from derive.engine.prove.writing import write
from derive.engine.sheet import Sheet
from derive.engine.solve.roots import NoRootError
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import alternatives, conjuncts, has, has_inequality, is_statement
from derive.kernel.confirmed import Confirmed
from derive.kernel.problem import Answer, Problem
from derive.kernel.record import Condition, Step
from derive.kernel.refusals import Refused
from derive.oracle.decide import Oracle
from derive.oracle.evaluate.work import Meter
from derive.rules.catalogue import RULES, Catalogue

_SHARE_OF_A_GUESS = 0.1  # of the oracle's allowance, for a question that only steers the search


def prove(claim: Node, premises: Sequence[Node] = (), rules: Catalogue = RULES) -> Confirmed | None:
    """The steps from one side of a true claim to the other, or None if the budget finds none."""
    sheet, links = Sheet(), list(_links(claim))
    for count, link in enumerate(links, 1):
        problem = Problem(
            "prove", claim if count == len(links) else n.System(*links[:count]), premises=tuple(premises), rules=rules
        )
        for _ in _attempts(sheet, link, ProofContext(premises, rules)):
            sheet.amend(is_result=count == len(links))
            with suppress(Refused):
                proof = Confirmed(problem, sheet.steps, Answer(sheet.line), title="A proof")
                break
        else:
            return None
    return proof


def _links(claim: Node) -> Iterator[Node]:
    for part in conjuncts(claim):
        both_ways = type(part) is n.Implies and part.both_ways
        yield from (n.Implies(*part.args[::order]) for order in (1, -1)) if both_ways else [part]


def _attempts(sheet: Sheet, link: Node, context: ProofContext) -> Iterator[None]:
    """Writes each proof that is found, in place of the one before."""
    start = sheet.mark()
    if isinstance(link, n.Equation | n.Implies | n.Proportion) and not has_inequality(link):
        yield from _by_equal_steps(sheet, link, context)
    if has_inequality(link) or has_pieces(n.System(link, *context.premises)):
        sheet.restore(start)
        with suppress(SpentError, NoRootError, DeriveError):
            if lines := _by_bounds(link, ProofContext(context.premises, context.rewriters.catalogue)):
                is_continued = sheet.steps and sheet.line == lines[0].expr and all(s.before for s in lines[1:])
                sheet.write(*lines[bool(is_continued and not lines[0].supposing and not sheet.steps[-1].supposing) :])
                yield None


def _by_bounds(link: Node, context: ProofContext) -> list[Step]:
    written = written_facts(link)
    domain = [side for side in link.args if not is_statement(side) and not has(side, n.Functional)]
    oracle = Oracle(context.premises, domain, frugal=True)
    oracle.meter = context.oracle.meter = Meter(_SHARE_OF_A_GUESS)
    search = BoundSearch(context, link, (*context.premises, *written), oracle)
    cases = (
        [n.Implies(case, link.args[1]) for case in alternatives(link.args[0])] if type(link) is n.Implies else [link]
    )
    lines = list(announced([line for lemma in search.lemmas(n.System(*cases)) or () for line in lines_of(lemma)]))
    return lines and [replace(lines[0], conditions=tuple(map(Condition, domain_conditions(link)))), *lines[1:]]


def _by_equal_steps(sheet: Sheet, link: Node, context: ProofContext) -> Iterator[None]:
    left, right = link.args[:2]
    if not sheet.steps or sheet.line != left:
        sheet.state(left)
    start = sheet.mark()
    with suppress(SpentError, NoRootError, DeriveError):
        if type(link) is n.Implies and left != right:
            yield from [None] * prove_implied(context, sheet, right)
            return
        for chain in proportion_proofs(context, link) if type(link) is n.Proportion else proofs(context, left, right):
            sheet.restore(start)
            write(sheet, chain)
            yield None
