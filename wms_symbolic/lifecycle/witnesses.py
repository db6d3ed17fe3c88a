"""A shortest trace to each of many changes."""

from collections.abc import Iterable, Iterator

from wms_symbolic.lifecycle.changes import Changes, Pair
from wms_symbolic.network.parts import Step
from wms_symbolic.system.shortest_paths import Arcs, Front, Path
from wms_symbolic.system.tracing import replayed, single_step
from wms_symbolic.system.transition_system import TransitionSystem


def witnesses(
    space: TransitionSystem, changes: Changes, pairs: Iterable[Pair]
) -> Iterator[tuple[Pair, tuple[Step, ...]]]:
    """For each pair, a shortest trace whose last step makes that change.

    Each has a search from both ends, and they share the forward one. So that one moves while its
    layer is smaller than all the backward layers together.
    """
    everything = single_step(space)
    arcs: Arcs[None] = {None: [(everything, None)]}
    within = {None: space.reached}

    def size(front: Front[None]) -> int:
        return space.size(front.layers[-1][None])

    ahead = Front(space, arcs, within, {None: space.initial})
    behind = {
        pair: Front(space, arcs, within, {None: changes.sources(pair)}, forwards=False)
        for pair in pairs
    }
    sizes = {pair: size(front) for pair, front in behind.items()}
    moved = list(behind)
    while True:
        for pair in moved:
            if meeting := ahead.meeting(behind[pair].layers[-1]):
                path = ahead.retrace(*meeting).backwards().then(behind.pop(pair).retrace(*meeting))
                del sizes[pair]
                source = path.states[-1]
                target = space.one(changes.targets(pair, source))
                last = Path([source, target], [everything], [None, None])
                yield pair, replayed(space, path.then(last))
        if not behind:
            return
        if size(ahead) <= sum(sizes.values()):
            ahead.advance()
            moved = list(behind)
        else:
            pair = min(sizes, key=sizes.__getitem__)
            behind[pair].advance()
            sizes[pair], moved = size(behind[pair]), [pair]
