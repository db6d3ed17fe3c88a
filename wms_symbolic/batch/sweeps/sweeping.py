"""Runs a model over a grid of constants, one process for each point."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from math import inf

from wms_symbolic.api.given_formulas import Formula, FormulaLike, as_formula
from wms_symbolic.batch.running.own_runs import Job
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.batch.sweeps import grids
from wms_symbolic.batch.sweeps.saved_rows import SavedRows
from wms_symbolic.batch.sweeps.sweep_rows import FIRST_RELEASE, Row, Sweep
from wms_symbolic.batch.sweeps.tasks import Task, locally
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_model, read_source
from wms_symbolic.reports.files.outputs import AnyPath, Outputs

_VALUES_TRIED = 8


def sweep(
    model: str | os.PathLike[str],
    grid: grids.Grid,
    formulas: FormulaLike | Iterable[FormulaLike] = (),
    *,
    output: str | os.PathLike[str] | None = None,
    engine: str = "oxidd",
    timeout: float | None = None,
    memory_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Sweep:
    """Count the states, and decide the formulas, for each combination of values in the grid.

    `model` is a path, and `grid` is like `{"jobs": range(1, 5), "atomic": [True, False]}`. Each
    point has a process with its own `timeout` in seconds and `memory_limit` in GiB; one that fails
    or is stopped is a row that says so. `output` is a .csv or .json file that gets the rows as they
    finish, and whose rows are not run again. The points run on `workers` local processes, or on
    the Dask cluster whose `scheduler` has this address. Raises InputError.
    """
    if isinstance(formulas, str | os.PathLike | Formula):
        formulas = [formulas]
    given = [as_formula(formula) for formula in formulas]
    limits = Limits(timeout, memory_limit)
    plan = Plan(read_source(model), grid, given, engine, limits, workers, scheduler)
    with plan.kept_in(output, Outputs([model])):
        for _ in plan.run():
            pass
    return plan.so_far()


class Plan:
    """A sweep whose input has been checked, with the rows that it has so far."""

    def __init__(
        self,
        model: Source,
        grid: grids.Grid,
        formulas: Iterable[Formula],
        engine: str,
        limits: Limits,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if workers is not None and scheduler is not None:
            raise InputError("the number of workers is for local processes; a cluster has its own")
        if workers is not None and workers < 1:
            raise InputError(f"the number of workers must be positive, not {workers}")
        limits.settled()
        axes = grids.axes(grid)
        self._job = Job(model, {}, _named_apart(formulas), engine=engine)
        self._job.validate()
        for name, values in axes.items():
            _check_some_value(model, name, values)
        self._limits = Limits(*(limit and float(limit) for limit in limits))
        self._workers = workers
        self._scheduler = scheduler
        self.points = grids.points(axes)
        texts = sorted((formula.name, formula.source.text) for formula in self._job.formulas)
        # The first release hashed its own number. With that, all releases give one fingerprint.
        whole = json.dumps([model.text, sorted(axes), texts, engine, FIRST_RELEASE])
        self.fingerprint = hashlib.sha256(whole.encode()).hexdigest()[:16]
        names = [formula.name for formula in self._job.formulas]
        self._empty = Sweep(model.name, list(axes), names, self.fingerprint)
        self._saved = SavedRows(self._empty, None, self.points)

    @contextmanager
    def kept_in(
        self, path: AnyPath | None, outputs: Outputs, interim: bool = False
    ) -> Iterator[str | None]:
        """Take the rows of this file, and meanwhile save new ones there. Raises InputError.

        If it is the file of another sweep, that is renamed, and its new name is given. A file that
        has all rows is only read. An `interim` one has the grid's rows until the block ends well.
        """
        self._saved = SavedRows(self._empty, path, self.points)
        if not (interim or self.missing()):
            yield None
            return
        with self._saved.writing(outputs) as moved:
            yield moved
            if interim:
                self._saved.drop_grid()

    def missing(self) -> list[grids.Point]:
        return [point for point in self.points if not self._stands(self._saved.get(point))]

    def so_far(self) -> Sweep:
        return self._empty._replace(rows=list(filter(None, map(self._saved.get, self.points))))

    def run(self) -> Iterator[Row]:
        """The missing rows as they finish, each after it has been saved."""
        tasks = [
            Task(self._job._replace(constants=point), self._limits) for point in self.missing()
        ]
        if not tasks:
            return
        if self._scheduler is None:
            rows = locally(tasks, self._workers)
        else:
            from wms_symbolic.batch.sweeps.cluster import on_cluster

            rows = on_cluster(tasks, self._scheduler)
        with closing(rows):
            for row in rows:
                self._saved.put(row)
                yield row

    def _stands(self, row: Row | None) -> bool:
        """Whether a new run would end in the same way."""
        if row is None or row.status == "failed":
            return False
        if row.status == "timeout":
            return (self._limits.timeout or inf) <= (row.limits.timeout or 0)
        if row.status == "memory":
            return (self._limits.memory or inf) <= (row.limits.memory or 0)
        return True


def _named_apart(formulas: Iterable[Formula]) -> list[Formula]:
    named: dict[str, Formula] = {}
    for number, formula in enumerate(formulas, 1):
        name = formula.name
        while name in named:
            name += f"-{number}"
        named[name] = formula._replace(name=name)
    return list(named.values())


def _check_some_value(model: Source, name: str, values: list[str]) -> None:
    """A wrong value is a row of its own, but a wrong name or sort would spoil every row."""
    errors = []
    for value in [*values[:_VALUES_TRIED], values[-1]]:
        try:
            read_model(model, {name: value})
        except InputError as error:
            errors.append(error)
        else:
            return
    raise errors[0]
