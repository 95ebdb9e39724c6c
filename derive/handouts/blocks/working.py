"""One block's derivation, with what the teacher has said about its steps."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import sympy

from derive.engine import requests
from derive.engine.models.reading import read_model
from derive.errors import DeriveError, ShapeError
from derive.expressions.node import Node
from derive.expressions.nodes import Equation, HasProperty, Member, Symbol
from derive.expressions.walk import subterms
from derive.handouts.blocks.carried_over import NAMED, CarriedOver, Given, located
from derive.handouts.blocks.own_lines import Warn, own_lines, without_sign
from derive.handouts.source.directives import MODEL_VERBS, VERBS, Instruction, Request
from derive.kernel.model import Model
from derive.kernel.record import Step
from derive.kernel.transcript import Detail, Transcript
from derive.latex.meaning.declarations import read_declarations
from derive.latex.meaning.table import if_lettered, never, spelling
from derive.latex.printing.unicode import prose_to_unicode, to_unicode
from derive.latex.scope import Scope
from derive.pages.from_derivation import Shown, continues, shares_line, shown_steps
from derive.pages.page import Citation, Prose

PARTS = ("problem", "headings", "steps", "result", "conclusion", "example")
_SOLVING = ("solve", "minimize", "maximize", "mle")
_NEED_A_VERB = ("wrt", "subject-to", "stack", "small-case", "layout", "route")
NEED_STEPS = (*_NEED_A_VERB, "detail", "name", "label", "reason", "remark", "heading", "because", "blank", "deliberate")
Say = Callable[[Instruction], Prose]  # the prose in a directive


@dataclass
class Working:
    request: Request
    derivation: Transcript
    scope: Scope
    givens: list[Given]
    sources: list[Transcript]  # of the named results that it uses
    steps: list[Step] = field(default_factory=list)  # those that are shown
    names: dict[str, str] = field(default_factory=dict)  # the teacher's name for a step's label
    numbers: dict[str, str] = field(default_factory=dict)  # by label

    @property
    def hidden(self) -> set[str]:
        return {directive.choice(PARTS) for directive in self.request.all("hide")}

    @cached_property
    def model(self) -> Model | None:
        verb, premises, unknowns = self.derivation.verb, self.derivation.premises, self.derivation.unknowns
        return read_model(verb, premises, unknowns) if verb in MODEL_VERBS else None

    @property
    def values(self) -> list[Equation]:
        """Each unknown that was solved for, with its value."""
        derivation = self.derivation
        if derivation.verb not in _SOLVING or not derivation.solved:
            return []
        results = derivation.result if isinstance(derivation.result, sympy.Tuple) else [derivation.result]
        pairs = zip(derivation.unknowns, results, strict=False)
        is_one_solution = len(results) == len(derivation.unknowns) and all(isinstance(v, Node) for v in results)
        return [Equation(x, v) for x, v in pairs if is_one_solution and x.shape == v.shape]

    @property
    def defined(self) -> list[Equation]:
        """The values that later blocks take as given. An estimate is not the parameter's value."""
        return [] if self.derivation.verb == "mle" else self.values

    def stated_in(self, request: Request) -> Iterator[Node]:
        """What a later block declares of this one's symbols, and gives about them."""
        derivation = self.derivation
        parts = [part for node in (derivation.subject, *derivation.premises) for part in subterms(node)]
        names = {symbol.name for part in parts for symbol in part.symbols}
        written = {part.arg.name: part for part in parts if type(part) is Member and isinstance(part.arg, Symbol)}
        written = {part.name: part for part in parts if type(part) is Symbol} | written
        for directive in request.all("let", "given"):
            with located([directive]):
                if directive.keyword == "let":
                    for declaration in read_declarations(directive.text, self.scope.macros):
                        name = next(
                            iter(written.keys() & {spelling(declaration.name, f) for f in (never, if_lettered)}), ""
                        )
                        yield from (HasProperty(held, written[name]) for held in sorted(declaration.properties) if name)
                elif "@" not in directive.text:
                    with suppress(ShapeError):  # it uses the same letters for something else
                        given = self.scope.copy().read(directive.text)
                        yield from [given] if names & {symbol.name for symbol in given.symbols} else []

    def find(self, address: Instruction) -> int:
        """The step that is named by its line's number, by `result`, by its rule or by words of its reason."""
        steps, wanted = self.steps, address.text.strip("\"'").lower()
        lines = [k for k, step in enumerate(steps) if not shares_line(step, steps[k + 1 : k + 2])]
        found = [
            k
            for count, k in enumerate(lines, 1)
            if (wanted == str(count) if wanted.isdigit() else wanted and wanted in steps[k].reason.lower())
            or wanted == steps[k].rule
        ]
        if wanted == "result":
            found = [k for k in lines if steps[k].is_result][-1:] or lines[-1:]
        if not found:
            listing = "".join(f"\n{n:3}  {prose_to_unicode(steps[k].reason)}" for n, k in enumerate(lines, 1))
            raise address.error(f"no line of this derivation is {address.text!r}", f"Its lines are:{listing}")
        return found[0]

    def shown(self, say: Say, numbers: Mapping[str, str]) -> list[Shown]:
        """The steps as the notes show them."""
        shown = shown_steps(self.steps, self.numbers)
        for k, each in enumerate(shown):
            used = [given.name for given in self.givens if given.name in numbers and _is_substituted(given, each.step)]
            if used:
                shown[k] = replace(each, reason=[each.reason, " ", Citation(numbers[str(used[0])])])
            if "headings" in self.hidden or "steps" in self.hidden:
                shown[k] = replace(shown[k], heading="", note="" if "steps" in self.hidden else each.note)
            if "steps" in self.hidden:
                shown[k] = replace(shown[k], reason="", opens=False)
        for directive in self.request.all("reason", "remark", "heading"):
            address, words = directive.halves()
            if ":" not in directive.text:
                raise directive.error("a colon is missing", f"Write `{directive.keyword} LINE: words`.")
            k = self.find(address)
            if directive.keyword == "heading" and k and shares_line(self.steps[k - 1], [self.steps[k]]):
                k -= 1
            shown[k] = replace(shown[k], **{directive.keyword: say(words)})  # type: ignore[arg-type]
        lines, reasons = self.request.all("line"), self.request.all("because")
        for directive in reasons:
            later = sum(line.place.start > directive.place.start for line in lines)
            if later == len(lines) or later >= len(shown):
                raise directive.error("`because` gives the reason for the `line` above it, and there is none")
            shown[-1 - later] = replace(shown[-1 - later], reason=say(directive))
        return shown


