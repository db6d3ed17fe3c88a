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
from wms_symbolic.symbolic.slots import Owner

_LOCAL_BITS = 12  # written by a set of steps whose closure is taken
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
        self._ranked: dict[Hashable, None] = {}
        self._turns: list[Hashable] = []
        self._locals: list[_Local] = []
        self._footprints: dict[Hashable, Footprint] = {}
        self._closures: dict[_Local, Part] = {}
        self._products: dict[frozenset[_Local], Group] = {}
        self._effects: dict[Hashable, tuple[frozenset[_Local], set[Hashable]]] = {}
        self._before = self._new = self._empty

    def steps(self) -> Iterator[None]:
        run = self._run
        while run.learner.learnt != run.reached or not self._footprints:
            self._learn()
            yield from self._close(None)
            while (key := self._next()) is not None:
                yield from self._turn(key)
            if not self._footprints:
                return

    def _next(self) -> Hashable | None:
        reached, applied = self._run.reached, self._applied
        if "c" in O:
            n = len(self._turns)
            for i in range(n):
                self._at = (getattr(self, "_at", -1) + 1) % n
                if applied[self._turns[self._at]] != reached:
                    return self._turns[self._at]
            return None
        return next((key for key in self._turns if applied[key] != reached), None)

    def _turn(self, key: Hashable) -> Iterator[None]:
        run = self._run
        self._before = run.reached
        self._new = run.reached & ~self._applied[key]
        while self._new != self._empty and key in self._applied:
            group = run.groups[key]
            self._new = group.post(self._new if "F" in O else self._new & group.domain) & ~run.reached
            self._applied[key] = run.reached
            run.reached |= self._new
            self._notice()
            yield
        if run.reached == self._before:
            if key not in self._ranked:
                self._turns.remove(key)
                self._turns.append(key)
            return
        if key not in self._ranked and "R" not in O:
            self._ranked[key] = None
            self._arrange()
        footprints = self._footprints
        yield from self._close(key)
        if footprints is self._footprints and key in self._applied:
            disturbed = self._effect(key)[1]
            for other, applied in self._applied.items():
                if applied == self._before and other not in disturbed:
                    self._applied[other] = run.reached

    def _close(self, key: Hashable | None) -> Iterator[None]:
        """Add what local steps reach; after a group's turn, only those that it can affect."""
        run = self._run
        while self._closed != run.reached:
            known = key in self._applied and self._closed == self._before
            affected = self._effect(key)[0] if known else frozenset(self._locals)
            self._new = run.reached & ~self._closed
            if affected:
                self._new = self._product(affected).post(self._new)
                run.reached |= self._new
            self._closed = run.reached
            self._notice()
            yield

    def _notice(self) -> None:
        if "L" not in O and self._run.learner.lacks(self._new):
            self._learn()

    def _learn(self) -> None:
        run = self._run
        run.round += 1
        known = run.learner.learnt if "L" in O else run.reached & ~run.learner.missing
        mask = run.learn(run.reached)
        if mask != run.engine.true:
            known, self._new = known & mask, self._new & mask
            self._before, self._closed = self._before & mask, self._closed & mask
            self._applied = {key: applied & mask for key, applied in self._applied.items()}
        changed = run.regroup()
        if not self._footprints:
            changed, known = list(run.groups), self._empty
        if any(self._footprints.get(key) != run.footprints.get(key) for key in changed) or (
            mask != run.engine.true
        ):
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
        run, hubs = self._run, self._run.layout.hubs
        self._footprints = dict(run.footprints)
        owners: dict[Owner, _Local] = {}
        for key, footprint in sorted(self._footprints.items(), key=lambda item: len(item[1].reads)):
            own = footprint.reads - hubs
            if "Q" in O or not footprint.writes <= own or len({agent for agent, _ in own}) > 1:
                continue
            others = {owners[owner] for owner in own if owner in owners}
            whole = footprint.union(*(other.footprint for other in others))
            slots = (slot for owner in whole.writes for slot in run.encoding.place(owner).slots)
            if sum(len(slot.bits) for slot in slots) <= _LOCAL_BITS:
                local = _Local(frozenset([key]).union(*(other.keys for other in others)), whole)
                owners.update(dict.fromkeys(whole.reads - hubs, local))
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
        place = self._run.encoding.place

        def top(key: Hashable) -> int:
            return min(place(owner).root.slot.position for owner in self._footprints[key].reads)

        new = sorted((key for key in self._applied if key not in self._turns), key=lambda k: -top(k))
        order = dict.fromkeys([*self._ranked, *self._turns, *new])
        self._turns = [key for key in order if key in self._applied]
        if "T" in O:
            self._turns.sort(key=lambda key: -top(key))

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
            self._products[affected] = self._run.partitions.group([part])
        return self._products[affected]

    def _closure(self, local: _Local) -> Part:
        if local not in self._closures:
            part = merged(self._run.groups[key].part for key in local.keys)
            self._closures[local] = closure(self._run.engine, part)
        return self._closures[local]


def _bottom_up(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: -min(slot.position for slot in part.writes))
