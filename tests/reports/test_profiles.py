"""A profile names the culprit first, has the figures of the stepper, and changes nothing."""

import gc
import json
from functools import partial

import pytest

from tests.support.command import ENGINES, QUEUE, ROOT, answer, run
from tests.support.counters import random_counters
from tests.support.modes import MODES
from tests.support.networks import explicit, random_network
from tests.support.slow_models import SLOW, crowd
from tests.support.tables import random_table
from tests.support.tuning import tune
from wms_symbolic import LimitReached, Profile, StateSpace, load, loads
from wms_symbolic.errors import Position, Source
from wms_symbolic.reports.profiles.excerpts import declaration_text, summand_text

STRATEGIES = ["auto", "explicit", "saturation", "chaining", "bfs"]
WMAGENT = ROOT / "examples" / "wmagent" / "wmagent.mcrl2"
UNBOUNDED = {"unbounded counter", "growing queue", "never reset", "history of DIRAC"}
ENDLESS_SUM = """\
act a, b;
proc P(n: Nat) = (n < 200) -> a . P(n + 1)
  + sum x, y: Nat . (n == 200 && x < 99999 && y < 99999 && (x * y + n) mod 7 == 9 + x mod 2)
    -> b . P(x);
init P(0);
"""


def message(space):
    space._monitor.refresh()
    return space._monitor.stopped("stopped").details


@pytest.mark.parametrize("name", SLOW)
def test_the_culprit_comes_first(name):
    slow = SLOW[name]
    space = StateSpace(loads(slow.text, name="m"))
    space.explore(work=slow.work)
    where = "m:{}:{}".format(*slow.position)
    assert message(space)[0].startswith(f"  {where}: the {slow.kind[:-1]} ")
    found = space.profile()
    assert str(getattr(found, slow.kind)[0].at) == where
    assert where in found.verdict.split("\n")[0]
    assert found.variables[0].growing or name not in UNBOUNDED


@pytest.mark.parametrize("generate", [random_network, random_table, random_counters])
@pytest.mark.parametrize("mode", ["default", "cells reordered", "listed", "binary", "learnt ahead"])
def test_values_and_states_are_those_of_the_stepper(generate, mode, monkeypatch):
    tune(monkeypatch, **MODES[mode])
    for seed in range(6):
        model = loads(generate(seed))
        states = explicit(model.network).states
        space = model.explore(engine="oxidd")
        found = space.profile()
        assert found.states == len(states)
        for cost in found.variables:
            values = [{state[agent][at] for state in states} - {None} for agent, at in cost.places]
            assert cost.values == max(map(len, values)), (seed, cost.name)
            assert cost.growing is False
        if found.nodes is not None:
            assert found.nodes == space.nodes() == 1 + sum(v.nodes for v in found.variables)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_counter_has_the_values_that_occur_and_is_ignored_exactly(strategy):
    text = """act up, flip; show: Nat;
        proc P(x: Nat) = (x < 900) -> up . P(x + 3); Q(on: Bool) = flip . Q(!on);
        init P(0) || Q(true);"""
    x, on = loads(text).explore(strategy=strategy).profile().variables
    assert (x.name, x.values, x.states_without) == ("P.x", 301, 2)
    assert (on.name, on.values, on.states_without) == ("Q.on", 2, 301)


def test_nodes_are_counted_at_the_levels_of_their_variable():
    """Of two equal numbers with 16 values, the upper is a tree. The lower has 8 + 4 + 2 + 1."""
    text = """act up, down, both: Nat; show: Nat;
        proc P(x: Nat) = sum n: Nat . (n < 16) -> up(n) . P(n) + show(x) . P();
             Q(y: Nat) = sum n: Nat . down(n) . Q(n) + show(y) . Q();
        init allow({both, show}, comm({up | down -> both}, P(0) || Q(0)));"""
    found = loads(text).explore(strategy="bfs").profile()
    assert sorted(cost.nodes for cost in found.variables) == [15, 16 + 8 + 4 + 1]
    assert [cost.nodes_without for cost in found.variables] == [1, 1]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_only_what_gains_values_is_growing(strategy):
    text = """act tick, turn;
        proc P(n: Nat) = tick . P(n + 1); Q(m: Nat) = turn . Q((m + 1) mod 5);
        init allow({tick, turn}, P(0) || Q(0));"""
    space = StateSpace(loads(text), strategy=strategy)
    for _ in range(2):
        space.explore(work=100_000)
        found = space.profile()
    assert [(cost.name, cost.growing) for cost in found.variables] == [
        ("P.n", True),
        ("Q.m", False),
    ]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_work_adds_up_and_is_the_same_on_both_engines(strategy):
    pytest.importorskip("dd.cudd")
    found = []
    for engine in "oxidd", "cudd":
        space = load(WMAGENT).explore(engine=engine, strategy=strategy)
        found.append(profile := space.profile())
        work = profile.work
        assert sum(work) - work.data == space._monitor.meter.work
        assert sum(cost.work for cost in profile.summands) == work.rows + work.guarded + work.data
        assert sum(cost.work for cost in profile.rules) <= work.images
        assert bool(profile.rules) == (profile.nodes is not None) or strategy == "auto"
        assert work.other < sum(work) / 2
    assert found[0].as_json() == found[1].as_json()


