"""Where the oracle's points do not stand for what the author means, so that its answer would mislead."""

from __future__ import annotations

from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import has, root
from derive.expressions.walk import ordered_symbols, subterms
from derive.oracle.failures import Undecidable
from derive.oracle.sample.defining_premises import free_indices, symbol_of
from derive.oracle.sample.obeying import Premises
from derive.oracle.sample.plans import degree
from derive.oracle.sample.requirements import Requirements


def refuse_untestable(claim: Node, premises: Premises, found: Requirements) -> None:
    """Raises `Undecidable` if the claim would hold or fail only because something is taken as constant."""
    if "moments" in found.traits and not found.randoms:
        raise Undecidable("nothing under E, Var or Cov is declared random", "needs-premise")
    for node in subterms(claim):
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
    if premises.by_laws:
        for statement in (claim, *premises.statements):
            if reason := next(
                filter(None, (_beyond_tables(node, claim, premises) for node in subterms(statement))), None
            ):
                raise Undecidable(reason)
        if len({name for name, _ in found.measures}) < len(found.measures):
            raise Undecidable(
                "one letter is a law with parameters and a law without, which may be one model", "needs-premise"
            )


def _beyond_tables(node: Node, claim: Node, premises: Premises) -> str | None:
    """Why a table of a few values is no counterexample, if this part speaks of more than a table has."""

    def is_unnamed(part: Node) -> bool:
        return premises.reach(part.symbols).isdisjoint(premises.named)

    def is_plain(part: Node) -> bool:
        return symbol_of(part) is not None and symbol_of(part) not in premises.definitions

    match node:
        case nodes.Takes() if is_unnamed(node.variable) and not is_plain(node.variable):
            return f"the law of ${node.variable}$ may be a density that changes with its variable"
        case nodes.Entropy() if is_unnamed(node) and not all(map(is_plain, node.args)):
            return f"${node}$ may be the entropy of a density that changes with its variable"
        case nodes.Occurs(args=(nodes.Member() as event,)) if free_indices(event):
            return f"nothing says whether the events ${event}$ are a partition"
        case nodes.Probability() | nodes.Conditional() if is_unnamed(node):
            events = (part for part in subterms(node) if type(part) is nodes.Equation)
            if any(
                free_indices(event.args[1]) and symbol_of(event.args[1]) in (None, event.args[1]) for event in events
            ):
                return f"nothing says which values are possible in ${node}$"
        case nodes.Independent() if len(indices := free_indices(node)) == 1:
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
