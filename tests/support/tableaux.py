"""Decides linear-time formulas on the stepper's graph, by the textbook's tableau.

    Tableau(Runs(network), parsed("G F {a}")[0]).holds("weak")

A node is a state with an atom: the set of those formulas of the closure that look ahead, and are
true there. A run has just one accepted path of nodes, which repeats as soon as the run does. So
the distance to a fair component is the least stem of any counterexample.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import networkx

from tests.support.formulas import Naive
from tests.support.temporal import TRUE, ground, truths
from wms_symbolic.api.states.state_expressions import read_expression
from wms_symbolic.data.values.stuck import Cause, Residue
from wms_symbolic.errors import NOWHERE, Source
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.language.reading import read_property
from wms_symbolic.language.trees.terms import BOOL
from wms_symbolic.network.parts import Step

_UNUSED = Residue(None, Cause("not in use", NOWHERE))


class Runs:
    """The steps from each state. A deadlock has one without a label or an agent, to itself."""

    def __init__(self, network):
        self.network, self.naive, stepper = network, Naive(network), Stepper(network)
        self.steps = {s: stepper.steps(s) or [Step(s, None, (), (), s)] for s in self.naive.steps}
        self.able = {s: {a for step in self.steps[s] for a in step.agents} for s in self.steps}
        self.where = cache(self._where)

    def _where(self, leaf):
        """The states, or the labels, for which a leaf is true."""
        kind, text = leaf
        if kind == "step":
            formula = read_property(Source("leaf", f"<{text}>true"), self.network.specification)
            return self.naive.denotation(formula.formula.path, frozenset(self.naive.labels), {}, {})
        expression = read_expression(self.network, text, BOOL)

        def value(state):
            held = {v: state[agent][index] for v, (agent, index) in expression.places.items()}
            values = {v: _UNUSED if own is None else own for v, own in held.items()}
            return self.network.evaluator.value(expression.term, values)

        return frozenset(filter(value, self.steps))

    def leaf(self, leaf, step):
        return (step.source if leaf[0] == "val" else step.label) in self.where(leaf)

    def is_run(self, stem, loop):
        steps = [*stem, *loop]
        sources = [self.network.initial, *(step.target for step in steps)]
        return [step.source for step in [*steps, loop[0]]] == sources and all(
            step in self.steps[step.source] for step in steps
        )

    def starved(self, steps, fairness):
        """The agents to which it is unfair to take just these steps for ever."""
        if not fairness:
            return set()
        able = (self.able[step.source] for step in steps)
        owed = set.intersection(*able) if fairness == "weak" else set.union(*able)
        return owed.difference(*(step.agents for step in steps))

    def satisfies(self, tree, stem, loop):
        return truths(ground(tree), [*stem, *loop], len(stem), self.leaf)[0]

    def lassos(self, most, path=()):
        """Each stem and loop with at most so many steps together."""
        state = path[-1].target if path else self.network.initial
        yield from ((path[:i], path[i:]) for i, step in enumerate(path) if step.source == state)
        for step in self.steps[state] if len(path) < most else ():
            yield from self.lassos(most, (*path, step))


class Edge(NamedTuple):
    """`owed` are the untils that are true at the source, and that this step does not fulfil."""

    source: tuple
    step: Step
    owed: frozenset
    target: tuple


def core(tree):
    """The same ground formula with only `true`, `!`, `&&`, `X` and `U`."""

    def no(part):
        return part[1] if part[0] == "!" else ("!", part)

    if tree[0] in ("val", "step"):
        return tree
    match tree[0], *map(core, tree[1:]):
        case ("false",):
            return no(TRUE)
        case "!", part:
            return no(part)
        case "F", part:
            return "U", TRUE, part
        case "G", part:
            return no(("U", TRUE, no(part)))
        case "||", left, right:
            return no(("&&", no(left), no(right)))
        case "=>", left, right:
            return no(("&&", left, no(right)))
        case "R", left, right:
            return no(("U", no(left), no(right)))
        case "W", left, right:
            return no(("U", no(right), ("&&", no(left), no(right))))
        case same:
            return same


def closure(tree):
    """The subformulas, each after its parts."""
    parts = () if tree[0] in ("val", "step") else tree[1:]
    return list(dict.fromkeys([*(each for part in parts for each in closure(part)), tree]))


def promises(formula):
    """What a position tells the one before it, of a `core` formula."""
    ahead = (f if f[0] == "U" else f[1] for f in closure(formula) if f[0] in ("U", "X"))
    return list(dict.fromkeys(ahead))


class Tableau:
    """Its accepted paths are the runs that violate `tree`, and that begin with `prefix`."""

    def __init__(self, runs, tree, prefix=()):
        self._runs, self._root = runs, core(ground(tree))
        self._closure, self._promises = closure(self._root), promises(("X", self._root))
        self._leaves = [f for f in self._closure if f[0] in ("val", "step")]
        self._moves = cache(self._moves_of)
        self._leaving = cache(self._edges_from)
        layer = {(runs.network.initial, None)}
        for step in prefix:
            layer = {e.target for node in layer for e in self._leaving(node) if e.step == step}
        # The first node has no atom yet. It stands for those that its edges come from.
        self._starts = list(dict.fromkeys(e.source for node in layer for e in self._leaving(node)))
        self._paths = dict.fromkeys(self._starts, ())
        nodes = list(self._starts)
        for node in nodes:
            for edge in self._leaving(node):
                if edge.target not in self._paths:
                    self._paths[edge.target] = (*self._paths[node], edge.step)
                    nodes.append(edge.target)

    def _moves_of(self, letter):
        """By atom, and by None for all that falsify the root: the atom, the untils, the next."""
        moves = {}
        for size in range(len(self._promises) + 1):
            for following in map(frozenset, combinations(self._promises, size)):
                true = self._true(letter, following)
                atom = frozenset(true.intersection(self._promises))
                owed = frozenset(f for f in true if f[0] == "U" and f[2] not in true)
                for key in [atom] if self._root in true else [atom, None]:
                    moves.setdefault(key, []).append((atom, owed, following))
        return moves

    def _true(self, letter, following):
        true = {TRUE, *letter}
        for formula in self._closure:
            match formula:
                case "!", part if part not in true:
                    true.add(formula)
                case "&&", left, right if left in true and right in true:
                    true.add(formula)
                case "X", part if part in following:
                    true.add(formula)
                case "U", left, right if right in true or (left in true and formula in following):
                    true.add(formula)
        return true

    def _edges_from(self, node):
        state, key = node
        return [
            Edge((state, atom), step, owed, (step.target, following))
            for step in self._runs.steps[state]
            for letter in [tuple(leaf for leaf in self._leaves if self._runs.leaf(leaf, step))]
            for atom, owed, following in self._moves(letter).get(key, ())
        ]

    def components(self, fairness):
        """The edges of each largest strongly connected part that has a fair, accepted cycle."""
        edges = [edge for node in self._paths for edge in self._leaving(node)]
        return fair_components(self._runs, edges, fairness)

    def holds(self, fairness):
        return next(self.components(fairness), None) is None

    def stem(self, fairness):
        """A shortest path, after the prefix, to a fair component."""
        nodes = {edge.source for edges in self.components(fairness) for edge in edges}
        return next(path for node, path in self._paths.items() if node in nodes)

    def loop(self, fairness):
        """A shortest loop that makes a counterexample of the prefix, by trying all in turn."""
        able, everything = self._runs.able, frozenset(self._closure)
        paths = {(n, n, everything, frozenset(able[n[0]]), frozenset()): () for n in self._starts}
        queue = list(paths)
        for key in queue:
            start, node, owed, due, served = key
            due = due & able[node[0]] if fairness == "weak" else due | able[node[0]]
            for edge in self._leaving(node):
                path, now = (*paths[key], edge.step), served.union(edge.step.agents)
                if edge.target == start and not (owed & edge.owed or (fairness and due - now)):
                    return path
                if (after := (start, edge.target, owed & edge.owed, due, now)) not in paths:
                    paths[after] = path
                    queue.append(after)
        return None


def fair_components(runs, edges, fairness):
    graph = networkx.DiGraph((edge.source, edge.target) for edge in edges)
    homes = enumerate(networkx.strongly_connected_components(graph))
    home, inside = {node: number for number, nodes in homes for node in nodes}, {}
    for edge in edges:
        if home[edge.source] == home[edge.target]:
            inside.setdefault(home[edge.source], []).append(edge)
    for part in inside.values():
        if frozenset.intersection(*(edge.owed for edge in part)):
            continue
        starved = runs.starved([edge.step for edge in part], fairness)
        if not starved:
            yield part
        elif fairness == "strong":
            rest = [edge for edge in part if not starved & runs.able[edge.step.source]]
            yield from fair_components(runs, rest, fairness)
