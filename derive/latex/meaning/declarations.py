"""Reads `let` declarations, such as `X: n x p, full rank`."""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass
from functools import lru_cache, reduce

from derive import limits
from derive.errors import DeriveError, LimitError, Place
from derive.expressions.shapes import Dim, add_dims, letters, monomials, multiply_dims
from derive.latex.macros.expansion import Macros
from derive.latex.meaning.sizes import MANY
from derive.latex.parsing.parser import parse
from derive.latex.syntax import Tree, unbracketed
from derive.latex.tokens import tokenize
from derive.latex.vocabulary import OPERATORS

SQUARE_PROPERTIES = ("symmetric", "positive definite", "positive semidefinite", "diagonal", "orthogonal", "invertible")
_SIGNS = ("positive", "nonnegative", "negative", "nonpositive", "nonzero")
PROPERTIES = (
    *SQUARE_PROPERTIES,
    "full rank",
    *_SIGNS,
    "integer",
    "probability",
    "simplex",
    "binary",
    "random",
    "density",
)
INCREMENTS = (r"\Delta", r"\delta")
KINDS: dict[str, tuple[Dim, Dim]] = {
    "scalar": (1, 1), "vector": (MANY, 1), "column vector": (MANY, 1), "row vector": (1, MANY),
    "matrix": (MANY, MANY), "square": (MANY, MANY),
}  # fmt: skip
_WORDS = {
    **{word: word for word in (*PROPERTIES, *KINDS)},
    "positive semi definite": "positive semidefinite", "psd": "positive semidefinite", "spd": "positive definite",
    "pd": "positive definite", "non negative": "nonnegative", "nonsingular": "invertible", "non singular": "invertible",
    "full column rank": "full rank", "full row rank": "full rank", "scalars": "scalar", "real": "", "constant": "",
    "non positive": "nonpositive", "non zero": "nonzero", "integers": "integer",
    "number": "scalar", "vectors": "vector", "matrices": "matrix", "and": "",
}  # fmt: skip
_WORD = re.compile(
    rf"(?<![\\\w])({'|'.join(word.replace(' ', '[ _-]') for word in sorted(_WORDS, key=len, reverse=True))})(?!\w)",
    re.IGNORECASE,
)
_TIMES = re.compile(r"\s+(?:x|by)\s+|\s*(?:\\times(?![a-z])|×|\*|-by-)\s*|(?<=[\w)])x(?=[\w(\\])")
_REALS = re.compile(r"(?:\\mathbb\s*\{?R\}?|\\R|ℝ|R(?=\^))(?:\^(?:\{(.*)\}|\(?([^)]*)\)?))?")
_DIVIDER = re.compile(r":|\\in(?![a-z])|∈")
_WORDS_OF_OPERATORS = frozenset(rf"\mathrm{{{word}}}" for word in OPERATORS)  # which a declaration takes over
_FORM = "Write a declaration as `X: n x p`, `y: n` or `c: scalar, positive`."


@dataclass(frozen=True)
class Declaration:
    """What is said of one name. A size that was left open is MANY, and a shape that was is None."""

    name: Tree
    shape: tuple[Dim, Dim] | None = None
    properties: frozenset[str] = frozenset()
    function: bool = False
    square: bool = False
    arguments: Tree | None = None  # a function's bracket
    soft: bool = False  # only a hint, which gives way to use

    @property
    def letters(self) -> list[str]:
        """The letters in its sizes."""
        return [letter for dim in self.shape or () if dim != MANY for letter in letters(dim)]

    @property
    def complete(self) -> bool:
        return not self.soft and self.shape is not None and MANY not in self.shape


def read_declarations(text: str, macros: Macros | None = None) -> tuple[Declaration, ...]:
    """The declarations in one `let`, which may name several symbols: `a, b: scalar`."""
    return _read(text, macros) if macros else _read_plain(text)


@lru_cache(maxsize=512)
def _read_plain(text: str) -> tuple[Declaration, ...]:
    return _read(text, Macros())


def _read(text: str, macros: Macros) -> tuple[Declaration, ...]:
    divider = _DIVIDER.search(text)
    if not divider:
        raise DeriveError("this declaration has no colon", Place(text, 0, len(text)), _FORM)
    if again := _DIVIDER.search(text, divider.end()):
        raise DeriveError("there is a second colon here", Place(text, *again.span()), "Give each shape its own `let`.")
    shape, properties, square = _description(text, divider.end())
    start = re.match(r"\s*(let\s+(?=[^\s:,]))?", text)
    tokens = macros.expand(tokenize(text, start.end() if start else 0, divider.start()), text)
    if not tokens:
        raise DeriveError("this declaration names nothing", Place(text, *divider.span()), _FORM)
    listed = parse(
        [tokens[0]._replace(text="("), *tokens, tokens[-1]._replace(text=")")], text, declared=_WORDS_OF_OPERATORS
    )
    return tuple(
        Declaration(_declared(tree), shape, properties, bool(tree.part("group")), square, tree.part("group"))
        for tree in listed.parts
    )


def _declared(tree: Tree) -> Tree:
    if tree.kind == "mul" and len(tree.parts) == 2 and tree.parts[1].kind == "group":
        tree = tree.parts[0]
    if tree.kind == "mul" and [part.kind for part in tree.parts] == ["name"] * 2 and tree.parts[0].key in INCREMENTS:
        return incremented(*tree.parts)
    if tree.kind == "prime" and tree.parts[0].kind == "name":
        return primed(tree.parts[0])
    if tree.kind != "name":
        hint = r"A name is one letter, with any font, accent and subscript. Write a word as \mathrm{word}."
        raise DeriveError(f"{tree.written} is not a name", tree.place, hint)
    return tree


