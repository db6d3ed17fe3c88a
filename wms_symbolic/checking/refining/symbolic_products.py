"""Searches the product on sets: each subset of the specification has one set of the model's states.

    subset p allows a and stays, and b leads to q

The states at p are closed under silent steps and `a` by the space's own search. One image under
`b` then takes them to q. The model is explored first.
"""

from collections.abc import Iterable
from contextlib import suppress

from wms_symbolic.checking.refining.flaw_paths import FlawPaths
from wms_symbolic.checking.refining.product_searches import ProductSearch
from wms_symbolic.checking.refining.subset_automata import Subset, SubsetAutomaton
from wms_symbolic.checking.refining.weak_routes import WeakRoutes
from wms_symbolic.network.weak_rules import SILENT
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.transition_system import States


class SymbolicProduct(ProductSearch):
    """Raises StepError for a term of the model that has no value."""

    def __init__(self, routes: WeakRoutes, automaton: SubsetAutomaton) -> None:
        self._routes = routes
        self._space = routes.space
        self._meter = self._space.monitor.meter
        self._automaton = automaton
        self._paths = FlawPaths(routes, automaton)
        self._reached: dict[Subset, States] = {}
        self._pending: dict[Subset, None] = {}
        self._patience = 0
        """The work of the last slice, if that was lost."""

    def advance(self, amount: int) -> bool:
        if not self._space.complete:
            self._space.explore(amount)
            return False
        start, monitor = self._meter.work, self._space.monitor
        if not self._reached:
            first = self._automaton.initial
            self._reached, self._pending = {first: self._space.initial}, {first: None}
        with suppress(Overdue):
            if self._goes_on:
                with monitor.allowing(amount + 2 * self._patience):
                    while self._goes_on:
                        self._visit(next(iter(self._pending)))
                        start, self._patience = self._meter.work, 0
                return not self.has_flaw
            # A search for a path that is cut short is lost, so it gets much work at once.
            with monitor.allowing(amount + self.work / self._meter.tuning.side_share):
                if self._paths.unfolded is None:
                    self.run = self._paths.near(self._space.reached)
                else:
                    self.run = self._paths.within(self._reached)
                assert self.run is not None, "the flaw that is known has a trace"
            return True
        self._patience = max(self._meter.work - start, self._patience)
        return False

    @property
    def _goes_on(self) -> bool:
        """After a flaw, the rest of a small product keeps the search for a path narrow."""
        return bool(self._pending) and (not self.has_flaw or self._paths.unfolded is not None)

    def _visit(self, subset: Subset) -> None:
        """It may be cut short anywhere, and then starts again with what it has found."""
        space, routes, reached = self._space, self._routes, self._reached
        space.monitor.check()
        self._meter.work += self._meter.tuning.game_price
        after = self._automaton.sound
        loops = [label for label in self._offered(subset) if after(subset, label) is subset]
        if subset is self._automaton.initial and len(loops) + 1 == len(routes.parts):
            reached[subset] = space.reached
        else:
            steps = routes.of([SILENT, *loops]).steps
            reached[subset] = steps.forward(reached[subset], space.reached)
        leaving = self._paths.leaving(subset, routes.enabled(reached[subset]))
        self.has_flaw |= None in leaving
        for to, route in leaving.items():
            if to is not None and to is not subset:
                known = reached.get(to, space.empty)
                if (more := known | route.steps.post(reached[subset])) != known:
                    reached[to], self._pending[to] = more, None
        del self._pending[subset]

    def _offered(self, subset: Subset) -> Iterable[str]:
        """The model's labels that the subset may allow."""
        labels = self._routes.parts.keys() - {SILENT}
        is_open = self._automaton.has_inputs
        return sorted(labels if is_open else labels & self._automaton.offers(subset).keys())
