"""What a strategy works on: one encoding, the relations learnt in it, and the states reached.

A strategy repeats `learn`, `regroup` and images under `groups`, until `reached` stops growing.
"""

import gc
from collections.abc import Iterable, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from wms_symbolic.graphs import grouped
from wms_symbolic.network.parts import Rule, State
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.checkpoints import Checkpoint
from wms_symbolic.symbolic.encoding.layout import Encoding
from wms_symbolic.symbolic.encoding.relations import Part
from wms_symbolic.symbolic.encoding.slots import Block, Owner, Slot
from wms_symbolic.symbolic.images.groups import Group, GroupKey, Partitions, Written
from wms_symbolic.symbolic.learning.joins import Join
from wms_symbolic.symbolic.learning.learner import Learner
from wms_symbolic.symbolic.search.indexes import Indexer
from wms_symbolic.system.monitor import Monitor


class Footprint(NamedTuple):
    """The blocks that some steps touch; `reads` includes `writes`."""

    reads: frozenset[Block]
    writes: frozenset[Block]

    def union(self, *others: "Footprint") -> "Footprint":
        reads = self.reads.union(*(other.reads for other in others))
        return Footprint(reads, self.writes.union(*(other.writes for other in others)))

    def meets(self, other: "Footprint") -> bool:
        """If not, the steps commute."""
        return not (self.writes.isdisjoint(other.reads) and other.writes.isdisjoint(self.reads))


