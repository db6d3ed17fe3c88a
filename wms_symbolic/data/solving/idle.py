"""A search for variables that make no difference in some states.

In `sum n: Nat. a . P(if(k > 10, n, k + 1))` every `n` gives the same step while `k` is small. It
then only has to exist, like the variable of a quantifier.
"""

from collections.abc import Sequence

from wms_symbolic.caches import Cache
from wms_symbolic.data.planning.linear_forms import linear
from wms_symbolic.data.planning.unfolding import Unfolder
from wms_symbolic.data.plans import Problem
from wms_symbolic.data.rewriting.simplification import Known
from wms_symbolic.data.solving.intervals import Intervals
from wms_symbolic.data.solving.solution_search import Search, Tools
from wms_symbolic.data.values.building import (
    constant_value,
    free_in_order,
    is_number,
    literals,
    number,
)
from wms_symbolic.data.values.representation import Bag, Value
from wms_symbolic.language.trees.terms import Builtin, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables

_EMPTY: tuple[Value, ...] = (frozenset(), Bag())

_FUEL = 2000


class IdleSearch:
    """Lists only the needed variables on which the `uses` depend, for the values in hand."""

    def __init__(self, tools: Tools, problem: Problem, uses: Sequence[Term]) -> None:
        self._tools = tools
        self.problem = problem
        self.listed = tuple([variable for variable in problem.needed if variable in uses])
        self._uses = uses
        self.known = free_in_order(problem.guard, *uses, bound=problem.variables)
        self._searches: dict[tuple[Variable, ...], Search] = {}
        self._wanted: Cache[tuple[Value, ...], tuple[Variable, ...]] = Cache()

    def perform(self, *known: Value) -> tuple[tuple[Value, ...], ...]:
        """As `Search.perform`. A variable that makes no difference has its sort's default."""
        values = dict(zip(self.known, known, strict=True))
        if known not in self._wanted:
            self._wanted.keep(known, self._mattering(literals(self.known, known)))
        wanted, needed = self._wanted[known], self.problem.needed
        if wanted not in self._searches:
            self._searches[wanted] = Search(self._tools, self.problem._replace(needed=wanted))
        search = self._searches[wanted]
        defaults = {v: self._tools.simplifier.sorts.default(v.sort) for v in needed}
        rows = search.perform(*[values[variable] for variable in search.known])
        return tuple([tuple((defaults | dict(zip(wanted, r, strict=True))).values()) for r in rows])

    def _mattering(self, given: Known) -> tuple[Variable, ...]:
        needed = self.problem.needed
        pruner = _Pruner(self._tools.simplifier, set(needed), _FUEL)
        used = {v for use in self._uses for v in free_variables(pruner.simplify(use, given))}
        return tuple([variable for variable in needed if variable in used])


class _Pruner(Unfolder):
    """Also drops what arithmetic cancels, as in `0 * n`, `min(n, 0)` and `{} - {n}`."""

    def operation(self, term: Builtin, arguments: Sequence[Term]) -> Term:
        result = super().operation(term, arguments)
        if type(result) is not Builtin or not self.is_total(result):
            return result
        if result.operator in ("-", "*") and constant_value(result.arguments[0]) in _EMPTY:
            return result.arguments[0]
        if not is_number(result.sort):
            return result
        low, high = Intervals(()).of(result)
        return number(low) if type(low) is int and low == high else linear(result).term()
