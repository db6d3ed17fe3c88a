"""Sets of states that follow from a model's steps: images, and those that satisfy a formula."""

from functools import lru_cache, partial

from wms_symbolic.api.formula_reading import read_formula
from wms_symbolic.api.given_formulas import FormulaLike, as_formula
from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.api.state_sets import StateSet, members_of
from wms_symbolic.api.states.single_states import State
from wms_symbolic.checking import model_checker as checker
from wms_symbolic.checking.game.action_formulas import action_steps
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_path
from wms_symbolic.language.trees.formulas import Formula, LinearProperty, Regular, Val
from wms_symbolic.language.trees.terms import TRUE
from wms_symbolic.system.transition_system import States, TransitionSystem, union

_REMEMBERED = 64  # action formulas with their steps, for users' loops


def image(space: HeldSpace, given: StateSet | State, action: str | None, forward: bool) -> StateSet:
    if action is not None and not isinstance(action, str):
        raise InputError(f"expected an action formula as a str, not a {type(action).__name__}")
    system = space.system
    images = space.kept("images", partial(_Images, system))
    path = images.read("true" if action is None else action)
    system.explore()
    return StateSet(space, images.of(members_of(space, given), path, forward))


def satisfying(space: HeldSpace, formula: FormulaLike) -> StateSet:
    read = read_formula(as_formula(formula).read(), space.model.network)
    if isinstance(read, LinearProperty):
        message = "a linear-time formula is about runs, so it has no set of states"
        hint = "decide it with `check`, or give a mu-calculus formula such as `[true*]val(...)`"
        raise InputError(message, hint=hint)
    return StateSet(space, checker.satisfying(space.system, read))


class _Images:
    def __init__(self, space: TransitionSystem) -> None:
        self._space = space
        model = space.network.specification
        self.read = lru_cache(_REMEMBERED)(lambda text: read_path(Source("<action>", text), model))
        self._steps = lru_cache(_REMEMBERED)(partial(action_steps, space))

    def of(self, states: States, path: Regular | Formula, forward: bool) -> States:
        space = self._space
        if not isinstance(path, Regular):
            steps = self._steps(path)
            return steps.post(states) if forward else steps.pre(states, space.reached)
        if path.operator == ".":
            for part in path.parts if forward else reversed(path.parts):
                states = self.of(states, part, forward)
            return states
        if path.operator == "+":
            return union(space, (self.of(states, part, forward) for part in path.parts))
        (body,) = path.parts
        if path.operator == "++":
            states = self.of(states, body, forward)
        return self._closure(states, body, forward)

    def _closure(self, states: States, body: Regular | Formula, forward: bool) -> States:
        space = self._space
        if isinstance(body, Regular):
            new = states
            while new != space.empty:
                new = space.minus(self.of(new, body, forward), states)
                states |= new
            return states
        is_any = isinstance(body, Val) and body.term == TRUE
        if is_any and forward and states & space.initial != space.empty:
            return space.reached
        steps = space.basic_steps() if is_any else self._steps(body)
        if forward:
            return steps.forward(states, space.universe)
        return steps.backward(states, space.reached)
