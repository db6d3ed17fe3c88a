"""Sets of states on models whose answers can be worked out by hand."""

import copy
import gc
import pickle
import subprocess
import sys
import weakref
from collections import Counter
from fractions import Fraction
from html.parser import HTMLParser
from itertools import islice

import pytest

from tests.support.command import ENDLESS, ENGINES, ROOT, switches
from tests.support.sets import OFFICE, Explicit
from tests.support.tuning import CELLS, tune
from wms_symbolic import (
    EvaluationError,
    FrozenMap,
    InputError,
    LimitReached,
    Struct,
    load,
    loads,
)


@pytest.fixture(scope="module")
def known():
    return Explicit(OFFICE)


@pytest.fixture(scope="module", params=ENGINES)
def office(request, known):
    return known.model.explore(engine=request.param)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("#Desk.tasks == Desk.room", lambda s: len(s["Desk.tasks"]) == 2),
        ("#tasks < room % a comment@all", lambda s: len(s["Desk.tasks"]) < 2),
        ("Worker @ Busy", lambda s: s["Worker"] == "Busy"),
        ("held != 0", lambda s: s["Worker.held"] == 1),
        ("!(held == 0)", lambda s: s["Worker.held"] == 1),
        ("held == 0 || !Worker@Busy", lambda s: s["Worker.held"] != 1),
        ("Worker@Busy => held == 1", lambda s: s["Worker.held"] != 0),
        ("if(Worker@Busy, held, 1) + 1 == 2", lambda s: s["Worker.held"] != 0),
        ("size(tasks . 1) > 0", lambda s: any(task.size for task in s["Desk.tasks"][1:])),
        (
            "size(tasks . held) == 2",
            lambda s: s["Worker"] == "Busy" and s["Desk.tasks"][s["Worker.held"]].size == 2,
        ),
        (
            "exists held: Nat . held < #tasks && phase(tasks . held) == done",
            lambda s: s["Worker.finished"] > 0,
        ),
    ],
)
def test_where_keeps_the_states_in_which_an_expression_is_true(known, office, text, holds):
    right = set(filter(holds, known.states))
    assert 0 < len(right) < len(known.states)
    assert set(office.states.where(text)) == right


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Desk.taks == []", r"(?s)1:1: error: .*did you mean `Desk.tasks`"),
        ("Worker@Bussy", r"(?s)1:8: error: .*no control point.*did you mean `Busy`"),
        ("Workr@Busy", r"(?s)no agent `Workr`.*did you mean `Worker`"),
        ("Worker == Busy", r"`Worker` is an agent: test its control point"),
        ("#tasks", r"Bool"),
        ("", r"the text ends here"),
    ],
)
def test_a_wrong_expression_is_explained(office, text, complaint):
    with pytest.raises(InputError, match=complaint):
        office.states.where(text)


def test_a_bare_name_must_be_unique_and_never_hides_a_map():
    with pytest.raises(InputError, match=r"say whose it is: `Switch_0.on`, `Switch_1.on`"):
        loads(switches(2)).explore().states.where("on")
    text = "map n: Nat; eqn n = 7; act a; proc P(n: Nat) = a . P((n + 1) mod 2); init P(0);"
    assert loads(text).explore().states.project("n", "P.n") == [(7, 0), (7, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "n > 0 && exists n: Nat. n < 9 && n == 5",
        "(forall n: Bool. n || !n) && n != 0",
        "(n whr n = n + 1 end) > 1",
        "n in {n: Nat | n > 0}",
    ],
)
def test_a_binder_hides_a_bare_name_only_in_its_body(text):
    space = loads("act a: Nat; proc P(n: Nat) = a(n) . P((n + 1) mod 3); init P(0);").explore()
    assert space.states.where(text).project("P.n") == [1, 2]
    assert space.satisfying(f"val({text})").project("P.n") == [1, 2]


