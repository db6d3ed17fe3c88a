"""Keeps many states of many agents in little room.

A *key* has a number for each block of 64 agents' local states. A move changes a few blocks, so
among 4,000 agents a state costs 1 KiB, and not 32.
"""

from itertools import compress, count
from operator import ne
from typing import TypeAlias

from wms_symbolic.explicit.firing import Changes
from wms_symbolic.network.parts import Local, State

Key: TypeAlias = tuple[int, ...]

_BLOCK = 64


class StateKeys:
    """Equal states have equal keys. `current` is the key that was last `opened`."""

    def __init__(self, initial: State) -> None:
        self._numbers: dict[State, int] = {}
        self._blocks: list[State] = []
        self._state = list(initial)
        starts = range(0, len(initial), _BLOCK)
        self.initial = tuple([self._number(initial[at : at + _BLOCK]) for at in starts])
        self.current = self.initial

    def opened(self, key: Key) -> list[Local]:
        """Its state. That is always the same list, which the next call changes."""
        if key is not self.current:
            for at in compress(count(), map(ne, key, self.current)):
                self._state[at * _BLOCK : (at + 1) * _BLOCK] = self._blocks[key[at]]
            self.current = key
        return self._state

    def after(self, key: Key, changes: Changes) -> Key:
        numbers, changed = list(key), dict[int, list[Local]]()
        for agent, local in changes:
            at = agent // _BLOCK
            if at not in changed:
                changed[at] = list(self._blocks[key[at]])
            changed[at][agent % _BLOCK] = local
        for at, block in changed.items():
            numbers[at] = self._number(tuple(block))
        return tuple(numbers)

    def _number(self, block: State) -> int:
        number = self._numbers.setdefault(block, len(self._blocks))
        if number == len(self._blocks):
            self._blocks.append(block)
        return number
