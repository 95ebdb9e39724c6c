"""Gaussian integrals over a vector, and the geometric series of a matrix."""

from __future__ import annotations

from derive.algebra.canonical import is_symmetric, same
from derive.algebra.conditions import needing
from derive.algebra.terms import HALF, Term, chain_product, flipped, is_inner_product, join, scaled, split, tidy_product
from derive.expressions import nodes as n
from derive.expressions.build import (
    ONE,
    TWO,
    ZERO,
    add,
    identity,
    inverse,
    is_zero,
    mul,
    neg,
    number,
    power,
    size,
    subtract,
    terms,
    transpose,
    zero,
)
from derive.expressions.distributions import NORMALS
from derive.expressions.node import Node
from derive.latex.printing.write import latex
from derive.rules.analysis.working import NoWayError, apart, attempt, plain
from derive.rules.assumptions import Assumptions
from derive.rules.parts import flipped_chain
from derive.rules.rule import Focus, Rewrite, Topic

RULES = Topic()

_FORM = "x: n; b: n; A: n x n, positive definite"


def _linear(column: Node, x: Node) -> tuple[Node, Node]:
    """The M and c for which it is M x + c."""
    if x not in column.symbols:
        return zero((column.shape[0], x.shape[0])), column
    if column == x:
        return identity(x.shape[0]), zero(x.shape)
    if type(column) is n.Add:
        slopes, offsets = zip(*(_linear(term, x) for term in column.args), strict=True)
        return add(*slopes), add(*offsets)
    term = split(column)
    if is_inner_product(column):
        term = Term(1, (), column.args if x in column.args[-1].symbols else flipped_chain(column))
    front = [join(term.scale), *term.chain[:-1]]
    if not term.chain or term.chain[-1] == column or x in mul(*front).symbols:
        raise NoWayError
    slope, offset = _linear(term.chain[-1], x)
    return mul(*front, slope), mul(*front, offset)


def _sides(scalar: Node, x: Node) -> tuple[Node, Node, Node]:
    """The u, W and v for which it is u^T W v, with x only in u and v."""
    constant, varying = apart(scalar, x)
    match varying.scalars:
        case ((n.Norm(args=(u,)), 2),):
            return u, mul(constant, identity(u.shape[0])), u
        case ((base, 1),) if is_inner_product(base):
            fixed = [k for k, factor in enumerate(base.args) if x not in factor.symbols]
            if set(range(1, len(base.args) - 1)) <= set(fixed):
                middle = chain_product(base.args[1:-1], base.args[-1].shape[0])
                return flipped(base.args[0]), mul(constant, middle), base.args[-1]
    raise NoWayError


def _quadratic(exponent: Node, x: Node) -> tuple[Node, Node, Node]:
    """The P, b and c for which it is -x^T P x / 2 + b^T x + c."""
    curvature, slope, constant = [zero((x.shape[0],) * 2)], [zero(x.shape)], [ZERO]
    for part in terms(plain(exponent)):
        scale, varying = apart(part, x)
        if not varying.scalars:
            constant.append(part)
        elif (
            len(varying.scalars) == 1 and type(bracket := varying.scalars[0][0]) is n.Add and varying.scalars[0][1] == 1
        ):
            for found, more in zip((curvature, slope, constant), _quadratic(bracket, x), strict=True):
                found += [tidy_product(scale, term) for term in terms(more)]
        else:
            u, weight, v = _sides(part, x)
            (m, c), (k, d) = _linear(u, x), _linear(v, x)
            form = tidy_product(flipped(m), weight, k)
            curvature += [scaled(form, -2)] if is_symmetric(form) else [neg(form), neg(flipped(form))]
            slope += [tidy_product(flipped(m), weight, d), tidy_product(flipped(k), flipped(weight), c)]
            constant.append(tidy_product(flipped(c), weight, d))
    return plain(add(*curvature)), plain(add(*slope)), plain(add(*constant))


def _exponent(node: n.Total) -> Node:
    powers = split(node.arg).scalars
    if node.index.scalar or not node.scalar or node.data != (r"\int",) or split(node.arg).coefficient != 1:
        raise NoWayError
    if not powers or not all(base.data == ("exp",) for base, _ in powers):
        raise NoWayError
    return add(*(scaled(base.args[0], k) for base, k in powers))


