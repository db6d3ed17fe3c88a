"""Owns the BDDs of one state space: explores, saves and frees them, each call under the limits.

This is all that a set of states needs of its space. `state_spaces.StateSpace` adds the questions.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from wms_symbolic.api.given_limits import exhaustion_as_limit, explain_search, monitor_for
from wms_symbolic.api.loaded_models import LoadedModel
from wms_symbolic.api.user_calls import Answer, guarded
from wms_symbolic.errors import WmsError
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.transition_system import PartialSystem, TransitionSystem

if TYPE_CHECKING:
    from wms_symbolic.reports.files.outputs import AnyPath
    from wms_symbolic.reports.files.space_files import Saved


class HeldSpace:
    _kind = Space

    def __init__(
        self,
        model: LoadedModel,
        *,
        engine: str = "oxidd",
        strategy: str = "auto",
        timeout: float | None = None,
        memory_limit: float | None = None,
        log: Callable[[str], None] | None = None,
        load: AnyPath | None = None,
        monitor: Monitor | None = None,
    ) -> None:
        """An unexplored space, or the one saved in the file `load`.

        A `monitor` replaces the limits, and its clock is never reset.
        """
        self.model = model
        self.engine = engine
        self._kept: dict[str, Any] = {}
        self._timed_per_call = monitor is None
        self._monitor = monitor or monitor_for(timeout, memory_limit)
        self._is_torn = False
        explain_search(self._monitor, model.network)
        if log is not None:
            self._monitor.meter.log = log
        self._monitor.meter.log(f"exploring with {engine} by {strategy}")
        with exhaustion_as_limit(self._monitor):
            self.symbolic = model.call(
                partial(self._kind, model.network, engine, strategy, self._monitor)
            )
            """For what shows the BDDs themselves. All else goes through `system`."""
            if load is not None:
                from wms_symbolic.reports.files.space_files import load_into

                model.call(partial(load_into, self.symbolic, load, model.identity))

    @property
    def origin(self) -> HeldSpace:
        """The space that users know its sets to be of."""
        return self

    @property
    def system(self) -> TransitionSystem:
        """For use within a `call`."""
        return self.symbolic

    @property
    def complete(self) -> bool:
        """Whether all reachable states have been found."""
        return self.system.complete

    @guarded
    def explore(self, seconds: float | None = None, *, work: float = inf) -> bool:
        """Go on exploring, and tell whether that is complete.

        It pauses after about so many `seconds`, or so much `work`, which is the same in every run.
        Pauses change nothing in how the search goes on.
        """
        space, monitor, meter = self.system, self._monitor, self._monitor.meter
        end, deadline = meter.total + work, monitor.seconds + (inf if seconds is None else seconds)
        while not space.explore(min(end - meter.total, meter.tuning.look_work)):
            if meter.total >= end or monitor.seconds >= deadline:
                return False
        return True

    def _explored(self) -> TransitionSystem:
        self.system.explore()
        return self.system

    @guarded
    def count(self) -> int:
        """The exact number of reachable states if the space is complete, else a lower bound."""
        return self.system.found()

    @guarded
    def nodes(self) -> int:
        """The size of the BDD that holds the states."""
        return self.system.size(self.system.reached)

    def save(self, path: AnyPath) -> Saved:
        """Write the space to a file, whole or as far as it is explored. No limit stops this.

        A file that has more of the same space is kept as it is, which the result tells.
        """
        with exhaustion_as_limit(self._monitor):  # not `guarded`, whose mending would take memory
            return self.model.call(
                lambda: self.model.space_file(path).write(self.symbolic.snapshot())
            )

    def show(self, space: Space) -> None:
        """Let the progress, and the message of a stop, be about this space or one aside of it."""
        monitor = self._monitor
        monitor.observe, monitor.census = space.progress, space.census
        explain_search(monitor, space.network)

    def partial_system(self) -> PartialSystem:
        from wms_symbolic.symbolic.partial import PartialSpace

        return PartialSpace(self.model.network, self.engine, self._monitor)

    def __del__(self) -> None:
        # The engine hangs in reference cycles, and Python's collector cannot see how large it is.
        if self.__dict__.pop("symbolic", None) is not None and not sys.is_finalizing():
            del self._monitor, self._kept
            gc.collect()
            if self.engine == "cudd":  # whose manager outlives its functions by one collection
                gc.collect()

    def kept(self, name: str, make: Callable[[], Answer]) -> Answer:
        """A helper that is made once and lives as long as this space. It must not refer to it."""
        if name not in self._kept:
            self._kept[name] = make()
        kept: Answer = self._kept[name]
        return kept

    def forget(self, name: str) -> None:
        self._kept.pop(name, None)

    def call(self, work: Callable[[], Answer]) -> Answer:
        """Do some work on `system` under the limits, after mending what an earlier call left."""
        return self.model.call(partial(self._call, work))

    def _call(self, work: Callable[[], Answer]) -> Answer:
        if self._timed_per_call:
            self._monitor.restart()
        with exhaustion_as_limit(self._monitor):
            try:
                if self._is_torn:
                    self.system.recover()
                    self._is_torn = False
                return work()
            except WmsError:
                raise
            except BaseException as error:
                self._is_torn = True
                if isinstance(error, KeyboardInterrupt) and not hasattr(error, "__notes__"):
                    for line in self._monitor.details():
                        error.add_note(line)
                raise