def _is_substituted(given: Given, step: Step) -> bool:
    name = given.result.lhs if given.result else None
    return step.before is not None and name in step.before.symbols and name not in step.expr.symbols


def work(request: Request, context: CarriedOver, warn: Warn) -> Working | None:
    """Derives what the block asks for, if it asks for anything."""
    verb, lines = request.one(*VERBS, *MODEL_VERBS), request.all("line")
    asked = [verb] if verb else lines
    if verb and lines:
        raise lines[0].error("a block has either a verb or lines of your own", "Start another block.")
    by_hand = not verb or verb.keyword == "verify"
    if stray := request.all(*(NEED_STEPS if not asked else _NEED_A_VERB if by_hand else ("deliberate",))):
        raise stray[0].error(f"this block has nothing for `{stray[0].keyword}` to apply to")
    if not asked:
        return None
    with located([*asked, *request.directives]):
        texts = [context.filled(directive) for directive in asked]
        if verb and verb.keyword in MODEL_VERBS:
            givens = context.model(request.texts("wrt"), verb.keyword == "posterior", request)
        else:
            mentioned = [without_sign(text) for text in texts] + request.texts("subject-to")
            givens = context.relevant(mentioned, request.texts("wrt"), request)
        scope = context.scope(givens)
        premises = [given.text for given in givens]
        options = _options(request, verb, context) if verb and not by_hand else {}
        try:
            if verb and not by_hand:
                derivation: Transcript = requests.run(
                    verb.keyword, texts[0], scope, given=premises, rules=context.rules, **options
                )
            else:
                derivation = own_lines(asked, texts, premises, scope, bool(request.all("deliberate")), warn)
        except DeriveError as error:
            if carried := [to_unicode(text) for text in premises if text not in request.texts("given")]:
                hint = f"From earlier blocks this uses {'; '.join(carried)}. `forget` drops what no longer holds."
                error.hint = f"{error.hint}\n{hint}" if error.hint else hint
            raise
        context.respell(scope)
    if detail := request.one("detail"):
        derivation = derivation.at_detail(cast("Detail", detail.text))
    cited = [
        *(given.name for given in givens),
        *NAMED.findall(" ".join(d.text for d in (*asked, *request.all("given")))),
    ]
    sources = dict.fromkeys(source for name in cited if name for source in context.sources[name])
    working = Working(request, derivation, scope, givens, list(sources))
    _choose_steps(working)
    if name := request.one("name"):
        context.name(name.halves()[0].text, _value(working), working.defined, [*sources, derivation])
    return working


