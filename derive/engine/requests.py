"""From a verb and the user's texts to a checked derivation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple, get_args

from derive.algebra.domains import fault
from derive.algebra.entailment import follows
from derive.algebra.index_ranges import has_uneven_ranges, membership
from derive.algebra.signs import properties
from derive.engine import inputs
from derive.engine.calculus.verbs import diff, hessian
from derive.engine.inputs import Formula, Formulas, listed, whole
from derive.engine.models.fisher import fisher
from derive.engine.models.mle import mle
from derive.engine.models.posterior import posterior
from derive.engine.models.reading import freeing_n, named_tuples, read_model, separated
from derive.engine.optimise.classification import MAXIMUM, MINIMUM
from derive.engine.optimise.optimise import adds_to_one, optimise
from derive.engine.premises import foldings
from derive.engine.region import Region
from derive.engine.sheet import Sheet
from derive.engine.simplify.square import complete_square
from derive.engine.simplify.verbs import expand, simplify, start
from derive.engine.solve.solve import solve
from derive.engine.stacking import restate_stacked
from derive.errors import DeriveError, Place
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import depends, has, is_statement, root
from derive.expressions.shapes import describe, letters
from derive.expressions.walk import ordered_symbols, substitute, subterms
from derive.kernel.confirmed import Confirmed
from derive.kernel.large_sizes import resized
from derive.kernel.problem import Ambition, Answer, Problem, Route
from derive.kernel.refusals import Refused, Untestable
from derive.kernel.transcript import Detail
from derive.latex.printing.write import latex
from derive.latex.scope import Scope
from derive.oracle.decide import Oracle
from derive.premises.definitions import definitions, depending_on, equations, unfolded
from derive.rules.catalogue import RULES, Catalogue


class Verb(NamedTuple):
    strategy: Callable[[Sheet, Problem], Answer]
    title: str  # with a place for the variables, if it takes any
    subject: Literal["anything", "expression", "scalar", "model"]
    options: tuple[str, ...] = ()  # of those that only some verbs take


_OF_GRADIENTS = ("layout", "route", "stack", "small_case")
VERBS = {
    "start": Verb(start, "A derivation", "anything"),
    "expand": Verb(expand, "Expanding an expression", "anything", ("stack",)),
    "simplify": Verb(simplify, "Simplifying an expression", "anything", ("stack",)),
    "solve": Verb(solve, "Solving for {}", "anything", ("stack",)),
    "complete-square": Verb(complete_square, "Completing the square in {}", "scalar", ("stack",)),
    "diff": Verb(diff, "The derivative with respect to {}", "expression", _OF_GRADIENTS),
    "hessian": Verb(hessian, "The Hessian with respect to {}", "scalar", ("layout", "route", "stack")),
    "minimize": Verb(partial(optimise, aim=MINIMUM), "Minimising over {}", "scalar", (*_OF_GRADIENTS, "subject_to")),
    "maximize": Verb(partial(optimise, aim=MAXIMUM), "Maximising over {}", "scalar", (*_OF_GRADIENTS, "subject_to")),
    "mle": Verb(mle, "The maximum likelihood estimate of {}", "model", ("stack",)),
    "fisher": Verb(fisher, "The Fisher information about {}", "model"),
    "posterior": Verb(posterior, "The posterior of {}", "model"),
}
_CHOICES = {"detail": get_args(Detail), "layout": ("denominator", "numerator"), "route": get_args(Route)}


def run(
    verb: str,
    expr: Formulas,
    scope: Scope,
    *,
    wrt: Formulas = None,
    given: Formulas = None,
    rules: Catalogue = RULES,
    **options: Any,
) -> Confirmed:
    """A verb that starts from a model takes no `expr`. The other options are `detail` and those in `VERBS`."""
    verb = verb.replace("_", "-")
    options = {name: value for name, value in options.items() if listed(value)}
    variables, givens = listed(wrt), listed(given)
    _check_options(verb, options, variables)

    if VERBS[verb].subject == "model":
        problem, inferred = _about_model(verb, givens, variables, scope)
    else:
        problem, inferred = _about_formula(verb, expr, givens, variables, scope, options)
    stacks = tuple(inputs.read_stack(text, scope) for text in listed(options.get("stack")))
    if len({name.name for _, name in stacks}) < len(stacks):
        raise DeriveError("two stacks have one name", hint="Give each family a name of its own.")
    present = n.System(problem.expr, *problem.premises, *problem.constraints, *problem.unknowns).symbols
    return _work(
        VERBS[verb].strategy,
        replace(problem, rules=rules, stacks=stacks, provisos=_members_in_range(problem)),
        title=VERBS[verb].title.replace("{}", " and ".join(f"${latex(x)}$" for x in problem.unknowns)),
        declared=tuple(symbol for symbol in scope.declared if symbol in present),
        inferred=tuple(symbol for symbol in inferred if symbol in present),
        detail=options.get("detail", "normal"),
    )


def _about_formula(
    verb: str, expr: Any, givens: list[Formula], variables: list[Formula], scope: Scope, options: dict[str, Any]
) -> tuple[Problem, tuple[n.Symbol, ...]]:
    """The problem, and the symbols whose shapes were inferred."""
    formulas = [inputs.as_one(scope, expr), *givens, *listed(options.get("subject_to"))]
    nodes = inputs.read_together(scope, formulas, variables, VERBS[verb].subject == "scalar")
    inferred = scope.inferred
    if verb == "solve" and len(variables) == 1 and (renamed := inputs.squaring(nodes[0], nodes[-1], scope)):
        nodes, inferred = [resized(node, renamed) for node in nodes], tuple(resized(s, renamed) for s in inferred)
    places = {node: whole(source) for node, source in zip(nodes, (*formulas, *variables), strict=True)}
    premises, constraints = nodes[1 : 1 + len(givens)], nodes[1 + len(givens) : len(formulas)]
    _check_kinds(verb, nodes[0], premises, constraints, places)
    problem = Problem(
        verb=verb,
        expr=nodes[0],
        unknowns=tuple(dict.fromkeys(nodes[len(formulas) :])),
        premises=tuple(premises),
        constraints=tuple(equations(constraints)),
        route=options.get("route"),
        row_gradients=options.get("layout") == "numerator",
        small_case=inputs.read_sizes(options.get("small_case", ""), nodes),
    )
    _check_unknowns(verb, problem, places)
    return problem, inferred


def _about_model(
    verb: str, givens: list[Formula], variables: list[Formula], scope: Scope
) -> tuple[Problem, tuple[n.Symbol, ...]]:
    nodes = inputs.read_together(scope, givens, variables)
    renamed = freeing_n(nodes[: len(givens)], scope)
    nodes, inferred = [resized(node, renamed) for node in nodes], tuple(resized(s, renamed) for s in scope.inferred)
    scope.adopt(inferred)  # with the sizes as they now are
    own = separated(nodes[: len(givens)], nodes[len(givens) :])
    own |= named_tuples(nodes[: len(givens)]) if verb == "fisher" else {}
    nodes = [substitute(node, own) for node in nodes]
    premises, places = [*dict.fromkeys(nodes[: len(givens)])], dict(zip(nodes, map(whole, givens), strict=False))
    wanted = (x.arg if type(x) is n.Entry and "simplex" in properties(x) else x for x in nodes[len(givens) :])
    unknowns = tuple(dict.fromkeys(wanted))  # chances that add up to 1 cannot vary one at a time
    _check_givens(premises, places)
    model = read_model(verb, premises, unknowns)
    totals = tuple(adds_to_one(x) for x in unknowns if verb == "mle" and "simplex" in properties(x))
    return Problem(verb, model.joint, unknowns, tuple(premises), (*totals, *model.constraints), model=model), inferred


def _written_out(problem: Problem) -> Node:
    stated = n.System(problem.expr, *problem.constraints)
    return unfolded(stated, definitions(problem.premises)) if problem.premises else stated


def _members_in_range(problem: Problem) -> tuple[Node, ...]:
    """A derivative in one member, or a covariance with one, picks that member's term out of a sum."""
    formula = _written_out(problem)
    if not has(formula, n.Counted):
        return ()
    picking = [part for part in subterms(formula) if isinstance(part, n.Moment)]
    picking += [*problem.unknowns, *(part.variable for part in subterms(formula) if type(part) is n.Derivative)]
    members = dict.fromkeys(part for each in picking for part in subterms(each) if type(part) is n.Member)
    return tuple(bound for bound in dict.fromkeys(membership(members, formula)) if not follows(bound, problem.premises))


