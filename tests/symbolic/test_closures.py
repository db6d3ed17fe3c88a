"""The shortcuts of queries give what the stepper's graph gives."""

import random
from functools import cache, reduce
from operator import or_

import pytest

from tests.support.command import ENGINES
from tests.support.counters import random_counters
from tests.support.job_tables import random_job_table
from tests.support.modes import MODES
from tests.support.networks import explicit, network_of, random_network
from tests.support.tuning import CELLS, tune
from wms_symbolic.graphs import components, grouped, reachable
from wms_symbolic.symbolic.images.bounding import small_bound
from wms_symbolic.symbolic.images.moves import _Closure
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.tracing import shortest_trace

RING = """
act go;
proc Net(a, b, c, d: Nat) = (a > 0) -> go . Net(a = Int2Nat(a - 1), b = b + 1)
  + (b > 0) -> go . Net(b = Int2Nat(b - 1), c = c + 1)
  + (c > 0) -> go . Net(c = Int2Nat(c - 1), b = b + 1)
  + (b > 0) -> go . Net(b = Int2Nat(b - 1), d = d + 1)
  + (d > 0) -> go . Net(d = Int2Nat(d - 1), a = a + 1);
init Net(9, 0, 0, 0);
"""


@cache
def graph_of(text):
    network = network_of(text)
    return network, explicit(network, 12_000)


def explored(text, engine, log):
    network, graph = graph_of(text)
    space = Space(network, engine)
    space.explore()
    space.meter.log = log.append
    return space, graph


def as_set(space, states):
    return reduce(or_, map(space.singleton, states), space.empty)


def assert_closures_agree(space, graph, chance):
    """In both directions, from a few states, and with none or some states out of bounds."""
    steps = space.all_steps()
    for closure, (this, other) in ((steps.forward, (0, 2)), (steps.backward, (2, 0))):
        edges = grouped(graph.transitions, lambda edge, end=this: edge[end])
        for share in (0, 0, 20):
            barred = set(chance.sample(graph.states, share * len(graph.states) // 100))
            starts = [graph.states[0], *chance.sample(graph.states, 1)][chance.randrange(2) :]
            near = {s: {edge[other] for edge in own} - barred for s, own in edges.items()}
            near = dict.fromkeys(graph.states, ()) | near | {None: starts}
            within = space.minus(space.reached, as_set(space, barred))
            found = closure(as_set(space, starts), within)
            assert set(space.states(found)) == set(reachable(None, near.get)) - {None}


@pytest.mark.parametrize("engine", ENGINES)
def test_sweeps_in_closures(monkeypatch, engine):
    tune(monkeypatch, **CELLS, wide_rules=100, hub_span=0, few_states=0)
    calls, swept = [], _Closure.swept
    monkeypatch.setattr(_Closure, "swept", lambda *given: calls.append(1) or swept(*given))
    for seed in range(4):
        assert_closures_agree(*explored(random_job_table(seed), engine, []), random.Random(seed))
    assert len(calls) > 5


@pytest.mark.parametrize("engine", ENGINES)
def test_closures_that_the_search_takes_over(monkeypatch, engine):
    tune(monkeypatch, **CELLS, wide_rules=-1, local_span=0, few_states=0, plain_closure_work=0)
    texts = [*map(random_job_table, range(3)), *(random_network(s, 150) for s in range(6))]
    log = []
    for seed, text in enumerate(texts):
        assert_closures_agree(*explored(text, engine, log), random.Random(seed))
    assert sum("go on with a closure" in line for line in log) > 5


@pytest.mark.parametrize("engine", ENGINES)
def test_a_bound_is_cut_down_to_the_variables_that_it_is_about(monkeypatch, engine):
    tune(monkeypatch, spare_nodes=0)
    space, graph = explored(RING, engine, [])
    low = as_set(space, [state for state in graph.states if state[0][3] < 2])
    bound = small_bound(space.all_steps().partitions, low)
    assert bound & space.reached == low
    assert bound == space.encoding.project(low, space.encoding.place((0, 3)).slots)


@pytest.mark.parametrize("mode", ["cells", "squared"], indirect=True)
@pytest.mark.parametrize("engine", ENGINES)
def test_a_sieve_keeps_the_steps_of_all_cycles(mode, engine):
    texts = [*map(random_job_table, range(2)), *map(random_counters, range(4))]
    texts += [random_network(seed, 150) for seed in range(8)]
    dropped = 0
    for seed, text in enumerate(texts):
        space, graph = explored(text, engine, [])
        chance, steps = random.Random(seed), space.all_steps()
        inside = dict.fromkeys(state for state in graph.states if chance.random() < 0.95)
        edges = grouped(graph.transitions, lambda edge: edge[0])
        near = {state: {edge[2] for edge in edges.get(state, ())} for state in inside}
        home = {s: part for part in map(frozenset, components(inside, near.get)) for s in part}
        kept = space.sieve(steps, as_set(space, inside))(steps)
        for state in chance.sample(list(inside), min(len(inside), 60)):
            found = set(space.states(kept.post(space.singleton(state))))
            assert near[state] & home[state] <= found <= near[state]
            dropped += len(near[state] - found)
    assert dropped > 100


@pytest.mark.parametrize("mode", ["saturated in slices", "squared"], indirect=True)
@pytest.mark.parametrize("engine", ENGINES)
def test_closures_that_end_at_their_sources(mode, monkeypatch, engine):
    tune(monkeypatch, slice_work=0)
    texts = [RING, *map(random_counters, range(4)), *(random_network(s, 150) for s in range(6))]
    log = []
    for seed, text in enumerate(texts):
        assert_closures_agree(*explored(text, engine, log), random.Random(seed))
    assert any("end a closure early" in line for line in log)


@pytest.mark.parametrize("engine", ENGINES)
def test_paths_off_a_listing_are_as_short_as_any(monkeypatch, engine):
    lengths, log = [], []
    for traced_states in (0, 10**9):
        tune(monkeypatch, **MODES["listed"] | {"traced_states": traced_states})
        lengths.append([])
        for seed, text in enumerate([RING, *(random_network(s, 150) for s in range(8))]):
            space, graph = explored(text, engine, log)
            for size in (1, 2, 9):
                far = graph.states[len(graph.states) // 3 :]
                goal = random.Random(seed).sample(far, min(size, len(far)))
                steps = shortest_trace(space, as_set(space, goal))
                assert steps[-1].target in goal
                lengths[-1].append(len(steps))
    assert lengths[0] == lengths[1]
    assert sum("off the listing" in line for line in log) > 5
