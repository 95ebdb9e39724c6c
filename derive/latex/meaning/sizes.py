"""Sizes that are not known yet, and the equations between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from derive.errors import ShapeError
from derive.expressions.shapes import Dim, add_dims, monomials, multiply_dims
from derive.latex.syntax import Tree

MANY = "?many"  # not 1, but not named yet
LOOSE = "?loose"  # the size of an I: not 1 unless its context says so
_RANK: dict[Dim | None, int] = {None: 0, LOOSE: 1, MANY: 2}


class Size:
    """A union-find cell. Its root's value goes from None through LOOSE and MANY to a `Dim`."""

    __slots__ = ("parent", "value")

    def __init__(self, value: Dim | None = None) -> None:
        self.value = value
        self.parent: Size | None = None

    @property
    def root(self) -> Size:
        while self.parent:
            self = self.parent
        return self

    @property
    def known(self) -> Dim | None:
        while self.parent:
            self = self.parent
        return self.value

    @property
    def named(self) -> bool:
        return self.known not in _RANK

    @property
    def identity(self) -> Size | Dim:
        """Equal for sizes that are known to be equal."""
        return self.dim if self.named else self.root

    @property
    def dim(self) -> Dim:
        """The size, once all is solved."""
        return self.known or 1


ONE = Size(1)


@dataclass
class Formula:
    """`result` is the sum or the product of `operands`, as in a block matrix or a Kronecker product."""

    result: Size
    operands: Sequence[Size]
    product: bool

    def value(self, operands: Sequence[Size]) -> Dim:
        dims = [size.dim for size in operands]
        return reduce(multiply_dims, [1, *dims]) if self.product else add_dims(*dims)


class Sizes:
    """The equations. A rule waits until it can act, and then returns True. All can be undone to a mark."""

    def __init__(self) -> None:
        self.rules: list[Callable[[], bool]] = []
        self.formulas: list[Formula] = []
        self.likely: list[tuple[Size, Size]] = []  # pairs that are equal where nothing forbids it
        self.last_resort: list[tuple[Size, Size]] = []  # the same, but tried later
        self._trail: list[Size] = []

    def unify(self, a: Size, b: Size) -> bool:
        while a.parent:
            a = a.parent
        while b.parent:
            b = b.parent
        if a is b:
            return True
        low, high = _RANK.get(a.value, 3), _RANK.get(b.value, 3)
        if low == high == 3:
            return a.value == b.value
        if low >= high:
            a, b = b, a
        if a.value == MANY and b.value == 1:
            return False
        a.parent = b
        self._trail.append(a)
        return True

    def when_ready(self, rule: Callable[[], bool]) -> None:
        if not rule():
            self.rules.append(rule)

    def propagate(self) -> None:
        before = -1
        while self.rules and before != len(self._trail):
            before = len(self._trail)
            self.rules = [rule for rule in self.rules if not rule()]

    def mark(self) -> tuple[int, list[Callable[[], bool]]]:
        return len(self._trail), self.rules

    def undo(self, mark: tuple[int, list[Callable[[], bool]]]) -> None:
        while len(self._trail) > mark[0]:
            self._trail.pop().parent = None
        self.rules = mark[1]

    def combined(self, tree: Tree, operands: Sequence[Size], product: bool) -> Size:
        """The sum or product of sizes."""
        if len(operands) == 1:
            return operands[0]
        if all(size.named for size in operands):
            self.formulas.append(formula := Formula(Size(), operands, product))
            formula.result.value = formula.value(operands)
            return formula.result
        result = Size(None if product else MANY)
        self.formulas.append(Formula(result, operands, product))

        def decide() -> bool:
            others = [size for size in operands if size.known != 1]
            if any(size.known is None for size in others):
                return False
            if not self.unify(result, Size(MANY) if len(others) > 1 else others[0] if others else ONE):
                raise ShapeError(f"the size of {tree.written} does not fit its context", tree.place)
            return True

        if product:
            self.when_ready(decide)
        return result

    def name(self, wanted: Sequence[Size], letters: Iterator[str]) -> None:
        """Gives each wanted size a value: what the formulas imply, or else a letter of its own."""
        self._evaluate()
        self._match_formulas()
        self._evaluate()
        for a, b in (*self.likely, *self.last_resort):
            if a.known not in (1, None) and b.known != 1:
                self.unify(a, b)
        results = {formula.result.root for formula in self.formulas}
        operands = [size for formula in self.formulas for size in formula.operands]
        for last_resort in (False, True):
            for size in (*wanted, *operands):
                if not size.named and (last_resort or (size.known == MANY and size.root not in results)):
                    self._evaluate()
                    if not size.named:
                        self.unify(size, Size(next(letters) if size.known else 1))
            self._evaluate()

    def match_blocks(self) -> None:
        """Block matrices that meet are taken to be cut up alike."""
        first: dict[Size, Formula] = {}
        for formula in self.formulas:
            other = formula if formula.product else first.setdefault(formula.result.root, formula)
            if len(other.operands) == len(formula.operands):
                for a, b in zip(formula.operands, other.operands, strict=True):
                    self.unify(a, b)

    def _match_formulas(self) -> None:
        """Two ways to cut up one size are taken to be the same way, less what they share."""
        first: dict[tuple[Size | Dim, bool], Formula] = {}
        for formula in self.formulas:
            other = first.setdefault((formula.result.identity, formula.product), formula)
            ours, theirs = list(formula.operands), list(other.operands)
            if formula.product:
                for size in formula.operands:
                    if twin := next((each for each in theirs if each.identity == size.identity), None):
                        ours.remove(size)
                        theirs.remove(twin)
            for a, b in zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ():
                if (a.known == 1) == (b.known == 1) or not formula.product:
                    self.unify(a, b)

    def _evaluate(self) -> None:
        before = -1
        while self.formulas and before != len(self._trail):
            before = len(self._trail)
            for formula in self.formulas:
                known = [size for size in formula.operands if size.named]
                missing = [size for size in formula.operands if not size.named]
                if not missing:
                    self.unify(formula.result, Size(formula.value(known)))
                elif len(missing) == 1 and formula.result.named:
                    rest = _remainder(formula.result.dim, formula.value(known), formula.product)
                    if rest:
                        self.unify(missing[0], Size(rest))


def _remainder(whole: Dim, part: Dim, product: bool) -> Dim | None:
    """`whole / part` or `whole - part`, where that is plainly a size."""
    if not product:
        rest = add_dims(whole, multiply_dims(-1, part))
        return rest if any(count > 0 for _, count in monomials(rest)) else None
    if len(monomials(whole)) > 1 or len(monomials(part)) > 1:
        return None
    ((letters, count),), ((divisors, divisor),) = monomials(whole), monomials(part)
    if count % divisor or Counter(divisors) - Counter(letters):
        return None
    factors: list[Dim] = [count // divisor, *(Counter(letters) - Counter(divisors)).elements()]
    return reduce(multiply_dims, factors)
