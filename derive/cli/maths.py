"""The commands that take one formula."""

from __future__ import annotations

import re
from typing import Any

import click

import derive
from derive.cli.output import emit_format, in_colour

_OPTIONS: dict[str, dict[str, Any]] = {
    "--wrt": {"multiple": True, "required": True, "metavar": "SYMBOL", "help": "The variable. Repeat for several."},
    "--let": {"multiple": True, "metavar": "DECLARATION", "help": "A shape and properties: 'A: n x n, symmetric'."},
    "--given": {"multiple": True, "metavar": "EQUATION", "help": "A definition or premise: 'e = y - Xw'."},
    "--subject-to": {"multiple": True, "metavar": "EQUATION", "help": "A constraint: 'w^T w = 1'."},
    "--route": {"type": click.Choice(["expand", "chain"]), "help": "Multiply out first, or use the chain rule."},
    "--layout": {"type": click.Choice(["denominator", "numerator"]), "help": "Gradients as columns, or as rows."},
    "--stack": {"multiple": True, "metavar": "'x_i as X'", "help": "Go on to write a family as one matrix or vector."},
    "--small-case": {"metavar": "'N=1, M=2'", "help": "First work the gradient out in components, at these sizes."},
    "--detail": {"type": click.Choice(["brief", "normal", "full"]), "help": "How many steps to show."},
    "--format": {
        "type": click.Choice(["text", "json", "markdown", "latex", "html", "pdf", "python"]),
        "help": "By default text, or what the suffix of -o says.",
    },
    "-o --output": {"type": click.Path(dir_okay=False), "help": "Write a file: .pdf, .html, .tex or .md."},
    "--templates": {"type": click.Path(exists=True, file_okay=False), "help": "A folder of your own templates."},
}
_EVERYWHERE = "--let --given --detail --format --output --templates"
_CALCULUS = "--wrt --route --layout --stack --small-case"
_VERBS = {
    "expand": ("Multiply out an expression.", ""),
    "simplify": ("Simplify an expression, or work out an expectation.", ""),
    "diff": ("Differentiate: a derivative, gradient or Jacobian.", _CALCULUS),
    "hessian": ("Find the matrix of second derivatives.", "--wrt --route --layout --stack"),
    "minimize": ("Find a minimum, and show that it is one.", f"{_CALCULUS} --subject-to"),
    "maximize": ("Find a maximum, and show that it is one.", f"{_CALCULUS} --subject-to"),
    "solve": ("Solve an equation.", "--wrt --stack"),
    "complete-square": ("Complete the square in a variable.", "--wrt"),
}
_OF_MODELS = {  # they take no formula
    "mle": ("Find a maximum likelihood estimate from a model.", "--wrt --stack"),
    "fisher": ("Find the Fisher information in a model's data.", "--wrt"),
    "posterior": ("Find a posterior from a model and a prior.", "--wrt"),
}


class _FormulaCommand(click.Command):
    """Its formula may start with a minus sign."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        kept: list[str] = []
        formulas: list[str] = []
        remaining = iter(args)
        for argument in remaining:
            if argument == "--":
                formulas += remaining
            elif argument in options and argument not in ctx.help_option_names:
                value = next(remaining, None)
                if value is None:  # Click says what is missing
                    return super().parse_args(ctx, [*kept, argument])
                kept += [argument, value]
            elif argument in options or re.fullmatch(r"--[a-z][\w-]+(=.*)?|-o\S+\.[a-z]+", argument, re.DOTALL):
                kept.append(argument)
            else:
                formulas.append(argument)
        return super().parse_args(ctx, [*kept, *(["--", *formulas] if formulas else [])])


def _command(name: str, callback: Any, help: str, options: str, formula: str = "") -> click.Command:
    wanted = f"{options} {_EVERYWHERE}".split()
    parameters = [click.Option(key.split(), **how) for key, how in _OPTIONS.items() if key.split()[-1] in wanted]
    if not formula:
        return click.Command(name, callback=callback, help=help, params=[*parameters])
    return _FormulaCommand(
        name, callback=callback, help=help, params=[click.Argument(["formula"], metavar=formula), *parameters]
    )


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed, as the Python functions take them."""
    return {name: list(value) if isinstance(value, tuple) else value for name, value in options.items() if value}


def _deliver(result: Any, format: str | None, output: str | None, templates: str | None) -> None:
    from derive.rendering.files import write_whole

    if output and format:
        write_whole(output, result.render(format, templates))
    elif output:
        result.save(output, templates)
    else:
        format = format or "text"
        emit_format(result.render("terminal" if format == "text" and in_colour() else format, templates), format)


@click.pass_context
def _derive(
    ctx: click.Context, /, format: str | None, output: str | None, templates: str | None, **options: Any
) -> None:
    formulas = [options.pop("formula")] if "formula" in options else []
    if len(options.get("wrt", ())) == 1:
        options["wrt"] = options["wrt"][0]
    verb = getattr(derive, str(ctx.command.name).replace("-", "_"))
    _deliver(verb(*formulas, **_given(options)), format, output, templates)


@click.pass_context
def _verify(
    ctx: click.Context, /, formula: str, format: str | None, output: str | None, templates: str | None, **options: Any
) -> None:
    verdict = derive.verify(formula, **_given(options))
    _deliver(verdict, format, output, templates)
    ctx.exit({"holds": 0, "wrong": 1}.get(verdict.verdict, 2))


COMMANDS = [
    *(_command(name, _derive, *about, "EQUATION" if name == "solve" else "EXPR") for name, about in _VERBS.items()),
    *(_command(name, _derive, *about) for name, about in _OF_MODELS.items()),
    _command("verify", _verify, r"Decide one step: 'LHS = RHS', or 'A = B \implies C = D'.", "", "STEP"),
]
