"""Checks the limits that users give, reports a lack of memory as one, and explains a stop."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import TYPE_CHECKING

from wms_symbolic import machine
from wms_symbolic.errors import InputError, WmsError
from wms_symbolic.system.monitor import Monitor

if TYPE_CHECKING:
    from wms_symbolic.data.evaluator import Evaluator
    from wms_symbolic.network.network import Network

_LAST_BYTES = 16 << 20
_NO_ROOM = MemoryError, ImportError, OSError, SystemError  # how an import fails without memory
# `dd` has no exception of its own for CUDD's lack of memory, but raises these for nothing else.
_CUDD_IS_FULL = (ValueError, "dd.cudd.Function.init"), (RuntimeError, "dd.cudd.BDD.apply")


def monitor_for(timeout: float | None, memory_limit: float | None) -> Monitor:
    for name, limit in ("time", timeout), ("memory", memory_limit):
        if limit is not None and not 0 < limit < inf:
            raise InputError(f"the {name} limit must be a positive number, not {limit:g}")
    return Monitor(timeout, memory_limit)


def explain_reading(monitor: Monitor | None, evaluator: Evaluator) -> None:
    """A stop is to name the term without variables that is being evaluated."""

    def details() -> tuple[str, ...]:
        effort = evaluator.interpreter.effort
        with suppress(*_NO_ROOM):
            if effort.folding is not None:
                from wms_symbolic.reports.profiles.stop_lines import folding_lines

                return folding_lines(effort)
        return ()

    if monitor is not None:
        monitor.details = details


def explain_search(monitor: Monitor, network: Network, hint: bool = True) -> None:
    """A stop is to name what has cost the most, unless there is no memory left even for that."""

    def details() -> tuple[str, ...]:
        with suppress(*_NO_ROOM):
            from wms_symbolic.reports.profiles.stop_lines import stop_lines

            return stop_lines(network, monitor, hint)
        return ()

    monitor.details = details


@contextmanager
def exhaustion_as_limit(monitor: Monitor) -> Iterator[None]:
    """Raises LimitReached when Python or an engine gets no more memory.

    Not all say so by a MemoryError: an import or a new thread fails in its own way. So any failure
    counts that comes when a `ulimit` leaves next to nothing.
    """
    try:
        yield
    except (WmsError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in OxiDD is no Exception
        limit = machine.address_limit()
        is_told = isinstance(error, MemoryError) or (type(error), _origin(error)) in _CUDD_IS_FULL
        if limit is not None and (is_told or not machine.can_reserve(_LAST_BYTES)):
            raise monitor.out_of_addresses(limit) from None
        if is_told:
            raise monitor.out_of_memory() from None
        raise


def _origin(error: BaseException) -> str | None:
    """The function that raised it."""
    name, entry = None, error.__traceback__
    while entry is not None:
        name, entry = entry.tb_frame.f_code.co_name, entry.tb_next
    return name
