"""Shrinks a region to a *hull* of its fair cycles, after Emerson and Lei.

For each demand in turn, it drops the positions that cannot reach an arc which meets it, or for
compassion the arcs that raise it there. What stays has a fair cycle, unless it is empty.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import cycle
from operator import attrgetter

from wms_symbolic.checking.cycles.conditions import Demand, everywhere
from wms_symbolic.checking.cycles.regions import Region
from wms_symbolic.graphs import components, grouped


def parts(region: Region) -> Iterator[Region]:
    """One for each set of places that cycles of arcs connect."""
    leaving = grouped(region.guards, attrgetter("source"))

    def successors(place: Hashable) -> list[Hashable]:
        return [arc.target for arc in leaving.get(place, ())]

    for places in components(region.within, successors):
        guards = {arc: region.guards[arc] for place in places for arc in leaving.get(place, ())}
        part = Region(region.alphabet, guards, {place: region.within[place] for place in places})
        if part.guards:
            yield part


def hull(region: Region, demands: Sequence[Demand], both_ways: bool = False) -> Region:
    """Each of its positions leads to a fair cycle in it, and if `both_ways` comes from one too."""
    if not all(demand.raised or region.meeting(demand) for demand in demands):
        return region.narrowed({})
    directions = (False, True) if both_ways else (False,)
    anything = Demand(everywhere(region.arena.inner))
    tasks = [(demand, forwards) for demand in (anything, *demands) for forwards in directions]
    unchanged = due = 0
    for turn, (demand, forwards) in enumerate(cycle(tasks)):
        smaller = _served(region, demand, forwards)
        if smaller is region:
            unchanged += 1
        elif smaller.within and turn >= due:
            region, unchanged, due = smaller.sieved(), 0, turn + max(turn, len(tasks))
        else:
            region, unchanged = smaller, 0
        if unchanged == len(tasks) or not region.within:
            break
    return region


def is_fair(component: Region, demands: Sequence[Demand]) -> bool:
    """Whether a cycle through all of a strongly connected region is."""
    return bool(component.ends(component.links, False)) and all(
        component.ends(component.meeting(demand), False) or not is_raised(component, demand)
        for demand in demands
    )


def is_raised(region: Region, demand: Demand) -> bool:
    if demand.raised is None:
        return True
    empty = region.arena.empty
    return any(demand.raised(arc) & guard != empty for arc, guard in region.guards.items())


def _served(region: Region, demand: Demand, forwards: bool) -> Region:
    if not is_raised(region, demand):
        return region
    kept = region.closure(region.ends(region.meeting(demand), forwards), forwards)
    if demand.raised is None:
        return region.narrowed(kept)
    minus, empty = region.arena.minus, region.arena.empty
    guards = {
        arc: minus(guard, minus(demand.raised(arc), kept.get(arc.source, empty)))
        for arc, guard in region.guards.items()
    }
    return region.guarded(guards)