def _work(strategy: Callable[[Sheet, Problem], Answer], problem: Problem, **about: Any) -> Confirmed:
    """Where the kernel refuses an optimum or a solution, the strategy is asked for less."""
    inner = problem.in_stand_ins
    sheet = Sheet(known=foldings(inner.premises, inner.unknowns), region=Region.of(inner), rules=inner.rules)
    try:
        answer = strategy(sheet, inner)
    except DeriveError as error:
        if (bases := problem.stand_ins.positive_bases) and error.message.startswith(("there is no", "no m")):
            raise DeriveError(f"{error.message}, with {' and '.join(map(latex, bases))} taken to be positive") from None
        raise
    if inner.stacks:
        answer = restate_stacked(sheet, answer, inner.stacks)
    try:
        return Confirmed(problem, sheet.steps, answer, **about)
    except Refused as refusal:
        if type(refusal) is not Untestable and not Oracle(inner.premises, sheet.region.formulas).finds_point():
            has_matrix = any(1 not in symbol.shape for symbol in n.System(inner.expr, *inner.premises).symbols)
            example = ", such as that a covariance is definite" * has_matrix
            hint = f"See that they can all hold, and declare what they need{example}."
            reason = "no values were found that meet the givens and at which this is defined"
            raise DeriveError(reason, hint=hint) from None
        if problem.ambition is Ambition.EQUATION or not (answer.solutions or answer.optimum):
            _refuse_known_limit(problem)
            raise
    return _work(strategy, replace(problem, ambition=Ambition(problem.ambition - 1)), **about)


