"""From the givens to a model: which variables are data, how many there are, and what their laws imply."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from derive.algebra.conditions import needing, plainest
from derive.algebra.domains import domain_conditions
from derive.algebra.entailment import follows, truth
from derive.algebra.rational import shortest_fraction
from derive.algebra.signs import properties
from derive.algebra.terms import join, split
from derive.engine.certified_steps import new_name
from derive.engine.models.statements import Stated, indices, occurrences, stated_laws
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, having, is_zero, number, size, subtract, terms, value_of
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, depends, has, root
from derive.expressions.shapes import Dim, letters
from derive.expressions.walk import ordered_symbols, substitute, subterms
from derive.kernel.model import Model, Source
from derive.kernel.record import Condition
from derive.latex.distributions import density
from derive.latex.printing.write import latex
from derive.latex.scope import Scope
from derive.premises.definitions import equations

_SAMPLE_SIZES = ("n", "m", "N", "M", "J", "K")
_MOST_DRAWN = 8  # in a larger sample of a stated size, means are taken over one member
_EXAMPLE = r"Give one as in --given 'x_i \overset{iid}{\sim} \mathrm{Poisson}(\lambda)'."


def freeing_n(givens: Sequence[Node], scope: Scope) -> dict[Dim, Dim]:
    """Where n was only a guess at the length of a vector, the renaming that leaves it to count a sample."""
    symbols = ordered_symbols(*givens)
    counted = [given for given in givens if type(given) is n.Distributed and indices(given.variable)]
    is_named = any(s.name == "n" for s in symbols) or any("n" in _letters(s) for s in scope.declared)
    if not counted or is_named or any(type(given.variable) is n.Entry for given in counted):
        return {}
    taken = {name for symbol in symbols for name in (symbol.name, *_letters(symbol))}
    return {"n": next(letter for letter in "dpqrsDPQ" if letter not in taken)}


def separated(givens: Sequence[Node], unknowns: Sequence[Node]) -> dict[Node, Node]:
    """Where an unknown such as x_t is tied to x_{t-1}, the model is of one step: each member there is a symbol."""
    step = n.System(*(given for given in conjuncts(*givens) if not has(given, n.Counted)))
    tied = [x for x in unknowns if type(x) is n.Member and len(set(occurrences(x, step))) > 1]
    members = (part for part in subterms(step) if type(part) is n.Member)
    at_step = (member for member in members if any(indices(member) == indices(x) for x in tied))
    return {x: n.Symbol(latex(x), x.shape, properties(x)) for x in at_step}


def named_tuples(givens: Sequence[Node]) -> dict[Node, Node]:
    """A name for each random vector that is written entry by entry, so that a mean can be taken over it."""
    tuples = (s.variable for s in conjuncts(*givens) if type(s) is n.Distributed and type(s.variable) is n.Block)
    found: dict[Node, Node] = {}
    for x in tuples:
        name = new_name("xyz", x.shape, *givens, *found.values()).name
        found[x] = n.Symbol(name, x.shape, properties(x.args[0]))
    return found


def _letters(symbol: Node) -> list[str]:
    return [letter for dim in symbol.shape for letter in letters(dim)]


def read_model(verb: str, givens: Sequence[Node], unknowns: Sequence[Node]) -> Model:
    laws, rest = stated_laws(givens, unknowns)
    _refuse_unclear_laws(verb, laws, rest)
    own = [_for_member(law, unknowns) for law in laws if depends(law.variable, *unknowns)]
    data = [_for_member(law, unknowns) for law in laws if not depends(law.variable, *unknowns)]
    data = [law for law in data if depends(n.System(law.density, *law.needs), *unknowns)]
    prior = _prior(own, unknowns) if verb == "posterior" else []
    _refuse_idle_unknowns(verb, data, unknowns)
    _refuse_impossible_data(data, rest)
    _refuse_random_parents(data if verb == "fisher" else [], laws, unknowns)
    ties = [given for given in equations(rest) if depends(given, *unknowns) and not has(given, n.Functional)]
    if ties and (verb != "mle" or len(ties) >= len(unknowns)):
        hint = "A given may define a parameter, or add one noise to a signal. For mle, it may also tie the unknowns."
        raise DeriveError(f"the given {latex(ties[0])} restricts what is to vary", hint=hint)
    rest = [given for given in rest if given not in ties]
    ranges = _ranges(data, givens, unknowns)
    sources = [_source(law, ranges) for law in (*data, *prior)]
    sources = _with_counts(sources, givens) if verb != "fisher" else sources
    needs = [part for law in (*data, *prior) for need in law.needs for part in _plainly(need)]
    if prior:
        cuts = _cuts(rest, unknowns[0], needs)
        sources[-1] = sources[-1]._replace(support=(*sources[-1].support, *cuts))
    scales = [*_positive_scales(sources[: len(data)], unknowns, rest)]
    needs += scales
    facts = [*(given for given in rest if not has(given, n.Functional, n.Independent)), *dict.fromkeys(needs)]
    is_averaged = verb == "fisher" and all((value_of(last) or 0) <= _MOST_DRAWN for last in ranges.values())
    random = [law for law in data if type(law.density) is n.Density and (is_averaged or _is_tied(law))]
    drawn = [n.Distributed(*law.density.args, independent=bool(indices(law.variable))) for law in random]
    retyped = _retyped([*givens, *unknowns], facts, [root(law.variable) for law in random])
    facts = [fact for fact in facts if type(fact) is n.Equation or not follows(substitute(fact, retyped))]
    facts = [fact for fact in facts if not (fact in needs and depends(fact, *(law.variable for law in random)))]
    facts += [n.Equation(source.counts, source.tally) for source in sources if source.counts]
    return Model(
        tuple(sources[: len(data)]),
        sources[-1] if prior else None,
        (*facts, *drawn),
        (*_unsaid_independence(data, sources, givens), *scales),
        retyped,
        (*needs, *(need for source in sources for need in _granted(source, verb))),
        tuple(_observed_parents(laws, (*data, *prior), unknowns)),
        tuple(ties),
    )


def _cuts(givens: list[Node], x: Node, needs: list[Node]) -> list[Node]:
    """The bounds that cut a prior short. A sign, or a range from 0 to 1, is left to the properties of x."""
    bounds = [s for s in givens if type(s) is n.Comparison and s.sign != r"\ne" and depends(s, x)]
    retyped = _retyped([x], [*bounds, *needs], [])
    known = [substitute(need, retyped) for need in needs]
    return [s for s in bounds if not has(s, n.Functional) and not follows(substitute(s, retyped), known)]


def _positive_scales(data: list[Source], unknowns: Sequence[Node], givens: list[Node]) -> Iterator[Node]:
    r"""Where a support ends at a product such as \beta x_i, each factor of unstated sign is taken to be positive."""
    ends = (end for source in data for bound in source.support for end in bound.args if depends(end, *unknowns))
    for factors in (split(end).scalars for end in ends):
        signs = [n.Comparison(">", base, ZERO) for base, _ in factors if isinstance(base, n.Symbol | n.Member)]
        if len(signs) == len(factors) > 1 and all(truth(sign, givens) is not False for sign in signs):
            yield from (sign for sign in signs if not follows(sign, givens))


def _refuse_unclear_laws(verb: str, laws: list[Stated], others: list[Node]) -> None:
    if not laws:
        raise DeriveError(f"{verb} needs a model, and no given states a distribution", hint=_EXAMPLE)
    for first, second in combinations(laws, 2):
        if first.variable == second.variable:
            raise DeriveError(f"{latex(first.variable)} is given two distributions")
    for given in equations(others):
        if has(given, n.Covariance) and not is_zero(given.rhs):
            hint = "Give the distribution of the whole vector, or of one variable given the other."
            raise DeriveError(f"{latex(given)} does not fix a joint density", hint=hint)


def _is_tied(law: Stated) -> bool:
    """Whether each member must meet an equation, as counts do. The oracle finds such data only by their law."""
    return bool(indices(law.variable)) and any(type(need) is n.Equation for need in law.needs)


def _for_member(law: Stated, unknowns: Sequence[Node]) -> Stated:
    r"""With the index of an unknown such as \theta_k in place of the model's own."""
    names: dict[Node, Node] = {}
    for x in (part for unknown in unknowns for part in subterms(unknown) if type(part) is n.Member):
        found = set(occurrences(x, n.System(law.variable, law.density)))
        if len(found) > 1:
            raise DeriveError(f"the law of {latex(law.variable)} ties several members of the family of {latex(x)}")
        names |= {old: new for each in found for old, new in zip(each.args[1:], x.args[1:], strict=True)}
    if any(old not in indices(law.variable) for old in names):
        raise DeriveError(f"cannot tell which members of {latex(law.variable)} depend on {latex(unknowns[0])}")
    variable, density, *needs = (substitute(part, names) for part in (law.variable, law.density, *law.needs))
    return law._replace(variable=variable, density=density, needs=tuple(needs))


