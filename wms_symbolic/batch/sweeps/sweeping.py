"""Runs a model over a grid of constants, one process for each point that its file lacks.

[row.states for row in sweep("wmagent.mcrl2", {"max_retries": [0, 1]}).rows]  # [88, 149]
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import partial
from math import inf

from wms_symbolic.api.given_formulas import Formula, FormulaLike, as_formula, distinct
from wms_symbolic.batch.running.own_runs import Job, Row
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.batch.sweeps import grids
from wms_symbolic.batch.sweeps.cluster import on_cluster
from wms_symbolic.batch.sweeps.plotting import claim_plot, save_plot
from wms_symbolic.batch.sweeps.saved_rows import SavedRows
from wms_symbolic.batch.sweeps.sweep_rows import FIRST_RELEASE, Sweep
from wms_symbolic.batch.sweeps.tasks import locally
from wms_symbolic.errors import InputError
from wms_symbolic.language.reading import read_model, read_source
from wms_symbolic.reports.files.outputs import AnyPath, Outputs, make_folder
from wms_symbolic.reports.wording import counted

_VALUES_TRIED = 8


def sweep(
    model: AnyPath,
    grid: grids.Grid,
    formulas: FormulaLike | Iterable[FormulaLike] = (),
    *,
    output: AnyPath | None = None,
    cache: bool = False,
    plot: AnyPath | None = None,
    engine: str = "oxidd",
    timeout: float | None = None,
    memory_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    log: Callable[[str], None] = lambda _: None,
    interim: Callable[[Sweep], None] = lambda _: None,
) -> Sweep:
    """Count the states, and decide the formulas, for each combination of values in the grid.

    `model` is a path, and `grid` is like `{"jobs": range(1, 5), "atomic": [True, False]}`.
    `formulas` are as for `StateSpace.check`.

    Each point has a process with its own `timeout` in seconds and `memory_limit` in GiB; one that
    fails or is stopped is a row that says so. The points run on `workers` local processes, or on
    the Dask cluster whose `scheduler` has this address. Raises InputError.

    `output` is a .csv or .json file that gets the rows as they finish, and whose rows are not run
    again. Without one, `cache` keeps them in the user's cache folder until all are there. `plot` is
    as for `Sweep.plot`. `log` gets lines of progress, and `interim` the rows so far.
    """
    if workers is not None and scheduler is not None:
        raise InputError("the number of workers is for local processes; a cluster has its own")
    if workers is not None and workers < 1:
        raise InputError(f"the number of workers must be positive, not {workers}")
    limits = Limits(timeout, memory_limit).as_floats()
    limits.settled()
    if isinstance(formulas, str | os.PathLike | Formula):
        formulas = [formulas]
    given = [as_formula(formula).read() for formula in formulas]
    outputs = Outputs([model, *(formula.file for formula in given if formula.file)])
    picture = None if plot is None else claim_plot(outputs, plot)
    job = Job(read_source(model), {}, given, engine=engine)
    axes = grids.axes(grid)
    points = grids.points(axes)
    empty = _empty_sweep(job, axes, points)
    file = _cache_file(empty.fingerprint, log) if cache and output is None else output
    is_cached, saved = file is not output, SavedRows(empty, file, points)

    def missing() -> list[Job]:
        return [job._replace(constants=p) for p in points if not _stands(saved.get(p), limits)]

    def so_far() -> Sweep:
        interim(found := empty._replace(rows=list(filter(None, map(saved.get, points)))))
        return found

    with ExitStack() as stack:
        is_written = file is not None and (is_cached or missing())  # a full file is only read
        if is_written and (moved := stack.enter_context(saved.writing(outputs))):
            why = "the model, the formulas or the setting"
            log(f"{why} changed since {file} was written; its rows are now in {moved}")
        jobs, found = missing(), so_far()
        if known := len(points) - len(jobs):
            log(f"{known:,} of {counted(len(points), 'point')} taken from {file}")
        if jobs:
            if scheduler is None:
                rows = locally(jobs, limits, workers)
            else:
                rows = on_cluster(jobs, limits, scheduler)
            for number, row in enumerate(stack.enter_context(closing(rows)), known + 1):
                saved.put(row)
                found = so_far()
                log(f"[{number}/{len(points)}] {row.label}: {row.status}, {row.seconds:.2f} s")
        if picture is not None:
            save_plot(found.model, found.rows, picture)
        if is_cached:
            saved.drop_grid()
    return found


def _empty_sweep(job: Job, axes: dict[str, list[str]], points: list[grids.Point]) -> Sweep:
    """Raises InputError for what would spoil every row."""
    job._replace(formulas=()).validate()
    for name, values in axes.items():
        _check_some(partial(read_model, job.model), [{name: value} for value in values])
    if job.formulas:  # which variables and control points an agent has may depend on the constants
        _check_some(lambda point: job._replace(constants=point).validate(), [{}, *points])
    names = distinct(formula.name for formula in job.formulas)
    texts = sorted(
        [name, formula.source.text, *([] if formula.kind == "mu-calculus" else [formula.kind])]
        for name, formula in zip(names, job.formulas, strict=True)
    )
    # The first release hashed its own number. With that, all releases give one fingerprint.
    whole = json.dumps([job.model.text, sorted(axes), texts, job.engine, FIRST_RELEASE])
    return Sweep(job.model.name, list(axes), names, hashlib.sha256(whole.encode()).hexdigest()[:16])


def _cache_file(fingerprint: str, log: Callable[[str], None]) -> str | None:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(cache, "wms-symbolic")
    try:
        make_folder(folder)
    except InputError as error:
        log(f"warning: without -o FILE the rows are not saved: {error.message}")
        return None
    return os.path.join(folder, f"sweep-{fingerprint}.json")


def _stands(row: Row | None, limits: Limits) -> bool:
    """Whether a new run would end in the same way."""
    if row is None or row.status == "failed":
        return False
    if row.status == "timeout":
        return (limits.timeout or inf) <= (row.limits.timeout or 0)
    if row.status == "memory":
        return (limits.memory or inf) <= (row.limits.memory or 0)
    return True


def _check_some(read: Callable[[grids.Point], object], points: list[grids.Point]) -> None:
    """A wrong value is a row of its own, but a wrong name or sort would spoil every row."""
    errors = []
    for point in [*points[:_VALUES_TRIED], points[-1]]:
        try:
            read(point)
        except InputError as error:
            errors.append(error)
        else:
            return
    raise errors[0]
