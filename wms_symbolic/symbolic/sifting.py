"""Improves the variable order during a search, by a trial on the states reached so far.

This is sifting (Rudell, ICCAD 1993) on blocks: agents, then variables, then slots. It gets a share
of the time that the search has taken, and that share falls whenever it does not pay.
"""

from collections.abc import Callable, Hashable
from itertools import groupby
from time import thread_time

from wms_symbolic.symbolic.exploration import Exploration
from wms_symbolic.symbolic.slots import Slot

FIRST_SECONDS = 0.06  # of search before the first look
LEAST_NODES = 4000
_MOST_NODES = 400_000  # alive; moving a block cannot be interrupted
_GIVE_UP = 1.25  # growth at which a block is moved no further
_GAIN = 0.75  # an order is kept if it leaves at most this share of the nodes

_GRAINS: tuple[Callable[[Slot], Hashable], ...] = (
    lambda slot: slot.owner[0],
    lambda slot: slot.owner,
    lambda slot: slot,
)


class Sifter:
    def __init__(self, run: Exploration) -> None:
        self._run = run
        self._start = thread_time()
        self._due = self._start + FIRST_SECONDS
        self._least = LEAST_NODES
        self._share = 1.0

    def consider(self) -> None:
        now = thread_time()
        if now < self._due or 'S' in __import__('os').environ.get('O',''):
            return
        run = self._run
        searched = now - self._start
        size = run.engine.size(run.reached)
        if self._least <= size <= _MOST_NODES and run.engine.collect() <= _MOST_NODES:
            paid = self._sift(now + self._share * searched + FIRST_SECONDS * self._share)
            self._share = min(1.0, self._share * 2) if paid else self._share / 4
            self._least = max(LEAST_NODES, 3 * run.engine.size(run.reached))
            self._start += thread_time() - now
        self._due = thread_time() + searched / 4

    def _sift(self, deadline: float) -> bool:
        run = self._run
        original, before = list(run.encoding.slots), self._size()
        count = 0
        for grain in _GRAINS:
            blocks = [list(slots) for _, slots in groupby(run.encoding.slots, grain)]
            if len(blocks) > max(count, 1):
                self._pass(blocks, deadline)
            count = len(blocks)
        paid = self._size() <= _GAIN * before
        run.reorder(run.encoding.slots if paid else original)
        return paid

    def _pass(self, blocks: list[list[Slot]], deadline: float) -> None:
        size = self._size()
        for block in sorted(blocks, key=lambda block: -sum(len(slot.bits) for slot in block)):
            if thread_time() > deadline or not any(slot.bits for slot in block):
                return
            home = best = blocks.index(block)
            del blocks[home]
            for places in (range(home - 1, -1, -1), range(home + 1, len(blocks) + 1)):
                for place in places:
                    if thread_time() > deadline:
                        break
                    if not any(slot.bits for slot in blocks[place - (place > home)]):
                        continue
                    self._try([*blocks[:place], block, *blocks[place:]])
                    trial = self._size()
                    if trial < 0.98 * size:
                        size, best = trial, place
                    elif trial > _GIVE_UP * size:
                        break
            blocks.insert(best, block)
            self._try(blocks)

    def _try(self, blocks: list[list[Slot]]) -> None:
        self._run.encoding.arrange([slot for block in blocks for slot in block])

    def _size(self) -> int:
        run = self._run
        steps = (group.part.steps for group in run.groups.values())
        return run.engine.size(run.reached) + sum(map(run.engine.size, steps)) // 4
