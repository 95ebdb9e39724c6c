"""Forms of a scalar that show its sign: products, and sums of squares."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.algebra.entailment import signs_given
from derive.algebra.gap import from_atoms, reduced
from derive.algebra.monotony import possible_signs
from derive.algebra.rational import Field
from derive.algebra.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from derive.algebra.terms import Term, flipped, is_inner_product, join, leading_positive, scaled, split, tidy_product
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import TWO, ZERO, add, mul, number, power, subtract, terms
from derive.expressions.node import Node
from derive.expressions.walk import substitute, transform

_DEEPEST = 5  # squares that are completed one after another


def factored(scalar: Node) -> Node:
    try:
        field, top, bottom = reduced(scalar)
        return from_atoms(field.factored(top, bottom))
    except (LimitError, ZeroDivisionError):
        return scalar


def signed_form(
    scalar: Node, facts: Sequence[Node], pay: Callable[[Node], object] = id, depth: int = _DEEPEST
) -> Node | None:
    """It is factored, and squares are completed in each factor whose sign the facts leave open.

    `pay` is called with each scalar that is worked on, and may raise an error to end the work.
    """
    pay(scalar)
    form = split(factored(scalar))
    whole = Term(form.coefficient)
    for base, k in form.scalars:
        if k.numerator % 2 and {-1, 1} <= possible_signs(base, facts):
            if (squares := _as_squares(base, facts, pay, depth)) is None:
                return None
            whole, base = whole.times(Term(squares[0])), squares[1]
        whole = whole.times(Term(1, ((base, k),)))
    return join(whole)


def _as_squares(
    total: Node, facts: Sequence[Node], pay: Callable[[Node], object], depth: int
) -> tuple[int, Node] | None:
    """A sign, and a sum with no negative term."""
    if type(total) is not n.Add or not depth:
        return None
    field = Field(total)
    top, bottom = field.quotient(total)
    for slot, (base, degree) in enumerate(field.atoms if bottom.is_constant() else ()):
        coefficients = [n.Div(c, field.expanded(bottom)) for c in field.coefficients(top, slot)]
        half, is_odd = divmod(len(coefficients) - 1, 2)
        if is_odd or not half or (leading := signs_given(coefficients[-1], facts)) not in (POSITIVE, NEGATIVE):
            continue
        (sign,) = leading
        x, lower = power(base, degree * half), coefficients[half]
        shift = field_form(n.Div(lower, mul(TWO, coefficients[-1])))
        square = tidy_product(factored(scaled(coefficients[-1], sign)), power(add(x, shift), 2))
        rest = signed_form(subtract(scaled(total, sign), square), facts, pay, depth - 1)
        if rest is not None and possible_signs(rest, facts) <= NONNEGATIVE:
            return sign, add(square, rest)
    return None


def field_form(scalar: Node) -> Node:
    """Multiplied out if it is a polynomial, and else factored."""
    field = Field(scalar)
    top, bottom = field.quotient(scalar)
    return field.expanded(top / bottom) if bottom.is_constant() else field.factored(top, bottom)


def as_squared_lengths(scalar: Node, facts: Sequence[Node]) -> Node | None:
    """A sum of inner products, or of covariances, as one of squared norms or of variances."""
    names: dict[Node, Node] = {}
    kinds: set[type[Node]] = set()

    def as_product(part: Node) -> Node | None:
        if (pair := _paired(part)) is None:
            return None
        kinds.add(n.Variance if isinstance(part, n.Moment) else n.Norm)
        return n.Mul(*(names.setdefault(u, n.Symbol(rf"\diamond_{len(names)}")) for u in pair))

    plain = transform(_with_inner_products(scalar), as_product)
    if len(kinds) != 1 or len({u.shape for u in names}) != 1 or (form := signed_form(plain, facts)) is None:
        return None
    vectors = {name: u for u, name in names.items()}

    def as_length(part: Node) -> Node | None:
        if type(part) is not n.Pow or part.args[1] != TWO or part.symbols.isdisjoint(vectors):
            return None
        weights = [factored(substitute(part.arg, {x: number(int(x == name)) for x in vectors})) for name in vectors]
        u = leading_positive(terms(add(*map(tidy_product, weights, vectors.values()))))
        return n.Variance(u) if n.Variance in kinds else power(n.Norm(u), 2)

    found = transform(form, as_length)
    return found if found.symbols.isdisjoint(vectors) else None


def _with_inner_products(scalar: Node) -> Node:
    """With each inner product in a bracket of its own."""
    parts = (split(term) for term in terms(scalar))
    return n.Add(*(n.Mul(number(t.coefficient), *(n.Pow(b, number(k)) for b, k in t.scalars)) for t in parts), ZERO)


def _paired(node: Node) -> tuple[Node, Node] | None:
    if isinstance(node, n.Variance | n.Covariance) and node.scalar:
        return node.args[0], node.args[-1]
    if type(node) is n.Pow and type(node.arg) is n.Norm and node.args[1] == TWO:
        return node.arg.arg, node.arg.arg
    if is_inner_product(node):
        cut = len(node.args) // 2
        return flipped(mul(*node.args[:cut])), mul(*node.args[cut:])
    return None
