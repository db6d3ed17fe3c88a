"""The states on which a formula is evaluated: all of them, or those near the initial state."""

from math import inf
from time import perf_counter

from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.moves import Moves
from wms_symbolic.symbolic.space import Restart, Space


class OutOfTime(Exception):
    """An attempt on part of the states has used up its share of time."""


class Arena:
    """The steps from `inner` are known and end in `states`; nothing is known of the other states.

    `inner` has all states that are at most `radius` steps from the initial one.
    """

    def __init__(
        self, space: Space, inner: Bdd, states: Bdd, radius: float = inf, deadline: float = inf
    ) -> None:
        self.space = space
        self.empty = space.empty
        self.initial = space.initial
        self.inner = inner
        self.states = states
        self.radius = radius
        self.complete = radius == inf
        self._deadline = deadline

    def tick(self) -> None:
        """Call in every long loop."""
        self.space.monitor.check()
        if perf_counter() > self._deadline:
            raise OutOfTime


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
        self._moves: tuple[int, Moves] | None = None

    def arena(self, radius: int, deadline: float = inf) -> Arena:
        """Voids the arenas before it. After OutOfTime, the next call goes on from there."""
        space = self._space
        while self._radius < radius and self._frontier != space.empty:
            space.monitor.check()
            if perf_counter() > deadline:
                raise OutOfTime
            try:
                self._widen()
            except Restart:
                self._start()
        reach = inf if self._frontier == space.empty else self._radius
        return Arena(space, self._inner, self._inner | self._frontier, reach, deadline)

    def _widen(self) -> None:
        space = self._space
        mask = space.learn(self._frontier)
        layer = self._frontier & mask
        if self._moves is None or self._moves[0] != space.version:
            self._moves = space.version, space.all_moves()
        self._inner = self._inner & mask | layer
        self._frontier = self._moves[1].post(layer) & ~self._inner
        self._radius += 1