def _prior(own: list[Stated], unknowns: Sequence[Node]) -> list[Stated]:
    x = unknowns[0]
    if len(unknowns) > 1:
        hint = "Ask for each in turn: the others are then held fixed, as in a Gibbs sampler."
        raise DeriveError("a posterior is derived for one variable", hint=hint)
    if not own:
        raise DeriveError(f"{latex(x)} has no prior", hint=rf"Give one as in --given '{latex(x)} \sim ...'.")
    if own[0].variable != x:
        raise DeriveError(f"the prior is that of {latex(own[0].variable)}, and not of {latex(x)}", hint="Ask for that.")
    return own


def _refuse_idle_unknowns(verb: str, data: list[Stated], unknowns: Sequence[Node]) -> None:
    whole = n.System(*(part for law in data for part in (law.density, *law.needs)))
    for x in unknowns:
        if not depends(whole, x):
            raise DeriveError(f"the distribution of no data depends on {latex(x)}", hint=_EXAMPLE)
        if properties(root(x)) & {"integer", "size"} or ("binary" in properties(x) and verb != "posterior"):
            raise DeriveError(f"{latex(x)} is a whole number, and only a parameter that varies smoothly is derived")


def _refuse_impossible_data(data: list[Stated], givens: list[Node]) -> None:
    seen = {given.lhs: given.rhs for given in equations(givens) if not given.rhs.symbols}
    for law in (law for law in data if law.variable in seen):
        for need in (need for need in law.needs if depends(need, law.variable)):
            if not (there := substitute(need, seen)).symbols and truth(there, ()) is False:
                said = f"{latex(law.variable)} = {latex(seen[law.variable])} cannot be observed"
                raise DeriveError(f"{said}: its distribution needs that {Condition(need).prose.replace('$', '')}")


