"""Time wms-symbolic beside the mCRL2 on PATH, and check that the answers agree.

Everything is saved row by row, and the report covers all that the results folder has. A row is
measured again only if its files, the code of that side or a time limit that stopped it have
changed. The exit code is 1 if an answer is wrong.
"""

import argparse
import compileall
import re
import sys
from importlib.util import find_spec
from math import inf
from pathlib import Path

import wms_symbolic
from benchmarks import plot, public, report
from benchmarks.measurements import ELSEWHERE
from benchmarks.rows import Row
from benchmarks.running import USUAL_TIMEOUT, Bench, Options
from benchmarks.suite import GROUPS, IN_UNITS, PARTS, Part, Suite
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.locks import locked
from wms_symbolic.reports.files.outputs import Output, Outputs, make_folder

_SHARED = Path(__file__).parent.parent.parent / "shared"
_FILES = {"summary.md": report.SUMMARY, "rows.md": report.ALL_ROWS, "benchmark.png": plot.PLOT}


def main() -> int:
    given = _parser().parse_args()
    options, suite = _options(given), Suite(given.shared, given.models)
    if given.fetch:
        suite.fetch(given.origin)
    names = [n for name in given.parts or PARTS for n in GROUPS.get(name, [name])]
    parts = {name: suite.part(name) for name in dict.fromkeys([*PARTS, *names])}
    notes = [parts[name].missing for name in names if parts[name].missing]
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    rows = _chosen(given, [row for name in names for row in parts[name].rows])
    make_folder(given.results)
    outputs = Outputs(given.parts)
    files = {n: outputs.claim(given.results / n, kind, ELSEWHERE) for n, kind in _FILES.items()}
    with locked(files["summary.md"], ELSEWHERE):
        bench = Bench(given.results, options)
        if not given.report_only:
            _measure(bench, options, suite, rows)
        if given.only_select:
            return 0
        _report(bench, parts, files)
    print(f"The results are in {given.results}", file=sys.stderr)
    return int(any(bench.saved(row).wrong for row in rows))


def _options(given: argparse.Namespace) -> Options:
    if given.repeats < 1 or given.every < 1 or not given.cut_off > 0:
        raise InputError("--repeats, --every and --cut-off need a positive number")
    return Options(
        given.timeout,
        given.cut_off,
        Limits(given.timeout, given.memory_limit).settled().memory,
        given.repeats,
        select=not (given.only_ours or given.no_select),
        ours=not (given.only_mcrl2 or given.only_select),
        mcrl2=not (given.only_ours or given.only_select),
        again=given.again,
    )


def _chosen(given: argparse.Namespace, rows: list[Row]) -> list[Row]:
    try:
        pattern = re.compile(given.match)
    except re.error as error:
        raise InputError(f"--match needs a regular expression: {error}") from None
    low, high = given.min_peer_seconds, given.max_peer_seconds
    rows = [
        row
        for row in rows
        if pattern.search(row.name)
        and (row.peer_seconds is None or low <= row.peer_seconds <= high)
    ]
    if not rows:
        raise InputError("there is no row to run")
    return rows[:: given.every]


def _measure(bench: Bench, options: Options, suite: Suite, rows: list[Row]) -> None:
    if (options.select or options.mcrl2) and not bench.peer_version:
        print("warning: mCRL2 is not on PATH, so only our side runs", file=sys.stderr)
    if options.ours:
        compileall.compile_dir(Path(wms_symbolic.__file__).parent, quiet=2)
    if any(row.table in IN_UNITS for row in rows) and (unit := suite.unit()):
        bench.measure_unit(unit)
    for number, row in enumerate(rows, 1):
        bench.measure(row)
        line = report.line(bench.saved(row))
        if not (options.ours or options.mcrl2):
            line = report.selection_line(row.name, bench.selected(row))
        print(f"[{number}/{len(rows)}] {line}", file=sys.stderr)


def _report(bench: Bench, parts: dict[str, Part], files: dict[str, Output]) -> None:
    tables = {name: [bench.saved(row) for row in part.rows] for name, part in parts.items()}
    notes = [part.missing for part in parts.values() if part.missing]
    made = report.Report(tables, bench.unit, bench.imports, bench.rewriter, notes)
    summary = made.summary()
    files["summary.md"].write([summary])
    files["rows.md"].write([made.all_rows()])
    print(summary)
    if find_spec("matplotlib"):
        files["benchmark.png"].write([plot.plot(tables)])
    else:
        print("warning: there is no plot without matplotlib", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add(
        "parts",
        nargs="*",
        metavar="PART",
        help=f"a .tsv table, a plain list of models, or one of {', '.join(PARTS)}; `public`,"
        " `properties` and `day` stand for all that begin so, and the default is all",
    )
    add = parser.add_argument_group("rows").add_argument
    add("--match", default="", metavar="REGEX", help="only the rows with such a name")
    add("--min-peer-seconds", type=float, default=0, metavar="S", help="by the table's column")
    add("--max-peer-seconds", type=float, default=inf, metavar="S", help="likewise")
    add("--every", type=int, default=1, metavar="N", help="of the rows left, only every Nth")
    add = parser.add_argument_group("limits").add_argument
    add("--timeout", type=float, metavar="S", help=f"in place of a row's own, or {USUAL_TIMEOUT}")
    add("--cut-off", type=float, default=20, metavar="S", help="for mCRL2's candidates (20)")
    add("--memory-limit", type=float, metavar="GIB", help="three quarters of what is free")
    add("--repeats", type=int, default=3, metavar="N", help="of a run under a second (3)")
    add = parser.add_argument_group("folders").add_argument
    add("--results", type=Path, default=Path("build/benchmark"), metavar="DIR")
    add("--shared", type=Path, default=_SHARED, metavar="DIR", help="in place of ../shared")
    add("--models", type=Path, default=Path("build/models"), metavar="DIR", help="public models")
    add("--fetch", action="store_true", help="first add the missing public models, with git")
    add("--origin", default=public.GITHUB, metavar="URL", help=f"in place of {public.GITHUB}")
    steps = parser.add_argument_group("steps")
    steps.add_argument("--again", action="store_true", help="measure even what is saved")
    add = steps.add_mutually_exclusive_group().add_argument
    add("--only-select", action="store_true", help="find mCRL2's best pipelines, and stop")
    add("--no-select", action="store_true", help="run mCRL2 only where its best is known")
    add("--only-ours", action="store_true", help="take mCRL2's side as it is saved")
    add("--only-mcrl2", action="store_true", help="take our side as it is saved")
    add("--report-only", action="store_true", help="take both sides as they are saved")
    return parser


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("interrupted; the same command goes on from here", file=sys.stderr)
        sys.exit(130)
