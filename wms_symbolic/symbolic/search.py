"""Shortest paths between sets of states."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from wms_symbolic.network.labels import label_text
from wms_symbolic.network.model import State, Step
from wms_symbolic.network.stepper import Stepper
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.moves import Moves

if TYPE_CHECKING:
    from wms_symbolic.symbolic.space import Space


def shortest_path(space: "Space", moves: Moves, source: Bdd, target: Bdd) -> list[State] | None:
    """The states of a shortest path within `space.reached`, or None if there is none.

    It grows breadth-first layers from both ends, each time the one with the smaller diagram.
    """

    def pre(states: Bdd) -> Bdd:
        return moves.pre(states, space.reached)

    images = moves.post, pre
    layers = [source], [target & space.reached]
    seen = [source, target]
    sizes = [space.size(source), space.size(target)]
    while (meeting := layers[0][-1] & layers[1][-1]) == space.empty:
        side = int(sizes[1] < sizes[0])
        layer = images[side](layers[side][-1]) & ~seen[side]
        if layer == space.empty:
            return None
        layers[side].append(layer)
        seen[side] |= layer
        sizes[side] = space.size(layer)
    middle = space.pick(meeting)
    before = _walk(space, middle, layers[0][:-1], pre)
    return [*reversed(before), middle, *_walk(space, middle, layers[1][:-1], moves.post)]


def _walk(
    space: "Space", state: State, layers: Sequence[Bdd], image: Callable[[Bdd], Bdd]
) -> list[State]:
    states = []
    for layer in reversed(layers):
        state = space.pick(image(space.singleton(state)) & layer)
        states.append(state)
    return states


def steps_along(stepper: Stepper, path: Sequence[State]) -> tuple[Step, ...]:
    """A path as steps of the explicit semantics, which so confirms it."""
    return tuple(
        min((s for s in stepper.steps(source) if s.target == target), key=lambda s: len(s.agents))
        for source, target in pairwise(path)
    )


def labels_to(space: "Space", state: State) -> list[str]:
    """The labels of a short trace to a reached state."""
    path = shortest_path(space, space.basic_moves(), space.initial, space.singleton(state))
    assert path is not None
    steps = steps_along(Stepper(space.network), path)
    return [label_text(step.label, space.network.evaluator) for step in steps]
