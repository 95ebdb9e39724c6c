"""One pass over some trees, under one choice for each ambiguity."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from string import ascii_letters

from derive.errors import DeriveError, Place
from derive.expressions.node import Node
from derive.expressions.nodes import Symbol
from derive.latex.meaning.declarations import SQUARE_PROPERTIES
from derive.latex.meaning.kinds import choose_kinds
from derive.latex.meaning.pending import Pending, Unknown, shape_error
from derive.latex.meaning.sizes import MANY, ONE, Size, Sizes
from derive.latex.meaning.usage import Usage
from derive.latex.syntax import Tree
from derive.latex.vocabulary import RANDOM_CAPITALS, commands

_CONSTANTS = commands("alpha beta lambda mu sigma theta") | frozenset("abcABC")  # as in Var(aX + b)
_NOISES = commands("epsilon varepsilon eta xi") | frozenset("euUVWZ")
_PARAMETERS = commands("gamma delta kappa nu rho tau phi omega") | frozenset("dhkmnpqrst")  # as in E[e^{tX}]
Meaning = Callable[["Context", Tree], Pending]


class Context:
    def __init__(self, meanings: Mapping[str, Meaning], usage: Usage, lenient: bool, forced: Mapping[str, str]) -> None:
        self.meanings, self.usage, self.table, self.lenient, self.forced = (
            meanings,
            usage,
            usage.table,
            lenient,
            forced,
        )
        self.ambiguities: dict[str, tuple[str, ...]] = {}
        self.hinted_in_vain = False  # whether hints were followed to sizes that prove not to add up
        self.hopeless: Tree | None = None  # what to take as opaque next, if this pass fails
        self.liberties: set[str] = set()
        self.sizes = Sizes()
        self.unknowns: dict[str, Unknown] = {}
        self.symbols: dict[str, Symbol] = {}  # all that were met; the unknowns join once they are solved
        self.functions: set[str] = set()
        self.solved: dict[Tree, Pending] = {}  # calls, standing in for their brackets under a script
        self.chain_starts: dict[Place, Pending] = {}  # where each later side of a chain stands, its first
        self.bracketed: dict[Tree, Pending] = {}  # what each plain bracket holds
        self.turned: set[Tree] = set()  # what stands under a transpose
        self.expanding: set[str] = set()  # bare function names whose arguments are being read
        self.open_sizes: list[Size] = []  # of each I, 0 and 1
        self.implied_limits: list[Size] = []  # of sums that have no upper limit
        self.bound: dict[str, Size] = {}  # how far each index in force runs
        self.named: dict[str, Pending] = {}  # the names met since `bound` last changed
        self.extents: dict[str, Size] = {}  # how far each family, or each index with no limit, runs
        self.moments: list[list[str]] = []  # the names under each E, Var and Cov
        self.under_moment: list[str] | None = None
        self.outside_moments: set[str] = set()
        self.random: set[str] = set()
        self.laws: set[str] = set()  # what the moments are conditional on, or taken over
        self.taken: set[int] = set()  # the leaves that bear on this reading
        self.unbuilt: dict[int, Tree] = {}  # the names that were read, and are in no node yet
        self.once_solved: list[Callable[[], None]] = []  # checks that need the shapes

    def term(self, tree: Tree) -> Pending:
        if self.forced and f"value of {tree.key}" in self.forced:
            return self.meanings["unclear"](self, tree)
        if tree.kind in ("name", "number"):
            self.taken.update(tree.leaves if tree.parts else (tree.serial,))
        if tree.sizes and not self.lenient:
            return self.meanings["shaped"](self, tree)
        term = self.meanings[tree.kind](self, tree)
        return self._watched(tree, term) if tree.kind == "name" else term

    def _watched(self, name: Tree, term: Pending) -> Pending:
        def build() -> Node:
            self.unbuilt.pop(name.serial, None)
            return term.build()

        self.unbuilt[name.serial] = name
        return Pending(term.tree, build, term.rows, term.columns, term.heads)

    def take(self, *trees: Tree) -> None:
        """Records that these bear on the reading, though not as terms: in a symbol's name or an operator, say."""
        for tree in trees:
            self.taken |= tree.leaves

    def account_for(self, tree: Tree) -> None:
        """Refuses a reading that leaves out a letter, number or label, so that no meaning can lose one unseen."""
        if lost := tree.leaves - self.taken:
            leaf = next(part for part in tree.walk() if part.serial in lost)
            raise DeriveError(f"cannot give {leaf.written} a meaning here", leaf.place)

    def account_for_names(self) -> None:
        """Once the nodes are built, refuses a reading that has read a name and then left it out."""
        if lost := next(iter(self.unbuilt.values()), None):
            raise DeriveError(f"cannot give {lost.written} a meaning here", lost.place)

    def give_up(self) -> None:
        """After a failure, puts first the passes that take the construct at fault as opaque, or that drop the hints."""
        if self.hinted_in_vain:
            self.ambiguities = {"hints": ("taken", "dropped"), **self.ambiguities}
        if self.hopeless:
            self.ambiguities = {f"value of {self.hopeless.key}": ("computed", "opaque"), **self.ambiguities}

    def unclear(self, tree: Tree, message: str, hint: str | None = None, at: Tree | None = None) -> DeriveError:
        """The error for a construct that cannot be made out. In notes, the next pass takes it as opaque."""
        self.hopeless = tree if self.lenient else None
        return DeriveError(message, (at or tree).place, hint)

    def choose(self, question: str, *options: str, always: bool = False) -> str:
        """The answer for this pass. A strict reading has only the first, unless `always` lets shapes decide."""
        if not (self.lenient or always):
            return options[0]
        return self.forced.get(question, self.ambiguities.setdefault(question, options)[0])

    def is_it(self, question: str, this: str, other: str, likely: bool, always: bool = False) -> bool:
        """Whether this pass takes the first of two readings. The `likely` one is tried first."""
        return self.choose(question, *((this, other) if likely else (other, this)), always=always) == this

    def spell(self, operation: str, tex: str) -> None:
        """Records how the author writes an operation, the first time it is met."""
        notation, spelled = self.table.notation, self.table.spelled
        if operation not in spelled:
            spelled.add(operation)
            if operation in vars(notation):
                setattr(notation, operation, tex)
            else:
                notation.names[operation] = tex

    def open_size(self, value: str | None) -> Size:
        self.open_sizes.append(size := Size(value))
        return size

    def alike(self, action: str, a: Pending, b: Pending) -> None:
        """Gives two terms one shape."""
        mark = self.sizes.mark()
        if not (self.sizes.unify(a.rows, b.rows) and self.sizes.unify(a.columns, b.columns)):
            self.sizes.undo(mark)
            raise shape_error(action, a, b)

    def require(self, action: str, term: Pending, rows: Size | None, columns: Size | None, usual: bool = False) -> None:
        mark = self.sizes.mark()
        if not (
            self.sizes.unify(term.rows, rows or term.rows) and self.sizes.unify(term.columns, columns or term.columns)
        ):
            self.sizes.undo(mark)
            raise shape_error(action, term, usual=usual)

    def scalar(self, action: str, tree: Tree) -> Pending:
        term = self.term(tree)
        self.require(action, term, ONE, ONE)
        return term

    def square(self, action: str, term: Pending, usual: bool = False) -> None:
        if not self.sizes.unify(term.rows, term.columns):
            raise shape_error(action + ", which is not square", term, usual=usual)

    def shaped(self, tree: Tree, result: Pending, rows: Size, columns: Size) -> None:
        """Settles the shape of a result that was left open, and that its context may have fixed meanwhile."""
        self.alike("use {} where its context needs {}", Pending(tree, result.build, rows, columns), result)

    def solve(self) -> None:
        """Finds every shape, and makes the unknowns' symbols."""
        sizes, unknowns = self.sizes, list(self.unknowns.values())
        matrices = not self.lenient
        if self.lenient and any(u.capital and not u.array and not u.number and not u.hint for u in unknowns):
            spoken = self.usage.matrices or any(u.hint and u.hint != (1, 1) for u in unknowns)
            matrices = self.is_it("capitals", "matrices", "scalars", spoken)
        hinted = [unknown for unknown in unknowns if unknown.hint and not unknown.declared]
        for unknown in hinted if "hints" in self.forced else ():
            unknown.hint = None
            self.liberties.add("hint")
        choose_kinds(sizes, unknowns, matrices, self.lenient)
        self.hinted_in_vain = bool(hinted and sizes.formulas)
        for size in self.open_sizes:
            if sizes.rules and size.known is None:
                sizes.unify(size, ONE)
                sizes.propagate()
        wanted = [*self.implied_limits, *[size for u in unknowns for size in (u.rows, u.columns)], *self.open_sizes]
        scalars = [u for u in unknowns if u.rows.known == 1 == u.columns.known]
        if any(u.transposed or (matrices and u.capital and not u.number) for u in scalars):
            self.liberties.add("scalar")
        for letter in sorted({"n", "N"} & self.usage.sizes & self.usage.bare):
            sizes.last_resort += [(limit, Size(letter)) for limit in self.implied_limits[:1]]
        if wanted or sizes.formulas:
            sizes.name(wanted, self._fresh_letters())
        self._infer_randomness()
        for unknown in unknowns:
            unknown.symbol = self._symbol(unknown)
            if "size" not in unknown.properties:
                self.symbols[unknown.name] = unknown.symbol
        for check in self.once_solved:
            check()

    def _fresh_letters(self) -> Iterator[str]:
        """Names for sizes. The first is the n or N that the formulas use as a number without saying what it is."""
        for letter in sorted({"n", "N"} - self.usage.varied - self.usage.defined.keys(), reverse=True):
            number = self.unknowns.get(letter)
            is_parameter = bool(self.usage.implied.get(letter))  # as N is in Mult(N, p)
            if number and not number.declared and not is_parameter and number.rows.known == 1 == number.columns.known:
                number.properties = frozenset(["size"])
                yield letter
        taken = self.usage.taken()
        yield from (letter for letter in "npmdkqrs" if letter not in taken)
        yield from (letter for k in count(1) if (letter := f"n_{{{k}}}") not in taken | self.usage.bare)

    def _infer_randomness(self) -> None:
        """An undeclared symbol is random if it is never met outside E, Var and Cov, or if nothing beside it is."""
        # Where a capital has a distribution, small letters are values, and so are a strike K or a horizon T.
        fixed = {*ascii_letters} - RANDOM_CAPITALS if any(name.stem.capital for name in self.usage.random) else set()
        for names in self.moments:
            undeclared = [name for name in names if name in self.unknowns and not self.unknowns[name].declared]
            undeclared = [name for name in undeclared if name.split("_")[0] not in fixed]
            is_told = any("random" in (self.unknowns.get(name) or self.symbols[name]).properties for name in names)
            usual = _CONSTANTS | (_PARAMETERS | self.functions if is_told and self.usage.implied else set())
            self.random.update(name for name in undeclared if name not in self.outside_moments and name not in usual)
        fixed |= _CONSTANTS | _PARAMETERS if self.usage.random else set()
        for names in self.moments:
            known = (self.unknowns.get(name) or self.symbols[name] for name in names)
            if not any("random" in each.properties or each.name in self.random for each in known):
                undeclared = [name for name in names if name in self.unknowns and not self.unknowns[name].declared]
                likely = [name for name in undeclared if name not in self.functions and name not in fixed]
                self.random.update(likely or undeclared)
        self.random.update(self._unobserved() if self.moments and not self.lenient else ())

    def _unobserved(self) -> Iterator[str]:
        r"""The W and U of a given Y = \beta X + \gamma W + U, though no moment of theirs is taken."""
        averaged = {name.split("_")[0] for names in self.moments for name in names}
        drawn = {name.text for name in self.usage.random}
        for tree in self.usage.trees[1:]:
            if (tree.kind, tree.text) != ("relation", "=") or tree.parts[0].text not in averaged:
                continue
            left, right = tree.parts
            terms = {term.text for term in right.parts if right.kind == "add" and term.kind == "name"}
            has_regressors = left.stem.capital and drawn.isdisjoint(right.stems) and right.kind == "add"
            for each in (each for each in self.unknowns.values() if not each.declared):
                stem, is_scalar = each.tree.text, each.rows.dim == 1 == each.columns.dim
                is_regressor = has_regressors and is_scalar and stem in right.stems & {*"UVWZ"}
                yield from [each.name] * (is_regressor or stem in terms & _NOISES)

    def _symbol(self, unknown: Unknown) -> Symbol:
        shape = rows, columns = unknown.rows.dim, unknown.columns.dim
        if "size" in unknown.properties:
            return Symbol(unknown.name, shape, unknown.properties)
        properties = set(unknown.properties) | ({"random"} if unknown.name in self.random else set())
        if unknown.hint and any(h != d and (h != MANY or d == 1) for h, d in zip(unknown.hint, shape, strict=True)):
            self.liberties.add("hint")
        if rows != columns or rows == 1:
            properties |= {"positive"} if rows == columns and "positive definite" in properties else set()
            properties -= set(SQUARE_PROPERTIES)
        if (rows == 1) == (columns == 1):
            properties.discard("simplex")
        return Symbol(unknown.name, shape, properties, unknown.tex, self.table.notation)
