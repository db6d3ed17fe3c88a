"""The work that searches may still do.

A search evaluates its guard, in which a quantifier may loop or start another search. All of that is
charged to every search that is under way, so nesting does not multiply the limits.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from wms_symbolic.data.values import Value

_Result = TypeVar("_Result")

# A loop that meets this many searches that ran out of effort tries no further candidates.
MOST_DEFEATS = 2

# Putting so many numbers in a list takes as long as trying one.
_LISTED_PER_CANDIDATE = 64


class _Exhausted(Exception):
    """No evaluation catches this, so nothing remembers a result that was cut short."""


class Effort:
    """It is counted in candidates tried. `defeats` counts the searches that ran out of it."""

    def __init__(self) -> None:
        self.defeats = 0
        self._spent = 0
        self._end = math.inf

    @property
    def left(self) -> float:
        return self._end - self._spent

    def spend(self, amount: int) -> None:
        self._spent += amount
        if self._spent > self._end:
            raise _Exhausted

    def counted(self, candidates: Iterable[Value]) -> Iterable[Value]:
        """The candidates of a loop, each of which is charged if a search is under way."""
        return candidates if self._end == math.inf else self._charged(candidates)

    def _charged(self, candidates: Iterable[Value]) -> Iterator[Value]:
        if type(candidates) is tuple:
            self.spend(len(candidates) // _LISTED_PER_CANDIDATE)
        for candidate in candidates:
            self.spend(1)
            yield candidate

    def within(self, amount: int, work: Callable[[], _Result]) -> _Result | None:
        """The result of `work`; None if it takes more than this amount."""
        outer = self._end
        try:
            self._end = min(outer, self._spent + amount)
            return work()
        except _Exhausted:
            if self._spent > outer:
                raise
            return None
        finally:
            self._end = outer
