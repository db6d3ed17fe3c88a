"""Searches the product pair by pair, with antichains.

    (s, {p}) was met, and now comes (s, {p, q})

The larger subset allows all that the smaller does, so the second pair is skipped. To decide, small
subsets go first, and most states of the model then occur once. For a shortest trace, pairs go
breadth first.
"""

from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from wms_symbolic.checking.refining.product_searches import ProductSearch, Run
from wms_symbolic.checking.refining.subset_automata import Subset, SubsetAutomaton
from wms_symbolic.checking.refining.weak_routes import WeakRoutes
from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.weak_rules import SILENT
from wms_symbolic.system.meter import Meter
from wms_symbolic.system.weak_graphs import WeakGraph

_PAIR_BYTES = 200  # in the antichains and in the queue


class _ListedProduct(ProductSearch):
    def __init__(self, graph: WeakGraph, automaton: SubsetAutomaton, meter: Meter) -> None:
        self._graph = graph
        self._automaton = automaton
        self._meter = meter
        self._chains: dict[int, tuple[frozenset[int], ...]] = {}
        """For each node, the first subsets that it was met with. Later ones are in `_others`."""
        self._others: set[tuple[int, frozenset[int]]] = set()
        self.pairs = 0

    @property
    def bytes(self) -> int:
        return self.pairs * _PAIR_BYTES

    def discard(self) -> None:
        """Free most of its memory. It must not go on."""
        self._chains, self._others = {}, set()

    def _is_new(self, node: int, members: frozenset[int]) -> bool:
        """Whether no pair so far covers this one, which is then entered."""
        chain = self._chains.get(node, ())
        for other in chain:
            if other <= members:
                return False
        if len(chain) < self._meter.tuning.antichain_length:
            self._chains[node] = (*chain, members)
        elif (node, members) in self._others:
            return False
        else:
            self._others.add((node, members))
        return True


class SmallestFirst(_ListedProduct):
    """It tells only whether there is a flaw, so its graph may be hasty."""

    def __init__(self, graph: WeakGraph, automaton: SubsetAutomaton, meter: Meter) -> None:
        super().__init__(graph, automaton, meter)
        self._arrivals = count(1)
        self._heap = [(0, 0, automaton.initial)]
        self._waiting = {automaton.initial: [0]}

    def advance(self, amount: int) -> bool:
        end = self._meter.work + amount
        try:
            while self._heap and not self.has_flaw and self._meter.work < end:
                self._visit(heappop(self._heap), end)
        except EvaluationError:
            self.has_flaw = True
        return self.has_flaw or not self._heap

    def _visit(self, entry: tuple[int, int, Subset], end: int) -> None:
        """Take the nodes that wait with a subset, and all that they reach without leaving it."""
        subset, meter, waiting, chains = entry[2], self._meter, self._waiting, self._chains
        nodes, members, after, steps = (
            waiting[subset],
            subset.members,
            subset.after,
            self._graph.steps,
        )
        own, price = (members,), meter.tuning.pair_price
        for done, node in enumerate(nodes, 1):
            chain = chains.get(node)
            if chain is None:
                chains[node] = own
            elif chain is own or not self._is_new(node, members):
                continue
            self.pairs += 1
            meter.work += price
            silent, visible = steps(node)
            nodes += silent
            for label, target in visible:
                to = after.get(label) or self._automaton.after(subset, label)
                if to is None:
                    self.has_flaw = True
                    return
                if to in waiting:
                    waiting[to].append(target)
                else:
                    waiting[to] = [target]
                    heappush(self._heap, (len(to.members), next(self._arrivals), to))
            if meter.work >= end:
                del nodes[:done]
                heappush(self._heap, entry)
                return
        del waiting[subset]


class _Pair(NamedTuple):
    """With the step from its parent, and the numbers of all steps and of visible ones up to it."""

    node: int
    subset: Subset
    label: str
    parent: int
    distance: tuple[int, int]


class BreadthFirst(_ListedProduct):
    """Its graph has the model's own steps. Of the shortest runs, it takes one that shows least."""

    def __init__(
        self, graph: WeakGraph, automaton: SubsetAutomaton, routes: WeakRoutes, meter: Meter
    ) -> None:
        super().__init__(graph, automaton, meter)
        self._routes = routes
        self._queue: list[_Pair] = []
        self._at = 0
        self._later: list[_Pair] = []
        """Found by visible steps. They wait for the silent steps from the same distance."""
        self._admit([_Pair(0, automaton.initial, SILENT, 0, (0, 0))])

    def advance(self, amount: int) -> bool:
        meter, queue = self._meter, self._queue
        end = meter.work + amount
        while self._at < len(queue) and self.run is None and meter.work < end:
            self._expand(pair := queue[self._at])
            self._at += 1
            if self._at == len(queue) or queue[self._at].distance != pair.distance:
                self._admit(self._later)
                self._later = []
        self.pairs, self.has_flaw = len(queue) + len(self._later), self.run is not None
        return self.has_flaw or self._at == len(queue)

    @property
    def is_narrow(self) -> bool:
        """Whether hardly any of its pairs still wait, as in a model that counts."""
        return self.pairs - self._at < self.pairs // 50

    def discard(self) -> None:
        super().discard()
        self._queue, self._later = [], []

    def _admit(self, pairs: list[_Pair]) -> None:
        self._queue += [pair for pair in pairs if self._is_new(pair.node, pair.subset.members)]

    def _expand(self, pair: _Pair) -> None:
        at, subset, (steps, seen) = self._at, pair.subset, pair.distance
        try:
            silent, visible = self._graph.steps(pair.node)
        except EvaluationError as error:
            self.run = self._run(pair)._replace(error=error)
            return
        self._meter.work += self._meter.tuning.pair_price + 2 * (len(silent) + len(visible))
        self._admit([_Pair(node, subset, SILENT, at, (steps + 1, seen)) for node in silent])
        for label, node in visible:
            to = subset.after.get(label) or self._automaton.sound(subset, label)
            self._later.append(_Pair(node, to or subset, label, at, (steps + 1, seen + 1)))
            if to is None:
                self.run = self._run(self._later[-1])
                return

    def _run(self, last: _Pair) -> Run:
        from wms_symbolic.system.tracing import confirmed

        way = [last]
        for _ in range(last.distance[0]):
            way.append(self._queue[way[-1].parent])
        way.reverse()
        states = [self._graph.state(pair.node) for pair in way]
        routes = [self._routes.of([pair.label]) for pair in way[1:]]
        return Run(confirmed(self._routes.space, states, routes))
