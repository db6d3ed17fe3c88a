"""Closes transitively the steps that stay within one agent, and at most look at a hub.

With n agents that each count to 9 alone, one image then does what takes 9 n otherwise. Closures
that share no block commute, so one image under their product closes a set under them all.
"""

from collections.abc import Iterable
from typing import NamedTuple

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.relations import Part, merged
from wms_symbolic.symbolic.encoding.slots import Block
from wms_symbolic.symbolic.images.groups import Group, GroupKey
from wms_symbolic.symbolic.search.exploration import Exploration, Footprint


class Local(NamedTuple):
    """Groups whose steps are closed together."""

    keys: frozenset[GroupKey]
    footprint: Footprint


def _top(part: Part) -> int:
    return min(slot.position for slot in part.writes)


class Closures:
    def __init__(self, run: Exploration) -> None:
        self._run = run
        self.of: dict[GroupKey, Local] = {}
        """By the key of each group that is closed."""
        self.locals: dict[Local, tuple[Part, bool] | None] = {}
        """Each with what `Group.closure` gives, once that is computed."""
        self._candidates: dict[int, dict[GroupKey, Footprint]] = {}
        self._by_agent: dict[int, set[Local]] = {}
        self._agent: dict[GroupKey, int] = {}
        self._products: dict[frozenset[Local], tuple[list[Group], bool]] = {}

    def update(self, changed: Iterable[GroupKey], widened: bool) -> set[GroupKey]:
        """Follow the groups that changed; give all keys whose Local may be another now."""
        agents = set()
        for key in changed:
            if key in self.of:
                self.locals[self.of[key]] = None
            agents |= self._file(key, widened)
        touched = {key for agent in agents for key in self._divide(agent)}
        self._products = {
            factors: product
            for factors, product in self._products.items()
            if all(self.locals.get(local) for local in factors)
        }
        return touched

    def close(self, factors: frozenset[Local], closed: Bdd) -> None:
        """Add to the reached set what these steps reach from its states outside `closed`."""
        if not factors:
            return
        run = self._run
        products, is_exact = self._product(factors)
        while closed != run.reached:
            closed, new = run.reached, run.reached & ~closed
            for product in products:
                new = product.post(new)
            run.reached |= new
            if is_exact:
                return
            run.tick()

    def _product(self, factors: frozenset[Local]) -> tuple[list[Group], bool]:
        """In several groups where it is large: closures that look at a hub may multiply."""
        if factors not in self._products:
            run, parts = self._run, list[Part]()
            closures = {local: self._closure(local) for local in factors}
            most = run.engine.size(run.reached) + run.meter.tuning.product_nodes
            sources: list[list[Group]] = []
            for local in sorted(factors, key=lambda local: -_top(closures[local][0])):
                part, groups = closures[local][0], [run.groups[key] for key in local.keys]
                if parts:
                    both = parts[-1].beside(part)
                    is_own = self._own(local.footprint) == local.footprint.reads
                    size = 0 if is_own else run.engine.size(both.steps)
                    run.meter.work += size
                    run.meter.ledger.unshared += size
                    if size <= most:
                        parts[-1] = both
                        sources[-1] += groups
                        continue
                parts.append(part)
                sources.append(groups)
            is_exact = all(exact for _, exact in closures.values())
            accounts = map(run.partitions.shared, sources)
            self._products[factors] = [*map(run.partitions.group, parts, accounts)], is_exact
        return self._products[factors]

    def _closure(self, local: Local) -> tuple[Part, bool]:
        closure = self.locals[local]
        if closure is None:
            partitions, groups = self._run.partitions, [self._run.groups[k] for k in local.keys]
            whole = partitions.group(merged(g.part for g in groups), partitions.shared(groups))
            closure = self.locals[local] = whole.closure()[:2]
        return closure

    def _own(self, footprint: Footprint) -> set[Block]:
        return {block for block in footprint.reads if block[:2] not in self._run.hubs}

    def _file(self, key: GroupKey, widened: bool) -> set[int]:
        """Note whether the group is a candidate; give the agents that must be divided again."""
        run = self._run
        old = self._agent.pop(key, None)
        before = None if old is None else self._candidates[old].pop(key)
        agents = set() if old is None else {old}
        if key not in run.groups:
            return agents
        footprint = run.footprint(key)
        own = self._own(footprint)
        is_local = footprint.writes <= own and len({block[0] for block in own}) == 1
        is_alone = len(run.encoding.places) == 1 and not run.hubs
        if not is_local or is_alone:
            return agents
        agent = self._agent[key] = min(own)[0]
        self._candidates.setdefault(agent, {})[key] = footprint
        return set() if footprint == before and not widened else agents | {agent}

    def _divide(self, agent: int) -> set[GroupKey]:
        """Gather the agent's candidates that share a block, the narrowest first, while they fit."""
        place = self._run.encoding.place
        holders: dict[Block, Local] = {}
        for key, footprint in sorted(
            self._candidates[agent].items(), key=lambda c: len(c[1].reads)
        ):
            others = {holders[block] for block in self._own(footprint) if block in holders}
            whole = footprint.union(*(other.footprint for other in others))
            own = self._own(whole)
            slots = (slot for block in own for slot in place(block[:2]).blocks[block])
            if sum(len(slot.bits) for slot in slots) <= self._run.meter.tuning.closure_bits:
                keys = frozenset([key]).union(*(other.keys for other in others))
                holders.update(dict.fromkeys(own, Local(keys, whole)))
        new = set(holders.values())
        old, self._by_agent[agent] = self._by_agent.get(agent, set()), new
        for local in old - new:
            del self.locals[local]
            for key in local.keys:
                if self.of.get(key) == local:
                    del self.of[key]
        for local in new - old:
            self.locals[local] = None
            self.of.update(dict.fromkeys(local.keys, local))
        return {key for local in old ^ new for key in local.keys}
