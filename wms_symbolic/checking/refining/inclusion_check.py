"""Decides whether each weak trace of a model is one of a specification.

    a . b  against  a . c          the excess is `a, b`, where the specification allows `c`

A search of the product finds a run to a flaw. The specification then follows that run by itself.
"""

from typing import NamedTuple

from wms_symbolic.checking.refining.product_searches import Run
from wms_symbolic.checking.refining.product_turns import ProductTurns
from wms_symbolic.checking.refining.subset_automata import SubsetAutomaton
from wms_symbolic.errors import EvaluationError, InputError, Undecided, WmsError
from wms_symbolic.language.syntax.lexer import split
from wms_symbolic.language.trees.terms import Equation
from wms_symbolic.network.labels import label_text, without
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Step
from wms_symbolic.network.weak_rules import SILENT, WeakRules, first_name
from wms_symbolic.system.transition_system import TransitionSystem
from wms_symbolic.system.weak_graphs import GraphMaker


class Excess(NamedTuple):
    """A shortest run whose last step the specification lacks. It has the `allowed` ones there."""

    steps: tuple[Step, ...]
    visible: list[str]
    allowed: list[str]


def excess(
    space: TransitionSystem, model: WeakRules, specification: WeakRules, make: GraphMaker
) -> Excess | None:
    """None if the model refines the specification. Raises EvaluationError, with a trace."""
    try:
        automaton = SubsetAutomaton(specification, model, make, space.monitor)
    except EvaluationError as error:
        raise error.reached_by([]) from None
    run = ProductTurns(space, model, automaton, make).run()
    if run is None:
        _confirm_meanings(model, specification)
    return run and _followed(run, model, specification, automaton)


def _confirm_meanings(model: WeakRules, specification: WeakRules) -> None:
    """Raises if two labels have matched by the name of a map that the files define differently."""
    for text in model.printed:
        if text in model.doubts and text in specification.printed:
            own, other = (_definitions(weak.network, text) for weak in (model, specification))
            if own != other:
                message = f"cannot tell whether {text} means the same in both files"
                hint = "give its maps the same equations in both, or show its values instead"
                raise Undecided(message, hint=hint)


def _definitions(network: Network, text: str) -> set[Equation]:
    equations, names = network.evaluator.equations, set(split(text)[0])
    named = [symbol for symbol in network.specification.data.maps if symbol.name in names]
    reached = set(named).union(*map(equations.reached_from, named))
    return {equation for symbol in reached for equation in equations.of(symbol)}


def _followed(
    run: Run, model: WeakRules, specification: WeakRules, automaton: SubsetAutomaton
) -> Excess:
    """Has the specification follow the run, which tells what kind of flaw it ends in."""
    labels = [label_text(step.label, model.network.evaluator) for step in run.steps]
    if run.error is not None:
        raise run.error.reached_by(labels)
    seen = [
        (n, text) for n, s in enumerate(run.steps, 1) if (text := model.text(s.label)) != SILENT
    ]
    subset = automaton.initial
    for number, text in seen:
        try:
            after = automaton.after(subset, text)
            if model.doubts or specification.doubts:
                _doubt(text, automaton.allowed(subset), model.doubts | specification.doubts)
        except EvaluationError as error:
            raise error.reached_by(labels[:number]) from None
        if after is None and number == len(labels):
            shown = (without(step.label, model.hidden) for step in run.steps)
            visible = [label_text(label, model.network.evaluator) for label in shown if label]
            allowed = [specification.printed.get(text, text) for text in automaton.allowed(subset)]
            return Excess(run.steps, visible, allowed)
        if after is None:
            break
        subset = after
    raise WmsError("internal error: the specification does not refuse the last step of a trace")


def _doubt(label: str, allowed: list[str], doubts: dict[str, InputError]) -> None:
    """Raises if only a formula or a term without a value tells the label from an allowed one."""
    for other in allowed:
        is_alike = other != label and first_name(other) == first_name(label)
        if is_alike and (error := doubts.get(label) or doubts.get(other)):
            raise error
