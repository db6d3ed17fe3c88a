"""Guesses which silent step a trace means: that of the agent which the trace needs soonest.

In `tau, tau, eat(7), eat(2)` the first `tau` is most likely a step of philosopher 7. Likewise, a
log's `poll(7)` is more likely to come after an unseen `start(7)` than after `start(2)`.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from wms_symbolic.data.values.building import sort_name
from wms_symbolic.data.values.representation import Value
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.network.parts import Label, Rule, agents_of

_ASIDE = 16  # steps about an event's own subject, that are tried as soon as one about another


class Urgency:
    def __init__(self, labels: Sequence[Label], rules: Callable[[Label], Sequence[Rule]]) -> None:
        """`rules` gives those that may have a label."""
        self._labels, self._rules = labels, rules
        self._numbers = cache(_numbers)

    def length(self, move: Move, event: Label) -> int:
        """That of an unseen move on the way to an event, whose first number is its subject."""
        subject, own = self._numbers(event)[:1], self._numbers(move.label + move.hidden)
        return _ASIDE if subject and own and subject[0] not in own else 1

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


def _numbers(label: Label) -> list[Value]:
    return [
        value
        for signature, values in label
        for sort, value in zip(signature.sorts, values, strict=False)
        if sort_name(sort) in ("Pos", "Nat", "Int")
    ]
