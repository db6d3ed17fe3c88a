"""Estimates how DIRAC's states are spread over a job's statuses, beside the exact shares."""

from collections import Counter
from pathlib import Path

from wms_symbolic import load

DRAWS = 2000
STATUS = "status(Store.table . 0)"

space = load(Path(__file__).parents[1] / "dirac" / "wms.mcrl2").explore()
submitted = space.states.where("Store.table != []")
drawn = Counter(state["Store.table"][0].status for state in submitted.sample(DRAWS, seed=1))

print(f"{'status':<12}{'sampled':>8}{'exact':>8}")
for status in submitted.project(STATUS):
    exact = submitted.where(f"{STATUS} == {status}").count() / submitted.count()
    print(f"{status:<12}{drawn[status] / DRAWS:>8.1%}{exact:>8.1%}")
