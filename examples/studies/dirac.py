"""The tables and pictures of docs/dirac.md."""

from examples.studies.runs import (
    EXAMPLES,
    Study,
    lifecycle_picture,
    lifecycle_table,
    own_picture,
    verdict_table,
)

STATUS = "status(Store.table . 0)"
COLUMNS = {
    "Blind": {},
    "Reread": {"discipline": "Reread"},
    "Atomic, forcing": {"discipline": "Atomic", "forcing": True},
    "Atomic": {"discipline": "Atomic"},
}

STUDY = Study(
    EXAMPLES / "dirac" / "wms.mcrl2",
    {
        "verdicts": lambda runs: verdict_table(runs, COLUMNS),
        "lifecycle": lambda runs: lifecycle_table(runs, STATUS, COLUMNS),
        "dirac-blind.svg": lambda runs: lifecycle_picture(runs, STATUS, COLUMNS["Blind"]),
        "dirac-atomic.svg": lambda runs: lifecycle_picture(runs, STATUS, COLUMNS["Atomic"]),
        "dirac-zombie.svg": lambda runs: own_picture(runs.result("no-zombie-jobs", {})),
    },
)
