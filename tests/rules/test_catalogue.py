"""What every rule is tested for, without asking."""

import pytest

import derive
from derive.algebra.canonical import same
from derive.engine.prove import prove
from derive.expressions import nodes as n
from derive.expressions.build import add, mul
from derive.expressions.queries import has_inequality
from derive.expressions.walk import ordered_symbols, substitute, subterms
from derive.oracle.decide import Oracle
from derive.rules.catalogue import RULES, TOPICS
from derive.rules.patterns import ALONG
from derive.rules.rule import Focus

BUILT_IN = [RULES[rule.name] for module in TOPICS.values() for rule in module.RULES]
IDENTITIES = [rule for rule in BUILT_IN if isinstance(rule.statement, n.Equation)]


def each(rules):
    return pytest.mark.parametrize("rule", list(rules), ids=lambda rule: rule.name)


def example(rule):
    """The identity, with each symbol that it differentiates made to vary."""
    statement = rule.statement
    if rule.stage == "vector-chain":
        u, x = (next(s for s in statement.symbols if s.name == name) for name in "ux")
        return substitute(statement, {u: n.Call("sin", mul(n.Symbol("M", (u.shape[0], x.shape[0])), x))})
    if ALONG not in statement.symbols:
        return statement
    functions = {part.arg for part in subterms(statement) if isinstance(part, n.Apply)}
    moving = [s for s in ordered_symbols(statement) if s not in (ALONG, *functions) and s.name not in rule.constant]
    bent = {s: add(s, mul(n.Call("sin", ALONG), n.Symbol(s.name + "_{1}", s.shape))) for s in moving}
    return substitute(statement, bent)


def test_names_are_unique():
    assert len({rule.name for rule in BUILT_IN}) == len(BUILT_IN)


@each(BUILT_IN)
def test_the_identity_holds(rule):
    statement = example(rule)
    oracle = Oracle(lenient=True)
    outcome = oracle.decide(statement)
    assert outcome.status == "equal" or (has_inequality(statement) and outcome.points)


@each(rule for rule in BUILT_IN if rule.stage == "bounds" and isinstance(rule.statement, n.Comparison))
def test_an_inequality_is_proved(rule):
    assert prove(rule.statement)


@each(rule for rule in IDENTITIES if rule.by_hand and not (rule.function or rule.stage))
def test_a_step_by_hand_may_cite_it_for_its_own_example(rule):
    assert rule.by_hand(*rule.statement.args)


@each(rule for rule in IDENTITIES if not rule.bounding and (rule.function or rule.stage or not rule.by_hand))
def test_it_rewrites_its_own_left_side_to_its_right(rule):
    statement = example(rule)
    found = rule.apply(statement.lhs, Focus())
    assert found, "the rule does not fit its own example"
    assert same(found.node, statement.rhs) or (
        ALONG in statement.symbols and Oracle().confirms(found.node, statement.rhs)
    )


def test_a_rule_of_ones_own_is_tested_and_then_used(monkeypatch):
    monkeypatch.setattr("derive.api.identities._current", RULES)
    earlier = derive.identities()
    derive.add_rule("push-through", "(I + AB)^{-1} A = A (I + BA)^{-1}", let=["A: m x n", "B: n x m"])
    derivation = derive.start("(I + X X^T)^{-1} X y", let="X: n x p").apply("push-through")
    assert derive.latex(derivation.result) == "X (I + X^T X)^{-1} y"
    assert derivation.steps[-1].rule in derive.identities()
    assert "push-through" not in earlier and "push-through" not in RULES


@pytest.mark.parametrize(
    ("name", "identity", "complaint"),
    [
        ("swap", "AB = BA", "is wrong"),
        ("loose", "A - A = B - B", "on the right only"),
        ("collect", "A + B = B + A", "already a rule"),
    ],
)
def test_a_bad_rule_is_refused(name, identity, complaint):
    before = derive.identities()
    with pytest.raises(derive.DeriveError, match=complaint):
        derive.add_rule(name, identity, let=["A: n x n", "B: n x n"])
    assert derive.identities() is before
