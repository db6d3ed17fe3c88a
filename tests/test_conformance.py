"""The rows of the reference tables that mCRL2 answers quickly, if the tables are there.

A table's columns are model, query, expected and peer_seconds; paths are relative to the table.
mCRL2 cannot read the properties of `properties.tsv`, whose answers are model-labelled.
"""

import csv
import json

import pytest

from tests.support.command import ROOT
from wms_symbolic import InputError, load

REFERENCE = ROOT.parent / "shared" / "reference"
LIGHT_SECONDS = {
    "cases": 1.0,
    "reports": 1.0,
    "linear": 0.3,
    "states": 0.3,
    "verdicts": 0.4,
    "properties": 1.0,
}
COUNTS = {"states": "count", "transitions": "transitions", "deadlocks": "deadlocks"}
SECONDS_PER_ROW = 60


def light_rows():
    if not REFERENCE.is_dir():
        skip = pytest.mark.skip(reason="there are no reference tables in ../shared/reference")
        yield pytest.param(None, marks=skip)
        return
    for table, seconds in LIGHT_SECONDS.items():
        with (REFERENCE / f"{table}.tsv").open(encoding="utf-8", newline="") as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                if float(row["peer_seconds"]) <= seconds:
                    name = f"{table}:{row['model']}:{row['query'].rpartition('/')[2]}"
                    yield pytest.param(row, id=name)


@pytest.mark.parametrize("row", list(light_rows()))
def test_the_answer_is_that_of_the_table(row):
    if row["expected"] == "refused":
        with pytest.raises(InputError):
            load(REFERENCE / row["model"]).explore()
        return
    model = load(REFERENCE / row["model"])
    if row["query"] in COUNTS:
        space = model.explore(timeout=SECONDS_PER_ROW)
        assert space.complete
        found = getattr(space, COUNTS[row["query"]])()
    else:
        found = model.check(REFERENCE / row["query"], timeout=SECONDS_PER_ROW).holds
    assert json.dumps(found) == row["expected"]
