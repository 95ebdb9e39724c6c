import pytest

import derive

LET = ["X: n x p", "y: n", "w: p"]


def test_going_on_from_a_line():
    derivation = derive.minimize(r"\|y - Xw\|^2", wrt="w", let=LET)
    line = next(k for k, step in enumerate(derivation.steps) if derive.latex(step.expr) == "X^T X w = X^T y")
    ended = derivation.up_to(line).both_sides("multiply", "(X^T X)^{-1}").apply("cancel-inverse")
    assert (ended.result, ended.solved) == (derivation.result, True)
    assert ended.conditions == ("X^T X is invertible",)


def test_numbers_cancel_on_both_sides():
    assert derive.latex(derive.start("2Xw = 4y", let=LET).both_sides("divide", "2").result) == "X w = 2 y"


def test_a_rule_by_name_either_way():
    forward = derive.start("(Xw)^T y", let=LET).apply("transpose-product")
    assert derive.latex(forward.result) == "w^T X^T y"
    assert derive.latex(forward.apply("transpose-product", backwards=True).result) == "(X w)^T y"


def test_ones_own_line_is_verified():
    begun = derive.start("(y - Xw)^T y", let=LET)
    assert begun.then("y^T y - w^T X^T y").steps[-1].reason
    with pytest.raises(derive.DeriveError, match="not added"):
        begun.then("y^T y + w^T X^T y")


def test_ones_own_equation_is_verified():
    begun = derive.start("X^T (y - Xw) = 0", let=LET)
    assert derive.latex(begun.then("X^T X w = X^T y").result) == "X^T X w = X^T y"
    with pytest.raises(derive.DeriveError, match="not added"):
        begun.then("Xw = y")


@pytest.mark.parametrize(
    ("move", "complaint"),
    [
        (lambda d: d.apply("double-inverse"), "fits nowhere"),
        (lambda d: d.apply("multiply-ou"), "Did you mean multiply-out"),
        (lambda d: d.both_sides("add", "w"), "cannot add"),
        (lambda d: d.both_sides("twist"), "no operation"),
        (lambda d: d.up_to(5), "no line 5"),
    ],
)
def test_a_move_that_cannot_be_made(move, complaint):
    with pytest.raises(derive.DeriveError, match=complaint):
        move(derive.start("Xw = y", let=LET))
