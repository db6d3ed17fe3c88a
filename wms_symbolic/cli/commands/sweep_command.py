"""The `sweep` command: runs a model over a grid of constants."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import (
    Engine,
    FormulaFiles,
    Invariants,
    LinearTexts,
    ModalTexts,
    ModelPath,
)
from wms_symbolic.cli.session import Session, definition
from wms_symbolic.errors import InputError

if TYPE_CHECKING:
    from wms_symbolic.batch.running.own_runs import Row
    from wms_symbolic.batch.sweeps.sweep_rows import Sweep


def sweep(
    session: Session,
    model: ModelPath,
    files: FormulaFiles = None,
    texts: ModalTexts = None,
    linear: LinearTexts = None,
    invariants: Invariants = None,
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
    from wms_symbolic.batch.sweeps import sweeping

    if csv and session.settings.json:
        raise InputError("--csv and --json cannot both be printed", hint="save one with -o FILE")

    def draft(rows: "Sweep", complete: bool = False) -> None:
        text = rows.as_csv().rstrip("\n") if csv else str(rows)
        session.draft({**rows.as_json(), "complete": complete}, text)

    threading.stack_size(0)  # the threads that wait for points need no deep stack, as this one has
    found = sweeping.sweep(
        model,
        _grid(defines or ()),
        session.formulas(files, texts, linear, invariants),
        output=output,
        cache=True,
        plot=plot,
        engine=engine,
        timeout=session.settings.timeout,
        memory_limit=session.settings.memory_limit,
        workers=workers,
        scheduler=scheduler,
        log=session.warn,
        interim=draft,
    )
    draft(found, all(row.status == "done" for row in found.rows))
    return codes.worst(map(_code, found.rows))


def _grid(defines: Sequence[str]) -> dict[str, str]:
    grid: dict[str, str] = {}
    for name, values in map(definition, defines):
        if name in grid:
            hint = f"write -D {name}={grid[name]},{values}"
            raise InputError(f"`{name}` is given twice", hint=hint)
        grid[name] = values
    return grid


def _code(row: "Row") -> int:
    if row.status == "done":
        return codes.FAILS if False in row.verdicts.values() else codes.DONE
    return codes.LIMIT if row.status in ("timeout", "memory") else codes.BAD_INPUT
