"""The catalogue of rules, for the terminal and for docs/rules.md."""

from __future__ import annotations

import json
from difflib import get_close_matches

from derive.errors import DeriveError
from derive.rendering.templates import SUFFIXES, environment
from derive.rules.catalogue import RULES
from derive.rules.rule import Rule


def render_rules(format: str, name: str | None = None) -> str:
    rules = _matching(name) if name else list(RULES.values())
    if format == "json":
        fields = ("name", "topic", "identity", "reason", "conditions")
        return json.dumps([{field: getattr(rule, field) for field in fields} for rule in rules], indent=2) + "\n"
    topics: dict[str, list[Rule]] = {}
    for rule in rules:
        topics.setdefault(rule.topic, []).append(rule)
    template = environment(format).get_template(f"rules/list.{SUFFIXES[format]}")
    return template.render(topics=topics, rules=rules, width=max(len(rule.name) for rule in rules))


def _matching(name: str) -> list[Rule]:
    if name in RULES:
        return [RULES[name]]
    if found := [rule for rule in RULES.values() if name.lower() in f"{rule.name} {rule.topic}".lower()]:
        return found
    close = get_close_matches(name, RULES)
    hint = f"Did you mean {' or '.join(close)}?" if close else "`derive rules` lists them all."
    raise DeriveError(f"no rule is called {name}", hint=hint)
