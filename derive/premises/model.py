"""What the premises say of named variables: the law of each, what it depends on, and which are independent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from derive.algebra.entailment import follows, truth
from derive.algebra.indices import collected
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import subtract, value_of
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, root
from derive.expressions.walk import substitute
from derive.latex.distributions import filled, support_conditions
from derive.latex.printing.write import latex
from derive.premises.definitions import definitions, unfolded
from derive.premises.substitution import Substitution


def variables_in(*nodes: Node) -> list[Node]:
    """The random symbols and members, outside any moment, in reading order."""
    found: list[Node] = []
    for node in nodes:
        if isinstance(node, n.Symbol | n.Member):
            found += [node] if "random" in root(node).properties else []
        elif type(node) is n.Conditional:
            found += variables_in(*(item for item in node.given if not isinstance(item, n.Statement)))
        elif not isinstance(node, n.Moment):
            found += variables_in(*node.args)
    return list(dict.fromkeys(found))


def existence(distribution: n.Distribution, what: str, facts: Sequence[Node] = (), **at: Node) -> tuple[Node, ...]:
    """What one of the table's formulas needs in order to be finite, unless the facts show it."""
    text = distribution.family.exists.get(what)
    need = filled(text, distribution, **at) if text else None
    if need is None or (known := truth(need, facts)):
        return ()
    if known is False:
        t = latex(at.get("t", need))
        spoken = {"generating": f"generating function at t = {t}", "power": f"moment of order t = {t}"}.get(what, what)
        diverges = ": the mean diverges" * ("t" in at)
        general = n.Distribution(distribution.name, *map(n.Symbol, distribution.family.parameters))
        hint = f"That of {latex(general)} is finite only where {text}."
        raise DeriveError(f"{latex(distribution)} has no finite {spoken}{diverges}", hint=hint)
    return (need,)


class Model:
    def __init__(self, premises: Sequence[Node]) -> None:
        self.premises = tuple(conjuncts(*premises))
        self.statements = [s for s in self.premises if type(s) is n.Distributed]

    @cached_property
    def _definitions(self) -> dict[Node, n.Equation]:
        return {name: e for name, e in definitions(self.premises).items() if variables_in(e.rhs)}

    def statement_of(self, variable: Node) -> n.Distributed | None:
        """The premise that gives its law, with its own indices in it. One for a case such as Z = 1 gives no law."""
        for statement in self.statements:
            if root(statement.variable) == root(variable) and not any(
                isinstance(g, n.Statement) for g in statement.given
            ):
                own = Substitution(statement.variable, statement)
                if found := statement if statement.variable == variable else own.instance(variable):
                    return found
        return None

    def law_of(self, variable: Node) -> n.Distribution | None:
        """Its distribution, if that has no random parameter."""
        statement = self.statement_of(variable) if isinstance(variable, n.Symbol | n.Member) else None
        return statement.distribution if statement and not self.parents(variable) else None

    def only_variable(self, *nodes: Node) -> tuple[Node, n.Distribution] | None:
        """The one variable that is random in them, and its law."""
        found = variables_in(*nodes)
        is_free = len(found) == 1 and all(found[0].symbols <= node.symbols for node in nodes if variables_in(node))
        law = self.law_of(found[0]) if is_free else None
        return (found[0], law) if law else None

    def are_named(self, *nodes: Node) -> bool:
        found = variables_in(*nodes)
        return bool(found) and all(map(self.statement_of, found))

    def is_discrete(self, node: Node) -> bool:
        return all((s := self.statement_of(x)) and s.distribution.family.is_discrete for x in variables_in(node))

    def written_out(self, node: Node) -> Node:
        """With the definitions of random names in it."""
        return unfolded(node, self._definitions)

    def parents(self, variable: Node) -> list[Node]:
        """The variables in its parameters."""
        statement = self.statement_of(variable)
        return variables_in(self.written_out(statement.distribution)) if statement else []

    def ancestry(self, variables: Iterable[Node]) -> list[Node]:
        """The variables, their parents, and so on, with one member for each family that comes again."""
        found = list(variables)
        for variable in found:
            found += [p for p in self.parents(variable) if root(p) not in map(root, found)]
        return found

    def is_sample(self, member: Node) -> bool:
        """Whether its family's members are independent, with no random parameter."""
        statement = self.statement_of(member)
        return bool(statement and statement.independent and not self.parents(member))

    def are_independent(self, first: Node, second: Node, apart: Sequence[Node] = ()) -> bool:
        """Whether the premises say so of the two expressions. `apart` are conditions on indices."""
        ours, theirs = [self.ancestry(variables_in(self.written_out(node))) for node in (first, second)]
        bound = any(not v.symbols <= node.symbols for node in (first, second) for v in variables_in(node))
        return self._are_apart(ours, theirs, None if bound else apart)

    def _are_apart(self, ours: list[Node], theirs: list[Node], apart: Sequence[Node] | None) -> bool:
        if not ours or not theirs:
            return True
        if len(set(map(root, ours + theirs))) == 1 and all(map(self.is_sample, ours + theirs)):
            return apart is not None and all(self._differ(a, b, apart) for a in ours for b in theirs)
        for statement in self.premises:
            if type(statement) is not n.Independent or variables_in(statement.args[2]):
                continue
            left, right = (group.args for group in statement.args[:2])
            inside = [[v for v in group if _is_among(v, left)] for group in (ours, theirs)]
            outside = [[v for v in group if _is_among(v, right) and not _is_among(v, left)] for group in (ours, theirs)]
            sizes = [sum(map(len, side)) for side in (inside, outside)]
            if all(sizes) and sum(sizes) == len(ours) + len(theirs):
                return all(self._are_apart(a, b, apart) for a, b in (inside, outside))
        return False

    def _differ(self, a: Node, b: Node, apart: Sequence[Node]) -> bool:
        return any(
            value_of(collected(subtract(i, j)))
            or any(follows(n.Comparison(r"\ne", *pair), [*self.premises, *apart]) for pair in ((i, j), (j, i)))
            for i, j in zip(a.args[1:], b.args[1:], strict=True)
        )

    def holding(self, values: dict[Node, Node]) -> Model:
        """The model once these symbols have constant values."""
        held = [s for s in self.statements if root(s.variable) in values]
        kept = [s for s in self.premises if s not in held]
        kept += [need for s in held for need in support_conditions(s.distribution, s.variable) if not follows(need)]
        return Model([substitute(s, values) for s in kept])


def _is_among(variable: Node, items: Sequence[Node]) -> bool:
    """A member with free indices stands for its whole family."""
    families = (item.args[0] for item in items if type(item) is n.Member and all(i.symbols for i in item.args[1:]))
    return variable in items or root(variable) in (*items, *families)
