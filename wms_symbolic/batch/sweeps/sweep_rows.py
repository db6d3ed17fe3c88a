"""The results of a sweep, and their forms as a table, CSV and JSON."""

import csv
import io
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from wms_symbolic import __version__
from wms_symbolic.batch.running.own_runs import Row
from wms_symbolic.batch.sweeps.plotting import claim_plot, save_plot
from wms_symbolic.reports.files.outputs import Outputs
from wms_symbolic.reports.wording import digits, readable, table

FORMAT = "wms-symbolic-sweep"
VERSION = 2
FIRST_RELEASE = "0.1.0"  # the only one that wrote version 1
MIB = 1 << 20
# The columns of CSV beside the constants and the verdicts, and the prefixes that keep those apart.
FIELDS = (
    *("status", "states", "counted"),
    *("seconds", "memory", "message", "timeout", "memory_limit", "release"),
)
STAMP, VERDICT, CONSTANT = "format", "holds:", "constant:"
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_RISKY = re.compile(r"(?!-\d+\Z)[-=+@\t\r']")


class Sweep(NamedTuple):
    """The rows of a sweep, in the grid's order. `str(sweep)` is their table.

    `fingerprint` stands for all but the values and limits: the model, the formulas and the engine.
    """

    model: str
    constants: Sequence[str]
    formulas: Sequence[str]
    fingerprint: str
    rows: Sequence[Row] = ()

    def __str__(self) -> str:
        header = [*self.constants, "states", *self.formulas, "time", "memory", ""]
        lines = [header, *map(self._shown, self.rows)]
        for column in len(self.constants), -3, -2:
            width = max(len(line[column]) for line in lines)
            for line in lines:
                line[column] = line[column].rjust(width)
        return "\n".join(table(lines))

    def as_json(self) -> dict[str, Any]:
        rows = [row.as_json() for row in self.rows]
        names = {"constants": list(self.constants), "formulas": list(self.formulas)}
        return {"format": FORMAT, "version": VERSION, **self._asdict(), **names, "rows": rows}

    def as_csv(self) -> str:
        """A line for each row. The last column has the format, its version and the fingerprint."""
        taken = *FIELDS, STAMP
        constants = [CONSTANT + name if name in taken else name for name in self.constants]
        verdicts = [VERDICT + name for name in self.formulas]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*constants, *FIELDS[:3], *verdicts, *FIELDS[3:], STAMP])
        for row in self.rows:
            fields = list(map(row.as_json().get, FIELDS))
            fields[3:3] = map(row.verdicts.get, self.formulas)
            cells = [*map(row.constants.get, self.constants), *fields]
            writer.writerow([*map(_cell, cells), f"{FORMAT}/{VERSION}/{self.fingerprint}"])
        return text.getvalue()

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw states and time to a .png, .svg or .pdf file. Needs the extra `plot`."""
        save_plot(self.model, self.rows, claim_plot(Outputs(), path))

    def _shown(self, row: Row) -> list[str]:
        states = "?" if row.states is None else readable(row.states)
        verdicts = (
            {True: "holds", False: "fails", None: "?"}[row.verdicts[f]] for f in self.formulas
        )
        remarks = [f"{row.status}: {row.message}"] if row.status != "done" else []
        remarks += [f"(by release {row.release})"] if row.release != __version__ else []
        return [
            *(row.constants[name] for name in self.constants),
            states if row.counted or row.states is None else f">= {states}",
            *verdicts,
            f"{row.seconds:.2f} s",
            f"{row.memory / MIB:,.0f} MiB",
            " ".join(remarks),
        ]


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int():
            return digits(value)
    return f"'{value}" if _RISKY.match(str(value)) else str(value)
