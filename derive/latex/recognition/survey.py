"""A look over all the formulas: which letters are laws, and which names are events, variables and values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from derive.expressions.nodes import Measure
from derive.latex.meaning.table import NameTable, never, spelling
from derive.latex.meaning.usage import core
from derive.latex.recognition.applications import Application, applications, as_name, is_name, made, word_of
from derive.latex.recognition.families import family_named, is_density
from derive.latex.syntax import Tree, letter, names, unbracketed
from derive.latex.vocabulary import INDICATORS

MEANS = ("E", r"\mathbb{E}")
CHANCES = ("P", r"\Pr", r"\mathrm{Pr}", r"\mathbb{P}", r"\mathrm{Prob}")
_SETS = ("relation", "system", "either", "complement")
_BAYES_LETTERS = ("p", "f", "g", "h", "m", r"\pi", r"\xi", *CHANCES)  # which books mix in one model
_NOT_LAWS = (
    *MEANS,
    r"\mathbb{V}",
    r"\mathbb{C}",
    r"\mathcal{E}",
    "H",
    r"\mathbb{H}",
    "L",
    r"\ell",
    r"\mathcal{L}",
    *INDICATORS,
)
_OF_CHANCE = ("distributed", "independent", "integral")


class Survey:
    def __init__(self, trees: Sequence[Tree], variables: Sequence[Tree], table: NameTable) -> None:
        self.trees, self.table = trees, table
        self.parts = [part for tree in trees for part in tree.walk()]
        self.calls = [call for tree in trees for call in applications(tree)]
        heads = {id(call.name) for call in self.calls}
        self.bare = {name.key for tree in trees for name in names(tree) if id(name) not in heads}
        by = [part.parts[1] for part in self.parts if part.kind == "derivative"]
        self.varied = {core(each).key for each in (*variables, *by)}

    def is_own(self, name: Tree) -> bool:
        """Whether the author has declared or defined it as something else."""
        key = spelling(name, never)
        declaration = self.table.declarations.get(key)
        if declaration and "density" in declaration.properties:
            return False
        return bool(declaration) or key in self.table.symbols or key in self._defined

    @cached_property
    def _defined(self) -> set[str]:
        found = set()
        for left, right in (tree.parts for tree in self.trees[1:] if tree.kind == "relation" and tree.text == "="):
            call = Application.whole(left)
            if left.kind == "name":
                found.add(spelling(left, never))
            elif call and not call.given and all(map(is_name, call.of)) and call.bracket.stems <= right.stems:
                is_about_laws = any(c.given or c.name.text in ("p", *CHANCES) for c in applications(right))
                found.update([call.spelled] * (not is_about_laws or call.name.text not in ("p", "q", "H", *CHANCES)))
        return found

    @cached_property
    def is_about_chance(self) -> bool:
        """Whether anything shows that p(x) is a density here, and not any function."""
        plain = [call for call in self.calls if call.name.text in ("p", "q", "H") and not self.is_own(call.name)]
        return (
            len({(call.name.text, call.bracket.key) for call in plain}) > len({call.name.text for call in plain})
            or any(
                call.given or call.name.text in (*CHANCES, *MEANS) or self.is_divergence(call) for call in self.calls
            )
            or any(word_of(call.name).lower() in ("corr", "sd") for call in self.calls)
            or any(call.name.text in ("p", "I") and ";" in call.separators for call in self.calls)
            or any(self.parameters(c.name) for c in self.calls if c in plain or c.name.text == r"\pi")
            or any(self._is_labelled(call) or self._is_declared_density(call) for call in self.calls)
            or any(p.kind in _OF_CHANCE or p.text in (r"\mathbb{E}", "Var", "Cov", r"\propto") for p in self.parts)
            or any(call.bracket.stems & self.summed for call in plain)
            or (bool(plain) and self.trees[0].kind == "relation" and self.trees[0].text != "=")
        )

    @cached_property
    def summed(self) -> set[str]:
        """The letters below a sum that has no upper limit."""
        sums = (part for part in self.parts if part.kind == "sum" and not part.text and part.parts[2].kind == "empty")
        return {stem for each in sums for stem in each.parts[1].stems}

    def is_entropy(self, call: Application) -> bool:
        """Whether h(X) is one: it is of capitals that have a distribution, and no mean is taken of it."""
        drawn = {stem for part in self.parts if part.kind == "distributed" for stem in part.parts[0].stems}
        is_under_a_mean = any(c.name.text in MEANS and "h" in c.bracket.stems for c in self.calls)
        return all(name.stem.capital and name.text in drawn for name in names(call.bracket)) and not is_under_a_mean

    # Laws

    def is_divergence(self, call: Application) -> bool:
        word = word_of(call.name) + "".join(item.text for item in call.name.items)
        is_named = word in ("KL", "DKL", "KLD")
        return len(call.bracket.parts) == 2 and (is_named or (word == "D" and call.separators == [r"\|"]))

    def _is_labelled(self, call: Application) -> bool:
        """Like f_X(x) or p_{X|Y}(x | y), which names its variables."""
        labels = self._labels_in(call)
        fits = len(labels) == len(call.bracket.parts) and all(label.stem.capital for label in labels)
        is_linked = any(label.text.lower() in self._stems or label.key in self.bare for label in labels)
        return call.name.text in ("f", "p", "F") and fits and is_linked and not self.is_own(call.name)

    def _labels_in(self, call: Application) -> list[Tree]:
        """A plain f(x) or F(x) is that of X, where a moment or a chance of X is taken and nothing else weighs x."""
        x = call.bracket.parts[0]
        if call.name.key not in ("f", "F") or call.separators or call.primes or not x.plain or x.stem.capital:
            return labels_of(call.name)
        variable = x.with_stem(x.stem._replace(letter=x.stem.letter.upper()))
        means = [c.bracket for c in self.calls if c.name.text in (*MEANS, *CHANCES)]
        means += [part for part in self.parts if (part.kind, part.text) == ("call", "Var")]
        is_function = any(c.name.key == call.name.key and c.bracket.key != call.bracket.key for c in self.calls)
        has_rival = any(c.name.text in ("p", "q", "P") and x.text in c.bracket.stems for c in self.calls)
        is_summed = any(p.kind in ("integral", "sum") and x.text in p.parts[1].stems for p in self.parts)
        is_linked = is_summed and variable.key in self.bare and any(variable.text in each.stems for each in means)
        return [variable] if is_linked and not (is_function or has_rival) else []

    @cached_property
    def _stems(self) -> frozenset[str]:
        return frozenset().union(*[tree.stems for tree in self.trees])

    def _is_declared_density(self, call: Application) -> bool:
        declaration = self.table.declarations.get(call.spelled) or self.table.declarations.get(call.name.text)
        return bool(declaration and "density" in declaration.properties)

    def _may_be_law(self, call: Application) -> bool:
        if call.primes or call.name.text in _NOT_LAWS or is_density(call) or self.is_divergence(call):
            return False
        if family_named(call.name) and (call.name.stem.is_word or word_of(call.name) == "N" or "cal" in call.name.text):
            return False
        if call.name.text in CHANCES and self.is_of_events(call):
            return False
        return not self.is_own(call.name) or (bool(call.given) and call.spelled not in self._defined)

    @cached_property
    def laws(self) -> list[Application]:
        if not self.is_about_chance:
            return []
        possible = [call for call in self.calls if self._may_be_law(call)]
        barred = [call for call in possible if call.given]
        letters = {"p", "q", r"\pi", *CHANCES, *(call.name.text for call in barred), *self._law_letters}
        letters -= {call.name.text for call in self.calls if call.primes}
        has_means = any(call.name.text in MEANS for call in self.calls)

        def is_law(call: Application) -> bool:
            if call.given or self._is_labelled(call) or self._is_declared_density(call):
                return True
            if not all(is_name(item) or (item.kind, item.text) == ("relation", "=") for item in call.of):
                return False
            is_likelihood = call.name.text == "f" and ";" in call.separators
            return call.name.text in letters or is_likelihood or (not has_means and _completes(call, barred, possible))

        return list(filter(is_law, possible))

    @cached_property
    def _law_letters(self) -> set[str]:
        """Those that a mean is taken under, or that a divergence compares."""
        written = [item for call in self.calls if self.is_divergence(call) for item in call.bracket.parts]
        for item in (item for part in self.parts if part.kind == "name" and part.text in MEANS for item in part.items):
            is_drawn = (item.kind, item.text) == ("relation", r"\sim")
            written += item.parts[1:] if is_drawn else [item] * (item.kind == "mul")
        return {(item.parts[0] if item.kind == "mul" else item).text for item in written}

    @cached_property
    def one_model(self) -> Tree | None:
        r"""The letter whose law the plain Bayes letters all stand for, as in f(x | \theta) \pi(\theta), if they can."""
        mixed = [call for call in self.laws if call.name.text in _BAYES_LETTERS and not self._is_labelled(call)]
        mixed = [call for call in mixed if not call.name.parts or self.parameters(call.name)]
        writers = defaultdict(set)
        for call in mixed:
            writers[frozenset(as_name(i).key.rstrip("'") for i in call.of), frozenset(i.key for i in call.given)].add(
                call.spelled
            )
        compared = any(self.is_divergence(call) and "q" not in call.bracket.stems for call in self.calls)
        moves = {(call.spelled, *(item.key for item in call.bracket.parts)) for call in mixed if call.name.text != "p"}
        is_kernel = any(
            len(move) == 3 and "prime" in move[1] and (move[0], move[2], move[1]) in moves for move in moves
        )
        fitted = {call.spelled: call.name for call in mixed if call.name.parts}
        is_varied = any(item.key in self.varied for name in fitted.values() for item in name.items)
        if compared or is_kernel or is_varied or len(fitted) > 1 or any(len(each) > 1 for each in writers.values()):
            return None
        return next(iter(fitted.values()), letter("p", self.trees[0]))

    def parameters(self, name: Tree) -> Sequence[Tree]:
        """Those in a law's subscript, if it has no label there."""
        items = [as_name(item) for item in name.items] if len(name.parts) == 1 else []
        are_names = all(i.kind == "name" and (i.text.startswith("\\") or i.key in self.varied | {"w"}) for i in items)
        return items if are_names else []

    def measure(self, name: Tree, after_semicolon: Sequence[Tree] = (), is_labelled: bool = False) -> Tree:
        parameters = [*self.parameters(name), *after_semicolon]
        tex = name.stem.tex + "_" + Measure.PARAMETERS if self.parameters(name) else spelling(name, never, tex=True)
        key = name.text if self.parameters(name) else spelling(name, never)
        if is_labelled:
            key, tex = Measure.OWN, name.stem.tex + ("_" + Measure.VARIABLES) * bool(name.parts)
        elif key in _BAYES_LETTERS and self.one_model:
            key, parameters = Measure.OWN, parameters or list(self.parameters(self.one_model))
        elif key in CHANCES:
            key = Measure.OWN
        return made("measure", name, *parameters, text=key, tex=tex + ";" * bool(after_semicolon))

    def labels(self, call: Application) -> list[Tree]:
        return self._labels_in(call) if self._is_labelled(call) else []

    # Variables and their values

    @cached_property
    def _in_laws(self) -> list[dict[str, Tree]]:
        items = ([as_name(item) for item in (*call.of, *call.given)] for call in self.laws)
        return [{item.key: item for item in each if item.kind == "name"} for each in items]

    @cached_property
    def primed(self) -> set[str]:
        """The names with a prime that stand in a law, or that a given defines as a parameter's next value."""
        laws = (part.parts[1] for part in self.parts if part.kind == "distributed")
        chances = {stem for law in laws for stem in law.stems} & {"p", "q"}
        defined = (tree.parts[0] for tree in self.trees[1:] if (tree.kind, tree.text) == ("relation", "="))
        items = [item for call in self.laws for item in call.bracket.parts] + [d for d in defined if d.stems <= chances]
        return {item.key for item in items if item.kind == "prime"}

    @cached_property
    def values(self) -> set[str]:
        """The names that stand for a value of some random variable."""
        calls = (call for call in self.calls if call in self.laws or call.name.text in (*CHANCES, *MEANS))
        equations = (i for call in calls for i in call.bracket.parts if (i.kind, i.text) == ("relation", "="))
        return {key for each in self._in_laws for key in each} | {as_name(e.parts[1]).key for e in equations}

    def variable_of(self, value: Tree) -> Tree:
        """z' is another value of z, unless one law has both. And x is a value of X, where that is random."""
        if value.plain and value.text.endswith("'"):
            base = value.text.rstrip("'")
            if not any(base in each and value.key in each for each in self._in_laws):
                value = next((each[base] for each in self._in_laws if base in each), value)
        capital = value.stem._replace(letter=value.stem.letter.upper())
        if capital.name == value.text or capital.name not in self._stems:
            return value
        is_apart = any(name.text == capital.name for each in self._in_laws for name in each.values())
        declaration = self.table.declarations.get(capital.name)
        return (
            value if is_apart or (declaration and "random" not in declaration.properties) else value.with_stem(capital)
        )

    # Events

    def is_of_events(self, call: Application) -> bool:
        """Whether a P is that of an event, and no law of variables."""
        items = call.bracket.parts
        if any(unbracketed(item).kind in _SETS for item in items):
            return True
        return not self.is_own(call.name) and any(self._events_in(item) & self.events for item in items)

    @cached_property
    def events(self) -> set[str]:
        """The capitals whose chance is taken, or that are joined or negated, and that are used as nothing else."""
        found, places = set[str](), set[int]()
        for call in self.calls:
            is_chance = call.name.text in CHANCES and call.name.key not in self.bare
            is_mark = call.name.text in INDICATORS[2:] or (call.name.text in INDICATORS and call.bracket.text == r"\{")
            for item in call.bracket.parts if is_chance or is_mark else ():
                is_seed = item in call.of or item.kind != "name" or (is_chance and item.text in tuple("ABCDEFGH"))
                found |= self._events_in(item) if is_seed else set()
                places.update(map(id, item.walk()) if self._events_in(item) else ())
            places.update(map(id, (p for item in call.given for p in item.walk() if self._events_in(item))))
        places.update(id(p) for part in self.parts if part.kind == "independent" for p in part.walk())
        elsewhere = {name.key for tree in self.trees for name in names(tree) if id(name) not in places}
        return found - elsewhere - self.summed

    def _events_in(self, item: Tree) -> set[str]:
        item = unbracketed(item)
        if item.kind == "name":
            return {item.key} if item.stem.capital and not item.stem.bold else set()
        if item.kind in ("system", "either", "complement") or is_negated(item):
            return set[str]().union(*map(self._events_in, item.parts[:1] if is_negated(item) else item.parts))
        found = [self._events_in(part) for part in item.parts] if item.kind == "mul" else []
        return set[str]().union(*found) if all(found) else set()


def is_negated(item: Tree) -> bool:
    """A^c, A' or a bar over more than a letter."""
    is_raised = item.kind == "pow" and item.parts[1].key in ("c", "C")
    return is_raised or item.kind == "prime" or (item.kind, item.text) == ("accent", r"\bar")


def labels_of(name: Tree) -> list[Tree]:
    found = []
    for item in name.items:
        is_listed = item.kind == "label" and ("|" in item.text or r"\mid" in item.text)
        found += [letter(c, item) for c in item.text.replace(r"\mid", "") if c.isalpha()] if is_listed else [item]
    return found if all(item.kind == "name" for item in found) else []


def _completes(call: Application, barred: Sequence[Application], others: Sequence[Application]) -> bool:
    r"""Whether it is the prior or the marginal that f(x | \theta) lacks."""
    variables = {item.key for law in barred if law.name.text in ("f", r"\pi") for item in law.bracket.parts}
    letters = ("p", r"\pi", *(law.name.text for law in barred))
    is_taken = any(c.name.text in letters and c.bracket.key == call.bracket.key for c in others)
    return call.name.key in _BAYES_LETTERS and not is_taken and all(item.key in variables for item in call.of)
