"""A first look over all the formulas: which letters are indices, sizes and functions, and which names occur."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_uppercase

from derive.errors import DeriveError
from derive.expressions.distributions import EVERY_FAMILY
from derive.expressions.shapes import letters
from derive.latex.meaning.table import INDEX_LETTERS, NameTable, never, spelling, unless_label
from derive.latex.syntax import Tree, unbracketed
from derive.latex.vocabulary import IID

COMPARISONS = ("<", ">", r"\le", r"\ge", r"\ne")
_LISTS = ("add", "mul", "row", "matrix", "group")
_USUAL_MATRICES = frozenset("ABCUWXYZ")
_ARRAY_CALLS = ("tr", "det", "diag", "vec", "softmax")


@dataclass
class WrittenRange:
    """One index of a sum. A limit that was not written is None."""

    index: str
    lower: Tree | None = None
    upper: Tree | None = None
    conditions: list[Tree] = field(default_factory=list)
    within: Tree | None = None  # the set in i \in S, or a condition that makes one


def core(factor: Tree) -> Tree:
    """A factor without its powers, transposes and subscripts."""
    while factor.kind in ("pow", "transpose", "prime", "entry") or factor.text == "factorial":
        factor = factor.parts[0]
    return factor


def with_core(factor: Tree, new: Tree) -> Tree:
    """The same powers and transposes on something else."""
    return new if factor.kind == "group" else factor.having(with_core(factor.parts[0], new), *factor.parts[1:])


def is_dots(tree: Tree) -> bool:
    """Whether this is an ellipsis, with any sign before it, or a row of a matrix that has only those."""
    if tree.kind == "row":
        return all(cell.kind in ("dots", "empty") for cell in tree.parts)
    return (tree.parts[0] if tree.kind == "neg" else tree).kind == "dots"


def head(factor: Tree) -> Tree | None:
    """The name that this factor would apply to a bracket after it: f in f, f' and f^2."""
    while factor.kind in ("prime", "transpose") or (factor.kind == "pow" and not factor.parts[1].stems):
        factor = factor.parts[0]
    return factor if factor.kind == "name" else None


def letters_in(tree: Tree) -> list[str]:
    return [part.text for part in tree.walk() if part.plain]


def free_letters(tree: Tree, ranges: dict[int, list[WrittenRange]]) -> set[str]:
    if tree.plain:
        return {tree.text}
    found = set[str]().union(*[free_letters(part, ranges) for part in tree.parts])
    return found - {r.index for r in ranges.get(id(tree.parts[1]), ())} if tree.kind in ("sum", "prod") else found


