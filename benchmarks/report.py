"""The results as Markdown."""

import platform
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from benchmarks import targets
from benchmarks.baseline import UNIT
from benchmarks.measurements import Measurement
from benchmarks.results import Result
from benchmarks.running import IMPORTS
from benchmarks.suite import IN_UNITS
from wms_symbolic.machine import cores, total_memory
from wms_symbolic.reports.files.file_kinds import starting

_LONG = 45  # rows; of a longer table, only the losses are in the summary
_NARROW = 2  # a heavy row with a lower ratio is listed with the losses
_USUAL_FLAGS = " --cached", " --chaining", " --groups=simple", " --print-exact", " --verbose"
_TOTALS = (
    "Table",
    "Rows",
    "We finish",
    "mCRL2 measured",
    "Heavy",
    "Mean",
    "Worst",
    "Mean with light rows",
    "Losses",
)
_VERDICTS = {True: "met", False: "**missed**", None: "open"}
SUMMARY = starting("a summary of this benchmark", rb"[^\n]*\nA ratio is mCRL2's time over ours")
ALL_ROWS = starting("a table of this benchmark", rb"\n\Z|## [^\n]*\n\n\| Row \| Ours \|")


class Report(NamedTuple):
    """`tables` has every row, measured or not. `notes` say what was skipped."""

    tables: targets.Tables
    unit: Measurement | None = None
    imports: Measurement | None = None
    rewriter: Measurement | None = None
    notes: Sequence[str] = ()

    def summary(self) -> str:
        """The targets, the means, the rows of short tables, and every difference and loss."""
        aims = [
            (work, target, figure or "not measured", _VERDICTS[met])
            for work, target, figure, met in targets.targets(self.tables, self._unit_seconds)
        ]
        text = [self._setting(), "## Targets", _table(["Work", "Target", "Figure", ""], aims)]
        measured = self._measured()
        text += ["## Tables", _table(_TOTALS, (_totals(t, self.tables[t]) for t in measured))]
        for table, rows in measured.items():
            if len(self.tables[table]) <= _LONG:
                text += self._section(table, rows)
        results = [result for rows in measured.values() for result in rows]
        if remarks := [f"- {r.row.name}: {_remark(r)}" for r in results if _remark(r)]:
            text += ["## Differences and errors", "\n".join(remarks)]
        ranked = sorted(results, key=lambda result: result.ratio or 0)
        heavy = [r for r in ranked if r.heavy and (r.lost or (r.ratio or 0) < _NARROW)]
        text += self._section("Losses and narrow wins where mCRL2 needs 1 s or more", heavy)
        light = [result for result in ranked if result.lost and not result.heavy]
        return "\n\n".join(text + self._section("Losses where mCRL2 needs less", light)) + "\n"

    def all_rows(self) -> str:
        sections = (self._section(table, rows) for table, rows in self._measured().items())
        return "\n\n".join(part for section in sections for part in section) + "\n"

    @property
    def _unit_seconds(self) -> float | None:
        return self.unit.seconds if self.unit and self.unit.status == "done" else None

    def _measured(self) -> dict[str, list[Result]]:
        known = {t: [r for r in rows if r.ours or r.peer] for t, rows in self.tables.items()}
        return {table: rows for table, rows in known.items() if rows}

    def _setting(self) -> str:
        results = [result for rows in self.tables.values() for result in rows]
        ours = Counter(result.ours.version for result in results if result.ours)
        peers = {result.peer.version for result in results if result.peer}
        names = [*ours, *sorted(peers), f"Python {platform.python_version()}"]
        lines = [
            f"{'; '.join(names)}; {platform.system()} on {platform.machine()}, {cores()} cores,"
            f" {total_memory() / 2**30:.0f} GiB.",
            "A ratio is mCRL2's time over ours, and `<` or `>` marks a bound, where one side was"
            " cut off.\nMeans are geometric, over the heavy rows: those where mCRL2 needs 1 s or"
            " more here.",
        ]
        if len(ours) > 1:
            counts = ", ".join(f"{count} rows from {version}" for version, count in ours.items())
            lines.append(f"**Our times are not all from the same code:** {counts}.")
        if seconds := self._unit_seconds:
            lines.append(f"One unit is {seconds:.2f} s: `{UNIT}` on DIRAC with one job.")
        if self.imports:
            lines.append(f'`python -c "{IMPORTS}"` takes {self.imports.seconds:.2f} s.')
        if self.rewriter and self.rewriter.status == "done":
            lines.append(
                f"The smallest rewriter for `-rjittyc` takes {self.rewriter.seconds:.1f} s."
            )
        elif self.rewriter:
            lines.append(
                f"`-rjittyc` does not work here, and was left out: {self.rewriter.message}"
            )
        return "\n".join([*lines, *(f"{note}." for note in self.notes)])

    def _section(self, title: str, results: Sequence[Result]) -> list[str]:
        """Without the columns that no row needs."""
        header = ["Row", "Ours", "Memory"]
        rows = [[result.row.name, *_side(result.ours)] for result in results]
        if title in IN_UNITS:
            header.append("Units")
            for cells, result in zip(rows, results, strict=True):
                cells.append(targets.units_text(result, self._unit_seconds))
        if any(result.row.beside_reach for result in results):
            header += "`reach`", "Times `reach`"
            for cells, result in zip(rows, results, strict=True):
                cells += _side(result.reach)[0], targets.searches_text(result)
        if any(result.row.raced for result in results):
            header += "mCRL2", "Memory", "Ratio", "mCRL2's best"
            for cells, result in zip(rows, results, strict=True):
                cells += *_side(result.peer), targets.ratio_text(result), _pipeline(result)
        return [f"## {title}", _table(header, rows)] if results else []


