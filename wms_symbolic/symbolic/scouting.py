"""Runs ahead state by state where the search is deep and narrow.

A round of learning and images has a fixed cost, which a handful of new states does not repay.
"""

from collections import deque

from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.model import State
from wms_symbolic.symbolic.engine import Bdd
from wms_symbolic.symbolic.exploration import Exploration

NARROW_ROUNDS = 12  # in a row, before the first run ahead
_FEW_STATES = 32
_MOST_STATES = 4000


class Scout:
    def __init__(self, run: Exploration) -> None:
        self._run = run
        self._narrow_rounds = 0
        self._length = 32

    def ahead_of(self, known: Bdd) -> list[State]:
        """Reachable states beyond the reached ones, of which those in `known` lead nowhere new."""
        run = self._run
        fresh = run.reached & ~known
        self._narrow_rounds = self._narrow_rounds + 1 if run.count(fresh) <= _FEW_STATES else 0
        if self._narrow_rounds <= NARROW_ROUNDS:
            return []
        from wms_symbolic.network.stepper import Stepper

        stepper = Stepper(run.encoding.network)
        queue = deque(run.encoding.states(fresh))
        found = dict.fromkeys(queue)
        while queue and len(found) < self._length and len(queue) <= 4 * _FEW_STATES:
            run.monitor.check()
            try:
                successors = stepper.successors(queue.popleft())
            except EvaluationError:
                break  # learning meets it too, and reports it with a trace
            queue += (state for state in successors if state not in found)
            found.update(dict.fromkeys(successors))
        self._length = min(2 * self._length, _MOST_STATES)
        return list(found)
