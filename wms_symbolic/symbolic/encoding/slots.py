"""Numbers values as they appear, and holds such a number in BDD variables: a *slot*.

values met: idle, busy       -> codes 0, 1 in one bit
a third value, done, appears -> code 2; a second bit, which is 0 in all earlier states
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from wms_symbolic.data.values.representation import Value, elements
from wms_symbolic.symbolic.bdd.engine import Bdd, Engine, equality

Owner: TypeAlias = tuple[int, int]
"""An agent, and a place in its local state: 0 for the control point, 1 + i for variable i."""

Block: TypeAlias = tuple[int, int, int]
"""A place, and 0 or the number of an outermost element of a list, set, function or array in it."""


class Slot:
    """`bits` are the variables of the current value, highest first; bit + 1 is the same bit of the
    next value, and bit + 2 that of a value in between. `spare` bits lie just above, for widening.

    A slot that holds no value, as that of a dead variable, has code 0.
    """

    def __init__(self, engine: Engine, name: str, block: Block, overflows: list["Slot"]) -> None:
        """The slot enters itself in `overflows` when its values outgrow its bits."""
        self.engine = engine
        self.name = name
        self.block = block
        self.owner: Owner = block[:2]
        self.element = block
        """Its block, or in a side table that of the element which it is about."""
        self.home = self.owner
        """Slots with one home stay together: those of a place, or of the places of a braid."""
        self.number_head: Slot | None = None
        """If it is part of a number in binary: its head, or that of the first in its braid."""
        self.values: list[Value] = []
        self.codes: dict[Value, int] = {}
        self.bits: tuple[int, ...] = ()
        self.spare: tuple[int, ...] = ()
        self.closed = False
        """It has every value of its sort."""
        self.foreseen = 0
        """So many of its first values are likely to be reached."""
        self.position = 0
        """Grows with the level of its bits."""
        self._overflows = overflows
        self._weighed = 0
        self._cubes: tuple[dict[int, Bdd], dict[int, Bdd]] = ({}, {})
        self._literals: tuple[list[tuple[Bdd, Bdd]], list[tuple[Bdd, Bdd]]] = ([], [])
        self._identity: Bdd | None = None

    def number(self, value: Value) -> int:
        code = self.codes.get(value)
        if code is None:
            if self.closed:
                # Its last value may stand for the unused codes, so a stray one needs a new bit.
                self.values += self.values[-1:] * ((1 << len(self.bits)) - len(self.values))
                self.closed = False
            code = self.codes[value] = len(self.values)
            self.values.append(value)
            if code == 1 << len(self.bits):
                self._overflows.append(self)
        return code

    def weigh(self) -> int:
        """About how many elements the values have that came since the last call."""
        new, self._weighed = len(self.values) - self._weighed, len(self.values)
        return new * elements(self.values[-1]) if new > 0 else 0  # a checkpoint takes some back

    def close(self, values: Iterable[Value]) -> None:
        for value in values:
            self.number(value)
        self.closed = True

    @property
    def lacking(self) -> int:
        """How many more bits its values need."""
        return max(len(self.values) - 1, 0).bit_length() - len(self.bits)

    def widen(self) -> Sequence[int]:
        """Take the bits that it lacks from the spare ones, and give them."""
        kept = len(self.spare) - self.lacking
        self.spare, new = self.spare[:kept], self.spare[kept:]
        self.bits = new + self.bits
        self.move(self.engine)
        return new

    def move(self, engine: Engine) -> None:
        """Build its functions anew from now on, in this engine."""
        self.engine = engine
        self._cubes, self._literals = ({}, {}), ([], [])
        self._identity = None

    def holds(self, code: int, after: int = 0) -> Bdd:
        """The slot has this code: now, or with `after` = 1 in the next state."""
        cube = self._cubes[after].get(code)
        if cube is None:
            literals = self._literals[after]
            if not literals:
                variables = [self.engine.variable(bit + after) for bit in reversed(self.bits)]
                literals += [(~variable, variable) for variable in variables]
            cube, rest = self.engine.true, code
            for pair in literals:
                cube &= pair[rest & 1]
                rest >>= 1
            self._cubes[after][code] = cube
        return cube

    @property
    def identity(self) -> Bdd:
        """The slot keeps its value."""
        if self._identity is None:
            self._identity = equality(self.engine, self.bits, [bit + 1 for bit in self.bits])
        return self._identity

    def branches(self, function: Bdd) -> list[tuple[int, Bdd]]:
        """Each code that `function` admits, with the rest of it. No bit above may matter to it."""
        cofactors, false = self.engine.cofactors, self.engine.false
        branches = [(0, function)]
        for bit in self.bits:
            longer = []
            for code, node in branches:
                high, low = cofactors(node, bit)
                if low != false:
                    longer.append((2 * code, low))
                if high != false:
                    longer.append((2 * code + 1, high))
            branches = longer
        return branches


def top_down(slots: Iterable[Slot]) -> list[Slot]:
    return sorted(slots, key=lambda slot: slot.position)


def bits_of(slots: Iterable[Slot]) -> list[int]:
    return [bit for slot in top_down(slots) for bit in slot.bits]


def cube_of(engine: Engine, bits: Sequence[int], value: bool = True) -> Bdd:
    """All these variables, given from the top down, have this value."""
    cube = engine.true
    for bit in reversed(bits):
        cube &= engine.variable(bit) if value else ~engine.variable(bit)
    return cube


def assignments(engine: Engine, function: Bdd, slots: Sequence[Slot]) -> Iterator[tuple[int, ...]]:
    """The solutions of a function of just these slots, which are given from the top down."""
    known: list[dict[Bdd, list[tuple[int, Bdd]]]] = [{} for _ in slots]
    stack: list[tuple[tuple[int, ...], Bdd]] = [] if function == engine.false else [((), function)]
    while stack:
        codes, node = stack.pop()
        depth = len(codes)
        if depth == len(slots):
            yield codes
            continue
        branches = known[depth].get(node)
        if branches is None:
            branches = known[depth][node] = slots[depth].branches(node)[::-1]
        for code, rest in branches:
            stack.append(((*codes, code), rest))
