"""Searches the product pair by pair, with antichains.

    (s, {p}) was met, and now comes (s, {p, q})

The larger subset allows all that the smaller does, so the second pair is skipped. To decide, small
subsets go first, and most states of the model then occur once. For a shortest trace, pairs go
breadth first.
"""

from array import array
from heapq import heappop, heappush
from itertools import count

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


class BreadthFirst(_ListedProduct):
    """Its graph has the model's own steps."""

    def __init__(
        self, graph: WeakGraph, automaton: SubsetAutomaton, routes: WeakRoutes, meter: Meter
    ) -> None:
        super().__init__(graph, automaton, meter)
        self._routes = routes
        self._queue = [(0, automaton.initial, SILENT)]
        """Each pair, with the label of the step from its parent."""
        self._parents = array("L", [0])
        self._at = 0
        self._is_new(0, automaton.initial.members)

    def advance(self, amount: int) -> bool:
        meter, queue = self._meter, self._queue
        end = meter.work + amount
        while self._at < len(queue) and self.run is None and meter.work < end:
            self._expand(*queue[self._at][:2])
            self._at += 1
        self.pairs, self.has_flaw = len(queue), self.run is not None
        return self.has_flaw or self._at == len(queue)

    def discard(self) -> None:
        super().discard()
        self._queue = []

    def _expand(self, node: int, subset: Subset) -> None:
        try:
            silent, visible = self._graph.steps(node)
        except EvaluationError as error:
            self.run = self._run([])._replace(error=error)
            return
        found = [(target, subset, SILENT) for target in silent]
        for label, target in visible:
            if (to := subset.after.get(label) or self._automaton.sound(subset, label)) is None:
                self.run = self._run([(target, label)])
                return
            found.append((target, to, label))
        self._meter.work += self._meter.tuning.pair_price + len(found)
        for pair in found:
            if self._is_new(pair[0], pair[1].members):
                self._queue.append(pair)
                self._parents.append(self._at)

    def _run(self, way: list[tuple[int, str]]) -> Run:
        """To the pair that is being expanded, and then this way on."""
        from wms_symbolic.system.tracing import confirmed

        at = self._at
        while at:
            way.append(self._queue[at][::2])
            at = self._parents[at]
        way.reverse()
        states = map(self._graph.state, [0, *[node for node, _ in way]])
        routes = [self._routes.of([label]) for _, label in way]
        return Run(confirmed(self._routes.space, states, routes))
