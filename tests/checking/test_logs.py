"""Logs against a plain subset construction on all transitions, by each way of following them."""

import random

import pytest

from tests.support.command import ENGINES, ROOT, switches
from tests.support.modes import MODES
from tests.support.networks import explicit, network_of, random_network
from tests.support.replays import steps_of
from tests.support.tuning import tune
from wms_symbolic import InputError, LimitReached, StateSpace, load, loads
from wms_symbolic.checking.logs.beliefs import Beliefs
from wms_symbolic.checking.logs.fitting import Fitting
from wms_symbolic.errors import EvaluationError, Source
from wms_symbolic.explicit import following
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.explicit.trace_reading import read_trace
from wms_symbolic.network.labels import action_text
from wms_symbolic.symbolic.space import Space


class Subsets:
    def __init__(self, network, observed):
        """Without `observed` names it follows whole labels, and `tau` is an event like others."""
        self.network, self.observed = network, observed
        self.transitions = explicit(network).transitions
        self.leaving, self.labels = {}, {}
        for source, label, target in sorted(self.transitions, key=repr):
            self.leaving.setdefault(source, []).append((self.event(label), target))
            self.labels[self.event(label)] = tuple(a for a in label if self.sees(a[0].name))
        self.labels.pop((), None)

    def event(self, label):
        texts = (action_text(*a, self.network.evaluator) for a in label)
        seen = tuple(sorted(text for text in texts if self.sees(text.split("(")[0])))
        return seen or (("tau",) if self.observed is None else ())

    def sees(self, name):
        return self.observed is None or name in self.observed

    def after(self, states, wanted):
        return {t for s in states for event, t in self.leaving.get(s, ()) if event == wanted}

    def closed(self, states):
        while more := self.after(states, ()) - states:
            states |= more
        return states

    def possible(self, states):
        return sorted({event for s in states for event, _ in self.leaving.get(s, ()) if event})

    def log(self, chance):
        """Some events that fit, often then one that does not, and what could come instead."""
        states, events = self.closed({self.network.initial}), []
        while len(events) < 12 and self.possible(states) and chance.random() < 0.9:
            events.append(chance.choice(self.possible(states)))
            states = self.closed(self.after(states, events[-1]))
        wrong = sorted(self.labels.keys() - self.possible(states))
        if not wrong or chance.random() < 0.3:
            return events, len(events), []
        return [*events, *chance.choices(wrong, k=2)], len(events), self.possible(states)


def by_states(network, sight, labels, engine):
    return following.Follower(sight, labels).follow(10**9)


def by_beliefs(network, sight, labels, engine):
    return Beliefs(Space(network, engine).fresh(), sight, labels).follow()


def by_explored_beliefs(network, sight, labels, engine):
    space = Space(network, engine)
    space.explore()
    return Beliefs(space, sight, labels).follow()


def in_turns(network, sight, labels, engine):
    space = Space(network, engine)
    return Fitting(following.Follower(sight, labels), space.monitor, lambda: space).result()


SHORT_TURNS = {"first_following": 40, "event_work": 0, "first_turn": 300, "wide_belief": 0}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("number", range(len(MODES)))
def test_every_way_agrees_with_the_subsets(number, engine, monkeypatch):
    tune(monkeypatch, **[*MODES.values()][number] | SHORT_TURNS)
    monkeypatch.setattr(following, "_FIRST_ROOM", 1)
    for seed in (f"{engine} {number} {repeat}" for repeat in range(2)):
        agree(seed, engine)


def agree(seed, engine):
    chance, text = random.Random(seed), random_network(seed, 600)
    network = network_of(text)
    names = sorted({s.name for _, label, _ in explicit(network).transitions for s, _ in label})
    observed = frozenset(name for name in names if chance.random() < 0.6)
    observed = None if chance.random() < 0.25 else observed
    subsets = Subsets(network, observed)
    events, fitted, possible = subsets.log(chance)
    labels = [subsets.labels[event] for event in events]
    for way in by_states, by_beliefs, by_explored_beliefs, in_turns:
        found = way(network, Sight(network, observed), labels, engine)
        note = way.__name__, seed, text, observed, events
        assert (found.fitted, found.complete) == (fitted, fitted == len(events)), note
        assert sorted(set(map(subsets.event, found.possible))) == possible, note
        assert [e for move in found.moves if (e := subsets.event(move.label))] == events[:fitted]
        for step in steps_of(network, found):
            assert (step.source, step.label, step.target) in subsets.transitions, note
    if observed is None and found.complete:
        states = {network.initial}
        for event in events:
            states = subsets.after(states, event)
        ends, is_whole = following.Follower(Sight(network), labels).ends(found.moves, True)
        assert {end for end, _ in ends} == states or not is_whole, note


