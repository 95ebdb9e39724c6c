"""The signs that an expression can take, as far as its form and the declarations show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce

from derive.algebra.canonical import are_transposes, is_symmetric
from derive.algebra.terms import Term, is_inner_product, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ones
from derive.expressions.distributions import FAMILIES
from derive.expressions.node import Node, memoised
from derive.expressions.queries import is_whole

Signs = frozenset[int]
POSITIVE, NEGATIVE, NOUGHT = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO, ANY = (
    POSITIVE | NOUGHT,
    NEGATIVE | NOUGHT,
    POSITIVE | NEGATIVE,
    frozenset({-1, 0, 1}),
)

_POSITIVE = frozenset({"positive", "probability", "simplex", "size"})
_KEEP_SIGN = ("tanh", "sinh", "arctan", "arcsin", "sign", "erf")


def properties(node: Node) -> frozenset[str]:
    symbol = node.args[0] if isinstance(node, n.Member | n.Apply | n.Entry) else node
    return symbol.properties if isinstance(symbol, n.Symbol) else frozenset()


def signs_of_product(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def _product(factors: Iterable[Signs]) -> Signs:
    return reduce(signs_of_product, factors, POSITIVE)


def _total(parts: Iterable[Signs]) -> Signs:
    def plus(a: Signs, b: Signs) -> Signs:
        return ANY if -1 in signs_of_product(a, b) else frozenset(x or y for x in a for y in b)

    return reduce(plus, parts, NOUGHT)


def _scale(term: Term) -> Signs:
    result = frozenset({(term.coefficient > 0) - (term.coefficient < 0)})
    for base, k in term.scalars:
        held = signs(base) - NOUGHT if k < 0 else signs(base)  # a written denominator exists
        result = signs_of_product(result, held if k.numerator % 2 and k.denominator % 2 else frozenset(map(abs, held)))
    return result


@memoised
def signs(node: Node) -> Signs:
    """Of a scalar, or of a matrix's entries."""
    term = split(node)
    if not term.coefficient:
        return NOUGHT
    if term.scalars != ((node, 1),) and term.chain != (node,):
        return reduce(signs_of_product, (signs(f) for f in term.chain), _scale(term)) if _dense(term.chain) else ANY
    kind, args, held = type(node), node.args, properties(node)
    if held & _POSITIVE or kind in (n.Constant, n.Ones) or (node.scalar and "positive definite" in held and not args):
        return POSITIVE
    if held & {"nonnegative", "binary"} or kind is n.Identity:
        return NONNEGATIVE
    if held & {"negative", "nonpositive"}:
        return NEGATIVE if "negative" in held else NONPOSITIVE
    if "nonzero" in held and node.scalar and not args:
        return NONZERO
    if kind is n.Add:
        return _complement(args) or _total(map(signs, args))
    if kind in (n.Sum, n.Transpose, n.Vec, n.Entry, n.Expectation, n.Stack):
        return _total([signs(args[0])] * 2)
    if kind is n.Hadamard:
        odd = [f for f in dict.fromkeys(args) if args.count(f) % 2]
        squares: list[Signs] = [frozenset(map(abs, signs(f))) for f in args if f not in odd]
        return _product([*map(signs, odd), *squares])
    if kind is n.Div:
        return signs_of_product(signs(args[0]), signs(args[1]) - NOUGHT)
    if kind is n.Norm:
        return (
            frozenset(map(abs, signs(args[0]))) if 0 not in signs(args[0]) or signs(args[0]) == NOUGHT else NONNEGATIVE
        )
    if kind is n.Softmax or (kind in (n.Pow, n.Product) and node.scalar and signs(args[0]) == POSITIVE):
        return POSITIVE
    if kind is n.BetaFunction and all(signs(arg) <= NONNEGATIVE for arg in args):
        return POSITIVE
    if isinstance(node, n.Call):
        return _function(node)
    if isinstance(node, n.Indicator | n.Cases | n.Extremum | n.Largest | n.Smallest):
        return _by_cases(node)
    if type(node) is n.Density and _is_inside_support(node):
        return POSITIVE
    if isinstance(node, n.Probability | n.Law | n.Density):
        return NONNEGATIVE
    if kind is n.Conditional or kind is n.Average:
        return _total([signs(args[0])] * 2) if kind is n.Average else signs(node.moment)
    if is_inner_product(node):
        return _chain(args) & (_product(map(signs, args)) if _dense(args) else ANY)
    if kind is n.Trace:
        return _trace(args[0])
    if kind is n.Det:
        return (
            definiteness(args[0]) if definiteness(args[0]) <= NONNEGATIVE else NONZERO if invertible(args[0]) else ANY
        )
    is_choice = kind is n.Binomial and signs(args[0]) <= NONNEGATIVE and all(map(is_whole, args))
    return NONNEGATIVE if is_choice or (kind is n.Variance and node.scalar) else ANY


def _by_cases(node: Node) -> Signs:
    if type(node) is n.Extremum:
        pick = max if node.name == "max" else min
        return reduce(lambda a, b: frozenset(pick(x, y) for x in a for y in b), map(signs, node.args))
    values = node.args[::2] if type(node) is n.Cases else node.args[:1]
    return NONNEGATIVE if type(node) is n.Indicator else frozenset().union(*map(signs, values))


def _is_inside_support(density: n.Density) -> bool:
    family = density.distribution.family
    has_fixed_ends = family.name in FAMILIES and not family.needs and not any(end.isalpha() for end in family.support)
    return has_fixed_ends and properties(density.args[0]) >= set(family.variable.split(", ")[1:])


def _is_count(node: Node) -> bool:
    """Whether its factorial, where it has one, is positive."""
    return signs(node) <= NONNEGATIVE or is_whole(node)


