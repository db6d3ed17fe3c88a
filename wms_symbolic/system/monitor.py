"""Stops a run at its limits on time and memory, and keeps its progress for display.

This is the search's only clock, and nothing that it reads is used for a decision. It also cuts a
task short that has had its share of the counted work, wherever a limit could strike.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf, log10
from time import perf_counter
from typing import NamedTuple

from wms_symbolic import machine
from wms_symbolic.errors import LimitReached, TimedOut
from wms_symbolic.system.census import MANY_VALUES, Census
from wms_symbolic.system.meter import Meter

GIB = 1 << 30
DEFAULT_SHARE = 0.75  # of the memory that is free when a run first looks
_INTERVAL = 0.25
_PAUSE = 60  # times as long as the last look at the progress took
_SMALL = 96 << 20  # bytes, below which no default limit is worth the slow import that finds it
_RESERVE = 16  # one such part of a `ulimit` is left unused


class Overdue(Exception):
    """A task has had the work that it was allowed. As after a limit, all can still be used."""


class Progress(NamedTuple):
    """`growing` names the variable with the most values, and their number, if it still grows.

    A task that is no search for all states tells how far it is in `doing`.
    """

    states: int = 0
    nodes: int = 0
    round: int = 0
    growing: tuple[str, int] | None = None
    doing: str = ""


class Monitor:
    """Long loops call `check`. Another thread may read `progress` and call `enforce`."""

    def __init__(self, timeout: float | None = None, memory_limit: float | None = None) -> None:
        """`timeout` is in seconds, `memory_limit` in GiB for the whole process."""
        self.timeout = timeout
        self._memory_limit = None if memory_limit is None else int(memory_limit * GIB)
        self._ulimit = machine.address_limit()
        self.meter = Meter()
        self.census = Census(self.meter)
        self.progress = Progress()
        self.observe: Callable[[], Progress] = Progress
        """Its `growing` is the variable with the most values, whether or not it still grows."""
        self.details: Callable[[], tuple[str, ...]] = tuple
        """Lines about what has cost the most. It touches no BDD, so any thread may call it."""
        self._largest: tuple[str, int] | None = None
        self._grew_at = 0.0
        self.restart()

    def restart(self) -> None:
        """Count time from now."""
        self.start = self._checked = perf_counter()
        self._next = self.start + min(_INTERVAL, self.timeout or _INTERVAL)

    @property
    def seconds(self) -> float:
        return perf_counter() - self.start

    @property
    def is_silent(self) -> bool:
        """The run has not called `check` for a while: it is inside one long operation."""
        return perf_counter() - self._checked > _INTERVAL

    @property
    def memory_limit(self) -> int:
        """In bytes."""
        if self._memory_limit is None:
            free = machine.available_memory() + machine.resident_memory()
            self._memory_limit = int(free * DEFAULT_SHARE)
        return self._memory_limit

    @property
    def memory_ceiling(self) -> int:
        """The most that `memory_limit` can be or that can be had, found without a slow import."""
        total = machine.total_memory()
        return min(total, self._memory_limit or int(total * DEFAULT_SHARE))

    @contextmanager
    def allowing(self, work: float) -> Iterator[None]:
        """In here, `check` raises Overdue after so much work, whatever was allowed outside."""
        outside, self.meter.deadline = self.meter.deadline, self.meter.total + work
        try:
            yield
        finally:
            self.meter.deadline = outside

    def check(self) -> None:
        """Now and then, refresh `progress` and raise LimitReached if a limit is passed."""
        if self.meter.deadline < inf and self.meter.total > self.meter.deadline:
            raise Overdue
        # OxiDD ends the process if it is refused memory, so the run stops a little before.
        if self._ulimit is not None and not machine.can_reserve(self._ulimit // _RESERVE):
            raise self.out_of_addresses(self._ulimit)
        if self.meter.work >= self.census.due:
            self.census.take()
        before = self._checked = perf_counter()
        if before < self._next:
            return
        self.refresh()
        self.census.count_nodes(False)
        after = perf_counter()
        self._next = after + max(_INTERVAL, _PAUSE * (after - before))
        if self.timeout is not None:
            self._next = min(self._next, self.start + self.timeout)
        try:
            self.enforce()
        except LimitReached as limit:
            self.census.count_nodes(True)
            limit.details = self.details()
            raise

    def refresh(self) -> None:
        """A variable still grows if it got more values in the later half of the run."""
        states, nodes, rounds, largest, doing = self.observe()
        if largest != self._largest:
            self._largest, self._grew_at = largest, self.seconds
        if largest and (largest[1] < MANY_VALUES or 2 * self._grew_at < self.seconds):
            largest = None
        self.progress = Progress(max(states, self.progress.states), nodes, rounds, largest, doing)

    def enforce(self, pid: int | None = None) -> None:
        """Raise LimitReached if a limit is passed, by the process `pid` or this one."""
        if self.timeout is not None and self.seconds >= self.timeout:
            raise self.stopped(f"the time limit of {self.timeout:g} s was reached", TimedOut)
        if pid is None and self._memory_limit is None and machine.peak_memory() < _SMALL:
            return
        if machine.resident_memory(pid) > self.memory_limit:
            raise self.out_of_memory()

    def out_of_addresses(self, limit: int) -> LimitReached:
        return self.stopped(f"memory ran out under a `ulimit` of {limit / GIB:.3g} GiB")

    def out_of_memory(self) -> LimitReached:
        return self.stopped(f"the memory limit of {self.memory_limit / GIB:.3g} GiB was reached")

    def stopped(self, reason: str, kind: type[LimitReached] = LimitReached) -> LimitReached:
        if self.progress.growing:
            name, values = self.progress.growing
            count = f"{values:,}" if values < 10**18 else f"about 10^{log10(values):.0f}"
            reason += f"; `{name}` keeps growing ({count} values so far)"
        return kind(reason, self.details())
