"""`refines` and `export --hide`, as a user runs them."""

import pytest

from tests.support.command import ENDLESS, ENGINES, QUEUE, QUEUE_TRACE, answer, run, switches
from wms_symbolic.cli import codes

COUNTING = """\
map size, most: Pos;
eqn size = 2; most = size;
act finish: Int;
proc S(n: Nat) = (n < most) -> finish(n) . S(n + 1);
init S(0);
"""


@pytest.fixture
def spec(tmp_path):
    def written(text=COUNTING):
        (tmp_path / "spec.mcrl2").write_text(text)
        return tmp_path / "spec.mcrl2"

    return written


@pytest.mark.parametrize("engine", ENGINES)
def test_a_constant_is_set_in_each_file_that_has_it(spec, engine):
    found = answer("refines", "-", spec(), "-D", "size=5", "--engine", engine, model=QUEUE)
    assert (found["holds"], found["trace"], found["steps"]) == (True, [], [])
    found = answer("refines", "-", spec(), "-D", "most=1", model=QUEUE, code=codes.FAILS)
    assert (found["holds"], found["trace"]) == (False, QUEUE_TRACE)
    assert [step["label"] for step in found["steps"]] == QUEUE_TRACE
    assert found["visible_trace"] == ["finish(0)", "finish(1)"]
    assert (found["allowed"], found["constants"]) == ([], {"most": 1})


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["-D", "mots=1"], "neither file declares a constant `mots`"),
        (["--hide", "finnish"], "there is no action `finnish`"),
        (["--save-trace", "spec.mcrl2"], "it is also the input"),
    ],
)
def test_bad_options_are_refused(spec, options, said, tmp_path):
    done = run("refines", "-", spec(), *options, model=QUEUE, cwd=tmp_path)
    assert done.returncode == codes.BAD_INPUT
    assert said in done.stderr


def test_an_error_names_the_specification(spec):
    path = spec(
        "act finish: Nat;\nproc S(l: List(Nat)) = finish(head(l)) . S(tail(l));\ninit S([0]);"
    )
    error = answer("refines", "-", path, model=QUEUE, code=codes.BAD_INPUT)["error"]
    assert (error["file"], error["line"], error["trace"]) == (str(path), 2, QUEUE_TRACE[:2])


def test_it_suggests_to_hide_what_the_specification_does_not_declare(spec):
    done = run("refines", "-", spec("act a; init a . delta;"), model=QUEUE)
    assert done.returncode == codes.FAILS
    assert "--hide finish" in done.stdout
    assert answer("refines", "-", spec("init delta;"), "--hide", "finish", model=QUEUE)["holds"]


def test_a_stopped_run_has_no_verdict(spec):
    path = spec("act tick: Nat; proc S = sum n: Nat . tick(n) . S; init S;")
    found = answer("refines", "-", path, "--timeout", "0.5", model=ENDLESS, code=codes.LIMIT)
    assert (found["holds"], found["complete"]) == (None, False)


def test_export_counts_equal_transitions_once(tmp_path):
    model = "act a, b, c: Nat; init (a(1) + a(2) + b(1) + tau + a(1)|c(2) + c(2)) . delta;"
    found = answer("export", "-", tmp_path / "m.aut", "--hide", "a,b", model=model)
    assert found["transitions"] == 2
    lines = (tmp_path / "m.aut").read_text().splitlines()
    assert sorted(lines) == ['(0,"c(2)",1)', '(0,"tau",1)', "des (0,2,2)"]


def test_a_huge_model_has_a_shortest_counterexample(spec):
    """Of 40 switches that flip once, the first 9 count."""
    model = switches(40).replace("= flip(id)", "= !on -> flip(id)")
    path = spec(
        "map most: Nat; eqn most = 9; act flip: Nat; init S(0); proc S(n: Nat) ="
        " sum i: Nat . (i >= 9 || n < most) -> flip(i) . S(if(i < 9, n + 1, n));"
    )
    assert answer("refines", "-", path, model=model)["holds"]
    found = answer("refines", "-", path, "-D", "most=8", model=model, code=codes.FAILS)
    assert sorted(found["trace"]) == [f"flip({n})" for n in range(9)]
