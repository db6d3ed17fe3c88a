"""Copies a search on BDDs into a snapshot, and makes a search that goes on from one.

The copy has the cells with their values, their order, the reached set and the search's choices.
It has no relations: they are learnt again, which costs far less than the states did.
"""

from collections.abc import Sequence
from functools import partial

from wms_symbolic.language.trees.terms import NAT, Sort
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.bdd.engine import Bdd, Engine
from wms_symbolic.symbolic.encoding.cells import Cell, Place
from wms_symbolic.symbolic.encoding.checkpoints import Checkpoint
from wms_symbolic.symbolic.encoding.layout import Encoding
from wms_symbolic.symbolic.encoding.shapes import NUMBER, Shape, Shapes, is_whole_number
from wms_symbolic.symbolic.encoding.slots import Owner, Slot
from wms_symbolic.symbolic.saving.dddmp import function_of, nodes_of
from wms_symbolic.symbolic.saving.snapshots import Choices, SavedCell, SavedDiagram, need
from wms_symbolic.symbolic.search.attempt import Attempt, Setting
from wms_symbolic.symbolic.trials.race import Race


def take_diagram(race: Race, work: int) -> SavedDiagram:
    """Of the attempt with the most states.

    It changes nothing, and is right wherever the search was interrupted.
    """
    marks = {
        a: a.run.checkpoint or Checkpoint(a.run.encoding, a.run.reached) for a in race.attempts
    }
    counts = {attempt: mark.count() for attempt, mark in marks.items()}
    attempt = max(counts, key=counts.__getitem__)
    run, mark = attempt.run, marks[attempt]
    variables = sorted([bit for kept in mark.cells for bit in kept.bits], key=mark.engine.depth)
    numbers = {variable: number for number, variable in enumerate(variables)}
    indices = {kept.cell.slot: index for index, kept in enumerate(mark.cells)}
    parents = {
        part: (index, key)
        for index, kept in enumerate(mark.cells)
        for key, part in list(kept.cell.parts.items())[: kept.parts]
    }
    cells = []
    for cell, _, values, closed, bits, _ in mark.cells:
        slot, (parent, key) = cell.slot, parents.get(cell, (None, None))
        cells.append(
            SavedCell(
                slot.owner,
                parent,
                key,
                "whole" if cell.shape is None else cell.shape.kind,
                slot.values[:values],
                [numbers[bit] for bit in bits],
                closed,
                slot.foreseen,
                slot.block[2],
                slot.home,
                None if slot.number_head is None else indices[slot.number_head],
            )
        )
    has_divided = race.is_divided(attempt)
    choices = Choices(
        attempt.split,
        run.hubs,
        list(run.ranked),
        work,
        attempt.tier,
        run.round,
        run.learner.rounds,
        has_divided,
        # A trial that is under way is held again.
        may_split=run.learner.may_split or (race.has_rival and not has_divided),
        may_sift=attempt.may_sift or not race.heats.are_over,
        had_heats=race.heats.are_over,
    )
    nodes = nodes_of(mark.engine, mark.states, variables)
    return SavedDiagram(cells, [indices[s] for s in mark.slots], nodes, counts[attempt], choices)


def restore_diagram(saved: SavedDiagram, setting: Setting, is_complete: bool) -> Race:
    """Raises Damaged if the reached set does not fit its cells or its count."""
    choices = saved.choices
    order = list(dict.fromkeys([saved.cells[index].owner for index in saved.order]))
    tier = min(choices.tier, len(setting.monitor.meter.tuning.caches) - 1)
    attempt = Attempt(setting, order, choices.split, tier, partial(_Restored, saved), is_complete)
    run = attempt.run
    variables = [0] * saved.nodes.variables
    for cell, kept in zip(run.encoding.cells, saved.cells, strict=True):
        for bit, number in zip(cell.slot.bits, kept.bits, strict=True):
            variables[number] = bit
    run.reached = function_of(run.engine, saved.nodes, variables)
    empty = run.engine.false
    need(run.count(run.reached) == saved.states, "the diagram has another number of states")
    need(run.initial & run.reached != empty, "the diagram lacks the initial state")
    strays = run.reached & _without_a_value(run.engine, run.encoding.slots)
    need(strays == empty, "a state has a code without a value")
    run.round, run.ranked = choices.round, dict.fromkeys(choices.ranked)
    run.learner.may_split, run.learner.rounds = choices.may_split, choices.learning_rounds
    attempt.may_sift = choices.may_sift
    race = Race(setting, order, attempt, choices.has_divided)
    if choices.had_heats:
        race.heats.end()
    return race


