"""Explores until it is known which occurrences happen.

That is so when the space is complete, or sooner if all that might happen has. So an endless
`Clock(n: Nat) = tick . Clock(n + 1)` has its answer after the first look.
"""

from collections.abc import Callable

from wms_symbolic.coverage.occurrences import Occurrences
from wms_symbolic.errors import Position
from wms_symbolic.network.parts import Summand
from wms_symbolic.system.transition_system import TransitionSystem


class Watch:
    """What has happened so far in a space of the occurrences' network. It can be resumed."""

    def __init__(self, occurrences: Occurrences, space: TransitionSystem) -> None:
        self.occurrences = occurrences
        self.space = space
        self.happened: set[Position] = set()
        self._waiting = occurrences.possible()
        self._work = space.monitor.meter.tuning.first_watch

    def finish(self, report: Callable[[], None]) -> None:
        """`report` is called after each look that leaves the answer open."""
        space, meter = self.space, self.space.monitor.meter
        while True:
            is_complete = space.explore(self._work)
            self.look()
            if is_complete:
                return
            if not self._waiting:
                meter.decide("stop exploring: each action that might happen has happened")
                return
            self._work *= meter.tuning.watch_growth
            report()

    def look(self) -> None:
        """One step of an occurrence is enough, in any agent."""
        waiting, of = self._waiting, self.occurrences.of
        used = self.space.used([summand for own in waiting.values() for summand in own])
        self.happened.update([of[s] for s, own in waiting.items() if not used.isdisjoint(own)])
        self._waiting = {s: own for s, own in waiting.items() if of[s] not in self.happened}

    def used(self, summands: list[Summand]) -> set[Summand]:
        """Of these summands of agents; in an incomplete space, those that may have a step."""
        ported, of = self.occurrences.ported, self.occurrences.of
        summands = [s for s in summands if s in ported and of[s] in self.happened]
        if not self.space.complete:
            return set(summands)
        instances = self.occurrences.instances
        shared = [summand for summand in summands if len(instances[of[summand]]) > 1]
        used = self.space.used([own for summand in shared for own in ported[summand]])
        return set(summands).difference([s for s in shared if used.isdisjoint(ported[s])])
