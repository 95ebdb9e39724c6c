"""A name before a bracket: whether it is a function, and its call."""

from __future__ import annotations

from derive.errors import DeriveError
from derive.expressions.nodes import Apply
from derive.latex.meaning import guesses, names, powers, symbols
from derive.latex.meaning.built_in import built_in
from derive.latex.meaning.context import Context
from derive.latex.meaning.dependence import implied_variables
from derive.latex.meaning.opaque import bracket_template, opaque_term
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.products import transposed
from derive.latex.meaning.symbols import index_test, is_declared, key_of
from derive.latex.meaning.table import never, spelling
from derive.latex.syntax import Tree, spanning, unbracketed
from derive.latex.vocabulary import INDICATORS

_FUNCTION_LETTERS = frozenset({"f", "g", "h", r"\phi", r"\varphi", r"\psi", r"\ell", r"\sigma", r"\Gamma", r"\Pr"})


def call(cx: Context, written: Tree, name: Tree, bracket: Tree) -> Pending | None:
    """The call, if this name applies to the bracket. `written` is the name with any primes or power."""
    if bracket.text.startswith(("{", r"\l")):
        return None
    tree = spanning("call", name, bracket)
    key = spelling(name, never)
    make = built_in(cx, tree, name, bracket, written) if not is_declared(cx, name) else None
    if not make and not _is_function(cx, written, name, key, bracket):
        if not cx.lenient and written is name and not is_declared(cx, name):
            guesses.refuse_function_or_factor(cx, tree, name, key, bracket)
        return None
    cx.take(name.having())
    primes, outer = 0, written if written.kind in ("pow", "transpose") else None
    inner = outer.parts[0] if outer else written
    while inner.kind == "prime":
        primes, inner = primes + 1, inner.parts[0]
    if inner is not name or (make and outer and primes):
        raise DeriveError(f"cannot read the scripts of {written.written} before a bracket", written.place)
    if outer and outer.kind == "pow" and unbracketed(outer.parts[1]).kind == "neg":  # an inverse function
        template, parts = bracket_template(bracket)
        cx.take(name)
        return opaque_term(cx, tree, key + "'" * primes + "^{#}" + template, [outer.parts[1], *parts])
    term = make() if make else apply(cx, tree, name, bracket, primes)
    if outer and outer.kind == "pow":
        return powers.raised(cx, spanning("pow", tree, outer.parts[1]), term)
    return transposed(tree, term) if outer else term


def _is_function(cx: Context, written: Tree, name: Tree, key: str, bracket: Tree) -> bool:
    inner, declared = bracket.parts[0], is_declared(cx, name)
    if len(bracket.parts) > 1 or inner.kind in ("relation", "system") or (inner.kind == "opaque" and name.text in "Pp"):
        return True
    if declared:
        return key_of(cx, name) in cx.table.functions
    priors = (tree.parts[0].parts for tree in cx.usage.trees if tree.text == r"\propto" and name.text in ("p", r"\pi"))
    if (name, bracket) in priors:  # as in p(\sigma^2) \propto 1/\sigma^2
        return True
    if (
        (name.stem.letter in INDICATORS and inner.kind != "name")
        or key in cx.bound
        or (key in cx.usage.sizes and key not in "fgpq")
    ):
        return False
    if inner.kind == "matrix" or (names.constant(cx, name) and (cx.lenient or key != "e" or inner.kind != "name")):
        return False
    applied = _looks_applied(cx, written, name, key, bracket)
    if applied and inner.kind == "name" and key not in cx.usage.bare:
        return True
    hinted = cx.table.declaration(key) or cx.table.declaration(key_of(cx, name))
    array = written.kind == "transpose" or key in cx.usage.arrays or (hinted and hinted.shape not in (None, (1, 1)))
    if not applied and (array or name.stem.bold):
        return False
    return cx.is_it(f"{key} before a {'name' if inner.kind == 'name' else 'bracket'}", "call", "product", applied)


def _looks_applied(cx: Context, written: Tree, name: Tree, key: str, bracket: Tree) -> bool:
    """Nobody brackets a lone factor, so f(x) is a call. For g(a + b), the letter and its other uses decide."""
    inner, brackets = bracket.parts[0], cx.usage.applied.get(key, [bracket])
    simple = any(len(b.parts) > 1 or b.parts[0].kind in ("name", "number", "relation") for b in brackets)
    conventional = name.stem.letter in _FUNCTION_LETTERS or name.stem.is_word or r"\mathcal" in name.text
    if name.text == r"\Phi" and not (inner.kind == "add" and all(len(term.stems) == 1 for term in inner.parts)):
        conventional = True
    bare = key in cx.usage.bare
    if (inner.kind == "name" and inner.text == name.text) or (key in cx.usage.coefficients and not conventional):
        return False
    if inner.kind == "add" and bare and any(term.key in (name.key, f"neg({name.key})") for term in inner.parts):
        return False
    if written.kind == "pow" and key not in cx.usage.arrays and not name.parts:
        is_inverse = unbracketed(written.parts[1]).key == "neg(1)"
        is_level = inner.kind in ("name", "number", "frac") or any(term.kind == "number" for term in inner.parts)
        if key == "f" or (is_inverse and (key == "g" or (key in ("F", r"\Phi") and is_level))):
            return True
    if written.kind in ("pow", "transpose"):
        return inner.kind == "name" and (conventional or (len(brackets) > 1 and not name.stem.capital))
    if key_of(cx, name) in cx.table.functions:
        return simple or not bare
    if bracket.text != "(" and not conventional:
        return simple and not bare
    if bare:
        return simple and (inner.kind == "name" or conventional)
    unusual = cx.lenient and name.plain and not (name.stem.capital or name.stem.bold or name.stem.accents)
    return simple or conventional or (unusual and not any(part.kind in ("add", "frac", "sum") for part in inner.walk()))


