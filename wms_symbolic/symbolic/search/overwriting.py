"""Batches the steps that overwrite the same cells of a hub's table, whatever those held.

For `job 1 := Done`, the states (Running, x) and (Waiting, x) are one and the same. So a *batch*
first forgets job 1, once for all its steps, and then takes its images of a far smaller set.
"""

from collections.abc import Iterable

from wms_symbolic.graphs import grouped
from wms_symbolic.symbolic.bdd.engine import Bdd, union
from wms_symbolic.symbolic.encoding.relations import Part, Writes
from wms_symbolic.symbolic.images.groups import Group, GroupKey
from wms_symbolic.symbolic.search.exploration import Exploration, Footprint


class Batch:
    def __init__(self, run: Exploration, forgotten: Writes) -> None:
        self._run = run
        self._forgotten = forgotten
        self.members: dict[GroupKey, Group] = {}
        self.done: dict[GroupKey, Bdd] = {}
        """For each member the sets, without those cells, that it has been applied to."""
        self.recode()

    def recode(self) -> None:
        self._cube = self._run.encoding.cube(self._forgotten)
        self.done.clear()

    def post(self, states: Bdd) -> Bdd:
        """Without some successors that it has given before."""
        engine, meter = self._run.engine, self._run.meter
        meter.work += (work := meter.tuning.image_price + meter.sample(engine.size, states))
        meter.ledger.unshared += work
        states, found = engine.exists(states, self._cube), engine.false
        for done, keys in grouped(self.members, lambda k: self.done.get(k, engine.false)).items():
            if (new := engine.without(states, done)) != engine.false:
                self.done.update(dict.fromkeys(keys, done | new))
                found = union(found, (self.members[key].post(new) for key in keys))
        return found


class Batches:
    """The groups of an exploration, with batches in place of those that overwrite cells."""

    def __init__(self, run: Exploration) -> None:
        self._run = run
        self.batches: dict[GroupKey, Batch] = {}
        self.footprints: dict[GroupKey, Footprint] = {}
        """Of the batches, and of the groups that are in none."""
        self._keys: dict[Writes, GroupKey] = {}
        self._homes: dict[GroupKey, list[GroupKey]] = {}

    def update(self, changed: Iterable[GroupKey], widened: bool) -> list[GroupKey]:
        """Follow the groups that changed; give the keys that changed in `footprints`."""
        run, keys = self._run, dict[GroupKey, None]()
        for key in changed:
            for home in self._homes.pop(key, ()):
                del self.batches[home].members[key]
                self.batches[home].done.pop(key, None)
                keys[home] = None
            keys[key] = None
            self.footprints.pop(key, None)
            if key in run.groups:
                if homes := self._file(key):
                    self._homes[key] = homes
                    keys.update(dict.fromkeys(homes))
                else:
                    self.footprints[key] = run.footprint(key)
        for key, batch in self.batches.items():
            if widened:
                batch.recode()
            if key in keys:
                self.footprints.pop(key, None)
                if footprints := list(map(run.footprint, batch.members)):
                    self.footprints[key] = Footprint.union(*footprints)
        return list(keys)

    def _file(self, key: GroupKey) -> list[GroupKey]:
        """Steps that do depend on the old values go to the batch that forgets nothing."""
        run, engine = self._run, self._run.engine
        steps, writes = run.groups[key].part
        cells = frozenset([slot for slot in writes if slot.block[2] and slot.owner[0] == run.hub])
        blind = ~engine.exists(~steps, run.encoding.cube(cells)) if cells else engine.false
        if blind == engine.false:
            return []
        homes = []
        for forgotten, some in ((cells, blind), (frozenset(), engine.without(steps, blind))):
            if some != engine.false:
                homes.append(self._key(forgotten))
                member = run.partitions.group(Part(some, writes), run.groups[key].account)
                self.batches[homes[-1]].members[key] = member
        return homes

    def _key(self, forgotten: Writes) -> GroupKey:
        """It is the same after a new start, and that of no group, since those count from 0."""
        if forgotten not in self._keys:
            cells = enumerate(self._run.encoding.cells)
            numbers = tuple([(*c.slot.owner, n) for n, c in cells if c.slot in forgotten])
            key = self._keys[forgotten] = numbers, -1
            self.batches[key] = Batch(self._run, forgotten)
        return self._keys[forgotten]
