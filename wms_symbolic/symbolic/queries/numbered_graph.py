"""Lists the states and transitions of a complete space, for export.

A state is read out of a BDD as one integer of its bits, and a step as one of both its states.
"""

from collections.abc import Iterable, Iterator, Mapping

from wms_symbolic.network.labels import label_text
from wms_symbolic.network.parts import Label, State
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.relations import Part
from wms_symbolic.symbolic.search.exploration import Exploration
from wms_symbolic.system.transition_system import Graph

_Chunk = tuple[int, list[int]]  # numbers, to each of which the offset is still to be added


class NumberedGraph(Graph):
    def __init__(self, run: Exploration, parts: Mapping[Label, list[Part]]) -> None:
        self._run = run
        self._parts = parts
        self._slots = run.encoding.slots
        bits = [bit for slot in self._slots for bit in slot.bits]
        self._width = len(bits)
        self._weights = {bit: 1 << (len(bits) - place) for place, bit in enumerate(bits, 1)}
        others = run.reached & ~run.initial
        self._states = self._solutions(run.initial, self._weights.items())
        self._states += sorted(self._solutions(others, self._weights.items()))

    def __len__(self) -> int:
        return len(self._states)

    def states(self) -> Iterator[State]:
        for packed in self._states:
            codes = {}
            for slot in reversed(self._slots):
                packed, codes[slot] = divmod(packed, 1 << len(slot.bits))
            yield self._run.encoding.decode(codes)

    def transitions(self) -> Iterator[tuple[str, list[tuple[int, int]]]]:
        numbers = {state: number for number, state in enumerate(self._states)}
        width, mask = self._width, (1 << self._width) - 1
        for label, parts in self._parts.items():
            steps = sorted({step for part in parts for step in self._steps(part)})
            pairs = [(numbers[step >> width], numbers[step & mask]) for step in steps]
            yield label_text(label, self._run.encoding.network.evaluator), pairs

    def _steps(self, part: Part) -> list[int]:
        weights: list[tuple[int, int]] = []
        for slot in self._slots:
            for bit in slot.bits:
                after = self._weights[bit]
                before = after << self._width
                if slot in part.writes:
                    weights += (bit, before), (bit + 1, after)
                else:
                    weights.append((bit, before + after))
        return self._solutions(part.steps & self._run.reached, weights)

    def _solutions(self, function: Bdd, weights: Iterable[tuple[int, int]]) -> list[int]:
        """For each solution, the sum of the weights of its true variables (listed top down).

        Paths are carried down a level at a time, and copied only where they meet.
        """
        cofactors, empty = self._run.engine.cofactors, self._run.engine.false
        if function == empty:
            return []
        level: dict[Bdd, list[_Chunk]] = {function: [(0, [0])]}
        for variable, weight in weights:
            self._run.monitor.check()
            below: dict[Bdd, list[_Chunk]] = {}
            for node, chunks in level.items():
                offset, sums = chunks[0] if len(chunks) == 1 else (0, _joined(chunks))
                high, low = cofactors(node, variable)
                if high != empty:
                    below.setdefault(high, []).append((offset + weight, sums))
                if low != empty:
                    below.setdefault(low, []).append((offset, sums))
            level = below
        (chunks,) = level.values()
        return _joined(chunks)


def _joined(chunks: list[_Chunk]) -> list[int]:
    return [offset + number for offset, numbers in chunks for number in numbers]
