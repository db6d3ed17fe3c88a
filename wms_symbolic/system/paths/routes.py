"""What a path is made of: *places* of a small graph, and arcs that take the steps of a *route*.

A *position* is a place and a state.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from wms_symbolic.network.parts import Label, Rule, Step
from wms_symbolic.system.transition_system import States, Steps


class Route(Protocol):
    """The steps of an arc, and the rules and labels by which the stepper finds one of them.

    Unless it is `exact`, it takes several steps where the model's agents could step together.
    """

    exact: bool

    @property
    def steps(self) -> Steps: ...
    @property
    def rules(self) -> Sequence[Rule]: ...
    def admits(self, label: Label) -> bool: ...
    def __hash__(self) -> int: ...


class Stretch(NamedTuple):
    """Steps in a row that the stepper has taken, by a route that was `exact` or not."""

    exact: bool
    steps: Sequence[Step]


class Plan(NamedTuple):
    """No path to some goal is shorter than `length`. `follow` tries for one that is not longer."""

    length: int
    follow: Callable[[], list[Step]]


Place = TypeVar("Place", bound=Hashable)

# Per place, where its arcs lead. An arc without a route takes no step.
Arcs = Mapping[Place, list[tuple[Route | None, Place]]]


class Path(NamedTuple, Generic[Place]):
    """Each of `states` is a single one, and `routes` has the step or the stretch between them.

    `places` has, for each state, a place that the path visits in it.
    """

    states: list[States]
    routes: list[Route | Stretch]
    places: list[Place]

    @property
    def end(self) -> Place:
        return self.places[-1]

    @property
    def length(self) -> int:
        return sum([len(way.steps) if isinstance(way, Stretch) else 1 for way in self.routes])

    def backwards(self) -> "Path[Place]":
        return Path(self.states[::-1], self.routes[::-1], self.places[::-1])

    def part(self, first: int, last: int | None = None) -> "Path[Place]":
        """From the state with one index to that with another, or to the end."""
        end = None if last is None else last + 1
        return Path(self.states[first:end], self.routes[first:last], self.places[first:end])

    def rotated(self, start: int) -> "Path[Place]":
        """The same cycle, from the state with this index."""
        return joined([self.part(start), self.part(0, start)])


def joined(paths: Sequence[Path[Place]]) -> Path[Place]:
    """Each starts where the one before it ends."""
    return Path(
        [state for path in paths for state in path.states[:-1]] + paths[-1].states[-1:],
        [route for path in paths for route in path.routes],
        [place for path in paths for place in path.places[:-1]] + paths[-1].places[-1:],
    )
