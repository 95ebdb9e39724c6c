"""Factors side by side: which of them multiply, and which apply a function to the bracket that follows."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Add, Apply, Call, Derivative, Hadamard, Mul, Neg, Symbol
from derive.latex.declarations import INCREMENTS, incremented
from derive.latex.meaning import names, powers, symbols
from derive.latex.meaning.calculus import is_differential
from derive.latex.meaning.census import core, head
from derive.latex.meaning.context import Context
from derive.latex.meaning.ellipses import with_dots
from derive.latex.meaning.functions import factorial, moment
from derive.latex.meaning.opaque import bracket_template, opaque_term
from derive.latex.meaning.products import multiply, transposed
from derive.latex.meaning.table import never, spelling
from derive.latex.meaning.terms import Term
from derive.latex.syntax import Tree, spanning, unbracketed

_FUNCTION_LETTERS = frozenset({"f", "g", "h", r"\phi", r"\varphi", r"\psi", r"\ell", r"\sigma", r"\Gamma", r"\Pr"})
_MOMENTS = {"E": "E", r"\mathbb{E}": "E", r"\mathcal{E}": "E", r"\mathbb{V}": "Var", r"\mathbb{C}": "Cov"}
_INDICATORS = ("I", "1", r"\mathbb{1}", r"\mathbb{I}")


def product(cx: Context, tree: Tree) -> Term:
    parts = tree.parts
    factors: list[Term] = []
    dotted: list[int] = []
    k = 0
    while k < len(parts):
        part, rest = parts[k], parts[k + 1 : k + 2]
        k += 1
        if part.kind == "times":
            dotted += [len(factors)] * (part.text == r"\cdot")
        elif part.kind == "dots":
            return with_dots(cx, tree)
        elif not rest or rest[0].kind in ("times", "dots") or not (function := head(part)):
            factors.append(cx.term(part))
        elif increment := _increment(cx, part, rest[0]):
            parts = (*parts[: k - 1], increment, *parts[k + 1 :])
            k -= 1
        elif is_differential(cx, part):
            factors.append(cx.term(spanning("differential", part, rest[0]).having(rest[0])))
            k += 1
        elif (end := _moment_reach(cx, parts, k - 1)) > k:
            operand = parts[k] if end == k + 1 else spanning("mul", *parts[k:end])
            factors.append(moment(cx, spanning("mul", part, operand), "E", operand, part.items))
            k = end
        elif core(rest[0]).kind == "group" and (called := _call(cx, part, function, core(rest[0]))):
            factors.append(_scripts_of(cx, rest[0], called))
            k += 1
        else:
            factors.append(cx.term(part))
    return multiply(cx, tree, factors, dotted)


def _increment(cx: Context, sign: Tree, factor: Tree) -> Tree | None:
    r"""The factor with this \Delta as part of its name, if that was declared or \Delta is nothing by itself."""
    if not sign.plain or sign.text not in INCREMENTS or not (name := head(factor)) or symbols.is_known(cx, sign.text):
        return None
    longer = incremented(sign, name)
    if not _is_declared(cx, longer):
        alone = sign.text != r"\Delta" or sign.text in cx.census.arrays or sign.text in cx.census.defined
        if alone or cx.choose(r"\Delta before a name", "part of it", "product") == "product":
            return None

    def renamed(tree: Tree) -> Tree:
        return longer if tree is name else tree.having(renamed(tree.parts[0]), *tree.parts[1:])

    return renamed(factor)


def _moment_reach(cx: Context, factors: Sequence[Tree], at: int) -> int:
    r"""Where the operand of an E ends if it is not just a bracket, as in E\,uu^T and E(x - \mu)^2, or else 0."""
    name, following = factors[at], factors[at + 1]
    if name.kind != "name" or _MOMENTS.get(name.stem.letter) != "E" or _is_declared(cx, name):
        return 0
    end = next((k for k in range(at + 2, len(factors)) if core(factors[k]).text == name.text), len(factors))
    bracket = core(following)
    if bracket.kind != "group" or bracket.text == "{":
        plain = name.stem.tex == "E" and not name.tex
        return (
            0 if name.stem.letter == r"\mathcal{E}" or plain or (name.text == "E" and "E" in cx.census.defined) else end
        )
    if len(bracket.parts) > 1 or bracket.parts[0].kind != "add" or (name.text == "E" and "E" in cx.census.bare):
        return 0
    end = next((k for k in range(at + 2, end) if core(factors[k]).text != "("), end)
    if following.kind != "pow" and end == at + 2:
        return 0
    options = ("all", "bracket") if bracket.text == "(" else ("bracket", "all")
    return end if cx.choose(f"reach of E at {name.start}", *options) == "all" else 0


def _scripts_of(cx: Context, bracket: Tree, called: Term) -> Term:
    """The call with the scripts that its bracket has: f(x)^T is the transpose of f(x)."""
    if bracket.kind == "group":
        return called
    solved = Tree("solved", (), called.tree.source, called.tree.start, bracket.parts[0].end)
    cx.solved[solved] = _scripts_of(cx, bracket.parts[0], called)
    outer = bracket.having(solved, *bracket.parts[1:])
    outer.start = called.tree.start
    return cx.term(outer)


def _call(cx: Context, written: Tree, name: Tree, bracket: Tree) -> Term | None:
    """The call, if this name applies to the bracket. `written` is the name with any primes or power."""
    if bracket.text.startswith(("{", r"\l")):
        return None
    tree = spanning("call", name, bracket)
    key = spelling(name, never)
    make = _built_in(cx, tree, name, bracket, written) if not _is_declared(cx, name) else None
    if not make and not _is_function(cx, written, name, key, bracket):
        return None
    primes = 0
    while written.kind == "prime":
        primes, written = primes + 1, written.parts[0]
    term = make() if make else apply(cx, tree, name, bracket, primes)
    if written.kind == "pow" and not make and unbracketed(written.parts[1]).kind == "neg":
        template, parts = bracket_template(bracket)
        return opaque_term(cx, tree, f"{key}^{{-1}}{template}", parts)
    if written.kind == "pow":
        return powers.raised(cx, spanning("pow", tree, written.parts[1]), term)
    return transposed(tree, term) if written.kind == "transpose" else term


def _is_declared(cx: Context, name: Tree) -> bool:
    return symbols.is_known(cx, _key(cx, name)) or (
        bool(name.parts) and symbols.indexing(cx, name) not in (None, never)
    )


def _indexing(cx: Context, name: Tree) -> Callable[[Tree], bool]:
    return (symbols.indexing(cx, name) or symbols.natural_indexing(cx, name)) if name.parts else never


def _key(cx: Context, name: Tree) -> str:
    return spelling(name, _indexing(cx, name))


def _built_in(cx: Context, tree: Tree, name: Tree, bracket: Tree, written: Tree) -> Callable[[], Term] | None:
    r"""E[..], \sigma(..) and \Gamma(..), unless the formulas define them."""
    letter, census = name.stem.letter, cx.census
    definition = census.defined.get(name.text)
    if letter in _MOMENTS and not name.stem.accents and written.kind != "prime":
        own = (
            definition
            and bracket.text[0] == "("
            and definition.parts[0].stems - {name.text} <= definition.parts[1].stems
        )
        if letter != r"\mathbb{E}" and bracket.text[0] == "(":
            hinted = name.text in cx.table.functions or name.text in census.bare
            if cx.choose(f"meaning of {name.text}", *("moment", "function")[:: -1 if own or hinted else 1]) != "moment":
                return None
        cx.spell(_MOMENTS[letter], name.stem.tex)
        return lambda: moment(cx, tree, _MOMENTS[letter], bracket, name.items)
    if not name.plain or len(bracket.parts) > 1 or name.text not in (r"\sigma", r"\Gamma"):
        return None
    if (
        definition
        and name.text not in definition.parts[1].stems
        and sum(name.text in each.stems for each in census.trees) > 1
    ):
        return None
    plain_use = name.text in census.bare and (written.kind == "pow" or bracket.parts[0].kind != "name")
    options = ("built in", "other")[:: -1 if plain_use else 1]
    if cx.choose(f"meaning of {name.text}(..)", *options) != "built in" or written.kind == "transpose":
        return None
    if name.text == r"\Gamma":
        if written.kind == "prime":
            return None
        return lambda: factorial(cx, tree, cx.term(bracket).into(tree, lambda x: build.subtract(x, build.ONE)))
    if written.kind == "prime" and written.parts[0] is not name:
        raise DeriveError(
            r"cannot read more than one prime on \sigma", written.place, r"Write \frac{d^2}{dz^2} \sigma(z)."
        )
    return lambda: cx.term(bracket).into(
        tree, _logistic_slope if written.kind == "prime" else lambda x: Call("sigmoid", x)
    )


def _logistic_slope(argument: Node) -> Node:
    value = Call("sigmoid", argument)
    if type(argument) is Symbol and argument.scalar:
        return Derivative(value, argument)
    return (Mul if argument.scalar else Hadamard)(value, Add(build.ones(value.shape), Neg(value)))


def _is_function(cx: Context, written: Tree, name: Tree, key: str, bracket: Tree) -> bool:
    inner, declared = bracket.parts[0], _is_declared(cx, name)
    if len(bracket.parts) > 1 or inner.kind in ("relation", "system") or (inner.kind == "opaque" and name.text in "Pp"):
        return True
    if declared:
        return _key(cx, name) in cx.table.functions
    if name.stem.letter in _INDICATORS or key in cx.bound or (key in cx.census.sizes and key not in "fgpq"):
        return False
    if inner.kind == "matrix" or names.constant(cx, name):
        return False
    applied = _looks_applied(cx, written, name, key, bracket)
    if applied and inner.kind == "name" and key not in cx.census.bare:
        return True
    hinted = cx.table.declarations.get(key) or cx.table.families.get(_key(cx, name), (None,))[-1]
    array = written.kind == "transpose" or key in cx.census.arrays or (hinted and hinted.shape not in (None, (1, 1)))
    if not applied and (array or name.stem.bold):
        return False
    options = ("call", "product") if applied else ("product", "call")
    return cx.choose(f"{key} before a {'name' if inner.kind == 'name' else 'bracket'}", *options) == "call"


def _looks_applied(cx: Context, written: Tree, name: Tree, key: str, bracket: Tree) -> bool:
    """Nobody brackets a lone factor, so f(x) is a call. For g(a + b), the letter and its other uses decide."""
    inner, brackets = bracket.parts[0], cx.census.applied.get(key, [bracket])
    simple = any(len(b.parts) > 1 or b.parts[0].kind in ("name", "number", "relation") for b in brackets)
    conventional = name.stem.letter in _FUNCTION_LETTERS or name.stem.is_word or r"\mathcal" in name.text
    bare = key in cx.census.bare
    if (inner.kind == "name" and inner.text == name.text) or (key in cx.census.before_transposes and not conventional):
        return False
    if inner.kind == "add" and bare and any(term.key in (name.key, f"neg({name.key})") for term in inner.parts):
        return False
    if written.kind in ("pow", "transpose"):
        return inner.kind == "name" and (conventional or (len(brackets) > 1 and not name.stem.capital))
    if _key(cx, name) in cx.table.functions:
        return simple or not bare
    if bracket.text != "(" and not conventional:
        return simple and not bare
    if bare:
        return simple and (inner.kind == "name" or conventional)
    unusual = cx.lenient and name.plain and not (name.stem.capital or name.stem.bold or name.stem.accents)
    return simple or conventional or (unusual and not any(part.kind in ("add", "frac", "sum") for part in inner.walk()))


def apply(cx: Context, tree: Tree, name: Tree, bracket: Tree, primes: int = 0) -> Term:
    """An unknown function at its arguments."""
    is_index = _indexing(cx, name)
    key = spelling(name, is_index)
    indices = [item for item in name.items if is_index(item)]
    template, parts = bracket_template(bracket, "(")
    declared = _is_declared(cx, name)
    if declared and key not in cx.table.functions and not cx.lenient:
        raise DeriveError(
            f"{name.written} is not a function", tree.place, f"Declare it as in `{name.written}(x, y): scalar`."
        )
    if not cx.lenient and not declared and name.stem.is_word and key not in cx.census.defined:
        raise DeriveError(
            f"{name.written} is not a known function", name.place, f"Declare it as in `{name.stem.tex}(x): scalar`."
        )
    irregular = not set(template) <= set("(#,; )") or name.stem.letter in (*_INDICATORS, r"\mathcal{N}", r"\Pr")
    if irregular or (declared and key not in cx.table.functions):
        return opaque_term(
            cx, tree, key + "'" * primes + template, [*indices, *parts], scalar=irregular and r"\mid" in template
        )
    cx.functions.add(key)
    function = names.member(cx, name, is_index, function=True)
    arguments = [cx.term(part) for part in parts]
    return function.into(tree, lambda node: Apply(node, *[term.build() for term in arguments], primes=primes))


def name_or_call(cx: Context, tree: Tree) -> Term:
    """A name, which is looked up once for as long as the same indices are in force."""
    if cx.under_moment is not None or cx.expanding:
        return _name_or_call(cx, tree)
    term = cx.named.get(tree.key)
    if not term:
        count = len(cx.open_sizes)
        term = _name_or_call(cx, tree)
        if count == len(cx.open_sizes):  # Each I has a size of its own.
            cx.named[tree.key] = term
    return Term(tree, term.build, term.rows, term.columns, term.heads)


def _name_or_call(cx: Context, tree: Tree) -> Term:
    """A name. Where the formulas also apply it, as F is in F(c), it stands for that call."""
    brackets: Sequence[Tree] = cx.census.applied.get(spelling(tree, never) if tree.parts else tree.text, ())
    key = tree.text
    if (
        brackets
        and tree.text not in cx.expanding
        and key != r"\sigma"
        and key not in cx.census.sizes
        and key not in cx.bound
    ):
        bracket = next((b for b in brackets if all(part.kind == "name" for part in b.parts)), None)
        key = spelling(tree, never)
        if bracket and bracket.text[0] == "(" and key not in bracket.stems and _stands_for_call(cx, tree, key, bracket):
            cx.expanding.add(tree.text)
            term = apply(cx, tree, tree, bracket)
            cx.expanding.discard(tree.text)
            return term
    if key in cx.table.functions and symbols.is_known(cx, key):
        declaration = cx.table.declarations.get(key)
        if not declaration or not declaration.arguments or key in declaration.arguments.stems:
            raise DeriveError(f"{tree.written} is a function, and needs its argument here", tree.place)
        return apply(cx, tree, tree, declaration.arguments)
    return names.name(cx, tree)


def _stands_for_call(cx: Context, name: Tree, key: str, bracket: Tree) -> bool:
    if not _is_declared(cx, name) and _built_in(cx, name, name, bracket, name):
        return False
    if _is_declared(cx, name) and _key(cx, name) not in cx.table.functions:
        return False
    return _is_function(cx, name, name, key, bracket) and cx.choose(f"{key} alone", "call", "symbol") == "call"
