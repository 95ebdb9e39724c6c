"""What the kernel asks of the oracle."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from derive.algebra.canonical import signature
from derive.algebra.signs import POSITIVE, signs
from derive.expressions import nodes as n
from derive.expressions.build import TWO
from derive.expressions.node import Node, memoised
from derive.expressions.queries import conjuncts, differing_parts, has, is_piecewise, is_statement, root
from derive.expressions.walk import subterms
from derive.kernel.refusals import insist, insist_on
from derive.oracle.decide import Oracle


class _Branch(NamedTuple):
    form: Hashable
    deciding: frozenset[n.Symbol]  # those whose values say which of its laws hold


_NONE: frozenset[_Branch] = frozenset()


class Tester:
    """Tests claims under one problem's premises, and keeps its points from one claim to the next."""

    def __init__(self, premises: Sequence[Node], domain: Sequence[Node] = ()) -> None:
        domain = [formula for formula in domain if not any(map(is_limit_of_integral, subterms(formula)))]
        self.oracle = Oracle(premises, domain)
        self._named = {root(s.variable) for s in conjuncts(*premises) if type(s) is n.Distributed}
        cheap = [formula for formula in domain if not (self._named and has(formula, n.Moment, n.Conditional))]
        self._quick = Oracle(premises, cheap, frugal=True) if premises else self.oracle
        self._bare = Oracle()
        self._unnamed = Oracle([s for s in conjuncts(*premises) if type(s) is not n.Distributed], frugal=True)
        self._constant = Oracle([s for s in conjuncts(*premises) if not _is_random(s)], frugal=True)
        self._confirmed: set[tuple[Node, Node]] = set()

    def equal(self, left: Node, right: Node, assuming: Sequence[Node] = ()) -> None:
        """Refuses unless they agree wherever both have a value. Statements must agree side by side."""
        if left == right or (left, right) in self._confirmed:
            return
        if is_statement(left) or is_statement(right):
            alike = type(left) is type(right) and left.data == right.data and len(left.args) == len(right.args)
            insist(alike, "{} is not {} rewritten", right, left)
            for old, new in zip(left.args, right.args, strict=True):
                self.equal(old, new, assuming)
        elif (
            self._holds_under_any_law(left, right)
            or self._quick.confirms(left, right)
            or self._is_identity(*differing_parts(left, right))
        ):
            self._confirmed.add((left, right))
        elif self._are_limits_of_equals(left, right, assuming):
            return
        elif not (self._named and assuming and self._quick.given(*assuming).confirms(left, right)):
            insist_on(self.oracle.given(*assuming).check(left, right), "{} equals {}", left, right)

    def _are_limits_of_equals(self, left: Node, right: Node, assuming: Sequence[Node]) -> bool:
        """An integral can be estimated over an ordinary range, where it cannot over one that grows."""
        if not has(left, n.Limit) or (type(left), left.data, len(left.args)) != (
            type(right),
            right.data,
            len(right.args),
        ):
            return False
        if is_limit_of_integral(left) and left.args[1:] == right.args[1:]:
            return self.oracle.given(*assuming).confirms(left.args[0], right.args[0])
        return all(
            a == b or self._are_limits_of_equals(a, b, assuming) for a, b in zip(left.args, right.args, strict=True)
        )

    def _holds_under_any_law(self, left: Node, right: Node) -> bool:
        """As the tower rule does. Tables of a few outcomes show it, where several densities would be slow."""
        if has(n.System(*self._unnamed.statements), n.Series) and not _is_random(n.System(left, right)):
            return self._constant.confirms(left, right)
        parts = differing_parts(left, right)
        are_open = [has(part, n.Moment, n.Conditional) for part in parts]
        parts = parts if any(are_open) else (left, right)
        is_general = all(has(part, n.Moment, n.Conditional) and not has(part, n.Distribution) for part in parts)
        present = self._named & n.System(*self._unnamed.statements, *parts).symbols
        is_slow = len(present) > 1 or any(symbol.places for symbol in present)
        return is_general and is_slow and self._unnamed.confirms(*parts)

    def _is_identity(self, left: Node, right: Node) -> bool:
        """What holds under no assumption holds under any, and such points are easier to draw."""
        both = n.System(left, right)
        limits = (part for part in subterms(both) if isinstance(part, n.Domain))  # an outer index may empty a range
        is_alone = not has(both, n.Functional) and not any(s.is_index for d in limits for s in d.symbols & both.symbols)
        return is_alone and self._bare.confirms(left, right)

    def on_every_branch(self, before: Node, after: Node, assuming: Sequence[Node]) -> None:
        """Refuses a step that takes roots, logarithms or absolute values apart, and fails at some sign."""
        kept = _in_means if has(n.System(before, after), n.Moment, n.Averaging, n.Conditional) else _branches
        if not is_statement(before) and kept(before) != kept(after):
            oracle = self.oracle.under((*self.oracle.statements, *assuming), [before])
            for each in (oracle, *(oracle.given(n.Equation(k, TWO)) for k in _exponents_of_scales(before))):
                insist(not each.finds_counterexample(n.Equation(before, after)), "{} is not always {}", before, after)


def _exponents_of_scales(node: Node) -> list[Node]:
    """The k of an integral of (t / b)^k. A negative b shows only at an even k, which points seldom have."""
    powers = (part for part in subterms(node.arg) if type(part) is n.Pow) if type(node) is n.Integral else ()
    scaled = (p for p in powers if p.arg.symbols - node.symbols and p.arg.symbols & node.symbols)
    return list(dict.fromkeys(p.args[1] for p in scaled if type(p.args[1]) is n.Symbol and p.args[1] in node.symbols))


def is_limit_of_integral(node: Node) -> bool:
    return type(node) is n.Limit and has(node, n.Integral)


def _is_random(node: Node) -> bool:
    return any("random" in symbol.properties for symbol in node.symbols)


def _in_means(node: Node) -> set[Hashable]:
    """A mean runs through every branch of a density, and a positive operand has only one."""
    parts = (part for part in subterms(node) if is_piecewise(part) and type(part) is not n.Density)
    return {
        (part.data, *map(signature, part.args))
        for part in parts
        if not isinstance(part, n.Call | n.Pow) or signs(part.arg) != POSITIVE
    }


@memoised
def _branches(node: Node) -> frozenset[_Branch]:
    """Its parts whose laws depend on signs. A step that keeps them all is algebra in them."""
    inner = _NONE.union(*map(_branches, node.args if has(node, n.Call, n.Pow) else ()))
    if (
        isinstance(node, n.Integral | n.Series | n.Evaluated) and not node.domain.symbols
    ):  # any one value covers the whole range
        return frozenset(branch for branch in inner if branch.deciding != {node.index})
    if not is_piecewise(node):
        return inner
    operands = node.args[:1] if type(node) is n.Pow else node.args
    deciding = frozenset(symbol for operand in operands for symbol in operand.symbols)
    is_settled = not deciding or (isinstance(node, n.Pow | n.Call) and _is_plainly_positive(node.arg))
    return inner if is_settled else inner | {_Branch((node.data, *map(signature, node.args)), deciding)}


def _is_plainly_positive(node: Node) -> bool:
    """Whether it is made of positive letters and numbers, with no difference."""
    if isinstance(node, n.Add | n.Mul | n.Div) or (type(node) is n.Pow and node.scalar):
        return all(map(_is_plainly_positive, node.args[: 1 if type(node) is n.Pow else None]))
    return node.scalar and not node.args and signs(node) == POSITIVE
