import pytest

from tests.support import examples
from tests.support.command import tool
from tests.support.examples import WMAGENT
from wms_symbolic import load

STATE = "state(Store.table . 0)"
RACES = {
    "cleanout-is-final": 11,
    "cleanout-is-reached": 9,
    "cleanout-stays-reachable": 9,
    "finished-never-killed": 16,
    "killed-has-no-batch-job": 10,
    "killed-stays-dead": 9,
    "no-deadlock": 11,
    "only-allowed-changes": 9,
    "task-archived-last": 13,
}


@pytest.mark.parametrize(("atomic", "states", "races"), [(True, 149, {}), (False, 802, RACES)])
def test_only_polling_has_races(atomic, states, races):
    model = load(WMAGENT, {"atomic": atomic})
    space = model.explore()
    assert (space.count(), examples.failures(space, WMAGENT), model.warnings) == (states, races, [])


@pytest.mark.parametrize("atomic", ["true", "false"])
def test_the_stepper_agrees(atomic):
    text = examples.edited(WMAGENT, atomic=atomic, max_retries=0)
    examples.assert_stepper_agrees(text, WMAGENT, examples.properties(WMAGENT), STATE, "State")


@pytest.mark.parametrize("atomic", ["true", "false"])
def test_mcrl2_agrees(atomic, tmp_path):
    """Each formula costs mCRL2 a whole exploration, so these few stand for all."""
    text = examples.edited(WMAGENT, atomic=atomic, max_retries=0)
    some = examples.formulas(WMAGENT, "killed-stays-dead", "finished-never-killed")
    examples.assert_mcrl2_agrees(text, some, tmp_path)
    for file in examples.properties(WMAGENT):
        tool("lps2pbes", "-f", file, tmp_path / "m.lps", tmp_path / "m.pbes")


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
