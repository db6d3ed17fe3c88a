"""What a summand offers in the reachable states, whether or not a partner takes it.

Where n is 0, 1 or 2, the summand `(n > 0) -> put(2 * n)` offers `put(2)` and `put(4)`.
"""

from collections.abc import Collection, Hashable, Sequence
from math import inf

from wms_symbolic.coverage.occurrences import Instance
from wms_symbolic.data.plans import SEARCH
from wms_symbolic.data.values.building import constant_value, disjunction, predicate
from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import InputError
from wms_symbolic.language.trees.processes import Action
from wms_symbolic.language.trees.terms import BOOL, TRUE, Binder, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, conjuncts, free_variables
from wms_symbolic.network.programs.summand_programs import Row
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.transition_system import TransitionSystem


class Offers:
    """For instances in these agents, at control points that are reached."""

    def __init__(self, space: TransitionSystem, agents: Collection[int]) -> None:
        self._agents = space.network.agents
        self._evaluator = space.network.evaluator
        self._monitor, self._meter = space.monitor, space.monitor.meter
        self._limit = self._meter.tuning.told_values
        varied = [agent for agent in agents if self._agents[agent].variables]
        self._locals = space.local_states(varied) if space.complete and varied else {}
        self._end = inf
        self._answers: dict[Hashable, list[Row] | None] = {}

    def hurry(self) -> None:
        """All later questions only improve the wording of a cause, and share a little work."""
        tuning = self._meter.tuning
        self._end = self._meter.total * (1 + tuning.detail_share) + tuning.detail_work

    @property
    def has_time(self) -> bool:
        return self._meter.total < self._end

    def spend(self) -> bool:
        """Count the work of one look at a term, and tell whether there is time for it."""
        self._meter.work += self._meter.tuning.search_price
        return self.has_time

    def may_hold(self, instance: Instance, condition: Term) -> bool:
        """False only if it is never true at its control point, for any values of its sums."""
        return self._rows(instance, self._closed(instance, condition), ()) != []

    def may_offer(self, instance: Instance, condition: Term = TRUE) -> bool:
        return self.may_hold(instance, conjunction([instance.summand.guard, condition]))

    def may_take(self, instance: Instance, action: Action, values: Sequence[Row]) -> bool:
        """False only if its action never has any of these arguments."""
        arguments = action.arguments
        cases = [
            conjunction(
                predicate("==", term, Literal(value, sort))
                for term, value, sort in zip(arguments, row, action.signature.sorts, strict=True)
            )
            for row in values
        ]
        return bool(cases) and self.may_offer(instance, disjunction(cases))

    def values(self, instance: Instance, action: Action) -> list[Row] | None:
        """All arguments that it offers its action with, if they are few and there is time."""
        constants = tuple(map(constant_value, action.arguments))
        if None not in constants:
            return [constants]
        return self._arguments(instance, action) if self.has_time else None

    def held(self, instance: Instance, variable: Variable) -> list[Value] | None:
        """All values that a variable has at its control point, if they are few."""
        rows = self._rows(instance, TRUE, [variable])
        return None if rows is None else [value for (value,) in rows]

    def read(self, instance: Instance, *terms: Term) -> list[Variable]:
        """The variables of its agent in these terms."""
        indices = self._agents[instance.agent].indices
        found = {variable for term in terms for variable in free_variables(term)}
        return sorted(found.intersection(indices), key=indices.__getitem__)

    def _arguments(self, instance: Instance, action: Action) -> list[Row] | None:
        summand, arguments = instance.summand, action.arguments
        mentioned = frozenset[Variable]().union(*map(free_variables, arguments))
        is_chosen = not mentioned.isdisjoint(summand.variables)
        # Unless it chooses an argument, the guard only selects states.
        variables, guard = (summand.variables, summand.guard) if is_chosen else ((), TRUE)
        plan = self._evaluator.plan(variables, guard, mentioned)
        if plan.cost > self._limit**2:
            return None
        read = self.read(instance, guard, *arguments)
        rows = self._rows(instance, self._closed(instance, summand.guard), read)
        if rows is None:
            return None
        solve, found = self._evaluator.solver(read, plan, arguments), dict[Row, None]()
        try:
            for row in rows:
                found.update(dict.fromkeys(solve(*row)))
                if len(found) > self._limit:
                    return None
        except InputError:
            return None
        return list(found)

    def _closed(self, instance: Instance, guard: Term) -> Term:
        """Without its sum variables. What would take a search to decide counts as true."""
        variables = tuple([v for v in instance.summand.variables if v in free_variables(guard)])
        if not variables:
            return guard
        if self._evaluator.plan(variables, guard, ()).cost < SEARCH:
            return Binder("exists", variables, guard, BOOL)
        return conjunction(p for p in conjuncts(guard) if free_variables(p).isdisjoint(variables))

    def _rows(
        self, instance: Instance, condition: Term, variables: Sequence[Variable]
    ) -> list[Row] | None:
        """None if they are many, or not known."""
        key = instance.agent, instance.summand.source, condition, *variables
        if key not in self._answers:
            self._answers[key] = self._asked(instance, condition, variables)
        return self._answers[key]

    def _asked(
        self, instance: Instance, condition: Term, variables: Sequence[Variable]
    ) -> list[Row] | None:
        self.spend()
        try:
            if not variables and not free_variables(condition):
                return [()] if self._evaluator.value(condition) else []
            if instance.agent not in self._locals:
                return None
            point, limit = instance.summand.source, self._limit + 1 if variables else 1
            with self._monitor.allowing(self._end - self._meter.total):
                rows = self._locals[instance.agent].rows(point, condition, variables, limit)
        except (InputError, Overdue):
            return None
        return rows if len(rows) <= self._limit else None
