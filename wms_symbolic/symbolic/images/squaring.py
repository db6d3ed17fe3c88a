"""Shortens long chains of steps by iterative squaring (Burch, Clarke and Long, 1991).

    x' = x + 1   ->   x <= x' <= x + 2   ->   x <= x' <= x + 4   ->   ...   ->   x <= x'

So a counter gets to a million in one image, after 20 squarings. That needs a relation that stays
small, as circuits on interleaved digits do. Any other is given up as soon as it grows.
"""

from collections import Counter
from collections.abc import Sequence

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.relations import Part, Writes, merged
from wms_symbolic.symbolic.encoding.slots import Block, Slot
from wms_symbolic.symbolic.images.groups import Group, Partitions


def shortcuts(
    partitions: Partitions,
    groups: Sequence[Group],
    within: Bdd | None,
    others: Sequence[Group] = (),
) -> list[Group]:
    """Groups that take very many steps of these at once, each step from a state in `within`.

    It tries the steps that change just one number, then each group, and then all with the `others`.
    """
    tuning, stay = partitions.meter.tuning, Part(partitions.encoding.engine.true, frozenset())
    found: list[Group] = []

    def close(sources: Sequence[Group], only: Part | None = None) -> None:
        parts = [source.part for source in sources] if only is None else [only]
        writes = frozenset[Slot]().union(*(part.writes for part in parts))
        wide = _wide_numbers(writes, tuning.chain_bits)
        if only is None and len({slot.number_head for slot in writes if slot.block in wide}) > 1:
            return  # moving k tokens between numbers that are not interleaved takes k^2 nodes
        steps, account = merged(parts).steps, partitions.shared(sources)
        group = partitions.group(Part(steps if within is None else steps & within, writes), account)
        longer, _, doublings = group.closure(tuning.chain_nodes)
        if doublings >= tuning.chain_log:
            found.append(partitions.group(longer, account))

    counts = False
    for group in groups:
        steps, writes = group.part
        blocks = _wide_numbers(writes, tuning.chain_bits)
        if blocks and group.size <= tuning.chain_nodes:
            counts, earlier = True, len(found)
            for block in blocks if len(blocks) > 1 else ():
                kept = frozenset([s for s in writes if s.block != block and s.block in blocks])
                close([group], Part(steps & stay.over(kept), writes))
            close([group, *found[earlier:]])
    together = [*groups, *others]
    if counts and len(together) > 1 and sum(group.size for group in together) <= tuning.chain_nodes:
        close([*together, *found])
    return found


def _wide_numbers(writes: Writes, least: int) -> list[Block]:
    widths = Counter([slot.block for slot in writes if slot.number_head and slot.bits])
    return sorted(block for block, width in widths.items() if width >= least)
