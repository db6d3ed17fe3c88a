"""The results as Markdown and as a plot."""

import io
import platform
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean

from benchmarks.measurements import Measurement
from benchmarks.rows import START_UP
from benchmarks.running import IMPORTS, Result
from wms_symbolic.machine import cores, total_memory
from wms_symbolic.reports.files.file_kinds import starting

HEAVY_SECONDS = 1
_COLUMNS = "Row", "Ours", "Memory", "mCRL2", "Memory", "Ratio", "mCRL2's best"
_SHOWN_WHOLE = 20  # rows; of a longer table, only the losses are in the summary
_USUAL_FLAGS = " --cached", " --chaining", " --groups=simple", " --print-exact", " --verbose"
SUMMARY = starting("a summary of this benchmark", rb"[^\n]*\nA ratio is mCRL2's time over ours")
ALL_ROWS = starting("a table of this benchmark", rb"\n\Z|## [^\n]*\n\n\| Row \| Ours \|")
# Matplotlib's, and 840 by 720 pixels.
PLOT = starting("a plot of this benchmark", rb"\x89PNG.*?IHDR\0\0\x03\x48\0\0\x02\xd0.*Matplotlib")


def line(result: Result) -> str:
    name, ours, _, peer, _, ratio, _ = _cells(result)
    return f"{name}: ours {ours}, baseline {peer}, ratio {ratio} {_remark(result)}".rstrip()


def summary(results: Sequence[Result], rewriter: Measurement | None) -> str:
    """The mean of each table, the rows of the short ones, and every difference and loss."""
    tables = _by_table(results)
    header = "Table", "Rows", "We finish", "Differ", "mCRL2 needs 1 s", "Geometric mean", "Losses"
    text = [_setting(results, rewriter), _table(header, map(_totals, tables.items()))]
    short = [result for rows in tables.values() if len(rows) <= _SHOWN_WHOLE for result in rows]
    text += _section("Rows", short)
    if remarks := [f"- {r.row.name}: {_remark(r)}" for r in results if r.difference or r.wrong]:
        text += ["## Answers that differ", "\n".join(remarks)]
    losses = sorted(filter(_lost, results), key=lambda result: result.ratio or 0)
    text += _section("Losses where mCRL2 needs 1 s or more", [r for r in losses if _heavy(r)])
    text += _section("Losses where mCRL2 needs less", [r for r in losses if not _heavy(r)])
    return "\n\n".join(text) + "\n"


def all_rows(results: Sequence[Result]) -> str:
    sections = (_section(table, rows) for table, rows in _by_table(results).items())
    return "\n\n".join(part for section in sections for part in section) + "\n"


def plot(results: Sequence[Result]) -> bytes:
    """Our time against mCRL2's. A hollow mark is a row that one side did not finish."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 6), layout="constrained")
    axes = figure.subplots()
    times = [0.1, 10.0]
    for number, (table, rows) in enumerate(_by_table(list(filter(_raced, results))).items()):
        colour, marker = f"C{number}", "os^Dv"[number % 5]
        axes.scatter([], [], s=22, color=colour, marker=marker, label=table)
        for result in rows:
            assert result.ours and result.peer and result.ratio
            x, y = result.peer.seconds, result.peer.seconds / result.ratio
            face = colour if result.ours.status == result.peer.status else "none"
            axes.scatter(x, y, s=22, marker=marker, edgecolors=colour, facecolors=face, alpha=0.75)
            times += x, y
    span = min(times) / 1.5, max(times) * 1.5
    for ratio, style, label in (1, "-", "equal"), (3, "--", "3x faster"), (10, ":", "10x faster"):
        axes.plot(span, [t / ratio for t in span], style, color="grey", linewidth=1, label=label)
    axes.set(xscale="log", yscale="log", xlim=span, ylim=span)
    axes.set(xlabel="mCRL2's best pipeline (s)", ylabel="wms-symbolic (s)")
    axes.set_title("Whole processes; a hollow mark is a run without an answer", fontsize=11)
    axes.legend(loc="upper left")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()


def _raced(result: Result) -> bool:
    """Whether both sides had the same question."""
    return result.ratio is not None and result.row.table != START_UP and not result.row.baseline


def _heavy(result: Result) -> bool:
    return _raced(result) and result.peer is not None and result.peer.seconds >= HEAVY_SECONDS


def _lost(result: Result) -> bool:
    unanswered = result.ours is not None and result.ours.status != "done"
    return _raced(result) and (unanswered or (result.ratio or 0) < 1)


def _by_table(results: Sequence[Result]) -> dict[str, list[Result]]:
    tables: dict[str, list[Result]] = {}
    for result in results:
        tables.setdefault(result.row.table, []).append(result)
    return tables


def _totals(table: tuple[str, list[Result]]) -> list[object]:
    name, rows = table
    heavy = list(filter(_heavy, rows))
    return [
        name,
        len(rows),
        sum(r.ours is not None and r.ours.status == "done" for r in rows),
        sum(bool(r.difference) for r in rows),
        len(heavy),
        f"{geometric_mean([r.ratio for r in heavy if r.ratio]):.2f}x" if heavy else "-",
        f"{sum(map(_lost, heavy))} of those, {sum(map(_lost, rows))} in all",
    ]


def _setting(results: Sequence[Result], rewriter: Measurement | None) -> str:
    versions = {side.version for r in results for side in (r.ours, r.peer) if side}
    memory = total_memory() / 2**30
    text = (
        f"{'; '.join(sorted(versions))}; Python {platform.python_version()}; {platform.system()} on"
        f" {platform.machine()}, {cores()} cores, {memory:.0f} GiB.\n"
        "A ratio is mCRL2's time over ours. The mean is over rows where mCRL2 needs 1 s or more."
    )
    if rewriter is None:
        return text
    if rewriter.status != "done":
        return f"{text}\n`-rjittyc` does not work here, and was left out: {rewriter.message}"
    return f"{text}\nCompiling a trivial rewriter for `-rjittyc` takes {rewriter.seconds:.1f} s."


def _section(title: str, results: Sequence[Result]) -> list[str]:
    return [f"## {title}", _table(_COLUMNS, map(_cells, results))] if results else []


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _cells(result: Result) -> list[str]:
    row, ours, peer, _ = result
    tool = peer.tool if peer else ""
    for flag in _USUAL_FLAGS:
        tool = tool.replace(flag, "")
    ratio = "-"
    if ours and peer and result.ratio is not None:
        bound = "< " if ours.status != "done" else "> " if peer.status != "done" else ""
        ratio = f"{bound}{result.ratio:.2f}x"
        if not _raced(result) and not bound:
            ratio = f"{1 / result.ratio:.2f} times as long"
    if row.table == START_UP:
        tool = f'not mCRL2, but python -c "{IMPORTS}"'
    elif row.baseline:
        tool = f"on {Path(row.baseline.name).name}: {tool}"
    return [row.name, *_side(ours), *_side(peer), ratio, tool]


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
    sides = result.ours, result.peer
    return "; ".join(s.message for s in sides if s and s.status in ("error", "failed"))
