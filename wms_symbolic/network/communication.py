"""The joints of `comm`: those of its body, connected by the actions that communicate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wms_symbolic.language.processes import Signature
from wms_symbolic.network.demands import Channel, Communicating
from wms_symbolic.network.joints import (
    Budget,
    Constants,
    Joint,
    Occurrence,
    is_possible,
    last_starts,
    merged,
    unified,
)


class _Draft(NamedTuple):
    """A joint with the actions that are settled, and the numbers of those that are still open."""

    joint: Joint
    open: tuple[int, ...]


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
    """

    def __init__(
        self, body: Sequence[Joint], demand: Communicating, budget: Budget, exact: bool
    ) -> None:
        self._demand = demand
        self._budget = budget
        self._drafts: list[_Draft] = []
        self._actions: list[Occurrence] = []
        self._owners: list[int] = []
        self._aloof: set[int] = set()
        self._indices: dict[Signature, _Index] = {}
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
        settled = []
        for action in joint.actions:
            if action.signature.name in self._channels:
                self._actions.append(action)
                self._owners.append(owner)
            else:
                settled.append(action)
        numbers = tuple(range(first, len(self._actions)))
        self._drafts.append(_Draft(joint._replace(actions=tuple(settled)), numbers))
        if numbers and not exact and all(map(self._demand.is_free, joint.names)):
            self._aloof.add(owner)
            return
        for number in numbers:
            signature, _, constants = self._actions[number]
            index = self._indices.get(signature)
            if index is None:
                index = self._indices[signature] = _Index()
            index.add(number, constants)

    def _settle_first(self, draft: _Draft, seed: int) -> Iterator[_Draft]:
        """Each way in which the first open action communicates, or is left over."""
        action = self._actions[draft.open[0]]
        draft = _Draft(draft.joint, draft.open[1:])
        channel = self._channels[action.signature.name]
        if self._demand.outer.admits((channel.result,)):
            signature = Signature(channel.result, action.signature.sorts)
            for (joint, rest), constants in self._groups(draft, action, channel, seed):
                result = Occurrence(signature, action.places, constants)
                yield _Draft(joint._replace(actions=(*joint.actions, result)), rest)
        if self._demand.outer.admits((action.signature.name,)):
            self._budget.attempt()
            joint = draft.joint._replace(
                actions=(*draft.joint.actions, action),
                leftovers=(*draft.joint.leftovers, (channel, action)),
            )
            yield _Draft(joint, draft.open)

    def _groups(
        self, draft: _Draft, action: Occurrence, channel: Channel, seed: int
    ) -> list[tuple[_Draft, Constants]]:
        """Each way to find the partners of `action`. Those of one name are taken in order."""
        wanted = list(channel.names)
        wanted.remove(action.signature.name)
        groups = [(draft, action.constants, -1)]
        for done, name in enumerate(wanted):
            signature = Signature(name, action.signature.sorts)
            alike = wanted[done:].count(name)
            grown = []
            for group, constants, last in groups:
                for number in self._partners(group, signature, constants, seed, last, alike):
                    partner = self._actions[number]
                    common = unified(constants, partner.constants)
                    if common is not None:
                        self._budget.attempt()
                        taken = self._take(group, action, number)
                        grown.append((taken, common, number if alike > 1 else -1))
            groups = grown
            if not groups:
                break
        return [(group, constants) for group, constants, _ in groups]

    def _partners(
        self,
        draft: _Draft,
        signature: Signature,
        constants: Constants,
        seed: int,
        after: int,
        count: int,
    ) -> list[int]:
        """The actions numbered above `after` that can be the first of `count` more partners."""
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
        numbers.sort()
        if count == 1:
            return numbers
        owners = [self._drafts[self._owners[number]] for number in numbers]
        keys = [
            (owner.joint.ports[0].agent, number - owner.open[0])
            for number, owner in zip(numbers, owners, strict=True)
        ]
        return numbers[: last_starts(keys, count)]

    def _take(self, draft: _Draft, action: Occurrence, number: int) -> _Draft:
        joint, rest = draft
        if number not in rest:
            newcomer = self._drafts[self._owners[number]]
            joint, rest = merged(joint, newcomer.joint), rest + newcomer.open
        links = zip(action.places, self._actions[number].places, strict=True)
        joint = joint._replace(links=(*joint.links, *links))
        return _Draft(joint, tuple([other for other in rest if other != number]))
