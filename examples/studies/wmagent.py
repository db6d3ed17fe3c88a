"""The tables and pictures of docs/wmagent.md."""

from examples.studies.runs import (
    EXAMPLES,
    Study,
    lifecycle_picture,
    lifecycle_table,
    markdown,
    verdict_table,
)

STATE = "state(Store.table . 0)"
COLUMNS = {
    "Atomic, 1 job": {},
    "Atomic, 2 jobs": {"jobs": 2},
    "Polling, 1 job": {"atomic": False},
    "Polling, 2 jobs": {"atomic": False, "jobs": 2},
}


def sizes(runs):
    def row(jobs, retries):
        each = ({"jobs": jobs, "max_retries": retries, "atomic": it} for it in (True, False))
        return [jobs, retries, *(f"{runs.count(constants):,}" for constants in each)]

    heads = ["`jobs`", "`max_retries`", "States, atomic", "States, polling"]
    return markdown(heads, [row(jobs, retries) for jobs in (1, 2) for retries in (0, 3)])


STUDY = Study(
    EXAMPLES / "wmagent" / "wmagent.mcrl2",
    {
        "verdicts": lambda runs: verdict_table(runs, COLUMNS),
        "lifecycle": lambda runs: lifecycle_table(runs, STATE, COLUMNS),
        "sizes": sizes,
        "wmagent-atomic.svg": lambda runs: lifecycle_picture(runs, STATE, {}),
        "wmagent-polling.svg": lambda runs: lifecycle_picture(runs, STATE, {"atomic": False}),
    },
)
