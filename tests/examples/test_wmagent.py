"""The WMAgent example: its known answers, and small instances beside the stepper and mCRL2."""

import pytest

from tests.support import examples
from tests.support.examples import WMAGENT
from wms_symbolic import load, loads

STATE = "state(Store.table . 0)"
PROPERTIES = sorted(WMAGENT.parent.glob("properties/*"))
COMPARING = {"compare_and_set": "true"}
REPAIRED = COMPARING | {"lock_to_submit": "true", "compare_retries": "true", "repeat_kill": "true"}
LOCKLESS = REPAIRED | {"lock_to_submit": "false", "cancel_refused": "true"}
RACES = {
    "cleanout-is-final": 11,
    "cleanout-is-reached": 9,
    "cleanout-stays-reachable": 9,
    "finished-never-killed": 16,
    "job-is-cleaned-out": 11,
    "kill-cancels-latest-run": 9,
    "kill-misses-no-job": 9,
    "killed-has-no-batch-job": 9,
    "killed-stays-dead": 9,
    "no-deadlock": 11,
    "only-allowed-changes": 9,
    "stray-batch-job-is-cancelled": 15,
    "task-archived-last": 13,
    "task-is-archived": 11,
}
LEFT_BY_COMPARING = {
    "kill-cancels-latest-run": 23,
    "kill-misses-no-job": 7,
    "killed-has-no-batch-job": 9,
    "stray-batch-job-is-cancelled": 16,
}

# mCRL2 and the naive checker have no state predicates.
BY_ACTIONS = {file.stem: file for file in sorted(WMAGENT.parent.glob("by-actions/*"))}


@pytest.mark.parametrize(
    ("constants", "states", "races"),
    [
        ({}, 149, {}),
        ({"atomic": False}, 802, RACES),
        ({"spare_complete": True}, 175, {"kill-misses-no-job": 11}),
        (COMPARING, 1245, LEFT_BY_COMPARING),
        (REPAIRED, 1392, {}),
        (REPAIRED | {"spare_complete": True}, 1296, {}),
        (LOCKLESS, 1442, {"killed-has-no-batch-job": 9}),
        (REPAIRED | {"atomic": True}, 149, {}),
    ],
)
def test_which_races_are_left(constants, states, races):
    model = load(WMAGENT, constants)
    space = model.explore()
    results = list(space.check_all(PROPERTIES))
    assert None not in [result.holds for result in results]
    assert {result.name: len(result.trace) for result in results if not result.holds} == races
    assert (space.count(), model.warnings) == (states, [])


@pytest.mark.parametrize("repair", LOCKLESS)
def test_a_repair_alone_does_not_leave_the_model_atomic(repair):
    assert load(WMAGENT, {repair: True}).check("<true* . select_task> true").holds


def test_a_kill_is_also_lost_on_a_job_that_the_code_can_see():
    """The shortest trace has the kill see `new`, which the code's transaction hides."""
    lost = "<true* . select(Killer, 0, created, killed) . true* . refuse(0, executing, killed)>"
    formula = f"{lost} [true* . (exists s: State . change(0, s, killed))] false"
    assert load(WMAGENT, COMPARING).check(formula).holds


@pytest.mark.parametrize("component", ["JobSubmitter", "JobTracker", "ErrorHandler", "JobArchiver"])
def test_liveness_needs_the_components_and_gets_no_help_from_an_abort(component):
    text = WMAGENT.read_text().replace(f"|| {component}(nothing)", "")
    files = [file for file in PROPERTIES if file.stem in ("job-is-cleaned-out", "task-is-archived")]
    results = loads(text, REPAIRED).explore().check_all(files)
    assert [result.holds for result in results] == [False, False]


def by_actions(text, names):
    """Files with these properties over actions, which have the verdicts of the example's own."""
    space, files = loads(text).explore(), []
    for ours in examples.formulas(WMAGENT, *names):
        files.append(BY_ACTIONS.get(ours.stem, ours))
        assert space.check(files[-1]).holds == space.check(ours).holds, ours.name
    return files


@pytest.mark.parametrize("constants", [{}, {"atomic": "false"}, COMPARING, REPAIRED])
def test_the_stepper_agrees(constants):
    text = examples.edited(WMAGENT, max_retries=0, **constants)
    names = *BY_ACTIONS, "cleanout-is-reached", "no-deadlock", "submissions-are-bounded"
    examples.assert_stepper_agrees(text, WMAGENT, by_actions(text, names), STATE, "State")


@pytest.mark.parametrize(
    ("constants", "names"),
    [
        ({}, ["cleanout-is-reached"]),
        ({"atomic": "false", "max_retries": 0}, ["killed-stays-dead"]),
        (COMPARING, ["kill-cancels-latest-run"]),
        (REPAIRED | {"spare_complete": "true", "max_retries": 0}, ["killed-has-no-batch-job"]),
    ],
)
def test_mcrl2_agrees(constants, names, tmp_path):
    """Each formula costs mCRL2 a whole exploration, so these few stand for all."""
    text = examples.edited(WMAGENT, **constants)
    examples.assert_mcrl2_agrees(text, by_actions(text, names), tmp_path)


def test_the_formula_has_the_table_of_allowed_changes():
    formula = (WMAGENT.parent / "properties" / "only-allowed-changes.mcf").read_text()
    copy = examples.changes_in(formula, r"allowed\((\w+)\) *= \[(.*)\]")
    assert len(copy) == 36
    assert copy == examples.permitted(WMAGENT)


def test_every_race_needs_the_kill():
    space = load(WMAGENT, {"atomic": False}).explore()
    found = space.lifecycle(STATE, examples.table(WMAGENT))
    assert len(found.violations) == 34
    for ends, trace in found.traces.items():
        assert {"killed", "cleanout"} & set(ends)
        assert any(label.startswith("stop(") for label in trace)


@pytest.mark.parametrize("constants", [{}, COMPARING, REPAIRED])
def test_the_changes_are_the_permitted_ones_of_polling(constants):
    polling, other = (
        load(WMAGENT, each).explore().lifecycle(STATE, examples.table(WMAGENT), traces=False)
        for each in ({"atomic": False}, constants)
    )
    dots = {(edge.before, edge.after) for edge in polling.changes if edge.permitted}
    assert {(edge.before, edge.after) for edge in other.changes} == dots
