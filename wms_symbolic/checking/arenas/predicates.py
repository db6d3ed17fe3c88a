"""Evaluates the parts of a formula that are about one state alone, on sets of states.

`val(head(Queue.jobs) == j)` for j = 1:     true where the queue starts with 1, false where it
                                            starts otherwise, and without a value where it is empty
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.formulas.normal_form import Environment, Node, condition
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.data.plans import SEARCH
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import Cause, GaveUp, Residue
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.language.syntax.diagnostics import listed
from wms_symbolic.language.trees.terms import Binder, Sort, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables, subterms
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import State
from wms_symbolic.system.tracing import nearest
from wms_symbolic.system.transition_system import Expression, States, TransitionSystem


class Truth(NamedTuple):
    """A partition of the states that were asked about.

    It is `lacking` where it has no value, and in all of them if the tool cannot find the values.
    """

    true: States
    false: States
    lacking: States


class Predicates:
    """For the `logical` nodes of one formula, in one arena."""

    def __init__(self, form: NormalForm, arena: Arena) -> None:
        self._form = form
        self._arena = arena
        self._refusals: dict[Node, InputError] = {}

    def truth(self, node: Node, environment: Environment, states: States | None = None) -> Truth:
        """In these states of the arena, or in all."""
        arena = self._arena
        states = arena.states if states is None else states
        arena.tick()
        expression = self._expression(node, environment)
        try:
            if states != arena.empty and _searches(expression):
                self._probe(expression, arena.space.pick(states))
            found = arena.space.values(expression, states)
        except InputError as error:
            self._refusals[node] = error
            return Truth(arena.empty, arena.empty, states)
        true, false = (states & found.get(value, arena.empty) for value in (True, False))
        return Truth(true, false, arena.minus(states, true | false))

    def error(self, node: Node, environment: Environment, lacking: States) -> InputError:
        """Why it has no value in the nearest of these states, with the trace to that."""
        space = self._arena.space
        state, trace = nearest(space, lacking, space.network.repertoire.is_light)
        return self.error_in(node, environment, state, trace)

    def error_in(
        self, node: Node, environment: Environment, state: State, trace: list[str] | None
    ) -> InputError:
        """The same for one state, to which this trace leads."""
        network, expression = self._arena.space.network, self._expression(node, environment)
        try:
            if (error := _missing(network, expression, state, trace)) is not None:
                return error
            reason = self._refusals[node]
        except GaveUp as gave_up:
            reason = gave_up
        message = f"cannot decide the predicate: {reason.message}"
        return Undecided(message, reason.at or node.origin.formula.at, reason.hint)

    def _probe(self, expression: Expression, state: State) -> None:
        """Raises the error of a long search that fails here: it is too slow to try everywhere."""
        effort = self._form.evaluator.interpreter.effort
        start = effort.spent
        try:
            _value(self._arena.space.network, expression, state)
        except EvaluationError:
            if effort.spent - start > self._arena.tuning.failed_search:
                raise

    def _expression(self, node: Node, environment: Environment) -> Expression:
        return state_expression(self._form, condition(node, True), _own(node, environment))


def is_always(space: TransitionSystem, condition: Expression) -> bool:
    """Whether it is known to be true in all states found so far."""
    try:
        return _value(space.network, condition, space.network.initial) and space.always(condition)
    except InputError:
        return False


def nearest_missing_value(arena: Arena, condition: Expression) -> EvaluationError | None:
    """Why it has no value, if that is so in the nearest state in which it is not true."""
    space = arena.space
    with suppress(InputError):  # what the tool cannot decide is left to the game
        found = {} if _searches(condition) else space.values(condition, arena.states)
        if found.keys() - {True, False}:  # None, or a stuck term that a state holds
            wrong = arena.minus(arena.states, found.get(True, arena.empty))
            state, trace = nearest(space, wrong, space.network.repertoire.is_light)
            return _missing(space.network, condition, state, trace)
    return None


def _missing(
    network: Network, expression: Expression, state: State, trace: list[str] | None
) -> EvaluationError | None:
    """May raise GaveUp."""
    try:
        _value(network, expression, state)
    except GaveUp:
        raise
    except EvaluationError as error:
        return error.reached_by(trace)
    return None


def _searches(expression: Expression) -> bool:
    """Whether a quantifier has no bound in sight."""
    assert expression.evaluator is not None
    plan = expression.evaluator.interpreter.witnesses
    binders = (term for term in subterms(expression.term) if isinstance(term, Binder))
    return any(plan(term).cost >= SEARCH for term in binders if term.kind in ("forall", "exists"))


def _value(network: Network, expression: Expression, state: State) -> bool:
    assert expression.evaluator is not None
    values = held(network, expression.places, state)
    return bool(expression.evaluator.value_with_residues(expression.term, values))


def state_expression(form: NormalForm, term: Term, known: Environment) -> Expression:
    """The term, with these values for some of the formula's variables."""
    given = {v: _as_term(form, value, v.sort) for v, value in _named(form, known).items()}
    term = form.evaluator.simplify(term, given)
    places = {v: form.places[v] for v in free_variables(term) if v in form.places}
    return Expression("", term, term.sort, places, form.evaluator)


def _as_term(form: NormalForm, value: Value, sort: Sort) -> Term:
    """A label may give a variable a stuck term, which a literal would pass off as a value."""
    evaluator = form.evaluator
    term = evaluator.interpreter.residues.term(evaluator.carrier.unpack(value), sort)
    assert term is not None
    return term


def values_in(
    network: Network, form: NormalForm, node: Node, environment: Environment, state: State
) -> dict[Variable, Value]:
    """Of all variables that the node mentions, or reads in this state."""
    places = {variable: form.places[variable] for variable in node.reads}
    return held(network, places, state) | _named(form, _own(node, environment))


def _own(node: Node, environment: Environment) -> Environment:
    return {number: environment[number] for number in node.mentions}


def _named(form: NormalForm, environment: Environment) -> dict[Variable, Value]:
    return {form.variables[number]: value for number, value in environment.items()}


def held(
    network: Network, places: Mapping[Variable, tuple[int, int]], state: State
) -> dict[Variable, Value]:
    """The values of some variables of the state. One that is not in use is stuck."""
    values = {}
    for variable, (number, index) in places.items():
        value, agent = state[number][index], network.agents[number]
        if value is None:
            message = f"`{variable.name}` has no value here, since its agent is not using it"
            points = listed(f"{agent.name}@{p.name}" for p in agent.points if index - 1 in p.live)
            hint = f"test the control point first; it has one at {points}"
            value = Residue(None, Cause(message, variable.at, hint))
        values[variable] = value
    return values
