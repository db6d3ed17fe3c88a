"""`sweep` on local processes."""

import csv
import json
import signal
import subprocess

import pytest

from tests.support.command import COMMAND, QUEUE, answer, run
from tests.support.tools import alive, descendants, wait_until
from wms_symbolic import sweep
from wms_symbolic.batch.running import own_runs as ours
from wms_symbolic.batch.running import pipelines as processes
from wms_symbolic.batch.sweeps import tasks

# top + 1 states; there is no end with top = -1, and no value for `half` with top = 1.
COUNTER = """\
map top: Int; half: Int -> Int;
var n: Int;
eqn top = 0;
    n != 1 -> half(n) = n div 2;
act tick: Int;
proc P(n: Int) = (n != top) -> tick(n) . P(if(half(top) < 99, n + 1, n));
init P(0);
"""


@pytest.fixture
def counter(tmp_path):
    (tmp_path / "counter.mcrl2").write_text(COUNTER)
    return tmp_path / "counter.mcrl2"


def test_each_point_has_its_count_and_verdicts(tmp_path, scratch):
    (tmp_path / "third.mcf").write_text("<true*.finish(2)>true")
    done = run("sweep", "-", tmp_path / "third.mcf", "-D", "size=2..3", "-q", model=QUEUE)
    assert (done.returncode, done.stderr) == (1, "")
    rows = [line.split()[:3] for line in done.stdout.splitlines()]
    assert rows == [["size", "states", "third"], ["2", "5", "fails"], ["3", "7", "holds"]]
    assert [*scratch.iterdir(), *(tmp_path / "cache").rglob("*.json")] == []


def test_a_point_that_fails_or_is_stopped_is_a_row(counter):
    report = answer("sweep", counter, "-D", "top=-1,1,2,true", "--timeout", 2, code=2)
    endless, stuck, fine, wrong = report["rows"]
    assert (endless["status"], endless["counted"]) == ("timeout", False)
    assert (stuck["status"], stuck["states"]) == ("error", None)
    assert stuck["message"].startswith(f"{counter}:") and "half(1)" in stuck["message"]
    assert (fine["constants"], fine["states"], fine["counted"]) == ({"top": 2}, 3, True)
    assert wrong["status"] == "error" and wrong["message"].startswith("-D top: ")
    assert report["complete"] is False


def test_a_stopped_point_runs_again_only_under_a_higher_limit(counter, tmp_path):
    def row(memory_limit):
        file = tmp_path / "rows.json"
        return sweep(counter, {"top": -1}, output=file, memory_limit=memory_limit).rows[0]

    first = row(0.002)
    assert first.status == "memory"
    assert row(0.001) == first
    assert row(0.003).limits.memory == 0.003


def test_saved_rows_are_used_until_the_model_or_a_formula_changes(counter, tmp_path):
    file = tmp_path / "rows.csv"
    (first,) = sweep(counter, {"top": 2}, "<tick(0)>true", output=file).rows
    assert (first.states, first.verdicts) == (3, {"<tick(0)>true": True})
    file.write_text(file.read_text().replace("done,3,", "done,333,"))
    rows = sweep(counter, {"top": [0, 2]}, ["<tick(0)>true"], output=file).rows
    assert [row.states for row in rows] == [1, 333]
    assert sweep(counter, {"top": 2}, "<tick(1)>true", output=file).rows[0].states == 3
    counter.write_text(COUNTER.replace("P(0)", "P(1)"))
    assert sweep(counter, {"top": 2}, "<tick(1)>true", output=file).rows[0].states == 2
    assert "done,333," in (tmp_path / "rows.old-1.csv").read_text()


