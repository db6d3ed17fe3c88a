"""The product of a small graph with a state space, and its lassos.

    p -true-> p,  p -req-> q,  q -!ack-> q      a cycle at q is a `req` that never gets an `ack`

A *position* is a place of the graph and a state. Each place has its states as one set, so a loop at
a place is closed by the space's own search. A lasso goes to the nearest strongly connected
component with a fair cycle, and then round a short one in it.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from math import inf
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.cycles.allowances import Astray, allowance
from wms_symbolic.checking.cycles.conditions import Arc, Constraint, Positions
from wms_symbolic.checking.cycles.flows import Flow
from wms_symbolic.checking.cycles.hulls import hull, is_fair, parts, shrinking
from wms_symbolic.checking.cycles.regions import Guards, Region, merged
from wms_symbolic.checking.cycles.tours import Cycle, index_in, positions_of, short_cycle
from wms_symbolic.graphs import unions
from wms_symbolic.system.paths.fronts import Front
from wms_symbolic.system.paths.routes import Path, joined
from wms_symbolic.system.transition_system import States


class Lasso(NamedTuple):
    """`loop` starts where `stem` ends. From its place `knot`, an arc meets a constraint."""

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
        return region.path(self._ahead, region.towards(goal), beside, self._within is None)

    @cached_property
    def _ahead(self) -> Front[Hashable]:
        """All its paths share the layers from the start."""
        return Front(self._arena.space, *self._region.searched, self._start)

    def lasso(
        self, constraints: Sequence[Constraint], found: Callable[[], None] = lambda: None
    ) -> Lasso | None:
        """`found` is called as soon as it is known that there is a cycle."""
        meter, tuning = self._arena.meter, self._arena.tuning
        hulls, rest = list[Region](), [*parts(self._region)]
        while rest:
            start, due = meter.work, tuning.lasso_work
            for part in shrinking(rest.pop(), constraints):
                # A hull may lose a few states in each of many passes.
                if part.within and (work := (meter.work - start) // 2) > due:
                    if lasso := self._tried([*hulls, part, *rest], constraints, work):
                        return lasso
                    start, due = meter.work, work
            if part.within:
                hulls.append(part)
                found()
        work = tuning.leap_work_per_node * self._arena.space.size(self._arena.states)
        work = max(work, tuning.lasso_work)
        return self._tried(hulls, constraints, work) or self._by_components(hulls, constraints)

    def _nearest(
        self, regions: list[Region], beside: Callable[[], None] = lambda: None
    ) -> tuple[Path[Hashable], Region] | None:
        goal = unions(pair for region in regions for pair in region.within.items())
        stem = self.path_to(goal, beside) if goal else None
        return stem and (stem, next(one for one in regions if one.has(stem.end, stem.states[-1])))

    def _tried(
        self, regions: list[Region], constraints: Sequence[Constraint], work: int
    ) -> Lasso | None:
        """Through the nearest of their positions, if it finds a cycle there for so much work.

        One that is further on will do if it was hard to find.
        """
        meter = self._arena.meter
        check = allowance(meter, work)
        with suppress(Astray):
            if nearest := self._nearest(regions, check):
                (stem, region), start = nearest, meter.work
                cycle = short_cycle(region, constraints, stem, check)
                if not cycle.lead.routes or meter.work - start > meter.tuning.lasso_work:
                    return self._entered(stem, cycle)
        return None

    def _by_components(
        self, hulls: list[Region], constraints: Sequence[Constraint]
    ) -> Lasso | None:
        """Each unfair one is taken out of its hull. After many, only what it leads to stays."""
        meter, end = self._arena.meter, inf
        while (nearest := self._nearest(hulls)) is not None:
            stem, region = nearest
            here = {stem.end: stem.states[-1]}
            behind = region.narrowed(region.closure(here, False))  # which is mostly small
            component = behind.narrowed(behind.closure(here, True))
            if is_fair(component, constraints):
                return self._entered(stem, short_cycle(component, constraints, stem))
            hulls.remove(region)
            rest, is_late = region.without(component), meter.work > end
            if is_late:
                meter.decide("look for a loop beyond an unfair component")
                ahead = region.narrowed(region.closure(here, True)).without(component)
                if (ahead := hull(ahead, constraints, True)).within:
                    hulls, rest = [], ahead
            if is_late or end == inf:
                rest = hull(rest, constraints, True, inf if is_late else meter.tuning.nearest_work)
            # Under compassion, a part of the component may be fair.
            hulls += [rest, hull(component, constraints, True)]
            end = min(end, meter.work + meter.tuning.nearest_work)
        return None

    def _entered(self, stem: Path[Hashable], cycle: Cycle) -> Lasso:
        """By a shortest stem, unless that is hard to find."""
        lead, loop, knot = cycle
        check = allowance(self._arena.meter, self._arena.tuning.lasso_work)
        with suppress(Astray):
            if lead.routes and (short := self.path_to(positions_of(loop), check)):
                return Lasso(short, loop.rotated(index_in(loop, short)), knot)
        return Lasso(joined([stem, lead]), loop, knot)
