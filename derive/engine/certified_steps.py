"""The kinds of step that a strategy can make by itself, each with the certificate that the kernel will ask for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.relations import Sign
from derive.expressions.shapes import Shape
from derive.expressions.walk import Path, replace_at
from derive.kernel.bounds import with_part
from derive.kernel.record import FALSE, Certificate, Inference, Step, hole
from derive.latex.printing.write import latex


def equal(
    before: Node,
    after: Node,
    rule: str | None,
    reason: str | None = None,
    conditions: Iterable[Node] = (),
    uses: Iterable[Node] = (),
) -> Step:
    """The later line equals the earlier, side by side if they are statements."""
    return Step.of(Certificate(before, Inference.EQUALS, after, rule, conditions=(*conditions,), uses=(*uses,)), reason)


def bounded(line: Node, sign: Sign, path: Path, part: Node, rule: str, aim: Node, reason: str | None = None) -> Step:
    """The line with another part at that path, which the rule gives with that aim in view. The sign is the whole's."""
    bindings = {"sign": sign, "part": part, "aim": aim}
    return Step.of(Certificate(line, Inference.BOUNDS, with_part(line, path, part), rule, path, (), bindings), reason)


def proportional(
    before: Node,
    after: Node,
    factor: Node,
    variables: Sequence[Node],
    reason: str | None = None,
    conditions: Iterable[Node] = (),
) -> Step:
    """The earlier line is the later times a factor that is free of the variables."""
    bindings = {"factor": factor, "variables": (*variables,)}
    certificate = Certificate(before, Inference.PROPORTIONAL, after, "proportional", (), (), bindings, (*conditions,))
    names = " or ".join(f"${latex(variable)}$" for variable in variables)
    return Step.of(certificate, reason or f"a factor without {names} is a constant")


def implied(
    before: Node,
    after: Node,
    rule: str | None,
    reason: str | None = None,
    conditions: Iterable[Node] = (),
    uses: Iterable[Node] = (),
    **bindings: Node,
) -> Step:
    """The later statement follows from the earlier. `kernel.equation_moves` says which bindings each rule takes."""
    certificate = Certificate(before, Inference.IMPLIES, after, rule, (), (), bindings, (*conditions,), (*uses,))
    return Step.of(certificate, reason)


def operated(
    before: Node,
    after: Node,
    operation: Callable[[Node], Node],
    rule: str,
    reason: str | None = None,
    conditions: Iterable[Node] = (),
) -> Step:
    """The equation that a linear operation makes from the difference of the sides."""
    return implied(before, after, rule, reason, conditions, operation=operation(hole(before)))


def on_both_sides(
    before: Node, operation: Callable[[Node], Node], rule: str, reason: str, conditions: Iterable[Node] = ()
) -> Step:
    left, right = before.args
    law = n.Equation(operation(left), operation(hole(right)))
    return implied(before, n.Equation(law.lhs, operation(right)), rule, reason, conditions, law=law)


def ruled_out(case: Node, uses: Iterable[Node] = (), conditions: Iterable[Node] = ()) -> Certificate:
    return Certificate(case, Inference.IMPLIES, FALSE, "no-root", conditions=(*conditions,), uses=(*uses,))


def standing_alone(step: Step, cites: str | None = None) -> Step:
    """The step as a line that follows from earlier ones, though not from the last."""
    return replace(step, before=None, cites=cites)


def taking_case(options: Node, case: Node, reason: str = "", cites: str | None = None) -> Step:
    """The line that supposes one of the alternatives, or restates the only one."""
    return Step(case, None, reason, cites=cites, certificates=(Certificate(options, Inference.CASE, case),))


def naming(
    name: Node,
    meaning: Node,
    reason: str | None,
    value: Node | None = None,
    rule: str | None = None,
    uses: Iterable[Node] = (),
) -> Step:
    """The line that gives a new name to the meaning, and shows its `value` if that is written otherwise."""
    line = n.Equation(name, value or meaning)
    return standing_alone(Step.of(Certificate(meaning, Inference.NAMES, line, rule, uses=(*uses,)), reason))


def placed(step: Step, line: Node, path: Path) -> Step:
    """The same step, taken at one place in a longer line."""
    assert step.before is not None

    def whole(part: Node) -> Node:
        return replace_at(line, path, part)

    certificates = (
        replace(c, before=whole(c.before), after=whole(c.after), place=(*path, *c.place)) for c in step.certificates
    )
    parts = step.substeps if has_aside(step) else tuple(placed(part, line, path) for part in step.substeps)
    return replace(
        step, before=whole(step.before), expr=whole(step.expr), substeps=parts, certificates=(*certificates,)
    )


def has_aside(step: Step) -> bool:
    """Whether the step rests on work done on something else, such as a differential or an entry."""
    return bool(step.substeps) and step.substeps[0].before is None


def in_one_line(steps: Sequence[Step]) -> Step:
    """The first step, with the later ones taken without remark."""
    return steps[0].widened(steps[0].before, steps[-1].expr, [c for step in steps[1:] for c in step.evidence])


def new_name(wishes: Sequence[str], shape: Shape, *beside: Node) -> n.Symbol:
    """The first of these names that nothing beside it has."""
    taken = {symbol.name for node in beside for symbol in node.symbols}
    numbered = (f"{wishes[0]}_{{{k}}}" for k in range(1, len(taken) + 2))
    return n.Symbol(next(name for name in (*wishes, *numbered) if name not in taken), shape)
