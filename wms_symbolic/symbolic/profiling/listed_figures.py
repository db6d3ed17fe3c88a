"""Counts values in the states of a listing, without a BDD, and adds no work to its meter.

The states (x=0, y=a), (x=1, y=a) and (x=1, y=b) give x two values, and without y two are left.
"""

from collections.abc import Collection, Sequence

from wms_symbolic.symbolic.packed.packing import Packing
from wms_symbolic.system.monitor import Monitor


class ListedFigures:
    def __init__(self, packing: Packing, states: Sequence[int]) -> None:
        self._states = states
        self._fields = {
            (agent, index): field
            for agent, fields in enumerate(packing.fields)
            for index, field in enumerate(fields)
        }

    def found(self) -> int:
        return len(self._states)

    def size(self) -> int | None:
        return None

    def met(self, work: float) -> dict[tuple[int, int], int]:
        """The values that variables have met, some perhaps in steps that no partner took."""
        fields = self._fields.items()
        return {owner: len(f.codes) - (None in f.codes) for owner, f in fields if owner[1]}

    def room(self) -> dict[tuple[int, int], int]:
        """No variable is in cells."""
        return {}

    def values(self) -> dict[tuple[int, int], int]:
        """Exactly, for every place. A variable has none where it is not live."""
        from wms_symbolic.symbolic.packed.diagrams import Projections

        found = Projections([*self._fields.values()], self._states, Monitor()).values()
        return {
            owner: len(found[field]) if field in found else int(field.values[0] is not None)
            for owner, field in self._fields.items()
        }

    def nodes(self, work: float) -> dict[tuple[int, int], int]:
        return {}

    def without(self, owners: Collection[tuple[int, int]]) -> tuple[int, int | None]:
        """The states that are left if these variables are ignored. There are no nodes."""
        mask = ~sum([self._fields[owner].mask for owner in owners])
        return len(set(map(mask.__and__, self._states))), None
