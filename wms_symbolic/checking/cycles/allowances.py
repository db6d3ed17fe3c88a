"""Bounds the work of a search for a short lasso, where a longer one is to be had.

    with suppress(Astray):
        return region.path(start, goal, allowance(meter, 1000))

Unlike `Monitor.allowing`, it strikes only between layers, and leaves the task's deadline in force.
"""

from collections.abc import Callable

from wms_symbolic.system.meter import Meter


class Astray(Exception):
    """A search has not found its goal in the work that it was given."""


def allowance(meter: Meter, work: float) -> Callable[[], None]:
    """What raises Astray when it is called after so much more work."""
    end = meter.work + work

    def check() -> None:
        if meter.work > end:
            raise Astray

    return check
