"""How large an engine's tables are.

OxiDD's have a fixed size. A small cache is quicker to make and to use, so a search starts in the
first tier. It moves up when it puts a variable in cells, or when the reached set has an eighth as
many nodes as the cache has entries.
"""

import sys

from wms_symbolic.symbolic.engine import Engine, create
from wms_symbolic.symbolic.monitor import Monitor

CACHES = (1 << 18, 1 << 21, 1 << 24)
FIRST_NODES = 1 << 25
_MOST_NODES = 1 << 30
_NODE_BYTES = 40  # with its entry in the unique table, while that is being doubled
_CACHE_BYTES = 24


def sized_engine(name: str, tier: int, monitor: Monitor) -> Engine:
    room = _address_space() // 3
    if tier:
        room = min(room, monitor.memory_limit)
    nodes = min(room // _NODE_BYTES, _MOST_NODES if tier else FIRST_NODES)
    return create(name, min(CACHES[tier], room // 8 // _CACHE_BYTES), nodes)


def is_crowded(tier: int, nodes: int) -> bool:
    return tier + 1 < len(CACHES) and nodes > CACHES[tier] // 8


def _address_space() -> int:
    """OxiDD reserves addresses for all its nodes at once, and aborts if it is refused them."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return sys.maxsize if limit == resource.RLIM_INFINITY else limit
