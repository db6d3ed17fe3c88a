"""Lists the values of a variable for which a guard with predicates holds in some state.

`val(j < #Table.jobs)` gives 0 and 1, if the longest table of the arena has two jobs
"""

from math import inf
from typing import NamedTuple

from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.arenas.predicates import held, state_expression
from wms_symbolic.checking.formulas.normal_form import (
    ORDERINGS,
    Environment,
    Node,
    Predicate,
    condition,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.quantifiers.representatives import NUMBERS
from wms_symbolic.data.values.representation import Value, ordered
from wms_symbolic.data.values.stuck import Residue
from wms_symbolic.errors import InputError
from wms_symbolic.language.trees.terms import Builtin, Term
from wms_symbolic.language.trees.traversal import conjunction, free_variables
from wms_symbolic.system.transition_system import Expression


class Solutions(NamedTuple):
    """If it `is_partial`, the guard has no value in some states, whatever the variable is."""

    values: dict[Value, None]
    is_partial: bool


class StateCandidates:
    """Variables outside the environment may have any value. None means that no bound was found."""

    def __init__(self, form: NormalForm, arena: Arena) -> None:
        self._form = form
        self._arena = arena
        self._found: dict[object, Solutions | None] = {}

    def of_guards(
        self, guards: tuple[Node, ...], truth: bool, number: int, environment: Environment
    ) -> Solutions | None:
        """The values with which all these data nodes have this truth value in some state."""
        numbers = sorted(frozenset().union(*[guard.mentions for guard in guards]))
        known = {n: environment[n] for n in numbers if n in environment}
        key = guards, truth, number, *known.items()
        if key not in self._found:
            guard = conjunction(condition(each, truth) for each in guards)
            sides = self._sides(guards[0], known) if len(guards) == 1 else []
            unknown = [n for n in numbers if n not in known]
            try:
                self._found[key] = self._solve(guard, sides, number, unknown, known)
            except InputError:
                self._found[key] = None
        return self._found[key]

    def thresholds(self, node: Predicate, number: int, known: Environment) -> list[Value] | None:
        """For `n < TERM` and the like, where the term is known but for the state: its values."""
        term, variable = node.term, self._form.variables[number]
        if not (isinstance(term, Builtin) and term.operator in ORDERINGS):
            return None
        is_number = variable in term.arguments and variable.sort in NUMBERS
        if not is_number or not (sides := self._sides(node, known)):
            return None
        try:
            found = self._arena.space.values(sides[0], self._arena.states)
        except InputError:
            return None
        values = [value for value in found if value is not None]
        is_plain = all(hasattr(value, "denominator") for value in values)
        return ordered(values) if is_plain and self._are_few(values) else None

    def _sides(self, node: Node, environment: Environment) -> list[Expression]:
        """The operands that are known in each state, and without whose value it has none."""
        if not (isinstance(node, Predicate) and isinstance(term := node.term, Builtin)):
            return []
        is_comparison = term.operator in ("==", "!=", *ORDERINGS)
        sides = term.arguments if is_comparison else term.arguments[1:] * (term.operator == "in")
        known = {n: environment[n] for n in node.mentions if n in environment}
        found = (state_expression(self._form, side, known) for side in sides)
        return [side for side in found if free_variables(side.term) <= side.places.keys()]

    def _solve(
        self,
        guard: Term,
        sides: list[Expression],
        number: int,
        unknown: list[int],
        known: Environment,
    ) -> Solutions | None:
        form, arena, space = self._form, self._arena, self._arena.space
        evaluator, variable = form.evaluator, form.variables[number]
        expression = state_expression(form, guard, known)
        plan = evaluator.plan([form.variables[n] for n in unknown], expression.term, [variable])
        if plan.cost == inf:
            return None
        values, left = space.solutions(expression, plan, variable, arena.states)
        read = [expression, *sides]
        places = {v: place for each in read for v, place in each.places.items()}
        view, is_partial, tried = space.view(read), False, 0
        while left != arena.empty and self._are_few(values):
            arena.tick()
            one, tried = space.one(left), tried + 1
            left = arena.minus(left, view.of(one))
            state = held(space.network, places, space.pick(one))
            state = {v: evaluator.carrier.unpack(value) for v, value in state.items()}
            if any(_is_lacking(evaluator.interpreter.run(side.term, state)) for side in sides):
                is_partial = True
            else:
                for solution, obstacle in evaluator.interpreter.solutions(plan, state):
                    if obstacle or type(solution[variable]) is Residue:
                        return None
                    values.add(solution[variable])
            if tried > arena.tuning.base_instances:
                return None
        return (
            Solutions(dict.fromkeys(ordered(values)), is_partial) if self._are_few(values) else None
        )

    def _are_few(self, values: list[Value] | set[Value]) -> bool:
        return len(values) <= self._arena.tuning.base_instances


def _is_lacking(value: Value) -> bool:
    """A list with one stuck element still differs from all that have another length."""
    return type(value) is Residue and value.parts is None and not value.cause.gave_up
