"""Searches the product on sets: each subset of the specification has one set of the model's states.

    subset p allows a and stays, and b leads to q

The states at p are closed under silent steps and `a` by the space's own search. One image under
`b` then takes them to q. The model is explored first.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypeAlias

from wms_symbolic.checking.refining.product_searches import ProductSearch, Run
from wms_symbolic.checking.refining.subset_automata import Subset, SubsetAutomaton
from wms_symbolic.checking.refining.weak_routes import WeakRoutes
from wms_symbolic.graphs import grouped
from wms_symbolic.network.weak_rules import SILENT
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.paths.routes import Route
from wms_symbolic.system.transition_system import States

_Place: TypeAlias = Subset | None  # None is where a flaw leads
_Arcs: TypeAlias = dict[_Place, list[tuple[Route | None, _Place]]]


class SymbolicProduct(ProductSearch):
    """Raises StepError for a term of the model that has no value."""

    def __init__(self, routes: WeakRoutes, automaton: SubsetAutomaton) -> None:
        self._routes = routes
        self._space = routes.space
        self._meter = self._space.monitor.meter
        self._automaton = automaton
        self._reached: dict[Subset, States] = {}
        self._pending: dict[Subset, None] = {}
        self._patience = 0
        """The work of the last slice, if that was lost."""

    def advance(self, amount: int) -> bool:
        if not self._space.complete:
            self._space.explore(amount)
            return False
        if self.has_flaw:
            # A search for a path that is cut short is lost, so it gets much work at once.
            with (
                suppress(Overdue),
                self._space.monitor.allowing(amount + self.work / self._meter.tuning.side_share),
            ):
                self.run = self._shortest()
            return self.run is not None
        start = self._meter.work
        with suppress(Overdue), self._space.monitor.allowing(amount + 2 * self._patience):
            if not self._reached:
                first = self._automaton.initial
                self._reached, self._pending = {first: self._space.initial}, {first: None}
            while self._pending and not self.has_flaw:
                self._visit(next(iter(self._pending)))
                start, self._patience = self._meter.work, 0
            return not self.has_flaw
        self._patience = max(self._meter.work - start, self._patience)
        return False

    def _visit(self, subset: Subset) -> None:
        """It may be cut short anywhere, and then starts again with what it has found."""
        space, routes, reached = self._space, self._routes, self._reached
        space.monitor.check()
        self._meter.work += self._meter.tuning.game_price
        loops = [label for label in self._offered(subset) if self._after(subset, label) is subset]
        if subset is self._automaton.initial and len(loops) + 1 == len(routes.parts):
            reached[subset] = space.reached
        else:
            steps = routes.of([SILENT, *loops]).steps
            reached[subset] = steps.forward(reached[subset], space.reached)
        leaving = self._leaving(subset, routes.enabled(reached[subset]))
        self.has_flaw = None in leaving
        for to, route in leaving.items():
            if to is not None and to is not subset and not self.has_flaw:
                known = reached.get(to, space.empty)
                if (more := known | route.steps.post(reached[subset])) != known:
                    reached[to], self._pending[to] = more, None
        del self._pending[subset]

    def _offered(self, subset: Subset) -> Iterable[str]:
        """The model's labels that the subset may allow."""
        labels = self._routes.parts.keys() - {SILENT}
        is_open = self._automaton.has_inputs
        return sorted(labels if is_open else labels & self._automaton.offers(subset).keys())

    def _after(self, subset: Subset, label: str) -> _Place:
        return subset if label == SILENT else self._automaton.sound(subset, label)

    def _leaving(self, subset: Subset, labels: list[str]) -> dict[_Place, Route]:
        self._meter.work += len(labels)
        targets = grouped(labels, lambda label: self._after(subset, label))
        return {to: self._routes.of(own) for to, own in targets.items()}

    def _shortest(self) -> Run:
        from wms_symbolic.system.paths.shortest_paths import shortest
        from wms_symbolic.system.tracing import replayed

        space = self._space
        arcs = self._unfolded() or self._layered()
        within = dict.fromkeys(
            [*arcs, *(to for own in arcs.values() for _, to in own)], space.reached
        )
        start: dict[_Place, States] = {self._automaton.initial: space.initial}
        goal: dict[_Place, States] = {None: space.reached}
        path = shortest(space, arcs, within, start, goal, exists=True)
        assert path is not None
        return Run(replayed(space, path))

    def _unfolded(self) -> _Arcs | None:
        """The whole automaton, over the labels of the model. None if it is large."""
        labels = [SILENT, *self._routes.enabled(self._space.reached)]
        subsets, arcs = [self._automaton.initial], _Arcs()
        for subset in subsets:
            self._space.monitor.check()
            if subset not in arcs:
                leaving = self._leaving(subset, labels)
                arcs[subset] = [(route, to) for to, route in leaving.items()]
                subsets += [to for to in leaving if to is not None]
            if len(subsets) > self._meter.tuning.unfolded_arcs:
                return None
        return arcs

    def _layered(self) -> _Arcs:
        """The arcs that a breadth-first search takes before it meets a flaw."""
        space, taken = self._space, dict[_Place, dict[tuple[Route | None, _Place], None]]()
        layer = {self._automaton.initial: space.initial}
        seen = dict(layer)
        while True:
            found: dict[Subset, States] = {}
            for subset, states in layer.items():
                labels = [SILENT, *self._routes.enabled(states)]
                for to, route in self._leaving(subset, labels).items():
                    taken.setdefault(subset, {})[route, to] = None
                    if to is None:
                        return {place: list(own) for place, own in taken.items()}
                    known = seen.get(to, space.empty)
                    if (new := space.minus(route.steps.post(states), known)) != space.empty:
                        seen[to], found[to] = known | new, found.get(to, space.empty) | new
            assert found, "the flaw that is known has a trace"
            layer = found
