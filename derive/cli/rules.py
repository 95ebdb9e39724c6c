"""`derive rules`."""

from __future__ import annotations

import click

from derive.cli.output import emit_format


@click.command()
@click.argument("name", required=False)
@click.option("--format", type=click.Choice(["text", "markdown", "json"]), default="text")
def rules(name: str | None, format: str) -> None:
    """List the identities that derivations use.

    NAME picks one rule, or all those with that word in their name or topic.
    """
    from derive.rendering.rule_list import render_rules

    emit_format(render_rules(format, name), format)
