import os
import subprocess

import pytest

from tests.support.command import COMMAND, ENDLESS, QUEUE, answer, run
from wms_symbolic import __version__
from wms_symbolic.cli.application import COMMANDS


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["reach", "missing.mcrl2"], "cannot read missing.mcrl2"),
        (["reach", "-", "-D", "size"], "NAME=VALUE"),
        (["reach", "-", "--engine", "buddy"], "unknown engine"),
        (["reach", "-", "--strategy", "dfs"], "unknown strategy"),
        (["reach", "-", "--timeout", "0"], "positive"),
        (["reach", "-", "--timeout", "soon"], "--timeout"),
        (["reach", "-", "--memory-limit", "nan"], "positive"),
        (["reach", "-", "--deadlok"], "--deadlock"),
        (["raech", "-"], "No such command"),
        (["check", "-"], "no formula"),
        (["check", "-", "-"], "only one"),
        (["check", "-", "-f", "true", "--trace-dir", "file"], "cannot write file"),
        (["export", "-", "out.lts"], ".aut or .dot"),
        (["export", "-", "missing/out.aut"], "cannot write missing/out.aut"),
        (["export", "-", "folder.aut"], "not a regular file"),
    ],
)
def test_bad_usage_is_refused_before_exploring(tmp_path, arguments, words):
    (tmp_path / "file").touch()
    (tmp_path / "folder.aut").mkdir()
    done = run(*arguments, model=ENDLESS, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_an_error_has_its_position_in_text_and_in_json():
    model = "act a;\ninit a . b;"
    lines = run("reach", "-", model=model).stderr.splitlines()
    assert lines[0].startswith("<stdin>:2:10: error: ")
    assert lines[1:3] == ["  init a . b;", "           ^"]
    error = answer("reach", "-", model=model, code=2)["error"]
    assert (error["file"], error["line"], error["column"]) == ("<stdin>", 2, 10)


def test_endless_recursion_is_an_input_error():
    model = "map f: Nat -> Nat; var n: Nat; eqn f(n) = f(n + 1) + 1; act a: Nat; init a(f(0));"
    assert run("reach", "-", "--transitions", model=model).returncode == 2


@pytest.mark.parametrize("arguments", [["reach", "-"], ["--version"]])
def test_a_closed_pipe_ends_the_run_silently(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = run(*arguments, model=QUEUE, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_disk_is_reported():
    with open("/dev/full", "w") as full:
        done = run("reach", "-", model=QUEUE, stdout=full)
    assert done.returncode == 2
    assert "cannot write the output" in done.stderr


def test_a_formula_that_the_terminal_cannot_show_is_escaped():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = run("check", "-", "-f", "true % \u00e9", model=QUEUE, env=environment)
    assert done.stdout.startswith("true % \\xe9: holds")


def test_the_version_and_the_help_name_every_command():
    assert run("--version").stdout == f"wms-symbolic {__version__}\n"
    overview = subprocess.check_output([*COMMAND, "--help"], text=True)
    for command in COMMANDS:
        assert f"\n  {command} " in overview
        assert "--json" in run(command, "--help").stdout


@pytest.mark.parametrize("name", ["n", "n'"])
def test_an_unbounded_variable_is_named_as_it_is_written(name):
    model = f"act a: Nat; proc P = sum {name}: Nat . a({name}) . Q({name});"
    done = run("reach", "-", model=f"{model} Q({name}: Nat) = a({name}) . P; init P;")
    assert f"error: {name} of sort Nat is unbounded" in done.stderr


def test_an_error_among_many_silent_agents_has_its_trace():
    model = f"""act go; proc Idle(b: Bool) = tau . Idle(!b);
        Reader(l: List(Bool)) = head(l) -> go . Reader(tail(l));
        init allow({{go}}, Reader([true, true]){" || Idle(true)" * 40});"""
    assert answer("reach", "-", model=model, code=2)["error"]["trace"] == ["go", "go"]


@pytest.mark.parametrize("command", [["reach"], ["check", "-f", "[true*]<true>true"]])
def test_a_quiet_error_gives_only_the_length_of_its_trace(command):
    model = "act a; proc P(n: Nat) = (n < 300 || head(tail([true]))) -> a . P(n + 1); init P(0);"
    done = run(*command, "-", "-q", model=model)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1] == "  reached by a trace of length 300"


def test_a_sum_with_too_many_solutions_is_refused():
    model = "act a: Nat; proc P(k: Nat) = sum x: Nat . (x < 9000000000) -> a(x) . P(x); init P(0);"
    error = answer("reach", "-", model=model, code=2)["error"]
    assert (error["column"], "4,194,304" in error["message"]) == (34, True)
