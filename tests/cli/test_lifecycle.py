import os
import shutil
from xml.etree import ElementTree

import pytest

from tests.support.command import ENDLESS, ENGINES, QUEUE, answer, run

OF = "lifecycle", "-", "--of", "Queue.n"
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not on PATH")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "allowed.txt"
    path.write_text("0 -> 1, 2\n")
    return path


def test_without_a_table_every_change_is_listed_with_its_cause():
    done = run(*OF, model=QUEUE)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == (
        "Queue.n: 3 values, 2 changes\n  At first it is 0.\n\n"
        "  0  -> 1  tau (hand) by Queue + Worker\n  1  -> 2  tau (hand) by Queue + Worker\n"
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_a_violation_has_a_trace_and_exit_code_1(table, engine):
    found = answer(*OF, "--allowed", table, "--engine", engine, model=QUEUE, code=1)
    assert [(c["from"], c["to"], c["permitted"], c.get("trace")) for c in found["changes"]] == [
        ("0", "1", True, None),
        ("1", "2", False, ["tau", "finish(0)", "tau"]),
    ]
    assert (found["violations"], found["complete"]) == (1, True)
    assert found["unused"] == [{"from": "0", "to": "2"}]


def test_the_text_marks_a_violation_and_tells_its_story(table, tmp_path):
    done = run(*OF, "--allowed", table, "--trace-dir", tmp_path, model=QUEUE)
    assert "  NOT PERMITTED  1  -> 2" in done.stdout
    assert "1 -> 2 is not permitted. A shortest trace, 3 steps:\n   1. Queue" in done.stdout
    assert "never happening (1):\n  0 -> 2\n" in done.stdout
    assert (tmp_path / "violation-1.trc").read_text() == "tau\nfinish(0)\ntau\n"


def test_a_change_that_never_happens_is_no_violation(table):
    assert run(*OF, "--allowed", table, "-D", "size=1", model=QUEUE).returncode == 0


def test_a_picture_alone_is_on_standard_output(table):
    done = run(*OF, "--allowed", table, "--format", "mermaid", model=QUEUE)
    assert done.returncode == 1
    lines = done.stdout.splitlines()
    assert lines[:4] == ["flowchart TD", '  v0("0")', '  v1("1")', '  v2("2")']
    assert [line.partition("|")[0] for line in lines[4:6]] == ["  v0 -->", "  v1 -.->"]
    assert lines[-1].startswith("  linkStyle 1 ")


@needs_graphviz
def test_graphviz_draws_users_text_as_it_is(table, tmp_path):
    text = 'if(Queue.n < 1 && true, 0, Queue.n) % "\\N <b>&amp;'
    files = ["-o", tmp_path / "l.svg", "-o", tmp_path / "l.html"]
    assert run("lifecycle", "-", "--of", text, "--allowed", table, *files, model=QUEUE).returncode
    picture = ElementTree.parse(tmp_path / "l.svg").getroot()
    assert f"{text}: 3 values" in "".join(picture.itertext())
    arrows = picture.findall(".//{*}g[@class='edge']")
    assert ["stroke-dasharray" in arrow.find(".//{*}path").attrib for arrow in arrows] == [0, 1]
    page = (tmp_path / "l.html").read_text(encoding="utf-8")
    assert "<svg" in page and "<b>&amp;" not in page


def test_without_graphviz_a_graph_is_refused_at_once_and_a_page_says_so(tmp_path):
    bare = {**os.environ, "PATH": str(tmp_path)}
    graph = "--layout", "graph", "-o"
    endless = "lifecycle", "-", "--of", "hours"
    done = run(*endless, *graph, tmp_path / "l.svg", model=ENDLESS, env=bare)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "needs Graphviz" in done.stderr
    assert run(*OF, *graph, tmp_path / "l.html", model=QUEUE, env=bare).returncode == 0
    assert "needs Graphviz" in (tmp_path / "l.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--of", "Clock.hour"], "<expression>:1:"),
        (["--of", "hours", "--allowed", "missing.txt"], "no such file"),
        (["--of", "hours", "-o", "picture.png"], "in which format"),
        (["--of", "hours", "-o", "missing/picture.dot"], "cannot write"),
        (["--of", "hours", "--format", "dot", "--json"], "standard output"),
    ],
)
def test_bad_input_is_refused_before_exploring(arguments, words, tmp_path):
    done = run("lifecycle", "-", *arguments, model=ENDLESS, cwd=tmp_path)
    assert done.returncode == 2
    assert words in done.stderr


def test_a_stopped_run_claims_no_changes():
    found = answer("lifecycle", "-", "--of", "hours", "--timeout", 0.5, model=ENDLESS, code=3)
    assert (found["changes"], found["complete"]) == (None, False)
