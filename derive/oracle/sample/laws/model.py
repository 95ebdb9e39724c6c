"""The values of moments, probabilities, laws and information, at a point whose variables have whole laws."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import product
from math import inf

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import has, is_whole, root
from derive.latex.distributions import parameters_of, support
from derive.oracle.evaluate import values
from derive.oracle.evaluate.analysis import marks_of
from derive.oracle.evaluate.frames import Frame, Key
from derive.oracle.evaluate.values import ONE, Dual, Value, inverse, plain
from derive.oracle.failures import (
    Needs,
    NeedsDensity,
    Singular,
    Undecidable,
    Unmet,
)
from derive.oracle.sample.defining_premises import symbol_of
from derive.oracle.sample.laws.densities import Integrand, gaussian_integral, over_support
from derive.oracle.sample.laws.host import node_of
from derive.oracle.sample.laws.means import Means
from derive.oracle.sample.laws.space import OWN
from derive.oracle.sample.plans import degree

Outcome = tuple[Node, Value]  # a random expression, and a value for it


class Model(Means):
    left_a_support = False  # whether a threshold has made an event of a named variable certain or impossible

    def evaluate(self, frame: Frame, node: Node) -> Value:
        match node:
            case nodes.Law():
                return self._law(frame, node)
            case nodes.Total():
                return self._total(frame, node.index, lambda inner: inner.value(node.arg), node.arg)
            case nodes.Average():
                return self._average(frame, node)
            case nodes.Conditional():
                return self._moment(frame, node.moment, node.given)
        parent = frame.parent
        if parent is not None and frame.scope and frame.bindings == parent.bindings and frame.level == parent.level:
            return parent.value(node)  # a moment is the same at every outcome
        return self._moment(frame, node, ())

    def outcomes(self, keys: Sequence[Key], measure: nodes.Measure) -> Iterator[tuple[list[Value], Value]]:
        """The values that some unnamed variables take together, with their probability under a law."""
        root_frame, places = self.point.root, [self.variables.place(key) for key in keys]
        table = self.table(root_frame, measure)
        given = {key: root_frame.value(node_of(key)) for key in self.named_givens(keys)}
        for cell in product(*(range(len(self.variables.values[place])) for place in places)):
            digits = dict(zip(places, cell, strict=True))
            if not values.vanishes(weight := table.chance(digits)):
                drawn = (
                    self.variables.values[place] if self.is_mixed(key[0]) else self.options(key)
                    for key, place in zip(keys, places, strict=True)
                )
                held = {key: each[k] for key, each, k in zip(keys, drawn, cell, strict=True)}
                inner = self.opened(root_frame, held | given)
                yield [inner.value(node_of(key)) for key in keys], weight

    def named_givens(self, keys: Sequence[Key]) -> list[Key]:
        """The named variables that their stated moments are given."""
        stated = (key for key in keys if key[0] in self.premises.stated)
        given = dict.fromkeys(each for key in stated for each in self._given_keys(key, self.point.root))
        return [key for key in given if self.law_of(key)]

    # Moments

    def _moment(self, frame: Frame, moment: Node, given: Sequence[Node]) -> Value:
        if isinstance(moment, nodes.Entropy | nodes.Information):
            return self._information(frame, moment, given)
        mean = self._mean_given(frame, given)
        if type(moment) is nodes.Probability:
            found = mean(nodes.Indicator(nodes.System(*moment.args)))
            used = self.premises.reach(moment.symbols, through_laws=False)
            if not used.isdisjoint(self.premises.named) and any(map(self._is_fixed, moment.symbols)):
                self.left_a_support |= not self.point.is_roaming and values.vanishes(found * (1 - found))
            return found
        if type(moment) is nodes.Expectation:
            return mean(moment.args[0])
        u, v = moment.args[0], moment.args[-1]
        second = mean(nodes.Mul(u, build.transpose(v)))
        first = mean(u)
        return second - first * values.transpose(first if u == v else mean(v))

    def _mean_given(self, frame: Frame, given: Sequence[Node]) -> Callable[[Node], Value]:
        outcomes = [(item, frame.value(item)) for item in given if not isinstance(item, nodes.Statement)]
        events = [item for item in given if isinstance(item, nodes.Statement)]
        for event in [e for e in events if type(e) is nodes.Equation and self._is_fixed(e.args[1])]:
            outcomes.append((event.args[0], frame.value(event.args[1])))
            events.remove(event)
        inner, weights, more = self._holding(frame, outcomes)
        if any(type(value) is Dual and self.is_tabled(key) for key, value in inner.held.items()):
            raise Undecidable("a derivative in what a moment is given cannot be evaluated")
        weights, events = [w for w in weights if not self._is_settled(w.args[1], inner)], [*events, *more]
        if not weights and not events:
            if values.vanishes(self.table(inner).chance(self.digits(inner))):
                raise Singular
            return partial(self.mean, inner)
        scale = inverse(self.mean(inner, _weighted(build.ONE, weights, events)))
        return lambda node: self.mean(inner, _weighted(node, weights, events)) * scale

    def _is_settled(self, distribution: nodes.Distribution, frame: Frame) -> bool:
        try:
            return all(frame.value(parameter) is not None for parameter in parameters_of(distribution))
        except Needs:
            return False

    def _holding(self, frame: Frame, outcomes: Sequence[Outcome]) -> tuple[Frame, list[Node], list[Node]]:
        """An opened frame that holds the variables; their densities; and an event for each other expression."""
        held, others = dict[Key, Value](), dict[Node, Value]()
        for node, value in outcomes:
            symbol = symbol_of(node)
            if symbol is not None and "random" in symbol.properties and symbol not in self.premises.definitions:
                if self.is_mixed(symbol):
                    self.options(frame.key(node))
                if (key := frame.key(node)) in held and not values.vanishes(held[key] - value):
                    raise Singular
                held[key] = value
            elif not self._is_fixed(node):
                self._refuse_if_continuous(node)
                others[node] = value
            elif not values.vanishes(frame.value(node) - value):
                raise Singular
        names = {nodes.Symbol(rf"\square_{{{k}}}", node.shape): node for k, node in enumerate(others)}
        inner = self.opened(frame, held)
        inner.bindings |= {name: others[node] for name, node in names.items()}
        inner.changed = inner.changed.union(names)
        densities = [nodes.Density(node_of(key), law) for key in held if (law := self.law_of(key))]
        return inner, densities, [nodes.Equation(node, name) for name, node in names.items()]

    def _is_continuous(self, node: Node) -> bool:
        used = self.premises.reach(node.symbols, through_laws=False)
        return any(not law.distribution.family.is_discrete for s in used for law in self.premises.named.get(s, ()))

    def _refuse_if_continuous(self, node: Node) -> None:
        if self._is_continuous(node) or any(map(self.is_mixed, self.premises.reach(node.symbols))):
            raise Undecidable(f"a law that is given ${node}$, or is of it, cannot be evaluated")

    # Laws

    def _mass(self, frame: Frame, outcomes: Sequence[Outcome], measure: nodes.Measure = OWN) -> Value:
        """The joint mass or density of these outcomes."""
        if all(symbol_of(node) is not None and self.is_tabled(frame.key(node)) for node, _ in outcomes):
            return self._tabled(frame, outcomes, measure)
        if measure.name != OWN.name:
            if any(symbol_of(node) is None or symbol_of(node) in self.premises.definitions for node, _ in outcomes):
                raise Undecidable(f"${measure.name}$ is the law of a variable that is defined, and cannot be drawn")
            raise Undecidable(f"${measure.name}$ is an unnamed law of a variable that has a named one")
        node, value = outcomes[0]
        if (
            len(outcomes) == 1
            and node.scalar
            and self._is_continuous(node)
            and symbol_of(node) not in self.premises.named
        ):
            return self._slope_of_distribution(frame, node, value)
        inner, weights, events = self._holding(frame, outcomes)
        with self.point.roaming():
            return self.mean(inner, _weighted(build.ONE, weights, events)) * self.table(inner).chance(
                self.digits(inner)
            )

    def _slope_of_distribution(self, frame: Frame, node: Node, value: Value) -> Value:
        """The density of a function of continuous variables."""
        bound = nodes.Symbol(r"\square_F")
        moved = frame.binding({bound: Dual(frame.level + 1, value, ONE)})
        moved.level += 1
        below = nodes.Indicator(nodes.Comparison(r"\le", node, bound))
        return values.tangent(self.mean(self.opened(moved, {}), below), moved.level)

    def _tabled(self, frame: Frame, outcomes: Sequence[Outcome], measure: nodes.Measure) -> Value:
        digits, moves = dict[int, int](), {}
        for node, value in outcomes:
            key = frame.key(node)
            place, digit = self.variables.place(key), self.digit(key, value)
            if digit is None and not is_whole(node) and key[0].name not in self.point.requirements.spans:
                raise NeedsDensity(f"the law of ${node}$ is drawn as a table, and is asked for between its values")
            if digit is None or digits.setdefault(place, digit) != digit:
                raise Singular
            if type(value) is Dual:
                moves[place] = value - plain(value)
        table = self.table(frame, measure)
        return table.chance_nearby(digits, moves) if moves else table.chance(digits)

    def _law(self, frame: Frame, law: nodes.Law) -> Value:
        of, given = ([(item.variable, frame.value(item.value)) for item in items] for items in (law.of, law.given))
        if len({frame.key(variable) for variable, _ in (*of, *given)}) < len(of) + len(given):
            raise Unmet  # two indices are alike
        return self._ratio(frame, of, given, law.measure)

    def _ratio(
        self, frame: Frame, of: Sequence[Outcome], given: Sequence[Outcome], measure: nodes.Measure = OWN
    ) -> Value:
        joint = self._mass(frame, [*of, *given], measure)
        return joint * inverse(self._mass(frame, given, measure)) if given else joint

    def _information(self, frame: Frame, moment: Node, given: Sequence[Node]) -> Value:
        events = [item for item in given if isinstance(item, nodes.Statement)]
        known = [item for item in given if item not in events]
        if any(type(event) is not nodes.Equation or not self._is_fixed(event.args[1]) for event in events):
            raise Undecidable(f"${moment}$ can be given variables and their values, but no other event")
        fixed = [(event.args[0], frame.value(event.args[1])) for event in events]
        groups = [moment.args] if type(moment) is nodes.Entropy else [group.args for group in moment.args]

        is_joint = type(moment) is nodes.Entropy and (moment.args[1:] or known) and not events
        if is_joint and self.are_independent(frame, [*moment.args, *known]):
            return reduce(operator.add, [self._information(frame, nodes.Entropy(x), ()) for x in moment.args])
        if type(moment) is nodes.Entropy and len(moment.args) == 1 and not given:
            with suppress(Needs):
                inner, law = self.law_of_total(frame, self._written(moment.args[0]))
                z = nodes.Symbol(r"\square_T")
                return -inner.value(nodes.Average(nodes.Call("log", nodes.Density(z, law)), nodes.Density(z, law)))

        def surprise(inner: Frame) -> Value:
            first, *second, rest = ([(item, inner.value(item)) for item in group] for group in (*groups, known))
            found = -values.call("log", self._ratio(inner, first, [*rest, *fixed]))
            return (
                found + values.call("log", self._ratio(inner, first, [*second[0], *rest, *fixed])) if second else found
            )

        inner, weights, events = self._holding(frame, fixed)
        if events or not all(self._is_settled(weight.args[1], inner) for weight in weights):
            raise Undecidable(f"${moment}$ cannot be evaluated under these conditions")
        found = self.expected(inner, surprise, nodes.Entropy(*(item for group in (*groups, known) for item in group)))
        if inner.scope.entangled:
            raise Undecidable(f"no premise gives the joint law that ${moment}$ needs", "needs-premise")
        return found

    # Sums over all values

    def _total(self, frame: Frame, variable: Node, f: Callable[[Frame], Value], about: Node) -> Value:
        place, symbol = partial(frame.having, variable), root(variable)
        key = frame.key(variable)
        if linked := self.point.requirements.links.get(symbol.name):
            key = (linked.args[0], key[1]) if linked.args and key[1] else frame.key(linked)
        is_random = "random" in key[0].properties
        if (law := self.law_of(key)) and not law.family.is_vector and self._is_fixed(nodes.Listed(*support(law))):
            return over_support(frame, law, variable, place, Integrand(f, inf, [about]), build.ONE)
        if self.is_tabled(key) and (is_random or has(about, nodes.Apply)):
            options = self.options(key) if is_random else self.variables.drawn(key, 3)
            return reduce(operator.add, [f(place(value)) for value in options])
        if variable.shape[1] == 1 and not variable.scalar and not symbol.properties - {"random"}:
            return self._over_all_vectors(frame, variable, f, about)
        raise Undecidable(f"a sum or integral over all values of ${variable}$ cannot be evaluated")

    def _over_all_vectors(self, frame: Frame, x: Node, f: Callable[[Frame], Value], about: Node) -> Value:
        place = partial(frame.having, x)
        if about.scalar and not any(mark.is_sharp for mark in marks_of(frame, [about], x)):
            found = gaussian_integral(lambda value: f(place(value)), self.point.extent(x.shape)[0])
            if found is not None:
                return found
        factors = list(build.factors(about))
        for weight in factors:
            if type(weight) is nodes.Density and weight.args[0] == x and x.symbols.isdisjoint(weight.args[1].symbols):
                factors.remove(weight)
                return frame.value(nodes.Average(build.mul(*factors), weight))
        raise Undecidable(f"an integral over all vectors ${x}$ is evaluated only where it is Gaussian")

    def _average(self, frame: Frame, node: nodes.Average) -> Value:
        body, law = node.arg, node.law
        if isinstance(law, nodes.Density):
            x = law.args[0]
            integrand = Integrand(
                lambda inner: inner.value(body), degree(body, frozenset({root(x)}), self.premises), [body]
            )
            with self.point.roaming():
                return self.densities.mean(frame, law.distribution, x, partial(frame.having, x), integrand)

        def over(variables: Sequence[Node], inner: Frame) -> Value:
            if variables:
                return self._total(inner, variables[0], partial(over, variables[1:]), nodes.Mul(law, body))
            weight = inner.value(law)
            return inner.value(build.zero(body.shape)) if values.vanishes(weight) else inner.value(body) * weight

        return over(law.values, frame)


def _weighted(node: Node, weights: Sequence[Node], events: Sequence[Node]) -> Node:
    node = build.mul(*weights, node) if weights else node
    return nodes.Cases(node, nodes.System(*events), build.zero(node.shape)) if events else node