class Usage:
    def __init__(self, trees: Sequence[Tree], table: NameTable, variables: Sequence[Tree] = ()) -> None:
        self.table = table
        self.ranges: dict[int, list[WrittenRange]] = {}  # by the id of what stands below the sum
        self.bound = set(table.indices)
        self.sizes = set(table.sizes)
        self.bare: set[str] = set()  # names that occur with no bracket after them
        self.applied: dict[str, list[Tree]] = {}  # the brackets that follow each other name
        self.coefficients: set[str] = set()  # names before a bracket that is there for its script's sake
        self.scripts_after: set[str] = set()  # and those before any bracket that has a script
        self.labels: set[Tree] = set()  # items such as the m of u_k^{(m)}, that look like indices but are not
        self.arrays: set[str] = set()  # names that are transposed or the like
        self.defined: dict[str, Tree] = {}  # names that are a whole left side, and that equation
        self.varied = {variable.text for variable in variables if variable.plain}  # the variables of derivatives
        self.varied_stems = {variable.text for variable in variables}
        self.letters: set[str] = set()  # every stem, also in scripts
        self.exponents: set[str] = set()  # the stems in exponents
        self.scripted: list[Tree] = []
        self.after_d: list[Tree] = []  # what follows each d, or the d itself if nothing does
        self.count_of_d = 0
        self.primed_factors: set[str] = set()  # names with a prime that stand in a product
        self.random: list[Tree] = []  # names that are given a distribution
        self.implied: dict[str, list[tuple[Tree, frozenset[str]]]] = {}  # by stem: what laws and events say of names
        self.derivatives: list[Tree] = []
        self.differentials: list[Tree] = []
        self.matrices = False  # whether anything here speaks of matrices
        self._has_capitals_in_a_row = False  # which in an integral are numbers, as in nRT
        self.indexings: dict[str, Callable[[Tree], bool] | None] = {}  # kept by `symbols.indexing`
        self.trees = trees
        for tree in trees:
            self._visit(tree, frozenset())
        for name in self.bare:
            self.sizes.update(table.declarations[name].letters if name in table.declarations else ())
        self.sizes -= self.arrays
        self.is_of_scalars = not self.matrices and _is_scalar_analysis(trees, table)
        self.matrices |= self._has_capitals_in_a_row and not self.is_of_scalars
        self._find_labels()
        self._find_named_parameters()
        self.families = {spelling(name, self.is_index) for name in self.scripted}
        self.indices = {
            letter
            for name in self.scripted
            for item in name.items
            if self.is_index(item)
            for letter in letters_in(item)
            if letter in self.bound or not self.is_quantity(letter)
        }
        self.indices.update(i for i in (self.bound & INDEX_LETTERS) - table.indices if not self.is_quantity(i))

    def _find_labels(self) -> None:
        """A raised letter beside a lower index is a label, unless it counts somewhere or is a usual index."""
        tagged = [name for name in self.scripted if name.parts[-1].kind == "tag"]
        counted = {i for name in tagged for item in name.parts[-1].parts if not item.plain for i in letters_in(item)}
        for name in tagged:
            usual = self.bound | counted | (set("ijkl") if len(name.parts) > 1 else INDEX_LETTERS)
            self.labels.update(
                i for i in name.parts[-1].parts if i.plain and i.text not in usual and not i.stem.capital
            )

    def _find_named_parameters(self) -> None:
        r"""In x_i \sim Pareto(a, x_m), the m counts nothing, so x_m is a name and no member of the sample."""
        for statement in self.constructs["distributed"] if self.random else ():
            variable, law, given = statement.parts[:3]
            counting = self.bound | self.sizes | {*letters_in(variable), *letters_in(given)}
            alike = (part for part in law.walk() if part.kind == "name" and part.text == variable.text)
            names = {name.key for name in alike if all(i.plain and i.text not in counting for i in name.items)}
            self.labels.update(item for name in self.scripted if name.key in names for item in name.items)

    @cached_property
    def _outside_sums(self) -> set[str]:
        return set[str]().union(*map(_outside_sums, self.trees))

    @cached_property
    def constructs(self) -> defaultdict[str, list[Tree]]:
        """By kind, all the parts of the formulas that differ."""
        found = defaultdict(list)
        for part in {part.key: part for tree in self.trees for part in tree.walk()}.values():
            found[part.kind].append(part)
        return found

    def is_quantity(self, letter: str) -> bool:
        """Whether the letter is known to name something that cannot be an index."""
        declaration = self.table.declarations.get(letter)
        if declaration and not declaration.soft:
            return letter not in self.sizes or declaration.shape != (1, 1)
        return letter in self.arrays or letter in self.varied

    def is_index(self, item: Tree) -> bool:
        """Whether an item of a script is surely an index. Others, such as 1 and N, may be where a family is known."""
        if item in self.labels:
            return False
        if item.plain:
            return item.text in self.bound or (item.text in INDEX_LETTERS and not self.is_quantity(item.text))
        if item.kind == "name":
            return any(map(self.is_index, item.items))
        return any(i in self.bound or i in self.sizes or i in INDEX_LETTERS or i in "pqrs" for i in letters_in(item))

    def may_be_index(self, item: Tree) -> bool:
        if item.plain and not self.is_index(item):
            spare = item.text not in self.bare and (item.text in "pqrs" or item.stem.capital)
            return unless_label(item) and item not in self.labels and (item.text in self.sizes or spare)
        return unless_label(item)

    def can_be_index(self, item: Tree) -> bool:
        """Whether an item is an index of a declared family: any letter is, unless it names something else."""
        named = item.plain and (item.text in self.bare or self.is_quantity(item.text))
        return self.may_be_index(item) if named else unless_label(item)

    def is_lettered_index(self, item: Tree) -> bool:
        return item.kind != "number" and self.can_be_index(item)

    def _visit(self, tree: Tree, bound: frozenset[str]) -> None:
        kind, parts = tree.kind, tree.parts
        if kind == "name":
            self.bare.add(self._name(tree))
            return
        if kind == "scripts":  # which only name a law
            return
        if kind == "mul":
            self._product(parts, bound)
        elif kind in ("sum", "prod"):
            ranges = self.ranges[id(parts[1])] = self._ranges(tree, bound)
            inner = bound | {each.index for each in ranges}
            for each in ranges:
                for limit in (each.lower, each.upper):
                    self.sizes.update(set(letters_in(limit)) - inner - {r"\infty"} if limit else ())
            self.bound |= inner
            self.letters.update(letters_in(parts[1]), letters_in(parts[2]))
            self._visit(parts[0], inner)
            return
        elif kind == "entry":
            self.letters.update(found := letters_in(parts[1]))
            self.bound.update(INDEX_LETTERS.intersection(found) - self.sizes)
            self._visit(parts[0], bound)
            return
        else:
            if kind == "pow" and parts[0].text != "e":
                self.exponents |= parts[1].stems
            if kind in ("transpose", "norm") or (kind == "call" and tree.text in _ARRAY_CALLS):
                self._array(unbracketed(parts[0]))
            elif kind == "relation" and tree.text == "=":
                left = parts[0].parts[0] if parts[0].kind == "mul" and _is_call(parts[0]) else parts[0]
                if left.kind == "name":
                    self.defined.setdefault(spelling(left, never), tree)
            elif kind == "relation" and tree.text in (r"\sim", IID):
                self.random += [parts[0]] * (parts[0].kind == "name")
                parts = (parts[0], *parts[1].parts[1:])
            elif kind == "distributed":
                self.random += [parts[0]] * (parts[0].kind == "name")
                self.sizes.update(letter for count in parts[3:] for letter in letters_in(count))
            elif kind == "derivative" and parts[1].kind == "empty":
                brackets = (core(part) for part in parts[0].parts[1:2])
                self.varied.update(item.key for bracket in brackets for item in bracket.parts if item.kind == "name")
            elif kind == "derivative":
                self.varied |= parts[1].stems if not core(parts[1]).parts else set()
                self.derivatives.append(tree)
            elif kind == "differential":
                self.differentials.append(parts[0])
            elif kind == "pow" and parts[1].key == "t":
                self.letters.add("t")
                parts = parts[:1]
            elif kind == "pow" and parts[1].kind != "number" and parts[0].kind == "name":
                self.matrices |= parts[0].stem.capital and unbracketed(parts[1]).key == "neg(1)"
            for part in parts:
                self._visit(part, bound)
        if kind in _LISTS and any(map(is_dots, parts)):
            self._ellipsis([part for part in parts if part.kind != "times"])

    def _name(self, name: Tree) -> str:
        self.letters.add(name.text)
        self.matrices |= name.stem.bold
        if not name.parts:
            self.count_of_d += name.text == "d"
            return name.text
        found = [letter for script in name.parts for letter in letters_in(script)]
        self.letters.update(found)
        if (
            name.stem.letter in ("I", "0", "1", r"\mathbb{1}", r"\mathbb{I}")
            and name.text not in self.table.declarations
        ):
            self.sizes.update(found)
        elif name.stem.letter != r"\mathbb{E}":
            self.scripted.append(name)
        return spelling(name, never)

    def _array(self, tree: Tree) -> None:
        self.matrices = True
        if tree.kind == "name":
            self.arrays.add(spelling(tree, never))

    def _product(self, factors: Sequence[Tree], bound: frozenset[str]) -> None:
        last = len(factors) - 1
        for k, factor in enumerate(factors):
            name = head(factor)
            if factor.kind == "prime" and k < last:  # the prime of a quadratic form
                self.matrices |= any(other.key == factor.parts[0].key for other in factors[k + 1 : k + 3])
            if name and factor.kind == "prime" and (k < last or core(factors[k - 1]).text == name.text):
                self.primed_factors.add(spelling(name, never))
            if name and k < last:
                following = core(factors[k + 1])
                if factor.text == "d" and factor.plain:
                    self.after_d.append(factors[k + 1])
                if following.kind == "group" and following.text[0] in "([" and factor.kind != "transpose":
                    self.applied.setdefault(self._name(name), []).append(following)
                    if factors[k + 1] is not following:
                        self.scripts_after.add(self._name(name))
                    if _needs_bracket(factors[k + 1], following.parts[0]) and (
                        name.parts or factors[k + 1].kind == "entry"
                    ):
                        self.coefficients.add(self._name(name))
                    if factor.kind == "pow":
                        self._visit(factor, bound)
                    continue
                if name.stem.capital and following.kind == "name":
                    self._has_capitals_in_a_row |= following.stem.capital
                    self.matrices |= {name.text, following.text} <= _USUAL_MATRICES or factor.kind == "prime"
                    if k and factors[k - 1].kind == "transpose" and factor is name and factors[k - 2].key != name.key:
                        self._array(name)
            elif name and name.text == "d":
                self.after_d.append(name)
            self._visit(factor, bound)

    def _ellipsis(self, parts: Sequence[Tree]) -> None:
        """In a_1 + ... + a_n, the letter that only the last term has is a size, and `a` is a family."""
        at = max(k for k, part in enumerate(parts) if is_dots(part))
        if 0 < at < len(parts) - 1:
            ends = set(letters_in(parts[at + 1])).difference(*map(letters_in, parts[:at]))
            self.sizes |= {letter for letter in ends - self.bound if not self.is_quantity(letter)}
            self.bound |= ends & self.sizes

    def _ranges(self, tree: Tree, bound: frozenset[str]) -> list[WrittenRange]:
        body, below, above = tree.parts
        upper = None if above.kind == "empty" else above
        written = below.parts if below.kind == "group" else () if below.kind == "empty" else (below,)
        ranges: dict[str, WrittenRange] = {}
        start = None
        for item in written:
            names = _listed_letters(item.parts[0] if item.text in ("=", r"\in") and item.parts else item)
            for letter in names:
                ranges.setdefault(letter, WrittenRange(letter, None, upper))
            if item.kind == "number" and len(written) == 1:
                start = item
            elif names and item.kind == "relation":
                for each in ranges.values():
                    if each.lower is None and each.within is None:
                        setattr(each, "lower" if item.text == "=" else "within", item.parts[1])
            elif item.kind in ("relation", "system") and all(map(_is_counted, item.walk())):
                self._compare(item, tree, bound, ranges, upper)
            elif not names:
                ranges = ranges or self._implied(body, bound, None, upper)
                list(ranges.values())[-1].within = below
        return list((ranges or self._implied(body, bound, start, upper)).values())

    def _implied(
        self, body: Tree, bound: frozenset[str], lower: Tree | None, upper: Tree | None
    ) -> dict[str, WrittenRange]:
        """The range of a sum that names no index: over the first free one in its body."""
        used = [i for name in body.walk() if name.kind == "name" for s in name.parts for i in letters_in(s)]
        letter = next((i for i in used if i in INDEX_LETTERS and i not in bound), "i")
        return {letter: WrittenRange(letter, lower, upper)}

    def _compare(
        self, item: Tree, tree: Tree, bound: frozenset[str], ranges: dict[str, WrittenRange], upper: Tree | None
    ) -> None:
        r"""Takes in `j \ne i`, `i < j` or `1 \le i < j \le n`."""
        links = list(item.parts) if item.kind == "system" else [item]
        if not ranges:
            sides = [links[0].parts[0], *(link.parts[1] for link in links)]
            own = [s.text for s in (sides[1:-1] or sides) if s.plain and s.text not in bound]
            if len(links) == 1 and len(own) == 2:
                paired = own[0] < own[1] and own[1] in letters_in(tree.parts[0])
                own = own if paired and own[1] not in self._outside_sums else own[:1]
            if not own:
                raise DeriveError("this sum has no index of its own", item.place)
            lower = None
            if len(links) > 1 and links[0].text in (r"\le", "<") and links[-1].text in (r"\le", "<"):
                lower, upper = sides[0], sides[-1]
                links = [link for link in links if link.text == "<" or link not in (links[0], links[-1])]
            ranges |= {letter: WrittenRange(letter, lower, upper) for letter in own}
        list(ranges.values())[-1].conditions += links

    def taken(self) -> set[str]:
        """The letters that a new size must not be called."""
        table = self.table
        stems = {declaration.name.text for declaration in table.declarations.values()}
        dims = {letter for s in table.symbols.values() for dim in s.shape for letter in letters(dim)}
        return self.letters | self.sizes | self.bound | stems | dims | {name.split("_")[0] for name in table.symbols}


