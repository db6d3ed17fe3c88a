"""A search that is stopped anywhere, saved, and loaded on the other engine finds the same space."""

import random
from functools import cache, partial
from importlib.util import find_spec
from math import ceil

import pytest

from tests.support.command import QUEUE
from tests.support.counters import random_counters, random_pools
from tests.support.interruptions import interrupt, moments
from tests.support.modes import MODES
from tests.support.networks import explicit, random_network
from tests.support.saved_values import VALUES
from tests.support.tables import random_table
from tests.support.tuning import tune
from wms_symbolic import EvaluationError, StateSpace, invariant, loads, ltl
from wms_symbolic.recursion import deep_recursion
from wms_symbolic.symbolic.saving.file_format import Contents, file_bytes
from wms_symbolic.symbolic.space import Space
from wms_symbolic.symbolic.symbolic_search import SymbolicSearch
from wms_symbolic.symbolic.turns import strategies

ENGINES = ["oxidd", "cudd" if find_spec("dd.cudd") else "oxidd"]


@cache
def sample(text):
    model = loads(text)
    return model, explicit(model.network)


@deep_recursion
def reopened(space, model, share=1, **options):
    """Through the bytes of a file."""
    content = file_bytes(space.snapshot(share), model.identity)
    loaded = Space(model.network, **options)
    loaded.restore(Contents(content).snapshot(model.identity))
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


@pytest.mark.parametrize(("seed", "mode"), list(enumerate(MODES)))
def test_every_way_of_adapting_resumes(monkeypatch, seed, mode):
    tune(monkeypatch, **MODES[mode])
    has_cells = "cells" in mode or mode == "indexed"
    assert_resumes((random_table if has_cells else random_network)(seed), seed)


@pytest.mark.parametrize(
    ("mode", "generate"),
    [
        ("binary", random_counters),
        ("binary in cells", random_pools),
        ("binary on trial", random_pools),
        ("squared", random_counters),
    ],
)
def test_counters_resume(monkeypatch, mode, generate):
    tune(monkeypatch, **MODES[mode])
    assert_resumes(generate(len(mode)), mode)


@pytest.mark.parametrize("mode", ["default", "cells", "listed"])
def test_a_loaded_space_gives_the_same_verdicts_and_coverage(monkeypatch, path, mode):
    tune(monkeypatch, **MODES[mode])
    formulas = ["[true*]<true>true", "mu X . [true]X", "<true*>[true]false", ltl("G F {tau}")]
    model = loads(random_network(len(mode)))
    space, part = model.explore(), StateSpace(model)
    part.explore(work=space.system.meter.total / 2)
    verdicts = [result.holds for result in space.check_all(formulas)]
    for saved in part, space:
        saved.save(path)
        loaded = partial(StateSpace, model, load=path)
        assert loaded().coverage().as_json() == space.coverage().as_json()
        assert [result.holds for result in loaded().check_all(formulas)] == verdicts


@pytest.mark.parametrize("other", strategies())
def test_each_strategy_goes_on_from_another_and_is_gone_on_from(other):
    text, partner = random_table(11), "explicit" if other == "auto" else "auto"
    assert_resumes(text, other, other, partner)
    assert_resumes(text, other, partner, other)


@pytest.mark.parametrize("strategy", ["explicit", "bfs"])
def test_an_error_beyond_the_saved_states_is_met_again(path, strategy):
    model = loads("act a; proc P(l: List(Nat)) = a . P(tail(l)); init P([1, 2, 3]);")
    space = StateSpace(model, strategy=strategy)
    for _ in "before", "after":
        assert not space.save(path).complete
        space = StateSpace(model, strategy=strategy, load=path)
        with pytest.raises(EvaluationError) as raised:
            space.explore()
        assert len(raised.value.trace) == 3


@pytest.mark.parametrize("share", [1 / 2, 1 / 8, 1 / 1000])
def test_the_first_part_of_a_listing_is_enough_to_go_on(share):
    text = "act a; proc P(n: Nat) = (n < 9) -> a . P(n + 1); init allow({a}, P(0) || P(0));"
    model = sample(text)[0]
    space = Space(model.network, strategy="explicit")
    while space.found() < 60:
        space.explore(1)
    assert space.abandon()
    loaded = reopened(space, model, share, strategy="explicit")
    assert loaded.found() == ceil(share * space.found())
    assert_finishes(loaded, text)


def test_near_traces_and_deadlocks_need_no_diagram_of_a_loaded_listing(monkeypatch, path):
    model = loads(
        "act a; proc P(n: Nat) = (n < 299) -> a . P(n + 1); init allow({a}, P(0) || P(0));"
    )
    model.explore(strategy="explicit").save(path)
    space = StateSpace(model, load=path)
    monkeypatch.setattr(SymbolicSearch, "adopt", None)
    assert len(space.deadlock_trace()) == 598
    assert len(space.check(invariant("P_1.n < 2")).trace) == 2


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
    for moment in random.Random(0).sample(moments(Space(model.network).explore, parts), 5):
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
