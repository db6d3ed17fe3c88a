"""Improves the variable order during a search, by a trial on the states reached so far.

This is sifting (Rudell, ICCAD 1993) in three passes: agents, variables, and the slots within each
block. It works on a copy of the reached set, in an engine of its own. It gets a share of the
work that images have taken, and that share falls whenever it does not pay.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from math import inf

from wms_symbolic.symbolic.bdd.engine import Bdd, copy
from wms_symbolic.symbolic.bdd.reordering import reorder
from wms_symbolic.symbolic.bdd.sizing import trial_engine
from wms_symbolic.symbolic.encoding.slots import Slot
from wms_symbolic.symbolic.search.exploration import Exploration


class Sifter:
    """A small set shows a bad order as well as a large one, and is far cheaper to sift. So one is
    put aside early, and is sifted only once the search has turned out to be costly.
    """

    def __init__(self) -> None:
        self.sample: Bdd | None = None
        self._least = 0
        self._patience = 0.0
        self._size = 0

    def consider(self, run: Exploration, size: int, images: int) -> Sequence[Slot] | None:
        """A better order, if any. The reached set has this size, and images took so much work."""
        tuning = run.meter.tuning
        if self.sample is None and size >= max(self._least, tuning.sift_nodes):
            self.sample, self._size = run.reached, size
        budget = self._size * tuning.sift_work_per_node
        patience = self._patience or tuning.sift_patience
        delay = max(patience, 1 if size < tuning.sift_urgency * self._size else 0)
        if self.sample is None or images < tuning.sift_delay * delay * budget:
            return None
        slots = sifted(run, self.sample, self._size, f"after work {images:,} on images")
        self._patience = patience * (3 if slots else 5)
        self.sample, self._least = None, max(self._least, (2 if slots else 3) * self._size)
        return slots


def sift(run: Exploration, sample: Bdd, size: int, occasion: str) -> bool:
    """Change the order if that shrinks a sample of this size enough, and tell whether it does."""
    slots = sifted(run, sample, size, occasion)
    if slots is not None:
        run.reorder(slots)
    return slots is not None


def sifted(
    run: Exploration, sample: Bdd, size: int, occasion: str, most: float = inf
) -> Sequence[Slot] | None:
    """An order in which the sample is much smaller, if one is found with at `most` so much work."""
    tuning = run.meter.tuning
    trial = _Trial(run, sample, min(most, size * tuning.sift_work_per_node))
    slots = trial.sift()
    pays = trial.size <= tuning.sift_gain * size
    run.meter.decide(
        f"{'change' if pays else 'keep'} the order: {occasion}, "
        f"sifting takes a sample from {size:,} nodes to {trial.size:,}"
    )
    return slots if pays else None


class _Trial:
    def __init__(self, run: Exploration, states: Bdd, budget: float) -> None:
        self._run = run
        self._meter, self._tuning = run.meter, run.meter.tuning
        self._start, self._budget = run.meter.work, budget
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
        swaps = self._tuning.sift_swaps
        self._pass(lambda slot: slot.home[0], lambda a, b: _width(a) * _width(b) <= swaps)
        self._pass(lambda slot: slot.home, self._may_cross)
        # Early on, much of a table is still constant, and would drift into other elements.
        self._pass(lambda slot: slot.number_head or slot, lambda a, b: a[0].element == b[0].element)
        return self._slots

    @property
    def _is_over(self) -> bool:
        """What has been gained buys more work."""
        self._run.monitor.check()
        return self._meter.work - self._start > self._budget * min(2, self._first_size / self.size)

    def _may_cross(self, one: Sequence[Slot], other: Sequence[Slot]) -> bool:
        """A variable that may select one of many cells must stay above them."""
        is_small = max(len(one), len(other)) <= self._tuning.large_cells
        return is_small or one[0].owner[0] != other[0].owner[0]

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
                    elif size > self._tuning.sift_growth * self.size:
                        break
            blocks.insert(best, block)
            if moved and not self._is_over:
                self._try(blocks)
        self._slots = _with_idle([slot for block in blocks for slot in block], idle)

    def _try(self, blocks: Sequence[Sequence[Slot]]) -> float:
        order = [self._numbers[bit] for block in blocks for slot in block for bit in slot.bits]
        if not reorder(self._engine, self._order, order, range(len(order))):
            return inf
        size = self._engine.size(self._states)
        # A swap moves two bits by one level, and rebuilds about half of the nodes of a level.
        levels = {bit: level for level, bit in enumerate(self._order)}
        swaps = sum(abs(levels[bit] - level) for level, bit in enumerate(order)) // 2
        self._meter.work += (work := swaps * size // (2 * len(order)) + len(order))
        self._meter.ledger.ordering += work
        self._order = order
        return size


def _width(slots: Sequence[Slot]) -> int:
    return sum(len(slot.bits) for slot in slots)


def _with_idle(slots: Sequence[Slot], idle: Sequence[Slot]) -> list[Slot]:
    """Put each slot that has no bits yet above the first of its variable, or else of its agent."""
    first: dict[Hashable, Slot] = {}
    for slot in reversed(slots):
        first[slot.number_head or slot.block] = first["element", slot.element] = slot
        first[slot.owner] = first[slot.owner[0]] = slot
    above: dict[Slot | None, list[Slot]] = {}
    for slot in idle:
        anchor = (
            first.get(slot.number_head or slot.block)
            or first.get(("element", slot.element))
            or first.get(slot.owner)
            or first.get(slot.owner[0])
        )
        above.setdefault(anchor, []).append(slot)
    return [*(s for slot in slots for s in (*above.get(slot, ()), slot)), *above.get(None, ())]
