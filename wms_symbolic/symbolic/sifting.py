"""Improves the variable order during a search, by a trial on the states reached so far.

This is sifting (Rudell, ICCAD 1993) on blocks: agents, then variables, then the slots of each
variable. It works on a copy of the reached set, in an engine of its own. It gets a share of the
time that images have taken, and that share falls whenever it does not pay.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from math import inf
from time import thread_time

from wms_symbolic.symbolic.engine import Bdd, copy
from wms_symbolic.symbolic.exploration import Exploration
from wms_symbolic.symbolic.reordering import reorder
from wms_symbolic.symbolic.sizing import trial_engine
from wms_symbolic.symbolic.slots import Slot

LEAST_NODES = 4000
SECONDS_PER_NODE = 2e-5  # about what a pass over ten blocks takes
LEAST_SECONDS = 0.05
_GIVE_UP = 1.2  # growth at which a block is moved no further
GAIN = 0.7  # an order is taken if it leaves at most this share of the nodes
_MOST_SWAPS = 200  # of two bits in one move, which cannot be given up halfway
_BARRIER_BITS = 32


class Sifter:
    """A small set shows a bad order as well as a large one, and is far cheaper to sift. So one is
    put aside early, and is sifted only once the search has turned out to take long.
    """

    def __init__(self) -> None:
        self.sample: Bdd | None = None
        self._least = LEAST_NODES
        self._share = 1.0
        self._size = 0

    def consider(self, run: Exploration, size: int, searched: float) -> None:
        """`size` is that of the reached set, and `searched` the seconds spent on images."""
        if self.sample is None and size >= self._least:
            self.sample, self._size = run.reached, size
        budget = self._size * SECONDS_PER_NODE
        if self.sample is None or self._share * searched < budget:
            return
        trial = _Trial(run, self.sample, max(budget, LEAST_SECONDS))
        slots = trial.sift()
        if trial.size <= GAIN * self._size:
            run.reorder(slots)
            size = run.engine.size(run.reached)
        self._share /= 3 if trial.size <= GAIN * self._size else 5
        self.sample, self._least = None, max(self._least, 3 * min(self._size, size))


class _Trial:
    def __init__(self, run: Exploration, states: Bdd, budget: float) -> None:
        self._run = run
        self._start, self._budget = thread_time(), budget
        self._slots = run.encoding.slots
        bits = [bit for slot in self._slots for bit in slot.bits]
        self._numbers = {bit: number for number, bit in enumerate(bits)}
        self.size: float = run.engine.size(states)
        self._first_size = self.size
        self._engine = trial_engine(run.engine, int(self.size))
        self._order = list(range(len(bits)))
        self._engine.arrange(self._order)
        self._states = copy(states, run.engine, self._engine, self._numbers)

    def sift(self) -> Sequence[Slot]:
        self._pass(lambda slot: slot.owner[0], lambda a, b: _width(a) * _width(b) <= _MOST_SWAPS)
        self._pass(lambda slot: slot.owner, self._may_cross)
        self._pass(lambda slot: slot, lambda one, other: one[0].owner == other[0].owner)
        return self._slots

    @property
    def _is_over(self) -> bool:
        """What has been gained buys more time."""
        self._run.monitor.check()
        return thread_time() - self._start > self._budget * min(2, self._first_size / self.size)

    def _may_cross(self, one: Sequence[Slot], other: Sequence[Slot]) -> bool:
        """A variable that selects one of many cells must stay above them: see `Split.large`."""
        return (
            one[0].owner[0] != other[0].owner[0] or max(_width(one), _width(other)) < _BARRIER_BITS
        )

    def _pass(
        self,
        grain: Callable[[Slot], Hashable],
        may_cross: Callable[[Sequence[Slot], Sequence[Slot]], bool],
    ) -> None:
        idle = [slot for slot in self._slots if not slot.bits]
        blocks = [list(slots) for _, slots in groupby((s for s in self._slots if s.bits), grain)]
        for block in sorted(blocks, key=_width, reverse=True):
            home = best = blocks.index(block)
            del blocks[home]
            moved = False
            for places in (range(home - 1, -1, -1), range(home + 1, len(blocks) + 1)):
                for place in places:
                    if not may_cross(block, blocks[place - (place > home)]) or self._is_over:
                        break
                    size, moved = self._try([*blocks[:place], block, *blocks[place:]]), True
                    if size < 0.98 * self.size:
                        self.size, best = size, place
                    elif size > _GIVE_UP * self.size:
                        break
            blocks.insert(best, block)
            if moved and not self._is_over:
                self._try(blocks)
        self._slots = _with_idle([slot for block in blocks for slot in block], idle)

    def _try(self, blocks: Sequence[Sequence[Slot]]) -> float:
        order = [self._numbers[bit] for block in blocks for slot in block for bit in slot.bits]
        if not reorder(self._engine, self._order, order, range(len(order))):
            return inf
        self._order = order
        return self._engine.size(self._states)


def _width(slots: Sequence[Slot]) -> int:
    return sum(len(slot.bits) for slot in slots)


def _with_idle(slots: Sequence[Slot], idle: Sequence[Slot]) -> list[Slot]:
    """Put each slot that has no bits yet above the first of its variable, or else of its agent."""
    first: dict[Hashable, Slot] = {}
    for slot in reversed(slots):
        first[slot.block] = first[slot.owner] = first[slot.owner[0]] = slot
    above: dict[Slot | None, list[Slot]] = {}
    for slot in idle:
        anchor = first.get(slot.block) or first.get(slot.owner) or first.get(slot.owner[0])
        above.setdefault(anchor, []).append(slot)
    return [*(s for slot in slots for s in (*above.get(slot, ()), slot)), *above.get(None, ())]
