"""Lays out the states of a network in BDD variables, and widens that layout as values appear.

Each agent has a *place* for its control point, and one for each variable. A place has slots.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from wms_symbolic.data.values.representation import Value
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.terms import NAT, Sort
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import State
from wms_symbolic.symbolic.bdd.engine import Bdd, Engine
from wms_symbolic.symbolic.bdd.reordering import reorder
from wms_symbolic.symbolic.encoding.cells import Cell, Place, Splitting, interleaved
from wms_symbolic.symbolic.encoding.shapes import (
    NUMBER,
    Key,
    Shape,
    Shapes,
    StructShape,
    is_whole_number,
    site_of,
)
from wms_symbolic.symbolic.encoding.slots import Block, Owner, Slot, assignments, bits_of, cube_of
from wms_symbolic.system.tuning import TUNING


class Growth(NamedTuple):
    """The new bits of a place. In all states and steps from before, they are 0."""

    owner: Owner
    bits: Mapping[Slot, Sequence[int]]
    parents: Mapping[Slot, Slot]
    """For each new cell's slot that of the cell above it, the higher ones first."""
    mask: Bdd
    """The new bits are 0 in the current state."""


class Encoding:
    """`places[agent]` has the agent's control point and then its variables, as a local state has.

    After numbering values, call `settle` before building any BDD from them.
    """

    def __init__(
        self,
        engine: Engine,
        network: Network,
        order: Sequence[Owner],
        split: Mapping[Owner, Splitting],
    ) -> None:
        """The variables in `split` get cells. A braid lies where its last place is in `order`."""
        self.engine = engine
        self.network = network
        self.shapes = Shapes(network.evaluator)
        self.order = order
        self.has_cells = bool(split)
        self.slots: Sequence[Slot] = ()
        """From the top down."""
        self.cells: list[Cell] = []
        """In the order in which they were made."""
        self._blocks = 0
        self.width = 0
        """The number of bits of a state."""
        self.epoch = 0
        """Grows with every change of the layout."""
        self.frozen = False
        """While set, no value is to be numbered."""
        self._declared = 0
        self._overflows: list[Slot] = []
        self._parents: dict[Slot, Slot] = {}
        self._split = split
        self._elements: dict[tuple[Owner, int], Block] = {}  # by braid and index
        self._defaults = 0  # how many are being given their cells
        self._lay_out()
        self.settle()

    def _lay_out(self) -> None:
        """Make the places, and declare their slots."""
        self.places = [self._places(agent) for agent in range(len(self.network.agents))]
        for owner, (samples, braid, _, is_foreseen, *_) in self._split.items():
            for value in samples:
                self.place(owner).number(value)
            if is_foreseen:
                for cell in self.place(owner).root.walk():
                    cell.slot.foreseen = len(cell.slot.values)
            if braid is not None:
                root = self.place(owner).root
                for cell in root.walk():
                    cell.slot.home = braid
                    if root.shape is NUMBER:
                        cell.slot.number_head = self.place(braid).root.slot
        for owner in self.order:
            self.place(owner).refresh()
        self._declare()

    def place(self, owner: Owner) -> Place:
        return self.places[owner[0]][owner[1]]

    def slots_of(self, agent: int) -> list[Slot]:
        return [slot for place in self.places[agent] for slot in place.slots]

    def shown(self) -> list[Cell]:
        """The cells as users see them, from the top down: a number in binary is just one."""
        digits = {p for cell in self.cells if cell.shape is NUMBER for p in cell.parts.values()}
        return sorted(set(self.cells) - digits, key=lambda cell: cell.slot.position)

    def cube(self, slots: Iterable[Slot]) -> Bdd:
        """The current bits of these slots, to be quantified."""
        return cube_of(self.engine, bits_of(slots))

    def holding(self, codes: dict[Slot, int]) -> Bdd:
        """These slots, given from the top down, have these codes."""
        cube = self.engine.true
        for slot, code in reversed(codes.items()):
            cube &= slot.holds(code)
        return cube

    def project(self, states: Bdd, slots: Iterable[Slot]) -> Bdd:
        kept = set(slots)
        return self.engine.exists(states, self.cube(s for s in self.slots if s not in kept))

    def settle(self) -> list[Growth]:
        """Give bits to the values and cells that are new."""
        if not self._overflows and not self._parents:
            return []
        grown = grouped(dict.fromkeys([*self._parents, *self._overflows]), lambda s: s.owner)
        for owner in grown:
            self.place(owner).refresh()
        if self._parents or any(slot.lacking > len(slot.spare) for slot in self._overflows):
            self._declare()
        growths = []
        for owner, slots in grown.items():
            bits = {slot: slot.widen() for slot in slots}
            parents = {slot: self._parents[slot] for slot in slots if slot in self._parents}
            new = [bit for slot in self.place(owner).slots for bit in bits.get(slot, ())]
            self.width += len(new)
            growths.append(Growth(owner, bits, parents, cube_of(self.engine, new, False)))
        self._overflows.clear()
        self._parents.clear()
        self.epoch += 1
        return growths

    def reorder(self, slots: Sequence[Slot]) -> None:
        """Put the slots in this order, if there is room. Every BDD keeps its meaning."""
        used = {bit + after for slot in slots for bit in slot.bits for after in (0, 1)}
        if reorder(self.engine, _variables(self.slots), _variables(slots), used):
            self._arrange(slots)

    def restart(self, engine: Engine, slots: Sequence[Slot], cells: int) -> None:
        """Go on in an empty engine, with just these slots, which are those of the first cells."""
        self.engine = engine
        del self.cells[cells:]
        self._overflows.clear()
        self._parents.clear()
        self._defaults = 0
        self._declared = len(_variables(slots))
        self.width = sum(len(slot.bits) for slot in slots)
        for slot in slots:
            slot.move(engine)
        for owner in self.order:
            self.place(owner).refresh()
        self._arrange(slots)

    def _arrange(self, slots: Sequence[Slot]) -> None:
        self.slots = slots
        for position, slot in enumerate(slots):
            slot.position = position
        self.engine.arrange(_variables(slots))

    def number(self, state: State) -> None:
        for places, local in zip(self.places, state, strict=True):
            for place, value in zip(places, local, strict=True):
                if value is not None:
                    place.number(value)

    def singleton(self, state: State) -> Bdd:
        """Empty if the state has a value that was never met."""
        cube = self.engine.true
        for agent, index in reversed(self.order):
            place, value = self.places[agent][index], state[agent][index]
            if value is not None and not place.root.knows(value):
                return self.engine.false
            cube &= place.holds(value)
        return cube

    def states(self, states: Bdd) -> Iterator[State]:
        for row in assignments(self.engine, states, self.slots):
            yield self.decode(dict(zip(self.slots, row, strict=True)))

    def pick(self, states: Bdd) -> State:
        return self.decode(self.first(states))

    def first(self, states: Bdd) -> dict[Slot, int]:
        """The codes of the first of `states`, without listing those of any slot."""
        ones = self.engine.pick(states)
        codes = dict.fromkeys(self.slots, 0)
        for slot in self.slots:
            for bit in slot.bits:
                codes[slot] = 2 * codes[slot] + (bit in ones)
        return codes

    def decode(self, codes: Mapping[Slot, int]) -> State:
        state = []
        for agent, (counter, *variables) in zip(self.network.agents, self.places, strict=True):
            point = counter.root.decode(codes)
            live = agent.points[point].live
            values = [p.root.decode(codes) if i in live else None for i, p in enumerate(variables)]
            state.append((point, *values))
        return tuple(state)

    def _places(self, index: int) -> list[Place]:
        agent = self.network.agents[index]
        counter = self._cell(NAT, agent.name, (index, 0, 0), None, None)
        counter.slot.close(range(len(agent.points)))
        places = [Place(counter)]
        for number, (variable, name) in enumerate(
            zip(agent.variables, agent.names, strict=True), 1
        ):
            sort, shape = variable.sort, None
            if (index, number) in self._split:
                shape = NUMBER if is_whole_number(sort) else self.shapes.of(sort)
            root = self._cell(sort, f"{agent.name}.{name}", (index, number, 0), shape, None)
            if agent.initial[number] is not None:
                root.encode(agent.initial[number], {})
            places.append(Place(root))
        return places

    def _cell(
        self, sort: Sort, name: str, block: Block, shape: Shape | None, first: Value | None
    ) -> Cell:
        slot = Slot(self.engine, name, block, self._overflows)
        slot.number_head = slot if shape is NUMBER else None
        cell = Cell(sort, shape, slot, self._part)
        self.cells.append(cell)
        if first is not None:
            cell.encode(first, {})
        if self.shapes.is_enumeration(sort):
            slot.close(self.shapes.evaluator.values(sort))
        return cell

    def _part(self, parent: Cell, key: Key, first: Value | None) -> Cell:
        shape, above = parent.shape, parent.slot
        assert shape is not None
        name = above.name + shape.part_name(key)
        earlier = len(self._parents)
        default = shape.default(key)
        first = first if default is None else default
        block = above.block
        is_table = not (shape is NUMBER or (isinstance(shape, StructShape) and not shape.is_array))
        if is_table and not block[2]:
            self._blocks += 1
            block = (*above.owner, self._blocks)
        self._defaults += default is not None
        cell = self._new_part(parent, key, name, block, first)
        self._defaults -= default is not None
        for made in cell.walk():
            made.slot.home = above.home
        self._align(parent, key, cell)
        below = [self._parents.popitem() for _ in range(len(self._parents) - earlier)]
        self._parents.update([(cell.slot, above), *reversed(below)])
        return cell

    def _align(self, parent: Cell, key: Key, cell: Cell) -> None:
        """Give the slots of a new part their element."""
        above, splitting = parent.slot, self._split[parent.slot.owner]
        element = above.element if above.block[2] else cell.slot.block
        if splitting.alignment is not None and not above.block[2]:
            cell.index = splitting.alignment.index_of(key)
            if cell.index is not None:
                element = self._elements.setdefault((splitting.braid, cell.index), element)
        for made in cell.walk() if element[2] else ():
            made.slot.element = element

    def _new_part(self, parent: Cell, key: Key, name: str, block: Block, first: Value) -> Cell:
        """A default must be 0 in all its slots: in cells, a table without entries or a 0."""
        assert parent.shape is not None
        sort, splitting = parent.shape.part_sort(key), self._split[parent.slot.owner]
        if splitting.has_whole_entries:
            return self._cell(sort, name, block, None, first)
        within = splitting.within
        counter = within.get(site_of(parent.sort, key)) if is_whole_number(sort) else None
        if counter is None or (self._defaults and first != 0):
            has_default = parent.shape.default(key) is not None
            is_whole = has_default and self.shapes.has_entries(first, sort)
            cell = self._cell(sort, name, block, None if is_whole else self.shapes.of(sort), first)
            if parent.shape is NUMBER:
                cell.slot.number_head = parent.slot.number_head
            return cell
        cell = self._cell(sort, name, block, NUMBER, first)
        cell.encode(counter.samples[0], {})
        if counter.braid is not None and isinstance(parent.shape, StructShape):
            for other, field in parent.parts.items():
                sibling = within.get(site_of(parent.sort, other))
                if field.shape is NUMBER and sibling and sibling.braid == counter.braid:
                    for made in cell.walk():
                        made.slot.number_head = field.slot.number_head
        return cell

    def _declare(self) -> None:
        """Put each new slot after the one before it in its place, with the bits it may need."""
        known = set(self.slots)
        following: dict[Slot | None, list[Slot]] = {}
        anchor = None
        homes = grouped(map(self.place, reversed(self.order)), lambda place: place.root.slot.home)
        for places in reversed(homes.values()):
            slots = places[0].slots
            if len(places) > 1:
                slots = [cell.slot for cell in interleaved([p.root for p in reversed(places)])]
            for slot in slots:
                if slot in known:
                    anchor = slot
                else:
                    following.setdefault(anchor, []).append(slot)
                if len(slot.spare) < slot.lacking or slot not in known:
                    self._reserve(slot)
        slots = following.get(None, [])
        for slot in self.slots:
            slots += slot, *following.get(slot, ())
        self._arrange(slots)

    def _reserve(self, slot: Slot) -> None:
        wanted = slot.lacking + (0 if slot.closed else TUNING.reserve_bits)
        first, self._declared = self._declared, self._declared + 3 * wanted
        slot.spare = (*range(first, self._declared, 3), *slot.spare)


def _variables(slots: Iterable[Slot]) -> list[int]:
    return [bit + copy for slot in slots for bit in slot.spare + slot.bits for copy in (0, 2, 1)]
