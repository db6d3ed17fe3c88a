"""An encoding and a set of states as they were at one moment, to which a search can go back.

An encoding only grows: it gets more values, cells and bits. So going back cuts off what is newer,
however far a change had come when it was interrupted.
"""

from functools import cached_property
from itertools import islice
from typing import NamedTuple

from wms_symbolic.symbolic.bdd.engine import Bdd, Engine, copy
from wms_symbolic.symbolic.encoding.cells import Cell
from wms_symbolic.symbolic.encoding.layout import Encoding


class Extent(NamedTuple):
    """How many parts and values a cell had, and the rest of its slot."""

    cell: Cell
    parts: int
    values: int
    closed: bool
    bits: tuple[int, ...]
    spare: tuple[int, ...]


class Checkpoint:
    def __init__(self, encoding: Encoding, states: Bdd) -> None:
        self._encoding = encoding
        self.engine = encoding.engine
        self.states = states
        self.slots = encoding.slots
        self._cells = [  # plain tuples, since every round of learning makes these
            (cell, len(cell.parts), len(slot.values), slot.closed, slot.bits, slot.spare)
            for cell in encoding.cells
            for slot in [cell.slot]
        ]

    @cached_property
    def cells(self) -> list[Extent]:
        return list(map(Extent._make, self._cells))

    def count(self) -> int:
        return self.engine.count(self.states, sum([len(kept.bits) for kept in self.cells]))

    def restore(self, engine: Engine) -> Bdd:
        """Put the encoding back, in a new engine, and give the states there. It can be repeated."""
        for cell, parts, values, closed, bits, spare in self._cells:
            slot = cell.slot
            cell.parts = dict(islice(cell.parts.items(), parts))
            del slot.values[values:]
            slot.codes = {value: code for value, code in slot.codes.items() if code < values}
            slot.closed, slot.bits, slot.spare = closed, bits, spare
        self._encoding.restart(engine, self.slots, len(self._cells))
        same = {bit: bit for slot in self.slots for bit in slot.bits}
        return copy(self.states, self.engine, engine, same)
