"""Walks through a few states one by one, to see early what a hub and its partners can hold.

Around a hub, each round of learning disturbs every agent, so it pays to know their values first.
Only a state that shows something new is followed: a local state, or a value of an element in one
of the hub's tables. Once job 0 has been `Done`, it is no news that job 1 can be.
"""

from collections.abc import Hashable, Iterator, Mapping
from math import prod

from wms_symbolic.errors import EvaluationError
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.parts import Local, State
from wms_symbolic.symbolic.encoding.alignments import Alignment
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.learning.cell_advice import Split
from wms_symbolic.symbolic.search.exploration import Exploration
from wms_symbolic.symbolic.search.walking.side_tables import SideTables
from wms_symbolic.symbolic.search.walking.walked_tables import WalkedTable


def walk_around(run: Exploration, hub: int) -> list[State]:
    """Reachable states to learn from first. Raises Split if a table had better be in cells."""
    network, shapes, meter = run.encoding.network, run.encoding.shapes, run.meter
    tables = {
        (hub, place): WalkedTable(shapes, shape)
        for place, variable in enumerate(network.agents[hub].variables, 1)
        if (shape := shapes.of(variable.sort)) and shape.is_array
    }
    sides = SideTables(network, shapes, tables)
    found, is_whole = _walk(run, hub, tables, sides)
    if run.learner.may_split:
        _split_large(run, tables, sides, len(found))
    if not is_whole:
        meter.decide(f"end the walk around the hub at {len(found):,} states")
        return []
    meter.decide(f"learn first from {len(found):,} states, which show all that a walk finds")
    return found


def _split_large(
    run: Exploration, tables: Mapping[Owner, WalkedTable], evidence: SideTables, states: int
) -> None:
    """Raise Split for the tables whose elements have many combinations, and their side tables."""
    place, tuning, sides = run.encoding.place, run.meter.tuning, evidence.found()
    large: dict[Owner, WalkedTable] = {}
    aligned: dict[Owner, tuple[Owner, Alignment]] = {}
    for main, table in tables.items():
        own = {owner: side for owner, side in sides.items() if side[1].main == main}
        each = len(table.elements) * prod(1 + len(side.elements) for side, _ in own.values())
        is_large = len(table.varying) > 1 and each ** len(table.varying) >= tuning.split_values
        if not is_large or main in large or place(main).root.shape is not None:
            continue
        large[main] = table
        for owner, (side, way) in own.items():
            if aligned.setdefault(main, (main, way.of_main))[1] == way.of_main:
                side.spread(way.own, table.indexes(way.of_main))
                large[owner], aligned[owner] = side, (main, way.own)
    if not large:
        return
    owner, table = next(iter(large.items()))
    run.meter.decide(
        f"try `{place(owner).root.slot.name}` in cells, and {len(large) - 1} more "
        f"({len(aligned.keys() & sides.keys())} as side tables): {states:,} states show "
        f"{len(table.elements):,} values in its {len(table.varying)} elements that vary"
    )
    splittings = {}
    for owner, table in large.items():
        root, (main, alignment) = place(owner).root, aligned.get(owner, (owner, None))
        are_whole = main != owner and len(table.elements) <= tuning.whole_entries
        splitting = run.learner.splitter.splitting(root, table.samples(are_whole))
        splittings[owner] = splitting._replace(
            braid=splitting.braid if alignment is None else main,
            is_foreseen=True,
            alignment=alignment,
            has_whole_entries=are_whole and not splitting.within,
        )
    are_large = any(table.cells > tuning.large_cells for table in large.values())
    raise Split(splittings, are_large, is_sure=True)


def _walk(
    run: Exploration, hub: int, tables: Mapping[Owner, WalkedTable], sides: SideTables
) -> tuple[list[State], bool]:
    """The states with news, depth first, and whether no more are to be found that way."""
    network, tuning = run.encoding.network, run.meter.tuning
    stepper = Stepper(network)
    rests: list[set[Hashable]] = [set() for _ in network.agents]
    entries: set[Hashable] = set()

    def has_news(state: State, source: State) -> bool:
        before, news = len(entries), False
        for agent, local in enumerate(state):
            if local is not source[agent]:
                entries.update(sides.follow(agent, source, state))
                own = {p: side.table for p, side in sides.of[agent].items() if side.way}
                if agent == hub:
                    own |= {place: table for (_, place), table in tables.items()}
                    entries.update(_elements(local, tables))
                rest = _without(local, own)
                news |= rest not in rests[agent]
                rests[agent].add(rest)
        return news or len(entries) > before

    has_news(network.initial, tuple([(None,) * len(local) for local in network.initial]))
    found, pending = [network.initial], [network.initial]
    while pending:
        run.monitor.check()
        source = pending.pop()
        try:
            new = [state for state in stepper.successors(source) if has_news(state, source)]
        except EvaluationError:
            return found, False  # learning meets it too, and reports it with a trace
        found += new
        pending += new
        is_long = len(found) * len(network.rules) > tuning.walk_tries
        if is_long or len(rests[hub]) > tuning.small_hub:
            return found, False
    return found, True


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
