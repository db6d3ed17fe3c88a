"""The parts of the benchmark by name, and where their rows come from."""

import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks import public
from benchmarks.rows import Row, make_row, read_cells, read_rows
from wms_symbolic.batch.running.own_runs import Job
from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_source

HEAVY_SECONDS = 1  # of mCRL2; a lighter row mostly measures start-up
TABLES = Path(__file__).with_name("tables")
PUBLIC_TABLE = TABLES / "public.tsv"
START_UP = "start-up"
PUBLIC = "public-merc", "public-tune", "public-aside"
PROPERTIES = "properties-tune", "properties-aside"
REFINEMENT, DAY_ASIDE = "day-refinement", "day-aside"
DAY = "day-tune", REFINEMENT, DAY_ASIDE
GROUPS = {"public": PUBLIC, "properties": PROPERTIES, "day": DAY}
IN_UNITS = "dirac", "wmagent", "families", *PROPERTIES
PARTS = (
    START_UP,
    *IN_UNITS,
    *PUBLIC,
    *DAY,
    "states",
    "verdicts",
    "growth",
    "queries",
    "examples",
    "unsolved",
)
FROM_PUBLIC = dict(zip(PUBLIC, PUBLIC, strict=True))
FROM_PUBLIC |= {REFINEMENT: "public-merc", DAY_ASIDE: "public-aside"}
_SELF_CONTAINED = START_UP, "wmagent", "examples", *FROM_PUBLIC
_ASIDE_COMMANDS = {
    "coverage": {"command": "coverage"},
    "load": {"command": "reach --load $FILE", "before": "reach --save $FILE"},
    "profile": {"command": "info --profile --timeout 60"},
}
_ELSEWHERE = {
    "families": "workloads/families.tsv",
    "states": "reference/states.tsv",
    "verdicts": "reference/verdicts.tsv",
    "unsolved": "reference/unsolved.txt",
}
_UNIT_MODEL = "reference/corpus/industrial/DIRAC/WMS.mcrl2"
_TINY = Source("one step", "act a;\ninit a . delta;\n")


class Part(NamedTuple):
    """`missing` says which rows are left out for want of their files, and is otherwise empty."""

    rows: list[Row]
    missing: str = ""


class Suite(NamedTuple):
    """`shared` has the reference tables and the workloads, and `models` the public models."""

    shared: Path
    models: Path

    def part(self, name: str) -> Part:
        """One of PARTS, or else the table or list in the file of that name. Raises InputError."""
        if name not in PARTS:
            return Part(read_rows(Path(name), name, self.shared))
        if name not in _SELF_CONTAINED and not self.shared.is_dir():
            return Part([], f"{name} is skipped, since there is no folder {self.shared}")
        if name == START_UP:
            tiny = Row(name, "reach on a tiny model", Job(_TINY, {}), "2", raced=False)
            return Part([Row(name, "--help", None, raced=False, command=("--help",)), tiny])
        if name in FROM_PUBLIC:
            return self._public(name)
        path = self.shared / _ELSEWHERE[name] if name in _ELSEWHERE else TABLES / f"{name}.tsv"
        rows = read_rows(path, name, self.shared)
        if name in ("states", "verdicts"):
            rows = [row for row in rows if (row.peer_seconds or 0) >= HEAVY_SECONDS]
        return Part(rows)

    def unit(self) -> Row | None:
        """The model on which mCRL2's time is one unit."""
        path = self.shared / _UNIT_MODEL
        return Row("unit", "one unit", Job(read_source(path), {})) if path.is_file() else None

    def fetch(self, origin: str) -> None:
        for complaint in public.fetch(read_cells(PUBLIC_TABLE), self.models, origin):
            print(f"warning: {complaint}", file=sys.stderr)

    def _public(self, name: str) -> Part:
        half = FROM_PUBLIC[name].removeprefix("public-")
        table = [cells for cells in read_cells(PUBLIC_TABLE) if cells["half"] == half]
        present, found = public.by_digest(self.models), []
        for cells in table:
            if file := present.get(cells["digest"]):
                title = f"{cells['repository']}: {Path(cells['path']).stem}"
                found.append(cells | {"model": str(file), "name": title})
        asked = _pairs(found) if name == REFINEMENT else found
        asked = _commands(found) if name == DAY_ASIDE else asked
        rows = [make_row(cells, name, Path(), self.shared) for cells in asked]
        if absent := len(table) - len(found):
            why = f"since they are not in {self.models}; see --models and --fetch"
            return Part(rows, f"{absent} of the {len(table)} models of {name} are skipped, {why}")
        return Part(rows)


def _pairs(models: list[dict[str, str]]) -> list[dict[str, str]]:
    """Each `NAME_impl` with its `NAME_spec`, in both directions."""
    files = {cells["name"]: cells["model"] for cells in models}
    return [
        {"name": f"{name} refines {other}", "model": files[name], "command": "refines $FILE"}
        | {"spec": files[name.removesuffix(own) + other]}
        for name in files
        for own, other in (("impl", "spec"), ("spec", "impl"))
        if name.endswith(own) and name.removesuffix(own) + other in files
    ]


def _commands(models: list[dict[str, str]]) -> list[dict[str, str]]:
    return [
        {"name": f"{cells['name']}, {word}", "model": cells["model"], "beside": "reach"}
        | {"expected": "exit 0", **command}
        for cells in models
        for word, command in _ASIDE_COMMANDS.items()
    ]
