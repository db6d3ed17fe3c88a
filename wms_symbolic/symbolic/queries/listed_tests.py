"""Tests a condition on the states of a listing as they come, and builds no diagram for that.

x < 9 && y != z     evaluates `x < 9` once for each x, and `y != z` once for each y and z
"""

from collections.abc import Iterable

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import DEAD
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.terms import Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, conjuncts, free_variables
from wms_symbolic.symbolic.packed.packed_search import PackedSearch
from wms_symbolic.symbolic.packed.packing import Field
from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.transition_system import Expression


class ListedTest:
    def __init__(self, listing: PackedSearch, expression: Expression, evaluator: Evaluator) -> None:
        self._listing = listing
        fields, places = listing.packing.fields, expression.places
        self._parts = []
        for read, terms in grouped(conjuncts(expression.term), free_variables).items():
            order = sorted(read, key=places.__getitem__)
            own = {variable: fields[places[variable][0]][places[variable][1]] for variable in order}
            self._parts.append(_Part(conjunction(terms), own, evaluator))
        self._passed = 0

    def holds(self, monitor: Monitor) -> bool:
        """In all states that are listed so far. Raises EvaluationError where it has no value."""
        states, meter = self._listing.states, monitor.meter
        while self._passed < len(states):
            amount = min(self._passed + 1, meter.tuning.listing_slice)
            some = states[self._passed : self._passed + amount]
            for part in self._parts:
                monitor.check()
                keys = part.untried(some)
                meter.work += len(some) // 8 + len(keys) * (1 + len(part.fields))
                if not part.holds(keys):
                    return False
            self._passed += len(some)
        return True


class _Part:
    """A *key* is a state with all fields cleared but those that the term reads."""

    def __init__(self, term: Term, fields: dict[Variable, Field], evaluator: Evaluator) -> None:
        self.fields = fields
        self._term = term
        self._evaluator = evaluator
        self._compiled = evaluator.compile(term, tuple(fields))
        self._passed: set[int] = set()

    def untried(self, states: Iterable[int]) -> list[int]:
        mask = sum(field.mask for field in self.fields.values())
        return list({state & mask for state in states} - self._passed)

    def holds(self, keys: list[int]) -> bool:
        fields = self.fields.values()
        if not fields:
            return bool(self._compiled())
        columns = [[values[key & mask] for key in keys] for values, mask in map(_coding, fields)]
        may_be_dead = any(None in field.codes for field in fields)
        if not all(map(self._lazily if may_be_dead else self._compiled, *columns)):
            return False
        self._passed.update(keys)
        return True

    def _lazily(self, *row: Value | None) -> Value:
        if None not in row:
            return self._compiled(*row)
        values = (DEAD if value is None else value for value in row)
        return self._evaluator.value_with_residues(
            self._term, dict(zip(self.fields, values, strict=True))
        )


def _coding(field: Field) -> tuple[dict[int, Value | None], int]:
    return field.values, field.mask
