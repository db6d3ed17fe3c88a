"""`compare`, with mCRL2 if it is on PATH, and with output recorded from it."""

import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.command import COMMAND, ENDLESS, QUEUE, ROOT, answer, run
from tests.support.tools import alive, descendants, install, wait_until
from wms_symbolic.batch.comparing import mcrl2_tools as peer

RECORDED = Path(__file__).with_name("recorded")
DIRAC = ROOT / "examples" / "dirac" / "wms.mcrl2"
# We keep the two sums' control points apart; `mcrl22lps -lstack` merges them.
MERGED = """\
act a, b: Bool;
proc P = sum x: Bool . a(x) . b(x) . P + sum y: Bool . b(y) . b(y) . P;
init P;
"""


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture
def no_deadlock(tmp_path):
    return write(tmp_path, "no-deadlock.mcf", "[true*]<true>true")


def test_counts_and_verdicts_agree(mcrl2, tmp_path, no_deadlock, scratch):
    third = write(tmp_path, "third.mcf", "<true*.finish(2)>true")
    report = answer("compare", "-", no_deadlock, third, "-D", "size=3", model=QUEUE)
    assert report["agree"] is report["complete"] is True
    sides = report["count"]["ours"], report["count"]["mcrl2"]
    assert [side["states"] for side in sides] == [7, 7]
    assert all(side["seconds"] > 0 and side["memory"] > 1 << 20 for side in sides)
    verdicts = [(r["property"], r["ours"]["holds"], r["mcrl2"]["holds"]) for r in report["results"]]
    assert verdicts == [("no-deadlock", False, False), ("third", True, True)]
    assert not any(scratch.iterdir())


def test_linearisation_is_found_to_be_the_cause(mcrl2):
    done = run("compare", "-", "--mcrl22lps=-lstack", model=MERGED)
    assert done.returncode == 1
    headline, ours, theirs, cause = done.stdout.splitlines()
    assert headline == "states: DIFFER"
    assert (ours.split()[:2], theirs.split()[:2]) == (["wms-symbolic", "5"], ["lpsreach", "3"])
    assert "The cause is linearisation: on the linearised text we count 3" in cause


def test_a_tool_that_fails_is_quoted(mcrl2):
    done = run("compare", "-", "--mcrl22lps=--no-such-flag", model=QUEUE)
    assert done.returncode == 2
    assert "error: mcrl22lps failed with exit code 1" in done.stderr
    assert "no-such-flag" in done.stderr
    assert "states: not compared" in done.stdout


def test_a_miscount_of_linear_text_is_put_down_to_exploration(recorded):
    install(recorded, "lpsreach", "print('number of states = 6 (time = 0.00s)')")
    count = answer("compare", "-", model=QUEUE, code=1)["count"]
    assert (count["cause"]["kind"], count["cause"]["states"]) == ("exploration", 5)


def test_a_second_solver_takes_over_and_may_disagree(recorded, no_deadlock):
    install(recorded, "pbessolve", "sys.exit('out of luck')")
    install(recorded, "pbessolvesymbolic", "print('true')")
    report = answer("compare", "-", no_deadlock, model=QUEUE, code=1)
    (result,) = report["results"]
    assert (report["agree"], report["count"]["agree"], result["agree"]) == (False, True, False)
    assert result["mcrl2"]["tool"] == "pbessolvesymbolic"


def test_missing_tools_are_named(recorded, no_deadlock):
    (recorded / "lps2pbes").unlink()
    done = run("compare", "-", no_deadlock, model=QUEUE)
    assert done.returncode == 2
    assert "not on PATH: lps2pbes\n" in done.stderr


def test_what_mcrl2_cannot_say_gets_only_our_verdict(recorded, tmp_path):
    (recorded / "lps2pbes").unlink()
    state = write(tmp_path, "state.mcf", "<true*>val(Queue.n == 2)")
    linear = write(tmp_path, "ends.ltl", "F G !{true}")
    arguments = "compare", "-", state, linear, "--invariant", "n < 2"
    report = answer(*arguments, model=QUEUE, code=2)
    assert (report["agree"], report["count"]["agree"], report["constants"]) == (None, True, {})
    assert [(r["ours"]["holds"], r["mcrl2"]["status"], r["agree"]) for r in report["results"]] == [
        (True, "unsupported", None),
        (True, "unsupported", None),
        (False, "unsupported", None),
    ]
    said = run(*arguments, model=QUEUE).stdout
    assert "ends: not compared, since mCRL2 has no counterpart for linear time\n" in said
    assert "state: not compared, since mCRL2 has no counterpart for state predicates\n" in said


