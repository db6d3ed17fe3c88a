"""Time wms-symbolic beside the mCRL2 on PATH, and check that the answers agree.

Measurements are saved row by row, and a row is measured again only if its files, the code of that
side or a time limit that stopped it have changed. The exit code is 1 if an answer is wrong.
"""

import argparse
import compileall
import re
import sys
from importlib.util import find_spec
from math import inf
from pathlib import Path

import wms_symbolic
from benchmarks import report
from benchmarks.measurements import ELSEWHERE
from benchmarks.rows import Row, default_suite, read_rows
from benchmarks.running import Bench, Options
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.locks import locked
from wms_symbolic.reports.files.outputs import Output, Outputs, make_folder


def main() -> int:
    given = _parser().parse_args()
    limits = Limits(given.timeout, given.memory_limit).settled()
    rows = _selected(given)
    make_folder(given.results)
    outputs = Outputs(given.tables)
    kinds = {"summary.md": report.SUMMARY, "rows.md": report.ALL_ROWS, "benchmark.png": report.PLOT}
    files = {name: outputs.claim(given.results / name, kinds[name], ELSEWHERE) for name in kinds}
    with locked(files["summary.md"], ELSEWHERE):
        return _measure(given, rows, limits, files)


def _measure(
    given: argparse.Namespace, rows: list[Row], limits: Limits, files: dict[str, Output]
) -> int:
    options = Options(
        given.timeout,
        limits.memory,
        given.repeats,
        ours=not (given.only_mcrl2 or given.report_only),
        mcrl2=not (given.only_ours or given.report_only),
        lists=given.mcrl2_on_lists,
        again=given.again,
    )
    bench = Bench(given.results, options)
    if options.mcrl2 and not bench.peer_version:
        print("warning: mCRL2 is not on PATH, so only our side runs", file=sys.stderr)
    compileall.compile_dir(Path(wms_symbolic.__file__).parent, quiet=2)
    results = []
    for number, row in enumerate(rows, 1):
        result = bench.result(row)
        if result.ours or result.peer:
            results.append(result)
        if not given.report_only:
            print(f"[{number}/{len(rows)}] {report.line(result)}", file=sys.stderr)
    summary = report.summary(results, bench.rewriter)
    files["summary.md"].write([summary])
    files["rows.md"].write([report.all_rows(results)])
    print(summary)
    if find_spec("matplotlib"):
        files["benchmark.png"].write([report.plot(results)])
    else:
        print("warning: there is no plot without matplotlib", file=sys.stderr)
    print(f"The results are in {given.results}", file=sys.stderr)
    return int(any(result.wrong for result in results))


def _selected(given: argparse.Namespace) -> list[Row]:
    try:
        pattern = re.compile(given.match)
    except re.error as error:
        raise InputError(f"--match needs a regular expression: {error}") from None
    low, high = given.min_peer_seconds, given.max_peer_seconds
    rows = [
        row
        for name in given.tables or default_suite()
        for row in read_rows(name)
        if pattern.search(row.name)
        and (row.peer_seconds is None or low <= row.peer_seconds <= high)
    ]
    if not rows:
        raise InputError("no row is selected")
    return rows


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add(
        "tables",
        nargs="*",
        metavar="TABLE",
        help="a .tsv table, a plain list of models, or one of start-up, examples, families and"
        " workloads; by default all of those, and the tables in ../shared/reference",
    )
    add("--match", default="", metavar="REGEX", help="only the rows with such a name")
    add("--min-peer-seconds", type=float, default=0, metavar="S", help="by the table's column")
    add("--max-peer-seconds", type=float, default=inf, metavar="S", help="likewise")
    add("--timeout", type=float, default=60.0, metavar="S", help="for each side of a row (60)")
    add("--memory-limit", type=float, metavar="GIB", help="three quarters of what is free")
    add("--repeats", type=int, default=3, metavar="N", help="of a run under a second (3)")
    add("--results", type=Path, default=Path("build/benchmark"), metavar="DIR")
    add("--mcrl2-on-lists", action="store_true", help="run mCRL2 on a plain list too")
    add("--again", action="store_true", help="measure even what is saved")
    add = parser.add_mutually_exclusive_group().add_argument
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
