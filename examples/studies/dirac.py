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
from wms_symbolic import loads

STATUS = "status(Store.table . 0)"
KEEP_FINAL, AT_START = {"keep_final": True}, {"stops": "AtStart"}
TODAY = {"discipline": "Reread", "returning": True, "heartbeats": True}
REPAIRED = TODAY | KEEP_FINAL | AT_START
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
REPAIRS = {"`keep_final`": TODAY | KEEP_FINAL, "`keep_final` and `stops=AtStart`": REPAIRED}


class Race(NamedTuple):
    """`story` tells one of the shortest counterexamples to `broken` under `setting`."""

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
    ({"returning": False}, "A pilot that has ended shows how, for ever"),
    ({"returning": True}, "A pilot goes back for more work"),
    ({"discipline": "Reread"}, "Only this discipline checks in one step and writes in another"),
    ({"heartbeats": True}, "A payload during which a heartbeat is sent"),
    ({"stops": "AtMatch"}, "A pilot learns that its claim was refused"),
    (AT_START, "A wrapper learns that its last report was refused"),
    ({"discipline": "Reread", "careless": True}, "The store's additional answers, for proofs"),
]

# What makes the example count the states of the published model: a pattern, and its replacement.
FIRST_JOB_ONLY = [(r"\(id < jobs\) -> pick", "(id == 0) -> pick")]
REMEMBERING = [
    (r"Exited\(cleanly: Bool\)", "Exited(ids: Ids, cleanly: Bool)"),
    (r"Exited\((true|false)\)", r"Exited(ids, \1)"),
    (r"<> has_exited\(cleanly\)", "<> has_exited(cleanly && ids != [])"),
]


def is_proved(runs, name, constants):
    """Whether a safety property holds at the large size, even among the runs of `careless`."""
    return runs.result(name, constants | LARGE | {"careless": True}).holds


def large_verdict(runs, name, constants):
    """A trace that breaks safety with one job and pilot does so with more, if they can take it."""
    if name not in SAFETY:
        return "no answer"
    small = runs.result(name, constants)
    if small.holds:
        return "holds" if is_proved(runs, name, constants) else "no answer"
    return "fails" if runs.space(constants | LARGE).replay(small.trace) else "no answer"


def verdicts(runs):
    both, names = (TODAY, REPAIRED), list(runs.properties)
    small = [[verdict(runs.result(name, each)) for name in names] for each in both]
    # Replays first and proofs last, since only the latest space is kept.
    order = sorted(names, key=lambda name: runs.result(name, REPAIRED).holds)
    large = [{name: large_verdict(runs, name, each) for name in order} for each in both]
    heads = "Today", "Repaired"
    cells = *small, *(map(column.get, names) for column in large)
    return markdown(
        ["Property", *heads, *(f"{head}, {SIZE}" for head in heads)],
        zip((f"`{name}`" for name in names), *cells, strict=True),
    )


def races(runs):
    for race in RACES:
        if race.repair and not is_proved(runs, race.broken, REPAIRS[race.repair]):
            raise AssertionError(f"{race.repair} does not make {race.broken} hold")
    settings = SETTINGS | {"Today": TODAY, "Repaired": REPAIRED}

    def row(race):
        steps = verdict(runs.result(race.broken, settings[race.setting]))
        story = f"{race.story}. *{race.setting}*: `{race.broken}` {steps} steps"
        return race.name, story, race.repair or "None", SIZE if race.repair else ""

    return markdown(["Race", "Shortest story", "Repair", "Proved up to"], map(row, RACES))


def sizes(runs):
    def count(edits):
        text = runs.model.read_text(encoding="utf-8")
        for pattern, replacement in edits:
            text = re.sub(pattern, replacement, text)
        return loads(text, {"jobs": 2}).explore().count()

    rows = [
        ("This example", count([])),
        ("If the user picks only the first job", count(FIRST_JOB_ONLY)),
        ("If also an ended wrapper keeps its jobs' ids", count(FIRST_JOB_ONLY + REMEMBERING)),
    ]
    return markdown(["Two jobs, one pilot, *Blind*", "States"], ((a, f"{n:,}") for a, n in rows))


STUDY = Study(
    EXAMPLES / "dirac" / "wms.mcrl2",
    {
        "verdicts": verdicts,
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
    slow=("verdicts", "races", "sizes"),
)
