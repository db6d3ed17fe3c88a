"""A projection of a set of states as a SymPy formula.

The formula is exact over all values of the variables' sorts, and not only in reachable states:
that of all reachable states is an invariant, and not just `True`.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import sympy  # type: ignore[import-untyped]

from wms_symbolic.api.conversions.factoring import Factoring, Junction, Test, Values
from wms_symbolic.api.conversions.sympy_symbols import Name, constant
from wms_symbolic.api.states.columns import Column
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import BOOL, INT, NAT, POS
from wms_symbolic.system.projections import projection
from wms_symbolic.system.transition_system import States, TransitionSystem

_ONE_NAME = re.compile(r"[\w.'@:#]+")


def formula(space: TransitionSystem, columns: Sequence[Column], states: States) -> Any:
    if states == space.empty:
        return sympy.false
    tuples = projection(space, [column.expression for column in columns], states)
    wordings = [_Wording(space, column) for column in columns]
    factoring = Factoring(lambda level, values: wordings[level].cost(values), space.monitor.check)

    def written(part: Test | Junction) -> Any:
        space.monitor.check()
        if isinstance(part, Test):
            return wordings[part.level].test(part.values)
        return (sympy.And if part.operator == "and" else sympy.Or)(*map(written, part.parts))

    return written(factoring.formula(tuples, tuple(range(len(columns)))))


class _Wording:
    """Says in few comparisons that a column has one of some values."""

    def __init__(self, space: TransitionSystem, column: Column) -> None:
        expression, evaluator = column.expression, space.network.evaluator
        sort, sorts = expression.sort, evaluator.sorts
        self._column = column
        self._evaluator = evaluator
        self._symbol = Name(expression.text)
        self._all: Values | None = None
        """Every value that the column could have, if those can be listed."""
        self._is_flag = self._has_ranges = False
        if column.points:
            self._all = frozenset(range(len(column.points)))
        elif sort == BOOL or (sorts.is_enumeration(sort) and not sorts.doubts(sort)):
            met = space.values(expression, space.reached)
            self._all = frozenset([*evaluator.values(sort), *met])
            self._is_flag = sort == BOOL and len(self._all) == 2
            if self._is_flag and not _ONE_NAME.fullmatch(expression.text):
                self._symbol = Name(f"({expression.text})")  # so that a negation reads right
        elif sort in (POS, NAT, INT):
            # SymPy negates `<` to `>=`, which is right only if there always is a number.
            met = space.values(expression, space.reached)
            self._has_ranges = all(type(value) is int for value in met)

    def cost(self, values: Values) -> int:
        if self._has_ranges:
            return sum(min(2, high - low + 1) for low, high in _runs(values))
        return len(values) if self._all is None else min(len(values), len(self._all - values))

    def test(self, values: Values) -> Any:
        if self._has_ranges:
            return sympy.Or(*(self._between(*run) for run in _runs(values)))
        if self._all is not None and len(self._all - values) < len(values):
            return sympy.And(*(~self._equals(value) for value in self._all - values))
        return sympy.Or(*map(self._equals, values))

    def _between(self, low: int, high: int) -> Any:
        if high - low < 2:
            return self._equals(low) | self._equals(high)
        return (self._symbol >= low) & (self._symbol <= high)

    def _equals(self, value: Value | None) -> Any:
        expression, points = self._column
        if points and value is not None:
            return Name(f"{expression.text}@{points[value]}")
        if self._is_flag:
            return self._symbol if value else ~self._symbol
        other = constant(self._evaluator, value, expression.sort)
        return sympy.Eq(self._symbol, other, evaluate=False)


def _runs(numbers: frozenset[Any]) -> list[tuple[int, int]]:
    """The first and last number of each stretch without gaps."""
    groups = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    stretches = ([number for _, number in group] for _, group in groups)
    return [(stretch[0], stretch[-1]) for stretch in stretches]
