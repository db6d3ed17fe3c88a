"""Lists the reachable states breadth first, as integers.

    states = [0]
    for state in states:
        states += [state + step for step in steps(state) if state + step not in states]

It wins where the space is deep and narrow, or where a diagram would have about as many nodes as
there are states.
"""

from array import array
from collections.abc import Container, Iterable

from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.packed.packed_joins import PackedJoins
from wms_symbolic.symbolic.packed.packed_programs import PackedPrograms
from wms_symbolic.symbolic.packed.packing import Packing
from wms_symbolic.symbolic.packed.step_tables import StepTables
from wms_symbolic.system.monitor import Monitor, Progress

_STATE_BYTES = 110  # in the list and in the set


class PackedSearch:
    def __init__(self, network: Network, monitor: Monitor, packing: Packing | None = None) -> None:
        self._network = network
        self._monitor = monitor
        self._meter = meter = monitor.meter
        start = meter.work
        self.packing = packing or Packing(network)
        joins = PackedJoins(network, PackedPrograms(network, self.packing, meter), meter)
        self._steps = StepTables(network, joins, meter)
        self._books = joins.programs.books
        self.used, self.doubted = joins.used, joins.doubted
        """The summands that had a step, and the states in which others may have had one."""
        self.knows_uses = True
        """Those two cover all expanded states, as they may not in a listing from a file."""
        self.work = meter.work - start
        self.states = [0]
        self.parents = array("I", [0])
        self.expanded = 0
        """The successors of so many of the first states are listed."""
        self.stuck: set[int] = set()
        """Those of them that have no step."""
        self.failed = False
        """The next state has a step that cannot be computed."""
        self._seen = {0}

    def restore(
        self, states: list[int], parents: Iterable[int], expanded: int, stuck: Iterable[int]
    ) -> None:
        """Go on from an earlier listing, whose packing this one was given."""
        self.states, self.parents, self.stuck = states, array("I", parents), set(stuck)
        self.expanded = self._steps.reviewed = expanded
        self.recover()

    def found(self) -> int:
        return len(self.states)

    def bytes_for(self, states: int) -> int:
        """About the least memory that it takes with so many states."""
        return states * (_STATE_BYTES + self.packing.width // 8) + self._steps.bytes

    def advance(self, end: float, limit: float) -> bool:
        """Tell whether all is listed. It pauses once the meter's total is `end`, or its own `work`
        is `limit`, and where it has `failed`.
        """
        meter = self._meter
        while self.expanded < len(self.states) and not self.failed:
            self._monitor.check()
            start = meter.work
            # Values may double in size with each step, so the first slices are short.
            self._books.begin()
            try:
                self._expand(min(meter.tuning.listing_slice, 1 + self.expanded // 2))
            finally:
                self._books.end()
            if self.expanded >= self._steps.next_look:
                self._steps.look(self.expanded)
            self.work += meter.work - start
            if meter.total >= end or self.work >= limit:
                break
        return self.expanded == len(self.states)

    def path(self, goal: Container[int]) -> list[int]:
        """A shortest one, from the initial state to one of these. Some must be listed."""
        way = [next(at for at, state in enumerate(self.states) if state in goal)]
        while way[-1]:
            way.append(self.parents[way[-1]])
        return [self.states[at] for at in reversed(way)]

    def recover(self) -> None:
        """A state may be in the set and have its parent, and not yet be in the list."""
        del self.parents[len(self.states) :]
        if self.expanded < len(self.states):
            self._seen = set(self.states)

    def close(self) -> None:
        """Free all that only the search needs."""
        self._seen.clear()
        for table in self._steps.tables:
            table.known.clear()

    def discard(self) -> None:
        """Free the rest too. It hangs in reference cycles, which Python collects only late."""
        self.close()
        self.states, self.parents = [], array("I")
        for field in self.packing.widened:
            field.codes.clear()
            field.values.clear()

    def progress(self) -> Progress:
        return Progress(self.found())

    def _expand(self, amount: int) -> None:
        """List the successors of the next states, for about so much work."""
        meter, states, seen, switches = self._meter, self.states, self._seen, self._steps.switches
        parents = self.parents
        # Look-ups and additions are counted in thirds of a unit, and cost more on long integers.
        scale = 1 + self.packing.width // 600
        fixed, at, work, end = 2 + len(switches), self.expanded, 0, meter.work + amount
        while at < len(states) and meter.work + work * scale // 3 < end:
            state = states[at]
            steps: list[int] = []
            try:
                for switch in switches:
                    entry = switch.known.get(state & switch.mask)
                    if entry is None:
                        meter.work += switch.price
                        entry = switch.compute(state)
                        if switch.keeps:
                            switch.known[state & switch.mask] = entry
                    own, tables = entry
                    if own:
                        steps += own
                    for table in tables:
                        found = table.known.get(state & table.mask)
                        if found is None:
                            meter.work += table.price
                            found = table.compute(state)
                            if table.keeps:
                                table.known[state & table.mask] = found
                        if found:
                            steps += found
                        work += 1
            except EvaluationError:
                try:
                    steps = self._steps.judged(state)
                except EvaluationError:
                    self.failed = True
                    break
            for step in steps:
                target = state + step
                if target not in seen:
                    seen.add(target)
                    parents.append(at)
                    states.append(target)
            if not steps:
                self.stuck.add(state)
            work += fixed + len(steps)
            at += 1
        self.expanded = at
        meter.work += work * scale // 3
