"""Recursion that does not end is an error at its map, wherever it is called."""

import pytest

from wms_symbolic import EvaluationError, InputError, loads, recursion
from wms_symbolic.data.compiling import compiler
from wms_symbolic.data.rewriting import interpreter, termination
from wms_symbolic.data.solving import solution_search


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(compiler, "MOST_ROUNDS", 20_000)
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


@pytest.mark.parametrize("member", ["x > n", "x < n", "x * x > n", "x > n && x mod 2 == 0"])
@pytest.mark.parametrize("body", ["g({})", "!g({})"])
def test_a_recursion_that_lists_ever_more_is_stopped(monkeypatch, member, body):
    monkeypatch.setattr(termination, "_MOST_EFFORT", 20_000)
    monkeypatch.setattr(solution_search, "_FOR_ALL", 8000)
    call = body.format(f"s + {{x: Nat | {member}}}, n + 1")
    model = f"""map g: Set(Nat) # Nat -> Bool; var n: Nat; s: Set(Nat); eqn g(s, n) = {call};
        act a; proc P(k: Nat) = g({{}}, k) -> a . P(k + 1); init P(1);"""
    with pytest.raises(InputError, match="the recursion of g does not end"):
        loads(model).explore()


def test_each_call_may_list_as_much_anew(monkeypatch):
    monkeypatch.setattr(termination, "_MOST_EFFORT", 1000)
    model = """map g: Set(Nat) # Nat # Nat -> Bool; var n, k: Nat; s: Set(Nat);
        eqn g(s, n, k) = if(n > 20, k in s, g(s + {x: Nat | x < 100 + n}, n + 1, k));
        act a; proc P(k: Nat) = g({}, 0, k) -> a . P(k + 1); init P(0);"""
    assert loads(model).explore().count() == 121


def test_a_function_that_a_watched_recursion_made_can_be_shown():
    model = """map g: (Nat -> Nat) # Nat -> Nat -> Nat; var n: Nat; f: Nat -> Nat;
        eqn g(f, n) = if(n > 0, f, g(lambda x: Nat. x * x, n + 1)); act a: Nat -> Nat;
        init a(g(lambda x: Nat. x, 0));"""
    assert loads(model).explore().check("[true]false").trace == ["a(lambda x: Nat. x * x)"]