def _refuse_random_parents(data: list[Stated], laws: list[Stated], unknowns: Sequence[Node]) -> None:
    """A mean over the data is taken one source at a time, so none may depend on a random variable."""
    for law, other in product(data, laws):
        is_parent = type(law.density) is n.Density and depends(law.density.distribution, other.variable)
        if is_parent and not depends(other.variable, *unknowns):
            said = f"the law of {latex(law.variable)} depends on the family of {latex(other.variable)}, which is random"
            hint = "Leave out the distribution of a covariate, to have the information at its values."
            raise DeriveError(said, hint=hint if other is not law else None)


def _ranges(data: list[Stated], givens: Sequence[Node], unknowns: Sequence[Node]) -> dict[tuple[Node, Node], Node]:
    """The last value of each index of each sample. An index that every unknown has is left free."""
    parts = [part for given in givens for part in subterms(given)]
    taken = {name for part in parts if type(part) is n.Symbol for name in (part.name, *_letters(part))}
    wanted = [(law, i) for law in data for i in indices(law.variable) if not all(i in x.symbols for x in unknowns)]
    found = {(law.variable, i): last for law, i in wanted if (last := _stated_count(law, i, parts))}
    for law, i in wanted:
        if (law.variable, i) not in found:
            shared = next((last for (_, other), last in found.items() if other == i), None)
            wishes = [i.name.upper()] * (i.name in ("n", "m")) + [*_SAMPLE_SIZES]
            name = next((name for name in wishes if name not in taken), f"n_{{{len(taken)}}}")
            found[law.variable, i] = shared or size(name)
            taken.add(name)
    return found


