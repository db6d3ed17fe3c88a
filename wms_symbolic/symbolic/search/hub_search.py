"""The search on whole sets of states, for models in which most steps touch a hub.

With one hub, a walk comes first. If that puts a table in cells, and most steps then touch one of
its elements, the search sweeps over those. In all other cases it is chaining with priorities.
"""

from collections.abc import Iterator

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.images.groups import Group, Growing
from wms_symbolic.symbolic.search.exploration import Exploration
from wms_symbolic.symbolic.search.priority_chaining import PriorityChaining


def closure_around_hubs(run: Exploration, groups: list[Group], states: Bdd, found: Growing) -> None:
    """Add all that these states reach by some of the run's steps, or some if it is cut short."""
    other = run.aside(groups, states)
    try:
        for _ in PriorityChaining(other).closing():
            run.tick()
    finally:
        found.reached |= other.reached


def around_hubs(run: Exploration) -> Iterator[None]:
    if run.hub is not None:
        places = run.encoding.places[run.hub]
        if any(block[2] for place in places for block in place.blocks):
            from wms_symbolic.symbolic.search.sweeps import Sweeps

            if not run.ranked and (yield from Sweeps(run).steps()):
                return
        elif not run.round:
            from wms_symbolic.symbolic.search.walking.hub_walk import walk_around

            run.learn(run.reached, walk_around(run, run.hub))
    yield from PriorityChaining(run).steps()
