"""Finds out by trial in which variable order saturation goes fastest.

The direction alone can change its work a hundredfold, and no measure on the model's text tells
which is better. So once saturation proves costly, it starts again in a few other orders. Each gets
the same work in a *heat*, and those that have reached the most states go on to a longer one:

    work 300,000:    10^6  10^10  10^13  10^7  10^11
    work 900,000:                 10^17        10^12    -> the third order goes on

Sifting the states of the best gives one more order for the second heat. To start again in that is
far cheaper than to reorder all the nodes that saturation remembers.
"""

from collections.abc import Iterator
from math import inf
from typing import TypeAlias

from wms_symbolic.symbolic.encoding.order import other_orders
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.search.attempt import Attempt, Setting
from wms_symbolic.symbolic.search.sifting import sifted

Turn: TypeAlias = tuple[Attempt, float]
"""An attempt, and the work up to which it is to go on."""


class Heats:
    def __init__(self, setting: Setting, order: list[Owner]) -> None:
        self._setting = setting
        self._meter = setting.monitor.meter
        self._first = order
        self._turns: Iterator[Turn] | None = None
        self._limit = inf
        self.entrants: list[Attempt] = []
        """Those that have had a turn, while the heats last."""

    @property
    def are_over(self) -> bool:
        return self._turns is not None and not self.entrants

    def is_due(self, attempt: Attempt) -> bool:
        """Whether this attempt is to make way for `next`."""
        if self._turns is not None:
            return attempt.work >= self._limit
        tuning, run = self._meter.tuning, attempt.run
        least = max(tuning.heat_work, tuning.heat_growth * run.learning_work)
        return run.is_local and attempt.work >= least

    def next(self, attempt: Attempt) -> Attempt:
        """An exception ends the heats, and the attempt at hand goes on alone."""
        self._turns = self._turns or self._trials(attempt)
        following, self._limit = next(self._turns, (attempt, inf))
        self.entrants = [*self.entrants, attempt] if 0 < self._limit < inf else []
        return following

    def end(self) -> None:
        self._turns, self._limit, self.entrants = iter(()), inf, []

    def _trials(self, first: Attempt) -> Iterator[Turn]:
        length, longer = first.work, self._meter.tuning.heat_growth * first.work
        # It is a heat ahead, which a near tie does not make up for.
        counts = {first: 2 * _count(first)}
        first.may_sift = False
        yield first, longer  # most searches end here, and are spared the others
        for order in other_orders(self._setting.network):
            if order != self._first:
                other = self._attempt(order, first)
                yield other, length
                counts[other] = _count(other)
        if len(counts) == 1:
            first.may_sift = True
            return
        best, second = self._ranked(counts, length)[:2]
        finalists = [first] if best is first else list(dict.fromkeys([first, best, second]))
        if (better := self._sifted(best, length)) is not None:
            finalists = list(dict.fromkeys([first, best, self._attempt(better, first)]))
        yield from ((attempt, longer) for attempt in finalists[1:])
        if len(finalists) > 1:
            best = self._ranked({attempt: _count(attempt) for attempt in finalists}, longer)[0]
        yield best, 0  # its next pause ends this generator, which frees the other engines

    def _attempt(self, order: list[Owner], like: Attempt) -> Attempt:
        attempt = Attempt(self._setting, order, like.split, like.tier)
        attempt.may_sift = False
        return attempt

    def _sifted(self, attempt: Attempt, work: int) -> list[Owner] | None:
        run = attempt.run
        size = run.engine.size(run.reached)
        if size * len(self._first) > work:  # too little for a pass over all places
            return None
        slots = sifted(run, run.reached, size, f"after a heat of work {work:,}", work)
        return None if slots is None else list(dict.fromkeys(slot.owner for slot in slots))

    def _ranked(self, counts: dict[Attempt, int], work: int) -> list[Attempt]:
        found = ", ".join(f"2^{count.bit_length()}" for count in counts.values())
        self._meter.decide(f"compare {len(counts)} orders: work {work:,} reaches {found} states")
        return sorted(counts, key=lambda attempt: -counts[attempt])


def _count(attempt: Attempt) -> int:
    return attempt.run.count(attempt.run.reached)
