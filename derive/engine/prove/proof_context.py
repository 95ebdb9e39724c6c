"""What all the attempts at one claim share: the premises, the rewriters and the budget."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice

from derive import limits
from derive.algebra.length import length
from derive.algebra.terms import split
from derive.engine.certified_steps import equal
from derive.engine.premises import unfolding
from derive.engine.prove.chains import Chain, start_of
from derive.engine.prove.reordering import reordering
from derive.engine.rewriting import Rewriter, Rewriters, rewriting_step
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import subtract
from derive.expressions.node import Node
from derive.expressions.walk import Path, subterms
from derive.kernel.record import Step
from derive.oracle.decide import Oracle
from derive.premises.definitions import Definitions, definitions, equations
from derive.premises.substitution import Substitution
from derive.rules.catalogue import RULES, Catalogue
from derive.rules.rule import Focus, Rewrite, Rule
from derive.rules.rule_sets import RuleSet, rules_for_proofs

_OVERHEAD = 10  # the work of a step on the shortest line

_MOST_STEPS = 60  # by one set of rules
_LONGEST_LINE = 1_500  # symbols


class SpentError(Exception):
    """The work that a proof may take is used up."""


class Budget:
    """Work is counted in the symbols of the lines that are rewritten."""

    def __init__(self) -> None:
        self.spent, self.limit = 0, limits.PROOF_WORK

    def spend(self, work: int) -> None:
        self.spent += work + _OVERHEAD
        if self.spent > self.limit:
            raise SpentError


class ProofContext:
    def __init__(self, premises: Sequence[Node], rules: Catalogue = RULES) -> None:
        self.premises = tuple(premises)
        self.budget = Budget()
        self.rewriters = Rewriters(rules)
        self._rewriters: dict[Hashable, Rewriter] = {}
        self._reordering = reordering()
        self.held: tuple[Node, ...] = ()  # derivatives that are not to be worked out

    def assuming(self, *premises: Node) -> ProofContext:
        """One with more premises, and the same budget."""
        other = ProofContext((*self.premises, *premises))
        other.rewriters = self.rewriters
        other.budget, other._rewriters, other._reordering = self.budget, self._rewriters, self._reordering
        return other

    @contextmanager
    def sharing(self, work: int) -> Iterator[None]:
        """For an attempt that may take only so much of the budget."""
        budget, limit = self.budget, self.budget.limit
        budget.limit = min(limit, budget.spent + work)
        try:
            yield
        finally:
            budget.limit = limit

    @contextmanager
    def holding(self, derivatives: Sequence[Node]) -> Iterator[None]:
        before, self.held = self.held, (*self.held, *derivatives)
        try:
            yield
        finally:
            self.held = before

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.premises, frugal=True)

    @cached_property
    def definitions(self) -> Definitions:
        return definitions(self.premises)

    @cached_property
    def equations(self) -> list[n.Equation]:
        return equations(self.premises)

    def nonzero(self, *lines: Node) -> list[Node]:
        """What the lines and the premises divide by or invert, and what a premise says is not zero."""
        found: list[Node] = []
        for part in subterms(n.System(*lines, *self.premises)):
            if isinstance(part, n.Comparison) and part.sign in ("<", ">", r"\ne"):
                found.append(subtract(*part.args))
            elif isinstance(part, n.Div | n.Inverse) or (isinstance(part, n.Call) and part.name == "log"):
                below = part.args[-1]
                found += [base for base, _ in split(below).scalars] if below.scalar else [below]
        return list(dict.fromkeys(found))

    def plausible(self, left: Node, right: Node) -> bool:
        """Whether the two agree at a point. It only chooses what to try, and proves nothing."""
        self.budget.spend(length(left) + length(right))
        return self.oracle.might_equal(left, right)

    def follow(self, line: Node, rule_set: RuleSet, first: Sequence[Rule] = ()) -> Chain:
        """Applies the set's rules until none fits. Those in `first` come before them."""
        key = (rule_set, *first)
        if key not in self._rewriters:
            rules = [
                self._reordering if rule.name == "sum-swap" else rule
                for rule in rules_for_proofs(rule_set, self.rewriters.catalogue)
            ]
            self._rewriters[key] = self.rewriters.of_rules([*first, *rules], Focus())
        return self._paid_for(islice(self._rewriters[key].steps(line), _MOST_STEPS))

    def _paid_for(self, steps: Iterator[Step]) -> Chain:
        """As far as the lines stay short enough to go on from."""
        chain = list[Step]()
        try:
            for step in steps:
                self.budget.spend(length(start_of(step)))
                if length(step.expr) > _LONGEST_LINE:
                    break
                chain.append(step)
        except LimitError:
            self.budget.spend(_LONGEST_LINE)
        return tuple(chain)

    def each_place(self, line: Node, rule: Rule) -> Iterator[Chain]:
        """The rule applied at one place, for each place where it fits."""
        for found in _at_each_place(line, rule, ()):
            step = rewriting_step(line, rule, (found,), Focus())
            self.budget.spend(length(step.expr))
            yield (step,)

    def put(self, line: Node, *substitutions: Substitution) -> Chain:
        """A step for each that fits, which puts its value wherever the line has its pattern."""
        chain = list[Step]()
        for substitution in substitutions:
            old = line
            for instance in substitution.instances(old):
                self.budget.spend(length(line) // 2)
                line = instance.everywhere(line)
            chain += [equal(old, line, substitution.rule, substitution.reason)] if line != old else []
        return tuple(chain)

    def unfold(self, line: Node, known: Definitions | None = None) -> Chain:
        """Writes out the definitions, a layer to a step."""
        known = self.definitions if known is None else known
        return self._paid_for(islice(unfolding(line, known), len(known)))


def _at_each_place(node: Node, rule: Rule, path: Path) -> Iterator[tuple[Path, Rewrite]]:
    if type(node) in rule.heads and (found := rule.apply(node, Focus())):
        yield path, found
    for k, arg in enumerate(() if isinstance(node, n.Derivative | n.Differential) else node.args):
        yield from _at_each_place(arg, rule, (*path, k))
