import subprocess
import sys

import pytest

from tests.support.command import ENGINES, QUEUE, QUEUE_TRACE, answer, run, switches


@pytest.mark.parametrize("engine", ENGINES)
def test_the_count_is_printed_as_lpsreach_prints_it(engine):
    done = run("reach", "-", "--engine", engine, model=QUEUE)
    assert (done.returncode, done.stdout, done.stderr) == (0, "number of states = 5\n", "")


def test_json_has_only_the_counts_that_were_asked_for():
    assert answer("reach", "-", model=QUEUE) == {"states": 5, "complete": True}
    found = answer("reach", "-", "--transitions", "--deadlock", model=switches(3))
    assert found == {"states": 8, "complete": True, "transitions": 24, "deadlocks": 0}


def test_a_constant_is_replaced():
    assert answer("reach", "-", "-D", "size = 3 + 4", model=QUEUE)["states"] == 15


def test_a_count_beyond_floats_is_exact():
    assert answer("reach", "-", "--transitions", model=switches(70))["transitions"] == 70 << 70


def test_a_deadlock_is_told_as_a_story(tmp_path):
    done = run("reach", "-", "--deadlock", "--trace-dir", tmp_path, model=QUEUE)
    assert done.returncode == 0
    assert done.stdout.splitlines()[1:7] == [
        "number of deadlocks = 1",
        "A shortest trace to a deadlock, 4 steps:",
        "   1. Queue, Worker: tau  (hidden: hand(0))",
        "        Queue.n: 0 -> 1",
        "        Worker.job = 0",
        "   2. Worker: finish(0)",
    ]
    assert (tmp_path / "deadlock.trc").read_text().splitlines() == QUEUE_TRACE


def test_the_trace_to_a_deadlock_is_the_shortest():
    model = "act a, b; init a . a . a . delta + b . b . delta;"
    assert answer("reach", "-", "--deadlock", model=model)["trace"] == ["b", "b"]


def test_the_initial_state_may_be_the_deadlock():
    assert (
        "initial state is a deadlock" in run("reach", "-", "--deadlock", model="init delta;").stdout
    )


@pytest.mark.parametrize(
    ("flags", "strategy"),
    [
        (["--strategy", "bfs"], "bfs"),
        (["--chaining"], "chaining"),
        (["--chaining", "--saturation"], "saturation"),
    ],
)
def test_the_flags_of_lpsreach_choose_the_strategy(flags, strategy):
    done = run("reach", "-", "-v", *flags, model=QUEUE)
    assert done.stdout == "number of states = 5\n"
    assert f"by {strategy}" in done.stderr


def test_a_warning_goes_to_standard_error_unless_quiet():
    model = "act a, b;\ninit allow({a, b}, a . delta);"
    assert "<stdin>:2:16: warning: `b`" in run("reach", "-", model=model).stderr
    quiet = run("reach", "-", "-q", "--deadlock", model=model)
    assert (quiet.stdout, quiet.stderr) == ("number of states = 2\nnumber of deadlocks = 1\n", "")


def test_a_count_may_have_thousands_of_digits():
    script = (
        "from wms_symbolic import StateSpace, cli\n"
        "StateSpace.count = lambda space: 10 ** 5000\n"
        "cli.main()"
    )
    for flags in [], ["--json"]:
        command = [sys.executable, "-c", script, "reach", "-", *flags]
        assert "1" + "0" * 5000 in subprocess.check_output(command, input=QUEUE, text=True)
