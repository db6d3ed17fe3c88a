"""The exact rules of a network in which several joints can step at once.

Sets of visible joints are listed, because each has a label of its own. Silent joints change no
label, and become companions. Sets of joints are bit masks.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import reduce

from wms_symbolic.network.demands import Channel
from wms_symbolic.network.joints import Budget, Joint, is_possible, merged
from wms_symbolic.network.model import Rule


class Concurrency:
    def __init__(self, joints: Mapping[Rule, Joint], make: Callable[[Joint], Rule | None]) -> None:
        # In the order of the agents, the silent joints that remain after one tend to fall apart.
        self._alone = sorted(joints, key=lambda rule: [port.agent for port in rule.ports])
        self._joints = [joints[rule] for rule in self._alone]
        self._make = make
        self._budget = Budget(None)
        self._users: dict[int, int] = {}
        for index, joint in enumerate(self._joints):
            for resource in joint.resources:
                self._users[resource] = self._users.get(resource, 0) | 1 << index
        self._rivals = [self._rivals_of(joint) for joint in self._joints]
        self._groups: dict[int, tuple[Rule, ...]] = {}
        self._companions: dict[int, tuple[tuple[Rule, ...], ...]] = {0: ()}
        self._silent_rules: dict[tuple[int, int], Rule] = {}

    def rules(self) -> list[Rule]:
        """Every non-empty set of joints that can step at once is a step of exactly one rule."""
        everything = (1 << len(self._joints)) - 1
        silent = self._silent()
        rules: dict[tuple[Rule, int], None] = {}
        for members, others in self._sets(everything & ~silent, everything):
            rule: Rule | None = self._alone[members[0]]
            if len(members) > 1:
                joint = reduce(merged, [self._joints[member] for member in members])
                rule = self._make(joint) if is_possible(joint) else None
            if rule is not None:
                rules[rule, others & silent] = None
        visible = [self._joined(rule, others) for rule, others in rules]
        return [*visible, *self._led_by_each(silent)]

    def _rivals_of(self, joint: Joint) -> int:
        return reduce(int.__or__, (self._users[resource] for resource in joint.resources))

    def _silent(self) -> int:
        """The joints that can join any other unnoticed.

        One with a hidden leftover cannot, if a joint beside it may have the rest of that channel.
        """
        left: dict[Channel, Counter[str]] = {}
        leavers: dict[Channel, int] = {}
        for index, joint in enumerate(self._joints):
            for channel, action in joint.leftovers:
                left.setdefault(channel, Counter())[action.signature.name] += 1
                leavers[channel] = leavers.get(channel, 0) | 1 << index
        risky = {c: leavers[c] for c, names in left.items() if names >= Counter(c.names)}
        return sum(
            1 << index
            for index, joint in enumerate(self._joints)
            if not joint.actions
            and not any(risky.get(c, 0) & ~self._rivals[index] for c, _ in joint.leftovers)
        )

    def _sets(self, among: int, everything: int) -> list[tuple[tuple[int, ...], int]]:
        """The non-empty sets without rivals, each with all the joints that could still join it."""
        found: list[tuple[tuple[int, ...], int]] = [((), everything)]
        # The list grows while it is read, smallest sets first.
        for members, others in found:
            first = members[-1] + 1 if members else 0
            for index in _members((others & among) >> first << first):
                if members:
                    self._budget.attempt()
                    self._budget.result()
                found.append(((*members, index), others & ~self._rivals[index]))
        return found[1:]

    def _joined(self, rule: Rule, silent: int) -> Rule:
        """The rule, with any set of the `silent` joints as its companions."""
        companions = self._companions.get(silent)
        if companions is None:
            companions = self._companions[silent] = tuple(map(self._group, self._islands(silent)))
        return replace(rule, companions=companions) if companions else rule

    def _group(self, island: int) -> tuple[Rule, ...]:
        if island not in self._groups:
            self._groups[island] = tuple(self._led_by_each(island))
        return self._groups[island]

    def _led_by_each(self, silent: int) -> Iterator[Rule]:
        """A rule per joint, for the sets of which it is the first."""
        for index in _members(silent):
            self._budget.attempt()
            key = index, (silent & ~self._rivals[index]) >> index << index
            if key not in self._silent_rules:
                self._budget.result()
                self._silent_rules[key] = self._joined(self._alone[index], key[1])
            yield self._silent_rules[key]

    def _islands(self, joints: int) -> Iterator[int]:
        """The smallest subsets such that no two have a resource in common."""
        while joints:
            island = fresh = joints & -joints
            while fresh:
                near = reduce(int.__or__, (self._rivals[index] for index in _members(fresh)))
                fresh = near & joints & ~island
                island |= fresh
            yield island
            joints &= ~island


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
