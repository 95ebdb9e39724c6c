"""Derivatives of formulas in unnamed laws. Those of a law and of its logarithm are left as they are."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive.engine.certified_steps import placed
from derive.engine.sheet import Sheet
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import Path
from derive.kernel.record import Step
from derive.rules.law_sets import DERIVATIVES, INTO_MEANS, SCORES


def inside_out(line: Node, follow: Callable[[Node], Sequence[Step]]) -> tuple[Step, ...]:
    """The steps that `follow` takes on the operand of each derivative, and then on the whole line."""
    steps: list[Step] = []
    for path, operand in list(_operands(line, ())):
        steps += [placed(step, line, path) for step in inside_out(operand, follow)]
        line = steps[-1].expr if steps else line
    return (*steps, *follow(line))


def _operands(node: Node, path: Path) -> Iterator[tuple[Path, Node]]:
    if type(node) is n.Derivative:
        yield (*path, 0), node.arg
    else:
        for k, arg in enumerate(node.args):
            yield from _operands(arg, (*path, k))


def differentiate_laws(sheet: Sheet, evaluate_others: Callable[[Sheet], None]) -> None:
    """`evaluate_others` works out the derivatives that have no law in them, once the sums and means are passed."""

    def follow(line: Node) -> Sequence[Step]:
        aside = sheet.scratch(line)
        if any(_operands(line, ())):
            aside.rewrite(*INTO_MEANS)
            evaluate_others(aside)
            aside.rewrite(*DERIVATIVES)
            aside.rewrite(*SCORES)
        return aside.last_chain()

    for step in inside_out(sheet.line, follow):
        sheet.proceed(step)
