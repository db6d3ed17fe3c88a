"""Closes a set of states under some groups, node by node from the bottom of its diagram up.

This is saturation (Ciardo, Marmorstein and Siminiceanu, STTT 2006), constrained as by Zhao and
Ciardo (ATVA 2009). A node at the top of a level is *closed* once the nodes below it are, and the
level's own groups add nothing to it. Python walks the nodes, and the library takes the images.

With n switches that each flip alone, that takes n images of one node each. Images of the whole
set would walk n nodes each.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.images.groups import Group, Partitions
from wms_symbolic.symbolic.images.levels import Event, Levels
from wms_symbolic.symbolic.images.squaring import shortcuts


def advantage(partitions: Partitions, groups: Sequence[Group], most: float = 1) -> str | None:
    """Why saturation is likely to beat images of whole sets under these groups, if it is.

    Groups do not count as local if they span more than this share of the bits.
    """
    if most and len(groups) >= partitions.meter.tuning.local_groups:
        levels = Levels(partitions.encoding, groups, None)
        if levels.are_local(partitions.meter.tuning) and levels.span <= most:
            return f"{len(groups):,} groups span {levels.span:.0%} of the bits on average"
    return "squaring shortens a long chain" if shortcuts(partitions, groups, None) else None


class Saturation:
    """It remembers the nodes that it has closed, for as long as their levels stay the same.

    To pause, every call returns what it has so far, and notes where its loop was. The next descent
    from the top finds the finished nodes remembered, and so comes back to the same place.
    """

    def __init__(self, partitions: Partitions, groups: Iterable[Group]) -> None:
        """It is void once the order changes."""
        self.levels = Levels(partitions.encoding, groups, None)
        self._partitions = partitions
        self._engine = partitions.encoding.engine
        self._meter = partitions.meter
        self._ledger, self._node_price = self._meter.ledger, self._meter.tuning.node_price
        self._unmeasured = 0.0
        self._next_look = self._end = 0
        self._is_pausing = False
        self._paused: dict[Hashable, tuple[Bdd, int, int, int]] = {}

    def regroup(self, groups: Iterable[Group]) -> None:
        self.levels = Levels(self._partitions.encoding, groups, self.levels)

    def closing(self, states: Bdd, within: Bdd | None = None) -> Iterator[Bdd]:
        """Ever more of what `states` reach by steps that end in `within`, and at last all of it."""
        meter, tuning, stack = self._meter, self._meter.tuning, self.levels.stack
        within = None if within is None else within | states
        spent, memory, self._paused = 0, tuning.memory_work, {}
        while True:
            start = self._next_look = meter.work
            self._is_pausing, self._end = False, start + max(tuning.slice_work, spent // 16)
            found = self._close(states, within, len(stack) - 1, 0)
            spent += meter.work - start
            yield found
            if not self._is_pausing:
                return
            if spent > memory:
                states, memory, self._paused = found, 2 * memory, {}
                for level in stack:
                    level.closed, level.closed_below = {}, {}

    def _close(self, states: Bdd, within: Bdd | None, height: int, floor: int) -> Bdd:
        """Close a node at the top of a level. Those of its nodes below `floor` are closed."""
        if height < floor or states == self._engine.false or states == within:
            return states
        level = self.levels.stack[height]
        key = states if within is None else (states, within)
        known = level.closed.get(key)
        if known is not None:
            return known
        if self._is_pausing:
            return states
        if self._paused and (height, key) in self._paused:
            known, turn, idle, finds = self._paused.pop((height, key))
        else:
            known = self._descend(states, within, height, floor) if floor < height else states
            turn = idle = finds = 0
        meter, tuning = self._meter, self._meter.tuning
        events, price = level.shortened.get(within, level.events), tuning.image_price
        while idle < len(events) and known != within and not self._is_pausing:
            group, floor, share = events[turn]
            image = group.image(known)
            meter.work += price
            group.account.work += price
            self._unmeasured += share**3
            if self._unmeasured >= tuning.sampling**2:
                self._measure(group, image)
            if within is not None:
                image, floor = image & within, 0
            more = known | image
            if more == known:
                idle += 1
            else:
                if floor < height:
                    more = known | self._descend(image, within, height, floor)
                    if self._is_pausing:
                        self._paused[height, key] = known, turn, idle, finds
                        return more
                known, idle, finds = more, 0, finds + 1
                if finds == tuning.long_chain:
                    events, turn = self._shortened(height, within), -1
            turn = (turn + 1) % len(events)
            if meter.work >= self._next_look and self._look():
                self._paused[height, key] = known, turn, idle, finds
        if not self._is_pausing:
            level.closed[key] = level.closed[known if within is None else (known, within)] = known
        return known

    def _descend(self, states: Bdd, within: Bdd | None, height: int, floor: int) -> Bdd:
        """Walk the bits of a level, and close what hangs below it."""
        engine, levels = self._engine, self.levels
        bit = engine.top(states)
        if within is not None:
            if states in (within, engine.false):
                return states
            other = engine.top(within)
            if other is not None and (bit is None or levels.depths[other] < levels.depths[bit]):
                bit = other
        if bit is None or levels.heights[bit] < height:
            return self._close(states, within, height - 1, floor)
        closed = levels.stack[height].closed_below
        key = states if within is None else (states, within)
        known = closed.get(key)
        if known is None:
            if self._is_pausing:
                return states
            if within is None:
                high, low = engine.children(states)
                if_high = if_low = None
            else:
                high, low = engine.cofactors(states, bit)
                if_high, if_low = engine.cofactors(within, bit)
            low = self._descend(low, if_low, height, floor)
            high = self._descend(high, if_high, height, floor)
            known = engine.choose(levels.variables[bit], high, low)
            self._meter.work += self._node_price
            self._ledger.unshared += self._node_price
            if not self._is_pausing:
                closed[key] = known
        return known

    def _shortened(self, height: int, within: Bdd | None) -> list[Event]:
        """The level's events, after shortcuts for them and for those below."""
        level = self.levels.stack[height]
        if within not in level.shortened:
            found = []
            if within is None or len(self._shortened(height, None)) > len(level.events):
                lower = [e.group for below in self.levels.stack[:height] for e in below.events]
                found = shortcuts(self._partitions, [e.group for e in level.events], within, lower)
            level.shortened[within] = [*(Event(group, 0, 1) for group in found), *level.events]
        return level.shortened[within]

    def _measure(self, group: Group, image: Bdd) -> None:
        """An image builds its share of the nodes, and the less that is, the more are cached."""
        group.charge(int(self._unmeasured * self._engine.size(image)))
        self._unmeasured = 0

    def _look(self) -> bool:
        """Check the limits, and tell whether it is time to pause."""
        work, tuning = self._meter.work, self._meter.tuning
        self._next_look = work + min(tuning.look_work, tuning.slice_work)
        self._partitions.tick()
        self._is_pausing = work >= self._end
        return self._is_pausing
