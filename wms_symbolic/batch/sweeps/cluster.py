"""Runs the tasks of a sweep on a Dask cluster, which moves those of a lost worker to another."""

import time
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from queue import Empty, SimpleQueue
from typing import Any

import wms_symbolic
from wms_symbolic.batch.sweeps.sweep_rows import Row
from wms_symbolic.batch.sweeps.tasks import Task
from wms_symbolic.errors import InputError, LimitReached

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 300  # long enough for a batch system to start a worker
_LOOK_SECONDS = 1


def on_cluster(tasks: Sequence[Task], address: str) -> Generator[Row, None, None]:
    """Rows as they finish. Closing this ends the tasks that run.

    Raises InputError if there is no scheduler, and LimitReached if it or all workers go away.
    """
    with _connect(address) as client:
        finished: SimpleQueue[Any] = SimpleQueue()
        version = wms_symbolic.__version__
        waiting = {client.submit(_work, _Sealed(task), version, pure=False): task for task in tasks}
        for future in waiting:
            future.add_done_callback(finished.put)
        while waiting:
            future = _next(client, finished, address)
            task = waiting.pop(future)
            try:
                row = future.result()
            except CancelledError:
                raise _lost(address) from None
            except (TypeError, AttributeError):
                raise  # a bug of ours, as it would be on this machine
            except Exception as error:  # whatever else a worker raises, or Dask's KilledWorker
                row = task.failure(" ".join(f"{type(error).__name__}: {error}".split()))
            yield row


class _Sealed:
    """Dask looks into tuples and rebuilds them; this it passes on as it is."""

    def __init__(self, task: Task) -> None:
        self.task = task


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


def _work(sealed: _Sealed, version: str) -> Row:
    """Runs on a worker. Dask cannot stop a task's thread, so the task asks if it is wanted."""
    if version != wms_symbolic.__version__:
        return sealed.task.failure(
            f"a worker has release {wms_symbolic.__version__}, not {version}"
        )
    import distributed

    worker = distributed.get_worker()
    state = worker.state.tasks[worker.get_current_task()]

    def check() -> None:
        if state.state == "cancelled":
            raise distributed.Reschedule

    return sealed.task.run(worker.state.nthreads, check)
