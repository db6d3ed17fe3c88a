"""The DIRAC example: its known answers, and small parts of it beside the stepper and mCRL2."""

import re

import pytest

from tests.support import examples
from tests.support.command import tool
from tests.support.examples import DIRAC
from tests.support.networks import explicit
from wms_symbolic import EvaluationError, load, loads

STATUS = "status(Store.table . 0)"
EXITING_PILOT = {"job-agent-stays-available": 15, "no-job-stuck": 13}
UNHEEDING_PILOT = {"killed-never-runs": 22, "early-kill-never-runs": 22}
REPAIR = {"keep_final": "true", "stops": "AtStart"}

OPTIMISERS = "Store([]) || JobManager(0) || UserApi || JobPathAgent || SanityAgent"
WORKER = "Store([job(Waiting, AwaitingPilot)]) || UserApi || JobAgent"
ON_OPTIMISERS = examples.formulas(DIRAC, "no-zombie-jobs", "no-deadlock")
ON_WORKER = examples.formulas(
    DIRAC, "killed-stays-killed", "killed-never-runs", "early-kill-never-runs"
)

# mCRL2 cannot see where the pilot is. With one job and one pilot, the labels tell.
AFTER_A_KILL = """[true* . (exists t: Table . state(t) && val(is_at(t, 0, Killed, Any))) .
    (!write(User, [0], Received, Requeued))* . {} run_payload] false"""
BY_LABELS = {
    "killed-never-runs": AFTER_A_KILL.format(""),
    "early-kill-never-runs": AFTER_A_KILL.format(
        "write(Wrapper, [0], Running, Executing) . (!write(User, [0], Received, Requeued))* ."
    ),
}


def only(agents, **constants):
    text = examples.edited(DIRAC, **constants)
    return re.sub(r"Store\(\[\]\) \|\|.*CleaningAgent", agents, text, flags=re.DOTALL)


def for_mcrl2(file, folder):
    """The same property, with the action `state` in place of each predicate."""
    text = BY_LABELS.get(file.stem) or re.sub(
        r"val\((!?is_at\()Store\.table([^()]*\))\)",
        r"(<exists t: Table . state(t) && val(\1t\2)> true)",
        file.read_text(),
    )
    (folder / file.name).write_text(text)
    return folder / file.name


def failures(space):
    results = list(space.check_all(sorted(DIRAC.parent.glob("properties/*.mcf"))))
    assert None not in [result.holds for result in results]
    return {result.name: len(result.trace) for result in results if not result.holds}


@pytest.mark.parametrize(
    ("constants", "states", "races", "violations"),
    [
        (
            {},
            155_034_776,
            {
                "no-zombie-jobs": 7,
                "killed-stays-killed": 5,
                "failed-never-done": 30,
                "done-never-failed": 30,
                "removed-stays-removed": 7,
            },
            110,
        ),
        ({"discipline": "Atomic"}, 95_369_180, {}, 0),
    ],
)
def test_which_races_a_discipline_leaves(constants, states, races, violations):
    model = load(DIRAC, constants)
    space = model.explore()
    assert (space.count(), model.warnings) == (states, [])
    assert failures(space) == races | EXITING_PILOT | UNHEEDING_PILOT
    found = space.lifecycle(STATUS, examples.table(DIRAC), traces=False)
    assert len(found.violations) == violations


def test_failed_never_done_needs_more_than_atomic_writes_if_the_pilot_returns():
    (file,) = examples.formulas(DIRAC, "failed-never-done")
    constants = {"discipline": "Atomic", "returning": True}
    assert "write(Wrapper, [0], Received, Requeued)" in load(DIRAC, constants).check(file).trace
    assert load(DIRAC, constants | {"keep_final": True}).check(file).holds


def test_the_default_constants_keep_their_transitions():
    assert load(DIRAC).explore().transitions() == 2_584_252_832


def test_fairness_does_not_oblige_an_idle_user_to_rescue_a_waiting_job():
    file = DIRAC.parent / "properties" / "waiting-gets-a-pilot.ltl"
    settings = {"idle_user": True}, {"returning": True}
    assert [load(DIRAC, each).check(file).holds for each in settings] == [False, True]


