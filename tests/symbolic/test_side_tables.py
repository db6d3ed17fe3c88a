"""Pollers that hold their own selections of a store's jobs, in sets, bags, functions and lists."""

import gc
import re
from functools import cache
from itertools import groupby

import pytest

from tests.support.command import ENGINES
from tests.support.networks import explicit, network_of
from tests.support.pollers import SELECTIONS, TABLES, pollers
from tests.support.tuning import tune
from wms_symbolic import StateSpace, loads
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.symbolic.search.walking.hub_walk import has_side_tables
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.monitor import Monitor

RACE = (0, 1), (1, 2), (1, 0)
BY_JOB = ["function", "function from 1", "array", "set", "bag", "set of plans"]


@pytest.fixture(autouse=True)
def _no_collections(monkeypatch):
    monkeypatch.setattr(gc, "collect", lambda *_: 0)  # it walks all of pytest's objects


@cache
def stepped(table, selection, jobs, changes=RACE):
    network = network_of(pollers(table, selection, jobs, changes))
    return network, explicit(network)


def runs_of_jobs(space):
    """The job that each slot is about, from the top down, with repeats in a row left out."""
    names = (slot.name for slot in space.info().slots if slot.bits)
    about = (re.search(r"(\d+)[])]+$", name) for name in names)
    return [job for job, _ in groupby(found[1] for found in about if found)]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("engine", ENGINES)
def test_states_and_steps_are_the_steppers(monkeypatch, table, selection, engine):
    """Each selection has its entries whole with one table, and apart with the other."""
    whole_entries = 32 if (table == "list") == (engine == "oxidd") else 0
    tune(monkeypatch, split_values=0, whole_entries=whole_entries, caches=(1 << 14, 1 << 14))
    network, expected = stepped(table, selection, 2, (*RACE, (2, 0)))
    space = Space(network, engine)
    assert space.explore()
    assert set(space.states(space.reached)) == set(expected.states)
    assert space.transitions() == len(expected.transitions)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("selection", BY_JOB)
def test_nodes_grow_with_the_jobs_and_states_as_their_power(table, selection):
    """The jobs are independent."""
    space = StateSpace(loads(pollers(table, selection, 12, RACE)))
    assert space.explore(work=3_000_000)
    assert space.count() == len(stepped(table, selection, 1)[1].states) ** 12
    assert space.info().nodes < 40 * 12


@pytest.mark.parametrize("selection", ["mirrored set", "sorted list", "queue"])
def test_a_table_that_changes_at_other_indexes_is_no_side_table(monkeypatch, selection):
    tune(monkeypatch, split_values=0)
    log = []
    model = loads(pollers("list", selection, 4, (*RACE, (2, 0))))
    StateSpace(model, log=log.append).explore(work=50_000)
    assert any("(0 as side tables)" in line for line in log)


@pytest.mark.parametrize("selection", SELECTIONS)
def test_a_store_with_one_poller_is_a_hub_only_if_that_has_a_side_table(selection):
    log = []
    model = loads(pollers("list", selection, 8, RACE[:1]))
    StateSpace(model, strategy="chaining", log=log.append).explore(work=1)
    hubs = "the hubs of Store" if selection in BY_JOB else "no hub"
    assert any(f"with {hubs} on top" in line for line in log)


def test_the_look_for_a_side_table_is_short_where_there_is_none(monkeypatch):
    """Each of the 16,384 selections would be news to the walk."""
    followed, successors = [], Stepper.successors
    monkeypatch.setattr(Stepper, "successors", lambda *a: followed.append(a) or successors(*a))
    network = network_of(pollers("function", "mirrored set", 14, RACE[:1]))
    assert not has_side_tables(network, 0, Monitor())
    assert 0 < len(followed) < 500


@pytest.mark.parametrize("selection", BY_JOB)
def test_a_poller_may_take_a_step_before_it_keeps_a_job(selection):
    """It is at that step for one job at most, and every other job has three states."""
    text = pollers("list", selection, 12, RACE[:1])
    space = StateSpace(loads(text.replace("ask(i, from) .", "ask(i, from) . tau .")))
    assert space.explore(work=1_000_000)
    assert space.count() == 3**12 + 12 * 3**11
    assert space.info().nodes < 100 * 12


@pytest.mark.parametrize("selection", ["function", "array", "set of plans"])
def test_a_saved_search_goes_on_with_its_tables_interleaved(selection, tmp_path):
    model, path = loads(pollers("list", selection, 9, RACE)), tmp_path / "space.wms"
    stopped = StateSpace(model)
    while "Poller" not in " ".join(s.name for s in stopped.info().slots if "8" in s.name):
        assert not stopped.explore(work=2_000)
    stopped.save(path)
    resumed = StateSpace(model, load=path)
    assert not resumed.complete
    assert resumed.explore(work=3_000_000)
    assert resumed.count() == len(stepped("list", selection, 1)[1].states) ** 9
    assert sorted(runs_of_jobs(resumed)) == list("012345678")
