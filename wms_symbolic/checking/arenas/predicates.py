"""Evaluates the parts of a formula that are about one state alone, on sets of states.

`val(head(Queue.jobs) == j)` for j = 1:     true where the queue starts with 1, false where it
                                            starts otherwise, and without a value where it is empty
"""

from typing import NamedTuple

from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.formulas.normal_form import Environment, Node, condition
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import Cause, Residue
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.language.trees.terms import Literal, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.parts import State
from wms_symbolic.system.tracing import nearest
from wms_symbolic.system.transition_system import Expression, States


class Truth(NamedTuple):
    """A partition of the states that were asked about. It is `lacking` where it has no value.

    With a `refusal`, the tool could not find the values, and all states are lacking.
    """

    true: States
    false: States
    lacking: States
    refusal: InputError | None = None


class Predicates:
    """For the `logical` nodes of one formula, in one arena."""

    def __init__(self, form: NormalForm, arena: Arena) -> None:
        self._form = form
        self._arena = arena

    def truth(self, node: Node, environment: Environment, states: States | None = None) -> Truth:
        """In these states of the arena, or in all."""
        arena = self._arena
        states = arena.states if states is None else states
        arena.tick()
        expression = state_expression(self._form, condition(node, True), node, environment)
        try:
            found = arena.space.values(expression, states)
        except InputError as error:
            return Truth(arena.empty, arena.empty, states, error)
        true, false, lacking = (states & found.get(v, arena.empty) for v in (True, False, None))
        return Truth(true, false, lacking)

    def error(self, node: Node, environment: Environment, lacking: States) -> InputError:
        """Why it has no value in the nearest of these states, with the trace to that."""
        space = self._arena.space
        state, trace = nearest(space, lacking, space.network.repertoire.is_light)
        return self.error_in(node, environment, state, trace, lacking)

    def error_in(
        self,
        node: Node,
        environment: Environment,
        state: State,
        trace: list[str] | None,
        lacking: States,
    ) -> InputError:
        """The same for one state of `lacking`, to which this trace leads."""
        form = self._form
        values = held(form, node, state) | given(form, node, environment)
        try:
            form.evaluator.value(condition(node, True), values)
        except EvaluationError as error:
            found = EvaluationError(error.message, error.at, error.hint)
            found.trace = trace
            return found
        refusal = self.truth(node, environment, lacking).refusal
        message, hint = (refusal.message, refusal.hint) if refusal else ("it is too hard", None)
        return Undecided(f"cannot decide this predicate: {message}", node.origin.formula.at, hint)


def state_expression(
    form: NormalForm, term: Term, node: Node, environment: Environment
) -> Expression:
    """A term of the node, with the values that the environment has for the formula's variables."""
    known = {v: Literal(value, v.sort) for v, value in given(form, node, environment).items()}
    term = form.evaluator.simplify(term, known)
    places = {v: form.places[v] for v in free_variables(term) if v in form.places}
    return Expression("", term, term.sort, places, form.evaluator)


def given(form: NormalForm, node: Node, environment: Environment) -> dict[Variable, Value]:
    return {form.variables[n]: environment[n] for n in sorted(node.mentions) if n in environment}


def held(form: NormalForm, node: Node, state: State) -> dict[Variable, Value]:
    """What the variables that the node reads are in this state. One that is not in use is stuck."""
    values = {}
    for variable in sorted(node.reads, key=form.places.__getitem__):
        agent, index = form.places[variable]
        value = state[agent][index]
        if value is None:
            owner = variable.name.partition(".")[0]
            message = f"`{variable.name}` has no value here, since its agent is not using it"
            hint = f"test the control point first, as in `{owner}@Point && ...`"
            value = Residue(None, Cause(message, variable.at, hint))
        values[variable] = value
    return values
