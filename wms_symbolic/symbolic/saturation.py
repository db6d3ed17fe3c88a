"""The default schedule: inner groups are brought to a fixpoint before any outer one gets a turn.

1. The reached set is kept closed under the steps within agents: see `closures`.
2. The other groups are ranked by when they first found a state. Until then they wait in a queue,
   which they enter by their top level, lowest first. The first group with states that it has not
   seen is applied to those, and to what it finds, until it finds no more.
3. The reached set stays closed under a group that commutes with the one just applied.
4. Learning comes last, when the relations so far reach nothing new.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain

from wms_symbolic.symbolic.closures import Closures, Local
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.exploration import Exploration, Footprint
from wms_symbolic.symbolic.scouting import Scout, novel_states


class Saturation:
    def __init__(self, run: Exploration) -> None:
        self._run = run
        self._empty = run.engine.false
        self._closures = Closures(run)
        hubs = {agent for agent, _ in run.hubs}
        self._hub = hubs.pop() if len(hubs) == 1 < len(run.encoding.places) else None
        self._applied: dict[Hashable, Bdd] = {}
        """Per outer group, states whose successors by it are reached."""
        self._waiting: dict[Hashable, None] = {}
        self._footprints: dict[Hashable, Footprint] = {}
        self._effects: dict[Hashable, tuple[frozenset[Local], set[Hashable]]] = {}

    def steps(self) -> Iterator[None]:
        run = self._run
        scout = Scout(run)
        known = self._empty  # all successors of these states are reached
        if self._hub is not None and not run.round and not run.encoding.has_cells:
            run.learn(run.reached, novel_states(run, self._hub), is_reached=False)
        while known != run.reached:
            run.round += 1
            before = run.reached
            mask = run.learn(run.reached, scout.ahead_of(known))
            changed = run.regroup()
            if known == self._empty or before & mask != run.reached:
                changed = [*changed, *run.groups]
            widened = mask != run.engine.true
            if widened:
                known &= mask
                self._applied = dict.fromkeys(self._applied, run.reached)
            grown = self._follow(changed, known, widened)
            learnt = run.reached
            self._closures.close(grown, known)
            yield
            while (key := self._next()) is not None:
                yield from self._turn(key)
            known = learnt

    def _follow(self, changed: Sequence[Hashable], known: Bdd, widened: bool) -> frozenset[Local]:
        """Have the changed groups applied to all but the known states; give the local ones."""
        run, closures = self._run, self._closures
        regathered = closures.update(changed, widened)
        if regathered or any(self._footprints.get(k) != run.footprints.get(k) for k in changed):
            self._footprints, self._effects = dict(run.footprints), {}
        keys = dict.fromkeys(chain(changed, regathered))
        new = []
        for key in keys:
            if key in run.groups and key not in closures.of:
                if key not in self._applied and key not in run.ranked:
                    new.append(key)
                self._applied[key] = known
            else:
                self._applied.pop(key, None)
                self._waiting.pop(key, None)
        self._waiting.update(dict.fromkeys(sorted(new, key=self._top, reverse=True)))
        return frozenset(closures.of[key] for key in keys if key in closures.of)

    def _top(self, key: Hashable) -> int:
        place = self._run.encoding.place
        return min(place(b[:2]).blocks[b][0].position for b in self._footprints[key].reads)

    def _next(self) -> Hashable | None:
        reached, applied = self._run.reached, self._applied
        for key in chain(self._run.ranked, self._waiting):
            if applied.get(key, reached) != reached:
                return key
        return None

    def _turn(self, key: Hashable) -> Iterator[None]:
        run, group = self._run, self._run.groups[key]
        # A hub's new values branch at the top, far above where most states prove to have no step.
        filtered = any(block[:2] in run.hubs for block in self._footprints[key].writes)
        filtered &= self._hub is not None and group.is_small
        before = run.reached
        new = before & ~self._applied[key]
        while new != self._empty:
            new = group.post(new & group.domain if filtered else new) & ~run.reached
            run.reached |= new
            yield
        self._applied[key] = run.reached
        if key in self._waiting:
            del self._waiting[key]
            (self._waiting if run.reached == before else run.ranked)[key] = None
        if run.reached != before:
            affected, disturbed = self._effect(key)
            self._closures.close(affected, before)
            for other, applied in self._applied.items():
                if applied == before and other not in disturbed:
                    self._applied[other] = run.reached

    def _effect(self, key: Hashable) -> tuple[frozenset[Local], set[Hashable]]:
        """The local steps and the outer groups to which a group's turn may give new work."""
        if key not in self._effects:
            footprint = self._footprints[key]
            affected = frozenset(x for x in self._closures.locals if x.footprint.meets(footprint))
            whole = footprint.union(*(local.footprint for local in affected))
            others = {other for other in self._applied if self._footprints[other].meets(whole)}
            self._effects[key] = affected, others
        return self._effects[key]
