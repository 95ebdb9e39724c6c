"""The trees of laws, events and densities, and of the means that are taken under them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from derive.errors import DeriveError
from derive.latex.meaning.table import never, spelling
from derive.latex.recognition.applications import Application, applications, as_name, is_name, made
from derive.latex.recognition.families import distribution, is_density
from derive.latex.recognition.survey import MEANS, Survey, is_negated
from derive.latex.syntax import Tree, has, letter, names, spanning, unbracketed
from derive.latex.vocabulary import commands

_CONSTANTS = commands("alpha beta lambda mu sigma theta") | frozenset("abc")


class LawTrees(Survey):
    def law(self, name: Tree, of: Sequence[Tree], given: Sequence[Tree] = (), call: Application | None = None) -> Tree:
        labels = self.labels(call) if call else []
        items = [self._takes(item, *labels[k : k + 1]) for k, item in enumerate((*of, *given))]
        measure = self.measure(name, call.sides(";")[1] if call else (), bool(labels))
        groups = (made("items", name, *part) for part in (items[: len(of)], items[len(of) :]))
        return made("law", spanning("mul", name, call.bracket) if call else name, measure, *groups)

    def _takes(self, item: Tree, variable: Tree | None = None) -> Tree:
        value = as_name(item.parts[0] if item.kind == "pow" and item.parts[1].key == "2" and not variable else item)
        if (item.kind, item.text) == ("relation", "=") and is_name(item.parts[0]):
            variable, value = as_name(item.parts[0]), item.parts[1]
        elif not variable and value.kind == "name":
            variable = self.variable_of(value)
        if not variable:
            hint = "Each item of a law is one variable, or `variable = value`. Give a run of variables one name."
            raise DeriveError(f"cannot tell which variable {item.written} is a value of", item.place, hint)
        return made("takes", item, value, variable)

    def density(self, call: Application, x: Tree | None = None) -> Tree:
        found = distribution(spanning("mul", call.name, call.bracket), call.bracket.parts[1:])
        assert found
        return made("density", found, x or call.of[0], found)

    def event(self, item: Tree) -> Tree:
        """Anything but an event is left as it is."""
        inner = unbracketed(item)
        if inner.kind == "name" and inner.stem.accents == (r"\bar",):
            plain = inner.with_stem(inner.stem._replace(accents=()))
            return made("complement", item, self.event(plain)) if plain.key in self.events else self._occurring(inner)
        if inner.kind in ("system", "either", "complement"):
            return inner.having(*map(self.event, inner.parts))
        if (inner.kind, inner.text) == ("relation", r"\in"):
            return _within(inner)
        if is_negated(inner) and (
            self.event(inner.parts[0]).kind != unbracketed(inner.parts[0]).kind or has(inner, "either", "system")
        ):
            return made("complement", item, self.event(inner.parts[0]))
        if inner.kind == "mul" and all(name.key in self.events for name in names(inner)):
            return made("system", item, *map(self.event, inner.parts))
        return self._occurring(inner)

    def _occurring(self, item: Tree) -> Tree:
        return made("occurs", item, item) if item.key in self.events else item

    # Means

    def law_as_written(self, written: Tree, variables: Sequence[Tree] = ()) -> Tree:
        r"""For q, q(z | x), q(\cdot | x) or a distribution, of these variables if it names none."""
        call = Application.whole(written)
        variables = variables or [letter(next(c for c in "xzuvw" if c not in self._stems), written)]
        if call and is_density(call):
            return self.density(call, variables[0] if call.of[0].text == r"\cdot" else None)
        if (call or written.kind != "name" or written.text in ("t", r"\chi")) and (named := distribution(written)):
            return made("density", written, variables[0], named)
        if call:
            return self.law(call.name, variables if call.of[0].text == r"\cdot" else call.of, call.given, call)
        if written.kind != "name":
            raise DeriveError(f"cannot read {written.written} as a law", written.place)
        keys = {as_name(variable).key for variable in variables}
        alike = [c for c in self._written_with(written) if {as_name(item).key for item in c.of} == keys]
        return self.law(written, variables, min((c.given for c in alike), key=len, default=()))

    def _written_with(self, name: Tree) -> list[Application]:
        return [call for call in self.laws if call.spelled == spelling(name, never) and call.of[0].text != r"\cdot"]

    def variables_of(self, *written: Tree) -> Sequence[Tree]:
        """What these laws are laws of, by their own brackets or by their letters' other uses."""
        calls = [
            call for each in written if (call := Application.whole(each)) and (call in self.laws or is_density(call))
        ]
        calls += [call for each in written if each.kind == "name" for call in self._written_with(each)]
        return next((call.of for call in calls if call.of[0].text != r"\cdot"), ())

    def laws_below(self, mean: Tree) -> list[Tree]:
        """Those that the subscript of an E names, the outermost first. A parameter names none."""
        items = mean.items[0].parts if mean.items and mean.items[0].kind == "group" else mean.items
        if len(mean.items) == 1 and "|" in mean.items[0].text:  # as in E_{Y | X}
            listed = Application(letter("p", mean), mean.items[0])
            if all(map(is_name, items)):
                return [self.law(listed.name, listed.of, listed.given)]
        found, waiting = [], list[Tree]()
        for item in items:
            if (item.kind, item.text) == ("relation", r"\sim"):
                drawn = item.parts[0].parts if item.parts[0].kind == "group" else item.parts[:1]
                found.append(self.law_as_written(item.parts[1], [*waiting, *drawn]))
                waiting = []
            elif (
                item.kind == "mul"
                or item.text in ("p", "q", "P", "Q")
                or (item.kind == "name" and self._written_with(item))
            ):
                found.append(self.law_as_written(item, self.variables_of(item) or self._averaged(mean)))
            elif item.kind != "name":
                raise DeriveError(f"cannot read {item.written} as a law", item.place)
            elif item.key not in self._parameters:
                waiting.append(item)
        return found + ([self.law(letter("p", mean), waiting)] if waiting else [])

    def _averaged(self, mean: Tree) -> list[Tree]:
        """The variables of a law that is only a letter: what stands under its means, and never outside a mean."""
        means = [call for call in self.calls if call.name.text in MEANS]
        inside = {id(name) for call in means for name in call.bracket.walk()}
        outside = {name.key for tree in self.trees for name in names(tree) if id(name) not in inside}
        brackets = [call.bracket for call in means if call.name.key == mean.key]
        arguments = [item for each in brackets for call in applications(each) for item in (*call.of, *call.given)]
        plain = [
            name for each in brackets for name in names(each) if name.key in self.bare and name.text not in _CONSTANTS
        ]
        found = {item.key: item for item in arguments or plain if item.kind == "name" and item.key not in outside}
        if not found:
            raise DeriveError("cannot tell what this mean is over", mean.place, r"Name it, as in E_{z \sim q}.")
        return list(found.values())

    @cached_property
    def _parameters(self) -> set[str]:
        found = {item.key for call in self.laws for item in (*self.parameters(call.name), *call.sides(";")[1])}
        return found | (self.varied - {item.key for call in self.laws for item in call.of})

    @cached_property
    def model(self) -> Tree | None:
        r"""The one law with parameters, such as f(x; \theta), which a mean that names no law is taken under."""
        means = [call for call in self.calls if call.name.text in MEANS]
        under = {id(call.bracket) for mean in means for call in applications(mean.bracket)}
        fitted = [call for call in self.laws if id(call.bracket) in under and call.name.text != "q"]
        fitted = [
            call for call in fitted if self._parameters & {i.key for i in (*call.name.items, *call.bracket.parts)}
        ]
        if len({(call.spelled, call.bracket.key) for call in fitted}) != 1:
            return None
        return self.law(fitted[0].name, fitted[0].of, fitted[0].given, fitted[0])

    @cached_property
    def has_several_laws(self) -> bool:
        """Or else all the means have one law, which stays fixed, and their subscripts only decorate them."""
        means = [part for part in self.parts if part.kind == "name" and part.text in MEANS]
        below = [part for mean in means for item in mean.items for part in item.walk()]
        inside = set(map(id, below))
        return (
            any(id(call.name) not in inside for call in self.laws)
            or len({mean.key for mean in means}) > 1
            or any(part.key in self.varied for part in below)
            or any(
                distribution(part.parts[1]) for part in below if part.text == r"\sim" and part.parts[1].kind == "mul"
            )
        )


def _within(membership: Tree) -> Tree:
    x, interval = membership.parts
    if interval.kind != "group" or interval.text not in ("[ ,", "( ,"):
        raise DeriveError("cannot work with this set", interval.place, "Write the event with < or \\le.")
    sign = r"\le" if interval.text[0] == "[" else "<"
    pairs = (interval.parts[0], x), (x, interval.parts[1])
    return made("system", membership, *(made("relation", membership, *pair, text=sign) for pair in pairs))
