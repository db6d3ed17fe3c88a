"""Runs a strategy with one choice of variables in cells, and adapts its order and its engine.

Between images it looks now and then at the size of the reached set, and at where the work went.
"""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import inf
from typing import NamedTuple

from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.bdd.sizing import sized_engine
from wms_symbolic.symbolic.encoding.cells import Splitting
from wms_symbolic.symbolic.encoding.checkpoints import Checkpoint
from wms_symbolic.symbolic.encoding.layout import Encoding
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.learning.learner import Paused
from wms_symbolic.symbolic.search.exploration import Exploration
from wms_symbolic.symbolic.search.hub_search import closure_around_hubs
from wms_symbolic.symbolic.search.labelled import Labelled
from wms_symbolic.symbolic.search.sifting import Sifter
from wms_symbolic.system.monitor import Monitor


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
        split: Mapping[Owner, Splitting],
        tier: int,
        lay_out: Callable[..., Encoding] = Encoding,
        is_complete: bool = False,
    ) -> None:
        """One that `is_complete` gets all its states from outside, and is only queried."""
        self.split = split
        self.tier = tier
        self._is_queried = False
        self.may_sift = True
        self.work = self._next_look = 0
        self._setting = setting
        self._sifter = Sifter()
        self._schedule: Iterator[None] | None = None
        engine = sized_engine(setting.engine, tier, setting.monitor)
        encoding = lay_out(engine, setting.network, order, split)
        self._begin(Exploration(encoding, setting.hubs, setting.monitor, is_complete))

    @property
    def order(self) -> list[Owner]:
        return list(dict.fromkeys(slot.owner for slot in self.run.encoding.slots))

    def learn(self, states: Bdd) -> Bdd:
        """Add reachable states from outside, after which the strategy starts anew."""
        self._schedule = None
        self.run.reached |= states
        return self.run.learn(states)

    def recover(self) -> None:
        """Keep only the reached states: whatever else there is may have been left half done."""
        self.run.encoding.frozen = False
        if self.run.checkpoint is None:
            self._begin_from(self.run.reached)
        else:
            self._move()

    def prepare_queries(self) -> None:
        """They take images of all states. Only the first call may void the sets from before."""
        is_first, self._is_queried = not self._is_queried, True
        self.run.join_rules()
        if is_first and self._outgrows(self.run.engine.size(self.run.reached)):
            self._move()

    def follow(self, end: float, limit: float, is_due: Callable[["Attempt"], bool]) -> bool:
        """Search, and tell whether all is reached.

        It pauses between images once the meter's total is `end` or it `is_due`, and also within a
        round of learning once its own `work` reaches `limit`.
        """
        meter = self._setting.monitor.meter
        start = meter.work - self.work
        try:
            while not isinstance(done := self._follow(start, end, limit, is_due), bool):
                done()  # the schedule is gone by now, and its diagrams need not be reordered
        except Paused:
            done = False
        finally:
            self.work = meter.work - start
            self.run.learner.deadline = inf
        return done

    def _follow(
        self, start: int, end: float, limit: float, is_due: Callable[["Attempt"], bool]
    ) -> bool | Callable[[], None]:
        """Or a change to make, after which the strategy starts anew."""
        run, meter = self.run, self.run.meter
        run.learner.deadline = start + limit
        schedule, self._schedule = self._schedule or self._setting.strategy(run), None
        for _ in schedule:
            run.tick()
            self.work = meter.work - start
            if self.work >= self._next_look and (change := self._look()):
                return change
            if meter.total >= end or meter.work >= start + limit or is_due(self):
                self._schedule = schedule
                return False
        return True

    def _look(self) -> Callable[[], None] | None:
        """Adapt to how the search has gone; give any change of the order or the engine."""
        run, meter, tuning = self.run, self.run.meter, self.run.meter.tuning
        size = run.engine.size(run.reached)
        self._next_look = self.work + max(tuning.look_work, tuning.look_work_per_node * size)
        images, learning = self.work - self._aside - run.learning_work, run.learning_work
        before = meter.work
        slots = self._sifter.consider(run, size, images) if self.may_sift else None
        self._aside += meter.work - before
        if slots:
            return partial(run.reorder, slots)
        only_hubs = images > tuning.split_images * learning
        run.learner.splittable = run.hubs if only_hubs else frozenset(run.encoding.order)
        # Saturation remembers its own results, and takes images of small parts of the diagram.
        return self._move if self._outgrows(size // 32 if run.is_local else size) else None

    def _outgrows(self, size: int) -> bool:
        """Take the next tier if images of so many nodes need it, and learning again is worth it."""
        meter, learning = self.run.meter, self.run.learning_work
        caches, images = meter.tuning.caches, self.work - self._aside - learning
        is_crowded = self.tier + 1 < len(caches) and size > caches[self.tier] // 8
        if not is_crowded or images < meter.tuning.move_images * learning:
            return False
        meter.decide(
            f"move to a larger engine: images take sets of {size:,} nodes, "
            f"and took work {images:,} beside {learning:,} for learning"
        )
        self.tier += 1
        return True

    def _begin(self, run: Exploration) -> None:
        self.run = run
        run.partitions.search = partial(closure_around_hubs, run)
        self.labelled = Labelled(run)
        self._schedule = None
        self._sifter.sample = None
        self._aside = 0
        """The work that went into sifting."""

    def _begin_from(self, reached: Bdd) -> None:
        """The relations are learnt again, which costs far less than the states did."""
        old = self.run
        run = Exploration(old.encoding, old.hubs, old.monitor)
        run.reached, run.round, run.ranked = reached, old.round, old.ranked
        run.learner.may_split = old.learner.may_split
        run.learner.splittable = old.learner.splittable
        self._begin(run)

    def _move(self) -> None:
        """Take the states to a new engine."""
        run = self.run
        run.checkpoint = run.checkpoint or Checkpoint(run.encoding, run.reached)
        engine = sized_engine(self._setting.engine, self.tier, run.monitor)
        self._begin_from(run.checkpoint.restore(engine))
        del run
        gc.collect()
