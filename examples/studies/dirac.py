"""The tables and pictures of docs/dirac.md."""

import re
from typing import NamedTuple

from examples.studies.runs import (
    EXAMPLES,
    Study,
    coverage_table,
    lifecycle_picture,
    lifecycle_table,
    markdown,
    own_picture,
    verdict,
    verdict_table,
)
from wms_symbolic import load, loads, ltl

STATUS = "status(Store.table . 0)"
KEEP_FINAL, AT_START = {"keep_final": True}, {"stops": "AtStart"}
TODAY = {"discipline": "Reread", "returning": True, "heartbeats": True}
REPAIRED = TODAY | KEEP_FINAL | AT_START
BOTH = {"Today": TODAY, "Repaired": REPAIRED}
ATOMIC = {"discipline": "Atomic"}
SETTINGS = {
    "Blind": {},
    "Atomic, forcing": ATOMIC | {"forcing": True},
    "Atomic": ATOMIC,
    "Atomic, returning": ATOMIC | {"returning": True},
    "Atomic, heartbeats": ATOMIC | {"heartbeats": True},
}
HALVES = {
    "`stops=AtStart`": TODAY | AT_START,
    "`keep_final`": TODAY | KEEP_FINAL,
    "`keep_final`, `stops=AtMatch`": TODAY | KEEP_FINAL | {"stops": "AtMatch"},
    "`keep_final`, `stops=AtStart`": REPAIRED,
}
SAFETY = [
    "no-zombie-jobs",
    "killed-stays-killed",
    "failed-never-done",
    "done-never-failed",
    "removed-stays-removed",
    "early-kill-never-runs",
    "killed-never-runs",
]
LARGE = {"jobs": 2, "pilots": 2}
SIZE = "{jobs} jobs and {pilots} pilots".format_map(LARGE)
CARELESS = {"careless": True}
REPAIRS = {"`keep_final`": TODAY | KEEP_FINAL, "`keep_final` and `stops=AtStart`": REPAIRED}


class Race(NamedTuple):
    """`story` has the deciding steps of a shortest counterexample to `broken` under `setting`."""

    name: str
    story: str
    broken: str
    setting: str
    repair: str | None = "`keep_final`"


RACES = [
    Race(
        "The zombie job",
        "An optimiser checks a job's status, the user kills the job, and the optimiser writes",
        "no-zombie-jobs",
        "Today",
    ),
    Race(
        "A killed job is retried",
        "The user kills a job. Its wrapper meets a fault, and reschedules it by force",
        "no-zombie-jobs",
        "Atomic, forcing",
    ),
    Race(
        "A heartbeat undoes a kill",
        "The user kills a job, and its next heartbeat sets it Running",
        "killed-stays-killed",
        "Atomic, heartbeats",
    ),
    Race(
        "Failed, then done",
        "The wrapper checks that it may write Done, the stalled-job agent fails the job, and the "
        "wrapper writes",
        "failed-never-done",
        "Today",
    ),
    Race(
        "Done, then failed",
        "The stalled-job agent selects a slow job, the job finishes, and the agent forces Failed",
        "done-never-failed",
        "Atomic, forcing",
    ),
    Race(
        "A killed job runs",
        "A job is killed just after a pilot is given it. Every report is refused, and the pilot "
        "starts the payload",
        "early-kill-never-runs",
        "Today",
        "`keep_final` and `stops=AtStart`",
    ),
    Race(
        "A kill comes too late",
        "The kill falls between the wrapper's last report and the start of the payload",
        "killed-never-runs",
        "Repaired",
        None,
    ),
]

# Each step is listed under the first of these constants with which it happens.
PURPOSES = [
    (
        {"returning": False},
        "An ended pilot repeats `has_exited`, which tells whether it ended cleanly",
    ),
    ({"idle_user": True}, "It changes no state, and matters only to fairness"),
    ({"returning": True}, "A pilot goes back for more work"),
    ({"discipline": "Reread"}, "Only this discipline checks in one step and writes in another"),
    ({"heartbeats": True}, "A payload during which a heartbeat is sent"),
    ({"stops": "AtMatch"}, "A pilot learns that its claim was refused"),
    (AT_START, "A wrapper learns that its last report was refused"),
    ({"discipline": "Reread", "careless": True}, "The store's additional answers, for proofs"),
]

# An edit of the model is a pattern and its replacement. These give the published model's count.
FIRST_JOB_ONLY = [(r"\(id < jobs\) -> pick", "(id == 0) -> pick")]
REMEMBERING = [
    (r"Exited\(cleanly: Bool\)", "Exited(ids: Ids, cleanly: Bool)"),
    (r"Exited\((true|false)\)", r"Exited(ids, \1)"),
    (r"<> has_exited\(cleanly\)", "<> has_exited(cleanly && ids != [])"),
]

