"""The states on which a formula is evaluated: all of them, or those near the initial state."""

from math import inf
from typing import TYPE_CHECKING

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.images.moves import Moves
from wms_symbolic.symbolic.space import Restart, Space

if TYPE_CHECKING:
    from wms_symbolic.checking.arenas.holes import Holes


class Overdue(Exception):
    """An arena's deadline has passed. The arena and its alphabet can still be used."""


class Arena:
    """The steps from `inner` are known and end in `states`; nothing is known of the other states.

    `inner` has all states that are at most `radius` steps from the initial one. An arena with
    `holes` promises less: it has no radius, and may lack the steps that those tell of.
    """

    def __init__(
        self,
        space: Space,
        inner: Bdd,
        states: Bdd,
        radius: float = inf,
        holes: "Holes | None" = None,
    ) -> None:
        self.space = space
        self.tuning = space.meter.tuning
        self.empty = space.empty
        self.initial = space.initial
        self.inner = inner
        self.states = states
        self.radius = radius
        self.holes = holes
        self.complete = radius == inf and holes is None
        self.deadline = inf
        """The work on the meter after which it is overdue."""

    def tick(self) -> None:
        """Long loops call this, where they can be left without harm to the space."""
        self.space.monitor.check()
        self.space.meter.work += self.tuning.game_price
        if self.space.meter.work > self.deadline:
            raise Overdue


def whole(space: Space) -> Arena:
    space.explore()
    return Arena(space, space.reached, space.reached)


class Neighbourhood:
    """The states near the initial one, found breadth first in a space of their own."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._start()

    def _start(self) -> None:
        self._inner, self._frontier = self._space.empty, self._space.initial
        self._radius = -1
        self._moves: tuple[object, Moves] | None = None

    def larger(self) -> Arena:
        """An arena with about twice the radius or twice the nodes. It voids those before it."""
        space = self._space
        radius = max(2 * self._radius, 3)
        nodes = max(2 * space.size(self._inner), space.meter.tuning.near_nodes)
        while True:
            arena = self.arena(self._radius + 1)
            if arena.radius >= radius or space.size(self._inner) >= nodes:
                return arena

    def arena(self, radius: int) -> Arena:
        """One with at least this radius. It voids those before it."""
        space = self._space
        while self._radius < radius and self._frontier != space.empty:
            space.monitor.check()
            try:
                self._widen()
            except Restart:
                self._start()
        reach = inf if self._frontier == space.empty else self._radius
        return Arena(space, self._inner, self._inner | self._frontier, reach)

    def _widen(self) -> None:
        space = self._space
        mask = space.learn(self._frontier)
        layer = self._frontier & mask
        if self._moves is None or self._moves[0] != space.version:
            self._moves = space.version, space.all_moves()
        self._inner = self._inner & mask | layer
        self._frontier = self._moves[1].post(layer) & ~self._inner
        self._radius += 1
