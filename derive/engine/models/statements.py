"""The ways in which givens can state the law of a variable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from derive.algebra.canonical import merge_powers
from derive.algebra.signs import POSITIVE, signs
from derive.algebra.terms import join, split, tidy_product
from derive.engine.region import Region
from derive.engine.sheet import Sheet
from derive.engine.solve.isolate import isolate
from derive.engine.solve.roots import NoRootError
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, ZERO, add, having, is_zero, neg, power, subtract, terms
from derive.expressions.distributions import NORMALS, STATED
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, depends, root
from derive.expressions.shapes import Dim
from derive.expressions.walk import ordered_symbols, substitute, subterms, transform
from derive.kernel.problem import Problem
from derive.latex.distributions import density, parameter_conditions, support_conditions
from derive.latex.printing.write import latex
from derive.premises.definitions import definitions, depending_on, equations, unfolded

_LOCATED = (*NORMALS, "Laplace", "Cauchy", "logistic", "Gumbel")  # their first parameter moves the variable


class Stated(NamedTuple):
    """The law of one variable, or of each member of a family."""

    variable: Node
    density: Node
    needs: tuple[Node, ...]  # of the variable and the parameters
    independent: bool = False
    members: Dim | None = None


def stated_laws(givens: Sequence[Node], unknowns: Sequence[Node]) -> tuple[list[Stated], list[Node]]:
    """The laws, with each name that hides an unknown written out, and the other givens."""
    laws, rest = list[Stated](), [_solved_link(given) for given in dict.fromkeys(conjuncts(*givens))]
    rest = [_inverted(given, rest, unknowns) for given in rest]
    named = [given for given in rest if type(given) is n.Distributed]
    noises, parameters = [given.variable for given in named], n.System(*(given.distribution for given in named))
    plain = [e for e in equations(rest) if depends(parameters, e.lhs) or not depends(e.rhs, *noises)]
    plain = [equation for equation in plain if type(equation.lhs) is not n.Apply]
    known = depending_on(definitions(plain), unknowns)
    rest = [
        transform(unfolded(given, known), _squared_root) if known else given
        for given in rest
        if given not in known.values()
    ]
    for given in list(rest):
        if type(given) is n.Distributed:
            rest.remove(given)
            x, distribution = given.variable, given.distribution
            if distribution.name == STATED:  # the ranges of its dummy variable are in it already
                rest = [
                    other for other in rest if type(other) is n.Distributed or not depends(other, distribution.args[1])
                ]
            if equation := next((e for e in rest if _adds_noise(e, x, unknowns)), None):
                rest.remove(equation)
                x, distribution = _observed(equation, x, distribution)
            laws.append(
                _named(x, distribution, unknowns)._replace(independent=given.independent, members=given.members)
            )
        elif type(given) is n.Equation and (value := _value_in(given)):
            ranges = [s for s in rest if type(s) is n.Comparison and depends(s, value)]
            rest = [other for other in rest if other is not given and other not in ranges]
            laws.append(_by_chances(given, ranges, unknowns))
        elif law := _by_formula(given, rest, unknowns):
            rest = [other for other in rest if other is not given and other not in law.needs]
            laws.append(law)
    return laws, rest


def _squared_root(part: Node) -> Node | None:
    r"""What \sigma^2 becomes where \sigma is defined as a root."""
    if type(part) is n.Pow and part.args[1] == TWO and any(k.denominator == 2 for _, k in split(part.arg).scalars):
        return join(merge_powers(split(part)))
    return None


def _is_name(node: Node) -> bool:
    return isinstance(node, n.Symbol | n.Member | n.Entry)


def _adds_noise(given: Node, noise: Node, unknowns: Sequence[Node]) -> bool:
    """Whether it is like y_i = a + b x_i + e_i."""
    if type(given) is not n.Equation or not _is_name(noise) or depends(noise, *unknowns):
        return False
    held = [term for term in terms(given.rhs) if depends(term, noise)]
    is_term = len(held) == 1 and ((noise, 1) in split(held[0]).scalars or split(held[0]).chain == (noise,))
    is_own = set(indices(noise)) == set(indices(given.lhs))  # and not shared by a group
    return is_term and is_own and not depends(given.lhs, noise) and len(terms(given.rhs)) > 1


def _observed(equation: Node, noise: Node, distribution: n.Distribution) -> tuple[Node, n.Distribution]:
    """What has a named distribution, by that equation."""
    y, parts = equation.args[0], terms(equation.args[1])
    signal = add(*(term for term in parts if not depends(term, noise)))
    error = next(term for term in parts if depends(term, noise))
    if distribution.name in NORMALS and error != noise:
        (mean, spread), scale = distribution.args, join(split(error).part(lambda base: base == noise)[1])
        mean = mean if is_zero(mean) else substitute(error, {noise: mean})
        distribution = n.Distribution(distribution.name, mean, tidy_product(power(scale, 2), spread))
    elif error != noise:
        raise DeriveError(f"only normal noise can be scaled, as {latex(noise)} is in {latex(equation)}")
    if distribution.name in _LOCATED:
        return y, n.Distribution(distribution.name, add(signal, distribution.args[0]), *distribution.args[1:])
    return add(y, *map(neg, terms(signal))), distribution


def _named(x: Node, distribution: n.Distribution, unknowns: Sequence[Node]) -> Stated:
    """x is a name, a function of the data or a power of an unknown; or else it is shifted, as x_i - \\theta is."""
    if distribution.name == STATED:
        return _within_bounds(x, density(distribution, x), [], unknowns)
    shift = [term for term in terms(x) if depends(term, *unknowns)]
    datum = add(*(term for term in terms(x) if term not in shift))
    if x in unknowns or _is_name(x) or not shift:
        needs = (*parameter_conditions(distribution), *support_conditions(distribution, x))
        return Stated(x, n.Density(x, distribution), needs)
    if not datum.symbols or distribution.family.is_discrete:
        hint = r"Give the distribution of the variable itself, or of it less a shift, as in x_i - \theta."
        raise DeriveError(f"the distribution of {latex(x)} would need a change of variable", hint=hint)
    if distribution.name in _LOCATED:
        centre = add(*map(neg, shift), distribution.args[0])
        return _named(datum, n.Distribution(distribution.name, centre, *distribution.args[1:]), unknowns)
    needs = (*parameter_conditions(distribution), *map(_closed, support_conditions(distribution, x)))
    return Stated(datum, density(distribution, x), needs)


def _closed(bound: Node) -> Node:
    """A density may take its value at the end of its support, where a maximum often lies."""
    signs = {"<": r"\le", ">": r"\ge"}
    return n.Comparison(signs.get(bound.sign, bound.sign), *bound.args) if type(bound) is n.Comparison else bound


def _by_formula(given: Node, others: Sequence[Node], unknowns: Sequence[Node]) -> Stated | None:
    r"""For f(x; \theta) = ..., p(x \mid \theta) = ... or a prior p(\theta) \propto ..., with its bounds."""
    if not isinstance(given, n.Equation | n.Proportion):
        return None
    name, formula = given.lhs, given.rhs
    is_alone = type(name) is n.Apply and not any(name.arg in other.symbols for other in others if other is not given)
    if type(name) is not n.Law and not (is_alone or (type(name) is n.Apply and type(given) is n.Proportion)):
        return None
    values = name.values if type(name) is n.Law else name.args[1:]
    x = values[0]
    if type(given) is n.Proportion:  # it may be the prior of several variables
        x = next((value for value in values if depends(value, *unknowns)), x)
        if depends(formula, *unknowns) and not depends(x, *unknowns):
            raise DeriveError(f"the density of {latex(x)} is needed in full, as its constant may hold the parameters")
    elif type(name) is n.Law and len(values) > 1:
        raise DeriveError("a formula is read as the density of one variable", hint="Give each variable its own.")
    bounds = [s for s in others if type(s) is n.Comparison and depends(s, x) and not depends(x, *unknowns)]
    return _within_bounds(x, formula, bounds, unknowns)


def _value_in(given: n.Equation) -> Node | None:
    """The x of P(X = x) = ..., if the formula has it."""
    event = given.lhs.args[0] if type(given.lhs) is n.Probability else None
    is_general = type(event) is n.Equation and _is_name(event.lhs) and type(event.rhs) is n.Symbol
    return event.args[1] if event and is_general and depends(given.rhs, event.args[1]) else None


def _by_chances(given: n.Equation, ranges: list[Node], unknowns: Sequence[Node]) -> Stated:
    """A probability function is that of a count."""
    x, value = given.lhs.args[0].args
    formula, *bounds = (substitute(part, {value: x}) for part in (given.rhs, *ranges))
    law = _within_bounds(x, formula, bounds, unknowns)
    return law._replace(needs=(having(x, "integer"), n.Comparison(r"\ge", x, ZERO), *law.needs))


def _within_bounds(x: Node, formula: Node, bounds: list[Node], unknowns: Sequence[Node]) -> Stated:
    """The formula's own cases and indicators give more bounds."""
    if type(formula) is n.Cases:
        branches = [branch for branch in formula.branches if not is_zero(branch[0])]
        if len(branches) != 1 or branches[0][1] is None:
            raise DeriveError("a density has one formula here, and is 0 elsewhere")
        formula, bounds = branches[0][0], [*bounds, *conjuncts(branches[0][1])]
    for indicator in [base for base, _ in split(formula).scalars if type(base) is n.Indicator]:
        formula, bounds = tidy_product(substitute(formula, {indicator: ONE})), [*bounds, *conjuncts(indicator.args[0])]
    closed = (_closed(s) if depends(s, *unknowns) and depends(s, x) else s for s in bounds)
    return Stated(x, formula, (*closed, *_positive_factor(formula)))


