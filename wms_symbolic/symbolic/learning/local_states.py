"""Projects a set of states on each of its agents.

{(a, x), (b, x)} -> agent 0: {a, b}; agent 1: {x}
"""

from collections.abc import Iterator, Sequence

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.layout import Encoding


class LocalStates:
    """Halving the agents walks the diagram log n times instead of n."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._agents = [agent for agent, place in encoding.order if place == 1]
        self._cubes: dict[tuple[int, int], Bdd] = {}
        self._last: dict[tuple[int, int], Bdd] = {}
        self._epoch = encoding.epoch

    def of(self, states: Bdd) -> Iterator[tuple[int, Bdd]]:
        """For each agent with variables, unless they are the same as the last time."""
        if self._epoch != self._encoding.epoch:
            self._cubes, self._last, self._epoch = {}, {}, self._encoding.epoch
        if self._agents:
            yield from self._halve(states, range(len(self._encoding.places)), 0, len(self._agents))

    def _halve(
        self, states: Bdd, present: Sequence[int], start: int, end: int
    ) -> Iterator[tuple[int, Bdd]]:
        encoding, kept = self._encoding, self._agents[start:end]
        if (start, end) not in self._cubes:
            others = set(present).difference(kept)
            self._cubes[start, end] = encoding.cube(s for a in others for s in encoding.slots_of(a))
        states = encoding.engine.exists(states, self._cubes[start, end])
        if self._last.get((start, end)) == states:
            return
        self._last[start, end] = states
        if len(kept) == 1:
            yield kept[0], states
        else:
            yield from self._halve(states, kept, start, (start + end) // 2)
            yield from self._halve(states, kept, (start + end) // 2, end)
