"""Unions over the halves, quarters and so on of a list, so that work on few of its items is small.

levels for [a, b, c, d, e]:   [a, b, c, d, e]   [a|b, c|d, e]   [a|b|c|d, e]
all items without c:          [d, a|b, e]
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from wms_symbolic.system.transition_system import States, TransitionSystem

Item = TypeVar("Item")


class UnionTree(Generic[Item]):
    def __init__(self, items: Sequence[Item], union: Callable[[Item, Item], Item]) -> None:
        self.levels = [list(items)]
        while len(below := self.levels[-1]) > 2:
            pairs = list(map(union, below[::2], below[1::2]))
            self.levels.append(pairs + below[2 * len(pairs) :])

    def without(self, indices: Iterable[int]) -> list[Item]:
        """A few unions that together have all items but these."""
        spoilt, found = set(indices), []
        for level in self.levels:
            parents = {index // 2 for index in spoilt} if len(level) > 2 else {0}
            children = (child for index in sorted(parents) for child in (2 * index, 2 * index + 1))
            found += [level[i] for i in children if i < len(level) and i not in spoilt]
            spoilt = parents
        return found


def split(space: TransitionSystem, tree: UnionTree[States], states: States) -> dict[int, States]:
    """For each item that meets `states`, by its index, what it has of them."""
    found, empty = {0: states}, space.empty
    for level in reversed(tree.levels):
        space.monitor.check()
        found = {
            child: both
            for index, part in found.items()
            for child in range(2 * index, min(2 * index + 2, len(level)))
            if (both := part & level[child]) != empty
        }
    return found
