"""Explores until it is known which occurrences happen.

That is so when the space is complete, or sooner if all that might happen has. So an endless
`Clock(n: Nat) = tick . Clock(n + 1)` has its answer after the first look.

Marks that keep occurrences apart can multiply the states. Most occurrences happen before the first
look, and need no mark after it.
"""

from collections.abc import Callable, Iterator
from math import log2

from wms_symbolic.coverage.occurrences import Occurrences
from wms_symbolic.errors import Position
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees.processes import Entry, Operator, Specification, subprocesses
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Summand
from wms_symbolic.system.transition_system import TransitionSystem


class Watch:
    """What has happened so far in the model of a space. After a limit it can go on.

    It watches that space, or one that `make` gives for the network of the `occurrences`.
    """

    def __init__(self, own: TransitionSystem, make: Callable[[Network], TransitionSystem]) -> None:
        self._own = own
        self._make = make
        self._meter = own.monitor.meter
        self._work = self._meter.tuning.first_watch
        self.happened: set[Position] = set()
        self._waiting: dict[Summand, list[Summand]] = {}
        self._adopt(Occurrences(own.network))
        self._may_merge = self.space is not own

    def finish(self, show: Callable[[], None], report: Callable[[], None]) -> None:
        """`show` is called before `space` is explored, and `report` if the answer is still open."""
        while True:
            show()
            is_complete = self.space.explore(self._work)
            self.look()
            if is_complete:
                return
            if not self._waiting:
                self._meter.decide("stop exploring: each action that might happen has happened")
                return
            report()
            self._work *= self._meter.tuning.watch_growth
            if self._may_merge:
                self._may_merge = False
                self._merge()

    def look(self) -> None:
        """One step of an occurrence is enough, in any agent."""
        waiting, of = self._waiting, self.occurrences.of
        used = self.space.used([summand for own in waiting.values() for summand in own])
        self.happened.update([of[s] for s, own in waiting.items() if not used.isdisjoint(own)])
        self._waiting = {s: own for s, own in waiting.items() if of[s] not in self.happened}

    def used(self, summands: list[Summand]) -> set[Summand]:
        """Of these summands of agents; in an incomplete space, those that may have a step."""
        ported, of, instances = (
            self.occurrences.ported,
            self.occurrences.of,
            self.occurrences.instances,
        )
        summands = [s for s in summands if s in ported and (s not in of or of[s] in self.happened)]
        if not self.space.complete:
            return set(summands)
        unsure = [s for s in summands if s not in of or len(instances[of[s]]) > 1]
        used = self.space.used([own for summand in unsure for own in ported[summand]])
        return set(summands).difference([s for s in unsure if used.isdisjoint(ported[s])])

    def _adopt(self, occurrences: Occurrences) -> None:
        space, network = self._own, occurrences.network
        if network is not space.network:
            self._meter.decide(
                f"explore agents with {_points(network):,} control points, not "
                f"{_points(space.network):,}, to keep equal parts of the text apart"
            )
            space = self._make(network)
        possible = occurrences.possible().items()
        waiting = {s: own for s, own in possible if occurrences.of[s] not in self.happened}
        self.occurrences, self.space, self._waiting = occurrences, space, waiting

    def _merge(self) -> None:
        """Start anew with fewer marks, if that promises far fewer states or an explored space.

        The possible partners of the unseen keep theirs, since a cause may have to name them.
        """
        own, written = self._own, self.occurrences.written
        names = {at: {action.signature.name for action in written[at].actions} for at in written}
        unseen = {name for at in written if at not in self.happened for name in names[at]}
        partners = _partners(own.network.specification, unseen)
        fewer = Occurrences(own.network, {at for at in self.happened if not names[at] & partners})
        gain = _bits(self.occurrences) - _bits(fewer)
        is_explored = not fewer.is_merged and own.found() > self.space.found()
        if is_explored or gain >= self._meter.tuning.merging_bits:
            self._meter.decide(
                f"{len(self.happened):,} steps of the text have happened: start anew"
            )
            self._adopt(fewer)


def _points(network: Network) -> int:
    return sum([len(agent.points) for agent in network.agents])


def _bits(occurrences: Occurrences) -> float:
    """Of all combinations of control points."""
    return sum([log2(len(agent.points)) for agent in occurrences.agents])


def _partners(specification: Specification, names: set[str]) -> set[str]:
    """At least the names of all actions that may have to join one with these names."""
    entries: dict[str, list[Entry]] = {}
    for body in (specification.initial, *[one.body for one in specification.processes.values()]):
        for part in subprocesses(body):
            for entry in part.entries if isinstance(part, Operator) else ():
                for name in filter(None, (*entry.names, entry.result)):
                    entries.setdefault(name, []).append(entry)

    def linked(name: str) -> Iterator[str]:
        for entry in entries.get(name, ()):
            yield from filter(None, (*entry.names, entry.result))

    found: set[str] = set()
    for name in names:
        if name not in found:
            kin = set(reachable(name, linked))
            if any(len(entry.names) > 1 for one in kin for entry in entries.get(one, ())):
                found |= kin
    return found
