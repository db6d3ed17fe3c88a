"""Joints: the steps of a part of the network that do not fall apart into smaller ones.

Inside `comm({s|r -> c}, P || Q)`, P's `s` and Q's `r` are a joint each; outside, so is their `c`.
A step of a part is any set of its joints with no resource in common, whose leftovers do not
communicate. The resources of a joint are its agents, and each `allow` that it passed with a visible
action: two such joints together would have made a different multi-action there.
"""

from collections.abc import Iterable
from itertools import chain, combinations, product
from typing import NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import Position, Undecided
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.parts import Port
from wms_symbolic.network.rules.demands import Channel, Names

RULE_LIMIT = 100_000  # without `allow`, n agents have about 2^n rules: refuse those quickly
_ATTEMPTS_PER_RULE = 5  # dead ends count too, so that a search without results also ends

# An argument of a port.
Place: TypeAlias = tuple[Port, int]
Constants: TypeAlias = tuple[Value | None, ...]


class Occurrence(NamedTuple):
    """An action in a joint: where its arguments come from, and those that are constant."""

    signature: Signature
    places: tuple[Place, ...]
    constants: Constants


class Joint(NamedTuple):
    """`links` are equal arguments, and `leftovers` passed a `comm` without communicating."""

    ports: tuple[Port, ...]
    resources: frozenset[int]
    actions: tuple[Occurrence, ...]
    hidden: tuple[Occurrence, ...] = ()
    links: tuple[tuple[Place, Place], ...] = ()
    leftovers: tuple[tuple[Channel, Occurrence], ...] = ()

    @property
    def names(self) -> Names:
        return tuple(sorted([action.signature.name for action in self.actions]))


class Budget:
    """Stops the search at one operator once it has more than `limit` results."""

    def __init__(self, at: Position | None, limit: int | None = None) -> None:
        self._at = at
        self._limit = limit or RULE_LIMIT
        self._left = self._limit * _ATTEMPTS_PER_RULE

    def attempt(self, count: int = 1) -> None:
        self._left -= count
        if self._left < 0:
            raise Undecided(
                f"the agents can step together in too many ways (the limit is {self._limit:,})",
                self._at,
                "add `allow` around the parallel composition, with only the multi-actions meant",
            )

    def result(self) -> None:
        self.attempt(_ATTEMPTS_PER_RULE - 1)


def single(port: Port) -> Joint:
    actions = []
    start = 0
    for signature in port.profile.signatures:
        end = start + len(signature.sorts)
        places = tuple([(port, position) for position in range(start, end)])
        actions.append(Occurrence(signature, places, port.profile.constants[start:end]))
        start = end
    return Joint((port,), frozenset((port.agent,)), tuple(actions))


def merged(left: Joint, right: Joint) -> Joint:
    return Joint(
        left.ports + right.ports,
        left.resources | right.resources,
        left.actions + right.actions,
        left.hidden + right.hidden,
        left.links + right.links,
        left.leftovers + right.leftovers,
    )


def unified(left: Constants, right: Constants) -> Constants | None:
    """The constants of two actions with equal arguments; None if they cannot be equal."""
    result = []
    for one, other in zip(left, right, strict=True):
        if one is None:
            result.append(other)
        elif other is None or one == other:
            result.append(one)
        else:
            return None
    return tuple(result)


def clashes(joint: Joint) -> list[tuple[Occurrence, ...]]:
    """The groups of leftovers that would communicate if their arguments were equal."""
    if len(joint.leftovers) < 2:
        return []
    waiting = grouped(joint.leftovers, lambda left: (left[0], left[1].signature.sorts))
    found: list[tuple[Occurrence, ...]] = []
    for (channel, _), left in waiting.items():
        choices = [
            combinations(
                [action for _, action in left if action.signature.name == name],
                channel.names.count(name),
            )
            for name in dict.fromkeys(channel.names)
        ]
        groups = (tuple(chain.from_iterable(choice)) for choice in product(*choices))
        found += filter(_may_agree, groups)
    return found


def is_possible(joint: Joint) -> bool:
    """False if some leftovers are certain to communicate."""
    return all(any(None in action.constants for action in group) for group in clashes(joint))


def equal_places(joint: Joint) -> dict[Place, list[Place]]:
    """For each place that is linked, all that it must equal. Those share one list."""
    equal: dict[Place, list[Place]] = {}
    for one, other in joint.links:
        group, joining = equal.setdefault(one, [one]), equal.setdefault(other, [other])
        if group is not joining:
            group += joining
            equal.update(dict.fromkeys(joining, group))
    return equal


def _may_agree(actions: Iterable[Occurrence]) -> bool:
    columns = zip(*(action.constants for action in actions), strict=True)
    return all(len(set(column) - {None}) <= 1 for column in columns)
