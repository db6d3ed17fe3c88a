"""Builds the bound of a closure into its steps, so that the search proper can take it.

    within: the reachable states with x != 3      x := x + 1    becomes    x != 2 -> x := x + 1

Steps from reachable states end in reachable ones. So only what sets the bound apart from those
matters, and that is mostly a small condition on a few blocks.
"""

from wms_symbolic.graphs import grouped
from wms_symbolic.symbolic.bdd.engine import Bdd, renaming
from wms_symbolic.symbolic.encoding.relations import Part
from wms_symbolic.symbolic.images.groups import Group, Partitions


def small_bound(partitions: Partitions, within: Bdd) -> Bdd | None:
    """A small set that has the same reachable states as `within`, if it finds one."""
    encoding, meter, reachable = partitions.encoding, partitions.meter, partitions.reachable
    if reachable is None:
        return None
    engine, outside = encoding.engine, encoding.engine.without(reachable, within)
    if outside == engine.false:
        return engine.true
    blocks = list(grouped(encoding.slots, lambda slot: slot.block).values())
    pending = [blocks]
    while pending and (size := engine.size(within)) > meter.tuning.spare_nodes:
        partitions.tick()
        some = pending.pop()
        wider = engine.exists(within, encoding.cube(slot for block in some for slot in block))
        meter.work += meter.tuning.image_price + size
        if wider & outside == engine.false:
            within = wider
        elif len(some) > 1:
            pending += [some[: len(some) // 2], some[len(some) // 2 :]]
    return within if engine.size(within) <= meter.tuning.bound_nodes else None


def bounded(partitions: Partitions, group: Group, bound: Bdd) -> Group:
    """Its steps that keep a state within the bound."""
    frame, (steps, writes) = group.frame, group.part
    after = renaming(frame.engine, frame.now, frame.next)(bound)
    return group if after == bound else partitions.group(Part(steps & after, writes))
