"""Walks through a few states one by one, to see early what a hub and its partners can hold.

Around a hub, each round of learning disturbs every agent, so it pays to know their values first.
Only a state that shows something new is followed: a local state, or a value of an element in one
of the hub's tables. Once job 0 has been `Done`, it is no news that job 1 can be.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from math import inf, prod
from typing import NamedTuple

from wms_symbolic.errors import EvaluationError
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Local, State
from wms_symbolic.symbolic.encoding.alignments import Alignment
from wms_symbolic.symbolic.encoding.shapes import Shapes
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.learning.cell_advice import Split
from wms_symbolic.symbolic.search.exploration import Exploration
from wms_symbolic.symbolic.search.walking.side_tables import SideTables
from wms_symbolic.symbolic.search.walking.walked_tables import WalkedTable
from wms_symbolic.system.monitor import Monitor


class LargeTable(NamedTuple):
    """One whose elements have many combinations, or a side table of such a `main` one."""

    table: WalkedTable
    main: Owner
    alignment: Alignment | None


def walk_around(run: Exploration, hub: int) -> list[State]:
    """Reachable states to learn from first. Raises Split if a table had better be in cells."""
    walk = Walk(run.encoding.network, run.encoding.shapes, hub, run.monitor)
    found, is_whole = walk.take()
    if run.learner.may_split:
        place = run.encoding.place
        large = {o: t for o, t in walk.large().items() if place(t.main).root.shape is None}
        if large:
            raise _split(run, large, len(found))
    if not is_whole:
        run.meter.decide(f"end the walk around the hub at {len(found):,} states")
        return []
    run.meter.decide(f"learn first from {len(found):,} states, which show all that a walk finds")
    return found


def has_side_tables(network: Network, keeper: int, monitor: Monitor) -> bool:
    """Whether a walk finds that another agent has a side table to a large table of this one."""
    walk = Walk(network, Shapes(network.evaluator), keeper, monitor)
    if not walk.candidates:
        return False
    walk.take(monitor.meter.tuning.keeper_patience)
    return any(agent != keeper for agent, _ in walk.large())


def _split(run: Exploration, large: Mapping[Owner, LargeTable], states: int) -> Split:
    place, tuning = run.encoding.place, run.meter.tuning
    owner, (table, _, _) = next(iter(large.items()))
    run.meter.decide(
        f"try `{place(owner).root.slot.name}` in cells, and {len(large) - 1} more "
        f"({sum(t.main != o for o, t in large.items())} as side tables): {states:,} states show "
        f"{len(table.elements):,} values in its {len(table.varying)} elements that vary"
    )
    splittings = {}
    cells = Counter[Owner]()  # interleaved tables count as one
    for owner, (table, main, alignment) in large.items():
        are_whole = main != owner and len(table.elements) <= tuning.whole_entries
        splitting = run.learner.splitter.splitting(place(owner).root, table.samples(are_whole))
        cells[main] += table.cells
        splittings[owner] = splitting._replace(
            braid=splitting.braid if alignment is None else main,
            is_foreseen=True,
            alignment=alignment,
            has_whole_entries=are_whole and not splitting.within,
        )
    return Split(splittings, max(cells.values()) > tuning.large_cells, is_sure=True)


class Walk:
    def __init__(self, network: Network, shapes: Shapes, hub: int, monitor: Monitor) -> None:
        self._network = network
        self._hub = hub
        self._monitor = monitor
        self._tables = {
            (hub, place): WalkedTable(shapes, shape)
            for place, variable in enumerate(network.agents[hub].variables, 1)
            if (shape := shapes.of(variable.sort)) and shape.is_array
        }
        self._sides = SideTables(network, shapes, self._tables)
        self.candidates = [
            side
            for agent, own in enumerate(self._sides.of)
            if agent != hub
            for side in own.values()
        ]
        """The tables of other agents that may be side tables."""
        self._rests: list[set[Hashable]] = [set() for _ in network.agents]
        self._entries: set[Hashable] = set()

    def take(self, patience: float = inf) -> tuple[list[State], bool]:
        """The states with news, depth first, and whether no more are to be found that way.

        After `patience` states it goes on only while one of the `candidates` is a side table.
        """
        network, tuning = self._network, self._monitor.meter.tuning
        stepper = Stepper(network)
        self._has_news(network.initial, tuple([(None,) * len(local) for local in network.initial]))
        found, pending = [network.initial], [network.initial]
        while pending:
            if len(found) - len(pending) >= patience and not any(s.way for s in self.candidates):
                return found, False
            self._monitor.check()
            source = pending.pop()
            try:
                new = [s for s in stepper.successors(source) if self._has_news(s, source)]
            except EvaluationError:
                return found, False  # learning meets it too, and reports it with a trace
            found += new
            pending += new
            is_long = len(found) * len(network.rules) > tuning.walk_tries
            if is_long or len(self._rests[self._hub]) > tuning.small_hub:
                return found, False
        return found, True

    def large(self) -> dict[Owner, LargeTable]:
        """By what was seen. Each main table comes before its side tables."""
        many, sides = self._monitor.meter.tuning.split_values, self._sides.found()
        large: dict[Owner, LargeTable] = {}
        for main, table in self._tables.items():
            own = {owner: side for owner, side in sides.items() if side[1].main == main}
            each = len(table.elements) * prod(1 + len(side.elements) for side, _ in own.values())
            if main in large or len(table.varying) < 2 or each ** len(table.varying) < many:
                continue
            alignment = next((way.of_main for _, way in own.values()), None)
            large[main] = LargeTable(table, main, alignment)
            for owner, (side, way) in own.items():
                if way.of_main == alignment:
                    side.spread(way.own, table.indexes(way.of_main))
                    large[owner] = LargeTable(side, main, way.own)
        return large

    def _has_news(self, state: State, source: State) -> bool:
        entries, sides = self._entries, self._sides
        before, news = len(entries), False
        for agent, local in enumerate(state):
            if local is not source[agent]:
                entries.update(sides.follow(agent, source, state))
                own = {p: side.table for p, side in sides.of[agent].items() if side.way}
                if agent == self._hub:
                    own |= {place: table for (_, place), table in self._tables.items()}
                    entries.update(_elements(local, self._tables))
                rest = _without(local, own)
                news |= rest not in self._rests[agent]
                self._rests[agent].add(rest)
        return news or len(entries) > before


def _elements(local: Local, tables: Mapping[Owner, WalkedTable]) -> Iterator[Hashable]:
    for (_, place), table in tables.items():
        if local[place] is not None:
            yield from ((place, element) for element in table.note(local[place]))


def _without(local: Local, tables: Mapping[int, WalkedTable]) -> Local:
    """With only the head of each table, such as a list's length."""
    rest = list(local)
    for place, table in tables.items():
        if local[place] is not None:
            rest[place] = table.shape.take_apart(local[place])[0]
    return tuple(rest)
