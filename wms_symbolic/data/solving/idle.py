"""A search for variables that make no difference in some states.

In `sum n: Nat. a . P(if(k > 10, n, k + 1))` every `n` gives the same step while `k` is small. It
then only has to exist, like the variable of a quantifier.
"""

from __future__ import annotations

from collections.abc import Sequence, Set
from typing import TYPE_CHECKING

from wms_symbolic.data.planning.linear_forms import linear
from wms_symbolic.data.planning.unfolding import Unfolder
from wms_symbolic.data.plans import Problem
from wms_symbolic.data.solving.intervals import Intervals
from wms_symbolic.data.solving.solution_search import Search
from wms_symbolic.data.values.building import in_order, is_number, number
from wms_symbolic.data.values.literals import constant, constant_value
from wms_symbolic.data.values.representation import Bag, Value
from wms_symbolic.language.trees.terms import Builtin, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables

if TYPE_CHECKING:
    from wms_symbolic.data.evaluator import Evaluator

_EMPTY: tuple[Value, ...] = (frozenset(), Bag())

_FUEL = 2000
_REMEMBERED = 1 << 12


class IdleSearch:
    """Lists only the needed variables on which the `uses` depend, for the values in hand."""

    def __init__(self, evaluator: Evaluator, problem: Problem, uses: Sequence[Term]) -> None:
        self._evaluator = evaluator
        self.problem = problem
        self.listed = tuple([variable for variable in problem.needed if variable in uses])
        self._uses = uses
        mentioned = free_variables(problem.guard).union(*map(free_variables, uses))
        self.known = in_order(mentioned.difference(problem.variables))
        self._searches: dict[tuple[Variable, ...], Search] = {}
        self._wanted: dict[tuple[Value, ...], tuple[Variable, ...]] = {}

    def perform(self, *known: Value) -> tuple[Value, ...]:
        """As `Search.perform`. A variable that makes no difference has its sort's default."""
        values = dict(zip(self.known, known, strict=True))
        if known not in self._wanted:
            if len(self._wanted) > _REMEMBERED:
                self._wanted.clear()
            self._wanted[known] = self._mattering(values)
        wanted, needed = self._wanted[known], self.problem.needed
        if wanted not in self._searches:
            self._searches[wanted] = Search(self._evaluator, self.problem._replace(needed=wanted))
        search = self._searches[wanted]
        defaults = {variable: self._evaluator.default(variable.sort) for variable in needed}
        rows = [
            tuple((defaults | dict(zip(wanted, row, strict=True))).values())
            for row in search.rows(*[values[variable] for variable in search.known])
        ]
        return tuple([row[0] for row in rows] if len(needed) == 1 else rows)

    def _mattering(self, values: dict[Variable, Value]) -> tuple[Variable, ...]:
        needed = self.problem.needed
        given = {variable: constant(value, variable.sort) for variable, value in values.items()}
        pruner = _Pruner(self._evaluator, set(needed), _FUEL)
        used = {v for use in self._uses for v in free_variables(pruner.simplify(use, given))}
        return tuple([variable for variable in needed if variable in used])


class _Pruner(Unfolder):
    """Also drops what arithmetic cancels, as in `0 * n`, `min(n, 0)` and `{} - {n}`."""

    def __init__(self, evaluator: Evaluator, unknown: Set[Variable], fuel: int) -> None:
        super().__init__(evaluator, unknown, fuel)
        self._intervals = Intervals(())

    def operation(self, term: Builtin, arguments: Sequence[Term]) -> Term:
        result = super().operation(term, arguments)
        if type(result) is not Builtin or not self.is_total(result):
            return result
        if result.operator in ("-", "*") and constant_value(result.arguments[0]) in _EMPTY:
            return result.arguments[0]
        if not is_number(result.sort):
            return result
        low, high = self._intervals.of(result)
        return number(low) if type(low) is int and low == high else linear(result).term()
