"""Traces: paths found symbolically, and then replayed with the explicit semantics."""

from collections.abc import Hashable
from contextlib import suppress
from itertools import pairwise
from typing import TypeVar

from wms_symbolic.checking.arenas.alphabet import Alphabet, Selection
from wms_symbolic.checking.arenas.arena import whole
from wms_symbolic.checking.arenas.label_sets import EVERYTHING
from wms_symbolic.errors import InputError
from wms_symbolic.explicit.stepper import RuleIndex, Stepper
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.parts import State, Step
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.shortest_paths import (
    Path,
    Unconfirmed,
    shortest_from_initial,
    simplest_step,
)

_Place = TypeVar("_Place", bound=Hashable)


class _BasicSteps(Selection):
    exact = False


def any_steps(alphabet: Alphabet) -> Selection:
    """For a search in which any number of steps may be taken: all, or else the basic ones."""
    is_light = alphabet.arena.space.network.repertoire.is_light
    return alphabet.select(EVERYTHING) if is_light else _BasicSteps(alphabet, EVERYTHING)


def shortest_trace(space: Space, target: Bdd) -> tuple[Step, ...]:
    """A shortest trace from the initial state into `target`, a set of a complete space."""
    path = shortest_from_initial(space, any_steps(Alphabet(whole(space))), target)
    if path is None:
        raise InputError("no trace leads to this set of states, since it is empty")
    return replayed(space, path)


def trace_labels(alphabet: Alphabet, target: Bdd) -> tuple[State, list[str] | None]:
    """The nearest state of a reached set, and the labels on the way if they are all known."""
    space = alphabet.arena.space
    path = shortest_from_initial(space, any_steps(alphabet), target)
    assert path is not None
    labels = None
    with suppress(Unconfirmed):
        labels = [label_text(step.label, space.network.evaluator) for step in replayed(space, path)]
    return space.pick(path.states[-1]), labels


def replayed(space: Space, path: Path[_Place, Selection]) -> tuple[Step, ...]:
    """The path's steps as the stepper finds them, so that no faulty trace is ever shown."""
    stepper = Stepper(space.network)
    states = pairwise(map(space.pick, path.states))
    indices = {one: RuleIndex(space.network, one.rules) for one in dict.fromkeys(path.selections)}
    steps = []
    for (source, target), selection in zip(states, path.selections, strict=True):
        space.monitor.check()
        rules = indices[selection].at(source)
        steps.append(simplest_step(stepper, source, target, rules, selection.admits))
    return tuple(steps)