def test_files_of_one_name_are_told_apart(recorded, tmp_path):
    files = write(tmp_path, "p.mcf", "val(Queue.n == 0)"), write(tmp_path, "p.ltl", "false")
    results = answer("compare", "-", *files, model=QUEUE, code=2)["results"]
    assert [(r["property"], r["ours"]["holds"]) for r in results] == [
        (str(files[0]), True),
        (str(files[1]), False),
    ]


def test_the_lack_of_a_counterpart_is_told_before_any_tool_is_needed(monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = run("compare", "-", "--ltl", "G F {tick(0)}", model=ENDLESS)
    assert done.returncode == 2
    assert "mCRL2 has no counterpart for linear time" in done.stderr.splitlines()[0]


def test_silence_is_no_answer(recorded):
    install(recorded, "lpsreach", "")
    done = run("compare", "-", model=QUEUE)
    assert (done.returncode, done.stderr) == (2, "error: lpsreach printed no answer\n")


def test_the_symbolic_tools_get_our_memory(recorded, no_deadlock):
    for name in "lpsreach", "pbessolve", "pbessolvesymbolic":
        install(recorded, name, "sys.exit(' '.join(sys.argv[1:]))")
    report = answer("compare", "-", no_deadlock, "--memory-limit", 1.5, model=QUEUE, code=2)
    for question in report["count"], *report["results"]:
        assert question["mcrl2"]["message"].endswith("--memory-limit=1 --initial-ratio=8")


@pytest.mark.parametrize("memory", [0.2, 1, 2, 3.9, 4, 15, 16, 30, 31, 60, 61, 500])
def test_sylvans_tables_fit_the_limit_and_start_at_their_usual_size(memory, monkeypatch):
    monkeypatch.setattr(peer, "total_memory", lambda: 100 << 30)
    limit, ratio = (int(flag.partition("=")[2]) for flag in peer.table_flags(memory))
    assert limit == max(1, min(int(memory), 100))
    entries = max(1 << n for n in range(40) if 60 << n < limit << 30)  # 60 bytes each
    assert entries // ratio == 1 << 21


def test_each_side_has_the_time_limit(recorded):
    install(recorded, "mcrl22lps", "time.sleep(60)")
    done = run("compare", "-", "--timeout", 0.5, model=ENDLESS)
    assert done.returncode == 3
    assert "stopped: wms-symbolic: the time limit of 0.5 s" in done.stderr
    assert "stopped: mcrl22lps reached the time limit of 0.5 s" in done.stderr


def test_an_interruption_leaves_nothing_behind(recorded, tmp_path, scratch):
    install(recorded, "lpsreach", "time.sleep(60)")
    command = [*COMMAND, "compare", write(tmp_path, "queue.mcrl2", QUEUE)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: descendants(process.pid, "--chaining"))
        started = descendants(process.pid)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    wait_until(lambda: not alive(started), 5)
    assert not any(scratch.iterdir())


def test_a_rounded_count_in_a_log_agrees_to_its_precision(monkeypatch):
    monkeypatch.setenv("PATH", "")
    count = answer("compare", DIRAC, "--log", RECORDED / "dirac-plain.log")["count"]
    assert (count["agree"], count["ours"]["states"]) == (True, 155034776)
    assert (count["mcrl2"]["printed"], count["mcrl2"]["states"]) == ("1.55035e+08", None)


@pytest.mark.parametrize(
    ("log", "code", "said"),
    [
        ("explored  4 states after 3 iterations\nnumber of states = 5 (time = 0.0s)", 0, "agree"),
        ("number of states = 6 (time = 0.00s)", 1, "unknown: there is no linearised text"),
        ("explored  4 states after   3 iterations (time = 0.00s)", 3, ">= 4 (unfinished)"),
        ("explored  9 states after   3 iterations (time = 0.00s)", 1, "DIFFER"),
        ("number of states = 5", 2, "has no count of states"),
        ("number of states = 5 (time = 0s)\nnumber of states = 7 (time = 0s)", 2, "several runs"),
    ],
)
def test_a_log_needs_no_tools(log, code, said, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = run("compare", "-", "--log", write(tmp_path, "log", log), model=QUEUE)
    assert done.returncode == code
    assert said in done.stdout + done.stderr


def test_bad_input_is_refused_before_any_tool_runs(recorded, tmp_path, no_deadlock):
    wrong = write(tmp_path, "wrong.mcf", "<finnish(0)>true")
    assert answer("compare", "-", wrong, model=QUEUE, code=2)["error"]["file"] == str(wrong)
    log = RECORDED / "dirac-plain.log"
    error = answer("compare", "-", no_deadlock, "--log", log, model=QUEUE, code=2)["error"]
    assert "no verdicts" in error["message"]
