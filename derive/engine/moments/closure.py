"""Expressions whose law is again a named one: linear forms in normal variables, some sums, and entries."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

from derive.engine.moments.conditioning import Aside
from derive.engine.moments.forms import is_linear, is_only_through, reduced, stand_in, tidied
from derive.engine.moments.independence import has_independent_terms
from derive.expressions import nodes as n
from derive.expressions.build import ZERO, add, mul, ones, subtract, transpose
from derive.expressions.distributions import NORMALS
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.expressions.walk import substitute, subterms
from derive.latex.distributions import filled
from derive.latex.printing.write import latex
from derive.premises.model import Model, variables_in
from derive.rules.rule import Rewrite


@dataclass(frozen=True)
class Closure:
    aside: Aside

    def moment(self, node: n.Expectation | n.Probability | n.Entropy, model: Model) -> Rewrite | None:
        """Of a function of one such expression."""
        body = node.args[0]
        if isinstance(body, n.Relation) and variables_in(body.lhs) and variables_in(body.rhs):
            body = body.rebuild([subtract(body.lhs, body.rhs), ZERO])
        if len(node.args) > 1 or not model.are_named(body):
            return None
        is_entropy = type(node) is n.Entropy
        for part in [body] if is_entropy else reversed([*subterms(body)]):
            is_proper = is_entropy or part != body
            if not is_proper or isinstance(part, n.Statement | n.Part) or not variables_in(part) or model.law_of(part):
                continue
            is_all = part.symbols <= body.symbols and is_only_through(body, part)
            if is_all and (law := self.law_of(part, model)):
                z = stand_in(n.Listed() if part.scalar else part, law)
                inner = Model([n.Distributed(z, law), *model.premises])
                found = self.aside.value(node.rebuild([substitute(body, {part: z})]), inner)
                return found and found._replace(reason=f"${latex(n.Distributed(part, law))}$")
        return None

    def mixture(self, node: n.Expectation, model: Model) -> Rewrite | None:
        """A normal density, averaged over a normal mean."""
        inner = node.arg
        if type(inner) is not n.Density or inner.distribution.name not in NORMALS:
            return None
        x, (mean, spread) = inner.args[0], inner.distribution.args
        if variables_in(x) and not variables_in(mean):
            x, mean = mean, x
        law = None if variables_in(x, spread) else self.law_of(mean, model)
        if not law or law.name not in NORMALS:
            return None
        mixed = n.Density(x, n.Distribution(inner.distribution.name, law.args[0], add(spread, law.args[1])))
        return Rewrite(mixed, "a normal whose mean is normal is normal, and the variances add")

    def regression(self, node: n.Conditional, model: Model) -> Rewrite | None:
        """The mean and the variance of one normal variable, given another with which it is jointly normal."""
        moment, (item, *others) = node.moment, node.given
        y, value = item.args if type(item) is n.Equation else (item, item)
        x = moment.args[0]
        if others or not isinstance(moment, n.Expectation | n.Variance) or variables_in(y) != [y]:
            return None
        if not (variables_in(x) and _is_normal(y, model) and _is_normal(n.Add(*map(_as_scalar, (x, y))), model)):
            return None
        shared, spread = n.Covariance(x, y), n.Variance(y)
        gain = n.Div(shared, spread) if y.scalar else mul(shared, n.Inverse(spread))
        if type(moment) is n.Expectation:
            return Rewrite(add(moment, mul(gain, subtract(value, n.Expectation(y)))), "a normal's conditional mean")
        return Rewrite(subtract(moment, mul(gain, transpose(shared))), "a normal's conditional variance")

    def law_of(self, node: Node, model: Model) -> n.Distribution | None:
        if law := model.law_of(node):
            return law
        if node.shape[1] == 1 and _is_normal(node, model):
            mean, spread = (self.aside.value(moment(node), model) for moment in (n.Expectation, n.Variance))
            tidy = reduced if node.scalar else tidied
            return mean and spread and n.Distribution(NORMALS[not node.scalar], tidy(mean.node), tidy(spread.node))
        if type(node) is n.Entry and (whole := model.law_of(node.arg)) and whole.family.entry:
            name, *parameters = whole.family.entry
            return n.Distribution(name, *(filled(text, whole, j=node.args[1]) for text in parameters))
        return _of_sum(node, model)


def _as_scalar(column: Node) -> Node:
    return mul(transpose(ones(column.shape)), column)


def _is_normal(node: Node, model: Model) -> bool:
    """Whether it is linear in variables that are jointly normal."""
    found = model.ancestry(variables_in(node))
    laws = [statement.distribution for x in found if (statement := model.statement_of(x))]
    if len(laws) < len(found) or not is_linear(node):
        return False
    if not all(law.name in NORMALS and is_linear(law.args[0]) and not variables_in(law.args[1]) for law in laws):
        return False
    first = [x for x in found if not model.parents(x)]
    bound = [x for x in found if x.args and not x.symbols <= node.symbols]
    are_samples = all((statement := model.statement_of(x)) and statement.independent for x in bound)
    pairs = (pair for pair in combinations(first, 2) if root(pair[0]) != root(pair[1]) or not model.is_sample(pair[0]))
    return are_samples and all(model.are_independent(*pair) for pair in pairs)


def _of_sum(node: Node, model: Model) -> n.Distribution | None:
    """Independent terms whose laws differ only in the parameter that adds. For a least, an exponential's rate does."""
    is_least = type(node) is n.Smallest or (type(node) is n.Extremum and node.name == "min")
    if isinstance(node, n.Sum | n.Smallest):
        parts, is_apart = node.args[:1], has_independent_terms(node, model)
    else:
        parts = node.args if is_least or type(node) is n.Add else ()
        is_apart = all(model.are_independent(x, n.Listed(*parts[k + 1 :])) for k, x in enumerate(parts))
    found = (law for x in parts if (law := model.law_of(x)))
    laws = [law for law in found if law.name == "exponential"] if is_least else list(filter(None, map(_adding, found)))
    if not is_apart or len(laws) < len(parts) or len({(law.name, *law.args[1:]) for law in laws}) != 1:
        return None
    total, fixed = add(*(law.args[0] for law in laws)), laws[0].args[1:]
    if isinstance(node, n.Binder):
        total = n.Sum(total, *node.args[1:])
        if any(node.index in parameter.symbols for parameter in fixed):
            return None
    return n.Distribution(laws[0].name, tidied(total), *fixed)


def _adding(law: n.Distribution) -> n.Distribution | None:
    """The same law, in the family whose first parameter adds."""
    adds = law.family.adds
    return n.Distribution(adds[0], *(filled(text, law) for text in adds[1:])) if adds else None
