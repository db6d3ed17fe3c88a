"""Finds out by trial whether variables are better held in cells.

When a variable has many values, a second attempt starts with it in cells. That is mostly far
faster, but it can be far slower. So the two take ever longer turns, until one finishes, or the
whole values are not well ahead after the same time.
"""

from math import inf
from time import perf_counter

from wms_symbolic.symbolic.attempt import Attempt, Setting
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.slots import Owner
from wms_symbolic.symbolic.splitting import Split

FIRST_TURN = 0.12  # seconds, on top of what whole values have had


class Restart(Exception):
    """The encoding was replaced: every Bdd and Relation of the space is void."""


class Driver:
    def __init__(self, setting: Setting, order: list[Owner]) -> None:
        self._setting = setting
        self.attempt = Attempt(setting, order, {}, 0)
        self._rival: Attempt | None = None
        self._limit = inf

    def proceed(self, seconds: float | None) -> bool:
        """Search for about so long, or to the end, and tell whether that was reached."""
        end = inf if seconds is None else perf_counter() + seconds
        while True:
            attempt = self.attempt
            try:
                if attempt.follow(end, self._limit):
                    self._rival, self._limit = None, inf
                    return True
                if attempt.seconds >= self._limit:
                    self._judge()
            except Split as split:
                self._divide(split)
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
        self.attempt = Attempt(
            self._setting, order, {**old.split, **split.samples}, max(old.tier, 1)
        )
        if not old.split:
            old.splittable = old.run.learner.splittable = frozenset()
            self._rival, self._limit = old, FIRST_TURN + old.seconds

    def _judge(self) -> None:
        assert self._rival is not None
        last, other = self.attempt, self._rival
        self.attempt, self._rival = other, last
        if last.split:
            return
        if 2 * last.run.count(last.run.reached) <= 3 * other.run.count(other.run.reached):
            self._rival, self._limit = None, inf
        else:
            self._limit = 2 * max(self._limit, other.seconds)
