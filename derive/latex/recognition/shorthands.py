"""What books write without defining it, such as a sample's mean, written out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from derive.errors import DeriveError
from derive.expressions.distributions import STATED
from derive.latex.meaning.declarations import incremented
from derive.latex.meaning.table import NameTable
from derive.latex.meaning.usage import with_core
from derive.latex.recognition.applications import Application, applications, made, member_of, number, word_of
from derive.latex.recognition.families import distribution
from derive.latex.recognition.runs import Runs
from derive.latex.recognition.survey import CHANCES, MEANS, Survey
from derive.latex.syntax import Tree, has, letter, names, rewritten, spanning, unbracketed

_RELATIONS = ("relation", "system")


def without_shorthands(trees: Sequence[Tree], table: NameTable) -> list[Tree]:
    drawn = (part.parts[0].parts[0] for tree in trees for part in tree.walk() if part.kind == "distributed")
    survey = _Shorthands(trees, (), table)
    has_signals = any(_with_subscripts(_is_signal, each) for each in drawn)
    for is_member in [_is_signal] * has_signals + [survey.is_outcome] * any(map(survey.is_outcome, survey.calls)):
        trees = [rewritten(tree, partial(_with_subscripts, is_member)) for tree in trees]
        survey = _Shorthands(trees, (), table)
    if any(has(tree, "dots") for tree in trees):
        trees = [rewritten(tree, survey.with_runs) for tree in trees]
        survey = _Shorthands(trees, (), table)
    return [
        rewritten(survey.stated_density(tree) or survey.drawn_from(tree) or tree, survey.written_out) for tree in trees
    ]


def _is_signal(call: Application) -> bool:
    """Like x[n]."""
    return call.bracket.text == "[" and call.name.plain and not call.name.stem.capital


def _with_subscripts(is_member: Callable[[Application], bool], product: Tree) -> Tree | None:
    """With the bracket of each such call as a subscript."""
    for k, call in enumerate(map(Application.at, product.parts, product.parts[1:]) if product.kind == "mul" else ()):
        if call and is_member(call):
            member = with_core(product.parts[k + 1], member_of(call.name, call.bracket.parts[0]))
            factors = (*product.parts[:k], member, *product.parts[k + 2 :])
            return rewritten(product.having(*factors), partial(_with_subscripts, is_member)) if factors[1:] else member
    return None


def _over(kind: str, member: Tree, count: Tree) -> Tree:
    start = made("relation", member, letter("i", member), number(member, 1), text="=")
    return made(
        "sum", member, member_of(member, letter("i", member)), made("group", member, start, text="{"), count, text=kind
    )


def _applied(name: str, at: Tree, *items: Tree) -> Tree:
    bracket = made("group", at, *items, text="(" + " ," * (len(items) - 1))
    return made("mul", at, letter(name, at), bracket) if name == r"\mathbb{E}" else made("call", at, bracket, text=name)


def of_moments(call: Application, survey: Survey) -> Tree | None:
    """V(X), SD(X), Corr(X, Y) and M_X(t)."""
    name, items, word = call.name, call.bracket.parts, word_of(call.name).lower()
    at = spanning("mul", name, call.bracket)
    if survey.is_own(name) or name.key in survey.bare or call.primes:
        return None
    if name.key == "V" and any(each.stem.capital and not each.parts for each in names(call.bracket)):
        return made("call", at, call.bracket, text="Var", tex="V")
    if word in ("sd", "se") and not name.parts:
        return made("call", at, made("call", at, call.bracket, text="Var"), text="sqrt")
    if word in ("corr", "cor") and call.separators == [","] and not name.parts:
        spreads = made("mul", at, *(_applied("Var", at, item) for item in items))
        return made("frac", at, _applied("Cov", at, *items), made("call", at, spreads, text="sqrt"))
    if (
        name.text == "M"
        and len(name.items) == 1 == len(items)
        and any(each.stem.capital for each in names(name.items[0]))
    ):
        factors = (
            item if item.kind == "name" else made("group", at, item, text="(") for item in (items[0], name.items[0])
        )
        return _applied(r"\mathbb{E}", at, made("pow", at, letter("e", at), made("mul", at, *factors)))
    return None


class _Shorthands(Runs):
    def written_out(self, tree: Tree) -> Tree | None:
        match tree.kind:
            case "name":
                return self._of_a_sample(tree) or tree
            case "extremum" if has(tree, "dots") and tree.parts[0].kind == "name" and tree.parts[-1].items:
                first, last = tree.parts[0], tree.parts[-1]
                is_whole = [item.key for item in first.items] == ["1"] and first.text == last.text
                return _over(tree.text, first, last.items[0]) if is_whole else None
            case "sum" if tree.parts[2].kind == "empty" and (start := unbracketed(tree.parts[1])).text == r"\ge":
                if start.parts[1].kind == "number" and not tree.text:  # it has no end
                    return self._endless(tree, *start.parts)
            case "sum" | "prod" if tree.parts[2].kind == "empty" and (run := _over_a_list(tree)):
                return rewritten(run, self.written_out)
            case "sum" if tree.parts[2].kind == "empty" and not tree.text and _is_over_counts(tree):
                return self._endless(tree, unbracketed(tree.parts[1]), number(tree.parts[1], 0))
            case "limit" if tree.parts[1].kind == "mul":  # of \Delta t
                return rewritten(
                    tree.having(tree.parts[0], incremented(*tree.parts[1].parts), tree.parts[2]), self.written_out
                )
            case "distributed" if law := self._of_a_logarithm(tree):
                return law
            case "group" if tree.text == r"\langle":
                mean = rewritten(tree.parts[0], self.written_out)
                return made("group", tree, _applied(r"\mathbb{E}", tree, mean), text="(")
            case "system" | "either" if len(tree.parts) == 2 and (word := self._of_numbers(tree)):
                return made("extremum", tree, *(rewritten(part, self.written_out) for part in tree.parts), text=word)
            case "integral" if tree.parts[1].kind == "pow":
                return rewritten(_over_a_square(tree), self.written_out)
            case "mul" if any(map(self._is_about_chance, applications(tree))):
                return tree.having(*(self._in_a_law(tree, k) for k in range(len(tree.parts))))
        return None

    def _endless(self, total: Tree, index: Tree, start: Tree) -> Tree:
        written = total.parts[1]
        below = made("group", written, made("relation", written, index, start, text="="), text="{")
        return total.having(rewritten(total.parts[0], self.written_out), below, letter(r"\infty", total))

    def is_outcome(self, call: Application) -> bool:
        """Like the potential outcome Y(1)."""
        is_arm = call.bracket.text == "(" and call.bracket.parts[0].key in ("0", "1")
        is_function = any(c.name.key == call.name.key and c.bracket.stems for c in self.calls)
        return is_arm and call.name.key in ("Y", "D") and self.is_about_chance and not is_function

    def _of_numbers(self, pair: Tree) -> str:
        r"""X \wedge u is the lesser, and X \vee u the greater, unless they are events."""
        is_logic = any(has(part, "relation") or part.stems & self.events for part in pair.parts)
        signs = {"min": r"\wedge", "max": r"\vee"}
        return next((word for word, sign in signs.items() if sign in pair.written and not is_logic), "")

    def _of_a_logarithm(self, statement: Tree) -> Tree | None:
        r"""Where a mean or a chance is taken, \log Y \sim N(m, s) says that Y is log-normal."""
        (log, *others), law = statement.parts[0].parts, distribution(statement.parts[1])
        is_asked = any(part.text in (*MEANS, *CHANCES, "Var") for part in self.trees[0].walk())
        if others or not law or (log.kind, log.text, law.text) != ("call", "log", "normal") or log.parts[1:]:
            return None
        if not is_asked or statement is self.trees[0] or unbracketed(log.parts[0]).kind != "name":
            return None
        named = made("distribution", law, *law.parts, text="log-normal", tex=r"\mathrm{LogNormal}")
        return statement.having(statement.parts[0].having(unbracketed(log.parts[0])), named, *statement.parts[2:])

    def _of_a_sample(self, name: Tree) -> Tree | None:
        r"""\bar X, X_{(1)} and X_{(n)}, where the X_i have a distribution."""
        is_mean = name.stem.accents == (r"\bar",) and [item.key for item in name.items] in ([], ["n"])
        is_extreme = len(name.parts) == 1 and name.parts[0].kind == "sub" and name.parts[0].text == "(#)"
        if not (is_mean or is_extreme) or self.is_own(name):
            return None
        stem = name.stem._replace(accents=()).name
        for listed in (part.parts[0].parts for part in self.parts if part.kind == "distributed"):
            if listed[0].kind == "name" and listed[0].text == stem and len(listed[0].items) == 1:
                count = listed[-1].items[0] if listed[1:] and listed[-1].kind == "name" else letter("n", name)
                if is_mean and (listed[0].items[0].key == "i" or has(made("items", name, *listed), "dots")):
                    share = made("frac", name, number(name, 1), count)
                    return made("group", name, made("mul", name, share, _over("", name, count)), text="(")
                if is_extreme and name.items[0].key in ("1", count.key):
                    return _over("min" if name.items[0].key == "1" else "max", name, count)
                if is_extreme:
                    raise DeriveError("of the order statistics, only the least and the greatest are read", name.place)
        return None

    # In the bracket of a law

    def _is_about_chance(self, call: Application) -> bool:
        return self.is_about_chance and (call.name.text in CHANCES or call in self.laws)

    def _in_a_law(self, product: Tree, k: int) -> Tree:
        part = product.parts[k]
        call = Application.at(product.parts[k - 1], part) if k else None
        if not call or not self._is_about_chance(call):
            return rewritten(part, self.written_out)
        items, text = list[Tree](), call.bracket.text.split()[0]
        for item, sign in zip(call.bracket.parts, [*call.separators, ""], strict=True):
            found = self.members(item) or [self._alternative(item) or rewritten(item, self.written_out)]
            items, text = items + found, text + " ," * (len(found) - 1) + " " * bool(sign) + sign
        bracket = made("group", call.bracket, *items, text=text)
        return rewritten(part, lambda each: bracket if each is call.bracket else None)

    def _alternative(self, item: Tree) -> Tree | None:
        """Where a sum weighs p(x | C_j) by p(C_j), the C_j are the values of one variable C."""
        if item.kind != "name" or len(item.items) != 1:
            return None
        for total in (part for part in self.parts if part.kind == "sum"):
            factors = total.parts[0].parts if total.parts[0].kind == "mul" else ()
            calls = [c for c in map(Application.at, factors, factors[1:]) if c and self._is_about_chance(c)]
            weighed = {i.key for c in calls for i in c.given} & {i.key for c in calls for i in c.of}
            members = (name for name in names(total.parts[0]) if name.key in weighed and name.text == item.text)
            if any(index.key in total.parts[1].stems for member in members for index in member.items):
                return made("relation", item, item.having(), item.items[0], text="=")
        return None

    # A density that a given writes out

    def stated_density(self, given: Tree) -> Tree | None:
        """f_X(x) = ..., or f(x) = ... where X has no other law. It is 0 outside any range that a given sets on x."""
        own, *ranges = given.parts if given.kind == "system" else [given]
        call = Application.whole(own.parts[0]) if (own.kind, own.text) == ("relation", "=") else None
        if given is self.trees[0] or not call or call.name.text != "f" or call.separators or not call.of[0].plain:
            return None
        x, formula = call.of[0], own.parts[1]
        variable = call.name.items[0] if call.name.items else x.with_stem(x.stem._replace(letter=x.stem.letter.upper()))
        has_law = any(part.kind == "distributed" and variable.text in part.parts[0].stems for part in self.parts)
        is_argument = any(c.name.text == "f" and variable.text in c.bracket.stems for c in self.calls)
        if (
            variable.key not in self.bare
            or not variable.stem.capital
            or has_law
            or is_argument
            or not self.is_about_chance
        ):
            return None
        if any(c.name.text in ("f", "p", *CHANCES) for c in applications(formula)):
            return None
        stated = self._stated(given, formula, x, ranges)
        return made("distributed", given, made("items", given, variable), stated, made("items", given), text=r"\sim")

    def drawn_from(self, given: Tree) -> Tree | None:
        r"""X_i \sim f(x; \theta) beside f(x; \theta) = ..., each of which becomes the two together."""
        for drawn, definition in product(self.trees, repeat=2):
            own, *ranges = definition.parts if definition.kind == "system" else [definition]
            if drawn.kind == "distributed" and (own.kind, own.text) == ("relation", "="):
                call, written = Application.whole(own.parts[0]), drawn.parts[1]
                head = written.parts[0] if written.kind == "mul" else written
                if call and call.name.key == head.key and call.of[0].plain and (given is drawn or given is definition):
                    stated = self._stated(definition, own.parts[1], call.of[0], ranges)
                    return drawn.having(drawn.parts[0], stated, drawn.parts[2])
        return None

    def _stated(self, given: Tree, formula: Tree, x: Tree, ranges: list[Tree]) -> Tree:
        others = (t for t in self.trees[1:] if t is not given and t.kind in _RELATIONS and x.text in t.stems)
        ranges = [*ranges, *(t for t in others if "=" not in t.text and not has(t, "group"))]
        if ranges:
            formula = made("cases", given, formula, made("system", given, *ranges), number(given, 0))
        return made("distribution", given, formula, x, text=STATED)


def _over_a_list(total: Tree) -> Tree | None:
    r"""A sum over \{0, 1\}, or any other listed numbers, term by term."""
    below = unbracketed(total.parts[1])
    listed = below.parts[1].parts if below.text == r"\in" and below.parts[1].text.startswith(r"\{ ,") else ()
    if not listed or total.text or any(item.stems or item.kind == "dots" for item in listed):
        return None

    def term(value: Tree) -> Tree:
        filled = made("group", value, value, text="(") if value.parts else value
        body = rewritten(total.parts[0], lambda part: filled if part.key == below.parts[0].key else None)
        return made("group", total, body, text="(") if total.kind == "prod" else body

    return made("group", total, made("add" if total.kind == "sum" else "mul", total, *map(term, listed)), text="(")


def _is_over_counts(total: Tree) -> bool:
    """Whether a sum with no limits divides by the factorial of its index, which then runs from 0 without end."""
    index = unbracketed(total.parts[1])
    factorials = {part.parts[0].key for part in total.parts[0].walk() if part.text == "factorial"}
    return index.plain and factorials == {index.key}


def _over_a_square(integral: Tree) -> Tree:
    r"""With \sigma^2 as a variable of its own."""
    body, square, *ends = integral.parts
    base = square.parts[0]
    variable = letter(f"{{{base.text}^2}}", square)

    def renamed(part: Tree) -> Tree | None:
        if part.key == square.key:
            return variable
        return (
            made("group", part, made("call", part, variable, text="sqrt"), text="(") if part.key == base.key else None
        )

    return integral.having(
        rewritten(body, renamed), variable, *(ends or (number(square, 0), letter(r"\infty", square)))
    )
