"""Says what evidence shows, in the words of the user's formula.

The trace ends in a deadlock, where `<true>true` fails.
"""

from collections.abc import Mapping
from types import MappingProxyType

from wms_symbolic.checking.arenas.predicates import values_in
from wms_symbolic.checking.formulas.normal_form import Junction, Node, Test, condition
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.formulas.reasons import truth_of
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.checking.modal.evidence import Evidence
from wms_symbolic.checking.phrases import quoted_formula, reading, value_phrase
from wms_symbolic.data.values.representation import Value
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees import formulas
from wms_symbolic.language.trees.terms import Variable
from wms_symbolic.system.transition_system import States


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
    return game.actions.alphabet.deadlocks(state) == state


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
    named = {v.name: value_phrase(form, v, value) for v, value in {**values, **witnesses}.items()}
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
