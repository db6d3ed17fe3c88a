"""Runs a strategy, and adapts the encoding, the order and the engine to what it finds."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from time import perf_counter, thread_time

from wms_symbolic.data.values import Value
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.encoding import Encoding
from wms_symbolic.symbolic.engine import Bdd, Engine, copy, create
from wms_symbolic.symbolic.exploration import Exploration
from wms_symbolic.symbolic.labelled import Labelled
from wms_symbolic.symbolic.methods import Split
from wms_symbolic.symbolic.monitor import Monitor
from wms_symbolic.symbolic.order import variable_order
from wms_symbolic.symbolic.sifting import Sifter
from wms_symbolic.symbolic.slots import Owner

# OxiDD's tables have a fixed size. A small cache is quicker to make and to use, so a search starts
# with one, and moves to a larger engine when the reached set has a quarter as many nodes.
CACHES = (1 << 18, 1 << 22, 1 << 24)
FIRST_NODES = 1 << 25
_NODE_BYTES = 40  # with its entry in the unique table, while that is being doubled
_CACHE_BYTES = 24
LOOK_SECONDS = 0.005  # at least, between two looks at the size of the reached set


class Restart(Exception):
    """The encoding was replaced: every Bdd and Relation of the space is void."""


class Driver:
    def __init__(
        self,
        network: Network,
        engine: str,
        strategy: Callable[[Exploration], Iterator[None]],
        monitor: Monitor,
    ) -> None:
        self._network = network
        self._engine = engine
        self._strategy = strategy
        self._monitor = monitor
        order, self._hubs = variable_order(network)
        self._split: dict[Owner, Sequence[Value]] = {}
        self._tier = 0
        self._earlier_versions = 0
        self._sifter = Sifter()
        self._schedule: Iterator[None] | None = None
        self._begin(Encoding(self._create(), network, order, self._split))

    @property
    def version(self) -> int:
        return self._earlier_versions + self.run.version

    def proceed(self, seconds: float | None) -> bool:
        """Search for about so long, or to the end, and tell whether that was reached."""
        end = float("inf") if seconds is None else perf_counter() + seconds
        while True:
            try:
                if self._follow(end):
                    return self._schedule is None
                self._enlarge()
            except Split as split:
                self._divide(split)
            except self.run.engine.exhausted:
                if self._tier:
                    raise self._monitor.out_of_memory() from None
                self._tier = 1
                self._divide(Split({}, 0))

    def learn(self, states: Bdd) -> Bdd:
        self._schedule = None
        self.run.reached |= states
        try:
            return self.run.learn(states)
        except Split as split:
            self._divide(split)
            raise Restart from None

    def _follow(self, end: float) -> bool:
        """Follow the schedule until it or the time ends, or else until the engine is too small."""
        run = self.run
        schedule, self._schedule = self._schedule or self._strategy(run), None
        start, look = thread_time(), perf_counter() + LOOK_SECONDS
        for _ in schedule:
            run.tick()
            now = perf_counter()
            if now > look:
                before = thread_time()
                self._seconds += before - start
                size = run.engine.size(run.reached)
                look = now + max(LOOK_SECONDS, 30 * (thread_time() - before))
                searched = self._seconds - run.learning_seconds
                self._sifter.consider(run, size, searched)
                crowded = self._tier + 1 < len(CACHES) and size > CACHES[self._tier] // 4
                if crowded and searched > 3 * run.learning_seconds:
                    return False
                start = thread_time()
            if now > end:
                self._schedule = schedule
                break
        self._seconds += thread_time() - start
        return True

    def _begin(self, encoding: Encoding) -> None:
        self.run = Exploration(encoding, self._hubs, self._monitor)
        self.labelled = Labelled(self.run)
        self._schedule = None
        self._seconds = 0.0

    def _create(self) -> Engine:
        room = _address_space() // 3
        if self._tier:
            room = min(room, self._monitor.memory_limit)
        nodes = min(room // _NODE_BYTES, 1 << 30 if self._tier else FIRST_NODES)
        return create(self._engine, min(CACHES[self._tier], room // 8 // _CACHE_BYTES), nodes)

    def _enlarge(self) -> None:
        """The states move along. The relations are learnt again, which costs far less than they."""
        old = self.run
        self._tier += 1
        self._earlier_versions = self.version + 1
        engine, encoding = self._create(), old.encoding
        encoding.move(engine)
        same = {bit: bit for slot in encoding.slots for bit in slot.bits}
        reached = copy(old.reached, old.engine, engine, same)
        self._begin(encoding)
        self.run.reached, self.run.round = reached, old.round
        self.run.ranked = old.ranked
        del old
        gc.collect()

    def _divide(self, split: Split) -> None:
        """Start again, with more variables in cells."""
        order = list(dict.fromkeys(slot.owner for slot in self.run.encoding.slots))
        for owner in split.large:
            order.remove(owner)
            last = max(level for level, other in enumerate(order) if other[0] == owner[0])
            order.insert(last + 1, owner)
        self._split.update(split.samples)
        self._earlier_versions = self.version + 1
        self._begin(Encoding(self._create(), self._network, order, self._split))
        if self._tier:
            gc.collect()


def _address_space() -> int:
    """OxiDD reserves addresses for all its nodes at once, and aborts if it is refused them."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return sys.maxsize if limit == resource.RLIM_INFINITY else limit
