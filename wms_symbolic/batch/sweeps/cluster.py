"""Runs the points of a sweep on a Dask cluster, which moves those of a lost worker to another."""

import time
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from wms_symbolic import __version__
from wms_symbolic.batch.running.own_runs import Job, Row, failure
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.batch.sweeps.tasks import run_point
from wms_symbolic.errors import InputError, LimitReached

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 300  # long enough for a batch system to start a worker
_LOOK_SECONDS = 1


def on_cluster(jobs: Sequence[Job], limits: Limits, address: str) -> Generator[Row, None, None]:
    """Rows as they finish. Closing this ends the points that run.

    Raises InputError if there is no scheduler, and LimitReached if it or all workers go away.
    """
    with _connect(address) as client:
        finished: SimpleQueue[Any] = SimpleQueue()
        waiting = {client.submit(_Task(job, limits), pure=False): job for job in jobs}
        for future in waiting:
            future.add_done_callback(finished.put)
        while waiting:
            future = _next(client, finished, address)
            job = waiting.pop(future)
            try:
                row = future.result()
            except CancelledError:
                raise _lost(address) from None
            except (TypeError, AttributeError):
                raise  # a bug of ours, as it would be on this machine
            except Exception as error:  # whatever else a worker raises, or Dask's KilledWorker
                row = failure(job, limits, " ".join(f"{type(error).__name__}: {error}".split()))
            yield row


@dataclass
class _Task:
    """What a worker gets and calls. Dask would look into a tuple, and rebuild it."""

    job: Job
    limits: Limits
    release: str = __version__

    def __call__(self) -> Row:
        """Dask cannot stop a task's thread, so the task asks whether it is still wanted."""
        if self.release != __version__:
            message = f"a worker has release {__version__}, not {self.release}"
            return failure(self.job, self.limits, message)
        import distributed

        worker = distributed.get_worker()
        state = worker.state.tasks[worker.get_current_task()]

        def check() -> None:
            if state.state == "cancelled":
                raise distributed.Reschedule

        return run_point(self.job, self.limits, worker.state.nthreads, check)


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        hint = 'in a clone of wms-symbolic, run pip install ".[dask]"'
        raise InputError("a sweep on a cluster needs Dask", hint=hint) from None
    hint = "start one with `dask scheduler`, and give its address, as in tcp://HOST:8786"
    if not address.strip():
        raise InputError("the scheduler's address is empty", hint=hint)
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    # Only Dask's code runs here. It has the last two for TLS without keys, and for an open `[`.
    except (OSError, ValueError, OverflowError, TypeError, AssertionError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}", hint=hint) from None


def _next(client: Any, finished: SimpleQueue[Any], address: str) -> Any:
    deadline = time.monotonic() + WORKERLESS_SECONDS
    while time.monotonic() < deadline:
        try:
            return finished.get(timeout=_LOOK_SECONDS)
        except Empty:
            pass
        try:
            if client.status != "running":
                raise _lost(address)
            if client.nthreads():
                deadline = time.monotonic() + WORKERLESS_SECONDS
        except (OSError, CancelledError):
            raise _lost(address) from None
    raise LimitReached(f"the scheduler at {address} has had no worker for {WORKERLESS_SECONDS} s")


def _lost(address: str) -> LimitReached:
    return LimitReached(f"the scheduler at {address} has gone away")
