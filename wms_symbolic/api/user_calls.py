"""What surrounds each call of a user: room for recursion, and one thread at a time on a model.

A model compiles and remembers things when they are first needed, for all its state spaces. So they
share its lock, and only work on different models runs side by side.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial, wraps
from itertools import islice
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from wms_symbolic.errors import WmsError

_Arguments = ParamSpec("_Arguments")
Answer = TypeVar("Answer")


class Guard(Protocol):
    def call(self, work: Callable[[], Answer]) -> Answer:
        """Do some work on this object as one call. Calls may nest."""


_Self = TypeVar("_Self", bound=Guard)


def guarded(
    method: Callable[Concatenate[_Self, _Arguments], Answer],
) -> Callable[Concatenate[_Self, _Arguments], Answer]:
    """Makes a method one `call` of its object."""

    @wraps(method)
    def call(self: _Self, /, *arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Answer:
        return self.call(partial(method, self, *arguments, **keywords))

    return call


class Items(Iterator[Answer]):
    """Finds items in calls of their own, so that nothing is held while the user has one.

    A generator that was interrupted would seem to have ended; this says that it has not.
    """

    def __init__(self, guard: Guard, items: Iterator[Answer], most: int = 1) -> None:
        """A call finds ever more items, up to `most`."""
        self._guard = guard
        self._items = items
        self._most = most
        self._count = 1
        self._found: deque[Answer] = deque()
        self._is_broken = False

    def __next__(self) -> Answer:
        if not self._found:
            self._guard.call(self._find)
        if not self._found:
            raise StopIteration
        return self._found.popleft()

    def _find(self) -> None:
        if self._is_broken:
            raise WmsError("this iteration was cut short by an exception; start it again")
        self._is_broken = True
        self._found += islice(self._items, self._count)
        self._is_broken = False
        self._count = min(2 * self._count, self._most)
