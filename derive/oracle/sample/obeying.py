"""Sorts premises by how a point is made to obey them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import is_normal
from derive.expressions.samples import uncorrelated
from derive.expressions.walk import ordered_symbols, substitute, subterms
from derive.latex.distributions import parameter_conditions
from derive.oracle.evaluate.properties import POSITIVE
from derive.oracle.failures import Undecidable
from derive.oracle.sample.defining_premises import (
    Definition,
    StatedMoment,
    as_definition,
    as_moment,
    as_structure,
    free_indices,
    indices_of,
    symbol_of,
)
from derive.oracle.sample.draws import RESTRICTIONS
from derive.oracle.sample.requirements import needs_laws, requirements


def _squared(term: Node) -> Node | None:
    """What a term that is never negative is zero exactly with."""
    match term:
        case nodes.Norm(arg=x) | nodes.Call(name="abs", arg=x):
            return x
        case nodes.Pow(args=(x, build.TWO)) if x.scalar:
            return x
        case nodes.Mul(args=(nodes.Transpose(arg=x), y)) if x == y:
            return x
    return None


def _naming_a_sum(statement: Node) -> tuple[Node, Node] | None:
    """A statement about the law of a sum such as x - m, as one about a new symbol and what that stands for."""
    subject = statement.args[0] if statement.args else statement
    if type(statement) is nodes.Equation and type(subject) in (nodes.Expectation, nodes.Variance):
        subject = subject.args[0]
    elif type(statement) is not nodes.Distributed:
        return None
    if type(subject) is not nodes.Add or free_indices(subject) or not _isolated(subject, build.zero(subject.shape)):
        return None
    name = nodes.Symbol(f"({subject})", subject.shape, ["random"])
    return substitute(statement, {subject: name}), nodes.Equation(subject, name)


def flattened(statements: Iterable[Node]) -> Iterator[Node]:
    """Systems are taken apart. So is a sum of squares that is zero, whose roots no change of sign shows."""
    for statement in statements:
        if type(statement) is nodes.System:
            yield from flattened(statement.args)
        elif (named := _naming_a_sum(statement)) is not None:
            yield from named
        elif type(statement) is nodes.Equation and build.is_zero(statement.args[1]):
            bases = [_squared(term) for term in build.terms(statement.args[0])]
            parts = [nodes.Equation(base, build.zero(base.shape)) for base in bases if base is not None]
            yield from flattened(parts) if len(parts) == len(bases) else (statement,)
        else:
            yield statement


class Premises:
    """`loose` is the second attempt, slower and more general: it solves for what may miss a property if defined."""

    def __init__(
        self, statements: Iterable[Node], independent: bool = False, loose: bool = False, by_laws: bool = False
    ) -> None:
        self.statements = tuple(dict.fromkeys(flattened(statements)))
        # Whether variables have whole laws, or else only the means and covariances that are stated.
        self.by_laws = by_laws or any(needs_laws(s) and not is_normal(s) for s in self.statements)
        self.named: dict[Node, list[nodes.Distributed]] = {}
        self.independences = [s for s in self.statements if type(s) is nodes.Independent]
        self.fitted: list[Node] = []  # what the tables of unnamed laws are made to meet
        self.independent, self.loose = independent, loose
        self.definitions: dict[Node, list[Definition]] = {}
        self.moments: list[StatedMoment] = []
        self.stated: dict[Node, None] = {}  # the random symbols that have moments
        self.covariances: set[Node] = set()  # the symbols that stand for one
        self.implied: dict[Node, frozenset[str]] = {}  # properties that premises give
        self.constraints: list[Node] = []  # equations to be solved at each point
        self.checks: list[Node] = []  # what a point is tested for once it is drawn
        self.recursive: set[Node] = set()
        self.normal = False
        self._needs: dict[Node, set[Node]] = {}  # the symbols in each symbol's definitions or moments
        self._affected: dict[tuple[Node, ...], frozenset[Node]] = {}
        self._defined = {symbol_of(s.args[0]) for s in self.statements if type(s) is nodes.Equation}
        rest = [s for s in self.statements if not self._take_distribution(s)]
        rest = [s for s in rest if not self._take_table(s)]
        rest = [s for s in rest if not self._take_moments(s) and not self._take_property(s)]
        for statement in rest:
            if type(statement) is not nodes.Equation:
                self.checks.append(statement)
            elif not self._take_definition(statement):
                self.constraints.append(statement)
        self.checks += self.constraints
        # Whether the points may lie on several separate sets, rather than on the graph of the definitions.
        self.constrains = any(len(check.args) < 2 or check.args[0] is not check.args[1] for check in self.checks)

    def properties(self, symbol: Node) -> frozenset[str]:
        declared: frozenset[str] = symbol.properties
        return declared | self.implied[symbol] if symbol in self.implied else declared

    def reach(self, symbols: Iterable[Node], through_laws: bool = True) -> set[Node]:
        """The symbols, and all that their definitions and distributions use."""
        found, stack = set(), list(symbols)
        while stack:
            if (symbol := stack.pop()) not in found:
                found.add(symbol)
                stack += self._needs.get(symbol, ()) if through_laws or symbol in self.definitions else ()
        return found

    def affected(self, symbols: Iterable[Node]) -> frozenset[Node]:
        """The symbols, and all that are defined through them."""
        if not self._needs:
            return frozenset(symbols)
        key = tuple(symbols)
        if key not in self._affected:
            users = [s for s in self._needs if not self.reach((s,)).isdisjoint(key)]
            self._affected[key] = frozenset((*key, *users))
        return self._affected[key]

    @cached_property
    def symbols(self) -> list[nodes.Symbol]:
        return ordered_symbols(*self.statements)

    @cached_property
    def unknowns(self) -> list[nodes.Symbol]:
        """The symbols that are drawn, and that constraints tie together."""
        used = self.reach(symbol for equation in self.constraints for symbol in equation.symbols)
        drawn = [s for s in self.symbols if s not in self.definitions and not s.is_counter]
        return [symbol for symbol in drawn if symbol in used]

    @cached_property
    def looks_ahead(self) -> bool:
        """Whether a recurrence runs backwards, as that of backpropagation does."""
        return any(
            _offset(index) > max(map(_offset, definition.indices), default=0)
            for symbol in self.recursive
            for definition in self.definitions[symbol]
            for member in subterms(definition.body)
            if type(member) is nodes.Member and member.arg in self.recursive and definition.formals
            for index in indices_of(member)
        )

    def _imply(self, symbol: Node, name: str) -> None:
        self.implied[symbol] = self.implied.get(symbol, frozenset()) | {name}

    def _take_distribution(self, statement: Node) -> bool:
        if type(statement) is not nodes.Distributed or not self.by_laws:
            return False
        symbol, indices = symbol_of(statement.variable), indices_of(statement.variable)
        known = self.named.setdefault(symbol, []) if symbol is not None else []
        if symbol is None or any(indices_of(other.variable) == indices for other in known):
            raise Undecidable(f"no point can be drawn from ${statement}$", "needs-premise")
        known.insert(len(known) if free_indices(statement.variable) else 0, statement)
        self._needs.setdefault(symbol, set()).update(
            s for part in statement.args[1:] for s in part.symbols if not s.is_index
        )
        for need in parameter_conditions(statement.distribution):
            is_declared = type(need.args[0]) is nodes.Symbol and need.args[0].properties and len(need.symbols) == 1
            self.checks += [need] * (not is_declared and not any("random" in s.properties for s in need.symbols))
        return True

    def _take_table(self, statement: Node) -> bool:
        """Independence, a chance or a law. A chance that is only given a name defines that."""
        if type(statement) is nodes.Independent:
            items = [item for group in statement.args for item in group.args]
            if any(symbol_of(item) is None or symbol_of(item) in self._defined for item in items):
                raise Undecidable(f"no point can be drawn that meets ${statement}$", "needs-premise")
            first, second, given = (
                [i for i in group.args if symbol_of(i) not in self.named] for group in statement.args
            )
            if first and second:
                self.fitted.append(nodes.Independent(*(nodes.Listed(*group) for group in (first, second, given))))
            return True
        if type(statement) is not nodes.Equation or not self.by_laws:
            return False
        left, right = statement.args
        kind = left.data[0] if type(left) is nodes.Conditional else type(left)
        is_shared = any(other is not statement and other.symbols & right.symbols for other in self.statements)
        is_named = (symbol_of(right) is not None and not is_shared) or (
            type(right) is nodes.Apply and kind is not nodes.Law
        )
        is_tabled = statement.symbols.isdisjoint(self.named) and left.symbols.isdisjoint(self._defined)
        is_fitted = kind in (nodes.Law, nodes.Probability) and is_tabled and not is_named
        if is_fitted and not needs_laws(right):
            events = subterms(left.args[1] if kind is nodes.Law else left.args[0])
            values = (p.args[type(p) is nodes.Equation] for p in events if type(p) in (nodes.Takes, nodes.Equation))
            if any("binary" not in s.properties for value in values for s in value.symbols):
                raise Undecidable(f"${statement}$ does not say which values are possible", "needs-premise")
        self.fitted += [statement] * is_fitted
        return is_fitted

    def _take_moments(self, statement: Node) -> bool:
        found: list[StatedMoment] = []
        if type(statement) is nodes.Distributed:
            x, (mean, variance) = statement.variable, statement.distribution.args
            if symbol_of(x) is None:
                raise Undecidable(f"no point can be drawn from ${statement}$", "needs-premise")
            found, self.normal = [StatedMoment((x,), mean), StatedMoment((x, x), variance)], True
            found += [StatedMoment(apart.args[0].args, apart.args[1]) for apart in uncorrelated(statement)[:1]]
        elif type(statement) is nodes.Equation:
            left, right = statement.args
            moment = as_moment(left, right) or as_moment(right, left)
            if moment is not None and self._can_impose(moment):
                found = [moment]
        for moment in found:
            if any(earlier.operands == moment.operands for earlier in self.moments):
                self.checks.append(statement)  # stated twice, so the two must agree
                self.constraints += [statement] * (type(statement) is nodes.Equation)
                return True
            self.moments.append(moment)
            for random in filter(None, map(symbol_of, moment.operands)):
                self.stated[random] = None
                self._needs.setdefault(random, set()).update(moment.value.symbols)
                mixed_with = map(symbol_of, (*moment.given, *moment.operands)) if self.by_laws else ()
                self._needs[random].update(other for other in mixed_with if other and other != random)
            if moment.operands[1:] == moment.operands[:1]:
                for variance in _variances_in(moment.value):
                    self._imply(variance, "positive definite")
            elif moment.operands[1:] and moment.central and (symbol := symbol_of(moment.value)) is not None:
                self.covariances.add(symbol)
        return bool(found)

    def _can_impose(self, moment: StatedMoment) -> bool:
        """Else the premise defines its other side, or is solved for a constant."""
        symbols = [s for operand in moment.operands if (s := symbol_of(operand)) is not None]
        if any("random" not in s.properties or s.properties & RESTRICTIONS or s in self._defined for s in symbols):
            return False
        if any("random" in s.properties and s not in map(symbol_of, moment.given) for s in moment.value.symbols):
            return False
        members = (part for part in subterms(moment.value) if type(part) is nodes.Member)
        if any(symbol_of(member) in symbols and member not in moment.given for member in members):
            return False
        if self.by_laws and not self._fits_the_tables(moment, symbols):
            return False
        named = type(moment.value) is nodes.Symbol and not any(map(indices_of, moment.operands))
        return not (named and (len(set(moment.operands)) == 2 or not moment.central))

    def _fits_the_tables(self, moment: StatedMoment, symbols: list[nodes.Symbol]) -> bool:
        """Imposing a conditional moment or a covariance mixes a variable with others, which spoils any independence."""
        earlier = [other for other in self.moments if any(symbol_of(each) in symbols for each in other.operands)]
        is_mixing = moment.given or len(set(moment.operands)) > 1
        spoiled = [s for s in self.fitted if is_mixing or type(s) is not nodes.Independent]
        is_free = not any(s in self.named or any(s in statement.symbols for statement in spoiled) for s in symbols)
        return is_free and all(other.given == moment.given or _are_steps(other, moment) for other in earlier)

    def _take_property(self, statement: Node) -> bool:
        if type(statement) is nodes.Comparison and statement.sign != r"\ne":
            small, large = statement.args if statement.sign in ("<", r"\le") else statement.args[::-1]
            symbol = symbol_of(large)
            if build.is_zero(small) and symbol is not None and all(i.symbols for i in indices_of(large)):
                square = symbol.shape[0] == symbol.shape[1] != 1
                if square:
                    raise Undecidable(f"${statement}$ may speak of entries or of definiteness", "needs-premise")
                self._imply(symbol, "positive" if statement.sign in ("<", ">") else "nonnegative")
            return False
        if type(statement) is nodes.HasProperty and "definite" in statement.name:  # only symmetric matrices are ordered
            for term in build.terms(statement.args[0]):
                if type(matrix := term.arg if type(term) is nodes.Neg else term) is nodes.Symbol and not matrix.scalar:
                    self._imply(matrix, "symmetric")
        if type(statement) is nodes.Equation:
            left, right = statement.args
            if found := as_structure(left, right) or as_structure(right, left):
                self._imply(*found)
                self.checks.append(statement)
                return True
        return False

    def _take_definition(self, equation: Node) -> bool:
        left, right = equation.args
        sides = [(left, right), (right, left)]
        sides += [(head.args[0], nodes.Inverse(body)) for head, body in sides if type(head) is nodes.Inverse]
        if type(left) is nodes.Pow and left.args[1] == build.TWO and left.scalar and type(left.arg) is nodes.Symbol:
            is_statistic = "random" in left.arg.properties and left.arg not in right.symbols  # as S^2 is
            sides += [(left.arg, nodes.Call("sqrt", right))] * is_statistic
        if type(right) is nodes.Symbol and type(left) is nodes.Apply and right not in left.symbols:
            sides.reverse()
        if any("random" in s.properties for s in equation.symbols):
            sides += _isolated(left, right)
        for head, body in sides:
            definition = as_definition(head, body)
            if definition is not None and self._can_define(definition):
                known = self.definitions.setdefault(definition.symbol, [])
                known.insert(len(known) if definition.formals else 0, definition)
                self._needs.setdefault(definition.symbol, set()).update(body.symbols - definition.formals)
                if definition.symbol in self.reach(body.symbols):
                    self.recursive |= {s for s in self.definitions if definition.symbol in self.reach((s,))}
                restricted = (
                    self.properties(definition.symbol) & RESTRICTIONS or "piecewise" in requirements(body).traits
                )
                if restricted and not definition.parameters:
                    self.checks.append(nodes.Equation(head, head))  # evaluating it tests its properties and domain
                return True
        return False

    def _can_define(self, definition: Definition) -> bool:
        symbol, properties = definition.symbol, self.properties(definition.symbol)
        if (
            symbol in self.stated
            or symbol in self.named
            or (self.loose and (properties & (RESTRICTIONS - POSITIVE) or definition.stray_indices))
        ):
            return False
        for known in self.definitions.get(symbol, ()):
            if not known.indices or known.indices == definition.indices or (known.formals and definition.formals):
                return False
        used = self.reach(definition.body.symbols - definition.formals)
        return symbol not in used or (not definition.by_entry and self._steps_an_index(definition))

    def _steps_an_index(self, definition: Definition) -> bool:
        """Whether a family that is defined through itself is a recurrence."""
        bodies = [definition.body, *(d.body for known in self.definitions.values() for d in known)]
        members = [node for body in bodies for node in subterms(body) if type(node) is nodes.Member]
        own = [m for m in subterms(definition.body) if type(m) is nodes.Member and m.arg == definition.symbol]
        if not definition.formals or any(indices_of(m) == definition.indices for m in own):
            return False
        indices = [*definition.indices, *(index for member in members for index in indices_of(member))]
        return any(type(index) is nodes.Add for index in indices)


def _are_steps(*moments: StatedMoment) -> bool:
    """Whether they are conditional means of different numbered members, as in a martingale."""
    are_means = all(m.given and len(m.operands) == 1 and not free_indices(m.operands[0]) for m in moments)
    return are_means and len({m.operands for m in moments}) == len(moments)


def _variances_in(variance: Node) -> Iterator[Node]:
    """The symbols that are taken to be variances themselves, as in K + s I or the inverse of a precision."""
    if (symbol := symbol_of(variance)) is not None:
        yield symbol
    elif type(variance) is nodes.Inverse or (type(variance) is nodes.Add and not variance.scalar):
        yield from (symbol for part in variance.args for symbol in _variances_in(part))


def _offset(index: Node) -> Fraction:
    return sum(filter(None, map(build.value_of, build.terms(index))), Fraction(0))


def _isolated(left: Node, right: Node) -> list[tuple[Node, Node]]:
    """The equation solved for each random symbol that is a term of it."""
    terms = [*build.terms(left), *map(build.neg, build.terms(right))]
    found = []
    for k, term in enumerate(terms):
        head = term.args[0] if type(term) is nodes.Neg else term
        if (symbol := symbol_of(head)) is not None and "random" in symbol.properties:
            rest = build.add(*terms[:k], *terms[k + 1 :])
            found.append((head, rest if head is not term else build.neg(rest)))
    return found
