"""The tables and pictures of docs/wmagent.md."""

from itertools import combinations
from typing import NamedTuple

from examples.studies.runs import (
    EXAMPLES,
    Study,
    coverage_table,
    lifecycle_picture,
    lifecycle_table,
    markdown,
    quoted,
    verdict,
    verdict_table,
)


def on(*names):
    return dict.fromkeys(names, True)


STATE = "state(Store.table . 0)"
POLLING = {"atomic": False}
SPARING = on("spare_complete")
COMPARING = on("compare_and_set")
REPAIRED = on("compare_and_set", "lock_to_submit", "compare_retries", "repeat_kill")
CHANGES = [*REPAIRED, "cancel_refused"]
COLUMNS = {
    "Atomic": on("optional_stop"),
    "Polling": POLLING,
    "Compare-and-set": COMPARING,
    "Repaired": REPAIRED,
}
SCALE = 1, 2, 3, 4, 5, 7, 12
PROVED = (1, 3), (2, 3), (3, 1)  # jobs and retries


class Race(NamedTuple):
    """`broken` fails under a `setting` of COLUMNS. Under `repair` it holds, up to `jobs`."""

    name: str
    story: str
    broken: str
    setting: str
    remedy: str
    repair: dict
    jobs: int


BY_COMPARING = {"remedy": "compare_and_set", "repair": COMPARING, "jobs": 5}
BY_ALL = {"repair": REPAIRED, "jobs": 5}
RACES = [
    Race(
        "A killed job comes back",
        "A poller selects a job, the kill writes `killed`, and the poller writes over it",
        "killed-stays-dead",
        "Polling",
        **BY_COMPARING,
    ),
    Race(
        "It then never ends",
        "That poller is the submitter. Its BossAir row has the retry count from before the kill, "
        "so the tracker never finds it",
        "cleanout-stays-reachable",
        "Polling",
        **BY_COMPARING,
    ),
    Race(
        "A result is overwritten",
        "The kill selects a job, the job finishes, and the kill writes `killed`",
        "finished-never-killed",
        "Polling",
        **BY_COMPARING,
    ),
    Race(
        "A killed job is submitted",
        "The kill and the submitter both select a `created` job. The submitter submits it before "
        "it writes, so a refusal comes too late",
        "killed-has-no-batch-job",
        "Compare-and-set",
        "lock_to_submit",
        **BY_ALL,
    ),
    Race(
        "The wrong run is cancelled",
        "The kill cancels an `executing` job's run. The job is retried, and is `executing` again "
        "when the kill writes",
        "kill-cancels-latest-run",
        "Compare-and-set",
        "compare_retries",
        **BY_ALL,
    ),
    Race(
        "The kill is lost",
        "The kill selects a job, the job moves on, and the kill's write is refused",
        "kill-misses-no-job",
        "Compare-and-set",
        "repeat_kill",
        **BY_ALL,
    ),
    Race(
        "The kill skips a job",
        "The kill passes a `complete` job by, and ends. A bad report then has the job retried",
        "kill-misses-no-job",
        "Atomic",
        "repeat_kill",
        **BY_ALL,
    ),
]

# Each step is listed under the first of these constants with which it happens.
PURPOSES = [
    (on("atomic"), "Selecting and writing in one step, which polling replaces"),
    (POLLING, "Selecting and writing later, which an atomic step replaces"),
    (SPARING, "Otherwise the kill takes a `complete` job too"),
    (on("optional_stop"), "It changes no state, and matters only to fairness"),
    (COMPARING, "Only with a repair is a write refused, or a call to the batch system a step"),
    (COMPARING | on("lock_to_submit"), "Otherwise the submitter takes no lock"),
    (COMPARING | on("compare_retries"), "Otherwise the kill does not keep the retry count"),
    (COMPARING | on("repeat_kill"), "Otherwise the kill goes through the jobs once"),
    (COMPARING | on("cancel_refused"), "Otherwise only the kill cancels"),
]


