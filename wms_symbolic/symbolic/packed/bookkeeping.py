"""Books a listing's work to its summands, whose runs are too quick to be booked one by one.

Only in some slices are the runs counted, and those stand for the slices in between:

    work 3,000 counted: up 2,000, down 500;  then 27,000 not counted  ->  up 20,000, down 5,000

A run that may loop can cost any amount, so what such loops take is booked in every slice.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from wms_symbolic.data.values.equation_index import Equations
from wms_symbolic.language.trees.terms import Binder, Literal, Symbol, Variable
from wms_symbolic.language.trees.traversal import children, subterms
from wms_symbolic.network.programs.summand_programs import Program
from wms_symbolic.symbolic.packed.packing import Field, Packing
from wms_symbolic.system.meter import Meter


class Run:
    """A program with its price. The listing calls whichever function `swap` was last given."""

    __slots__ = ("_effort", "count", "plain", "price", "summand", "swap")
    swap: Callable[[Callable[..., Any]], None]

    def __init__(self, program: Program, price: int, meter: Meter) -> None:
        self.summand = program.summand
        self.plain = program.run
        self.price = price
        self.count = 0
        self._effort = meter.effort

    def counted(self, *arguments: Any) -> Any:
        self.count += 1
        self._effort.subject = self
        rows = self.plain(*arguments)
        self._effort.subject = None
        return rows


class Bookkeeper:
    def __init__(self, equations: Equations, packing: Packing, meter: Meter) -> None:
        self._packing = packing
        self._equations = equations
        self._meter = meter
        self._runs: list[Run] = []
        self._is_counting = False
        self._start = self._listed = self._uncounted = 0
        self._map_loops = cache(self._map_may_loop)
        self.due = 0
        """After a run that may loop, call `book` if the effort's rounds have passed this."""

    def may_loop(self, program: Program) -> bool:
        """Whether it has a sum to try, a quantifier, or a map that has one or is recursive."""
        pending = program.summand.terms()
        for term in pending:  # the list grows while it is read
            if type(term) is Binder or (type(term) is Symbol and self._map_loops(term)):
                return True
            if type(term) not in (Literal, Variable):
                pending += children(term)
        return program.cost > 0

    def add(self, run: Run) -> None:
        self._runs.append(run)
        if self._is_counting:
            run.swap(run.counted)

    def begin(self) -> None:
        """The first slices are all counted, and later ever fewer."""
        meter, tuning = self._meter, self._meter.tuning
        gap = min(self._listed // tuning.first_samples, tuning.sample_gap)
        gap = max(gap, tuning.sample_gap_per_run * len(self._runs))
        if self._is_counting != (self._uncounted + tuning.listing_slice >= gap):
            self._is_counting = not self._is_counting
            for run in self._runs:
                run.swap(run.counted if self._is_counting else run.plain)
        self._start, self.due = meter.work, meter.effort.rounds + tuning.booked_rounds
        meter.ledger.begin(None, None)

    def book(self, run: Run) -> None:
        self.due = self._meter.effort.rounds + self._meter.tuning.booked_rounds
        self._meter.ledger.book(run.summand)

    def end(self) -> None:
        ledger, work = self._meter.ledger, self._meter.work - self._start
        ledger.end()
        ledger.listing += work
        self._listed += work
        self._uncounted += work
        if self._is_counting and work:
            for run in [run for run in self._runs if run.count]:
                share, run.count = run.price * run.count * self._uncounted // work, 0
                ledger.rows[run.summand] += share
                ledger.listing -= share
            self._uncounted = 0

    def made(self, weights: Mapping[Field, int], work: int) -> None:
        """Work on new values goes to the field whose values have the most elements."""
        if work < self._meter.tuning.listing_slice:
            self._meter.ledger.listing += max(work, 0)
            return
        heaviest = max(weights, key=weights.__getitem__)
        for agent, fields in enumerate(self._packing.fields):
            if heaviest in fields:
                self._meter.ledger.making[agent, fields.index(heaviest)] += work

    def _map_may_loop(self, symbol: Symbol) -> bool:
        equations = self._equations
        called = {symbol, *equations.reached_from(symbol)} if equations.of(symbol) else ()
        terms = (term for each in called for equation in equations.of(each) for term in equation)
        has_binder = any(type(part) is Binder for term in terms for part in subterms(term))
        return has_binder or any(map(equations.is_recursive, called))
