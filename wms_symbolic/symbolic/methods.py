"""Chooses how a job is learnt: row by row, or over all values of its slots at once.

Rows cost the same each, and a guarded evaluation about the same however many rows it covers. So a
job takes rows until they have cost a good part of a guarded evaluation, and then tries one, which
is given up when it has cost as much as the rows would.
"""

import math
from collections.abc import Callable, Sequence
from time import thread_time
from typing import TYPE_CHECKING

from wms_symbolic.symbolic.encoding import Encoding, Growth
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.jobs import Job
from wms_symbolic.symbolic.monitor import Monitor

if TYPE_CHECKING:
    from wms_symbolic.symbolic.guarded_summands import GuardedSummands

FIRST_ROWS = 100  # of a job on whole variables, before its first guarded evaluation
_BATCH = 1000  # rows between two looks at the limits
_ROW_SECONDS = 2e-5  # until they are measured
_LEAST_BUDGET = 0.02
_BUDGET_PER_SLOT = 0.003


class _Account:
    def __init__(self, rows: int, slots: int) -> None:
        self.credit = rows * _ROW_SECONDS
        """Seconds still to spend on rows before the next guarded evaluation."""
        self.row_seconds = _ROW_SECONDS
        self.budget = max(_LEAST_BUDGET, _BUDGET_PER_SLOT * slots)


class Methods:
    def __init__(
        self, encoding: Encoding, monitor: Monitor, settle: Callable[[], Sequence[Growth]]
    ) -> None:
        self._encoding = encoding
        self._monitor = monitor
        self._settle = settle
        self._accounts: dict[Job, _Account] = {}
        self._guarded: GuardedSummands | None = None

    def advance(self, job: Job, seen: Sequence[Bdd]) -> None:
        """Learn some of what the job has to do. `seen` has each agent's reached local states."""
        view = job.view
        # Only rows know how to search for unbounded variables, and to carry stuck terms along.
        carries = self._encoding.network.evaluator.carrier.is_active
        if len(view.slots) <= 2 or carries or job.program.cost == math.inf:
            job.run_rows(_BATCH, self._settle)
            return
        account = self._accounts.get(job)
        if account is None:
            in_cells = any(place.root.shape for place in view.places)
            account = self._accounts[job] = _Account(0 if in_cells else FIRST_ROWS, len(view.slots))
        expected = min(view.count(job.todo), 10**12) * account.row_seconds
        if expected <= account.credit:
            self._rows(job, account)
        else:
            self._all_at_once(job, seen, account, expected)

    def _rows(self, job: Job, account: _Account) -> None:
        start = thread_time()
        rows = job.run_rows(_BATCH, self._settle)
        seconds = thread_time() - start
        account.credit -= seconds
        weight = rows / (rows + 10)
        account.row_seconds += weight * (seconds / rows - account.row_seconds)

    def _all_at_once(self, job: Job, seen: Sequence[Bdd], account: _Account, rows: float) -> None:
        """`rows` are the seconds that it would take by rows."""
        if self._guarded is None:
            from wms_symbolic.symbolic.guarded_summands import GuardedSummands

            self._guarded = GuardedSummands(self._encoding, self._monitor, self._settle)
        start, empty = thread_time(), self._encoding.engine.false
        finished = self._guarded.learn(job, seen, start + max(account.budget, rows))
        seconds = thread_time() - start
        if finished and job.todo == empty:
            account.credit = seconds / 2
            return
        # What is left has no value or was too costly, and trying again now would not help.
        account.credit = account.budget = 2 * max(account.budget, seconds)
        while job.todo != empty and account.credit > 0:
            self._monitor.check()
            self._rows(job, account)
