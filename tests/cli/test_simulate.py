"""`simulate` as a script and a user meet it: through pipes, and on a pseudo-terminal."""

import json
import re
import signal
import subprocess
import sys

import pytest

from tests.support.command import COMMAND, ENDLESS, QUEUE, QUEUE_TRACE, ROOT, answer, run, switches
from tests.support.terminal import Terminal
from wms_symbolic.cli import codes

FAULTY = "act a: Nat; proc P(l: List(Nat)) = a(head(l) + 1) . P(tail(l)); init P([1, 2]);"
# After `a`, finding the next step takes hours.
SLOW = """
act a; b: Bool;
proc P(k: Nat) = (k == 0) -> a . P(1)
  + (k == 1) -> b(exists x: Nat . x < exp(10, 12) && (x * x + k) mod 3 == 0) . P(1);
init P(0);
"""


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def write(text):
        (tmp_path / "m.mcrl2").write_text(text)
        return "m.mcrl2"

    return write


def test_a_random_run_ends_at_a_deadlock_and_its_trace_replays(model):
    found = answer("simulate", model(QUEUE), "--steps", 9, "--save-trace", "run.trc")
    assert (found["trace"], found["deadlock"], found["complete"]) == (QUEUE_TRACE, True, True)
    assert found["steps"] == answer("replay", "m.mcrl2", "run.trc")["steps"]
    assert (
        run("simulate", "-", "--steps", 9, "-q", model=QUEUE).stdout == "Deadlock after 4 steps.\n"
    )
    assert answer("simulate", "-", "--steps", 3, model=QUEUE)["deadlock"] is False


def test_a_run_goes_on_from_a_trace_and_never_replaces_it(model, tmp_path):
    (tmp_path / "start.trc").write_text("tau\n")
    start = "simulate", model(QUEUE), "--from", "start.trc", "--steps", 2
    assert answer(*start)["trace"] == QUEUE_TRACE[:3]
    done = run(*start, "--save-trace", "./start.trc")
    assert (done.returncode, (tmp_path / "start.trc").read_text()) == (codes.BAD_INPUT, "tau\n")
    done = run("simulate", "m.mcrl2", "--from", "none", "--steps", 2, "--save-trace", "start.trc")
    assert (done.returncode, (tmp_path / "start.trc").read_text()) == (codes.BAD_INPUT, "tau\n")
    (tmp_path / "start.trc").write_text("tau\nfinish(7)\n")
    found = answer(*start, code=codes.FAILS)
    assert (found["trace"], found["stuck"]) == (["tau"], "finish(7)")


def test_an_error_and_a_limit_keep_the_steps_so_far(model, tmp_path):
    options = "--steps", 10**9, "--save-trace", "run.trc"
    found = answer("simulate", model(FAULTY), *options, code=codes.BAD_INPUT)
    assert found["error"]["line"] == 1
    assert found["error"]["trace"] == found["trace"] == (tmp_path / "run.trc").read_text().split()
    assert found["trace"] == ["a(2)", "a(3)"]
    found = answer("simulate", model(SLOW), *options, "--timeout", 2, code=codes.LIMIT)
    assert found["trace"] == (tmp_path / "run.trc").read_text().split() == ["a"]
    assert (found["complete"], found["timed_out"], found["deadlock"]) == (False, True, None)


