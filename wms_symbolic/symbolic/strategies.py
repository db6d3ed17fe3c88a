"""Schedules of images that all end with the same reached set.

Each is a generator that yields between images, so that a search can be paused.
"""

from collections.abc import Callable, Hashable, Iterator

from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.exploration import Exploration


def breadth_first(run: Exploration, chained: bool = False) -> Iterator[None]:
    """One image per group and round. If chained, a group also takes what earlier ones found."""
    empty = run.engine.false
    frontier = run.reached
    while frontier != empty:
        run.round += 1
        frontier &= run.learn(frontier)
        run.regroup()
        found = empty
        for group in run.groups.values():
            image = group.post(frontier)
            found |= image
            if chained:
                frontier |= image & ~run.reached
            yield
        frontier = found & ~run.reached
        run.reached |= frontier


def chaining(run: Exploration) -> Iterator[None]:
    return breadth_first(run, chained=True)


def saturation(run: Exploration) -> Iterator[None]:
    empty = run.engine.false
    applied: dict[Hashable, Bdd] = {}
    learnt = empty
    while learnt != run.reached:
        run.round += 1
        mask = run.learn(run.reached)
        learnt &= mask
        if mask != run.engine.true:
            applied = {key: done & mask for key, done in applied.items()}
        for key in run.regroup():
            applied[key] = learnt
        learnt = run.reached
        while any(applied.get(key, empty) != run.reached for key in run.groups):
            for key, group in run.groups.items():
                new = run.reached & ~applied.get(key, empty)
                while new != empty:
                    new = group.post(new) & ~run.reached
                    run.reached |= new
                    yield
                applied[key] = run.reached


STRATEGIES: dict[str, Callable[[Exploration], Iterator[None]]] = {
    "saturation": saturation,
    "chaining": chaining,
    "bfs": breadth_first,
}
