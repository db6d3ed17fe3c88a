import random
import re
from itertools import groupby

from tests.support.command import ROOT
from tests.support.networks import network_of
from tests.support.tuning import tune
from wms_symbolic import StateSpace, load
from wms_symbolic.symbolic import space, symbolic_search
from wms_symbolic.symbolic.encoding.order import arrange


def test_what_everything_touches_goes_on_top():
    hubs, rest = arrange(9, [(4, other) for other in range(9)])
    assert hubs == [4]
    assert sorted(rest) == [0, 1, 2, 3, 5, 6, 7, 8]


def test_a_shuffled_chain_is_straightened():
    chain = random.Random(1).sample(range(30), 30)
    hubs, rest = arrange(30, [chain[link : link + 2] for link in range(29)])
    assert hubs == []
    assert rest in (chain, chain[::-1])


def test_sifting_repairs_a_bad_order(monkeypatch):
    """Each x equals its y: apart they take 2^n nodes."""
    tune(monkeypatch, look_work=0, sift_nodes=30, sift_delay=0, sift_work_per_node=10**6)
    size = 10
    names = [f"{side}{bit}" for side in "xy" for bit in range(size)]
    flips = " + ".join(f"a . P(x{bit} = !x{bit}, y{bit} = !y{bit})" for bit in range(size))
    reads = " + ".join(f"b({name}) . P()" for name in names)
    start = ", ".join(["false"] * 2 * size)
    model = (
        f"act a; b: Bool; proc P({', '.join(names)}: Bool) = {flips} + {reads}; init P({start});"
    )
    as_written = [(0, place) for place in range(1 + 2 * size)]
    monkeypatch.setattr(symbolic_search, "variable_order", lambda _: (as_written, frozenset()))
    sifted = space.Space(network_of(model))
    sifted.explore()
    assert sifted.count(sifted.reached) == 2**size
    assert sifted.size(sifted.reached) < 2**size // 4


def test_sifting_keeps_all_that_is_about_a_job_together(monkeypatch):
    tune(monkeypatch, sift_gain=1)
    constants, log = {"jobs": 4, "max_retries": 3, "atomic": False}, []
    found = StateSpace(load(ROOT / "examples/wmagent/wmagent.mcrl2", constants), log=log.append)
    while not any("change the order" in line for line in log):
        assert not found.explore(work=100_000)
    names = [slot.name for slot in found.info().slots if slot.bits]
    assert "JobSubmitter.held(3)" in names
    jobs = [job for name in names for job in re.findall(r"[\[(](\d)", name)]
    runs = [job for job, _ in groupby(jobs)]
    assert len(runs) == len(set(runs)) == 4