@pytest.mark.parametrize(
    ("name", "needed"),
    [("killed-gets-removed", " || CleaningAgent"), ("waiting-gets-a-pilot", " || JobAgent")],
)
def test_a_liveness_property_fails_without_the_agent_that_it_needs(name, needed):
    file = DIRAC.parent / "properties" / f"{name}.ltl"
    agents = f"{WORKER} || CleaningAgent"
    texts = (
        only(each, returning="true", **REPAIR) for each in (agents, agents.replace(needed, ""))
    )
    assert [loads(text).check(file).holds for text in texts] == [True, False]


@pytest.mark.parametrize("constants", [{}, {"discipline": "Atomic"}])
def test_the_properties_by_actions_have_the_verdicts_of_their_namesakes(constants):
    space = load(DIRAC, constants).explore()
    files = sorted(DIRAC.parent.glob("by-actions/*"))
    namesakes = examples.formulas(DIRAC, *(file.stem for file in files))
    assert len(files) == 4
    assert [space.check(file).holds for file in files] == [space.check(f).holds for f in namesakes]


@pytest.mark.parametrize("agents", [OPTIMISERS, WORKER])
def test_careless_answers_only_add_transitions(agents):
    def transitions(careless):
        text = only(agents, discipline="Reread", careless=careless, **REPAIR)
        return explicit(loads(text).network).transitions

    assert transitions("false") < transitions("true")


def test_more_pilots_than_the_model_has_are_an_error():
    with pytest.raises(EvaluationError, match="is_present"):
        load(DIRAC, {"pilots": 4}).explore()


SMALL = [
    *((OPTIMISERS, ON_OPTIMISERS, {"discipline": each}) for each in ("Blind", "Reread", "Atomic")),
    (OPTIMISERS, ON_OPTIMISERS[:1], {"careless": "true", "keep_final": "true"}),
    (WORKER, ON_WORKER, {"heartbeats": "true", "returning": "true", **REPAIR}),
    (WORKER, ON_WORKER, {"discipline": "Atomic", "stops": "AtMatch"}),
]


@pytest.mark.parametrize(("agents", "formulas", "constants"), SMALL)
def test_the_stepper_agrees_on_some_of_the_agents(agents, formulas, constants, tmp_path):
    observing = [for_mcrl2(file, tmp_path) for file in formulas]
    examples.assert_stepper_agrees(only(agents, **constants), DIRAC, observing, STATUS, "Status")


@pytest.mark.parametrize(("agents", "formulas", "constants"), SMALL)
def test_mcrl2_agrees_on_some_of_the_agents(agents, formulas, constants, tmp_path):
    text, observing = only(agents, **constants), [for_mcrl2(file, tmp_path) for file in formulas]
    examples.assert_mcrl2_agrees(text, observing, tmp_path)
    space = loads(text).explore()
    for ours, theirs in zip(formulas, observing, strict=True):
        assert space.check(ours).holds == space.check(theirs).holds, ours.name


def test_mcrl2_counts_the_same_states_for_two_pilots(tmp_path):
    agents = "Store([job(Waiting, AwaitingPilot)]) || JobAgent || OtherAgent(2)"
    examples.assert_mcrl2_agrees(only(agents, pilots=2, **REPAIR), [], tmp_path)


def test_mcrl2_accepts_the_whole_model_and_its_properties_on_actions(tmp_path):
    tool("mcrl22lps", "-n", DIRAC, tmp_path / "m.lps")
    for file in DIRAC.parent.glob("properties/*.mcf"):
        formula = for_mcrl2(file, tmp_path)
        tool("lps2pbes", "-f", formula, tmp_path / "m.lps", formula.with_suffix(".pbes"))
    assert len(list(tmp_path.glob("*.pbes"))) == 10


def test_the_model_has_the_table_of_allowed_changes():
    copy = examples.changes_in(DIRAC.read_text(), r"successors\((\w+)\) *= \[(.*)\]")
    assert len(copy) == 54
    assert copy == examples.permitted(DIRAC)
