"""Reads from a listing what `coverage` asks, and builds no diagram for that.

states (x=0, y=a), (x=1, y=a), (x=1, y=b)     where x > 0, y has the rows (a) and (b)
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import GaveUp, Stuck
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.terms import Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Rule, Summand
from wms_symbolic.symbolic.packed.packed_search import PackedSearch
from wms_symbolic.system.monitor import Monitor

_SCANNED_PER_UNIT = 8  # states that are masked for one unit of work


def credit_doubted(listing: PackedSearch, network: Network, monitor: Monitor) -> None:
    """Complete `used`: the stepper, which judges terms without a value, names no summands."""
    stepper, alone = Stepper(network), dict[tuple[Rule, Summand], Rule]()
    for packed in list(listing.doubted):
        monitor.check()
        state = listing.packing.unpack(packed)
        for rule in stepper.rules_at(state, exact=False):
            for port in rule.ports:
                for summand in port.summands:
                    if summand.source != state[port.agent][0] or summand in listing.used:
                        continue
                    if (rule, summand) not in alone:
                        own = replace(port, summands=(summand,))
                        ports = tuple([own if other is port else other for other in rule.ports])
                        alone[rule, summand] = replace(rule, ports=ports)
                    if stepper.successors(state, alone[rule, summand]):
                        listing.used.add(summand)
        del listing.doubted[packed]


class ListedLocals:
    """The protocol's `LocalStates`."""

    def __init__(
        self, listing: PackedSearch, network: Network, agent: int, monitor: Monitor
    ) -> None:
        self._states = listing.states
        self._counter, *fields = listing.packing.fields[agent]
        self._fields = dict(zip(network.agents[agent].variables, fields, strict=True))
        self._evaluator = network.evaluator
        self._monitor = monitor
        self._seen: dict[tuple[int, int], list[int]] = {}

    def rows(
        self, point: int, condition: Term, variables: Sequence[Variable], limit: int
    ) -> list[tuple[Value, ...]]:
        tested = [variable for variable in self._fields if variable in free_variables(condition)]
        holds = self._evaluator.compile(condition, tested)
        read, shown = ([self._fields[variable] for variable in own] for own in (tested, variables))
        found: dict[tuple[Value, ...], None] = {}
        for state in self._projected(point, sum({field.mask for field in (*read, *shown)})):
            self._monitor.meter.work += 1 + len(read)
            self._monitor.check()
            try:
                if holds(*[field.values[state & field.mask] for field in read]):
                    found[tuple([field.values[state & field.mask] for field in shown])] = None
            except GaveUp:
                raise
            except Stuck:
                continue
            if len(found) == limit:
                break
        return list(found)

    def _projected(self, point: int, mask: int) -> list[int]:
        if (point, mask) not in self._seen:
            states = self._at.get(self._counter.codes.get(point, -1), [])
            self._seen[point, mask] = self._masked(states, mask)
        return self._seen[point, mask]

    @cached_property
    def _at(self) -> dict[int, list[int]]:
        """The local states, by the code of their control point."""
        mask = sum([field.mask for field in self._fields.values()], self._counter.mask)
        return grouped(self._masked(self._states, mask), self._counter.mask.__and__)

    def _masked(self, states: list[int], mask: int) -> list[int]:
        self._monitor.meter.work += len(states) // _SCANNED_PER_UNIT
        return list({state & mask for state in states})
