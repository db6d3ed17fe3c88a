"""`--save` and `--load` on real processes, which limits and signals stop."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest

from tests.support.command import COMMAND, ENDLESS, QUEUE, answer, run
from wms_symbolic import StateSpace, loads

# The step from state 3 does not come to its end, nor to any look at the limits.
STUCK = """\
map spin: Nat # Nat -> Nat;
var n, m: Nat;
eqn spin(n, m) = if(n == 0, m, spin(Int2Nat(n - 1), (m + n) mod 1000));
act a;
proc P(n: Nat) = (n < 9) -> a . P(n + 1 + if(n == 3, spin(1000000000000, n), 0));
init P(0);
"""
SLOW = STUCK.replace("(n < 9) -> ", "").replace(
    "if(n == 3, spin(1000000000000, n), 0)", "0 * spin(9000, n)"
)
CUDD = "cudd" if find_spec("dd.cudd") else "oxidd"
OFTEN = "meter.TUNING = meter.TUNING._replace(save_work=1000)"
PATCHED = """\
import time
from wms_symbolic.reports.files import space_files
from wms_symbolic.system import meter, monitor
{}
from wms_symbolic.cli import main
main()
"""


def started(text, path, *options, patch=None, ready="at work"):
    """Once its log has a line with these words."""
    model = path.with_name("model.mcrl2")
    model.write_text(text)
    command = COMMAND if patch is None else [sys.executable, "-c", PATCHED.format(patch)]
    process = subprocess.Popen(
        [*command, "reach", model, "--save", path, "--json", "-v", "--timeout", "30", *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    wait_for(process, ready)
    return process


def wait_for(process, words):
    assert any(re.search(words, line) for line in process.stderr)


def outcome(process):
    try:
        output, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert "Traceback" not in errors
    assert "internal error" not in errors
    return process.returncode, json.loads(output or "null")


def count(text, path):
    return StateSpace(loads(text), load=path).count()


def test_each_command_that_explores_answers_from_a_file_without_a_search(path, tmp_path):
    saved = answer("reach", "-", "--save", path, model=QUEUE)["saved"]
    assert saved == {"file": str(path), "states": 5, "complete": True, "kept": False, "moved": None}
    (tmp_path / "spec.mcrl2").write_text(QUEUE)
    for command in [
        ["reach", "-", "--transitions", "--deadlock"],
        ["check", "-", "--invariant", "Queue.n < 2", "-f", "[true*.finish(1)]false"],
        ["coverage", "-"],
        ["refines", "-", tmp_path / "spec.mcrl2"],
        ["lifecycle", "-", "--of", "Queue.n"],
        ["export", "-", tmp_path / "queue.aut"],
        ["info", "-"],
    ]:
        plain, loaded = (run(*command, "-v", *o, model=QUEUE) for o in ([], ["--load", path]))
        assert (loaded.returncode, loaded.stdout) == (plain.returncode, plain.stdout)
        assert "loaded 5 states" in loaded.stderr
        assert loaded.stderr.count("listed all") <= (command[0] == "refines")
    error = answer("reach", "-", "-D", "size=3", "--load", path, model=QUEUE, code=2)["error"]
    assert "other constants" in error["message"]


def test_the_same_file_is_carried_further_past_a_limit_a_kill_and_ctrl_c(path):
    first = answer("reach", "-", "--save", path, "--timeout", 0.7, model=SLOW, code=3)
    assert first["saved"]["states"] == first["states"] == count(SLOW, path)
    assert not first["saved"]["complete"]
    for stop, engine in (signal.SIGKILL, "oxidd"), (signal.SIGINT, CUDD):
        before, options = count(SLOW, path), ["--load", path, "--engine", engine]
        process = started(
            SLOW, path, *options, "--strategy", "explicit", patch=OFTEN, ready="saved"
        )
        process.send_signal(stop)
        said = outcome(process)[1]
        assert count(SLOW, path) > before
    assert said["saved"]["states"] == count(SLOW, path)


@pytest.mark.parametrize(("stop", "engine"), [(signal.SIGINT, "oxidd"), (signal.SIGTERM, CUDD)])
def test_a_signal_saves_also_within_an_endless_equation(path, engine, stop):
    process = started(STUCK, path, "--engine", engine)
    time.sleep(0.2)
    process.send_signal(stop)
    code, said = outcome(process)
    assert (code, said["stopped"], said["complete"]) == (130, "interrupted", False)
    assert said["saved"]["states"] == count(STUCK, path) <= 4


def test_a_limit_saves_though_the_search_does_not_notice_it(path):
    code, said = outcome(started(STUCK, path, "--timeout", "0.8"))
    assert (code, said["timed_out"], said["saved"]["complete"]) == (3, True, False)


def test_a_part_of_a_listing_is_saved_if_memory_is_short(path):
    patch = """
def short(*_):
    raise MemoryError
def write(snapshot, identity, write=space_files.file_bytes):
    return short() if snapshot.states > 40 else write(snapshot, identity)
space_files.file_bytes = write
from wms_symbolic.symbolic.packed.packed_search import PackedSearch as Search
Search._expand = lambda s, _, expand=Search._expand: short() if s.found() == 100 else expand(s, 1)
"""
    code, said = outcome(started(ENDLESS, path, "--strategy", "explicit", patch=patch))
    assert (code, said["saved"]["states"], count(ENDLESS, path)) == (3, 25, 25)


def test_a_second_ctrl_c_gives_up_and_leaves_the_old_file(path):
    loads(QUEUE).explore().save(path)
    before = path.read_bytes()
    process = started(STUCK, path, patch="space_files.file_bytes = lambda *_: time.sleep(99)")
    process.send_signal(signal.SIGINT)
    wait_for(process, "another Ctrl-C gives up")
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    code, said = outcome(process)
    assert (code, said["saved"], path.read_bytes()) == (130, None, before)


def test_a_limit_that_passes_during_the_last_save_loses_nothing(path):
    slow = """
def write(*given, write=space_files.file_bytes, clock=monitor.perf_counter):
    monitor.perf_counter = lambda: clock() + 99
    time.sleep(0.8)
    return write(*given)
space_files.file_bytes = write
"""
    _, said = outcome(started(QUEUE, path, patch=slow))
    assert (said["states"], said["saved"]["complete"]) == (5, True)


@pytest.mark.parametrize(
    ("text", "options"), [(QUEUE, []), (SLOW, ["--timeout", "0.7"])], ids=["whole", "stopped"]
)
def test_a_save_that_fails_leaves_the_old_file(path, text, options):
    loads("init delta;").explore().save(path)
    before = path.read_bytes()
    done = run(
        *["reach", "-", "--save", path, *options],
        model=text,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},  # or the limit would cut that too
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
    )
    assert (done.returncode, path.read_bytes()) == (2, before)
    assert "cannot write" in done.stderr
    assert list(path.parent.iterdir()) == [path]


def test_the_file_is_claimed_before_the_search(path):
    path.write_text("notes")
    assert "not a saved state space" in run("reach", "-", "--save", path, model=ENDLESS).stderr
    assert path.read_text() == "notes"
