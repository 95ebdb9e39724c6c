"""The lines of a derivation, and the certificates that justify them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, Self

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.relations import Sign
from derive.expressions.walk import Path, Span
from derive.kernel.changes import changed_spans
from derive.latex.printing.write import latex
from derive.rules.catalogue import RULES
from derive.rules.rule import Rewrite

_PHRASES = {
    "integer": "whole",
    "binary": "0 or 1",
    "probability": "between 0 and 1",
    "simplex": "on the simplex",
    "full rank": "of full rank",
}


class Condition(str):
    """A `statement` that a step needs, as text: "X^T X is invertible". `prose` marks its maths with $."""

    __slots__ = ("prose", "remark", "statement")
    statement: Node
    remark: str
    prose: str

    def __new__(cls, statement: Node, remark: str = "") -> Self:
        if type(statement) is n.HasProperty:
            prose = f"${latex(statement.args[0])}$ is {_PHRASES.get(statement.name, statement.name)}"
        else:
            prose = f"${latex(statement)}$"
        self = super().__new__(cls, (prose + remark).replace("$", ""))
        self.statement, self.remark, self.prose = statement, remark, prose + remark
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Condition, (self.statement, self.remark)


class Inference(Enum):
    """How a certificate's `after` stands to its `before`."""

    EQUALS = auto()  # two expressions are equal, or two statements are so side by side
    BOUNDS = auto()  # one expression is above or below another, as the binding `sign` says
    PROPORTIONAL = auto()  # one is the other times a `factor` that is free of the `variables`
    IMPLIES = auto()  # one statement follows from another
    CASE = auto()  # one of the alternatives is supposed
    NAMES = auto()  # an equation gives a new name to the value of an expression
    STATIONARY = auto()  # an equation supposes that a function's derivative is zero
    AT_EDGE = auto()  # an equation puts an unknown at a bound, toward which a function only rises
    CONCLUDES = auto()  # a line gives the solutions, which are tested against the problem itself


FALSE = n.Either()  # a choice of nothing, which is what a case with no solution implies


@dataclass(frozen=True, eq=False)
class Certificate:
    """One inference, with all that the kernel needs to make it again."""

    before: Node
    relation: Inference
    after: Node
    rule: str | None = None  # with none, it rests on the oracle alone
    place: Path = ()  # of the part that changes
    rewrites: tuple[tuple[Path, Rewrite], ...] = ()  # what the rule did inside that part
    bindings: Mapping[str, Any] = field(default_factory=dict)  # what else the rule or the relation needs to know
    conditions: tuple[Node, ...] = ()
    uses: tuple[Node, ...] = ()  # earlier lines that it rests on

    @property
    def sign(self) -> Sign:
        """What stands between two expressions."""
        if self.relation is Inference.BOUNDS:
            return Sign(self.bindings["sign"])
        return Sign.PROPORTIONAL if self.relation is Inference.PROPORTIONAL else Sign.EQUAL


def hole(like: Node) -> Node:
    """Stands for an operand of that shape, in a binding that shows what is done to it."""
    return n.Symbol(r"\square", like.shape)


@dataclass(frozen=True, eq=False)
class Step:
    """One line. An expression with a `before` stands to it as `sign` says, and is shown as "= expr", say.

    Prose (`reason`, `note`, `heading`) is plain text with LaTeX between dollar signs.
    """

    expr: Node
    rule: str | None = None  # None on a line that only states something
    reason: str = ""
    before: Node | None = None
    conditions: tuple[Condition, ...] = ()
    substeps: tuple[Step, ...] = ()  # the same move in smaller steps; the last has this `expr`
    heading: str | None = None  # the section that starts at this line
    note: str | None = None  # a sentence that comes before this line
    label: str | None = None  # set on a numbered line, and unique in its derivation
    cites: str | None = None  # the label of a line, whose number follows the reason
    is_result: bool = False
    certificates: tuple[Certificate, ...] = field(default=(), repr=False)  # unless its sub-steps have them
    supposing: tuple[Node, ...] = ()  # in a proof, what is taken as given for this line
    sign: Sign = Sign.EQUAL  # between square matrices, an order is that of definiteness

    @classmethod
    def of(cls, certificate: Certificate, reason: str | None = None) -> Self:
        """The line for one inference, with its rule's reason unless it has a better one."""
        rule, conditions = certificate.rule, tuple(map(Condition, dict.fromkeys(certificate.conditions)))
        reason = reason or (RULES[rule].reason if rule else "")
        line = cls(certificate.after, rule, reason, certificate.before, conditions, certificates=(certificate,))
        return line if certificate.sign is Sign.EQUAL else replace(line, sign=certificate.sign)

    @property
    def relation(self) -> str:
        """The LaTeX of its sign."""
        rows, columns = self.expr.shape
        return self.sign.between_matrices if rows == columns != 1 else self.sign.value

    @property
    def evidence(self) -> tuple[Certificate, ...]:
        return self.certificates or tuple(c for part in self.substeps for c in part.evidence)

    def widened(self, before: Node | None, after: Node, more: Sequence[Certificate]) -> Self:
        """The line with further inferences at either end, which are made without remark."""
        needs = (*self.conditions, *(Condition(c) for certificate in more for c in certificate.conditions))
        line = replace(self, before=before, expr=after, conditions=tuple(dict.fromkeys(needs)))
        if self.certificates or not self.substeps:
            return replace(line, certificates=(*self.certificates, *more))
        parts = list(self.substeps)
        if before != self.before:
            parts[0] = parts[0].widened(before, parts[0].expr, more)
        if after != self.expr:
            parts[-1] = parts[-1].widened(parts[-1].before, after, more)
        return replace(line, substeps=tuple(parts))

    @cached_property
    def position(self) -> tuple[Span, ...]:
        """The parts of `expr` that this step changed."""
        return tuple(changed_spans(self.before, self.expr)) if self.before is not None else ()
