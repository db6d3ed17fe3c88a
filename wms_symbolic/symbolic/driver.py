"""Finds out by trial whether variables are better held in cells.

When a variable has many values, a second attempt starts with it in cells. That is mostly far
faster, but it can be far slower. So the two take turns, and the one with more states gets most of
the time, until one finishes or the cells are well ahead.
"""

import gc
from math import inf
from time import perf_counter

from wms_symbolic.symbolic.attempt import Attempt, Setting
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.slots import Owner
from wms_symbolic.symbolic.splitting import Split

FIRST_TURN = 0.1  # seconds that each gets first, on top of what whole values have had
_LEAD = 4  # times as much time for the attempt that is ahead, and as many states to win


class Restart(Exception):
    """The encoding was replaced: every Bdd and Relation of the space is void."""


class Driver:
    def __init__(self, setting: Setting, order: list[Owner]) -> None:
        self._setting = setting
        self.attempt = Attempt(setting, order, {}, 0)
        self._rival: Attempt | None = None
        self._limit = inf
        self._first_turns = 0

    def proceed(self, seconds: float | None) -> bool:
        """Search for about so long, or to the end, and tell whether that was reached."""
        end = inf if seconds is None else perf_counter() + seconds
        while True:
            attempt = self.attempt
            try:
                if attempt.follow(end, self._limit):
                    self._rival = None
                    return True
                if attempt.seconds >= self._limit:
                    self._judge()
            except Split as split:
                self._divide(split)
            except attempt.run.engine.exhausted:
                if attempt.tier:
                    raise self._setting.monitor.out_of_memory() from None
                self.attempt = Attempt(self._setting, attempt.order, attempt.split, 1)
                self.attempt.run.learner.may_split = attempt.run.learner.may_split
            if perf_counter() > end:
                return False

    def learn(self, states: Bdd) -> Bdd:
        self.attempt.interrupt()
        run = self.attempt.run
        run.reached |= states
        try:
            return run.learn(states)
        except Split as split:
            self._divide(split)
            raise Restart from None

    def _divide(self, split: Split) -> None:
        old = self.attempt
        order = old.order
        for owner in split.large:
            order.remove(owner)
            last = max(level for level, other in enumerate(order) if other[0] == owner[0])
            order.insert(last + 1, owner)
        self.attempt = Attempt(self._setting, order, {**old.split, **split.samples}, old.tier)
        if not old.split:
            old.run.learner.may_split = False
            self._rival, self._limit = old, FIRST_TURN + old.seconds
            self._first_turns = 2

    def _judge(self) -> None:
        """Say whose turn it is, and until it has had how many seconds."""
        assert self._rival is not None
        self._first_turns -= 1
        if self._first_turns > 0:
            self.attempt, self._rival = self._rival, self.attempt
            return
        whole, cells = sorted((self.attempt, self._rival), key=lambda attempt: len(attempt.split))
        states = {each: each.run.count(each.run.reached) for each in (whole, cells)}
        if states[cells] >= _LEAD * states[whole] and whole.seconds * _LEAD >= cells.seconds:
            self.attempt, self._rival, self._limit = cells, None, inf
            if whole.tier:
                gc.collect()
            return
        leader, trailer = (cells, whole) if states[cells] >= states[whole] else (whole, cells)
        if trailer.seconds * _LEAD < leader.seconds:
            self.attempt, self._rival, self._limit = trailer, leader, leader.seconds / _LEAD
        else:
            self.attempt, self._rival = leader, trailer
            self._limit = max(2 * leader.seconds, trailer.seconds)
