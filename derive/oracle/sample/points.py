"""A point: sizes and values for every symbol, drawn when first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from math import inf, prod
from random import Random
from weakref import proxy

from flint import arb, arb_mat, ctx

from derive import limits
from derive.expressions.node import Node
from derive.expressions.nodes import Identity
from derive.expressions.shapes import SCALAR, Dim, Shape, letters, size_of
from derive.oracle.evaluate import values
from derive.oracle.evaluate.derivatives import pairing
from derive.oracle.evaluate.frames import Frame, Key
from derive.oracle.evaluate.operations import EVALUATORS
from derive.oracle.evaluate.properties import require
from derive.oracle.evaluate.values import Value
from derive.oracle.evaluate.work import Meter, cost
from derive.oracle.failures import NeedsLaws, TooWide, Undecidable, Undefined, Unmet, UnsuitableSizes
from derive.oracle.sample import draws
from derive.oracle.sample.defining_premises import Definition
from derive.oracle.sample.distributions import Distribution
from derive.oracle.sample.draws import RESTRICTIONS, RIGID, Style
from derive.oracle.sample.laws.model import Model
from derive.oracle.sample.obeying import Premises
from derive.oracle.sample.requirements import Requirements

_BEYOND_ALL = 2**24  # FLINT aborts the process on some numbers whose exponents are far larger


class Point:
    """The same seed gives the same numbers at any precision, whatever order they are asked for in."""

    def __init__(
        self,
        premises: Premises,
        requirements: Requirements,
        style: Style,
        seed: int,
        sizes: Callable[[int], int],
        meter: Meter,
    ) -> None:
        """`sizes` gives the size of the first, second, ... letter."""
        self.premises, self.requirements, self.style, self.seed = premises, requirements, style, seed
        self._size_of_rank = sizes
        self.sizes: dict[str, int] = {}
        self.spread = 0.0  # how many bits the largest or smallest term met here may be from 1
        self.spend: Callable[[int], None] = meter.spend
        self.affected: Callable[[Iterable[Node]], frozenset[Node]] = premises.affected
        self.randoms = requirements.randoms
        self.degenerate = False  # solving the premises made an unknown zero
        self.known: dict[Key, Value] = {}
        self.varied: dict[Key, None] = {}  # the random ones that were asked for
        self.touched: dict[Key, None] | None = None  # while set, collects the keys asked for
        self._extents: dict[Shape, tuple[int, int]] = {}
        self._costs: dict[Shape, int] = {}
        self.directions: dict[Key, Value] = {}
        self._others: dict[object, Value] = {}
        self._depth = 0
        self._roaming = 0
        self.is_rough = False  # some value here is an estimate
        self.is_blind = False  # an estimate ends, or changes its formula, too far out in a tail for that to show
        self.knows_laws = premises.by_laws
        self.root = Frame(proxy(self), EVALUATORS)

    def cost(self, shape: Shape) -> int:
        """The work of evaluating a node of this shape."""
        found = self._costs.get(shape)
        if found is None:
            found = self._costs[shape] = cost(prod(self.extent(shape)), ctx.prec)
        return found

    def stretch(self, bits: float) -> None:
        """Notes that a number about to be computed may be this many bits from 1."""
        if self._roaming:
            if not bits < _BEYOND_ALL**4:
                raise TooWide
        elif not bits <= self.spread:
            if not bits < _BEYOND_ALL:
                raise TooWide
            self.spread = bits

    @contextmanager
    def roaming(self) -> Iterator[None]:
        """While an estimate is made. The far places that it tries are no part of the point."""
        self._roaming, self.is_rough = self._roaming + 1, True
        try:
            yield
        finally:
            self._roaming -= 1

    @property
    def is_roaming(self) -> bool:
        return bool(self._roaming)

    @property
    def sees_outside_supports(self) -> bool:
        return self.is_roaming or not self.requirements.traits.isdisjoint(("cases", "moments"))

    def with_definitions(self, nodes: Iterable[Node]) -> list[Node]:
        found = list(nodes)
        used = self.premises.reach((symbol for node in found for symbol in node.symbols), through_laws=False)
        return found + [
            each.body for symbol, known in self.premises.definitions.items() if symbol in used for each in known
        ]

    def random(self, *name: object) -> Random:
        return Random(f"{self.seed} {name}")

    def _uniform(self, name: str, count: int) -> list[float]:
        draw = self.random(name).random
        return [0.5 + draw() for _ in range(count)]

    # Sizes and indices

    def size(self, dim: Dim) -> int:
        if type(dim) is str:
            if dim not in self.sizes:
                self.sizes[dim] = self._letter(dim)
            found = self.sizes[dim]
        else:
            found = dim if type(dim) is int else size_of(dim, {letter: self.size(letter) for letter in letters(dim)})
        if found < 1:
            raise UnsuitableSizes
        return found

    def _letter(self, letter: str) -> int:
        for symbol, (definition, *_) in self.premises.definitions.items():
            if symbol.name == letter and symbol.is_size:
                return self.root.integer(definition.body)
        self.requirements.letters.setdefault(letter)
        size = self._size_of_rank(list(self.requirements.letters).index(letter))
        return min(4, 1 + (size + 1) // 2, size) if self.knows_laws else size  # each member may be integrated over

    def extent(self, shape: Shape) -> tuple[int, int]:
        found = self._extents.get(shape)
        if found is None:
            rows, columns = found = self.size(shape[0]), self.size(shape[1])
            if rows * columns > limits.ORACLE_ENTRIES:
                raise Undecidable(f"a matrix in it has more than {limits.ORACLE_ENTRIES:,} entries", "limit")
            self._extents[shape] = found
        return found

    @cached_property
    def last_member(self) -> int:
        """The largest index that a sum is likely to reach."""
        return max([self.root.integer(last) for _, last in self.requirements.ranges], default=4)

    def last_index(self, index: Node, default: int = 5) -> int:
        """The largest value of a free index: within every array that it is in, or else any sum over its family."""
        axes = [axis for user, axis in self.requirements.uses if user == index]
        axes = [axis for axis in axes if type(axis[0]) is not Identity] or axes  # a delta has a value anywhere
        of_arrays = [axis for axis in axes if not getattr(axis[0], "places", 0)]
        lasts = [self.root.integer(last) for axis in of_arrays or axes for last in self.requirements.last_indices(axis)]
        return max(1, (min if of_arrays else max)(lasts, default=default))

    def _index(self, index: Node) -> int:
        last = self.last_index(index, 4 if self.premises.recursive else 3)
        first = min(3, last) if self.premises.recursive else 1
        rank = sum(symbol.is_index for symbol, _ in self.known)  # of the indices drawn before it
        alone, shared = (self.random("index", name).randint(first, last) for name in (index.name, ""))
        turn = self.seed // 4 if self.style.name == "plain" else self.seed
        return max(first, min(last, (first + rank, last, last - rank, shared, alone, first, alone)[turn % 7]))

    # Values

    def value(self, key: Key, frame: Frame) -> Value:
        symbol = key[0]
        if self.touched is not None:
            self.touched[key] = None
        if symbol in self.premises.definitions and (defined := self._defined(key, frame)) is not None:
            return defined
        if self.knows_laws and symbol in self.randoms:
            return self.model.value(key, frame)
        if frame.held and key in frame.held:
            return frame.held[key]
        if symbol in self.randoms:
            for variable, _ in frame.shifts:
                if variable != symbol and symbol in self.premises.affected((variable,)):
                    raise NeedsLaws
            return self.at_outcome(key, frame.outcome)
        found = self.known.get(key)
        if found is None:
            found = self.known[key] = self._fresh(key)
        return found

    def _fresh(self, key: Key) -> Value:
        symbol = key[0]
        if symbol.is_index:
            return arb(self._index(symbol))
        if variable := self._variable_of(key):
            return self.model.any_value(variable, symbol.name)
        if key[1] and symbol in self.requirements.integers:  # such as the size n_i of a group
            return arb(self.random(symbol.name, key[1]).randint(2, 4))
        if symbol.is_size or symbol in self.requirements.integers:
            if self.style.name == "small" and "nonnegative" in symbol.properties and not symbol.is_size:
                return arb(self.seed % 2)
            is_negative = not symbol.properties.isdisjoint(("negative", "nonpositive"))
            return arb(self.size(symbol.name)) * (-1 if is_negative else 1)
        return self.drawn(key)

    def drawn(self, key: Key, outcome: int | None = None) -> Value:
        symbol = key[0]
        if (key, outcome) in self._others:
            return self._others[key, outcome]
        rows, columns = self.extent(symbol.shape)
        self.spend(3 + rows * columns // 8 + (10 * self.cost(symbol.shape) if symbol.properties & RIGID else 0))
        random = self.random(symbol.name, key[1], outcome)
        if symbol.name == self.style.pinned[0]:
            numbers = self.style.pinned_numbers(random, rows, columns)
        else:
            numbers = self.style.numbers(random, rows, columns, list(self.requirements.constants))
        raw = arb(numbers[0]) if symbol.scalar else arb_mat(rows, columns, numbers)
        if symbol in self.premises.covariances and self.style.name != "small":
            raw /= 64  # beside the variances, or no law could have it
        found = draws.conform(raw, self.premises.properties(symbol), self.style, random)
        if outcome is not None:
            self._others[key, outcome] = found
        return found

    def another(self, key: Key) -> Value:
        """A second value that a symbol or member could have."""
        variable = self._variable_of(key) or (key if self.knows_laws and key[0] in self.randoms else None)
        return self.model.any_value(variable, key[0].name + "'") if variable else self.drawn(key, 1)

    def _variable_of(self, value: Key) -> Key | None:
        variable = self.requirements.links.get(value[0].name) if self.knows_laws else None
        return variable and ((variable.args[0], value[1]) if variable.args and value[1] else self.root.key(variable))

    def direction(self, key: Key) -> Value:
        """The arbitrary change dX of a variable, which leaves it symmetric or diagonal if it is so."""
        if key not in self.directions:
            variable = key[0]
            held: frozenset[str] = getattr(variable, "properties", frozenset())
            kept = {"diagonal"} & held or ({"symmetric"} if held & draws.SYMMETRIC else set())
            rows, columns = self.extent(variable.shape)
            random = self.random("d", getattr(variable, "name", ""), key[1])
            numbers = self.style.numbers(random, rows, columns, ())
            change = arb(numbers[0]) if variable.scalar else arb_mat(rows, columns, numbers)
            self.directions[key] = draws.conform(change, frozenset(kept), Style(), random)
        return self.directions[key]

    def paired(self, node: Node) -> Value:
        """One scalar that stands for the node's whole value: it is paired with random columns."""
        if node.shape not in self._others:
            rows, columns = self.extent(node.shape)
            numbers = self._uniform("probes", rows + columns)
            self._others[node.shape] = arb_mat(rows, 1, numbers[:rows]), arb_mat(columns, 1, numbers[rows:])
        if node not in self._others:
            u, v = self._others[node.shape]
            self._others[node] = pairing(self.root, u, node, v)
        return self._others[node]

    # Random symbols

    @cached_property
    def model(self) -> Model:
        return Model(proxy(self))

    def by_laws(self, frame: Frame, node: Node) -> Value:
        if not self.knows_laws:
            raise NeedsLaws
        return self.model.evaluate(frame, node)

    @cached_property
    def weights(self) -> list[Value]:
        """The probabilities of the outcomes."""
        count = self.style.outcomes or 4 + sum(map(self._room, self.randoms))
        self.spend(count**2 // 20)
        raw = [1.0] * count if self.style.outcomes else self._uniform("weights", count)
        total = sum(map(arb, raw), arb(0))
        return [abs(arb(weight)) / total for weight in raw]

    def _room(self, symbol: Node) -> int:
        """The outcomes that a symbol needs, so that its covariance with the others is free."""
        if symbol in self.premises.definitions:
            return 0
        members = self.last_member + 1 if symbol.places and self.premises.moments else 1
        return int(prod(self.extent(symbol.shape)) * members**symbol.places)

    @cached_property
    def _distribution(self) -> Distribution:
        return Distribution(self.root, self.premises, self.weights)

    def at_outcome(self, key: Key, outcome: int) -> Value:
        count = len(self.weights)
        self.varied[key] = None
        if key[0] not in self.premises.stated:
            return self.drawn(key, outcome)
        if key not in self._distribution.tables:
            self._distribution.impose(key, [self.drawn(key, k) for k in range(count)])
        return self._distribution.at(key, outcome)

    # Defined symbols and functions

    def _definition(self, key: Key, frame: Frame) -> tuple[Definition, Frame] | None:
        symbol, indices = key
        for definition in self.premises.definitions.get(symbol, ()):
            inner = frame if definition.by_entry else definition.match(frame, indices)
            if inner is None:
                continue
            if symbol in self.premises.recursive:  # a recurrence starts, or ends, at members that are drawn
                first = 0 if "zero-based" in self.requirements.traits else 1
                steps = [inner.integer(formal) for formal in definition.formals - set(definition.parameters)]
                last = self.last_member + 4 if self.premises.looks_ahead else inf
                if not all(first <= step <= last for step in steps):
                    continue
                if indices and min(indices) < 1 and steps:
                    continue
            return definition, inner
        return None

    def _defined(self, key: Key, frame: Frame) -> Value | None:
        if (found := self._definition(key, frame)) is None:
            return None
        definition, inner = found
        symbol = key[0]
        if symbol.is_size:
            return arb(self.size(symbol.name))
        if key[1] and (home := self._home(symbol, frame)) is not frame:
            if key not in home.children:
                home.children[key] = self._defined(key, home)
            return home.children[key]
        self._depth += 1
        try:
            if self._depth > limits.NESTING:
                raise Undecidable(f"definitions are followed up to {limits.NESTING} deep", "limit")
            value = (
                inner.shaped(symbol, definition.entries(inner)) if definition.by_entry else inner.value(definition.body)
            )
        except Undefined:
            raise Unmet from None  # the premise fails here, and not the claim
        finally:
            self._depth -= 1
        if properties := self.premises.properties(symbol) & RESTRICTIONS:
            require(value, properties)
        return value

    def _home(self, family: Node, frame: Frame) -> Frame:
        """The outermost frame where members have these values. Kept there, a recurrence takes linear time."""
        used = self.premises.reach((family,))
        while frame.parent is not None and frame.level == frame.parent.level and used.isdisjoint(frame.bindings):
            if (
                frame.held is not frame.parent.held
                or not frame.changed <= frame.bindings.keys() | self.premises.definitions.keys()
            ):
                break
            frame = frame.parent
        return frame

    def applied(self, function: Key, arguments: list[Value], frame: Frame) -> Value:
        """A function's value: by its definition, or else that of a generic smooth function."""
        symbol = function[0]
        self.spend(6 * prod(self.extent(symbol.shape)) * (1 + sum(prod(values.extent(x)) for x in arguments) // 8))
        if (found := self._definition(function, frame)) is not None:
            definition, inner = found
            expected = [(self.extent(p.shape), p.shape != SCALAR) for p in definition.parameters]
            if expected != [(values.extent(argument), values.is_matrix(argument)) for argument in arguments]:
                raise Undecidable(f"${symbol}$ is applied to other arguments than its definition has")
            return inner.binding(dict(zip(definition.parameters, arguments, strict=True))).value(definition.body)
        rows, columns = self.extent(symbol.shape)
        scalars = [scalar for argument in arguments for scalar in values.entries(argument)]
        if symbol in self.randoms:
            if self.knows_laws:
                raise Undecidable(f"the random function ${symbol}$ cannot be given a whole law")
            scalars.append(arb(frame.outcome))
        random = self.random(symbol.name, function[1])
        offsets = self.style.numbers(random, rows, columns, list(self.requirements.constants))
        raw = frame.shaped(symbol, [draws.smooth(random, scalars, offset, self.style) for offset in offsets])
        return draws.conform(raw, self.premises.properties(symbol), Style(), random)
