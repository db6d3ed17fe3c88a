"""Chooses how a lesson is learnt: row by row, or over all values of its slots at once.

Rows cost the same each, and a guarded evaluation about the same however many rows it covers. So a
lesson takes rows until they have cost a good part of a guarded evaluation, and then tries one,
which is given up when it has cost as much as the rows would.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from wms_symbolic.network.programs.summand_programs import Program
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.layout import Encoding, Growth
from wms_symbolic.symbolic.encoding.shapes import NUMBER
from wms_symbolic.symbolic.learning.lessons import Lesson
from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.tuning import Tuning

if TYPE_CHECKING:
    from wms_symbolic.symbolic.learning.guarded_lessons import GuardedSummands


class _Account:
    def __init__(self, tuning: Tuning, rows: int, slots: int) -> None:
        self.row_work: float = tuning.row_price + tuning.slot_price
        self.credit: float = rows * self.row_work
        """The work still to spend on rows before the next guarded evaluation."""
        self.budget: float = max(tuning.guarded_work, tuning.guarded_work_per_slot * slots)


class Methods:
    def __init__(
        self, encoding: Encoding, monitor: Monitor, settle: Callable[[], Sequence[Growth]]
    ) -> None:
        self._encoding = encoding
        self._monitor = monitor
        self._meter = monitor.meter
        self._settle = settle
        self._accounts: dict[Lesson, _Account] = {}
        self._guarded: GuardedSummands | None = None
        self._logged: dict[Program, bool] = {}

    def advance(self, lesson: Lesson, seen: Sequence[Bdd]) -> None:
        """Learn some of what the lesson has to do. `seen` has each agent's reached local states."""
        view, tuning = lesson.view, self._meter.tuning
        if len(view.slots) <= 2 or lesson.is_interpreted:
            self._run_rows(lesson)
            return
        account = self._accounts.get(lesson)
        if account is None:
            first = 0 if any(place.root.shape for place in view.places) else tuning.first_rows
            account = self._accounts[lesson] = _Account(tuning, first, len(view.slots))
        rows = min(view.count(lesson.todo), 10**12)
        if rows * account.row_work <= account.credit:
            self._rows(lesson, account)
        else:
            self._all_at_once(lesson, seen, account, rows)

    def _run_rows(self, lesson: Lesson) -> int:
        ledger = self._meter.ledger
        ledger.begin(lesson.program, ledger.rows)
        try:
            return lesson.run_rows(self._meter, self._settle)
        finally:
            ledger.end()

    def _rows(self, lesson: Lesson, account: _Account) -> None:
        start = self._meter.work
        rows = self._run_rows(lesson)
        work = self._meter.work - start
        account.credit -= work
        if any(place.root.shape is NUMBER for place in lesson.view.places):
            # Circuits also cover the values to come, each of which may cost rows a round.
            account.credit -= self._meter.tuning.round_price * len(self._encoding.slots)
        account.row_work += rows / (rows + 10) * (work / rows - account.row_work)

    def _all_at_once(
        self, lesson: Lesson, seen: Sequence[Bdd], account: _Account, rows: int
    ) -> None:
        if self._guarded is None:
            from wms_symbolic.symbolic.learning.guarded_lessons import GuardedSummands

            self._guarded = GuardedSummands(self._encoding, self._monitor, self._settle)
        start, empty = self._meter.work, self._encoding.engine.false
        budget = max(account.budget, rows * account.row_work)
        self._meter.ledger.begin(lesson.program, self._meter.ledger.guarded)
        try:
            done = self._guarded.learn(lesson, seen, start + budget) and lesson.todo == empty
        finally:
            self._meter.ledger.end()
        work = self._meter.work - start
        if self._logged.get(lesson.program) != done:
            self._logged[lesson.program] = done
            self._meter.decide(
                f"learn {lesson} {'all at once' if done else 'by rows'}: guarded evaluation "
                f"{'covers' if done else 'does not cover'} its rows ({rows:,}) for work {work:,}"
            )
        if done:
            # A row ties a step to all elements of a table, and those to come are known already.
            account.credit = 0 if lesson.view.is_foreseen else work / 2
            return
        # What is left has no value or was too costly, and trying again now would not help.
        account.credit = account.budget = 2 * max(account.budget, work)
        while lesson.todo != empty and account.credit > 0:
            self._monitor.check()
            self._rows(lesson, account)