# An agent like StalledJobAgent._kickStuckJobs, and a request agent that annotates only failed jobs.
KICKING = [
    (r"\|\| CleaningAgent", "|| CleaningAgent || KickAgent"),
    (
        "proc UserApi =",
        """proc KickAgent = sum ids: Ids . do_select(StallCheck, Rescheduled, Any, ids) .
          ((ids == []) -> idle(StallCheck) <> Write(StallCheck, ids, Received, Requeued)) .
          KickAgent;
        proc UserApi =""",
    ),
]
ONLY_IF_FAILED = [(r"id in ids(?=, job\(status\(j\), m\))", "id in ids && status(j) == Failed")]

# These only take runs away.
NO_USER = [(r" \|\| UserApi", "")]
IDLE_SECOND_PILOT = [
    (
        r"is_present\(pilot\) -> JobAgent;",
        """is_present(pilot) -> Ask;
        Ask = do_select(Pilot, Waiting, Any, []) . FoundNothing;
        FoundNothing = idle(Pilot) . Ask;""",
    )
]

RESUMABLE = {"Store.table", "JobManager.submitted"}

# Steps after which the first of two jobs is new, the second is gone, and no agent is busy.
SECOND_JOB_REMOVED = [
    "submit",
    "submit",
    "pick(1)",
    "check(User, [1], Deleted, [1])",
    "write(User, [1], Deleted, DeletedByUser)",
    "select(Cleaning, Deleted, Any, [1])",
    "check(Cleaning, [1], Removed, [1])",
    "write(Cleaning, [1], Removed, Any)",
    *(
        step
        for status in ("Done", "Killed", "Failed")
        for step in (f"select(Cleaning, {status}, Any, [])", "idle(Cleaning)")
    ),
]

# A pilot gets to ask for a job, whatever its checks answer. So it does with the true answers.
PILOT_COMES_BACK = """[true*] mu X . (
     <exists ids: Ids . select(Pilot, Waiting, Any, ids)> true
  || <{step}> X
  || (<{check}> true && [{check}] X))""".format(
    step="""idle(Pilot) || get_proxy || run_payload || (exists b: Bool . has_exited(b))
      || exists who: Who, ids: Ids, s: Status, m: Minor .
           val(who in [Pilot, Wrapper]) && (write(who, ids, s, m) || refuse(who, ids, s, m))""",
    check="""exists who: Who, ids, passed: Ids, s: Status .
      val(who in [Pilot, Wrapper]) && check(who, ids, s, passed)""",
)


def edited(runs, edits, constants):
    text = runs.model.read_text(encoding="utf-8")
    for pattern, replacement in edits:
        text, found = re.subn(pattern, replacement, text)
        if not found:
            raise AssertionError(f"the model has no {pattern}")
    return loads(text, constants)


def resumed(runs, steps, edits, constants):
    """The edited model, started in the state to which these steps take the unedited one."""
    model = load(runs.model, constants)
    initial, state = model.simulate().state, model.simulate(start=list(steps)).state
    if busy := {name for name in state if state[name] != initial.get(name)} - RESUMABLE:
        raise AssertionError(f"these steps leave agents busy: {busy}")
    jobs = [f"job({job.status}, {job.minor})" for job in state["Store.table"]]
    start = [
        (r"Store\(\[\]\)", f"Store([{', '.join(jobs)}])"),
        (r"JobManager\(0\)", f"JobManager({len(jobs)})"),
    ]
    return edited(runs, start + edits, constants)


def is_proved(runs, name, constants):
    """Whether a safety property holds at the large size, even among the runs of `careless`."""
    return runs.result(name, constants | LARGE | CARELESS).holds


def stays_stuck(runs, trace, constants):
    """Whether, after this trace, only the user can get the first job removed."""
    removal = "<true*> val(is_at(Store.table, 0, Removed, Any))"
    return resumed(runs, trace, NO_USER, constants).check(removal).holds is False


def fails_with_idle_extras(runs, name, constants):
    """Whether a fair run breaks it, with the second job gone and the second pilot given none.

    The edits keep that pilot from asking while a job waits, so the formula demands its turns.
    """
    text = runs.properties[name].read_text(encoding="utf-8")
    text = text.replace("fair weak;", "fair weak; G F val(OtherAgent_2@FoundNothing) =>")
    model = resumed(runs, SECOND_JOB_REMOVED, FIRST_JOB_ONLY + IDLE_SECOND_PILOT, constants)
    return model.check(ltl(text)).holds is False


