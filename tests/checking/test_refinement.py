"""Refinement on small pairs whose answers are known, by each search of the product."""

import pytest

from tests.checking.test_random_refinements import force
from tests.support.command import ENDLESS, QUEUE, switches
from wms_symbolic import EvaluationError, loads

ACT = "act a, b, c, h; n: Nat;"


@pytest.fixture(params=["breadth first", "smallest first", "sets"])
def method(request, monkeypatch):
    force(monkeypatch, request.param)


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize(
    ("model", "spec", "trace"),
    [
        ("init a . (b + c);", "init a . b + a . c;", None),
        ("init a . b;", "init tau . a . h . b;", None),
        ("init a;", "init a . delta;", ["a", "Terminate"]),
        ("init a || b;", "init a . b + b . a;", ["a|b"]),
        ("init allow({a, b}, a || b);", "init a . b + b . a;", None),
        ("init a || h;", "init a;", None),
        ("init b|a|h;", "init a || b;", None),
        ("init a|a;", "init a . a + a;", ["a|a"]),
        ("init h . h . h . b + a . a . b;", "init a . a . c;", ["a", "a", "b"]),
        ("proc P = tau . P; init a . P;", "init a . delta;", None),
        ("init a . b;", "proc S = tau . S + a . T; T = tau . tau . T; init S;", ["a", "b"]),
        ("init n(7) . n(8);", "init sum x: Nat . n(x) . n(x + 1);", None),
        ("init n(7) . n(9);", "init sum x: Nat . n(x) . n(x + 1);", ["n(7)", "n(9)"]),
        ("init n(7)|n(2);", "init sum x, y: Nat . (x < y) -> n(x)|n(y);", None),
        ("act m: Int; init m(-1);", "act m: Nat; init sum x: Nat . m(x);", ["m(-1)"]),
        ("act m: Nat; init m(1);", "act m: Int; m: Bool; init sum x: Int . m(x);", None),
        ("act m: Nat; init m(1);", "act m: Real; init sum x: Real . m(x);", None),
        ("act m: FSet(Nat); init m({2, 1});", "act m: Set(Int); init m({1} + {2});", None),
        (
            "act m: FBag(Nat); init m({2: 2});",
            "act m: Bag(Nat); init sum x: Bag(Nat) . m(x);",
            None,
        ),
        (
            "sort D = struct p | q; act m: D; init m(q);",
            "sort E = struct q; act m: E; init m(q);",
            None,
        ),
    ],
)
def test_known_answers(model, spec, trace):
    found = loads(ACT + model).refines(loads(ACT + spec), hide="h")
    assert (found.holds, found.trace) == (trace is None, trace or [])


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize(
    ("model", "spec", "file", "trace"),
    [
        ("init a . b;", "init a . tau . (head([]) > 0) -> b;", "spec", ["a"]),
        ("init a;", "init (head([]) > 0) -> a;", "spec", []),
        ("init h . n(3);", "init sum x: Nat . ([0] . x > 0) -> n(x);", "spec", ["h", "n(3)"]),
        ("init a . sum x: Nat . n(x);", "init a . sum x: Nat . n(x);", "model", ["a"]),
    ],
)
def test_a_term_without_a_value_is_an_error(model, spec, file, trace):
    typed = "map none: List(Nat); eqn none = [];" + ACT
    model, spec = (typed + text.replace("head([])", "head(none)") for text in (model, spec))
    with pytest.raises(EvaluationError) as raised:
        loads(model, name="model").refines(loads(spec, name="spec"), hide="h")
    assert (raised.value.at.source.name, raised.value.trace) == (file, trace)


def test_a_violation_is_found_in_an_infinite_model():
    spec = loads("act tick: Nat; proc S = sum n: Nat . (n != 300) -> tick(n) . S; init S;")
    found = loads(ENDLESS).refines(spec)
    assert found.trace == [f"tick({n})" for n in range(301)]


def test_many_agents_without_allow_need_no_list_of_all_multi_actions():
    free = loads(switches(30).replace("allow({flip}, ", "("))
    single = loads(switches(3))
    assert single.refines(free)
    assert len(free.refines(single).trace) == 1


def test_a_path_gets_the_constants_that_it_declares(tmp_path):
    (tmp_path / "spec.mcrl2").write_text(QUEUE)
    assert loads(QUEUE, {"size": 4}).refines(tmp_path / "spec.mcrl2")
    assert not loads(QUEUE, {"size": 4}).refines(loads(QUEUE))
