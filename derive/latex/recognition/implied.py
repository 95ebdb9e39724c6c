"""What laws and events say of names: a variable has a support, and a parameter a domain."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive.expressions.distributions import EVERY_FAMILY
from derive.latex.meaning.usage import core
from derive.latex.recognition.applications import applications
from derive.latex.syntax import Tree, has, names, unbracketed
from derive.latex.vocabulary import IF_UNDECLARED, INDICATORS

_RANDOM, _POSITIVE = frozenset({"random"}), frozenset({"positive"})
_CHANCES, _COUNTS = frozenset({"p", "q", r"\theta", r"\pi"}), frozenset("kmnKMN")
_LINKS = frozenset({r"\sigma", r"\Phi", r"\Lambda", "F", "G", "f", "g", "h"})
Implied = Iterator[tuple[Tree, frozenset[str]]]


def implied_properties(trees: Sequence[Tree]) -> dict[str, list[tuple[Tree, frozenset[str]]]]:
    """Names with their properties, by stem."""
    found: dict[str, list[tuple[Tree, frozenset[str]]]] = defaultdict(list)
    for tree in trees:
        for part in tree.walk():
            for name, properties in _implied_by(part) if part.kind in _TELLING else ():
                found[name.text] += [(name, properties)] * (name.kind == "name")
    for each in found.values():  # a count that is drawn has its own support, whatever it is a parameter of
        if any(properties >= {"integer", "nonnegative", "random"} for _, properties in each):
            each[:] = [(name, held - _POSITIVE if "random" not in held else held) for name, held in each]
    for name, properties in (
        *_of_counts(trees, found),
        *_of_random_limits(trees),
        *_of_harmonics(trees),
        *_of_lags(trees),
    ):
        found[name.text].append((name, properties))
    return found


def _of_counts(trees: Sequence[Tree], found: dict[str, list[tuple[Tree, frozenset[str]]]]) -> Implied:
    """The k of P(X > k) is a count if X is one, and is positive if X is."""
    kinds = ("probability", "indicator")
    chances = [part for tree in trees for part in tree.walk() if part.kind in kinds] if found else []
    ranges = [given.stems for given in trees[1:] if given.kind in ("relation", "system")]
    for relation in (part for chance in chances for part in chance.walk() if part.kind == "relation"):
        for side, other in (relation.parts, relation.parts[::-1]):
            held = [frozenset[str]().union(*(p for _, p in found.get(name.text, ()))) for name in names(side)]
            if held and all(each >= {"integer", "random"} for each in held) and not has(side, "frac"):
                sign = held[0] & _POSITIVE if relation.text in ("=", r"\ge") else frozenset()
                for name in (name for name in names(other) if name.plain and name.text in "jkmnrstxyz"):
                    if name.text in "jkmnr" or relation.text == "=":
                        yield name, (sign or frozenset({"nonnegative"})) | {"integer"}
                    elif not any(name.text in stems for stems in ranges):
                        yield name, (sign or frozenset({"nonnegative"})) | {"integer", IF_UNDECLARED}
            elif other.kind in ("name", "add") and (
                side.kind == "bars" or (side.kind == "name" and held[0] >= _POSITIVE | _RANDOM)
            ):
                thresholds = (n for n in names(other) if n.plain and n.text in "acstuxyz" and {n.text} not in ranges)
                yield from ((name, _POSITIVE | {IF_UNDECLARED}) for name in thresholds)


def _of_random_limits(trees: Sequence[Tree]) -> Implied:
    """The N of a sum is random if its mean or variance is taken."""
    limits = {part.parts[2].key for tree in trees for part in tree.walk() if part.kind == "sum"} - {"empty()"}
    for tree in trees if limits else ():
        operands = [call.bracket for call in applications(tree) if call.name.text in ("E", r"\mathbb{E}")]
        operands += [part.parts[0] for part in tree.walk() if (part.kind, part.text) == ("call", "Var")]
        counts = (name for name in map(unbracketed, operands) if name.key in limits and name.text == "N")
        yield from ((name, _RANDOM | {"integer", "nonnegative"}) for name in counts)


def _of_harmonics(trees: Sequence[Tree]) -> Implied:
    r"""In an integral with \pi in it, the n of \sin(n x) counts from 1."""
    integrals = (part for tree in trees for part in tree.walk() if part.kind == "integral")
    for wave in (part for each in integrals if r"\pi" in each.stems for part in each.walk() if part.kind == "call"):
        if wave.text in ("sin", "cos"):
            yield from ((name, _POSITIVE | {"integer"}) for name in names(wave) if name.key in ("m", "n"))


def _of_lags(trees: Sequence[Tree]) -> Implied:
    """The h of a^{j + h}, in a sum over j, is whole."""
    for total in (part for tree in trees for part in tree.walk() if part.kind == "sum"):
        bound = total.parts[1].stems | total.parts[2].stems
        for power in (part for part in total.parts[0].walk() if part.kind == "pow" and part.parts[0].key != "e"):
            exponent = unbracketed(power.parts[1])
            if exponent.kind == "add" and exponent.stems & total.parts[1].stems and not has(exponent, "mul", "frac"):
                lags = (name for name in names(exponent) if name.key in ("h", "k") and name.text not in bound)
                yield from ((name, frozenset({"integer", IF_UNDECLARED})) for name in lags)


_TELLING = frozenset(
    {
        "occurs",
        "relation",
        "takes",
        "distribution",
        "density",
        "distributed",
        "independent",
        "entropy",
        "information",
        "probability",
        "group",
    }
)


def _implied_by(tree: Tree) -> Implied:
    match tree.kind:
        case "occurs":
            yield tree.parts[0], _RANDOM | {"binary"}
        case "takes":
            yield tree.parts[1], _RANDOM
        case "distribution":
            yield from _of_parameters(tree)
        case "density":
            yield tree.parts[0], _support(tree.parts[1])
        case "distributed":
            held = _support(tree.parts[1]) | _RANDOM
            yield tree.parts[0], held
            rows = tree.parts[0].parts if tree.parts[0].kind == "matrix" and "simplex" not in held else ()
            yield from ((row.parts[0], held) for row in rows)
        case "relation" if tree.parts[0].kind == "probability" and tree.parts[1].key == r"\pi":
            yield tree.parts[1], frozenset({"probability"})
        case "probability":
            yield from ((item, _RANDOM) for item in tree.parts[2:])
        case "group":  # of a conditional moment
            signs = tree.text.split()[1:]
            items = tree.parts[: signs.index(";") + 1] if ";" in signs else tree.parts
            sides = (item.parts[0] if item.text == "=" else item for item in items)
            yield from ((side, _RANDOM) for side in sides if "|" in signs)
            usual = (name for name in names(tree.parts[0]) if name.text in ("U", "V", "X", "Y", "Z"))
            yield from ((name, _RANDOM) for name in usual if "|" in signs)
        case "independent" | "entropy" | "information":
            yield from (
                (item, _RANDOM) for part in tree.parts for item in (part.parts if part.kind == "items" else [part])
            )


def _held(declaration: str) -> frozenset[str]:
    return frozenset(declaration.split(", ")[1:])


def _support(distribution: Tree) -> frozenset[str]:
    ends = [part.key for part in distribution.parts] if distribution.text == "uniform" else []
    if ends[:1] == ["0"]:
        return frozenset({"probability"}) if ends[1] == "1" else _POSITIVE
    return _held(EVERY_FAMILY[distribution.text].variable)


def _of_parameters(distribution: Tree) -> Implied:
    family = EVERY_FAMILY[distribution.text]
    if family.name == "uniform" and distribution.parts[0].key == "0":
        yield distribution.parts[1], _POSITIVE
    for parameter, declaration in zip(distribution.parts, family.parameters.values(), strict=False):
        if declaration == "scalar, positive":
            yield from _of_positive(unbracketed(parameter), family.name == "normal", is_whole=True)
        else:
            yield unbracketed(parameter), _held(declaration)
            if parameter.kind == "matrix" and declaration == "K, positive":
                yield from ((row.parts[0], _POSITIVE) for row in parameter.parts)
            elif declaration.endswith(("probability", "simplex")) and parameter.kind != "name":
                yield from _of_chance(parameter)
            elif "integer" in declaration and not has(parameter, "frac", "call", "neg"):
                yield from ((name, _held(declaration)) for name in _polynomial_in(parameter) if name.text in _COUNTS)


def _polynomial_in(tree: Tree) -> Iterator[Tree]:
    """The names that are only added, multiplied and raised to powers."""
    if tree.kind == "name":
        yield tree
    elif tree.kind in ("add", "neg", "mul", "group", "matrix", "row", "pow", "frac"):
        for part in tree.parts[:1] if tree.kind in ("pow", "frac") else tree.parts:
            yield from _polynomial_in(part)


def _of_chance(parameter: Tree) -> Implied:
    r"""The p of 1 - (1 - p)^k is a probability too. Under a link, or as odds or a slope, a letter may be anything."""
    inside = list(_polynomial_in(parameter))
    divisors = {stem for part in parameter.walk() if part.kind == "frac" for stem in part.parts[1].stems}
    if has(parameter, "call", "transpose") or any(call.name.text in _LINKS for call in applications(parameter)):
        return
    is_pure = all(name.text in _CHANCES for name in inside)
    for name in inside:
        if name.text in _CHANCES - divisors and (is_pure or name.text in ("p", "q")):
            yield name, frozenset({"probability"})


def _of_positive(tree: Tree, is_spread: bool, is_whole: bool = False) -> Implied:
    r"""A lone name, the \sigma of \sigma^2, and the Greek factors or lone divisor of a product."""
    if tree.kind == "name" and (is_whole or (tree.stem.letter.startswith("\\") and tree.text != r"\pi")):
        is_matrix = is_spread and (is_whole or tree.stem.capital)
        if tree.stem.letter not in INDICATORS:
            yield tree, frozenset({"positive definite"}) if is_matrix else _POSITIVE
    elif tree.kind == "pow" and unbracketed(tree.parts[1]).key in ("2", "neg(1)", "neg(2)"):
        yield from _of_positive(tree.parts[0], is_spread and tree.parts[1].key != "2", is_whole)
    elif tree.kind in ("mul", "frac") and not has(tree, "transpose", "prime", "group"):
        is_lone = len(tree.stems - {"I", r"\mathbf{I}"}) == 1
        for part in tree.parts:
            yield from _of_positive(part, is_spread and core(part).kind == "name" and core(part).stem.capital, is_lone)
    elif tree.kind == "add":
        yield from (found for part in tree.parts if part.kind == "pow" for found in _of_positive(part, is_spread))
