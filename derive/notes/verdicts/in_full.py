"""A second reading for an undecided step, in which its laws, integrals and inequalities have their values.

It stands on the step alone, and on the distributions that its section states. So it can only confirm.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.diagnosis.judgement import judge
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import subtract
from derive.expressions.distributions import FAMILIES
from derive.expressions.node import Node
from derive.expressions.queries import has, operations
from derive.expressions.walk import substitute, subterms
from derive.latex.distributions import filled
from derive.latex.parsing.parser import parse
from derive.latex.scope import Scope
from derive.latex.syntax import Tree
from derive.latex.vocabulary import commands
from derive.notes.finding import Finding, Premise
from derive.notes.parse.outline import Passage
from derive.notes.parse.written_steps import WrittenStep
from derive.oracle.decide import Oracle

_VALUED: tuple[type[Node], ...] = (
    n.Law,
    n.Density,
    n.Averaging,
    n.Conditional,
    n.Probability,
    n.Entropy,
    n.Information,
    n.Distribution,
)
_VALUED += (n.Integral, n.Series, n.Limit, n.Evaluated, n.Indicator, n.Cases, n.Extremum)
_SIGNS = commands("int infty lim mid vert Pr max min mathbb Phi psi") | {*"pqPH|;", r"\|", r"\begin{cases}"}
_LETTERS = frozenset({"Phi", "digamma", "relu"})


class InFull:
    def __init__(self) -> None:
        self._section = -1
        self._distributions: dict[str, tuple[Tree, Premise]] = {}  # the latest for each letter
        self._given: dict[str, tuple[Tree, Premise]] = {}  # the same from directives, which outlast a section

    def give(self, law: Tree, said: Premise) -> None:
        for known in (self._given, self._distributions):
            known |= dict.fromkeys(law.parts[0].stems, (law, said))

    def improved(self, step: WrittenStep, passage: Passage, finding: Finding) -> Finding:
        if passage.section != self._section:
            self._section, self._distributions = passage.section, dict(self._given)
        is_open = finding.verdict == "undecided" and finding.reason != "limit" and step.relation != "approximate"
        is_open |= finding.verdict == "definition" and step.relation == "equal"
        if passage.error or step.clause.guarded or step.left.doubtful or step.right.doubtful:
            return finding
        with suppress(DeriveError):
            if step.relation == "distributed":
                self._note(step, finding)
            elif is_open and step.left.tokens and step.right.tokens and self._may_see_more(step):
                return self._confirmed(_strictly(step), step, finding) or finding
        return finding

    def _may_see_more(self, step: WrittenStep) -> bool:
        texts = {token.text for side in (step.left, step.right) for token in side.tokens}
        return step.relation != "equal" or not texts.isdisjoint((*_SIGNS, *self._distributions))

    def _note(self, step: WrittenStep, finding: Finding) -> None:
        for token in step.left.tokens[:3]:
            self._distributions.pop(token.text, None)
        tree = _strictly(step)
        said = Premise(f"${tree.written}$", finding.line, finding.cell)
        self._distributions.update(dict.fromkeys(tree.parts[0].stems, (tree, said)))

    def _confirmed(self, tree: Tree, step: WrittenStep, blank: Finding) -> Finding | None:
        for stated in ([], list(dict.fromkeys(v for stem, v in self._distributions.items() if stem in tree.stems))):
            claim, *premises = next(Scope().readings([tree, *(each for each, _ in stated)], 1)).nodes
            claim = claim.args[-1] if type(claim) is n.System else claim
            if not _is_new(claim, premises, step):
                continue
            for convention, (read, *given) in _under_each_convention([claim, *premises]):
                judgement = judge(read, given, Oracle(given, frugal=True))
                if judgement.verdict == "holds":
                    how = "tested at random points" if isinstance(read, n.Equation | n.Proportion) else "proved"
                    uses = (*(said for _, said in stated), *map(Premise, convention))
                    found = replace(blank, verdict="holds", reason=None, message=f"holds ({how})")
                    return replace(found, uses=uses, claim=read, premises=tuple(given))
            if not self._distributions.keys() & tree.stems:
                break
        return None


def _strictly(step: WrittenStep) -> Tree:
    """A proportion comes after the start of its chain, which tells its variables."""
    has_start = step.relation == "proportional" and step.head is not step.left
    start = [*step.head.tokens, step.sign._replace(text="=")] if has_start else []
    return parse([*start, *step.left.tokens, step.sign, *step.right.tokens], step.formula.source.text)


def _is_new(claim: Node, premises: Sequence[Node], step: WrittenStep) -> bool:
    """Whether this reading sees more than the first did. A derivative may rest on a dependence that it does not see."""
    if has(claim, n.Derivative) and not all(has(side, n.Derivative) for side in claim.args[:2]):
        return has(claim, n.Law) and not any(type(part) is n.Number for part in claim.args[:2])
    is_valued = has(claim, *_VALUED) or not _LETTERS.isdisjoint(operations(claim))
    return is_valued or step.relation in ("greater", "less") or (bool(premises) and has(claim, n.Moment))


def _under_each_convention(statements: Sequence[Node]) -> Iterator[tuple[list[str], list[Node]]]:
    """The statements as they are, and then with one family's parameters or variable as other books have them."""
    yield [], list(statements)
    names = dict.fromkeys(part.name for each in statements for part in subterms(each) if type(part) is n.Distribution)
    for name, rival in ((each, rival) for each in names if each in FAMILIES for rival in FAMILIES[each].rivals):
        said = " and ".join(f"${ours}$ is ${theirs}$" for ours, theirs in rival.items())
        claim, *premises = (_converted(statement, name, rival) for statement in statements)
        for law in (s for s in premises if type(s) is n.Distributed and "x" in rival and s.distribution.name == name):
            x = law.variable
            shift = subtract(filled(rival["x"], law.distribution, x=x), x)
            claim = substitute(claim, {x: subtract(x, shift)})
        yield [f"the {name} distribution in the convention where the usual {said}"], [claim, *premises]


def _converted(node: Node, name: str, rival: dict[str, str]) -> Node:
    node = node.rebuild([_converted(arg, name, rival) for arg in node.args])
    if type(node) is n.Distribution and node.name == name:
        return node.rebuild([filled(rival.get(letter, letter), node) for letter in node.family.parameters])
    if type(node) is n.Density and node.distribution.name == name and "x" in rival:
        return n.Density(filled(rival["x"], node.distribution, x=node.args[0]), node.distribution)
    return node
