"""Counts the work of a run, so that its decisions need no clock, and logs those decisions.

One unit is about what building one BDD node takes, and some millions take a second. The count
follows from the model alone: from sizes of diagrams and numbers of rows, never from a library's
caches or garbage. So the same input gives the same run, on a busy machine too.

Pauses go by `total`, which adds the work on data. That has no say in the way of a search, since a
model remembers the results of its maps, and its second space would then take another way.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from typing import TypeVar

from wms_symbolic.data.effort import Effort
from wms_symbolic.system.ledger import Ledger
from wms_symbolic.system.tuning import TUNING

_Diagram = TypeVar("_Diagram")


class Meter:
    """Whoever does work adds its price to `work`."""

    def __init__(self) -> None:
        self.tuning = TUNING
        self.work = 0
        self.effort = Effort()
        """That of the model's evaluator."""
        self.elements = 0
        """In the values that were found, such as long lists."""
        self.ledger = Ledger(self)
        self.deadline = inf
        """The total after which the present task is overdue."""
        self.log: Callable[[str], None] = lambda _: None
        self._draw = self._other_draw = 1

    @property
    def total(self) -> float:
        data = self.effort.spent + self.effort.rounds + self.elements
        return self.work + data * self.tuning.data_price

    def sample(self, size: Callable[[_Diagram], int], diagram: _Diagram) -> int:
        """Mostly 0, but the diagram's size on average. Draws do not follow the period of a loop."""
        self._draw = self._draw * 75 % 65_537
        return 0 if self._draw % self.tuning.sampling else self.tuning.sampling * size(diagram)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For other work in a pause of the search, which then goes on with the same draws."""
        self._draw, self._other_draw = self._other_draw, self._draw
        try:
            yield
        finally:
            self._draw, self._other_draw = self._other_draw, self._draw

    def decide(self, decision: str) -> None:
        """Log a decision, which gives the counts behind it."""
        self.log(f"at work {self.work:,}: {decision}")