def _stated_count(law: Stated, index: Node, parts: list[Node]) -> Node | None:
    """By its own statement, by the vector whose entries it is, or by a sum over it or a covariate in a given."""
    x = law.variable
    if law.members:
        return size(law.members)
    for entry in subterms(n.System(x, law.density)):
        if type(entry) is n.Entry and entry.args[1] == index:
            return size(entry.arg.shape[0])
    alike = [m for m in subterms(n.System(x, law.density)) if type(m) is n.Member and index in m.args[1:]]
    for total, own in product((part for part in parts if isinstance(part, n.Counted)), alike):
        for member in occurrences(own, total.arg):
            if (index, total.index) in zip(own.args[1:], member.args[1:], strict=False):
                return total.upper
    counts = (part.lhs for part in parts if type(part) is n.Equation and part.lhs.data[:1] == ("n",))
    return next((count for count in counts if not depends(law.density, count)), None)


def _source(law: Stated, ranges: dict[tuple[Node, Node], Node]) -> Source:
    """A sample that depends on its own past starts where that past is known."""
    x, members = law.variable, []
    for i in indices(x):
        if last := ranges.get((x, i)):
            earlier = (at for member in occurrences(x, law.density) for at in member.args[1:] if i in at.symbols)
            lag = max((-(value_of(terms(at)[-1]) or 0) for at in earlier), default=0)
            members.append((i, n.Range(number(1 + lag), last)))
    bounds = [part for need in law.needs for part in _plainly(need) if type(part) is n.Comparison and depends(part, x)]
    return Source(x, law.density, tuple(bounds), tuple(members))


def _with_counts(sources: list[Source], givens: Sequence[Node]) -> list[Source]:
    """Names the counts of the categories in each sample that has the same chances throughout."""
    found, beside = [], list(givens)
    for source in sources:
        law = source.distribution
        if law and law.name == "categorical" and law.symbols.isdisjoint(i for i, _ in source.members):
            name = new_name("chg", law.args[0].shape, *beside)
            beside.append(name)
            found.append(source._replace(counts=n.Symbol(name.name, name.shape, ["nonnegative"])))
        else:
            found.append(source)
    return found


def _plainly(need: Node) -> Sequence[Node]:
    """As comparisons, where it is about more than a name."""
    subject = need.args[0]
    if need.data == ("simplex",) and type(subject) is n.Block:
        return [part for chance in subject.args for part in plainest(having(chance, "positive"))]
    if need.data == ("integer",) and type(subject) is n.Block:
        return ()
    if need.data == ("positive definite",) and len(chain := split(subject).chain) == 1:
        matrix = chain[0].args[0] if type(chain[0]) is n.Inverse else chain[0]
        scale = plainest(n.Comparison(">", join(split(subject).scale), ZERO))
        return [*scale, *needing(matrix, "positive definite")]
    if type(need) is n.HasProperty and not isinstance(subject, n.Symbol | n.Member):
        if need.name != "probability" or subject.data in (("sigmoid",), ("Phi",)):
            return ()
        sides = (subject, subtract(ONE, subject))
        return [part for side in sides for part in plainest(n.Comparison(">", side, ZERO))]
    if type(need) is n.Comparison and need.sign == "<" and subject.scalar:
        width = shortest_fraction(subtract(need.rhs, subject))
        return plainest(need if type(width) is n.Add else n.Comparison(">", width, ZERO))
    return (need,) if type(need) is n.Equation else plainest(need)


