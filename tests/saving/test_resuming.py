"""A search that is stopped anywhere, saved, and loaded on the other engine finds the same space."""

import gc
import random
from functools import cache, partial
from importlib.util import find_spec

import pytest

from tests.support.command import QUEUE
from tests.support.counters import random_counters, random_pools
from tests.support.interruptions import interrupt, moments
from tests.support.modes import MODES
from tests.support.networks import explicit, random_network
from tests.support.saved_values import VALUES
from tests.support.tables import random_table
from tests.support.tuning import tune
from wms_symbolic import StateSpace, loads, ltl
from wms_symbolic.recursion import deep_recursion
from wms_symbolic.symbolic.saving.file_format import Contents, file_bytes
from wms_symbolic.symbolic.space import Space
from wms_symbolic.symbolic.turns import strategies

ENGINES = ["oxidd", "cudd" if find_spec("dd.cudd") else "oxidd"]


@pytest.fixture(autouse=True)
def _no_collections(monkeypatch):
    monkeypatch.setattr(gc, "collect", lambda *_: 0)  # it walks all of pytest's objects


@cache
def sample(text):
    model = loads(text)
    return model, explicit(model.network)


@deep_recursion
def reopened(space, model, other=None, **options):
    """Through the bytes of a file, as a space of the `other` reading of the model."""
    other = other or model
    content = file_bytes(space.snapshot(), model.identity)
    loaded = Space(other.network, **options)
    loaded.restore(Contents(content).snapshot(other.identity))
    return loaded


def assert_finishes(space, text):
    expected = sample(text)[1]
    assert space.explore()
    assert space.found() == len(expected.states), text
    assert set(space.states(space.reached)) == set(expected.states), text
    assert set(space.states(space.deadlocks())) == expected.deadlocks, text
    assert space.transitions() == len(expected.transitions), text


def assert_resumes(text, seed, first="auto", second="auto"):
    (model, expected), chance = sample(text), random.Random(seed)
    one, other = chance.sample(ENGINES, 2)
    whole = Space(model.network, one, first)
    whole.explore()
    work = whole.meter.total
    assert_finishes(reopened(whole, model, engine=other, strategy=second), text)
    space = Space(model.network, one, first)
    for engine in other, one:
        space.explore(chance.uniform(0, 0.6) * work)
        glance = reopened(space, model)
        assert set(glance.states(glance.reached)) <= set(expected.states), text
        space = reopened(space, model, engine=engine, strategy=second)
    assert_finishes(space, text)


@pytest.mark.parametrize("generate", [random_network, random_table])
@pytest.mark.parametrize("mode", MODES)
def test_every_way_of_adapting_resumes(monkeypatch, mode, generate):
    tune(monkeypatch, **MODES[mode])
    for seed in random.Random(mode).sample(range(40), 2):
        assert_resumes(generate(seed), seed)


@pytest.mark.parametrize("generate", [random_counters, random_pools])
@pytest.mark.parametrize("mode", ["binary", "binary in cells", "binary on trial", "squared"])
def test_counters_resume(monkeypatch, mode, generate):
    tune(monkeypatch, **MODES[mode])
    for seed in random.Random(mode).sample(range(40), 2):
        assert_resumes(generate(seed), seed)


@pytest.mark.parametrize("mode", ["default", "cells", "listed"])
def test_a_loaded_space_gives_the_same_verdicts_and_coverage(monkeypatch, tmp_path, mode):
    tune(monkeypatch, **MODES[mode])
    formulas = ["[true*]<true>true", "mu X . [true]X", "<true*>[true]false", ltl("G F {tau}")]
    for seed in range(6):
        text, path = random_network(seed), tmp_path / f"{seed}.wms"
        space = loads(text).explore()
        space.save(path)
        loaded = partial(StateSpace, loads(text), load=path)
        assert loaded().coverage().as_json() == space.coverage().as_json(), text
        verdicts = [[r.holds for r in one.check_all(formulas)] for one in (loaded(), space)]
        assert verdicts[0] == verdicts[1], text


@pytest.mark.parametrize("first", strategies())
@pytest.mark.parametrize("second", strategies())
def test_one_strategy_goes_on_from_another(first, second):
    assert_resumes(random_table(len(first) + len(second)), first + second, first, second)


@pytest.mark.parametrize("mode", ["listed", "default", "cells"])
@pytest.mark.parametrize("kind", VALUES)
def test_values_come_back_as_the_model_computes_them(monkeypatch, kind, mode):
    tune(monkeypatch, **MODES[mode])
    text, count = VALUES[kind]
    model, again = loads(text), loads(text)
    whole = Space(model.network)
    whole.explore()
    # As an incomplete one, so that a model that was read anew computes each value once more.
    snapshot = whole.snapshot()
    listing = snapshot.listing and snapshot.listing._replace(expanded=0)
    content = file_bytes(snapshot._replace(complete=False, listing=listing), model.identity)
    space = Space(again.network)
    space.restore(Contents(content).snapshot(again.identity))
    assert space.found() == count
    assert space.explore()
    expected = explicit(again.network)
    assert set(space.states(space.reached)) == set(expected.states)
    assert (space.found(), space.transitions()) == (count, len(expected.transitions))


@pytest.mark.parametrize("mode", ["cells reordered", "enlarged", "in turns"])
def test_a_search_can_be_saved_wherever_it_is_interrupted(monkeypatch, mode):
    tune(monkeypatch, **MODES[mode])
    text = QUEUE if mode == "in turns" else random_table(3)
    model, expected = sample(text)
    Space(model.network).explore()  # so that all is imported and compiled
    parts = [f"symbolic/{part}" for part in ("encoding", "packed", "search", "turns.py")]
    for moment in random.Random(0).sample(moments(Space(model.network).explore, parts), 15):
        space = Space(model.network)
        interrupt(space.explore, moment)
        loaded = reopened(space, model)
        assert loaded.explore()
        assert set(loaded.states(loaded.reached)) == set(expected.states), moment


@pytest.mark.parametrize("mode", ["cells", "in turns", "saturated in heats"])
def test_saving_changes_nothing_in_the_search_and_the_engines_write_the_same(monkeypatch, mode):
    tune(monkeypatch, **MODES[mode])
    text, runs = random_table(5), []
    for engine, saves in zip(ENGINES, (True, False), strict=True):
        model = loads(text)
        space = Space(model.network, engine)
        while not space.explore(3000):
            if saves:
                file_bytes(space.snapshot(), model.identity)
        runs.append((space.meter.work, file_bytes(space.snapshot(), model.identity)))
    assert runs[0] == runs[1]