def _needs_bracket(factor: Tree, inner: Tree) -> bool:
    """Whether a name is in brackets only to keep its scripts apart, as in (u^{(k)})^T and (A_n)_{ij}."""
    if inner.kind != "name":
        return False
    return bool(inner.part("tag")) if factor.kind == "transpose" else factor.kind == "entry" and inner.stem.capital


def _listed_letters(tree: Tree) -> list[str]:
    """The letters of `i`, `ij` or `(i, j)`."""
    parts = tree.parts if tree.kind in ("mul", "group") else (tree,)
    return [part.text for part in parts] if all(part.plain and not part.stem.is_word for part in parts) else []


def _is_counted(tree: Tree) -> bool:
    """Whether this may be part of a comparison between indices."""
    if tree.kind == "relation":
        return tree.text in COMPARISONS
    return tree.plain or tree.kind in ("system", "number", "add", "neg", "mul")


def _outside_sums(tree: Tree) -> set[str]:
    if tree.kind in ("sum", "prod"):
        return set()
    return {tree.text} if tree.plain else set[str]().union(*map(_outside_sums, tree.parts))


def _is_call(product: Tree) -> bool:
    return len(product.parts) == 2 and product.parts[1].kind == "group" and all(map(_is_name, product.parts[1].parts))


def _is_name(tree: Tree) -> bool:
    return tree.kind == "name"


