"""Finds a shortest run to a flaw on sets. The subsets of the specification are its places.

    p -tau, a-> p,   p -b-> q,   q -a-> None          a shortest path from p to None

A small automaton is made whole, and searched from both ends. Of any other, the layers from the
start tell which part matters.
"""

from collections.abc import Mapping
from functools import cached_property
from math import inf
from typing import TypeAlias

from wms_symbolic.checking.refining.product_searches import Run
from wms_symbolic.checking.refining.subset_automata import Subset, SubsetAutomaton
from wms_symbolic.checking.refining.weak_routes import WeakRoutes
from wms_symbolic.graphs import grouped
from wms_symbolic.network.weak_rules import SILENT
from wms_symbolic.system.paths.routes import Route
from wms_symbolic.system.transition_system import States

_Place: TypeAlias = Subset | None  # None is where a flaw leads
_Arcs: TypeAlias = dict[_Place, list[tuple[Route | None, _Place]]]


class FlawPaths:
    def __init__(self, routes: WeakRoutes, automaton: SubsetAutomaton) -> None:
        self._routes = routes
        self._space = routes.space
        self._meter = self._space.monitor.meter
        self._automaton = automaton

    def leaving(self, subset: Subset, labels: list[str]) -> dict[_Place, Route]:
        """Where these labels lead."""
        self._meter.work += len(labels)
        self._automaton.offers(subset)  # which spares a search for each label
        after = self._automaton.sound
        targets = grouped(labels, lambda label: subset if label == SILENT else after(subset, label))
        return {to: self._routes.of(own) for to, own in targets.items()}

    def within(self, reached: Mapping[Subset, States]) -> Run:
        """If the automaton is `unfolded`, and these are all pairs. They must have a flaw."""
        arcs, space = self.unfolded, self._space
        assert arcs is not None
        arcs = {p: [arc for arc in arcs[p] if arc[1] is None or arc[1] in reached] for p in reached}
        return self._run(arcs, dict([*reached.items(), (None, space.reached)]))

    def near(self, states: States, most: float = inf) -> Run | None:
        """If one has at most so many steps, which are all learnt and end in these states."""
        if (arcs := self._layered(most)) is None:
            return None
        places = [*arcs, *(to for own in arcs.values() for _, to in own)]
        return self._run(arcs, dict.fromkeys(places, states))

    def _run(self, arcs: _Arcs, within: dict[_Place, States]) -> Run:
        from wms_symbolic.system.paths.shortest_paths import shortest
        from wms_symbolic.system.tracing import replayed

        space = self._space
        start: dict[_Place, States] = {self._automaton.initial: space.initial}
        goal: dict[_Place, States] = {None: within[None]}
        path = shortest(space, arcs, within, start, goal, exists=True)
        assert path is not None
        return Run(replayed(space, path))

    @cached_property
    def unfolded(self) -> _Arcs | None:
        """The whole automaton, over the labels of the model. None if it is large."""
        labels = [SILENT, *self._routes.enabled(self._space.reached)]
        subsets, arcs = [self._automaton.initial], _Arcs()
        for subset in subsets:
            self._space.monitor.check()
            if subset not in arcs:
                leaving = self.leaving(subset, labels)
                arcs[subset] = [(route, to) for to, route in leaving.items()]
                subsets += [to for to in leaving if to is not None]
            if len(subsets) > self._meter.tuning.unfolded_arcs:
                return None
        return arcs

    def _layered(self, most: float) -> _Arcs | None:
        """The arcs that a breadth-first search takes before it meets a flaw, in `most` steps."""
        space, taken = self._space, dict[_Place, dict[tuple[Route | None, _Place], None]]()
        layer = {self._automaton.initial: space.initial}
        seen = dict(layer)
        while layer and most > 0:
            found: dict[Subset, States] = {}
            for subset, states in layer.items():
                labels = [SILENT, *self._routes.enabled(states)]
                for to, route in self.leaving(subset, labels).items():
                    taken.setdefault(subset, {})[route, to] = None
                    if to is None:
                        return {place: list(own) for place, own in taken.items()}
                    known = seen.get(to, space.empty)
                    if (new := space.minus(route.steps.post(states), known)) != space.empty:
                        seen[to], found[to] = known | new, found.get(to, space.empty) | new
            layer, most = found, most - 1
        return None
