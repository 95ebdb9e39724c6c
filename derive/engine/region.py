"""Where the unknowns may lie: by their declarations, the givens, and the domain of the formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.algebra.conditions import needing, plainest
from derive.algebra.domains import domain_conditions, fault
from derive.algebra.entailment import at_given_values, independent, truth
from derive.algebra.rational import shortest_fraction
from derive.algebra.signs import POSITIVE, properties, signs
from derive.algebra.terms import join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, having, is_zero, mul, number, ones, size, zero
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, depends, is_statement
from derive.expressions.shapes import is_anonymous
from derive.expressions.walk import substitute, subterms, transform
from derive.kernel.problem import Problem, Solution
from derive.kernel.record import Condition
from derive.latex.printing.write import latex
from derive.oracle.decide import Oracle
from derive.premises.definitions import definitions, depending_on, unfolded

_DECLARED = ("positive", "nonnegative", "negative", "nonpositive", "nonzero", "integer", "binary", "simplex")
_OF_MATRICES = ("positive definite", "positive semidefinite", "symmetric", "diagonal", "orthogonal", "invertible")


@dataclass(frozen=True)
class Region:
    premises: tuple[Node, ...] = ()
    facts: tuple[Node, ...] = ()  # the givens that do not involve the unknowns
    restrictions: tuple[Node, ...] = ()  # statements that the unknowns must meet
    formulas: tuple[Node, ...] = ()  # what must have a value, such as the objective
    assumed: tuple[Node, ...] = ()  # those of the restrictions that the work brought in, as a logarithm does

    @classmethod
    def of(cls, problem: Problem) -> Region:
        known = depending_on(definitions(problem.premises), problem.unknowns)
        given = [unfolded(premise, known) for premise in conjuncts(*problem.premises) if premise not in known.values()]
        given = [statement for statement in given if type(statement) is not n.Distributed]
        formulas = [] if is_statement(problem.expr) else [unfolded(problem.expr, known)]
        declared = [statement for x in problem.unknowns for statement in _declared(x)]
        for definition in known.values():
            declared += [unfolded(statement, known) for statement in _declared(definition.lhs)]
        held = [statement for statement in given if depends(statement, *problem.unknowns)]
        facts = tuple(statement for statement in given if statement not in held)
        return cls(problem.premises, facts, (*held, *declared), tuple(formulas))

    def defined_on(self, *equations: Node) -> Region:
        """Without the values at which a side has none."""
        needs = [need for need in domain_conditions(*equations) if not _goes_unsaid(need)]
        return replace(self, restrictions=(*self.restrictions, *needs))

    def narrowed(self, *restrictions: Node) -> Region:
        return replace(self, restrictions=(*self.restrictions, *restrictions), assumed=(*self.assumed, *restrictions))

    def objection(self, values: Solution, equation: Node | None = None) -> str | None:
        """Why these values are certainly ruled out, if they are."""
        for formula in (*([equation] if equation else []), *self.formulas):
            if why := fault(at_values(formula, values)):
                return f"{why} there"
        for restriction in (*self.restrictions, *domain_conditions(*self.formulas)):
            if depends(restriction, *values) and self.decide(at_values(restriction, values)) is False:
                return _as_reason(restriction)
        if equation and self.decide(at_values(equation, values)) is False:
            return "it does not satisfy the first equation"
        return None

    def decide(self, statement: Node) -> bool | None:
        """By the signs in it or, where it has only numbers or the givens fix them, by working it out."""
        found = self._as_written(statement)
        if found is not None or (there := at_given_values(statement, self.facts)) == statement:
            return found
        found = self._as_written(there)
        return None if found and there.symbols else found

    def _as_written(self, statement: Node) -> bool | None:
        is_sized = all(isinstance(dim, int) for part in subterms(statement) for dim in part.shape)
        if statement.symbols or not (is_sized or type(statement) is n.HasProperty):
            return truth(statement, self.facts)
        return {"equal": True, "different": False}.get(Oracle().holds_widely(statement).status)

    def conditions_on(self, values: Solution) -> list[Node]:
        """What it takes for these values to lie in the region, in terms of the data."""
        needs = [
            need
            for restriction in self.restrictions
            if depends(restriction, *values) and not self.decide(there := at_values(restriction, values))
            for need in _plainest(there)
        ]
        return independent(list(dict.fromkeys(needs)), self.facts)


def _goes_unsaid(need: Node) -> bool:
    """That a written inverse exists. A denominator such as x - 1 is worth a condition."""
    return need.data == ("invertible",) or (need.data == (r"\ne",) and type(need.args[0]) is not n.Add)


def _declared(x: Node) -> Iterator[Node]:
    held = properties(x)
    if "probability" in held:
        between = n.System(n.Comparison("<", zero(x.shape), x), n.Comparison("<", x, ones(x.shape)))
        yield between if 1 in x.shape else having(x, "probability")
    names = (*_DECLARED, *_OF_MATRICES, "full rank") if type(x) is not n.Entry else _DECLARED[:4]
    yield from (having(x, name) for name in names if name in held and not (x.scalar and name in _OF_MATRICES[2:4]))


def _as_reason(restriction: Node) -> str:
    words = {">": "positive", r"\ge": "not negative", "<": "negative", r"\le": "not positive", r"\ne": "not zero"}
    if type(restriction) is n.Comparison and not restriction.args[0].args and is_zero(restriction.args[1]):
        return f"${latex(restriction.args[0])}$ is {words[restriction.sign]}"
    prose = Condition(restriction).prose
    return prose if type(restriction) is n.HasProperty else f"it does not meet {prose}"


def _plainest(statement: Node) -> tuple[Node, ...]:
    """A matrix is definite where it is so without its positive factor, and where its inverse is."""
    if type(statement) is not n.HasProperty or statement.name != "positive definite":
        return plainest(statement)
    term = split(statement.args[0])
    if signs(join(term.scale)) != POSITIVE:
        return (statement,)
    matrix = mul(*term.chain)
    return needing(matrix.args[0] if type(matrix) is n.Inverse else matrix, statement.name)


def at_values(node: Node, values: Solution) -> Node:
    """The node at those values, with its brackets simplified but nothing cancelled across them."""

    def tidied(old: Node, args: Sequence[Node]) -> Node:
        new = old.rebuild(args)
        return shortest_fraction(new) if type(new) is n.Add and new.scalar and not fault(new) else new

    def value(part: Node) -> Node | None:
        return (
            substitute(part, values) if isinstance(part, n.Derivative | n.Differential | n.Binder) else values.get(part)
        )

    return transform(node, value, tidied)


def samples_needed(condition: Node, premises: Sequence[Node]) -> str:
    """For a sum of outer products that must be definite: the fewest terms with which it has an inverse."""
    total = condition.args[0]
    if condition.data != ("positive definite",) or type(total) is not n.Sum or total.lower != ONE:
        return ""
    count, rows = total.upper, total.shape[0]
    if split(total.arg).chain[0].shape[1] != 1 or type(count) is not n.Symbol or not isinstance(rows, str):
        return ""
    if is_anonymous(rows) or is_anonymous(count.name):
        return ""
    for spare in range(-1, 3):
        terms_given = n.Equation(count, add(size(rows), number(spare)))
        if Oracle([*premises, terms_given]).signs(n.Det(total)) & {1, -1}:
            return rf", which needs ${latex(count)} \ge {latex(terms_given.rhs)}$" if spare >= 0 else ""
    return ""
