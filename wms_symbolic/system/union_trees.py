"""Unions of the ranges of a sequence, so that work on a few of many items is logarithmic."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Unions(Generic[Item]):
    """A binary tree over at least one item. Node n is the union of nodes 2n and 2n + 1."""

    def __init__(self, items: Sequence[Item], union: Callable[[Item, Item], Item]) -> None:
        self._leaves = len(items)
        self._nodes = nodes = [*items, *items]
        for node in range(self._leaves - 1, 0, -1):
            nodes[node] = union(nodes[2 * node], nodes[2 * node + 1])

    def without(self, indices: Iterable[int]) -> list[Item]:
        """A few unions that together have all items but these, of which there must be some."""
        spoilt: set[int] = set()
        for index in indices:
            node = self._leaves + index
            while node and node not in spoilt:
                spoilt.add(node)
                node //= 2
        return [self._nodes[n ^ 1] for n in sorted(spoilt) if n > 1 and n ^ 1 not in spoilt]

    def find(self, test: Callable[[Item], bool]) -> Iterator[int]:
        """The indices of the items that pass a test. A union must pass if one of its items does."""
        pending = [1]
        while pending:
            node = pending.pop()
            if not test(self._nodes[node]):
                continue
            if node < self._leaves:
                pending += 2 * node + 1, 2 * node
            else:
                yield node - self._leaves
