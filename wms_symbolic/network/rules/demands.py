"""Tells which multi-actions can get past the operators around a part of the network.

Rules are derived from the outside in: a demand is passed down the scope tree, so that a part never
builds a multi-action that an operator further out would drop.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from wms_symbolic.language.trees.deep_equality import every
from wms_symbolic.language.trees.processes import Entry, Operator

# A multiset of action names, sorted.
Names: TypeAlias = tuple[str, ...]


class Demand:
    """The demand at the top of the network, where every multi-action is a step."""

    def __init__(self) -> None:
        self._admitted: dict[Names, bool] = {(): True}

    def admits(self, names: Names) -> bool:
        """False only if no step of the network can contain these actions."""
        admitted = self._admitted.get(names)
        if admitted is None:
            admitted = self._admitted[names] = self._admits(names)
        return admitted

    def is_free(self, name: str) -> bool:
        """Whether a step is possible with this action exactly if it is possible without."""
        return True

    def is_unseen(self, name: str) -> bool:
        """Whether the action is hidden before any operator looks at it."""
        return False

    def _admits(self, names: Names) -> bool:
        return True


class Allowing(Demand):
    def __init__(self, entries: Iterable[Entry], outer: Demand) -> None:
        super().__init__()
        listed = dict.fromkeys(tuple(sorted(entry.names)) for entry in entries)
        self.allowed = {names: Counter(names) for names in listed if outer.admits(names)}
        self._containing: dict[str, list[Counter[str]]] = {}
        for counts in self.allowed.values():
            for name in counts:
                self._containing.setdefault(name, []).append(counts)

    def is_free(self, name: str) -> bool:
        return False

    def _admits(self, names: Names) -> bool:
        candidates = self._containing.get(names[0], ())
        if len(names) == 1:
            return bool(candidates)
        wanted = Counter(names).items()
        return any(all(counts[name] >= n for name, n in wanted) for counts in candidates)


class Relabelling(Demand):
    """Inside `hide`, `block` or `rename`, each of which treats an action on its own."""

    def __init__(self, operator: Operator, outer: Demand) -> None:
        super().__init__()
        names = {entry.names[0]: entry.result or "" for entry in operator.entries}
        self.hidden = names.keys() if operator.kind == "hide" else frozenset[str]()
        self.blocked = names.keys() if operator.kind == "block" else frozenset[str]()
        self.renamed = names if operator.kind == "rename" else {}
        self._outer = outer

    def is_free(self, name: str) -> bool:
        if name in self.hidden:
            return True
        return name not in self.blocked and self._outer.is_free(self.renamed.get(name, name))

    def is_unseen(self, name: str) -> bool:
        if name in self.hidden:
            return True
        return name not in self.blocked and self._outer.is_unseen(self.renamed.get(name, name))

    def _admits(self, names: Names) -> bool:
        if any(name in self.blocked for name in names):
            return False
        shown = (self.renamed.get(name, name) for name in names if name not in self.hidden)
        return self._outer.admits(tuple(sorted(shown)))


@dataclass(slots=True, eq=False, repr=False)
class Channel:
    """An entry of one `comm`, which is told from the same entry of another by identity."""

    names: Names
    result: str


class Communicating(Demand):
    """Inside `comm`. A name is on the left of at most one entry.

    An entry is left out if its parts and its result are all hidden: nothing can tell whether they
    communicated.
    """

    def __init__(self, entries: Iterable[Entry], outer: Demand) -> None:
        super().__init__()
        self.outer = outer
        self.channels: dict[str, Channel] = {}
        self._free: dict[Channel, bool] = {}
        for entry in entries:
            channel = Channel(tuple(sorted(entry.names)), entry.result or "")
            if not all(map(outer.is_unseen, (channel.result, *channel.names))):
                self.channels.update(dict.fromkeys(channel.names, channel))

    def is_free(self, name: str) -> bool:
        channel = self.channels.get(name)
        if channel is None:
            return self.outer.is_free(name)
        if channel not in self._free:
            self._free[channel] = every(self.outer.is_free, (channel.result, *channel.names))
        return self._free[channel]

    def is_unseen(self, name: str) -> bool:
        return name not in self.channels and self.outer.is_unseen(name)

    def _admits(self, names: Names) -> bool:
        certain = []
        results: dict[Channel, int] = {}
        for name in dict.fromkeys(names):
            channel = self.channels.get(name)
            count = names.count(name)
            if channel is None:
                certain += [name] * count
            elif not self.outer.admits((name,)):
                needed = -(-count // channel.names.count(name))
                results[channel] = max(needed, results.get(channel, 0))
        for channel, count in results.items():
            certain += [channel.result] * count
        return self.outer.admits(tuple(sorted(certain)))
