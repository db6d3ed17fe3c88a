"""Verdicts come when they are known, and no formula starves another. Limits are on counted work."""

import random
from importlib.util import find_spec

import pytest

from tests.support.examples import DIRAC
from tests.support.networks import random_network
from tests.support.predicate_formulas import PredicateWriter, ReadingNaive
from tests.support.tuning import tune
from wms_symbolic import StateSpace, load, ltl
from wms_symbolic.errors import EvaluationError, TimedOut, Undecided
from wms_symbolic.system.monitor import Monitor

# 2^20 states, each with a label of its own.
POOL = """
act add, remove: Nat; show: FSet(Nat);
proc Pool(s: FSet(Nat)) = sum i: Nat . (i < 20 && !(i in s)) -> add(i) . Pool(s + {i})
                        + sum i: Nat . (i < 20 && i in s) -> remove(i) . Pool(s - {i})
                        + show(s) . Pool();
init Pool({});
"""
ENDLESS = """
act tick, ring; show: Nat;
proc Clock(n: Nat) = tick . Clock(n + 1) + show(n) . Clock(n) + (n == 60) -> ring . Clock(n);
init Clock(0);
"""
FAR = "act a, b; proc P(n: Nat) = (n < 1000000) -> a . P(n + 1) <> b . delta; init P(0);"
TWO = "act a, b; proc P = a . b . P; init P;"
BROKEN = """
act a, b; c: Nat;
proc P(n: Nat) = (n < 9) -> a . P(n + 1) + (n == 2) -> b . P(n)
               + (n == 9) -> c(n) . P(head(tail([n])));
init P(0);
"""
MANY_INSTANCES = "nu X(k: Nat = 0). val(k < 15000) => [true]X(k + 1)"


class Budget(Monitor):
    """Its time is up after so much work."""

    def __init__(self, work):
        super().__init__()
        self.work = work

    def check(self):
        if self.meter.total > self.work:
            raise TimedOut("the work is used up")
        super().check()


def outcomes(subject, *formulas):
    return [(index, verdict.holds) for index, verdict in subject.verdicts(*formulas)]


@pytest.fixture
def short_turns(monkeypatch):
    tune(monkeypatch, first_turn=20_000)


@pytest.mark.parametrize(("jobs", "work"), [(2, 3e6), (5, 5e6)])
def test_shallow_violation_costs_little_in_a_huge_space(jobs, work):
    space = StateSpace(load(DIRAC, {"jobs": jobs}), monitor=Budget(work))
    result = space.check(DIRAC.parent / "properties" / "no-zombie-jobs.mcf")
    assert (result.holds, len(result.trace), result.notes) == (False, 7, ())


def test_shallow_violation_does_not_wait_for_the_labels_of_all_states(model, monkeypatch):
    tune(monkeypatch, first_turn=100_000)
    subject = model(POOL, monitor=Budget(3e6))
    subject.space.explore()
    verdict = subject.check("[true*.exists s: FSet(Nat). show(s) && val(#s == 2)]false")
    assert (verdict.holds, len(verdict.steps), verdict.notes) == (False, 3, ())


def test_invariant_that_holds_costs_little_more_than_the_search(model, short_turns):
    text = ENDLESS.replace("= tick", "= (n < 400) -> tick").replace("n + 1", "n + 1 + n * n mod 2")
    alone, subject = model(text), model(text)
    alone.space.explore()
    assert subject.check("[true*]val(Clock.n < 500)").holds
    assert (
        100_000 < alone.space.meter.work < subject.space.meter.work < 1.5 * alone.space.meter.work
    )


def test_quick_verdicts_come_in_the_order_given(model):
    formulas = ["[true*.b]false", "true", "[true*]<true>true", "<b>true", "false"]
    assert outcomes(model(TWO), *formulas) == list(enumerate([False, True, True, False, False]))


def test_formula_that_needs_all_states_does_not_hold_up_the_others(model, short_turns):
    subject = model(ENDLESS, monitor=Budget(3e6))
    found = outcomes(subject, "[true*]<tick>true", "[true*.ring]false", "<tick>true", "true")
    assert found == [(2, True), (3, True), (1, False), (0, None)]


def test_hard_formula_in_near_arenas_does_not_hold_up_the_others(model, short_turns):
    subject = model(ENDLESS, monitor=Budget(3e6))
    hard = "nu X(k: Nat = 0). val(k < 10000000) => (X(k + 1) && [tick]X(k + 1))"
    assert outcomes(subject, hard, "[true*.ring]false") == [(1, False), (0, None)]


