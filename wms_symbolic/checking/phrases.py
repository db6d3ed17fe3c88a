"""Quotes formulas and values for explanations, in the user's words and cut to a readable length.

`val(Pilot@Busy => Pilot.job < 2)`, where it fails, reads "Pilot is at Busy, Pilot.job = 2"
"""

import re
from collections.abc import Iterable

from wms_symbolic.checking.arenas.predicates import values_in
from wms_symbolic.checking.formulas.normal_form import Environment, Node, condition
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.formulas.reasons import reasons, truth_of
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import Residue
from wms_symbolic.language.trees import formulas
from wms_symbolic.language.trees.terms import Variable
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import State

_MOST_READ = 12  # variables of the state in one sentence
_LONGEST = 120  # characters of a subformula
_LONGEST_VALUE = 600  # a table of a few jobs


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
            texts.append(value_phrase(form, variable, value))
        else:
            texts.append(f"{agent.name} is at {agent.points[value].name}")
    witnesses = {v: value for v, value in found.items() if v not in form.places}
    return witnesses, ", ".join(texts + ["..."] * (len(read) > _MOST_READ))


def value_phrase(form: NormalForm, variable: Variable, value: Value) -> str:
    return f"{variable.name} = {_shortened(form.evaluator.text(value, variable.sort))}"


def quoted_formula(formula: formulas.Node, noun: str = "subformula") -> str:
    """Its text, or its place if that is too long to read in a sentence."""
    at = formula.at
    text = " ".join(re.sub(r"%.*", "", at.source.text[at.offset : formula.end]).split())
    return f"`{text}`" if len(text) <= _LONGEST else f"the {noun} at {at}"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 4] + " ..."
