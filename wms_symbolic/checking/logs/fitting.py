"""Fits a log to a model by whichever way ends first. They take turns by counted work.

| Way | Wins where |
| --- | --- |
| One state at a time | Its choices are mostly right. It alone gets past open inputs and errors |
| Beliefs, learning as they go | Many states fit each prefix, but far fewer than the model has |
| Beliefs on the explored space | The log rules out little, so the search's encoding pays |
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from math import inf
from typing import TYPE_CHECKING

from wms_symbolic.errors import Undecided
from wms_symbolic.explicit.following import Follower, Replay
from wms_symbolic.system.monitor import Monitor, Overdue, Progress
from wms_symbolic.system.transition_system import StepError, TransitionSystem

if TYPE_CHECKING:
    from wms_symbolic.checking.logs.beliefs import Beliefs


class Fitting:
    def __init__(
        self, follower: Follower, monitor: Monitor, space: Callable[[], TransitionSystem]
    ) -> None:
        """The `space` is asked for only when sets of states get their turn."""
        self._follower, self._sight, self._labels = follower, follower.sight, follower.labels
        self._space = cache(space)
        self._monitor, self._meter = monitor, monitor.meter
        self._tuning = self._meter.tuning
        self._beliefs: Beliefs | None = None
        self._may_explore = True
        self._stepped = self._believed = 0.0
        self._due: float = self._tuning.first_following
        """The follower's work. It earns more with each event, but cannot save up much."""
        self._followed = 0
        """The events that it had before the beliefs' last turn."""
        self._is_steady = False
        """Whether its very last tries have fitted an event."""

    def result(self, progress: Callable[[int], None] = lambda _: None) -> Replay:
        """`progress` is told how many events are known to fit, whenever that grows."""
        monitor = self._monitor
        observe, monitor.observe = monitor.observe, self._progress
        try:
            monitor.refresh()
            return self._result(progress)
        finally:
            monitor.observe, monitor.progress = observe, monitor.progress._replace(doing="")

    @property
    def _fitted(self) -> int:
        return max(self._follower.fitted, self._beliefs.fitted if self._beliefs else 0)

    def _progress(self) -> Progress:
        return Progress(doing=f"{self._fitted:,} of {len(self._labels):,} labels fit")

    def _result(self, progress: Callable[[int], None]) -> Replay:
        follower, meter, tuning = self._follower, self._meter, self._tuning
        start, end, told = meter.total, inf, 0
        while meter.total < end:
            if follower.is_stuck and end == inf:  # what is possible instead may have no end
                end = meter.total + max(tuning.alternatives_work, meter.total - start)
            try:
                if found := self._step() if self._stepped < self._due else self._believe():
                    return found
            finally:
                if self._fitted > told:
                    progress(told := self._fitted)
        return follower.refusal()

    def _step(self) -> Replay | None:
        self._monitor.check()
        start, work = self._meter.total, self._tuning.first_following
        fitted = self._follower.fitted
        found = self._follower.follow(work // self._tuning.following_price)
        self._is_steady = self._follower.fitted > fitted
        self._meter.work += work
        self._stepped += self._meter.total - start
        earned = self._due + self._tuning.event_work * (self._follower.fitted - fitted)
        self._due = max(self._due, min(earned, 2 * self._stepped + self._tuning.first_turn))
        return found

    def _believe(self) -> Replay | None:
        meter, tuning = self._meter, self._tuning
        beliefs = self._beliefs = self._beliefs or self._new_beliefs()
        start, done = meter.total, beliefs.done
        try:
            turn = max(tuning.first_turn, self._believed / 2)
            with suppress(Overdue), self._monitor.allowing(turn):
                return beliefs.follow()
        except (StepError, Undecided):
            meter.decide("follow the log one state at a time: some steps cannot be listed")
            self._beliefs, self._due = None, inf
            return None
        work = meter.total - start
        self._believed += work
        self._due += work * self._share(beliefs, beliefs.done > done)
        if self._may_explore and beliefs.largest >= tuning.wide_belief:
            self._explore(work * tuning.rival_share)
        return None

    def _share(self, beliefs: "Beliefs", have_advanced: bool) -> float:
        """The follower's: most, if it is ahead and at its pace will end before long."""
        fitted, before, lead = self._follower.fitted, self._followed, self._tuning.steady_lead
        self._followed = fitted
        if fitted > before:
            rest = self._stepped * (len(self._labels) / fitted - 1)
            if self._is_steady and fitted > beliefs.fitted and rest < 2 * lead * self._believed:
                return lead
            if rest < 2 * self._believed:
                return 1
        return self._tuning.least_odds if have_advanced else self._tuning.rival_share

    def _explore(self, work: float) -> None:
        try:
            with suppress(Overdue), self._monitor.allowing(self._tuning.slice_growth * work):
                if self._space().explore(work):
                    self._beliefs = None
        except StepError:  # the log may well keep clear of it
            self._may_explore = False

    def _new_beliefs(self) -> "Beliefs":
        from wms_symbolic.checking.logs.beliefs import Beliefs

        space, fitted = self._space(), self._follower.fitted
        self._may_explore = not space.complete
        self._meter.decide(
            f"follow the log on sets of states{' of the explored space' * space.complete}: "
            f"one at a time, {fitted:,} events took work {self._stepped:,.0f}"
        )
        return Beliefs(space if space.complete else space.fresh(), self._sight, self._labels)
