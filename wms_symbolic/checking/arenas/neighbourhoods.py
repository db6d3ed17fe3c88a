"""The states within some steps of the initial one, in a space of their own.

    a counter from 0, after `grow` has run three times:      radius 2, with the steps of 0, 1 and 2

In the explored space itself, labels would cost in proportion to all that is explored.
"""

from contextlib import suppress
from math import inf

from wms_symbolic.checking.arenas.arena import Arena, Layers
from wms_symbolic.system.transition_system import Restart, StepError, TransitionSystem


class Neighbourhood:
    """After an exception from `grow`, only its `radius` is of use."""

    def __init__(self, explored: TransitionSystem) -> None:
        self._space = explored.fresh()
        self._layers = Layers(self._space)
        self.radius = -1
        self.size = 0
        """The room that its states take."""

    @property
    def is_whole(self) -> bool:
        return self._layers.frontier == self._space.empty

    def grow(self) -> None:
        """Add a layer, which voids the arenas so far. If the space restarts, so does the radius."""
        space = self._space
        try:
            self._layers.add(self._layers.frontier)
        except Restart:
            self._layers = Layers(space)
        self.radius = self._layers.count - 1
        self.size = space.size(self._layers.inner) + space.size(self._layers.frontier)

    def arena(self) -> Arena:
        return self._layers.arena(inf if self.is_whole else self.radius)


def before_error(space: TransitionSystem) -> Arena | None:
    """The widest neighbourhood whose steps can all be computed, or one of bounded cost."""
    near, nodes = Neighbourhood(space), 0
    with suppress(StepError):
        while not near.is_whole and nodes < space.monitor.meter.tuning.approach_nodes:
            near.grow()
            nodes += near.size
        return near.arena()
    radius, near = near.radius, Neighbourhood(space)
    while near.radius < radius:
        near.grow()
    return near.arena() if radius >= 0 else None
