"""Quantifiers whose cases matter only where a step with the value is enabled.

`forall n. [a(n)]f` is one. A state has steps for few of many values, so such a quantifier is
instantiated by the states that are asked about, and not by all labels of the model.
"""

from collections.abc import Sequence
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.formulas.normal_form import (
    Environment,
    Expression,
    Junction,
    Modal,
    Node,
    Pattern,
    Quantified,
    known_arguments,
)
from wms_symbolic.checking.quantifiers.representatives import NUMBERS, members
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.system.transition_system import States


class Trigger(NamedTuple):
    """An action of a pattern that has the quantified variable itself at `position`."""

    pattern: Pattern
    signature: Signature
    arguments: tuple[Expression | None, ...]
    position: int


def triggers(node: Node, neutral: bool, number: int) -> list[Trigger] | None:
    """Actions such that `node` is `neutral` in a state with a step for none; None if not found."""
    match node:
        case Modal() if node.conjunctive == neutral:
            return triggers(node.action, False, number)
        case Quantified():
            return triggers(node.body, neutral, number)
        case Pattern() if node.expected != neutral:
            return _of_pattern(node, number)
        case Junction():
            parts = [triggers(part, neutral, number) for part in node.parts]
            found = [part for part in parts if part is not None]
            if node.conjunctive != neutral:
                return found[0] if found else None
            if len(found) == len(parts):
                return [trigger for part in found for trigger in part]
    return None


def _of_pattern(pattern: Pattern, number: int) -> list[Trigger] | None:
    for signature, arguments in pattern.actions:
        for position, argument in enumerate(arguments):
            if argument is None or argument.variable != number:
                continue
            sort = signature.sorts[position]
            is_exact = sort == argument.term.sort and not argument.evaluator.sorts.doubts(sort)
            if is_exact or sort in NUMBERS:
                return [Trigger(pattern, signature, arguments, position)]
    return None


def triggered(
    alphabet: Alphabet,
    quantifier: Quantified,
    found: Sequence[Trigger],
    environment: Environment,
    states: States,
) -> list[Value]:
    """At least the values for which one of these states has a step that is a trigger."""
    values: dict[Value, None] = {}
    for pattern, signature, arguments, position in found:
        known = known_arguments((signature, arguments), environment)
        for offered in alphabet.offered(pattern.shape, signature, known, states):
            values[offered[position]] = None
    return members(values, quantifier.variable.sort) or []
