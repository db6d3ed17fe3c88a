"""Recursion that does not end is an error at its map, wherever it is called."""

import pytest

from wms_symbolic import EvaluationError, InputError, loads, recursion
from wms_symbolic.data.compiling import compiler as compilation
from wms_symbolic.data.rewriting import interpreter, termination


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(compilation, "MOST_ROUNDS", 20_000)
    monkeypatch.setattr(recursion, "FRAMES", 10_000)
    monkeypatch.setattr(interpreter, "_DEEPEST", 300)


DOWN = """map down: Int -> Nat; var n: Int; eqn down(n) = if(n == 0, 0, 1 + down(n - 1));
    act a, s, r, c: Nat; b;"""


@pytest.mark.parametrize(
    ("model", "trace"),
    [
        ("proc P = a(down(-1)) . P; init P;", []),
        ("proc P(k: Int) = a(down(k)) . P(k - 1); init P(1);", ["a(1)", "a(0)"]),
        ("proc P(k: Int) = (down(k) < 5) -> b . P(k - 1); init P(0);", ["b"]),
    ],
)
def test_the_error_comes_with_a_trace(model, trace):
    with pytest.raises(EvaluationError, match="1:5: error: the recursion of down") as caught:
        loads(DOWN + model).explore()
    assert caught.value.trace == trace


def test_a_call_that_no_step_needs_is_no_error():
    model = """proc P(k: Int) = s(down(k)) . P(k - 1);
        init allow({c}, comm({s | r -> c}, P(0) || r(0) . delta));"""
    assert loads(DOWN + model).explore().count() == 2


def test_many_endless_calls_are_not_all_tried(monkeypatch):
    calls = []
    error = termination.Termination.error
    monkeypatch.setattr(termination.Termination, "error", lambda *a: calls.append(a) or error(*a))
    model = """proc P(k: Int) = sum j: Nat. (k == 1 && j < 500) -> b . P(-j)
        + (down(k) > 5) -> b . P(); init P(1);"""
    with pytest.raises(InputError, match="the recursion of down"):
        loads(DOWN + model).explore()
    assert len(calls) < 50


@pytest.mark.parametrize(
    ("sort", "start", "step"),
    [
        ("List(Nat)", "[1]", "x ++ x"),
        ("List(Nat)", "[]", "x <| 1"),
        ("Nat", "2", "x * x"),
        ("Real", "1", "x / 3"),
        ("FSet(Nat)", "{0}", "x + {#x}"),
        ("T", "leaf", "node(x)"),
        ("Nat -> Nat", "lambda m: Nat. m", "lambda m: Nat. x(m) + 1"),
        ("Nat", "head([])", "x + 1"),
    ],
)
@pytest.mark.parametrize("body", ["f({})", "1 + f({})", "g({})"])
def test_an_argument_that_keeps_growing_is_stopped(monkeypatch, sort, start, step, body):
    monkeypatch.setattr(termination, "_LARGEST", 200)
    model = f"""sort T = struct leaf | node(T); map f, g: ({sort}) -> Nat; var x: {sort};
        eqn f(x) = {body.format(step)}; g(x) = f(x); act a: Nat; init a(f({start}));"""
    with pytest.raises(InputError, match=r"the recursion of [fg] does not end"):
        loads(model).explore()


def test_a_recursion_that_shrinks_an_argument_may_build_any_size(monkeypatch):
    monkeypatch.setattr(termination, "_LARGEST", 10)
    model = """map fill: Nat # List(Nat) -> List(Nat); var n: Nat; l: List(Nat);
        eqn fill(n, l) = if(n == 0, l, fill(Int2Nat(n - 1), n |> l));
        act a; init (#fill(2000, []) == 2000) -> a;"""
    assert loads(model).explore().check("<a>true").holds