QUEUE = """
act put, get: Nat; move;
proc P(q: List(Nat)) = sum n: Nat . (#q < 2) -> put(n) . P(q <| n)
                     + (q != []) -> move . get(head(q)) . P(tail(q));
init P([]);
"""


def test_the_log_gives_an_open_input_its_values():
    model = loads(QUEUE)
    found = model.replay(["put(70)", "put(8)", "get(70)"], "put,get")
    assert found.trace == ["put(70)", "put(8)", "move", "get(70)"]
    found = model.replay(["put(70)", "% a remark", "", "get(8)"], ["put", "get"])
    assert (found.fitted, found.line, found.stuck) == (1, 4, "get(8)")
    assert (found.possible, found.unlisted) == (("get(70)",), ("put",))


def test_an_open_input_that_is_not_observed_leaves_the_log_undecided():
    with pytest.raises(EvaluationError, match="unbounded"):
        loads(QUEUE).replay(["get(3)"], "get")


def test_an_unobserved_input_whose_value_is_not_used_needs_none():
    model = loads("act h: Nat; a, b; proc P = sum n: Nat . h(n) . a . b . P; init P;")
    assert model.replay(["a", "b", "a"], "a,b").trace == ["h(0)", "a", "b", "h(0)", "a"]
    assert model.replay(["a", "a"], "a,b").line == 2


def test_an_error_among_the_alternatives_does_not_keep_the_answer_back():
    model = loads(
        "act h, c: Nat; a, b; proc P = sum n: Nat . h(n) . c(n) . P;"
        "init allow({a, b, c, h}, P || a . b);"
    )
    found = model.replay(["a", "a"], "a,b,c")
    assert (found.line, found.possible, "c" in found.unlisted) == (2, ("b",), True)


def test_an_open_input_takes_a_label_that_reads_as_another_overload():
    model = loads(
        "act s, r, c: Pos; c: Nat; proc S = sum n: Pos . s(n) . S; R = sum n: Pos . r(n) . R;"
        "init allow({c}, comm({s | r -> c}, S || R));"
    )
    assert model.replay(["c(7)"]).complete


def test_an_observed_action_that_no_step_shows_is_named():
    found = loads("act a, b, c; init hide({a}, block({c}, a . b + c));").replay(["a"], "a,b,c")
    hidden, blocked = found.as_json()["notes"]
    assert hidden == "no step shows `a`: the model hides it"
    assert blocked.startswith("no step shows `c`")
    assert f"Note: {hidden}." in str(found)


def test_an_error_of_the_model_matters_only_if_no_run_avoids_it():
    model = loads("act a, b, h: Nat; init a(1) . (h(1) . (head([]) > 0) -> b(1) + h(2) . b(2));")
    assert model.replay(["a(1)", "b(2)"], "a,b").trace == ["a(1)", "h(2)", "b(2)"]
    with pytest.raises(EvaluationError) as caught:
        model.replay(["a(1)", "b(1)"], "a,b")
    assert caught.value.trace[0] == "a(1)"


def test_a_communication_is_unseen_though_its_parts_could_happen_one_by_one():
    model = loads("act a, b, c; init comm({a|a -> c}, a . b || a);")
    assert model.replay(["b"], "a,b").trace == ["c", "b"]
    assert model.replay(["c"], "c").complete


def test_unseen_steps_about_an_event_s_own_job_are_tried_first():
    network = loads("""
        act step, done: Nat;
        proc Table(t: Nat -> Nat) = sum job: Nat . (job < 9) ->
            ((t(job) < 8) -> step(job) . Table(t[job -> t(job) + 1]) <> done(job) . Table(t));
        init Table(lambda job: Nat . 0);
    """).network
    labels = read_trace(Source("log", "done(7)\ndone(2)"), network)
    found = following.Follower(Sight(network, frozenset(["done"])), labels).follow(1000)
    assert len(found.moves) == 18


