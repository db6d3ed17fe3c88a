"""Traces: paths found symbolically, and then replayed with the explicit semantics."""

from collections.abc import Hashable
from itertools import pairwise
from typing import TypeVar

from wms_symbolic.checking.alphabet import Alphabet, Selection
from wms_symbolic.checking.arena import whole
from wms_symbolic.checking.labelsets import EVERYTHING
from wms_symbolic.errors import InputError, WmsError
from wms_symbolic.network.model import Step
from wms_symbolic.network.stepper import Stepper
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.search import Path, shortest_from_initial
from wms_symbolic.symbolic.space import Space

_Place = TypeVar("_Place", bound=Hashable)


def shortest_trace(space: Space, target: Bdd) -> tuple[Step, ...]:
    """A shortest trace from the initial state into `target`, a set of a complete space."""
    path = shortest_from_initial(space, Alphabet(whole(space)).select(EVERYTHING), target)
    if path is None:
        raise InputError("no trace leads to this set of states, since it is empty")
    return replayed(space, path)


def replayed(space: Space, path: Path[_Place, Selection]) -> tuple[Step, ...]:
    """The path's steps as the stepper finds them, so that no faulty trace is ever shown."""
    stepper = Stepper(space.network)
    states = pairwise(map(space.pick, path.states))
    steps = []
    for (source, target), selection in zip(states, path.selections, strict=True):
        space.monitor.check()
        fitting = (
            step
            for rule in stepper.rules_at(source, selection.exact)
            for step in stepper.between(source, target, rule)
            if selection.admits(step.label)
        )
        simplest = min(fitting, key=lambda step: len(step.agents), default=None)
        if simplest is None:
            raise WmsError("internal error: a step of a trace is impossible in the model")
        steps.append(simplest)
    return tuple(steps)
