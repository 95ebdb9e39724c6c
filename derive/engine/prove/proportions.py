"""Proving that two expressions are proportional: equal steps, and then a constant factor is dropped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive import limits
from derive.algebra.canonical import same
from derive.algebra.terms import Term, join, split
from derive.engine.certified_steps import proportional
from derive.engine.prove.chains import Chain, backwards, end
from derive.engine.prove.proof_context import ProofContext, SpentError
from derive.engine.prove.tactics import prove_equal
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, terms
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.premises.definitions import depending_on
from derive.rules.rule_sets import OUTWARD, PROOF_TIDY


def proportion_proofs(context: ProofContext, claim: Node) -> Iterator[Chain]:
    left, right, *variables = claim.args
    varying = (*variables, *depending_on(context.definitions, variables))
    for rule_set in ((), PROOF_TIDY, OUTWARD):
        forth, back = (_opened(context, side, rule_set) for side in (left, right))
        a, b = end(left, forth), end(right, back)
        (ours, kernel), (theirs, other) = _apart(a, varying), _apart(b, varying)
        with suppress(SpentError), context.sharing(limits.PROOF_WORK // 4):
            if context.plausible(kernel, other) and (middle := prove_equal(context, kernel, other)) is not None:
                restoring = backwards(_dropping(b, other, theirs, variables))
                yield (*forth, *_dropping(a, kernel, ours, variables), *middle, *restoring, *backwards(back))
    for factor in _normalisers(left, right, varying):
        product = n.Div(right, factor)
        with suppress(SpentError), context.sharing(limits.PROOF_WORK // 4):
            if context.plausible(left, product) and (chain := prove_equal(context, left, product)) is not None:
                yield (*chain, proportional(product, right, n.Div(ONE, factor), variables))


def _opened(context: ProofContext, side: Node, rule_set: tuple[str, ...]) -> Chain:
    chain = context.unfold(side) if rule_set else ()
    return (*chain, *context.follow(end(side, chain), ("densities", *rule_set) if rule_set else ()))


def _dropping(line: Node, kernel: Node, factor: Node, variables: Sequence[Node]) -> Chain:
    return () if line == kernel else (proportional(line, kernel, factor, variables),)


def _apart(line: Node, varying: Sequence[Node]) -> tuple[Node, Node]:
    """The factor that is free of the variables, and the rest. An exponential is parted by its terms."""
    kept, constant = split(line).part(lambda base: depends(base, *varying))
    rest = Term(1, (), kept.chain)
    for base, k in kept.scalars:
        free = [t for t in terms(base.args[0]) if not depends(t, *varying)] if base.data == ("exp",) else []
        if free:
            constant = constant.times(Term(1, ((n.Call("exp", add(*free)), k),)))
            base = n.Call("exp", add(*(t for t in terms(base.args[0]) if t not in free)))
        rest = rest.times(Term(1, ((base, k),)))
    return (ONE, line) if constant == Term() or same(line, join(rest)) else (join(constant), join(rest))


def _normalisers(left: Node, right: Node, varying: Sequence[Node]) -> Iterator[Node]:
    """For a conditional law, the law of some of what it is given, given the rest."""
    given = left.given if type(left) is n.Law else ()
    for mask in range(2 ** len(given) - 1 if len(given) < 5 else 0, 0, -1):
        assert isinstance(left, n.Law)
        of = [item for k, item in enumerate(given) if mask >> k & 1]
        law = n.Law(left.measure, of, [item for item in given if item not in of])
        if not depends(law, *varying):
            yield mul(law)