def _granted(source: Source, verb: str) -> Iterator[Node]:
    """Inside its support a density is positive, and its formula has a value. A mean takes no account of a kink."""
    formula = density(source.distribution, source.density.args[0]) if source.distribution else source.density
    yield from (n.Comparison(">", formula, ZERO), *domain_conditions(formula))
    kinks = (part.args[0] for part in subterms(formula) if part.data == ("abs",) and verb == "fisher")
    yield from (n.Comparison(r"\ne", kink, ZERO) for kink in kinks)
    factors = (base for base, _ in split(formula).scalars if isinstance(base, n.Binomial | n.Pow))
    yield from (n.Comparison(">", factor, ZERO) for factor in factors)


def _observed_parents(laws: list[Stated], used: Sequence[Stated], unknowns: Sequence[Node]) -> Iterator[Node]:
    """The random variables that others depend on. They are held fixed, and not averaged over."""
    for law in (law for law in laws if not depends(law.variable, *unknowns)):
        if any(depends(other.density, law.variable) and root(other.variable) != root(law.variable) for other in laws):
            yield from [law.variable] * any(depends(other.density, law.variable) for other in used)


def _retyped(givens: Sequence[Node], facts: Sequence[Node], random: Sequence[Node]) -> dict[Node, Node]:
    """Each symbol with what the facts say of its sign, and random only if a mean is to be taken over it."""
    gained: dict[Node, set[str]] = {symbol: {"random"} for symbol in random}
    orders = [fact for fact in facts if type(fact) is n.Comparison and fact.sign != r"\ne"]
    bounds = {(*fact.args[:: 1 if -1 in fact.sign.gaps else -1], 0 in fact.sign.gaps) for fact in orders}
    for small, x, may_be_equal in bounds:
        if small == ZERO and (type(x) is n.Symbol or (type(x) is n.Member and indices(x))):
            sign = "nonnegative" if may_be_equal else "probability" if (x, ONE, False) in bounds else "positive"
            gained.setdefault(root(x), set()).add(sign)
    for fact in facts:
        if fact.data in (("positive definite",), ("integer",)) and type(fact.args[0]) in (n.Symbol, n.Member):
            gained.setdefault(root(fact.args[0]), set()).add(fact.data[0])
    found: dict[Node, Node] = {}
    for s in ordered_symbols(*givens):
        held = s.properties - {"random"} | gained.get(s, set())
        if held != s.properties and not s.is_counter:
            found[s] = n.Symbol(s.name, s.shape, held, s.tex, s.notation)
    return found


def _unsaid_independence(data: list[Stated], sources: list[Source], givens: Sequence[Node]) -> Iterator[Node]:
    """Of the members of a sample, and of samples of which neither depends on the other."""
    for law, source in zip(data, sources, strict=False):
        if source.members and not law.independent and len(set(occurrences(law.variable, law.density))) <= 1:
            x, i = law.variable, source.members[0][0]
            other = substitute(x, {i: n.Symbol(i.data[0] + "'", properties=["index"])})
            is_named = type(law.density) is n.Density
            yield n.Distributed(*law.density.args, independent=True) if is_named else _apart(x, other)
    stated = [given.symbols for given in givens if type(given) is n.Independent]
    for a, b in combinations(data, 2):
        is_linked = depends(a.density, b.variable) or depends(b.density, a.variable)
        if not is_linked and not any({root(a.variable), root(b.variable)} <= symbols for symbols in stated):
            yield _apart(a.variable, b.variable)


def _apart(one: Node, other: Node) -> Node:
    return n.Independent(n.Listed(one), n.Listed(other), n.Listed())
