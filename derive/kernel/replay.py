"""Replays the lines of a derivation. Each must follow, by its certificates, from the problem and those before it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from derive.algebra.canonical import SYMMETRIC
from derive.algebra.linear_facts import holds
from derive.algebra.scopes import lacking, may_suppose, written_facts
from derive.algebra.signs import properties
from derive.expressions import nodes as n
from derive.expressions.build import add, zero
from derive.expressions.node import Node
from derive.expressions.queries import alternatives, conjuncts, depends, has, has_inequality, is_statement
from derive.expressions.relations import Sign
from derive.expressions.walk import substitute, subterms
from derive.kernel.bounds import check_bound
from derive.kernel.citations import check_citation
from derive.kernel.equation_moves import check_move
from derive.kernel.orders import chain_shows
from derive.kernel.problem import SENSES, Problem
from derive.kernel.proportions import check_proportion
from derive.kernel.record import Certificate, Inference, Step
from derive.kernel.refusals import insist, insist_on
from derive.kernel.tester import Tester
from derive.rules.assumptions import inside
from derive.rules.bounds.order import as_order

Links = dict[Node, list[Node]]  # from an expression to those that equal it, and from a statement to its consequences


class Replay:
    def __init__(self, problem: Problem, given: Sequence[Node] = ()) -> None:
        """`given` are the statements that the lines may start from, beside the premises and constraints."""
        self.problem = problem
        self.tester = Tester(
            problem.premises, [] if is_statement(problem.expr) or has_growing_sum(problem.expr) else [problem.expr]
        )
        self.links: Links = defaultdict(list)  # of all that has been checked
        self.unequal: list[Certificate] = []  # the bounds and proportions that have been checked
        self.suppositions: list[Certificate] = []  # that derivatives are zero
        self.conclusions: set[Node] = set()  # the lines that are yet to be tested against the problem
        self._known = {*given, *conjuncts(*given, *problem.premises, *problem.constraints)}
        self._supposing: dict[tuple[Node, ...], Links] = defaultdict(lambda: defaultdict(list))  # a proof's premise
        self._inner: dict[tuple[Node, ...], Replay] = {}  # of the lines that suppose one thing more
        self._checked: set[Certificate] = set()
        self._proved: set[Certificate] = set()  # those that need no oracle

    def lines(self, steps: Sequence[Step], last: Node | None = None) -> None:
        for step in steps:
            insist(step.before is None or step.before == last, "{} does not continue the line before it", step.expr)
            self._under(step.supposing, step)._line(step)
            last = step.expr

    @cached_property
    def _facts(self) -> tuple[Node, ...]:
        """All that a bound may rest on."""
        return (*self.problem.premises, *written_facts(self.problem.expr))

    def _under(self, supposed: tuple[Node, ...], step: Step) -> Replay:
        if not supposed:
            return self
        insist(self.problem.verb == "prove", "nothing may be supposed for {}", step.expr)
        if supposed[:1] not in self._inner:
            problem = replace(self.problem, premises=(*self.problem.premises, supposed[0]))
            self._inner[supposed[:1]] = Replay(problem)
        lines = n.System(*(line for c in step.evidence for line in (c.before, c.after)))
        insist(self._may_suppose(supposed[0], lines), "{} may not be supposed of {}", supposed[0], step.expr)
        return self._inner[supposed[:1]]._under(supposed[1:], step)

    def _may_suppose(self, statement: Node, line: Node) -> bool:
        """The premise of an implication that is claimed is about all outcomes."""
        claimed = (link for link in conjuncts(self.problem.expr) if type(link) is n.Implies)
        premises = (case for link in claimed for side in link.args[: 1 + link.both_ways] for case in alternatives(side))
        return may_suppose(statement, line) or (has_inequality(self.problem.expr) and statement in conjuncts(*premises))

    def _line(self, step: Step) -> None:
        self.lines(step.substeps, step.before)
        evidence, line = step.evidence, step.expr
        cited = {certificate.rule for certificate in evidence}
        insist(step.rule is None or step.rule in cited, f"the rule {step.rule} has no part in {{}}", line)
        stated = {condition.statement for condition in step.conditions}
        insist(all(stated.issuperset(c.conditions) for c in evidence), "a condition of {} is lost", line)
        links = self._certificates(step)
        if step.sign not in (Sign.EQUAL, Sign.PROPORTIONAL) or has_inequality(self.problem.expr):
            for each in dict.fromkeys(side for c in evidence for side in (c.before, c.after) if not is_statement(side)):
                lack = lacking(each, stated, self.problem.expr, self._facts)
                insist(lack is None, "{} needs {}, which the claim does not say", each, lack or each)
        if step.before is not None and step.sign is not Sign.EQUAL:
            unequal = [certificate for certificate in evidence if certificate.sign is not Sign.EQUAL]
            is_shown = not is_statement(line) and chain_shows(step.before, step.sign, line, links, unequal)
            insist(is_shown, f"nothing shows that {{}} {step.sign} {{}}", step.before, line)
        elif step.before is not None:
            insist(leads(step.before, line, links), "nothing leads from {} to {}", step.before, line)
            if not any(certificate.uses for certificate in evidence):
                self.links[step.before].append(line)
        elif is_statement(line) and not self.is_known(line):
            starts = [c.after if c.relation in _BRINGING_IN else c.before for c in evidence]
            starts = [start for start in starts if self.is_known(start)]
            reached = [
                p for p in (line, *conjuncts(line)) if self.is_known(p) or any(leads(s, p, links) for s in starts)
            ]
            insist(line in reached or len(reached) == len(conjuncts(line)), "nothing leads to {}", line)
        if is_statement(line):
            self._known.update((line, *conjuncts(line)))

    def shows(self, statement: Node) -> bool:
        """Whether the statement is evident, or a chain of the lines so far has its sign between its sides."""
        if type(statement) is n.Proportion:
            return chain_shows(
                statement.lhs, statement.sign, statement.rhs, self.links, self.unequal, statement.args[2:]
            )
        if isinstance(statement, n.System | n.Either):
            return (all if type(statement) is n.System else any)(map(self.shows, statement.args))
        if type(statement) is n.Implies:
            ways = [statement.args, statement.args[::-1]][: 1 + statement.both_ways]
            return all(self._shows_where(conjuncts(case), then) for given, then in ways for case in alternatives(given))
        order = as_order(statement)
        return bool(order and chain_shows(*order, self.links, self.unequal)) or holds(statement, self._facts)

    def _shows_where(self, supposed: Sequence[Node], statement: Node) -> bool:
        if not supposed:
            return self.shows(statement)
        if not all(self._may_suppose(each, statement) for each in supposed):
            return False
        inner = self._inner.get((supposed[0],))
        is_shown = inner is not None and inner._shows_where(supposed[1:], statement)
        return is_shown or holds(statement, (*self._facts, *supposed))

    def is_known(self, statement: Node) -> bool:
        is_trivial = type(statement) is n.Equation and statement.lhs == statement.rhs
        return is_trivial or statement in self._known or self._known.issuperset(conjuncts(statement))

    def _is_in_some_case(self, statement: Node) -> bool:
        if statement in self._known:
            return True
        return self.problem.verb != "prove" and any(statement in alternatives(known) for known in self._known)

    def _certificates(self, step: Step) -> Links:
        """Checks the line's certificates, and returns what they link."""
        evidence = step.evidence
        # Of a run of equalities, only the ends are shown, so only they are put to the oracle.
        is_run = step.before is not None and all(c.relation is Inference.EQUALS and not c.uses for c in evidence)
        links: Links = defaultdict(list)
        for certificate in evidence:
            if certificate not in self._checked:
                self._check(certificate, is_run)
                self._checked.add(certificate)
            if certificate.relation is Inference.IMPLIES:
                _link(links, certificate.before, certificate.after, certificate.relation)
            elif certificate.relation not in _BRINGING_IN and certificate.sign is Sign.EQUAL:
                _link(links, certificate.before, certificate.after, Inference.EQUALS)
        if is_run and step.before and step.certificates:
            if not self._proved.issuperset(evidence):
                self.tester.equal(step.before, step.expr, [c.statement for c in step.conditions])
            _link(self.links, step.before, step.expr, Inference.EQUALS)
        return links

    def _check(self, certificate: Certificate, is_tested_later: bool) -> None:
        before, relation, after = certificate.before, certificate.relation, certificate.after
        rule = self.problem.rules.get(certificate.rule or "")
        insist(rule or certificate.rule is None, f"there is no rule {certificate.rule}")
        for used in certificate.uses:
            insist(self._is_in_some_case(used), "{} is used, and has not been shown", used)
        if relation is Inference.EQUALS:
            assuming = (*certificate.uses, *certificate.conditions)
            unproved = check_citation(certificate, rule) if rule else [(before, after)]
            for old, new in unproved:
                self.tester.on_every_branch(old, new, (*assuming, *_ranges_round(old, before)))
            if not unproved:
                self._proved.add(certificate)
            elif is_tested_later:
                return
            else:
                self._equal_using(certificate, before, after)
        elif relation is Inference.PROPORTIONAL and certificate.rule == "likelihood-times-prior":
            is_bayes = self.problem.verb == "posterior" and type(before) is n.Law and after == self.problem.expr
            insist(is_bayes, "{} is not the likelihood times the prior", after)
            return
        elif relation is Inference.BOUNDS:
            insist(rule and not certificate.uses, "no rule bounds {}", before)
            assert rule
            check_bound(certificate, rule, self._facts, self.shows)
            self.unequal.append(certificate)
            if certificate.sign is Sign.EQUAL:
                _link(self.links, before, after, Inference.EQUALS)
            return
        elif relation is Inference.PROPORTIONAL:
            check_proportion(certificate, self.tester)
            self.unequal.append(certificate)
            return
        elif relation is not Inference.IMPLIES:
            _BRINGING_IN[relation](self, certificate)
            self._known.add(after)
            return
        elif certificate.rule == "transitive":
            under = self._supposing[(before,)]
            links = {node: [*self.links.get(node, ()), *under.get(node, ())] for node in (*self.links, *under)}
            insist(type(after) is n.Equation and leads(after.lhs, after.rhs, links), "no chain shows {}", after)
        else:
            check_move(certificate, self.tester)
        is_supposed = self.problem.verb == "prove" and set(certificate.uses) - {before}
        _link(self._supposing[certificate.uses] if is_supposed else self.links, before, after, relation)

    def _equal_using(self, certificate: Certificate, left: Node, right: Node) -> None:
        values = {used.args[0]: used.args[1] for used in certificate.uses if _gives_value(used)}
        values |= {change: change for change in (n.Differential(x, x) for x in values)}
        assuming = (*certificate.uses, *certificate.conditions)
        self.tester.equal(substitute(left, values), substitute(right, values), assuming)

    def _case(self, certificate: Certificate) -> None:
        options, case = certificate.before, certificate.after
        insist(options in self._known and case in alternatives(options), "{} is not a case of {}", case, options)

    def _conclusion(self, certificate: Certificate) -> None:
        self.conclusions.add(certificate.after)

    def _naming(self, certificate: Certificate) -> None:
        insist(type(certificate.after) is n.Equation, "{} names nothing", certificate.after)
        (name, value), problem = certificate.after.args, self.problem
        taken = n.System(problem.expr, *problem.premises, *problem.constraints, value).symbols
        insist(type(name) is n.Symbol and name not in taken, "{} is not a new name", name)
        self._equal_using(certificate, certificate.before, value)

    def _stationary(self, certificate: Certificate) -> None:
        """The function is the objective or its logarithm, with any terms that its multipliers bring."""
        function, equation, bindings = certificate.before, certificate.after, certificate.bindings
        objective, x = self.problem.expr, bindings["unknown"]
        insist(self.problem.verb in SENSES and x in self.problem.unknowns, "nothing says that {}", equation)
        plain = substitute(function, {m: zero(m.shape) for m in bindings.get("multipliers", ())})
        self.tester.equal(n.Call("log", objective) if bindings.get("is_logarithm") else objective, plain)
        slope: Node = n.Derivative(function, x, self.problem.row_gradients and not x.scalar)
        if "diagonal" in properties(x) and not x.scalar:
            slope = n.Diag(slope)
        elif bindings.get("is_symmetrised") and properties(x) & SYMMETRIC:
            slope = add(slope, n.Transpose(slope))
        self.tester.equal(n.Equation(slope, zero(slope.shape)), equation)
        self.suppositions.append(certificate)

    def _at_edge(self, certificate: Certificate) -> None:
        """The function is the log-likelihood, and the data are possible there. Rivals test that it is the edge."""
        function, x = certificate.before, certificate.bindings["unknown"]
        model, is_value = self.problem.model, type(certificate.after) is n.Equation and certificate.after.lhs == x
        insist(self.problem.verb == "mle" and is_value, "nothing says that {}", certificate.after)
        assert model
        self.tester.equal(n.Call("log", self.problem.expr), function)
        slope = n.Comparison(">" if certificate.bindings["rises"] else "<", n.Derivative(function, x), zero(x.shape))
        bounds = (bound for source in model.data for bound in source.support if depends(bound, x))
        for claim in (slope, *(substitute(bound, {x: certificate.after.args[1]}) for bound in bounds)):
            insist_on(self.tester.oracle.holds_widely(claim), "{}", claim)
        self.suppositions.append(certificate)