class Exploration:
    def __init__(
        self, encoding: Encoding, hubs: frozenset[Owner], monitor: Monitor, is_idle: bool = False
    ) -> None:
        """One that `is_idle` only holds states, until `join_rules` is called."""
        self.encoding = encoding
        self.hubs = hubs
        agents = {agent for agent, _ in hubs}
        self.hub = agents.pop() if len(agents) == 1 < len(encoding.places) else None
        """The agent that is a hub, if there is just one, and others around it."""
        self.monitor = monitor
        self.meter = monitor.meter
        self.engine = encoding.engine
        network = encoding.network
        self.learner = Learner(self.encoding, monitor)
        self.partitions = Partitions(self.encoding, self.meter, self.tick)
        self.initial = self.reached = self.encoding.singleton(network.initial)
        self.checkpoint: Checkpoint | None = None
        """From before a change of the encoding that has not come to its end."""
        self.round = 0
        self.is_local = False
        """The strategy saturates groups that span few levels, so the order matters most."""
        self.learning_work = 0
        self.version = object()
        self.groups: dict[GroupKey, Group] = {}
        """The partitions of the relation, in the order in which they got their first step."""
        self.ranked: dict[GroupKey, None] = {}
        """Keys of groups, in the order in which they first found a state."""
        self._footprints: dict[GroupKey, Footprint] = {}
        self.joins: dict[Rule, Join] = {}
        if not is_idle:
            self.join_rules()
        self.indexes: dict[Written, Block] = {}
        """The element of a hub's table, for groups that touch just one."""
        self.indexer = Indexer(encoding, hubs)
        if self.hub is not None:
            joins, tuning = self.joins.values(), self.meter.tuning
            self.partitions.stages = partial(self.indexer.stages, joins, tuning)
        self._members: dict[Written, dict[Join, list[Part]]] = {}
        self._keys: dict[Join, list[Written]] = {}
        self._outdated: dict[Written, None] = {}

    def join_rules(self) -> None:
        for rule in () if self.joins else self.encoding.network.rules:
            self.joins[rule] = self.learner.join(rule, False, {})

    def tick(self) -> None:
        self.engine.tidy()
        self.monitor.check()

    def count(self, states: Bdd) -> int:
        return self.engine.count(states, self.encoding.width)

    @property
    def states(self) -> Bdd:
        """`reached`, also amid a round of learning, which may add bits that it does not mention."""
        return self.reached & self.learner.mask

    def found(self) -> int:
        return self.count(self.states)

    def learn(self, states: Bdd, ahead: Sequence[State] = ()) -> Bdd:
        """See `Learner.learn`. `groups` follow only with `regroup`."""
        learner, meter, slots = self.learner, self.meter, len(self.encoding.slots)
        start = meter.work
        price = meter.tuning.row_price if learner.is_sparse else meter.tuning.round_price
        meter.work += slots * (price + len(ahead) * meter.tuning.guard_price)
        meter.ledger.rounds += meter.work - start
        self.checkpoint = Checkpoint(self.encoding, self.reached)
        try:
            learner.learn(states, ahead)
        finally:
            self.learning_work += meter.work - start
            meter.elements += sum([slot.weigh() for slot in self.encoding.slots])
            self.initial &= learner.mask
            self.reached &= learner.mask
        if learner.changed or learner.mask != self.engine.true:
            self.version = object()
        for join in learner.changed:
            if self.joins.get(join.rule) is join:
                self._file(join)
        learner.changed.clear()
        self.checkpoint = None
        return learner.mask

    def regroup(self) -> list[GroupKey]:
        """Bring `groups` up to date, and give the keys of those that changed."""
        changed: list[GroupKey] = []
        for key in self._outdated:
            joins = self._members[key]
            account = self.meter.ledger.images_of(j.rule for j, parts in joins.items() if parts)
            groups = self.partitions.groups((p for own in joins.values() for p in own), account)
            for number, group in enumerate(groups):
                self.groups[key, number] = group
                self._footprints.pop((key, number), None)
                changed.append((key, number))
            number = len(groups)
            while (key, number) in self.groups:
                del self.groups[key, number]
                self._footprints.pop((key, number), None)
                changed.append((key, number))
                number += 1
        self._outdated.clear()
        return changed

    def reorder(self, slots: Sequence[Slot]) -> None:
        self.checkpoint = Checkpoint(self.encoding, self.reached)
        gc.collect()  # whether there is room must not depend on when Python last did this
        self.encoding.reorder(slots)
        self.learner.reordered()
        self.checkpoint = None

    def aside(self, groups: Iterable[Group], states: Bdd) -> "Exploration":
        """One from other states, under other steps. It must not learn."""
        other = copy(self)
        other.reached, other.ranked = states, dict(self.ranked)
        other.groups, other._footprints = {}, {}
        blocks = grouped(self.encoding.slots, lambda slot: slot.block)
        for key, alike in grouped(groups, lambda g: self.partitions.key(g.part.writes)).items():
            for number, group in enumerate(alike if key else ()):
                self.tick()
                writes = frozenset([slot.block for slot in group.part.writes])
                reads = [b for b, slots in blocks.items() if self._depends(group.part.steps, slots)]
                other.groups[key, number] = group
                other._footprints[key, number] = Footprint(writes.union(reads), writes)
        return other

    def footprint(self, key: GroupKey) -> Footprint:
        """That of a group. Finding what it reads of a table takes a walk for each element."""
        if key not in self._footprints:
            self._footprints[key] = self._footprint(self.groups[key].part, self._members[key[0]])
        return self._footprints[key]

    def _footprint(self, part: Part, joins: Iterable[Join]) -> Footprint:
        writes = frozenset([slot.block for slot in part.writes])
        reads = set(writes)
        for owner in frozenset[Owner]().union(*[join.reads for join in joins]):
            for block, slots in self.encoding.place(owner).blocks.items():
                if block not in reads and (not block[2] or self._depends(part.steps, slots)):
                    reads.add(block)
        return Footprint(frozenset(reads), writes)

    def _depends(self, function: Bdd, slots: list[Slot]) -> bool:
        return self.engine.exists(function, self.encoding.cube(slots)) != function

    def _file(self, join: Join) -> None:
        parts: dict[Written, list[Part]] = {}
        for index, relation in self.indexer.relations(join).items():
            for part in relation:
                if part.writes:
                    key = self.partitions.key(part.writes)
                    if index:
                        key = tuple(sorted({*key, *index}))
                        self.indexes[key] = index[0]
                    parts.setdefault(key, []).append(part)
        for key in self._keys.get(join, ()):
            if self._members[key][join] != parts.get(key):
                del self._members[key][join]
                self._outdated[key] = None
        self._keys[join] = list(parts)
        for key, members in parts.items():
            if join not in self._members.setdefault(key, {}):
                self._members[key][join] = members
                self._outdated[key] = None
