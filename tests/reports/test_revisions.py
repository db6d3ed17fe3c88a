"""A large page or report is written seldom, and lacks no verdict once the run is over."""

import signal
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.command import COMMAND, ENDLESS, ENGINES, QUEUE, ROOT
from wms_symbolic import invariant, loads
from wms_symbolic.reports.files import revisions
from wms_symbolic.reports.files.outputs import Output

MANY = 150
# Each counterexample has long labels, so that the page and the report soon count as large.
WORDY = ENDLESS.replace("tick", "tick" * 100)


def verdicts(folder):
    """How many the page has, and how many the report."""
    page, report = ((folder / name).read_text("utf-8") for name in ("page.html", "report.xml"))
    assert page.endswith("</html>\n") and report.endswith("</testsuites>\n")
    return page.count('<td><span class="badge bad">'), report.count("<failure ")


def checking(folder):
    formulas = [invariant("Queue.n < 1")] * MANY
    files = {"html": folder / "page.html", "junit": folder / "report.xml"}
    return loads(QUEUE).explore().check_all(formulas, **files)


def test_a_small_file_has_each_verdict_at_once(tmp_path):
    results = checking(tmp_path)
    for count in range(1, 20):
        next(results)
        assert verdicts(tmp_path) == (count, count)


def test_a_large_one_is_written_a_few_times_and_with_the_last_verdict(tmp_path, monkeypatch):
    writes, write = Counter(), Output.write
    monkeypatch.setattr(revisions, "_FREE", 0)
    monkeypatch.setattr(Output, "write", lambda o, p: (writes.update([o.name]), write(o, p)))
    results = checking(tmp_path)
    for _ in range(MANY):
        next(results)
    assert verdicts(tmp_path) == (MANY, MANY) and max(writes.values()) < 15


def test_it_is_written_when_the_iteration_is_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(revisions, "_FREE", 0)
    results = checking(tmp_path)
    for _ in range(50):
        next(results)
    assert max(verdicts(tmp_path)) < 50
    del results
    assert verdicts(tmp_path) == (50, 50)


def test_and_when_python_ends_before_the_iteration(tmp_path):
    script = f"""if True:
        from pathlib import Path
        from tests.reports.test_revisions import checking, revisions
        revisions._FREE = 0
        results = checking(Path({str(tmp_path)!r}))
        for _ in range(50):
            next(results)"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, timeout=60)
    assert verdicts(tmp_path) == (50, 50)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, "limit"])
def test_a_stopped_run_leaves_every_verdict_that_it_printed(tmp_path, stop, engine):
    (tmp_path / "m.mcrl2").write_text(WORDY)
    formulas = ["--invariant", "Clock.hours < 8"] * 100 + ["-f", "[true*]<true>true"]
    options = ["-q", "--html", "page.html", "--junit", "report.xml", "--engine", engine]
    options += ["--timeout", "5" if stop == "limit" else "60"]
    command = [*COMMAND, "check", tmp_path / "m.mcrl2", *formulas, *options]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        said = "".join(process.stdout.readline() for _ in range(100))
        if stop != "limit":
            assert verdicts(tmp_path)[0] < 100
            process.send_signal(stop)
        said += process.stdout.read()
    assert process.returncode == (3 if stop == "limit" else 130)
    assert min(verdicts(tmp_path)) >= said.count(": fails\n")
