"""Lets the searches of a product take turns, by counted work.

    smallest subsets first, pair by pair      proves inclusion for an irregular model
    breadth first, pair by pair               finds a near flaw, also in an infinite model
    on sets, after the model is explored      does both for a huge model
    on sets, around the initial state         finds a near flaw where that exploration is long

The searches on sets get the more, the more states the exploration finds for its work.
"""

from math import inf

from wms_symbolic.checking.refining.listed_products import BreadthFirst, SmallestFirst
from wms_symbolic.checking.refining.near_products import NearProduct
from wms_symbolic.checking.refining.product_searches import ProductSearch, Run
from wms_symbolic.checking.refining.subset_automata import SubsetAutomaton
from wms_symbolic.checking.refining.symbolic_products import SymbolicProduct
from wms_symbolic.checking.refining.weak_routes import WeakRoutes
from wms_symbolic.network.weak_rules import WeakRules
from wms_symbolic.system.transition_system import StepError, TransitionSystem
from wms_symbolic.system.weak_graphs import GraphMaker

_NAMES = {
    SmallestFirst: "the search by smallest subsets",
    BreadthFirst: "the breadth-first search",
    SymbolicProduct: "the search on sets",
    NearProduct: "the search on sets near the start",
}


class ProductTurns:
    def __init__(
        self,
        space: TransitionSystem,
        model: WeakRules,
        automaton: SubsetAutomaton,
        make: GraphMaker,
    ) -> None:
        self._space = space
        self._meter = meter = space.monitor.meter
        self._explored = meter.work if space.found() > 1 else 0
        """The work that found the states from before."""
        routes, rules = WeakRoutes(space, model), model.visible
        self._broad = BreadthFirst(make(model, rules, False, meter), automaton, routes, meter)
        self._symbolic = SymbolicProduct(routes, automaton)
        deciding = SmallestFirst(make(model, rules, True, meter), automaton, meter)
        self._looking = NearProduct(space, model, automaton)
        self._searches: list[ProductSearch] = [self._broad, deciding, self._symbolic, self._looking]
        self._room = min(meter.tuning.listing_bytes, space.monitor.memory_ceiling // 2)
        self._has_flaw = False
        self._found = space.found()

    def run(self) -> Run | None:
        tuning = self._meter.tuning
        while True:
            self._space.monitor.check()
            search = min(self._searches, key=self._due)
            amount = tuning.listing_slice * min(1 + search.work // tuning.symbolic_opening, 16)
            if search is self._symbolic:
                amount = max(tuning.look_work, search.work // 4)
            try:
                is_done = self._advance(search, amount)
            except StepError as error:
                return self._nearer_than(error)
            if search.has_flaw and not self._has_flaw:
                self._decide(search, "finds that there is a flaw")
                self._has_flaw = self._symbolic.has_flaw = True
                self._searches = [s for s in self._searches if not isinstance(s, SmallestFirst)]
            if is_done and (search.run is not None or not search.has_flaw):
                self._decide(search, "has a shortest trace" if search.run else "finds no flaw")
                return search.run
            self._drop_if_too_large()

    def _advance(self, search: ProductSearch, amount: int) -> bool:
        start, was_complete = self._meter.work, self._space.complete
        is_done = search.advance(amount)
        search.work += max(1, self._meter.work - start)
        if search is self._symbolic and not was_complete:
            self._found = self._space.found()
        return is_done

    def _due(self, search: ProductSearch) -> float:
        """The least goes next. A search has an opening, and then its share of the work."""
        tuning = self._meter.tuning
        if search is self._broad and not self._has_flaw:
            return (search.work - tuning.near_opening) / tuning.side_share
        if search is self._looking:
            is_over = self._space.complete or self._looking.has_failed
            lead = tuning.looking_start + search.work / tuning.looking_share - self._symbolic.work
            return inf if is_over or lead > 0 or not self._space.network.repertoire.is_light else 0
        if search is not self._symbolic:
            return search.work
        pace = min(self._found, 1 << 60) / (1 + self._explored + search.work)
        odds = min(max(pace**2, tuning.side_share), 1 / tuning.side_share)
        opening = tuning.narrow_opening if self._broad.is_narrow else tuning.symbolic_opening
        if search.work < opening and not self._space.complete:
            odds = max(odds, 2)
        return tuning.near_opening + search.work / odds

    def _nearer_than(self, error: StepError) -> Run:
        """The exploration has met an error of the model, but a flaw may come before it."""
        if self._broad in self._searches:
            tuning = self._meter.tuning
            for _ in range(tuning.extra_work // tuning.listing_slice):
                self._space.monitor.check()
                if self._broad.advance(tuning.listing_slice):
                    break
        if self._broad.run is None:
            raise error
        return self._broad.run

    def _drop_if_too_large(self) -> None:
        listed = [s for s in self._searches if isinstance(s, BreadthFirst | SmallestFirst)]
        if listed and sum(search.bytes for search in listed) > self._room:
            largest = max(listed, key=lambda search: search.bytes)
            self._decide(largest, f"stops at {largest.pairs:,} pairs, for lack of memory")
            self._searches.remove(largest)
            largest.discard()

    def _decide(self, search: ProductSearch, what: str) -> None:
        self._meter.decide(f"{_NAMES[type(search)]} {what}, after work {search.work:,}")