def test_a_sampled_listing_shares_its_work_by_the_runs():
    """`up` runs in every state, and `rare` only where its guard's constant is met."""
    text = """act up, rare;
        proc P(n, m: Nat) = (n < 100000) -> up . P(n + 1, (m + 1) mod 10)
          + (m == 0 && n < 0) -> rare . P(n + 2, m) + (m == 1 && n > 100000) -> rare . P(n + 2, m)
          + (m == 2 && n > 100000) -> rare . P(n + 3, m);
        init P(0, 0);"""
    up, *rare = loads(text).explore(strategy="explicit").profile().summands
    assert up.rows == pytest.approx(100_001 * 4, rel=0.2)
    assert rare and all(cost.rows == pytest.approx(up.rows / 10, rel=0.1) for cost in rare)


def test_instances_of_one_text_make_one_line():
    text = f"""act think, eat;
        proc Guest(id: Nat) = Seat(0); Seat(meals: Nat) = think . eat . Seat((meals + 1) mod 3);
        init allow({{think, eat}}, {crowd("Guest", 60)});"""
    found = loads(text).explore().profile()
    assert [(len(cost.places), cost.values) for cost in found.variables if not cost.is_point] == [
        (60, 3)
    ]
    assert {cost.agents for cost in found.summands} == {60}
    assert {(cost.actions, cost.rules) for cost in found.rules} == {("think", 60), ("eat", 60)}


@pytest.mark.parametrize("strategy", ["auto", "saturation"])
def test_profiles_on_the_way_change_nothing(strategy):
    def search(is_watched):
        log = []
        space = StateSpace(load(WMAGENT, {"jobs": 2}), strategy=strategy, log=log.append)
        while not space.explore(work=40_000):
            if is_watched:
                space.profile()
        return log, space._monitor.meter.work, space.profile().as_json()

    assert search(True) == search(False)


@pytest.mark.parametrize("mode", MODES)
def test_counts_at_any_moment_change_nothing(mode, monkeypatch):
    def search(text, **census):
        tune(monkeypatch, **MODES[mode], **census)
        log = []
        space = loads(text).explore(log=log.append)
        return log, space._monitor.meter.work, space.count()

    monkeypatch.setattr(gc, "collect", lambda *_: 0)  # it walks all of pytest's objects
    for text in random_table(1), random_counters(2):
        eager = search(text, census_work=0, census_growth=1.02, census_share=10**6)
        assert eager == search(text, census_work=10**9)


def test_a_listing_is_profiled_without_a_diagram():
    space = loads(QUEUE).explore()
    found = space.profile()
    assert isinstance(found, Profile) and found.nodes is None and "listed one by one" in str(found)
    assert space.symbolic._turns._copy is space.symbolic._turns._symbolic is None


def test_an_unexplored_space_has_its_initial_values():
    found = StateSpace(loads(QUEUE)).profile()
    assert (found.states, found.complete, sum(found.work)) == (1, False, 0)
    assert [(v.name, v.values) for v in found.variables[:2]] == [("Queue.n", 1), ("Worker.job", 0)]


@pytest.mark.parametrize("strategy", ["explicit", "bfs"])
def test_a_loaded_space_has_the_same_values(strategy, tmp_path):
    model = load(WMAGENT)
    space = model.explore(strategy=strategy)
    space.save(tmp_path / "w.space")
    before, after = space.profile(), StateSpace(model, load=tmp_path / "w.space").profile()
    assert {(v.name, v.values) for v in after.variables} == {
        (v.name, v.values) for v in before.variables
    }
    assert (after.states, after.complete) == (before.states, True)
    assert {v.growing for v in after.variables} == {False}


@pytest.mark.parametrize("strategy", ["auto", "explicit", "saturation"])
def test_a_summand_that_never_returns_is_named_meanwhile(strategy):
    space = StateSpace(loads(ENDLESS_SUM, name="m"), strategy=strategy)
    meter, seen = space._monitor.meter, []

    def poll():
        if meter.ledger.open()[2] > max(3 * meter.work, 300_000):
            seen.extend(space._monitor.details())
            raise KeyboardInterrupt

    with meter.effort.polling(poll), pytest.raises(KeyboardInterrupt) as raised:
        space.explore()
    assert seen[0].startswith("  m:4:8: the summand `sum x, y: Nat") and "still being" in seen[0]
    assert raised.value.__notes__[0].startswith("  m:4:8: ")
    assert space.profile().summands[0].at.line == 4


