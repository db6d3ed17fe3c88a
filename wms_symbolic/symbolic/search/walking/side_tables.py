"""Finds the *side tables* of a hub's table: those that hold more about each of its elements.

    Store.jobs = [Waiting, Waiting]      Poller.chosen = {1}
    Store.jobs = [Waiting, Running]      Poller.chosen = {}

This step changes both at index 1. If no step changes them at different indexes, `chosen` is a side
table of `jobs`. Apart, they take a node for each set of jobs; interleaved, a few for each job.
"""

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from wms_symbolic.data.values.representation import Value
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import State
from wms_symbolic.symbolic.encoding.alignments import Alignment, ways_to_align
from wms_symbolic.symbolic.encoding.shapes import Key, Shape, Shapes
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.search.walking.walked_tables import WalkedTable


class Way(NamedTuple):
    """How a table may go with a `main` one."""

    main: Owner
    of_main: Alignment
    own: Alignment


class Side:
    def __init__(self, table: WalkedTable, ways: list[Way]) -> None:
        self.table = table
        self.ways = dict.fromkeys(ways, False)
        """Those that no step has refuted, and whether one has confirmed them."""
        self.way: Way | None = None
        """The first of them that is confirmed."""

    def judge(self, verdicts: Mapping[Way, bool]) -> None:
        self.ways = {way: known for way, known in self.ways.items() if verdicts.get(way, True)}
        self.ways.update({way: True for way, fits in verdicts.items() if fits})
        self.way = next((way for way, known in self.ways.items() if known), None)


class SideTables:
    def __init__(
        self, network: Network, shapes: Shapes, mains: Mapping[Owner, WalkedTable]
    ) -> None:
        self._mains = mains
        self.of: list[dict[int, Side]] = [{} for _ in network.agents]
        """By agent and place, the tables that are side tables or may turn out to be."""
        for number, agent in enumerate(network.agents):
            for place, variable in enumerate(agent.variables, 1):
                owner, shape = (number, place), shapes.of(variable.sort)
                if shape and (ways := list(self._ways(shapes, owner, shape))):
                    self.of[number][place] = Side(
                        mains.get(owner) or WalkedTable(shapes, shape), ways
                    )

    def found(self) -> dict[Owner, tuple[WalkedTable, Way]]:
        """A side table has none of its own."""
        found: dict[Owner, tuple[WalkedTable, Way]] = {}
        sides = {(a, place): side for a, own in enumerate(self.of) for place, side in own.items()}
        for owner in dict.fromkeys([*self._mains, *sides]):
            ways = sides[owner].ways.items() if owner in sides else ()
            if way := next((w for w, known in ways if known and w.main not in found), None):
                found[owner] = sides[owner].table, way
        return found

    def follow(self, agent: int, source: State, target: State) -> Iterator[Hashable]:
        """Judge by one step. Gives each new entry of a side table with the element it is about.

        It gives the entry's index too, since that element may not vary until the entry is used.
        """
        for place, side in self.of[agent].items():
            before, after = source[agent][place], target[agent][place]
            if before is after or not side.ways:
                continue
            if after is not None:
                side.table.note(after)
            changes = _changes(side.table.shape, before, after)
            side.judge(dict(self._verdicts(side, changes, source, target)))
            if side.way is not None:
                main, of_main, own = side.way
                table = self._mains[main].parts(target[main[0]][main[1]])
                elements = {of_main.index_of(key): part for key, part in table.items()}
                for key, part in (changes or {}).items():
                    if part is not None and (index := own.index_of(key)) is not None:
                        yield agent, place, own.moved(key, 0), part, elements.get(index)
                        yield agent, place, index

    def _verdicts(
        self, side: Side, changes: Mapping[Key, Value] | None, source: State, target: State
    ) -> Iterator[tuple[Way, bool]]:
        for way in side.ways:
            (hub, place), shape = way.main, self._mains[way.main].shape
            theirs = _changes(shape, source[hub][place], target[hub][place])
            if changes is None or theirs is None:
                yield way, False
            elif changes and theirs:
                indexes = set(map(way.of_main.index_of, theirs)) - {None}
                yield way, not indexes.isdisjoint(map(way.own.index_of, changes))

    def _ways(self, shapes: Shapes, owner: Owner, shape: Shape) -> Iterator[Way]:
        for main, table in self._mains.items():
            if owner in self._mains and main >= owner:
                return
            yield from (Way(main, *pair) for pair in ways_to_align(shapes, table.shape, shape))


def _changes(shape: Shape, before: Value, after: Value) -> dict[Key, Value] | None:
    """The entries that differ, with None for those that go. A list that shrinks is no table.

    A variable that is not in use has no entries. For a list that tells nothing: it may be one of
    ids, which is filled and then dropped.
    """
    if before is after or (None in (before, after) and shape.kind == "list"):
        return {}
    old, new = ({} if v is None else shape.take_apart(v)[1] for v in (before, after))
    if shape.kind == "list" and len(new) < len(old):
        return None
    return {key: new.get(key) for key in {**old, **new} if old.get(key) != new.get(key)}
