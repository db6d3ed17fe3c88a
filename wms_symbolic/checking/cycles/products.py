"""The product of a small graph with a state space, and its lassos.

A *position* is a place of the graph and a state. Each place has its states as one set, so a loop at
a place is closed by the space's own search. A lasso goes to the nearest strongly connected
component with a fair cycle, and then round a short one in it.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.cycles.conditions import Arc, Demand, Positions
from wms_symbolic.checking.cycles.flows import Flow
from wms_symbolic.checking.cycles.hulls import hull, is_fair, parts
from wms_symbolic.checking.cycles.regions import Region, add, merged
from wms_symbolic.checking.cycles.tours import index_in, positions_of, short_cycle
from wms_symbolic.system.paths.routes import Path, joined
from wms_symbolic.system.transition_system import States


class Lasso(NamedTuple):
    """`loop` starts where `stem` ends. From its place `knot`, an arc meets a demand."""

    stem: Path[Hashable]
    loop: Path[Hashable]
    knot: Hashable


class Product:
    """It starts in the initial state, or in `states`.

    `leaving` is asked once for each place that gets states.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        leaving: Callable[[Hashable], Iterable[Arc]],
        start: Hashable,
        states: States | None = None,
    ) -> None:
        self._alphabet = alphabet
        self._arena = alphabet.arena
        self._leaving = leaving
        self._start = {start: alphabet.arena.initial if states is None else states}

    @property
    def reached(self) -> Positions:
        """In an arena that is not complete, they include those from which no step is known."""
        return self._region.within

    @cached_property
    def _region(self) -> Region:
        alphabet, arena, guards = self._alphabet, self._arena, {}

        @cache
        def links(place: Hashable) -> list[Arc]:
            own = {arc: arc.guard & arena.inner for arc in self._leaving(place)}
            guards.update(own)
            return merged(alphabet, own)

        reached = Flow(alphabet, lambda _: arena.states, links).closure(self._start)
        return Region(alphabet, guards, reached)

    def path_to(self, goal: Positions) -> Path[Hashable] | None:
        """A shortest one."""
        reached, empty = self.reached, self._arena.empty
        goal = {place: states & reached.get(place, empty) for place, states in goal.items()}
        return self._region.path(self._start, {p: s for p, s in goal.items() if s != empty})

    def has_cycle(self, demands: Sequence[Demand]) -> bool:
        """Whether it reaches one that meets the demands."""
        return any(hull(part, demands).within for part in parts(self._region))

    def lasso(
        self, demands: Sequence[Demand], found: Callable[[], None] = lambda: None
    ) -> Lasso | None:
        """`found` is called as soon as it is known that there is one."""
        hulls = []
        for part in parts(self._region):
            if (kept := hull(part, demands)).within:
                hulls.append(kept)
                found()
        if not hulls:
            return None
        stem, component = self._nearest(hulls, demands)
        lead, loop, knot = short_cycle(component, demands, stem)
        if not lead.routes:
            return Lasso(joined([stem, lead]), loop, knot)
        entering = self.path_to(positions_of(loop))
        assert entering is not None
        return Lasso(entering, loop.rotated(index_in(loop, entering)), knot)

    def _nearest(
        self, hulls: list[Region], demands: Sequence[Demand]
    ) -> tuple[Path[Hashable], Region]:
        """A fair component, and a shortest path to it.

        Each unfair one is taken out of its hull. After several, only what it leads to is kept.
        """
        arena, tries = self._arena, 0
        while True:
            goal: Positions = {}
            for one in hulls:
                for place, states in one.within.items():
                    add(goal, place, states)
            stem = self.path_to(goal)
            assert stem is not None
            here = {stem.end: (state := stem.states[-1])}
            region = next(one for one in hulls if one.has(stem.end, state))
            ahead = region.narrowed(region.closure(here, True))
            component = ahead.narrowed(ahead.closure(here, False))
            if is_fair(component, demands):
                return stem, component
            hulls.remove(region)
            if (tries := tries + 1) > arena.tuning.unfair_components:
                arena.meter.decide(f"look for a loop beyond the {tries:,} nearest components")
                hulls, region = [], ahead
            rest = {
                place: arena.minus(states, component.within.get(place, arena.empty))
                for place, states in region.within.items()
            }
            # Under compassion, a part of the component may be fair.
            hulls += [hull(one, demands, True) for one in (component, region.narrowed(rest))]
