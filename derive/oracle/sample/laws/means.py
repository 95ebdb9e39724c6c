"""Means by laws. Each tries its integrand, and sums or integrates over every variable that this turns out to need."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from math import inf

from flint import arb, arb_mat

from derive import limits
from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import fresh_index, rename_index, substitute, subterms, transform
from derive.latex.distributions import density, filled, parameters_of, support
from derive.oracle.evaluate import values
from derive.oracle.evaluate.analysis import Place, gaps_of, marks_of
from derive.oracle.evaluate.breakpoints import Gap
from derive.oracle.evaluate.frames import Frame, Key
from derive.oracle.evaluate.values import ZERO, Dual, Value, inverse, plain
from derive.oracle.failures import (
    Needs,
    Undecidable,
    Unsettled,
    Unusable,
)
from derive.oracle.sample.defining_premises import indices_of, symbol_of
from derive.oracle.sample.laws.densities import Densities, Integrand, over_support
from derive.oracle.sample.laws.dependence import is_determined
from derive.oracle.sample.laws.host import Host, name_of, node_of
from derive.oracle.sample.laws.space import Space
from derive.oracle.sample.plans import degree

_MOST_MEMBERS = 200  # of a series of random terms


_EXTREMES = (nodes.Largest, nodes.Smallest)


class Scope:
    """Of one mean."""

    def __init__(self, outside: Frame) -> None:
        self.shifts = outside.shifts  # of the derivatives that it stands under
        self.entangled: frozenset[Key] = frozenset()  # variables in it whose joint law no premise gives
        self.supply: Callable[[Key], Value] | None = None


class Means(Space):
    def __init__(self, point: Host) -> None:
        super().__init__(point)
        self.densities = Densities()
        self.entangled: frozenset[Key] = frozenset()  # if a mean here has rested on an unknown dependence
        self.is_determined = cache(partial(is_determined, premises=point.premises))

    def opened(self, frame: Frame, held: dict[Key, Value]) -> Frame:
        """The frame of a new mean, in which only these random variables have values."""
        randoms = self.point.requirements.randoms
        inner = frame.child(randoms)
        inner.scope, inner.held, inner.parent = Scope(frame), held, frame
        inner.bindings = {name: value for name, value in frame.bindings.items() if name not in randoms}
        inner.shifts = {key: shift for key, shift in frame.shifts.items() if key[0] not in randoms}
        return inner

    def mean(self, frame: Frame, node: Node) -> Value:
        """In a frame that is opened. A sum goes term by term, so each has only its own variables."""
        match node:
            case nodes.Add():
                return reduce(operator.add, [self.mean(frame, term) for term in node.args])
            case nodes.Neg():
                return -self.mean(frame, node.arg)
            case nodes.Sum() if self._is_fixed(node.domain) and (terms := list(frame.terms(node))):
                return reduce(operator.add, [self.mean(inner, node.arg) for inner in terms])
            case nodes.Sum() if not self._is_fixed(node.domain) and node.scalar:  # the count first, then each term
                return self.expected(
                    frame, lambda at: sum((self.mean(t, node.arg) for t in at.terms(node)), ZERO), node
                )
            case nodes.Mul(args=(_, _)) if self._are_random_sums(pair := [*map(self._meaning, node.args)]):
                first, second = pair[0], rename_index(pair[1], fresh_index(*pair))
                products = second.rebuild([nodes.Mul(first.args[0], second.args[0]), *second.args[1:]])
                return self.mean(frame, first.rebuild([products, *first.args[1:]]))
            case nodes.Product() if not frame.held and self._is_over_sample(node):
                return reduce(operator.mul, [self.mean(inner, node.arg) for inner in frame.terms(node)], arb(1))
            case nodes.Mul() | nodes.Div() if len(varying := [a for a in node.args if not self._is_fixed(a)]) == 1:
                if type(node) is nodes.Mul or varying[0] is node.args[0]:
                    stand_in = nodes.Symbol(r"\square_E", varying[0].shape)
                    outer = node.rebuild([stand_in if arg is varying[0] else arg for arg in node.args])
                    return frame.having(stand_in, self.mean(frame, varying[0])).value(outer)
            case nodes.Indicator() if (
                not frame.held and (found := self._of_all_or_any(frame, node.args[0])) is not None
            ):
                return found
            case nodes.Symbol() if (known := self.premises.definitions.get(node)) and not known[0].indices:
                return self.mean(frame, known[0].body)
        for written in self.point.with_definitions([node]):  # two ways round variables that are too many
            with suppress(Needs):
                if has(written, nodes.Series):
                    return self._of_series(frame, node)
                if has(written, *_EXTREMES):
                    return self._of_extreme(frame, node, next(p for p in subterms(written) if isinstance(p, _EXTREMES)))
        with suppress(Needs):
            return self._of_total(frame, node)
        frame.scope.entangled = frozenset() if self.is_determined(frozenset(frame.held)) else frozenset(frame.held)
        found = self.expected(frame, lambda inner: inner.value(node), node)
        if type(node) is nodes.Div and not self._is_fixed(node.args[1]) and values.vanishes(found):
            size = nodes.Call("abs", node)  # it may vanish by symmetry, and have no mean
            self.expected(frame, lambda inner: inner.value(size), size)
        if (entangled := frame.scope.entangled) and not self.point.style.independent:
            self.entangled = entangled  # it could be anything
            random = self.point.random("entangled", str(node), sorted(map(name_of, entangled)))
            given = sum((plain(x) * random.uniform(1, 2) for v in frame.held.values() for x in values.entries(v)), ZERO)
            scale = 2 + values.call("tanh", given)  # so that means under different conditions differ
            return found + values.mapped(lambda _: scale * random.uniform(0.01, 0.02), found)
        return found

    def are_independent(self, frame: Frame, variables: Sequence[Node]) -> bool:
        """Whether they are different named variables, of which none has a bearing on another."""
        keys = {frame.key(x) for x in variables if symbol_of(x) in self.premises.named}
        are_fixed = all((law := self.law_of(key)) and self._is_fixed(law) for key in keys)
        return len(keys) == len(variables) and are_fixed and self.is_determined(frozenset(keys))

    def _of_all_or_any(self, frame: Frame, event: Node) -> Value | None:
        """The chance that the extreme of independent variables passes a level, from that of each."""
        event = event.args[0] if type(event) is nodes.System and len(event.args) == 1 else event
        if type(event) is not nodes.Comparison or event.sign == r"\ne" or not self._is_fixed(event.rhs):
            return None
        extreme = self._meaning(event.lhs)
        if type(extreme) is not nodes.Extremum or not extreme.scalar or not self.are_independent(frame, extreme.args):
            return None
        each = [self.mean(frame, nodes.Indicator(event.rebuild([x, event.rhs]))) for x in extreme.args]
        if (extreme.name == "min") == (1 in event.sign.gaps):
            return reduce(operator.mul, each)
        return reduce(lambda either, chance: either + chance - either * chance, each)

    def _meaning(self, node: Node) -> Node:
        known = self.premises.definitions.get(node) if type(node) is nodes.Symbol else None
        return known[0].body if known and not known[0].indices else node

    def _is_over_sample(self, node: nodes.Product) -> bool:
        """Whether each factor has its own member of one independent sample, and nothing else that is random."""
        member = next((part for part in subterms(node.arg) if part.args[1:] == (node.index,)), None)
        laws = self.premises.named.get(member.args[0], ()) if type(member) is nodes.Member and node.scalar else ()
        rest = (
            nodes.Listed(substitute(node.arg, {member: build.ONE}), node.domain) if member and member.scalar else node
        )
        return len(laws) == 1 and laws[0].independent and self._is_fixed(nodes.Listed(rest, laws[0].distribution))

    def _are_random_sums(self, parts: list[Node]) -> bool:
        return all(type(part) is nodes.Sum and part.scalar and not self._is_fixed(part.domain) for part in parts)

    def _is_fixed(self, node: Node) -> bool:
        return self.premises.reach(node.symbols).isdisjoint(self.point.requirements.randoms)

    def expected(self, frame: Frame, f: Callable[[Frame], Value], about: Node) -> Value:
        """The mean of f, which is as smooth as `about` is."""
        waiting: list[Key] = []
        while True:
            try:
                return self._over(frame, waiting[-1], f, about) if waiting else f(frame)
            except Needs as needed:  # by the integrand, or by the parameters of the last variable that it needed
                if needed.key in waiting or len(waiting) > limits.NESTING:
                    raise Undecidable("its distributions depend on one another without end", "needs-premise") from None
                waiting.append(needed.key)

    def _over(self, frame: Frame, key: Key, f: Callable[[Frame], Value], about: Node) -> Value:
        if not self.is_determined(keys := frozenset((*frame.held, key))):
            frame.scope.entangled = keys
        place = partial(frame.holding, key)

        def rest(inner: Frame) -> Value:
            return self.expected(inner, f, about)

        if distribution := self.law_of(key):
            for parameter in parameters_of(distribution):
                frame.value(parameter)
            highest = degree(about, frozenset({key[0]}), self.premises)
            if any(
                key[0] in self.premises.reach([s]) for s in self.premises.reach(about.symbols) & {*self.premises.stated}
            ):
                highest = inf
            integrand = Integrand(rest, highest or inf, [about], partial(self._gaps, frame, key, about))
            return self.densities.mean(frame, distribution, node_of(key), place, integrand)
        table, digits, own = self.table(frame), self.digits(frame), self.variables.place(key)
        options = self.variables.values[own] if self.is_mixed(key[0]) else self.options(key)
        weights = [(value, table.chance(digits | {own: k})) for k, value in enumerate(options)]
        terms = [rest(place(value)) * weight for value, weight in weights if not values.vanishes(weight)]
        return reduce(operator.add, terms or [ZERO]) * inverse(table.chance(digits))

    def _gaps(self, frame: Frame, key: Key, about: Node, place: Place) -> list[tuple[Gap, bool]]:
        """Where a continuous variable has no value yet, the inner mean bends as a jump meets an end of its support."""
        found, marks = [], marks_of(frame, [about], key[0])
        is_discrete = any(law.distribution.family.is_discrete for law in self.premises.named[key[0]])
        for mark in marks:
            try:
                with suppress(Unusable):
                    place(arb(0.37)).value(mark.zero)
                found.append(mark)
            except Needs as needed:
                other, law = node_of(needed.key), self.law_of(needed.key)
                is_free = key[0] not in self.premises.reach(other.symbols) and not is_discrete
                if mark.is_sharp and is_free and (not law or law.family.is_discrete):
                    raise  # that variable goes first
                ends = [end for end in support(law) if not build.is_infinite(end)] if law and mark.is_sharp else []
                if (named := _written_as(mark.zero, needed.key, frame)) is not None:
                    marks += [mark._replace(zero=substitute(mark.zero, {named: end})) for end in ends]
        return gaps_of(found, place)

    def _of_series(self, frame: Frame, node: Node) -> Value:
        """A series has too many variables to integrate over. An affine one is known by its slope in each."""
        factors = [node.arg] * 2 if type(node) is nodes.Pow and node.args[1] == build.TWO else build.factors(node)
        fixed = [frame.value(factor) for factor in factors if self._is_fixed(factor)]
        random = [factor for factor in factors if not self._is_fixed(factor)]
        families = frozenset(s for s in self.premises.reach(node.symbols) if s in self.premises.named)
        is_affine = all(f.scalar and degree(f, families, self.premises) <= 1 for f in factors if f in random)
        if len(families) != 1 or not is_affine or len(random) > 2 or not node.scalar or frame.level or frame.held:
            raise Needs(None)
        slots: dict[Key, Value] = {}

        def supply(key: Key) -> Value:
            if key not in slots:
                if len(slots) == _MOST_MEMBERS:
                    raise Unsettled
                if not self.is_determined(frozenset((*list(slots)[:1], key))) or not self.law_of(key):
                    raise Needs(key)
                outside, x = self.opened(frame, {}), node_of(key)
                second, first = (self.mean(outside, power) for power in (nodes.Pow(x, build.TWO), x))
                slope = arb_mat(_MOST_MEMBERS, 1)
                slope[len(slots), 0] = values.call("sqrt", second - first * first)
                slots[key] = Dual(1, first, slope)
            return slots[key]

        inner = self.opened(frame, {})
        inner.scope.supply = supply
        found = [inner.value(factor) for factor in random]
        total = reduce(operator.mul, [*fixed, *map(plain, found)])
        if len(found) == 2 and all(type(each) is Dual for each in found):
            total += reduce(operator.mul, fixed, values.entry(found[0].b.transpose() * found[1].b))
        return total

    def _of_extreme(self, frame: Frame, node: Node, extreme: nodes.Counted) -> Value:
        """Where only a sample's extreme counts, some member has that value and all the others lie to one side."""
        keys = [inner.key(extreme.arg) for inner in frame.terms(extreme)] if symbol_of(extreme.arg) else []
        law = self.law_of(keys[0]) if keys else None
        if not law or law.family.is_discrete or not extreme.scalar or not self.is_determined(frozenset(keys)):
            raise Needs(None)
        if any(self.law_of(key) != law for key in keys) or len(set(keys)) < len(keys):
            raise Needs(None)
        x, t = nodes.Symbol(r"\square"), nodes.Symbol(r"\square'")
        least, greatest = support(law)
        side = nodes.Interval(least, x) if type(extreme) is nodes.Largest else nodes.Interval(x, greatest)
        others = nodes.Pow(nodes.Integral(density(law, t), t, side), build.number(len(keys) - 1))

        def place(value: Value) -> Frame:
            inner = frame.having(x, value)
            inner.changed |= self.point.affected([keys[0][0]])
            inner.memo[extreme] = value
            return inner

        marks = marks_of(frame, [node], keys[0][0])
        integrand = Integrand(lambda inner: inner.value(node), inf, gaps=partial(gaps_of, marks))
        return over_support(frame, law, x, place, integrand, nodes.Mul(density(law, x), others)) * len(keys)

    def _of_total(self, frame: Frame, node: Node) -> Value:
        """Where only one total of several variables counts, and its law is known, one integral serves for all."""
        keys = frozenset(self.premises.named)
        if frame.held or degree(node, keys, self.premises) < inf:
            raise Needs(None)
        node = transform(node, lambda part: self._written(part) if type(part) is nodes.Symbol else None)
        node = transform(node, self._one_sided)
        for total in reversed([part for part in subterms(node) if isinstance(part, nodes.Sum | nodes.Add)]):
            z = nodes.Symbol(r"\square_T")
            is_whole = total.scalar and total.symbols <= node.symbols
            if is_whole and self._is_fixed(outer := substitute(node, {total: z})):
                inner, law = self.law_of_total(frame, total)
                integrand = Integrand(lambda at: at.value(outer), inf, [outer])
                return self.densities.mean(inner, law, z, partial(inner.having, z), integrand)
        raise Needs(None)

    def _one_sided(self, event: Node) -> Node | None:
        if type(event) is nodes.Comparison and event.lhs.scalar and not any(map(self._is_fixed, event.args)):
            return event.rebuild([build.subtract(*event.args), build.ZERO])
        return None

    def _written(self, name: Node) -> Node:
        meaning = self._meaning(name)
        return name if meaning is name else transform(meaning, lambda p: None if p.args else self._written(p))

    def law_of_total(self, frame: Frame, total: Node) -> tuple[Frame, nodes.Distribution]:
        """Of a linear form in normal variables, or of a sample's sum. The frame has its parameters."""
        a, b = nodes.Symbol(r"\square_a"), nodes.Symbol(r"\square_b")
        used = frozenset(s for s in self.premises.reach(total.symbols) if "random" in s.properties)
        used -= frozenset(self.premises.definitions)
        laws = [law.distribution for s in used for law in self.premises.named.get(s, ())]
        if len(laws) != len(used) or (len(used) < 2 and type(total) is not nodes.Sum) or not used:
            raise Needs(None)
        if not self.is_determined(frozenset((s, (k,) * s.places) for s in used for k in (1, 2))):
            raise Needs(None)
        are_shifted = (self._is_fixed(law.args[1]) and degree(law.args[0], used, self.premises) <= 1 for law in laws)
        if all(law.name == "normal" for law in laws) and all(are_shifted) and degree(total, used, self.premises) == 1:
            second, first = (self.mean(self.opened(frame, {}), x) for x in (nodes.Mul(total, total), total))
            return frame.binding({a: first, b: second - first * first}), nodes.Distribution("normal", a, b)
        return frame, self._law_of_sum(frame, total)

    def _law_of_sum(self, frame: Frame, total: Node) -> nodes.Distribution:
        """Of independent variables whose laws differ only in the parameter that adds."""
        is_counted = type(total) is nodes.Sum and self._is_fixed(total.domain)
        terms = (
            [(at, total.args[0]) for at in frame.terms(total)]
            if is_counted
            else [(frame, x) for x in build.terms(total)]
        )
        keys = [at.key(x) for at, x in terms if symbol_of(x) in self.premises.named and x.scalar]
        laws = [law for key in keys if (law := self.law_of(key)) and law.family.adds and self._is_fixed(law)]
        if not len(set(keys)) == len(laws) == len(terms) > 1 or not self.is_determined(frozenset(keys)):
            raise Needs(None)
        forms = [nodes.Distribution(law.family.adds[0], *(filled(t, law) for t in law.family.adds[1:])) for law in laws]
        if len({(form.name, *form.args[1:]) for form in forms}) > 1:
            raise Needs(None)
        return nodes.Distribution(forms[0].name, nodes.Add(*(form.args[0] for form in forms)), *forms[0].args[1:])

    def _drawn(self, key: Key, frame: Frame) -> Value:
        return frame.scope.supply(key) if frame.scope and frame.scope.supply else super()._drawn(key, frame)


def _written_as(node: Node, key: Key, frame: Frame) -> Node | None:
    written = (part for part in subterms(node) if symbol_of(part) == key[0] and len(indices_of(part)) == len(key[1]))
    return next((part for part in written if frame.key(part) == key), None)
