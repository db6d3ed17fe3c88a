"""Chooses how a job is learnt: row by row, or over all values of its slots at once.

Rows cost the same each, and a guarded evaluation about the same however many rows it covers. So a
job takes rows until they have cost as much as a guarded evaluation would, and then tries one.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from time import thread_time
from typing import TYPE_CHECKING

from wms_symbolic.data.values import Value
from wms_symbolic.language.terms import Sort
from wms_symbolic.symbolic.cells import Place
from wms_symbolic.symbolic.encoding import Encoding, Growth
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.jobs import Job
from wms_symbolic.symbolic.monitor import Monitor
from wms_symbolic.symbolic.slots import Owner

if TYPE_CHECKING:
    from wms_symbolic.symbolic.guarded_summands import GuardedSummands

BATCH = 2000  # rows between two looks at the limits
SPLIT_VALUES = 200  # a variable with fewer values stays whole
FIRST_ROWS = 100  # rows of a job before its first guarded evaluation
_ROW_OVERHEAD = 4e-6  # seconds to read a row from a BDD and to enter its result
WIDE = 4  # new values per round, below which the search is too narrow for cells to pay
DENSE = 2  # values per cell, if values use nearly all cells
SPARSE = 16  # and if they do not
_MANY_CELLS = 20
_LEAST_BUDGET = 0.02


class Split(Exception):
    """These variables have so many values that they are better held in cells."""

    def __init__(self, samples: dict[Owner, Sequence[Value]], cells: int) -> None:
        self.samples = samples
        self.large = list(samples) if cells > _MANY_CELLS else []
        """They must lie below the variables that may select a cell, or a guard takes 2^n nodes."""


class _Account:
    def __init__(self, rows: float) -> None:
        self.credit = rows
        """Rows still to take before the next guarded evaluation."""
        self.row_seconds = 2e-5
        self.budget = _LEAST_BUDGET


class Methods:
    def __init__(
        self, encoding: Encoding, monitor: Monitor, settle: Callable[[], Sequence[Growth]]
    ) -> None:
        self._encoding = encoding
        self._monitor = monitor
        self._settle = settle
        self.rounds = 0
        self._accounts: dict[Job, _Account] = {}
        self._next_look: dict[Place, int] = {}
        self._guarded: GuardedSummands | None = None

    def advance(self, job: Job, seen: Sequence[Bdd]) -> None:
        """Learn some of what the job has to do. `seen` has each agent's reached local states."""
        view = job.view
        for place in view.places:
            if len(place.root.slot.values) >= self._next_look.get(place, SPLIT_VALUES):
                self._consider(place, seen[view.agent])
        carries = self._encoding.network.evaluator.carrier.is_active
        if len(view.slots) <= 2 or carries or job.program.cost == math.inf:
            job.run_rows(BATCH, self._settle)
            return
        account = self._accounts.get(job)
        if account is None:
            in_cells = any(place.root.shape for place in view.places)
            account = self._accounts[job] = _Account(0 if in_cells else FIRST_ROWS)
        wanted = view.count(job.todo)
        if wanted > account.credit:
            self._all_at_once(job, seen, account, wanted)
        else:
            rows, seconds = job.run_rows(BATCH, self._settle)
            account.credit -= rows
            account.row_seconds = (account.row_seconds + seconds) / 2

    def _all_at_once(self, job: Job, seen: Sequence[Bdd], account: _Account, wanted: int) -> None:
        if self._guarded is None:
            from wms_symbolic.symbolic.guarded_summands import GuardedSummands

            self._guarded = GuardedSummands(self._encoding, self._monitor, self._settle)
        row_seconds = account.row_seconds + _ROW_OVERHEAD * len(job.view.slots) / 4
        start = thread_time()
        budget = max(account.budget, min(wanted, 10**12) * row_seconds)
        finished = self._guarded.learn(job, seen, start + budget)
        seconds = thread_time() - start
        if finished and job.todo == self._encoding.engine.false:
            account.credit = seconds / row_seconds / 4
            return
        # What is left has no value or was too costly, and trying again would not help.
        account.budget = 2 * max(account.budget, seconds)
        account.credit = account.budget / row_seconds
        for _ in range(0, min(wanted, int(account.credit) + 1), BATCH):
            if job.todo != self._encoding.engine.false:
                self._monitor.check()
                job.run_rows(BATCH, self._settle)

    def _consider(self, place: Place, seen: Bdd) -> None:
        """Split the variable if it has far more values than cells, and with it those like it."""
        root = place.root
        self._next_look[place] = len(root.slot.values) * 5 // 4 + 1
        if (
            self._encoding.frozen
            or root.shape is not None
            or self._encoding.shapes.of(root.sort) is None
        ):
            return
        others = set(self._encoding.slots_of(root.slot.owner[0])) - {root.slot}
        reached = root.slot.branches(
            self._encoding.engine.exists(seen, self._encoding.cube(others))
        )
        if len(reached) < max(SPLIT_VALUES / 2, WIDE * self.rounds):
            return
        values = root.slot.values
        sample = values[:: 1 + len(values) // 500]
        paths = [path for value in sample for path in self._paths(value, root.sort)]
        cells = set(paths)
        is_dense = len(paths) >= 0.8 * len(cells) * len(sample)
        if len(values) >= len(cells) * (DENSE if is_dense else SPARSE):
            roots = (other.root for places in self._encoding.places for other in places[1:])
            raise Split(
                {
                    other.slot.owner: other.slot.values
                    for other in roots
                    if other.sort == root.sort
                    and other.shape is None
                    and 2 * len(other.slot.values) >= SPLIT_VALUES
                },
                len(cells),
            )

    def _paths(self, value: Value, sort: Sort) -> Iterator[tuple[object, ...]]:
        yield ()
        shape = self._encoding.shapes.of(sort)
        if shape is not None:
            for key, part in shape.take_apart(value)[1].items():
                for path in self._paths(part, shape.part_sort(key)):
                    yield key, *path