def _options(request: Request, verb: Instruction, context: CarriedOver) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for keyword in _NEED_A_VERB:
        repeats = keyword in ("wrt", "subject-to", "stack")
        if texts := [context.filled(directive) for directive in request.all(keyword)]:
            options[keyword.replace("-", "_")] = texts if repeats else request.one(keyword) and texts[0]
    if "wrt" not in options and verb.keyword not in ("expand", "simplify"):
        raise verb.error(f"{verb.keyword} needs a variable", "End the line with `wrt` and the variable.")
    if "layout" in context.notation and verb.keyword in ("diff", "hessian", "minimize", "maximize"):
        options.setdefault("layout", context.notation["layout"])
    return options


def _value(working: Working) -> Node:
    result = working.derivation.result
    return result.rhs if working.derivation.verb == "lines" and isinstance(result, Equation) else result


def _choose_steps(working: Working) -> None:
    """Leaves out what is hidden, and labels the steps that the teacher names."""
    request, steps = working.request, list(working.derivation.steps)
    name = request.one("name")
    if name and not any(step.is_result for step in steps):
        steps[-1] = replace(steps[-1], is_result=True)
    if "steps" in working.hidden:
        results = [k for k, step in enumerate(steps) if step.is_result and "result" not in working.hidden]
        steps = [step for k in results for step in alone(steps, k)]
    elif "result" in working.hidden:
        steps = [replace(step, is_result=False) for step in steps]
    working.steps = steps
    for directive in request.all("name", "label"):
        first, second = directive.halves()
        word = first if directive is name else second
        if not re.fullmatch(r"[^\W\d]([\w-]*\w)?", word.text):
            form = "name WORD: Title" if directive is name else "label LINE: WORD"
            raise directive.error("a name is one word", f"Write `{form}`.")
        if steps:
            marked = [k for k, step in enumerate(steps) if step.is_result] or [len(steps) - 1]
            k = marked[-1] if directive is name else working.find(first)
            steps[k] = replace(steps[k], label=steps[k].label or f"@{word.text}")
            working.names[word.text] = str(steps[k].label)


def alone(steps: list[Step], k: int) -> list[Step]:
    """A step, after the start of its chain if it has one."""
    if not continues(steps[k]):
        return [steps[k]]
    first = max(j for j in range(k) if not continues(steps[j]))
    start = steps[first if all(step.sign == "=" for step in steps[first:k]) else k - 1].expr
    return [Step(start.lhs if isinstance(start, Equation) else start), steps[k]]
