"""Says what evidence shows, and what to beware of, in the words of the user's formula.

The trace ends in a deadlock, where `<true>true` fails.
"""

import re

from wms_symbolic.checking.arenas.label_sets import EVERYTHING
from wms_symbolic.checking.evidence import Evidence
from wms_symbolic.checking.formulas.normal_form import Test
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.language.trees import formulas
from wms_symbolic.system.transition_system import States, StepError

_LONGEST = 120  # characters of a subformula or a value


def explanation(game: Game, found: Evidence, truth: bool) -> str:
    end, moved = found.subject, bool(found.path.routes)
    formula, negated = end.node.origin
    claim = _claim(game, end, truth)
    if found.loop is not None and found.loop.routes:
        text = f"The loop can repeat for ever, so {claim}."
    elif moved and isinstance(end.node, Test) and isinstance(formula, formulas.Modality):
        relation = "satisfies" if truth != negated else "violates"
        text = f"The trace ends in a path that {relation} {_quoted(formula)}."
    elif game.form.has_modality and _is_deadlock(game, found.path.states[-1]):
        place = "The trace ends in" if moved else "The initial state is"
        text = f"{place} a deadlock, where {claim}."
    else:
        place = "At the end of the trace" if moved else "In the initial state"
        text = f"{place}, {claim}."
    if found.branch is not None:
        text += f" This shows one of several cases: {_claim(game, found.branch, truth)}."
    return text


def _is_deadlock(game: Game, state: States) -> bool:
    """Whether it is known that the state has no step."""
    arena = game.arena
    if arena.holes is not None and arena.holes.anywhere & state != arena.empty:
        return False
    busy = game.actions.alphabet.select(EVERYTHING).enabled
    return arena.minus(state & arena.inner, busy) == state


def length_notes(found: Evidence) -> tuple[str, ...]:
    """A warning if the trace is not known to be a shortest one."""
    if not found.final:
        return ("the search did not finish, so there may be a shorter trace",)
    if found.detour:
        return ("some steps cannot be listed, and a trace through those may be shorter",)
    if not all(route.exact for route in found.path.routes):
        return ("a trace in which more agents step together may be shorter",)
    return ()


def vacuity_notes(game: Game) -> tuple[str, ...]:
    """A note for each action on whose steps the formula sets a demand, and that never occurs."""
    notes = []
    for premise in game.form.premises:
        try:
            selection = game.actions.select(premise, {})
        except StepError:
            raise
        except (EvaluationError, Undecided):
            continue
        if selection.void or selection.enabled == game.arena.empty:
            action = _quoted(premise.origin.formula, "action")
            notes.append(
                f"{action} never occurs, so what the property demands of it holds vacuously"
            )
    return tuple(dict.fromkeys(notes))


def _claim(game: Game, vertex: Vertex, truth: bool) -> str:
    formula, negated = vertex.node.origin
    text = f"{_quoted(formula)} {'holds' if truth != negated else 'fails'}"
    shown = {*vertex.node.free} if vertex.rank is None else {*vertex.environment}
    values = {}
    for number in sorted(shown):
        variable = game.form.variables[number]
        value = game.form.evaluator.text(vertex.environment[number], variable.sort)
        values[variable.name] = f"{variable.name} = {_shortened(value)}"
    return f"{text} for {', '.join(values.values())}" if values else text


def _quoted(formula: formulas.Node, noun: str = "subformula") -> str:
    """Its text, or its place if that is too long to read in a sentence."""
    at = formula.at
    text = " ".join(re.sub(r"%.*", "", at.source.text[at.offset : formula.end]).split())
    return f"`{text}`" if len(text) <= _LONGEST else f"the {noun} at {at}"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 4] + " ..."