def _centre(exponent: Node, x: Node) -> Node | None:
    """If it is written as one square."""
    if type(exponent) is n.Add or any(type(base) is n.Add for base, _ in apart(exponent, x)[1].scalars):
        return None
    u, _, v = _sides(exponent, x)
    slope, offset = _linear(u, x)
    return plain(neg(mul(slope, offset))) if same(u, v) and slope in (unit := identity(x.shape[0]), neg(unit)) else None


@RULES.computed(
    "vector-square",
    r"\int \exp\left(b^T x - \frac{1}{2} x^T A x\right) dx = \exp\left(\frac{1}{2} b^T A^{-1} b\right) "
    r"\int \exp\left(-\frac{1}{2} (x - A^{-1} b)^T A (x - A^{-1} b)\right) dx",
    _FORM,
    "complete the square",
)
@attempt
def _complete_square(node: n.Total, _: Assumptions) -> Rewrite | None:
    x, exponent = node.index, _exponent(node)
    precision, slope, constant = _quadratic(exponent, x)
    if is_zero(precision) or _centre(exponent, x) is not None:
        return None
    gap = subtract(x, tidy_product(inverse(precision), slope))
    height = add(constant, tidy_product(number(HALF), flipped(slope), inverse(precision), slope))
    square = n.Call("exp", tidy_product(number(-HALF), transpose(gap), precision, gap))
    found = mul(ONE if is_zero(height) else n.Call("exp", height), node.over(square))
    return Rewrite(found, None, needing(precision, "positive definite"))


@RULES.computed(
    "normal-vector-integral",
    r"\int \exp\left(-\frac{1}{2} (x - b)^T A^{-1} (x - b)\right) dx = (2 \pi)^{\frac{n}{2}} \sqrt{\det A}",
    _FORM,
)
@attempt
def _normal(node: n.Total, _: Assumptions) -> Rewrite | None:
    x, exponent = node.index, _exponent(node)
    precision = _quadratic(exponent, x)[0]
    if is_zero(precision) or (mean := _centre(exponent, x)) is None:
        return None
    term, half = split(precision), n.Div(size(x.shape[0]), TWO)
    matrix, spread = mul(*term.chain), term.scale.raised(-1)
    is_inverse = type(matrix) is n.Inverse
    volume = ONE if type(matrix) is n.Identity else n.Call("sqrt", n.Det(matrix.args[0] if is_inverse else matrix))
    scale = n.Pow(tidy_product(TWO, n.Constant("pi"), join(spread)), half)
    named = latex(n.Distribution(NORMALS[1], mean, tidy_product(join(spread), inverse(matrix))))
    found = mul(scale, volume) if is_inverse or volume == ONE else n.Div(scale, volume)
    needs = needing(matrix.args[0] if is_inverse and not term.scalars else precision, "positive definite")
    return Rewrite(found, f"the kernel of ${named}$, whose density integrates to 1", needs)


@RULES.computed(
    "neumann-series",
    r"\sum_{k=0}^\infty \left(\frac{1}{2 \|A\|_F} A\right)^k = \left(I - \frac{1}{2 \|A\|_F} A\right)^{-1}",
    "A: n x n",
    "the geometric series of a matrix",
)
def _neumann(node: n.Series, _: Focus) -> Rewrite | None:
    """The condition on the norm is enough, and more than is needed."""
    k, term = node.index, split(node.arg)
    powers = [*(base for base, j in term.scalars if j == 1), *term.chain]
    if len(term.chain) != 1 or term.coefficient != 1 or len(powers) != len(term.scalars) + 1 or node.conditions:
        return None
    if not all(type(p) is n.Pow and p.args[1] == k and k not in p.arg.symbols for p in powers):
        return None
    ratio = mul(*(p.args[0] for p in powers))
    found = mul(power(ratio, node.lower), n.Inverse(subtract(identity(ratio.shape[0]), ratio)))
    return Rewrite(found, None, (n.Comparison("<", n.Norm(ratio), ONE),))