def apply(cx: Context, tree: Tree, name: Tree, bracket: Tree, primes: int = 0) -> Pending:
    """An unknown function at its arguments."""
    is_index = index_test(cx, name)
    key = spelling(name, is_index)
    indices = [item for item in name.items if is_index(item)]
    template, parts = bracket_template(bracket, "(")
    declared = is_declared(cx, name)
    if declared and key not in cx.table.functions and not cx.lenient:
        raise DeriveError(
            f"{name.written} is not a function", tree.place, f"Declare it as in `{name.written}(x, y): scalar`."
        )
    if not cx.lenient and not declared and name.stem.is_word and key not in {*cx.usage.defined, *cx.expanding}:
        raise DeriveError(
            f"{name.written} is not a known function", name.place, f"Declare it as in `{name.stem.tex}(x): scalar`."
        )
    irregular = not set(template) <= set("(#,; )") or name.stem.letter in (r"\mathcal{N}", r"\Pr")
    if irregular or (declared and key not in cx.table.functions):
        cx.take(name)
        return opaque_term(
            cx, tree, key + "'" * primes + template, [*indices, *parts], scalar=irregular and r"\mid" in template
        )
    cx.functions.add(key)
    function = names.member(cx, name, is_index, function=True)
    arguments = [cx.term(part) for part in parts]
    return function.into(tree, lambda node: Apply(node, *[term.build() for term in arguments], primes=primes))


def name_or_call(cx: Context, tree: Tree) -> Pending:
    """A name, which is looked up once for as long as the same indices are in force."""
    if cx.under_moment is not None or cx.expanding:
        return _name_or_call(cx, tree)
    term = cx.named.get(tree.key)
    if not term:
        count = len(cx.open_sizes)
        term = _name_or_call(cx, tree)
        if count == len(cx.open_sizes):  # Each I has a size of its own.
            cx.named[tree.key] = term
    return Pending(tree, term.build, term.rows, term.columns, term.heads)


def _name_or_call(cx: Context, tree: Tree) -> Pending:
    """Where the formulas also apply a name, as F is in F(c), it stands for that call."""
    key = spelling(tree, never)
    if key in cx.usage.applied and (bracket := _implied_arguments(cx, tree, key)):
        cx.expanding.add(tree.text)
        term = apply(cx, tree, tree, bracket)
        cx.expanding.discard(tree.text)
        return term
    if cx.usage.derivatives and not cx.lenient and (bracket := implied_variables(cx, tree)):
        cx.expanding.add(tree.text)
        term = apply(cx, tree, tree, bracket)
        cx.expanding.discard(tree.text)
        return term
    if key in cx.table.functions and symbols.is_known(cx, key):
        declaration = cx.table.declarations.get(key)
        if not declaration or not declaration.arguments or declaration.arguments.stems & cx.table.functions:
            raise DeriveError(f"{tree.written} is a function, and needs its argument here", tree.place)
        return apply(cx, tree, tree, declaration.arguments)
    return names.name(cx, tree)


def _is_parameter(tree: Tree) -> bool:
    """A name, or its square, as a variance is written."""
    return tree.kind == "name" or (tree.kind == "pow" and tree.parts[0].kind == "name" and tree.parts[1].key == "2")


def _implied_arguments(cx: Context, name: Tree, key: str) -> Tree | None:
    if name.text in cx.expanding or key == r"\sigma" or key in cx.usage.sizes or key in cx.bound:
        return None
    bracket = next((b for b in cx.usage.applied[key] if all(map(_is_parameter, b.parts))), None)
    if not bracket or bracket.text[0] != "(" or name.text in bracket.stems:
        return None
    if key_of(cx, name) not in cx.table.functions if is_declared(cx, name) else built_in(cx, name, name, bracket, name):
        return None
    # The p of a density is also a probability or a size, and an exponent is seldom a function.
    number = key in ("p", "q", "P") or (key in cx.usage.exponents and key not in _FUNCTION_LETTERS)
    called = _is_function(cx, name, name, key, bracket) and cx.is_it(f"{key} alone", "call", "symbol", not number)
    return bracket if called else None
