"""The rules for all transitions of a network in which several joints can step at once.

Sets of visible joints are listed, because each has a label of its own. Silent joints change no
label, and become companions. Sets of joints are bit masks.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from math import inf
from typing import NamedTuple

from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.parts import Rule, Shape
from wms_symbolic.network.rules.demands import Channel
from wms_symbolic.network.rules.joints import Budget, Joint, is_possible, merged

_NO_ACTIONS: Shape = frozenset()


class _Set(NamedTuple):
    """Joints that can step at once. `others` could join them, and `ahead` are those to be tried.

    Each set is built in one order: its risky joints first, and otherwise by their numbers.
    """

    members: tuple[int, ...]
    shape: Shape
    others: int
    ahead: int


class Concurrency:
    def __init__(
        self,
        lone: Sequence[Rule],
        joints: Mapping[Rule, Joint],
        make: Callable[[Joint], Rule | None],
    ) -> None:
        """No other step joins one by the `lone` rules."""
        self._lone = lone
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
        self._alike: dict[Shape, int] = {}
        for index, rule in enumerate(self._alone):
            self._alike[rule.shape] = self._alike.get(rule.shape, 0) | 1 << index
        self._risky = self._find_risky()
        self._silent = self._alike.get(_NO_ACTIONS, 0) & ~self._risky
        self._groups: dict[int, tuple[Rule, ...]] = {}
        self._companions: dict[int, tuple[tuple[Rule, ...], ...]] = {}
        self._accompanied: dict[tuple[Rule, int], Rule] = {}

    def everything(self, limit: int | None = None) -> list[Rule]:
        """Every non-empty set of joints that can step at once is a step of exactly one rule.

        With a `limit`, it raises Undecided once it has more rules than that to make.
        """
        if limit is not None:  # each silent joint may join all the others
            Budget(None, limit).attempt(self._silent.bit_count() ** 2)
        return self._rules(lambda found: found.ahead, lambda _: True, limit=limit)

    def singles(self) -> list[Rule]:
        """A rule for each joint, also for a communication that falls apart."""
        return [*self._alone, *self._lone]

    def having(self, shape: Shape) -> list[Rule]:
        """Those of `everything` with this shape."""
        wanted = Counter(dict(shape))
        fitting: dict[Shape, int] = {}

        def growth(found: _Set) -> int:
            if found.shape not in fitting:
                missing = wanted - Counter(dict(found.shape))
                fitting[found.shape] = sum(
                    joints for own, joints in self._alike.items() if _is_within(own, missing)
                )
            return found.ahead & fitting[found.shape]

        return self._rules(growth, lambda own: own == shape)

    def avoiding(self, shapes: frozenset[Shape]) -> list[Rule]:
        """Rules for the sets of all other shapes.

        Once a set has too much to be part of such a shape, what else joins it does not matter. So
        visible joints become its companions too.
        """
        bags = [Counter(dict(shape)) for shape in shapes]
        is_part = cache(lambda shape: any(_is_within(shape, bag) for bag in bags))

        def unlisted(found: _Set) -> int:
            return 0 if not found.members or is_part(found.shape) else found.ahead & ~self._risky

        return self._rules(lambda found: found.ahead, lambda own: own not in shapes, unlisted)

    def seen(self, size: Callable[[Shape], int], most: float) -> list[Rule]:
        """Each joint, and each set of those that have a `size`. None has companions.

        Any other set is several of these in a row. A set of size `most` grows no further.
        """
        visible = self._visible(size)

        def growth(found: _Set) -> int:
            return found.ahead & visible if size(found.shape) < most else 0

        rules = self._rules(growth, bool, alone=True)
        return list(dict.fromkeys([*self.singles(), *rules]))

    def widest(self, size: Callable[[Shape], int]) -> float:
        """No step has a larger `size`. It is infinite if two joints that have one may meet."""
        visible = self._visible(size)
        if any(visible & ~self._rivals[index] for index in _members(visible)):
            return inf
        return max([size(rule.shape) for rule in self.singles()], default=0)

    def _visible(self, size: Callable[[Shape], int]) -> int:
        return sum(joints for shape, joints in self._alike.items() if size(shape))

    def _rules(
        self,
        growth: Callable[[_Set], int],
        fits: Callable[[Shape], bool],
        unlisted: Callable[[_Set], int] = lambda _: 0,
        limit: int | None = None,
        alone: bool = False,
    ) -> list[Rule]:
        """For each set that fits, with the silent and the `unlisted` joints as its companions."""
        self._budget = Budget(None, limit)
        rules: dict[tuple[Rule, int], None] = {}
        for found in self._sets(lambda found: growth(found) & ~unlisted(found)):
            if not fits(found.shape):
                continue
            rule: Rule | None = self._alone[found.members[0]]
            if len(found.members) > 1:
                joint = reduce(merged, [self._joints[member] for member in found.members])
                rule = self._make(joint) if is_possible(joint) else None
            if rule is not None:
                rules[rule, 0 if alone else found.others & self._silent | unlisted(found)] = None
        visible = [self._joined(rule, others) for rule, others in rules]
        silent = self._led_by_each(self._silent) if fits(_NO_ACTIONS) else ()
        return [*visible, *silent, *[rule for rule in self._lone if fits(rule.shape)]]

    def _rivals_of(self, joint: Joint) -> int:
        return reduce(int.__or__, (self._users[resource] for resource in joint.resources))

    def _find_risky(self) -> int:
        """The joints with a leftover, of whose channel a joint beside them may have the rest."""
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
            if any(risky.get(c, 0) & ~self._rivals[index] for c, _ in joint.leftovers)
        )

    def _sets(self, growth: Callable[[_Set], int]) -> list[_Set]:
        """The non-empty sets without rivals that grow from the empty one by the joints chosen."""
        everything = (1 << len(self._joints)) - 1
        found = [_Set((), _NO_ACTIONS, everything, everything & ~self._silent)]
        sums = cache(_sum)
        # The list grows while it is read, smallest sets first.
        for last in found:
            members, shape, others, ahead = last
            for index in _members(growth(last)):
                if members:
                    self._budget.attempt()
                    self._budget.result()
                later = ahead >> index << index
                if self._risky >> index & 1:
                    later |= ahead & ~self._risky
                else:
                    later &= ~self._risky
                free = ~self._rivals[index]
                grown = sums(shape, self._alone[index].shape)
                found.append(_Set((*members, index), grown, others & free, later & free))
        return found[1:]

    def _joined(self, rule: Rule, joints: int) -> Rule:
        """The rule, with any set of these joints as its companions."""
        if not joints:
            return rule
        if (rule, joints) not in self._accompanied:
            if joints not in self._companions:
                self._companions[joints] = tuple(map(self._group, self._islands(joints)))
            self._accompanied[rule, joints] = replace(rule, companions=self._companions[joints])
        return self._accompanied[rule, joints]

    def _group(self, island: int) -> tuple[Rule, ...]:
        if island not in self._groups:
            self._groups[island] = tuple(self._led_by_each(island))
        return self._groups[island]

    def _led_by_each(self, joints: int) -> Iterator[Rule]:
        """A rule per joint, for the sets of which it is the first."""
        for index in _members(joints):
            self._budget.attempt()
            key = self._alone[index], (joints & ~self._rivals[index]) >> index << index
            if key[1] and key not in self._accompanied:
                self._budget.result()
            yield self._joined(*key)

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


def _sum(one: Shape, other: Shape) -> Shape:
    return frozenset((Counter(dict(one)) + Counter(dict(other))).items())


def _is_within(shape: Shape, bag: Counter[Signature]) -> bool:
    return all(count <= bag[signature] for signature, count in shape)


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
