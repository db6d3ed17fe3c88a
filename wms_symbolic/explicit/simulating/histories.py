"""The moves of a run, and a position in it that can go back and forth.

A move keeps only the local states of its own agents, so a run takes memory by its length alone.
"""

from collections.abc import Iterable
from typing import TypeAlias

from wms_symbolic.explicit.firing import Changes
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.network.parts import State

Entry: TypeAlias = tuple[Move, Changes]
"""A move, and the local states that it overwrote."""


class History:
    """`state` is that after `position` of the `steps`."""

    def __init__(self, initial: State, moves: Iterable[Move] = ()) -> None:
        self._initial = initial
        self.state = list(initial)
        self.steps: list[Entry] = []
        self.position = 0
        for move in moves:
            self.take(move)

    def moves(self) -> list[Move]:
        """Up to the position."""
        return [move for move, _ in self.steps[: self.position]]

    def take(self, move: Move) -> None:
        """In place of the steps after the position."""
        state = self.state
        before = tuple([(agent, state[agent]) for agent, _ in move.changes])
        self.steps[self.position :] = [(move, before)]
        for agent, local in move.changes:
            state[agent] = local
        self.position += 1

    def go_to(self, position: int) -> None:
        while self.position != position:
            is_back = position < self.position
            move, before = self.steps[self.position - is_back]
            for agent, local in before if is_back else move.changes:
                self.state[agent] = local
            self.position += -1 if is_back else 1

    def mend(self) -> None:
        """Make `state` fit the position again, after an exception has cut a change short."""
        state = list(self._initial)
        for move in self.moves():
            for agent, local in move.changes:
                state[agent] = local
        self.state = state
