"""Traces, lassos, explanations and notes."""

import pytest

from tests.support.tuning import tune
from wms_symbolic.checking.model_checker import satisfying
from wms_symbolic.errors import InputError
from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.tracing import shortest_trace

LIFT = """
act up, down, jam, alarm; at: Nat;
proc Lift(n: Nat) = at(n) . Lift(n) + (n < 4) -> up . Lift(n + 1)
                  + (n > 0) -> down . Lift(Int2Nat(n - 1)) + (n == 3) -> jam . delta;
init Lift(0);
"""

RING = """
act start, left, right, rest, leave;
proc Ring = left . (right . Ring + rest . rest . right . Ring);
init start . (Ring + leave . Ring);
"""

ENDLESS = """
act tick, ring; show: Nat;
proc Clock(n: Nat) = tick . Clock(n + 1) + show(n) . Clock(n);
     Bell(n: Nat) = (n < 6) -> ring . Bell(n + 1);
init allow({tick, ring, show}, Clock(0) || Bell(0));
"""


@pytest.mark.parametrize(
    ("formula", "holds", "trace", "explanation"),
    [
        ("[true*.jam]false", False, "up up up jam", "path that violates `[true*.jam]false`"),
        ("!<true*.jam>true", False, "up up up jam", "path that satisfies `<true*.jam>true`"),
        ("<true*.at(2)>true", True, "up up at(2)", "path that satisfies"),
        ("[true*.jam]false && [true*.at(1)]false", False, "up at(1)", "`[true*.at(1)]false`"),
        ("forall n: Nat. [true*.at(n)]val(n < 2)", False, "up up at(2)", "fails for n = 2"),
        ("[true*]<true>true", False, "up up up jam", "deadlock, where `<true>true` fails"),
        ("[true*]<true*.at(0)>true", False, "up up up jam", "`<true*.at(0)>true` fails"),
        ("[up*](<up>true || <jam>true)", False, "up up up up", "<up>true || <jam>true"),
        (
            "[true*](<jam>true => [up.up]false && [down*.at(2)]false)",
            False,
            "up up up down at(2)",
            "",
        ),
        (
            "nu X(k: Nat = 0). val(k < 2) && [down]X(k + 1) && [up]X(0)",
            False,
            "up up down down",
            "k = 2",
        ),
        ("forall n: Pos. val(n < 3) => <up*.at(n)>true", True, "up at(1)", "one of several"),
        ("nu X. <down>true || X && <down>true && <jam>true || [true]false", False, "", "initial"),
        ("mu X. X || <down>true && (X || <jam>true)", False, "", "initial"),
        ("<down>true", False, "", "In the initial state, `<down>true` fails."),
    ],
)
def test_trace_is_shortest_and_explained(model, formula, holds, trace, explanation):
    lift = model(LIFT)
    verdict = lift.check(formula)
    assert (verdict.holds, lift.labels(verdict.steps), verdict.loop) == (holds, trace.split(), ())
    assert explanation in verdict.explanation


def test_true_invariant_has_no_trace(model):
    verdict = model(LIFT).check("[true*.jam][true]false")
    assert (verdict.holds, verdict.steps, verdict.notes) == (True, None, ())


@pytest.mark.parametrize(
    ("formula", "holds", "loop"),
    [
        ("[start] mu X. [!rest]X && <true>true", False, "left right"),
        ("mu X. nu Y. [rest]X && [!rest]Y", False, "left rest rest right"),
        ("nu X. mu Y. <rest>X || <!rest>Y", True, "left rest rest right"),
        (
            "mu X(b: Bool = true). [right]X(!b) && [!right && !rest]X(b) && [leave]val(b)",
            False,
            "left right " * 2,
        ),
    ],
)
def test_liveness_is_shown_by_a_lasso(model, formula, holds, loop):
    ring = model(RING)
    verdict = ring.check(formula)
    assert (verdict.holds, sorted(ring.labels(verdict.loop))) == (holds, sorted(loop.split()))
    assert verdict.steps[-1].target == verdict.loop[0].source == verdict.loop[-1].target
    assert "for ever" in verdict.explanation


def test_lasso_passes_by_what_only_leads_to_a_cycle(model):
    line = model("act a, b; proc B = b . b . B; init a . a . a . B;")
    verdict = line.check("mu X. [true]X")
    assert (line.labels(verdict.steps), line.labels(verdict.loop)) == (["a"] * 3, ["b"] * 2)