def root_sort(network: Network, owner: Owner) -> Sort:
    return network.agents[owner[0]].variables[owner[1] - 1].sort if owner[1] else NAT


def shape_for(shapes: Shapes, cell: SavedCell, sort: Sort) -> Shape | None:
    """Raises Damaged unless values of the sort come apart as the cell says."""
    if cell.holds == "whole":
        return None
    shape = NUMBER if is_whole_number(sort) else shapes.of(sort)
    need(shape is not None and shape.kind == cell.holds, "a cell does not fit its sort")
    return shape


class _Restored(Encoding):
    def __init__(self, saved: SavedDiagram, *arguments: object) -> None:
        self._saved = saved
        super().__init__(*arguments)  # type: ignore[arg-type]

    def _lay_out(self) -> None:
        saved, agents, roots = self._saved, self.network.agents, dict[Owner, Cell]()
        for kept in saved.cells:
            if kept.parent is None:
                agent, index = agents[kept.owner[0]], kept.owner[1]
                name = f"{agent.name}.{agent.names[index - 1]}" if index else agent.name
                roots[kept.owner] = self._restore(kept, root_sort(self.network, kept.owner), name)
            else:
                above = self.cells[kept.parent]
                assert above.shape is not None
                name = above.slot.name + above.shape.part_name(kept.key)
                above.parts[kept.key] = self._restore(kept, above.shape.part_sort(kept.key), name)
                self._align(above, kept.key, above.parts[kept.key])
        for cell, kept in zip(self.cells, saved.cells, strict=True):
            if kept.number_head is not None:
                cell.slot.number_head = self.cells[kept.number_head].slot
        self._blocks = max([kept.block for kept in saved.cells], default=0)
        self.places = [
            [Place(roots[agent, index]) for index in range(len(local))]
            for agent, local in enumerate(self.network.initial)
        ]
        slots = [self.cells[index].slot for index in saved.order]
        for slot in slots:
            self._reserve(slot)
        self._arrange(slots)
        del self._saved

    def _restore(self, kept: SavedCell, sort: Sort, name: str) -> Cell:
        slot = Slot(self.engine, name, (*kept.owner, kept.block), self._overflows)
        slot.values = list(kept.values)
        for code, value in enumerate(kept.values):
            slot.codes.setdefault(value, code)
        slot.closed, slot.foreseen, slot.home = kept.closed, kept.foreseen, kept.home
        if slot.lacking:
            self._overflows.append(slot)
        self.cells.append(Cell(sort, shape_for(self.shapes, kept, sort), slot, self._part))
        return self.cells[-1]


def _without_a_value(engine: Engine, slots: Sequence[Slot]) -> Bdd:
    """Some slot has a code past its values, or one of a value that it has twice."""
    found = engine.false
    for slot in reversed(slots):
        last, above = max(len(slot.values) - 1, 0), engine.false
        for shift, bit in enumerate(reversed(slot.bits)):
            variable = engine.variable(bit)
            above = variable & above if last >> shift & 1 else variable | above
        if len(slot.codes) < len(slot.values):
            for code in set(range(last + 1)).difference(slot.codes.values()):
                above |= slot.holds(code)
        found |= above
    return found