def incremented(sign: Tree, name: Tree) -> Tree:
    r"""The name with a \Delta before it as part of it."""
    longer = name.having(*name.parts)
    longer.stem = name.stem._replace(tex=f"{sign.text} {name.stem.tex}", accents=(*name.stem.accents, sign.text))
    longer.text, longer.start = longer.stem.name, sign.start
    return longer


def primed(name: Tree) -> Tree:
    """The name with a prime as part of it."""
    label = Tree("label", (), name.source, name.end, name.end, r"\prime")
    label.tex = label.text
    tag = name.part("tag") or Tree("tag", (), name.source, name.end, name.end)
    longer = Tree("tag", (*tag.parts, label), tag.source, tag.start, tag.end, tag.text + "#")
    return name.having(*[part for part in name.parts if part is not tag], longer)


def _description(text: str, start: int) -> tuple[tuple[Dim, Dim] | None, frozenset[str], bool]:
    words: list[str] = []
    sized = None
    for item in re.finditer(r"[^,;]+", text[start:]):
        place = Place(text, start + item.end() - len(item[0].lstrip()), start + item.start() + len(item[0].rstrip()))
        words += [_WORDS[re.sub("[_-]", " ", word.lower())] for word in _WORD.findall(item[0])]
        if rest := _WORD.sub(" ", item[0]).strip(" \t\n\r-$."):
            if sized or re.search(r"(?<![\\a-z])[a-z]{3}", _TIMES.sub(" ", rest)):
                close = difflib.get_close_matches(rest, [*PROPERTIES, *KINDS], 1)
                hint = f"Did you mean `{close[0]}`?" if close else f"The properties are: {', '.join(PROPERTIES)}."
                raise DeriveError(f"`{rest}` is not a {'' if sized else 'shape or a '}property", place, hint)
            sized = _shape(rest, place)
    place = Place(text, len(text) - len(text[start:].lstrip()), len(text))
    kind = next((word for word in words if word in KINDS), "")
    shape = sized or KINDS.get(kind)
    properties = frozenset(word for word in words if word in PROPERTIES)
    if not shape and not properties and "" not in words:
        raise DeriveError("this declaration gives no shape", place, _FORM)
    if sized and kind == "row vector":
        shape = 1, sized[0]
    square = next((word for word in words if word in (*SQUARE_PROPERTIES, "square")), "")
    if square and shape and shape[0] != shape[1]:
        raise DeriveError(f"only a square matrix can be {square}", place, "Give it two equal sizes, as in `n x n`.")
    if "simplex" in properties and shape and (shape[0] == 1) == (shape[1] == 1):
        raise DeriveError("only a vector can lie on the simplex", place, "Declare it as in `p: n, simplex`.")
    if "negative" in properties and square:
        raise DeriveError("a matrix cannot be declared negative and " + square, place, "Declare its negative instead.")
    return (
        shape or (KINDS["square"] if square else KINDS["vector"] if "simplex" in words else None),
        properties,
        bool(square),
    )


def _shape(text: str, place: Place) -> tuple[Dim, Dim]:
    if reals := _REALS.fullmatch(text):
        text = reals[1] or reals[2] or "1"
    try:
        dims = [dimension(part) for part in _TIMES.split(text)]
    except LimitError as error:
        raise LimitError(error.message, place) from None
    except DeriveError:
        dims = []
    if not 0 < len(dims) <= 2:
        raise DeriveError(f"cannot read the shape `{text}`", place, _FORM)
    return dims[0], dims[1] if len(dims) == 2 else 1


def dimension(size: Tree | str) -> Dim:
    """The size that a formula such as `n`, `3` or `p + 1` stands for."""
    tree = parse(tokenize(size), size) if isinstance(size, str) else size
    dim = _polynomial(tree)
    if not any(count > 0 for _, count in monomials(dim)):
        raise DeriveError("a size must be at least 1", tree.place)
    return dim


def _polynomial(tree: Tree) -> Dim:
    tree = unbracketed(tree)
    dim: Dim
    if tree.kind == "name" and all(item.kind != "add" for script in tree.parts for item in script.parts):
        return tree.text + "".join(f"_{{{''.join(item.text for item in s.parts)}}}" for s in tree.parts[:1])
    if tree.kind == "number" and tree.text.isdigit():
        dim = int(tree.text)
    elif tree.kind == "add":
        dim = add_dims(*map(_polynomial, tree.parts))
    elif tree.kind == "neg":
        dim = multiply_dims(-1, _polynomial(tree.parts[0]))
    elif tree.kind == "mul" and len(tree.parts) <= 3:
        dim = reduce(multiply_dims, map(_polynomial, tree.parts))
    elif tree.kind == "pow" and tree.parts[0].kind == "name" and tree.parts[1].key == "2":
        dim = multiply_dims(*[_polynomial(tree.parts[0])] * 2)
    else:
        raise DeriveError(f"{tree.written} is not a size", tree.place)
    if sum(abs(count) * 2 ** len(names) for names, count in monomials(dim)) > limits.DECLARED_SIZE:
        raise LimitError(f"a size may be at most {limits.DECLARED_SIZE:,}: use a letter for a larger one", tree.place)
    return dim
