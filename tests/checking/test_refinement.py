"""Refinement on small pairs whose answers are known, by each search of the product."""

from functools import partial

import pytest

from tests.checking.test_random_refinements import force
from tests.support.command import ENDLESS, QUEUE, QUEUE_TRACE, switches
from tests.support.interruptions import interrupt, moments
from wms_symbolic import EvaluationError, StateSpace, Undecided, loads

ACT = "act a, b, c, h; n: Nat;"


@pytest.fixture(params=["breadth first", "smallest first", "sets", "near sets"])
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
        ("act h: Nat; init sum x: Nat . h(x) . b;", "init a;", ["h(0)", "b"]),
        ("act h: Nat; init sum x: Nat . h(x)|b;", "init a;", ["b|h(0)"]),
        ("init a;", "act h: Nat; init sum x: Nat . h(x) . sum y: Nat . h(y)|a;", None),
        ("map k: Nat; init n(k) . a;", "map k: Nat; init n(k) . b;", ["n(k)", "a"]),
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
        ("init a . n(head([]));", "init a . n(0);", "model", ["a", "n(head([]))"]),
        ("init n(0) . a;", "init n(0) . b + n(head([])) . a;", "spec", ["n(0)"]),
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


def showing(sort, *terms, order="p | q | r"):
    steps = " + ".join([term if "sum" in term else f"m({term})" for term in terms])
    return loads(f"sort D = struct {order}; S = {sort}; act m: S; init {steps};")


@pytest.mark.parametrize(
    ("sort", "one", "same", "other"),
    [
        ("Set(D)", "!{r}", "{p, q}", "{p, r}"),
        ("List(FSet(D))", "[{p, r}]", "[{r, p}]", "[{p}, {r}]"),
        ("Bag(D)", "{p: 1, q: 2}", "{q: 2, p: 1}", "{p: 2, q: 1}"),
        ("Set(Nat)", "!{10, 9}", "!{9, 10}", "{9, 10}"),
        (
            "D -> Nat",
            "lambda x: D . if(x == p, 1, 0)",
            "(lambda y: D . 0)[p -> 1]",
            "lambda x: D . 1",
        ),
        (
            "Nat -> D",
            "(lambda x: Nat . p)[1 -> q]",
            "(lambda y: Nat . p)[1 -> q]",
            "lambda x: Nat . p",
        ),
        (
            "D # D -> Bool",
            "lambda x, y: D . x == y",
            "lambda y, x: D . x == y",
            "lambda x, y: D . true",
        ),
    ],
)
def test_labels_match_by_their_values(sort, one, same, other):
    model, spec = showing(sort, one), partial(showing, sort, order="r | q | p")
    assert model.refines(spec(same))
    assert model.refines(spec("sum x: S . m(x)"))
    found = model.refines(spec(other))
    assert not found.holds
    assert model.replay(found.visible)


@pytest.mark.usefixtures("method")
def test_no_failure_rests_on_how_a_formula_is_written():
    model = showing("Set(Nat)", "{n: Nat | n mod 2 == 1}")
    assert model.refines(showing("Set(Nat)", "{1}", "{n: Nat | n mod 2 == 1}"))
    with pytest.raises(Undecided, match="cannot tell whether"):
        model.refines(showing("Set(Nat)", "{n: Nat | (n + 1) mod 2 == 0}"))
    with pytest.raises(Undecided, match="does not mean the same"):
        loads(ACT + "map k: Nat; init n(k);").refines(loads(ACT + "init sum x: Nat . n(x);"))


def test_no_verdict_rests_on_a_map_that_the_files_define_differently():
    def showing_f(step):
        maps = f"map f, g: Nat -> Nat; var n: Nat; eqn f(n) = g(n) + 1; g(n) = n + {step};"
        return loads(maps + "act a: Nat -> Nat; init a(f);")

    assert showing_f(1).refines(showing_f(1))
    with pytest.raises(Undecided, match="means the same"):
        showing_f(1).refines(showing_f(2))


