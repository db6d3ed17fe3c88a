"""A search with one choice of variables in cells, which adapts its order and its engine."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import perf_counter, thread_time
from typing import NamedTuple

from wms_symbolic.data.values import Value
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.checkpoints import Checkpoint
from wms_symbolic.symbolic.encoding import Encoding
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.exploration import Exploration
from wms_symbolic.symbolic.labelled import Labelled
from wms_symbolic.symbolic.learner import Paused
from wms_symbolic.symbolic.monitor import Monitor
from wms_symbolic.symbolic.sifting import Sifter
from wms_symbolic.symbolic.sizing import is_crowded, sized_engine
from wms_symbolic.symbolic.slots import Owner

LOOK_SECONDS = 0.005  # at least, between two looks at the size of the reached set
IMAGES_TO_LEARNING = 3  # the ratio of their times from which a larger engine repays relearning
LEARNING_TO_IMAGES = 0.5  # and that from which cells may repay a new start, except in a hub


class Setting(NamedTuple):
    """What all attempts on a network share."""

    network: Network
    engine: str
    strategy: Callable[[Exploration], Iterator[None]]
    hubs: frozenset[Owner]
    monitor: Monitor


class Attempt:
    def __init__(
        self,
        setting: Setting,
        order: Sequence[Owner],
        split: Mapping[Owner, Sequence[Value]],
        tier: int,
    ) -> None:
        self.split = split
        self.tier = tier
        self.seconds = 0.0
        self.splittable = frozenset(order)
        self._is_learning = True
        self._setting = setting
        self._sifter = Sifter()
        self._schedule: Iterator[None] | None = None
        engine = sized_engine(setting.engine, tier, setting.monitor)
        encoding = Encoding(engine, setting.network, order, split)
        self._begin(Exploration(encoding, setting.hubs, setting.monitor))

    @property
    def order(self) -> list[Owner]:
        return list(dict.fromkeys(slot.owner for slot in self.run.encoding.slots))

    def interrupt(self) -> None:
        """Say that the reached set or the relations were changed from outside."""
        self._schedule = None

    def recover(self) -> None:
        """Keep only the reached states: whatever else there is may have been left half done."""
        self.run.encoding.frozen = False
        if self.run.checkpoint is None:
            self._begin_from(self.run.reached)
        else:
            self._move()

    def follow(self, end: float, limit: float) -> bool:
        """Search, and tell whether all is reached.

        It pauses between images once the clock shows `end`, and also within a round of learning
        once `seconds` pass `limit`.
        """
        self._start = thread_time() - self.seconds
        try:
            while (done := self._follow(end, self._start + limit)) is None:
                self.tier += 1
                self._move()
        except Paused:
            done = False
        finally:
            self.seconds = thread_time() - self._start
            self.run.learner.deadline = float("inf")
        return done

    def _follow(self, end: float, deadline: float) -> bool | None:
        """None if the engine has become too small."""
        run = self.run
        run.learner.deadline = deadline
        self._allow_splits()
        schedule, self._schedule = self._schedule or self._setting.strategy(run), None
        look = perf_counter() + LOOK_SECONDS
        for _ in schedule:
            run.tick()
            now = perf_counter()
            pause = now > end
            if now > look:
                before = thread_time()
                size = run.engine.size(run.reached)
                look = now + max(LOOK_SECONDS, 30 * (thread_time() - before))
                searched = before - self._start - self._aside - run.learning_seconds
                self._sifter.consider(run, size, searched)
                self._aside += thread_time() - before
                self._is_learning = LEARNING_TO_IMAGES * searched <= run.learning_seconds
                self._allow_splits()
                images = searched > IMAGES_TO_LEARNING * run.learning_seconds
                if images and is_crowded(self.tier, size):
                    return None
                pause |= before > deadline
            if pause:
                self._schedule = schedule
                return False
        return True

    def _allow_splits(self) -> None:
        run = self.run
        run.learner.splittable = (
            self.splittable if self._is_learning else self.splittable & run.hubs
        )

    def _begin(self, run: Exploration) -> None:
        self.run = run
        self.labelled = Labelled(run)
        self._schedule = None
        self._sifter.sample = None
        self._aside = 0.0
        """Seconds spent on neither images nor learning."""

    def _begin_from(self, reached: Bdd) -> None:
        """The relations are learnt again, which costs far less than the states did."""
        old = self.run
        run = Exploration(old.encoding, old.hubs, old.monitor)
        run.reached, run.round, run.ranked = reached, old.round, old.ranked
        self._begin(run)

    def _move(self) -> None:
        """Take the states to a new engine."""
        run = self.run
        run.checkpoint = run.checkpoint or Checkpoint(run.encoding, run.reached)
        engine = sized_engine(self._setting.engine, self.tier, run.monitor)
        self._begin_from(run.checkpoint.restore(engine))
        del run
        gc.collect()
