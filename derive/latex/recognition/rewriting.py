"""Gives each construct of probability a tree of its own kind, in place of the product that was parsed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.errors import DeriveError
from derive.latex.meaning.table import NameTable, never, spelling
from derive.latex.meaning.usage import with_core
from derive.latex.recognition.applications import Application, as_name, made, number, word_of
from derive.latex.recognition.families import column, distribution, is_density, unknown_distribution
from derive.latex.recognition.laws import LawTrees
from derive.latex.recognition.reach import narrowed_gradient, narrowed_logarithm
from derive.latex.recognition.shorthands import of_moments, without_shorthands
from derive.latex.recognition.survey import CHANCES, MEANS
from derive.latex.syntax import Tree, has, is_whole_space, letter, rewritten, spanning, unbracketed
from derive.latex.vocabulary import IID, INDICATORS

_LETTERED = {r"\Phi": "Phi", r"\psi": "digamma", "B": "beta function", r"\mathrm{Beta}": "beta function"}
_ANY_LAW = ("WN", "IID", "iid")  # before a mean and a variance
_TELLING = ("distributed", "independent", "integral", "limit", "extremum", "system", "either")
_EVENTS = ("relation", "system", "either", "complement", "occurs")


def recognised(trees: Sequence[Tree], variables: Sequence[Tree], table: NameTable) -> Sequence[Tree]:
    """The new kinds are law, measure, takes, density, distribution, average, divergence, probability, occurs,
    indicator, entropy, information, special (a function that is a letter), total and antiderivative."""
    if not any(_may_be_of_chance(part) for tree in trees for part in tree.walk()):
        return trees
    trees = without_shorthands(trees, table)
    return list(map(_Rewriting(trees, variables, table).tree, trees))


def _may_be_of_chance(part: Tree) -> bool:
    """A quick look, which spares plain algebra the survey."""
    if part.kind == "mul":
        return any(map(Application.at, part.parts, part.parts[1:]))
    if part.kind == "name":
        return part.text in MEANS or (bool(part.parts) and part.stem.letter in INDICATORS)
    if part.kind == "sum":
        return part.parts[2].kind == "empty"
    return part.kind in _TELLING or part.text in ("Var", "Cov", r"\langle", r"\propto")


class _Rewriting(LawTrees):
    def tree(self, tree: Tree) -> Tree:
        return rewritten(tree, self._construct)

    def _inside(self, tree: Tree) -> Tree:
        return tree.having(*map(self.tree, tree.parts))

    def _construct(self, tree: Tree) -> Tree | None:
        match tree.kind:
            case "name":
                return self._subscripted_indicator(tree) or tree
            case "mul" if self._is_in_bits(tree):
                bit = made("call", tree, made("number", tree, text="2"), text="log")
                return made("frac", tree, self._product(tree), bit)
            case "mul":
                return self._product(tree)
            case "prime" if tree.key in self.primed:
                return as_name(tree)
            case "group" if self.is_about_chance and ("|" in tree.text or tree.parts[0].kind in _EVENTS):
                return self._inside(tree.having(*map(self.event, tree.parts)))
            case "sum" if not tree.text and tree.parts[2].kind == "empty":
                return self._total(tree)
            case "integral":
                return self._integral(tree)
            case "call" if tree.text == "Var" and len(tree.parts[0].parts) < 2 and self.is_about_chance:
                return self._mean(letter("E", tree).having(*tree.parts[1:]), tree.parts[0], "Var")
            case "call" if tree.text == "log" and tree.parts[0].kind == "mul" and self.is_about_chance:
                return narrowed_logarithm(self._inside(tree))
            case "distributed":
                return self._distributed(tree)
            case "derivative" if tree.tex and tree.text == r"\nabla" and self.is_about_chance:
                return narrowed_gradient(self._inside(tree))
            case "relation" if tree.text == "=":
                return self._of_antiderivatives(tree)
        return None

    def _is_in_bits(self, tree: Tree) -> bool:
        r"""Whether it is an entropy, an information or a divergence, in formulas that have \log_2."""
        call = Application.whole(tree)
        if not call or not (call.name.text in ("H", "I") or self.is_divergence(call)):
            return False
        has_bits = any(p.kind == "call" and p.text == "log" and p.parts[-1].key == "sub(2)" for p in self.parts)
        return has_bits and self._product(tree).kind != "mul"

    def _product(self, tree: Tree) -> Tree:
        parts, factors = list(tree.parts), list[Tree]()
        while parts:
            part = parts.pop(0)
            call = Application.at(part, parts[0]) if parts else None
            is_array = bool(parts) and "transpose" in (parts[0].kind, factors[-1].kind if factors else "")
            if call and (new := self._call(call) or (not is_array and self._special(call))):
                factors.append(with_core(parts.pop(0), new))
            elif not call and parts and part.text in MEANS and (mean := self._mean(part, spanning("mul", *parts))):
                factors.append(mean)
                break
            else:
                factors.append(self.tree(part))
        if len(factors) == len(tree.parts) and all(new is old for new, old in zip(factors, tree.parts, strict=True)):
            return tree
        return tree.having(*factors) if len(factors) > 1 else factors[0]

    def _call(self, call: Application) -> Tree | None:
        name, bracket = call.name, call.bracket
        whole = spanning("mul", name, bracket)
        if name.text in MEANS and not call.separators and not self.is_own(name):
            return self._mean(name, bracket)
        if self.is_about_chance and (found := of_moments(call, self)):
            return self.tree(found)
        if call in self.laws and name.text == "F":
            below = (
                made("relation", x, big, x, text=r"\le") for big, x in zip(self.labels(call), call.of, strict=False)
            )
            given = (
                made("relation", x, big, x, text="=")
                for big, x in zip(self.labels(call)[len(call.of) :], call.given, strict=True)
            )
            return self._inside(
                made("probability", whole, made("system", whole, *below), made("scripts", whole), *given, tex="P")
            )
        if call in self.laws:
            return self._inside(self.law(name, call.of, call.given, call))
        if is_density(call) and not self.is_own(name):
            return self._inside(self.density(call))
        if self.is_divergence(call) and any(side.kind == "mul" and side.parts[2:] for side in bracket.parts):
            mean = made("call", whole, made("frac", whole, *bracket.parts), text="log")  # of products of laws
            for law in _inmost_first(self.tree(bracket.parts[0])):
                mean = made("average", whole, mean, law)
            return self._inside(mean)
        if self.is_divergence(call):
            laws = (self.law_as_written(item, self.variables_of(*bracket.parts)) for item in bracket.parts)
            return self._inside(made("divergence", whole, *laws, tex=spelling(name, never, tex=True)))
        if name.text in CHANCES and self.is_of_events(call):
            event = self.event(made("system", bracket, *call.of) if call.of[1:] else call.of[0])
            return self._inside(
                made(
                    "probability",
                    whole,
                    event,
                    made("scripts", whole, *name.parts),
                    *map(self.event, call.given),
                    tex=name.stem.tex,
                )
            )
        if name.stem.letter in INDICATORS and not name.parts and not self.is_own(name):
            event = self.event(made("system", bracket, *bracket.parts) if call.separators else bracket.parts[0])
            if all(part.kind in _EVENTS for part in (event.parts if call.separators else [event])):
                return self._inside(made("indicator", whole, event, tex=name.stem.tex))
        return self._information(call, whole)

    def _subscripted_indicator(self, name: Tree) -> Tree | None:
        if name.stem.letter not in INDICATORS or len(name.items) != 1 or self.is_own(name):
            return None
        event = self.event(name.items[0])
        return self._inside(made("indicator", name, event, tex=name.stem.tex)) if event.kind in _EVENTS else None

    def _information(self, call: Application, whole: Tree) -> Tree | None:
        name, items = call.name, call.bracket.parts
        is_differential = name.key == "h" and self.is_entropy(call)
        if (
            (name.text not in ("H", r"\mathbb{H}", "I", r"\mathbb{I}") and not is_differential)
            or name.key in self.bare
            or self.is_own(name)
        ):
            return None
        if name.text[-2:].strip("{}") == "H" and not call.given and all(i.text in ("p", "q") for i in items):
            first, *_, last = [self.law_as_written(item, self.variables_of(*items)) for item in items] * 2
            return self._inside(
                made("neg", whole, made("average", whole, made("call", whole, last, text="log"), first))
            )
        own, given = call.sides("|")
        if not (self.is_about_chance or ";" in call.separators) or name.parts or call.primes:
            return None
        if word_of(name) in "Hh":
            return self._inside(made("entropy", whole, made("items", whole, *own), *given, tex=name.stem.tex))
        cut = len(call.of) if ";" in call.separators else 1
        groups = [made("items", whole, *group) for group in (own[:cut], own[cut:])]
        return self._inside(made("information", whole, *groups, *given, tex=name.stem.tex)) if groups[1].parts else None

    def _special(self, call: Application) -> Tree | None:
        r"""\Phi, \psi or B(a, b), unless the letter is in other use. Beside \Phi, \phi is its density."""
        name, primes, which = call.name, call.primes, _LETTERED.get(call.name.key)
        if name.key == "Q" and not (primes or call.separators or self.is_own(name)) and self._speaks_of_a_normal:
            below = made("special", call.bracket, self.tree(call.bracket.parts[0]), text="Phi")
            return made("group", name, made("add", name, number(name, 1), made("neg", name, below)), text="(")
        if name.key in (r"\phi", r"\varphi") and any(self._special(c) for c in self.calls if c.name.key == r"\Phi"):
            which, primes = "Phi", primes + 1
        elif name.text == r"\psi" and [item.key for item in name.items] == ["1"]:
            which, primes = "digamma", primes + 1
        elif name.key == r"\Gamma" and primes:
            which = "gamma"
        if not which or name.key in self.bare or name.key in self.varied or self.is_own(name) or primes > 1:
            return None
        if call.separators != [","] * (which == "beta function") or (primes and call.separators):
            return None
        return self._inside(
            made("special", spanning("mul", name, call.bracket), *call.bracket.parts, text=which + "'" * primes)
        )

    @property
    def _speaks_of_a_normal(self) -> bool:
        r"""Where it does, or of \Phi or erf, Q is the normal's tail."""
        drawn = (distribution(part.parts[1]) for part in self.parts if part.kind == "distributed")
        is_named = any(part.text in (r"\Phi", "erf", "erfc") for part in self.parts)
        return "Q" not in self.bare and (is_named or any(each and each.text == "normal" for each in drawn))

    def _mean(self, name: Tree, body: Tree, kind: str = "") -> Tree | None:
        if name.kind != "name" or not self.has_several_laws:
            return None
        laws = self.laws_below(name) or [law for law in [self.model] if law]
        at, body = spanning("mul", name, body), body.parts[0] if body.kind == "mul" and not body.parts[1:] else body
        is_drawn = any(item.text == r"\sim" for item in name.items)
        for law in reversed(laws):
            body = made("average", at, body, law, text=kind, tex=name.stem.tex + " sim" * is_drawn)
        return self._inside(body) if laws else None

    def _total(self, tree: Tree) -> Tree | None:
        body, below, _ = tree.parts
        items = [
            item.parts[0] if item.text == r"\in" and is_whole_space(*item.parts[::-1]) else item
            for item in (below.parts if below.kind == "group" else [below])
        ]
        if not items or not all(as_name(item).key in self.values for item in items):
            return None
        for item in reversed(items):
            body = made("total", tree, body, as_name(item), text=r"\sum")
        return self._inside(body)

    def _integral(self, tree: Tree) -> Tree | None:
        """That of a law over the whole line is one over all its values."""
        is_whole = [unbracketed(end).key for end in tree.parts[2:]] in ([], [r"neg(\infty)", r"\infty"])
        if is_whole and tree.parts[1].key in self.values:
            return self._inside(made("total", tree, *tree.parts[:2], text=r"\int", tex=tree.tex))
        return None

    def _of_antiderivatives(self, equation: Tree) -> Tree | None:
        r"""\int f dx = F(x) says that the two sides have one derivative."""
        found = [t for side in equation.parts for t in _terms(side) if t.kind == "integral" and len(t.parts) == 2]
        if not found or (x := found[0].parts[1]).key in self.values:
            return None
        rest = rewritten(equation, lambda part: made("empty", part) if part.kind == "integral" else None)
        if x.text not in rest.stems:
            return None

        def marked(part: Tree) -> Tree | None:
            return made("antiderivative", part, *part.parts, tex=part.tex) if part in found else None

        sides = (self.tree(rewritten(side, marked)) for side in equation.parts)
        return equation.having(
            *(made("derivative", side, made("group", side, side, text="("), x, text="d") for side in sides)
        )

    def _distributed(self, tree: Tree) -> Tree:
        """Its parts become a variable, its distribution, what is given, and any count of its members."""
        listed, written, given, *count = tree.parts
        pair = call.bracket if (call := Application.whole(written)) and word_of(call.name) in _ANY_LAW else written
        if pair.kind == "group" and pair.text == "( ," and not given.parts:
            tree = made("distributed", tree, text=IID if call else tree.text, tex="only its moments")
            written = made("distribution", pair, *pair.parts, text="normal", tex=r"\mathcal{N}")
        if not (named := written if written.kind == "distribution" else distribution(written)):
            raise unknown_distribution(written)
        if tree.text != IID and listed.parts[1:] and tree.written.removeprefix(r"\left").startswith("("):
            listed = _as_vector(listed, named)
        variables = [item for item in listed.parts if item.kind != "dots"]
        if len(variables) < len(listed.parts):
            first, last = variables[0], variables[-1]
            if len(last.items) > 1 and all(item.kind == "number" for item in last.items):
                digits = made("number", last, text="".join(item.text for item in last.items))
                last = last.having(made("sub", last, digits, text="#"))
            if (
                first.kind != "name"
                or first.text != last.text
                or [i.key for i in first.items] != ["1"]
                or len(last.items) != 1
            ):
                raise DeriveError("cannot tell the pattern of these dots", listed.place, r"Write X_1, \dots, X_n.")
            member = last.having(last.parts[0].having(letter("i", last)))
            return self._inside(tree.having(member, named, given, last.items[0]))
        statements = [tree.having(variable, named, given, *count) for variable in variables]
        if tree.text == IID and variables[1:]:
            statements.append(made("independent", tree, *(made("items", v, v) for v in variables), given))
        statements = list(map(self._inside, statements))
        return made("system", tree, *statements) if statements[1:] else statements[0]