def test_a_rerun_after_an_interruption_does_only_the_missing_points(counter, tmp_path, scratch):
    arguments = ["sweep", counter, "-D", "top=2,-1,3", "--workers", "1"]
    with subprocess.Popen(
        [*COMMAND, *arguments, "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        wait_until(lambda: descendants(process.pid, "--define=top=-1"))
        wait_until(lambda: list((tmp_path / "cache").rglob("*.json")))
        started = descendants(process.pid)
        process.send_signal(signal.SIGINT)
        (first,) = json.load(process.stdout)["rows"]
    assert process.returncode == 130
    wait_until(lambda: not alive(started), 5)
    assert not any(scratch.iterdir())
    done = run(*arguments, "--csv", "--timeout", 1)
    assert done.returncode == 3
    assert "1 of 3 points taken from" in done.stderr and "top=2:" not in done.stderr
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [(row["top"], row["status"]) for row in rows] == [
        ("2", "done"),
        ("-1", "timeout"),
        ("3", "done"),
    ]
    assert float(rows[0]["seconds"]) == first["seconds"]


@pytest.mark.parametrize("output", [["-o", "rows.csv"], []])
def test_a_second_sweep_is_refused_until_the_first_is_killed(output, counter, tmp_path):
    arguments = ["sweep", counter, *output, "--workers", "1", "-q", "-D"]
    with subprocess.Popen([*COMMAND, *arguments, "top=2,-1"], cwd=tmp_path) as first:
        try:
            wait_until(lambda: [*tmp_path.rglob("*.csv"), *tmp_path.rglob("*.json")])
            second = run(*arguments, "top=3", cwd=tmp_path)
        finally:
            first.kill()
    assert (second.returncode, second.stdout) == (2, "")
    assert "another run is writing it" in second.stderr
    assert run(*arguments, "top=3", cwd=tmp_path).returncode == 0
    (kept,) = [*tmp_path.rglob("*.csv"), *tmp_path.rglob("*.json")]
    assert kept.read_text().count("done") == (2 if output else 1)
    assert not list(tmp_path.rglob("*.lock"))


def test_the_workers_share_what_the_container_has(counter, monkeypatch):
    def pretend(job, limits, check):
        shares.append(limits.memory)
        return ours.failure(job, limits, "")

    shares = []
    monkeypatch.setattr(ours, "answer", pretend)
    monkeypatch.setattr(tasks, "cores", lambda: 3)
    monkeypatch.setattr(processes, "available_memory", lambda: 3 << 30)
    sweep(counter, {"top": range(6)})
    assert shares == [0.75 * 3 / 3] * 6


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-D", "sise=1..2"], "`size`"),
        (["-D", "size=1", "-D", "size=2"], "given twice"),
        (["-D", "size=1", "-o", "rows.xls"], ".csv or .json"),
        (["-D", "size=1", "-o", "missing/rows.csv"], "cannot write"),
        (["-D", "size=1", "--plot", "plot.gif"], ".png, .svg or .pdf"),
        (["-D", "size=1", "--workers", "0"], "must be positive"),
        (["-D", "size=1", "--engine", "buddy"], "unknown engine"),
    ],
)
def test_bad_options_are_refused_before_any_point_runs(arguments, said, tmp_path):
    done = run("sweep", "-", *arguments, model=QUEUE, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr


def test_verdicts_outlast_an_error_in_the_count_or_a_later_formula(tmp_path):
    (tmp_path / "open.mcrl2").write_text(
        "map top: Nat; eqn top = 0; act get, put: Nat; init sum n: Nat . get(n) . put(n + top);"
    )
    for later in [], ["[true*.put(0)]false"]:
        found = sweep(tmp_path / "open.mcrl2", {"top": [1, 2]}, ["<get(1).put(2)>true", *later])
        assert [(row.status, row.states, [*row.verdicts.values()]) for row in found.rows] == [
            ("error", None, [holds, *[None for _ in later]]) for holds in (True, False)
        ]


def test_csv_file_resumes_with_a_formula_whose_name_ends_in_a_space(counter, tmp_path):
    (tmp_path / "safe .mcf").write_text("true")
    for tops in [2], [2, 3]:
        found = sweep(counter, {"top": tops}, [tmp_path / "safe .mcf"], output=tmp_path / "o.csv")
        assert [row.verdicts for row in found.rows] == [{"safe ": True}] * len(tops)
