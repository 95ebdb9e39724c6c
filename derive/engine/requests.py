"""From a verb and the user's texts to a checked derivation."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import sympy

from derive import limits
from derive.engine import algebra, derivatives
from derive.engine.compounds import StandIns
from derive.engine.domains import fault
from derive.engine.optima.kinds import MAXIMUM, MINIMUM
from derive.engine.optima.optimise import optimise
from derive.engine.premises import definitions, depending_on, equations, foldings, unfolded
from derive.engine.problem import Answer, Problem
from derive.engine.record import Derivation, Step
from derive.engine.sheet import Sheet
from derive.engine.square import complete_square
from derive.engine.stacking import restate_stacked
from derive.errors import DeriveError, LimitError, Place
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.shapes import Dim, describe, letters
from derive.expressions.stock import from_sympy
from derive.expressions.walk import ordered_symbols, subterms
from derive.latex.scope import Scope
from derive.latex.write import latex
from derive.rules.patterns import depends, root

Formula = str | sympy.Basic
Formulas = Formula | Sequence[Formula] | None


class Verb(NamedTuple):
    strategy: Callable[[Sheet, Problem], Answer]
    title: str  # with a place for the variables
    scalar: bool = False  # whether the expression must be a scalar


VERBS = {
    "expand": Verb(algebra.expand, "Expanding an expression"),
    "simplify": Verb(algebra.simplify, "Simplifying an expression"),
    "diff": Verb(derivatives.diff, "The derivative with respect to {}"),
    "hessian": Verb(derivatives.hessian, "The Hessian with respect to {}", scalar=True),
    "solve": Verb(algebra.solve, "Solving for {}"),
    "minimize": Verb(partial(optimise, aim=MINIMUM), "Minimising over {}", scalar=True),
    "maximize": Verb(partial(optimise, aim=MAXIMUM), "Maximising over {}", scalar=True),
    "start": Verb(algebra.start, "A derivation"),
    "complete-square": Verb(complete_square, "Completing the square in {}", scalar=True),
}
_CHOICES = {"detail": ("brief", "normal", "full"), "layout": ("denominator", "numerator"), "route": ("expand", "chain")}
_STATEMENTS = (n.Equation, n.System, n.Implies, n.Normal, n.Comparison, n.Either)


def listed(formulas: Any) -> list[Any]:
    return [] if formulas is None else list(formulas) if isinstance(formulas, list | tuple) else [formulas]


def read_together(
    scope: Scope, formulas: Sequence[Formula], variables: Sequence[Formula] = (), scalar: bool = False
) -> list[Node]:
    """Nodes for LaTeX and SymPy expressions alike, with shapes inferred across them all."""
    for item in (*formulas, *variables):
        if not isinstance(item, str | sympy.Basic | sympy.MatrixBase | int):
            raise DeriveError(f"expected LaTeX in a string or a SymPy expression, not {type(item).__name__}")
    ready = {
        k: f if isinstance(f, Node) else from_sympy(sympy.S(f))
        for k, f in enumerate((*formulas, *variables))
        if not isinstance(f, str)
    }
    scope.adopt(ordered_symbols(*ready.values()))
    texts, names = ([item for item in items if isinstance(item, str)] for items in (formulas, variables))
    read = iter(scope.read_all(texts, names, scalar and isinstance(formulas[0], str)) if texts or names else ())
    return [ready[k] if k in ready else next(read) for k in range(len(formulas) + len(variables))]


def run(
    verb: str,
    expr: Formula | Sequence[Formula],
    scope: Scope,
    *,
    wrt: Formulas = None,
    given: Formulas = None,
    subject_to: Formulas = None,
    detail: str | None = None,
    layout: str | None = None,
    route: str | None = None,
    stack: str | Sequence[str] | None = None,
    small_case: str | None = None,
) -> Derivation:
    verb = verb.replace("_", "-")
    strategy, title, scalar = VERBS[verb]
    for option, value in (("detail", detail), ("layout", layout), ("route", route)):
        if value is not None and value not in _CHOICES[option]:
            raise DeriveError(f"{option} is one of {', '.join(_CHOICES[option])}, not {value!r}")
    variables, givens, constraints = listed(wrt), listed(given), listed(subject_to)
    if "{}" in title and not variables:
        raise DeriveError(f"{verb} needs a variable", hint="Name it with --wrt, or wrt= in Python.")
    if constraints and strategy not in (VERBS["minimize"].strategy, VERBS["maximize"].strategy):
        raise DeriveError(f"{verb} takes no constraint", hint="Use --given for a premise.")

    if isinstance(expr, list | tuple) and expr:
        expr = (
            ", \\quad ".join(expr) if all(isinstance(e, str) for e in expr) else n.System(*read_together(scope, expr))
        )
    formulas = [expr, *givens, *constraints]
    nodes = read_together(scope, formulas, variables, scalar)
    inferred = scope.inferred
    if verb == "solve" and len(variables) == 1:
        nodes, inferred = _as_many_equations_as_unknowns(nodes, scope)
    problem = Problem(
        expr=nodes[0],
        unknowns=tuple(dict.fromkeys(nodes[len(formulas) :])),
        premises=tuple(nodes[1 : 1 + len(givens)]),
        constraints=tuple(equations(nodes[1 + len(givens) : len(formulas)])),
        route="expand" if route == "expand" else "chain" if route else None,
        row_gradients=layout == "numerator",
        stacks=tuple(_stack(text, scope) for text in listed(stack)),
    )
    _validate(
        verb, problem, dict(zip(nodes, (*formulas, *variables), strict=True)), nodes[1 : len(formulas)], len(givens)
    )
    problem = replace(problem, small_case=_sizes(small_case, problem) if small_case else {})
    names = " and ".join(f"${latex(x)}$" for x in problem.unknowns)
    steps, answer = _work(strategy, problem)
    present = frozenset().union(*(node.symbols for node in nodes))
    return Derivation(
        verb=verb,
        title=title.replace("{}", names),
        subject=problem.expr,
        record=steps,
        result=answer.result,
        unknowns=problem.unknowns,
        premises=problem.premises + answer.premises,
        constraints=problem.constraints,
        declared=tuple(s for s in scope.declared if s in present),
        inferred=tuple(s for s in inferred if s in present),
        solved=answer.solved,
        optimum=answer.optimum,
        conclusion=answer.conclusion,
        detail=detail or "normal",  # type: ignore[arg-type]
    )


def _as_many_equations_as_unknowns(nodes: list[Node], scope: Scope) -> tuple[list[Node], tuple[n.Symbol, ...]]:
    """Where no declaration says how many rows A has in Ax = b, it is taken to be square."""
    named = {letter for symbol in scope.declared for dim in symbol.shape for letter in letters(dim)}
    named |= {s.name for node in nodes for s in node.symbols if "size" in s.properties}
    renamed: dict[Dim, Dim] = {}
    for have, want in zip(nodes[0].shape, nodes[-1].shape, strict=True):
        if have != want and 1 not in (have, want):
            free = [(a, b) for a, b in ((have, want), (want, have)) if isinstance(a, str) and a not in named]
            renamed.update(free[:1])

    def resized(node: Node) -> Any:
        shape = renamed.get(node.shape[0], node.shape[0]), renamed.get(node.shape[1], node.shape[1])
        if isinstance(node, n.Symbol):
            return n.Symbol(node.name, shape, node.properties, node.tex, node.notation)
        return (
            type(node)(shape)
            if isinstance(node, n.Identity | n.Zero | n.Ones)
            else node.rebuild([*map(resized, node.args)])
        )

    return [*map(resized, nodes)], tuple(map(resized, scope.inferred))


def _work(strategy: Callable[[Sheet, Problem], Answer], problem: Problem) -> tuple[tuple[Step, ...], Answer]:
    stand_ins = StandIns(problem.unknowns)
    into = stand_ins.forward
    problem = replace(
        problem,
        expr=into(problem.expr),
        unknowns=tuple(map(into, problem.unknowns)),
        premises=tuple(map(into, problem.premises)),
        constraints=tuple(map(into, problem.constraints)),
    )
    sheet = Sheet(known=foldings(problem.premises, problem.unknowns))
    answer = strategy(sheet, problem)
    if problem.stacks:
        answer = restate_stacked(sheet, answer, problem.stacks)
    domain = [] if isinstance(problem.expr, _STATEMENTS) else [problem.expr]
    steps = sheet.checked(problem.premises, domain)
    return stand_ins.restore(steps), answer._replace(result=stand_ins.backward(answer.result))


def _whole(source: Formula) -> Place | None:
    return Place(source, 0, len(source)) if isinstance(source, str) else None


def _validate(
    verb: str, problem: Problem, sources: dict[Node, Formula], statements: Sequence[Node], givens: int
) -> None:
    expr = problem.expr
    if isinstance(expr, _STATEMENTS) and not (
        isinstance(expr, n.Equation | n.System) and verb in ("solve", "expand", "simplify", "start")
    ):
        raise DeriveError(
            f"{verb} takes an expression, not a statement", _whole(sources[expr]), "Give one side alone, or use verify."
        )
    if why := fault(expr):
        raise DeriveError(f"this has no value: {why}", _whole(sources[expr]))
    if VERBS[verb].scalar and not expr.scalar:
        raise DeriveError(f"{verb} needs a scalar, but this is {describe(expr.shape)}", _whole(sources[expr]))
    for k, statement in enumerate(statements):
        if not isinstance(statement, _STATEMENTS if k < givens else (n.Equation, n.System)):
            what = (
                "a given is an equation, a comparison or a distribution"
                if k < givens
                else "a constraint is an equation"
            )
            raise DeriveError(
                what, _whole(sources[statement]), "Inequality constraints are not supported." if k >= givens else None
            )
    written = unfolded(expr, depending_on(definitions(problem.premises), problem.unknowns))
    for x in problem.unknowns:
        if not any(depends(node, x) for node in (written, *problem.constraints)):
            others = ", ".join(
                latex(s) for s in ordered_symbols(written) if not s.properties & {"size", "index"} and "#" not in s.name
            )
            raise DeriveError(
                f"{latex(root(x))} does not occur in {latex(expr)}", _whole(sources[x]), others and f"It has: {others}."
            )
        if verb in ("minimize", "maximize"):
            for premise in equations(problem.premises):
                if depends(premise, x) and premise not in depending_on(definitions(problem.premises), [x]).values():
                    raise DeriveError(
                        f"this given restricts the unknown {latex(x)}",
                        _whole(sources.get(premise, "")),
                        "Give it with --subject-to.",
                    )


def _stack(text: str, scope: Scope) -> tuple[Node, n.Symbol]:
    member, found, name = text.rpartition(" as ")
    symbol = Scope().read(name) if found else None
    if not isinstance(symbol, n.Symbol):
        raise DeriveError("a stack is a member and a new name", _whole(text), r"Write it as in '\phi_n as \Phi'.")
    return scope.read(member), symbol


def _sizes(text: str, problem: Problem) -> dict[str, int]:
    parts = [part for node in (problem.expr, *problem.premises) for part in subterms(node)]
    known = {letter for part in parts for dim in part.shape for letter in letters(dim)}
    known |= {part.name for part in parts if isinstance(part, n.Symbol) and "size" in part.properties}
    sizes = {}
    for item in re.finditer(r"[^,;]+", text):
        place = Place(text, *item.span())
        match = re.fullmatch(r"\s*(\S+?)\s*=\s*0*([1-9][0-9]{0,8})\s*", item[0])
        if not match:
            raise DeriveError("a small case gives each size a whole number from 1", place, "Write it as in 'N=1, M=2'.")
        if match[1] not in known:
            raise DeriveError(
                f"{match[1]} is not a size in this problem",
                place,
                f"Its sizes are: {', '.join(sorted(known)) or 'none'}.",
            )
        if int(match[2]) > limits.SMALL_CASE:
            raise LimitError(f"a small case has sizes up to {limits.SMALL_CASE}", place)
        sizes[match[1]] = int(match[2])
    return sizes