def _as_vector(listed: Tree, named: Tree) -> Tree:
    r"""The variables of (a, b, c) \sim D are the entries of one vector, if D is the law of a vector."""
    if named.text == "multinomial" and not has(listed, "dots"):
        return listed.having(column(listed, listed.parts))
    is_joint = named.text == "normal" and any(
        p.kind == "matrix" or (p.kind == "name" and p.stem.capital) for p in named.parts
    )
    if is_joint or named.text in ("multinomial", "Dirichlet"):
        raise DeriveError(
            "cannot read this list as one vector", listed.place, "Name the vector, and write x_1 for an entry."
        )
    return listed


def _inmost_first(product: Tree) -> list[Tree]:
    """The laws of a product, with those that have most conditions first."""
    laws = product.parts if product.kind == "mul" else [product]
    if any(law.kind not in ("law", "density") for law in laws):
        raise DeriveError(f"cannot read {product.written} as a law", product.place)
    return sorted(laws, key=lambda law: -len(law.parts[2].parts) if law.kind == "law" else 0)


def _terms(side: Tree) -> Iterator[Tree]:
    if side.kind in ("add", "neg", "mul"):
        yield from (term for part in (side.parts[-1:] if side.kind == "mul" else side.parts) for term in _terms(part))
    else:
        yield side
