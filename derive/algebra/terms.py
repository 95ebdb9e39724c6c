"""A product seen as a number, powers of scalars, and a chain of matrices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, identity, is_zero, mul, neg, number, power, transpose, value_of, zero
from derive.expressions.node import Node, memoised
from derive.expressions.shapes import Dim

Rational = int | Fraction
Power = tuple[Node, Rational]
HALF = Fraction(1, 2)
_ANALYSIS = (n.Integral, n.Series, n.Limit, n.Evaluated)  # they stand after a fraction, and not on top of it
_LARGEST_BITS = 4096  # a power of a number is worked out only up to this size


class Term(NamedTuple):
    coefficient: Rational = 1
    scalars: tuple[Power, ...] = ()
    chain: tuple[Node, ...] = ()

    def times(self, other: Term) -> Term:
        return Term(self.coefficient * other.coefficient, self.scalars + other.scalars, self.chain + other.chain)

    def raised(self, exponent: int) -> Term:
        """A scalar term to a whole power."""
        coefficient = 1 if self.coefficient == 1 else exact(Fraction(self.coefficient) ** exponent)
        return Term(coefficient, tuple((base, k * exponent) for base, k in self.scalars))

    def part(self, keep: Callable[[Node], object]) -> tuple[Term, Term]:
        """The scalars that `keep` accepts with the chain, and the other scalars with the number."""
        kept = tuple(p for p in self.scalars if keep(p[0]))
        others = tuple(p for p in self.scalars if not keep(p[0]))
        return Term(1, kept, self.chain), Term(self.coefficient, others)

    @property
    def scale(self) -> Term:
        return Term(self.coefficient, self.scalars)


def exact(value: Rational) -> Rational:
    """Whole numbers as `int`, which is many times faster than `Fraction`."""
    return value.numerator if value.denominator == 1 else value


def ratio(a: Rational, b: Rational) -> Rational:
    return a if b == 1 else exact(Fraction(a) / b)


@memoised
def split(node: Node) -> Term:
    kind, args = type(node), node.args
    if type(node) is n.Number:
        return Term(exact(node.value))
    if kind is n.Neg:
        term = split(args[0])
        return Term(-term.coefficient, term.scalars, term.chain)
    if kind is n.Mul:
        return _split_product(node)
    if kind is n.Div and args[1].scalar and split(args[1]).coefficient:
        return split(args[0]).times(split(args[1]).raised(-1))
    if not node.scalar:
        return Term(0 if kind is n.Zero else 1, (), (node,))
    if kind is n.Transpose:
        return split(args[0])
    if type(node) is n.Call and node.name == "sqrt":
        return Term(1, ((args[0], HALF),))
    if kind is n.Pow and args[0] == ONE:
        return Term()
    exponent = -1 if kind is n.Inverse else value_of(args[1]) if kind is n.Pow else None
    if exponent is not None:
        base = split(args[0])
        if base == Term() or (not base.coefficient and exponent > 0):
            return base
        bits = max(abs(base.coefficient.numerator), base.coefficient.denominator).bit_length() - 1
        if exponent.denominator == 1 and base.coefficient and bits * abs(int(exponent)) < _LARGEST_BITS:
            return base.raised(int(exponent))
        return Term(1, ((args[0], exact(exponent)),))
    return Term(1, ((node, 1),))


def _split_product(node: Node) -> Term:
    coefficient: Rational = 1
    scalars: list[Power] = []
    chain: list[Node] = []
    for factor in node.args:
        term = split(factor)
        coefficient = coefficient * term.coefficient if term.coefficient != 1 else coefficient
        scalars += term.scalars
        chain += term.chain
    chain = [f for f in chain if type(f) is not n.Identity] or chain[:1]
    term = Term(exact(coefficient), tuple(scalars), tuple(chain))
    return with_inner_products(term) if node.scalar else term


def is_inner_product(node: Node) -> bool:
    """Whether it is a row, any matrices, then a column, and nothing else."""
    return type(node) is n.Mul and node.scalar and split(node) == (1, ((node, 1),), ())


def with_inner_products(term: Term) -> Term:
    """Moves each run of the chain that is a scalar, such as x^T A y, to the scalars."""
    scalars = list(term.scalars)
    chain: list[Node] = []
    start = None
    for factor in term.chain:
        start = len(chain) if factor.shape[0] == 1 else start
        chain.append(factor)
        if factor.shape[1] == 1 and start is not None:
            scalars.append((n.Mul(*chain[start:]), 1))
            del chain[start:]
            start = None
    return Term(term.coefficient, tuple(scalars), tuple(chain))


def join(term: Term) -> Node:
    """The term as a person would write it: sign, plain factors, then the bulky ones."""
    coefficient, scalars, chain = term
    if not coefficient:
        return zero(mul(*chain).shape)
    if coefficient == 1 and not scalars:
        return mul(*chain)
    ordered = sorted(scalars, key=lambda p: (_bulk(p[0]), isinstance(p[0], n.Symbol) and not p[0].is_size))
    above = [(base, k) for base, k in ordered if k > 0]
    below = [(base, -k) for base, k in ordered if k < 0]
    if not below:
        return mul(number(coefficient), *_powers(above), *chain)
    if above and isinstance(above[-1][0], _ANALYSIS) and not any(_bulk(base) == 4 for base, _ in below):
        others = (*above[:-1], *((base, -k) for base, k in below))
        return mul(join(Term(coefficient, others)), *_powers(above[-1:]), *chain)
    denominator = mul(number(coefficient.denominator), *_powers(below))
    top = number(abs(coefficient.numerator))
    if all(_bulk(base) == 0 for base, _ in below):
        plain = [p for p in above if _bulk(p[0]) < (2 if chain or len(above) > 1 else 3)]
        rest = [p for p in above if p not in plain]
        product = mul(n.Div(mul(top, *_powers(plain)), denominator), *_powers(rest), *chain)
    elif chain and len(chain) <= 2 and not any(_bulk(base) for base, _ in above) and type(chain[0]) is not n.Identity:
        product = n.Div(mul(top, *_powers(above), *chain), denominator)
    else:
        product = mul(n.Div(mul(top, *_powers(above)), denominator), *chain)
    return neg(product) if coefficient < 0 else product


def _powers(powers: Iterable[Power]) -> list[Node]:
    return [n.Call("sqrt", base) if k == HALF else power(base, k) for base, k in powers]


def _bulk(base: Node) -> int:
    """0 for a letter, 1 for a member, 2 for a bracket, 3 for a function or product, 4 for a sum."""
    if isinstance(base, n.Symbol | n.Number | n.Constant):
        return 0
    if isinstance(base, n.Member | n.Entry):
        return 1
    return 4 if isinstance(base, n.Binder | n.Derivative | n.Differential) else 2 if type(base) is n.Add else 3


def tidy_product(*operands: Node) -> Node:
    """The product, with its numbers, signs and fractions gathered."""
    return join(split(mul(*operands)))


def scaled(node: Node, factor: Rational) -> Node:
    term = split(node)
    return node if factor == 1 else join(term._replace(coefficient=exact(term.coefficient * factor)))


def chain_product(chain: Sequence[Node], size: Dim = 1) -> Node:
    """The product of a run of a chain. An empty run is the identity of that size."""
    return mul(*chain) if chain else identity(size)


def flipped(node: Node) -> Node:
    """The transpose, with a product reversed."""
    term = split(node)
    if len(term.chain) == 1 and not term.scalars and term.coefficient == 1:
        return transpose(term.chain[0])
    return join(term._replace(chain=tuple(map(transpose, reversed(term.chain))))) if term.chain else node


def leading_positive(parts: Sequence[Node]) -> Node:
    """The sum, started from a positive term where the first is negative and there are only two."""
    if len(parts) == 2 and type(parts[0]) is n.Neg and type(parts[1]) is not n.Neg:
        return add(parts[1], parts[0])
    return add(*parts)


def rebuilt(node: Node, args: Sequence[Node]) -> Node:
    """The node on new operands, without the brackets, ones and zeros that they make idle."""
    kind = type(node)
    if kind is n.Add:
        return add(*args)
    if kind is n.Mul:
        return mul(*args)
    if kind is n.Neg:
        return neg(args[0])
    if kind is n.Transpose:
        return transpose(args[0])
    if kind is n.Div and args[1] == ONE:
        return args[0]
    if kind in (n.Sum, n.Trace) and type(args[0]) is n.Neg:
        return neg(rebuilt(node, [args[0].args[0], *args[1:]]))
    if kind is n.Hadamard:
        args = [f for arg in args for f in (arg.args if type(arg) is n.Hadamard else (arg,))]
    new = node.rebuild(args)
    scaling = args if isinstance(node, n.Multilinear) else args[: isinstance(node, n.Linear | n.Div | n.Norm)]
    return zero(new.shape) if any(map(is_zero, scaling)) else new
