"""A block's `example` and `plot` directives, as the blocks of each copy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from flint import ctx

from derive.expressions.node import Node
from derive.handouts.blocks.own_lines import Warn
from derive.handouts.blocks.working import Working
from derive.handouts.examples import model_plots, plots
from derive.handouts.examples.choice import chosen
from derive.handouts.examples.exact_values import PRECISION, Numbers
from derive.handouts.examples.example import Example
from derive.handouts.examples.typed import assignments
from derive.handouts.examples.worked import worked
from derive.handouts.source.directives import Request
from derive.pages.page import Block, Figures, Mode, Phrase, Plot

_PLOTS = tuple(kind + place for place in ("", " beside") for kind in ("fit", "contours", "likelihood", "posterior"))
_VERB_OF = {"likelihood": "mle", "posterior": "posterior"}


class Illustration:
    def __init__(self, request: Request, working: Working, further: Sequence[Node], warn: Warn) -> None:
        """`further` has what later blocks, up to this one, state of the working's symbols."""
        self.plots = [directive.choice(_PLOTS) for directive in request.all("plot")]
        for directive, plot in zip(request.all("plot"), self.plots, strict=True):
            kind, verb = plot.split()[0], working.derivation.verb
            if _VERB_OF.get(kind, verb) != verb:
                raise directive.error(f"`plot {kind}` draws the result of `{_VERB_OF[kind]}`")
            if verb == "posterior" != kind:
                raise directive.error(f"a posterior has no plot of its {kind}", "Write `plot posterior`.")
        typed = [part for directive in request.all("example") for part in assignments(directive)]
        self.example = Example(working, typed, further, plotted=bool(self.plots))
        self.is_worked = bool(request.all("example")) and "example" not in request.texts("hide")
        self.is_exercise = self.is_worked and request.texts("exercise") != ["none"]
        self.follows_derivation = working.request is request
        self._numbers: dict[str, Numbers] = {}
        self._made: dict[Mode, list[Block]] = {}
        is_flat = len(working.derivation.unknowns) == 1 and working.derivation.unknowns[0].scalar
        is_traced = any("contours" in plot or ("likelihood" in plot and not is_flat) for plot in self.plots)
        if is_traced and not plots.can_trace_contours():
            self.plots = [plot for plot in self.plots if "fit" in plot]
            hint = "Install derive with the extra `plot`, or what that brings: pip install contourpy"
            warn(request.all("plot")[0].error("the contours are left out, as they need the extra `plot`", hint))

    @ctx.workprec(PRECISION)  # type: ignore[untyped-decorator]
    def blocks(self, mode: Mode, seed: str) -> list[Block]:
        """What is made for one seed is kept until the next. Fixed numbers need no seed."""
        mode, seed = mode if self.is_exercise else "notes", "" if self.example.is_fixed else seed
        if seed not in self._numbers:
            suits = plots.shows_residuals if any("fit" in plot for plot in self.plots) else None
            self._numbers, self._made = {seed: chosen(self.example, seed, suits)}, {}
        if mode not in self._made:
            self._made[mode] = list(self._blocks(self._numbers[seed], mode))
        return self._made[mode]

    def _blocks(self, numbers: Numbers, mode: Mode) -> Iterator[Block]:
        example, answers = self.example, mode != "student"
        pictures = [*filter(None, (_picture(plot.split()[0], example, numbers, answers) for plot in self.plots))]
        working: list[Block] = []
        if self.is_worked:
            if self.follows_derivation or not answers:
                yield Phrase("take", (not answers,))
            working = worked(example, numbers, mode)
        if pictures:
            yield Figures([*pictures], working or ([] if any("beside" in plot for plot in self.plots) else None))
        else:
            yield from working


def _picture(kind: str, example: Example, numbers: Numbers, answers: bool) -> Plot | None:
    """A student gets only what there is to draw the answer on."""
    if kind in ("fit", "posterior"):
        return (plots.fit if kind == "fit" else model_plots.posterior)(example, numbers, answers)
    return (plots.contours if kind == "contours" else model_plots.likelihood)(example, numbers) if answers else None
