"""Fixpoints and evidence where paths are long or layers are wide, by counted work."""

import random
from itertools import product
from operator import mul, or_

import pytest

from tests.support.counters import random_counters
from tests.support.formulas import FormulaWriter, Naive
from tests.support.networks import random_network
from tests.support.tuning import tune
from wms_symbolic import EvaluationError, LimitReached, loads
from wms_symbolic.checking.model_checker import satisfying
from wms_symbolic.graphs import components
from wms_symbolic.system.paths.simplex import least_sum
from wms_symbolic.system.tracing import shortest_trace

COUNTER = """
act up, stop;
proc P(n: Nat) = (n < 3000) -> up . P(n + 1) + (n == 3000) -> stop . delta;
init P(0);
"""
SHAPES = [
    "nu X. ({p} || ({q} && <{a}>X))",
    "mu X. ({p} || ({q} && <{a}>X))",
    "mu X. ({p} || ([{a}]X && {q}))",
    "nu X. ({p} && ({q} || [{a}]X))",
    "nu X. (<{a}>[{b}]X || {p})",
    "nu X. mu Y. (<{a}>X || ({q} && <{b}>Y))",
    "mu X. nu Y. ([{a}]X && [{b}]Y && {q})",
    "nu X. <({b})*.{a}>({q} && X)",
]


@pytest.fixture(params=["oxidd", "cudd"])
def engine(request):
    if request.param == "cudd":
        pytest.importorskip("dd.cudd", reason="this build of dd has no CUDD")
    return request.param


@pytest.mark.parametrize("seed", range(6))
def test_leaps_change_no_solution(model, seed, engine, monkeypatch):
    tune(monkeypatch, leap_rounds=seed % 2, leap_work_per_node=0)
    subject = model(random_network(seed, max_transitions=150), engine=engine)
    naive, decisions = Naive(subject.network), []
    subject.space.meter.log = decisions.append
    writer = FormulaWriter(random.Random(seed), naive)
    for shape in SHAPES * 2:
        a, b, p, q = (writer.action(1) for _ in range(4))
        text = shape.format(a=f"!({a})", b=f"!({b})", p=f"<{p}>true", q=f"<!({q})>true")
        parsed = subject.read(text)
        found = set(subject.space.states(satisfying(subject.space, parsed)))
        assert found == naive.satisfying(parsed.formula), text
    assert any("leap" in decision for decision in decisions)


@pytest.mark.parametrize("seed", range(6))
def test_no_cycle_avoids_the_feedback_set(model, seed, engine):
    space = model(random_network(seed, max_transitions=150), engine=engine).space
    space.explore()
    steps = space.all_steps()
    feedback, singles = (
        space.feedback(steps),
        list(map(space.singleton, space.states(space.reached))),
    )
    assert all(space.minus(feedback.post(one), steps.post(one)) == space.empty for one in singles)
    rest = {one: space.minus(steps.post(one), feedback.post(one)) for one in singles}
    graph = {one: [to for to in singles if rest[one] & to == to] for one in singles}
    for component in components(singles, graph.__getitem__):
        assert len(component) == 1 and component[0] not in graph[component[0]]


@pytest.mark.parametrize(
    "text",
    [
        "mu X. [true]X",
        "mu X. ([!stop]X && <true>true)",
        "mu X. (<stop>true || ([true]X && <true>true))",
        "mu X. nu Y. ([up]X && [!up]Y)",
        "mu X. [true.true]X",
    ],
)
def test_a_long_chain_takes_few_rounds(model, text):
    subject, rounds = model(COUNTER), []
    subject.space.explore()
    subject.space.meter.log = rounds.append
    assert subject.check(text).holds
    leap, *later = (line for line in rounds if "leap" in line)
    assert "settles 0 " not in leap
    assert all("settles 0 of 0 " in line for line in later)


