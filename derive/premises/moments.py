"""Premises that state a mean, a variance or a distribution."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from derive.algebra.canonical import same
from derive.algebra.index_ranges import is_outside
from derive.algebra.indices import is_index, shifted, subscripts
from derive.algebra.terms import flipped
from derive.expressions import nodes as n
from derive.expressions.build import add, identity, mul, ones, subtract, value_of
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, is_normal
from derive.expressions.samples import uncorrelated
from derive.expressions.walk import fresh_index, ordered_symbols, substitute, subterms
from derive.latex.distributions import filled
from derive.latex.printing.write import latex
from derive.premises.definitions import Definitions, definitions, depending_on
from derive.premises.model import existence
from derive.premises.substitution import replaced
from derive.rules.catalogue import RULES
from derive.rules.probability.moments import is_random
from derive.rules.rule import Focus, Rewrite, Rule


def random_definitions(premises: Sequence[Node]) -> Definitions:
    """The definitions that a moment must see through."""
    known = definitions(premises)
    return depending_on(known, [s for s in ordered_symbols(*premises) if is_random(s) and s not in known])


def stated_moments(premises: Sequence[Node]) -> Iterator[n.Equation]:
    """Each moment that has a stated value. A distribution states those that it always has."""
    for statement in conjuncts(*premises):
        if is_normal(statement):
            x, (mean, spread) = statement.args[0], statement.args[1].args
            yield n.Equation(n.Expectation(x), mean if mean.shape == x.shape else mul(mean, ones(x.shape)))
            yield n.Equation(n.Variance(x), mul(spread, identity(x.shape[0])))
        elif type(statement) is n.Distributed:
            yield from (n.Equation(moment, value) for moment, value, what in _tabled(statement) if what is None)
        elif type(statement) is n.Equation and isinstance(statement.lhs, n.Moment):
            yield from () if statement.lhs in subterms(statement.rhs) else (statement,)


def _tabled(statement: n.Distributed) -> Iterator[tuple[Node, Node, str | None]]:
    """Its mean and variance, each with its name if it may fail to exist."""
    x, law = statement.variable, statement.distribution
    for what, moment in (("mean", n.Expectation), ("variance", n.Variance)) if _is_fixed(statement) else ():
        if (text := getattr(law.family, what)) and (value := filled(text, law)).shape == moment(x).shape:
            yield moment(x), value, what if what in law.family.exists else None


def _is_fixed(statement: Node) -> bool:
    return type(statement) is n.Distributed and not any(map(is_random, statement.args[1:]))


def stated_rules(premises: Sequence[Node]) -> list[Rule]:
    """Rules that put in the stated values. A second moment also gives a covariance."""
    premises = [*premises, *(part for s in conjuncts(*premises) if _is_fixed(s) for part in uncorrelated(s))]
    apart = [s for s in conjuncts(*premises) if type(s) is n.Comparison and s.sign == r"\ne"]
    rules = []
    for equation in stated_moments(premises):
        moment, value = equation.args
        unless = next((s for s in apart if s.symbols <= moment.symbols), None)
        said = f"${latex(equation)}$" + (f" for ${latex(unless)}$" if unless else "")
        rules.append(_stating(moment, value, said))
        rules += [_stating(*pair, said) for pair in _of_entries(moment, value)]
        opened = RULES["second-moment"].apply(moment, Focus()) if type(moment) is n.Expectation else None
        if opened and isinstance(spread := opened.node.args[0], n.Moment):
            rules.append(_stating(spread, subtract(value, opened.node.args[1]), said))
    for statement in (s for s in conjuncts(*premises) if type(s) is n.Distributed):
        for moment, value, what in _tabled(statement):
            needs = partial(existence, statement.distribution, what or "", premises)
            rules += [_stating(moment, value, f"${latex(n.Equation(moment, value))}$", needs)] if what else []
    return rules


def _of_entries(moment: Node, value: Node) -> Iterator[tuple[Node, Node]]:
    """What the mean or the variance of a vector says of its entries."""
    x, i = moment.args[0], fresh_index(moment, value)
    j = fresh_index(moment, value, i)
    if type(x) is n.Symbol and not x.scalar and x.shape[1] == 1 and moment.shape == value.shape:
        if type(moment) is n.Expectation:
            yield n.Expectation(n.Entry(x, i)), n.Entry(value, i)
        elif type(moment) is n.Variance:
            yield n.Variance(n.Entry(x, i)), n.Entry(value, i, i)
            yield n.Covariance(n.Entry(x, i), n.Entry(x, j)), n.Entry(value, i, j)


def _stating(moment: Node, value: Node, reason: str, needs: Callable[[], tuple[Node, ...]] = tuple) -> Rule:
    """One value for the members i and j of a family is that for two different members."""
    free = list(filter(is_index, moment.symbols))
    apart = len(free) == 2 and value.symbols.isdisjoint(free)

    def value_at(node: Node) -> Node | None:
        for turned in (False, True) if type(node) is n.Covariance else (False,):
            own = node.rebuild(node.args[::-1]) if turned else node
            at = {a: b for a, b in zip(subscripts(moment), subscripts(own), strict=False) if a in free}
            if type(own) is type(moment) and same(substitute(moment, at), own):
                return flipped(substitute(value, at)) if turned else substitute(value, at)
        return None

    def put(node: Node, _: Focus) -> Rewrite | None:
        if type(node) is n.Sum:
            new = off_diagonal(node) if apart else None
        else:
            numbers = {value_of(at) for at in subscripts(node)}
            new = value_at(node) if not apart or (len(numbers) == 2 and None not in numbers) else None
        return Rewrite(new, reason, needs()) if new else None

    def off_diagonal(total: n.Sum) -> Node | None:
        for part in subterms(total.arg):
            others = [at for at in subscripts(part) if at != total.index] if isinstance(part, n.Moment) else []
            if len(others) == 1 and others[0].symbols <= total.symbols and (found := value_at(part)):
                if is_outside(total, others[0]):
                    return total.over(replaced(total.arg, {part: found}))
                rest = n.Comparison(r"\ne", total.index, others[0])
                if total.conditions in ((), (rest,)) and total.index in part.symbols:
                    off = n.Sum(
                        replaced(total.arg, {part: found}), total.index, n.Range(total.lower, total.upper, rest)
                    )
                    return (
                        off if total.conditions else add(shifted(total.arg, total.index, others[0]), replaced(off, {}))
                    )
        return None

    return Rule("substitute", "", "", function=put, on=(type(moment), n.Sum))
