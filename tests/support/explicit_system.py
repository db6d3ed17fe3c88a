"""A transition system without BDDs: Python sets of the states that the stepper finds."""

from functools import cache
from math import inf

from wms_symbolic.data.values.stuck import Cause, Residue, Stuck
from wms_symbolic.errors import NOWHERE
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.graphs import grouped, reachable
from wms_symbolic.network.labels import label_text
from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.transition_system import TransitionSystem


class Triples(frozenset):
    """Steps as (source, label, target)."""

    def post(self, states):
        return frozenset(target for source, _, target in self if source in states)

    def pre(self, states, within):
        return within & {source for source, _, target in self if target in states}

    def enabled(self, within):
        return within & {source for source, _, _ in self}

    def forward(self, states, within):
        while new := (self.post(states) & within) - states:
            states |= new
        return states

    def backward(self, states, within):
        while new := self.pre(states, within) - states:
            states |= new
        return states


class Unchanged:
    def of(self, states):
        return states

    def past(self, index, states):
        return states

    def changing(self, steps):
        return steps


class Listed:
    def __init__(self, system):
        self.system = system

    def __len__(self):
        return len(self.system.points)

    def states(self):
        return self.system.states(self.system.universe)

    def transitions(self):
        for label, steps in grouped(self.system.all_steps(), lambda step: step[1]).items():
            yield label_text(label, self.system.network.evaluator), [(s, t) for s, _, t in steps]


class Explicit(TransitionSystem):
    """A set has indices of `points`, which are a state of the network and one of an automaton.

    `automaton(memory, label)` gives the next memory, from 0 on, or None to forbid the step.
    Each call of `explore` with little work finds one more layer, so that early answers are tried.
    """

    empty = frozenset()
    initial = frozenset([0])

    def __init__(self, network, automaton=lambda memory, label: 0):
        self.network, self._automaton = network, automaton
        self.monitor = Monitor()
        self._stepper = Stepper(network)
        self.points = list(reachable((network.initial, 0), self._successors))
        self._numbers = {point: number for number, point in enumerate(self.points)}
        self.universe = frozenset(self._numbers.values())
        self.reached, self.complete = self.initial, False
        self.steps = cache(self._steps)

    def _leaving(self, point, rule):
        for step in self._stepper.steps_by(point[0], rule):
            if (memory := self._automaton(point[1], step.label)) is not None:
                yield step.label, (step.target, memory)

    def _successors(self, point):
        return [to for rule in self.network.exact_rules() for _, to in self._leaving(point, rule)]

    def _steps(self, rule):
        return Triples(
            (source, label, self._numbers[to])
            for source, point in enumerate(self.points)
            for label, to in self._leaving(point, rule)
        )

    def explore(self, work=inf):
        found = self.all_steps().post(self.reached) if work < 1000 else self.universe
        self.reached |= found
        self.complete = self.reached == self.universe
        return self.complete

    def learn(self, states):
        return self.universe

    def fresh(self):
        return Explicit(self.network, self._automaton)

    def recover(self):
        pass

    def tidy(self):
        pass

    def minus(self, states, others):
        return states - others

    def count(self, states):
        return len(states)

    size = count

    def one(self, states):
        return frozenset([min(states)])

    def pick(self, states):
        return next(self.states(states))

    def states(self, states):
        return (self.points[number][0] for number in sorted(states))

    def singleton(self, state):
        return frozenset(number for number in self.universe if self.points[number][0] == state)

    def ranked(self, states, ranks):
        return map(list(self.states(states)).__getitem__, ranks)

    def values(self, expression, states):
        def value(number):
            state, dead = self.points[number][0], Residue(None, Cause("not in use", NOWHERE))
            held = {v: state[agent][index] for v, (agent, index) in expression.places.items()}
            try:
                environment = {v: dead if own is None else own for v, own in held.items()}
                return (expression.evaluator or self.network.evaluator).value(
                    expression.term, environment
                )
            except Stuck:
                return None

        return {key: frozenset(part) for key, part in grouped(sorted(states), value).items()}

    def view(self, expressions):
        return Unchanged()

    def labelled(self, rule):
        by_label = grouped(self.steps(rule), lambda step: step[1])
        return {label: Triples(steps) for label, steps in by_label.items()}

    def steps_with(self, rule, label):
        return self.labelled(rule).get(label)

    def join(self, steps):
        return Triples(step for part in steps for step in part)

    def all_steps(self):
        return self.join(map(self.steps, self.network.exact_rules()))

    basic_steps = all_steps

    def feedback(self, steps):
        return Triples(step for step in steps if step[2] <= step[0])

    def transitions(self, hidden=frozenset()):
        assert not hidden
        return len(self.all_steps())

    def graph(self, hidden=frozenset()):
        assert not hidden
        return Listed(self)
