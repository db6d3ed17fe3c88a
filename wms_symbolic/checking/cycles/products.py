"""The product of a small graph with a state space, and its lassos.

A *position* is a place of the graph and a state. Each place has its states as one set, so a loop at
a place is closed by the space's own search. A lasso goes to the nearest strongly connected
component with a fair cycle, and then round a short one in it.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.cycles.conditions import Arc, Demand, Positions
from wms_symbolic.checking.cycles.flows import Flow
from wms_symbolic.checking.cycles.hulls import hull, is_fair, parts
from wms_symbolic.checking.cycles.regions import Guards, Region, add, merged
from wms_symbolic.checking.cycles.tours import (
    Astray,
    Cycle,
    allowance,
    index_in,
    positions_of,
    short_cycle,
)
from wms_symbolic.system.paths.routes import Path, joined
from wms_symbolic.system.transition_system import States


class Lasso(NamedTuple):
    """`loop` starts where `stem` ends. From its place `knot`, an arc meets a demand."""

    stem: Path[Hashable]
    loop: Path[Hashable]
    knot: Hashable


class Product:
    """It starts in the initial state, or in `states`.

    `leaving` is asked once for each place that gets states. A caller who knows `within` which
    positions the product stays saves it the search for those that it reaches.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        leaving: Callable[[Hashable], Iterable[Arc]],
        start: Hashable,
        states: States | None = None,
        within: Positions | None = None,
    ) -> None:
        self._alphabet = alphabet
        self._arena = alphabet.arena
        self._leaving = leaving
        self._start = {start: alphabet.arena.initial if states is None else states}
        self._within = within

    @property
    def reached(self) -> Positions:
        """In an arena that is not complete, they include those from which no step is known."""
        return self._region.within

    @cached_property
    def _region(self) -> Region:
        alphabet, arena = self._alphabet, self._arena

        @cache
        def guards(place: Hashable) -> Guards:
            return {arc: arc.guard & arena.inner for arc in self._leaving(place)}

        links = cache(lambda place: merged(alphabet, guards(place)))
        within = self._within or Flow(alphabet, lambda _: arena.states, links).closure(self._start)
        return Region(alphabet, {a: g for p in within for a, g in guards(p).items()}, within)

    def path_to(
        self, goal: Positions, beside: Callable[[], None] = lambda: None
    ) -> Path[Hashable] | None:
        """A shortest one."""
        region = self._region
        goal = {place: states for place, states in goal.items() if place in region.within}
        return region.path(self._start, region.towards(goal), beside)

    def has_cycle(self, demands: Sequence[Demand]) -> bool:
        """Whether it reaches one that meets the demands."""
        return any(hull(part, demands).within for part in parts(self._region))

    def lasso(
        self, demands: Sequence[Demand], found: Callable[[], None] = lambda: None
    ) -> Lasso | None:
        """`found` is called as soon as it is known that there is a cycle."""
        hulls = []
        for part in parts(self._region):
            if (kept := hull(part, demands)).within:
                hulls.append(kept)
                found()
        for tries in count():
            goal: Positions = {}
            for one in hulls:
                for place, states in one.within.items():
                    add(goal, place, states)
            if (stem := self.path_to(goal)) is None:
                break
            region = next(one for one in hulls if one.has(stem.end, stem.states[-1]))
            if not tries and (cycle := self._tried(region, demands, stem)):
                return self._entered(stem, cycle)
            here = {stem.end: stem.states[-1]}
            ahead = region.narrowed(region.closure(here, True))
            component = ahead.narrowed(ahead.closure(here, False))
            if is_fair(component, demands):
                return self._entered(stem, short_cycle(component, demands, stem))
            hulls.remove(region)
            if tries >= self._arena.tuning.unfair_components:
                self._arena.meter.decide(f"look for a loop beyond {tries + 1:,} unfair components")
                hulls, region = [], ahead
            # Under compassion, a part of the component may be fair.
            hulls += [hull(one, demands, True) for one in (component, region.without(component))]
        return None

    def _tried(
        self, region: Region, demands: Sequence[Demand], stem: Path[Hashable]
    ) -> Cycle | None:
        """A cycle through the end of the stem, if that is found for less than its component."""
        arena = self._arena
        work = arena.tuning.leap_work_per_node * arena.space.size(arena.states)
        with suppress(Astray):
            cycle = short_cycle(region, demands, stem, work)
            return None if cycle.lead.routes else cycle
        return None

    def _entered(self, stem: Path[Hashable], cycle: Cycle) -> Lasso:
        """By a shortest stem, unless that is hard to find."""
        lead, loop, knot = cycle
        check = allowance(self._arena.meter, self._arena.tuning.lasso_work)
        with suppress(Astray):
            if lead.routes and (short := self.path_to(positions_of(loop), check)):
                return Lasso(short, loop.rotated(index_in(loop, short)), knot)
        return Lasso(joined([stem, lead]), loop, knot)
