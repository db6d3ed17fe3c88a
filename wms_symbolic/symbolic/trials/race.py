"""Finds out by trial whether variables are better held in cells.

When a variable has many values, a second attempt starts with it in cells. That is mostly far
faster, but it can be far slower. So the two take ever longer turns, until one finishes, or the
whole values are not well ahead after the same work.
"""

from math import inf

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.learning.cell_advice import Split, evident_cells
from wms_symbolic.symbolic.search.attempt import Attempt, Setting
from wms_symbolic.symbolic.trials.heats import Heats
from wms_symbolic.system.transition_system import Restart


class Race:
    def __init__(
        self,
        setting: Setting,
        order: list[Owner],
        first: Attempt | None = None,
        has_divided: bool = False,
    ) -> None:
        """A `first` attempt is one of an earlier race, in which it `has_divided` or not."""
        self._setting = setting
        self._meter = setting.monitor.meter
        if first is None:
            tier = int(len(setting.network.agents) > self._meter.tuning.many_agents)
            first = Attempt(setting, order, evident_cells(setting.network, self._meter), tier)
        self.attempt = first
        self._evident = None if has_divided else first.split
        self.heats = Heats(setting, order)
        self._rival: Attempt | None = None
        self._limit = inf

    @property
    def attempts(self) -> list[Attempt]:
        """All that may still win."""
        rivals = [self._rival] if self._rival else []
        return list(dict.fromkeys([self.attempt, *rivals, *self.heats.entrants]))

    def leader(self) -> Attempt:
        """The one with the most states, which need not be the one whose turn it is."""
        attempts = self.attempts
        return max(attempts, key=lambda one: one.run.found()) if attempts[1:] else self.attempt

    @property
    def has_rival(self) -> bool:
        return self._rival is not None

    @property
    def has_divided(self) -> bool:
        return self.is_divided(self.attempt)

    def is_divided(self, attempt: Attempt) -> bool:
        return attempt.split is not self._evident

    def proceed(self, work: float, deadline: float = inf) -> bool:
        """Search for about so much work, and tell whether all is reached.

        Where it pauses has no influence on how the search goes on. Once the meter's work is
        at the `deadline`, it also pauses within a round of learning.
        """
        end = self._meter.total + work
        while True:
            try:
                left = deadline - self._meter.work
                limit = min(self._limit, self.attempt.work + left)
                if self.attempt.follow(end, limit, self.heats.is_due):
                    self.heats.end()
                    self._rival, self._limit = None, inf
                    return True
                if self.attempt.work >= self._limit:
                    self._judge()
                elif self.heats.is_due(self.attempt):
                    self.attempt = self.heats.next(self.attempt)
            except Split as split:
                self._divide(split)
            if self._meter.total >= end:
                return False

    def learn(self, states: Bdd) -> Bdd:
        try:
            return self.attempt.learn(states)
        except Split as split:
            self._divide(split)
            raise Restart from None

    def commit(self, split: Split) -> None:
        """Start anew with these cells, without a trial."""
        self._divide(split)
        self._rival, self._limit = None, inf

    def _divide(self, split: Split) -> None:
        self.heats.end()
        old = self.attempt
        order = old.order
        for owner in split.large:
            order.remove(owner)
            last = max(level for level, other in enumerate(order) if other[0] == owner[0])
            order.insert(last + 1, owner)
        in_cells = {**old.split, **split.splittings}
        self.attempt = Attempt(self._setting, order, in_cells, max(old.tier, 1))
        if old.split is self._evident and not split.is_sure:
            old.run.learner.may_split = False
            self._rival, self._limit = old, self._meter.tuning.head_start + old.work

    def _judge(self) -> None:
        assert self._rival is not None
        last, other = self.attempt, self._rival
        self.attempt, self._rival = other, last
        if last.split is not self._evident:
            return
        whole, cells = (attempt.run.count(attempt.run.reached) for attempt in (last, other))
        if 2 * whole <= 3 * cells:
            self._rival, self._limit = None, inf
        else:
            self._limit = 2 * max(self._limit, other.work)
        self._meter.decide(
            f"{'go on with both' if self._rival else 'keep the cells'}: cells have reached "
            f"{cells:,} states for work {other.work:,}, whole values {whole:,} for {last.work:,}"
        )
