"""One point of a sweep, as a task that any machine can run; and running tasks on this one."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from typing import NamedTuple

from wms_symbolic.batch.running import own_runs as ours
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.batch.sweeps.sweep_rows import Row
from wms_symbolic.machine import cores


class Task(NamedTuple):
    """It holds texts and no paths. The formulas of its job have distinct names."""

    job: ours.Job
    limits: Limits

    def run(self, parallel: int, check: Callable[[], None]) -> Row:
        """`parallel` tasks share the machine's memory. `check` stops the task by raising."""
        return self._row(ours.answer(self.job, self.limits.settled(parallel), check))

    def failure(self, message: str) -> Row:
        verdicts = (None,) * len(self.job.formulas)
        return self._row(ours.Outcome("failed", None, False, verdicts, 0.0, 0, message))

    def _row(self, outcome: ours.Outcome) -> Row:
        names = [formula.name for formula in self.job.formulas]
        fields = outcome._asdict()
        fields["verdicts"] = dict(zip(names, outcome.verdicts, strict=True))
        fields["seconds"] = round(outcome.seconds, 3)
        return Row(constants=dict(self.job.constants), limits=self.limits, **fields)


def locally(tasks: Sequence[Task], workers: int | None) -> Generator[Row, None, None]:
    """Rows as they finish, by default one process per core. Closing this ends those that run."""
    closed = threading.Event()

    def check() -> None:
        if closed.is_set():
            raise CancelledError

    parallel = min(workers or cores(), len(tasks))
    pool = ThreadPoolExecutor(parallel)
    try:
        for future in as_completed([pool.submit(task.run, parallel, check) for task in tasks]):
            yield future.result()
    finally:
        closed.set()
        pool.shutdown(cancel_futures=True)
