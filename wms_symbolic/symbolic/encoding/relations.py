"""Transition relations that mention only the slots which they touch.

`x := x + 1`, learnt for x in 0..1, is the *part* `(x=0 & x'=1) | (x=1 & x'=2)`, writing just x.
"""

from collections.abc import Iterable
from functools import reduce
from operator import and_
from typing import NamedTuple, TypeAlias

from wms_symbolic.graphs import unions
from wms_symbolic.symbolic.bdd.engine import Bdd, Engine, union
from wms_symbolic.symbolic.encoding.slots import Slot, bits_of, cube_of, top_down

Writes: TypeAlias = frozenset[Slot]


class Part(NamedTuple):
    """Steps that give new values to the slots `writes`, and leave all others as they are."""

    steps: Bdd
    writes: Writes

    def over(self, writes: Writes) -> Bdd:
        """The same steps, as if they wrote these slots, which include their own."""
        if len(writes) == len(self.writes):
            return self.steps
        unchanged = [slot.identity for slot in reversed(top_down(writes - self.writes))]
        return self.steps & reduce(and_, unchanged)

    def domain(self, engine: Engine) -> Bdd:
        """The states that have such a step."""
        return engine.exists(self.steps, cube_of(engine, [b + 1 for b in bits_of(self.writes)]))

    def beside(self, other: "Part") -> "Part":
        """A step of each at once; they write different slots."""
        return Part(self.steps & other.steps, self.writes | other.writes)


Relation: TypeAlias = tuple[Part, ...]
"""The union of its parts."""


def gathered(parts: Iterable[Part]) -> Relation:
    """The same steps, in one part per set of written slots."""
    found = unions((writes, steps) for steps, writes in parts)
    return tuple(Part(steps, writes) for writes, steps in found.items())


def merged(parts: Iterable[Part]) -> Part:
    """The same steps in one part. There must be some."""
    first, *others = gathered(parts)
    if not others:
        return first
    writes = first.writes.union(*(part.writes for part in others))
    return Part(union(first.over(writes), (part.over(writes) for part in others)), writes)
