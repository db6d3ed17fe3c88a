"""Finds the few partners that a port addresses, among very many.

A scheduler with `grant(turn)` has a rule for each client with `ask(7)`, `ask(8)` and so on. Its
own state tells which of those rules can step, so the others need not be tried.
"""

from collections.abc import Sequence
from functools import partial

from wms_symbolic.data.values.representation import Value
from wms_symbolic.explicit.simulating.bounded_firing import BoundedFiring
from wms_symbolic.graphs import grouped
from wms_symbolic.network.parts import Local, Port, Rule


class Addressees:
    def __init__(self, firing: BoundedFiring, port: Port, rules: Sequence[Rule]) -> None:
        self._firing = firing
        self._position = 0
        self._filed: dict[Value, list[Rule]] = {}
        positions = range(len(port.profile.constants))
        self._alone = Rule((port,), (tuple(positions),), (), (), (), ())
        for at in positions if not any(port.profile.sources) else ():
            filed = grouped(rules, partial(_address, port, at))
            if len(filed) > max(len(self._filed), 1):
                self._position, self._filed = at, filed

    def at(self, state: Sequence[Local]) -> list[Rule] | None:
        """Those of the rules that may have a step; None if any may."""
        if not self._filed:
            return None
        self._firing.chance = None
        fired = self._firing.fire(state, self._alone, labelled=True)
        values = dict.fromkeys(columns[self._position] for columns, _ in fired)
        if self._firing.gaps or not all(isinstance(value, int) for value in values):
            return None
        return [rule for value in (*values, None) for rule in self._filed.get(value, ())]


def _address(port: Port, position: int, rule: Rule) -> int | None:
    """The whole number that some partner demands for this argument of the port."""
    wanted = rule.columns[rule.ports.index(port)][position]
    for partner, columns in zip(rule.ports, rule.columns, strict=True):
        for column, value in zip(columns, partner.profile.constants, strict=True):
            if column == wanted and isinstance(value, int):
                return value
    return None
