"""Invariants, linear time, expectations and reports from Python."""

import pickle
from pathlib import Path

import pytest

from tests.support.command import ENDLESS
from tests.support.door import DOOR, FEW_VISITS, NO_VALUE, ONE_INSIDE, SERVED, STARVES, write_files
from wms_symbolic import EvaluationError, InputError, StateSpace, invariant, loads, ltl
from wms_symbolic.api.expectations import expectation
from wms_symbolic.errors import Source


@pytest.fixture
def space(tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    return loads(DOOR).explore()


def test_each_way_to_give_a_formula(space):
    Path("served.txt").write_text(SERVED)
    given = [Path("starves.ltl"), "served.ltl", ltl("starves.ltl"), ltl(Path("served.txt"))]
    given += [ltl(STARVES), invariant(FEW_VISITS, "few"), invariant(ONE_INSIDE), "live.mcf"]
    assert [(result.name, result.holds) for result in space.check_all(given)] == [
        *[("starves", False), ("served", True)] * 2,
        *[(STARVES, False), ("few", False), (ONE_INSIDE, True), ("live", True)],
    ]


def test_a_lasso_is_shown_replayed_and_pickled(space):
    result = space.model.check(ltl(STARVES, name="<Ann>"))
    assert space.model.replay(result.evidence).complete
    shown = result._repr_html_()
    assert "&lt;Ann&gt;" in shown and STARVES in shown and "Loop of 2 steps" in shown
    assert pickle.loads(pickle.dumps(result)) == result


def test_check_raises_the_error_that_check_all_gives_as_a_refusal(space):
    with pytest.raises(EvaluationError) as raised:
        space.check(invariant(NO_VALUE))
    refused, other = space.check_all([invariant(NO_VALUE), invariant(ONE_INSIDE)])
    assert (refused.holds, refused.refusal.trace, other.holds) == (None, raised.value.trace, True)


def test_results_can_be_taken_as_they_come():
    space = StateSpace(loads(ENDLESS), timeout=30)
    index, result = next(space.check_as_completed(["[true*]<true>true", invariant("hours < 3")]))
    assert (index, result.holds, len(result.trace)) == (1, False, 3)


def test_satisfying_takes_what_is_about_states(space):
    full = space.states.where("Door.visits == 2")
    assert space.satisfying("val(Door.visits == 2)") == full
    assert space.satisfying(invariant("Door.visits > 0")) == space.states.where("visits > 0")
    assert not space.satisfying(invariant(FEW_VISITS))
    with pytest.raises(InputError, match="about runs"):
        space.satisfying("served.ltl")


@pytest.mark.parametrize("call", [lambda s: s.check(["true"]), lambda _: invariant(Path("x"))])
def test_what_is_no_formula_is_refused(space, call):
    with pytest.raises(InputError, match=r"a (list|\w+Path)"):
        call(space)


def test_a_report_follows_the_expectations_and_then_bad_input(space):
    report = Path("r.xml")
    results = space.check_all(["starves.ltl", invariant(FEW_VISITS)], expect=True, junit=report)
    assert 'failures="0" errors="2"' in report.read_text()
    assert [(r.expected, r.as_expected) for r in results] == [(False, True), (True, False)]
    assert 'failures="1" errors="0"' in report.read_text()
    with pytest.raises(InputError):
        space.check_all(["missing.ltl"], junit=report)
    assert "cannot read missing.ltl" in report.read_text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("true", True),
        ("% expect: holds\ntrue", True),
        ("true %expect:fails", False),
        ("% expect : fails, since a write is blind\r% expect: fails\ntrue", False),
        ("% Expect failures of the disk.\n% Expected: every job ends\ntrue", True),
        ("% With `% expect: fails` it would pass.\ntrue", True),
    ],
)
def test_an_expectation_starts_its_comment(text, expected):
    assert expectation(Source("f", text)) is expected


@pytest.mark.parametrize(
    ("comment", "column"),
    [
        ("% expect: fail", 11),
        ("% expect: false", 11),
        ("% expect:", 10),
        ("% expected: fails", 3),
        ("% expect fails", 3),
        ("% exepct: fails here", 3),
        ("% expect = fails", 3),
        ("% expect: holds", 11),
    ],
)
def test_a_misspelt_or_contradicting_expectation_has_its_position(comment, column):
    with pytest.raises(InputError) as raised:
        expectation(Source("f", f"% expect: fails\n{comment}\ntrue"))
    assert (raised.value.at.line, raised.value.at.column) == (2, column)