@pytest.mark.parametrize(
    ("text", "hard", "easy"),
    [
        (TWO, MANY_INSTANCES, "[true*.b]false"),
        (POOL, "[true*.exists s: FSet(Nat). show(s) && val(#s > 20)]false", "[add(1).add(2)]false"),
        (BROKEN, "nu X(k: Nat = 0). val(k < 15000) => (X(k + 1) && <a>true)", "[a.a.b]false"),
    ],
    ids=["instances", "labels", "after an error"],
)
def test_hard_formulas_do_not_starve_an_easy_one(model, short_turns, text, hard, easy):
    subject = model(text, monitor=Budget(700_000))
    assert outcomes(subject, hard, hard, easy) == [(2, False), (0, None), (1, None)]


def test_verdict_survives_a_limit_that_strikes_in_the_search_for_its_trace(model, monkeypatch):
    tune(monkeypatch, first_turn=20_000, far_layers=10**9)
    subject = model(FAR, monitor=Budget(1.5e6))
    (_, easy), (_, far) = subject.verdicts("[true*.b]false", "<a.a>true")
    assert (easy.holds, len(easy.steps)) == (True, 2)
    assert (far.holds, far.steps, far.explanation) == (False, None, "No trace was found in time.")


def test_invariant_fails_as_soon_as_the_search_has_a_state_that_breaks_it(model, short_turns):
    verdict = model(ENDLESS, monitor=Budget(2e6)).check("[true*]val(Clock.n < 1000000000)")
    assert (verdict.holds, verdict.steps) == (False, None)


def test_only_formula_of_a_small_space_is_never_cut_short(model, monkeypatch):
    def work(first_turn):
        tune(monkeypatch, first_turn=first_turn)
        subject = model(TWO)
        subject.space.explore()
        assert subject.check(MANY_INSTANCES.replace("15000", "300")).holds
        return subject.space.meter.work

    assert work(100) == work(10**9)


def test_error_and_refusal_cost_the_others_nothing(model):
    refused = "exists n: Nat. <c(n * n + 1)>true || [a]val(n * n == 2)"
    found = dict(model(BROKEN).verdicts("[true*]<true>true", refused, "[true*.b]false"))
    assert isinstance(found[0].error, EvaluationError)
    assert isinstance(found[1].error, Undecided)
    assert (found[2].holds, len(found[2].steps)) == (False, 3)


def test_linear_time_formula_is_decided_on_the_states_before_an_error(tmp_path):
    (path := tmp_path / "broken.mcrl2").write_text(BROKEN)
    space = StateSpace(load(path))
    assert space.check(ltl("G !{b}")).holds is False
    with pytest.raises(EvaluationError):
        space.check(ltl("G !{c(3)}"))


@pytest.mark.parametrize("share", [0.2, 1000])
@pytest.mark.parametrize("seed", range(8))
def test_outcomes_do_not_depend_on_where_the_work_is_cut(model, monkeypatch, seed, share):
    text = random_network(seed, max_transitions=150)
    patient = model(text)
    naive = ReadingNaive(patient.network)
    writer = PredicateWriter(random.Random(seed), naive)
    paths = [f"true*.{writer.path(2)}.{writer.multi_action(())}" for _ in range(4)]
    paths.append(f"({writer.action(1)})*.{writer.path(1)}.{writer.multi_action(())}")
    shortest = [*[f"[{path}]false" for path in paths], f"<{paths[0]}>true"]
    others = [f"[{writer.path(2)}.true*]{writer.state(1 + n % 2)}" for n in range(6)]
    formulas = [*shortest, *others, writer.alternating(2)]
    expected = dict(patient.verdicts(*formulas))
    engine = "cudd" if seed % 2 and find_spec("dd.cudd") else "oxidd"
    tune(monkeypatch, first_turn=50, early_share=share, few_states=0, kept_closure_work=0)
    for index, verdict in model(text, engine=engine).verdicts(*formulas):
        other = expected.pop(index)
        if not isinstance(other.error or verdict.error, Undecided):
            assert verdict.holds is other.holds, formulas[index]
        assert naive.is_path((*(verdict.steps or ()), *verdict.loop))
        if index < len(shortest):
            assert len(verdict.steps or ()) == len(other.steps or ()), formulas[index]
    assert not expected