def test_what_cannot_be_decided_is_refused_and_not_left_out(office):
    with pytest.raises(EvaluationError, match="n of sort Nat is unbounded"):
        office.states.where("exists n: Nat . n * n * n mod 7 == finished + 2")


def test_a_parameter_that_is_not_in_the_state_is_named_as_such():
    text = "act a: Bool; proc P(n: Nat, b: Bool) = a(b) . P(1, !b); init P(0, true);"
    for name in "n", "P.n":
        with pytest.raises(InputError, match="a parameter that nothing reads"):
            loads(text).explore().states.project(name)


def test_a_projection_is_sorted_and_shaped_like_its_arguments(office):
    states = office.states
    assert states.project("phase(tasks . 0)") == [None, "fresh", "taken", "done"]
    assert states.project("Worker", "held") == [("Worker", None), ("Busy", 0), ("Busy", 1)]
    assert states.project(["finished"]) == [(0,), (1,), (2,)]
    assert (states - states).project("finished") == []
    for wrong in (), (3,), ([None],):
        with pytest.raises(InputError):
            states.project(*wrong)


def test_values_are_ordinary_python_objects():
    values = {
        "Bool": ("true", True),
        "Real": ("-1 / 3", Fraction(-1, 3)),
        "Colour": ("red", "red"),
        "Tree": (
            "fork(leaf, fork(leaf, leaf))",
            Struct("fork", ["leaf", Struct("fork", ["leaf"] * 2)]),
        ),
        "List(Set(Colour))": ("[{red}, {}, !{red}]", ({"red"}, set(), {"blue"})),
        "Set(Nat)": ("!{3}", "!{3}"),
        "Bag(Colour)": ("{red: 2}", FrozenMap({"red": 2}, 0)),
        "Colour -> Bool": ("lambda c: Colour . c == red", {"red": True, "blue": False}),
        "Nat -> Colour": ("(lambda n: Nat . red)[4 -> blue]", FrozenMap({4: "blue"}, "red")),
    }
    states = (
        loads(
            "sort Colour = struct red | blue; Tree = struct leaf | fork(left: Tree, Tree);"
            " init tau;"
        )
        .explore()
        .states
    )
    for sort, (text, right) in values.items():
        (found,) = states.project(f"(lambda x: {sort} . x)({text})")
        assert found == right
        assert {pickle.loads(pickle.dumps(found))} == {found}
    ((tree, table),) = states.project(values["Tree"][0], values["Nat -> Colour"][0])
    assert repr(tree) == "fork(left='leaf', fork(left='leaf', 'leaf'))"
    assert tree.left == tree["left"] == tree[0] == "leaf"
    assert not hasattr(tree, "right")
    assert (table[4], table[5], 5 in table) == ("blue", "red", False)


def test_a_stuck_term_that_a_state_holds_is_shown_but_decides_nothing():
    text = """sort D = struct d0 | d1; act a: D;
              proc P(x: D, l: List(D)) = a(x) . P(head(l), l); init P(d0, []);"""
    states = loads(text).explore().states
    assert states.project("x", "x == d0") == [("d0", True), ("head([])", None)]


def test_a_value_may_be_thousands_deep():
    text = """sort N = struct zero | next(N); map tower: Nat -> N; var n: Nat;
              eqn tower(n) = if(n == 0, zero, next(tower(Int2Nat(n - 1)))); init delta;"""
    (tower,) = loads(text).explore().states.project("tower(3000)")
    assert repr(tower) == "next(" * 3000 + "'zero'" + ")" * 3000


def test_a_state_is_a_mapping(office):
    (state,) = office.initial
    entries = {"Desk": "Desk", "Desk.tasks": (), "Worker": "Worker", "Worker.finished": 0}
    assert state == dict(state) == {**entries, "Worker.held": None}
    assert pickle.loads(pickle.dumps(state)) == state