def test_a_walk_finds_a_loop_where_the_layers_are_wide(model, monkeypatch):
    """A cycle has at least 50 steps, which any of 40 agents may take."""
    tune(monkeypatch, lasso_work=-(10**6))
    agents = " || ".join(["P"] * 40)
    subject = model(
        "act work, done, take, pass;"
        "proc P = work . done . P; Q(n: Nat) = take . Q((n + 1) mod 25);"
        f"init allow({{work, pass}}, comm({{done | take -> pass}}, Q(0) || {agents}));"
    )
    subject.space.explore()
    decisions = []
    subject.space.meter.log = decisions.append
    verdict = subject.check("mu X. [true]X")
    assert verdict.holds is False
    assert verdict.loop[0].source == verdict.loop[-1].target
    assert any("walk" in decision for decision in decisions)


def test_a_walk_may_go_from_knot_to_knot_without_a_step(model):
    subject = model(f"act a; proc P = a . delta; init allow({{a}}, {' || '.join('P' * 30)});")
    verdict = subject.check("nu X. (<a>(nu Y. X) || (X && [a]false))")
    assert verdict.holds


@pytest.mark.parametrize("seed", range(8))
def test_squaring_gives_paths_as_short_as_layers_do(model, seed, engine, monkeypatch):
    text = random_counters(seed) if seed % 2 else random_network(seed, max_transitions=150)
    lengths, decisions = [], []
    for far_layers in (10**9, 0):
        tune(monkeypatch, far_layers=far_layers, power_nodes=10**5)
        space = model(text, engine=engine).space
        space.explore()
        space.meter.log = decisions.append
        count = space.count(space.reached)
        lengths.append([])
        for state in space.ranked(space.reached, range(0, count, 1 + count // 6)):
            steps = shortest_trace(space, space.singleton(state))
            visited = [space.network.initial, *(step.target for step in steps)]
            assert [*(step.source for step in steps), state] == visited
            lengths[-1].append(len(steps))
    assert lengths[0] == lengths[1]
    assert not any(lengths[0]) or any("squaring" in decision for decision in decisions)


@pytest.mark.parametrize(
    ("text", "steps", "loop"),
    [
        ("[true*]<true>true", 6001, 0),
        ("[true*.turn.true*.down.(!down)*.down]false", 2004, 0),
        ("[true*.turn]mu X. ([!wait]X && <true>true)", 6001, 0),
        ("[true*.turn](<down>true && mu X. [!stop]X)", 2001, 4001),
        ("[true*.turn](<down>true && mu X. nu Y. ([rest]X && [!rest]Y))", 2001, 4001),
    ],
)
def test_a_long_trace_takes_few_images(model, text, steps, loop):
    again = "+ (n == 0) -> rest . Down(2000)" if loop else ""
    subject = model(
        "act up, turn, down, rest, wait, stop;"
        "proc Up(n: Nat) = (n < 2000) -> up . Up(n + 1) + (n == 2000) -> turn . Down(n);"
        f"Down(n: Nat) = (n > 0) -> down . rest . Down(Int2Nat(n - 1)) {again};"
        "init Up(0);"
    )
    subject.space.explore()
    decisions = []
    subject.space.meter.log = decisions.append
    verdict = subject.check(text)
    assert (len(verdict.steps), len(verdict.loop)) == (steps, loop)
    assert any("squaring" in decision for decision in decisions)


@pytest.mark.parametrize("seed", [1, 2, 4, 6, 7])
def test_a_path_that_meets_a_lower_bound_is_as_short_as_any(model, seed, engine, monkeypatch):
    text = random_network(seed, max_transitions=150)
    assert_bounds_change_no_length(model, text, engine, monkeypatch)


def assert_bounds_change_no_length(model, text, engine, monkeypatch):
    lengths, decisions = [], []
    for wide_nodes in (10**9, 0):
        tune(monkeypatch, wide_nodes=wide_nodes)
        space = model(text, engine=engine).space
        space.explore()
        space.meter.log = decisions.append
        count = space.count(space.reached)
        singles = list(
            map(space.singleton, space.ranked(space.reached, range(0, count, 1 + count // 8)))
        )
        goals = [*singles, *map(or_, singles[1:], singles[:0:-1])]
        traces = [shortest_trace(space, goal) for goal in goals]
        for goal, steps in zip(goals, traces, strict=True):
            assert not steps or space.singleton(steps[-1].target) & goal != space.empty
        lengths.append(list(map(len, traces)))
    assert lengths[0] == lengths[1]
    assert any("lower bound" in decision for decision in decisions)


@pytest.mark.parametrize(
    ("text", "steps"),
    [("[true*]<true>true", 40), ("[true*]forall n: Nat. [get(n)]<true>true", 40)],
)
def test_many_philosophers_reach_their_deadlock_without_layers(model, text, steps, monkeypatch):
    tune(monkeypatch, wide_nodes=1000)
    seats = " || ".join(f"Phil({n}, {(n + 1) % 40}) || Fork({n})" for n in range(40))
    subject = model(
        "act take, taken, get, drop, dropped, put: Nat;"
        "proc Phil(l, r: Nat) = take(l) . take(r) . drop(l) . drop(r) . Phil();"
        "Fork(n: Nat) = taken(n) . dropped(n) . Fork();"
        f"init allow({{get, put}}, comm({{take | taken -> get, drop | dropped -> put}}, {seats}));"
    )
    subject.space.explore()
    decisions = []
    subject.space.meter.log = decisions.append
    assert len(subject.check(text).steps) == steps
    assert any("lower bound" in decision for decision in decisions)


def random_net(seed):
    """Tokens that go from place to place, some of them through a second agent."""
    chance, places = random.Random(seed), "abcde"
    summands = []
    for action in ["go"] * 7 + ["send"] * 2:
        (source, target), weight = chance.sample(places, 2), chance.randint(1, 2)
        updates = f"{source} = Int2Nat({source} - {weight}), {target} = {weight} + {target}"
        summands.append(f"({source} >= {weight}) -> {action} . Net({updates})")
    return (
        f"act go, send, get, sent; proc Net({', '.join(places)}: Nat) = {' + '.join(summands)};"
        "Log(n: Nat) = (n < 3) -> get . Log(succ(n));"
        "init allow({go, sent}, comm({send | get -> sent}, Net(3, 2, 1, 0, 1) || Log(0)));"
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_state_equation_gives_paths_as_short_as_any(model, seed, engine, monkeypatch):
    assert_bounds_change_no_length(model, random_net(seed), engine, monkeypatch)


@pytest.mark.parametrize("seed", range(30))
def test_the_simplex_method_is_feasible_and_no_whole_numbers_do_better(seed):
    chance = random.Random(seed)
    rows = [[chance.randint(-2, 1) for _ in range(3)] for _ in range(4)]
    limits = [chance.randint(-4, 3) for _ in rows]

    def fits(point):
        return all(sum(map(mul, row, point)) <= end for row, end in zip(rows, limits, strict=True))

    found = least_sum(rows, limits, lambda: None)
    sums = [sum(point) for point in product(range(9), repeat=3) if fits(point)]
    assert not sums if found is None else fits(found) and min(found) >= 0
    assert all(sum(found) <= total for total in sums)


def test_a_space_moves_to_a_larger_engine_before_its_first_query(model, engine, monkeypatch):
    tune(monkeypatch, caches=(16, 32, 64, 1 << 14), move_images=0, look_work=10**9)
    subject, decisions = model(random_net(1), engine=engine), []
    subject.space.explore()
    found = subject.space.found()
    subject.space.meter.log = decisions.append
    reached = subject.space.reached
    subject.space.recover()
    assert subject.space.count(reached & subject.space.reached) == found
    assert subject.check("<true*.sent>true").holds
    assert sum("larger engine" in decision for decision in decisions) == 1


def test_a_trace_that_is_too_long_holds_up_no_answer():
    text = COUNTER.replace("3000", "3000000000")
    space = loads(text).explore()
    with pytest.raises(LimitReached, match="3,000,000,001 steps"):
        space.deadlock_trace()
    first, second = space.check_all(["[true*]<true>true", "<true*.stop>true"])
    assert (first.holds, second.holds, first.has_trace) == (False, True, False)
    assert "3,000,000,001 steps" in first.explanation
    with pytest.raises(EvaluationError, match="Int2Nat"):
        loads(text.replace("stop . delta", "(Int2Nat(7 - n) > 1) -> stop . delta")).explore()
