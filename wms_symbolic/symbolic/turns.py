"""Chooses between the search state by state and the one on BDDs, by letting them take turns.

The listing starts, and finishes most small models alone. After that the work is shared by odds,
which favour the search that finds more states for its work:

    listing: 9,000 states for work 30,000;  BDDs: 900 for 30,000     -> BDDs get a small share
    listing: 9,000 states for work 30,000;  BDDs: 900,000 for 30,000 -> BDDs get nearly all

Whichever finishes, the result is a BDD. That of a listing is built when it is first asked for.
"""

from __future__ import annotations

import sys
from math import inf
from typing import TYPE_CHECKING, Protocol

from wms_symbolic.errors import InputError
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Summand
from wms_symbolic.symbolic.bdd.engine import create
from wms_symbolic.symbolic.learning.faults import Fault
from wms_symbolic.symbolic.packed.packed_search import PackedSearch
from wms_symbolic.symbolic.packed.packing import Packing
from wms_symbolic.system.monitor import Monitor, Progress

if TYPE_CHECKING:
    from wms_symbolic.symbolic.profiling.diagram_figures import DiagramFigures
    from wms_symbolic.symbolic.profiling.listed_figures import ListedFigures
    from wms_symbolic.symbolic.saving.snapshots import Snapshot
    from wms_symbolic.symbolic.symbolic_search import SymbolicSearch


def strategies() -> list[str]:
    from wms_symbolic.symbolic.search.strategies import STRATEGIES

    return [*STRATEGIES, "explicit"]


class Search(Protocol):
    work: int
    """What it has taken so far."""

    def advance(self, end: float, limit: float) -> bool:
        """Tell whether all is found. It pauses once the meter's total is `end`, or its own `work`
        is `limit`. Only the latter may have an influence on how it goes on.
        """

    def found(self) -> int: ...
    def progress(self) -> Progress: ...

    def recover(self) -> None:
        """Mend what an interruption left."""


