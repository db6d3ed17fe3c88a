"""Merges joints into the multi-actions that an `allow` lists.

Of twelve agents that `push` and twelve that `pull`, each two make a joint. For a step of twelve
such joints it only matters who takes part, so the agents are chosen first and then paired in order.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from functools import reduce
from itertools import combinations, product
from typing import TypeAlias

from wms_symbolic.network.parts import Port
from wms_symbolic.network.rules.demands import Names
from wms_symbolic.network.rules.joints import (
    Budget,
    Joint,
    Occurrence,
    Place,
    equal_places,
    is_possible,
    merged,
)

# The ports of a joint, each with the number of its role.
_Cast: TypeAlias = frozenset[tuple[int, Port]]
_Chosen: TypeAlias = tuple[Joint, ...]


class _Family:
    """Joints that are the same but for which ports fill their roles."""

    def __init__(self, members: Mapping[_Cast, Joint]) -> None:
        self.members = members
        self._roles = Counter([role for role, _ in next(iter(members))])
        self._pools: dict[int, dict[int, list[Port]]] = {role: {} for role in sorted(self._roles)}
        casts = (sorted(cast, key=lambda pair: pair[1].agent) for cast in members)
        for role, port in dict.fromkeys([pair for cast in casts for pair in cast]):
            self._pools[role].setdefault(port.agent, []).append(port)
        agents = {agent for pool in self._pools.values() for agent in pool}
        shares = [len(pool) // self._roles[role] for role, pool in self._pools.items()]
        self.capacity = min(len(agents) // self._roles.total(), *shares)

    def is_complete(self, budget: Budget) -> bool:
        """Whether any ports can fill the roles together."""
        return all(cast in self.members for (cast,) in self._casts(1, frozenset(), 0, budget))

    def choices(self, count: int, taken: Set[int], budget: Budget) -> Iterator[_Chosen]:
        """So many members without the `taken` resources, once for each way to fill the roles."""
        if len(self.members) == 1:
            return (j for j in [(*self.members.values(),)] if taken.isdisjoint(j[0].resources))
        casts = self._casts(count, taken, 0, budget)
        return (tuple([self.members[cast] for cast in chosen]) for chosen in casts)

    def _casts(
        self, count: int, taken: Set[int], role: int, budget: Budget
    ) -> Iterator[list[_Cast]]:
        if role == len(self._roles):
            yield [frozenset()] * count
            return
        size, pool = self._roles[role], self._pools[role]
        for agents in combinations([agent for agent in pool if agent not in taken], count * size):
            budget.attempt(role < len(self._roles) - 1)
            for others in self._casts(count, {*taken, *agents}, role + 1, budget):
                for ports in product(*[pool[agent] for agent in agents]):
                    yield [
                        cast.union([(role, port) for port in ports[index::count]])
                        for index, cast in enumerate(others)
                    ]


def combined(
    parts: tuple[Names, ...], by_names: Mapping[Names, Sequence[Joint]], budget: Budget
) -> list[Joint]:
    """Each different step that has a joint per part."""
    drafts: list[tuple[_Chosen, frozenset[int]]] = [((), frozenset())]
    for part, count in Counter(parts).items():
        families = _families(by_names[part], count, budget)
        room = _room(families)
        pending = [(chosen, taken, 0, count) for chosen, taken in drafts]
        drafts = []
        for chosen, taken, start, wanted in pending:  # the list grows while it is read
            if not wanted:
                drafts.append((chosen, taken))
                continue
            for index in range(start, len(families)):
                if room[index] < wanted:
                    break
                budget.attempt()
                family = families[index]
                for n in range(max(wanted - room[index + 1], 1), min(wanted, family.capacity) + 1):
                    for more in family.choices(n, taken, budget):
                        budget.result()
                        used = taken.union(*[joint.resources for joint in more])
                        pending.append((chosen + more, used, index + 1, wanted - n))
    return [joint for chosen, _ in drafts if is_possible(joint := reduce(merged, chosen))]


def _room(families: Sequence[_Family]) -> list[int]:
    """For each place in the list, at most how many joints from there on can step together."""
    room, total = [0], 0
    leaders: set[int] = set()
    for family in reversed(families):
        total += family.capacity
        leaders.update([joint.ports[0].agent for joint in family.members.values()])
        room.append(min(total, len(leaders)))
    return room[::-1]


def _families(joints: Sequence[Joint], count: int, budget: Budget) -> list[_Family]:
    alike: dict[Hashable, tuple[dict[Hashable, int], dict[_Cast, Joint]]] = {}
    for place, joint in enumerate(joints):
        described = count > 1 and _described(joint)
        key, roles = described or (place, [None] * len(joint.ports))
        numbers, members = alike.setdefault(key, ({}, {}))
        numbered = [numbers.setdefault(role, len(numbers)) for role in roles]
        members.setdefault(frozenset(zip(numbered, joint.ports, strict=True)), joint)
    families = []
    for _, members in alike.values():
        family = _Family(members)
        is_whole = len(members) == 1 or family.is_complete(budget)
        families += [family] if is_whole else [_Family({c: j}) for c, j in members.items()]
    return families


def _described(joint: Joint) -> tuple[Hashable, list[Hashable]] | None:
    """What a joint does, and the role of each port; None if it matters who meets whom.

    It does not if all data are constants, or if they are one port's and the others ignore them.
    """
    if joint.leftovers or len(joint.resources) > len(joint.ports):
        return None
    equal = equal_places(joint)
    unused = {(port, at) for port in joint.ports for at in port.ignored}
    meanings: dict[Place, Hashable] = {}
    occurrences = joint.actions + joint.hidden
    groups = [
        (frozenset(equal.get(place, [place])), constant)
        for _, places, constants in occurrences
        for place, constant in zip(places, constants, strict=True)
    ]
    has_one_owner = len({port for group, _ in groups for port, _ in group - unused}) < 2
    for group, constant in groups:
        if used := group - unused:
            if not has_one_owner and constant is None:
                return None
            meaning = frozenset([at for _, at in used]) if has_one_owner else constant
            meanings.update(dict.fromkeys(group, meaning))

    def role(port: Port) -> Hashable:
        signatures = tuple([action.signature for action in port.summands[0].actions])
        own = [(at, m) for (p, at), m in meanings.items() if p is port and (p, at) not in unused]
        return signatures, frozenset(own)

    def label(actions: Sequence[Occurrence]) -> Hashable:
        return _bag([(a.signature, *map(meanings.get, a.places)) for a in actions])

    roles = [role(port) for port in joint.ports]
    return (has_one_owner, _bag(roles), label(joint.actions), label(joint.hidden)), roles


def _bag(items: Sequence[Hashable]) -> Hashable:
    return frozenset(Counter(items).items())
