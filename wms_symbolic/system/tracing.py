"""Traces: a path is found on sets of states, and the stepper then finds each of its steps again.

So no faulty trace is ever shown, and each step gets its label and its agents.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import TypeVar

from wms_symbolic.errors import InputError, Undecided, WmsError
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.parts import Label, Rule, State, Step
from wms_symbolic.system.paths.fronts import Front
from wms_symbolic.system.paths.replaying import Replayer
from wms_symbolic.system.paths.routes import Arcs, Path, Route, Stretch, joined
from wms_symbolic.system.paths.shortest_paths import shortest
from wms_symbolic.system.transition_system import States, Steps, TransitionSystem, union

_Place = TypeVar("_Place", bound=Hashable)


class Unconfirmed(WmsError):
    """The stepper does not find a step of a path."""


class AnyStep:
    """The route of all steps if `exact`, and otherwise of the basic ones."""

    def __init__(self, space: TransitionSystem, exact: bool) -> None:
        self._space = space
        self.exact = exact

    @cached_property
    def steps(self) -> Steps:
        return self._space.all_steps() if self.exact else self._space.basic_steps()

    @property
    def rules(self) -> Sequence[Rule]:
        network = self._space.network
        return network.repertoire.avoiding(frozenset()) if self.exact else network.rules

    def admits(self, label: Label) -> bool:
        return True


def single_step(space: TransitionSystem) -> AnyStep:
    """Exact, unless the agents can step together in too many ways."""
    try:
        space.network.repertoire.avoiding(frozenset())
    except Undecided:
        return AnyStep(space, exact=False)
    return AnyStep(space, exact=True)


def shortest_trace(space: TransitionSystem, target: States) -> tuple[Step, ...]:
    """From the initial state into a set of a complete space."""
    return replayed(space, _path_to(space, target, space.network.repertoire.is_light))


def deadlock_trace(space: TransitionSystem) -> tuple[Step, ...]:
    """The same for the deadlocks, of which there must be one."""
    route = AnyStep(space, space.network.repertoire.is_light)
    if states := space.known_deadlock(route.exact):
        return confirmed(space, states, [route] * (len(states) - 1))
    return shortest_trace(space, space.deadlocks())


def nearest(space: TransitionSystem, target: States, exact: bool) -> tuple[State, list[str] | None]:
    """The nearest reached state of a set, and the labels on the way if they are all known."""
    path = _path_to(space, target, exact)
    return space.pick(path.states[-1]), labels_on(space, path)


def labels_on(space: TransitionSystem, path: Path[_Place]) -> list[str] | None:
    """None unless they are all known."""
    with suppress(Unconfirmed):
        return [label_text(step.label, space.network.evaluator) for step in replayed(space, path)]
    return None


def _path_to(space: TransitionSystem, target: States, exact: bool) -> Path[None]:
    route = AnyStep(space, exact)
    if states := space.known_path(target, exact):
        return Path(states, [route for _ in states[1:]], [None] * len(states))
    arcs: Arcs[None] = {None: [(route, None)]}
    path = shortest(space, arcs, {None: space.reached}, {None: space.initial}, {None: target})
    if path is None:
        raise InputError("no trace leads to this set of states, since it is empty")
    return path


def shortest_run(
    space: TransitionSystem,
    arcs: Arcs[_Place],
    within: Mapping[_Place, States],
    start: _Place,
    goal: Mapping[_Place, States],
) -> Path[_Place] | None:
    """From the initial state. If its only steps are any at `start`, the search may know a path."""
    moves = [(place, *arc) for place, own in arcs.items() for arc in own if arc[0] is not None]
    if len(moves) == 1 and space.complete and within[start] == space.reached:
        ((source, route, target),) = moves
        if isinstance(route, AnyStep) and source == start == target:
            met = Front(space, arcs, within, {start: space.reached}).layers[0]
            ends = union(space, (met[place] & goal[place] for place in goal if place in met))
            if states := space.known_path(ends, route.exact):
                stem = Path(states, [route for _ in states[1:]], [start] * len(states))
                last = shortest(space, arcs, within, {start: states[-1]}, goal)
                return last and joined([stem, last])
    return shortest(space, arcs, within, {start: space.initial}, goal)


def replayed(space: TransitionSystem, path: Path[_Place]) -> tuple[Step, ...]:
    """The steps of a path, as the stepper takes them."""
    return Retracer(space).steps(path)


def confirmed(
    space: TransitionSystem, states: Iterable[State], routes: Sequence[Route | Stretch]
) -> tuple[Step, ...]:
    """The same for states that are given one by one."""
    return Retracer(space).between(states, routes)


class Retracer:
    """For many paths, which then share what the stepper remembers."""

    def __init__(self, space: TransitionSystem) -> None:
        self._space = space
        self._replayer = cache(partial(Replayer, Stepper(space.network)))

    def steps(self, path: Path[_Place]) -> tuple[Step, ...]:
        return self.between(map(self._space.pick, path.states), path.routes)

    def between(
        self, states: Iterable[State], routes: Sequence[Route | Stretch]
    ) -> tuple[Step, ...]:
        found = list[Step]()
        for route, ends in zip(routes, pairwise(states), strict=True):
            self._space.monitor.check()
            if isinstance(route, Stretch):
                found += route.steps
            elif way := self._replayer(route).step(*ends):
                found.append(way[1])
            else:
                raise Unconfirmed("internal error: a step of a trace is impossible in the model")
        return tuple(found)
