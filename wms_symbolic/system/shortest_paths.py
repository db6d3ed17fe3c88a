"""Shortest paths in the product of a small graph and a state space."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import pairwise
from math import inf
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from wms_symbolic.errors import WmsError
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.parts import Label, Rule, State, Step
from wms_symbolic.symbolic.bdd.engine import Bdd

if TYPE_CHECKING:
    from wms_symbolic.symbolic.space import Space


class Images(Protocol):
    """A set of steps, as `Moves` is."""

    def post(self, states: Bdd) -> Bdd: ...
    def pre(self, states: Bdd, within: Bdd) -> Bdd: ...


Place = TypeVar("Place", bound=Hashable)
Steps = TypeVar("Steps", bound=Images)

# Per place, where its arcs lead. An arc without a selection takes no step.
Arcs = Mapping[Place, list[tuple[Steps | None, Place]]]


class Path(NamedTuple, Generic[Place, Steps]):
    """Each of `states` is a single one, and `selections` has the steps between them.

    `places` has, for each state, a place that the path visits in it.
    """

    states: list[Bdd]
    selections: list[Steps]
    places: list[Place]

    @property
    def end(self) -> Place:
        return self.places[-1]

    def backwards(self) -> "Path[Place, Steps]":
        return Path(self.states[::-1], self.selections[::-1], self.places[::-1])

    def then(self, other: "Path[Place, Steps]") -> "Path[Place, Steps]":
        return Path(
            self.states[:-1] + other.states,
            self.selections + other.selections,
            self.places[:-1] + other.places,
        )

    def rotated(self, start: int) -> "Path[Place, Steps]":
        """The same cycle, from the state with this index."""
        tail = Path(self.states[start:], self.selections[start:], self.places[start:])
        end = start + 1
        return tail.then(Path(self.states[:end], self.selections[:start], self.places[:end]))


class Front(Generic[Place, Steps]):
    """A breadth-first search in one direction, which stays `within` some states at each place."""

    def __init__(
        self,
        space: "Space",
        arcs: Arcs[Place, Steps],
        within: Mapping[Place, Bdd],
        start: Mapping[Place, Bdd],
        forwards: bool = True,
    ) -> None:
        self._space = space
        self._forwards = forwards
        self._onwards = arcs if forwards else _reversed(arcs)
        self._back = _reversed(arcs) if forwards else arcs
        self._unseen = dict(within)
        self._arrivals: list[dict[Place, Bdd]] = []
        self.layers: list[dict[Place, Bdd]] = []
        self._add(list(start.items()))

    def advance(self) -> bool:
        """Add a layer, and tell whether there is anything in it."""
        self._add(
            [
                (target, self._image(selection, states, self._unseen[target], self._forwards))
                for place, states in self.layers[-1].items()
                for selection, target in self._onwards.get(place, ())
                if selection is not None
            ]
        )
        return bool(self.layers[-1])

    def _image(self, selection: Steps, states: Bdd, within: Bdd, forwards: bool) -> Bdd:
        return selection.post(states) & within if forwards else selection.pre(states, within)

    def _add(self, found: list[tuple[Place, Bdd]]) -> None:
        empty = self._space.empty
        arrivals: dict[Place, Bdd] = {}
        layer: dict[Place, Bdd] = {}
        by_step = len(found)
        for number, (place, states) in enumerate(found):
            new = states & self._unseen[place]
            if new != empty:
                self._unseen[place] &= ~new
                layer[place] = layer.get(place, empty) | new
                if number < by_step:
                    arrivals[place] = layer[place]
                found += [(to, new) for step, to in self._onwards.get(place, ()) if step is None]
        self._arrivals.append(arrivals)
        self.layers.append(layer)

    def meeting(self, other: Mapping[Place, Bdd]) -> tuple[Place, Bdd] | None:
        """A place and a single state that are both in the last layer and in `other`."""
        for place, states in self.layers[-1].items():
            if place in other and (both := states & other[place]) != self._space.empty:
                return place, self._single(both)
        return None

    def _single(self, states: Bdd) -> Bdd:
        return self._space.singleton(self._space.pick(states))

    def retrace(self, place: Place, state: Bdd) -> Path[Place, Steps]:
        """The way from a position in the last layer back to the start."""
        states, selections, places = [state], [], [place]
        for depth in range(len(self.layers) - 1, 0, -1):
            selection, place, found = next(self._sources(depth, place, states[-1]))
            states.append(self._single(found))
            selections.append(selection)
            places.append(place)
        places[-1] = self._arrival(0, place, states[-1])
        return Path(states, selections, places)

    def _sources(self, depth: int, place: Place, state: Bdd) -> Iterator[tuple[Steps, Place, Bdd]]:
        before = self.layers[depth - 1]
        for selection, source in self._back[self._arrival(depth, place, state)]:
            if selection is not None and source in before:
                found = self._image(selection, state, before[source], not self._forwards)
                if found != self._space.empty:
                    yield selection, source, found

    def _arrival(self, depth: int, place: Place, state: Bdd) -> Place:
        """Where the state entered this layer on its way to `place`."""
        empty = self._space.empty
        places = [place]
        for here in places:
            if self._arrivals[depth].get(here, empty) & state != empty:
                break
            for selection, source in self._back.get(here, ()):
                passed = selection is None and source not in places
                if passed and self.layers[depth].get(source, empty) & state != empty:
                    places.append(source)
        return here


def shortest(
    space: "Space",
    arcs: Arcs[Place, Steps],
    within: Mapping[Place, Bdd],
    start: Mapping[Place, Bdd],
    goal: Mapping[Place, Bdd],
    most: float = inf,
) -> Path[Place, Steps] | None:
    """A path with the fewest steps, if there is one with at most `most`.

    Searches from both ends: the layers in the middle of a long search are the large diagrams.
    Which end moves depends on the sizes of the layers alone, so the path is reproducible.
    """
    ahead = Front(space, arcs, within, start)
    behind = Front(space, arcs, within, goal, forwards=False)
    sizes = {front: _size(space, front) for front in (ahead, behind)}
    while (meeting := ahead.meeting(behind.layers[-1])) is None:
        front = min(sizes, key=sizes.__getitem__)
        if len(ahead.layers) + len(behind.layers) - 2 >= most or not front.advance():
            return None
        sizes[front] = _size(space, front)
    return ahead.retrace(*meeting).backwards().then(behind.retrace(*meeting))


def _size(space: "Space", front: Front[Place, Steps]) -> int:
    return sum(map(space.size, front.layers[-1].values()))


def _reversed(arcs: Arcs[Place, Steps]) -> Arcs[Place, Steps]:
    found: dict[Place, list[tuple[Steps | None, Place]]] = {}
    for source, leaving in arcs.items():
        for selection, target in leaving:
            found.setdefault(target, []).append((selection, source))
    return found


def shortest_from_initial(space: "Space", steps: Steps, target: Bdd) -> Path[None, Steps] | None:
    """A shortest path of these steps, within the reached states."""
    arcs: Arcs[None, Steps] = {None: [(steps, None)]}
    return shortest(space, arcs, {None: space.reached}, {None: space.initial}, {None: target})


class Unconfirmed(WmsError):
    """The stepper does not find a step of a path."""


def simplest_step(
    stepper: Stepper,
    source: State,
    target: State,
    rules: Iterable[Rule],
    admits: Callable[[Label], bool] = lambda _: True,
) -> Step:
    """A step of a path as the stepper finds it, so that no faulty trace is ever shown."""
    steps = (step for rule in rules for step in stepper.between(source, target, rule))
    fitting = (step for step in steps if admits(step.label))
    simplest = min(fitting, key=lambda step: len(step.agents), default=None)
    if simplest is None:
        raise Unconfirmed("internal error: a step of a trace is impossible in the model")
    return simplest


def labels_to(space: "Space", states: Bdd) -> list[str]:
    """The labels of a short trace to one of these states, of which some are reached."""
    path = shortest_from_initial(space, space.basic_moves(), states)
    assert path is not None
    stepper = Stepper(space.network)
    ends = pairwise(map(space.pick, path.states))
    steps = [simplest_step(stepper, s, t, stepper.rules_at(s, exact=False)) for s, t in ends]
    return [label_text(step.label, space.network.evaluator) for step in steps]
