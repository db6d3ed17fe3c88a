import pickle
import subprocess
import sys
import weakref

import pytest

import wms_symbolic
from tests.support.command import ENDLESS, ENGINES, QUEUE, QUEUE_TRACE, switches
from wms_symbolic import InputError, LimitReached, StateSpace, Undecided, WmsError, load, loads
from wms_symbolic.api.given_limits import exhaustion_as_limit
from wms_symbolic.system.monitor import Monitor


def test_every_exported_name_exists():
    assert [
        getattr(wms_symbolic, name).__name__ for name in wms_symbolic.__all__
    ] == wms_symbolic.__all__
    assert not hasattr(wms_symbolic, "Network")


@pytest.mark.parametrize("engine", ENGINES)
def test_several_models_are_open_at_once(engine):
    queue, lamps = (loads(text).explore(engine=engine) for text in (QUEUE, switches(4)))
    assert (queue.count(), lamps.count()) == (5, 16)
    assert (queue.transitions(), lamps.transitions()) == (4, 64)
    assert (queue.deadlocks(), lamps.deadlocks()) == (1, 0)
    assert (queue.deadlock_trace(), lamps.deadlock_trace()) == (QUEUE_TRACE, None)
    assert queue.complete


def test_constants_are_ints_bools_or_text():
    text = """map n: Int; on: Bool; more: List(Nat); eqn n = 0; on = false; more = [];
              act a: Int # List(Nat); init on -> a(n, more) . delta;"""
    space = loads(text, {"n": -3, "on": True, "more": "[1] ++ [2]"}).explore()
    assert space.deadlock_trace() == ["a(-3, [1, 2])"]
    with pytest.raises(InputError, match="`n` cannot be a float"):
        loads(text, {"n": 1.5})


def test_a_formula_is_text_or_a_file(tmp_path):
    (tmp_path / "queue.mcrl2").write_text(QUEUE)
    file = tmp_path / "ends.mcf"
    file.write_text("[true*]<true>true")
    space = load(tmp_path / "queue.mcrl2").explore()
    for formula in file, str(file), file.read_text():
        result = space.check(formula)
        assert (result.holds, bool(result), result.trace, result.loop) == (
            False,
            False,
            QUEUE_TRACE,
            [],
        )


def test_a_result_has_the_parts_of_its_story_and_can_be_pickled():
    result = pickle.loads(pickle.dumps(loads(QUEUE).check("<true* . finish(0)>true")))
    first, second = result.trace.steps
    assert (first.label, first.hidden, first.agents) == ("tau", ("hand(0)",), ("Queue", "Worker"))
    assert first.changes == (("Queue", "n", "0", "1"), ("Worker", "job", None, "0"))
    assert second.changes == ()
    assert f"Witness, 2 steps:\n{result.trace}\n" in str(result)


def test_a_trace_is_replayed_against_another_model():
    trace = loads(QUEUE).explore().deadlock_trace()
    assert loads(QUEUE, {"size": 3}).replay(trace).trace == QUEUE_TRACE
    assert not loads(QUEUE, {"size": 1}).replay(trace).complete


def test_a_limit_leaves_a_space_that_says_it_is_incomplete():
    with pytest.warns(RuntimeWarning, match="incomplete: the time limit"):
        space = loads(ENDLESS).explore(timeout=0.2)
    before = space.count()
    assert not space.complete
    assert f"at least {before} states" in repr(space)
    for _ in range(50):  # on a busy machine, one such call may find nothing
        with pytest.raises(LimitReached):
            space.deadlocks()
        if space.count() > before:
            break
    assert space.count() > before >= 1


def test_errors_have_one_root():
    with pytest.raises(WmsError, match="mine:1:6: error"):
        loads("init P;", name="mine")
    with pytest.raises(WmsError, match="<formula>:1:2: error"):
        loads(QUEUE).check("<nothing>true")
    with pytest.raises(Undecided):
        loads(QUEUE).check("forall x, y, z: Pos . val(x * x * x + y * y * y != z * z * z)")


@pytest.mark.parametrize("engine", ENGINES)
def test_dropping_a_space_frees_its_engine_while_results_live_on(engine):
    space = StateSpace(loads(QUEUE), engine=engine)
    result = space.check("[true*]<true>true")
    alive = weakref.ref(space.symbolic.encoding.engine)
    del space
    assert alive() is None
    assert result.trace == QUEUE_TRACE


def test_only_lack_of_memory_becomes_a_limit():
    with pytest.raises(LimitReached), exhaustion_as_limit(Monitor()):
        bytearray(1 << 62)
    with pytest.raises(ValueError, match="invalid literal"), exhaustion_as_limit(Monitor()):
        int("x")


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_cudd_running_out_of_memory_is_a_limit(engine):
    import dd.cudd

    manager = dd.cudd.BDD()
    manager.configure(reordering=False, max_memory=1)
    manager.declare(*(f"x{index}" for index in range(48)))
    with pytest.raises(LimitReached), exhaustion_as_limit(Monitor()):
        manager.add_expr(" /\\ ".join(f"(x{i} <=> x{i + 24})" for i in range(24)))


@pytest.mark.parametrize("engine", ENGINES)
def test_python_exits_silently_with_a_space_open(engine):
    script = (
        f"import wms_symbolic as w; s = w.loads({QUEUE!r}).explore(engine={engine!r}); print(s)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("<StateSpace of <model>: 5 states>\n", "")


def test_an_equation_that_is_ignored_gives_a_warning():
    declarations = "map k: Nat; var n: Nat; eqn k = n;"
    (warning,) = loads(f"{declarations} init delta;").warnings
    assert warning.startswith("<model>:1:")
    (note,) = loads("init delta;").check(f"{declarations} form true;").notes
    assert note.startswith("<formula>:1:")


def test_check_all_writes_the_page_and_the_traces_as_results_come(tmp_path):
    space = loads("act a; init a . delta;").explore()
    page = tmp_path / "p.html"
    results = space.check_all(["[a]false", "true"], html=page, trace_dir=tmp_path)
    assert next(results).trace_file == str(tmp_path / "formula-1.trc")
    assert (tmp_path / "formula-1.trc").read_text() == "a\n"
    assert "no answer" in page.read_text()
    assert next(results).trace_file is None
    assert "no answer" not in page.read_text()


def test_a_lifecycle_is_given_first_without_its_traces_and_then_saved(tmp_path):
    (table := tmp_path / "allowed.txt").write_text("0 -> 1")
    space = loads("act a; proc P(n: Nat) = (n < 2) -> a . P(n + 1); init P(0);").explore()
    seen = []
    files = {"outputs": [tmp_path / "l.mmd"], "trace_dir": tmp_path}
    found = space.lifecycle("n", table, interim=seen.append, **files)
    assert [len(each.traces) for each in seen] == [0, 1]
    assert (tmp_path / "l.mmd").read_text() == found.mermaid()
    assert (tmp_path / "violation-1.trc").read_text() == "a\na\n"
