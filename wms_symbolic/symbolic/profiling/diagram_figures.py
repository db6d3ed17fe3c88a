"""Counts values and nodes in the reached set of a search on BDDs, and adds no work to its meter.

A variable's values are the solutions of the set's projection on it. So a counter in four binary
digits that holds 0, 3, 6 and 9 has four values, and not sixteen.
"""

from collections import Counter
from collections.abc import Collection

from wms_symbolic.symbolic.bdd.engine import union
from wms_symbolic.symbolic.encoding.slots import Owner, Slot, bits_of
from wms_symbolic.symbolic.learning.halving import Halving
from wms_symbolic.symbolic.search.exploration import Exploration


class DiagramFigures:
    def __init__(self, run: Exploration) -> None:
        self._run = run
        self._encoding = run.encoding
        self._engine = run.engine
        self._tuning = run.meter.tuning

    def found(self) -> int:
        return self._run.found()

    def size(self) -> int | None:
        return self._engine.size(self._run.states)

    def met(self, work: float) -> dict[Owner, int]:
        """The values that whole variables have met, and those of the widest few in cells.

        An enumeration is left out, since its slot has all values from the start.
        """
        encoding, found, widths = self._encoding, {}, Counter[Owner]()
        for owner in encoding.order:
            place = encoding.place(owner)
            if place.root.shape is not None:
                widths[owner] = sum([len(slot.bits) for slot in place.slots])
            elif not place.root.slot.closed:
                found[owner] = len(place.root.slot.values)
        price = self._tuning.slot_price * len(encoding.slots)
        if widths and price <= work:
            states = self._run.states
            price += self._engine.size(states)
            most = int(min(self._tuning.census_cells, work / price))
            for owner, width in widths.most_common(most):
                own = encoding.project(states, encoding.place(owner).slots)
                found[owner] = self._engine.count(own, width)
        return found

    def room(self) -> dict[Owner, int]:
        """For each variable in cells, the values that all its cells have met."""
        places = map(self._encoding.place, self._encoding.order)
        return {
            place.root.slot.owner: sum([len(slot.values) for slot in place.slots])
            for place in places
            if place.root.shape is not None
        }

    def values(self) -> dict[Owner, int]:
        """Exactly, for every place. A variable has none where it is not live."""
        encoding, engine, found = self._encoding, self._engine, dict[Owner, int]()

        def with_point(owner: Owner) -> list[Slot]:
            return [*encoding.place((owner[0], 0)).slots, *encoding.place(owner).slots]

        owners = list(dict.fromkeys(slot.owner for slot in encoding.slots))
        halving = Halving(encoding, lambda: encoding.slots, owners, with_point)
        for (agent, index), own in halving.of(self._run.states):
            if index:
                counter, points = encoding.places[agent][0], encoding.network.agents[agent].points
                dead = (counter.holds(at) for at, p in enumerate(points) if index - 1 not in p.live)
                live = engine.without(own, union(engine.false, dead))
                own = engine.exists(live, encoding.cube(counter.slots))
            width = len(bits_of(encoding.places[agent][index].slots))
            found[agent, index] = engine.count(own, width)
        return found

    def nodes(self, work: float) -> dict[Owner, int]:
        """At the levels of each place, or nothing if that would take more work."""
        engine, states = self._engine, self._run.states
        if self._tuning.row_price * engine.size(states) > work:
            return {}
        owners = {bit: slot.owner for slot in self._encoding.slots for bit in slot.bits}
        seen, pending, bits = {engine.true, engine.false}, [states], Counter[int | None]()
        while pending:
            node = pending.pop()
            if node not in seen and ~node not in seen:  # both engines keep one node for the two
                seen.add(node)
                bits[engine.top(node)] += 1
                pending += engine.children(node)
        found = dict.fromkeys(self._encoding.order, 0)
        for bit, owner in owners.items():
            found[owner] += bits[bit]
        return found

    def without(self, owners: Collection[Owner]) -> tuple[int, int | None]:
        """The states and the nodes that are left if these variables are ignored."""
        encoding, engine = self._encoding, self._engine
        slots = [slot for owner in owners for slot in encoding.place(owner).slots]
        rest = engine.exists(self._run.states, encoding.cube(slots))
        return engine.count(rest, encoding.width - len(bits_of(slots))), engine.size(rest)
