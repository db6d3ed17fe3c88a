"""Finds the *gaps* of a modality: the steps that it may be about, and that a partial space lacks.

`[read(5)]f` is not about the holes of `write`. Of the holes of `read`, it is only about those that
remain in the instance for 5. `[true]f` is about all holes.
"""

from contextlib import suppress
from math import inf
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Selection
from wms_symbolic.checking.arenas.holes import Holes, instances_for
from wms_symbolic.checking.arenas.label_sets import LabelSet, difference
from wms_symbolic.checking.formulas.normal_form import (
    Environment,
    Junction,
    Node,
    Pattern,
    Quantified,
    Test,
    descendants,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.parts import Rule, Shape
from wms_symbolic.network.rules.instances import Given
from wms_symbolic.system.transition_system import States

# Instances of one rule. Together they have at least the steps that an action formula selects.
_Cover = list[Given]


class Gap(NamedTuple):
    """In these states, the instance of a general rule may have a step that the space lacks."""

    rule: Rule
    given: Given
    states: States


class Gaps:
    """For the action formulas of one property."""

    def __init__(self, form: NormalForm, actions: Actions, holes: Holes) -> None:
        self._default = form.evaluator.default
        self._alphabet = actions.alphabet
        self._ranges = actions.ranges
        self._holes = holes
        self._shapes: dict[Node, dict[Shape, bool]] = {}

    def of(self, action: Node, environment: Environment) -> tuple[list[Gap], list[Gap]]:
        """Where steps are missing, and where only their labels are."""
        holes, shapes, empty = self._holes, self._shapes_in(action), self._holes.space.empty
        steps, labels = [], []
        if self._cover(action, environment, None):
            others = holes.avoiding(frozenset(shapes))
            steps += [Gap(rule, (), states) for rule, states in others.items()]
        for shape, labelled in shapes.items():
            for rule in holes.having(shape, labelled):
                for given in dict.fromkeys(self._cover(action, environment, rule)):
                    left = holes.left(rule, given, labelled)
                    if (lacking := left & holes.of(rule, False)) != empty:
                        steps.append(Gap(rule, given, lacking))
                    if left != lacking:
                        labels.append(Gap(rule, given, holes.space.minus(left, lacking)))
        return steps, labels

    def unlabelled(self, gaps: list[Gap]) -> Selection:
        """All steps of the shapes of these gaps."""
        return self._alphabet.select(self._alphabet.shaped(*[gap.rule.shape for gap in gaps]))

    def certain(self, action: Node, labels: LabelSet) -> Selection:
        """The steps with these labels, but for those whose label matters and is unknown."""
        alphabet = self._alphabet
        for shape, labelled in self._shapes_in(action).items():
            if labelled and self._holes.having(shape, True):
                known = alphabet.labels(shape)
                if labels.has_shape(alphabet.number(shape)):
                    unknown = difference(alphabet.shaped(shape), alphabet.listed(shape, known))
                    labels = difference(labels, unknown)
        return alphabet.select(labels)

    def _shapes_in(self, action: Node) -> dict[Shape, bool]:
        """Those that it names, and whether it looks at their data."""
        if action not in self._shapes:
            found: dict[Shape, bool] = {}
            for node in descendants(action):
                if isinstance(node, Pattern):
                    found[node.shape] = found.get(node.shape, False) or bool(node.arguments)
            self._shapes[action] = found
        return self._shapes[action]

    def _cover(self, node: Node, environment: Environment, rule: Rule | None) -> _Cover:
        """Variables outside the environment may have any value. No pattern fits the rule None."""
        match node:
            case Test():
                value = node.expression.value_if_known(environment)
                return [] if value == (not node.expected) else [()]
            case Pattern() if rule is None or rule.shape != node.shape:
                return [] if node.expected else [()]
            case Pattern() if rule is not None and node.expected:
                return instances_for(node, environment, rule)
            case Pattern():
                return [()] if node.arguments else []
            case Junction():
                covers = [self._cover(part, environment, rule) for part in node.parts]
                if node.conjunctive:
                    return min(covers, key=_vagueness)
                return [one for cover in covers for one in cover]
        assert isinstance(node, Quantified)
        cover = self._cover(node.body, environment, rule)
        if node.conjunctive:  # Any one case selects at least as much as all together.
            with suppress(EvaluationError):
                case = {**environment, node.number: self._default(node.variable.sort)}
                return min(cover, self._cover(node.body, case, rule), key=_vagueness)
        values = self._ranges.guarded(node, environment) if cover and not node.conjunctive else None
        if values is None:
            return cover
        cases = ({**environment, node.number: value} for value in values)
        return [one for case in cases for one in self._cover(node.body, case, rule)]


def _vagueness(cover: _Cover) -> tuple[float, int]:
    return -min(map(len, cover), default=inf), len(cover)
