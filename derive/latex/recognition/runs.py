r"""Runs of variables in a law, such as y_{1:t} or x_1, \dots, x_n."""

from __future__ import annotations

import re

from derive.errors import DeriveError
from derive.latex.recognition.applications import Application, applications, made, member_of, number
from derive.latex.recognition.survey import CHANCES, Survey
from derive.latex.syntax import Tree, has, letter, names, rewritten, spanning

_RUN = re.compile(r"(?:[01]:|(<)|\\le ?)([A-Za-z])([+-]\d)?")  # as in y_{1:t-1} and x_{<t}


class Runs(Survey):
    def with_runs(self, product: Tree) -> Tree | None:
        r"""x_1, \dots, x_n as x_{1:n}."""
        call = next(filter(self._is_listing, applications(product)), None) if product.kind == "mul" else None
        if not call:
            return None
        items, signs = list(call.bracket.parts), [*call.separators]
        at = next(k for k, item in enumerate(items) if item.kind == "dots")
        last = items[at + 1]
        start = at
        while start and items[start - 1].text == last.text and [i.kind for i in items[start - 1].items] == ["number"]:
            start -= 1
        first = items[start]
        if start == at or [item.key for item in first.items] not in (["0"], ["1"]) or len(last.items) != 1:
            raise DeriveError("cannot tell the pattern of these dots", items[at].place, r"Write x_1, \dots, x_n.")
        label = f"{first.items[0].key}:{last.items[0].written.replace(' ', '')}"
        items[start : at + 2] = [_run_of(last, label, spanning("items", first, last))]
        del signs[start : at + 1]
        bracket = made("group", call.bracket, *items, text=" ".join([call.bracket.text.split()[0], *signs]))
        return rewritten(rewritten(product, lambda each: bracket if each is call.bracket else None), self.with_runs)

    def _is_listing(self, call: Application) -> bool:
        is_law = call.given or call.name.text in ("p", "q", *CHANCES)
        inner = call.bracket.parts[1:-1]
        return bool(is_law) and all(p.kind in ("name", "dots") for p in inner) and any(p.kind == "dots" for p in inner)

    def members(self, item: Tree) -> list[Tree]:
        """y_{1:t} as y_t and y_{1:t-1}, down to a run that is one variable, since no formula looks inside it."""
        if item.kind != "name" or not any(i.kind == "label" and not i.text.isalnum() for i in item.items):
            return []
        if any(item.key in (name.key for name in names(law)) for law in self._factorised):
            return []
        kin = [name for tree in self.trees for name in names(tree) if name.text == item.text]
        ends = [_last_member(name) for name in kin]
        own = _last_member(item)
        if own is None or any(end is None or end[0] != own[0] or end[0] in self._counted for end in ends):
            hint = "Give it one name, if no formula looks inside it."
            raise DeriveError(f"cannot tell which variables {item.written} stands for", item.place, hint)
        least = min(end[1] for end in ends if end)
        label = f"1:{own[0]}{least:+}".removesuffix("+0")
        rest = _run_of(item, label, item)
        return [*(member_of(item, _shifted(own[0], k, item)) for k in range(own[1], least, -1)), rest]

    @property
    def _factorised(self) -> list[Tree]:
        """The left sides of the givens that write something out as a product."""
        return [t.parts[0] for t in self.trees[1:] if (t.kind, t.text) == ("relation", "=") and has(t.parts[1], "prod")]

    @property
    def _counted(self) -> set[str]:
        return {stem for part in self.parts if part.kind in ("sum", "prod") for stem in part.parts[1].stems}


def _run_of(name: Tree, label: str, at: Tree) -> Tree:
    run = name.having(made("sub", at, made("label", at, text=label, tex=label), text="#"))
    run.start, run.end = at.start, at.end
    return run


def _last_member(name: Tree) -> tuple[str, int] | None:
    """The letter and offset where a run ends, or where one that stops short of this member would."""
    text = name.items[0].text if name.items and name.items[0].kind == "label" else ""
    if run := _RUN.fullmatch(text):
        return run[2], int(run[3] or 0) - bool(run[1])
    single = (
        re.fullmatch(r"([A-Za-z])([+-]\d)?", name.items[0].written.replace(" ", "")) if len(name.items) == 1 else None
    )
    return (single[1], int(single[2] or 0) - 1) if single else None


def _shifted(index: str, offset: int, at: Tree) -> Tree:
    step = number(at, abs(offset))
    return (
        made("add", at, letter(index, at), step if offset > 0 else made("neg", at, step))
        if offset
        else letter(index, at)
    )
