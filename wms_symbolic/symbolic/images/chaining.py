"""Brings a set of states to a fixpoint under some groups of steps, which have priorities.

The first group that has not seen all states takes a *turn*: it is applied until it finds no more.
After a turn that found any, the first group goes again, which keeps the diagrams in between small.
With groups a, b and c, of which only b finds states, the turns are a b a c.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from wms_symbolic.symbolic.bdd.engine import Bdd, Engine
from wms_symbolic.symbolic.images.groups import Group, Growing

Key = TypeVar("Key", bound=Hashable)


def one_pass(
    growing: Growing,
    groups: Iterable[tuple[Key, Group]],
    applied: dict[Key, Bdd],
    within: Bdd | None = None,
) -> Iterator[None]:
    """Each group takes a turn, unless it was last `applied` to the same states.

    Its images are of whole sets: unlike the new states alone, those are regular, and mostly cached.
    """
    for key, group in groups:
        while applied.get(key) != growing.reached:
            applied[key] = growing.reached
            image = group.post(growing.reached)
            growing.reached |= image if within is None else image & within
            yield


class Chaining(ABC, Generic[Key]):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.applied: dict[Key, Bdd] = {}
        """Per group that takes part, states whose successors by it are reached."""

    @abstractmethod
    def priorities(self) -> Iterable[Key]:
        """The groups, the most urgent first. It is asked again whenever states were found."""

    @abstractmethod
    def image(self, key: Key, states: Bdd) -> Bdd: ...

    def is_repeated(self, key: Key) -> bool:
        """Otherwise the group's turn is one image."""
        return True

    def turned(self, key: Key, before: Bdd) -> None:
        """Called after each turn, with the states from before it."""

    def fixpoint(self, growing: Growing) -> Iterator[None]:
        """Extends `growing.reached`, and yields between images."""
        before, empty, without = None, self._engine.false, self._engine.without
        while before != growing.reached:
            before = growing.reached
            for key in self.priorities():
                if self.applied.get(key, before) != before:
                    new = without(before, self.applied[key])
                    is_repeated = self.is_repeated(key)
                    while new != empty:
                        new = without(self.image(key, new), growing.reached)
                        growing.reached |= new
                        yield
                        if not is_repeated:
                            break
                    self.applied[key] = growing.reached if is_repeated else before
                    self.turned(key, before)
                    if growing.reached != before:
                        break
