"""Labels as text, and following them through a model."""

from pathlib import Path

import pytest

from tests.support.networks import network_of
from tests.support.replays import replay, steps_of
from wms_symbolic import loads
from wms_symbolic.errors import EvaluationError, InputError, Source
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.explicit.trace_reading import read_trace
from wms_symbolic.network.labels import label_text

DIRAC = Path(__file__).parents[3] / "shared/reference/corpus/industrial/DIRAC/WMS.mcrl2"


def follow(model, trace):
    return replay(model, read_trace(Source("run.trc", trace), model))


def texts(model, labels):
    return [label_text(label, model.evaluator) for label in labels]


def test_a_label_has_its_actions_by_name_and_then_by_value():
    model = network_of(
        """act z, a: Int; B; s: FSet(Nat) # Bool;
        init z(1)|a(10)|s({2}, true)|B|a(-3)|s({1}, false);"""
    )
    (step,) = Stepper(model).steps(model.initial)
    assert texts(model, [step.label]) == ["B|a(-3)|a(10)|s({1}, false)|s({2}, true)|z(1)"]


@pytest.mark.parametrize(
    ("sort", "one", "other"),
    [
        ("Set(Nat)", "{1}", "{2}"),
        ("Bag(Int)", "{-1: 1}", "{-2: 1}"),
        ("Bool -> Int", "lambda b: Bool . -1", "lambda b: Bool . -2"),
        ("List(Real)", "[1 / 2]", "[1, 2]"),
    ],
)
def test_equal_multi_actions_are_one_label(sort, one, other):
    model = network_of(f"act a: {sort}; init a({one})|a({other}) + a({other})|a({one});")
    assert len({step.label for step in Stepper(model).steps(model.initial)}) == 1


def test_backs_out_of_a_wrong_choice_and_follows_termination():
    model = network_of("act a, b, c; n: Nat; init a . b + a . tau . c|n(2) + a . tau . b;")
    result = follow(model, "a\r\ntau\n\nn(1 + 1) | c\nTerminate\n")
    assert result.complete
    assert texts(model, [step.label for step in result.moves]) == [
        "a",
        "tau",
        "c|n(2)",
        "Terminate",
    ]


def test_says_where_it_is_stuck_and_what_any_run_could_do_there():
    model = network_of("act a, b, c, d; init a . a . b + a . c + a . a . d;")
    result = follow(model, "a\na\nc\nb")
    assert len(result.moves) == 2
    assert texts(model, [result.stuck]) == ["c"]
    assert texts(model, result.possible) == ["b", "d"]
    assert texts(model, follow(model, "b").possible) == ["a"]
    assert follow(model, "").complete


def test_overloads_match_by_what_they_read():
    model = network_of("sort D = struct d0; act a: D; a: Nat; a: Int; init a(d0) . a(1 - 1);")
    assert follow(model, "a(d0)\na(0)").complete
    assert follow(model, "a(0)").moves == []


def test_a_bad_line_is_reported_at_its_place():
    with pytest.raises(InputError, match=r"run\.trc:2:1: error"):
        follow(network_of("act a; init a;"), "a\nb\n")


def test_an_error_comes_with_the_steps_before_it():
    model = network_of("act a: Nat; proc P(l: List(Nat)) = a(head(l)) . P(tail(l)); init P([4]);")
    with pytest.raises(EvaluationError) as caught:
        follow(model, "a(4)\na(5)")
    assert caught.value.trace == ["a(4)"]


MANY_SILENT = f"act a, b; init allow({{a, b}}, a . a || {' || '.join(['tau . delta'] * 40)});"


def test_sets_of_silent_steps_are_tried_only_when_needed():
    model = network_of(MANY_SILENT)
    result = follow(model, "tau\n" * 20 + "a\n" + "tau\n" * 20 + "a\n")
    assert [len(move.changes) for move in result.moves] == [1] * 42
    stepper, last = Stepper(model), steps_of(model, result)[-2].target
    steps = [
        s for r in stepper.rules_at(model.initial) for s in stepper.between(model.initial, last, r)
    ]
    assert [len(step.agents) for step in steps] == [41]


def test_a_trace_that_fits_too_many_runs_to_try_is_followed_on_sets():
    found = loads(MANY_SILENT).replay(["tau", "b"])
    assert (found.trace, found.stuck, found.possible) == (["tau"], "b", ("tau", "a"))


def test_a_run_is_found_or_denied_among_too_many_multi_actions_to_list():
    model = network_of(f"act a, b; init {' || '.join(['a . b'] * 40)};")
    assert follow(model, "a\nb\na").complete
    assert follow(model, "a|a\nb|a|b").complete
    stuck = follow(model, "a\nb|b")
    assert (len(stuck.moves), texts(model, stuck.possible)) == (1, ["a", "b"])


@pytest.mark.skipif(not DIRAC.exists(), reason="the shared models are not there")
def test_replays_a_long_walk_through_dirac():
    model = network_of(DIRAC.read_text())
    stepper, state, walk = Stepper(model), model.initial, []
    for number in range(400):
        steps = stepper.steps(state)
        step = steps[number * 7919 % len(steps)]
        state = step.target
        walk.append(step.label)
    assert walk.count(()) > 50
    trace = "\n".join(texts(model, walk))
    assert [step.label for step in follow(model, trace).moves] == walk
    assert len(follow(model, f"{trace}\nfound([], [])").moves) == len(walk)