def test_no_failure_rests_on_the_overload_that_an_open_input_is_given():
    sorts = "sort M = struct m(List(Nat)) | m(List(Bool)); act a: M;"
    model = loads(sorts + "proc P(l: List(Bool)) = a(m(l)); init P([]);")
    with pytest.raises(Undecided, match="which `m`"):
        model.refines(loads(sorts + "init sum l: List(Bool) . a(m(l));"))


def test_of_two_shortest_runs_it_takes_the_one_that_shows_less():
    model = loads(ACT + "proc P = a . c; init a . a . P + a . h . P + h . a . h . h . P;")
    found = model.refines(loads(ACT + "proc S = a . S; init S;"), "h")
    assert found.trace == ["a", "h", "a", "c"]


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


def test_a_near_violation_is_found_in_a_broad_and_infinite_model():
    model = switches(40).replace("init", "act tick; proc C(n: Nat) = tick . C(n + 1); init")
    model = loads(model.replace("{flip}, ", "{flip, tick}, C(0) || "))
    spec = loads(
        "act flip: Nat; proc S(n: Nat) = sum i: Nat . (i != n || n < 7) ->"
        " flip(i) . S(if(i == n, n + 1, n)); init S(0);"
    )
    assert model.refines(spec, "tick").trace == [f"flip({n})" for n in range(8)]


@pytest.mark.usefixtures("method")
def test_a_space_gives_right_answers_after_ctrl_c():
    model, spec = loads(QUEUE, {"size": 3}), loads(QUEUE)
    all_moments = moments(lambda: model.refines(spec), ["checking/refining", "symbolic/packed"])
    for moment in all_moments[::60]:
        space = StateSpace(model)
        interrupt(partial(space.refines, spec), moment)
        assert space.refines(spec).trace == [*QUEUE_TRACE, "tau", "finish(2)"]
        assert space.explore()
        assert space.count() == 7


@pytest.mark.parametrize("strategy", ["explicit", "chaining"])
@pytest.mark.usefixtures("method")
def test_a_saved_space_is_checked(strategy, tmp_path):
    model, file = loads(QUEUE, {"size": 3}), tmp_path / "queue.space"
    model.explore(strategy=strategy).save(file)
    assert model.refines(model, load=file)
    assert len(model.refines(loads(QUEUE), load=file).trace) == 6


def test_a_label_too_deep_to_read_gives_no_verdict():
    sorts = "sort T = struct z | s(T); act a: T;"
    deep = "map f: Int -> T; var n: Int; eqn f(n) = if(n == 0, z, s(f(n - 1))); init a(f(3000));"
    with pytest.raises(Undecided, match="open input"):
        loads(sorts + deep).refines(loads(sorts + "init sum t: T . a(t);"))


@pytest.mark.usefixtures("method")
def test_a_communication_that_falls_apart_keeps_its_label():
    model = loads(ACT + "init comm({a|a -> c}, a . delta || a . delta);")
    assert model.refines(loads(ACT + "init a . a . delta;")).trace == ["c"]


def test_a_server_that_names_one_of_many_workers():
    """The states just after some worker's lease take twice the nodes with each worker."""
    workers = " || ".join(f"Worker({n})" for n in range(48, 0, -1))
    model = loads(f"""
        act ask, grant, lease, send, accept, commit, drop: Pos; expire, submit;
        proc Server(holder: Nat, open: Bool) =
               !open -> submit . Server(open = true)
             + sum w: Pos . (open && holder == 0) -> grant(w) . Server(holder = w)
             + (holder != 0) -> expire . Server(holder = 0)
             + sum w: Pos . (w == holder) -> accept(w) . Server(0, false);
             Worker(id: Pos) = ask(id) . (send(id) + drop(id)) . Worker();
        init allow({{submit, lease, expire, commit, drop}},
               comm({{ask | grant -> lease, send | accept -> commit}},
                 Server(0, false) || {workers}));
    """)
    job = loads("act submit; commit: Pos; proc J = submit . sum w: Pos . commit(w) . J; init J;")
    assert model.refines(job, "lease,expire,drop", memory_limit=8)
