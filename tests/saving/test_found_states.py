"""The states of an incomplete space can be inspected, and stay right when the search goes on."""

from importlib.util import find_spec

import pytest

from tests.support.command import ENDLESS, switches
from tests.support.counters import random_counters
from tests.support.modes import MODES
from tests.support.tables import random_table
from tests.support.tuning import tune
from wms_symbolic import InputError, StateSpace, loads


@pytest.mark.parametrize(
    "mode", ["default", "listed", "in turns", "cells reordered", "enlarged", "binary", "squared"]
)
def test_found_states_are_reachable_have_traces_and_last(monkeypatch, mode):
    tune(monkeypatch, **MODES[mode])
    engine = "cudd" if len(mode) % 2 and find_spec("dd.cudd") else "oxidd"
    model = loads((random_counters if mode in ("binary", "squared") else random_table)(len(mode)))
    whole, space, sets = model.explore(), StateSpace(model, engine=engine), []
    everything = set(whole.states)
    while not space.explore(work=whole.system.meter.total / 5) and len(sets) < 4:
        sets.append((space.found, set(space.found)))
        (state,) = space.found.sample(seed=1)
        trace = space.trace_to(state)
        assert model.replay(trace)
        assert len(trace) >= len(whole.trace_to(state))
        assert not space.complete
    assert space.explore()
    assert sets
    for found, listed in sets:
        assert set(found) == listed <= everything
        assert found.count() == len(listed)
        assert found.space is space
        assert space.trace_to(found) == ()
    assert space.found == space.states


@pytest.mark.parametrize("strategy", ["auto", "explicit", "saturation", "bfs"])
def test_an_endless_space_can_be_inspected(strategy):
    space = StateSpace(loads(ENDLESS), strategy=strategy)
    while space.count() < 20:
        space.explore(work=2000)
    early = space.found
    late = early.where("hours >= 7")
    space.explore(work=50_000)
    assert early.count() < space.found.count()
    assert (~late).project("hours") == list(range(7))
    assert late.sample(seed=1)[0]["Clock.hours"] >= 7
    assert list(space.trace_to(late)) == [f"tick({hour})" for hour in range(7)]
    last = early.where(f"hours == {early.count() - 1}")
    assert len(space.trace_to(last)) == early.count() - 1
    assert space.trace_to(late - early) is None
    assert not space.complete


def test_sets_of_two_moments_do_not_mix():
    space = StateSpace(loads(switches(12)))
    space.explore(work=3000)
    early = space.found
    assert early == space.found
    for mixed in lambda: early & space.states, lambda: space.post(early):
        with pytest.raises(InputError, match="same moment"):
            mixed()
