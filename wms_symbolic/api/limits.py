"""Limits that users give, and the many ways in which libraries say that memory ran out."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from wms_symbolic.errors import InputError, LimitReached
from wms_symbolic.symbolic.monitor import Monitor

_CUDD_OUT_OF_MEMORY = ("`NULL` pointer", "run out of memory")


def monitor_for(timeout: float | None, memory_limit: float | None) -> Monitor:
    for name, limit in ("time", timeout), ("memory", memory_limit):
        if limit is not None and not 0 < limit < inf:
            raise InputError(f"the {name} limit must be a positive number, not {limit:g}")
    return Monitor(timeout, memory_limit)


@contextmanager
def exhaustion_as_limit(monitor: Monitor) -> Iterator[None]:
    """Raises LimitReached when Python or an engine gets no more memory."""
    try:
        yield
    except MemoryError:
        raise _exhausted(monitor) from None
    except (ValueError, RuntimeError) as error:
        if any(words in str(error) for words in _CUDD_OUT_OF_MEMORY):
            raise _exhausted(monitor) from None
        raise


def _exhausted(monitor: Monitor) -> LimitReached:
    return monitor.stopped("memory ran out")
