"""A row is one thing to measure. This reads them from tables and from plain lists of models."""

import csv
import hashlib
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks import families
from wms_symbolic.api.given_formulas import Formula
from wms_symbolic.batch.running.own_runs import Job
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_source

SHARED = "$SHARED/"
FILE = "$FILE"
MODEL = "model.mcrl2"


class Row(NamedTuple):
    """A count, the formulas of the job in one run, a `command` or a `python` expression.

    `expected` has an answer for each question, or is empty. `peer_seconds` and `source` only tell
    which of mCRL2's pipelines to try first, and for how long. mCRL2 runs only if the row is
    `raced`. A generated model has a `family` and a `size`. A row `beside_reach` is set against our
    own search of its model, and `target` names the limit on that ratio, if there is one.
    FILE in a command is a `spec`, what the command `before` it wrote, or a log of so many `events`.
    """

    table: str
    name: str
    job: Job | None
    expected: str = ""
    peer_seconds: float | None = None
    source: str = ""
    timeout: float | None = None
    raced: bool = True
    family: str = ""
    size: int = 0
    command: tuple[str, ...] = ()
    python: str = ""
    bisimilar: str = ""
    beside_reach: bool = False
    target: str = ""
    spec: Source | None = None
    before: tuple[str, ...] = ()
    events: int = 0

    @property
    def key(self) -> str:
        """The same for the same question, wherever its files are."""
        texts: list[object] = [*self.command, self.python]
        texts += filter(None, [self.spec and self.spec.text, self.before, self.events])
        if job := self.job:
            texts += [job.model.text, job.constants, *(f.source.text for f in job.formulas)]
        return hashlib.sha256(repr(texts).encode()).hexdigest()[:16]

    def reach(self) -> "Row":
        """The row that only searches the same model."""
        job = self.job and self.job._replace(formulas=(), counting=True)
        return Row(self.table, f"{self.name} [reach]", job, command=("reach",))

    def questions(self) -> list["Row"]:
        """The runs that mCRL2 needs for this row: one for each formula."""
        if self.job is None or len(self.job.formulas) < 2:
            return [self]
        return [
            self._replace(name=f"{self.name} [{f.name}]", job=self.job._replace(formulas=[f]))
            for f in self.job.formulas
        ]


def read_cells(path: Path) -> list[dict[str, str]]:
    """The lines of a table, or of a list of models. Raises InputError."""
    lines = read_source(path).text.splitlines()
    if not lines or "\t" not in lines[0]:
        return [{"model": model, "mcrl2": "no"} for model in map(str.strip, lines) if model]
    return list(csv.DictReader(lines, delimiter="\t", restval="", quoting=csv.QUOTE_NONE))


def read_rows(path: Path, table: str, shared: Path) -> list[Row]:
    """`table` is the name under which the rows are reported. Raises InputError."""
    try:
        return [make_row(cells, table, path.parent, shared) for cells in read_cells(path)]
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def make_row(cells: Mapping[str, str], table: str, folder: Path, shared: Path) -> Row:
    """Paths are relative to `folder`. Raises ValueError or InputError."""

    def located(file: str) -> Path:
        return shared / file.removeprefix(SHARED) if file.startswith(SHARED) else folder / file

    query = cells.get("query") or "states"
    if query in ("transitions", "deadlocks"):
        raise ValueError(f"the benchmark asks for states or formulas, not {query}")
    several = query.count(".mcf") + query.count(".ltl") > 1
    files = [] if query == "states" else shlex.split(query) if several else [query]
    formulas = [Formula.in_file(located(file)).read() for file in files]
    defines = shlex.split(cells.get("constants", ""))
    constants = dict(define.partition("=")[::2] for define in defines)
    family, size = cells.get("family", ""), int(cells.get("size") or 0)
    if family:
        model = families.generated(family, size, shared)
        name = model.name
    elif cells.get("model"):
        model = read_source(located(cells["model"]))
        name = cells["model"].rpartition("../")[2].removeprefix("corpus/")
    else:
        raise ValueError("a row needs a `model`, or a `family` and a `size`")
    command, python = tuple(shlex.split(cells.get("command", ""))), cells.get("python", "")
    if (command or python) and formulas:
        raise ValueError("a row with a `command` or `python` has no `query`")
    if python and constants:
        raise ValueError("a row with `python` has no `constants`")
    spec = read_source(located(cells["spec"])) if cells.get("spec") else None
    words = [name, *defines, *(formula.name for formula in formulas), cells.get("label")]
    return Row(
        table,
        cells.get("name") or " ".join(filter(None, words)),
        Job(model, constants, formulas, not formulas),
        cells.get("expected") or cells.get("states", ""),
        float(cells["peer_seconds"]) if cells.get("peer_seconds") else None,
        cells.get("source", ""),
        float(cells["timeout"]) if cells.get("timeout") else None,
        cells.get("mcrl2") != "no" and (spec is not None or not (command or python)),
        family,
        size,
        command,
        python,
        bisimilar=cells.get("bisimilar", ""),
        beside_reach=cells.get("beside") == "reach",
        target=cells.get("target", ""),
        spec=spec,
        before=tuple(shlex.split(cells.get("before", ""))),
        events=int(cells.get("events") or 0),
    )
