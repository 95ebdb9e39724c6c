"""Every rule, by name and by stage."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from derive.rules import by_cases, moves, proof_steps
from derive.rules.analysis import integrals, kernels, leibniz, limits, pieces, standard, vectors
from derive.rules.analysis import series as infinite_series
from derive.rules.bounds import chance, convexity, order
from derive.rules.bounds import functions as bounded_functions
from derive.rules.bounds import norms as bounded_norms
from derive.rules.calculus import differentials, gradients, scores
from derive.rules.matrix import (
    blocks,
    determinants,
    entrywise,
    entrywise_fractions,
    inverses,
    kronecker,
    norms,
    powers,
    traces,
    transposes,
    unknowns,
)
from derive.rules.probability import averages, chances, conditioning, distributions, information, likelihoods, moments
from derive.rules.rule import Rule
from derive.rules.scalar import (
    arithmetic,
    bases,
    brackets,
    exponents,
    factoring,
    fractions,
    logarithms,
    special_functions,
    trigonometry,
)
from derive.rules.sums import linearity, ranges, series, to_entries, to_matrices

TOPICS = {
    "Arithmetic": arithmetic,
    "Brackets": brackets,
    "Factoring": factoring,
    "Fractions": fractions,
    "Transposes": transposes,
    "Inverses": inverses,
    "Traces": traces,
    "Entrywise products and diagonals": entrywise,
    "Entrywise fractions": entrywise_fractions,
    "Kronecker products": kronecker,
    "Powers of a matrix": powers,
    "Determinants": determinants,
    "Norms": norms,
    "Block matrices": blocks,
    "Sums": linearity,
    "Limits of sums": ranges,
    "Nested sums and series": series,
    "Entries": to_matrices,
    "Index notation": to_entries,
    "Logarithms, exponentials and roots": logarithms,
    "Exponents and factorials": exponents,
    "Powers of one base": bases,
    "Gamma, beta and normal functions": special_functions,
    "Pieces": by_cases,
    "Trigonometry": trigonometry,
    "Expectation and variance": moments,
    "Named distributions": distributions,
    "Probabilities and laws": chances,
    "Sums and means under a law": averages,
    "Conditional moments": conditioning,
    "Entropy and information": information,
    "Derivatives of laws": scores,
    "Likelihoods and posteriors": likelihoods,
    "Gradients": gradients,
    "Differentials": differentials,
    "Integrals": integrals,
    "Kernels of densities": kernels,
    "Integrands that go by cases": pieces,
    "Infinite series": infinite_series,
    "Standard integrals": standard,
    "Integrals and series with vectors": vectors,
    "Limits": limits,
    "Derivatives of integrals": leibniz,
    "Order and cases": order,
    "Bounds of functions": bounded_functions,
    "Convexity": convexity,
    "Bounds of norms and inner products": bounded_norms,
    "Bounds in probability and information": chance,
    "Freeing an unknown": unknowns,
    "Moves between lines": moves,
    "Steps in proofs": proof_steps,
}

OWN = "Your own"  # the topic of rules that a user adds. Those that simplify have the stage "own"


class Catalogue(Mapping[str, Rule]):
    """Rules by name. It never changes: `with_rule` makes another."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = {rule.name: rule for rule in rules}
        self._selections: dict[tuple[str, ...], tuple[Rule, ...]] = {}

    def __getitem__(self, name: str) -> Rule:
        return self._rules[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)

    def with_rule(self, rule: Rule) -> Catalogue:
        return Catalogue([*self.values(), rule])

    def select(self, *names: str) -> tuple[Rule, ...]:
        """The rules of these stages or with these names, in this order."""
        if names not in self._selections:
            chosen = []
            for name in names:
                staged = [rule for rule in self._rules.values() if name in rule.stage.split()]
                chosen += staged if staged or name == "own" else [self[name]]
            self._selections[names] = tuple(dict.fromkeys(chosen))
        return self._selections[names]


RULES = Catalogue(replace(rule, topic=topic) for topic, module in TOPICS.items() for rule in module.RULES)
