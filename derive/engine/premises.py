"""Premises as a strategy uses them: steps that write out definitions, and rules that put names back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.engine.certified_steps import equal
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.kernel.record import Step
from derive.latex.printing.write import latex
from derive.premises.definitions import Definitions, definitions, depending_on, equations, layers
from derive.premises.equations import shortening
from derive.premises.substitution import Substitution
from derive.rules.rule import Focus, Rewrite, Rule


def unfolding(line: Node, known: Definitions) -> Iterator[Step]:
    """The steps that write out the definitions, a layer to a step."""
    for old, new in pairwise(layers(line, known)):
        names = [f"${latex(e.lhs)}$" for name, e in known.items() if name in old.symbols]
        yield equal(old, new, "substitute", f"definition of {' and '.join(names)}")


def folding(equation: Node, as_written: bool = False) -> Rule:
    """A rule that puts the equation's shorter side in place of its longer one, or its right in place of its left."""
    short = Substitution(equation.args[0], equation.args[1]) if as_written else shortening(equation)

    def fold(node: Node, _: Focus) -> Rewrite | None:
        new = short.at_top(node) if node.symbols >= short.pattern.symbols else None
        return Rewrite(new, short.reason) if new else None

    return Rule("substitute", "", "", function=fold, on=(type(short.pattern), n.Mul))


def foldings(premises: Sequence[Node], unknowns: Sequence[Node] = ()) -> list[Rule]:
    """Rules from the premises that do not involve the unknowns, and whose longer side is no bare name."""
    varying = {*map(root, unknowns), *depending_on(definitions(premises), unknowns)}
    return [folding(e) for e in equations(premises) if not varying & e.symbols and any(side.args for side in e.args)]
