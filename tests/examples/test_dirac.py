import re

import pytest

from tests.support import examples
from tests.support.command import tool
from tests.support.examples import DIRAC
from wms_symbolic import load

STATUS = "status(Store.table . 0)"
LIMITS_OF_THE_MODEL = {"job-agent-stays-available": 15, "no-job-stuck": 13}
SOME = examples.formulas(DIRAC, "no-zombie-jobs", "no-deadlock")


def small(discipline):
    """With only the agents that the first race needs."""
    agents = "Store([]) || JobManager(0) || UserApi || JobPathAgent || SanityAgent"
    text = examples.edited(DIRAC, discipline=discipline)
    return re.sub(r"Store\(\[\]\) \|\|.*CleaningAgent", agents, text, flags=re.DOTALL)


@pytest.mark.parametrize(
    ("constants", "states", "races", "violations"),
    [
        (
            {},
            155_034_776,
            {"no-zombie-jobs": 9, "failed-never-done": 32, "removed-stays-removed": 9},
            110,
        ),
        (
            {"discipline": "Atomic", "forcing": True},
            127_185_248,
            {"no-zombie-jobs": 25, "removed-stays-removed": 9},
            26,
        ),
        ({"discipline": "Atomic"}, 95_369_180, {}, 0),
    ],
)
def test_which_races_a_discipline_leaves(constants, states, races, violations):
    model = load(DIRAC, constants)
    space = model.explore()
    assert (space.count(), model.warnings) == (states, [])
    assert examples.failures(space, DIRAC) == races | LIMITS_OF_THE_MODEL
    found = space.lifecycle(STATUS, examples.table(DIRAC), traces=False)
    assert len(found.violations) == violations


def test_reading_again_closes_neither_race():
    space = load(DIRAC, {"discipline": "Reread"}).explore()
    results = space.check_all(examples.formulas(DIRAC, "no-zombie-jobs", "failed-never-done"))
    assert [(result.holds, len(result.trace)) for result in results] == [(False, 12), (False, 50)]


@pytest.mark.parametrize("discipline", ["Blind", "Reread", "Atomic"])
def test_the_stepper_agrees_on_some_of_the_agents(discipline):
    examples.assert_stepper_agrees(small(discipline), DIRAC, SOME, STATUS, "Status")


@pytest.mark.parametrize("discipline", ["Blind", "Reread", "Atomic"])
def test_mcrl2_agrees_on_some_of_the_agents(discipline, tmp_path):
    examples.assert_mcrl2_agrees(small(discipline), SOME, tmp_path)


def test_mcrl2_accepts_the_whole_model_and_its_properties(tmp_path):
    tool("mcrl22lps", "-n", DIRAC, tmp_path / "m.lps")
    for file in examples.properties(DIRAC):
        tool("lps2pbes", "-f", file, tmp_path / "m.lps", tmp_path / f"{file.stem}.pbes")
    assert len(list(tmp_path.glob("*.pbes"))) == 6


def test_the_model_has_the_table_of_allowed_changes():
    copy = examples.changes_in(DIRAC.read_text(), r"successors\((\w+)\) *= \[(.*)\]")
    assert len(copy) == 54
    assert copy == examples.permitted(DIRAC)
