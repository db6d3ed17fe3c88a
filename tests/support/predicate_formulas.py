"""Random formulas that read the state, and their meaning where a predicate may have no value."""

from tests.support.formulas import FormulaWriter, Naive
from wms_symbolic.data.values.stuck import Cause, Residue, Stuck
from wms_symbolic.errors import NOWHERE
from wms_symbolic.language.trees.formulas import Connective, Val
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import INT, NAT, POS, Container
from wms_symbolic.language.trees.traversal import free_variables

DEAD = Residue(None, Cause("not in use", NOWHERE))


class ReadingNaive(Naive):
    """A predicate without a value is taken as false, or as true if it is `hopeful`."""

    def __init__(self, network):
        super().__init__(network)
        self.places = network.names.places
        self.hopeful = False
        self._values = {}
        held = [value for state in self.states for local in state for value in local[1:]]
        self.largest = max([self.largest, *_numbers(held)])

    def value(self, term, data, state):
        """None if it has none."""
        read = {v: self.places[v] for v in free_variables(term) if v in self.places}
        held = {v: state[agent][index] for v, (agent, index) in read.items()}
        key = term, *held.values(), *data.items()
        if key not in self._values:
            held = {v: DEAD if value is None else value for v, value in held.items()}
            try:
                self._values[key] = self.evaluator.value(term, data | held)
            except Stuck:
                self._values[key] = None
        return self._values[key]

    def denotation(self, formula, universe, data, fixpoints):
        def negated(part):
            self.hopeful = not self.hopeful
            found = universe - self.denotation(part, universe, data, fixpoints)
            self.hopeful = not self.hopeful
            return found

        match formula:
            case Val(term=term) if not free_variables(term).isdisjoint(self.places):
                good = (True, None) if self.hopeful else (True,)
                return frozenset(s for s in universe if self.value(term, data, s) in good)
            case Connective(operator="!", parts=(part,)):
                return negated(part)
            case Connective(operator="=>", parts=(premise, conclusion)):
                return negated(premise) | self.denotation(conclusion, universe, data, fixpoints)
        return super().denotation(formula, universe, data, fixpoints)

    def bounds(self, formula):
        """The states that surely satisfy it, and those that may."""
        sure = self.satisfying(formula)
        self.hopeful = True
        possible = self.satisfying(formula)
        self.hopeful = False
        return sure, possible


def _numbers(values):
    for value in values:
        if isinstance(value, int):
            yield abs(value)
        elif isinstance(value, tuple | frozenset):
            yield from (len(value), *_numbers(value))


class PredicateWriter(FormulaWriter):
    """Half of its subformulas come with a predicate, which may lack a value."""

    def __init__(self, random, system):
        super().__init__(random, system)
        self.agents = system.network.agents
        self.held = [v for agent in self.agents for v in agent.qualified[: len(agent.variables)]]

    def predicate(self, scope=(), depth=1):
        choose = self.random.choice
        if depth and self.random.random() < 0.3:
            left, right = (self.predicate(scope, depth - 1) for _ in range(2))
            return f"({left} {choose(['&&', '||', '=>'])} {right})"
        if not self.held or self.random.random() < 0.2:
            agent = choose(self.agents)
            return f"{agent.name}@{choose(agent.points).name}"
        variable = choose(self.held)
        number, index = self.system.places[variable]
        test, agent = self.comparison(variable, scope), self.agents[number]
        points = [f"{agent.name}@{p.name}" for p in agent.points if index - 1 in p.live]
        if 0 < len(points) < len(agent.points) and self.random.random() < 0.7:
            return f"(({' || '.join(points)}) && {test})"
        return test

    def comparison(self, variable, scope):
        choose, name, sort = self.random.choice, variable.name, variable.sort
        if sort in (POS, NAT, INT):
            other = self.term(choose([sort, NAT]), scope) + choose(["", "", " + 1"])
            return f"{name} {choose(['==', '==', '!=', '<', '>'])} {other}"
        if isinstance(sort, Container) and sort.element in self.sorts:
            element, number = self.term(sort.element, scope), self.term(NAT, scope)
            options = [f"{element} in {name}"]
            if sort.kind == "List":
                entry = f"{name} . {number} == {element}"
                options += [f"{number} < #{name}", f"({number} < #{name} && {entry})"]
                options += [f"head({name}) == {element}"]
            return choose(options)
        if sort in self.sorts:
            return f"{name} {choose(['==', '!='])} {self.term(sort, scope)}"
        agent, index = self.system.places[variable]
        seen = {state[agent][index] for state in self.system.states} - {None}
        texts = sorted(self.system.evaluator.text(value, sort) for value in seen)
        return f"{name} == {choose(texts or [name])}"

    def state(self, depth, scope=(), fixpoints=(), negated=False):
        choose, draw = self.random.choice, self.random.random()
        if depth and draw < 0.2 and len(scope) < 2:
            name, sort = f"v{next(self.names)}", choose([NAT, NAT, *self.sorts])
            inner = (*scope, (name, sort))
            kind, operator = choose([("forall", "=>"), ("exists", "&&")])
            body = self.state(depth - 1, inner, fixpoints, negated)
            body = f"(val({self.predicate(inner[-1:])}) {operator} {body})"
            return f"({kind} {name}: {sort_text(sort)}. {choose(['', '[true*]', '<true>'])}{body})"
        test = f"val({self.predicate(scope)})"
        if not depth and draw < 0.4:
            return test
        rest = super().state(depth, scope, fixpoints, negated)
        return f"({test} {choose(['&&', '||', '=>'])} {rest})" if draw > 0.7 else rest
