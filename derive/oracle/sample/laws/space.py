"""The random variables of one point: which law each has, and what value it has outside any mean."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import product

from flint import arb, arb_mat

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.expressions.walk import substitute
from derive.latex.distributions import support
from derive.oracle.evaluate import values
from derive.oracle.evaluate.analysis import end_at
from derive.oracle.evaluate.frames import Frame, Key
from derive.oracle.evaluate.values import Dual, Value, entries, inverse
from derive.oracle.failures import (
    Needs,
    Singular,
    Undecidable,
    Unmet,
)
from derive.oracle.sample.defining_premises import StatedMoment, bind, indices_of, symbol_of
from derive.oracle.sample.distributions import Distribution
from derive.oracle.sample.laws import fitting
from derive.oracle.sample.laws.densities import counts
from derive.oracle.sample.laws.host import Host, name_of, node_of
from derive.oracle.sample.laws.tables import Table, Variables

OWN = nodes.Measure()


class Space:
    def __init__(self, point: Host) -> None:
        self.point, self.premises = point, point.premises
        self.realised: dict[Key, Value] = {}
        self._is_fitting = False  # then stated moments wait, since they are imposed under the finished table
        self.tables: dict[object, Table] = {}
        self._laws: dict[Key, nodes.Distribution | None] = {}
        self._imposed: dict[object, dict[Key, dict[tuple[int, ...], Value]]] = {}

    # Named variables

    def law_of(self, key: Key) -> nodes.Distribution | None:
        """Its distribution, with the member's own indices in it."""
        if key not in self._laws:
            self._laws[key] = None
            for statement in self.premises.named.get(key[0], ()):
                patterns = indices_of(statement.variable)
                formals = frozenset(s for pattern in patterns for s in pattern.symbols if s.is_counter)
                if (frame := bind(self.point.root, patterns, key[1], formals)) is not None:
                    at: dict[Node, Node] = {formal: build.number(frame.integer(formal)) for formal in formals}
                    self._laws[key] = substitute(statement.distribution, at)
                    break
        return self._laws[key]

    def in_support(self, key: Key, distribution: nodes.Distribution, label: str) -> Value:
        random = self.point.random(label, key[1])
        start, end = (end_at(self.point.root, limit) for limit in support(distribution))
        if distribution.family.is_discrete:
            first, last = values.whole(start), 4 if end is None else values.whole(end)
            if first is None or last is None:
                raise Unmet
            size = self.point.extent(key[0].shape)[0]
            return (
                arb(random.randint(first, last))
                if key[0].scalar
                else arb_mat(size, 1, random.choice([*counts(min(last, 12), size)]))
            )
        symbol = key[0]
        drawn = self.point.drawn((nodes.Symbol(label, symbol.shape, symbol.properties), key[1]))
        if not symbol.scalar or start is None or (end is None and start == 0):
            return drawn
        return start + (abs(drawn) if end is None else (end - start) * random.uniform(0.05, 0.95))

    # Unnamed variables

    @cached_property
    def variables(self) -> Variables:
        """It starts with those that the formulas name, and all that the premises tie together."""
        point, found = self.point, Variables(self.point)
        stated = [node for statement in self._stated for node, _ in fitting.variables_in(point, statement)]
        written = [*stated, *(s for s in point.requirements.randoms if not s.places), *point.requirements.variables]
        keys = {name_of(key): key for key in map(point.root.key, written) if self.is_tabled(key)}
        for key in keys.values():
            found.place(key, point.style.outcomes or (3 if len(keys) < 5 else 2))
        self._first = len(found.keys)
        return found

    @cached_property
    def _stated(self) -> list[Node]:
        return [each for statement in self.premises.fitted for each in fitting.instances(self.point, statement)]

    def is_tabled(self, key: Key) -> bool:
        return key[0] not in self.premises.definitions and not self.law_of(key)

    def table(self, frame: Frame, measure: nodes.Measure = OWN) -> Table:
        parameters = [scalar for arg in measure.args for scalar in entries(frame.value(arg))]
        name = (
            measure.name,
            *(ball.mid().man_exp() for p in parameters for ball in (arb(getattr(p, "level", 0)), *values.balls(p))),
        )
        if name not in self.tables:
            variables, known = self.variables, dict(self.tables)
            table = Table.drawn(variables, self._first, measure.name, parameters)

            def frame_with(trial: Table) -> Frame:
                self.tables[name] = trial
                fresh = Frame(self.point, frame.evaluators)
                fresh.memo = {arg: frame.value(arg) for arg in measure.args}
                return fresh

            names = [each for each, _ in self.point.requirements.measures]
            equations = list(
                filter(None, (fitting.as_equation(statement, measure, names) for statement in self._stated))
            )
            was_fitting, self._is_fitting = self._is_fitting, True
            try:
                self.tables[name] = fitting.fitted(table, equations, frame_with) if equations else table
            except Exception:
                self.tables = known
                raise
            finally:
                self._is_fitting = was_fitting
        return self.tables[name]

    def options(self, key: Key) -> list[Value]:
        """The values of an unnamed variable."""
        if self._is_left_free(key):
            return self.variables.values[self.variables.place(key)]
        if self.is_mixed(key[0]):
            raise Undecidable(f"the law of ${node_of(key)}$ cannot be drawn beside its stated moments", "needs-premise")
        place = self.variables.place(key)
        if key[0] in self.premises.stated and not self._is_fitting:
            return list(self._with_moments(self.point.root, [key], {})[key].values())
        return self.variables.values[place]

    def digit(self, key: Key, value: Value) -> int | None:
        options = self.options(key)
        return next((k for k, option in enumerate(options) if option is value or values.vanishes(option - value)), None)

    def digits(self, frame: Frame) -> dict[int, int]:
        """Which value each unnamed variable has that a frame holds."""
        return self._digits_of(frame.held)

    def _digits_of(self, held: dict[Key, Value]) -> dict[int, int]:
        found = {}
        for key, value in held.items():
            if self.is_tabled(key):
                place = self.variables.place(key)
                digit = self.own_digit(key, value)
                if digit is None:
                    raise Singular
                found[place] = digit
        return found

    # Stated moments

    @cached_property
    def _groups(self) -> dict[Node, list[Node]]:
        """For each symbol with stated moments, those that they link it to. Any that is conditioned on is first."""
        conditions = set(map(symbol_of, self.point.requirements.variables))
        found: dict[Node, list[Node]] = {symbol: [symbol] for symbol in self.premises.stated}
        for moment in self.premises.moments:
            linked = {other for operand in moment.operands for other in found[root(operand)]}
            group = sorted((s for s in self.premises.stated if s in linked), key=lambda s: s not in conditions)
            found.update(dict.fromkeys(group, group))
        return found

    def is_mixed(self, symbol: Node) -> bool:
        """Whether its moments make its value turn on other variables too."""
        if symbol not in self._groups:
            return False
        own = [m for m in self.premises.moments if symbol in map(symbol_of, m.operands)]
        has_links = symbol.places and any(len(set(m.operands)) > 1 for m in own)
        return bool(own[0].given or has_links or self._groups[symbol][0] != symbol)

    def _moments_of(self, key: Key) -> list[StatedMoment]:
        """Those of its symbol, but for the conditional ones of other members."""
        own = (m for m in self.premises.moments if key[0] in map(symbol_of, m.operands))
        return [m for m in own if not m.given or m.operands[1:] or m.match(self.point.root, [key])]

    def _is_left_free(self, key: Key) -> bool:
        """Whether only other members have stated moments, as with the start of a martingale."""
        return key[0] in self.premises.stated and not self._moments_of(key)

    def own_digit(self, key: Key, value: Value) -> int | None:
        """Of the value that a frame holds: for a mixed variable, that before its moments are imposed."""
        return (
            self.variables.digit(self.variables.place(key), value) if self.is_mixed(key[0]) else self.digit(key, value)
        )

    def _with_moments(
        self, frame: Frame, keys: Sequence[Key], given: dict[int, int], named: Sequence[Value] = ()
    ) -> dict[Key, dict[tuple[int, ...], Value]]:
        """The values of some variables at each of their joint outcomes, moved so as to have the stated moments.

        Their shape changes with the `named` variables that are given, so that no more holds than is stated.
        """
        scalars = [scalar for value in named for scalar in entries(value)]
        if any(type(scalar) is Dual for scalar in scalars):
            raise Undecidable("a derivative in what a stated moment is given cannot be evaluated")
        name = (*keys, *given.items(), *(scalar.mid().man_exp() for scalar in scalars))
        if name not in self._imposed:
            table, places = self.table(frame), [self.variables.place(key) for key in keys]
            options = [self.variables.values[place] for place in places]
            cells = list(product(*(range(len(each)) for each in options)))
            scale = inverse(table.chance(given))
            weights = [table.chance(given | dict(zip(places, cell, strict=True))) * scale for cell in cells]
            if scalars:
                self.point.spend(40)
                options = [[self._bent(value, k, scalars) for k, value in enumerate(each)] for each in options]
            law, found = Distribution(frame, self.premises, weights), {}
            for k, key in enumerate(keys):
                law.impose(key, [options[k][cell[k]] for cell in cells])
                found[key] = {cell: law.at(key, outcome) for outcome, cell in enumerate(cells)}
            self._imposed[name] = found
        return self._imposed[name]

    def _bent(self, value: Value, outcome: int, scalars: Sequence[Value]) -> Value:
        rate = self.point.random("bend", outcome).uniform
        return value * (1 + values.call("tanh", sum([x * rate(-0.3, 0.3) for x in scalars], arb(rate(-1, 1)))) / 2)

    def _given_keys(self, key: Key, frame: Frame) -> dict[Key, Value]:
        """What its conditional moments are given, with the values before any moments are imposed."""
        moment = next(iter(self._moments_of(key)), None)
        inner = moment.match(frame, [key] * len(moment.operands)) if moment and moment.given else None
        keys = [inner.key(item) for item in moment.given] if moment and inner else []
        if any(each[0] in self.premises.definitions for each in keys):
            raise Undecidable(f"the stated moments of ${node_of(key)}$ cannot be imposed", "needs-premise")
        return {each: self._drawn(each, frame) for each in keys}

    def _mixed_value(self, key: Key, frame: Frame) -> Value:
        if not (own := self._moments_of(key)):
            return self._drawn(key, frame)
        members = [(k,) for k in range(1, self.point.last_member + 1)]
        keys: list[Key] = [(s, at) for s in self._groups[key[0]] for at in (members if s.places else [()])]
        keys = keys if any(len(set(m.operands)) > 1 for m in own) else [key]
        inner = own[0].match(frame, [key] * len(own[0].operands)) if own[0].given else frame
        given = self._given_keys(key, frame)
        # To be given a mixed variable is to be given its own outcome, only if all that it is mixed with is given too.
        mixed = [each for each in given if self.is_mixed(each[0]) and not self._is_left_free(each)]
        is_closed = all((theirs := self._given_keys(each, frame)) and theirs.keys() <= given.keys() for each in mixed)
        if key not in keys or not inner or not is_closed or key in given:
            raise Undecidable(f"the stated moments of ${node_of(key)}$ cannot be imposed", "needs-premise")
        cell = tuple(self.own_digit(each, self._drawn(each, frame)) or 0 for each in keys)
        named = [value for each, value in given.items() if self.law_of(each)]
        return self._with_moments(frame, keys, self._digits_of(given), named)[key][cell]

    # Values

    def value(self, key: Key, frame: Frame) -> Value:
        if key[0] in self.premises.stated:
            shifts = (frame.scope or frame).shifts  # a derivative inside a mean moves no law
            if any(variable != key[0] and key[0] in self.point.affected([variable]) for variable, _ in shifts):
                raise Undecidable(f"a derivative in a stated moment of ${node_of(key)}$ is not evaluated")
            if self.is_mixed(key[0]):
                return self._mixed_value(key, frame)
        return self._drawn(key, frame)

    def _drawn(self, key: Key, frame: Frame) -> Value:
        if key in frame.held:
            return frame.held[key]
        if frame.scope is not None:
            raise Needs(key)
        if key not in self.realised:
            self.realised[key] = self._possible(key, self.any_value(key, key[0].name))
        return self.realised[key]

    def _possible(self, key: Key, value: Value) -> Value:
        """That value, or another if the table gives it no chance beside those that are realised."""
        if self.point.style.name != "small" or self._is_fitting or not self.is_tabled(key):
            return value
        table, place = self.table(self.point.root), self.variables.place(key)
        options = self.variables.values[place] if self.is_mixed(key[0]) else self.options(key)
        for option in (value, *options):
            if not values.vanishes(table.chance(self._digits_of(self.realised | {key: option}))):
                return option
        return value

    def any_value(self, key: Key, label: str) -> Value:
        """One that the variable can take. Each label has its own."""
        if distribution := self.law_of(key):
            return self.in_support(key, distribution, label)
        if key[0] in self.premises.definitions:
            return self.point.root.value(node_of(key))
        options = self.variables.values[self.variables.place(key)] if self.is_mixed(key[0]) else self.options(key)
        return self.point.random(label, key[1]).choice(options)
