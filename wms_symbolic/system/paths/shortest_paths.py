"""Shortest paths in the product of a small graph and a state space.

arcs = {1: [(any step, 1), (a step `fail`, 2)]}
start = {1: the initial state}, goal = {2: all states}    gives a shortest run that ends in `fail`
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count, takewhile
from math import inf

from wms_symbolic.system.paths.fronts import Front
from wms_symbolic.system.paths.routes import Arcs, Path, Place, joined
from wms_symbolic.system.transition_system import Overgrown, States, TransitionSystem


def shortest(
    space: TransitionSystem,
    arcs: Arcs[Place],
    within: Mapping[Place, States],
    start: Mapping[Place, States] | Front[Place],
    goal: Mapping[Place, States] | Front[Place],
    most: float = inf,
    beside: Callable[[], None] = lambda: None,
    exists: bool = False,
) -> Path[Place] | None:
    """A path with the fewest steps, if there is one with at most `most`.

    One of its ends may be the front of earlier searches, which this one then goes on with.
    `beside` is called before each further layer. If it is known that one `exists`, no work goes
    into showing that none does.
    """
    return shortest_to_each(space, arcs, within, start, [goal], most, beside, exists)[0]


def shortest_to_each(
    space: TransitionSystem,
    arcs: Arcs[Place],
    within: Mapping[Place, States],
    start: Mapping[Place, States] | Front[Place],
    goals: Sequence[Mapping[Place, States] | Front[Place]],
    most: float = inf,
    beside: Callable[[], None] = lambda: None,
    exists: bool = False,
) -> list[Path[Place] | None]:
    """Searches from both ends: the layers in the middle of a long search are the large sets.

    The goals share the forward search, which moves while its layer is smaller than all of theirs.
    Once the layers are very many, or very large, it tries to do without them.
    """
    ahead = start if isinstance(start, Front) else Front(space, arcs, within, start)
    behind = [g if isinstance(g, Front) else Front(space, arcs, within, g, False) for g in goals]
    paths: dict[Front[Place], Path[Place] | None] = {}
    waiting, moved = list(behind), behind
    tuning, nodes = space.monitor.meter.tuning, 0
    tried = []
    for layers in count():
        for front in moved:
            if path := _met(ahead, front, not layers):
                paths[front] = path
        steps_left = most + 2 - len(ahead.layers)
        waiting = [f for f in waiting if f not in paths and f.size and len(f.layers) < steps_left]
        due = (
            (far_paths, layers >= tuning.far_layers),
            (_no_paths, nodes >= tuning.wide_nodes and not exists),
            (_straight_paths, nodes >= tuning.wide_nodes),
        )
        for shortcut, is_due in due:
            if is_due and waiting and most == inf and shortcut not in tried:
                tried.append(shortcut)
                found = shortcut(ahead, [front.start for front in waiting])
                paths.update({waiting[index]: path for index, path in found.items()})
                waiting = [front for front in waiting if front not in paths]
        if not waiting or not ahead.size:
            break
        if ahead.size <= sum(front.size for front in waiting):
            mover, moved = ahead, waiting
        else:
            mover = min(waiting, key=lambda front: front.size)
            moved = [mover]
        beside()
        mover.advance()
        nodes += mover.size
    return [paths.get(front) for front in behind]


def _met(ahead: Front[Place], behind: Front[Place], is_first: bool) -> Path[Place] | None:
    """Where their last layers meet. At first, a new one may lie within an old one's layers."""
    there, back = len(ahead.layers) - 1, len(behind.layers) - 1
    if is_first and there and (depth := ahead.depth(behind.layers[0])) is not None:
        there = depth
    if is_first and back and (depth := behind.depth(ahead.layers[0])) is not None:
        back = depth
    meeting = ahead.meeting(behind.layers[back], there)
    return meeting and joined(
        [ahead.retrace(*meeting, there).backwards(), behind.retrace(*meeting, back)]
    )


def far_paths(
    ahead: Front[Place], goals: Sequence[Mapping[Place, States]]
) -> dict[int, Path[Place] | None]:
    """By its index, the answer for each goal that squaring settles. They start as `ahead` does."""
    from wms_symbolic.system.paths.far_paths import FarPaths

    space, found = ahead.space, dict[int, Path[Place] | None]()
    composer = space.composer()
    if composer is not None and len(ahead.within) <= space.monitor.meter.tuning.power_places:
        with suppress(Overgrown):
            finder = FarPaths(space, composer, ahead.arcs, ahead.within)
            for index, goal in enumerate(goals):
                found[index] = finder.path(ahead.start, goal)
    return found


def _no_paths(
    ahead: Front[Place], goals: Sequence[Mapping[Place, States]]
) -> dict[int, Path[Place] | None]:
    """The same for goals that are out of reach, which layers show only once they run out."""
    return {index: None for index, goal in enumerate(goals) if not ahead.may_reach(goal)}


def _straight_paths(
    ahead: Front[Place], goals: Sequence[Mapping[Place, States]]
) -> dict[int, Path[Place] | None]:
    """The same for a lower bound that a path meets."""
    from wms_symbolic.system.paths.straight_paths import StraightPaths

    (place, start), *others = ahead.start.items()
    loop = next((route for route, to in ahead.arcs[place] if route and to == place), None)
    if loop is None or others or not ahead.space.composer() or ahead.space.count(start) != 1:
        return {}
    finder = StraightPaths(ahead, place, loop)
    paths = ((index, finder.path(goal)) for index, goal in enumerate(goals))
    return dict(takewhile(lambda each: each[1] is not None, paths))