_BRINGING_IN = {
    Inference.AT_EDGE: Replay._at_edge,
    Inference.CASE: Replay._case,
    Inference.NAMES: Replay._naming,
    Inference.CONCLUDES: Replay._conclusion,
    Inference.STATIONARY: Replay._stationary,
}


def has_growing_sum(expr: Node) -> bool:
    """Whether it is too long for the oracle to add up near its limit, so that only its lines can be tested."""
    limits = (part for part in subterms(expr) if type(part) is n.Limit) if has(expr, n.Limit) else ()
    return any(type(p) is n.Sum and limit.index in p.domain.symbols for limit in limits for p in subterms(limit))


def _ranges_round(part: Node, line: Node) -> list[Node]:
    """What the variables of the integrals and series that hold the part meet."""
    binders = (
        (node for node in subterms(line) if isinstance(node, n.Integral | n.Series)) if has(line, n.Binder) else ()
    )
    return [c for node in binders if node.index in part.symbols and part in subterms(node.arg) for c in inside(node)]


def _gives_value(statement: Node) -> bool:
    name = statement.args[0]
    is_named = type(statement) is n.Equation and isinstance(name, n.Symbol | n.Member | n.Entry)
    return is_named and not depends(statement.args[1], name)


def _link(links: Links, before: Node, after: Node, relation: Inference) -> None:
    links[before].append(after)
    if relation is Inference.EQUALS:
        links[after].append(before)
        for old, new in zip(before.args, after.args, strict=True) if type(before) is n.System else ():
            _link(links, old, new, relation)


def leads(start: Node, goal: Node, links: Links, passed: frozenset[Node] = frozenset()) -> bool:
    """Whether the links lead to the goal: in every case, where they pass through alternatives."""
    reached, waiting = {start}, [start]
    while waiting:
        node = waiting.pop()
        if node == goal or node in alternatives(goal):
            return True
        is_split = type(node) is n.Either and node not in passed
        if is_split and all(leads(case, goal, links, passed | {node}) for case in node.args):
            return True
        waiting += [new for new in links.get(node, ()) if new not in reached]
        reached.update(waiting)
    return False