def _positive_factor(formula: Node) -> list[Node]:
    """A density is positive. So is the base of a power, and then any one factor whose sign is still open."""
    factors = [(base, k) for base, k in split(formula).scalars if k.numerator % 2 and signs(base) != POSITIVE]
    bases = [base.args[0] for base, _ in factors if type(base) is n.Pow]
    others = [base for base, _ in factors if type(base) is not n.Pow and base not in bases]
    is_settled = len(others) == 1 and split(formula).coefficient > 0
    return [n.Comparison(">", base, ZERO) for base in (*bases, *others * is_settled) if base.symbols]


def _solved_link(given: Node) -> Node:
    r"""A link such as \log \mu_i = x_i^T \beta, as a definition of the parameter."""
    match given:
        case n.Equation(args=(n.Call(name="log", arg=inner), predictor)):
            if _is_name(inner):
                return n.Equation(inner, n.Call("exp", predictor))
            if type(inner) is n.Div and _is_name(p := inner.args[0]) and inner.args[1] == subtract(ONE, p):
                return n.Equation(p, n.Call("sigmoid", predictor))
    return given


def _inverted(given: Node, givens: Sequence[Node], unknowns: Sequence[Node]) -> Node:
    r"""An unknown that is a function of one parameter, such as \theta = e^{-\lambda}, defines that parameter."""
    laws = n.System(*(other for other in givens if type(other) is n.Distributed))
    if type(given) is not n.Equation or given.lhs not in unknowns or not laws.args:
        return given
    if any(depends(law.args[1], given.lhs) or _adds_noise(given, law.args[0], unknowns) for law in laws.args):
        return given
    parameters = [symbol for symbol in ordered_symbols(given.rhs) if symbol in laws.symbols]
    if len(parameters) == 1 and not parameters[0].places:
        sheet = Sheet(given, region=Region.of(Problem("solve", given, (parameters[0],))))
        with suppress(NoRootError):
            if len(isolate(sheet, parameters[0]) or ()) == 1:
                return sheet.line
    raise DeriveError(f"{latex(given)} cannot be solved for one parameter of the model", hint="Write the model in it.")


def indices(variable: Node) -> list[Node]:
    """Those that tell the members of its family apart."""
    return [symbol for symbol in ordered_symbols(variable) if symbol.is_counter]


def occurrences(variable: Node, within: Node) -> Iterator[Node]:
    """The members of its family there."""
    family = root(variable)
    return (part for part in subterms(within) if isinstance(part, n.Member | n.Entry) and part.arg == family)