def test_liveness_fails_at_a_deadlock(model):
    lift = model(LIFT)
    verdict = lift.check("mu X. [!at(4)]X && <true>true")
    assert (lift.labels(verdict.steps), verdict.loop) == (["up", "up", "up", "jam"], ())


@pytest.mark.parametrize(
    ("formula", "absent"),
    [
        ("[true*.alarm.true*.up]false", "alarm"),
        ("[true*.at(7)]<jam>true", "at(7)"),
        ("forall n: Nat. !<true*.at(n + 5)>true", "at(n + 5)"),
        ("forall n: Nat. [true*.at(n)]<!alarm>true", None),
    ],
)
def test_note_names_an_action_that_never_occurs(model, formula, absent):
    verdict = model(LIFT).check(formula)
    assert verdict.holds
    assert [note.split("`")[1] for note in verdict.notes] == ([absent] if absent else [])


def test_shortest_trace_takes_joint_steps(model):
    pair = model("act a, b; init a . a . delta || b . delta;")
    stuck = satisfying(pair.space, pair.read("[true]false"))
    assert sorted(pair.labels(shortest_trace(pair.space, stuck))) == ["a", "a|b"]
    assert shortest_trace(pair.space, pair.space.reached) == ()
    with pytest.raises(InputError, match="empty"):
        shortest_trace(pair.space, pair.space.empty)


@pytest.fixture
def impatient(monkeypatch):
    tune(monkeypatch, first_turn=30_000, early_share=2)


@pytest.mark.parametrize(
    ("formula", "holds", "length"),
    [
        ("[true*.ring.true*.show(9)]false", False, 11),
        ("<true*.show(20)>true", True, 21),
        ("forall n: Nat. [true*.show(n)]val(n < 12)", False, 13),
        ("[true*]<ring>true", False, 6),
        ("[true*]exists n: Nat. <show(n)>val(n < 5)", False, 5),
        ("nu X(k: Nat = 0). val(k < 6) && [ring]X(k + 1) && [!ring]X(k)", False, 6),
    ],
)
def test_infinite_model_is_decided_by_a_finite_trace(model, impatient, formula, holds, length):
    verdict = model(ENDLESS, monitor=Monitor(timeout=30)).check(formula)
    assert (verdict.holds, len(verdict.steps), verdict.notes) == (holds, length, ())


def test_limit_leaves_open_what_needs_all_states(model, impatient):
    endless = model(ENDLESS, monitor=Monitor(timeout=0.7))
    verdicts = endless.check_all(
        "[true*]<true>true",
        "forall n: Nat. [true*.show(n)]val(n < 1000000)",
        "<true*.show(1000000)>true",
        "[ring]false",
    )
    assert [verdict.holds for verdict in verdicts] == [None, None, None, False]


def test_early_search_uses_the_chosen_engine(model, impatient, monkeypatch):
    pytest.importorskip("dd.cudd", reason="this build of dd has no CUDD")
    monkeypatch.delattr("wms_symbolic.symbolic.bdd.engine_oxidd.Oxidd")
    verdict = model(ENDLESS, engine="cudd", monitor=Monitor(timeout=30)).check("[ring.ring]false")
    assert (verdict.holds, len(verdict.steps)) == (False, 2)


def test_costly_property_does_not_hold_up_an_early_answer(model, impatient, monkeypatch):
    tune(monkeypatch, base_instances=10**9, most_instances=10**9)
    endless = model(ENDLESS, monitor=Monitor(timeout=1.5))
    costly = "nu X(n: Nat = 0). (val(n >= 0) && X(n + 1) && <tick>true)"
    verdicts = endless.check_all(costly, "[ring]false")
    assert [verdict.holds for verdict in verdicts] == [None, False]


@pytest.mark.parametrize(
    ("formula", "explanation"),
    [
        ("forall l: List(Nat). val(#l < 3)", "`val(#l < 3)` fails for l = [0, 0, 0]."),
        ("[up] forall m, n: Nat. val(m * n != 6)", "fails for m = 1, n = 6."),
        ("forall n: Nat. exists m: Nat. val(m + 1 == n)", "fails for n = 0."),
    ],
)
def test_quantifier_over_data_alone_names_its_counterexample(model, formula, explanation):
    verdict = model(LIFT).check(formula)
    assert verdict.holds is False
    assert verdict.explanation.endswith(explanation)
