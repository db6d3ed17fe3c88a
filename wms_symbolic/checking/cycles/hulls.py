"""Shrinks a region to a *hull* of its fair cycles, after Emerson and Lei.

For each demand in turn, it drops the positions that cannot reach an arc which meets it, or for
compassion the arcs that raise it there. What stays has a fair cycle, unless it is empty.
"""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import cycle

from wms_symbolic.checking.cycles.conditions import Demand
from wms_symbolic.checking.cycles.regions import Region
from wms_symbolic.graphs import components


def parts(region: Region) -> Iterator[Region]:
    """One for each set of places that cycles of arcs connect."""
    leaving = region.leaving

    def successors(place: Hashable) -> list[Hashable]:
        return [arc.target for arc in leaving.get(place, ())]

    for places in components(region.within, successors):
        guards = {arc: region.guards[arc] for place in places for arc in leaving.get(place, ())}
        part = Region(region.alphabet, guards, {place: region.within[place] for place in places})
        if part.guards:
            yield part


def hull(region: Region, demands: Sequence[Demand], both_ways: bool = False) -> Region:
    """Each of its positions leads to a fair cycle in it, and if `both_ways` comes from one too."""
    return deque(shrinking(region, demands, both_ways), maxlen=1)[0]


def shrinking(
    region: Region, demands: Sequence[Demand], both_ways: bool = False
) -> Iterator[Region]:
    """The region after each pass over the demands, and at last its hull."""
    if not all(demand.raised or region.meeting(demand) for demand in demands):
        region = region.narrowed({})
    directions = (False, True) if both_ways else (False,)
    tasks = [(demand, forwards) for demand in (None, *demands) for forwards in directions]
    unchanged = due = 0
    arena = region.arena
    # A sieve takes about an image for each agent, so as much goes to the demands first.
    nodes = len(arena.space.network.agents) * sum(map(arena.space.size, region.within.values()))
    start = arena.meter.work + nodes
    for turn, (demand, forwards) in enumerate(cycle(tasks)):
        if unchanged == len(tasks) or not region.within:
            break
        if turn and not turn % len(tasks):
            yield region
        if demand is None:
            smaller = region.narrowed(region.ends(region.links, forwards))
        else:
            smaller = _served(region, demand, forwards)
        region, unchanged = smaller, unchanged + 1 if smaller is region else 0
        if not unchanged and region.within and turn >= due and arena.meter.work >= start:
            region, due = region.sieved(), turn + max(turn, len(tasks))
    yield region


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
