"""Forms that a difference may have, in which it is plain that it is not negative."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from derive import limits
from derive.algebra.length import length
from derive.algebra.linear_facts import is_scalar_relation
from derive.algebra.monotony import possible_signs
from derive.algebra.rational import vanishes
from derive.algebra.regions import in_informations, in_regions
from derive.algebra.signs import NONNEGATIVE, signs
from derive.algebra.squares import as_squared_lengths, factored, field_form, signed_form
from derive.algebra.terms import split
from derive.engine.certified_steps import equal
from derive.engine.prove.chains import Chain, condensed, end
from derive.engine.prove.proof_context import ProofContext, SpentError
from derive.engine.prove.tactics import prove_equal
from derive.expressions import nodes as n
from derive.expressions.build import ZERO, add, factors, mul, subtract, terms
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, has
from derive.expressions.walk import subterms
from derive.rules.bounds.chance import no_information
from derive.rules.bounds.order import ORDERS, excess
from derive.rules.parts import whole_exponent
from derive.rules.rule_sets import OUTWARD, PROOF_TIDY

_MOST_FACTS = 6


def plain_forms(context: ProofContext, difference: Node, facts: Sequence[Node]) -> Iterator[Chain]:
    """Equal steps from the difference to each such form."""
    if regions := in_regions(difference):
        yield (equal(difference, regions, "by-regions"),)
    if informations := in_informations(difference, no_information(facts)):
        yield (equal(difference, informations, "by-joint-entropies"),)
    opened = context.follow(difference, OUTWARD)
    for chain in dict.fromkeys(((), context.follow(difference, ("minus-bracket", *PROOF_TIDY)), opened)):
        line = end(difference, chain)
        if signs(line) <= NONNEGATIVE:
            yield condensed(chain, True)
        if form := _signed(context, line, facts):
            yield (*condensed(chain, True), *_rewritten(line, form))
    line = end(difference, opened)
    for form in filter(None, (as_squared_lengths(line, facts), *_gaps_of_laws(difference))):
        is_signed = type(form) is n.Divergence or possible_signs(form, facts) <= NONNEGATIVE
        if (
            is_signed
            and context.plausible(difference, form)
            and (proof := prove_equal(context, difference, form, 1)) is not None
        ):
            yield proof


def _signed(context: ProofContext, line: Node, facts: Sequence[Node]) -> Node | None:
    """The first algebraic form that is not negative, within a share of the budget."""

    def pay(scalar: Node) -> None:
        context.budget.spend(limits.SIGN_WORK * length(scalar))

    with suppress(SpentError), context.sharing(limits.PROOF_WORK // 20):
        for form in _algebraic_forms(line, facts, pay):
            pay(form or ZERO)
            if form and possible_signs(form, facts) <= NONNEGATIVE:
                return form
    return None


def _rewritten(line: Node, form: Node) -> Chain:
    sums = [part for part in (form, *(base for base, _ in split(form).scalars)) if type(part) is n.Add]
    has_square = any(
        whole_exponent(f) == 2 and type(f.args[0]) is n.Add for s in sums for t in s.args for f in factors(t)
    )
    reason = "complete the square" if has_square else "regroup" if type(form) is n.Add else "factor"
    return (equal(line, form, "signed-form", reason if has(form, n.Add) else "simplify"),) if form != line else ()


def _algebraic_forms(line: Node, facts: Sequence[Node], pay: Callable[[Node], None]) -> Iterator[Node | None]:
    yield factored(line)
    yield signed_form(line, facts, pay)
    given = [
        excess(f.sign, *f.args).args[0]
        for f in conjuncts(*facts)
        if type(f) is n.Comparison and f.sign in ORDERS and is_scalar_relation(f)
    ]
    for known in [known for known in given if not known.symbols.isdisjoint(line.symbols)][:_MOST_FACTS]:
        for times in _multipliers(line, known):
            pay(times)
            if possible_signs(times, facts) <= NONNEGATIVE:
                rest = signed_form(subtract(line, n.Mul(times, known)), facts, pay)
                yield rest and add(mul(times, known), rest)


def _multipliers(line: Node, known: Node) -> list[Node]:
    """Those that make what is known into the line, or one of its terms into one of the line's."""
    if vanishes(known):
        return []
    pairs = [(line, known), *islice(product(terms(field_form(line)), terms(field_form(known))), 12)]
    return list(dict.fromkeys(factored(n.Div(*pair)) for pair in pairs))


def _gaps_of_laws(difference: Node) -> Iterator[Node]:
    """The divergence of a law that is averaged over from the posterior, which is the gap of a variational bound."""
    laws = [part for part in dict.fromkeys(subterms(difference)) if type(part) is n.Law]
    averaging = dict.fromkeys(part.law for part in subterms(difference) if isinstance(part, n.Averaging))
    for q, evidence in product(averaging, laws):
        if (
            type(q) is n.Law
            and set(evidence.values).isdisjoint(q.values)
            and all(set(item.value.symbols) <= difference.symbols for item in evidence.of)
        ):
            yield n.Divergence(q, n.Law(evidence.measure, q.of, (*evidence.of, *evidence.given)))