def _dense(chain: Sequence[Node]) -> bool:
    """Whether the factors' entries each keep one sign, so that their product's do."""
    return all(not signs(f) >= NONZERO for f in chain)


def _complement(parts: tuple[Node, ...]) -> Signs | None:
    """The sign of 1 - p or p - 1, for a p between 0 and 1."""
    negated = [part.args[0] for part in parts if type(part) is n.Neg]
    if len(parts) != 2 or len(negated) != 1:
        return None
    plus, minus = next(part for part in parts if type(part) is not n.Neg), negated[0]
    for unit, p, sign in ((plus, minus, POSITIVE), (minus, plus, NEGATIVE)):
        if unit == ones(unit.shape):
            if "probability" in properties(p) or (isinstance(p, n.Call) and p.name in ("sigmoid", "Phi")):
                return sign
            if "binary" in properties(p):
                return sign | NOUGHT
    return None


def _function(call: n.Call) -> Signs:
    if call.name in ("Phi", "trigamma") or (call.name == "gamma" and _is_count(call.arg)):
        return POSITIVE
    if call.name in ("exp", "sigmoid", "cosh") or (call.name == "factorial" and _is_count(call.arg)):
        return POSITIVE
    if call.name == "relu":
        return frozenset(max(sign, 0) for sign in signs(call.arg))
    if call.name in ("gamma", "factorial"):
        return NONZERO
    if call.name in ("abs", "sqrt"):
        return frozenset(map(abs, signs(call.arg)))
    if call.name == "log" and "probability" in properties(call.arg):
        return NEGATIVE
    return signs(call.arg) if call.name in _KEEP_SIGN else ANY


@memoised
def definiteness(node: Node) -> Signs:
    """Of the eigenvalues of a symmetric matrix. `ANY` for other matrices."""
    if node.scalar:
        return signs(node)
    term = split(node)
    if term.chain != (node,):
        return signs_of_product(_scale(term), _chain(term.chain))
    kind, args, held = type(node), node.args, properties(node)
    if kind is n.Zero:
        return NOUGHT
    if kind is n.Identity or "positive definite" in held or held >= {"diagonal", "positive"}:
        return POSITIVE
    if kind is n.Variance or "positive semidefinite" in held or held >= {"diagonal", "nonnegative"}:
        return NONNEGATIVE
    if kind in (n.Add, n.Sum, n.Expectation):
        return _total(map(definiteness, args if kind is n.Add else args[:1] * 2))
    if kind is n.Transpose or kind is n.Inverse:
        return definiteness(args[0]) - (NOUGHT if kind is n.Inverse and definiteness(args[0]) != ANY else set())
    if kind is n.Diag and args[0].shape[1] == 1:
        return signs(args[0])
    if kind in (n.Kronecker, n.Hadamard) or (kind is n.Pow and definiteness(args[0]) == POSITIVE):
        return _product(map(definiteness, args)) if kind is not n.Pow else POSITIVE
    return ANY


def _chain(chain: Sequence[Node]) -> Signs:
    """B^T M B has the signs of M, and is singular unless B has full column rank."""
    if len(chain) < 2:
        return definiteness(chain[0]) if chain else POSITIVE
    if not are_transposes(chain[0], chain[-1]):
        return ANY
    inner = _chain(chain[1:-1])
    return (
        inner
        if invertible(chain[-1]) or "nonzero" in properties(chain[-1]) or type(chain[-1]) is n.Ones
        else inner | NOUGHT
    )


def _trace(matrix: Node) -> Signs:
    """tr(PQ) is not negative where P and Q are positive semidefinite."""
    term = split(matrix)
    found = ANY
    for turn in range(len(term.chain)):
        chain = term.chain[turn:] + term.chain[:turn]
        for cut in range(len(chain)):
            found &= signs_of_product(_chain(chain[:cut]), _chain(chain[cut:]))
    return signs_of_product(_scale(term), found)


@memoised
def invertible(node: Node) -> bool:
    """Whether the declarations show it, or it is itself an inverse."""
    if node.scalar:
        return 0 not in signs(node)
    if node.shape[0] != node.shape[1]:
        return False
    term = split(node)
    if term.chain != (node,):
        return invertible(join(term.scale)) and all(map(invertible, term.chain))
    if type(node) is n.Inverse or properties(node) & {"invertible", "orthogonal", "full rank"}:
        return True
    return invertible(node.args[0]) if type(node) in (n.Transpose, n.Pow) else 0 not in definiteness(node)


def is_diagonal(node: Node) -> bool:
    term = split(node)
    if term.chain != (node,):
        return all(map(is_diagonal, term.chain))
    if type(node) in (n.Inverse, n.Transpose, n.Pow, n.Add):
        return all(map(is_diagonal, node.args))
    square = node.shape[0] == node.shape[1]
    return square and (type(node) in (n.Identity, n.Diag) or "diagonal" in properties(node))


def has_property(node: Node, name: str) -> bool:
    """Whether the node is known to have a property of `let`."""
    match name:
        case "symmetric":
            return is_symmetric(node)
        case "positive definite":
            return definiteness(node) == POSITIVE
        case "positive semidefinite":
            return definiteness(node) <= NONNEGATIVE
        case "positive":
            return signs(node) == POSITIVE
        case "nonnegative":
            return signs(node) <= NONNEGATIVE
        case "negative":
            return signs(node) == NEGATIVE
        case "nonpositive":
            return signs(node) <= NONPOSITIVE
        case "nonzero in every entry":
            return 0 not in signs(node)
        case "nonzero":
            return 0 not in signs(node) or invertible(node) or (name in properties(node) and type(node) is not n.Entry)
        case "invertible":
            return invertible(node)
        case "diagonal":
            return is_diagonal(node)
    return name in properties(node)
