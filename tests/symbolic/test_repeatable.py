"""The way of a search follows from the model: not from pauses, the engine or what was displayed."""

from math import inf

import pytest

from tests.support.command import ENGINES, ROOT
from tests.support.tuning import tune
from wms_symbolic import load
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.monitor import Monitor


def run(engine="oxidd", turn=inf):
    """The log, the work and the nodes of a search that makes every kind of decision."""
    model = load(ROOT / "examples/wmagent/wmagent.mcrl2", {"jobs": 2})
    monitor, log = Monitor(), []
    monitor.meter.log = log.append
    space = Space(model.network, engine, monitor=monitor)
    while not space.explore(turn):
        monitor.refresh()
    assert space.count(space.reached) == 6633
    return log, monitor.meter.work, space.size(space.reached)


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    tune(monkeypatch, head_start=20_000, sift_nodes=300, move_images=0)
    tune(monkeypatch, caches=(1 << 10, 1 << 12, 1 << 16), look_work=1000, sift_delay=0.1)


def test_each_decision_is_logged_with_its_counts():
    log = "\n".join(run()[0])
    for words in "hubs of Store", "in cells", "keep the cells", "sifting takes", "larger engine":
        assert words in log
    assert "guarded evaluation covers" in log


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("turn", [0, 7001])
def test_the_search_goes_the_same_way(engine, turn):
    assert run(engine, turn) == run()
