"""A proof runs from one side to the other by named rules, and a false claim has none."""

from contextlib import suppress
from itertools import pairwise, product

import pytest
from claims import CASES, scored
from generator import Generator
from reference import agree, holds
from scalars import values_at

import derive
from derive import limits
from derive.engine.prove import prove
from derive.engine.prove.proof_context import ProofContext
from derive.engine.requests import run
from derive.errors import ShapeError
from derive.expressions import nodes as n
from derive.latex.scope import Scope
from derive.rules.bounds.order import as_order, excess
from derive.rules.rule_sets import ENTRIES, INWARD, OUTWARD


def listed():
    for line in (CASES / "proofs.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            step, let, given = (*line.split(" :: "), "", "")[:3]
            yield step, *([item.strip() for item in part.split(";") if item] for part in (let, given))


TRUE = [*listed(), *(claim[1:] for claim in scored() if claim.expected == "holds")]
FALSE = [claim[1:] for claim in scored() if claim.expected == "wrong"]


def proof_of(step, let=(), given=()):
    claim, *premises = Scope(let).read_all([step, *given])
    return prove(claim, premises)


def rules(proof):
    return [step.rule for step in proof.steps if step.rule]


@pytest.mark.parametrize(("step", "let", "given"), TRUE, ids=[case[0][:60] for case in TRUE])
def test_a_true_claim_is_proved_from_end_to_end(step, let, given):
    proof = proof_of(step, let, given)
    assert proof
    claim = proof.subject
    links = claim.args if type(claim) is n.System else (claim,)
    if type(claim) is n.HasProperty:  # a matrix is definite by a chain from itself to zero
        links = (n.Equation(*as_order(claim)[::2]),)
    last = links[-1].args[0 if getattr(claim, "both_ways", False) else 1]
    for detail in ("brief", "normal", "full"):
        steps = proof.at_detail(detail).steps
        start = steps[0]
        if "by-difference" in rules(proof):  # a lemma comes first
            assert start.expr == excess(claim.sign, *claim.args).args[0]
        if "by-difference" in rules(proof) or start.supposing:
            start = next(line for line in reversed(steps) if line.before is None)
        assert (start.expr, steps[-1].expr) == (links[0].args[0], last)
        assert all(later.before in (None, earlier.expr) for earlier, later in pairwise(steps))
        assert all(line.rule in derive.identities() and line.reason for line in steps if line.before is not None)
    assert rules(proof)


@pytest.mark.parametrize(("step", "let", "given"), FALSE[::3], ids=[case[0][:60] for case in FALSE[::3]])
def test_a_false_claim_is_not(step, let, given):
    """It may hold where more is assumed, and the proof then says what."""
    with suppress(ShapeError):
        if proof := proof_of(step, let, given):
            assert_conditions_exclude_each_counterexample(proof)


@pytest.mark.parametrize("step", [r"ax = ay \implies x = y", r"\log(ax) = \log a + \log x"])
def test_a_proof_says_what_a_claim_needs(step):
    assert_conditions_exclude_each_counterexample(proof_of(step, ["a, x, y: scalar"]))


def assert_conditions_exclude_each_counterexample(proof):
    """By NumPy, at small whole numbers. Only claims about scalars have had such a proof."""
    claim, names = proof.subject, sorted(symbol.name for symbol in proof.subject.symbols)
    assert all(symbol.scalar for symbol in claim.symbols)
    assumed, stated = claim.args if type(claim) is n.Implies else (n.Equation(claim.lhs, claim.lhs), claim)
    grid = product(range(-2, 3), repeat=len(names))
    points = [values_at([claim], **dict(zip(names, numbers, strict=True))) for numbers in grid]
    against = [at for at in points if all(holds(p, at) for p in (assumed, *proof.premises)) and not holds(stated, at)]
    assert against
    assert not any(all(holds(condition.statement, at) for condition in proof.conditions) for at in against)


@pytest.mark.parametrize("seed", range(30))
def test_each_line_of_a_random_proof_agrees_with_numpy(seed):
    f, x = Generator(seed).objective()
    derivative = n.Derivative(f, x)
    proof = prove(n.Equation(run("diff", f, Scope(), wrt=x).result, derivative))
    lines = [step for step in proof.steps if step.before is not None and step.expr.shape == derivative.shape]
    assert lines
    assert all(agree(step.before, step.expr) is True for step in lines[:3])


@pytest.mark.parametrize(
    ("step", "let", "expected"),
    [
        (r"\operatorname{tr}(ABC) = \operatorname{tr}(CAB)", "A: m x n; B: n x p; C: p x m", ["trace-turn"]),
        ("x^T A y = y^T A^T x", "x: n; y: n; A: n x n", ["scalar-transpose"]),
        (r"\det(AB) = \det(BA)", "A: n x n; B: n x n", ["det-product", "det-product"]),
        (r"\sum_{k=1}^n (a_{k+1} - a_k) = a_{n+1} - a_1", "a_k: scalar", ["telescope"]),
        (r"Ax = Ay \implies x = y", "A: n x n, invertible; x: n; y: n", ["multiply-sides", "cancel-inverse"]),
    ],
)
def test_a_step_is_named_for_its_idea(step, let, expected):
    assert rules(proof_of(step, let.split("; "))) == expected


def test_a_shared_part_is_left_alone():
    proof = proof_of(r"(a + b)^9 + \log((x + 1)^2 - 2x) = (a + b)^9 + \log(x^2 + 1)")
    assert all(derive.latex(step.expr).startswith("(a + b)^9") for step in proof.steps)


def test_a_step_read_backwards_says_so():
    proof = proof_of("a^2 + 2ab + b^2 = (a + b)^2")
    assert [step.reason for step in proof.steps[1:]] == ["factor"]


def test_woodbury_is_shown_by_multiplying_through_and_not_cited():
    let = ["A: n x n", "U: n x k", "V: k x n"]
    proof = proof_of("(A + UV)^{-1} = A^{-1} - A^{-1} U (I + V A^{-1} U)^{-1} V A^{-1}", let)
    assert rules(proof)[-1] == "undo-product"
    assert "woodbury" not in rules(proof)


def test_a_chain_passes_through_each_of_its_lines():
    proof = proof_of("(a - b)(a + b) = a^2 - b^2 = -(b^2 - a^2)")
    assert "a^2 - b^2" in [derive.latex(step.expr) for step in proof.steps]


def test_no_implication_divides_by_what_may_be_zero():
    assert proof_of(r"x y = x z \implies y = z", ["x: scalar", "y: n", "z: n"]) is None
    assert proof_of(r"x y = x z \implies y = z", ["x: scalar, positive", "y: n", "z: n"])


def test_the_budget_ends_the_search(monkeypatch):
    monkeypatch.setattr(limits, "PROOF_WORK", 20)
    verdict = derive.verify("(a + b)^3 = (a + b)(a^2 + 2ab + b^2)")
    assert (verdict.verdict, verdict.proof) == ("holds", None)


@pytest.mark.parametrize("rule_set", [OUTWARD, INWARD, ENTRIES], ids=["outward", "inward", "entries"])
@pytest.mark.parametrize(
    "text", [r"\frac{\tan a + \tan b}{1 - \tan a \tan b}", r"\left\| \frac{x}{\|x\|} \right\|", r"\log(1 + a/b)"]
)
def test_no_two_rules_for_proofs_a_route_undo_each_other(rule_set, text):
    context = ProofContext([])
    chain = context.follow(Scope(["x: n", "a: scalar, positive", "b: scalar, positive"]).read(text), rule_set)
    assert context.follow(chain[-1].expr, rule_set) == ()
