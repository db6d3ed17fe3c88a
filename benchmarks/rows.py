"""What is to be measured: the rows of tables, of plain lists, and of the default suite."""

import csv
import hashlib
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.families import FAMILIES
from wms_symbolic.api.given_formulas import Formula
from wms_symbolic.batch.running.own_runs import Job
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_source

HERE = Path(__file__).parent
SHARED = HERE.parent.parent / "shared"
START_UP = "start-up"
_SCALE = 10
_TINY = Source("one step", "act a;\ninit a . delta;\n")


class Row(NamedTuple):
    """A count, or the formulas of the job in one run. A row without a job is `--help`.

    `expected` has an answer for each question, or is empty. `peer_seconds` and `source` only tell
    which of mCRL2's tools to try first, and for how long. With a `baseline`, our time is set
    against mCRL2's for that other model. A row of a plain list is `listed`.
    """

    table: str
    name: str
    job: Job | None
    expected: str = ""
    peer_seconds: float | None = None
    source: str = ""
    baseline: "Row | None" = None
    timeout: float | None = None
    listed: bool = False

    @property
    def key(self) -> str:
        """The same for the same question, wherever its files are."""
        texts: list[object] = []
        if job := self.job:
            texts = [job.model.text, job.constants, *(f.source.text for f in job.formulas)]
        return hashlib.sha256(repr(texts).encode()).hexdigest()[:16]

    def parts(self) -> list["Row"]:
        """The runs that mCRL2 needs for this row: one for each formula."""
        if self.baseline is not None:
            return [self.baseline]
        if self.job is None or len(self.job.formulas) < 2:
            return [self]
        return [
            self._replace(name=f"{self.name} [{f.name}]", job=self.job._replace(formulas=[f]))
            for f in self.job.formulas
        ]


def read_rows(name: str) -> list[Row]:
    """The rows of a part of the default suite, or of a file. Raises InputError."""
    if name == START_UP:
        tiny = Row(name, "reach on a tiny model", Job(_TINY, {}), "2")
        return [Row(name, "--help", None), tiny]
    if name == "families":
        return list(_family_rows())
    path = HERE / f"{name}.tsv" if name in ("examples", "workloads") else Path(name)
    lines = read_source(path).text.splitlines()
    if not lines or "\t" not in lines[0]:
        models = filter(None, map(str.strip, lines))
        return [_row(path, {"model": model})._replace(listed=True) for model in models]
    if not {"model", "query"} <= set(lines[0].split("\t")):
        raise InputError(f"{path} needs the columns `model` and `query`")
    try:
        return [_row(path, cells) for cells in csv.DictReader(lines, delimiter="\t", restval="")]
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def default_suite() -> list[str]:
    names = [START_UP, "examples", "families"]
    if SHARED.is_dir():
        tables = "states.tsv", "verdicts.tsv", "unsolved.txt"
        names += ["workloads", *(str(SHARED / "reference" / table) for table in tables)]
    return names


def _family_rows() -> Iterator[Row]:
    for family in FAMILIES:
        for size in family.usual_size, family.usual_size * _SCALE:
            name = f"{family.name} {size}"
            job = Job(Source(name, family.text(size)), {})
            yield Row("families", name, job, str(family.states(size)))


def _row(table: Path, cells: dict[str, str]) -> Row:
    query = cells.get("query", "states")
    if query in ("transitions", "deadlocks"):
        raise ValueError(f"the benchmark asks for states or formulas, not {query}")
    files = [] if query == "states" else [query] if query.count(".mcf") < 2 else shlex.split(query)
    formulas = [Formula.from_file(table.parent / file) for file in files]
    defines = shlex.split(cells.get("constants", ""))
    constants = dict(define.partition("=")[::2] for define in defines)
    job = Job(read_source(table.parent / cells["model"]), constants, formulas, not formulas)
    model = cells["model"].rpartition("../")[2].removeprefix("corpus/")
    baseline = cells.get("baseline")
    return Row(
        table.stem,
        cells.get("name") or " ".join([model, *defines, *(formula.name for formula in formulas)]),
        job,
        cells.get("expected", ""),
        float(cells["peer_seconds"]) if cells.get("peer_seconds") else None,
        cells.get("source", ""),
        _row(table, {**cells, "model": baseline, "baseline": "", "name": ""}) if baseline else None,
        float(cells["timeout"]) if cells.get("timeout") else None,
    )