def _is_geometric(tree: Tree) -> bool:
    """Whether it is a sum whose index raises small letters to powers, and is no subscript."""
    if tree.kind != "sum":
        return False
    index, parts = set(letters_in(tree.parts[1])), list(tree.parts[0].walk())
    bases = [part.parts[0] for part in parts if part.kind == "pow" and index & part.parts[1].stems]
    has_capital = any(part.kind == "name" and part.stem.capital for base in bases for part in base.walk())
    return (
        bool(bases)
        and not has_capital
        and not any(p.kind == "name" and index & {*letters_in(p)} for p in parts if p.parts)
    )


def _is_integrated_factor(letter: str, parts: Sequence[Tree]) -> bool:
    """Whether it stands in an integral between limits, and is never a term of a sum or a side, as an identity is."""
    sums = (part for part in parts if part.kind in ("add", "neg", "relation"))
    is_term = any(term.kind == "name" and term.text == letter for part in sums for term in part.parts)
    return not is_term and any(part.kind == "integral" and part.parts[2:] and letter in part.stems for part in parts)


def _is_scalar_analysis(trees: Sequence[Tree], table: NameTable) -> bool:
    """Whether there are integrals, limits or distributions of numbers here, and no sign of a vector or matrix."""
    parts = [part for tree in trees for part in tree.walk()]
    laws = [part for part in parts if part.kind == "distribution"]
    drawn = {part.parts[0].text for part in parts if part.kind == "distributed"}
    spreads = ("frac", "number", "pow") if drawn & {*ascii_uppercase} else ("frac",)
    is_scalar = (
        law.parts[-1].kind in spreads if law.text == "normal" else not EVERY_FAMILY[law.text].is_vector for law in laws
    )
    is_analysis = (
        part.kind in ("integral", "limit") or part.text == r"\infty" or _is_geometric(part) for part in parts
    )
    if not any(is_analysis) and not (laws and all(is_scalar)):
        return False
    if any(each.shape != (1, 1) for each in table.declarations.values()):
        return False
    numbers = drawn | ({"I"} if not laws and _is_integrated_factor("I", parts) else set())
    return not any(
        part.kind in ("transpose", "prime", "matrix")
        or (part.kind == "name" and (part.stem.bold or part.text in {"I", r"\Sigma", r"\Lambda"} - numbers))
        or (part.kind == "pow" and part.parts[1].key in ("neg(1)", "T"))
        or (part.kind == "pow" and part.parts[0].key in ("A", "P") and part.parts[1].kind == "name")
        for part in parts
    )
