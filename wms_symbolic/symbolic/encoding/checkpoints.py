"""An encoding and a set of states as they were at one moment, to which a search can go back.

An encoding only grows: it gets more values, cells and bits. So going back cuts off what is newer,
however far a change had come when it was interrupted.
"""

from itertools import islice

from wms_symbolic.symbolic.bdd.engine import Bdd, Engine, copy
from wms_symbolic.symbolic.encoding.layout import Encoding


class Checkpoint:
    def __init__(self, encoding: Encoding, states: Bdd) -> None:
        self._encoding = encoding
        self._engine = encoding.engine
        self._states = states
        self._slots = encoding.slots
        self._cells = [
            (cell, len(cell.parts), len(slot.values), slot.closed, slot.bits, slot.spare)
            for cell in encoding.cells
            for slot in [cell.slot]
        ]

    def restore(self, engine: Engine) -> Bdd:
        """Put the encoding back, in a new engine, and give the states there. It can be repeated."""
        for cell, parts, values, closed, bits, spare in self._cells:
            slot = cell.slot
            cell.parts = dict(islice(cell.parts.items(), parts))
            del slot.values[values:]
            slot.codes = {value: code for value, code in slot.codes.items() if code < values}
            slot.closed, slot.bits, slot.spare = closed, bits, spare
        self._encoding.restart(engine, self._slots, len(self._cells))
        same = {bit: bit for slot in self._slots for bit in slot.bits}
        return copy(self._states, self._engine, engine, same)
