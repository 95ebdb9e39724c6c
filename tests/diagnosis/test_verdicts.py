"""Verdicts on claims whose truth is known."""

import claims
import pytest

import derive


def verdict_of(claim):
    try:
        return derive.verify(claim.step, let=claim.let, given=claim.given).verdict
    except derive.DeriveError:
        return "error"


@pytest.mark.parametrize("claim", [*claims.scored(), *claims.tricky()], ids=lambda claim: claim.step[:60])
def test_verdict(claim):
    found = verdict_of(claim)
    assert claim.allows(found), found


@pytest.mark.parametrize(
    ("step", "let"),
    [
        (r"\sum_{i=1}^{1000000000} i = 1", []),
        (r"A \otimes B = B \otimes A", ["A: 100 x 100", "B: 100 x 100"]),
        (r"AB = BA \implies AAB = ABB", ["A: 100 x 100", "B: 100 x 100"]),
        (r"(1000!)! = 1", []),
        (r"\binom{-10^9}{10^8} = 1", []),
        (r"x + e^{-10^{30}} = x", []),
    ],
)
def test_past_a_limit_it_is_undecided(step, let):
    verdict = derive.verify(step, let=let)
    assert (verdict.verdict, verdict.reason) == ("undecided", "limit")


def test_vast_exponents_do_not_abort_the_process():
    assert derive.verify(r"\lambda^{e^{-x}} = \exp(e^{-x} \log \lambda)", let=r"\lambda: scalar, positive")


def test_a_claim_too_large_to_test_holds_if_it_does_at_every_size():
    assert derive.verify("(X w)^T = w^T X^T", let="X: 60000 x 784").verdict == "holds"
    assert derive.verify("(A B)^T = A^T B^T", let=["A: 1000 x 1000", "B: 1000 x 1000"]).verdict == "undecided"