def test_a_wrong_choice_is_taken_back_across_many_polls():
    network = loads("""
        act a, b, poll, h; proc P(ok: Bool, n: Nat) = poll . P() + h . P(n = n + 1) + ok -> b . P();
        init a . P(false, 0) + a . P(true, 0);
    """).network
    labels = read_trace(Source("log", "a\n" + "poll\n" * 200 + "b"), network)
    assert following.Follower(Sight(network, frozenset(["a", "b", "poll"])), labels).follow(20_000)


def test_a_wrong_choice_into_endless_unseen_steps_is_taken_back():
    model = loads(
        "act a, b, h; proc P = a . Q(0) + a . h . b . P; Q(n: Nat) = h . Q(n + 1); init P;"
    )
    assert model.replay(["a", "b"] * 20, "a,b").trace == ["a", "h", "b"] * 20


def test_a_clock_that_no_event_needs_does_not_keep_the_answer_back():
    model = loads(
        "act a, b, tick; proc Clock(n: Nat) = tick . Clock(n + 1); P = a . b . P;"
        "init allow({a, b, tick}, Clock(0) || P);"
    )
    found = model.replay(["a", "b", "b"], "a,b")
    assert (found.trace, found.line, found.possible, found.unlisted) == (["a", "b"], 3, ("a",), ())


COUNTING = "act a, h; show: Nat; proc P(n: Nat) = h . P(n + 1) + show(n) . P(n); init P(0);"


def test_endless_alternatives_are_cut_short_and_said_to_be(monkeypatch):
    tune(monkeypatch, alternatives_work=100_000)
    found = loads(COUNTING).replay(["a"], "show,a")
    assert (found.line, found.possible[0], found.unlisted) == (1, "show(0)", ("a", "show"))
    assert "not all could be listed" in str(found)


def test_no_verdict_is_given_while_unseen_steps_go_on():
    space, told = StateSpace(loads(COUNTING), timeout=0.3), []
    with pytest.raises(LimitReached):
        space.replay(["show(3)", "show(2)"], "show", interim=told.append)
    assert told == [1]
    assert not space.system.monitor.progress.doing
    assert space.replay(["show(3)", "show(5)"], "show").complete


def test_a_multi_action_among_too_many_to_list_fits_or_not():
    model = loads(f"act a, b, c; init {' || '.join(['a . c'] * 40)} || b;")
    assert model.replay(["a|b", "a|a"], "a,b").complete
    assert model.replay(["a|b", "a|b"], "a,b").line == 2


def test_one_of_many_agents_is_found_by_its_constant():
    network = loads(switches(50)).network
    sight = Sight(network, frozenset(["flip"]))
    (step,) = loads(switches(50)).replay(["flip(31)"], "flip").trace.steps
    assert step.agents == ("Switch_31",)
    assert len(sight.rules(((network.specification.actions[0], (31,)),))) == 1


@pytest.mark.parametrize(
    ("log", "observe", "message", "line"),
    [
        (["put(1)", " move"], "put", "`move` is not an observed action", 2),
        (["tau"], "put", "a log has no `tau`", 1),
        (["put(true)"], "put", "put", 1),
        ([], "putt", "did you mean `put`", None),
        ([], "put(1)", "without arguments", None),
        ([], "", "needs the name of an action", None),
    ],
)
def test_bad_input_is_named(log, observe, message, line):
    with pytest.raises(InputError, match=message) as caught:
        loads(QUEUE).replay(log, observe)
    assert (caught.value.at and caught.value.at.line) == line


def test_work_on_dirac_grows_no_faster_than_the_log():
    """Millions of states fit each prefix. The last line is wrong, so no lucky run will do."""
    model = load(ROOT / "examples" / "dirac" / "wms.mcrl2")
    shown = [
        "Received, Accepted",
        "Checking, AtSanity",
        "Killed, KilledByUser",
        "Removed, KilledByUser",
    ]
    again = ["Received, Requeued", *shown[1:]]
    work = []
    for rounds in 40, 320:
        log = [f"state([job({job})])" for job in shown + again * rounds] + ["state([])"]
        space = StateSpace(model)
        found = space.replay(log, "state")
        assert (found.line, found.stuck) == (len(log), "state([])")
        assert [label for label in found.trace if label.startswith("state")] == log[:-1]
        work.append(space.system.monitor.meter.work)
    assert model.replay(found.trace).complete
    assert work[1] < 4 * work[0]
