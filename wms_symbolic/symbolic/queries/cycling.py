"""Sorts out steps that are on no cycle, by what they do to one block of variables.

    retries := retries + 1         nothing lowers `retries`, so the step is on no cycle
    state := waiting               and if that step was the only way back, neither is this one

A cycle of states is a cycle of each block's values, and of each slot's. Those graphs are small
enough for a transitive closure. Without the steps that it rules out, the others are tried again.
"""

from collections import deque
from collections.abc import Iterable

from wms_symbolic.graphs import grouped
from wms_symbolic.symbolic.bdd.engine import Bdd, renaming, union
from wms_symbolic.symbolic.encoding.relations import Part, Writes, gathered
from wms_symbolic.symbolic.encoding.slots import Slot, bits_of, cube_of, top_down
from wms_symbolic.symbolic.images.groups import Partitions
from wms_symbolic.symbolic.images.moves import Moves


class Sieve:
    """Keeps, of any of these `steps`, at least those that are on a cycle of them `within` a set."""

    def __init__(self, steps: Moves, within: Bdd) -> None:
        self._partitions: Partitions = steps.partitions
        self._encoding = encoding = steps.partitions.encoding
        self._engine = encoding.engine
        blocks = grouped(encoding.slots, lambda slot: self._partitions.key(frozenset([slot])))
        self._blocks = {slot: frozenset(slots) for slots in blocks.values() for slot in slots}
        self._local = [self._seen(group.part, within) for group in steps.groups]
        self._writers = {block: list[int]() for block in self._blocks.values()}
        for index, part in enumerate(self._local):
            for block in self._blocks_of(part.writes):
                self._writers[block].append(index)
        self._kept: dict[Writes, Bdd] = {}
        """For the blocks that lose steps, the changes that remain."""
        queue = deque(block for block, writers in self._writers.items() if writers)
        while queue:
            touched = self._blocks_of(self._sift(block := queue.popleft()))
            queue += [other for other in touched if other != block and other not in queue]

    def __call__(self, steps: Moves) -> Moves:
        parts = []
        for kept, writes in steps.relation:
            for block in self._blocks_of(writes):
                if block in self._kept:
                    same = Part(self._kept[block], block & writes).over(block)
                    kept &= self._engine.exists(same, self._cube(block - writes, 1))
            parts.append(Part(kept, writes))
        relation = gathered(part for part in parts if part.steps != self._engine.false)
        return steps if relation == steps.relation else Moves(relation, self._partitions)

    def _seen(self, part: Part, within: Bdd) -> Part:
        """What a part does within the set, to the whole blocks that it writes."""
        encoding, meter = self._encoding, self._partitions.meter
        self._partitions.tick()
        writes = frozenset().union(*self._blocks_of(part.writes))
        frame = self._partitions.frame(writes)
        others = bits_of(slot for slot in encoding.slots if slot not in writes)
        after = renaming(self._engine, frame.now, frame.next)(encoding.project(within, writes))
        steps = self._engine.product(others)(within, part.over(writes)) & after
        meter.work += meter.tuning.image_price + self._engine.size(within)
        return Part(steps, writes)

    def _sift(self, block: Writes) -> Writes:
        """Drop the changes of a block that it cannot undo. Gives the slots that it affects."""
        local, engine = self._local, self._engine
        shares = (self._share(local[index], block) for index in self._writers[block])
        before = changes = union(engine.false, shares)
        settled, slots = None, [slot for slot in top_down(block) if slot.bits]
        while changes != settled:
            settled = changes
            for slot in slots:
                changes &= self._undone(Part(changes, block), frozenset([slot]))
            if changes == settled and len(slots) > 1:
                changes &= self._undone(Part(changes, block), block)
        if changes == before:
            return frozenset()
        self._kept[block] = changes | Part(engine.true, frozenset()).over(block)
        affected = set[Slot]()
        for index in self._writers[block]:
            steps, writes = local[index]
            if steps & changes != steps:
                local[index] = Part(steps & changes, writes)
                affected |= writes
        return frozenset(affected)

    def _undone(self, part: Part, slots: Writes) -> Bdd:
        """The changes of these slots that the part can take back; all, if that is hard to tell."""
        own = self._partitions
        own.tick()
        group = own.group(Part(self._share(part, slots), slots))
        most, values = own.meter.tuning.sieve_nodes, group.domain
        # On very many values, a closure either stays small or soon takes the square of its size.
        is_few = self._engine.count(values, len(group.frame.now)) <= most
        closure, is_whole, _ = group.closure(most if is_few else 2 * own.meter.tuning.spare_nodes)
        if not is_whole:
            return self._engine.true
        return own.backwards(own.group(closure), False).part.steps

    def _share(self, part: Part, slots: Writes) -> Bdd:
        others = part.writes - slots
        return self._engine.exists(part.steps, self._cube(others, 0) & self._cube(others, 1))

    def _cube(self, slots: Iterable[Slot], after: int) -> Bdd:
        return cube_of(self._engine, [bit + after for bit in bits_of(slots)])

    def _blocks_of(self, slots: Writes) -> list[Writes]:
        return list(dict.fromkeys(self._blocks[slot] for slot in top_down(slots)))
