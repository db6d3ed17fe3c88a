"""Looks for a flaw among the states around the initial one, on sets.

With 40 independent agents, millions of states are within six steps. They are few as a BDD, and a
flaw among them is found long before the model is explored, if that ever ends.
"""

from typing import TYPE_CHECKING

from wms_symbolic.checking.refining.flaw_paths import FlawPaths
from wms_symbolic.checking.refining.product_searches import ProductSearch
from wms_symbolic.checking.refining.subset_automata import SubsetAutomaton
from wms_symbolic.checking.refining.weak_routes import WeakRoutes
from wms_symbolic.errors import Undecided
from wms_symbolic.network.weak_rules import WeakRules
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.transition_system import Restart, StepError, TransitionSystem

if TYPE_CHECKING:
    from wms_symbolic.checking.arenas.neighbourhoods import Neighbourhood


class NearProduct(ProductSearch):
    """It proves nothing. Where it `has_failed`, another search will tell the reason."""

    def __init__(
        self, space: TransitionSystem, weak: WeakRules, automaton: SubsetAutomaton
    ) -> None:
        self._space = space
        self._weak = weak
        self._automaton = automaton
        self._near: Neighbourhood | None = None
        self._next_radius = 0
        self.has_failed = False

    def advance(self, amount: int) -> bool:
        """Add one layer, and search again if the radius has grown enough."""
        monitor, tuning = self._space.monitor, self._space.monitor.meter.tuning
        try:
            with monitor.meter.aside(), monitor.allowing(max(tuning.first_turn, 3 * self.work)):
                self._widen()
        except Overdue:
            self._near = None
        except (StepError, Undecided, Restart):
            self.has_failed = True
        self.has_flaw = self.run is not None
        return self.has_flaw

    def _widen(self) -> None:
        from wms_symbolic.checking.arenas.neighbourhoods import Neighbourhood

        near = self._near = self._near or Neighbourhood(self._space)
        near.grow()
        if near.radius >= self._next_radius or near.is_whole:
            arena = near.arena()
            paths = FlawPaths(WeakRoutes(arena.space, self._weak), self._automaton)
            self.run = paths.near(arena.states, near.radius + 1)
            self._next_radius = 2 + near.radius * 5 // 4
        self.has_failed = near.is_whole