def failing(runs, constants):
    return [name for name in runs.properties if not runs.result(name, constants).holds]


def races(runs):
    def sizes(race):
        return [race.repair | SPARING | {"jobs": n} for n in range(1, race.jobs + 1)]

    # All questions about one space are asked together, since only the latest is kept.
    questions = [(race.broken, each) for race in RACES for each in sizes(race)]
    for name, constants in sorted(questions, key=lambda question: sorted(question[1].items())):
        if not runs.result(name, constants).holds:
            raise AssertionError(f"{name} does not hold with {constants}")

    def row(race):
        steps = verdict(runs.result(race.broken, COLUMNS[race.setting] | SPARING))
        story = f"{race.story}. *{race.setting}*: `{race.broken}` {steps} steps"
        repair = f"{'' if race.repair == COMPARING else '+ '}`{race.remedy}`"
        return race.name, story, repair, race.jobs

    return markdown(["Race", "Shortest story", "Repair", "Proved up to, in jobs"], map(row, RACES))


def proof(runs):
    """Every property, with the four repairs."""
    rows = []
    for constants in ({"jobs": jobs, "max_retries": retries} for jobs, retries in PROVED):
        for spare in False, True:
            each = REPAIRED | constants | {"spare_complete": spare}
            fails = quoted(failing(runs, each)) or "all hold"
            sizes = each["jobs"], each["max_retries"], str(spare).lower()
            rows.append([*sizes, f"{runs.count(each):,}", fails])
    return markdown(["`jobs`", "`max_retries`", "`spare_complete`", "States", "Properties"], rows)


def needed(runs):
    def row(title, constants):
        fails = failing(runs, constants)
        return title, quoted(fails) if len(fails) <= 3 else f"{len(fails)} properties"

    rows = [row(f"Without `{name}`", REPAIRED | {name: False}) for name in REPAIRED]
    lockless = REPAIRED | {"lock_to_submit": False, "cancel_refused": True}
    rows.append(row("`cancel_refused` in place of `lock_to_submit`", lockless))
    return markdown(["The four repairs", "What fails"], rows)


def smallest(runs):
    """Tries every set of changes, but for those that contain one that is already enough."""
    enough = []
    for size in range(1, len(CHANGES) + 1):
        for chosen in combinations(CHANGES, size):
            if not any(set(chosen) > set(each) for each in enough) and all(
                runs.result(name, on(*chosen)).holds for name in runs.properties
            ):
                enough.append(chosen)
    return markdown(
        ["The smallest sets of changes that make all hold"], [[quoted(e)] for e in enough]
    )


def sizes(runs):
    def row(jobs, retries):
        each = ({"jobs": jobs, "max_retries": retries, "atomic": it} for it in (True, False))
        return [jobs, retries, *(f"{runs.count(constants):,}" for constants in each)]

    heads = ["`jobs`", "`max_retries`", "States, atomic", "States, polling"]
    return markdown(heads, [row(jobs, retries) for jobs in (1, 2) for retries in (0, 1, 3)])


def scale(runs):
    counts = (runs.count(POLLING | {"jobs": jobs, "max_retries": 3}) for jobs in SCALE)
    return markdown(["`jobs`", "States"], zip(SCALE, (f"{n:,}" for n in counts), strict=True))


STUDY = Study(
    EXAMPLES / "wmagent" / "wmagent.mcrl2",
    {
        "races": races,
        "verdicts": lambda runs: verdict_table(runs, COLUMNS),
        "needed": needed,
        "smallest": smallest,
        "proof": proof,
        "lifecycle": lambda runs: lifecycle_table(runs, STATE, COLUMNS),
        "coverage": lambda runs: coverage_table(runs, PURPOSES),
        "sizes": sizes,
        "scale": scale,
        "wmagent-polling.svg": lambda runs: lifecycle_picture(runs, STATE, POLLING),
    },
    slow=("races", "proof", "scale"),
)
