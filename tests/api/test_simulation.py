"""A simulation against `export`, the stepper and `replay`, and on models too large for those."""

import pickle
import random
import re
from collections import Counter

import pytest

from tests.support.command import ENDLESS, QUEUE, QUEUE_TRACE, switches
from tests.support.networks import random_network
from wms_symbolic import EvaluationError, InputError, LimitReached, Simulation, loads
from wms_symbolic.explicit.simulating.histories import History
from wms_symbolic.explicit.simulating.state_offers import Offers
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.labels import label_text

FORK = "act a, b, c; proc P = a . b . P + a . c . P + a . delta; init P;"
FAULTY = """
act a: Nat; b;
proc P(l: List(Nat)) = a(head(l) + 1) . P(tail(l)) + (head(l) > 5) -> b . P(l);
init P([1, 2]);
"""


def labels(run):
    return [choice.label for choice in run.choices()]


def unallowed(agents):
    parts = " || ".join(f"S({number})" for number in range(agents))
    return f"act on, off: Nat; proc S(i: Nat) = on(i) . off(i) . S(); init {parts};"


@pytest.mark.parametrize("seed", range(25))
def test_the_choices_are_the_transitions_that_export_writes(seed, tmp_path):
    model = loads(random_network(seed, 250))
    model.explore().export(tmp_path / "m.aut")
    written = re.findall(r'\((\d+),"(.*)",(\d+)\)', (tmp_path / "m.aut").read_text())
    run, stepper, found = model.simulate(), Stepper(model.network), set()
    seen = {run.state}

    def visit():
        source, own = run.state, set()
        assert not run.choices().left_out
        assert run.is_deadlock == (not run.choices())
        for choice in run.choices():
            run.choose(choice)
            own.add((choice.label, run.state._locals))
            found.add((source, choice.label, run.state))
            if run.state not in seen:
                seen.add(run.state)
                visit()
            run.undo()
        steps = stepper.steps(source._locals)
        assert own == {(label_text(s.label, model.network.evaluator), s.target) for s in steps}

    visit()

    def profile(transitions):
        leaving = {}
        for source, label, _ in transitions:
            leaving.setdefault(source, []).append(label)
        return Counter(tuple(sorted(own)) for own in leaving.values())

    assert profile(found) == profile(written)


@pytest.mark.parametrize("seed", range(25))
def test_random_steps_are_transitions_and_end_only_in_a_deadlock(seed):
    model, chance = loads(random_network(seed, 250)), random.Random(seed)
    run, stepper = model.simulate(seed=seed), Stepper(model.network)
    for _ in range(60):
        steps = stepper.steps(run.state._locals)
        taken = run.walk()
        assert bool(taken) == bool(steps)
        if taken:
            possible = {(label_text(s.label, model.network.evaluator), s.target) for s in steps}
            assert (taken[0], run.state._locals) in possible
        if not taken or chance.random() < 0.2:
            run.undo(chance.randrange(4))
        elif chance.random() < 0.2 and run.choices():
            run.choose(chance.randrange(len(run.choices())))
    assert model.replay(list(run.trace)).complete
    assert model.simulate(start=list(run.trace)).trace == run.trace
    assert model.simulate(start=run.trace).state == run.state


def test_every_label_is_drawn_some_time():
    assert len(set(loads(unallowed(3)).simulate(2000).trace)) == 3**3 - 1


def test_a_seed_fixes_the_run_however_it_is_taken():
    text = "act a: Nat; proc P(k: Nat) = sum n: Nat . (n < 99) -> a(n) . P(n); init P(0) || P(1);"
    run = loads(text).simulate(seed=4)
    for _ in range(5):
        run.walk(4)
        assert len(run.choices()) > 2 * 99
    assert run.trace == loads(text).simulate(20, seed=4).trace != loads(text).simulate(20).trace


def test_undo_and_redo():
    run = loads(QUEUE).simulate(10)
    assert isinstance(run, Simulation)
    assert run.trace == QUEUE_TRACE
    assert str(run).endswith("Worker: finish(1)\nDeadlock after 4 steps.")
    run.undo(3)
    assert (run.trace, run.undone, run.state["Queue.n"]) == (["tau"], 3, 1)
    run.redo(99)
    assert run.as_json()["deadlock"] is True
    run.go_to(1)
    assert run.choose("finish( 0 )").agents == ("Worker",)
    assert (run.position, run.undone) == (2, 0)
    assert "finish(0)" in run._repr_html_()


@pytest.mark.parametrize("wrong", [7, -1, 1.5, "finish(0)", "finish(", "nothing", "", "tau\ntau"])
def test_a_wrong_choice_changes_nothing(wrong):
    run = loads(QUEUE).simulate()
    with pytest.raises(InputError):
        run.choose(wrong)
    assert (run.position, labels(run)) == (0, ["tau"])


