"""On random models, `coverage` agrees with a search of all exact transitions by the stepper.

For that search each multi-action gets an action of its own, which is hidden before any `allow`.
"""

from dataclasses import replace
from functools import cache

import pytest

from tests.support.command import ENGINES
from tests.support.modes import MODES
from tests.support.networks import TooLarge, random_network
from tests.support.tuning import tune
from wms_symbolic import StateSpace, loads
from wms_symbolic.errors import NOWHERE
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.language.trees.processes import (
    Action,
    Call,
    Composition,
    Condition,
    Entry,
    MultiAction,
    Operator,
    Signature,
    subprocesses,
)
from wms_symbolic.language.trees.terms import BOOL, Binder
from wms_symbolic.network.network import Network


def witnessed(specification):
    """The network with those actions, and the places of the written ones that each stands for."""
    bodies = [specification.initial, *(one.body for one in specification.processes.values())]
    steps = [p for body in bodies for p in subprocesses(body) if isinstance(p, MultiAction)]
    places = {
        f"w{step.at.offset}": {(one.at.line, one.at.column) for one in step.actions or [step]}
        for step in steps
    }
    hidden = tuple(Entry((name,), None, NOWHERE) for name in places)

    def changed(part):
        match part:
            case MultiAction(actions, at):
                return MultiAction((Action(Signature(f"w{at.offset}", ()), ()), *actions), at)
            case Call() | None:
                return part
            case Composition(_, parts):
                return replace(part, parts=tuple(map(changed, parts)))
            case Condition(_, then, otherwise):
                return replace(part, then=changed(then), otherwise=changed(otherwise))
            case Operator("allow", _, body):
                return replace(part, body=Operator("hide", hidden, changed(body)))
        return replace(part, body=changed(part.body))

    processes = {k: d._replace(body=changed(d.body)) for k, d in specification.processes.items()}
    initial = Operator("hide", hidden, changed(specification.initial))
    return Network(specification._replace(processes=processes, initial=initial)), places


def offered(network, states):
    """The names of the actions whose guards are true in some state."""
    for index, agent in enumerate(network.agents):
        for point, *values in {state[index] for state in states}:
            known = dict(zip(agent.variables, values, strict=True))
            for summand in (one for one in agent.summands if one.source == point):
                guard = summand.guard
                if summand.variables:
                    guard = Binder("exists", summand.variables, guard, BOOL)
                if network.evaluator.value(guard, known):
                    yield summand.actions[0].signature.name


@cache
def expected(seed, limit=1500):
    """The places of the actions that never happen, and of those that are offered."""
    network, places = witnessed(loads(random_network(seed)).network.specification)
    stepper, states, seen, happened = Stepper(network), [network.initial], {network.initial}, set()
    for state in states:
        for step in stepper.steps(state):
            happened.update(signature.name for signature, _ in step.hidden)
            if step.target not in seen:
                seen.add(step.target)
                states.append(step.target)
            if (limit := limit - 1) < 0:
                raise TooLarge
    never = [place for name in places.keys() - happened for place in places[name]]
    return sorted(never), {p for name in offered(network, states) for p in places.get(name, ())}


def compare(seed, engine="oxidd"):
    """Whether the model was small enough."""
    try:
        never, offers = expected(seed)
    except TooLarge:
        return False
    space = StateSpace(loads(random_network(seed)), engine=engine)
    found = space.coverage().never
    assert [(one.line, one.column) for one in found] == never, seed
    first = {(one.line, one.column) for one in found if one.follows is None}
    for one in found:
        assert one.follows is None or one.follows in first, seed
        if one.cause in ("guard", "partner"):
            assert ((one.line, one.column) in offers) == (one.cause == "partner"), (seed, one)
    return True


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("mode", ["listed", "default"])
def test_random_models(mode, engine, monkeypatch):
    tune(monkeypatch, **MODES[mode])
    assert sum(compare(seed, engine) for seed in range(40)) > 25


@pytest.mark.parametrize(
    "mode",
    [
        "guarded",
        "cells",
        "on demand",
        "in turns",
        "binary",
        "learnt ahead",
        "listed without tables",
    ],
)
def test_each_way_of_searching(mode, monkeypatch):
    tune(monkeypatch, **MODES[mode])
    assert sum(compare(seed) for seed in range(20, 35)) > 8


def test_looks_at_a_search_that_is_under_way(monkeypatch):
    tune(monkeypatch, **MODES["in turns"], first_watch=1, watch_growth=2)
    for seed in range(25):
        try:
            never, _ = expected(seed)
        except TooLarge:
            continue
        found = StateSpace(loads(random_network(seed))).coverage().never
        assert [(one.line, one.column) for one in found] == never, seed