def line(result: Result) -> str:
    text = f"{result.row.name}: ours {_side(result.ours)[0]}"
    if result.row.beside_reach:
        text += f", reach {_side(result.reach)[0]}, ratio {targets.searches_text(result)}"
    if result.row.raced:
        text += f", mCRL2 {_side(result.peer)[0]}, ratio {targets.ratio_text(result)}"
    return f"{text} {_remark(result)}".rstrip()


def selection_line(name: str, selections: Sequence[Measurement]) -> str:
    found = (f"{_side(best)[0]} {_short(best.tool)}".rstrip() for best in selections)
    return f"{name}: {'; '.join(found) or 'nothing to select'}"


def _totals(table: str, rows: Sequence[Result]) -> list[object]:
    heavy = [result for result in rows if result.heavy]
    ran, raced = sum(bool(r.ours) for r in rows), sum(r.row.raced for r in rows)
    losses = f"{sum(r.lost for r in heavy)} heavy, {sum(r.lost for r in rows)} in all"
    return [
        table,
        len(rows),
        f"{sum(result.finished for result in rows)} of {ran}",
        f"{sum(bool(result.peer) for result in rows)} of {raced}" if raced else "-",
        len(heavy) if raced else "-",
        targets.mean_text(heavy),
        targets.ratio_text(targets.worst(heavy)) if heavy else "-",
        targets.mean_text([result for result in rows if result.ratio]),
        losses if raced else "-",
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _pipeline(result: Result) -> str:
    if result.peer is None:
        return "not measured" if result.row.raced else "-"
    return _short(result.peer.tool) if result.peer.status == "done" else "none finishes"


def _short(pipeline: str) -> str:
    for flag in _USUAL_FLAGS:
        pipeline = pipeline.replace(flag, "")
    return pipeline


def _side(side: Measurement | None) -> tuple[str, str]:
    if side is None:
        return "-", "-"
    memory = f"{side.memory / 2**20:,.0f} MiB" if side.memory else "-"
    if side.status == "done":
        return f"{side.seconds:.2f} s", memory
    return f"> {side.timeout:g} s" if side.status == "timeout" else side.status, memory


def _remark(result: Result) -> str:
    if result.difference:
        return f"{result.difference} ({result.cause or 'UNEXPLAINED'})"
    sides = result.ours, result.peer, result.reach
    return "; ".join(s.message for s in sides if s and s.status in ("error", "failed"))
