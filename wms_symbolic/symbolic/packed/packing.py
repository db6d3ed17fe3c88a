"""Packs a state into one integer, in which each place has a *field* of bits.

A field gives its values *codes* as they appear. When it is full it takes the lowest bit that no
field has, so its bits need not be adjacent, and no earlier state ever changes:

    x = 5, y = a -> 0b000     x = 6 -> 0b001     y = b -> 0b010     x = 7 -> 0b100

A state is the sum of its codes, and a step is a number to add to it.
"""

from collections.abc import Iterable

from wms_symbolic.data.values.representation import Value, elements
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import State


class Window:
    """Some fields: `state & mask` is what they hold. The mask grows with them."""

    __slots__ = ("mask",)

    def __init__(self, fields: Iterable["Field"]) -> None:
        self.mask = 0
        for field in fields:
            field.windows.append(self)
            self.mask |= field.mask


class Field:
    """None, which a dead variable holds, has a code like any value."""

    __slots__ = ("_last", "_packing", "codes", "mask", "values", "windows")

    def __init__(self, packing: "Packing", first: Value | None) -> None:
        self.mask = self._last = 0
        self.codes = {first: 0}
        self.values = {0: first}
        self.windows: list[Window] = []
        self._packing = packing

    def number(self, value: Value | None) -> int:
        code = self.codes.get(value)
        return self.add(value) if code is None else code

    def add(self, value: Value | None) -> int:
        """Give a new value its code. An interruption wastes at most a code or a bit."""
        code = (self._last - self.mask) & self.mask  # the next subset of the mask
        if not code:
            code = 1 << self._packing.width
            self._packing.width += 1
            for window in self.windows:
                window.mask |= code
            self._packing.widened.append(self)
            self.mask |= code
        self._last = code
        self.values[code] = value
        self.codes[value] = code
        return code

    def restore(self, mask: int, values: dict[int, Value | None]) -> None:
        """Take the bits and codes of an earlier field, before any window is made."""
        self.mask, self._last, self.values = mask, max(values), values
        self.codes = dict(zip(values.values(), values, strict=True))
        self._packing.widened += [self] * mask.bit_count()

    def weight(self) -> int:
        """About how many elements its values have together, going by the last one."""
        return len(self.values) * (1 + elements(self.values.get(self._last)))


class Packing:
    """`fields[agent]` is laid out as a local state. The initial state is 0."""

    def __init__(self, network: Network) -> None:
        self.width = 0
        self.widened: list[Field] = []
        """Each field, once for each of its bits."""
        self.fields = [[Field(self, value) for value in local] for local in network.initial]

    def pack(self, state: State) -> int:
        return sum(
            field.number(value)
            for fields, local in zip(self.fields, state, strict=True)
            for field, value in zip(fields, local, strict=True)
        )

    def unpack(self, state: int) -> State:
        return tuple([tuple([f.values[state & f.mask] for f in own]) for own in self.fields])