@pytest.mark.parametrize("code", [codes.INTERRUPTED, codes.BROKEN_PIPE])
def test_a_run_that_is_interrupted_or_loses_its_reader_is_saved(code, model, tmp_path):
    command = [*COMMAND, "simulate", model(ENDLESS), "--steps=999999999", "--save-trace=run.trc"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        if code == codes.INTERRUPTED:
            process.send_signal(signal.SIGINT)
            assert process.stdout.read().endswith(b" steps (incomplete).\n")
        process.stdout.close()
        assert process.wait(60) == code
    saved = (tmp_path / "run.trc").read_text().split()
    assert saved == [f"tick({n})" for n in range(len(saved))] != []


def test_without_a_terminal_it_says_so_and_does_not_wait(model):
    command = [*COMMAND, "simulate", model(QUEUE)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == codes.BAD_INPUT
        assert b"--steps" in process.stderr.read()
    assert "terminal" in answer("simulate", "m.mcrl2", code=codes.BAD_INPUT)["error"]["message"]
    with Terminal("simulate", "-") as terminal:
        assert terminal.leave("")[0] == codes.BAD_INPUT
    with Terminal(
        "simulate", "m.mcrl2", stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as terminal:
        assert terminal.process.wait(60) == codes.BAD_INPUT


def test_it_loads_no_bdd_library():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "simulate", "-", "--steps", "3"]
    done = subprocess.run(command, input=QUEUE, capture_output=True, text=True, check=True)
    assert "explicit.stepper" in done.stderr
    assert not re.search(r"\| +(oxidd|dd|wms_symbolic\.symbolic)\b", done.stderr)


def test_the_manual_s_dialogue(model, tmp_path):
    page = (ROOT / "docs" / "simulate.md").read_text(encoding="utf-8")
    text, dialogue = (re.search(f"```{k}\n(.*?)```", page, re.S)[1] for k in ("mcrl2", "terminal"))
    first, *rest = re.split(r"(?m)^\d+> (.*)\n", dialogue.partition("\n")[2])
    with Terminal("simulate", model(text)) as terminal:
        assert terminal.read() == f"{first}0> "
        for line, output in zip(rest[::2], rest[1::2], strict=True):
            assert re.sub(r"\d+> \Z", "", terminal.type(line)) == output
        assert terminal.leave() == (codes.DONE, "quit\nThe run has 1 step.\n")
    assert (tmp_path / "first.trc").read_text() == "claim(0)\n"


def test_many_choices_are_paged_and_filtered(model):
    with Terminal("simulate", model(switches(50))) as terminal:
        assert "and 30 more" in terminal.read()
        assert "[20] Switch_20: flip(20)" in terminal.type("more")
        assert terminal.type("list flip(47").count("[") == 1
        assert "Switch_47.on: false -> true" in terminal.type("47")
        assert terminal.type("state true") == "    Switch_47.on = true\n1> "
        assert "Switch_3@" not in terminal.type("show 3")
        assert terminal.type("random 5").endswith("6> ")
        assert terminal.type("i").endswith("0> ")
        assert terminal.type("redo 2").endswith("2> ")
        assert "4 steps can be redone" in terminal.type("trace")
        for wrong in (
            "50",
            "flop",
            "flip(",
            "undo x",
            "goto 7",
            "save",
            "load none",
            "other",
            "é",
            "\udcffx",
        ):
            assert re.search(r"error: .*\n2> \Z", terminal.type(wrong), re.S)
        terminal.press("flip(49\t")
        terminal.read(r"flip\(49\)")
        assert "3. Switch_49" in terminal.type("")
        assert "type `flip(2)`" in terminal.type("flip 2")
        assert "`why` is no command" in terminal.type("why flip(2)")
        assert "Ctrl-D" in terminal.type("help")
        code, text = terminal.leave("\x04")
        assert code == codes.DONE
        assert "1. Switch_47: flip(47)" in text


def test_an_action_may_have_the_name_of_a_command(model):
    with Terminal("simulate", model("act r, undo; init r . undo . tau;")) as terminal:
        terminal.read()
        for position, line in enumerate(["r", "take undo", "tau", "Terminate"], 1):
            assert (text := terminal.type(line)).endswith(f"{position}> ")
        assert "terminated after 4 steps" in text
        assert terminal.type("undo").endswith("3> ")


def test_a_counterexample_with_several_ends(model, tmp_path):
    (tmp_path / "a.trc").write_text("a\n")
    fork = model("act a, b; proc P = a . b . P + a . delta; init P;")
    with Terminal("simulate", fork, "--from", "a.trc") as terminal:
        assert re.search("can end in 2 states.*\nDeadlock", terminal.read())
        assert "[0] P: b" in terminal.type("other")
        assert "also the input" in terminal.type("save a.trc")
        terminal.type("undo")
        assert "2 steps have the label `a`" in terminal.type("a")


@pytest.mark.parametrize("options", [["--json"], []])
def test_the_dialogue_stays_out_of_a_piped_answer(options, model):
    with Terminal("simulate", model(QUEUE), *options, stdout=subprocess.PIPE) as terminal:
        terminal.read()
        assert "finish(0)" in terminal.type("0")
        assert terminal.leave()[0] == codes.DONE
        text = terminal.process.stdout.read()
        assert json.loads(text)["trace"] == ["tau"] if options else text.startswith("   1. Queue")


def test_ctrl_c_stops_a_long_step_and_twice_leaves(model, tmp_path):
    with Terminal("simulate", model(SLOW), "--save-trace", "run.trc") as terminal:
        terminal.read()
        terminal.press("a\n")
        terminal.read("working, ")
        terminal.press("\x03")
        assert terminal.read().endswith("stopped: interrupted\n1> ")
        assert (tmp_path / "run.trc").read_text() == "a\n"
        assert terminal.type("print k") == "1\n1> "
        terminal.interrupt_the_prompt()
        assert "Ctrl-C again" in terminal.read()
        terminal.interrupt_the_prompt()
        code, text = terminal.leave("")
        assert code == codes.INTERRUPTED
        assert "The run has 1 step." in text


def test_a_time_limit_is_for_each_command_and_an_error_ends_nothing(model):
    with Terminal("simulate", model(SLOW), "--timeout", 1.5) as terminal:
        terminal.read()
        assert "the time limit of 1.5 s was reached" in terminal.type("a")
        assert "[0] P: a" in terminal.type("undo")
    with Terminal("simulate", model(FAULTY), "-q") as terminal:
        terminal.read()
        assert "m.mcrl2:1:" in terminal.type("random 5")
        assert "[0] P: a(3)" in terminal.type("undo")
