"""Plants one slip in true claims about probability, integrals and inequalities, or takes away one premise.

A changed claim may hold only if it is in `cases/true-mutants.txt`, whose lines are model-labelled as true.
For the full run, with its figures:  MUTATIONS=9000 pytest -s tests/diagnosis/test_probability_mutations.py
"""

import os
from collections import Counter
from contextlib import suppress
from zlib import crc32

from claims import CASES, scored, tricky
from slips import slips, slips_of_analysis

from derive.algebra.canonical import same
from derive.diagnosis.judgement import judge
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.queries import has
from derive.expressions.walk import ordered_symbols, positions, replace_at
from derive.latex.scope import Scope

COUNT = int(os.environ.get("MUTATIONS", "80"))
_TOPICS = (n.Law, n.Distribution, n.Conditional, n.Probability, n.Entropy, n.Information, n.Integral, n.Series, n.Limit)
_TOPICS += (n.Evaluated, n.Indicator, n.Extremum, n.Cases, n.Independent)


def true_claims():
    for claim in (*scored(), *tricky()):
        if claim.expected == "holds":
            statement, *premises = Scope(claim.let).read_all([claim.step, *claim.given])
            if has(n.System(statement, *premises), *_TOPICS) or type(statement) is n.Comparison:
                yield statement, tuple(premises)


def mutants(statement, premises):
    yield from ((statement, (*premises[:k], *premises[k + 1 :])) for k in range(len(premises)))
    places = dict(positions(statement))
    symbols = [s for s in ordered_symbols(statement) if not s.places and not s.is_counter]
    for path, part in places.items():
        above = [(places[path[:k]], path[k]) for k in range(len(path))]
        if any(_is_a_name(node, k) for node, k in above):
            continue
        parent = above[-1][0] if above else part
        for _, make in (
            *slips(part, None if isinstance(parent, n.Relation) and above else parent, symbols),
            *slips_of_analysis(part),
        ):
            with suppress(DeriveError):
                if (new := make()).shape == part.shape and not same(new, part):
                    yield replace_at(statement, path, new), premises


def _is_a_name(node, place):
    """Whether that operand only says which variable or function is meant."""
    is_bound = place == 1 and isinstance(node, n.Binder | n.Derivative | n.Antiderivative | n.Average)
    is_head = place == 0 and type(node) in (n.Apply, n.Law)
    return (
        is_bound
        or is_head
        or isinstance(node, n.Member | n.Takes | n.Divergence | n.Occurs)
        or (type(node) is n.Proportion and place > 1)
    )


def test_no_false_mutant_holds():
    found = {
        "  ::  ".join(map(str, (claim, *given))): (claim, given)
        for pair in true_claims()
        for claim, given in mutants(*pair)
    }
    true = set((CASES / "true-mutants.txt").read_text(encoding="utf-8").splitlines())
    chosen = sorted(found, key=lambda text: crc32(text.encode()))[:COUNT]  # a new claim changes few of these
    verdicts = {text: judge(*found[text]).verdict for text in chosen}
    print(len(found), Counter(verdicts.values()))
    assert [text for text, verdict in verdicts.items() if verdict == "holds" and text not in true] == []
    assert sum(verdict == "wrong" for verdict in verdicts.values()) > 0.8 * len(verdicts)
