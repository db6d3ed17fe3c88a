"""The states on which a formula is decided: all of them, or those near the initial state.

a counter from 0, at radius 2:      `inner` is {0, 1, 2}, and `states` is {0, 1, 2, 3}
"""

from math import inf

from wms_symbolic.checking.arenas.holes import Holes
from wms_symbolic.system.transition_system import States, TransitionSystem


class Arena:
    """The steps from `inner` are known and end in `states`; nothing is known of the other states.

    `inner` has all states that are at most `radius` steps from the initial one. An arena with
    `holes` promises less: it has no radius, and may lack the steps that those tell of.
    """

    def __init__(
        self,
        space: TransitionSystem,
        inner: States,
        states: States,
        radius: float = inf,
        holes: Holes | None = None,
    ) -> None:
        self.space = space
        self.meter = space.monitor.meter
        self.tuning = self.meter.tuning
        self.minus = space.minus
        self.empty = space.empty
        self.initial = space.initial
        self.inner = inner
        self.states = states
        self.radius = radius
        self.holes = holes
        self.complete = radius == inf and holes is None

    def tick(self) -> None:
        """Long loops call this, where they can be left without harm to the space."""
        self.space.monitor.check()
        self.meter.work += self.tuning.game_price


def whole(space: TransitionSystem) -> Arena:
    space.explore()
    return Arena(space, space.reached, space.reached)


class Layers:
    """Grows the `inner` states of a space, by those of the `frontier` that its caller chooses."""

    def __init__(self, space: TransitionSystem) -> None:
        self._space = space
        self.inner = self.last = space.empty
        self.frontier = space.initial
        self.count = 0

    def add(self, layer: States) -> States:
        """Gives the layer's successors that are not inner. It voids other sets, as `learn` does."""
        space = self._space
        space.monitor.check()
        kept = space.learn(layer)
        self.count += 1
        self.last = layer & kept
        self.inner = self.inner & kept | self.last
        found = space.minus(space.all_steps().post(self.last), self.inner)
        self.frontier = space.minus(self.frontier & kept, self.last) | found
        return found

    def arena(self, radius: float, holes: Holes | None = None) -> Arena:
        return Arena(self._space, self.inner, self.inner | self.frontier, radius, holes)
