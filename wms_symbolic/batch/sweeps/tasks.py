"""Runs the points of a sweep on this machine, several at once."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed

from wms_symbolic.batch.running import own_runs
from wms_symbolic.batch.running.own_runs import Job, Row
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.machine import cores


def run_point(job: Job, limits: Limits, parallel: int, check: Callable[[], None]) -> Row:
    """`parallel` points share the machine's memory. `check` stops the run by raising."""
    return own_runs.answer(job, limits.settled(parallel), check)._replace(limits=limits)


def locally(jobs: Sequence[Job], limits: Limits, workers: int | None) -> Generator[Row, None, None]:
    """Rows as they finish, by default one process per core. Closing this ends those that run."""
    closed = threading.Event()

    def check() -> None:
        if closed.is_set():
            raise CancelledError

    parallel = min(workers or cores(), len(jobs))
    pool = ThreadPoolExecutor(parallel)
    try:
        futures = [pool.submit(run_point, job, limits, parallel, check) for job in jobs]
        yield from (future.result() for future in as_completed(futures))
    finally:
        closed.set()
        pool.shutdown(cancel_futures=True)
