"""Books the work that the meter counts to the summands and rules that caused it.

    ledger.begin(summand, ledger.rows); meter.work += 15; ledger.end()  ->  rows[summand] == 15

Nothing reads these accounts to make a decision. They hold no BDDs, and another thread may read
them at any time, also while one summand never returns.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from wms_symbolic.data.effort import Effort
    from wms_symbolic.network.parts import Rule, Summand

_BOOKED_ROUNDS = 509  # a listing books fewer to the summand that completes them, which saves time


class Counts(Protocol):
    """What a ledger reads of its meter."""

    work: int
    effort: Effort


class Runs:
    """How often a listing has run one program of a summand."""

    __slots__ = ("count", "price", "summand")

    def __init__(self, summand: Summand, price: int) -> None:
        self.summand = summand
        self.price = price
        self.count = 0


class Images:
    """The work on images under some steps: those of rules, or of other such accounts together."""

    __slots__ = ("sources", "work")

    def __init__(self, sources: tuple[Rule | Images, ...] = ()) -> None:
        self.sources = sources
        self.work = 0


class Ledger:
    def __init__(self, meter: Counts) -> None:
        self._meter = meter
        self.rows: dict[Summand, int] = defaultdict(int)
        self.guarded: dict[Summand, int] = defaultdict(int)
        self.data: dict[Summand, int] = defaultdict(int)
        """Rounds of loops, recursions and searches, which have their own price."""
        self.runs: list[Runs] = []
        self.listing = 0
        """All work of listings, which includes their `runs`."""
        self.rounds = 0
        """The fixed price of the rounds of learning."""
        self.ordering = 0
        self.unshared = 0
        """Work on images that is for all rules together, such as the walks of saturation."""
        self.images: dict[tuple[Rule | Images, ...], Images] = {}
        self.due = 0
        """A listing calls `book` once the effort's rounds have passed this."""
        self._account: dict[Summand, int] | None = None
        self._work = 0
        self._data: int | None = None

    def runs_of(self, summand: Summand, price: int) -> Runs:
        self.runs.append(runs := Runs(summand, price))
        return runs

    def images_of(self, sources: Iterable[Rule | Images]) -> Images:
        key = tuple(dict.fromkeys(sources))
        if key not in self.images:
            self.images[key] = Images(key)
        return self.images[key]

    def begin(self, summand: Summand | None, account: dict[Summand, int] | None = None) -> None:
        """From now on, data counts for the effort's `subject`, and work goes to this account."""
        meter, effort = self._meter, self._meter.effort
        self._account, self._work = account, meter.work
        self._data, self.due = effort.rounds + effort.spent, effort.rounds + _BOOKED_ROUNDS
        effort.subject = summand

    def book(self) -> None:
        summand, work, data = self.open()
        self.begin(summand, self._account)
        if summand is not None:
            self.data[summand] += data
            if self._account is not None:
                self._account[summand] += work

    def end(self) -> None:
        self.book()
        self._data = self._meter.effort.subject = None

    def accounts(self) -> tuple[dict[Summand, int], ...]:
        """Copies of `rows`, `guarded` and `data`, with what is not yet booked."""
        account, (summand, work, data) = self._account, self.open()
        copies = []
        for own in self.rows, self.guarded, self.data:
            copies.append(copy := dict(own))
            if summand is not None:
                more = data if own is self.data else work if own is account else 0
                copy[summand] = copy.get(summand, 0) + more
        return tuple(copies)

    def open(self) -> tuple[Summand | None, int, int]:
        """The summand that is being evaluated, with its work and data that are not yet booked."""
        meter, effort, start = self._meter, self._meter.effort, self._data
        if start is None:
            return effort.subject, 0, 0
        work = 0 if self._account is None else meter.work - self._work
        return effort.subject, work, effort.rounds + effort.spent - start
