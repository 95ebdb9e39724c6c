"""E, Var and Cov, and the law that a condition or a subscript takes them under."""

from __future__ import annotations

from collections.abc import Sequence

from derive.errors import DeriveError
from derive.expressions.node import Node
from derive.expressions.nodes import Apply, Covariance, Expectation, Probability, Symbol, Variance
from derive.latex.meaning.context import Context
from derive.latex.meaning.events import averaging, conditional, event
from derive.latex.meaning.opaque import bracket_template
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.sizes import ONE
from derive.latex.meaning.table import never, script_spelling
from derive.latex.meaning.usage import letters_in
from derive.latex.syntax import Tree, letter, unbracketed
from derive.latex.tokens import tokenize
from derive.latex.vocabulary import LETTERS

_SPELLINGS = {"E": r"\mathbb{E}", "Var": r"\operatorname{Var}", "Cov": r"\operatorname{Cov}"}


def moment(cx: Context, tree: Tree, name: str, argument: Tree, scripts: Sequence[Tree]) -> Pending:
    """A moment under a law of its own is opaque. Where all moments have the same law, it may be taken as the law."""
    parts = argument.parts if argument.kind == "group" else (argument,)
    separators = argument.text.split()[1:] if argument.kind == "group" else []
    count = next((k + 1 for k, separator in enumerate(separators) if separator != ","), len(parts))
    if count > 1 + (name != "E"):
        raise DeriveError(f"{name} has too many arguments here", argument.place)
    is_conditional = not cx.lenient and separators[count - 1 :][:1] == ["|"] and ";" not in separators
    law = [*scripts, *(() if is_conditional else parts[count:])]
    cx.laws.add(" ".join([*(() if is_conditional else separators[count - 1 :]), *(part.key for part in law)]))
    if not cx.lenient and not is_conditional and count < len(parts):
        raise DeriveError(f"cannot work with {tree.written}", tree.place, "Write its condition after a bar.")
    if is_conditional:
        plain = argument.having(*parts[:count])
        plain.text = " ".join(argument.text.split()[:count])
        return conditional(cx, moment(cx, tree, name, plain, scripts), parts[count:])
    if law and cx.lenient and (len(cx.usage.trees) > 1 or cx.choose("moments", "apart", "one law") == "apart"):
        return _opaque(cx, tree, name, argument, scripts, count)
    if law:
        _share(cx, tree, law, scripts)
    with averaging(cx):
        terms = [cx.term(part) for part in parts[:count]]
    for part, term in zip(parts, terms, strict=False):
        term.suggest_number()
        if unbracketed(part).kind == "name":
            cx.random.update(head.name for head in term.heads if not head.declared)
    if name == "E":
        return terms[0].into(tree, Expectation)
    for term in terms:
        cx.require(f"take the {'variance' if count == 1 else 'covariance'} of {{}}", term, None, ONE, usual=True)
    make = Variance if count == 1 else Covariance
    return Pending(tree, lambda: make(*[term.build() for term in terms]), terms[0].rows, terms[-1].rows)


def probability(cx: Context, tree: Tree) -> Pending:
    written, scripts, *given = tree.parts
    cx.spell("P", tree.tex)
    cx.laws.add(" ".join(part.key for part in scripts.parts))
    if scripts.parts:
        _share(cx, tree, scripts.parts, scripts.parts)
    with averaging(cx):
        term = event(cx, written)
    return conditional(cx, Pending(tree, lambda: Probability(term.build())), given)


def is_opaque_moment(node: Node) -> bool:
    function = node.args[0] if type(node) is Apply else node
    is_opaque = type(function) is Symbol and function.is_opaque
    return is_opaque and function.name.lstrip("{").startswith(tuple(_SPELLINGS.values()))


def _letters(law: Sequence[Tree]) -> set[str]:
    r"""Also those in a script that is kept as text, such as `x \sim p_\theta`."""
    labels = (part.tex for tree in law for part in tree.walk() if part.kind == "label" and not part.text.isalpha())
    found = {token.text for tex in labels for token in tokenize(tex)} & LETTERS
    return found.union(*map(letters_in, law), *[tree.stems for tree in law])


def _changing(cx: Context) -> set[str]:
    """The letters that a sum or a derivative makes vary, and with which a law may therefore vary."""
    varied = {token.text for name in cx.usage.varied for token in tokenize(name)} & LETTERS
    return varied | cx.usage.varied | cx.usage.varied_stems | cx.bound.keys()


def _opaque(cx: Context, tree: Tree, name: str, argument: Tree, scripts: Sequence[Tree], count: int) -> Pending:
    """An unknown function of all that it is taken of or under, in the shape that the moment has."""
    template, parts = bracket_template(argument, "[") if argument.kind == "group" else ("[#]", [argument])
    inner = sorted(_letters(scripts) & (_changing(cx) | cx.usage.indices))
    terms = [cx.term(part) for part in (*(letter(each, tree) for each in inner), *parts)]
    cx.take(*scripts)
    sign = _SPELLINGS[name] + script_spelling(scripts, never, tex=True)
    text = (f"{{{sign}}}_{{{','.join('#' * len(inner))}}}" if inner else sign) + template
    first, last = terms[len(inner)], terms[len(inner) + count - 1]
    first.suggest_number()
    last.suggest_number()
    rows, columns = first.rows, first.columns if name == "E" else last.rows

    def make() -> Node:
        return Apply(Symbol(text, (rows.dim, columns.dim), ["opaque"]), *[term.build() for term in terms])

    return Pending(tree, make, rows, columns, first.heads if name == "E" else ())


def _share(cx: Context, tree: Tree, law: Sequence[Tree], scripts: Sequence[Tree]) -> None:
    """Takes this law for that of all the moments, which loses nothing if it is so and if it stays fixed."""
    letters, changing = _letters(law), _changing(cx)
    cx.take(*law)
    cx.liberties.add("one law")

    def check() -> None:
        random = {name for name, symbol in cx.symbols.items() if "random" in symbol.properties} - cx.functions
        stems = {token.text for name in random for token in tokenize(name.split("_")[0])} & LETTERS
        if len(cx.laws) > 1 or (cx.usage.random and not letters <= stems):
            problem = "another law is in use beside it"
        elif letters & changing:
            problem = f"its law changes with {min(letters & changing)}"
        elif not cx.lenient and letters & stems and stems - letters:
            problem = f"it averages over {min(letters & stems)} and not over {min(stems - letters)}"
        else:
            for name, usual in (*_SPELLINGS.items(), ("P", "P")) if not cx.lenient else ():
                spelled = cx.table.notation.names.get(name, usual).split("_")[0]
                cx.table.notation.names[name] = spelled + script_spelling(scripts, never, tex=True)
            return
        hint = "If there is only one law, leave out the subscripts. If not, give each mean a name of its own."
        raise DeriveError(f"cannot work with {tree.written}: {problem}", tree.place, hint)

    cx.once_solved.append(check)
