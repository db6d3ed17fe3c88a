"""Warnings about a verdict's worth: its trace may not be the shortest, or it holds vacuously.

`[true*.req]<ack>true` holds, but "`req` never occurs, so what the property demands of it ..."
"""

from math import inf

from wms_symbolic.checking.arenas.predicates import is_always, state_expression
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.formulas.premises import state_premises
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.phrases import quoted_formula
from wms_symbolic.errors import EvaluationError, Position, Undecided
from wms_symbolic.language.trees.terms import Binder, Term
from wms_symbolic.language.trees.traversal import conjuncts, negation
from wms_symbolic.system.paths.routes import Path, Place
from wms_symbolic.system.transition_system import StepError, TransitionSystem


def length_notes(path: Path[Place], final: bool, detour: bool = False) -> tuple[str, ...]:
    """A warning if the trace is not known to be a shortest one."""
    if not final:
        return ("the search did not finish, so there may be a shorter trace",)
    if detour:
        return ("some steps cannot be listed, and a trace through those may be shorter",)
    if not all(route.exact for route in path.routes):
        return ("a trace in which more agents step together may be shorter",)
    return ()


def vacuity_notes(game: Game) -> tuple[str, ...]:
    """A note for each action on whose steps the formula sets a demand, and that never occurs."""
    notes = [
        f"{action} never occurs, so what the property demands of it holds vacuously"
        for action in absent_actions(game.form, game.actions)
    ]
    return (*notes, *premise_notes(game.form, game.arena.space))


def absent_actions(form: NormalForm, actions: Actions) -> list[str]:
    """The texts of the formula's `premises` that no step of the arena matches."""
    found = []
    for premise in form.premises:
        try:
            selection = actions.select(premise, {})
        except StepError:
            raise
        except (EvaluationError, Undecided):
            continue
        if not selection.occurs:
            found.append(quoted_formula(premise.origin.formula, "action"))
    return list(dict.fromkeys(found))


def premise_notes(form: NormalForm, space: TransitionSystem) -> tuple[str, ...]:
    """A note for each premise about the state that is true nowhere in a complete space."""
    notes, idle = [], set[Term]()
    for premise in state_premises(form.formula, form.places) if form.places else ():
        sometimes = premise.condition(form.places)
        if (
            isinstance(sometimes, Binder)
            and form.evaluator.interpreter.witnesses(sometimes).cost == inf
        ):
            continue
        never = state_expression(form, negation(sometimes), {})
        if idle.isdisjoint(premise.within) and is_always(space, never):
            idle.update([premise.term, *conjuncts(premise.term)])
            if isinstance(written := premise.written, Position):
                subject = f"the premise of the `=>` at line {written.line}, column {written.column}"
            else:
                subject = quoted_formula(written, "premise")
            notes.append(f"{subject} is never true, so what it implies holds vacuously")
    return tuple(dict.fromkeys(notes))
