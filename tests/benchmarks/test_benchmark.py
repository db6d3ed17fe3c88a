"""The benchmark finds mCRL2's best cheaply, notices wrong answers, and goes on where it stopped."""

import io
import subprocess
import sys

import pytest

from benchmarks import baseline, report
from benchmarks.families import FAMILIES
from benchmarks.measurements import Measurement, median
from benchmarks.rows import SHARED, Row, default_suite, read_rows
from benchmarks.running import Result, _total
from tests.support.command import QUEUE, ROOT, tool
from wms_symbolic import loads
from wms_symbolic.batch.running.own_runs import Job
from wms_symbolic.batch.running.pipelines import Run
from wms_symbolic.errors import Source

ROW = Row("table", "row", Job(Source("model", QUEUE), {}))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_a_family_has_the_states_of_its_formula(family, tmp_path):
    for size in 2, 3, 5:
        assert loads(family.text(size)).explore().count() == family.states(size)
    (tmp_path / "m.mcrl2").write_text(family.text(3))
    tool("mcrl22lps", tmp_path / "m.mcrl2", tmp_path / "m.lps")
    assert f"number of states = {family.states(3)} " in tool("lpsreach", tmp_path / "m.lps")


def test_the_default_suite_can_be_read():
    names = default_suite()
    assert ("workloads" in names) == SHARED.is_dir()
    assert all(map(read_rows, names))
    for row in read_rows("examples"):
        row.job.validate()
        assert len(row.expected.split()) == len(row.parts())


class Peer:
    """mCRL2 with given costs in seconds. Linearising takes 1, and what is not listed never ends."""

    def __init__(self, monkeypatch, costs):
        self.costs, self.calls, self.spent = costs, [], 0
        monkeypatch.setattr(baseline.mcrl2_tools, "linearise", self.linearise)
        monkeypatch.setattr(baseline.mcrl2_tools, "ask", self.ask)

    def linearise(self, text, flags, limits):
        return self.run(" ".join(["mcrl22lps", *flags]), 1, limits)._replace(output=flags)

    def ask(self, command, linear, formula, limits):
        name = " ".join([*linear, command[0], *({"--saturation", "-rjittyc"} & {command[-1]})])
        return self.run(name, self.costs.get(name, 1e9), limits), "5"

    def run(self, name, cost, limits):
        self.calls.append(name)
        self.spent += min(cost, limits.timeout)
        return Run("done", cost) if cost <= limits.timeout else Run("timeout", limits.timeout)


@pytest.mark.parametrize(
    ("costs", "seconds", "compiles"),
    [
        ({"-n lpsreach": 5, "-n lpsreach --saturation": 4, "-n lps2lts": 3}, 4, False),
        ({"-n lps2lts": 3, "lps2lts": 2}, 3, False),
        ({"-n lpsreach": 25, "-n lps2lts -rjittyc": 12}, 13, True),
        ({"lpsreach --saturation": 50}, 51, True),
    ],
)
def test_the_best_candidate_is_found(costs, seconds, compiles, monkeypatch):
    peer = Peer(monkeypatch, costs)
    best = baseline.Baseline(None, 3, lambda: 10).measure(ROW, 60)
    assert (best.status, best.seconds, best.linearising) == ("done", seconds, 1)
    assert any("-rjittyc" in call for call in peer.calls) == compiles


def test_losers_are_cut_off_and_a_model_is_linearised_once(monkeypatch):
    peer = Peer(monkeypatch, {"-n lpsreach": 3})
    finder = baseline.Baseline(None, 3, lambda: 10)
    for _ in range(2):
        finder.measure(ROW._replace(peer_seconds=5), 600)
    assert peer.spent == (2 * 1 + 4 * 3) + 3 * 3


def test_no_answer_in_time_is_a_timeout(monkeypatch):
    Peer(monkeypatch, {})
    assert baseline.Baseline(None, 3, lambda: 10).measure(ROW, 7)[:3] == ("timeout", "", 7)


def test_only_short_runs_are_repeated():
    later = iter([Run("done", 0.1), Run("done", 0.3)])
    assert median(Run("done", 2), later.__next__, 3).seconds == 2
    assert median(Run("done", 0.9), later.__next__, 3).seconds == 0.3


def test_several_formulas_cost_mcrl2_one_linearisation():
    parts = [Measurement("done", a, s, linearising=1) for a, s in (("true", 3), ("false", 4))]
    assert _total(parts)[:3] == ("done", "true false", 6)


def test_the_mean_is_over_heavy_rows_and_every_loss_is_listed():
    def result(name, ours, peer, status="done"):
        mine = Measurement(status, "5", ours, timeout=8)
        return Result(ROW._replace(name=name), mine, Measurement("done", "5", peer))

    results = [
        result("won", 1, 32),
        result("slower", 2, 1),
        result("unanswered", 0.1, 4, "error"),
        result("light", 0.2, 0.1),
    ]
    text = report.summary(results, None)
    assert "| table | 4 | 3 | 0 | 3 | 2.00x | 2 of those, 3 in all |" in text
    heavy, light = text.split("## Losses")[1:]
    assert "| slower |" in heavy and "| unanswered |" in heavy and "| light |" in light
    assert "won" not in heavy + light
    assert report.SUMMARY.recognises(io.BytesIO(text.encode()))
    assert report.ALL_ROWS.recognises(io.BytesIO(report.all_rows(results).encode()))
    assert report.PLOT.recognises(io.BytesIO(report.plot(results)))


def test_a_wrong_answer_fails_the_run_and_saved_rows_are_not_run_again(tmp_path):
    tool("mcrl22lps", "--version")
    (tmp_path / "queue.mcrl2").write_text(QUEUE)
    (tmp_path / "live.mcf").write_text("[true*]<true>true")
    (tmp_path / "table.tsv").write_text(
        "model\tquery\texpected\tpeer_seconds\tconstants\n"
        "queue.mcrl2\tstates\t7\t0.1\tsize=3\n"
        "queue.mcrl2\tlive.mcf\ttrue\t0.3\n"
    )

    def bench(*options):
        command = [sys.executable, "-m", "benchmarks", tmp_path / "table.tsv", "--repeats=1"]
        command += ["--results", tmp_path / "out", *options]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)

    assert bench("--max-peer-seconds=0.2").returncode == 0
    saved = (tmp_path / "out" / "mcrl2.csv").read_text()
    assert ",done,7," in saved
    done = bench()
    assert done.returncode == 1
    assert "queue.mcrl2 live: we have false, the table has true (UNEXPLAINED)" in done.stdout
    assert (tmp_path / "out" / "mcrl2.csv").read_text().startswith(saved)
    assert (tmp_path / "out" / "summary.md").read_text().strip() == done.stdout.strip()
