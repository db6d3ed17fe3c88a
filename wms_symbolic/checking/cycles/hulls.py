"""Shrinks a region to a *hull* of its fair cycles, after Emerson and Lei.

    0 -a-> 1 -b-> 0,  1 -c-> 2 -c-> 2      if a cycle must take an `a`, the hull is {0, 1}

For each constraint in turn, it drops the positions that cannot reach an arc which meets it, or for
compassion the arcs that raise it there. What stays has a fair cycle, unless it is empty.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import cycle
from math import inf

from wms_symbolic.checking.cycles.conditions import Constraint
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


def hull(
    region: Region, constraints: Sequence[Constraint], both_ways: bool = False, work: float = inf
) -> Region:
    """Each of its positions leads to a fair cycle in it, and if `both_ways` comes from one too.

    After so much `work` it starts no further pass, and may leave more positions.
    """
    meter = region.arena.meter
    end = meter.work + work
    for smaller in shrinking(region, constraints, both_ways):
        if meter.work > end:
            return smaller
    return smaller


def shrinking(
    region: Region, constraints: Sequence[Constraint], both_ways: bool = False
) -> Iterator[Region]:
    """The region after each pass over the constraints, and at last its hull."""
    if not all(constraint.raised or region.meeting(constraint) for constraint in constraints):
        region = region.narrowed({})
    directions = (False, True) if both_ways else (False,)
    tasks = [
        (constraint, forwards) for constraint in (None, *constraints) for forwards in directions
    ]
    arena, stable, due = region.arena, set[int](), 0
    # A sieve takes about an image for each agent, so as much goes to the constraints first.
    nodes = len(arena.space.network.agents) * sum(map(arena.space.size, region.within.values()))
    start = arena.meter.work + nodes + arena.tuning.sieve_work
    # To and fro, since a loss for one agent often means one for its neighbour on either side.
    for turn, index in enumerate(cycle([*range(len(tasks)), *reversed(range(len(tasks)))])):
        if len(stable) == len(tasks) or not region.within:
            break
        if turn and not turn % len(tasks):
            yield region
        constraint, forwards = tasks[index]
        if index in stable or (smaller := _served(region, constraint, forwards)) is region:
            stable.add(index)
            continue
        region, stable = smaller, set()
        if region.within and turn >= due and arena.meter.work >= start:
            region, due = region.sieved(), turn + max(turn, len(tasks))
    yield region


def is_fair(component: Region, constraints: Sequence[Constraint]) -> bool:
    """Whether a cycle through all of a strongly connected region is."""
    return bool(component.ends(component.links, False)) and all(
        component.ends(component.meeting(constraint), False) or not is_raised(component, constraint)
        for constraint in constraints
    )


def is_raised(region: Region, constraint: Constraint) -> bool:
    if constraint.raised is None:
        return True
    empty = region.arena.empty
    return any(constraint.raised(arc) & guard != empty for arc, guard in region.guards.items())


def _served(region: Region, constraint: Constraint | None, forwards: bool) -> Region:
    """Without a constraint, it drops the dead ends."""
    if constraint is None:
        return region.narrowed(region.ends(region.links, forwards))
    if not is_raised(region, constraint):
        return region
    kept = region.closure(region.ends(region.meeting(constraint), forwards), forwards)
    if constraint.raised is None:
        return region.narrowed(kept)
    minus, empty = region.arena.minus, region.arena.empty
    guards = {
        arc: minus(guard, minus(constraint.raised(arc), kept.get(arc.source, empty)))
        for arc, guard in region.guards.items()
    }
    return region.guarded(guards)
