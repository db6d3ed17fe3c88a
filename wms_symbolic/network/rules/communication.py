"""Applies a `comm`: connects the joints of its body by the actions that communicate."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from wms_symbolic.data.values.representation import ordered
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.rules.demands import Communicating
from wms_symbolic.network.rules.joints import (
    Budget,
    Constants,
    Joint,
    Occurrence,
    is_possible,
    merged,
    unified,
)

if TYPE_CHECKING:
    from wms_symbolic.network.rules.kinship import Kin


class _Draft(NamedTuple):
    """A joint with the actions that are settled, and the numbers of those that are still open.

    `floors` have the last partner's number, for each kind of choice that must go on rising.
    """

    joint: Joint
    open: tuple[int, ...]
    floors: Mapping[Hashable, int]


class _Index:
    """The actions of one signature, looked up by their constant arguments."""

    def __init__(self) -> None:
        self._by_pattern: dict[tuple[int, ...], list[tuple[int, Constants]]] = {}
        self._tables: dict[tuple[tuple[int, ...], ...], dict[Constants, list[int]]] = {}

    def add(self, number: int, constants: Constants) -> None:
        pattern = tuple([i for i, value in enumerate(constants) if value is not None])
        self._by_pattern.setdefault(pattern, []).append((number, constants))

    def agreeing(self, constants: Constants) -> list[int]:
        found: list[int] = []
        for pattern, actions in self._by_pattern.items():
            common = tuple([i for i in pattern if constants[i] is not None])
            table = self._tables.get((pattern, common))
            if table is None:
                table = self._tables[pattern, common] = {}
                for number, own in actions:
                    table.setdefault(tuple([own[i] for i in common]), []).append(number)
            found += table.get(tuple([constants[i] for i in common]), ())
        return found


class Communication:
    """Grows each joint of the body, by later ones only, until all its actions are settled.

    Unless `exact`, a joint whose actions are all free neither seeks partners nor is sought: it can
    step alone, and the others can step without it. `complete` tells whether that left nothing out.

    Of the matchings that differ only in how actions of one kind trade partners, it makes the first:
    the one in which each action in turn has the partner with the lowest number.
    """

    def __init__(
        self, body: Sequence[Joint], demand: Communicating, budget: Budget, exact: bool
    ) -> None:
        self._demand = demand
        self._budget = budget
        self._drafts: list[_Draft] = []
        self._actions: list[Occurrence] = []
        self._owners: list[int] = []
        self._kin: dict[int, Kin] = {}
        self._aloof: set[int] = set()
        self._indices: dict[Signature, _Index] = defaultdict(_Index)
        offered = {action.signature.name for joint in body for action in joint.actions}
        live = {c for c in set(demand.channels.values()) if offered.issuperset(c.names)}
        self._channels = {name: c for name, c in demand.channels.items() if c in live}
        for joint in body:
            self._add(joint, exact)
        self.complete = not self._aloof

    def joints(self) -> list[Joint]:
        found = []
        for seed, start in enumerate(self._drafts):
            if not start.open:
                if self._demand.outer.admits(start.joint.names):
                    found.append(start.joint)
                continue
            pending = [start]
            while pending:
                draft = pending.pop()
                if not self._demand.outer.admits(draft.joint.names):
                    continue
                if draft.open:
                    pending += reversed(list(self._settle_first(draft, seed)))
                elif self._is_possible(draft.joint, start):
                    self._budget.result()
                    found.append(draft.joint)
        return found

    def _is_possible(self, joint: Joint, start: _Draft) -> bool:
        """A joint of the body that merely leaves one action over is as possible as it was."""
        return (len(start.open) == 1 and joint.ports is start.joint.ports) or is_possible(joint)

    def _add(self, joint: Joint, exact: bool) -> None:
        owner = len(self._drafts)
        first = len(self._actions)
        settled = [a for a in joint.actions if a.signature.name not in self._channels]
        self._actions += _rising([a for a in joint.actions if a.signature.name in self._channels])
        numbers = tuple(range(first, len(self._actions)))
        self._owners += [owner] * len(numbers)
        self._drafts.append(_Draft(joint._replace(actions=tuple(settled)), numbers, {}))
        if numbers and not exact and all(map(self._demand.is_free, joint.names)):
            self._aloof.add(owner)
            return
        for number in numbers:
            signature, _, constants = self._actions[number]
            self._indices[signature].add(number, constants)

    def _kin_of(self, number: int) -> Kin:
        if number not in self._kin:
            from wms_symbolic.network.rules.kinship import kinship

            joint, numbers, _ = self._drafts[self._owners[number]]
            found = kinship(joint, [self._actions[n] for n in numbers])
            self._kin.update(zip(numbers, found, strict=True))
        return self._kin[number]

    def _twins(self, draft: _Draft, number: int) -> list[int]:
        """The open actions that can trade places with this one."""
        signature = self._actions[number].signature
        alike = (n for n in draft.open if self._actions[n].signature == signature)
        return [n for n in alike if self._kin_of(n).kind == self._kin_of(number).kind]

    def _settle_first(self, draft: _Draft, seed: int) -> Iterator[_Draft]:
        """Each way in which the first open action communicates, or is left over."""
        number = draft.open[0]
        action = self._actions[number]
        draft = _Draft(draft.joint, draft.open[1:], draft.floors)
        channel = self._channels[action.signature.name]
        wanted = list(channel.names)
        wanted.remove(action.signature.name)
        certain = self._certain(draft, action, wanted)
        if self._demand.outer.admits((channel.result,)):
            signature = Signature(channel.result, action.signature.sorts)
            for (joint, rest, floors), constants in certain or self._groups(
                draft, number, wanted, seed
            ):
                result = Occurrence(signature, action.places, constants)
                yield _Draft(joint._replace(actions=(*joint.actions, result)), rest, floors)
        if not certain and self._demand.outer.admits((action.signature.name,)):
            self._budget.attempt()
            twins = self._twins(draft, number)
            left = [action, *[self._actions[twin] for twin in twins]]
            joint = draft.joint._replace(
                actions=(*draft.joint.actions, *left),
                leftovers=(*draft.joint.leftovers, *[(channel, each) for each in left]),
            )
            yield _Draft(joint, tuple([n for n in draft.open if n not in twins]), draft.floors)

    def _certain(
        self, draft: _Draft, action: Occurrence, wanted: Sequence[str]
    ) -> list[tuple[_Draft, Constants]]:
        """The one group that counts, if open actions with the same constants complete it."""
        if not draft.open or None in action.constants:
            return []
        for name in wanted:
            match = Signature(name, action.signature.sorts), action.constants
            number = next((n for n in draft.open if self._actions[n][::2] == match), None)
            if number is None:
                return []
            draft = self._take(draft, action, number)
        self._budget.attempt()
        return [(draft, action.constants)]

    def _groups(
        self, draft: _Draft, own: int, wanted: Sequence[str], seed: int
    ) -> list[tuple[_Draft, Constants]]:
        """Each way to find the partners of an action. Those of one name are taken in order."""
        action = self._actions[own]
        is_crowded = bool(draft.open or draft.floors)
        groups = [(draft, action.constants, -1)]
        for done, name in enumerate(wanted):
            signature = Signature(name, action.signature.sorts)
            alike = wanted[done:].count(name)
            grown = []
            for group, constants, last in groups:
                numbers = self._partners(group, signature, constants, seed, last)
                starts = self._firsts(group, self._leaving(numbers, alike))
                if is_crowded and starts:
                    later = self._crowd(group, own, wanted, done, numbers, seed)
                    starts = [number for number in starts if number in later]
                for number in starts:
                    common = unified(constants, self._actions[number].constants)
                    orders = self._orders(own, number, done) if is_crowded else ()
                    if common is None or any(group.floors.get(o, -1) > number for o in orders):
                        continue
                    self._budget.attempt()
                    taken = self._take(group, action, number)
                    if orders:
                        taken = taken._replace(
                            floors={**group.floors, **dict.fromkeys(orders, number)}
                        )
                    grown.append((taken, common, number if alike > 1 else -1))
            groups = grown
            if not groups:
                break
        return [(group, constants) for group, constants, _ in groups]

    def _partners(
        self, draft: _Draft, signature: Signature, constants: Constants, seed: int, after: int
    ) -> list[int]:
        """The actions numbered above `after` that can still join the draft, or are open in it."""
        numbers = [n for n in draft.open if n > after and self._actions[n].signature == signature]
        index = None if seed in self._aloof else self._indices.get(signature)
        if index is not None:
            is_unused = draft.joint.resources.isdisjoint
            numbers += [
                number
                for number in index.agreeing(constants)
                if number > after
                and self._owners[number] > seed
                and is_unused(self._drafts[self._owners[number]].joint.resources)
            ]
        return sorted(numbers)

    def _leaving(self, numbers: list[int], count: int) -> list[int]:
        """Those that can be the first of `count` partners, which are taken in rising order.

        Candidates at one place of one agent exclude each other, so `count` different ones must
        remain. This keeps a barrier of n parties from trying all their subsets.
        """
        if count <= 1:
            return numbers
        seen = set()
        for index in reversed(range(len(numbers))):
            owner = self._drafts[self._owners[numbers[index]]]
            seen.add((owner.joint.ports[0].agent, numbers[index] - owner.open[0]))
            if len(seen) == count:
                return numbers[: index + 1]
        return []

    def _firsts(self, draft: _Draft, numbers: list[int]) -> list[int]:
        """One of each kind, from the draft and from each joint that may join it."""
        firsts: dict[Hashable, int] = {}
        for number in numbers:
            owner = -1 if number in draft.open else self._owners[number]
            is_alone = owner >= 0 and len(self._drafts[owner].open) == 1
            firsts.setdefault(owner if is_alone else (owner, self._kin_of(number).kind), number)
        return list(firsts.values())

    def _orders(self, own: int, partner: int, done: int) -> list[Hashable]:
        """The kinds of choice that this one is of. In each, later partners have higher numbers."""
        mine, theirs = self._kin_of(own), self._kin_of(partner)
        orders: list[Hashable] = [("of", theirs.kind)]
        if mine.is_equal or not done:
            orders.append(("for", mine.kind, self._actions[partner].signature))
        if mine.chain and theirs.chain:
            orders.append(("between", mine.chain, theirs.chain))
        return orders

    def _crowd(
        self,
        draft: _Draft,
        own: int,
        wanted: Sequence[str],
        done: int,
        numbers: list[int],
        seed: int,
    ) -> set[int]:
        """Of the candidates for a partner, those that leave enough for the actions still open."""
        action, mine = self._actions[own], self._kin_of(own)
        peers = [n for n in draft.open if self._actions[n].signature == action.signature]
        if not peers or action.signature.name in wanted:
            return set(numbers)
        spare = 0
        names = [*draft.joint.names, action.signature.name]
        while spare < len(peers) and self._demand.outer.admits(tuple(sorted(names))):
            spare += 1
            names.append(action.signature.name)

        def leaving(candidates: list[int], followers: Sequence[int]) -> set[int]:
            more = max(len(followers) - spare, 0) * wanted.count(wanted[done])
            return set(self._leaving(candidates, more + wanted[done:].count(wanted[done])))

        found = set(numbers)
        if mine.is_equal or not done:
            found &= leaving(numbers, self._twins(draft, own))
        signature = Signature(wanted[done], action.signature.sorts)
        anyone = self._partners(draft, signature, (None,) * len(action.constants), seed, -1)
        kin = [self._kin_of(number) for number in anyone]
        if all(other.kind == kin[0].kind for other in kin):
            found &= leaving(anyone, peers)
        elif mine.chain and all(other.chain and other.chain == kin[0].chain for other in kin):
            found &= leaving(anyone, [n for n in peers if self._kin_of(n).chain == mine.chain])
        return found

    def _take(self, draft: _Draft, action: Occurrence, number: int) -> _Draft:
        joint, rest, floors = draft
        if number not in rest:
            newcomer = self._drafts[self._owners[number]]
            joint, rest = merged(joint, newcomer.joint), rest + newcomer.open
        links = zip(action.places, self._actions[number].places, strict=True)
        joint = joint._replace(links=(*joint.links, *links))
        return _Draft(joint, tuple([other for other in rest if other != number]), floors)


def _rising(actions: list[Occurrence]) -> list[Occurrence]:
    """Those with only constants by their values, then the others as their ports have them."""
    if len(actions) < 2:
        return actions
    fixed = [action for action in actions if None not in action.constants]
    others = [action for action in actions if None in action.constants]
    found = []
    for alike in grouped(fixed, lambda action: action.signature).values():
        equal = grouped(alike, lambda action: action.constants)
        found += [action for constants in ordered(equal) for action in equal[constants]]
    return found + sorted(others, key=lambda action: action.places[0][1])
