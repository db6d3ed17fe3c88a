"""Guesses which silent step a trace means: that of the agent which the trace needs soonest.

In `tau, tau, eat(7), eat(2)` the first `tau` is most likely a step of philosopher 7.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from wms_symbolic.network.parts import Label, Rule, agents_of


class Urgency:
    def __init__(self, labels: Sequence[Label], rules: Callable[[Label], Sequence[Rule]]) -> None:
        """`rules` gives those that may have a label."""
        self._labels, self._rules = labels, rules

    def ordered(self, rules: list[Rule], position: int) -> list[Rule]:
        """Those for the label at this position, the likeliest first."""
        if len(rules) < 2 or self._labels[position]:
            return rules

        def deadlines(rule: Rule) -> list[int]:
            found = []
            for port in rule.ports:
                needed = self._needed.get(port.agent, ())
                at = bisect_right(needed, position)
                found.append(needed[at] if at < len(needed) else len(self._labels))
            return sorted(found)

        return sorted(rules, key=deadlines)

    @cached_property
    def _needed(self) -> dict[int, list[int]]:
        """For each agent, the positions of the visible steps that it must take part in."""

        @cache
        def agents(label: Label) -> frozenset[int]:
            each = [agents_of([rule]) for rule in self._rules(label)] if label else []
            return frozenset.intersection(*each) if each else frozenset()

        needed: dict[int, list[int]] = {}
        for position, label in enumerate(self._labels):
            for agent in agents(label):
                needed.setdefault(agent, []).append(position)
        return needed
