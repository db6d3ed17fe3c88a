"""Books the work that the meter counts to the summands and rules that caused it.

    ledger.begin(program, ledger.rows); meter.work += 15; ledger.end()  ->  15 for its summand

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
    from wms_symbolic.network.programs.summand_programs import Program


class Counts(Protocol):
    """What a ledger reads of its meter."""

    work: int
    effort: Effort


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
        self.images: dict[tuple[Rule | Images, ...], Images] = {}
        self.unshared = 0
        """Work on images that is for all rules together, such as the walks of saturation."""
        self.listing = 0
        """The work of listings that is not in `rows`."""
        self.making: dict[tuple[int, int], int] = defaultdict(int)
        """A listing's work on new values, by the place whose values have the most elements."""
        self.rounds = 0
        """The fixed price of the rounds of learning."""
        self.ordering = 0
        self._account: dict[Summand, int] | None = None
        self._work = 0
        self._data: int | None = None

    def images_of(self, sources: Iterable[Rule | Images]) -> Images:
        key = tuple(dict.fromkeys(sources))
        if key not in self.images:
            self.images[key] = Images(key)
        return self.images[key]

    def begin(self, subject: Program | None, account: dict[Summand, int] | None) -> None:
        """Until `end`, data counts for the effort's `subject`, and so does work in this account."""
        meter, effort = self._meter, self._meter.effort
        self._account, self._work, self._data = account, meter.work, effort.rounds + effort.spent
        effort.subject = subject

    def end(self) -> None:
        summand, work, data = self.open()
        self._data = self._meter.effort.subject = None
        if summand is not None:
            self.data[summand] += data
            if self._account is not None:
                self._account[summand] += work

    def book(self, summand: Summand) -> None:
        """Give it the data since the last time, between `begin` and `end`."""
        effort, before = self._meter.effort, self._data
        if before is not None:
            self._data = effort.rounds + effort.spent
            self.data[summand] += self._data - before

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
        summand = None if (subject := effort.subject) is None else subject.summand
        if start is None:
            return summand, 0, 0
        work = 0 if self._account is None else meter.work - self._work
        return summand, work, effort.rounds + effort.spent - start
