"""The default schedule: inner groups are brought to a fixpoint before any outer one gets a turn.

1. Steps that stay within one agent, and at most look at a hub, are closed transitively. The
   closures of different agents commute, so one image under their product keeps the reached set
   closed under all of them.
2. The other groups are ranked by when they first found a state, and until then by their top level,
   lowest first. The first group with unseen states is applied to those until it finds no more.
3. The reached set stays closed under a group that commutes with the one just applied.
"""

import os
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.exploration import Exploration, Footprint
from wms_symbolic.symbolic.moves import Group
from wms_symbolic.symbolic.relations import Part, closure, merged
from wms_symbolic.symbolic.slots import Block, Slot

# Steps are closed only while they touch so many bits besides a hub's, in so many nodes a group.
_LOCAL_BITS = 12
_LOCAL_NODES = 5000
O = os.environ.get("O", "")


class _Local(NamedTuple):
    """Groups whose steps are closed together."""

    keys: frozenset[Hashable]
    footprint: Footprint


class Saturation:
    def __init__(self, run: Exploration) -> None:
        self._run = run
        self._empty = run.engine.false
        self._applied: dict[Hashable, Bdd] = {}
        """Per outer group, states whose successors by it are reached."""
        self._closed = self._empty
        """States whose successors by all local steps are reached."""
        self._ranked = run.ranked
        self._turns: list[Hashable] = []
        self._large: set[Hashable] = set()
        self._locals: list[_Local] = []
        self._footprints: dict[Hashable, Footprint] = {}
        self._closures: dict[_Local, Part] = {}
        self._products: dict[frozenset[_Local], Group] = {}
        self._effects: dict[Hashable, tuple[frozenset[_Local], set[Hashable]]] = {}

    def steps(self) -> Iterator[None]:
        """Learning comes last: only when the known relations reach nothing new."""
        run = self._run
        while self._closed == self._empty or run.learner.learnt != run.reached:
            self._learn()
            self._close(frozenset(self._locals))
            yield
            while (key := self._next()) is not None:
                yield from self._turn(key)

    def _next(self) -> Hashable | None:
        reached, applied = self._run.reached, self._applied
        return next((key for key in self._turns if applied[key] != reached), None)

    def _turn(self, key: Hashable) -> Iterator[None]:
        run, group = self._run, self._run.groups[key]
        filtered = 'F' not in O and any(block[:2] in run.hubs for block in self._footprints[key].writes) and len(run.encoding.network.agents) > 1
        before = run.reached
        new = before & ~self._applied[key]
        while new != self._empty:
            new = group.post(new & group.domain if filtered else new) & ~run.reached
            run.reached |= new
            yield
        self._applied[key] = run.reached
        if key not in self._ranked:
            self._turns.remove(key)
            if run.reached == before:
                self._turns.append(key)
            else:
                self._ranked[key] = None
                self._arrange()
        if run.reached != before:
            affected, disturbed = self._effect(key)
            self._close(affected)
            for other, applied in self._applied.items():
                if applied == before and other not in disturbed:
                    self._applied[other] = run.reached

    def _close(self, affected: frozenset[_Local]) -> None:
        run = self._run
        if affected:
            run.reached |= self._product(affected).post(run.reached & ~self._closed)
        self._closed = run.reached

    def _learn(self) -> None:
        run = self._run
        run.round += 1
        known = run.learner.learnt
        mask = run.learn(run.reached)
        if mask != run.engine.true:
            known, self._closed = known & mask, self._closed & mask
            self._applied = {key: applied & mask for key, applied in self._applied.items()}
        changed = run.regroup()
        if self._closed == self._empty:
            changed, known = list(run.groups), self._empty
        large = {
            key
            for key in changed
            if key in run.groups and key not in self._applied
            if run.engine.size(run.groups[key].part.steps) > _LOCAL_NODES
        }
        self._large |= large
        moved = any(self._footprints.get(key) != run.footprints.get(key) for key in changed)
        if large or moved or mask != run.engine.true:
            self._classify()
        for key in changed:
            if key in self._applied:
                self._applied[key] &= known
        for local in self._locals:
            if not local.keys.isdisjoint(changed):
                self._closed &= known
                self._closures.pop(local, None)
                self._products = {s: p for s, p in self._products.items() if local not in s}

    def _classify(self) -> None:
        """Divide the groups into local and outer ones."""
        run, hubs = self._run, self._run.hubs
        self._footprints = dict(run.footprints)
        owners: dict[Block, _Local] = {}
        for key, footprint in sorted(self._footprints.items(), key=lambda item: len(item[1].reads)):
            own = {block for block in footprint.reads if block[:2] not in hubs}
            if "Q" in O or not footprint.writes <= own or len({block[0] for block in own}) > 1:
                continue
            others = {owners[owner] for owner in own if owner in owners}
            whole = footprint.union(*(other.footprint for other in others))
            slots = (slot for block in whole.reads if block[:2] not in hubs for slot in self._slots(block))
            if sum(len(slot.bits) for slot in slots) <= _LOCAL_BITS and key not in self._large:
                local = _Local(frozenset([key]).union(*(other.keys for other in others)), whole)
                owners.update({block: local for block in whole.reads if block[:2] not in hubs})
        were_inner = {key for local in self._locals for key in local.keys}
        self._locals = list(dict.fromkeys(owners.values()))
        inner = {key for local in self._locals for key in local.keys}
        for key in inner - were_inner:
            self._closed &= self._applied.get(key, self._closed)
        self._applied = {
            key: self._applied.get(key, self._closed if key in were_inner else run.reached)
            for key in run.groups
            if key not in inner
        }
        current = set(self._locals)
        self._closures = {local: c for local, c in self._closures.items() if local in current}
        self._products = {s: product for s, product in self._products.items() if s <= current}
        self._effects = {}
        self._arrange()

    def _arrange(self) -> None:
        def top(key: Hashable) -> int:
            return min(self._slots(block)[0].position for block in self._footprints[key].reads)

        new = sorted((key for key in self._applied if key not in self._turns), key=lambda k: -top(k))
        order = dict.fromkeys([*self._ranked, *self._turns, *new])
        self._turns = [key for key in order if key in self._applied]
        if "T" in O:
            self._turns.sort(key=lambda key: -top(key))

    def _slots(self, block: Block) -> list[Slot]:
        return self._run.encoding.place(block[:2]).blocks[block]

    def _effect(self, key: Hashable) -> tuple[frozenset[_Local], set[Hashable]]:
        """The local steps and the outer groups that a group's turn may give new work."""
        if key not in self._effects:
            footprint = self._footprints[key]
            affected = frozenset(x for x in self._locals if x.footprint.meets(footprint))
            whole = footprint.union(*(local.footprint for local in affected))
            others = {other for other in self._applied if self._footprints[other].meets(whole)}
            self._effects[key] = affected, others
        return self._effects[key]

    def _product(self, affected: frozenset[_Local]) -> Group:
        if affected not in self._products:
            part = Part(self._run.engine.true, frozenset())
            for factor in _bottom_up(map(self._closure, affected)):
                part = part.beside(factor)
            self._products[affected] = self._run.partitions.groups([part])[0]
        return self._products[affected]

    def _closure(self, local: _Local) -> Part:
        if local not in self._closures:
            part = merged(self._run.groups[key].part for key in local.keys)
            self._closures[local] = closure(self._run.engine, part)
        return self._closures[local]


def _bottom_up(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: -min(slot.position for slot in part.writes))
