"""Keeps count of each variable's values while a search runs, and so knows which still grow.

    at work 1,000: x has 40, y has 3;  at work 2,000: x has 85, y has 3  ->  x grows, y does not

The counts are taken at marks of the meter's work, so they are the same in every run. They hold no
BDDs, and another thread may read them at any time.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from math import inf
from typing import TypeAlias

from wms_symbolic.system.meter import Meter

MANY_VALUES = 50  # a variable with fewer is not said to grow, nor blamed for its values

Figures: TypeAlias = Mapping[tuple[int, int], int]
"""A number for some places, each given by its agent and its index in a local state."""


class Census:
    def __init__(
        self,
        meter: Meter,
        places: int = 0,
        values: Callable[[float], Figures] = lambda _: {},
        nodes: Callable[[float], Figures] = lambda _: {},
        room: Callable[[], Figures] = dict,
    ) -> None:
        """`values` and `nodes` are given some work, and leave out what would take more.

        `room` has a cheap figure for each variable in cells, which rises as it needs more of them.
        """
        self._meter = meter
        self._count_values = values
        self._count_nodes = nodes
        self._history: list[tuple[int, Figures]] = []
        self._count_room = room
        self._room: dict[tuple[int, int], tuple[int, int]] = {}
        """The most so far, and the work at which it was seen to have risen."""
        self._nodes_at = 0
        self.due: float = meter.work + meter.tuning.census_work * places if places else inf
        """The work at which to call `take`."""
        self.values: Figures = {}
        """The latest count for each variable."""
        self.nodes: Figures = {}
        """Of the reached set, when it was last small enough to be counted in passing."""

    def close(self) -> None:
        """The search has ended, so nothing grows any more."""
        self.due = inf

    def take(self) -> None:
        work, tuning = self._meter.work, self._meter.tuning
        self.due = work * tuning.census_growth
        self.record(self._count_values(work * tuning.census_share))

    def record(self, values: Figures) -> None:
        """Counts that do not depend on a clock."""
        self._history.append((self._meter.work, values))
        self.see(values)
        for place, room in self._count_room().items():
            if place not in self._room or room > self._room[place][0]:
                self._room[place] = room, self._meter.work * (place in self._room)

    def see(self, values: Figures) -> None:
        self.values = {**self.values, **values}

    def count_nodes(self, is_stopping: bool) -> None:
        """As the work doubles, if that costs next to nothing; and for the message of a stop."""
        work, tuning = self._meter.work, self._meter.tuning
        if work > (1 if is_stopping else 2) * self._nodes_at:
            self._nodes_at, least = work, is_stopping * tuning.last_census_work
            self.nodes = self._count_nodes(max(least, work * tuning.census_share)) or self.nodes

    def grows(self, counts: Figures, place: tuple[int, int]) -> bool | None:
        """Whether it has more in `counts` than about halfway through the work, if that is known."""
        if self.due == inf:
            return False
        now, values = self._meter.work, counts.get(place, 0)
        if 2 * self._room.get(place, (0, 0))[1] > now:
            return True
        history = [(work, then[place]) for work, then in self._history if place in then]
        half = bisect_right(history, (now // 2, inf))
        known = [count for _, count in history[: half + 1]]
        if half and max(known[:half]) >= values:
            return False
        is_recent = half and self._meter.tuning.census_lag * history[half - 1][0] >= now
        return True if is_recent or (known[half:] and max(known) < values) else None
