"""The names of distributions."""

from __future__ import annotations

from collections.abc import Sequence

from derive.errors import DeriveError
from derive.expressions.distributions import FAMILIES, Family
from derive.latex.meaning.usage import core
from derive.latex.recognition.applications import Application, made, word_of
from derive.latex.syntax import Tree, spanning

_BY_WORD = {word.lower(): family for family in reversed(FAMILIES.values()) for word in family.spellings.split()}


def family_named(name: Tree) -> Family | None:
    word = "".join(c for c in word_of(name) if c not in "-_.2")
    is_letter = len(word.lstrip("\\")) == 1 or word.startswith("\\")
    found = _BY_WORD.get(word.lower())
    return found if found and not name.stem.accents and (not is_letter or word in found.spellings.split()) else None


def distribution(written: Tree, parameters: Sequence[Tree] | None = None) -> Tree | None:
    r"""The tree of one such as Beta(a, b), t_\nu or \chi^2_k. A normal's subscript, its size, is a last part."""
    if written.kind == "call" and written.text == "exp" and written.parts[0].kind == "group":
        return made("distribution", written, *written.parts[0].parts, text="exponential", tex=r"\mathrm{Exp}")
    call = Application.whole(written)
    name = call.name if call else core(written)
    if name.kind != "name" or not (family := family_named(name)):
        return None
    if parameters is None:
        parameters = call.bracket.parts if call else ()
    parameters = [*parameters, *name.items]
    parameters += [made("number", written, text="1")] * (family.name == "Pareto" and len(parameters) == 1)
    parameters = _gathered(parameters, family)
    if len(parameters) - (family.name == "normal" and len(name.items) == 1) != len(family.parameters):
        usage = rf"\mathrm{{{family.spellings.split()[0]}}}({', '.join(family.parameters)})".replace(
            r"\chi}", r"\chi}^2"
        )
        hint = f"Write it as in {usage}." + (f" Here {family.convention}." if family.convention else "")
        raise DeriveError(f"the {family.name} distribution has other parameters than these", written.place, hint)
    tex = r"\chi^2" if name.text == r"\chi" else name.stem.tex
    return made("distribution", written, *parameters, text=family.name, tex=tex)


def column(at: Tree, entries: Sequence[Tree]) -> Tree:
    return made("matrix", at, *(spanning("row", entry) for entry in entries))


def _gathered(parameters: list[Tree], family: Family) -> list[Tree]:
    """With a last parameter that is a vector as one, where its entries are listed or in a tuple."""
    last = len(family.parameters) - 1
    if len(parameters) <= last or not [*family.parameters.values()][last].startswith("K,"):
        return parameters
    entries, first = parameters[last:], parameters[last]
    if first.kind == "group" and first.text.startswith("( ,") and not entries[1:]:
        entries = list(first.parts)
    return [*parameters[:last], column(spanning("items", *entries), entries)] if entries[1:] else parameters


def is_density(call: Application) -> bool:
    r"""Whether it is like Beta(x | a, b). Of single letters, only N and \mathcal{U} name a distribution here."""
    word = word_of(call.name)
    is_clear = call.name.stem.is_word or word in ("N", r"\chi") or call.name.text == r"\mathcal{U}"
    return is_clear and len(call.of) == 1 < len(call.bracket.parts) and bool(family_named(call.name))


def unknown_distribution(written: Tree) -> DeriveError:
    listed = ", ".join(dict.fromkeys(family.spellings.split()[0] for family in FAMILIES.values()))
    return DeriveError("cannot read this distribution", written.place, f"Name one of {listed}; or state E and Var.")
