"""Holds a variable in slots: one for the whole value, or a tree of *cells* for its parts.

whole:    [3, 7] -> one slot, with a code for this list
in cells: [3, 7] -> a slot for the length 2, one for element 0 and one for element 1
in cells: 5      -> a slot without bits, and one for each of the binary digits 1, 0 and 1
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.terms import Sort
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.alignments import Alignment
from wms_symbolic.symbolic.encoding.shapes import NUMBER, UNSET, Key, Shape, Site
from wms_symbolic.symbolic.encoding.slots import Block, Slot


class Splitting(NamedTuple):
    """How a variable is put in cells: to begin with in those that the `samples` need."""

    samples: Sequence[Value]
    braid: Any = None
    """Variables that name the same place here have their digits or their entries interleaved."""
    within: Mapping[Site, "Splitting"] = {}
    """The numbers in it that are held in binary. Only fields of one struct form braids."""
    is_foreseen: bool = False
    """The samples come from reachable states, so steps may as well be learnt for them at once."""
    alignment: Alignment | None = None
    """The tables of its braid are interleaved by these indexes, and not by their keys."""
    has_whole_entries: bool = False
    """Each entry is one slot, and does not come apart."""


class Cell:
    """Without a shape, `slot` holds the value. With one, it holds the head, and `parts` the rest.

    A part that a value may leave out has its default as code 0 in all its slots, so the states
    from before a cell existed need no change.
    """

    def __init__(self, sort: Sort, shape: Shape | None, slot: Slot, make: "Maker") -> None:
        self.sort = sort
        self.shape = shape
        self.slot = slot
        self.parts: dict[Key, Cell] = {}
        self.index: int | None = None
        """If it is an entry of a table that is aligned with others."""
        self._make = make

    def part(self, key: Key, first: Value | None = None) -> "Cell":
        """A new cell gives code 0 to its default, or else to `first`."""
        if key not in self.parts:
            self.parts[key] = self._make(self, key, first)
        return self.parts[key]

    def encode(self, value: Value, codes: dict[Slot, int]) -> None:
        """Enter the code of each slot that the value uses; new values and cells are made."""
        if self.shape is None or value is UNSET:
            codes[self.slot] = self.slot.number(value)
            return
        head, parts = self.shape.take_apart(value)
        codes[self.slot] = self.slot.number(head)
        for key, part in parts.items():
            self.part(key, part).encode(part, codes)

    def knows(self, value: Value) -> bool:
        """Whether `encode` would make nothing new."""
        if self.shape is None:
            return value in self.slot.codes
        head, parts = self.shape.take_apart(value)
        return head in self.slot.codes and all(
            key in self.parts and self.parts[key].knows(part) for key, part in parts.items()
        )

    def decode(self, codes: Mapping[Slot, int]) -> Value:
        head = self.slot.values[codes[self.slot]]
        if self.shape is None or head is UNSET:
            return head
        keys = self.shape.keys(head, self.parts)
        return self.shape.assemble(head, {key: self.parts[key].decode(codes) for key in keys})

    @property
    def variety(self) -> int:
        """How many values its slot has met, or for a number in binary how many it has room for."""
        return 1 << len(self.parts) if self.shape is NUMBER else len(self.slot.values)

    @property
    def bits(self) -> tuple[int, ...]:
        """Those of its slot, and for a number in binary also its sign and digits."""
        cells = self.walk() if self.shape is NUMBER else [self]
        return tuple([bit for cell in cells for bit in cell.slot.bits])

    def rank(self, key: Key) -> tuple[float, ...]:
        """Parts lie in the variable order by rank."""
        assert self.shape is not None
        index = self.parts[key].index
        return self.shape.rank(key) if index is None else (-inf, -index)

    def walk(self) -> Iterator["Cell"]:
        """This cell and all below it, in the order of their slots."""
        yield self
        if self.shape is not None:
            parts = [self.parts[key] for key in sorted(self.parts, key=self.rank)]
            for braid in grouped(
                parts, lambda p: p.slot.number_head if p.shape is NUMBER else p
            ).values():
                yield from interleaved(braid)


def interleaved(cells: Sequence[Cell]) -> Iterator[Cell]:
    """The cells, and then their parts with those of one rank side by side."""
    if len(cells) == 1:
        yield from cells[0].walk()
        return
    yield from cells
    parts = [(c.rank(key), part) for c in cells for key, part in c.parts.items()]
    for _, part in sorted(parts, key=lambda part: part[0]):
        yield from part.walk()


Maker: TypeAlias = Callable[[Cell, Key, Value | None], Cell]


class Place:
    """An agent's control point or one of its variables."""

    def __init__(self, root: Cell) -> None:
        self.root = root
        self.slots: list[Slot] = []
        self.blocks: dict[Block, list[Slot]] = {}
        self._cubes: tuple[dict[Value, Bdd], dict[Value, Bdd]] = ({}, {})
        self.refresh()

    def refresh(self) -> None:
        """Follow a change of its cells or their widths."""
        self.slots = [cell.slot for cell in self.root.walk()]
        self.blocks = grouped(self.slots, lambda slot: slot.block)
        self._cubes = ({}, {})

    def number(self, value: Value) -> None:
        if value not in self._cubes[1]:
            self.root.encode(value, {})

    def holds(self, value: Value | None, after: int = 0) -> Bdd:
        """The place has this numbered value, or none: now, or with `after` = 1 next."""
        cube = self._cubes[after].get(value)
        if cube is None:
            codes: dict[Slot, int] = {}
            if value is not None:
                self.root.encode(value, codes)
            cube = self.root.slot.engine.true
            for slot in reversed(self.slots):
                cube &= slot.holds(codes.get(slot, 0), after)
            self._cubes[after][value] = cube
        return cube
