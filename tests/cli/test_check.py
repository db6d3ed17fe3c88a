import pytest

from tests.support.command import ENDLESS, ENGINES, QUEUE, QUEUE_TRACE, answer, run, switches, tool

NEVER_ONE = "[true* . finish(1)]false"


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "queue.mcrl2"
    path.write_text(QUEUE)
    return path


@pytest.mark.parametrize("engine", ENGINES)
def test_results_come_in_the_order_given(model, tmp_path, engine):
    (tmp_path / "never.mcf").write_text(NEVER_ONE)
    formulas = ["-f", "[finish(0)]false", tmp_path / "never.mcf", "--formula=true"]
    results = answer("check", model, *formulas, "--engine", engine, code=1)["results"]
    assert [(r["property"], r["holds"], r["trace"], r["loop"]) for r in results] == [
        ("[finish(0)]false", True, [], []),
        ("never", False, QUEUE_TRACE, []),
        ("true", True, [], []),
    ]


def test_the_story_names_agents_hidden_actions_and_changes(model):
    done = run("check", model, "-f", NEVER_ONE)
    assert done.returncode == 1
    assert done.stdout.startswith(f"{NEVER_ONE}: fails\n  Counterexample, 4 steps:\n")
    assert "   3. Queue, Worker: tau  (hidden: hand(1))\n        Queue.n: 1 -> 2\n" in done.stdout


def test_quiet_gives_a_line_per_formula(model):
    done = run("check", model, "-q", "-f", "<tau>true", "-f", "true")
    assert (done.returncode, done.stdout) == (0, "<tau>true: holds\ntrue: holds\n")


def test_a_lasso_is_saved_with_one_round_of_its_loop(tmp_path):
    arguments = "check", "-", "-f", "mu X . [true]X", "--trace-dir", tmp_path
    (result,) = answer(*arguments, model=switches(1), code=1)["results"]
    assert result["loop"] == ["flip(0)", "flip(0)"]
    assert (tmp_path / "formula-1.trc").read_text().split() == result["trace"] + result["loop"]


def test_a_violation_is_found_in_an_infinite_model():
    (result,) = answer("check", "-", "-f", "[true* . tick(2)]false", model=ENDLESS, code=1)[
        "results"
    ]
    assert result["trace"] == ["tick(0)", "tick(1)", "tick(2)"]


def test_all_formulas_are_read_before_exploring():
    formulas = "-f", "[true*]<true>true", "-f", "<tock>true", "-f", "<tick(true)>true"
    done = run("check", "-", *formulas, model=ENDLESS)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.count(": error: ") == 2


def test_a_formula_that_cannot_be_decided_does_not_hide_the_others(model):
    hard = "forall x, y, z: Pos . val(x * x * x + y * y * y != z * z * z)"
    found = answer("check", model, "-f", hard, "-f", NEVER_ONE, code=2)
    assert [result["holds"] for result in found["results"]] == [None, False]


def test_formulas_of_one_name_get_a_trace_file_each(model, tmp_path):
    for folder, formula in ("a", NEVER_ONE), ("b", "[tau]false"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "p.mcf").write_text(formula)
    traces = tmp_path / "new" / "traces"
    run("check", model, tmp_path / "a/p.mcf", tmp_path / "b/p.mcf", "--trace-dir", traces)
    saved = {file.name: file.read_text().split() for file in traces.iterdir()}
    assert saved == {"p.trc": QUEUE_TRACE, "p-2.trc": ["tau"]}


def test_tracepp_reads_a_saved_trace(tmp_path):
    model = "act a: List(Nat); b, c; init a([1, 2]) . tau . (b | c) . delta;"
    run("check", "-", "-f", "[true*]<true>true", "--trace-dir", tmp_path, model=model)
    assert tool("tracepp", tmp_path / "formula-1.trc").splitlines() == ["a([1, 2])", "tau", "b|c"]


def test_a_saved_trace_is_replayed_and_stops_in_an_edited_model(model, tmp_path):
    run("check", model, "-f", NEVER_ONE, "--trace-dir", tmp_path)
    trace = tmp_path / "formula-1.trc"
    done = run("replay", model, trace)
    assert done.returncode == 0
    assert done.stdout.endswith("4. Worker: finish(1)\nThe whole trace is possible: 4 steps.\n")

    done = run("replay", "-", trace, model=QUEUE.replace("n + 1", "0"))
    assert done.returncode == 1
    assert done.stdout.endswith("not possible: finish(1)\nPossible instead:\n  finish(0)\n")

    found = answer("replay", model, trace, "-D", "size=1", code=1)
    assert (found["replayed"], found["trace"], found["stuck"]) == (False, QUEUE_TRACE[:2], "tau")


def test_the_states_are_counted_on_request_even_after_an_early_verdict(model):
    report = answer("check", model, "-f", "[tau]false", "--states", code=1)
    assert (report["states"], report["complete"]) == (5, True)


def test_a_subformula_too_long_to_quote_is_named_by_its_place(model):
    done = run("check", model, "-f", f"true && [{'tau + ' * 30}tau]false")
    assert done.stdout.endswith("violates the subformula at <formula>:1:9.\n")


def test_a_binary_trace_of_mcrl2_is_replayed(model, tmp_path):
    run("check", model, "-f", "[tau]false", "--trace-dir", tmp_path)
    tool("tracepp", "--format=mcrl2", tmp_path / "formula-1.trc", tmp_path / "binary.trc")
    assert b"\0" in (tmp_path / "binary.trc").read_bytes()
    assert answer("replay", model, tmp_path / "binary.trc")["trace"] == ["tau"]