def test_steps_with_one_label_are_told_apart():
    run = loads(FORK).simulate()
    lines = repr(run.choices()).splitlines()
    assert len({line.partition("]")[2] for line in lines}) == 3
    with pytest.raises(InputError, match="3 steps have the label `a`"):
        run.choose("a")
    first = run.choices()[0]
    run.choose(first)
    with pytest.raises(InputError, match="another state"):
        run.choose(first)


def test_labels_may_end_in_several_states_and_a_result_ends_in_its_own():
    model = loads(FORK)
    run, ends = model.simulate(start=["a"]), []
    assert "can end in 3 states" in run.doubt
    for _ in range(3):
        ends.append(labels(run))
        run.other()
    assert ends == [[], ["b"], ["c"]]
    for action in "bc":
        result = model.check(f"[a . {action}]false")
        run = model.simulate(start=result)
        run.undo()
        assert (labels(run), run.doubt) == ([action], None)
    assert model.simulate(start=pickle.loads(pickle.dumps(result.trace))).trace == ["a", "c"]


def test_a_trace_that_is_not_possible_leaves_its_longest_prefix():
    run = loads(QUEUE).simulate()
    with pytest.raises(InputError, match=r"step 2 of 3 in <trace> is not possible: finish\(7\)"):
        run.follow(["tau", "finish(7)", "tau"])
    assert run.trace == ["tau"]


def test_saving_never_replaces_the_trace_that_was_followed(tmp_path):
    model, file = loads(QUEUE), tmp_path / "run.trc"
    model.simulate(2).save(file)
    with pytest.raises(InputError, match="also the input"):
        model.simulate(1, start=file).save(file)
    assert file.read_text().split() == QUEUE_TRACE[:2]


def test_a_term_without_a_value_comes_with_the_trace_so_far():
    run = loads(FAULTY).simulate()
    for work in (lambda: run.walk(9)), run.choices:
        with pytest.raises(EvaluationError) as caught:
            work()
        assert (caught.value.trace, caught.value.at.line) == (["a(2)", "a(3)"], 3)
    assert not run.is_deadlock
    run.undo()
    assert labels(run) == ["a(3)"]


@pytest.mark.parametrize(
    ("guard", "first", "typed"),
    [
        ("true", 0, 10**30),
        ("n > 5000", 5001, 10**30),
        ("n < exp(10, 30) && n mod 7 == 3", 3, 10**20 + 1),
    ],
)
def test_a_sum_with_too_many_values_gives_some_and_takes_any(guard, first, typed):
    model = loads(f"act a, b: Nat; proc P = sum n: Nat . ({guard}) -> a(n) . b(n) . P; init P;")
    run = model.simulate()
    assert labels(run)[0] == f"a({first})"
    assert "the sum over `n`" in run.choices().left_out[0]
    run.choose(f"a({typed})")
    assert labels(run) == [f"b({typed})"]
    assert len(set(run.walk(30))) > 4
    assert model.simulate(start=list(run.trace)).state == run.state
    assert model.replay(run.trace).complete


def test_an_open_input_replays_and_counts_only_if_its_partner_is_ready():
    model = loads("""
        sort M = struct m(Nat, Bool); act s, r, c: M # Int; go;
        proc S = sum x: M, k: Int . s(x, k) . S;
             R(on: Bool) = !on -> go . R(true) + sum x: M, k: Int . on -> r(x, k) . R(false);
        init allow({c, go}, comm({s | r -> c}, S || R(false)));
    """)
    run = model.simulate()
    assert (labels(run), run.choices().left_out) == (["go"], [])
    run.walk(9)
    assert run.left_out
    run.choose("c(m(77, true), -5)")
    assert model.replay(run.trace).complete


@pytest.mark.parametrize(
    "process",
    [
        "sum n: Nat, b: Bool . a(m(n + 1, b)) . P(k)",
        "sum n: Nat, b: Bool . a(m(n, true)) . P(if(b, 1, 2))",
        "sum n, j: Nat . (n < 9000 && j < 9000) -> a(m(n, true)) | a(m(j, false)) . P(k)",
    ],
)
def test_a_value_may_be_deep_in_the_label(process):
    model = loads(f"sort M = struct m(Nat, Bool); act a: M; proc P(k: Nat) = {process}; init P(0);")
    run = model.simulate(20)
    assert len(set(run.trace)) > 4
    assert model.simulate(start=list(run.trace)).position == 20
    assert model.replay(run.trace).complete


def test_a_value_that_no_label_shows_is_not_made_up():
    run = loads("act a: Nat; proc P = sum n: Nat . tau . a(n) . P; init P;").simulate()
    assert (labels(run), run.is_deadlock) == ([], False)
    assert "those steps are left out" in run.choices().left_out[0]
    with pytest.raises(EvaluationError, match="no step could be drawn"):
        run.walk()


