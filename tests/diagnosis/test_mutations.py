"""Plants one slip in each of many steps that the engine generated, and judges them independently with NumPy.

For the full run, with its figures:  MUTATIONS=5000 pytest -s tests/diagnosis/test_mutations.py
"""

import os
from collections import Counter
from itertools import count
from random import Random

import reference
from generator import Generator
from slips import slips

import derive
from derive.algebra.canonical import same
from derive.diagnosis.judgement import judge
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.walk import ordered_symbols, positions, replace_at, subterms

STEPS = int(os.environ.get("MUTATIONS", "100"))
STEPS_OF_ONE_DERIVATION = 3
_FIXED_BUT_FIRST = (n.Derivative, n.Differential, n.Binder)


def engine_steps():
    for seed in count():
        generator = Generator(seed)
        f, x = generator.objective(depth=2 + seed % 2)
        try:
            derivation = derive.expand(f) if seed % 4 == 0 else derive.diff(f, wrt=x)
        except DeriveError:
            continue
        steps = [s for s in derivation.steps if s.rule and s.before is not None and type(s.expr) is not n.Equation]
        steps = [s for s in steps if not (type(s.expr) is n.Differential and s.expr.arg == s.expr.variable)]
        steps = [s for s in steps if not s.conditions and 1 < sum(1 for _ in subterms(s.expr)) < 120]
        yield from generator.random.sample(steps, min(len(steps), STEPS_OF_ONE_DERIVATION))


def mutated(step, random):
    """A kind of slip, chosen evenly among those that are possible, and the line with one made."""
    symbols = [s for s in ordered_symbols(step.before) if "#" not in s.name and not s.properties & {"size", "index"}]
    places = dict(positions(step.expr))
    found = {}
    for path, part in places.items():
        above = [(places[path[:k]], path[k]) for k in range(len(path))]
        if any(type(node) is n.Member or (k and isinstance(node, _FIXED_BUT_FIRST)) for node, k in above):
            continue
        if any(type(node) is n.Differential and node.arg == node.variable for node, _ in above):
            continue
        for kind, make in slips(part, above[-1][0] if above else None, symbols):
            try:
                line = replace_at(step.expr, path, make())
            except DeriveError:
                continue
            if line.shape == step.expr.shape and line != step.expr:
                found.setdefault(kind, []).append(line)
    kind = random.choice(list(found))
    return kind, random.choice(found[kind])


def test_no_slip_holds_and_most_are_repaired():
    random, tally = Random(0), Counter()
    for step in engine_steps():
        if tally["slips"] == STEPS:  # a change that leaves the line true is judged too, but is no slip
            break
        kind, line = mutated(step, random)
        claim = n.Equation(step.before, line)
        truth, judgement = reference.agree(step.before, line), judge(claim)
        tally[f"{judgement.verdict}, NumPy {truth}"] += 1
        assert not (judgement.verdict == "holds" and truth is False), claim
        assert not (judgement.verdict == "wrong" and truth is True and judgement.counterexample is None), claim
        if truth is False:
            repair = judgement.repair
            mended = repair is not None and reference.agree(*repair.statement.args) is True
            assert mended or repair is None, repair.statement
            undone = mended and repair.edit.side == 1 and same(repair.statement.rhs, step.expr)
            tally.update({"slips": 1, "repaired": mended, "undone": undone, f"missed {kind}": not undone})
    print(dict(sorted(tally.items())))
    assert tally["wrong, NumPy True"] <= 0.002 * STEPS  # NumPy's points miss what fails only on a part of the domain
    assert tally["undone"] >= 0.9 * tally["slips"]
