"""Holds what an incomplete space has found so far, for `StateSpace.found`.

early = space.found; space.explore(); early.count()     # as before the exploration went on
"""

from copy import copy
from functools import partial
from weakref import WeakValueDictionary

from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.api.state_sets import StateSet, members_of
from wms_symbolic.api.states.single_states import State
from wms_symbolic.api.user_calls import guarded
from wms_symbolic.symbolic.found_space import FoundSpace
from wms_symbolic.system.meter import Meter
from wms_symbolic.system.monitor import Monitor


class HeldCopy(HeldSpace):
    _kind = FoundSpace
    symbolic: FoundSpace

    def __init__(self, origin: HeldSpace, monitor: Monitor) -> None:
        """It has the same limits, and a meter of its own, so the search goes on as without it."""
        own = copy(monitor)
        own.meter = Meter()
        super().__init__(origin.model, engine=origin.engine, monitor=own)
        self._timed_per_call, self._origin = origin._timed_per_call, origin
        self.call(partial(self.symbolic.restore, origin.symbolic.snapshot()))

    @property
    def origin(self) -> HeldSpace:
        return self._origin

    @guarded
    def trace_to(self, given: object) -> Trace | None:
        target = members_of(self, given)
        if target == self.system.empty:
            return None
        return Trace.of(self.model.network, self.symbolic.trace(target))  # type: ignore[arg-type]


def found_states(space: HeldSpace, monitor: Monitor) -> StateSet:
    """While the space finds nothing more, the sets are of one copy, and so can be combined."""
    copies: WeakValueDictionary[int, HeldCopy] = space.kept("copies", WeakValueDictionary)
    if (held := copies.get(count := space.system.found())) is None:
        held = copies[count] = HeldCopy(space, monitor)
    return StateSet(held, held.call(lambda: held.system.reached))


def holder_of(space: HeldSpace, given: object, monitor: Monitor) -> HeldCopy | None:
    """The copy of this space that has a set or a state, if any."""
    if isinstance(given, State) and not space.system.complete:
        found = found_states(space, monitor)
        given = found if given in found else None
    holder = given.holder if isinstance(given, StateSet) else None
    return holder if isinstance(holder, HeldCopy) and holder.origin is space else None
