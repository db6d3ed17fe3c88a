"""Invariants, linear time and the mu-calculus side by side in one `check`."""

import hashlib
import json
import os
import signal
import subprocess

import pytest

from tests.support.command import COMMAND, ENDLESS, ENGINES, answer, run
from tests.support.door import DOOR, FEW_VISITS, NO_VALUE, ONE_INSIDE, SERVED, STARVES, write_files
from wms_symbolic import __version__

ENDS_NEVER = "[true*]<true>true"  # no finite part of ENDLESS decides it


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("engine", ENGINES)
def test_all_kinds_mix_in_the_order_given_and_have_the_same_keys(engine):
    formulas = "--ltl", SERVED, "live.mcf", f"--invariant={FEW_VISITS}", "starves.ltl"
    formulas += "-f", "<true*>val(Door.visits == 2)", "--invariant", ONE_INSIDE
    results = answer("check", "door.mcrl2", *formulas, "--engine", engine, code=1)["results"]
    assert [(r["property"], r["kind"], r["holds"]) for r in results] == [
        (SERVED, "ltl", True),
        ("live", "mu-calculus", True),
        (FEW_VISITS, "invariant", False),
        ("starves", "ltl", False),
        ("<true*>val(Door.visits == 2)", "mu-calculus", True),
        (ONE_INSIDE, "invariant", True),
    ]
    assert len({tuple(result) for result in results}) == 1
    assert (len(results[2]["trace"]), set(results[3]["loop"])) == (4, {"enter(1)", "leave(1)"})


@pytest.mark.parametrize(
    ("arguments", "kinds"),
    [
        ("door.mcrl2 --ltl true -f true --invariant true --ltl true", "lmil"),
        ("--invariant=true --formula=true --ltl=true door.mcrl2 -ftrue", "imlm"),
        ("door.mcrl2 --ltl true -qf true true -qvftrue --invariant true", "lmmmi"),
        ("door.mcrl2 --trace-dir traces --ltl true traces.mcf -D top=1 served.ltl", "lml"),
        ("--invariant true -- door.mcrl2 --ltl served.ltl", "iml"),
    ],
)
def test_equal_texts_keep_their_places(arguments, kinds, folder):
    for name in "true", "--ltl", "traces.mcf":
        (folder / name).write_text("true")
    results = json.loads(run("check", "--json", *arguments.split()).stdout)["results"]
    assert "".join(result["kind"][0] for result in results) == kinds


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["-f", "G F {enter(0)}"], "this is a linear-time formula: use --ltl"),
        (["--ltl", ENDS_NEVER], "this is a mu-calculus formula: use -f"),
        (["-f", FEW_VISITS], "this is an invariant: use --invariant"),
        (["--ltl", "served.ltl"], "this looks like a file's name"),
        (["--invariant", f"val({FEW_VISITS})"], "an invariant is the expression itself"),
        (["--invariant", "Door.visit < 2"], "did you mean `Door.visits`?"),
        ([], "name an .mcf or .ltl file"),
    ],
)
def test_a_formula_given_in_the_wrong_way_gets_a_hint(arguments, hint):
    assert answer("check", "door.mcrl2", *arguments, code=2)["error"]["hint"].startswith(hint)


def test_the_traces_of_all_kinds_are_saved_and_replayed(folder):
    formulas = "starves.ltl", "--invariant", FEW_VISITS, "--ltl", "G !{leave(1)}"
    results = answer("check", "door.mcrl2", *formulas, "--trace-dir", "out", code=1)["results"]
    assert sorted(os.listdir("out")) == ["formula-2.trc", "formula-3.trc", "starves.trc"]
    for result in results:
        replayed = answer("replay", "door.mcrl2", result["trace_file"])
        assert replayed["trace"] == result["trace"] + result["loop"] != []


def test_the_page_has_the_lasso_its_fairness_and_the_formula(folder):
    formulas = "starves.ltl", "--invariant", NO_VALUE, "--invariant", FEW_VISITS
    found = answer("check", "door.mcrl2", *formulas, "--expect", "--html", "p.html", code=2)
    page = (folder / "p.html").read_text()
    assert '<span class="badge good">fails, as expected</span></td><td>linear time' in page
    assert '<span class="badge bad">fails, UNEXPECTED (it should hold)' in page
    assert STARVES in page and "Loop of 2 steps" in page and "reached by:" in page
    assert "Ann" in found["results"][0]["explanation"]
    assert "Ann" in page.partition("the state is as before")[2].partition("</section>")[0]


def test_an_error_of_one_formula_leaves_the_others_their_verdicts():
    formulas = "--invariant", NO_VALUE, "--invariant", ONE_INSIDE, "starves.ltl"
    found = answer("check", "door.mcrl2", *formulas, code=2)
    assert [result["holds"] for result in found["results"]] == [None, True, False]
    error = found["results"][0]["error"]
    assert (error["file"], error["column"], len(error["trace"])) == ("<invariant>", 14, 4)
    assert (found["error"], found["complete"]) == (error, False)


def test_an_error_of_the_model_is_told_once():
    model = "act a; proc P(n: Nat) = (n < 3 || head(tail([true]))) -> a . P(n + 1); init P(0);"
    formulas = "-f", ENDS_NEVER, "--invariant", "n < 9", "--invariant", "n < 2"
    done = run("check", "-", *formulas, "-q", "--states", model=model)
    assert (done.returncode, done.stderr.count(": error: ")) == (2, 1)
    assert "n < 2: fails\n" in done.stdout and "n < 9: no answer\n" in done.stdout


def test_a_refusal_outranks_a_limit():
    formulas = "-f", "val([true] . 1)", "-f", ENDS_NEVER
    found = answer("check", "-", *formulas, "--timeout", 2, model=ENDLESS, code=2)
    assert "has no value" in found["error"]["message"] and found["timed_out"]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("engine", ENGINES)
def test_a_verdict_is_printed_when_known_and_survives_ctrl_c(folder, engine):
    (folder / "clock.mcrl2").write_text(ENDLESS)
    arguments = "clock.mcrl2", "-f", ENDS_NEVER, "--invariant", "hours < 3", "--engine", engine
    command = [*COMMAND, "check", *arguments, "-q", "--expect", "--junit=r.xml", "--timeout=30"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("hours < 3: fails")
        process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
    assert process.returncode == 130
    assert rest.startswith(f"{ENDS_NEVER}: no answer\n")
    assert 'tests="2" failures="1" errors="1"' in (folder / "r.xml").read_text()


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_json_tells_which_input_it_is_about(folder):
    arguments = "live.mcf", "--invariant", ONE_INSIDE, "-D", "top=3"
    found = answer("check", "door.mcrl2", *arguments)
    assert (found["version"], found["constants"]) == (__version__, {"top": 3})
    assert found["model_sha256"] == sha256(DOOR)
    texts = (folder / "live.mcf").read_text(), ONE_INSIDE
    assert [result["sha256"] for result in found["results"]] == list(map(sha256, texts))
    for name in "door.mcrl2", "live.mcf":
        text = (folder / name).read_bytes()
        (folder / name).write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert answer("check", "door.mcrl2", *arguments) == found
    assert answer("check", "-", *arguments, model=DOOR) == found


@pytest.mark.parametrize("command", [["replay", "t.trc"], ["lifecycle", "--of", "visits"]])
def test_so_does_that_of_the_other_commands_that_judge(command, folder):
    (folder / "t.trc").write_text("enter(0)\n")
    found = answer(command[0], "door.mcrl2", *command[1:])
    assert (found["version"], found["model_sha256"]) == (__version__, sha256(DOOR))