def test_a_limit_in_python_has_the_details():
    model = loads(SLOW["unbounded counter"].text, name="m")
    with pytest.warns(RuntimeWarning, match=r"(?s)time limit .*\n  m:3:23: .*info --profile"):
        space = model.explore(timeout=0.5)
    with pytest.raises(LimitReached) as raised:
        space.explore()
    assert str(raised.value).split("\n") == [raised.value.reason, *raised.value.details]
    assert raised.value.details[0].startswith("  m:3:23: ")


@pytest.mark.parametrize("engine", ENGINES)
def test_the_watchdog_names_a_summand_that_never_returns(engine):
    text = ENDLESS_SUM.replace("200", "3")
    done = run("reach", "-", "--timeout", 2, "--engine", engine, "--json", model=text)
    first, summand, *_, hint = done.stderr.splitlines()
    assert first == f"stopped: {json.loads(done.stdout)['stopped']}"
    assert summand.startswith("  <stdin>:4:8: the summand") and "info --profile" in hint


def test_a_quiet_stop_has_one_line():
    done = run("reach", "-", "--timeout", 0.7, "-q", model=ENDLESS_SUM)
    assert done.stderr.startswith("stopped: ") and done.stderr.count("\n") == 1


def test_a_stop_while_reading_names_the_constant_term():
    text = "act a;\ninit (forall x, y: Nat . x < 99999 && y < 99999 => x * y mod 7 != 8 + x) -> a;"
    done = run("reach", "-", "--timeout", 2, model=text)
    assert done.stderr.splitlines()[1].startswith("  <stdin>:2:7: a constant term in `forall")


def test_the_command_ends_by_itself_in_a_summand_that_never_returns():
    found = answer("info", "-", "--profile", model=ENDLESS_SUM.replace("200", "3"))
    first = found["profile"]["summands"][0]
    assert (found["states"], found["complete"]) == (4, False)
    assert (first["file"], first["line"], first["column"]) == ("<stdin>", 4, 8)


def test_the_command_gives_what_python_gives_and_the_manual_has_every_key():
    found = answer("info", WMAGENT, "--profile", "-D", "jobs=2")
    assert found["profile"] == load(str(WMAGENT), {"jobs": 2}).explore().profile().as_json()
    profile, page = found["profile"], (ROOT / "docs" / "slow-models.md").read_text("utf-8")
    keys = {*profile, *profile["work"]}
    keys.update(*(profile[key][0] for key in ("variables", "summands", "rules")))
    assert [key for key in keys if f"`{key}`" not in page] == []


@pytest.mark.parametrize(
    ("cut", "marked", "expected"),
    [
        (summand_text, "P = (n + 1 < 3) -> @up . P(n + 1) + stop;", "(n + 1 < 3) -> up . P(n + 1)"),
        (
            summand_text,
            "P = a . sum x: Nat . sum y: B . @b(x) . P;",
            "sum x: Nat . sum y: B . b(x) . P",
        ),
        (summand_text, "P = a + (x <= 1) % é + (\r\n\t-> @b .\r\n P <> c;", "(x <= 1) -> b . P"),
        (summand_text, "P = c -> (a + @b) . P;", "b"),
        (summand_text, "init @a . delta;", "a . delta"),
        (declaration_text, "P(@x, y: Nat -> List(Bool), z: B) = a;", "x: Nat -> List(Bool)"),
        (declaration_text, "sum @n': Nat . a", "n': Nat"),
    ],
)
def test_an_excerpt_is_one_summand_or_declaration(cut, marked, expected):
    at = partial(Position, Source("m", marked.replace("@", "")))
    assert cut(at(marked.index("@"))) == expected


def test_a_profile_is_of_the_attempt_with_the_most_states_whoever_has_the_turn():
    """Whole lists and lists in cells take turns here, and the cells are far ahead."""
    model = loads("""
        act req, ack: Nat; idle;
        proc Server(busy: Bool, log: List(Nat)) =
            sum k: Nat . (k < 3 && !busy) -> req(k) . Server(true, log <| k)
          + busy -> ack(#log) . Server(busy = false);
        Idle(c: Nat) = idle . Idle((c + 1) mod 200);
        init Server(false, []) || Idle(0);
    """)
    space, counts = StateSpace(model), []
    for _ in range(8):
        space.explore(work=100_000)
        counts.append(space.profile().states)
    assert counts == sorted(counts)
    assert space.profile().variables[0].keeps_growing
