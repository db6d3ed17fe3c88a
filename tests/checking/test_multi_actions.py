"""Formulas about models whose agents can step together in too many ways to list."""

import pytest

from tests.support.replays import replay
from wms_symbolic.errors import Undecided

SEATS = 9
RING = f"""
act want, give, have, back, got, done, work: Nat;
proc User(n: Nat) = want(n) . want((n + 1) mod {SEATS}) . work(n)
                  . give(n) . give((n + 1) mod {SEATS}) . User(n);
     Tool(n: Nat) = have(n) . back(n) . Tool(n);
init block({{want, give, have, back}}, comm({{want|have -> got, give|back -> done}},
    {" || ".join(f"User({n}) || Tool({n})" for n in range(SEATS))}));
"""


def once_each(count):
    agents = " || ".join(f"P({n})" for n in range(count))
    return f"act a: Nat; proc P(n: Nat) = a(n) . delta; init {agents};"


@pytest.mark.parametrize(
    ("formula", "holds", "length"),
    [
        ("<true*.work(3)>true", True, 3),
        ("<true*.work(9)>true", False, 0),
        ("<true*.work(1)|work(3)>true", True, 3),
        ("<true*.work(1)|work(2)>true", False, 0),
        ("[true*]<true>true", False, 1),
        ("[true*]<true*.work(0)>true", False, 1),
        ("<true.true.work(4)>true", True, 3),
        ("<true.work(4)>true", False, 0),
        ("forall n: Nat. [true*.work(n).work(n)]false", True, 0),
        # `!done(1)` matches `done(1)|got(5)`, so the tool can be given back unseen.
        ("[true*.work(1).(!done(1))*.work(0)]false", False, 6),
        ("[got(0).got(1).work(0).(exists n: Nat. got(n))*.got(0)]false", True, 0),
    ],
)
def test_block_in_place_of_allow(model, formula, holds, length):
    ring = model(RING)
    verdict = ring.check(formula)
    assert (verdict.holds, len(verdict.steps or ()), verdict.notes) == (holds, length, ())
    assert replay(ring.network, [step.label for step in verdict.steps or ()]).complete


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("<!a(0)>[a(0)]false", True),
        ("[!a(0)]<a(0)>true", False),
        ("[exists n: Nat. a(n) && val(n > 0)]<a(0)>true", True),
        ("<true>[true]false", True),
        ("<!exists n: Nat. a(n)>[true]false", True),
        ("[true.true]false", False),
        ("mu X. [true]X", True),
    ],
)
def test_true_and_negations_match_multi_actions(model, formula, holds):
    assert model(once_each(20)).check(formula).holds is holds


def test_a_trace_by_basic_steps_says_that_it_may_be_long(model, monkeypatch):
    monkeypatch.setattr("wms_symbolic.network.rules.repertoire.FEW_RULES", 0)
    monkeypatch.setattr("wms_symbolic.network.rules.joints.RULE_LIMIT", 1000)
    subject = model(once_each(20))
    verdict = subject.check("[true*]<true>true")
    assert (verdict.holds, len(verdict.steps)) == (False, 20)
    assert "may be shorter" in verdict.notes[0]
    assert len(subject.check("<true>[true]false").steps) == 1


def test_actions_that_may_or_may_not_communicate_in_too_many_ways_are_refused(model):
    agents = " || ".join(["s(1) . delta", "r(1) . delta"] * 12)
    subject = model(f"act s, r, c: Nat; init comm({{s|r -> c}}, {agents});")
    assert subject.check("<true*.c(1)>true").holds
    with pytest.raises(Undecided, match="too many ways"):
        subject.check("<!c(1)>true")
