"""Whether a line is the one before it, but for a factor that is free of some variables."""

from __future__ import annotations

from derive.algebra.canonical import same
from derive.algebra.signs import NOUGHT, signs
from derive.expressions import nodes as n
from derive.expressions.queries import conjuncts, depends, root
from derive.kernel.record import Certificate
from derive.kernel.refusals import insist
from derive.kernel.tester import Tester


def check_proportion(certificate: Certificate, tester: Tester) -> None:
    """The earlier line is the `factor` times the later, and no definition ties that factor to the `variables`."""
    factor, variables = certificate.bindings["factor"], certificate.bindings["variables"]
    insist(certificate.rule == "proportional" and variables, "no rule makes {} proportional", certificate.after)
    varying, equations = list(variables), [s for s in conjuncts(*tester.oracle.statements) if type(s) is n.Equation]
    for _ in equations:
        varying += [root(e.lhs) for e in equations if depends(e.rhs, *varying) and root(e.lhs) not in varying]
    is_constant = factor.scalar and signs(factor) != NOUGHT and not depends(factor, *varying)
    insist(is_constant, "{} is no constant factor", factor)
    if not same(certificate.before, product := n.Mul(factor, certificate.after)):
        tester.on_every_branch(certificate.before, product, certificate.conditions)
        tester.equal(certificate.before, product, certificate.conditions)