class Turns:
    def __init__(self, network: Network, engine: str, strategy: str, monitor: Monitor) -> None:
        if strategy not in ("auto", "explicit") and strategy not in strategies():
            hint = f"the strategies are {', '.join(strategies())}"
            raise InputError(f"unknown strategy `{strategy}`", hint=hint)
        self._network = network
        self._monitor = monitor
        self._meter = monitor.meter
        self._is_forced = strategy == "explicit"
        self._engine = engine
        self._strategy = "auto" if self._is_forced else strategy
        self._room = min(self._meter.tuning.listing_bytes, monitor.memory_ceiling // 2)
        self._may_list = self._is_forced or (strategy == "auto" and self._room > 0)
        self.listing: PackedSearch | None = None
        self.used: set[Summand] = set()
        """The summands that had a step in the listing, which they outlive."""
        self._symbolic: SymbolicSearch | None = None
        self._copy: SymbolicSearch | None = None
        """Made from the listing."""
        self._shown: SymbolicSearch | None = None
        """What `diagrams` gives until the search goes on."""
        self._turn: tuple[Search, float] | None = None
        self._most = 0
        """The states that the symbolic search had after its best turn."""
        self._known = 1
        """A lower bound that outlives a listing or an attempt that is given up."""
        self._favours_listing = True
        if engine != "oxidd":
            create(engine, 1 << 4, 1 << 10)  # one that is not there is reported at once

    def proceed(self, work: float) -> bool:
        """Search for about so much work, and tell whether all is reached."""
        end = self._meter.total + work
        self._shown = None
        while True:
            search, limit = self._turn = self._turn or self._next_turn()
            if self._advance(search, end, limit):
                self._finish(search)
                return True
            if search.work >= limit or (self.listing is not None and self.listing.failed):
                self._turn = None
            if self._meter.total >= end:
                return False

    def diagrams(self) -> SymbolicSearch:
        """The BDDs of the search that has more states."""
        if self._shown is None:
            listing = self.listing
            if listing is None or listing.found() == 1 or listing is not self._leader():
                self._shown = self._started()
            else:
                # Looks at a listing that is under way must not cost more than the listing.
                if self._copy is None or 2 * self._copy.found() < listing.found():
                    with self._monitor.allowing(inf):  # all tasks need it, and it cannot pause
                        self._copy = self._adopt(listing, listing.found())
                self._shown = self._copy
        return self._shown

    @property
    def is_only_listed(self) -> bool:
        """No BDD has been built from the listing yet."""
        return self.listing is not None and self._copy is None

    @property
    def rival(self) -> SymbolicSearch | None:
        """The search on BDDs, if it has begun."""
        return self._symbolic

    def found(self) -> int:
        if (leader := self._leader()) is not None:
            self._known = max(self._known, leader.found())
        return self._known

    def patience(self) -> int:
        """For whole values near the initial state, where they mostly beat this search's cells."""
        tuning, symbolic = self._meter.tuning, self._symbolic
        if symbolic is None or not symbolic.race.has_divided:
            return tuning.sparse_work
        learning = symbolic.race.attempt.run.learning_work
        return min(tuning.sparse_patience * learning, tuning.sparse_work)

    def progress(self) -> Progress:
        leader = self._leader()
        return Progress(1) if leader is None else leader.progress()

    def figures(self) -> ListedFigures | DiagramFigures:
        """Of the search that has more states."""
        return self._figures(self._leader())

    def room(self) -> dict[tuple[int, int], int]:
        return {} if self._symbolic is None else self._figures(self._symbolic).room()

    def values_met(self, work: float) -> dict[tuple[int, int], int]:
        """The most in either search, as far as so much work can count them."""
        found: dict[tuple[int, int], int] = {}
        for search in (self.listing, self._symbolic):
            met = {} if search is None else self._figures(search).met(work)
            found |= {place: n for place, n in met.items() if n > found.get(place, 0)}
        return found

    def recover(self) -> None:
        for search in (self.listing, self._symbolic, self._copy):
            if search is not None:
                search.recover()

    def snapshot(self, complete: bool, share: float = 1) -> Snapshot:
        """It changes nothing, and is right wherever the searches were interrupted."""
        from wms_symbolic.symbolic.saving.saved_listings import take_listing
        from wms_symbolic.symbolic.saving.snapshots import Snapshot

        listing, symbolic = self.listing, self._symbolic
        if listing is not None and listing.expanded == listing.found():
            return Snapshot(True, take_listing(listing), None)
        if listing is None and symbolic is None:
            aside = Turns(self._network, self._engine, self._strategy, Monitor())
            aside._started()
            return aside.snapshot(False)
        listed = take_listing(listing, share) if listing else None
        return Snapshot(complete, listed, symbolic.snapshot() if symbolic else None, self._may_list)

    def restore(self, snapshot: Snapshot) -> None:
        """Before any search. The strategy may be another than the one that found these states."""
        from wms_symbolic.symbolic.saving.saved_listings import restore_listing

        lists, self._known = self._may_list, snapshot.states
        self._may_list &= snapshot.listing is None and (snapshot.may_list or self._is_forced)
        if snapshot.diagram is not None:
            self._symbolic = self._make(snapshot)
        if snapshot.listing is not None:
            listing = self.listing = restore_listing(snapshot.listing, self._network, self._monitor)
            self.used = listing.used
            if not (lists or snapshot.complete):
                if self._leader() is listing:
                    self._symbolic = self._adopt(listing, listing.found())
                self._drop(listing)

    def _advance(self, search: Search, end: float, limit: float) -> bool:
        try:
            return search.advance(end, limit)
        except Fault:
            if self.listing is not None:  # the trace must be sought in the BDDs that have the error
                self._drop(self.listing)
            raise

    def _leader(self) -> PackedSearch | SymbolicSearch | None:
        listing, symbolic = self.listing, self._symbolic
        if listing is None or symbolic is None:
            return listing or symbolic
        return listing if listing.found() > symbolic.found() else symbolic

    def _make(self, saved: Snapshot | None = None) -> SymbolicSearch:
        """A model that is only listed never imports all this."""
        from wms_symbolic.symbolic.symbolic_search import SymbolicSearch

        return SymbolicSearch(self._network, self._engine, self._strategy, self._monitor, saved)

    def _started(self) -> SymbolicSearch:
        self._symbolic = self._symbolic or self._make()
        return self._symbolic

    def _adopt(self, listing: PackedSearch, count: int) -> SymbolicSearch:
        search = self._make()
        search.adopt(listing.packing, listing.states[:count])
        return search

    def _finish(self, search: Search) -> None:
        self._turn = self._copy = None
        if self.listing is search:
            self._meter.decide(f"listed all {search.found():,} states, for work {search.work:,}")
            self._symbolic = None
            self.listing.close()
        elif self.listing is not None:
            self._drop(self.listing)

    def _next_turn(self) -> tuple[Search, float]:
        tuning, agents = self._meter.tuning, len(self._network.agents)
        if self._may_list:
            lead = agents * tuning.lead_per_agent
            if agents >= tuning.many_agents and not self._is_forced and self._started().work < lead:
                return self._started(), lead
            self._meter.decide("start to list the states one by one")
            self.listing, self._may_list = PackedSearch(self._network, self._monitor), False
            self.used = self.listing.used
        listing = self.listing
        if listing is not None and listing.failed:
            # Learning meets the same error, and finds its trace.
            self._symbolic = self._adopt(listing, listing.expanded + 1)
            self._drop(listing)
        elif listing is not None and not self._is_forced:
            self._most = max(self._most, self._symbolic.found() if self._symbolic else 0)
            self._drop_if_too_large(listing)
        if self.listing is None or listing is None:
            return self._started(), inf
        if self._is_forced:
            return listing, inf
        spent = self._symbolic.work if self._symbolic else 0
        due = self._odds(listing, spent) * listing.work if listing.expanded else 0
        if due < max(spent, tuning.least_turn):
            return listing, max(tuning.turn_growth * listing.work, tuning.least_turn / 2)
        return self._started(), max(tuning.turn_growth * spent, spent + tuning.least_turn)

    def _drop_if_too_large(self, listing: PackedSearch) -> None:
        states = max(min(self._most, sys.maxsize), listing.found())
        if listing.bytes_for(states) > self._room:
            self._meter.decide(
                f"stop listing at {listing.found():,} states: there are at least {states:,}, "
                f"which would take over {self._room >> 20:,} MiB"
            )
            self._drop(listing)

    def _drop(self, listing: PackedSearch) -> None:
        self._known = max(self._known, listing.found())
        self.listing = self._copy = None
        listing.discard()

    def _odds(self, listing: PackedSearch, spent: int) -> float:
        """How much work the symbolic search is due for each unit of the listing's."""
        tuning, found = self._meter.tuning, listing.found()
        pace = self._most / max(spent, 1) * listing.work / found / tuning.even_pace
        # While most listed states still wait for their turn, the end is far off.
        breadth = (found - listing.expanded) / listing.expanded
        hope = min(breadth**2, 1 / tuning.least_odds if spent < tuning.opening_work else 1)
        if 0 < spent < tuning.cell_opening_work and self._started().has_cells:
            hope = max(hope, 2)
        odds = max(tuning.least_odds, hope, pace, pace**2)
        if (odds < 1) != self._favours_listing:
            self._favours_listing = odds < 1
            self._meter.decide(
                f"favour {'the listing' if odds < 1 else 'BDDs'}: {found:,} states are listed for "
                f"work {listing.work:,}, of which {found - listing.expanded:,} wait; BDDs have "
                f"{self._most:,} for {spent:,}"
            )
        return odds

    def _figures(
        self, search: PackedSearch | SymbolicSearch | None
    ) -> ListedFigures | DiagramFigures:
        from wms_symbolic.symbolic.profiling.listed_figures import ListedFigures

        if search is None:
            return ListedFigures(Packing(self._network), [0])
        if isinstance(search, PackedSearch):
            return ListedFigures(search.packing, search.states)
        from wms_symbolic.symbolic.profiling.diagram_figures import DiagramFigures

        return DiagramFigures(search.race.leader().run)
