"""The states on which a formula is evaluated: all of them, or those near the initial state."""

from collections.abc import Iterator
from math import inf
from time import perf_counter

from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.space import Space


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


def neighbourhoods(space: Space, seconds: float, radius: int = 3) -> Iterator[Arena]:
    """Ever larger arenas round the initial state, until OutOfTime. Each voids the one before."""
    deadline = perf_counter() + seconds
    inner, frontier = space.empty, space.initial
    depth, version = 0, None
    while True:
        mask = space.learn(frontier)
        frontier &= mask
        inner = (inner & mask) | frontier
        if version != space.version:
            moves = space.all_moves()
            version = space.version
        frontier = moves.post(frontier) & ~inner
        arena = Arena(space, inner, inner | frontier, depth, deadline)
        arena.tick()
        if depth == radius:
            yield arena
            radius += 1 + radius // 2
        depth += 1