def test_a_rare_solution_is_listed_and_drawn():
    text = "act a: Nat; proc P = sum n: Nat . (n < 199999 && n * n mod 199999 == 1) -> a(n) . P"
    run = loads(f"{text} + a(0) . P; init P;").simulate()
    assert set(labels(run)) == set(run.walk(60)) == {"a(0)", "a(1)", "a(199998)"}


def test_too_many_multi_actions_are_left_out_but_can_be_typed():
    model = loads(unallowed(40))
    run = model.simulate(20)
    assert len(run.choices()) == 40
    assert "too many ways" in run.choices().left_out[0] + run.left_out[0]
    run.go_to(0)
    assert run.choose("on(7)|on(3)").agents == ("S_3", "S_7")
    assert model.replay(run.trace).complete


def test_a_step_among_many_agents_fires_one_rule(monkeypatch):
    run, fired, moves = loads(switches(500)).simulate(), [], Offers.moves
    monkeypatch.setattr(Offers, "moves", lambda *given: fired.append(0) or moves(*given))
    run.walk(300)
    run.follow(list(run.trace))
    assert len(fired) <= 2 * 300 + 1


def test_a_limit_keeps_the_steps_so_far():
    run = loads(ENDLESS).simulate(timeout=0.05)
    with pytest.raises(LimitReached):
        run.walk(10**9)
    assert run.state["Clock.hours"] == run.position == len(run.trace)


def test_a_step_that_is_cut_short_leaves_a_whole_run(monkeypatch):
    run, take = loads(ENDLESS).simulate(3), History.take

    def torn(history, move):
        take(history, move)
        history.position -= 1
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(History, "take", torn)
        run.walk()
    assert run.walk(2) == ["tick(3)", "tick(4)"]


def test_a_run_replays_though_its_labels_do_not_tell_an_overload():
    model = loads("""
        sort A = struct x; B = struct y; M = struct m(List(A)) | m(List(B)); act a: M;
        proc P(l: List(B)) = a(m(l)) . P(if(l == [], [y], [])); init P([]);
    """)
    trace = list(model.simulate(3).trace)
    assert trace == ["a(m([]))", "a(m([y]))", "a(m([]))"] == model.replay(trace).trace


def test_an_overload_in_a_sum_is_never_denied():
    text = "sort A = struct x; B = struct y; M = struct m(List(A)) | m(List(B)); act a: M;"
    text += "proc P(l: List(List(B))) = sum e: List(B) . (%s) -> a(m(e)) . P(l <| [y]);"
    text += "init P([[]]);"
    assert loads(text % "e in l").replay(["a(m([]))", "a(m([y]))"]).complete
    assert loads(text % "true").replay(["a(m([y]))"]).complete
    with pytest.raises(EvaluationError):
        loads(text % "true").replay(["a(m([]))"])


def test_a_run_with_the_silent_steps_of_many_agents_replays():
    model = loads(switches(30).replace("flip(id) .", "flip(id) . tau ."))
    trace = list(model.simulate(1500).trace)
    assert model.replay(trace).complete
    assert model.simulate(start=trace).trace == trace


def test_a_scheduler_tries_only_the_client_whose_turn_it_is(monkeypatch):
    clients = " || ".join(f"C({number})" for number in range(200))
    model = loads(f"""
        act ask, grant, go, work: Nat;
        proc C(i: Nat) = ask(i) . work(i) . C();
             S(turn: Nat) = grant(turn div 2) . S((turn + 1) mod 402);
        init allow({{go, work}}, comm({{ask | grant -> go}}, S(0) || {clients}));
    """)
    fired, moves = [], Offers.moves
    monkeypatch.setattr(Offers, "moves", lambda *given: fired.append(0) or moves(*given))
    run = model.simulate(800)
    assert len(fired) == 800
    assert [x for x in run.trace if x[0] == "g"] == [f"go({n // 2})" for n in range(400)]
    assert (run.walk(), run.is_deadlock) == ([], True)


@pytest.mark.parametrize("agents", [2, 12, 60])
def test_a_communication_whose_parts_can_happen_alone(agents):
    parts = " || ".join(f"P({number})" for number in range(agents))
    model = loads(f"""
        act s, r, c: Nat; proc P(i: Nat) = s(i) . P() + sum j: Nat . (j < 2) -> r(j) . P();
        init comm({{s | r -> c}}, {parts});
    """)
    run = model.simulate(start=["c(1)", "s(0)"])
    assert run.position == 2
    if agents < 60:
        assert "c(0)" in labels(run)
        assert "c(1)" in run.walk(300)


def test_a_long_run_of_many_agents_replays():
    model = loads(switches(500))
    trace = model.simulate(4001).trace
    assert model.replay(["flip(500)", *trace]).stuck == "flip(500)"
    found = model.replay(list(trace))
    assert (found.complete, found.trace.steps) == (True, trace.steps)