@pytest.mark.parametrize("size", [1, 2])
def test_samples_are_uniform(known, office, size):
    # Neither a fair coin per bit nor one per value would pass: the branches differ much in size.
    states = office.states.where("Worker@Worker && finished == 0")
    draws = 40 * len(states)
    counts = Counter(states.sample(size, seed)[-1] for seed in range(draws))
    assert len(counts) == len(states) == 13
    assert sum((count - 40) ** 2 / 40 for count in counts.values()) < 32.9  # chi-squared, 99.9%


def test_a_sample_is_seeded_and_no_larger_than_the_set(office):
    states = office.states
    assert states.sample(5, seed=1) == states.sample(5, seed=1) != states.sample(5, seed=2)
    assert (states - states).sample(0) == []
    for size in -1, len(states) + 1, 1.5:
        with pytest.raises(InputError, match="cannot draw"):
            states.sample(size)


@pytest.mark.parametrize("engine", ENGINES)
def test_huge_sets_are_counted_iterated_and_sampled_without_listing_them(engine):
    space = loads(switches(80)).explore(engine=engine)
    states = space.states.where("Switch_3.on || Switch_70.on") - space.initial
    assert (states | space.initial).count() == 3 * 2**78 + 1
    assert all(state in states for state in [*islice(states, 5), *states.sample(5, seed=0)])
    lit = sum(state["Switch_3.on"] for state in states.sample(600, seed=0))
    assert 360 < lit < 440
    everything = [f"{agent}.on" for agent in space.model.agents]
    with pytest.raises(InputError, match=r"the projection has 9\.06e23 rows"):
        states.project(everything)


def test_lists_that_are_too_short_for_an_index_are_not_listed(monkeypatch):
    tune(monkeypatch, **CELLS)
    text = """act add: Bool; proc P(l: List(Bool)) = sum b: Bool . (#l < 40) -> add(b) . P(l <| b);
              init P([]);"""
    states = loads(text).explore().states
    assert states.where("l . 38").count() == 2**38 + 2**39
    assert states.where("if(l . 39 && head(l), 1, 0) + 1 == 2").count() == 2**38
    assert states.project("x . 40 whr x = l end", "l . 39") == [
        (None, v) for v in (None, False, True)
    ]
    with pytest.raises(InputError, match=r"more than 1,000,000 values of `P\.l`"):
        states.project("l")


def test_an_action_is_a_name_or_what_a_modality_holds(office):
    start = office.initial
    assert office.post(start, "add").project("#tasks") == [1]
    assert office.post(start, "add(2) . add(0)").project("size(rhead(tasks))") == [0]
    assert office.post(start, "add(0) + add(1)").count() == 2
    assert office.post(start, "add(0)+").project("#tasks") == [1, 2]
    assert office.post(start, "(add(0) . add(1))*").project("#tasks") == [0, 2]
    assert office.post(office.post(start), "true*") == ~start
    assert office.post(start, "true*") == office.states
    assert not office.post(start, "take")
    busy = office.states.where("Worker@Busy")
    assert office.pre(busy, "add(1) . take(0)") == office.satisfying("<add(1) . take(0)>true")
    assert office.pre(busy, "true*") == office.states.where("finished < 2")
    for action, complaint in ("tak", "did you mean `take`"), ("add(1)>true", "1:7"), (3, "a str"):
        with pytest.raises(InputError, match=complaint):
            office.post(start, action)


def test_a_trace_is_empty_to_the_start_and_none_to_no_state(office):
    assert office.trace_to(office.states) == []
    assert office.trace_to(office.states.where("false")) is None
    target = office.states.where("tasks == [task(2, done)]")
    assert office.trace_to(target) == ["add(2)", "take(0)", "finish(0)"]


