"""Where the oracle's points do not stand for what the author means, so that its answer would mislead."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import has, is_whole, root
from derive.expressions.walk import ordered_symbols, subterms
from derive.latex.printing.write import spelling
from derive.oracle.failures import NeedsDensity, Undecidable
from derive.oracle.sample.defining_premises import free_indices, symbol_of
from derive.oracle.sample.obeying import Premises
from derive.oracle.sample.plans import degree
from derive.oracle.sample.requirements import Requirements

_STANDARD = {r"\zeta": "Riemann's function", r"\delta": "Dirac's impulse", "Q": "the normal's tail"}


def refuse_untestable(claim: Node, premises: Premises, found: Requirements) -> None:
    """Raises `Undecidable` if the claim would hold or fail only because something is taken as constant."""
    if "moments" in found.traits and not found.randoms:
        raise Undecidable("nothing under E, Var or Cov is declared random", "needs-premise")
    for node in subterms(claim):
        laws_of = node.args if type(node) is nodes.Entropy else [node.variable] if type(node) is nodes.Takes else ()
        for x in (x for x in laws_of if symbol_of(x) is None or symbol_of(x) in premises.definitions):
            drawn = [s for s in premises.reach(x.symbols) if "random" in s.properties and s not in premises.definitions]
            if not all(is_whole(symbol) or symbol in premises.named for symbol in drawn):
                raise NeedsDensity(f"the law of ${x}$ may be a density, which changes with its variable")
        events = (part for part in subterms(node) if type(part) is nodes.Probability and has(part, nodes.Comparison))
        is_calculus = isinstance(node, nodes.Integral | nodes.Derivative) and not premises.named
        if is_calculus and any(root(node.args[1]) in event.symbols for event in events):
            raise NeedsDensity(f"${node}$ cannot be evaluated for a table of probabilities")
        parts = subterms(node) if type(node) is nodes.Derivative and premises.named else ()
        if any(type(part) is nodes.Takes and part.value != part.variable for part in parts):
            raise Undecidable(f"${node}$ is the derivative of a named law that is not written out")
        if type(node) is nodes.Derivative and type(f := node.arg) is nodes.Symbol:
            variables = node.variable.symbols
            if not premises.reach((f,)).isdisjoint(variables):
                continue
            tied = any(f in s.symbols and s.symbols & variables for s in premises.statements)
            if tied or not any(map(build.is_zero, claim.args)):
                raise Undecidable(f"nothing says how ${f}$ depends on ${node.variable}$", "needs-premise")


def refuse_hidden_dependence(claim: Node, premises: Premises) -> None:
    """Raises `Undecidable` if a premise may make one scalar a function of another that a total derivative is by."""
    for node in subterms(claim) if premises.statements else ():
        x = node.args[1] if type(node) is nodes.Derivative else None
        if type(x) is nodes.Symbol and x.scalar and x.notation and x.notation.derivative == "d":
            ties = [e.symbols for e in premises.constraints if x in e.symbols] + [premises.reach((x,))]
            for y in ordered_symbols(node.args[0]):
                if y != x and not y.is_counter and any(y in tie for tie in ties):
                    reason = f"a premise ties ${y}$ to ${x}$, and implicit differentiation is not done"
                    raise Undecidable(reason, "needs-premise")


def refuse_unsafe_refutation(claim: Node, premises: Premises, found: Requirements) -> None:
    """Raises `Undecidable` if the claim may fail only because a premise says more than the points obey."""
    refuse_hidden_dependence(claim, premises)
    for symbol, definitions in premises.definitions.items():
        if any(not definition.stray_indices <= claim.symbols for definition in definitions):
            raise Undecidable(f"the premise about ${symbol}$ cannot be imposed at every index", "needs-premise")
    applied = [node for premise in premises.constraints for node in subterms(premise) if type(node) is nodes.Apply]
    general = {node.arg for node in applied if node.symbols - node.arg.symbols and node.arg not in premises.definitions}
    for node in subterms(claim) if general else ():
        if type(node) is nodes.Apply and node.arg in general and node not in applied:
            raise Undecidable(f"a premise about ${node.arg}$ at every argument cannot be imposed", "needs-premise")
    if has(claim, nodes.Functional) and any(map(_may_be_complex, subterms(claim))):
        raise Undecidable("its $i$ may be the imaginary unit, and all values here are real")
    for node in (node for node in subterms(claim) if type(node) is nodes.Apply and len(node.args) == 2):
        name, is_open = root(node.arg).name, node.arg not in premises.definitions
        if is_open and name in _STANDARD and (has(claim, nodes.Functional) or not node.args[1].symbols):
            raise Undecidable(f"${node}$ may be {_STANDARD[name]}, which no premise defines", "needs-premise")
    reached = premises.reach(claim.symbols)
    unknown = [s for s in ordered_symbols(claim) if "random" in s.properties and s not in premises.definitions]
    drawn = [s.args[0].symbols for s in premises.statements if type(s) is nodes.Distributed]
    if drawn and unknown and all(map(reached.isdisjoint, drawn)) and not has(claim, nodes.Law):
        raise Undecidable(f"no premise says what ${spelling(unknown[0])}$ is", "needs-premise")
    for node in () if has(claim, nodes.Conditional, nodes.Law) else _outside_functionals(claim):
        is_unknown = type(node) is nodes.Apply and node.arg not in premises.definitions
        if (
            is_unknown
            and (drawn or has(claim, nodes.Moment))
            and any(part in found.randoms for part in _outside_functionals(node))
        ):
            raise Undecidable(f"no premise says what ${node}$ is, which may be a property of a law", "needs-premise")
    if premises.by_laws:
        for statement in (claim, *premises.statements):
            if reason := next(
                filter(None, (_beyond_tables(node, claim, premises) for node in subterms(statement))), None
            ):
                raise NeedsDensity(reason)
        if len(found.measures) > 1 and _may_be_one_model(claim, *premises.statements):
            raise Undecidable("its laws have different letters or parameters, and may be one model", "needs-premise")


def _may_be_complex(node: Node) -> bool:
    """Whether it is an exponential with a factor i in it that is no index."""
    is_exponential = (type(node) is nodes.Call and node.name == "exp") or type(node) is nodes.Pow
    factors = (f for part in subterms(node.args[-1]) for f in build.factors(part)[:-1]) if is_exponential else ()
    return any(type(f) is nodes.Symbol and f.name == "i" and not f.is_counter for f in factors)


def _outside_functionals(node: Node) -> Iterator[Node]:
    yield node
    for arg in () if isinstance(node, nodes.Functional) else node.args:
        yield from _outside_functionals(arg)


def _may_be_one_model(*statements: Node) -> bool:
    """Whether no two measures are rivals, as p and q are, or two that give a law of the same variables."""
    measures = defaultdict(set)
    for law in (part for statement in statements for part in subterms(statement) if isinstance(part, nodes.Law)):
        variables = (frozenset(item.variable for item in items) for items in (law.of, law.given))
        measures[tuple(variables)].add(law.measure)
    return all(len(each) == 1 and next(iter(each)).name.lower() != "q" for each in measures.values())


def _beyond_tables(node: Node, claim: Node, premises: Premises) -> str | None:
    """Why a table of a few values is no counterexample, if this part speaks of more than a table has."""

    def is_unnamed(part: Node) -> bool:
        return premises.reach(part.symbols).isdisjoint(premises.named)

    match node:
        case nodes.Sum() if any(
            type(f) is nodes.Law and f.of[0].args[1:] == (node.index,) for f in build.factors(node.arg)
        ):
            return f"the members in ${node}$ may be the values of one variable"
        case nodes.Occurs(args=(nodes.Member() as event,)) if free_indices(event):
            return f"nothing says whether the events ${event}$ are a partition"
        case nodes.Probability() | nodes.Conditional() if is_unnamed(node):
            events = (part for part in subterms(node) if type(part) is nodes.Equation)
            if any(
                free_indices(event.args[1]) and symbol_of(event.args[1]) in (None, event.args[1]) for event in events
            ):
                return f"nothing says which values are possible in ${node}$"
        case nodes.Independent() if node in premises.fitted and len(indices := free_indices(node)) == 1:
            if indices[0] not in claim.symbols or has(claim, nodes.Counted):
                return f"${node}$ cannot be imposed at every index"
        case nodes.Total() | nodes.Average() if is_unnamed(node.args[1]) and type(node.args[1]) is not nodes.Density:
            bound = {root(value) for value in (node.law.values if type(node) is nodes.Average else node.args[1:2])}
            for part in subterms(node.args[0]):
                is_moved = type(part) is nodes.Apply and any(
                    a.args and a.symbols & bound and symbol_of(a) is None for a in part.args[1:]
                )
                if (is_moved and type(node) is nodes.Total and not has(node, nodes.Law)) or (
                    type(part) is nodes.Derivative and root(part.variable) in bound
                ):
                    return f"${node}$ may rest on a change of variable, or on integration by parts"
    return None


def needs_more_than_moments(claim: Node, premises: Premises, found: Requirements) -> bool:
    """Whether a normal distribution, which was read as its mean and variance, says more about the claim."""
    randoms = frozenset(symbol for symbol in found.randoms if symbol not in premises.definitions)
    parts = (
        (node for statement in (claim, *premises.statements) for node in subterms(statement)) if premises.normal else ()
    )
    return any(isinstance(node, nodes.Moment) and degree(node, randoms, premises) > 2 for node in parts)