def _refuse_known_limit(problem: Problem) -> None:
    """Where the kernel has refused work that would have had to go by cases, says so."""
    if problem.small_case:
        raise DeriveError("this small case cannot be worked out", hint="Choose other sizes, or leave it out.") from None
    if has_uneven_ranges(_written_out(problem)):
        message = "this needs cases by whether an index is within a sum's range, which derive does not work through"
        raise DeriveError(message, hint="Give the sums one range, or test a result with verify.") from None


def _check_options(verb: str, options: dict[str, Any], variables: list[Formula]) -> None:
    for name, value in options.items():
        if name not in ("detail", *VERBS[verb].options):
            takers = [other for other in VERBS if name in VERBS[other].options]
            hint = f"It is for {', '.join(takers)}." if takers else None
            raise DeriveError(f"{verb} has no option {name.replace('_', '-')}", hint=hint)
        if name in _CHOICES and value not in _CHOICES[name]:
            raise DeriveError(f"{name} is one of {', '.join(_CHOICES[name])}, not {value!r}")
    if "{}" in VERBS[verb].title and not variables:
        raise DeriveError(f"{verb} needs a variable", hint="Name it with --wrt, or wrt= in Python.")
    if verb == "complete-square" and len(variables) > 1:
        raise DeriveError("a square is completed in one variable")


def _check_kinds(
    verb: str, expr: Node, premises: list[Node], constraints: list[Node], places: dict[Node, Place | None]
) -> None:
    subject = VERBS[verb].subject
    if is_statement(expr) and not (subject == "anything" and isinstance(expr, n.Equation | n.System)):
        raise DeriveError(f"{verb} cannot work on this statement", places[expr], "Give one side alone, or use verify.")
    if subject == "scalar" and not expr.scalar:
        raise DeriveError(f"{verb} needs a scalar, but this is {describe(expr.shape)}", places[expr])
    if why := fault(expr):
        raise DeriveError(f"this has no value: {why}", places[expr])
    _check_givens(premises, places)
    for constraint in constraints:
        if not isinstance(constraint, n.Equation | n.System):
            raise DeriveError("a constraint is an equation", places[constraint], "Inequalities are not supported.")


def _check_givens(premises: list[Node], places: dict[Node, Place | None]) -> None:
    for premise in premises:
        if not is_statement(premise):
            raise DeriveError("a given is an equation, a comparison or a distribution", places[premise])


def _check_unknowns(verb: str, problem: Problem, places: dict[Node, Place | None]) -> None:
    known = depending_on(definitions(problem.premises), problem.unknowns)
    written = unfolded(problem.expr, known)
    for x in problem.unknowns:
        if not any(depends(node, x) for node in (written, *problem.constraints)):
            plain = (s for s in ordered_symbols(written) if not s.is_counter and not s.places)
            names = ", ".join(map(latex, plain))
            raise DeriveError(
                f"{latex(root(x))} does not occur in {latex(problem.expr)}", places[x], names and f"It has: {names}."
            )
        if type(x) is n.Symbol and any(x.name in letters(dim) for part in subterms(written) for dim in part.shape):
            raise DeriveError(f"{latex(x)} cannot be the variable, as it is the size of an array here", places[x])
        for premise in equations(problem.premises) if "subject_to" in VERBS[verb].options else ():
            if depends(premise, x) and premise not in known.values():
                raise DeriveError(
                    f"this given restricts the unknown {latex(x)}", places.get(premise), "Give it with --subject-to."
                )
