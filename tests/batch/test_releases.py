"""What another release stored opens whole, and a sweep goes on from it."""

import csv
import hashlib
import json

import pytest

from tests.support.command import QUEUE, ROOT, answer, run
from wms_symbolic import InputError, __version__, sweep
from wms_symbolic.batch.running.own_runs import Row
from wms_symbolic.batch.running.pipelines import Limits

STORED = ROOT.parent / "shared" / "stored" / "054bfd5"
needs_stored = pytest.mark.skipif(not STORED.is_dir(), reason="no files in ../shared/stored")

# The constant has the name of the column that version 2 added.
MODEL = QUEUE.replace("size", "release")
FINGERPRINT = hashlib.sha256(
    json.dumps([MODEL, ["release"], [["true", "true"]], "oxidd", "0.1.0"]).encode()
).hexdigest()[:16]
FIRST_CSV = f"""\
release,status,states,counted,holds:true,seconds,memory,message,timeout,memory_limit,format
1,done,333,true,true,0.25,1024,,,,wms-symbolic-sweep/1/{FINGERPRINT}
9,timeout,7,false,,2.5,2048,"late, again",2.0,0.5,wms-symbolic-sweep/1/{FINGERPRINT}
"""
FIRST_JSON = f"""{{
 "format": "wms-symbolic-sweep", "version": 1, "model": "m.mcrl2", "constants": ["release"],
 "formulas": ["true"], "fingerprint": "{FINGERPRINT}", "rows": [
  {{"constants": {{"release": 1}}, "status": "done", "states": 333, "counted": true,
   "verdicts": {{"true": true}}, "seconds": 0.25, "memory": 1024, "message": "",
   "timeout": null, "memory_limit": null}},
  {{"constants": {{"release": 9}}, "status": "timeout", "states": 7, "counted": false,
   "verdicts": {{"true": null}}, "seconds": 2.5, "memory": 2048, "message": "late, again",
   "timeout": 2.0, "memory_limit": 0.5}}]}}
"""
DONE = Row({"release": "1"}, "done", 333, True, {"true": True}, 0.25, 1024, "", Limits(), "0.1.0")
LATE = Row(
    *({"release": "9"}, "timeout", 7, False, {"true": None}, 2.5, 2048, "late, again"),
    *(Limits(2.0, 0.5), "0.1.0"),
)


@pytest.fixture(params=["csv", "json"])
def first(request, tmp_path):
    (tmp_path / "m.mcrl2").write_text(MODEL)
    file = tmp_path / f"rows.{request.param}"
    file.write_text(FIRST_CSV if request.param == "csv" else FIRST_JSON)
    return file


def resumed(file, values, **options):
    return sweep(file.with_name("m.mcrl2"), {"release": values}, "true", output=file, **options)


def test_version_1_resumes_with_all_its_rows_and_fields(first):
    old, new = resumed(first, [1, 2]).rows
    assert (old, new.states, new.release) == (DONE, 5, __version__)
    assert "sweep/2/" in first.read_text() or json.loads(first.read_text())["version"] == 2
    first.write_text(first.read_text().replace(__version__, "7.0"))
    found = resumed(first, [1, 2, 9], timeout=2)
    assert found.rows == [DONE, new._replace(release="7.0"), LATE]
    assert str(found).splitlines()[1].endswith("(by release 0.1.0)")


def test_a_read_only_file_opens_but_gets_no_rows(first, monkeypatch):
    before = first.read_text()
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write a file of any mode
    assert resumed(first, [1]).rows == [DONE]
    with pytest.raises(InputError, match="read-only"):
        resumed(first, [1, 2])
    assert first.read_text() == before


def records(file):
    if file.suffix == ".json":
        return json.loads(file.read_text())["rows"]
    lines = csv.DictReader(file.read_text().splitlines())
    return [{**line, "format": line["format"].replace("/1/", "/2/")} for line in lines]


@needs_stored
@pytest.mark.parametrize("name", ["sweep.csv", "sweep.json"])
def test_a_stored_sweep_resumes(name, tmp_path):
    file = tmp_path / name
    file.write_bytes((STORED / name).read_bytes())
    inputs = STORED / "counter.mcrl2", STORED / "no-deadlock.mcf"
    done = run("sweep", *inputs, "-D", "top=1..3", "-o", file)
    assert done.returncode == 1 and "2 of 3 points taken from" in done.stderr
    *old, new = records(file)
    assert old == [{**row, "release": "0.1.0"} for row in records(STORED / name)]
    assert (int(new["states"]), new["release"]) == (4, __version__)


@needs_stored
def test_a_stored_trace_replays():
    found = answer("replay", STORED / "counter.mcrl2", STORED / "no-deadlock.trc")
    assert (found["replayed"], found["trace"]) == (True, ["up(0)", "up(1)"])
