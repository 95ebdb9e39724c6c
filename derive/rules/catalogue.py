"""Every rule, by name and by stage."""

from __future__ import annotations

from dataclasses import replace

from derive.rules import (
    arithmetic,
    brackets,
    differentials,
    entries,
    entrywise,
    factoring,
    functions,
    gradients,
    inverses,
    kronecker,
    moves,
    sums,
    traces,
    transposes,
    unknowns,
)
from derive.rules.rule import Rule

TOPICS = {
    "Arithmetic": arithmetic,
    "Brackets": brackets,
    "Factoring": factoring,
    "Transposes": transposes,
    "Inverses": inverses,
    "Traces, determinants and norms": traces,
    "Entrywise products and diagonals": entrywise,
    "Kronecker products": kronecker,
    "Sums": sums,
    "Entries": entries,
    "Logarithms, exponentials and roots": functions,
    "Gradients": gradients,
    "Differentials": differentials,
    "Freeing an unknown": unknowns,
    "Moves between lines": moves,
}

OWN = "Your own"  # the topic of rules that a user adds. Those that simplify have the stage "own"

RULES = {rule.name: replace(rule, topic=topic) for topic, module in TOPICS.items() for rule in module.RULES}


def select(*names: str) -> list[Rule]:
    """The rules with these names or of these stages, in this order."""
    chosen = []
    for name in names:
        found = [rule for rule in RULES.values() if name in rule.stage.split()] or (
            [] if name == "own" else [RULES[name]]
        )
        chosen += found
    return list(dict.fromkeys(chosen))
