"""Shrinks a region to a *hull* of its fair cycles, after Emerson and Lei.

For each demand in turn, it drops the positions that cannot reach an arc which meets it, or for
compassion the arcs that raise it there. What stays has a fair cycle, unless it is empty.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import count
from operator import attrgetter

from wms_symbolic.checking.cycles.conditions import Arc, Demand, Positions
from wms_symbolic.checking.cycles.regions import Region, add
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
    tasks = [(demand, forwards) for demand in (None, *demands) for forwards in directions]
    unchanged = 0
    for turn in count():
        if unchanged == len(tasks) or not region.within:
            break
        demand, forwards = tasks[turn % len(tasks)]
        if demand is None:
            smaller = _trimmed(region, forwards)
        else:
            smaller = _served(region, demand, forwards)
        region, unchanged = smaller, unchanged + 1 if smaller is region else 0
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
    return region if guards == region.guards else Region(region.alphabet, guards, region.within)


def _trimmed(region: Region, forwards: bool) -> Region:
    """Without dead ends. Those that are long go at once, as they reach no feedback step."""
    for _ in range(region.arena.tuning.leap_rounds):
        before, region = region, region.narrowed(region.ends(region.links, forwards))
        if region is before:
            return region
    return region.narrowed(region.closure(_feedback_ends(region, forwards), forwards))


def _feedback_ends(region: Region, forwards: bool) -> Positions:
    space, found = region.arena.space, Positions()
    moving = [arc for arc in region.links if arc.route is not None]
    steps = space.feedback(space.join(arc.route.steps for arc in moving if arc.route))
    for arc in moving:
        target = region.within[arc.target]
        if forwards:
            add(found, arc.target, steps.post(arc.guard) & target)
        else:
            add(found, arc.source, steps.pre(target, arc.guard))
    for place, states in region.ends(_idle_cycles(region), forwards).items():
        add(found, place, states)
    return {place: states for place, states in found.items() if states != space.empty}


def _idle_cycles(region: Region) -> list[Arc]:
    """The arcs that may be on a cycle without any step."""
    idle = {arc: guard for arc, guard in region.guards.items() if arc.route is None}
    return [
        arc for part in parts(Region(region.alphabet, idle, region.within)) for arc in part.links
    ]
