"""Equality and hashing for sorts and terms, however deep they are.

Those that a dataclass generates recurse through C, which Python 3.12.1 allows for only a few
hundred levels. These call Python from Python, and a hash is computed once.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

_Item = TypeVar("_Item")


class Tree:
    """The base of a frozen dataclass with `eq=False`."""

    __slots__ = ("_hash",)
    _hash: int

    def _compared(self) -> tuple[Hashable, ...]:
        """What counts for equality. Each subtree is an item, not inside a tuple of its own."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return False
        if (known := getattr(self, "_hash", None)) and known != getattr(other, "_hash", known):
            return False
        mine, theirs = self._compared(), other._compared()
        if len(mine) != len(theirs):
            return False
        for index, part in enumerate(mine):
            if part is not theirs[index] and part.__eq__(theirs[index]) is not True:
                return False
        return True

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            pass
        found = hash(tuple([part.__hash__() for part in self._compared()]))
        object.__setattr__(self, "_hash", found)
        return found


def every(test: Callable[[_Item], bool], items: Iterable[_Item]) -> bool:
    """`all(map(test, items))` for a `test` that recurses, since that would go through C."""
    for item in items:  # noqa: SIM110
        if not test(item):
            return False
    return True


def some(test: Callable[[_Item], bool], items: Iterable[_Item]) -> bool:
    """`any(map(test, items))`, likewise."""
    for item in items:  # noqa: SIM110
        if test(item):
            return True
    return False