def larger_verdict(runs, name, setting, size):
    """Tries to show for this size what holds for one job and one pilot."""
    small, constants = runs.result(name, setting), setting | size
    if runs.properties[name].suffix == ".ltl":
        if size["jobs"] == 1:
            return "holds" if runs.result(name, constants).holds else "fails"
        is_shown = not small.holds and fails_with_idle_extras(runs, name, constants)
    elif name == "no-job-stuck":
        is_shown = not small.holds and stays_stuck(runs, small.trace, constants)
    elif name == "job-agent-stays-available":
        is_shown = small.holds and runs.space(constants | CARELESS).check(PILOT_COMES_BACK).holds
    elif small.holds:
        # That goes for no-deadlock too: where a careless answer is possible, so is the true one.
        is_shown = runs.result(name, constants | CARELESS).holds
    else:
        is_shown = name in SAFETY and load(runs.model, constants).replay(small.trace).complete
    if not is_shown:
        return "not checked"
    return "holds" if small.holds else "fails"


def larger_verdicts(runs):
    names = list(runs.properties)
    # Only the latest space is kept. So the small ones come first, and the careless one last.
    for setting in BOTH.values():
        for name in names:
            runs.result(name, setting)
    order = sorted(names, key=lambda name: runs.properties[name].suffix == ".mcf")
    sizes = {"1 job": LARGE | {"jobs": 1}, "2 jobs": LARGE}
    columns = {
        f"{head}, {jobs}": {name: larger_verdict(runs, name, setting, size) for name in order}
        for jobs, size in sizes.items()
        for head, setting in BOTH.items()
    }
    rows = ([f"`{name}`", *(column[name] for column in columns.values())] for name in names)
    return markdown(["Two pilots", *columns], rows)


def stuck(runs):
    def row(change, edits):
        return change, verdict(edited(runs, edits, REPAIRED).check(runs.properties["no-job-stuck"]))

    rows = [
        row("No change", []),
        row("An agent takes Rescheduled jobs back to Received", KICKING),
        row(
            "Also, the request agent annotates a job only while it is Failed",
            KICKING + ONLY_IF_FAILED,
        ),
    ]
    return markdown(["Added to *Repaired*", "`no-job-stuck`"], rows)


def races(runs):
    for race in RACES:
        if race.repair and not is_proved(runs, race.broken, REPAIRS[race.repair]):
            raise AssertionError(f"{race.repair} does not make {race.broken} hold")
    settings = SETTINGS | BOTH

    def row(race):
        steps = verdict(runs.result(race.broken, settings[race.setting]))
        story = f"{race.story}. *{race.setting}*: `{race.broken}` {steps} steps"
        return race.name, story, race.repair or "None", SIZE if race.repair else ""

    return markdown(["Race", "Shortest story", "Repair", "Proved up to"], map(row, RACES))


def sizes(runs):
    def count(edits):
        return edited(runs, edits, {"jobs": 2}).explore().count()

    rows = [
        ("This example", count([])),
        ("If the user picks only the first job", count(FIRST_JOB_ONLY)),
        ("If also an ended wrapper keeps its jobs' ids", count(FIRST_JOB_ONLY + REMEMBERING)),
    ]
    return markdown(["Two jobs, one pilot, *Blind*", "States"], ((a, f"{n:,}") for a, n in rows))


STUDY = Study(
    EXAMPLES / "dirac" / "wms.mcrl2",
    {
        "verdicts": lambda runs: verdict_table(runs, BOTH),
        "two-pilots": larger_verdicts,
        "stuck": stuck,
        "races": races,
        "halves": lambda runs: verdict_table(
            runs, HALVES, ["no-zombie-jobs", "early-kill-never-runs"]
        ),
        "disciplines": lambda runs: verdict_table(runs, SETTINGS, SAFETY),
        "lifecycle": lambda runs: lifecycle_table(
            runs, STATUS, {"Blind": {}, "Today": TODAY, "Repaired": REPAIRED, "Atomic": ATOMIC}
        ),
        "coverage": lambda runs: coverage_table(runs, PURPOSES),
        "sizes": sizes,
        "dirac-zombie.svg": lambda runs: own_picture(runs.result("no-zombie-jobs", {})),
        "dirac-blind.svg": lambda runs: lifecycle_picture(runs, STATUS, {}),
        "dirac-repaired.svg": lambda runs: lifecycle_picture(runs, STATUS, REPAIRED),
    },
    slow=("verdicts", "two-pilots", "stuck", "races", "sizes"),
)