@pytest.mark.parametrize(
    "mix",
    [
        lambda a, b: a & b,
        lambda a, b: a | b,
        lambda a, b: a - b,
        lambda a, b: a <= b,
        lambda a, b: a > b,
        lambda a, b: a == b,
        lambda a, b: a.space.post(b),
        lambda a, b: a.space.trace_to(b),
    ],
)
def test_sets_of_two_spaces_do_not_mix(office, mix):
    with pytest.raises(InputError, match="two different state spaces"):
        mix(office.states, office.model.explore().states)


def test_what_is_no_state_of_the_model_is_refused(office):
    (stranger,) = loads(OFFICE).explore().initial
    for wrong, complaint in (stranger, "another model"), (dict(stranger), "not a dict"):
        with pytest.raises(InputError, match=complaint):
            office.states.__contains__(wrong)
    with pytest.raises(InputError, match="expected a set of states, not a str"):
        office.post("held == 0")
    with pytest.raises(TypeError):
        office.states & {stranger}


def test_an_incomplete_space_gives_no_set():
    with pytest.warns(RuntimeWarning):
        space = loads(ENDLESS).explore(timeout=0.05)
    with pytest.raises(LimitReached):
        space.states.count()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_set_keeps_its_space_alive_and_dropping_both_frees_it(engine):
    space = loads(OFFICE).explore(engine=engine)
    states = copy.deepcopy(space.post(space.initial, "add"))
    alive = weakref.ref(space.symbolic.encoding.engine)
    gc.disable()
    try:
        del space
        assert states.space.pre(states).count() == 1
        assert states.where(states.to_sympy("tasks")) == states
        kept = states.sample(3), states.project("tasks"), states.to_dd(), next(iter(states))
        del states
        assert alive() is None
    finally:
        gc.enable()
    assert kept[3] in kept[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_sets_import_neither_sympy_nor_dd_and_python_exits_silently(engine):
    script = f"""if True:
        import sys, wms_symbolic
        space = wms_symbolic.loads({OFFICE!r}).explore(engine={engine!r})
        states = space.post(space.states.where("held == 0"))
        walk = iter(states)
        next(walk), states.sample(), states.project("tasks"), states._repr_html_()
        print("sympy" in sys.modules, "dd" in sys.modules)
        cycle = [states.to_dd(), states]
        cycle.append(cycle)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"False {engine == 'cudd'}\n", "")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.handle_starttag = lambda tag, _: self.tags.add(tag)
        self.handle_data = self.texts.append
        self.feed(text)


def test_spaces_and_sets_show_themselves_as_escaped_html():
    space = loads(OFFICE, name="<script>").explore()
    shown = [Page(each._repr_html_()) for each in (space, space.states.where("held == 1"))]
    for page in shown:
        assert page.tags == {"p", "strong", "table", "thead", "tbody", "tr", "th", "td"}
        assert "<script>" in page.texts[0]
    assert "tasks: List(Task)" in shown[0].texts
    assert {"Worker.held", "Busy"} <= set(shown[1].texts)
    assert Page((~space.states)._repr_html_()).texts == ["0 states of <script>"]


def test_variables_held_in_cells_give_the_same_states_and_samples(known, office, monkeypatch):
    tune(monkeypatch, **CELLS)
    space = known.model.explore()
    assert "Desk.tasks[1].phase" in space.bits()
    assert space.states.sample(30, seed=3) == office.states.sample(30, seed=3)
    assert space.states.project("tasks", "held") == office.states.project("tasks", "held")


def test_diracs_states_are_split_by_status_without_loss():
    space = load(ROOT / "examples" / "dirac" / "wms.mcrl2").explore()
    status = "status(Store.table . 0)"
    first, *statuses = space.states.project(status)
    parts = [space.states.where(f"{status} == {name}") for name in statuses]
    assert (first, len(parts)) == (None, 14)
    assert sum(map(len, parts)) + len(space.states.where("table == []")) == 155_034_776
    for name, part in zip(statuses, parts, strict=True):
        assert {state["Store.table"][0].status for state in part.sample(3, seed=0)} == {name}
