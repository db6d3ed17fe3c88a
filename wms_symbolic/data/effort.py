"""The work that searches may still do.

A search evaluates its guard, in which a quantifier may loop or start another search. All of that is
charged to every search that is under way, so nesting does not multiply the limits.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import Term
from wms_symbolic.language.trees.traversal import subterms

_Result = TypeVar("_Result")

# A loop that meets this many searches that give up tries no further candidates.
MOST_DEFEATS = 2

# The effort for a candidate and for a node of a term, and how many numbers take an effort of 1 to
# put in a list.
_CANDIDATE, _NODE = 4, 2
_LISTED = 32
_POLL_ROUNDS = 100_000


class _Exhausted(Exception):
    """No evaluation catches this, so nothing remembers a result that was cut short."""


class Effort:
    """`defeats` counts the searches that gave up, each for the share of a full effort it took."""

    def __init__(self) -> None:
        self.defeats = 0.0
        self.spent = 0
        self.rounds = 0
        """Of loops and recursions, and their equal for other evaluation. They have no limit."""
        self.subject: Any = None
        """What has the `summand` that is being evaluated, for a run that is stopped meanwhile."""
        self.folding: tuple[Term, int] | None = None
        """Likewise a term without variables, with the rounds from before it."""
        self._end = math.inf

    @property
    def left(self) -> float:
        return self._end - self.spent

    def spend(self, amount: int) -> None:
        self.spent += amount
        if self.spent > self._end:
            raise _Exhausted

    def read(self, *terms: Term) -> None:
        """Charges a search that is under way for a pass over these terms."""
        if self._end < math.inf:
            self.spend(_NODE * sum([1 for term in terms for _ in subterms(term)]))

    def counted(self, candidates: Iterable[Value]) -> Iterable[Value]:
        """The candidates of a loop, each of which is charged if a search is under way."""
        return candidates if self._end == math.inf else self._charged(candidates)

    def _charged(self, candidates: Iterable[Value]) -> Iterator[Value]:
        if type(candidates) is tuple:
            self.spend(len(candidates) // _LISTED)
        for candidate in candidates:
            self.spend(_CANDIDATE)
            yield candidate

    @contextmanager
    def polling(self, poll: Callable[[], None]) -> Iterator[None]:
        """In here loops are slower, and call `poll` now and then, which may raise to end them."""
        vars(self).update(polled=self.rounds, poll=poll)
        self.__class__ = _Polling
        try:
            yield
        finally:
            rounds, self.__class__ = self.rounds, Effort
            self.rounds = rounds

    def within(self, amount: int, work: Callable[[], _Result]) -> _Result | None:
        """The result of `work`; None if it takes more than this amount."""
        outer = self._end
        try:
            self._end = min(outer, self.spent + amount)
            return work()
        except _Exhausted:
            if self.spent > outer:
                raise
            return None
        finally:
            self._end = outer


class _Polling(Effort):
    """Compiled code only ever adds to `rounds`, so that is where it can be interrupted."""

    polled: int
    poll: Callable[[], None]

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "rounds" and value > self.polled + _POLL_ROUNDS:
            self.polled = value
            self.poll()
        object.__setattr__(self, name, value)
