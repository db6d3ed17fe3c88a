"""Says what evidence shows, and what to beware of, in the words of the user's formula.

The trace ends in a deadlock, where `<true>true` fails.
"""

import re
from collections.abc import Iterable, Mapping
from math import inf
from types import MappingProxyType

from wms_symbolic.checking.arenas.label_sets import EVERYTHING
from wms_symbolic.checking.arenas.predicates import is_always, state_expression, values_in
from wms_symbolic.checking.formulas.normal_form import Environment, Junction, Node, Test, condition
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.formulas.premises import state_premises
from wms_symbolic.checking.formulas.reasons import reasons, truth_of
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.checking.modal.evidence import Evidence
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import Residue
from wms_symbolic.errors import EvaluationError, Position, Undecided
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees import formulas
from wms_symbolic.language.trees.terms import Binder, Term, Variable
from wms_symbolic.language.trees.traversal import conjuncts, negation
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import State
from wms_symbolic.system.paths.routes import Path, Place
from wms_symbolic.system.transition_system import States, StepError, TransitionSystem

_MOST_READ = 12  # variables of the state in one sentence
_LONGEST = 120  # characters of a subformula
_LONGEST_VALUE = 600  # a table of a few jobs


def explanation(game: Game, found: Evidence, truth: bool) -> str:
    end, moved = found.subject, bool(found.path.routes)
    formula, negated = end.node.origin
    if found.loop is not None and found.loop.routes:
        text = f"The loop can repeat for ever, so {_claim(game.form, end, truth)}."
    elif moved and isinstance(end.node, Test) and isinstance(formula, formulas.Modality):
        relation = "satisfies" if truth != negated else "violates"
        text = f"The trace ends in a path that {relation} {quoted_formula(formula)}."
    else:
        last = found.path.states[-1]
        claim, read = _claim_in(game, end, truth, last)
        if game.form.has_modality and end.holds is None and _is_deadlock(game, last):
            place = "The trace ends in" if moved else "The initial state is"
            text = f"{place} a deadlock, where {read}{read and ', and '}{claim}."
        else:
            place = "At the end of the trace" if moved else "In the initial state"
            text = f"{place}, {claim}{read and ', where '}{read}."
    if found.branch is not None:
        text += f" This shows one of several cases: {_claim(game.form, found.branch, truth)}."
    return text


def _is_deadlock(game: Game, state: States) -> bool:
    """Whether it is known that the state has no step."""
    arena = game.arena
    if arena.holes is not None and arena.holes.anywhere & state != arena.empty:
        return False
    busy = game.actions.alphabet.select(EVERYTHING).enabled
    return arena.minus(state & arena.inner, busy) == state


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
        if selection.void or selection.enabled == actions.alphabet.arena.empty:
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


def _claim(
    form: NormalForm,
    vertex: Vertex,
    truth: bool,
    part: Node | None = None,
    witnesses: Mapping[Variable, Value] = MappingProxyType({}),
) -> str:
    """About the vertex, or a part of its formula."""
    node = part or vertex.node
    formula, negated = node.origin
    text = f"{quoted_formula(formula)} {'holds' if truth != negated else 'fails'}"
    shown = node.free if vertex.rank is None else sorted(vertex.environment)
    values = {form.variables[number]: vertex.environment[number] for number in shown}
    named = {v.name: equation(form, v, value) for v, value in {**values, **witnesses}.items()}
    return f"{text} for {', '.join(named.values())}" if named else text


def _claim_in(game: Game, vertex: Vertex, truth: bool, single: States) -> tuple[str, str]:
    """The claim about one state, and what the predicates that make it true read there."""
    form, tested = (
        game.form,
        reachable(vertex, lambda v: v.parts if v is vertex or v.rank is None else ()),
    )
    predicates = [v for v in tested if v.holds is not None]
    if not predicates:
        return _claim(form, vertex, truth), ""
    network, state = game.arena.space.network, game.arena.space.pick(single)
    if vertex.holds is None:
        cases = [(v.node, v.environment) for v in predicates]
        return _claim(form, vertex, truth), reading(network, form, cases, state)[1]
    node = vertex.node
    values = values_in(network, form, node, vertex.environment, state)
    while isinstance(node, Junction) and node.conjunctive != truth:
        deciding = (p for p in node.parts if truth_of(form.evaluator, condition(p, truth), values))
        node = next(deciding, node.parts[-1])
    witnesses, read = reading(network, form, [(node, vertex.environment)], state)
    return _claim(form, vertex, truth, node, witnesses), read


def reading(
    network: Network, form: NormalForm, cases: Iterable[tuple[Node, Environment]], state: State
) -> tuple[dict[Variable, Value], str]:
    """What decides some logical nodes in a state: their quantifiers' witnesses, and its values.

    The latter are text, as in "Pilot is at Busy, Pilot.job = 2".
    """
    found: dict[Variable, Value] = {}
    for node, environment in cases:
        term, values = condition(node, True), values_in(network, form, node, environment, state)
        if (truth := truth_of(form.evaluator, term, values)) is not None:
            found |= reasons(form.evaluator, term, truth, values)
    found = {variable: value for variable, value in found.items() if type(value) is not Residue}
    read = sorted((v for v in found if v in form.places), key=form.places.__getitem__)
    texts = []
    for variable in read[:_MOST_READ]:
        number, index = form.places[variable]
        agent, value = network.agents[number], found[variable]
        if index:
            texts.append(equation(form, variable, value))
        else:
            texts.append(f"{agent.name} is at {agent.points[value].name}")
    witnesses = {v: value for v, value in found.items() if v not in form.places}
    return witnesses, ", ".join(texts + ["..."] * (len(read) > _MOST_READ))


def equation(form: NormalForm, variable: Variable, value: Value) -> str:
    return f"{variable.name} = {_shortened(form.evaluator.text(value, variable.sort))}"


def quoted_formula(formula: formulas.Node, noun: str = "subformula") -> str:
    """Its text, or its place if that is too long to read in a sentence."""
    at = formula.at
    text = " ".join(re.sub(r"%.*", "", at.source.text[at.offset : formula.end]).split())
    return f"`{text}`" if len(text) <= _LONGEST else f"the {noun} at {at}"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 4] + " ..."
