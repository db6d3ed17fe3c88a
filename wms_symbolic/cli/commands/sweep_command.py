"""The `sweep` command."""

import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Engine, FormulaFiles, ModelPath
from wms_symbolic.errors import InputError

if TYPE_CHECKING:
    from wms_symbolic.batch.sweeps.sweep_rows import Row, Sweep
    from wms_symbolic.batch.sweeps.sweeping import Plan
    from wms_symbolic.cli.session import Session


def sweep(
    session: "Session",
    model: ModelPath,
    files: FormulaFiles = None,
    defines: Annotated[
        list[str] | None,
        Option(
            "-D",
            "--define",
            metavar="NAME=VALUES",
            help="The values of a constant, as in -D jobs=1..4 -D atomic=true,false.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="FILE.csv|FILE.json",
            help="Save the rows here as they finish, and do not run those that it has.",
        ),
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV instead of a table.")] = False,
    plot: Annotated[
        str | None,
        Option("--plot", metavar="FILE", help="Draw states and time, as .png, .svg or .pdf."),
    ] = None,
    workers: Annotated[
        int | None,
        Option("--workers", metavar="N", help="Local processes at once; by default one per core."),
    ] = None,
    scheduler: Annotated[
        str | None,
        Option("--scheduler", metavar="ADDRESS", help="Run the points on this Dask cluster."),
    ] = None,
    engine: Engine = "oxidd",
) -> int:
    """Run a model over a grid of constants.

    Each point is a process of its own, which counts the states and decides the formulas under its
    own --timeout and --memory-limit. A point that fails or is stopped is a row that says so. After
    an interruption, the same command runs only the missing points. The exit code is 2 if a point
    failed, else 3 if a limit stopped one, else 1 if a formula fails at one.
    """
    from wms_symbolic.api.given_formulas import Formula
    from wms_symbolic.batch.running.pipelines import Limits
    from wms_symbolic.batch.sweeps.plotting import claim_plot, save_plot
    from wms_symbolic.batch.sweeps.sweeping import Plan
    from wms_symbolic.language.reading import read_source
    from wms_symbolic.reports.files.outputs import Outputs

    if csv and session.settings.json:
        raise InputError("--csv and --json cannot both be printed", hint="save one with -o FILE")
    outputs = Outputs([model, *(files or ())])
    picture = None if plot is None else claim_plot(outputs, plot)
    session.one_standard_input(model, *(files or ()))
    limits = Limits(session.settings.timeout, session.settings.memory_limit)
    formulas = map(Formula.from_file, files or ())
    plan = Plan(
        read_source(model), _grid(defines or ()), formulas, engine, limits, workers, scheduler
    )
    file = _interim_file(session, plan.fingerprint) if output is None else output
    with plan.kept_in(file, outputs, interim=output is None) as moved:
        if moved:
            why = "the model, the formulas or the setting"
            session.warn(f"{why} changed since {file} was written; its rows are now in {moved}")
        result = _run(session, plan, file, csv)
        if picture is not None:
            save_plot(result, picture)
    return codes.worst(map(_code, result.rows))


def _run(session: "Session", plan: "Plan", file: str | None, csv: bool) -> "Sweep":
    from wms_symbolic.reports.wording import counted

    total = len(plan.points)
    if known := total - len(plan.missing()):
        session.warn(f"{known:,} of {counted(total, 'point')} taken from {file}")

    def draft(complete: bool) -> None:
        rows = plan.so_far()
        text = rows.as_csv().rstrip("\n") if csv else str(rows)
        session.draft({**rows.as_json(), "complete": complete}, text)

    draft(False)
    threading.stack_size(0)  # the threads that wait for points need no deep stack, as this one has
    for number, row in enumerate(plan.run(), known + 1):
        draft(False)
        session.warn(f"[{number}/{total}] {row.label}: {row.status}, {row.seconds:.2f} s")
    result = plan.so_far()
    draft(all(row.status == "done" for row in result.rows))
    return result


def _grid(defines: Sequence[str]) -> dict[str, str]:
    from wms_symbolic.cli.session import definition

    grid: dict[str, str] = {}
    for name, values in map(definition, defines):
        if name in grid:
            hint = f"write -D {name}={grid[name]},{values}"
            raise InputError(f"`{name}` is given twice", hint=hint)
        grid[name] = values
    return grid


def _interim_file(session: "Session", fingerprint: str) -> str | None:
    """Where a sweep without --output keeps its rows until it has them all."""
    from wms_symbolic.reports.files.outputs import make_folder

    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(cache, "wms-symbolic")
    try:
        make_folder(folder)
    except InputError as error:
        session.warn(f"warning: without -o FILE the rows are not saved: {error.message}")
        return None
    return os.path.join(folder, f"sweep-{fingerprint}.json")


def _code(row: "Row") -> int:
    if row.status == "done":
        return codes.FAILS if False in row.verdicts.values() else codes.DONE
    return codes.LIMIT if row.status in ("timeout", "memory") else codes.BAD_INPUT
